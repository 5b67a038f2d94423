"""How high the owner's avatars are: on the ground or a level's floors, falling, or on a rope."""

import functools
import math
from collections.abc import Callable

import numpy as np

from altiverse.events import Jumped, Point
from altiverse.level.geometry import STEP_HEIGHT
from altiverse.level.queries import body_height, column
from altiverse.mind.navigation.gravity import LANDS, LEAVES_FLOOR, LOOK_AHEAD, SETTLE, fall_all
from altiverse.mind.navigation.walking import Plans, settle_all
from altiverse.state.clock import Timer
from altiverse.state.motion.motion import Motion
from altiverse.state.motion.platforms import Rides
from altiverse.state.store import Store, Table
from skeleton.core.humanoid import Doubles, Ints
from skeleton.gait.stances import MOBILE
from skeleton.gait.step_timing import JUMP_GRAVITY
from skeleton.gait.trajectory import UP, join, read


class Heights:
    def __init__(self, store: Store, motion: Motion, plans: Table[Plans], landed: Callable[[int], None]) -> None:
        self._store = store
        self._motion = motion
        self._floors: dict[int, float] = {}  # where each climber left the floor
        self._plans, self._landed = plans, landed
        self._landings: dict[int, Timer] = {}
        self._on_level = False
        motion.platforms.on_carried.append(self._carry_footholds)

    def grounded(self, point: Point) -> Point:
        """The point on the ground above or below, or the point itself where the ground has no height.

        In a level, it is raised out of what it is in. From higher than a step above the floor, a body will fall.
        """
        x, y, z = point
        if self._store.ground is None:
            self._store.level.refresh(False)
        if self._store.on_level:
            floor = column(self._store.level.geometry, float(x), float(y), float(z))[1]
            return (x, floor, z) if floor >= y - STEP_HEIGHT else point
        height = math.nan if self._store.ground is None else float(self._store.ground(x, z))
        return (x, height, z) if math.isfinite(height) else point

    def underfoot(self, row: int) -> Point:
        """Where a route sets out from: on the floor, whatever height the track has eased to."""
        if self._store.on_level:
            self.fall(np.array([row], np.int32))
        (x, y, z), plan = self._store.places.arrays.position[row].tolist(), self._plans.arrays.plans[row]
        return x, float(plan["foothold"][1]) if plan["footed"] else y, z

    def headroom(self, row: int) -> float:
        """How high it can jump."""
        self._motion.place(self._store.clock.now)
        places = self._store.places.arrays
        x, y, z = places.position[row].tolist()
        ceiling = self._store.level.ceiling_above((x, y + STEP_HEIGHT, z))
        standing = body_height(self._store.model_of(row).rig.eye_height * float(places.scale[row]))
        return math.inf if ceiling is None else ceiling - y - standing

    def reset(self, row: int) -> None:
        """It has been put somewhere, and has yet to find its footing."""
        plan = self._plans.arrays.plans[row]
        plan["footed"] = plan["falling"] = plan["walked"] = False
        if landing := self._landings.pop(row, None):
            landing.cancel()

    def take_hold(self, row: int) -> None:
        self.reset(row)
        self._floors[row] = float(self._motion.track(row)[UP].line)

    def let_go(self, row: int) -> None:
        """Drop from a rope to the floor."""
        up, now = self._motion.track(row)[UP], self._store.clock.now
        above, floor = read(up, now)[0], self.floor(row)
        join(up, now, floor, 0.0, 0.2 + math.sqrt(2 * abs(above - floor) / JUMP_GRAVITY))

    def forget(self, row: int) -> None:
        self._floors.pop(row, None)
        self.reset(row)

    def follow_ground(self, rows: Ints) -> None:
        if self._store.on_level != self._on_level:
            plans, self._on_level = self._plans.arrays.plans, self._store.on_level
            plans["footed"] = plans["walked"] = False
        if self._on_level:
            self.fall(rows)
        if (ground := self._store.ground) is None:
            return
        places, course, now = self._store.places.arrays, self._motion.course.arrays, self._store.clock.now
        rows = rows[~course.leashes["bound"][rows]]
        if self._floors:
            rows = rows[~np.isin(rows, list(self._floors))]
        ahead = places.position[rows] + places.velocity[rows] * LOOK_AHEAD
        heights = np.array([ground(x, z) for x, _, z in ahead.tolist()], np.float64)
        settle_all(np.ascontiguousarray(rows, np.int32), course.tracks, heights, SETTLE, float(now))

    def fall(self, rows: Ints) -> None:
        """Keep these on the level's floors, or on their way down to one."""
        store, course, now, news = (
            self._store,
            self._motion.course.arrays,
            float(self._store.clock.now),
            np.empty((len(rows), 3)),
        )
        rows, tables = np.ascontiguousarray(rows, np.int32), (course.tracks, course.rhythms, course.leashes)
        count = fall_all(rows, store.level.geometry, self._plans.arrays.plans, *tables, now, news)
        for number, what, seconds in news[:count].tolist():
            if landing := self._landings.pop(row := int(number), None):
                landing.cancel()
            if what == LANDS:
                self._motion.land_in(row, 0.01)
                self._landed(row)
                continue
            self._landings[row] = store.clock.at(now + seconds, functools.partial(self.fall, np.array([row], np.int32)))
            if what == LEAVES_FLOOR and self._motion.stance(row) in MOBILE:
                store.events.issue(row, Jumped(round(seconds * JUMP_GRAVITY / 2, 2), carried=True))
            else:
                self._motion.land_in(row, seconds)

    def stop_at_floor(self, rows: Ints) -> list[int]:
        """Halt those who have climbed down to the floor, and return them."""
        halted, now = [], self._store.clock.now
        for row in self._floors.keys() & rows.tolist() if self._floors else ():
            plan, up = self._plans.arrays.plans[row], self._motion.track(row)[UP]
            if not plan["climbing"]:
                if now >= up.start + up.span:
                    del self._floors[row]
            elif plan["want_y"] < 0 and read(up, now + 0.2)[0] < self.floor(row):
                plan["want_y"] = 0.0
                halted.append(row)
                join(up, now, self.floor(row), 0.0, 0.25)
        return halted

    def floor(self, row: int) -> float:
        """The height of the ground under a climber."""
        x, y, z = self._store.places.arrays.position[row].tolist()
        floor = self._store.beneath((x, y + STEP_HEIGHT, z))
        return self._floors.get(row, 0.0) if floor is None else floor[1]

    def _carry_footholds(self, rides: Rides, changes: Doubles) -> None:
        self._plans.arrays.plans["foothold"] += rides.latest
