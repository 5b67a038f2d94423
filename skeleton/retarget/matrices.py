"""Rotations as arrays of 3x3 matrices, for work done once at load. Quaternions have w last."""

import numpy as np
from numpy.typing import ArrayLike

from skeleton.core.humanoid import Doubles

X, Y, Z = np.eye(3)


class RetargetError(ValueError):
    """A skeleton that cannot be read as a humanoid. The message says why."""


def size(vector: Doubles) -> float:
    return float(np.sqrt(vector @ vector))


def unit(vectors: Doubles) -> Doubles:
    """Zero stays zero."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def across(vector: Doubles, axis: Doubles) -> Doubles:
    """The part of `vector` at right angles to a unit axis."""
    return np.asarray(vector - axis * (vector @ axis))


def degrees_between(a: Doubles, b: Doubles) -> float:
    return float(np.degrees(np.arccos(np.clip(unit(a) @ unit(b), -1, 1))))


def turned(rotations: Doubles, vectors: Doubles) -> Doubles:
    return np.asarray((rotations @ vectors[..., None])[..., 0])


def transposed(matrices: Doubles) -> Doubles:
    return np.swapaxes(matrices, -1, -2)


def to_matrices(quaternions: Doubles) -> Doubles:
    """A quaternion of any length will do; zero is no rotation."""
    x, y, z, w = np.moveaxis(unit(quaternions), -1, 0)
    entries = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.ascontiguousarray(np.moveaxis(np.array(entries), (0, 1), (-2, -1)))


def to_quaternions(matrices: Doubles) -> Doubles:
    """With w at or above zero."""
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components: the largest is the most exact.
    entries = [
        [1 + a - e - i, b + d, c + g, h - f],
        [b + d, 1 - a + e - i, f + h, c - g],
        [c + g, f + h, 1 - a - e + i, d - b],
        [h - f, c - g, d - b, 1 + a + e + i],
    ]
    rows = np.moveaxis(np.array(entries), (0, 1), (-2, -1))
    best = np.argmax(np.diagonal(rows, axis1=-2, axis2=-1), axis=-1)
    quaternions = unit(np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :])
    return np.where(quaternions[..., 3:] < 0, -quaternions, quaternions)


def continuous(quaternions: Doubles) -> Doubles:
    """Quaternions (frames, ..., 4) with signs chosen so that neighbouring frames share a hemisphere."""
    flips = np.where(np.sum(quaternions[1:] * quaternions[:-1], axis=-1, keepdims=True) < 0, -1.0, 1.0)
    return np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(flips, axis=0)])


def about(axis: Doubles, radians: ArrayLike) -> Doubles:
    half = np.asarray(radians, np.float64)[..., None] / 2
    return to_matrices(np.concatenate([axis * np.sin(half), np.cos(half)], axis=-1))


def between(a: Doubles, b: Doubles) -> Doubles:
    """The shortest rotations from directions `a` to `b`. A zero vector gives none; opposites turn about z or x."""
    a, b = np.broadcast_arrays(unit(a), unit(b))
    w = 1 + np.sum(a * b, axis=-1, keepdims=True)
    spare = np.where(np.abs(a[..., 2:]) < 0.9, Z, X)
    spare = spare - a * np.sum(spare * a, axis=-1, keepdims=True)
    return to_matrices(np.concatenate([np.where(w > 1e-9, np.cross(a, b), spare), w], axis=-1))


def roll(axis: Doubles, start: Doubles, end: Doubles) -> float:
    """The angle in radians about a unit axis that takes `start` nearest to `end`."""
    start, end = across(start, axis), across(end, axis)
    return float(np.arctan2(np.cross(start, end) @ axis, start @ end))


def nearest_rotation(matrices: Doubles) -> Doubles:
    """Without scale or shear. A reflection is taken as a negative scale on every axis."""
    left, _, right = np.linalg.svd(matrices)
    rotations = left @ right
    return np.asarray(rotations * np.sign(np.linalg.det(rotations))[..., None, None])


def rotation_part(matrices: Doubles) -> Doubles:
    """As `nearest_rotation` but far quicker, and exact unless there is shear. A flattened matrix gives none."""
    x, y, z = np.moveaxis(matrices, -1, 0)
    sign = np.sign(np.sum(np.cross(x, y) * z, axis=-1, keepdims=True))
    y = unit(y * sign)
    z = unit(np.cross(x * sign, y))
    return np.where(sign[..., None] == 0, np.eye(3), np.stack([np.cross(y, z), y, z], axis=-1))


def snapped(direction: Doubles, within: float) -> Doubles:
    """The nearest coordinate axis if it is `within` so many degrees, otherwise the direction itself."""
    largest = int(np.argmax(np.abs(direction)))
    axis: Doubles = np.eye(3)[largest] * np.sign(direction[largest])
    return axis if degrees_between(axis, direction) <= within else unit(direction)


def squared_up(rotation: Doubles, within: float) -> Doubles:
    """The nearest rotation by quarter turns if every axis is `within` so many degrees of it, otherwise as it is."""
    square = np.stack([snapped(column, within) for column in rotation.T], axis=1)
    return square if np.count_nonzero(square) == 3 and np.linalg.det(square) > 0.99 else rotation


def slerp(a: Doubles, b: Doubles, t: Doubles) -> Doubles:
    """Between unit quaternions, the short way round. `t` has a last axis of 1."""
    cosine = np.sum(a * b, axis=-1, keepdims=True)
    share = np.arccos(np.clip(np.abs(cosine), 0, 1)) / np.pi
    return unit(a * (1 - t) * np.sinc((1 - t) * share) + np.copysign(t * np.sinc(t * share), cosine) * b)
