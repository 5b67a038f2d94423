"""Moves that set a body's track outright, with no steering: teleports, rides and shoves."""

from collections.abc import Callable

import numpy as np

from altiverse.checks import to_millimetres
from altiverse.events import Moved, Point
from altiverse.mind.navigation.collision import MOST_LIMITS, Surroundings, restrain_ride
from altiverse.mind.navigation.errands import STILL, Errand
from altiverse.mind.navigation.obstacles import Obstacles
from altiverse.mind.navigation.walking import (
    BACKING,
    DRIVEN,
    Plans,
)
from altiverse.playing import Playing
from altiverse.state.motion.motion import CATCH_UP, Motion
from altiverse.state.store import Store, Table
from skeleton.core.humanoid import Doubles
from skeleton.gait.trajectory import EAST, HEADING, NORTH, Record, join, read

_RIDE_LEG = 0.05  # seconds between the anchors of a ride


class Anchors:
    def __init__(
        self, store: Store, motion: Motion, plans: Table[Plans], obstacles: Obstacles, displaced: Callable[[int], None]
    ) -> None:
        self._store, self._motion, self._plans, self._obstacles = store, motion, plans, obstacles
        self._displaced = displaced
        self._limits = np.zeros((MOST_LIMITS, 4))
        self._shoves: dict[int, Errand] = {}

    def surroundings(self) -> Surroundings:
        return Surroundings(self._store.level.geometry, self._obstacles.shapes, self._limits)

    def restrain(self, row: int, paces: Doubles, seconds: float) -> Doubles:
        store, plans, tracks = self._store, self._plans.arrays.plans, self._motion.course.arrays.tracks
        eyes, now = float(store.places.arrays.focus_height[row]), float(store.clock.now)
        restrain_ride(self.surroundings(), plans, tracks, int(row), eyes, paces, float(seconds), now)
        return paces

    def _report(self, row: int, event: Moved) -> None:
        plan = self._plan(row)
        plan["sent_position"], plan["sent_velocity"] = event.position, event.velocity
        plan["sent_heading"], plan["sent_at"] = event.heading, self._store.clock.now
        self._store.events.issue(row, event)

    def put(self, row: int, point: Point, heading: float | None) -> None:
        if heading is None:
            heading = float(read(self._motion.track(row)[HEADING], self._store.clock.now)[0])
        self.steady(row)
        self._motion.put(row, point, heading)
        self._displaced(row)
        self._report(row, Moved(to_millimetres(point), STILL, round(heading, 1), teleported=True))

    def ride(self, row: int, errand: Errand, path: Callable[[float], Point], age: float, seconds: float) -> None:
        """Anchor the next leg of a ride, so that it ends on the path and at the path's velocity."""
        now, track, span = self._store.clock.now, self._motion.track(row), min(_RIDE_LEG, seconds - age)
        if span < 1e-4:
            return
        x, z = (read(track[axis], now)[0] for axis in (EAST, NORTH))
        before, there, beyond = (np.array(path(age + legs * span)) for legs in range(3))
        mean, last = (there - before) / span, (beyond - before) / (2 * span)
        paces = self.restrain(row, np.array([mean[:2], last[:2]]), 2 * span).tolist()
        for axis, place, over, rate in zip((EAST, NORTH), (x, z), *paces, strict=True):
            join(track[axis], now, place + (over - rate) * span, rate, span)
        if mean[2] or track[HEADING].rate:
            spin = last[2] if age + span < seconds - 1e-4 else 0.0
            join(track[HEADING], now, there[2] - spin * span, spin, span)
        self._motion.wake()
        errand.timer = self._store.clock.at(now + span, lambda: self.ride(row, errand, path, age + span, seconds))

    def shove(self, row: int, path: Callable[[float], Point], seconds: float) -> None:
        self.steady(row)
        plan, self._shoves[row] = self._plan(row), Errand(Playing("shove"), None)
        if plan["mode"] > DRIVEN:
            plan["mode"], plan["until"] = BACKING, 0.0  # it will need a new way
        seconds += _RIDE_LEG  # the last leg is at rest
        plan["not_before"] = self._store.clock.now + seconds
        self.ride(row, self._shoves[row], path, 0.0, seconds)
        track, now = self._motion.track(row), self._store.clock.now  # replicas must not wait for a tick
        (x, y, z), (vx, vy, vz) = zip(*(read(glide, now + _RIDE_LEG) for glide in track[:3]), strict=True)
        place = to_millimetres((x - vx * _RIDE_LEG, y - vy * _RIDE_LEG, z - vz * _RIDE_LEG))
        vx, vy, vz = (self._motion.platforms.rides.arrays.velocity[row] + (vx, vy, vz)).round(2).tolist()
        self._report(row, Moved(place, (vx, vy, vz), round(path(CATCH_UP)[2], 1)))

    def steady(self, row: int) -> None:
        """End a shove."""
        if (shove := self._shoves.pop(row, None)) and shove.timer:
            shove.timer.cancel()
            plan = self._plan(row)
            plan["not_before"] = min(plan["not_before"], self._motion.settled_at(row) + 0.05)

    def is_shoved(self, row: int) -> bool:
        return bool(row in self._shoves and self._store.clock.now < self._plan(row)["not_before"])

    def _plan(self, row: int) -> Record:
        return self._plans.arrays.plans[row]
