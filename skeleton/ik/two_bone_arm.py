"""Two-bone IK for an arm, with its collarbone and wrist. A right arm is solved in the mirror, as a left one.

The goal is held as a place on a map of the directions from the shoulder, and a distance. The map is centred on the
middle of the arm's range and its only seam lies through the back, so the elbow is a smooth function of the goal, and
the way between two goals is an arc in front of the body.
"""

import math

import numpy as np

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import GLIDE, VECTOR, Ease, Record, bearing, ease, glide, put, quat, soft_limit, turn, vec
from skeleton.core.humanoid import HAND, LOWER_ARM, SHOULDER, UPPER_ARM, Floats
from skeleton.core.kinematics import mirror_turn
from skeleton.core.lanes import Mask, anywhere, where, wide
from skeleton.core.maths import (
    IDENTITY,
    ZERO,
    Quat,
    Vec,
    X,
    Y,
    about,
    add,
    clamp,
    cross,
    dot,
    frame,
    get_quat,
    inverse,
    length,
    mix,
    multiply,
    normalised,
    rotate,
    scale,
    set_quat,
    smoothstep,
    sub,
    unit,
)

TOUCH, POINT, AIM = range(3)
HALF_LIFE = 0.055  # of the spring that smooths an arm's rise and fall

REACH = np.dtype(
    [
        # What every frame reads comes first: an idle hand then takes few cache lines.
        ("aim", "f8", 4),
        ("closed", "f8"),
        ("weight", *GLIDE),
        ("settled", "f8"),  # seconds, up to 1, for which it has been touching much the same place
        ("shapes", "f8", (4, 3)),  # a glide for each of `grips.SHAPES`
        ("freed", *GLIDE),  # how far it has let go of the other arm, which a mood's pose had it hold
        ("steer_yaw", *GLIDE),  # how far a gesture's target turns this arm
        ("steer_pitch", *GLIDE),
        ("push", *VECTOR),  # of the wrist, out of the body
        ("swivel", "f8"),  # of the elbow, likewise
        ("faithful", "f8"),  # 1 while one imported clip has both this arm and the trunk
        ("manner", "i4"),
        # What else a reach asks.
        ("jumped", "?"),  # the goal is a new one
        ("palm", *VECTOR),  # directions in the world, or zero for whatever comes naturally
        ("fingers", *VECTOR),
        ("asked_at", "f8"),
        ("late", "f8"),  # seconds by which it was heard late
        ("haste", "f8"),  # the share by which it is quicker than usual
        ("elbow", "f8"),  # radians by which the elbow is carried farther out
        # How far it has got.
        ("goal", *VECTOR),  # on the map, in the last step
        ("target", *VECTOR),  # in body space, in the last step
        ("line", *VECTOR),  # to the target from the shoulder, in the chest's frame, likewise
        ("offset", *VECTOR),  # of the hand from the goal, which decays
        ("drift", *VECTOR),  # the offset's velocity
        ("half_life", "f8"),
        ("palm_now", *VECTOR),  # in the chest's frame; their lengths are their weights
        ("fingers_now", *VECTOR),
    ],
    align=True,
)

# The middle of the range, as a frame: x along the arm, and the elbow toward -z, which is down and a little out.
_MIDDLE = frame((0.5, -0.1, 0.85), cross((0.5, -0.1, 0.85), (0.4, -0.87, -0.25)))
_HALF_BENT = about(Y, -1.2)
_RANGE = math.radians(128)  # from the middle
_HOPELESS = math.radians(136), math.radians(160)  # between these the arm gives up
_TIGHTEST = math.cos(math.radians(152))  # of the elbow
_WRIST_BEND, _WRIST_ROLL = math.radians(85), math.radians(125)
_SOFT = 0.012  # of the arm's length: the elbow straightens over this last stretch instead of snapping
_STRETCH = _RANGE / math.sin(_RANGE)  # the most by which the map magnifies an angle, at its rim
_FASTEST = 4.5  # on the map, a second; a goal that moves faster is taken to have jumped


