"""Keeping hands and elbows out of the torso and the head, when layers that were made apart are combined."""

import math

from altiverse_kernels.jit import inlined
from skeleton.core.easing import Record, put, turn, vec
from skeleton.core.humanoid import HAND, HEAD, HIPS, LOWER_ARM, SHOULDER, UPPER_ARM, UPPER_CHEST, Floats
from skeleton.core.kinematics import mirror, rotation_of
from skeleton.core.maths import (
    ZERO,
    Quat,
    Vec,
    X,
    Y,
    add,
    between,
    clamp,
    cross,
    dot,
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

# The torso: its lower end, the line to its upper one, and the direction of its width. The head: its centre and turn.
Volumes = tuple[Vec, Vec, Vec, Vec, Quat]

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
    return low, line, across, add(get_vec(positions, HEAD), rotate(head, vec(body["skull"]))), head


@inlined
def _escape(offset: Vec, inside: float) -> Vec:
    """The push out of an ellipsoid, where `inside` is the squared share of the way to its surface."""
    return scale(offset, 1.0 / math.sqrt(max(inside, 1e-6)) - 1.0)


@inlined
def way_out(body: Record, shapes: Volumes, point: Vec, leeway: float, margin: float) -> Vec:
    """The move that takes `point` out of the body, grown by `margin`. A `leeway` of 1 leaves only its core."""
    size = lerp(1.0, _TORSO_CORE, leeway)
    low, line, across, skull, head = shapes
    radii, offset, span = body["torso_radii"], sub(point, low), dot(line, line) + 1e-12
    t = clamp(dot(offset, line) / span, 0.0, 1.0)
    offset = sub(offset, scale(line, t))
    wide, tall, deep = mix((radii[0, 0], radii[0, 1], radii[0, 2]), (radii[1, 0], radii[1, 1], radii[1, 2]), t)
    wide, tall, deep = wide * size + margin, tall * size, deep * size + margin
    push = ZERO
    if dot(offset, offset) < max(wide, deep, 0.0 if 0.0 < t < 1.0 else tall) ** 2:
        x2, y2 = dot(offset, across) ** 2, dot(offset, line) ** 2 / span
        inside = x2 / (wide * wide) + y2 / (tall * tall) + (dot(offset, offset) - x2 - y2) / (deep * deep)
        if inside < 1.0:
            push = _escape(offset, inside)
    offset = sub(add(point, push), skull)
    wide, tall, deep = scale(vec(body["skull_radii"]), lerp(1.0, body["skull_core"], leeway))
    if dot(offset, offset) < (max(wide, tall, deep) + margin) ** 2:
        x, y, z = rotate(inverse(head), offset)
        inside = (x / (wide + margin)) ** 2 + (y / (tall + margin)) ** 2 + (z / (deep + margin)) ** 2
        if inside < 1.0:
            push = add(push, _escape(offset, inside))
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
    """Move a placed arm out of the body, and say if it moved. The elbow stays a hinge; the hand keeps its turn."""
    shoulder, elbow = get_vec(positions, UPPER_ARM[side]), get_vec(positions, LOWER_ARM[side])
    wrist, hand = get_vec(positions, HAND[side]), rotation_of(rotations, HAND[side])
    height, reaching, strength = body["hip_height"], state["weight"][0], 1.0 - state["faithful"]
    margin = 0.012 * height * (1.0 - reaching)
    line = sub(wrist, shoulder)
    push, swivel = ZERO, 0.0
    if strength > 0.0:
        push = way_out(body, shapes, wrist, reaching, margin)
        if reaching < 1.0:
            knuckles = add(wrist, rotate(hand, mirror((0.09 * height, 0.0, 0.0), side)))
            push = add(push, scale(way_out(body, shapes, add(knuckles, push), reaching, 0.0), 1.0 - reaching))
        nudge = way_out(body, shapes, add(elbow, scale(push, 0.5)), 0.0, 0.012 * height)
        if nudge != ZERO:
            # The elbow swings out round the line to the wrist. What that cannot do, the whole arm does.
            around = cross(unit(line), sub(elbow, shoulder))
            swivel = clamp(dot(nudge, around) / (dot(around, around) + (0.05 * height) ** 2), -1.0, 1.0)
            push = add(push, scale(sub(nudge, scale(around, swivel)), 1.5 * (1.0 - reaching)))
    change = sub(scale(push, strength), vec(state["push"]))
    if change == ZERO and push == ZERO and swivel == 0.0 and state["swivel"] == 0.0:
        return False
    push = add(vec(state["push"]), scale(change, min(_PUSH_SPEED * height * dt / (length(change) + 1e-30), 1.0)))
    swivel = state["swivel"] + clamp(swivel * strength - state["swivel"], -_SWIVEL_SPEED * dt, _SWIVEL_SPEED * dt)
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
    set_quat(pose, UPPER_ARM[side], multiply(inverse(rotation_of(rotations, SHOULDER[side])), upper))
    set_quat(pose, LOWER_ARM[side], multiply(inverse(upper), lower))
    set_quat(pose, HAND[side], multiply(inverse(lower), hand))
    return True
