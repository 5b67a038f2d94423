"""One machine, run for every avatar who is in that mood or playing that gesture."""

import hashlib

import numpy as np

from altiverse.body.cast import Cast
from altiverse.events import LEVELS, Event, OutputChanged, StateChanged
from altiverse.library.score import Script
from altiverse.library.senses import Sense, source_of
from altiverse.mind.changes import UNCHANGED, Reported, find_changes
from altiverse.mind.senses import Wiring
from skeleton.humanoid import Ints


def chance(*key: object) -> int:
    """64 bits that depend on `key` alone."""
    return int.from_bytes(hashlib.blake2b(ascii(key).encode(), digest_size=8).digest())


class Runner:
    def __init__(self, cast: Cast, script: Script) -> None:
        self._cast = cast
        self._load(script)
        self.reported = cast.table(lambda rows: Reported.blank(rows, len(self._names)))
        self._found = np.zeros((0, 4), np.int32)
        self.count = 0  # of rows that run it

    def _load(self, script: Script) -> None:
        library, machine = self._cast.library, script.machine
        self.script, self.index = script, library.score.index[script.prefix]
        self.run = machine.start(self._cast.capacity, 0)
        self.state_count = len(machine.states)
        self._names = [f"{script.prefix}/{name}" for name in (*machine.paths, *machine.outputs)]
        self._ranges = np.array([output.range for output in machine.outputs.values()], np.float64).reshape(-1, 2)
        sources = [source_of(name, library.moods) for name in machine.inputs]
        self.wiring = Wiring(
            sense=np.array([sense for sense, _ in sources], np.int32),
            mood=np.array([library.score.index.get(mood, 0) for _, mood in sources], np.int32),
            fed=np.array([library.inputs.index(name) for name in machine.inputs], np.int32),
            fallback=np.array(
                [
                    variable.range[1] if sense == Sense.DISTANCE else variable.initial
                    for (sense, _), variable in zip(sources, machine.inputs.values(), strict=True)
                ],
                np.float64,
            ),
        )

    def reload(self, script: Script) -> None:
        """Carry on with a new version of the machine."""
        old_run, old_columns = self.run, {(n, c < self.state_count): c for c, n in enumerate(self._names)}
        self._load(script)
        self.run.adopt(old_run)
        old, new = self.reported.restart(self._cast.capacity), self.reported.arrays
        new.running[:], new.value[:, self.state_count :] = old.running, UNCHANGED
        for column, name in enumerate(self._names):
            if (earlier := old_columns.get((name, column < self.state_count))) is not None:
                for field in Reported._fields[1:]:
                    getattr(new, field)[:, column] = getattr(old, field)[:, earlier]

    def start(self, row: int) -> None:
        cast = self._cast
        if self.run.count < cast.capacity:
            self.run.resize(cast.capacity)
        self.run.reset(row, chance(int(cast.places.arrays.seed[row]), self.script.prefix, cast.now))
        self.reported.reset(row)
        self.reported.arrays.value[row, self.state_count :] = UNCHANGED
        self.reported.arrays.running[row] = True
        self.count += 1

    def stop(self, row: int, quietly: bool = False) -> None:
        reported = self.reported.arrays
        reported.running[row] = False
        self.count -= 1
        for state in () if quietly else reported.value[row, : self.state_count].nonzero()[0]:
            self._cast.issue(row, StateChanged(self._names[state], 0.0))

    def weigh(self, row: int, weights: dict[str, float]) -> None:
        self.run.weights[row] = [weights.get(name, 1.0) for name in self._names[: self.state_count]] if weights else 1

    def step(self, rows: Ints, dt: float) -> list[list[int]]:
        """One tick. Returns what changed: (row, column, new value or UNCHANGED, whether it was entered)."""
        run = self.run
        if len(self._found) < len(rows) * len(self._names):
            self._found = np.zeros((2 * len(rows) * len(self._names), 4), np.int32)
        run.step(dt, rows)
        results = run.goal, run.active, run.entries, run.outputs
        count = find_changes(rows, *results, self._ranges, self.reported.arrays, self._cast.now, self._found)
        changes: list[list[int]] = self._found[:count].tolist() if count else []
        return changes

    def event(self, column: int, value: int) -> Event:
        return (StateChanged if column < self.state_count else OutputChanged)(self._names[column], value / LEVELS)
