"""The kernel that lays mood poses and gestures over the gait, before the feet are planted."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.body.pose.buffers import (
    ModelRows,
    Placement,
    PoseBuffers,
    Viewpoint,
    aimed_at,
    coming,
    prefetch_pose,
    prefetch_state,
    prefetch_takes,
    viewpoint,
)
from altiverse.library.schema.channels import POSE_SLOTS
from altiverse.state.tables import MUSCLE_COUNT, NO_AIM, Posture
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import helper, inlined
from altiverse_kernels.prefetch import prefetch, prefetch_row
from altiverse_kernels.threads import scratch, split_kernel
from skeleton.blend.blending import ALL_LANES, NO_LANES, average, lay
from skeleton.blend.playback import playback_weight, playhead
from skeleton.core.easing import Ease, Record, Records, ease, glide, put, soft_limit
from skeleton.core.humanoid import (
    CHEST,
    HAND,
    HEAD,
    HIPS,
    LANES,
    LOWER_ARM,
    NECK,
    SHIFT,
    SPINE,
    TOES,
    UPPER_ARM,
    UPPER_LEG,
    Floats,
    Ints,
)
from skeleton.core.kinematics import place
from skeleton.core.maths import ZERO, Vec, add, get_vec, lerp, scale, smoothstep, sub
from skeleton.core.simd import WIDTH, load, smaller, store
from skeleton.ik.grips import finger_mask
from skeleton.ik.look_at import angles, bend, facing_share
from skeleton.ik.trunk_lean import Lean, lean, lean_toward
from skeleton.ik.two_bone_arm import AIM, TOUCH

MOOD_POSES, GESTURES, LEAN = 1, 2, 4  # the parts of `blend_layers`
_GRIP = 3  # after the shapes for the three manners of reaching
_ARMS, _FINGERS = 1, 3
_LIMBS = np.zeros((5, LANES), np.float32)  # the legs, the left and right arm, and the left and right fingers
_LIMBS[0, UPPER_LEG[0] : TOES[1] + 1] = _LIMBS[0, SHIFT] = 1
_LIMBS[_ARMS, UPPER_ARM[0] : HAND[0] + 1] = _LIMBS[_ARMS + 1, UPPER_ARM[1] : HAND[1] + 1] = 1
_LIMBS[_FINGERS:] = finger_mask(0), finger_mask(1)
_CARRYING = 2.0, 3.0  # a pose that is weighted past these keeps its arms in a walk: it is holding something
_RELEASED = 0.88, 0.3  # how far a walk takes the arms from a mood that places them, and from one that nudges them
_UNFOLDING = 3.0  # of the way from folded to hanging, a second
_SWING_OUT = 0.3  # radians
_LAST = 0.4  # of a gesture's fade is left when the free arm starts back

Pair = tuple[float, float]
Steering = tuple[float, float, float, float, float]  # the chest's yaw, and then each arm's yaw and pitch


class BankArrays(NamedTuple):
    """The bank's arrays, and where things are in it."""

    frames: Floats
    masks: Floats
    muscles: Floats
    stills: Ints  # (models, poses, 4) as `average` takes them, and then the `outer_arm`
    shapes: Ints  # (models,) the frame of the first hand shape


class _Workspace(NamedTuple):
    means: Floats  # (2, 4, LANES)
    sums: Floats  # (2, LANES)
    weights: Floats  # (LANES,)
    stills: Ints  # (POSE_SLOTS, 3)


@inlined
def _weigh(weights: Floats, masks: Floats, mask: int, weight: float, pair: int, busy: Vec) -> None:
    """A mask times a weight, up to 1, less the shares of the legs and of a `pair` of `_LIMBS` that are `busy`."""
    for lane in range(0, LANES, WIDTH):
        taken = load(_LIMBS, (pair, lane)) * busy[1] + load(_LIMBS, (pair + 1, lane)) * busy[2]
        taken += load(_LIMBS, (0, lane)) * busy[0]
        store(weights, (lane,), smaller(load(masks, (mask, lane)) * weight, 1.0) * (1.0 - taken))


@inlined
def _unfold(buffers: PoseBuffers, row: int, carried: Pair, now: float, pace: Ease) -> Pair:
    """How far each arm has let go, because a gesture, a reach or something that it carries has taken the other away."""
    hands = buffers.hands[row]
    left = 1.0 if hands[0]["aim"][3] != NO_AIM else carried[0]
    right = 1.0 if hands[1]["aim"][3] != NO_AIM else carried[1]
    for slot in range(buffers.bearings[row]["takes"]):
        playback = buffers.playbacks[row, slot]
        # The free arm leaves first and comes back last, so that the busy one finds its way clear.
        if now < min(
            playback["end"] - _LAST * playback["fade_out"], playback["stop"] + (1.0 - _LAST) * playback["release"]
        ):
            weight = smoothstep(0.1, 0.5, playback["weight"])
            left, right = max(left, playback["arms"][0] * weight), max(right, playback["arms"][1] * weight)
    return (
        glide(hands[0]["freed"], max(right - left, 0.0), _UNFOLDING, pace),
        glide(hands[1]["freed"], max(left - right, 0.0), _UNFOLDING, pace),
    )


