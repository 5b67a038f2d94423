"""Point masses with limited force and speed, as arrays."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays
from altiverse.actors.steering.behaviour import Behaviour, Sum
from altiverse.actors.steering.cells import find_strongest
from altiverse.actors.steering.forces import Agents
from altiverse.actors.steering.grid import grid_of
from altiverse.startup.loading import load_kernels
from skeleton.humanoid import Doubles, Flags, Ints

Values = TypeVar("Values", Doubles, Flags)
LONGEST_STEP = 10.0  # seconds


class _PerAgent(Generic[Values]):
    """An array with a row for each agent. Assigning checks the values, and spreads a single one over all."""

    def __init__(self, convert: Callable[[str, Any, int], Values]) -> None:
        self._convert: Callable[[str, Any, int], Values] = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, swarm: "Swarm", owner: type) -> Values:
        return vars(swarm)[self._name]  # type: ignore[no-any-return]

    def __set__(self, swarm: "Swarm", value: ArrayLike) -> None:
        vars(swarm)[self._name] = self._convert(self._name, value, len(swarm))


class Swarm:
    """Every setting but `response` and `seed` is one value for all, or one for each agent, and can be changed.

    An agent that is not `flying` keeps its height. One that is not `present` neither moves nor is noticed.
    """

    positions = _PerAgent(arrays.vectors)
    velocities = _PerAgent(arrays.vectors)
    max_speed = _PerAgent(arrays.each)
    max_force = _PerAgent(arrays.each)
    mass = _PerAgent(lambda name, value, count: arrays.each(name, value, count, low=1e-6))
    radius = _PerAgent(arrays.each)
    flying = _PerAgent(arrays.flags)
    present = _PerAgent(arrays.flags)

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
        self.response = checks.number("response", response, 0.001, 1000)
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

    def step(self, dt: float, *behaviours: Behaviour) -> None:
        """Move by `dt` seconds under the weighted sum of the behaviours. Equal steps repeat exactly."""
        self.dt = checks.number("dt", dt, 0, LONGEST_STEP)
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
        change = velocities - self.velocities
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
