"""The kernels that pose every avatar: layers before the feet are planted, and the rest after."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.body.signals import AT_POINT, MUSCLE_COUNT, NO_AIM, POSE_SLOTS, Attention, Posture
from skeleton.avoidance import keep_clear, volumes
from skeleton.blending import ALL_LANES, NO_LANES, gather, lay
from skeleton.easing import GLIDE, VECTOR, Ease, Record, Records, ease, glide, put, soft_limit, turn, vec
from skeleton.gaze import GAZE, angles, breathe, facing_share, gaze_pace, turn_eyes, turn_head
from skeleton.humanoid import (
    BONE_COUNT,
    CHEST,
    HAND,
    HEAD,
    HIPS,
    LANES,
    LEFT_EYE,
    LOWER_ARM,
    NECK,
    SHIFT,
    SHOULDER,
    SPINE,
    TOES,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    Doubles,
    Floats,
    Ints,
)
from skeleton.jit import helper, inlined, kernel
from skeleton.kinematics import mirror, place, rotation_of, skin
from skeleton.leaning import LEAN, Lean, lean, lean_toward
from skeleton.maths import (
    ZERO,
    Vec,
    add,
    get_quat,
    get_vec,
    inverse,
    lerp,
    multiply,
    rotate,
    scale,
    set_quat,
    smoothstep,
    sub,
)
from skeleton.playback import playhead, take_weight
from skeleton.reaching import AIM, TOUCH, reach
from skeleton.wide import WIDTH, larger, load, store

BEARING = np.dtype(
    [
        ("gaze", GAZE),
        ("lean", LEAN),
        ("moving", *GLIDE),  # 1 while it is under way, when the gait needs the arms
        ("accent", *VECTOR),  # how far gestures have turned the head, as a rotation vector
        ("takes", "i4"),  # how many of its slots are in use
    ],
    align=True,
)

_GRIP = 3  # after the shapes for the three manners of reaching
_LEGS, _ARMS = np.zeros((2, LANES), np.float32)
_LEGS[UPPER_LEG[0] : TOES[1] + 1] = _LEGS[SHIFT] = 1
_ARMS[SHOULDER[0] : HAND[1] + 1] = 1
_ARMS[list(SHOULDER)] = 0


class Whereabouts(NamedTuple):
    """The part of `Places` that posing reads."""

    model: Ints
    scale: Floats
    position: Doubles
    velocity: Doubles
    heading: Doubles
    focus_height: Doubles


class Bodies(NamedTuple):
    """A row for each model."""

    physiques: Records
    arms: Records  # (models, 2)
    offsets: Floats  # (models, 55, 3)


class Performers(NamedTuple):
    """A row for each member of the cast."""

    bearings: Records
    hands: Records  # (rows, 2)
    takes: Records  # (rows, slots) from the lowest layer to the highest


class Stock(NamedTuple):
    """The bank's arrays, and where things are in it."""

    frames: Floats
    masks: Floats
    muscles: Floats
    stills: Ints  # (models, poses, 3) as `gather` takes them
    shapes: Ints  # (models,) the frame of the first hand shape
    fingers: Ints  # (2,) the mask of each hand's fingers
    # Room to work in.
    means: Floats  # (2, 4, LANES)
    sums: Floats  # (2, LANES)
    weights: Floats  # (LANES,)


Viewpoint = tuple[float, float, float, Vec]  # an avatar's heading's sine and cosine, its scale and its position


@helper
def _viewpoint(places: Whereabouts, row: int) -> Viewpoint:
    heading, at = math.radians(places.heading[row]), places.position
    return math.sin(heading), math.cos(heading), places.scale[row] + 0.0, (at[row, 0], at[row, 1], at[row, 2])


@inlined
def _direction_in_body(view: Viewpoint, v: Vec) -> Vec:
    return v[2] * view[0] - v[0] * view[1], v[1], v[0] * view[0] + v[2] * view[1]


@inlined
def _in_body(view: Viewpoint, point: Vec) -> Vec:
    return scale(_direction_in_body(view, sub(point, view[3])), 1.0 / view[2])


