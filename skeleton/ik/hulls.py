"""A body's outside as a few maps of radii, each wrapped round a bone like a capsule, and how far a point is from it."""

import math

import numpy as np

from altiverse_kernels.jit import helper
from altiverse_kernels.threads import scratch
from skeleton.core.easing import VECTOR, Record, bearing, vec
from skeleton.core.humanoid import HEAD, HIPS, LOWER_ARM, UPPER_ARM
from skeleton.core.lanes import anywhere, where, wide
from skeleton.core.maths import Vec, clamp, cross, dot, length, lerp, scale, sub
from skeleton.core.simd import WIDTH, Wide, load, store

HULL_BONES = (HIPS, HEAD, UPPER_ARM[0], LOWER_ARM[0], UPPER_ARM[1], LOWER_ARM[1])  # the first is the whole trunk
ALONG, AROUND = 24, 32  # cells
HULL = np.dtype(
    [
        ("start", *VECTOR),  # of the axis, in the T-pose, from the bone's joint
        ("axis", *VECTOR),
        ("ahead", *VECTOR),  # square to the axis
        ("span", "f8"),
        ("cap", "f8"),  # the length of map that each radian of an end takes
        ("widest", "f8"),
        ("radii", "u1", (ALONG, AROUND)),  # in 255ths of the widest
    ],
    align=True,
)


@helper
def _radii_at(hull: Record, along: Wide, around: Wide) -> Wide:
    """From the map, between its cells."""
    places, radii = scratch((3, WIDTH), np.float32), hull["radii"]
    store(places, (0, 0), along)
    store(places, (1, 0), around)
    for lane in range(WIDTH):
        v, u = places[0, lane] + 0.0, places[1, lane] + 0.0
        row, column = clamp(int(v), 0, ALONG - 2), int(u)
        low = lerp(float(radii[row, column % AROUND]), float(radii[row, (column + 1) % AROUND]), u - column)
        high = lerp(float(radii[row + 1, column % AROUND]), float(radii[row + 1, (column + 1) % AROUND]), u - column)
        places[2, lane] = lerp(low, high, v - row)
    return load(places, (2, 0)) * (hull["widest"] / 255.0)


@helper
def clearance(hull: Record, points: Vec, far: float) -> tuple[Wide, Vec]:
    """How far outside each of eight points is, which is negative inside and at most `far`, and the way out."""
    axis, ahead, offset = vec(hull["axis"]), vec(hull["ahead"]), sub(points, vec(hull["start"]))
    height = dot(offset, axis)
    along = clamp(height, 0.0, hull["span"])
    offset = sub(offset, scale(axis, along))
    distance = length(offset) + 1e-9
    near = distance <= hull["widest"] + far
    if not anywhere(near):
        return wide(far), (wide(0.0), wide(0.0), wide(0.0))
    aside, before = dot(offset, cross(axis, ahead)), dot(offset, ahead)
    along += hull["cap"] * (bearing(height - along, math.sqrt(aside * aside + before * before)) + 0.5 * math.pi)
    v = clamp(along * (ALONG / (hull["span"] + math.pi * hull["cap"])) - 0.5, 0.0, ALONG - 1.001)
    gap = distance - _radii_at(hull, v, (bearing(aside, before) / math.tau + 1.5) * AROUND - 0.5)
    return min(gap, far), scale(offset, where(near, 1.0 / distance, 0.0))
