"""Solid shapes as faces: arrays of (faces, 4, 3) corners. A triangle repeats its last corner.

The cross product of a face's first two edges points outward.
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from skeleton.core.humanoid import Doubles

_SAG = 0.01  # metres by which the flat faces of a round shape may fall short of it
_CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_CUBE = _CORNERS[[[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]]


def box(centre: ArrayLike = (0, 0, 0), size: ArrayLike = (1, 1, 1)) -> Doubles:
    faces: Doubles = _CUBE * np.abs(np.asarray(size, np.float64)) + np.asarray(centre, np.float64)
    return faces


def capsule(start: ArrayLike, end: ArrayLike, radius: float, scale: float = 1.0) -> Doubles:
    """A sphere, if its ends are one point. `scale` is how much it will be enlarged, which decides how fine it is."""
    first, last = np.asarray(start, np.float64), np.asarray(end, np.float64)
    length = math.dist(first, last)
    quarter = math.ceil(math.pi / 4 * math.sqrt(abs(radius * scale) / _SAG)) if math.isfinite(radius * scale) else 2
    ball, upper = _ball(min(max(quarter, 2), 40), length > 0)
    if not length:
        return ball * abs(radius) + first
    along = (last - first) / length
    across = np.cross(along, np.eye(3)[np.argmin(np.abs(along))])
    across /= np.linalg.norm(across)
    faces: Doubles = ball * abs(radius) @ np.array([across, along, np.cross(across, along)])
    return faces + first + upper * (last - first)


@functools.cache
def _ball(quarter: int, waisted: bool) -> tuple[Doubles, Doubles]:
    """A unit sphere with this many faces to a quarter turn, and 1 for each corner in its upper half."""
    half = np.linspace(0, math.pi / 2, quarter + 1)
    latitudes = np.concatenate([half - math.pi / 2, half[0 if waisted else 1 :]])[:, None]
    longitudes = np.arange(4 * quarter + 1) % (4 * quarter) * math.pi / 2 / quarter
    ring, upper = np.cos(latitudes), np.arange(len(latitudes))[:, None] > quarter
    columns = ring * np.sin(longitudes), np.sin(latitudes), ring * np.cos(longitudes), upper
    grid = np.stack(np.broadcast_arrays(*columns), axis=-1)
    faces = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 4)
    return faces[..., :3], faces[..., 3:]
