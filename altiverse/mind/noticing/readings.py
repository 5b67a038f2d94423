"""Feeds the inputs that come from memory or from the nearest person, and says whom each state is about."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from altiverse.events import StanceChanged
from altiverse.library.schema.memory import NEAREST, Reading
from altiverse.mind.behaviour.instance import MachineInstance
from altiverse.mind.behaviour.runner import Runner
from altiverse.mind.behaviour.senses import EARSHOT
from altiverse.mind.noticing.memory import NOBODY, Codes, Memory, code_of
from altiverse.mind.noticing.notices import Incident
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store, Table
from skeleton.core.humanoid import Doubles, Ints

Change = tuple[int, int, int, int]  # row, column, value, and whether it was entered


class _InMind(NamedTuple):
    cause: Codes  # of the last state to be entered, among those that are active and have one


class _Seating(NamedTuple):
    seated: Doubles


class Readings:
    def __init__(self, store: Store, states: MoodStates, memory: Memory) -> None:
        self._store, self._states, self._memory = store, states, memory
        self._in_mind: dict[str, Table[_InMind]] = {}  # by prefix
        self._told: dict[MachineInstance, tuple[str | None, set[str]]] = {}  # who has set off which events
        self.seating = store.table(lambda rows: _Seating(np.zeros(rows)))
        store.events.on(StanceChanged, self._change_stance)

    def _change_stance(self, row: int, event: StanceChanged) -> None:
        self.seating.arrays.seated[row] = event.stance in ("sit", "lie")

    # Inputs, for a batch of avatars

    def feed(self, runner: Runner, rows: Ints, fed: Doubles) -> None:
        """What has been fed overrules a reading."""
        seats = runner.seats.arrays.instance
        rows = rows[seats[rows] >= 0]
        instances, nearest = seats[rows], self._store.nearby.arrays.nearest[rows]
        held, known = self._memory.held(rows), self._store.library.memories
        for column, reading in runner.readings:
            is_blank = reading.kind == "memory" and reading.name not in held
            if is_blank and known[reading.name].variable.initial == runner.wiring.fallback[column]:
                continue  # the senses have put that there
            given = fed[rows, runner.wiring.fed[column]]
            values = self._read(reading, runner, rows, nearest)
            runner.run.inputs[instances, column] = np.where(np.isnan(given), values, given)

    def _read(self, reading: Reading, runner: Runner, rows: Ints, nearest: Ints) -> Doubles:
        places = self._store.places.arrays
        if reading.kind == "memory":
            return self._memory.read(rows, reading.name, self._people(reading.whom, runner, rows, nearest))
        if reading.kind == "distance":
            offsets = places.position[nearest] - places.position[rows]
            return np.where(nearest >= 0, np.hypot(offsets[:, 0], offsets[:, 2]), 10.0)
        if reading.kind == "speed":
            values = np.hypot(places.velocity[nearest, 0], places.velocity[nearest, 2])
        elif reading.kind == "speaking":
            values = self._store.voices.arrays.speaking[nearest]
        else:
            values = self._states.easing.arrays.level[nearest, self._store.library.machines.index[reading.name]]
        return np.where(nearest >= 0, values, 0.0)

    def _people(self, whom: str | None, runner: Runner, rows: Ints, nearest: Ints) -> Codes | None:
        if whom in (None, "anyone"):
            return None
        if whom == NEAREST:
            return self._memory.codes(nearest)
        people = self._memory.codes(self._states.easing.arrays.target[rows, runner.index, 3].astype(np.int32))
        if whom == "target":
            return people
        if table := self._in_mind.get(runner.program.prefix):
            people = np.where(table.arrays.cause[rows] != NOBODY, table.arrays.cause[rows], people)
        return np.where(people != NOBODY, people, self._memory.codes(nearest))

    # Causes, for one event

    def tell(self, instances: Iterable[MachineInstance], notice: Incident) -> None:
        """Send the events that a notice sets off. The machines' next step must come before the next notice."""
        for instance in instances:
            listening = instance.runner.program.notices.items()
            if events := {name for name, on in listening if on.takes(notice.occasion, notice.what, notice.meant)}:
                for event in events:
                    instance.runner.run.send(event, [instance.index])
                    instance.told_at = self._store.clock.now
                self._told[instance] = notice.person, events
                self._keep_in_mind(instance, notice.person)

    def note(self, runner: Runner, changes: list[Change], running: dict[int, dict[str, MachineInstance]]) -> None:
        """After a step: a state that a notice led to has its cause, and so has one that follows from it in a flow."""
        states, prefix = runner.program.machine.states, runner.program.prefix
        told = {each: self._told.pop(each) for each in list(self._told) if each.runner is runner}
        before = {instance: dict(instance.causes) for instance in told}
        for row, column, value, entered in changes:
            instance = running[row].get(prefix)
            if instance is None or not (instance.causes or instance in before):
                continue
            if column >= len(states) or (value and not entered):
                continue
            earlier, parent = before.setdefault(instance, dict(instance.causes)), states[states[column].parent]
            instance.causes.pop(column, None)
            person, events = told.get(instance, (None, set()))
            moves = [move for move in parent.transitions if move.target == column] if entered else []
            if not any(move.on in events for move in moves):
                sources = (move.source for move in moves if column != parent.initial)
                person = next((earlier[source] for source in sources if source in earlier), None)
            if person is not None:
                instance.causes[column] = person
        for instance in before:
            self._keep_in_mind(instance, next(reversed(instance.causes.values()), None))

    def drop(self, instance: MachineInstance) -> None:
        """It has stopped, or its states have new numbers."""
        self._told.pop(instance, None)
        instance.causes.clear()
        self._keep_in_mind(instance, None)

    def prompter(self, instance: MachineInstance, state: int) -> str | None:
        """Whom the state's event or condition is about, or else that of a state above it."""
        for each in self._lineage(instance, state):
            if each in instance.causes:
                return instance.causes[each]
            if reading := instance.runner.program.subjects.get(each):
                return self._subject(instance, reading)
        return None

    def cause(self, instance: MachineInstance, state: int) -> str | None:
        """Nobody near is blamed for what nobody did."""
        person = self.prompter(instance, state)
        return (self.target(instance) or self.nearest(instance.row)) if person is None else person or None

    def target(self, instance: MachineInstance) -> str | None:
        """The machine's, if that is a person."""
        row = int(self._states.easing.arrays.target[instance.row, instance.runner.index, 3])
        return self._store.ids[row] if row >= 0 and self._store.places.arrays.is_avatar[row] else None

    def nearest(self, row: int) -> str | None:
        store = self._store
        if (known := int(store.nearby.arrays.nearest[row])) >= 0:
            return store.ids[known]
        # A machine takes its first step before its avatar has looked round.
        others, position = store.avatar_rows[store.avatar_rows != row], store.places.arrays.position
        gaps = np.linalg.norm(position[others] - position[row], axis=1)
        return store.ids[int(others[gaps.argmin()])] if (gaps < EARSHOT).any() else None

    def _subject(self, instance: MachineInstance, reading: Reading) -> str | None:
        if reading.whom == "anyone":
            values = self._memory.values(instance.row, reading.name)
            return max(values, key=values.__getitem__, default=None)
        if reading.whom:
            return self.nearest(instance.row) if reading.whom == NEAREST else self.target(instance)
        return next(reversed(instance.causes.values()), None) or self.target(instance) or self.nearest(instance.row)

    def _keep_in_mind(self, instance: MachineInstance, person: str | None) -> None:
        prefix = instance.runner.program.prefix
        if person is not None and prefix not in self._in_mind:
            self._in_mind[prefix] = self._store.table(lambda rows: _InMind(np.zeros(rows, np.int64)))
        if table := self._in_mind.get(prefix):
            table.arrays.cause[instance.row] = code_of(person)

    @staticmethod
    def _lineage(instance: MachineInstance, state: int) -> Iterator[int]:
        while state >= 0:
            yield state
            state = instance.runner.program.machine.states[state].parent
