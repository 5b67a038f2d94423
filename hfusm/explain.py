"""Why a state is, or is not, active."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

from hfusm.conditions import Condition
from hfusm.membership import Floats
from hfusm.problems import quoted
from hfusm.runtime.layout import ENTER, EXIT, HALF, INSTANT, NONE
from hfusm.runtime.tables import Records
from hfusm.statechart import State, Statechart, Transition


@dataclass(frozen=True)
class Clause:
    text: str
    truth: float
    values: dict[str, float]  # of the variables that it reads

    def __str__(self) -> str:
        values = ", ".join(f"{name} = {value:.3g}" for name, value in self.values.items())
        return f"{self.text}: {self.truth:.2f}" + (f" ({values})" if values else "")


@dataclass(frozen=True)
class _Unconditional(Clause):
    """A transition with no `when`. A truth of 1 beside "on startled" would read as if the event had come."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Explanation:
    """Print it, or read its fields. Truths are for the inputs as they stand now."""

    path: str
    reason: str
    active: bool
    activation: float
    degree: float
    goal: float
    parent: str
    parent_mode: str
    parent_activation: float
    when: str | None
    truth: float
    clauses: list[Clause]
    until: list[Clause]
    transitions: list[Clause]  # into it and out of it, under a flow
    weight: float
    multiplier: float
    cooldown: float  # seconds left
    full_cooldown: float
    time_left: float | None  # of its turn, when a duration ends it

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def __contains__(self, text: str) -> bool:
        return text in str(self)

    def __str__(self) -> str:
        lines = [f"{self.path or 'the root'}: activation {self.activation:.2f}; {self.reason}"]
        lines.append(f"degree {self.degree:.2f}, goal {self.goal:.2f}")
        if self.path:
            lines.append(
                f"parent {self.parent or '(the root)'}: activation {self.parent_activation:.2f}, {self.parent_mode}"
            )
        if len(self.clauses) > 1:
            lines.append(f"when {self.when}: {self.truth:.2f}")
        lines += [f"  {clause}" if len(self.clauses) > 1 else f"when {clause}" for clause in self.clauses]
        lines += [f"until {clause}" for clause in self.until]
        lines += [str(transition) for transition in self.transitions]
        if self.parent_mode == "choose":
            lines.append(f"weight {self.weight:g}")
        if self.multiplier != 1:
            lines.append(f"multiplied by {self.multiplier:g}")
        if self.full_cooldown:
            lines.append(f"cooldown: {self.cooldown:.1f} s left of {self.full_cooldown:g}")
        if self.time_left is not None:
            lines.append(f"ends in {self.time_left:.1f} s")
        return "\n  ".join(lines)


def explain(machine: Statechart, state: State, cells: Records, values: list[float], weights: Floats) -> Explanation:
    """`cells`, `values` (inputs, then outputs) and `weights` are one instance's."""
    named = {
        name: variable.initial if math.isnan(value) else value
        for (name, variable), value in zip(machine.variables.items(), values, strict=True)
    }
    activations = dict(zip(machine.paths, cells["activation"].tolist(), strict=True))

    def weigh(condition: Condition | None, text: str | None = None) -> Clause:
        if condition is None:
            return _Unconditional(text or "", 1.0, {})
        truth = float(condition.truth(machine.variables, named, activations))
        return Clause(text or condition.text, truth, {name: named[name] for name in condition.variables})

    cell, parent = cells[state.index], machine.states[max(state.parent, 0)]
    truth, multiplier = weigh(state.when).truth, float(weights[state.index])
    is_timed = cell["active"] and state.index and parent.mode in ("choose", "sequence") and cell["length"] < math.inf
    return Explanation(
        path=state.path,
        reason=_reason(machine, state, cells, truth, multiplier),
        active=bool(cell["active"]),
        activation=float(cell["activation"]),
        degree=float(cell["degree"]),
        goal=float(cell["goal"]),
        parent=parent.path,
        parent_mode=parent.mode if state.index else "",
        parent_activation=activations[parent.path] if state.index else 1.0,
        when=state.when.text if state.when else None,
        truth=truth,
        clauses=[weigh(clause) for clause in state.when.clauses()] if state.when else [],
        until=[weigh(clause) for clause in state.until.clauses()] if state.until else [],
        transitions=[
            weigh(
                move.when, f"{machine.states[move.source].name} -> {machine.states[move.target].name} {describe(move)}"
            )
            for move in parent.transitions
            if state.index in (move.source, move.target)
        ],
        weight=state.weight,
        multiplier=multiplier,
        cooldown=float(cell["cooldown"]) if cell["cooldown"] > INSTANT else 0.0,
        full_cooldown=state.cooldown,
        time_left=max(0.0, float(cell["length"] - cell["age"])) if is_timed else None,
    )


def describe(move: Transition) -> str:
    """What sets a transition off."""
    parts = [
        f"on {move.on}" if move.on else "",
        f"after {move.after:g} s" if move.after else "",
        f"when {move.when}" if move.when else "",
        f"half-life {move.half_life:g} s" if move.half_life else "",
    ]
    return ", ".join(filter(None, parts)) or "at once"


def _reason(machine: Statechart, state: State, cells: Records, truth: float, multiplier: float) -> str:
    cell, parent = cells[state.index], machine.states[state.parent]
    if cell["active"]:
        return f"entered {cell['age']:.1f} s ago" + (", and waiting for its action to end" if cell["waiting"] else "")
    if not cells[0]["active"]:
        return "the machine is not running: its level is 0, or it has not been stepped"
    if multiplier == 0:
        return "it is turned off, by a multiplier of 0"
    if not cells[parent.index]["active"]:
        return f"its parent {quoted(parent.path)} is not active"
    if parent.mode == "flow":
        return f"it holds {cell['share']:.2f} of the flow, and enters above {ENTER}"
    if cell["cooldown"] > INSTANT:
        return "it is cooling down"
    needed = {"blend": ENTER, "choose": EXIT, "sequence": HALF}[parent.mode]
    if truth < needed:
        return f"its condition is {truth:.2f}, and needs {needed}"
    if parent.mode == "blend":
        return f"its goal is {cell['goal']:.2f}, and it enters above {ENTER}"
    if parent.mode == "choose" and state.weight == 0:
        return "its weight is 0"
    current = cells[parent.index]["current"]
    if current != NONE:
        return f"it is the turn of {quoted(machine.states[current].name)}"
    return (
        "its sequence has ended" if parent.mode == "sequence" and not parent.loop else "it is waiting for the next tick"
    )