@inlined
def _lay_moods(
    bank_arrays: BankArrays,
    work: _Workspace,
    buffers: PoseBuffers,
    poses: Floats,
    row: int,
    model: int,
    moods: tuple[Ints, Floats],
    gait: Pair,
    now: float,
    pace: Ease,
) -> float:
    """`gait` is how far the legs are busy, and how far it is under way. Returns how far a hand is on the head."""
    travel, walking, count = gait[0], gait[0] * gait[1], 0
    left = right = 1.0  # how far each hand is empty
    joined = outer = 0.0  # the weight of poses that join the arms, and of those with the right one in front
    for slot in range(POSE_SLOTS):
        if not 0 <= moods[0][row, slot] < bank_arrays.stills.shape[1]:
            break
        still, weight = bank_arrays.stills[model, moods[0][row, slot]], moods[1][row, slot] + 0.0
        work.stills[slot, 0], work.stills[slot, 1], work.stills[slot, 2] = still[0], still[1], still[2]
        count += 1
        carrying = smoothstep(_CARRYING[0], _CARRYING[1], weight)
        left *= 1.0 - carrying * bank_arrays.masks[still[1], LOWER_ARM[0]]
        right *= 1.0 - carrying * bank_arrays.masks[still[1], LOWER_ARM[1]]
        if still[3] >= 0:
            joined += weight * (1.0 - carrying)
            outer += weight * (1.0 - carrying) * still[3]
    average(work.means, work.sums, bank_arrays.frames, bank_arrays.masks, work.stills[:count], moods[1][row])
    freed = 0.0, 0.0
    if joined > 0.0:
        freed = _unfold(buffers, row, (1.0 - left, 1.0 - right), now, pace)
        freed = (
            freed[0] * joined / max(work.sums[0, LOWER_ARM[0]] + 0.0, joined),
            freed[1] * joined / max(work.sums[0, LOWER_ARM[1]] + 0.0, joined),
        )
    for kind in range(NO_LANES, ALL_LANES + 1):
        walk = _RELEASED[kind] * walking
        busy = travel, lerp(walk * left, 1.0, freed[0]), lerp(walk * right, 1.0, freed[1])
        _weigh(work.weights, work.sums, kind, 1.0, _ARMS, busy)
        lay(poses, row, work.means, (kind, kind, 0.0), work.weights, bank_arrays.masks, kind)
    between = 4.0 * max(freed[0], freed[1]) * (1.0 - max(freed[0], freed[1])) * min(joined, 1.0) * (1.0 - walking)
    if between > 0.0:  # the arm in front swings out, to let the other by
        bend(poses[row], UPPER_ARM[0], -_SWING_OUT * between * (1.0 - outer / joined), 0.0, 0.0)
        bend(poses[row], UPPER_ARM[1], -_SWING_OUT * between * outer / joined, 0.0, 0.0)
    return min(work.sums[0, HEAD] + 0.0, 1.0) * (1.0 - walking)


@inlined
def _show_face(faces: Floats, row: int, muscles: Floats, before: int, after: int, share: float, weight: float) -> None:
    """Add to the muscles, of which the last few are written twice because they do not come out in eights."""
    last = MUSCLE_COUNT - WIDTH
    tail = load(faces, (row, last))
    for block in range(0, MUSCLE_COUNT, WIDTH):
        muscle = min(block, last)
        shown = load(muscles, (before, muscle)) * (1.0 - share) + load(muscles, (after, muscle)) * share
        store(faces, (row, muscle), (tail if block > last else load(faces, (row, muscle))) + shown * weight)


@helper
def _steer(steering: Steering, line: Vec, weight: float, side: int) -> Steering:
    """Take in one more gesture that is meant for whatever lies along `line`, with the arm on `side` or none."""
    yaw, pitch, level = angles(line)
    weight *= facing_share(yaw) * smoothstep(0.05, 0.3, level)
    chest = soft_limit(0.55 * yaw, 0.85)
    yaw, pitch = soft_limit(yaw - chest, 1.1), soft_limit(pitch, 1.2)
    left, right = weight if side == 0 else 0.0, weight if side == 1 else 0.0
    return (
        lerp(steering[0], chest, weight),
        lerp(steering[1], yaw, left),
        lerp(steering[2], pitch, left),
        lerp(steering[3], yaw, right),
        lerp(steering[4], pitch, right),
    )


