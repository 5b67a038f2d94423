"""Maes's spreading activation, from "How to Do the Right Thing" (1989). It knows sensors only by name."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from altiverse import checks
from altiverse.actors.goals.network import Network
from altiverse.errors import unknown

_THRESHOLD_KEPT = 0.9  # after a round in which nothing was chosen


class Selector:
    """The skills' activations, from round to round."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.activations = dict.fromkeys(network.skills, 0.0)
        self.threshold = network.parameters.threshold
        skills = network.skills.items()
        self._needing = {sensor: [n for n, skill in skills if sensor in skill.needs] for sensor in network.sensors}
        self._adding = {sensor: [n for n, skill in skills if sensor in skill.adds] for sensor in network.sensors}
        self._deleting = {sensor: [n for n, skill in skills if sensor in skill.deletes] for sensor in network.sensors}

    def reset(self) -> None:
        self.activations = dict.fromkeys(self.activations, 0.0)
        self.threshold = self.network.parameters.threshold

    def can_run(self, skill: str, true: Collection[str]) -> bool:
        return all(sensor in true for sensor in self.network.skills[skill].needs)

    def spread(self, true: Collection[str], goals: Collection[str]) -> None:
        """One round, given the sensors that are `true`. A goal that is true is protected, and the rest are open."""
        settings, skills, before = self.network.parameters, self.network.skills, self.activations
        after = dict(before)

        def share(amount: float, receivers: list[str], listing: str) -> None:
            for name in receivers:
                after[name] += amount / (len(receivers) * len(getattr(skills[name], listing)))

        for sensor in self.network.sensors:
            if sensor in true:
                share(settings.state, self._needing[sensor], "needs")
            if sensor in goals and sensor in true:
                share(-settings.protected, self._deleting[sensor], "deletes")
            elif sensor in goals:
                share(settings.goal, self._adding[sensor], "adds")
        for name, skill in skills.items():
            if self.can_run(name, true):
                for sensor in skill.adds:
                    if sensor not in true:
                        share(before[name] * settings.state / settings.goal, self._needing[sensor], "needs")
            for sensor in skill.needs:
                if sensor not in true:
                    share(before[name], self._adding[sensor], "adds")
                    continue
                rivals = self._deleting[sensor]
                for rival in rivals:
                    if rival != name and not self._gives_way(name, rival, true):
                        taken = before[name] * settings.protected / settings.goal
                        after[rival] -= taken / (len(rivals) * len(skills[rival].deletes))
        total = sum(max(level, 0.0) for level in after.values())
        shrink = min(settings.mean * len(after) / total, 1.0) if total else 1.0
        self.activations = {name: max(level, 0.0) * shrink for name, level in after.items()}

    def choose(self, candidates: Iterable[str]) -> str | None:
        """The strongest candidate, if it has reached the threshold, which otherwise falls."""
        best = max(candidates, key=self.activations.__getitem__, default=None)
        if best is None or self.activations[best] < self.threshold:
            self.threshold *= _THRESHOLD_KEPT
            return None
        self.activations[best], self.threshold = 0.0, self.network.parameters.threshold
        return best

    def _gives_way(self, name: str, rival: str, true: Collection[str]) -> bool:
        """Of two skills that would each spoil the other, only the stronger holds the other back."""
        deletes, needs = self.network.skills[name].deletes, self.network.skills[rival].needs
        weaker = self.activations[name] <= self.activations[rival]
        return weaker and any(sensor in true and sensor in needs for sensor in deletes)


class Round(NamedTuple):
    activations: dict[str, float]  # before the choice
    chosen: str | None
    true: frozenset[str]  # after it


def rehearse(network: Network, true: Iterable[str], rounds: int = 100) -> list[Round]:
    """Run the plain algorithm with no world, taking every prediction for granted, until the goals are met.

    A sensor that is listed twice, such as an empty hand, stays true until it has been deleted twice.
    """
    network, rounds = checks.instance("network", network, Network), checks.whole_number("rounds", rounds)
    state, selector, trace = Counter(checks.several("the true sensors", true, str)), Selector(network), list[Round]()
    for sensor in state.keys() - network.sensors.keys():
        raise unknown("sensor", sensor, network.sensors)
    while len(trace) < rounds and any(goal not in state for goal in network.goals):
        selector.spread(state, network.goals)
        activations = dict(selector.activations)
        if chosen := selector.choose(name for name in network.skills if selector.can_run(name, state)):
            state = state - Counter(network.skills[chosen].deletes) + Counter(network.skills[chosen].adds)
        trace.append(Round(activations, chosen, frozenset(state)))
    return trace
