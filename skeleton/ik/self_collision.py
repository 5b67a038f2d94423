"""Keeping hands and elbows out of the torso and the head, when layers that were made apart are combined.

It works on eight avatars at a time.
"""

import math
from typing import NamedTuple

from altiverse_kernels.jit import inlined
from skeleton.core.easing import Record, put, turn, vec
from skeleton.core.humanoid import HAND, HEAD, HIPS, LOWER_ARM, SHOULDER, UPPER_ARM, UPPER_CHEST, Floats
from skeleton.core.kinematics import mirror, rotation_of
from skeleton.core.lanes import anywhere, where, wide
from skeleton.core.maths import (
    Quat,
    Vec,
    X,
    Y,
    add,
    between,
    clamp,
    cross,
    dot,
    get_quat,
    get_vec,
    inverse,
    length,
    lerp,
    mix,
    multiply,
    rotate,
    scale,
    set_quat,
    sub,
    unit,
)


class Volumes(NamedTuple):
    low: Vec  # the torso's lower end
    line: Vec  # from there to its upper one
    across: Vec  # the direction of its width
    radii: tuple[Vec, Vec]  # at each end
    skull: Vec  # the head's centre
    head: Quat
    skull_radii: Vec
    skull_core: float


_PUSH_SPEED = 1.6  # hip heights a second: a hand that passes through the middle changes sides no faster
_SWIVEL_SPEED = 5.0
_TORSO_CORE = 0.85  # of its size: what is still refused to a hand that was told exactly where to be


@inlined
def volumes(body: Record, rotations: Floats, positions: Floats) -> Volumes:
    hips, chest, head = rotation_of(rotations, HIPS), rotation_of(rotations, UPPER_CHEST), rotation_of(rotations, HEAD)
    ends = body["torso_ends"]
    low = add(get_vec(positions, HIPS), rotate(hips, (0.0, 0.0, ends[0, 2])))
    line = sub(add(get_vec(positions, UPPER_CHEST), rotate(chest, (0.0, 0.0, ends[1, 2]))), low)
    across = unit(cross(line, cross(add(rotate(hips, X), rotate(chest, X)), line)))
    skull, radii = add(get_vec(positions, HEAD), rotate(head, vec(body["skull"]))), body["torso_radii"]
    widths = vec(radii[0]), vec(radii[1])
    return Volumes(low, line, across, widths, skull, head, vec(body["skull_radii"]), body["skull_core"])


@inlined
def _escape(offset: Vec, inside: float) -> Vec:
    """The push out of an ellipsoid, where `inside` is the squared share of the way to its surface."""
    return scale(offset, 1.0 / math.sqrt(clamp(inside, 1e-6, 1.0)) - 1.0)


@inlined
def way_out(shapes: Volumes, point: Vec, leeway: float, margin: float) -> Vec:
    """The move that takes `point` out of the body, grown by `margin`. A `leeway` of 1 leaves only its core."""
    size, line = lerp(1.0, _TORSO_CORE, leeway), shapes.line
    offset, span = sub(point, shapes.low), dot(line, line) + 1e-12
    t = clamp(dot(offset, line) / span, 0.0, 1.0)
    offset = sub(offset, scale(line, t))
    broad, tall, deep = mix(shapes.radii[0], shapes.radii[1], t)
    broad, tall, deep = broad * size + margin, tall * size, deep * size + margin
    x2, y2 = dot(offset, shapes.across) ** 2, dot(offset, line) ** 2 / span
    inside = x2 / (broad * broad) + y2 / (tall * tall) + (dot(offset, offset) - x2 - y2) / (deep * deep)
    push = wide(0.0), wide(0.0), wide(0.0)
    if anywhere(inside < 1.0):
        push = _escape(offset, inside)
    offset = sub(add(point, push), shapes.skull)
    broad, tall, deep = add(scale(shapes.skull_radii, lerp(1.0, shapes.skull_core, leeway)), (margin, margin, margin))
    if anywhere(dot(offset, offset) < max(max(broad, tall), deep) ** 2):
        x, y, z = rotate(inverse(shapes.head), offset)
        push = add(push, _escape(offset, (x / broad) ** 2 + (y / tall) ** 2 + (z / deep) ** 2))
    return push


