"""Who is posed in this frame. Avatars who are tiny or out of sight take turns; no event depends on a pose."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Ints

TURNS = 4
_WATCHED = 5.0  # seconds for which one whose bones a game has read is posed in every frame
_FEWEST = 32  # with fewer to spare, a second round of kernel calls costs more than it saves


class _Watched(NamedTuple):
    until: Doubles


class UpdateLod:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._prominent: Ints | None = None
        self._revision = -1
        self._waited = np.zeros(TURNS)
        self._frame = 0
        self._watched = store.table(lambda rows: _Watched(np.full(rows, -np.inf)))

    def favour(self, rows: Ints) -> None:
        """In the next frame only these need be posed. It must be said again for each frame."""
        self._prominent, self._revision = rows, self._store.revision

    def watch(self, row: int) -> None:
        """A game reads its bones, which must be this frame's whether or not it is seen."""
        self._watched.arrays.until[row] = self._store.clock.now + _WATCHED

    def batches(self, dt: float) -> Iterator[tuple[Ints, float]]:
        """Rows to pose, each with the time since they last were."""
        everyone, prominent, self._prominent = self._store.avatar_rows, self._prominent, None
        if prominent is None or self._revision != self._store.revision or len(everyone) - len(prominent) < _FEWEST:
            self._waited[:] = 0
            yield everyone, dt
            return
        self._waited += dt
        self._frame += 1
        turn = self._frame % TURNS
        spared = self._watched.arrays.until < self._store.clock.now
        spared[prominent] = False
        yield everyone[~spared[everyone]], dt
        yield everyone[spared[everyone] & (everyone % TURNS == turn)], float(self._waited[turn])
        self._waited[turn] = 0
