"""How a walk, a turn or a shuffle is carried out, once the Mover has taken the order."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from altiverse.events import Point
from altiverse.mind.navigation.collision import HEEDLESS, WARY, WARY_OF_VOID
from altiverse.mind.navigation.heights import Heights
from altiverse.mind.navigation.level_routes import Route
from altiverse.mind.navigation.pathfinding import Pathfinder
from altiverse.mind.navigation.walking import (
    BACKING,
    CORNERS,
    DRIVEN,
    IDLE,
    WALKING,
    Plans,
)
from altiverse.playing import Playing, Status
from altiverse.state.clock import Timer
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store, Table
from skeleton.gait.trajectory import EAST, HEADING, NORTH, Record, join, read, shortest, swivel

Goal = Any  # an event's target (a point, or the id of an avatar or item); for a turn, a heading too

STILL: Point = (0.0, 0.0, 0.0)
_PATIENCE = 4  # how many times a walker backs out, getting no nearer, before it gives up


@dataclass
class Errand:
    """A walk, a turn or a ride under way."""

    playing: Playing
    target: Goal
    timer: Timer | None = None  # a turn's end
    setbacks: int = 0
    nearest: float = math.inf
    then_move: tuple[Point, float | None] | None = None  # a ride keeps the latest `move` for afterwards


class Errands:
    """`steer` makes a row heed its plan at once, and `end` ends its errand with a status and a reason."""

    def __init__(
        self,
        store: Store,
        motion: Motion,
        plans: Table[Plans],
        ways: Pathfinder,
        steer: Callable[[int], None],
        end: Callable[[int, Status, str], None],
    ) -> None:
        self._store, self._motion, self._plans, self._ways = store, motion, plans, ways
        self._steer, self._end = steer, end
        self.heights = Heights(store, motion, plans, self._land)

    def find_way(self, row: int, errand: Errand) -> None:
        start, plan, goal = self.heights.underfoot(row), self._plan(row), self._point(errand.target)
        search = self._ways.find(row, start, goal, float(plan["within"]), int(plan["target"]), errand.setbacks)
        set_out = functools.partial(self._set_out, row, goal)
        if (route := self._ways.begin(row, search, set_out)) is not None:
            set_out(route)
        else:  # it stands while it thinks
            plan["mode"], plan["want_x"], plan["want_y"], plan["want_z"] = DRIVEN, 0.0, 0.0, 0.0
            self._steer(row)

    def _set_out(self, row: int, goal: Point, route: Route | str) -> None:
        if isinstance(route, str):
            self._end(row, "failed", route)
            return
        plan, way = self._plan(row), np.array(route.corners[:CORNERS])
        plan["route"][: 2 * len(way)], plan["heights"][: len(way)] = way[:, ::2].ravel(), way[:, 1]
        plan["mode"], plan["corner"], plan["corners"] = WALKING, 0, len(way)
        plan["goal_x"], plan["goal_y"], plan["goal_z"] = goal
        plan["wary"] = HEEDLESS if route.drops else WARY_OF_VOID if route.needs_floor else WARY  # until it has landed
        plan["nearest"], plan["nearest_at"] = 1e9, self._store.clock.now
        self._steer(row)

    def _land(self, row: int) -> None:
        """A walker who has fallen needs a new way."""
        if (plan := self._plan(row))["mode"] == WALKING:
            plan["mode"], plan["until"] = BACKING, 0.0

    def arrive(self, row: int, errand: Errand) -> None:
        gap = math.dist(self._spot(self._store.ids[row]), self._spot(errand.target))
        if isinstance(errand.target, str) or gap <= self._plan(row)["within"] + 0.05:
            self._end(row, "finished", "")
        else:
            self._end(row, "failed", f"something stands there: it came within {gap:.1f} m")

    def count_setback(self, row: int, errand: Errand) -> None:
        gap = math.dist(self._spot(self._store.ids[row]), self._spot(errand.target))
        errand.setbacks = 1 if gap < errand.nearest - 0.5 else errand.setbacks + 1
        errand.nearest = min(errand.nearest, gap)
        if errand.setbacks >= _PATIENCE:
            self._end(row, "failed", "the way is blocked")

    def _point(self, target: Goal) -> Point:
        x, y, z = self._store.places.arrays.position[self._store.rows[target]] if isinstance(target, str) else target
        return float(x), float(y), float(z)

    def _spot(self, target: Goal) -> tuple[float, float]:
        return self._point(target)[::2]

    def shuffle(self, row: int, errand: Errand, heading: float) -> None:
        now, track, (x, z) = self._store.clock.now, self._motion.track(row), self._spot(errand.target)
        span = 0.3 + 1.3 * math.hypot(x - read(track[EAST], now)[0], z - read(track[NORTH], now)[0])
        span = max(span, _turning_time(track[HEADING], heading, now))
        self._plan(row)["mode"] = IDLE
        join(track[EAST], now, x, 0.0, span)
        join(track[NORTH], now, z, 0.0, span)
        self._face(row, errand, heading, span)

    def _face(self, row: int, errand: Errand, heading: float, span: float) -> None:
        swivel(self._motion.track(row)[HEADING], self._store.clock.now, heading, span)
        self._motion.wake()
        errand.timer = self._store.clock.at(self._store.clock.now + span, lambda: self._end(row, "finished", ""))

    def turn(self, row: int, errand: Errand) -> None:
        now, track = self._store.clock.now, self._motion.track(row)
        heading = errand.target
        if not isinstance(heading, int | float):
            x, z = self._spot(errand.target)
            x, z = x - track[EAST].line, z - track[NORTH].line  # from where it will have stopped
            heading = math.degrees(math.atan2(x, z)) if math.hypot(x, z) > 0.01 else track[HEADING].line
        self._face(row, errand, heading, _turning_time(track[HEADING], heading, now))

    def _plan(self, row: int) -> Record:
        return self._plans.arrays.plans[row]


def _turning_time(glide: Record, heading: float, now: float) -> float:
    return 0.25 + abs(shortest(heading - read(glide, now)[0], 360.0)) / 240
