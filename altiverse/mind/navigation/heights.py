"""How high the owner's avatars are: on the ground, or on a rope above it."""

import math

import numpy as np

from altiverse.events import Point
from altiverse.mind.navigation.walking import settle_all
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from skeleton.core.humanoid import Ints
from skeleton.gait.step_timing import JUMP_GRAVITY
from skeleton.gait.trajectory import UP, Records, join, read

_SETTLE = 0.3  # seconds in which a body comes to the height of the ground
_LOOK_AHEAD = 0.23  # seconds: the lag of that easing, renewed at every tick, so that on a slope it cancels


class Heights:
    def __init__(self, store: Store, motion: Motion) -> None:
        self._store = store
        self._motion = motion
        self._floors: dict[int, float] = {}  # where each climber left the floor

    def grounded(self, point: Point) -> Point:
        """The point on the ground above or below, or the point itself where the ground has no height."""
        x, _, z = point
        height = math.nan if self._store.ground is None else float(self._store.ground(x, z))
        return (x, height, z) if math.isfinite(height) else point

    def take_hold(self, row: int) -> None:
        self._floors[row] = float(self._motion.track(row)[UP].line)

    def let_go(self, row: int) -> None:
        """Drop from a rope to the floor."""
        up, now = self._motion.track(row)[UP], self._store.clock.now
        above, floor = read(up, now)[0], self._floor(row)
        join(up, now, floor, 0.0, 0.2 + math.sqrt(2 * abs(above - floor) / JUMP_GRAVITY))

    def forget(self, row: int) -> None:
        self._floors.pop(row, None)

    def follow_ground(self, rows: Ints) -> None:
        if (ground := self._store.ground) is None:
            return
        places, course, now = self._store.places.arrays, self._motion.course.arrays, self._store.clock.now
        rows = rows[~course.leashes["bound"][rows]]
        if self._floors:
            rows = rows[~np.isin(rows, list(self._floors))]
        ahead = places.position[rows] + places.velocity[rows] * _LOOK_AHEAD
        heights = np.array([ground(x, z) for x, _, z in ahead.tolist()], np.float64)
        settle_all(np.ascontiguousarray(rows, np.int32), course.tracks, heights, _SETTLE, float(now))

    def stop_at_floor(self, rows: Ints, plans: Records) -> list[int]:
        """Halt those who have climbed down to the floor, and return them."""
        halted, now = [], self._store.clock.now
        for row in self._floors.keys() & rows.tolist() if self._floors else ():
            plan, up = plans[row], self._motion.track(row)[UP]
            if not plan["climbing"]:
                if now >= up.start + up.span:
                    del self._floors[row]
            elif plan["want_y"] < 0 and read(up, now + 0.2)[0] < self._floor(row):
                plan["want_y"] = 0.0
                halted.append(row)
                join(up, now, self._floor(row), 0.0, 0.25)
        return halted

    def _floor(self, row: int) -> float:
        """The height of the ground under a climber."""
        x, _, z = self._store.places.arrays.position[row].tolist()
        return self.grounded((x, self._floors.get(row, 0.0), z))[1]
