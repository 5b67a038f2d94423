"""Lays a posed arm's hand on a point, keeping the elbow on the side where the pose has it."""

import math

from altiverse_kernels.jit import helper
from skeleton.core.humanoid import HAND, LOWER_ARM, SHOULDER, UPPER_ARM, Floats
from skeleton.core.kinematics import rotation_of
from skeleton.core.maths import (
    Quat,
    Vec,
    Y,
    about,
    add,
    cross,
    dot,
    frame,
    get_vec,
    inverse,
    length,
    middle_joint,
    mix,
    multiply,
    nlerp,
    rotate,
    scale,
    set_quat,
    sub,
    unit,
)

_STRAIGHTEST = 0.995  # of the arm's length


@helper
def elbow_way(rotations: Floats, positions: Floats, side: int) -> Vec:
    """Where the elbow points. It is read from the hinge, so a straight arm has one too."""
    line = sub(get_vec(positions, HAND[side]), get_vec(positions, UPPER_ARM[side]))
    return unit(cross(line, scale(rotate(rotation_of(rotations, UPPER_ARM[side]), Y), 2.0 * side - 1.0)))


@helper
def move_arm(
    pose: Floats, rotations: Floats, positions: Floats, side: int, ask: tuple[Vec, Vec], hand: Quat, weight: float
) -> None:
    """`ask` is the wrist's place and the elbow's way. The hand turns to `hand`, as far as `weight` says.

    The bones must be placed, and are to be placed again afterwards.
    """
    shoulder, elbow = get_vec(positions, UPPER_ARM[side]), get_vec(positions, LOWER_ARM[side])
    wrist, pole, line = get_vec(positions, HAND[side]), ask[1], sub(ask[0], shoulder)
    upper, lower = rotation_of(rotations, UPPER_ARM[side]), rotation_of(rotations, LOWER_ARM[side])
    humerus, forearm, hinge = sub(elbow, shoulder), sub(wrist, elbow), rotate(upper, Y)
    first, second = length(humerus), length(forearm)
    farthest = max(_STRAIGHTEST * (first + second), length(sub(wrist, shoulder)))
    goal = add(shoulder, scale(unit(line), min(length(line), farthest)))
    joint, axis = middle_joint(shoulder, goal, first, second, pole), scale(cross(pole, unit(line)), 2.0 * side - 1.0)

    upper = multiply(multiply(frame(sub(joint, shoulder), axis), inverse(frame(humerus, hinge))), upper)
    turn = multiply(frame(sub(goal, joint), axis), inverse(frame(forearm, hinge)))
    carried = multiply(turn, rotation_of(rotations, HAND[side]))
    hand, along = nlerp(carried, hand, weight), unit(sub(goal, joint))
    x, y, z, w = multiply(hand, inverse(carried))
    roll = math.atan2(dot((x, y, z), along) * math.copysign(1.0, w), abs(w))  # half of the hand's, so neither is wrung
    lower = multiply(about(along, roll), multiply(turn, lower))
    set_quat(pose, UPPER_ARM[side], multiply(inverse(rotation_of(rotations, SHOULDER[side])), upper))
    set_quat(pose, LOWER_ARM[side], multiply(inverse(upper), lower))
    set_quat(pose, HAND[side], multiply(inverse(lower), hand))


@helper
def lay_hand(
    pose: Floats, rotations: Floats, positions: Floats, side: int, ask: tuple[Vec, Vec, Vec, Vec], weight: float
) -> None:
    """`ask` is the point, where the palm faces, where the fingers point or zero, and the palm's skin from the wrist."""
    point, palm, fingers, skin = ask
    shoulder, elbow = get_vec(positions, UPPER_ARM[side]), get_vec(positions, LOWER_ARM[side])
    wrist, pole = get_vec(positions, HAND[side]), elbow_way(rotations, positions, side)
    first, second = length(sub(elbow, shoulder)), length(sub(wrist, elbow))
    # The fingers go on from the forearm, which depends on where they put the wrist.
    goal, wanted = point, rotation_of(rotations, HAND[side])
    for _ in range(3):
        along = add(unit(sub(goal, middle_joint(shoulder, goal, first, second, pole))), scale(fingers, 1.5))
        along = add(sub(along, scale(palm, dot(along, palm))), scale(cross(palm, pole), 1e-4))
        wanted = frame(scale(along, 1.0 - 2.0 * side), scale(palm, -1.0))
        goal = sub(point, rotate(wanted, skin))
    move_arm(pose, rotations, positions, side, (mix(wrist, goal, weight), pole), wanted, weight)
