"""A Statechart flattened into the arrays that the kernels read."""

import math
import zlib
from typing import Any, NamedTuple, get_args
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hfusm.conditions import HEDGES, Condition, Operator
from hfusm.definition.schema import Mode
from hfusm.membership import Floats
from hfusm.runtime import layout
from hfusm.statechart import State, Statechart

Records = NDArray[Any]
_OPERATIONS = {operator: code for code, operator in enumerate(get_args(Operator))}
_MODES = {mode: code for code, mode in enumerate(get_args(Mode))}
_ALWAYS, _NEVER = 0, 1  # the first two results of the states' program


class Tables(NamedTuple):
    """`code` starts with the rules, by output. From `states_code` on, it computes every other condition."""

    variables: Records
    code: Records
    curves: Floats
    conclusions: Records
    states: Records
    transitions: Records
    sends: NDArray[np.int32]
    states_code: int


_built: WeakKeyDictionary[Statechart, Tables] = WeakKeyDictionary()


def tables_of(machine: Statechart) -> Tables:
    if machine not in _built:
        _built[machine] = _TableBuilder(machine).build()
    return _built[machine]


def fresh_cells(machine: Statechart) -> Records:
    """An instance that has not been stepped."""
    cells = np.zeros(len(machine.states), layout.CELL)
    cells["current"] = layout.NONE
    cells["share"][[state.initial for state in machine.states if state.initial >= 0]] = 1
    return cells


def turn_length(machine: Statechart, state: State) -> tuple[float, float]:
    """The shortest and longest turn under `choose` or `sequence`; infinite when something else ends it."""
    if state.duration:
        return state.duration
    is_open = state.until or (state.mode == "sequence" and state.children) or _ends_itself(machine, state)
    return (math.inf, math.inf) if is_open else (1.0, 1.0)


def _ends_itself(machine: Statechart, state: State) -> bool:
    if state.awaits or (state.mode == "sequence" and bool(state.children) and not state.loop):
        return True
    return state.mode == "blend" and any(_ends_itself(machine, machine.states[child]) for child in state.children)


def _records(dtype: np.dtype[np.void], rows: list[dict[str, Any]]) -> Records:
    return np.array([tuple(row.get(name, 0) for name in dtype.names or ()) for row in rows], dtype)


