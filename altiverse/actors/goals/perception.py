"""Receptors sample signals, each at its own rate. Sensors turn what they report into true and false."""

import math
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, Protocol

from altiverse import checks
from altiverse.actors.goals.network import Network
from altiverse.actors.goals.schema import Receptor
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, unknown
from altiverse.events import Point

Signal = float | Point | None


class Perceiver(Protocol):
    """What the standard senses need of an actor."""

    avatar: Avatar

    def thing(self, name: str | None) -> Any: ...


def _position(thing: Any) -> Point | None:
    if thing is None:
        return None
    return checks.point("a thing's place", getattr(thing, "world_position", None) or getattr(thing, "position", thing))


def _distance(actor: Perceiver, receptor: Receptor) -> float | None:
    """Along the floor. What is carried is where its holder is."""
    ends = actor.thing(receptor.of), actor.avatar if receptor.to is None else actor.thing(receptor.to)
    here, there = (_position(getattr(end, "holder", None) or end) for end in ends)
    return None if here is None or there is None else math.dist(here[::2], there[::2])


def _place(actor: Perceiver, receptor: Receptor) -> Point | None:
    """None while the actor has it, so that only what others do to it is a change from one place to another."""
    thing = actor.thing(receptor.of)
    holder = getattr(thing, "holder", None)
    return None if holder is actor.avatar else _position(holder or thing)


# Each standard sense, and what its `of` names.
SENSES: dict[str, tuple[Callable[[Perceiver, Receptor], Any], str | None]] = {
    "holding": (lambda actor, r: actor.thing(r.of) in actor.avatar.holding, "thing"),
    "free_hands": (lambda actor, r: 2 - sum(1 + (item.hand == "both") for item in actor.avatar.holding), None),
    "loose": (lambda actor, r: getattr(actor.thing(r.of), "holder", actor) is None, "thing"),
    "open": (lambda actor, r: getattr(actor.thing(r.of), "open", False), "thing"),
    "distance": (_distance, "thing"),
    "place": (_place, "thing"),
    "mood": (lambda actor, r: actor.avatar.moods.get(str(r.of), 0.0), "mood"),
    "stance": (lambda actor, r: actor.avatar.stance == r.of, "stance"),
}


def _signal(name: str, value: Any) -> Signal:
    if isinstance(value, tuple | list):
        return checks.point(f'the value of "{name}"', value)
    return None if value is None else checks.number(f'the value of "{name}"', value)


def _differs(old: Signal, new: Signal, epsilon: float) -> bool:
    if isinstance(old, tuple) and isinstance(new, tuple):
        return math.dist(old, new) > epsilon
    if isinstance(old, float) and isinstance(new, float):
        return abs(new - old) > epsilon
    return old != new


class Signals:
    """`values` holds the facts and each receptor's last report. A sensor is worked out only when one of its changes."""

    def __init__(self, network: Network, changed: Callable[[str, Signal, Signal], None]) -> None:
        self.values: dict[str, Signal] = {name: float(value) for name, value in network.definition.facts.items()}
        self.true = {name for name, sensor in network.sensors.items() if sensor.holds(self.values)}
        self._network, self._changed = network, changed
        self._listeners: dict[str, list[str]] = {}
        for name, sensor in network.sensors.items():
            for check in sensor.checks:
                self._listeners.setdefault(check.source, []).append(name)

    def report(self, name: str, value: Any, epsilon: float = 0.0) -> None:
        """A value is compared with the last one reported, so that a slow drift is noticed in the end."""
        old, new = self.values.get(name), _signal(name, value)
        if _differs(old, new, epsilon):
            self.values[name] = new
            for sensor in self._listeners.get(name, ()):
                (self.true.add if self._network.sensors[sensor].holds(self.values) else self.true.discard)(sensor)
            self._changed(name, old, new)


class Facts(MutableMapping[str, Any]):
    """What an actor remembers. Its sensors hear of a change at once."""

    def __init__(self, network: Network, perception: Signals) -> None:
        self._names, self._perception = network.definition.facts, perception

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self._perception.values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in self._names:
            raise unknown("fact", name, self._names)
        self._perception.report(name, value)

    def __delitem__(self, name: str) -> None:
        raise AltiverseError("a fact cannot be deleted, but it can be set to 0")

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
