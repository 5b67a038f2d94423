"""Point masses with limited force and speed, as arrays, and the behaviours that steer them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays
from altiverse.actors.steering.forces import Agents
from altiverse.actors.steering.neighbours import find_strongest
from altiverse.errors import AltiverseError
from altiverse.handles.guarded import Guarded
from altiverse.startup.loading import load_kernels
from altiverse_kernels.grid import grid_of
from skeleton.core.humanoid import Doubles, Flags, Ints

LONGEST_STEP = 10.0  # seconds


class Swarm(Guarded, fixed="random forward whims dt", checked={"response": checks.between(0.001, 1000)}):
    """Every setting but `response` and `seed` is one value for all, or one for each agent, and can be changed.

    An agent that is not `flying` keeps its height. One that is not `present` neither moves nor is noticed.
    """

    positions = arrays.PerAgent(arrays.vectors)
    velocities = arrays.PerAgent(arrays.vectors)
    max_speed = arrays.PerAgent(arrays.each)
    max_force = arrays.PerAgent(arrays.each)
    mass = arrays.PerAgent(lambda name, value, count: arrays.each(name, value, count, low=1e-6))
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
        self._face()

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
    def agents(self) -> Agents:
        """The arrays as the kernels take them. A step longer than `response` stands in for it, lest they overshoot."""
        acceleration, response = self.max_force / self.mass, float(max(self.response, self.dt))
        return Agents(self.positions, self.velocities, self.max_speed, acceleration, self.radius, self.flying, response)

    def step(self, dt: float, *behaviours: "Behaviour") -> None:
        """Move by `dt` seconds under the weighted sum of the behaviours. Equal steps repeat exactly."""
        self._update(dt=checks.number("dt", dt, 0, LONGEST_STEP))
        arrays.numbers("positions", self.positions)  # they may have been edited in place
        arrays.numbers("velocities", self.velocities)
        self.velocities[:, 1] *= self.flying
        force = arrays.limited(Sum(*behaviours).weighted(self), self.max_force)
        velocities = self.velocities + force * (self.dt / self.mass)[:, None]
        self.velocities[:] = arrays.limited(velocities, self.max_speed * self.present)
        np.clip(self.positions + self.velocities * self.dt, -checks.EXTENT, checks.EXTENT, out=self.positions)
        self._face()

    def force_for(self, velocities: Doubles) -> Doubles:
        """The force that would bring each to a velocity in `response` seconds. A row of NaN asks for none."""
        change = arrays.vectors("velocities", velocities, len(self), gaps=True, most=np.inf) - self.velocities
        change[np.isnan(change)] = 0.0
        return change * (self.mass / max(self.response, self.dt))[:, None]

    def strongest_nearby(self, values: ArrayLike, radius: float) -> Ints:
        """For each agent, the index of the other within `radius` whose value is highest and above 0, or else -1."""
        strengths, radius = arrays.each("values", values, len(self)), checks.number("radius", radius, 0, checks.EXTENT)
        places, found = arrays.numbers("positions", self.positions), np.empty(len(self), np.int32)
        find_strongest(grid_of(places, self.present & (strengths > 0), radius), strengths, places, radius, found)
        return found

    def _face(self) -> None:
        speeds = self.speeds[:, None]
        np.divide(self.velocities, speeds, out=self.forward, where=speeds > 1e-3)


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
        return arrays.each(f"the weight of {type(self).__name__}", self.weight, len(swarm))

    def weighted(self, swarm: Swarm) -> Doubles:
        """Its force, cut to what each agent can exert, times its weight."""
        weights = self.weights(swarm)
        if not weights.any():
            return np.zeros((len(swarm), 3))
        force = arrays.vectors(f"the force of {type(self).__name__}", self.force(swarm), len(swarm), most=1e30)
        force[:, 1] *= swarm.flying
        return arrays.limited(force, swarm.max_force) * weights[:, None]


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
        total = np.zeros((len(swarm), 3))
        for behaviour in self.behaviours:
            total += behaviour.weighted(swarm)
        return total


class Priority(_Combination):
    """Each in turn takes what it asks for out of an agent's force, until none is left."""

    def force(self, swarm: Swarm) -> Doubles:
        total, left = np.zeros((len(swarm), 3)), swarm.max_force
        for behaviour in self.behaviours:
            granted = arrays.limited(behaviour.weighted(swarm), left)
            total += granted
            left = np.maximum(left - arrays.lengths(granted), 0.0)
        return total
