"""The kernels that finish every avatar's pose once its feet are planted, and skin it."""

import math

import numpy as np

from altiverse.body.pose.buffers import (
    ModelRows,
    Placement,
    PoseBuffers,
    aimed_at,
    direction_in_body,
    in_body,
    prefetch_bones,
    prefetch_pose,
    prefetch_state,
    viewpoint,
)
from altiverse.state.tables import NO_AIM, Attention, Posture
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import inlined
from altiverse_kernels.prefetch import prefetch_row
from altiverse_kernels.threads import scratch, split_kernel
from skeleton.core.easing import Ease, Record, Records, ease, put, vec
from skeleton.core.humanoid import (
    BONE_COUNT,
    HAND,
    HEAD,
    HIPS,
    LANES,
    LEFT_EYE,
    NECK,
    SHOULDER,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    Floats,
    Ints,
)
from skeleton.core.kinematics import (
    mirror,
    place,
    read_poses,
    rotation_of,
    skin,
    write_fingers,
    write_places,
    write_poses,
)
from skeleton.core.lane_tables import load_four, wides
from skeleton.core.lanes import IN_ORDER, Group, anywhere, each, eight, looked_up
from skeleton.core.maths import ZERO, add, get_vec, inverse, rotate, scale, set_vec, sub
from skeleton.core.simd import WIDTH
from skeleton.ik.look_at import Pace, breathe, gaze_pace, turn_eyes, turn_head
from skeleton.ik.self_collision import keep_clear, volumes
from skeleton.ik.spine_assist import ASSIST_HALF_LIFE, assist_reach, assist_toward, firmness, near_limits
from skeleton.ik.two_bone_arm import HALF_LIFE, reach

BREATH, GAZE, REACH, SELF_AVOIDANCE = 1, 2, 4, 8  # the parts of `finish_poses`
_FINGERS = HAND[1] + 1  # the first of their bones

# What is worked out for one avatar at a time, in body space. The world is too large for single precision.
_ASK = np.dtype(
    [("facing", "f4", 2), ("gaze", "f4", 3), ("targets", "f4", (2, 3)), ("strain", "f4", 3), ("helps", "?")], align=True
)

Bones = tuple[Floats, Floats, Floats]  # the pose, rotations and positions of eight avatars, as arrays of `Wide`s


@inlined
def _ask(ask: Record, places: Placement, buffers: PoseBuffers, attention: Attention, row: int) -> bool:
    """Says whether the spine may have to help a hand."""
    view, hands = viewpoint(places, row), buffers.hands[row]
    ask["facing"][0], ask["facing"][1] = view[0], view[1]
    put(ask["gaze"], in_body(view, vec(attention.gaze_point[row])))
    for side in range(2):
        aim = hands[side]["aim"]
        put(
            ask["targets"][side],
            ZERO if aim[3] == NO_AIM else aimed_at(places.position, places.focus_height, view, aim),
        )
    put(ask["strain"], ZERO)
    ask["helps"] = buffers.bearings[row]["strained"] or near_limits(hands[0]) or near_limits(hands[1])
    return bool(ask["helps"])


@inlined
def _look(
    bones: Bones, state: Record, body: Record, ask: Record, attention: Attention, group: Group, pace: Pace
) -> None:
    pose, rotations, positions = bones
    # From level with the eyes, but above the neck: that stays put as the head turns.
    eyes = add(get_vec(positions, HEAD), rotate(rotation_of(rotations, HEAD), (0.0, body["eye_level"], 0.0)))
    shares = each(attention.gaze_weight, group), each(attention.head_share, group), body["eye_share"]
    nod, shake, tilt = scale(vec(each(attention.head_motion, group)), math.pi / 180.0)
    sight, chest = sub(vec(ask["gaze"]), eyes), rotation_of(rotations, UPPER_CHEST)
    turn_head(state["gaze"], pose, chest, sight, shares, vec(state["accent"]), (nod, shake, -tilt), pace)


@inlined
def _ask_strain(ask: Record, state: Record, hands: Records, arms: Records, posture: Posture, row: int) -> None:
    """Few need it, and those few for long, so it is done for one avatar."""
    targets = get_vec(ask["targets"], 0), get_vec(ask["targets"], 1)
    firm = firmness(hands[0], hands[0]["aim"][3] != NO_AIM), firmness(hands[1], hands[1]["aim"][3] != NO_AIM)
    twisted = state["lean"]["twist"][0] + state["gaze"]["spine_yaw"][0]
    put(ask["strain"], assist_toward(arms, posture.rotations[row], posture.positions[row], targets, firm, twisted))


