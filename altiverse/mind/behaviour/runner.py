"""One machine, run for every avatar who is in that mood or playing that gesture."""

import hashlib
import heapq
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from altiverse.events import LEVELS, Event, OutputChanged, StateChanged
from altiverse.library.machines import Program
from altiverse.library.schema.senses import Sense, source_of
from altiverse.mind.behaviour.changes import UNCHANGED, Reported, find_changes
from altiverse.mind.behaviour.senses import HANDS_FULL, SEATED, SenseWiring
from altiverse.state.store import Store, Table, roomier
from skeleton.core.humanoid import Ints

_SENSED = {"seated": SEATED, "hands": HANDS_FULL}
_CARRYING = ("carry_left!", "carry_right!", "carry_both!")
_SHARES = [value / LEVELS for value in range(LEVELS + 1)]  # shared, since ledgers keep many events


def chance(*key: object) -> int:
    """64 bits that depend on `key` alone."""
    return int.from_bytes(hashlib.blake2b(ascii(key).encode(), digest_size=8).digest())


class _Instances(NamedTuple):
    instance: Ints  # -1 for one who does not run the machine


class Runner:
    """The run has an instance only for those who are in it, so a large library costs an avatar nothing."""

    def __init__(self, store: Store, program: Program) -> None:
        self._store = store
        self._load(program)
        self.seats = store.table(lambda rows: _Instances(np.full(rows, -1, np.int32)))
        self._reported = Table(lambda instances: Reported.blank(instances, len(self._names)), 0)
        self._rows: list[int] = []  # by instance
        self._free: list[int] = []
        self._found = np.zeros((0, 4), np.int32)
        self.count = 0  # of rows that run it

    def _load(self, program: Program) -> None:
        library, machine, index = self._store.library, program.machine, self._store.library.machines.index
        self.program, self.index = program, index[program.prefix]
        self.run = machine.start(0, 0)
        self.state_count = len(machine.states)
        self._names = [f"{program.prefix}/{name}" for name in (*machine.paths, *machine.outputs)]
        self._ranges = np.array([output.range for output in machine.outputs.values()], np.float64).reshape(-1, 2)
        readings = {c: program.readings[n] for c, n in enumerate(machine.inputs) if n in program.readings}
        sensed = {column: _SENSED[reading.kind] for column, reading in readings.items() if reading.kind in _SENSED}
        self.readings = [(column, reading) for column, reading in readings.items() if column not in sensed]
        self.on_entry = [do if do and do.acts_on_entry else None for do in program.does]
        self.noticed = {occasion for on in program.notices.values() for occasion in on.occasions}
        sources = [source_of(name, library.moods) for name in machine.inputs]
        self.wiring = SenseWiring(
            sense=np.array([sensed.get(column, sense) for column, (sense, _) in enumerate(sources)], np.int32),
            mood=np.array([index.get(mood, 0) for _, mood in sources], np.int32),
            fed=np.array([library.inputs.index(name) for name in machine.inputs], np.int32),
            fallback=np.array(
                [
                    variable.range[1] if sense == Sense.DISTANCE else variable.initial
                    for (sense, _), variable in zip(sources, machine.inputs.values(), strict=True)
                ],
                np.float64,
            ),
            carrying=np.array([index[prefix] for prefix in _CARRYING if prefix in index], np.int32),
        )

    def reload(self, program: Program) -> None:
        """Carry on with a new version of the machine."""
        old_run, old_columns = self.run, {(n, c < self.state_count): c for c, n in enumerate(self._names)}
        self._load(program)
        self.run.adopt(old_run)
        old, new = self._reported.restart(self.run.count), self._reported.arrays
        new.value[:, self.state_count :] = UNCHANGED
        for column, name in enumerate(self._names):
            if (earlier := old_columns.get((name, column < self.state_count))) is not None:
                for field in Reported._fields[:-1]:
                    getattr(new, field)[:, column] = getattr(old, field)[:, earlier]

    def instance(self, row: int) -> int:
        """The avatar's row in `run`."""
        return self.seats.arrays.instance.item(row)

    def start(self, row: int) -> None:
        store = self._store
        if not self._free:
            self._free = list(range(self.run.count, roomier(self.run.count)))
            self._rows += [-1] * len(self._free)
            self.run.resize(len(self._rows))
            self._reported.grow(len(self._rows))
        instance = self.seats.arrays.instance[row] = heapq.heappop(self._free)
        self._rows[instance] = row
        self.run.reset(instance, chance(int(store.places.arrays.seed[row]), self.program.prefix, store.clock.now))
        self._reported.reset(instance)
        self._reported.arrays.value[instance, self.state_count :] = UNCHANGED
        self.count += 1

    def stop(self, row: int, quietly: bool = False) -> None:
        instance, self.seats.arrays.instance[row] = self.instance(row), -1
        entered = self._reported.arrays.value[instance, : self.state_count].nonzero()[0]
        heapq.heappush(self._free, instance)
        self.count -= 1
        for state in () if quietly else entered:
            self._store.events.issue(row, StateChanged(self._names[state], 0.0))

    def weigh(self, row: int, weights: dict[str, float]) -> None:
        states = self._names[: self.state_count]
        self.run.weights[self.instance(row)] = [weights.get(name, 1.0) for name in states] if weights else 1

    def step(self, instances: Ints, dt: float) -> Iterable[tuple[int, int, int, int]]:
        """One tick. Returns what changed: (row, column, new value or UNCHANGED, whether it was entered)."""
        run = self.run
        if len(self._found) < len(instances) * len(self._names):
            self._found = np.zeros((2 * len(instances) * len(self._names), 4), np.int32)
        run.step(dt, instances)
        results = run.stirred, run.cells, run.outputs
        count = find_changes(
            instances, *results, self._ranges, self._reported.arrays, self._store.clock.now, self._found
        )
        if not count:
            return ()
        # By column: a list for each change would set off the garbage collector.
        changed, columns, values, entered = self._found[:count].T.tolist()
        return zip(map(self._rows.__getitem__, changed), columns, values, entered, strict=True)

    def finished(self, instances: Ints) -> set[int]:
        """The rows of those in which everything has ended."""
        return {self._rows[instance] for instance in instances.tolist() if self.run.finished[instance]}

    def event(self, column: int, value: int) -> Event:
        return (StateChanged if column < self.state_count else OutputChanged)(self._names[column], _SHARES[value])
