"""Warnings about what is legal but dead: states never entered, conditions never true, inputs that fire no rule."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hfusm.conditions import COMPARISONS, HEDGES, Condition, Rule
from hfusm.machine import Machine
from hfusm.membership import Floats
from hfusm.problems import Problem, Problems, quoted
from hfusm.runtime.layout import ENTER, EXIT, HALF
from hfusm.runtime.tables import turn_length
from hfusm.statechart import State
from hfusm.variables import Variable

_NOTHING = 1e-12
_NEEDED = {"blend": ENTER, "choose": EXIT, "sequence": HALF}


def find_warnings(machine: Machine) -> list[Problem]:
    """What is called unreachable is so for all inputs. Not all that is unreachable is found."""
    analysis = _Analysis(machine)
    analysis.check_children(machine.states[0], [])
    for rule in machine.rules:
        analysis.can_hold(rule.condition)
    for variable in machine.variables.values():
        analysis.check_terms(variable)
    for output in () if machine.states[0].faulty else machine.outputs.values():  # a rule may have been left out
        analysis.check_coverage(output)
    return analysis.problems.all


class _Analysis:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.problems = machine, Problems()

    def bounds(self, conditions: Sequence[Condition], operator: str = "and") -> tuple[float, float]:
        """The least and most truth of `conditions` joined by `operator`.

        Those that read one and the same variable are tried together across its range. The rest count as independent.
        """
        join = np.minimum if operator == "and" else np.maximum
        by_variable: defaultdict[str, list[Condition]] = defaultdict(list)
        spans, pending = [], list(conditions)
        for condition in pending:
            names = condition.variables
            if len(names) == 1 and all(leaf.operator != "state" for leaf in condition.leaves()):
                by_variable[names[0]].append(condition)
            elif condition.operator == operator:
                pending.extend(condition.operands)
            elif condition.operator in HEDGES:
                spans.append(sorted(map(HEDGES[condition.operator], self.bounds(condition.operands))))
            elif condition.operands:
                spans.append(list(self.bounds(condition.operands, condition.operator)))
            else:
                spans.append([0.0, 1.0] if condition.operator == "state" else [condition.number] * 2)
        for name, group in by_variable.items():
            values = {name: _probes(self.machine.variables[name], group)}
            truth = join.reduce([condition.truth(self.machine.variables, values, {}) for condition in group])
            spans.append([truth.min(), truth.max()])
        least, most = join.reduce(spans)
        return float(least), float(most)

    def can_hold(self, condition: Condition | None, needed: float = _NOTHING) -> bool:
        most = self.bounds([condition])[1] if condition else 1.0
        if condition and most < needed:
            detail = f": its truth is at most {most:.2g}, and it needs {needed:g}" if most >= _NOTHING else ""
            self.problems.warn(condition.mark, f"the condition {quoted(condition)} can never hold{detail}")
        return most >= needed

    def check_children(self, parent: State, above: list[Condition]) -> None:
        """`above` are the conditions that hold, at least faintly, whenever `parent` is active."""
        reached = self.flow_reach(parent) if parent.mode == "flow" and not parent.faulty else None
        blocker = None
        for state in (self.machine.states[child] for child in parent.children):
            if reached is not None:
                reason = None if state.index in reached else "no transition that can be taken leads to it"
            elif parent.mode == "flow":
                reason = None
            elif blocker:
                reason = f"{quoted(blocker.name)}, before it, never ends"
            else:
                reason = self.obstacle(state, parent, above)
            if reason:
                self.problems.warn(state.mark, f"the state {quoted(state.path)} is unreachable: {reason}")
                continue
            if parent.mode == "sequence" and not state.faulty and self.never_ends(state):
                blocker = state
            self.check_children(state, [*above, state.when] if state.when and parent.mode != "flow" else above)

    def obstacle(self, state: State, parent: State, above: list[Condition]) -> str | None:
        if not self.can_hold(state.when, _NEEDED[parent.mode]):
            return "its condition is never true enough"
        if parent.mode == "choose" and state.weight == 0:
            return "its weight is 0"
        if state.when and above and self.bounds([state.when, *above])[1] < EXIT:
            return "its condition can never hold together with those of the states above it"
        return None

    def never_ends(self, state: State) -> bool:
        is_endless = not self.can_hold(state.until, HALF) if state.until else state.loop and not state.awaits
        stays_true = state.when is None or self.bounds([state.when])[0] >= HALF
        return is_endless and stays_true and turn_length(self.machine, state)[0] == math.inf

    def flow_reach(self, parent: State) -> set[int]:
        possible = {when: self.can_hold(when) for when in {move.when for move in parent.transitions}}
        targets = defaultdict(set)
        for move in parent.transitions:
            if possible[move.when]:
                targets[move.source].add(move.target)
        reached, frontier = set(), {parent.initial}
        while frontier:
            reached |= frontier
            frontier = {target for source in frontier for target in targets[source]} - reached
        return reached

    def check_terms(self, variable: Variable) -> None:
        for term in variable.terms:
            if variable.mark and not variable.curve(term).any():
                self.problems.warn(
                    variable.mark,
                    f"the term {quoted(term)} of {quoted(variable.name)} is never true: it lies outside the range, "
                    f"or between two of the {variable.resolution} points that `resolution` samples",
                )

    def check_coverage(self, output: Variable) -> None:
        rules = [
            rule
            for rule in self.machine.rules
            if any(conclusion.output == output.name and conclusion.weight for conclusion in rule.conclusions)
        ]
        mark = output.mark or self.machine.states[0].mark
        if not rules:
            self.problems.warn(mark, f"no rule sets {quoted(output.name)}, so it is always {output.initial:g}")
        elif gap := self.gap(rules):
            self.problems.warn(mark, f"no rule fires for {quoted(output.name)} {gap}; it is then {output.initial:g}")

    def gap(self, rules: list[Rule]) -> str | None:
        """Sweeps each variable while the others take scattered values. A gap of a single point is let pass."""
        variables, scatter = self.machine.variables, np.random.default_rng(0)
        names = list(dict.fromkeys(name for rule in rules for name in rule.condition.variables))
        read = sorted({leaf.name for rule in rules for leaf in rule.condition.leaves() if leaf.operator == "state"})
        values = {name: scatter.uniform(*variables[name].range, 128) for name in names}
        states = {path: scatter.random(128) for path in read}
        example = None
        for name in names[:16]:
            edges = np.linspace(*variables[name].range, min(variables[name].resolution, 501))
            swept = values | {name: (edges[:-1, None] + edges[1:, None]) / 2}
            silent = np.ones((len(edges) - 1, 128), np.bool_)
            for rule in rules:
                silent &= rule.condition.truth(variables, swept, states) <= 0
            spans = edges[np.flatnonzero(np.diff(silent.all(axis=1), prepend=False, append=False))].reshape(-1, 2)
            if len(spans):
                return f"while {name} is " + " or ".join(f"from {low:g} to {high:g}" for low, high in spans[:4])
            if silent.any():
                found = np.argwhere(silent)
                place = tuple(found[len(found) // 2])
                example = ", ".join(f"{n} = {np.broadcast_to(swept[n], silent.shape)[place]:.3g}" for n in names[:8])
        return f"in part of its inputs' range, such as at {example}" if example else None


def _probes(variable: Variable, conditions: list[Condition]) -> Floats:
    """Values that meet every corner of the terms, and both sides of every comparison."""
    limits = np.array([leaf.number for part in conditions for leaf in part.leaves() if leaf.operator in COMPARISONS])
    between = np.linspace(*variable.range, (variable.resolution - 1) * (8 if variable.resolution < 2000 else 1) + 1)
    return np.concatenate([between, limits, np.nextafter(limits, np.inf), np.nextafter(limits, -np.inf)])