@inlined
def _chart(line: Vec, arm_length: float) -> tuple[Vec, float]:
    """A line from the shoulder as (two angles from the middle, arm's lengths), and its angle before limits."""
    x, y, z = rotate(inverse(_MIDDLE), line)
    aside = math.sqrt(y * y + z * z) + 1e-12
    angle = bearing(aside, x)
    k = min(angle, _RANGE) / aside
    return (y * k, z * k, min(length(line) / arm_length, 1.25)), angle


@inlined
def _follow(state: Record, goal: Vec, carried: float, dt: float) -> Vec:
    """Track a moving goal with no lag, and turn its jumps into an offset that decays: inertialization.

    `carried` is how much of its step on the map the trunk's own motion may account for, which is no jump.
    """
    step = sub(goal, vec(state["goal"]))
    put(state["goal"], goal)
    offset, drift = vec(state["offset"]), vec(state["drift"])
    size = length(step)
    jump = where(state["jumped"], size, size - _FASTEST * dt - carried)
    jumps = jump > 1e-9
    if anywhere(jumps):
        offset = sub(offset, scale(step, where(jumps, jump / max(size, 1e-9), 0.0)))
        half_life = (0.04 + 0.08 * min(length(offset), 1.7)) / (1.0 + state["haste"])
        state["half_life"] = where(jumps, half_life, state["half_life"])
    decays = dot(offset, offset) + dot(drift, drift) >= 1e-12
    if not anywhere(decays):
        return goal
    rate, decay, _ = ease(max(state["half_life"], 1e-3), dt)
    slope = add(drift, scale(offset, rate))
    step = sub(scale(add(offset, scale(slope, dt)), decay), offset)
    fastest = _FASTEST * (1.0 - 0.4 * smoothstep(2.4, 3.2, length(offset)))  # from rim to rim it sets out gently
    share = 1.0 / max(length(step) / (fastest * dt + 1e-12), 1.0)
    offset = where(decays, add(offset, scale(step, share)), offset)
    put(state["offset"], offset)
    put(state["drift"], where(decays, scale(sub(drift, scale(slope, rate * dt)), decay * share), drift))
    return where(decays, add(goal, offset), goal)


@inlined
def _carried(state: Record, place: Vec, line: Vec, arm_length: float) -> float:
    """How far a target has moved on the map because the chest has, at most."""
    # The arm swings fast only to stay on a target that is all but still.
    moved = length(sub(line, vec(state["line"]))) - 4.0 * length(sub(place, vec(state["target"])))
    return _STRETCH * max(moved, 0.0) / max(length(line), 0.25 * arm_length)


@inlined
def _collarbone(arm: Record, direction: Vec, distance: float) -> tuple[Quat, Vec]:
    """It shrugs under a raised arm, follows a stretched one, and draws back from a hand that comes too near.

    Also returns the line that is then left to the arm.
    """
    collar = vec(arm["collar"])
    follow = cross(X, scale(direction, 0.3 * smoothstep(0.8, 1.08, distance)))
    retreat = cross(X, scale(direction, -0.3 * smoothstep(0.36, 0.16, distance)))
    shrug = 0.4 * smoothstep(-0.1, 1.0, dot(direction, Y)) * smoothstep(0.2, 0.8, distance)
    collarbone = turn(0.0, follow[1] + retreat[1], min(follow[2], 0.1) + max(retreat[2], -0.12) + shrug)
    line = scale(direction, distance * (arm["upper"] + arm["lower"]))
    return collarbone, add(line, sub(collar, rotate(collarbone, collar)))


@inlined
def _excess(over: float, early: float) -> float:
    """`over` where that is positive, but setting in `early` and with no corner."""
    return over if over > early else max(over + early, 0.0) ** 2 / (4.0 * early)


