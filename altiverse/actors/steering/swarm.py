"""Point masses with limited force and speed, as arrays, and the behaviours that steer them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays, motion
from altiverse.actors.steering.forces import Agents
from altiverse.actors.steering.neighbours import find_strongest, grid_of
from altiverse.errors import AltiverseError
from altiverse.handles.guarded import Guarded
from altiverse.startup.loading import load_kernels
from skeleton.core.humanoid import Doubles, Flags, Ints

LONGEST_STEP = 10.0  # seconds
_LIGHTEST = 1e-6
_NO_BUDGET = np.zeros(0)


class Swarm(Guarded, fixed="random forward whims dt", checked={"response": checks.between(0.001, 1000)}):
    """Every setting but `response` and `seed` is one value for all, or one for each agent, and can be changed.

    An agent that is not `flying` keeps its height. One that is not `present` neither moves nor is noticed.
    """

    positions = arrays.PerAgent(arrays.vectors)
    velocities = arrays.PerAgent(arrays.vectors)
    max_speed = arrays.PerAgent(arrays.each)
    max_force = arrays.PerAgent(arrays.each)
    mass = arrays.PerAgent(lambda name, value, count: arrays.each(name, value, count, low=_LIGHTEST))
    radius = arrays.PerAgent(arrays.each)
    flying = arrays.PerAgent(arrays.flags)
    present = arrays.PerAgent(arrays.flags)

    def __init__(
        self,
        positions: ArrayLike,
        velocities: ArrayLike = (0, 0, 0),
        *,
        max_speed: ArrayLike = 1.4,
        max_force: ArrayLike = 4.0,
        mass: ArrayLike = 1.0,
        radius: ArrayLike = 0.3,
        flying: ArrayLike = False,
        response: float = 0.25,
        seed: int = 0,
    ) -> None:
        places = arrays.points("positions", positions)
        load_kernels("altiverse.actors.steering.warmup")
        self._count = len(places)
        self.positions, self.velocities = places, velocities
        self.max_speed, self.max_force, self.mass, self.radius = max_speed, max_force, mass, radius
        self.flying, self.present = flying, True
        self.response = response
        self.random = np.random.default_rng(checks.whole_number("seed", seed) % 2**64)
        turns = self.random.uniform(0, 2 * np.pi, self._count)
        self.forward: Doubles = np.column_stack([np.sin(turns), 0 * turns, np.cos(turns)])  # kept while at rest
        self.whims = self.forward.copy()  # where `Wander` is drawing each
        self.dt = 0.0  # of the step under way
        speeds = self.speeds[:, None]
        np.divide(self.velocities, speeds, out=self.forward, where=speeds > 1e-3)

    def __len__(self) -> int:
        return self._count

    @property
    def speeds(self) -> Doubles:
        return arrays.lengths(self.velocities)

    @property
    def headings(self) -> Doubles:
        """Degrees clockwise from +z, as an avatar's."""
        return np.degrees(np.arctan2(self.forward[:, 0], self.forward[:, 2]))

    @property
    def lag(self) -> float:
        """`response`, or the step under way if that is longer, lest they overshoot."""
        return self.response if self.response > self.dt else self.dt

    @property
    def agents(self) -> Agents:
        """The arrays as the kernels take them."""
        return Agents(
            self.positions,
            self.velocities,
            self.max_speed,
            self.max_force,
            self.mass,
            self.radius,
            self.flying,
            self.lag,
        )

    def step(self, dt: float, *behaviours: "Behaviour") -> None:
        """Move by `dt` seconds under the weighted sum of the behaviours. Equal steps repeat exactly."""
        self._update(dt=checks.number("dt", dt, 0, LONGEST_STEP))
        arrays.numbers("positions", self.positions)  # they may have been edited in place
        arrays.numbers("velocities", self.velocities)
        arrays.numbers("mass", self.mass, _LIGHTEST)
        self.velocities[:, 1] *= self.flying
        force = _combined(self, Sum(*behaviours).behaviours, _NO_BUDGET)
        motion.advance(
            force,
            self.max_force,
            self.mass,
            self.max_speed,
            self.present,
            self.dt,
            self.positions,
            self.velocities,
            self.forward,
        )

    def force_for(self, velocities: Doubles) -> Doubles:
        """The force that would bring each to a velocity in `response` seconds. A row of NaN asks for none."""
        if not arrays.is_like(velocities, force := np.empty((self._count, 3))):
            velocities = arrays.vectors("velocities", velocities, len(self), gaps=True, most=np.inf)
        motion.reach(velocities, self.velocities, self.mass, self.lag, force)
        return force

    def strongest_nearby(self, values: ArrayLike, radius: float) -> Ints:
        """For each agent, the index of the other within `radius` whose value is highest and above 0, or else -1."""
        strengths, radius = arrays.each("values", values, len(self)), checks.number("radius", radius, 0, checks.EXTENT)
        places, found = arrays.numbers("positions", self.positions), np.empty(len(self), np.int32)
        find_strongest(grid_of(places, self.present & (strengths > 0), radius), strengths, places, radius, found)
        return found


