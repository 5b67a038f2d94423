"""Moves a posed arm's wrist by an offset, keeping the character of the pose. A right arm is done in the mirror."""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import Record, turn, vec
from skeleton.core.humanoid import HAND, LOWER_ARM, SHOULDER, UPPER_ARM, Floats
from skeleton.core.kinematics import mirror, mirror_turn
from skeleton.core.maths import (
    Vec,
    X,
    Y,
    add,
    between,
    clamp,
    cross,
    get_quat,
    get_vec,
    inverse,
    length,
    multiply,
    nlerp,
    rotate,
    scale,
    set_quat,
    sub,
    unit,
)

_NEAREST, _FARTHEST = 0.4, 0.98  # arm's lengths from the shoulder, past which an offset takes no wrist


@inlined
def _elbow_angle(arm: Record, span: float) -> float:
    upper, lower = arm["upper"], arm["lower"]
    return math.acos(clamp((span * span - upper * upper - lower * lower) / (2.0 * upper * lower), -1.0, 1.0))


@helper
def offset_arm(
    pose: Floats, arm: Record, offsets: Floats, side: int, move: Vec, joints: Vec, pull: Vec, level: float
) -> None:
    """`move` is in arm's lengths, in the upper chest's frame. The fingertips are drawn along `pull`, in radians.

    `joints` leave the wrist where it is: the collarbone's shrug and hunch, and the elbow's swing outward.
    `level` is how far the hand keeps the way that it faces.
    """
    arm_length, collar = arm["upper"] + arm["lower"], vec(arm["collar"])
    collarbone = mirror_turn(get_quat(pose, SHOULDER[side]), side)
    upper = multiply(collarbone, mirror_turn(get_quat(pose, UPPER_ARM[side]), side))
    lower = multiply(upper, mirror_turn(get_quat(pose, LOWER_ARM[side]), side))
    wrist = mirror_turn(get_quat(pose, HAND[side]), side)
    hand = multiply(lower, wrist)
    elbow = rotate(upper, mirror(get_vec(offsets, LOWER_ARM[side]), side))
    forearm = rotate(lower, mirror(get_vec(offsets, HAND[side]), side))

    span = length(add(elbow, forearm))
    goal = add(add(rotate(collarbone, collar), scale(move, arm_length)), add(elbow, forearm))
    collarbone = multiply(turn(0.0, -joints[1], joints[0]), collarbone)
    goal = sub(goal, rotate(collarbone, collar))
    wanted = clamp(length(goal), min(span, _NEAREST * arm_length), max(span, _FARTHEST * arm_length))
    x, y, z = scale(rotate(upper, Y), _elbow_angle(arm, span) - _elbow_angle(arm, wanted))
    flex, goal = turn(x, y, z), unit(goal)
    x, y, z = scale(goal, joints[2])
    swing = multiply(turn(x, y, z), between(unit(add(elbow, rotate(flex, forearm))), goal))
    upper, lower = multiply(swing, upper), multiply(multiply(swing, flex), lower)
    hand = nlerp(multiply(lower, wrist), hand, level)
    x, y, z = cross(rotate(hand, X), pull)
    hand = multiply(turn(x, y, z), hand)

    set_quat(pose, SHOULDER[side], mirror_turn(collarbone, side))
    set_quat(pose, UPPER_ARM[side], mirror_turn(multiply(inverse(collarbone), upper), side))
    set_quat(pose, LOWER_ARM[side], mirror_turn(multiply(inverse(upper), lower), side))
    set_quat(pose, HAND[side], mirror_turn(multiply(inverse(lower), hand), side))


@helper
def curl_fingers(pose: Floats, side: int, index: float, little: float) -> None:
    """Curl the fingers by a few degrees a joint, from `index` to `little` radians. A clenched one stays as it is."""
    for finger in range(4):
        half = (index + (little - index) * finger / 3.0) * (side - 0.5)
        for joint in range(2):
            lane = HAND[1] + 4 + 15 * side + 3 * finger + joint
            x, y, z, w = get_quat(pose, lane)
            k = half * clamp(6.0 * (abs(w) - 0.8), 0.0, 1.0)
            c = 1.0 - 0.5 * k * k
            set_quat(pose, lane, (x * c + y * k, y * c - x * k, z * c + w * k, w * c - z * k))