@helper
def shortfall(arm: Record, target: Vec) -> Vec:
    """The move that would bring a target, in the upper chest's frame, to where the arm can meet it unaided.

    It fades to nothing where the target is plainly out of reach, behind the back, or at the shoulder's joint.
    """
    arm_length, line = arm["upper"] + arm["lower"], sub(target, vec(arm["socket"]))
    direction, distance, middle = unit(line), length(line) / arm_length, rotate(_MIDDLE, X)
    cosine = dot(direction, middle)
    if 0.37 < distance < 0.93 and cosine > -0.45:
        return ZERO
    left = _collarbone(arm, direction, distance)[1]
    span, nearest = length(left) / arm_length, _nearest(arm) / arm_length + 0.04
    outward = _excess(nearest - span, 0.06) * smoothstep(0.05, 0.2, span) - _excess(span - 1.0 + _SOFT, 0.02)
    toward = sub(middle, scale(direction, cosine))
    angle = bearing(length(toward), cosine)
    around = scale(unit(toward), _excess(angle - _RANGE + 0.05, 0.1) * distance)
    willing = smoothstep(1.4, 1.2, span) * smoothstep(_HOPELESS[1] + 0.2, _HOPELESS[1] - 0.1, angle)
    return scale(add(scale(unit(left), outward), around), willing * arm_length)


@inlined
def _nearest(arm: Record) -> float:
    """How near to the shoulder the elbow can bring the wrist."""
    upper, lower = arm["upper"], arm["lower"]
    return math.sqrt(upper * upper + lower * lower + 2.0 * upper * lower * _TIGHTEST)


@inlined
def _swing(x: Vec) -> Quat:
    """The shortest rotation from X to a unit vector that is not its opposite."""
    return normalised((0.0, -x[2], x[1], 1.0 + x[0]))


@inlined
def _hinge(cosine: float) -> Quat:
    """The turn about Y, from 0 to half a circle, that has this cosine."""
    cosine = clamp(cosine, -1.0, 1.0)
    return 0.0, math.sqrt(0.5 - 0.5 * cosine), 0.0, math.sqrt(0.5 + 0.5 * cosine)


@inlined
def _solve(arm: Record, line: Vec, fingers: Vec) -> tuple[Quat, Quat]:
    """The upper arm's rotation and the elbow's that put the wrist at the end of `line`, or as near as they can."""
    upper, lower = arm["upper"], arm["lower"]
    span, soft = length(line), _SOFT * (upper + lower)
    over = max(span - (upper + lower - soft), 0.0)
    span += over / math.sqrt(1.0 + over * over / (soft * soft)) - over
    span = max(span, _nearest(arm))
    along = multiply(_MIDDLE, _swing(unit(rotate(inverse(_MIDDLE), line))))
    # The elbow swivels to lie behind the fingers, which spares the wrist.
    _, up, forward = rotate(inverse(along), fingers)
    along = multiply(along, normalised((-0.4 * up, 0.0, 0.0, 1.0 + 0.4 * forward)))
    lift = _hinge((upper * upper + span * span - lower * lower) / (2.0 * upper * span))
    elbow = _hinge((span * span - upper * upper - lower * lower) / (2.0 * upper * lower))
    return multiply(along, lift), inverse(elbow)


