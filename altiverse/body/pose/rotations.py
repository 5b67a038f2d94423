"""Arrays of quaternions (x, y, z, w), as a game reads and writes them."""

import numpy as np
from numpy.typing import ArrayLike

from skeleton.core.humanoid import Doubles

MIRRORED = np.array([1, -1, -1, 1], np.float32)  # between body space and Ursina's, whose x is opposite


def product(a: ArrayLike, b: ArrayLike) -> Doubles:
    """`b`, and then `a`."""
    (x, y, z, w), (i, j, k, r) = np.moveaxis(np.asarray(a), -1, 0), np.moveaxis(np.asarray(b), -1, 0)
    parts = w * i + x * r + y * k - z * j, w * j + y * r + z * i - x * k, w * k + z * r + x * j - y * i
    return np.stack([*parts, w * r - x * i - y * j - z * k], -1)


def from_degrees(degrees: ArrayLike) -> Doubles:
    """As an Entity's rotation: roll clockwise about z, pitch down about x, and then turn right about y."""
    halves = np.radians(degrees) * (0.5, 0.5, -0.5)
    x, y, z = np.moveaxis(np.concatenate([np.sin(halves)[..., None] * np.eye(3), np.cos(halves)[..., None]], -1), -2, 0)
    return product(y, product(x, z))


def blended(a: Doubles, b: Doubles, share: Doubles) -> Doubles:
    """From `a` toward `b` by the shorter way. `share` has a last axis of 1."""
    mixed = a * (1 - share) + b * np.copysign(share, (a * b).sum(-1, keepdims=True))
    return mixed / np.linalg.norm(mixed, axis=-1, keepdims=True)  # type: ignore[no-any-return]