@inlined
def _steer_arm(hand: Record, pose: Floats, side: int, yaw: float, pitch: float, pace: Ease) -> None:
    yaw, pitch = glide(hand["steer_yaw"], yaw, 4.0, pace), glide(hand["steer_pitch"], pitch, 4.0, pace)
    if yaw != 0.0 or pitch != 0.0:
        bend(pose, UPPER_ARM[side], -pitch, 0.0, 0.0)
        bend(pose, UPPER_ARM[side], 0.0, yaw, 0.0)


@inlined
def _ease_shapes(hand: Record, pace: Ease) -> float:
    """Returns the weight of the hand's strongest shape."""
    most = 0.0
    for shape in range(_GRIP + 1):
        asked = hand["aim"][3] != NO_AIM and hand["manner"] == shape
        goal = hand["closed"] if shape == _GRIP else 1.0 if asked else 0.0
        if goal != 0.0 or hand["shapes"][shape, 0] != 0.0:
            most = max(most, glide(hand["shapes"][shape], goal, 6.0 if shape == _GRIP else 3.5, pace))
    return min(most, 1.0)


@inlined
def _shape_fingers(
    bank_arrays: BankArrays, weights: Floats, poses: Floats, row: int, model: int, hands: Records
) -> None:
    for shape in range(_GRIP + 1):
        left, right = min(hands[0]["shapes"][shape, 0], 1.0), min(hands[1]["shapes"][shape, 0], 1.0)
        if left != 0.0 or right != 0.0:
            for lane in range(0, LANES, WIDTH):
                store(
                    weights, (lane,), load(_LIMBS, (_FINGERS, lane)) * left + load(_LIMBS, (_FINGERS + 1, lane)) * right
                )
            frame = bank_arrays.shapes[model] + shape
            lay(poses, row, bank_arrays.frames, (frame, frame, 0.0), weights, bank_arrays.masks, NO_LANES)


@inlined
def _help_hands(
    places: Placement,
    view: Viewpoint,
    body: Record,
    arms: Records,
    hands: Records,
    bones: tuple[Floats, Floats],
    legs: float,
) -> Lean:
    """The lean that serves both hands: that of the one with farther to go."""
    forward = sideways = twist = drop = 0.0
    alone = hands[0]["aim"][3] == NO_AIM or hands[1]["aim"][3] == NO_AIM
    for side in range(2):
        if hands[side]["aim"][3] == NO_AIM:
            continue
        target = aimed_at(places.position, places.focus_height, view, hands[side]["aim"])
        if hands[side]["manner"] == TOUCH:
            x, z, y, down = lean_toward(body, arms[side], bones[0], bones[1], side, target, legs, alone)
            if x * x + z * z > forward * forward + sideways * sideways:
                forward, sideways = x, z
            drop = max(drop, down)
        else:
            yaw = angles(sub(target, get_vec(bones[1], CHEST)))[0]
            bladed = 0.35 * (2 * side - 1) if alone and hands[side]["manner"] == AIM else 0.0
            y = soft_limit((0.45 if alone else 0.8) * yaw + bladed, 0.9) * facing_share(yaw)
        twist += y if alone else 0.5 * y
    return forward, sideways, twist, drop


