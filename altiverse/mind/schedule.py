"""The 10 Hz grid on which minds think, staggered by avatar."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.state.store import Store
from skeleton.core.humanoid import Ints

TICK = 0.1
PHASES = 6  # a sixth of the avatars think on each beat, so at 60 frames a second every frame does the same work
_PHASE_SECONDS = TICK / PHASES


class Phase(NamedTuple):
    rows: Ints
    owned: Ints


class _Phases(NamedTuple):
    phase: Ints


class Schedule:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._seats = store.table(lambda rows: _Phases(np.full(rows, -1, np.int32)))
        self._seated = 0
        self._phases: list[Phase] = []  # empty when it must be worked out again
        self._slot = 0  # the next that has not run
        self._next_tick: float | None = None

    def seat(self, row: int) -> None:
        """Give an avatar, ours or not, its place on the grid."""
        self._seats.arrays.phase[row] = self._seated % PHASES
        self._seated += 1
        self.reseat()

    def reseat(self) -> None:
        """Someone has come, gone, or changed owners."""
        self._phases, self._next_tick = [], None

    @property
    def next_tick(self) -> float:
        if self._next_tick is None:
            self._next_tick = self._find_next_tick()
        return self._next_tick

    def _find_next_tick(self) -> float:
        if not self._phases:
            phase, remote = self._seats.arrays.phase, self._store.places.arrays.remote
            everyone = [np.flatnonzero(phase == index).astype(np.int32) for index in range(PHASES)]
            self._phases = [Phase(rows, rows[~remote[rows]]) for rows in everyone]
            self._slot = max(self._slot, math.ceil(self._store.clock.now / _PHASE_SECONDS - 1e-3))
        for slot in range(self._slot, self._slot + PHASES):
            if len(self._phases[slot % PHASES].rows):
                return round(slot * _PHASE_SECONDS, 6)
        return math.inf

    def take(self) -> Phase | None:
        """Those whose tick is due now, if any: once for each tick."""
        if (tick := self.next_tick) > self._store.clock.now:
            return None
        slot = round(tick / _PHASE_SECONDS)
        self._slot, self._next_tick = slot + 1, None
        return self._phases[slot % PHASES]