@inlined
def _reach(bones: Bones, hand: Record, arm: Record, ask: Record, side: int, pace: Ease) -> None:
    pose, rotations, positions = bones
    on = hand["aim"][3] != NO_AIM
    if anywhere(on | (hand["weight"][0] != 0.0) | (hand["settled"] > 0.0)):
        unturn, view = inverse(rotation_of(rotations, UPPER_CHEST)), (ask["facing"][0], ask["facing"][1], 1.0, ZERO)
        spot = vec(ask["targets"][side])
        target = mirror(rotate(unturn, sub(spot, get_vec(positions, UPPER_CHEST))), side)
        palm = mirror(rotate(unturn, direction_in_body(view, vec(hand["palm"]))), side)
        fingers = mirror(rotate(unturn, direction_in_body(view, vec(hand["fingers"]))), side)
        reach(hand, arm, pose, side, (spot, target, palm, fingers), on, pace)


@direct
@split_kernel
def finish_poses(
    rows: Ints,
    places: Placement,
    bodies: ModelRows,
    buffers: PoseBuffers,
    attention: Attention,
    posture: Posture,
    dt: float,
    parts: int,
) -> None:
    """Breathe, look, reach and keep the arms out of the body, as far as `parts` says. Then place every bone.

    It works on eight avatars at a time.
    """
    looking, reaching, assisting = gaze_pace(dt), ease(HALF_LIFE, dt), ease(ASSIST_HALF_LIFE, dt)
    pose, rotations, positions = bones = wides((4, LANES)), wides((_FINGERS, 4)), wides((_FINGERS, 3))
    offsets, asks, models = wides((BONE_COUNT, 3)), scratch((WIDTH,), _ASK), looked_up(places.model, IN_ORDER)
    for start in range(0, len(rows), WIDTH):
        group, own_rows, helped = eight(rows, start), rows[start : start + WIDTH], False
        earlier, models = models, looked_up(places.model, group)
        if start == 0 or models != earlier:
            for bone in range(BONE_COUNT):
                set_vec(offsets, bone, load_four(each(bodies.offsets, models), (bone, 0))[:3])
        for lane, row in enumerate(own_rows):
            ahead = rows[min(start + WIDTH + lane, len(rows) - 1)]
            prefetch_state(buffers, ahead)
            prefetch_row(attention.gaze_point, ahead)
            prefetch_row(places.position, ahead)
            prefetch_pose(posture, ahead)
            prefetch_bones(posture, row)
            helped |= _ask(asks[lane], places, buffers, attention, row)
        ask, body = each(asks, IN_ORDER), each(bodies.physiques, models)
        state, hands, poses = each(buffers.bearings, group), each(buffers.hands, group), each(posture.pose, group)
        placed = each(posture.rotations, group), each(posture.positions, group)

        read_poses(poses, pose, 0, LANES)
        if parts & BREATH:
            breathe(pose, each(attention.breath, group))
        place(pose, offsets, body, rotations, positions, HIPS, LEFT_EYE)
        if parts & GAZE:
            _look(bones, state, body, ask, attention, group, looking)
            place(pose, offsets, body, rotations, positions, SPINE, LEFT_EYE)
        if parts & REACH and helped:
            write_places(placed, rotations, positions, NECK)
            for lane, row in enumerate(own_rows):
                if asks[lane]["helps"]:
                    arms = bodies.arms[places.model[row]]
                    _ask_strain(asks[lane], buffers.bearings[row], buffers.hands[row], arms, posture, row)
            state["strained"] = assist_reach(state["strain"], pose, rotations, vec(ask["strain"]), assisting)
            place(pose, offsets, body, rotations, positions, SPINE, LEFT_EYE)
        if parts & (GAZE | REACH):  # either may have moved the head
            yaw, pitch = turn_eyes(state["gaze"], pose, rotation_of(rotations, HEAD), body["eye_range"])
            angles = each(posture.eye_angles, group)
            angles[0], angles[1] = yaw * (180.0 / math.pi), pitch * (180.0 / math.pi)
        for side in range(2 if parts & REACH else 0):
            _reach(bones, hands[side], each(bodies.arms, models)[side], ask, side, reaching)
        place(pose, offsets, body, rotations, positions, LEFT_EYE, _FINGERS)
        if parts & SELF_AVOIDANCE:
            shapes = volumes(body, rotations, positions)
            for side in range(2):
                if keep_clear(hands[side], body, shapes, pose, rotations, positions, side, dt):
                    place(pose, offsets, body, rotations, positions, UPPER_ARM[side], HAND[side] + 1)

        write_poses(poses, pose, HIPS, 8)
        write_poses(poses, pose, SHOULDER[0], _FINGERS)
        write_places(placed, rotations, positions, _FINGERS)
        write_fingers(placed, pose, offsets, rotations, positions)


@split_kernel
def skin_bones(
    indices: Ints,
    rows: Ints,
    places: Placement,
    rotations: Floats,
    positions: Floats,
    rest: Floats,
    out: Floats,
    stride: int,
) -> None:
    """Write the matrices of each of `rows[indices]` into the flat array `out`, `stride` floats apart."""
    for index in indices:
        row = rows[index]
        sine, cosine, size, origin = viewpoint(places, row)
        skin(rotations[row], positions[row], rest, (sine * size, cosine * size, size, origin), out, index * stride)