@inlined
def _wrist(forearm: Quat, palm: Vec, fingers: Vec, natural_roll: float) -> tuple[float, Quat]:
    """The roll about the forearm and then the bend that face the hand as asked, within the wrist's limits."""
    asked = length(palm)
    spare = asked - length(fingers)
    if anywhere(spare > 1e-4):  # a palm alone: the fingers go on from the forearm as nearly as it allows, or else up
        normal, ahead = unit(palm), rotate(forearm, X)
        ahead = add(ahead, (0.0, 0.6 * dot(ahead, normal) ** 2, 0.0))
        ahead = sub(ahead, scale(normal, dot(ahead, normal)))
        fingers = add(fingers, scale(ahead, where(spare > 1e-4, spare / max(length(ahead), 0.4), 0.0)))
    bend, pointed = (wide(0.0), wide(0.0), wide(0.0), wide(1.0)), length(fingers)
    if anywhere(pointed > 1e-4):
        x, y, z = rotate(inverse(forearm), fingers)
        aside = math.sqrt(y * y + z * z) + 1e-12
        angle = bearing(aside, x)
        k = soft_limit(angle, _WRIST_BEND) * smoothstep(math.pi, 2.4, angle) * min(pointed, 1.0) / aside
        k = where(pointed > 1e-4, k, 0.0)
        bend = turn(0.0, -z * k, y * k)
    if not anywhere(asked >= 1e-4):
        return natural_roll, bend
    # At a roll of 0 the palm faces -y. The middle of its range is a little toward facing the elbow's crook.
    _, y, z = rotate(inverse(multiply(forearm, bend)), palm)
    roll, square = bearing(-z, -y), math.sqrt(y * y + z * z) / max(asked, 1e-4)
    share = smoothstep(math.pi, 2.6, abs(roll)) * min(asked, 1.0) * smoothstep(0.0, 0.3, square)
    return natural_roll + (soft_limit(roll, _WRIST_ROLL) - natural_roll) * where(asked >= 1e-4, share, 0.0), bend


@inlined
def _blend_in(pose: Floats, bone: int, side: int, solved: Quat, middle: Quat, weight: float) -> None:
    """The way from the animation to `solved` passes by `middle`, and so stays within the joint's range."""
    animated = get_quat(pose, bone)
    x, y, z, w = mirror_turn(animated, side)
    j = math.copysign(1.0 - weight, x * middle[0] + y * middle[1] + z * middle[2] + w * middle[3])
    a, b, c, d = solved  # built up from `middle`: to choose its sign again would flip an arm behind the back
    solved = normalised((x * j + a * weight, y * j + b * weight, z * j + c * weight, w * j + d * weight))
    set_quat(pose, bone, where(weight != 0.0, mirror_turn(solved, side), animated))


@inlined
def _take_goal(
    state: Record, arm: Record, ask: tuple[Vec, Vec, Vec, Vec], on: Mask, pace: Ease
) -> tuple[Vec, float, float]:
    """The goal on the map, how willing the arm is to go there, and how far the trunk has `_carried` it."""
    place, target, palm, fingers = ask
    arm_length, dt, before = arm["upper"] + arm["lower"], pace[2], vec(state["goal"])
    line = held = sub(target, vec(arm["socket"]))
    points = state["manner"] != TOUCH
    if anywhere(points):
        extent = clamp(length(line) - 2.6 * arm["hand"], 0.45 * arm_length, 0.995 * arm_length)
        fingers, held = where(points, (unit(line), scale(unit(line), extent)), (fingers, line))
    goal, angle = _chart(held, arm_length)
    goal, willing = where(on, goal, before), where(on, smoothstep(_HOPELESS[1], _HOPELESS[0], angle), 0.0)
    step, carried = sub(goal, before), wide(0.0)
    jumped, swift = state["jumped"] & on, dot(step, step) > (_FASTEST * dt) ** 2
    if anywhere(jumped | swift):
        same = smoothstep(0.5, 0.1, length(sub(place, vec(state["target"]))) / arm_length)
        state["settled"] *= where(jumped, same, 1.0)
        carried = _carried(state, place, line, arm_length) * smoothstep(_HOPELESS[0], _RANGE - 0.1, angle)
        carried = where(swift & ~jumped, carried, 0.0)
    put(state["line"], line)
    put(state["target"], place)
    starting = on & (state["weight"][0] < 1e-3)
    if anywhere(starting):
        put(state["goal"], where(starting, goal, before))
        put(state["offset"], where(starting, ZERO, vec(state["offset"])))
        put(state["drift"], where(starting, ZERO, vec(state["drift"])))
    if anywhere(on & (willing < 1.0)):  # an arm that is giving up does not chase its target round the back
        left = max(1.0 - 0.5 * _FASTEST * willing * dt / (length(step) + 1e-12), 0.0)
        goal = where(~starting & (willing < 1.0) & (willing <= state["weight"][2]), sub(goal, scale(step, left)), goal)
    share = where(starting, 1.0, where(on, 1.0 - math.sqrt(math.sqrt(pace[1])), 0.0))
    put(state["palm_now"], mix(vec(state["palm_now"]), palm, share))
    put(state["fingers_now"], mix(vec(state["fingers_now"]), fingers, share))
    state["settled"] = where(on & ~points, min(state["settled"] + dt, 1.0), 0.0)
    return goal, willing, carried


