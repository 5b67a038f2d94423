"""Who is posed in this frame. Avatars who are tiny or out of sight take turns; no event depends on a pose."""

from collections.abc import Iterator

import numpy as np

from altiverse.body.cast import Cast
from skeleton.humanoid import Ints

TURNS = 4
_FEWEST = 32  # with fewer to spare, a second round of kernel calls costs more than it saves


class Rota:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._prominent: Ints | None = None
        self._revision = -1
        self._waited = np.zeros(TURNS)
        self._frame = 0

    def favour(self, rows: Ints) -> None:
        """In the next frame only these need be posed. It must be said again for each frame."""
        self._prominent, self._revision = rows, self._cast.revision

    def batches(self, dt: float) -> Iterator[tuple[Ints, float]]:
        """Rows to pose, each with the time since they last were."""
        everyone, prominent, self._prominent = self._cast.avatar_rows, self._prominent, None
        if prominent is None or self._revision != self._cast.revision or len(everyone) - len(prominent) < _FEWEST:
            self._waited[:] = 0
            yield everyone, dt
            return
        self._waited += dt
        self._frame += 1
        turn = self._frame % TURNS
        spared = np.ones(self._cast.capacity, np.bool_)
        spared[prominent] = False
        yield everyone[~spared[everyone]], dt
        yield everyone[spared[everyone] & (everyone % TURNS == turn)], float(self._waited[turn])
        self._waited[turn] = 0
