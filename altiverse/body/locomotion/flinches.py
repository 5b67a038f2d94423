"""The pose stage in which bodies give under blows."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from altiverse.events import Struck
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store, Table
from altiverse_kernels.jit import kernel
from skeleton.core.humanoid import BONE, CHEST, Doubles, Floats, Ints
from skeleton.core.maths import unit
from skeleton.gait.flinch import LASTS, PARTS, flinch, kicks, strike
from skeleton.gait.stances import MOBILE
from skeleton.gait.trajectory import HEADING, read

_LYING = 0.25  # the floor takes most of a blow


class _Jolts(NamedTuple):
    springs: Doubles  # (rows, 2, PARTS, 3)
    struck_at: Doubles

    @classmethod
    def blank(cls, rows: int) -> "_Jolts":
        return cls(np.zeros((rows, 2, PARTS, 3)), np.full(rows, -1e9))


@kernel
def flinch_all(rows: Ints, springs: Doubles, struck_at: Doubles, poses: Floats, now: float) -> None:
    for row in rows:
        if 0.0 < now - struck_at[row] < LASTS:
            flinch(poses[row], springs[row], now - struck_at[row])


class Flinches:
    def __init__(self, store: Store, motion: Motion) -> None:
        self._store, self._motion = store, motion
        self._until = -math.inf
        store.events.on(Struck, self._strike)

    @cached_property
    def _jolts(self) -> Table[_Jolts]:
        """It is large, and most worlds never need it."""
        return self._store.table(_Jolts.blank)

    def run(self, now: float, dt: float) -> None:
        if now < self._until:
            self.lay(now)

    def lay(self, now: float) -> None:
        flinch_all(self._store.avatar_rows, *self._jolts.arrays, self._store.posture.arrays.pose, float(now))

    def _strike(self, row: int, event: Struck) -> None:
        if not any(event.direction):
            return
        jolts, stance, (x, y, z) = self._jolts.arrays, self._motion.stance(row), event.direction
        turn = math.radians(read(self._motion.track(row)[HEADING], self._store.clock.now)[0])
        push = unit((z * math.sin(turn) - x * math.cos(turn), y, x * math.sin(turn) + z * math.cos(turn)))
        furthest = kicks(BONE.get(event.bone, CHEST), push, event.force, stance in MOBILE)
        time = max(event.time, float(jolts.struck_at[row]))
        strike(jolts.springs[row], time - jolts.struck_at[row], furthest * (_LYING if stance == "lie" else 1.0))
        jolts.struck_at[row], self._until = time, max(self._until, time + LASTS)
