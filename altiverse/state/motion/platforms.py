"""Solids that move: they carry whoever stands on them, and push whoever they meet."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from altiverse.level.geometry import BODY_RADIUS, STEP_HEIGHT, Geometry
from altiverse.level.queries import body_height, floor_at, nearest_wall
from altiverse.state.motion.course import Course
from altiverse.state.store import Store, Table
from altiverse.state.tables import Places
from altiverse_kernels.jit import helper, kernel
from skeleton.core.humanoid import Doubles, Ints
from skeleton.core.maths import Vec
from skeleton.gait.trajectory import EAST, HEADING, NORTH, UP, read

_FASTEST = 50.0  # metres a second, of a ride that is reported
FURTHEST = 3.0  # metres in one move: a solid that goes further has been put elsewhere, and leaves its riders behind


class Rides(NamedTuple):
    shift: Doubles  # (rows, 3) how far it has been carried since the last step
    velocity: Doubles  # (rows, 3) at which it was carried into that step
    latest: Doubles  # (rows, 3) how far the latest move carried it
    carrier: Ints  # which of that move's solids did, or -1

    @classmethod
    def blank(cls, rows: int) -> "Rides":
        return cls(np.zeros((rows, 3)), np.zeros((rows, 3)), np.zeros((rows, 3)), np.full(rows, -1, np.int32))


class Platforms:
    def __init__(self, store: Store, course: Table[Course], moved: Callable[[], None]) -> None:
        self.rides = store.table(Rides.blank)
        self.on_carried: list[Callable[[Rides, Doubles], None]] = []  # told each solid's matrix, from then to now
        self.on_moving: list[Callable[[Ints, Doubles], None]] = []  # told the keys and matrices, before any move
        self._store, self._course, self._moved = store, course, moved
        self._under_way = False
        store.level.on_move = self.carry

    def end_step(self, dt: float) -> None:
        """Work out the riders' velocities. A replica's was reported with its ride in it, so its own is the rest."""
        if not self._under_way or dt <= 0:
            return
        rides, remote = self.rides.arrays, self._store.places.arrays.remote
        velocity = rides.shift / dt
        velocity[~remote & (np.abs(velocity).max(axis=1) > _FASTEST)] = 0.0
        if len(rows := np.flatnonzero(remote & (velocity != rides.velocity).any(axis=1))):
            tracks, change = self._course.arrays.tracks, velocity[rows] - rides.velocity[rows]
            tracks["rate"][rows, :3] -= change
            tracks["line"][rows, :3] += change * (self._store.clock.now - tracks["start"][rows, :3])
        rides.velocity[:], rides.shift[:], self._under_way = velocity, 0.0, bool(velocity.any())

    def carry(self, keys: list[int], changes: Doubles) -> Callable[[], None]:
        """As `Level.on_move`."""
        store, solids, rides = self._store, np.array(keys, np.int32), self.rides.arrays

        def run(pushing: bool) -> int:
            tables, now = (self._course.arrays, store.places.arrays, rides), float(store.clock.now)
            return shift_all(store.avatar_rows, store.level.geometry, *tables, solids, changes, pushing, now)

        def finish() -> None:
            if run(True) + carried:
                self._moved()

        for watcher in self.on_moving:
            watcher(solids, changes)
        if carried := run(False):
            self._under_way = True
            for listener in self.on_carried:
                listener(rides, changes)
        return finish


@helper
def moved_by(change: Doubles, x: float, y: float, z: float) -> Vec:
    return (
        x * change[0, 0] + y * change[1, 0] + z * change[2, 0] + change[3, 0],
        x * change[0, 1] + y * change[1, 1] + z * change[2, 1] + change[3, 1],
        x * change[0, 2] + y * change[1, 2] + z * change[2, 2] + change[3, 2],
    )


@helper
def _index(keys: Ints, key: int) -> int:
    for index in range(len(keys)):
        if keys[index] == key:
            return index
    return -1


@kernel
def shift_all(
    rows: Ints,
    geometry: Geometry,
    course: Course,
    places: Places,
    rides: Rides,
    keys: Ints,
    changes: Doubles,
    pushing: bool,
    now: float,
) -> int:
    """Before the solids `keys` move, carry their riders and write `rides`. After, push others. Returns how many."""
    count = 0
    for row in rows:
        track, rhythm, latest = course.tracks[row], course.rhythms[row], rides.latest[row]
        x, y, z = read(track[EAST], now)[0], read(track[UP], now)[0], read(track[NORTH], now)[0]
        if not pushing:
            latest[0], latest[1], latest[2], rides.carrier[row] = 0.0, 0.0, 0.0, -1
            floor, solid = floor_at(geometry, x, y + STEP_HEIGHT, z)
            falling = rhythm.carried and now < rhythm.touch_down
            index = -1 if floor < y - STEP_HEIGHT or falling or course.leashes[row].bound else _index(keys, solid)
            if index < 0:
                continue
            change = changes[index]
            (to_x, to_y, to_z), turn = moved_by(change, x, floor, z), math.atan2(change[2, 0], change[2, 2])
            if (to_x - x) ** 2 + (to_y - floor) ** 2 + (to_z - z) ** 2 > FURTHEST**2:
                continue
            dx, dz = to_x - x, to_z - z
            if not places.remote[row]:  # a wall that stands still sweeps it off
                knee, head = y + STEP_HEIGHT, y + body_height(places.focus_height[row])
                reach = BODY_RADIUS + math.sqrt(dx * dx + dz * dz)
                gap, out_x, out_z, wall = nearest_wall(geometry, x, z, knee, head, reach, dx, dz)
                if wall >= 0 and _index(keys, wall) < 0:
                    excess = max(-(dx * out_x + dz * out_z) - max(gap - BODY_RADIUS, 0.0), 0.0)
                    dx, dz = dx + excess * out_x, dz + excess * out_z
            latest[0], latest[1], latest[2], rides.carrier[row] = dx, to_y - floor, dz, index
            for axis in range(3):
                track[axis].line += latest[axis]
                rides.shift[row, axis] += latest[axis]
            track[HEADING].line += math.degrees(turn)
            rhythm.rest_x, rhythm.rest_z = rhythm.rest_x - to_x + x, rhythm.rest_z + to_z - z
            rhythm.rest_yaw -= turn
            count += 1
        elif not (places.remote[row] or course.leashes[row].bound or latest[0] != 0.0 or latest[2] != 0.0):
            knee, head = y + STEP_HEIGHT, y + body_height(places.focus_height[row])
            gap, out_x, out_z, solid = nearest_wall(geometry, x, z, knee, head, BODY_RADIUS - 0.02, 0.0, 0.0)
            if solid >= 0 and _index(keys, solid) >= 0:
                behind = nearest_wall(geometry, x, z, knee, head, 2.0 * BODY_RADIUS, out_x, out_z)[0]
                push = max(min(BODY_RADIUS - gap, behind - BODY_RADIUS + 0.02), 0.0)  # never into another wall
                track[EAST].line += push * out_x
                track[NORTH].line += push * out_z
                count += 1
    return count