@inlined
def reach(
    state: Record, arm: Record, pose: Floats, side: int, ask: tuple[Vec, Vec, Vec, Vec], on: Mask, pace: Ease
) -> None:
    """Ease eight arms toward their targets, or back to the animation where they are not `on`.

    `ask` is the target in body space, and then it and the palm's and fingers' directions in the upper chest's frame.
    """
    late, decay = state["late"], wide(pace[1])
    dt = pace[2] + late
    if anywhere(late > 0.0):
        decay, state["late"] = where(late > 0.0, math.exp(-pace[0] * dt), decay), 0.0
    goal, willing, carried = _take_goal(state, arm, ask, on, (pace[0], decay, dt))
    # An arm that is also swinging a long way round rises more slowly, and one at the rim has a long way down.
    way, rim = length(vec(state["offset"])), smoothstep(1.7, _RANGE, math.sqrt(goal[0] ** 2 + goal[1] ** 2))
    way = where(willing < min(state["weight"][0], 1.0), max(way, rim), way)
    weight = glide(state["weight"], willing, 2.3 * (1.0 + state["haste"]) / (1.0 + way), (pace[0], decay, dt))
    up, forward, distance = _follow(state, goal, carried, dt)
    state["jumped"], distance = False, max(distance, 0.2)  # an offset may carry it through the shoulder
    direction = rotate(multiply(_MIDDLE, turn(0.0, -forward * 0.5, up * 0.5)), X)
    middle = rotate(_MIDDLE, X)
    direction = sub(scale(direction, 2.0 * dot(direction, middle)), middle)  # `turn` is exact for half the angle

    collarbone, line = _collarbone(arm, direction, distance)
    fingers = vec(state["fingers_now"])
    upper, elbow = _solve(arm, line, fingers)
    x, y, z = scale(unit(line), state["elbow"])
    upper = multiply(turn(x, y, z), upper)
    forearm = multiply(upper, elbow)
    natural_roll = 0.4 + 0.25 * state["shapes"][POINT, 0] - 0.8 * state["shapes"][AIM, 0]  # an aim is thumb up
    roll, bend = _wrist(forearm, vec(state["palm_now"]), fingers, natural_roll)
    upper_square, lower_square = quat(arm["upper_square"]), quat(arm["lower_square"])
    rolled = turn(0.45 * roll, 0.0, 0.0)  # the forearm takes this much, so that neither end is wrung
    lower = multiply(multiply(inverse(upper_square), elbow), multiply(rolled, lower_square))
    hand = multiply(inverse(multiply(rolled, lower_square)), multiply(bend, turn(roll, 0.0, 0.0)))
    upper = multiply(multiply(inverse(collarbone), upper), upper_square)
    _blend_in(pose, SHOULDER[side], side, collarbone, IDENTITY, weight)
    _blend_in(pose, UPPER_ARM[side], side, upper, _MIDDLE, weight)
    _blend_in(pose, LOWER_ARM[side], side, lower, _HALF_BENT, weight)
    _blend_in(pose, HAND[side], side, hand, IDENTITY, weight)
