"""Behaviours that answer to an agent's neighbours."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays, neighbours
from altiverse.actors.steering.swarm import Behaviour, Swarm
from altiverse_kernels.grid import grid_of
from skeleton.core.humanoid import Doubles


@dataclass(eq=False)
class _Flocking(Behaviour):
    """Neighbours are those `among` the swarm who are within `radius` metres and a field of `view` degrees."""

    radius: ArrayLike = 3.0
    view: float = 360.0
    among: ArrayLike = True

    def _survey(self, swarm: Swarm, rule: int, outsiders: ArrayLike = ()) -> Doubles:
        count, out = len(swarm), np.empty((len(swarm), 3))
        radii = arrays.each("radius", self.radius, count) * (self.weights(swarm) > 0)
        places, among = swarm.positions, arrays.flags("among", self.among, count) & swarm.present
        if len(others := arrays.points("others", outsiders)):
            places, among = np.concatenate([places, others]), np.concatenate([among, np.ones(len(others), np.bool_)])
        widest = math.cos(math.radians(checks.number("view", self.view, 0, 360) / 2))
        grid = grid_of(places, among, float(radii.sum()) / max(int(np.count_nonzero(radii)), 1))
        neighbours.flock(rule, grid, swarm.velocities, swarm.positions, swarm.forward, radii, widest, out)
        return out


@dataclass(eq=False)
class Separation(_Flocking):
    """Keep away from neighbours, and from `others`: the positions of people who are not in the swarm."""

    radius: ArrayLike = 1.0
    others: ArrayLike = ()

    def force(self, swarm: Swarm) -> Doubles:
        return self._survey(swarm, neighbours.SEPARATION, self.others) * swarm.max_force[:, None]


@dataclass(eq=False)
class Alignment(_Flocking):
    """Match the neighbours' mean velocity."""

    def force(self, swarm: Swarm) -> Doubles:
        return swarm.force_for(swarm.velocities + self._survey(swarm, neighbours.ALIGNMENT))


@dataclass(eq=False)
class Cohesion(_Flocking):
    """Make for the neighbours' centre, the harder the further off it is."""

    def force(self, swarm: Swarm) -> Doubles:
        return self._survey(swarm, neighbours.COHESION) * swarm.max_force[:, None]


@dataclass(eq=False)
class AvoidCollisions(Behaviour):
    """Step aside from whoever, within `radius`, is on course to pass nearer than `gap` metres in `seconds`.

    `Separation` acts too late for two who meet head on. `others` are people who are not in the swarm.
    """

    gap: float = 0.8
    seconds: float = 1.5
    radius: float = 4.0
    others: ArrayLike = ()
    others_velocities: ArrayLike = (0, 0, 0)

    def force(self, swarm: Swarm) -> Doubles:
        others, out = arrays.points("others", self.others), np.empty((len(swarm), 3))
        motions = np.concatenate(
            [swarm.velocities, arrays.vectors("others_velocities", self.others_velocities, len(others))]
        )
        gap, seconds, radius = (
            checks.number(name, getattr(self, name), 0, checks.EXTENT) for name in ("gap", "seconds", "radius")
        )
        among = np.concatenate([swarm.present, np.ones(len(others), np.bool_)])
        grid = grid_of(np.concatenate([swarm.positions, others]), among, radius)
        neighbours.sidestep(
            grid, motions, swarm.positions, np.where(self.weights(swarm) > 0, radius, 0.0), gap, seconds, out
        )
        return out * swarm.max_force[:, None]