@helper
def _aimed_at(position: Doubles, focus_height: Doubles, view: Viewpoint, aim: Doubles) -> Vec:
    """Where an aim is, in body space."""
    if aim[3] == AT_POINT:
        return _in_body(view, (aim[0], aim[1], aim[2]))
    row = int(aim[3])
    return _in_body(view, (position[row, 0], position[row, 1] + focus_height[row], position[row, 2]))


@helper
def _weigh(weights: Floats, masks: Floats, mask: int, weight: float, legs_busy: float, arms_busy: float) -> None:
    for lane in range(0, LANES, WIDTH):
        free = 1.0 - load(_LEGS, (lane,)) * legs_busy - load(_ARMS, (lane,)) * arms_busy
        store(weights, (lane,), (1.0 - larger(1.0 - load(masks, (mask, lane)) * weight, 0.0)) * free)


@helper
def _help_hands(
    body: Record,
    arms: Records,
    hands: Records,
    rotations: Floats,
    positions: Floats,
    targets: tuple[Vec, Vec],
    legs: float,
) -> Lean:
    """The lean that serves both hands: that of the one with farther to go."""
    forward = sideways = twist = drop = 0.0
    alone = hands[0]["aim"][3] == NO_AIM or hands[1]["aim"][3] == NO_AIM
    for side in range(2):
        if hands[side]["aim"][3] == NO_AIM:
            continue
        if hands[side]["manner"] == TOUCH:
            x, z, y, down = lean_toward(body, arms[side], rotations, positions, side, targets[side], legs, alone)
            if x * x + z * z > forward * forward + sideways * sideways:
                forward, sideways = x, z
            drop = max(drop, down)
        else:
            yaw = angles(sub(targets[side], get_vec(positions, CHEST)))[0]
            bladed = 0.35 * (2 * side - 1) if alone and hands[side]["manner"] == AIM else 0.0
            y = soft_limit((0.45 if alone else 0.8) * yaw + bladed, 0.9) * facing_share(yaw)
        twist += y if alone else 0.5 * y
    return forward, sideways, twist, drop


@helper
def _steer_arm(hand: Record, pose: Floats, side: int, yaw: float, pitch: float, pace: Ease) -> None:
    yaw, pitch = glide(hand["steer"][0], yaw, 4.0, pace), glide(hand["steer"][1], pitch, 4.0, pace)
    if yaw != 0.0 or pitch != 0.0:
        steered = multiply(turn(0.0, yaw, 0.0), turn(-pitch, 0.0, 0.0))
        set_quat(pose, UPPER_ARM[side], multiply(steered, get_quat(pose, UPPER_ARM[side])))


