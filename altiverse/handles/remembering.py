"""An avatar's calls about its memory and its temperament."""

from abc import ABC, abstractmethod
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError, unknown
from altiverse.handles.guarded import Guarded
from altiverse.mind.mind import Mind
from altiverse.mind_events import TemperamentChanged


class Remembering(Guarded, ABC):
    _mind: Mind

    @property
    @abstractmethod
    def row(self) -> int: ...

    @property
    @abstractmethod
    def _own_row(self) -> int: ...

    @property
    def variables(self) -> dict[str, float]:
        """What it remembers, at its highest where that is for each person, and what active inductions have `set`."""
        row, memory = self.row, self._mind.memory
        remembered = {kept.variable: memory.value(row, kept.variable) for kept in memory.kept(row)}
        return remembered | self._mind.characters.variables.get(row, {})

    def remember(self, variable: str, amount: float, person: Any = None) -> None:
        """Add to a variable, as `add` does in a mood. One that is kept for each person needs the `person`."""
        row, id = self._own_row, self._person(variable, person)
        if id is None and self._mind.store.library.memories[variable].per_person:
            raise AltiverseError(f'"{variable}" is kept for each person, so say for whom')
        self._mind.memory.add(row, variable, checks.number("amount", amount), id)
        self._mind.agent.nudge(row)

    def recall(self, variable: str, person: Any = None) -> float:
        """A variable's value now. One that is kept for each person gives its highest, unless you name one."""
        id = self._person(variable, person)
        return self._mind.memory.value(self.row, variable, id)

    @property
    def temperament(self) -> str | None:
        """The machine of temperaments/ by which it chooses its own moods, while none is chosen for it."""
        return self._mind.states.temperaments.get(self.row)

    @temperament.setter
    def temperament(self, name: str | None) -> None:
        row, store = self._own_row, self._mind.store
        if name is not None:
            store.library.check_temperament(name, bool(store.places.arrays.autonomous[row]))
        if name != self.temperament:
            store.events.issue(row, TemperamentChanged(name))

    def _person(self, variable: str, person: Any) -> str | None:
        known = self._mind.store.library.memories
        if checks.text("a variable's name", variable) not in known:
            raise unknown("variable", variable, known)
        if person is None:
            return None
        if not isinstance(person, Remembering) or person._mind is not self._mind:
            raise AltiverseError(f"person must be an avatar of this world, not {person!r:.80}")
        if not known[variable].per_person:
            raise AltiverseError(f'"{variable}" is not kept for each person: declare it with "per: person"')
        return str(person.id)  # type: ignore[attr-defined]
