"""Which way a walk goes: through the level, round the obstacles, and round the people who stand about."""

import math
from collections.abc import Callable

import numpy as np

from altiverse.events import Point
from altiverse.level.geometry import STEP_HEIGHT
from altiverse.level.queries import NO_FLOOR, body_height, column
from altiverse.mind.navigation import level_routes
from altiverse.mind.navigation.level_routes import (
    NO_WAY,
    Route,
    RouteRequest,
    RouteSearch,
    advance,
    find_route,
    has_room,
)
from altiverse.mind.navigation.obstacles import Obstacles, Spot, circles_round
from altiverse.state.clock import Timer
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from altiverse_kernels.grid import Grid, fill, find_near
from skeleton.core.humanoid import Doubles, Ints

_CELL = 3.0  # metres
_FORESIGHT = 12.0  # metres within which a route is planned round people who stand; the rest are met as they come
_LEEWAY = 0.1  # by which a walk may end nearer than it was asked to
_AT_ONCE = 8  # slices of a search that are done in the call that begins it
_WHILE_ASKED = 16  # and of one whose caller cannot wait
_BEAT, _SLICES_A_BEAT = 1 / 60, 3  # seconds between the slices of one search, and how many searches share those


class Pathfinder:
    def __init__(self, store: Store, motion: Motion, obstacles: Obstacles) -> None:
        self.grid = Grid.blank(0, _CELL)  # as `crowd` last filled it
        self._grid_at: tuple[float, int] | None = None  # the time, and the revision of the store
        self._store = store
        self._motion = motion
        self._obstacles = obstacles
        self._searches: dict[int, Timer] = {}  # by the walker's row: the next slice
        self._booked_until = 0.0

    def crowd(self) -> Grid:
        """Where everyone is now."""
        store = self._store
        if len(self.grid.owner) != store.capacity:
            self.grid, self._grid_at = Grid.blank(store.capacity, _CELL), None
        if self._grid_at != (store.clock.now, store.revision):
            self._grid_at = store.clock.now, store.revision
            self._motion.place(store.clock.now)
            fill(self.grid, store.places.arrays.position, store.rows_in_company)
        return self.grid

    def forget_crowd(self) -> None:
        """Someone has been put elsewhere, though no time has passed."""
        self._grid_at = None

    def begin(self, row: int, search: RouteSearch, found: Callable[[Route | str], None]) -> Route | str | None:
        """The result of a short search. A long one is spread over frames, and then calls `found`."""

        def go_on() -> None:
            if (route := advance(search, 1)) is None:
                book()
            else:
                del self._searches[row]
                found(route)

        def book() -> None:
            clock = self._store.clock
            self._booked_until = max(clock.now + _BEAT, self._booked_until + _BEAT / _SLICES_A_BEAT)
            self._searches[row] = clock.at(self._booked_until, go_on)

        self.abandon(row)
        if (route := advance(search, _AT_ONCE)) is None:
            book()
        return route

    def abandon(self, row: int) -> None:
        if timer := self._searches.pop(row, None):
            timer.cancel()

    def find(self, row: int, start: Point, goal: Point, within: float, target: int, setbacks: int) -> RouteSearch:
        """A way to `within` of `goal`, where the row `target` may be, or why not. Setbacks make it look wider."""
        store, places = self._store, self._store.places.arrays
        people = self._standing(row, start, goal[::2], target, setbacks)
        if not len(store.level):
            way = self._on_floor_plan(start[::2], goal[::2], within, target, people)
            return NO_WAY if way is None else Route([(x, start[1], z) for x, z in way])
        shapes = np.concatenate([self._obstacles.shapes, circles_round(people, start[1])])
        seen = 0.5 if target < 0 else max(float(places.focus_height[target]), 0.15)
        request = RouteRequest(start, goal, within, self._height(row), seen, shapes, len(self._obstacles), store.ground)
        return (yield from find_route(store.level.geometry, request))

    def has_way(self, row: int, start: Point, goal: Point) -> bool:
        """False only if a brief search shows that there is none."""
        route = advance(self.find(row, start, goal, 0.0, -1, 0), _WHILE_ASKED)
        if not isinstance(route, Route):
            return route != NO_WAY
        stops_short = len(self._store.level) and math.dist(route.corners[-1][::2], goal[::2]) > _LEEWAY
        return not (stops_short and self.place_to_stand(row, start, goal, 0.3))

    def place_to_stand(self, row: int, start: Point, point: Point, room: float) -> Point | None:
        """For one who is at `start`, and keeps that height if there are no floors."""
        store, geometry, (x, y, z) = self._store, self._store.level.geometry, point
        if store.ground is not None:
            y = height if math.isfinite(height := store.ground(x, z)) else start[1]
        elif not store.on_level or (y := column(geometry, x, y, z)[1]) == NO_FLOOR:
            if store.on_level and column(geometry, start[0], start[1] + STEP_HEIGHT, start[2])[0] != NO_FLOOR:
                return None  # off the edge of the level
            y = start[1]
        if len(store.level):
            return (x, y, z) if has_room(geometry, self._obstacles.shapes, (x, y, z), self._height(row)) else None
        return (x, y, z) if self._obstacles.is_free((x, z), room) else None

    def edge_near(self, row: int, start: Point, goal: Point, least: float, most: float) -> Point | None:
        """A place from `least` to `most` metres from `goal`, if something keeps a walker from coming nearer."""
        if not len(self._store.level):
            edge = self._obstacles.edge_near(start[::2], goal[::2], least, most)
            return None if edge is None else (edge[0], start[1], edge[1])
        route = advance(self.find(row, start, goal, least, -1, 0), _WHILE_ASKED)
        end = route.corners[-1] if isinstance(route, Route) else goal
        return end if least < math.dist(end[::2], goal[::2]) <= most else None

    def warm_up(self) -> None:
        self._near((0.0, 0.0), 0.0)
        self._obstacles.route((0.0, 0.0), (0.0, 0.0), np.zeros((0, 2)))
        level_routes.warm_up()

    def _height(self, row: int) -> float:
        places = self._store.places.arrays
        standing = self._store.model_of(row).rig.eye_height * float(places.scale[row])
        return float(body_height(float(places.focus_height[row]) if self._motion.stance(row) == "crouch" else standing))

    def _standing(self, row: int, origin: Point, goal: Spot, target: int, setbacks: int) -> Doubles:
        """The spots of those who stand near the way."""
        places, start = self._store.places.arrays, origin[::2]
        others = self._near(start, min(math.dist(start, goal) + 1.0 + setbacks, _FORESIGHT))
        spots = places.position[others][:, ::2]
        detours = np.hypot(*(spots - start).T) + np.hypot(*(spots - goal).T) - math.dist(start, goal)
        standing = ~places.velocity[others].any(axis=1) & (others != row) & (others != target)
        if len(self._store.level):
            standing &= abs(places.position[others, 1] - origin[1]) < 1.5
        near = np.flatnonzero(standing & (detours < 1.5 + 2 * setbacks))
        return spots[near[np.argsort(np.hypot(*(spots[near] - start).T), kind="stable")[:16]]]

    def _on_floor_plan(self, start: Spot, goal: Spot, within: float, target: int, people: Doubles) -> list[Spot] | None:
        way = self._obstacles.route(start, goal, people) if len(people) or self._obstacles else [goal]
        if way and _ends_too_near(start, way, goal, within):
            if target >= 0 and self._store.places.arrays.is_avatar[target]:
                people = np.vstack([people, goal])
            radius = min(within, math.dist(start, goal))  # it never backs away
            return self._obstacles.route_to_ring(start, goal, radius, people, way)
        return way

    def _near(self, spot: Spot, radius: float) -> Ints:
        grid = self.crowd()
        return np.sort(grid.owner[grid.found[: find_near(grid, spot[0], 0.0, spot[1], radius)]])


def _ends_too_near(start: Spot, way: list[Spot], goal: Spot, within: float) -> bool:
    """A walker stops short on its last leg only, which may begin well inside `within`, or pass the goal aslant."""
    if len(way) == 1 and math.dist(start, goal) <= within:
        return False  # it is there already
    corner, end, there = complex(*[start, *way][-2]), complex(*way[-1]), complex(*goal)
    short = min(max(within - abs(end - there), 0.0) / max(abs(corner - end), 1e-9), 1.0)
    return abs(end + (corner - end) * short - there) < within - _LEEWAY
