"""VRM's node constraints: a joint that rolls with another, aims at it, or copies its rotation."""

import math

from altiverse_kernels.jit import helper
from skeleton.core.maths import IDENTITY, Quat, Vec, about, between, dot, inverse, length, multiply, rotate, unit

FREE, ROLL, AIM, ROTATION = range(4)
KINDS = {"roll": ROLL, "aim": AIM, "rotation": ROTATION}


@helper
def _share_of(q: Quat, weight: float) -> Quat:
    axis = q[0], q[1], q[2]
    if length(axis) < 1e-9:
        return IDENTITY
    return about(unit(axis), math.copysign(2.0 * math.atan2(length(axis), abs(q[3])), q[3]) * weight)


@helper
def copied_turn(kind: int, source: Quat, frame: Quat, axis: Vec, weight: float) -> Quat:
    """`source` is how the source has turned from its parent, and `frame` takes its axes to the joint's."""
    turn = multiply(multiply(frame, source), inverse(frame))
    if kind == ROLL:
        along = dot((turn[0], turn[1], turn[2]), axis)
        turn = axis[0] * along, axis[1] * along, axis[2] * along, turn[3]
    return _share_of(turn, weight)


@helper
def aimed_turn(parent: Quat, axis: Vec, toward: Vec, weight: float) -> Quat:
    """From the joint's `parent`. `toward` leads from the joint to its source."""
    if length(toward) < 1e-9:
        return IDENTITY
    return _share_of(between(axis, unit(rotate(inverse(parent), toward))), weight)
