"""The 10 Hz grid on which minds think, staggered by avatar."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.body.cast import Cast
from skeleton.humanoid import Ints

TICK = 0.1
PHASES = 6  # a sixth of the avatars think on each beat, so at 60 frames a second every frame does the same work
_BEAT = TICK / PHASES


class Phase(NamedTuple):
    rows: Ints
    owned: Ints


class _Seats(NamedTuple):
    phase: Ints


class Beats:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._seats = cast.table(lambda rows: _Seats(np.full(rows, -1, np.int32)))
        self._seated = 0
        self._phases: list[Phase] = []  # empty when it must be worked out again
        self._beat = 0  # the next that has not run

    def seat(self, row: int) -> None:
        """Give an avatar, ours or not, its place on the grid."""
        self._seats.arrays.phase[row] = self._seated % PHASES
        self._seated += 1
        self.reseat()

    def reseat(self) -> None:
        """Someone has come, gone, or changed owners."""
        self._phases = []

    @property
    def next_tick(self) -> float:
        if not self._phases:
            phase, remote = self._seats.arrays.phase, self._cast.places.arrays.remote
            everyone = [np.flatnonzero(phase == index).astype(np.int32) for index in range(PHASES)]
            self._phases = [Phase(rows, rows[~remote[rows]]) for rows in everyone]
            self._beat = max(self._beat, math.ceil(self._cast.now / _BEAT - 1e-3))
        for beat in range(self._beat, self._beat + PHASES):
            if len(self._phases[beat % PHASES].rows):
                return round(beat * _BEAT, 6)
        return math.inf

    def take(self) -> Phase | None:
        """Those whose tick is due now, if any: once for each tick."""
        if (tick := self.next_tick) > self._cast.now:
            return None
        beat = round(tick / _BEAT)
        self._beat = beat + 1
        return self._phases[beat % PHASES]
