"""Behaviours that answer to an agent's neighbours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays, neighbours
from altiverse.actors.steering.swarm import Behaviour, Swarm, Waiting
from skeleton.core.humanoid import Doubles


@dataclass(eq=False)
class _Flocking(Behaviour):
    """Neighbours are those `among` the swarm who are within `radius` metres and a field of `view` degrees."""

    radius: ArrayLike = 3.0
    view: float = 360.0
    among: ArrayLike = True

    _rule: ClassVar[int]

    def force(self, swarm: Swarm) -> Doubles:
        return _survey(swarm, [(self, self.weights(swarm))])[id(self)]

    def _with_others(self, swarm: Swarm, waiting: Waiting) -> dict[int, Doubles]:
        """One search serves the three rules, if they look among the same agents."""
        if not self._is_plain():
            return super()._with_others(swarm, waiting)
        rules: dict[int, tuple[_Flocking, Doubles]] = {}
        for each, weights in waiting:
            if isinstance(each, _Flocking) and each.among is self.among and each._is_plain():
                rules.setdefault(each._rule, (each, weights))
        return _survey(swarm, list(rules.values()))

    def _is_plain(self) -> bool:
        return type(self).force is _Flocking.force and self._outsiders() is None

    def _outsiders(self) -> Doubles | None:
        return None


def _survey(swarm: Swarm, behaviours: Sequence[tuple[_Flocking, Doubles]]) -> dict[int, Doubles]:
    """The force of each, by its `id`. No two have the same rule, and the first says whom they look among."""
    count, first = len(swarm), behaviours[0][0]
    radii, widest = np.zeros((3, count)), np.array([-1.0, -1.0, -1.0])
    for behaviour, weights in behaviours:
        widest[behaviour._rule] = math.cos(math.radians(checks.number("view", behaviour.view, 0, 360) / 2))
        np.copyto(radii[behaviour._rule], arrays.each("radius", behaviour.radius, count), where=weights > 0)
    places = swarm.positions
    among = swarm.present if first.among is True else arrays.flags("among", first.among, count) & swarm.present
    if (others := first._outsiders()) is not None:
        places, among = np.concatenate([places, others]), np.concatenate([among, np.ones(len(others), np.bool_)])
    grid, out = neighbours.grid_of(places, among, neighbours.usual_radius(radii)), np.empty((*radii.shape, 3))
    agents = swarm.positions, swarm.velocities, swarm.forward, swarm.max_force, swarm.mass
    neighbours.flock(radii, widest, grid, among, *agents, swarm.lag, out)
    return {id(behaviour): out[behaviour._rule] for behaviour, _ in behaviours}


@dataclass(eq=False)
class Separation(_Flocking):
    """Keep away from neighbours, and from `others`: the positions of people who are not in the swarm."""

    radius: ArrayLike = 1.0
    others: ArrayLike = ()
    _rule = neighbours.SEPARATION

    def _outsiders(self) -> Doubles | None:
        if isinstance(self.others, tuple) and not self.others:
            return None
        return others if len(others := arrays.points("others", self.others)) else None


@dataclass(eq=False)
class Alignment(_Flocking):
    """Match the neighbours' mean velocity."""

    _rule = neighbours.ALIGNMENT


@dataclass(eq=False)
class Cohesion(_Flocking):
    """Make for the neighbours' centre, the harder the further off it is."""

    _rule = neighbours.COHESION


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
        grid = neighbours.grid_of(np.concatenate([swarm.positions, others]), among, radius)
        neighbours.sidestep(
            grid, motions, swarm.positions, np.where(self.weights(swarm) > 0, radius, 0.0), gap, seconds, out
        )
        return out * swarm.max_force[:, None]