@inlined
def keep_clear(
    state: Record,
    body: Record,
    shapes: Volumes,
    pose: Floats,
    rotations: Floats,
    positions: Floats,
    side: int,
    dt: float,
) -> bool:
    """Move placed arms out of the body, and say if any moved. The elbow stays a hinge; the hand keeps its turn."""
    shoulder, elbow = get_vec(positions, UPPER_ARM[side]), get_vec(positions, LOWER_ARM[side])
    wrist, hand = get_vec(positions, HAND[side]), rotation_of(rotations, HAND[side])
    height, reaching, strength = body["hip_height"], state["weight"][0], 1.0 - state["faithful"]
    margin = 0.012 * height * (1.0 - reaching)
    line = sub(wrist, shoulder)
    push = way_out(shapes, wrist, reaching, margin)
    if anywhere(reaching < 1.0):
        knuckles = add(wrist, rotate(hand, mirror((0.09 * height, 0.0, 0.0), side)))
        push = add(push, scale(way_out(shapes, add(knuckles, push), reaching, wide(0.0)), max(1.0 - reaching, 0.0)))
    nudge = way_out(shapes, add(elbow, scale(push, 0.5)), wide(0.0), 0.012 * height)
    pushed, swivelled = vec(state["push"]), state["swivel"]
    moves = (dot(push, push) + dot(nudge, nudge)) * strength + dot(pushed, pushed) + abs(swivelled) > 0.0
    if not anywhere(moves):
        return False
    # The elbow swings out round the line to the wrist. What that cannot do, the whole arm does.
    around = cross(unit(line), sub(elbow, shoulder))
    swivel = clamp(dot(nudge, around) / (dot(around, around) + (0.05 * height) ** 2), -1.0, 1.0)
    push = add(push, scale(sub(nudge, scale(around, swivel)), 1.5 * (1.0 - reaching)))
    change = sub(scale(push, strength), pushed)
    push = add(pushed, scale(change, min(_PUSH_SPEED * height * dt / (length(change) + 1e-20), 1.0)))
    swivel = swivelled + clamp(swivel * strength - swivelled, -_SWIVEL_SPEED * dt, _SWIVEL_SPEED * dt)
    put(state["push"], push)
    state["swivel"] = swivel

    upper, forearm, goal = rotation_of(rotations, UPPER_ARM[side]), sub(wrist, elbow), add(line, push)
    # One damped Newton step finds the bend: an exact one would jerk an elbow that is nearly straight.
    hinge = scale(rotate(upper, Y), 2.0 * side - 1.0)
    slope = min(dot(unit(line), cross(hinge, forearm)), 0.0)
    flex = clamp((length(goal) - length(line)) * slope / (slope * slope + (0.04 * height) ** 2), -0.7, 0.4)
    flex = max(flex, 2.0 * slope / (length(forearm) + 1e-9))  # never past straight
    bend = turn(hinge[0] * flex, hinge[1] * flex, hinge[2] * flex)
    x, y, z = scale(unit(goal), swivel)
    swing = multiply(turn(x, y, z), between(unit(add(sub(elbow, shoulder), rotate(bend, forearm))), unit(goal)))
    upper, lower = multiply(swing, upper), multiply(multiply(swing, bend), rotation_of(rotations, LOWER_ARM[side]))
    collarbone = rotation_of(rotations, SHOULDER[side])
    turns = multiply(inverse(collarbone), upper), multiply(inverse(upper), lower), multiply(inverse(lower), hand)
    for joint in range(3):
        bone = UPPER_ARM[side] + joint
        set_quat(pose, bone, where(moves, turns[joint], get_quat(pose, bone)))
    return True
