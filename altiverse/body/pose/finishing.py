"""The kernels that finish every avatar's pose once its feet are planted, and skin it."""

import math

from altiverse.body.pose.buffers import (
    ModelRows,
    Placement,
    PoseBuffers,
    Viewpoint,
    aimed_at,
    direction_in_body,
    in_body,
    viewpoint,
)
from altiverse.state.tables import NO_AIM, Attention, Posture
from altiverse_kernels.jit import inlined
from altiverse_kernels.threads import split_kernel
from skeleton.core.easing import Record, ease, vec
from skeleton.core.humanoid import HAND, HEAD, HIPS, LEFT_EYE, SPINE, UPPER_ARM, UPPER_CHEST, Floats, Ints
from skeleton.core.kinematics import mirror, place, place_fingers, rotation_of, skin
from skeleton.core.maths import ZERO, Vec, add, get_vec, inverse, rotate, scale, sub
from skeleton.ik.look_at import breathe, gaze_pace, turn_eyes, turn_head
from skeleton.ik.self_collision import keep_clear, volumes
from skeleton.ik.spine_assist import ASSIST_HALF_LIFE, assist_reach, assist_toward, firmness, near_limits
from skeleton.ik.two_bone_arm import HALF_LIFE, reach

BREATH, GAZE, REACH, SELF_AVOIDANCE = 1, 2, 4, 8  # the parts of `finish_poses`


@inlined
def _target(places: Placement, view: Viewpoint, hand: Record) -> Vec:
    return aimed_at(places.position, places.focus_height, view, hand["aim"]) if hand["aim"][3] != NO_AIM else ZERO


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
    """Breathe, look, reach and keep the arms out of the body, as far as `parts` says. Then place every bone."""
    looking, reaching, assisting = gaze_pace(dt), ease(HALF_LIFE, dt), ease(ASSIST_HALF_LIFE, dt)
    for row in rows:
        model, state, view = places.model[row], buffers.bearings[row], viewpoint(places, row)
        body, offsets = bodies.physiques[model], bodies.offsets[model]
        pose, rotations, positions = posture.pose[row], posture.rotations[row], posture.positions[row]
        if parts & BREATH and attention.breath[row] != 0.0:
            breathe(pose, attention.breath[row] + 0.0)

        place(pose, offsets, body, rotations, positions, HIPS, LEFT_EYE)
        if parts & GAZE:
            point = attention.gaze_point[row, 0], attention.gaze_point[row, 1], attention.gaze_point[row, 2]
            # From level with the eyes, but above the neck: that stays put as the head turns.
            eyes = add(get_vec(positions, HEAD), rotate(rotation_of(rotations, HEAD), (0.0, body["eye_level"], 0.0)))
            ask = attention.gaze_weight[row] + 0.0, attention.head_share[row] + 0.0, body["eye_share"]
            nod, shake, tilt = scale(get_vec(attention.head_motion, row), math.pi / 180.0)
            sight, chest = sub(in_body(view, point), eyes), rotation_of(rotations, UPPER_CHEST)
            turn_head(state["gaze"], pose, chest, sight, ask, vec(state["accent"]), (nod, shake, -tilt), looking)
            place(pose, offsets, body, rotations, positions, SPINE, LEFT_EYE)
        hands = buffers.hands[row]
        if parts & REACH and (state["strained"] or near_limits(hands[0]) or near_limits(hands[1])):
            targets = _target(places, view, hands[0]), _target(places, view, hands[1])
            firm = firmness(hands[0], hands[0]["aim"][3] != NO_AIM), firmness(hands[1], hands[1]["aim"][3] != NO_AIM)
            twisted = state["lean"]["twist"][0] + state["gaze"]["spine_yaw"][0]
            goal = assist_toward(bodies.arms[model], rotations, positions, targets, firm, twisted)
            state["strained"] = assist_reach(state["strain"], pose, rotations, goal, assisting)
            if state["strained"]:
                place(pose, offsets, body, rotations, positions, SPINE, LEFT_EYE)
        if parts & (GAZE | REACH):  # either may have moved the head
            yaw, pitch = turn_eyes(state["gaze"], pose, rotation_of(rotations, HEAD), body["eye_range"])
            posture.eye_angles[row, 0], posture.eye_angles[row, 1] = math.degrees(yaw), math.degrees(pitch)

        unturn = inverse(rotation_of(rotations, UPPER_CHEST))
        for side in range(2):
            hand = hands[side]
            on = hand["aim"][3] != NO_AIM
            if parts & REACH and (on or hand["weight"][0] != 0.0):
                spot = _target(places, view, hand)
                target = mirror(rotate(unturn, sub(spot, get_vec(positions, UPPER_CHEST))), side)
                palm = mirror(rotate(unturn, direction_in_body(view, vec(hand["palm"]))), side)
                fingers = mirror(rotate(unturn, direction_in_body(view, vec(hand["fingers"]))), side)
                reach(hand, bodies.arms[model, side], pose, side, (spot, target, palm, fingers), on, reaching)
        place(pose, offsets, body, rotations, positions, LEFT_EYE, HAND[1] + 1)
        shapes = volumes(body, rotations, positions)
        for side in range(2):
            if parts & SELF_AVOIDANCE and keep_clear(hands[side], body, shapes, pose, rotations, positions, side, dt):
                place(pose, offsets, body, rotations, positions, UPPER_ARM[side], HAND[side] + 1)
        place_fingers(pose, body, rotations, positions)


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