@direct
@split_kernel
def blend_layers(
    rows: Ints,
    places: Placement,
    bodies: ModelRows,
    buffers: PoseBuffers,
    bank_arrays: BankArrays,
    posture: Posture,
    moods: tuple[Ints, Floats],
    now: float,
    dt: float,
    parts: int,
) -> None:
    """Lay mood poses, gestures and hand shapes over the gait, and lean the trunk toward what the hands want."""
    means, sums = scratch((2, 4, LANES), np.float32), scratch((2, LANES), np.float32)
    poses, weights, masks = posture.pose, scratch((LANES,), np.float32), bank_arrays.masks
    work = _Workspace(means, sums, weights, scratch((POSE_SLOTS, 3), np.int32))
    quick, gentle = ease(0.05, dt), ease(0.09, dt)
    for index, row in enumerate(rows):
        following, ahead = coming(rows, index)
        prefetch_state(buffers, ahead)
        prefetch_takes(buffers, ahead)
        prefetch_row(moods[0], ahead)
        prefetch_row(moods[1], ahead)
        if buffers.bearings[following]["takes"]:
            prefetch(bank_arrays.frames, buffers.bearings[following]["frame"], 2 * 16 * LANES)
        prefetch_pose(posture, ahead)
        model, state, hands = places.model[row], buffers.bearings[row], buffers.hands[row]
        body, travel, view = bodies.physiques[model], posture.travel[row] + 0.0, viewpoint(places, row)
        pose, held = poses[row], state["gaze"]["held"]
        if parts & MOOD_POSES:
            speed = math.sqrt(places.velocity[row, 0] ** 2 + places.velocity[row, 2] ** 2)
            moving = glide(state["moving"], smoothstep(0.1, 0.8, speed), 3.0, gentle)
            held, sway = 0.0, poses[row, 0, SHIFT] + 0.0
            if moods[0][row, 0] >= 0:
                held = _lay_moods(bank_arrays, work, buffers, poses, row, model, moods, (travel, moving), now, quick)
            posture.sway[row, 1] = max(abs(sway), abs(poses[row, 0, SHIFT] - sway))

        if parts & GESTURES:
            widest, sway = posture.sway[row, 1] + 0.0, poses[row, 0, SHIFT] + 0.0
            for muscle in range(0, MUSCLE_COUNT, WIDTH):
                store(posture.gesture_face, (row, min(muscle, MUSCLE_COUNT - WIDTH)), 0.0)
            accent, free_legs, steering = ZERO, 0.0, (0.0, 0.0, 0.0, 0.0, 0.0)
            left = right = 0.0  # how far each arm, the spine and the head come from one imported clip
            shaped = _ease_shapes(hands[0], quick), _ease_shapes(hands[1], quick)
            hidden = np.floor(shaped[0]), np.floor(shaped[1])  # fingers that a shape will wholly replace
            for slot in range(state["takes"]):
                playback = buffers.playbacks[row, slot]
                weight, added = playback_weight(playback, now), playback["added"]
                if weight <= 0.0:
                    continue
                before, after, share, face = playhead(playback, now)
                state["frame"] = before
                busy = travel if playback["keyed"] else 0.0, hidden[0], hidden[1]
                _weigh(weights, masks, playback["mask"], weight, _FINGERS, busy)
                turned = lay(poses, row, bank_arrays.frames, (before, after, share), weights, masks, added)
                widest, sway = max(widest, abs(poses[row, 0, SHIFT] - sway)), poses[row, 0, SHIFT] + 0.0
                widest = max(widest, abs(sway) * weights[SHIFT] * (1.0 - masks[added, SHIFT]))  # a clip's is no sum
                head = weights[HEAD] * (1.0 - masks[added, HEAD])
                accent, held = (
                    add(scale(accent, 1.0 - head), turned),
                    lerp(held, 1.0 if playback["keyed"] else 0.0, head),
                )
                legs = max(weights[UPPER_LEG[0]] + 0.0, weights[UPPER_LEG[1]] + 0.0) * (
                    1.0 - masks[added, UPPER_LEG[0]]
                )
                free_legs = lerp(free_legs, 1.0 if playback["lifts_feet"] else 0.0, legs)
                whole = weights[SPINE] + 0.0 if added == NO_LANES else 0.0
                left = lerp(left, whole, max(weights[LOWER_ARM[0]] + 0.0, weights[HEAD] + 0.0))
                right = lerp(right, whole, max(weights[LOWER_ARM[1]] + 0.0, weights[HEAD] + 0.0))
                if face >= 0:
                    _show_face(
                        posture.gesture_face, row, bank_arrays.muscles, face, face + after - before, share, weight
                    )
                if playback["aim"][3] != NO_AIM:
                    target = aimed_at(places.position, places.focus_height, view, playback["aim"])
                    steering = _steer(
                        steering, sub(target, (0.0, body["shoulder_height"], 0.0)), weight, playback["aiming"]
                    )
            put(state["accent"], accent)
            posture.free_legs[row], posture.sway[row, 0], posture.sway[row, 1] = free_legs, sway, widest

            state["steer"] = steering[0]
            for side in range(2):
                hands[side]["faithful"] = smoothstep(0.7, 0.98, right if side else left)
                _steer_arm(hands[side], pose, side, steering[1 + 2 * side], steering[2 + 2 * side], quick)
            if max(shaped) > 0.0:
                _shape_fingers(bank_arrays, weights, poses, row, model, hands)

        if parts & LEAN:
            forward = sideways = twist = drop = 0.0
            legs = (1.0 - travel) * (1.0 - posture.free_legs[row])
            if hands[0]["aim"][3] != NO_AIM or hands[1]["aim"][3] != NO_AIM:
                bones = posture.rotations[row], posture.positions[row]
                place(pose, bodies.offsets[model], body, bones[0], bones[1], HIPS, NECK)
                forward, sideways, twist, drop = _help_hands(places, view, body, bodies.arms[model], hands, bones, legs)
            goal = forward, sideways, soft_limit(twist + state["steer"], 1.2), drop
            held = lean(state["lean"], body, pose, goal, legs, held, gentle)
        state["gaze"]["held"] = held
