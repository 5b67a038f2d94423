"""A body's outside as a few maps of radii, each wrapped round a bone like a capsule, and how far a point is from it."""

import math

import numpy as np

from altiverse_kernels.jit import helper
from skeleton.core.easing import VECTOR, Record, vec
from skeleton.core.humanoid import HEAD, HIPS, LOWER_ARM, UPPER_ARM
from skeleton.core.maths import ZERO, Vec, clamp, cross, dot, length, lerp, scale, sub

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
def clearance(hull: Record, point: Vec, far: float) -> tuple[float, Vec]:
    """How far outside a point is, which is negative inside and at most `far`, and the way out."""
    axis, ahead, offset = vec(hull["axis"]), vec(hull["ahead"]), sub(point, vec(hull["start"]))
    height = dot(offset, axis)
    along = clamp(height, 0.0, hull["span"])
    offset = sub(offset, scale(axis, along))
    distance = length(offset) + 1e-9
    if distance > hull["widest"] + far:
        return far, ZERO
    along += hull["cap"] * (math.asin(clamp((height - along) / distance, -1.0, 1.0)) + 0.5 * math.pi)
    v = clamp(along / (hull["span"] + math.pi * hull["cap"]) * ALONG - 0.5, 0.0, ALONG - 1.001)
    u = (math.atan2(dot(offset, cross(axis, ahead)), dot(offset, ahead)) / math.tau + 1.5) * AROUND - 0.5
    row, column, radii = int(v), int(u), hull["radii"]
    low = lerp(float(radii[row, column % AROUND]), float(radii[row, (column + 1) % AROUND]), u - column)
    high = lerp(float(radii[row + 1, column % AROUND]), float(radii[row + 1, (column + 1) % AROUND]), u - column)
    return min(distance - lerp(low, high, v - row) * hull["widest"] / 255.0, far), scale(offset, 1.0 / distance)
