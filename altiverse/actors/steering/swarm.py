"""Point masses with limited force and speed, as arrays."""

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays
from altiverse.actors.steering.behaviour import Behaviour, Sum
from altiverse.actors.steering.forces import Agents
from altiverse.actors.steering.neighbours import find_strongest
from altiverse.handles.guarded import Guarded
from altiverse.startup.loading import load_kernels
from altiverse_kernels.grid import grid_of
from skeleton.core.humanoid import Doubles, Ints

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

    def step(self, dt: float, *behaviours: Behaviour) -> None:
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
