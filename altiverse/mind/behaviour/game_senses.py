"""Reads a game's own senses, for a batch of avatars at a time."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from altiverse.errors import AltiverseError, log
from altiverse.mind.behaviour.runner import Runner
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Ints


class GameSenses:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.functions: dict[str, Callable[[Ints], object]] = {}  # by the sense's name
        self._failed: set[Callable[[Ints], object]] = set()

    def read(self, rows: Ints, runners: list[Runner]) -> Iterator[tuple[str, Ints, Doubles]]:
        """Each sense, those of `rows` whose machines use it, and their values: NaN for the default."""
        for name, function in list(self.functions.items()):
            seats = [each.seats.arrays.instance[rows] for each in runners if name in each.program.machine.inputs]
            if seats and len(readers := rows[np.max(seats, 0) >= 0]):
                yield name, readers, self._values(name, function, readers)

    def read_one(self, row: int, name: str) -> float:
        return float(self._values(name, self.functions[name], np.array([row], np.int32))[0])

    def _values(self, name: str, function: Callable[[Ints], object], rows: Ints) -> Doubles:
        try:
            with self._store.frozen("a sense"):
                values = _numbers(function(rows), len(rows))
            return np.nan_to_num(values, nan=np.nan, posinf=1e100, neginf=-1e100)
        except Exception:
            if function not in self._failed:  # once, and not at every tick
                self._failed.add(function)
                log.exception('the sense "%s" failed, so it has its default', name)
            return np.full(len(rows), np.nan)


def _numbers(found: object, count: int) -> Doubles:
    if found is not None:
        with contextlib.suppress(TypeError, ValueError):
            return np.broadcast_to(np.asarray(found, float), count)
    raise AltiverseError(f"it must return one number, or a list with one for each avatar ({count}), not {found!r:.80}")