@kernel
def blend_layers(
    rows: Ints,
    places: Whereabouts,
    bodies: Bodies,
    performers: Performers,
    stock: Stock,
    posture: Posture,
    moods: tuple[Ints, Floats],
    now: float,
    dt: float,
) -> None:
    """Lay mood poses, gestures and hand shapes over the gait, and lean the trunk toward what the hands want."""
    poses, weights, masks, frames = posture.pose, stock.weights, stock.masks, stock.frames
    quick, gentle = ease(0.05, dt), ease(0.09, dt)
    for narrow_row in rows:
        row, model = np.int64(narrow_row), places.model[narrow_row]
        state, hands, body = performers.bearings[row], performers.hands[row], bodies.physiques[model]
        travel, view = posture.travel[row] + 0.0, _viewpoint(places, row)

        speed = math.sqrt(places.velocity[row, 0] ** 2 + places.velocity[row, 2] ** 2)
        moving = glide(state["moving"], smoothstep(0.1, 0.8, speed), 3.0, gentle)
        if moods[0][row, 0] >= 0:
            for lane in range(0, 2 * LANES, WIDTH):
                store(stock.sums, (0, lane), 0.0)
            for slot in range(POSE_SLOTS):
                if not 0 <= moods[0][row, slot] < stock.stills.shape[1]:
                    break
                still = stock.stills[model, moods[0][row, slot]]
                gather(stock.means, stock.sums, frames, masks, still, moods[1][row, slot] + 0.0)
            for kind in range(NO_LANES, ALL_LANES + 1):  # an arm that is only nudged can still swing
                _weigh(weights, stock.sums, kind, 1.0, travel, lerp(0.88, 0.3, kind + 0.0) * moving * travel)
                lay(poses, row, stock.means, (kind, kind, 0.0), weights, masks, kind)

        for muscle in range(MUSCLE_COUNT):
            posture.gesture_face[row, muscle] = 0.0
        accent, free_legs, facing, steer, faithful = ZERO, 0.0, 0.0, (0.0, 0.0, 0.0, 0.0), (0.0, 0.0)
        for slot in range(state["takes"]):
            take = performers.takes[row, slot]
            weight = take_weight(take, now)
            if weight <= 0.0:
                continue
            before, after, share, face = playhead(take, now)
            added = np.int64(take["added"])
            _weigh(weights, masks, np.int64(take["mask"]), weight, travel if take["keyed"] else 0.0, 0.0)
            turned = lay(poses, row, frames, (before, after, share), weights, masks, added)
            accent = add(scale(accent, 1.0 - weights[HEAD] * (1.0 - masks[added, HEAD])), turned)
            legs = max(weights[UPPER_LEG[0]], weights[UPPER_LEG[1]]) * (1.0 - masks[added, UPPER_LEG[0]])
            free_legs = lerp(free_legs, 1.0 if take["lifts_feet"] else 0.0, legs)
            whole = weights[CHEST] + 0.0 if added == NO_LANES else 0.0
            left, right = weights[LOWER_ARM[0]] + 0.0, weights[LOWER_ARM[1]] + 0.0
            faithful = lerp(faithful[0], whole, left), lerp(faithful[1], whole, right)
            if face >= 0:
                for muscle in range(MUSCLE_COUNT):
                    shown = (
                        stock.muscles[face, muscle] * (1 - share) + stock.muscles[face + after - before, muscle] * share
                    )
                    posture.gesture_face[row, muscle] += shown * weight
            if take["aim"][3] != NO_AIM:
                target = _aimed_at(places.position, places.focus_height, view, take["aim"])
                yaw, pitch, level = angles(sub(target, (0.0, 1.45 * body["hip_height"], 0.0)))
                weight *= facing_share(yaw) * smoothstep(0.05, 0.3, level)
                chest = soft_limit(0.6 * yaw, 0.85)
                facing = lerp(facing, chest, weight)
                yaw, pitch = soft_limit(yaw - chest, 0.9) * weight, soft_limit(pitch, 1.1) * weight
                if take["aiming"] == 0:
                    steer = yaw, pitch, steer[2], steer[3]
                elif take["aiming"] == 1:
                    steer = steer[0], steer[1], yaw, pitch
        put(state["accent"], accent)
        posture.free_legs[row] = free_legs

        pose, targets, reaching = poses[row], (ZERO, ZERO), False
        for side in range(2):
            hand = hands[side]
            hand["faithful"] = smoothstep(0.7, 0.98, faithful[side])
            _steer_arm(hand, pose, side, steer[2 * side], steer[2 * side + 1], quick)
            on = hand["aim"][3] != NO_AIM
            if on:
                target, reaching = _aimed_at(places.position, places.focus_height, view, hand["aim"]), True
                targets = (targets[0], target) if side else (target, ZERO)
            for shape in range(_GRIP + 1):
                goal = hand["closed"] if shape == _GRIP else 1.0 if on and hand["manner"] == shape else 0.0
                if goal != 0.0 or hand["shapes"][shape, 0] != 0.0:
                    weight = glide(hand["shapes"][shape], goal, 6.0 if shape == _GRIP else 3.5, quick)
                    frame = stock.shapes[model] + shape
                    _weigh(weights, masks, np.int64(stock.fingers[side]), weight, 0.0, 0.0)
                    lay(poses, row, frames, (frame, frame, 0.0), weights, masks, np.int64(NO_LANES))
        help_ = (0.0, 0.0, 0.0, 0.0)
        if reaching:
            rotations, positions = posture.rotations[row], posture.positions[row]
            place(pose, bodies.offsets[model], body, rotations, positions, range(HIPS, NECK))
            legs = (1.0 - travel) * (1.0 - free_legs)
            help_ = _help_hands(body, bodies.arms[model], hands, rotations, positions, targets, legs)
        lean(state["lean"], pose, (help_[0], help_[1], soft_limit(help_[2] + facing, 1.2), help_[3]), gentle)


