"""Behaviours that keep agents out of things. Each obstacle looks in the grid for the agents near it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays, forces
from altiverse.actors.steering.neighbours import grid_of
from altiverse.actors.steering.swarm import Behaviour, Swarm
from altiverse.errors import AltiverseError
from altiverse_kernels.grid import Grid
from skeleton.core.humanoid import Doubles


def _lookout(swarm: Swarm, seconds: float) -> tuple[Grid, float, float]:
    """A grid of the agents, the seconds that they look ahead, and the furthest that any of them sees."""
    seconds = checks.number("seconds", seconds, 0, 1000)
    sight = forces.furthest_sight(swarm.velocities, swarm.radius, seconds)
    return grid_of(swarm.positions, swarm.present, max(sight, 1.0)), seconds, sight


@dataclass(eq=False)
class AvoidObstacles(Behaviour):
    """Swerve round the first ball that lies within `seconds` ahead. On the ground, a ball counts as a pillar."""

    centres: ArrayLike
    radii: ArrayLike
    seconds: float = 1.2

    def force(self, swarm: Swarm) -> Doubles:
        centres, out = arrays.points("centres", self.centres), np.zeros((len(swarm), 3))
        radii = arrays.each("radii", self.radii, len(centres))
        if len(centres):
            grid, seconds, sight = _lookout(swarm, self.seconds)
            forces.avoid_balls(swarm.agents, grid, centres, radii, seconds, sight, np.full(len(swarm), np.inf), out)
        return out * swarm.max_force[:, None]


@dataclass(eq=False)
class AvoidWalls(Behaviour):
    """Turn from every wall that it would touch within `seconds`. A wall is two points, and stands up to y = `top`."""

    walls: ArrayLike
    seconds: float = 1.0
    top: ArrayLike = math.inf

    @classmethod
    def around(cls, corners: ArrayLike, **settings: Any) -> "AvoidWalls":
        """The walls from each corner to the next, and back to the first: a room, a pen or a building."""
        points = arrays.points("corners", corners)
        return cls(np.stack([points, np.roll(points, -1, axis=0)], axis=1), **settings)

    def force(self, swarm: Swarm) -> Doubles:
        ends, out = arrays.numbers("walls", self.walls), np.zeros((len(swarm), 3))
        if not ends.size:
            return out
        if ends.shape[1:] != (2, 3):
            raise AltiverseError(f"walls must be a list of pairs of points (x, y, z), and has the shape {ends.shape}")
        tops = arrays.each("top", self.top, len(ends), -math.inf, math.inf)
        grid, seconds, sight = _lookout(swarm, self.seconds)
        forces.avoid_walls(swarm.agents, grid, ends.copy(), tops, seconds, sight, out)
        return out * swarm.max_force[:, None]
