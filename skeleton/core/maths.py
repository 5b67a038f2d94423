"""Vectors and quaternions as tuples, which kernels keep in registers. Angles are in radians; w comes last."""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.humanoid import Floats
from skeleton.core.lanes import where

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]

X: Vec = (1.0, 0.0, 0.0)
Y: Vec = (0.0, 1.0, 0.0)
Z: Vec = (0.0, 0.0, 1.0)
ZERO: Vec = (0.0, 0.0, 0.0)
IDENTITY: Quat = (0.0, 0.0, 0.0, 1.0)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def lerp(a: float, b: float, t: float) -> float:
    return a + (b - a) * t


@inlined
def smoothstep(start: float, end: float, value: float) -> float:
    """0 at `start` and 1 at `end`, which may be the lower of the two."""
    t = clamp((value - start) / (end - start), 0.0, 1.0)
    return t * t * (3.0 - 2.0 * t)


@inlined
def approach(half_life: float, dt: float) -> float:
    """The share of the way to a goal that easing covers in `dt`. A half-life of 0 arrives at once."""
    return 1.0 - math.exp(-0.6931471805599453 * dt / half_life) if half_life > 0.0 else 1.0


@helper
def spring(value: float, velocity: float, goal: float, half_life: float, dt: float) -> tuple[float, float]:
    """A critically damped spring's value and velocity after `dt`, exact for any `dt`."""
    rate = 1.678347 / max(half_life, 1e-5)  # from rest, half the way is covered in one half-life
    offset = value - goal
    slope = velocity + offset * rate
    decay = math.exp(-rate * dt)
    return goal + (offset + slope * dt) * decay, (velocity - slope * rate * dt) * decay


@inlined
def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scale(a: Vec, k: float) -> Vec:
    return a[0] * k, a[1] * k, a[2] * k


@inlined
def mix(a: Vec, b: Vec, t: float) -> Vec:
    return a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t, a[2] + (b[2] - a[2]) * t


@inlined
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def length(a: Vec) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@inlined
def unit(a: Vec) -> Vec:
    """The zero vector stays zero."""
    return scale(a, 1.0 / max(length(a), 1e-12))


@inlined
def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation that applies `b`, then `a`."""
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@inlined
def inverse(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


@inlined
def rotate(q: Quat, v: Vec) -> Vec:
    axis = (q[0], q[1], q[2])
    twice = scale(cross(axis, v), 2.0)
    return add(add(v, scale(twice, q[3])), cross(axis, twice))


@inlined
def normalised(q: Quat) -> Quat:
    k = 1.0 / math.sqrt(max(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], 1e-24))
    return q[0] * k, q[1] * k, q[2] * k, q[3] * k


@inlined
def nlerp(a: Quat, b: Quat, t: float) -> Quat:
    """From `a` toward `b`, the short way round."""
    s = 1.0 - t
    t = math.copysign(t, a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3])
    return normalised((a[0] * s + b[0] * t, a[1] * s + b[1] * t, a[2] * s + b[2] * t, a[3] * s + b[3] * t))


@inlined
def about(axis: Vec, angle: float) -> Quat:
    """A right-handed turn about a unit axis."""
    sine = math.sin(angle * 0.5)
    return axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(angle * 0.5)


@helper
def between(a: Vec, b: Vec) -> Quat:
    """The shortest rotation from one unit vector to another. Opposites turn about any perpendicular."""
    w = 1.0 + dot(a, b)
    axis = cross(a, where(w > 1e-9, b, where(abs(a[0]) < 0.9, X, Y)))
    return normalised((axis[0], axis[1], axis[2], w))


@helper
def from_axes(x: Vec, y: Vec, z: Vec) -> Quat:
    """The rotation that takes X, Y and Z to these orthonormal axes."""
    by_w = (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2])
    by_x = (1.0 + x[0] - y[1] - z[2], y[0] + x[1], z[0] + x[2], y[2] - z[1])
    by_y = (y[0] + x[1], 1.0 - x[0] + y[1] - z[2], z[1] + y[2], z[0] - x[2])
    by_z = (z[0] + x[2], z[1] + y[2], 1.0 - x[0] - y[1] + z[2], x[1] - y[0])
    q = where(x[0] + y[1] + z[2] > 0.0, by_w, where(x[0] > max(y[1], z[2]), by_x, where(y[1] > z[2], by_y, by_z)))
    return normalised(q)


@helper
def frame(along: Vec, hinge: Vec) -> Quat:
    """The rotation that takes X to `along`, and Y as near to `hinge` as it can be."""
    x = unit(along)
    z = unit(cross(x, hinge))
    return from_axes(x, cross(z, x), z)


@helper
def middle_joint(root: Vec, tip: Vec, upper: float, lower: float, pole: Vec) -> Vec:
    """Where the elbow or knee of a two-bone limb lies, bent toward the direction `pole`.

    Out of reach, the limb points at `tip`.
    """
    line = unit(sub(tip, root))
    span = clamp(length(sub(tip, root)), abs(upper - lower) + 1e-6, upper + lower)
    ahead = (upper * upper - lower * lower + span * span) / (2.0 * span)
    aside = unit(sub(pole, scale(line, dot(pole, line))))
    return add(root, add(scale(line, ahead), scale(aside, math.sqrt(max(upper * upper - ahead * ahead, 0.0)))))


@inlined
def get_quat(pose: Floats, lane: int) -> Quat:
    """One lane of a (4, LANES) array. Adding 0.0 widens to float64, so that helpers compile for one type only."""
    return pose[0, lane] + 0.0, pose[1, lane] + 0.0, pose[2, lane] + 0.0, pose[3, lane] + 0.0


@inlined
def set_quat(pose: Floats, lane: int, q: Quat) -> None:
    pose[0, lane], pose[1, lane], pose[2, lane], pose[3, lane] = q


@inlined
def get_vec(points: Floats, index: int) -> Vec:
    """One row of an (n, 3) array."""
    return points[index, 0] + 0.0, points[index, 1] + 0.0, points[index, 2] + 0.0


@inlined
def set_vec(points: Floats, index: int, v: Vec) -> None:
    points[index, 0], points[index, 1], points[index, 2] = v