@kernel
def finish_poses(
    rows: Ints,
    places: Whereabouts,
    bodies: Bodies,
    performers: Performers,
    attention: Attention,
    posture: Posture,
    dt: float,
) -> None:
    """Breathe, look, reach, keep the arms out of the body, and place every bone."""
    looking, reaching = gaze_pace(dt), ease(0.055, dt)
    for row in rows:
        model, state, view = places.model[row], performers.bearings[row], _viewpoint(places, np.int64(row))
        body, offsets = bodies.physiques[model], bodies.offsets[model]
        pose, rotations, positions = posture.pose[row], posture.rotations[row], posture.positions[row]
        if attention.breath[row] != 0.0:
            breathe(pose, attention.breath[row] + 0.0)

        place(pose, offsets, body, rotations, positions, range(HIPS, LEFT_EYE))
        point = attention.gaze_point[row, 0], attention.gaze_point[row, 1], attention.gaze_point[row, 2]
        eyes = add(get_vec(positions, HEAD), rotate(rotation_of(rotations, HEAD), scale(vec(body["eyes"]), 0.5)))
        sight = sub(_in_body(view, point), (eyes[0], eyes[1] + 0.5 * body["eyes"][1], eyes[2]))
        ask = attention.gaze_weight[row] + 0.0, attention.head_share[row] + 0.0, body["eye_share"]
        nod, shake, tilt = scale(get_vec(attention.head_motion, row), math.pi / 180.0)
        chest = rotation_of(rotations, UPPER_CHEST)
        turn_head(state["gaze"], pose, chest, sight, ask, vec(state["accent"]), (nod, shake, -tilt), looking)
        place(pose, offsets, body, rotations, positions, range(SPINE, LEFT_EYE))
        yaw, pitch = turn_eyes(state["gaze"], pose, rotation_of(rotations, HEAD), body["eye_range"])
        posture.eye_angles[row, 0], posture.eye_angles[row, 1] = math.degrees(yaw), math.degrees(pitch)

        unturn = inverse(rotation_of(rotations, UPPER_CHEST))
        for side in range(2):
            hand = performers.hands[row, side]
            on = hand["aim"][3] != NO_AIM
            if on or hand["weight"][0] != 0.0:
                target = _aimed_at(places.position, places.focus_height, view, hand["aim"]) if on else ZERO
                target = mirror(rotate(unturn, sub(target, get_vec(positions, UPPER_CHEST))), side)
                palm = mirror(rotate(unturn, _direction_in_body(view, vec(hand["palm"]))), side)
                fingers = mirror(rotate(unturn, _direction_in_body(view, vec(hand["fingers"]))), side)
                reach(hand, bodies.arms[model, side], pose, side, (target, palm, fingers), on, reaching)
        place(pose, offsets, body, rotations, positions, range(LEFT_EYE, HAND[1] + 1))
        shapes = volumes(body, rotations, positions)
        for side in range(2):
            if keep_clear(performers.hands[row, side], body, shapes, pose, rotations, positions, side, dt):
                place(pose, offsets, body, rotations, positions, range(UPPER_ARM[side], HAND[side] + 1))
        place(pose, offsets, body, rotations, positions, range(HAND[1] + 1, BONE_COUNT))


@kernel
def skin_bones(
    rows: Ints, places: Whereabouts, rotations: Floats, positions: Floats, rest: Floats, out: Floats, stride: int
) -> None:
    """Write each row's matrices into the flat array `out`, `stride` floats apart."""
    for index in range(len(rows)):
        row = np.int64(rows[index])
        sine, cosine, size, origin = _viewpoint(places, row)
        skin(rotations[row], positions[row], rest, (sine * size, cosine * size, size, origin), out, index * stride)
