"""Who is posed in this frame. Avatars who are small or out of sight take turns; no event depends on a pose."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.events import Left
from altiverse.state.dispatcher import ModelChanged
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Ints

UNSEEN = 64  # frames from one pose to the next, for whom nobody sees. Every such period is a power of two
_LONGEST_SEEN, _LONGEST = 0.3, 1.2  # seconds between two poses, however slow the frames
_WATCHED = 5.0  # seconds for which one whose bones a game has read is posed in every frame
_FEWEST = 32  # with fewer to spare, a second round of kernel calls costs more than it saves
_LEAP = 4  # frames
_SINGLE_READS = 8  # after this many stale avatars are read in a frame, the rest are posed together


def _frames_in(seconds: float, dt: float) -> int:
    """Rounded down to a power of two, but four at least."""
    return 1 << max(int(seconds / max(dt, 1e-3)).bit_length() - 1, 2)


class _Turns(NamedTuple):
    period: Ints
    missed: Ints  # frames since it was posed
    owed: Doubles  # and seconds
    watched_until: Doubles

    @classmethod
    def blank(cls, rows: int) -> "_Turns":
        return cls(np.ones(rows, np.int32), np.zeros(rows, np.int32), np.zeros(rows), np.full(rows, -np.inf))


class UpdateLod:
    """`pose(now, dt)` poses the store's `avatar_rows`."""

    def __init__(self, store: Store, pose: Callable[[float, float], None]) -> None:
        self._store, self._pose = store, pose
        self._turns = store.table(_Turns.blank)
        self._sparing = False  # in the next frame
        self._behind = False  # whether anyone has missed a frame
        self._posing = False
        self.frame = 0
        self._now, self._reads = 0.0, 0
        store.events.on(ModelChanged, self._pose_next)
        store.events.on(Left, lambda row, _: self._turns.reset(row))

    def pace(self, rows: Ints, periods: Ints | int = 1) -> bool:
        """From now on pose `rows` once in so many frames, and all others as `UNSEEN`. It must be said for each frame.

        Whoever has already waited that long, as one who has just come into view, is posed at once. Returns whether that
        was a leap for anyone who is posed in every frame, as after a camera's cut.
        """
        is_avatar, turns = self._store.places.arrays.is_avatar, self._turns.arrays
        if len(self._store.avatar_rows) < _FEWEST and not self._behind:
            return False
        turns.period[:] = np.where(is_avatar, UNSEEN, 1)
        np.minimum.at(turns.period, rows, periods)
        turns.period[turns.watched_until >= self._store.clock.now] = 1
        self._sparing = int(np.count_nonzero(turns.period > 1)) >= _FEWEST
        late = np.flatnonzero(turns.missed >= turns.period)
        leap = bool(((turns.missed[late] >= _LEAP) & (turns.period[late] == 1)).any())
        self._catch_up(late)
        return leap

    def posed_in(self, rows: Ints) -> Ints:
        """The `frame` in which each was last posed."""
        return self.frame - self._turns.arrays.missed[rows]

    def watch(self, row: int) -> None:
        """A game reads its bones or muscles, which must be this frame's whether or not it is seen."""
        turns = self._turns.arrays
        turns.watched_until[row], turns.period[row] = self._store.clock.now + _WATCHED, 1
        if turns.missed[row] and not self._posing:
            self._reads += 1
            self._catch_up(np.array([row]) if self._reads <= _SINGLE_READS else np.flatnonzero(turns.missed))

    def update(self, now: float, dt: float) -> None:
        """Pose those whose turn it is."""
        sparing, self._sparing, self._now, self._reads = self._sparing, False, now, 0
        self.frame = (self.frame + 1) % 2**30
        if not sparing and not self._behind:
            self._pose(now, dt)
            return
        is_avatar, turns = self._store.places.arrays.is_avatar, self._turns.arrays
        self._behind = sparing
        turns.missed[:] += is_avatar
        turns.owed[:] += is_avatar * dt
        longest = np.where(turns.period < UNSEEN, _frames_in(_LONGEST_SEEN, dt), _frames_in(_LONGEST, dt))
        phases = np.arange(self.frame, self.frame + len(is_avatar), dtype=np.int32)
        due = np.flatnonzero(is_avatar & (phases & (np.minimum(turns.period, longest if sparing else 1) - 1) == 0))
        # A batch has one length of step, so those go together who have waited about as long.
        waits = np.frexp(turns.missed[due] - 1)[1]
        for wait in np.flatnonzero(np.bincount(waits)):
            self._catch_up(due[waits == wait])

    def _catch_up(self, rows: NDArray[np.intp]) -> None:
        if not len(rows):
            return
        turns = self._turns.arrays
        dt, self._posing = float(np.sort(turns.owed[rows])[len(rows) // 2]), True
        turns.missed[rows] = turns.owed[rows] = 0
        try:
            with self._store.narrowed_to(rows.astype(np.int32)):
                self._pose(self._now, dt)
        finally:
            self._posing = False

    def _pose_next(self, row: int, _: ModelChanged) -> None:
        self._turns.arrays.period[row] = 1
