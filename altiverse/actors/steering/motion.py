"""The kernels that turn what behaviours want into forces, and forces into motion."""

import math

from altiverse.actors.steering.neighbours import put, row
from altiverse.checks import EXTENT
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import inlined, kernel
from skeleton.core.humanoid import Doubles, Flags
from skeleton.core.maths import Vec, add, clamp, length, scale

STRONGEST = 1e30


@inlined
def free(v: Vec, flying: bool) -> Vec:
    """The part of a vector along which an agent can move."""
    return v[0], v[1] if flying else 0.0, v[2]


@inlined
def _limited(v: Vec, most: float) -> Vec:
    return scale(v, min(most / max(length(v), 1e-12), 1.0))


@direct
@kernel
def reach(wanted: Doubles, velocities: Doubles, mass: Doubles, seconds: float, out: Doubles) -> None:
    """The forces that would give the `wanted` velocities in `seconds`. NaN asks for none."""
    for agent in range(len(out)):
        for axis in range(3):
            change = wanted[agent, axis] - velocities[agent, axis]
            out[agent, axis] = 0.0 if math.isnan(change) else change * mass[agent] / seconds


@direct
@kernel
def grant(forces: Doubles, weights: Doubles, flying: Flags, most: Doubles, left: Doubles, total: Doubles) -> bool:
    """Add each force to `total`, cut to `most` and weighted. Unless `left` is empty, it is paid for out of that.

    False if one of them is NaN, or beyond `STRONGEST`.
    """
    sound = True
    for agent in range(len(total)):
        x, y, z = row(forces, agent)
        sound &= (abs(x) <= STRONGEST) & (abs(y) <= STRONGEST) & (abs(z) <= STRONGEST)
        force = scale(_limited(free((x, y, z), flying[agent]), most[agent]), weights[agent])
        if len(left):
            force = _limited(force, left[agent])
            left[agent] = max(left[agent] - length(force), 0.0)
        put(total, agent, add(row(total, agent), force))
    return sound


@direct
@kernel
def advance(
    forces: Doubles,
    max_force: Doubles,
    mass: Doubles,
    max_speed: Doubles,
    present: Flags,
    dt: float,
    positions: Doubles,
    velocities: Doubles,
    forward: Doubles,
) -> None:
    for agent in range(len(forces)):
        velocity = add(row(velocities, agent), scale(_limited(row(forces, agent), max_force[agent]), dt / mass[agent]))
        velocity = _limited(velocity, max_speed[agent] if present[agent] else 0.0)
        put(velocities, agent, velocity)
        for axis in range(3):
            positions[agent, axis] = clamp(positions[agent, axis] + velocity[axis] * dt, -EXTENT, EXTENT)
        speed = length(velocity)
        if speed > 1e-3:
            put(forward, agent, scale(velocity, 1.0 / speed))


@direct
@kernel
def drift(
    forward: Doubles, pull: float, chance: Doubles, flying: Flags, climb: float, speeds: Doubles, whims: Doubles
) -> None:
    """Move each whim by `chance` and `pull` it forward. `chance` becomes the velocity that it leads to."""
    for agent in range(len(whims)):
        x, y, z = add(add(row(whims, agent), scale(row(forward, agent), pull)), row(chance, agent))
        whim = x, y * climb if flying[agent] else 0.0, z
        whim = scale(whim, 1.0 / max(length(whim), 1e-12))
        put(whims, agent, whim)
        put(chance, agent, scale(whim, speeds[agent]))
