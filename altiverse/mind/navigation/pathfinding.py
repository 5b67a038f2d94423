"""Which way a walk goes: round the obstacles, and round the people who stand about."""

import math

import numpy as np

from altiverse.mind.navigation.obstacles import Obstacles, Spot
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from altiverse_kernels.grid import Grid, fill, find_near
from skeleton.core.humanoid import Ints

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

    def find(self, row: int, goal: Spot, within: float, target: int, setbacks: int) -> list[Spot] | None:
        """The corners of a way to `within` of `goal`, where the row `target` may be. Setbacks make it look wider."""
        places = self._store.places.arrays
        start = float(places.position[row, 0]), float(places.position[row, 2])
        others = self._near(start, min(math.dist(start, goal) + 1.0 + setbacks, _FORESIGHT))
        spots = places.position[others][:, ::2]
        detours = np.hypot(*(spots - start).T) + np.hypot(*(spots - goal).T) - math.dist(start, goal)
        standing = ~places.velocity[others].any(axis=1) & (others != row) & (others != target)
        near = np.flatnonzero(standing & (detours < 1.5 + 2 * setbacks))
        people = spots[near[np.argsort(np.hypot(*(spots[near] - start).T), kind="stable")[:16]]]
        way = self._obstacles.route(start, goal, people) if len(people) or self._obstacles else [goal]
        if way and _ends_too_near(start, way, goal, within):
            if target >= 0 and places.is_avatar[target]:
                people = np.vstack([people, goal])
            radius = min(within, math.dist(start, goal))  # it never backs away
            return self._obstacles.route_to_ring(start, goal, radius, people, way)
        return way

    def warm_up(self) -> None:
        self._near((0.0, 0.0), 0.0)
        self._obstacles.route((0.0, 0.0), (0.0, 0.0), np.zeros((0, 2)))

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