@dataclass(eq=False)
class Behaviour(ABC):
    """`weight` is one number, or one for each agent: 0 leaves that agent alone."""

    weight: ArrayLike = field(default=1.0, kw_only=True)

    @abstractmethod
    def force(self, swarm: Swarm) -> Doubles:
        """What it asks of each agent, before its weight: (agents, 3)."""

    def leads(self, swarm: Swarm) -> Flags:
        """The agents whose pace it sets. Those that nothing leads would coast, and a `Crowd` brakes them."""
        return np.zeros(len(swarm), np.bool_)

    def weights(self, swarm: Swarm) -> Doubles:
        return arrays.each(f"the weight of {type(self).__name__}", self.weight, swarm._count)

    def weighted(self, swarm: Swarm) -> Doubles:
        """Its force, cut to what each agent can exert, times its weight."""
        return _combined(swarm, [self], _NO_BUDGET)

    def _with_others(self, swarm: Swarm, waiting: "Waiting") -> dict[int, Doubles]:
        """By `id`: its force, and those of any `waiting` behind it that are cheaper to work out at the same time."""
        return {id(self): self.force(swarm)}


Waiting = list[tuple[Behaviour, Doubles]]  # each with its weights


def _combined(swarm: Swarm, behaviours: Sequence[Behaviour], budget: Doubles) -> Doubles:
    total = np.zeros(swarm.positions.shape)
    waiting = [(each, weights) for each in behaviours if _counts(weights := each.weights(swarm))]
    forces: dict[int, Doubles] = {}
    for index, (behaviour, weights) in enumerate(waiting):
        if id(behaviour) not in forces:
            forces |= behaviour._with_others(swarm, waiting[index:])
        force = forces.pop(id(behaviour))
        if not arrays.is_like(force, total):
            force = _checked_force(behaviour, force, len(total))
        if not motion.grant(force, weights, swarm.flying, swarm.max_force, budget, total):
            _checked_force(behaviour, force, len(total))
    return total


def _counts(weights: Doubles) -> bool:
    return len(weights) > 0 and (weights.item(0) > 0 or bool(weights.any()))


def _checked_force(behaviour: Behaviour, force: Doubles, count: int) -> Doubles:
    return arrays.vectors(f"the force of {type(behaviour).__name__}", force, count, most=motion.STRONGEST)


class _Combination(Behaviour):
    def __init__(self, *behaviours: Behaviour, weight: ArrayLike = 1.0) -> None:
        for behaviour in behaviours:
            if not isinstance(behaviour, Behaviour):
                raise AltiverseError(f"expected a steering behaviour, such as Seek(target), not {behaviour!r:.80}")
        super().__init__(weight=weight)
        self.behaviours = list(behaviours)

    def leads(self, swarm: Swarm) -> Flags:
        led = np.zeros(len(swarm), np.bool_)
        for behaviour in self.behaviours:
            led |= behaviour.leads(swarm) & (behaviour.weights(swarm) > 0)
        return led


class Sum(_Combination):
    """All at once, by their weights."""

    def force(self, swarm: Swarm) -> Doubles:
        return _combined(swarm, self.behaviours, _NO_BUDGET)


class Priority(_Combination):
    """Each in turn takes what it asks for out of an agent's force, until none is left."""

    def force(self, swarm: Swarm) -> Doubles:
        return _combined(swarm, self.behaviours, swarm.max_force.copy())
