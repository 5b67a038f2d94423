"""Variables that outlast a mood. Each changes by an event, and fades in closed form, for remote avatars too."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.events import Joined, Left
from altiverse.library.schema.memory import MemoryKind
from altiverse.mind.behaviour.runner import chance
from altiverse.mind_events import MOST_MEMORIES, Remembered
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Ints

MOST_PEOPLE = 32  # for each variable of each avatar
NOBODY = 0
Codes = NDArray[np.int64]


def code_of(person: str | None) -> int:
    """A number for an id. A row would not do, since a grudge outlasts a visit."""
    return NOBODY if person is None else chance(person) >> 1


class _Slots(NamedTuple):
    variable: Ints  # (rows, slots) -1 for an empty one
    person: Codes
    value: Doubles
    time: Doubles


class _People(NamedTuple):
    code: Codes


class Memory:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[int, dict[int, Remembered]] = {}  # by row and slot
        self._width = 0  # the most that anyone has needed
        self._numbers = {name: number for number, name in enumerate(store.library.memories)}
        self._slots = store.table(self._blank)
        self._people = store.table(lambda rows: _People(np.zeros(rows, np.int64)))
        store.events.on(Remembered, self._remembered)
        store.events.on(Joined, self._joined)
        store.events.on(Left, self._left)

    def value(self, row: int, name: str, person: str | None = None) -> float:
        """With no person, one that is kept for each gives its highest."""
        declared = self._store.library.memories[name]
        values = self.values(row, name)
        if declared.per_person and person is None:
            return max(values.values(), default=declared.variable.initial)
        return values.get(person if declared.per_person else None, declared.variable.initial)

    def values(self, row: int, name: str) -> dict[str | None, float]:
        """By person, or under None for one that is not kept for each."""
        return {kept.target: self._faded(kept) for kept in self.kept(row) if kept.variable == name}

    def kept(self, row: int) -> list[Remembered]:
        """Those that are as our packs declare them."""
        known = self._store.library.memories
        return [
            kept
            for kept in self._kept.get(row, {}).values()
            if kept.variable in known and known[kept.variable].per_person == (kept.target is not None)
        ]

    def add(self, row: int, name: str, amount: float, person: str | None) -> None:
        """One that is kept for each person needs a person."""
        if amount and (person is not None or not self._store.library.memories[name].per_person):
            self.set(row, name, self.value(row, name, person) + amount, person)

    def set(self, row: int, name: str, value: float, person: str | None) -> None:
        declared, kept = self._store.library.memories[name], self._kept.get(row, {})
        person, (low, high) = person if declared.per_person else None, declared.variable.range
        value = round(min(max(value, low), high), 9)
        had = next((each for each in kept.values() if (each.variable, each.target) == (name, person)), None)
        if value == declared.variable.initial:
            if had:
                self._store.events.issue(row, Remembered(had.slot))
        elif not had or value != self._faded(had):
            slot = had.slot if had else self._room(kept, name)
            self._store.events.issue(row, Remembered(slot, name, value, person))

    def clear(self, row: int) -> None:
        for slot in list(self._kept.get(row, ())):
            self._store.events.issue(row, Remembered(slot))

    def codes(self, rows: Ints) -> Codes:
        """NOBODY for an item, and for a row below 0."""
        return np.where(rows >= 0, self._people.arrays.code[np.maximum(rows, 0)], NOBODY)

    def held(self, rows: Ints) -> list[str]:
        """The variables that any of these avatars has a value for. All others are at their defaults."""
        numbers = set(self._slots.arrays.variable[rows].ravel().tolist())
        return [name for name, number in self._numbers.items() if number in numbers]

    def read(self, rows: Ints, name: str, people: Codes | None) -> Doubles:
        """The variable in many avatars: for one person each, or with None at its highest."""
        declared, slots = self._store.library.memories[name], self._slots.arrays
        rest, wanted = declared.variable.initial, slots.variable[rows] == self._numbers[name]
        if people is not None and declared.per_person:
            wanted &= slots.person[rows] == people[:, None]
        left = np.exp2((slots.time[rows] - self._store.clock.now) / (declared.half_life or math.inf))
        values = np.where(wanted, rest + (slots.value[rows] - rest) * left, -np.inf).max(1, initial=-np.inf)
        return np.where(wanted.any(1), values, rest)

    def reload(self) -> None:
        self._numbers = {name: number for number, name in enumerate(self._store.library.memories)}
        for row, kept in self._kept.items():
            for event in list(kept.values()):
                self._remembered(row, event)

    def _room(self, kept: dict[int, Remembered], name: str) -> int:
        """A free slot, or else that of the faintest memory, and sooner one about a person."""
        rivals = [each for each in kept.values() if each.variable == name]
        if len(rivals) < MOST_PEOPLE:
            if len(kept) < MOST_MEMORIES:
                return next(slot for slot in range(MOST_MEMORIES) if slot not in kept)
            rivals = [each for each in kept.values() if each.target is not None] or list(kept.values())
        return min(rivals, key=lambda each: (self._strength(each), each.time)).slot

    def _strength(self, kept: Remembered) -> float:
        declared = self._store.library.memories.get(kept.variable)
        return abs(self._faded(kept) - declared.variable.initial) if declared else 0.0

    def _faded(self, kept: Remembered) -> float:
        declared = self._store.library.memories[kept.variable]
        rest, age = declared.variable.initial, max(self._store.clock.now - kept.time, 0.0)
        return rest + (_clipped(kept.value, declared) - rest) * math.exp2(-age / (declared.half_life or math.inf))

    def _blank(self, rows: int) -> _Slots:
        shape = rows, self._width
        return _Slots(np.full(shape, -1, np.int32), np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape))

    def _remembered(self, row: int, event: Remembered) -> None:
        if event.slot >= self._width:
            self._width = min(2 * event.slot + 2, MOST_MEMORIES)
            self._slots.grow(self._store.capacity)
        slots, place, kept = self._slots.arrays, (row, event.slot), self._kept.setdefault(row, {})
        kept.pop(event.slot, None)
        slots.variable[place] = -1
        if event.variable and isinstance(event.target, str | None):
            kept[event.slot] = event
        declared = self._store.library.memories.get(event.variable)
        if declared and event.slot in kept and declared.per_person == (event.target is not None):
            slots.variable[place], slots.person[place] = self._numbers[event.variable], code_of(event.target)
            slots.value[place] = _clipped(event.value, declared)
            slots.time[place] = min(event.time, self._store.clock.now)

    def _joined(self, row: int, event: Joined) -> None:
        self._people.arrays.code[row] = code_of(self._store.ids[row])

    def _left(self, row: int, event: Left) -> None:
        self._kept.pop(row, None)


def _clipped(value: float, declared: MemoryKind) -> float:
    return min(max(value, declared.variable.range[0]), declared.variable.range[1])
