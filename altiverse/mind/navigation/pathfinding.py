"""Which way a walk goes: through the level, round the obstacles, and round the people who stand about."""

import math

import numpy as np

from altiverse.events import Point
from altiverse.level.queries import body_height
from altiverse.mind.navigation import level_routes
from altiverse.mind.navigation.level_routes import NO_WAY, Route, RouteRequest, find_route
from altiverse.mind.navigation.obstacles import Obstacles, Spot, circles_round
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from altiverse_kernels.grid import Grid, fill, find_near
from skeleton.core.humanoid import Doubles, Ints

_CELL = 3.0  # metres
_FORESIGHT = 12.0  # metres within which a route is planned round people who stand; the rest are met as they come
_LEEWAY = 0.1  # by which a walk may end nearer than it was asked to


class Pathfinder:
    def __init__(self, store: Store, motion: Motion, obstacles: Obstacles) -> None:
        self.grid = Grid.blank(0, _CELL)  # as `crowd` last filled it
        self._grid_at: tuple[float, int] | None = None  # the time, and the revision of the store
        self._store = store
        self._motion = motion
        self._obstacles = obstacles

    def crowd(self) -> Grid:
        """Where everyone is now."""
        store = self._store
        if len(self.grid.owner) != store.capacity:
            self.grid, self._grid_at = Grid.blank(store.capacity, _CELL), None
        if self._grid_at != (store.clock.now, store.revision):
            self._grid_at = store.clock.now, store.revision
            self._motion.place(store.clock.now)
            fill(self.grid, store.places.arrays.position, store.avatar_rows)
        return self.grid

    def forget_crowd(self) -> None:
        """Someone has been put elsewhere, though no time has passed."""
        self._grid_at = None

    def find(self, row: int, start: Point, goal: Point, within: float, target: int, setbacks: int) -> Route | str:
        """A way to `within` of `goal`, where the row `target` may be, or why not. Setbacks make it look wider."""
        store, places = self._store, self._store.places.arrays
        people = self._standing(row, start, goal[::2], target, setbacks)
        if not len(store.level):
            way = self._on_floor_plan(start[::2], goal[::2], within, target, people)
            return NO_WAY if way is None else Route([(x, start[1], z) for x, z in way])
        shapes = np.concatenate([self._obstacles.shapes, circles_round(people, start[1])])
        standing = store.model_of(row).rig.eye_height * float(places.scale[row])
        eyes = float(places.focus_height[row]) if self._motion.stance(row) == "crouch" else standing
        seen = 0.5 if target < 0 else max(float(places.focus_height[target]), 0.15)
        request = RouteRequest(start, goal, within, body_height(eyes), seen, shapes, len(self._obstacles), store.ground)
        return find_route(store.level.geometry, request)

    def edge_near(self, row: int, start: Point, goal: Point, least: float, most: float) -> Point | None:
        """A place from `least` to `most` metres from `goal`, if something keeps a walker from coming nearer."""
        if not len(self._store.level):
            edge = self._obstacles.edge_near(start[::2], goal[::2], least, most)
            return None if edge is None else (edge[0], start[1], edge[1])
        route = self.find(row, start, goal, least, -1, 0)
        end = goal if isinstance(route, str) else route.corners[-1]
        return end if least < math.dist(end[::2], goal[::2]) <= most else None

    def warm_up(self) -> None:
        self._near((0.0, 0.0), 0.0)
        self._obstacles.route((0.0, 0.0), (0.0, 0.0), np.zeros((0, 2)))
        level_routes.warm_up()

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
