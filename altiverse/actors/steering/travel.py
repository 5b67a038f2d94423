"""Behaviours that say where to go.

A target is a point, a point for each agent (NaN for none), or an avatar, item or Entity, which is read at each step.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays, forces, motion
from altiverse.actors.steering.swarm import Behaviour, Swarm
from altiverse.errors import AltiverseError
from skeleton.core.humanoid import Doubles, Flags

_STILL = np.zeros((1, 3))
_CLIMB = 0.4  # how much a flier wanders up and down, beside left and right


class _Travel(Behaviour):
    """Wants a velocity, and steers by the difference from the one it has."""

    def wanted(self, swarm: Swarm) -> Doubles:
        """(agents, 3), with NaN for those of whom it wants nothing."""
        raise NotImplementedError

    def force(self, swarm: Swarm) -> Doubles:
        return swarm.force_for(self.wanted(swarm))

    def leads(self, swarm: Swarm) -> Flags:
        return ~np.isnan(self.wanted(swarm)[:, 0])


def _chase(
    swarm: Swarm, manner: int, target: Any, within: ArrayLike = 0.0, velocity: Any = None, horizon: float = 0.0
) -> Doubles:
    count, wanted = len(swarm), np.empty((len(swarm), 3))
    place, horizon = arrays.place_of(target), checks.number("horizon", horizon, 0, checks.LONGEST)
    if velocity is None and horizon and place is not arrays.NOWHERE:
        velocity = getattr(target, "velocity", None)
    forces.chase(
        manner,
        swarm.agents,
        arrays.vector_or_each("a target", place, count, gaps=True),
        _STILL if velocity is None else arrays.vector_or_each("a target's velocity", velocity, count),
        horizon,
        arrays.each("within", within, count, high=math.inf),
        wanted,
    )
    return wanted


@dataclass(eq=False)
class Seek(_Travel):
    """Make for a target at full speed, and so overshoot it."""

    target: Any

    def wanted(self, swarm: Swarm) -> Doubles:
        return _chase(swarm, forces.SEEK, self.target)


@dataclass(eq=False)
class Flee(_Travel):
    """Run from a target while it is `within` so many metres."""

    target: Any
    within: ArrayLike = math.inf

    def wanted(self, swarm: Swarm) -> Doubles:
        return _chase(swarm, forces.FLEE, self.target, self.within)


@dataclass(eq=False)
class Arrive(_Travel):
    """Make for a target, and slow down to stop `within` metres short of it."""

    target: Any
    within: ArrayLike = 0.0

    def wanted(self, swarm: Swarm) -> Doubles:
        return _chase(swarm, forces.ARRIVE, self.target, self.within)


@dataclass(eq=False)
class Pursue(_Travel):
    """Seek where a target is going, up to `horizon` seconds ahead. `velocity` defaults to the target's own."""

    target: Any
    velocity: ArrayLike | None = None
    horizon: float = 3.0

    def wanted(self, swarm: Swarm) -> Doubles:
        return _chase(swarm, forces.SEEK, self.target, 0.0, self.velocity, self.horizon)


@dataclass(eq=False)
class Evade(_Travel):
    """Flee from where a target is going."""

    target: Any
    velocity: ArrayLike | None = None
    horizon: float = 3.0
    within: ArrayLike = math.inf

    def wanted(self, swarm: Swarm) -> Doubles:
        return _chase(swarm, forces.FLEE, self.target, self.within, self.velocity, self.horizon)


@dataclass(eq=False)
class Wander(_Travel):
    """Stroll at `pace` times full speed after a direction that drifts by about `drift` degrees in a second."""

    pace: ArrayLike = 1.0
    drift: float = 50.0

    def wanted(self, swarm: Swarm) -> Doubles:
        spread = math.radians(checks.number("drift", self.drift, 0, 3600)) * math.sqrt(swarm.dt)
        speeds = swarm.max_speed * arrays.each("pace", self.pace, len(swarm), high=1)
        wanted = swarm.random.normal(0, spread, (len(swarm), 3))
        # The whim is drawn toward the way it really goes, so that one who is turned from a wall does not turn back.
        motion.drift(swarm.forward, min(2 * swarm.dt, 1.0), wanted, swarm.flying, _CLIMB**swarm.dt, speeds, swarm.whims)
        return wanted

    def leads(self, swarm: Swarm) -> Flags:
        return np.ones(len(swarm), np.bool_)


@dataclass(eq=False)
class FollowPath(_Travel):
    """Go along a line of points, within `radius` of it, aiming `seconds` ahead. An open path is stopped at its end."""

    points: ArrayLike
    radius: float = 0.5
    loop: bool = False
    seconds: float = 0.6

    def wanted(self, swarm: Swarm) -> Doubles:
        path, wanted = arrays.points("a path", self.points), np.empty((len(swarm), 3))
        if len(path) < 2:
            raise AltiverseError(f"a path needs two points or more, and this has {len(path)}")
        radius = checks.number("radius", self.radius, 0, checks.EXTENT)
        seconds = checks.number("seconds", self.seconds, 0.01, checks.LONGEST)
        path = np.concatenate([path, path[:1]]) if checks.flag("loop", self.loop) else path
        forces.follow(swarm.agents, path, radius, seconds, bool(self.loop), wanted)
        return wanted


@dataclass(eq=False)
class Brake(_Travel):
    """Come to rest. Nothing else slows a point mass."""

    def wanted(self, swarm: Swarm) -> Doubles:
        return np.zeros((len(swarm), 3))
