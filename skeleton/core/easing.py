"""Following a goal that may jump, and the small tools that kernels need to keep state in numpy records."""

import math
from typing import Any

import numpy as np

from altiverse_kernels.jit import helper, inlined
from skeleton.core.humanoid import Doubles
from skeleton.core.lanes import anywhere, where
from skeleton.core.maths import Quat, Vec

Record = Any  # one element of a structured array: a single pointer in a kernel, however many fields it has
Records = Any  # a structured array

Ease = tuple[float, float, float]  # a critically damped spring's rate, its decay over the step, and the step

GLIDE = ("f8", 3)  # a record's field for `glide`: the value, its velocity, and the lead that it follows
VECTOR = ("f8", 3)
QUATERNION = ("f8", 4)


@helper
def ease(half_life: float, dt: float) -> Ease:
    """Worked out once for all the springs that share a half-life."""
    rate = 1.678347 / half_life
    return rate, math.exp(-rate * dt), dt


@inlined
def glide(state: Doubles, goal: float, speed: float, spring: Ease) -> float:
    """Move toward `goal` no faster than `speed`, with no jump in velocity, and return the new value.

    A lead runs to the goal at that speed and a spring follows it. Both are exact, so frame rates agree.
    """
    rate, decay, dt = spring
    value, velocity, lead = vec(state)
    unrest = abs(goal - value) + abs(goal - lead) + abs(velocity)
    if not anywhere(unrest > 0.0):
        return value
    far = abs(goal - lead) > speed * dt
    pace, lead = where(far, (math.copysign(speed, goal - lead), lead), (0.0, goal))
    offset = value - lead + 2.0 * pace / rate
    slope = velocity - pace + offset * rate
    value += pace * dt + offset * (decay - 1.0) + slope * (dt * decay)
    velocity += (velocity - pace) * (decay - 1.0) - slope * (rate * dt * decay)
    after = where(unrest < 1e-5, (goal, 0.0, goal), (value, velocity, lead + pace * dt))
    put(state, after)
    return after[0]


@inlined
def vec(field: Doubles) -> Vec:
    return field[0], field[1], field[2]


@inlined
def quat(field: Doubles) -> Quat:
    return field[0], field[1], field[2], field[3]


@inlined
def put(field: Doubles, v: Vec) -> None:
    field[0], field[1], field[2] = v


@inlined
def turn(x: float, y: float, z: float) -> Quat:
    """The rotation by a vector whose length is the angle. Without trigonometry: within 0.3° up to 120°."""
    square = x * x + y * y + z * z
    k = 0.25 + square * (1.0 / 192.0 + square / 7680.0)  # tan(angle / 4) / angle
    square *= k * k
    norm = 1.0 / (1.0 + square)
    k *= 2.0 * norm
    return x * k, y * k, z * k, (1.0 - square) * norm


@inlined
def bearing(y: float, x: float) -> float:
    """`atan2`, to a thousandth of a degree, in a fraction of the time."""
    low, high = min(abs(x), abs(y)), max(max(abs(x), abs(y)), 1e-30)
    t = low / high
    s = t * t
    angle = t * (0.999866 + s * (-0.3302995 + s * (0.180141 + s * (-0.085133 + s * 0.0208351))))
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    return math.copysign(where(x < 0.0, math.pi - angle, angle), y)


@inlined
def wobble(cycles: float) -> float:
    """Very like a sine, from -1 to 1, at a fraction of the cost."""
    u = 1.0 - 2.0 * (cycles - np.floor(cycles))
    return float(4.0 * u * (1.0 - abs(u)))


@inlined
def soft_limit(value: float, limit: float) -> float:
    """`value` until 70% of `limit` either way, and then ever closer to the limit, with no corner."""
    if not anywhere(abs(value) > 0.7 * limit):
        return value
    free = min(max(value, -0.7 * limit), 0.7 * limit)
    over = value - free
    return free + over / math.sqrt(1.0 + over * over / (0.09 * limit * limit))
