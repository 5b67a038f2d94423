"""Where a body is at any time, in closed form, so that no frame rate can change it.

A track is a row of glides. A glide is a straight line in time plus a cubic that carries the value and its rate over
from whatever came before, and is gone after `span` seconds.

Tracks are in the game's left-handed space, with the heading in degrees clockwise. Feet are placed in its mirror
image, "floor space", which differs from body space only by a turn, a shift and a scale.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse_kernels.jit import helper, inlined
from skeleton.core.maths import Vec

Record = Any  # one element of a structured array, whose fields kernels read as attributes
Records = NDArray[Any]


def record(numbers: str, flags: str = "", **arrays: int) -> np.dtype[Any]:
    """A structured type with float64 and bool fields by these names, and float64 arrays of these lengths."""
    fields: list[Any] = [(name, np.bool_) for name in flags.split()] + [(name, np.float64) for name in numbers.split()]
    fields += [(name, np.float64, (size,)) for name, size in arrays.items()]
    return np.dtype(fields, align=True)


GLIDE = record("start span line rate offset slip")
EAST, UP, NORTH, HEADING, STATURE = range(5)  # a track's glides; the last is eye height as a share of standing
GLIDES = 5


@helper
def read(glide: Record, time: float) -> tuple[float, float]:
    """The value and its rate."""
    age = time - glide.start
    value = glide.line + glide.rate * age
    if age >= glide.span:
        return value, glide.rate
    s = age / glide.span
    left = 1.0 - s
    value += left * left * (glide.offset * (1.0 + 2.0 * s) + glide.slip * age)
    return value, glide.rate + left * (glide.slip * (1.0 - 3.0 * s) - 6.0 * glide.offset * s / glide.span)


@helper
def launch(glide: Record, now: float, value: float, rate: float, base: float, goal_rate: float, span: float) -> None:
    """Set out from `value` at `rate`, to join in `span` seconds the line that is at `base` now."""
    glide.start, glide.span, glide.line, glide.rate = now, span, base, goal_rate
    glide.offset, glide.slip = value - base, rate - goal_rate


@helper
def join(glide: Record, now: float, base: float, goal_rate: float, span: float) -> None:
    value, rate = read(glide, now)
    launch(glide, now, value, rate, base, goal_rate, span)


@helper
def accelerate(glide: Record, now: float, value: float, rate: float, goal_rate: float, span: float) -> None:
    """Change rate evenly over `span` seconds."""
    launch(glide, now, value, rate, value + (rate - goal_rate) * span * 0.5, goal_rate, span)


@inlined
def shortest(angle: float, full_turn: float) -> float:
    return angle - full_turn * math.floor(angle / full_turn + 0.5)


@inlined
def fraction(cycles: float) -> float:
    """`cycles % 1.0`, without a call into the library."""
    return cycles - float(np.floor(cycles))


@inlined
def unit_circle(angle: float) -> tuple[float, float]:
    """The sine and cosine of any angle, to 1e-10, by the series of half of it. The library takes twice as long."""
    half = 0.5 * angle - math.pi * float(np.floor(angle / math.tau + 0.5))
    sine = cosine = 1.0
    for term in range(14, 0, -2):
        sine = 1.0 - half * half / (term * (term + 1)) * sine
        cosine = 1.0 - half * half / (term * (term - 1)) * cosine
    return 2.0 * half * sine * cosine, 1.0 - 2.0 * (half * sine) ** 2


@helper
def swivel(glide: Record, now: float, heading: float, span: float) -> None:
    """Turn the short way round, to end on `heading` exactly."""
    value, rate = read(glide, now)
    launch(glide, now, heading + shortest(value - heading, 360.0), rate, heading, 0.0, span)


@inlined
def is_still(glide: Record, now: float) -> bool:
    return bool(glide.rate == 0.0 and now >= glide.start + glide.span - 1e-6)


class Root(NamedTuple):
    """A body's place in floor space."""

    position: Vec
    velocity: Vec
    yaw: float  # radians toward its left
    sine: float
    cosine: float
    size: float


@inlined
def root_at(track: Records, time: float, size: float) -> Root:
    x, vx = read(track[EAST], time)
    y, vy = read(track[UP], time)
    z, vz = read(track[NORTH], time)
    yaw = -math.radians(read(track[HEADING], time)[0])
    sine, cosine = unit_circle(yaw)
    return Root((-x, y, z), (-vx, vy, vz), yaw, sine, cosine, size)


@inlined
def to_floor(root: Root, x: float, z: float) -> tuple[float, float]:
    across, along = x * root.cosine + z * root.sine, z * root.cosine - x * root.sine
    return root.position[0] + across * root.size, root.position[2] + along * root.size


@inlined
def turned_to_body(root: Root, x: float, z: float) -> tuple[float, float]:
    return (x * root.cosine - z * root.sine) / root.size, (z * root.cosine + x * root.sine) / root.size


@inlined
def from_floor(root: Root, x: float, z: float) -> tuple[float, float]:
    return turned_to_body(root, x - root.position[0], z - root.position[2])
