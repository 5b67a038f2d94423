"""Keeps every copy of a walker on the same foot. The owner reports its gait's phase, and replicas fall in with it."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.events import Paced
from altiverse.state.motion.course import Course
from altiverse.state.store import Store, Table
from skeleton.core.humanoid import Doubles
from skeleton.gait.habits import drift
from skeleton.gait.step_timing import NEVER

_TOLERANCE = 0.003  # cycles by which a reported line may be out: under a centimetre at a swinging foot
_GAIN = 7.0  # cycles a second, for each cycle of error
_HARDEST = 0.45  # the share by which a replica's cadence may change to catch up
_TRUSTED, _STALE = 0.08, 0.16  # how far its own cadence may be from the report's before that is ignored


class _Lines(NamedTuple):
    """The latest reports: at time t the phase is `base + rate * t`, and the walker's own drift."""

    base: Doubles
    rate: Doubles  # 0 where there is none
    pull: Doubles  # what has been added to the rhythm's own rate since the last beat


class Pacing:
    def __init__(self, store: Store, course: Table[Course]) -> None:
        self._store, self._course = store, course
        self._lines = store.table(lambda rows: _Lines(np.zeros(rows), np.zeros(rows), np.zeros(rows)))
        self._pulled = np.zeros(0, np.intp)
        self._has_replicas = False  # whether any has been told a pace yet
        store.events.on(Paced, self._note)

    def report(self, row: int, phase: float, rate: float) -> None:
        """A foot of an avatar that we own has fallen. With no `rate`, it is coming to a stand."""
        lines, now = self._lines.arrays, self._store.clock.now
        told = lines.rate.item(row)
        if not rate:
            if told:
                self._store.events.issue(row, Paced(0.0, 0.0))
            return
        ahead = 0.5 / rate  # until the next chance to report
        error = lines.base.item(row) + told * (now + ahead) - (phase + 0.5)
        if not told or abs(math.remainder(error, 1.0)) > _TOLERANCE:
            self._store.events.issue(row, Paced(round(phase % 1.0, 3), round(rate, 4)))

    def fall_in(self, row: int) -> None:
        """Put a walker that has yet to be seen in mid-stride."""
        lines, rhythm, now = self._lines.arrays, self._course.arrays.rhythms[row], self._store.clock.now
        if lines.rate[row]:
            ahead, rhythm["drift_rate"] = drift(self._course.arrays.rhythms.view(np.recarray)[row], now), 0.0
            phase = (lines.base[row] + lines.rate[row] * now + ahead) % 1.0
            rhythm["time"], rhythm["phase"], rhythm["rate"], lines.pull[row] = now, phase, lines.rate[row], 0.0
            rhythm["stepping"], rhythm["last_phase"] = True, NEVER
            rhythm["next_fall"] = math.floor(2 * phase) / 2 + 0.5

    def before_beat(self) -> None:
        """Give rhythms their own rates back, since a beat's rate starts from the last."""
        if len(rows := self._pulled):
            rhythms, pull, now = self._course.arrays.rhythms, self._lines.arrays.pull, self._store.clock.now
            phase = rhythms["phase"][rows] + rhythms["rate"][rows] * (now - rhythms["time"][rows])
            rhythms["phase"][rows], rhythms["time"][rows] = np.minimum(phase, rhythms["last_phase"][rows]), now
            rhythms["rate"][rows] -= pull[rows]
            pull[rows] = 0.0

    def after_beat(self) -> None:
        """Quicken or slow the steps of replicas, so that no foot slides as they catch up."""
        if not self._has_replicas:
            return
        lines, rhythms = self._lines.arrays, self._course.arrays.rhythms
        rows = np.flatnonzero(lines.rate * self._store.places.arrays.remote)
        if len(rows):
            rows = rows[rhythms["stepping"][rows] & ~rhythms["flying"][rows] & (rhythms["last_phase"][rows] == NEVER)]
            own, told = rhythms["rate"][rows] - rhythms["drift_rate"][rows], lines.rate[rows]
            phase = rhythms["phase"][rows] - rhythms["drift"][rows]
            error = (lines.base[rows] + told * self._store.clock.now - phase + 0.5) % 1.0 - 0.5
            trust = np.clip((_STALE - np.abs(own / told - 1.0)) / (_STALE - _TRUSTED), 0.0, 1.0)
            lines.pull[rows] = trust * np.clip(told - own + _GAIN * error, -_HARDEST * own, _HARDEST * own)
            rhythms["rate"][rows] += lines.pull[rows]
        self._pulled = rows

    def _note(self, row: int, event: Paced) -> None:
        lines = self._lines.arrays
        lines.base[row], lines.rate[row] = event.phase - event.rate * event.time, event.rate
        self._has_replicas = self._has_replicas or self._store.places.arrays.remote.item(row)