class _TableBuilder:
    def __init__(self, machine: Statechart) -> None:
        self.machine = machine
        self.outputs = self.outputs_in_order()
        self.slots = {name: slot for slot, name in enumerate([*machine.inputs, *self.outputs])}
        self.events = {name: index for index, name in enumerate(machine.events)}
        self.code: list[dict[str, Any]] = []
        self.conclusions: list[dict[str, Any]] = []
        self.transitions: list[dict[str, Any]] = []
        self.sends: list[int] = []
        self.curves: list[Floats] = [np.zeros(0)]
        self.samples = 0
        self.offsets: dict[tuple[str, str, tuple[str, ...]], int] = {}
        self.results: dict[Condition, int] = {}

    def build(self) -> Tables:
        columns = {name: at for names in (self.machine.inputs, self.machine.outputs) for at, name in enumerate(names)}
        variables = [self.variable(name, columns[name]) for name in self.slots]
        states_code = len(self.code)
        self.code += [{"operation": layout.CONSTANT, "number": truth} for truth in (1, 0)]
        states = [self.state(state) for state in self.machine.states]
        for state in self.machine.states:
            for child, following in zip(state.children, [*state.children[1:], layout.NONE], strict=False):
                states[child]["next_sibling"] = following
            for transition in state.transitions:
                states[transition.source]["has_exit"] = True
        return Tables(
            _records(layout.VARIABLE, variables),
            _records(layout.INSTRUCTION, self.code),
            np.concatenate(self.curves),
            _records(layout.CONCLUSION, self.conclusions),
            _records(layout.STATE_ROW, states),
            _records(layout.TRANSITION, self.transitions),
            np.array(self.sends, np.int32),
            states_code,
        )

    def outputs_in_order(self) -> list[str]:
        """Each after those that its rules read. In a cycle the first declared goes first, and reads the last tick."""
        needs: dict[str, set[str]] = {name: set() for name in self.machine.outputs}
        for rule in self.machine.rules:
            for conclusion in rule.conclusions:
                needs[conclusion.output] |= set(rule.condition.variables) - {conclusion.output}
        order: list[str] = []
        while needs:
            for name in [name for name, read in needs.items() if needs.keys().isdisjoint(read)] or [next(iter(needs))]:
                order.append(name)
                del needs[name]
        return order

    def variable(self, name: str, column: int) -> dict[str, Any]:
        variable = self.machine.variables[name]
        low, high = variable.range
        row = {"low": low, "high": high, "default": variable.initial, "column": column, "points": variable.resolution}
        row |= {"code_start": len(self.code), "conclusion_start": len(self.conclusions)}
        for curve, group in self.rules_by_term(name).items():
            for place, (rule, weight) in enumerate(group):
                self.emit(self.machine.rules[rule].condition)
                ends = {"is_first": place == 0, "is_last": place == len(group) - 1}
                self.conclusions.append({"weight": weight, "rule": rule, "curve": curve, **ends})
        return row | {"code_end": len(self.code), "conclusion_end": len(self.conclusions)}

    def rules_by_term(self, name: str) -> dict[int, list[tuple[int, float]]]:
        """The rules that set the variable, with their weights, by the curve that they conclude."""
        groups: dict[int, list[tuple[int, float]]] = {}
        for index, rule in enumerate(self.machine.rules if name in self.machine.outputs else ()):
            for output, term, hedges, weight in rule.conclusions:
                if output == name:
                    groups.setdefault(self.curve(name, term, hedges), []).append((index, weight))
        return groups

    def curve(self, name: str, term: str, hedges: tuple[str, ...] = ()) -> int:
        if (name, term, hedges) not in self.offsets:
            curve = self.machine.variables[name].curve(term)
            for hedge in reversed(hedges):
                curve = HEDGES[hedge](curve)
            self.offsets[name, term, hedges] = self.samples
            self.curves.append(curve)
            self.samples += len(curve)
        return self.offsets[name, term, hedges]

    def emit(self, condition: Condition) -> None:
        """Append code that leaves the condition's truth on the stack."""
        row: dict[str, Any] = {"operation": _OPERATIONS[condition.operator], "number": condition.number}
        if condition.operator in ("and", "or"):
            self.emit(condition.operands[0])
            for operand in condition.operands[1:]:
                self.emit(operand)
                self.code.append(row)
            return
        if condition.operands:
            self.emit(condition.operands[0])
        elif condition.operator == "state":
            row["source"] = self.machine.paths[condition.name]
        elif condition.operator != "constant":
            variable = self.machine.variables[condition.name]
            low, high = variable.range
            row |= {"source": self.slots[condition.name], "low": low, "scale": 1 / (high - low)}
            if condition.operator == "term":
                row |= {"curve": self.curve(condition.name, condition.term), "points": variable.resolution}
        self.code.append(row)

    def result(self, condition: Condition | None, absent: int = _ALWAYS) -> int:
        if condition is None:
            return absent
        if condition not in self.results:
            self.emit(condition)
            self.results[condition] = len(self.results) + 2
        return self.results[condition]

    def state(self, state: State) -> dict[str, Any]:
        row: dict[str, Any] = {"transition_start": len(self.transitions), "send_start": len(self.sends)}
        for move in state.transitions:
            self.transitions.append(
                {
                    **{name: getattr(move, name) for name in ("source", "target", "after", "half_life")},
                    "when": self.result(move.when),
                    "event": self.events[move.on] if move.on else layout.NONE,
                }
            )
        self.sends += [self.events[event] for event in state.sends if event in self.events]
        row["shortest"], row["longest"] = turn_length(self.machine, state)
        return row | {
            **{name: getattr(state, name) for name in ("fade", "weight", "cooldown", "parent", "initial", "loop")},
            "first_child": state.children[0] if state.children else layout.NONE,
            "mode": _MODES[state.mode],
            "when": self.result(state.when),
            "until": self.result(state.until, _NEVER),
            "transition_end": len(self.transitions),
            "send_end": len(self.sends),
            "salt": zlib.crc32(state.path.encode()) >> 1,  # by path, so adding a state leaves the others' luck alone
            "awaits": state.awaits,
            "waits": not state.duration and not state.until and _ends_itself(self.machine, state),
        }
