"""How the trunk and the knees help: toward a target that an arm cannot reach alone, or that a gesture is meant for."""

import math

import numpy as np

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import GLIDE, Ease, Record, bearing, glide, soft_limit, turn, vec
from skeleton.core.humanoid import (
    CHEST,
    FOOT,
    HEAD,
    HIPS,
    LOWER_ARM,
    NECK,
    SHIFT,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    Floats,
)
from skeleton.core.kinematics import mirror, rotation_of
from skeleton.core.maths import ZERO, Vec, add, clamp, get_vec, length, lerp, rotate, scale, smoothstep, sub
from skeleton.ik.look_at import bend, facing_share

LEAN = np.dtype([("forward", *GLIDE), ("sideways", *GLIDE), ("twist", *GLIDE), ("drop", *GLIDE)], align=True)

Lean = tuple[float, float, float, float]  # radians about x and about z, the twist about y, and the drop in hip heights

_AT_HIPS = 0.6  # of a lean; the spine curves by the rest
_COMFORT = 0.93  # of the arm's length
_LOWEST = 0.3  # hip heights
_SINK = 0.1 * _AT_HIPS  # hip heights for each radian to the side: a tilted pelvis would lift a foot
_EFFORTS = 8


@inlined
def _counterweight(drop: float) -> float:
    """Hip heights that the pelvis moves back for each radian of lean. A squat sits back; a stretch hardly does."""
    return 0.05 + 0.3 * min(drop, 0.4)


@inlined
def _side_step(drop: float, legs: float) -> float:
    """Likewise for a lean to the side. Standing, the weight goes onto the nearer foot, which lengthens the reach."""
    return lerp(_counterweight(drop), -0.2, legs * smoothstep(0.4, 0.0, drop))


@helper
def lean_toward(
    body: Record, arm: Record, rotations: Floats, positions: Floats, side: int, target: Vec, legs: float, twists: bool
) -> Lean:
    """The least help that brings `target` within comfortable reach. `legs` is how far the knees are free to bend."""
    height, comfort = body["hip_height"], _COMFORT * (arm["upper"] + arm["lower"])
    hips, chest = get_vec(positions, HIPS), get_vec(positions, CHEST)
    socket = rotate(rotation_of(rotations, UPPER_CHEST), mirror(vec(arm["socket"]), side))
    socket = add(get_vec(positions, UPPER_CHEST), socket)
    level = (target[0] - chest[0], 0.0, target[2] - chest[2])
    short = length(sub(target, socket)) - comfort
    if short <= 0.0 and level[2] > 0.0 and mirror(level, side)[0] > -0.68 * level[2]:
        return 0.0, 0.0, 0.0, 0.0
    yaw = bearing(level[0], level[2])
    willing = facing_share(yaw) * smoothstep(0.0, 0.25 * height, length(level))
    # Across the body or behind the shoulder, the chest turns however near the target is.
    outward = yaw * (1 - 2 * side)
    twist = (min(outward + 0.6, 0.0) * 0.7 + max(outward - 1.7, 0.0) * 0.7) * (1 - 2 * side)
    twist = soft_limit(twist, 0.8) * willing

    # The most that the body would do for a target at this height and bearing.
    low = smoothstep(socket[1], 0.45 * height, target[1]) if socket[1] > 0.5 * height else 1.0
    bent = bearing(chest[2] - hips[2], chest[1] - hips[1])
    toward = scale(level, 1.0 / max(length(level), 0.25 * height))
    most = lerp(0.7, 1.4, low) * smoothstep(socket[1] + 1.3 * comfort, socket[1] + 0.3 * comfort, target[1])
    pitch = clamp(most * (toward[2] + 0.5 * low * (1.0 - length(toward))), -0.25, max(1.5 - bent, 0.0))
    roll = -toward[0] * min(most, 0.55)
    drop = 1.15 * (0.9 * height - target[1]) + max(0.53 * height, 1.15 * (body["shoulder_height"] - height)) - comfort
    drop = clamp(drop, 0.0, max(hips[1] - _LOWEST * height, 0.0))
    drop *= legs * low
    extra = soft_limit(twist - 0.4 * (1 - 2 * side) * max(math.cos(yaw), 0.0) * willing, 0.9) - twist if twists else 0.0

    effort, nearest, before = 0.0, 1e9, 1e9
    for step in range(_EFFORTS + 1):
        trial = step / _EFFORTS
        x, z = pitch * trial, roll * trial
        arm_root = rotate(turn(0.0, twist + extra * trial, 0.0), sub(socket, chest))
        arm_root = add(sub(chest, hips), rotate(turn(x * (1.0 - _AT_HIPS), 0.0, z * (1.0 - _AT_HIPS)), arm_root))
        arm_root = add(hips, rotate(turn(x * _AT_HIPS, 0.0, z * _AT_HIPS), arm_root))
        back, aside = _counterweight(drop * trial / height) * height, _side_step(drop * trial / height, legs) * height
        short = (
            length(sub(target, add(arm_root, (z * aside, -drop * trial - _SINK * height * abs(z), -x * back))))
            - comfort
        )
        if short <= 0.0:
            effort, nearest = max(trial + short / (before - short) / _EFFORTS, 0.0), 0.0
            break
        if short < nearest:
            effort, nearest = trial, short
        before = short
    # Nobody strains after what is plainly out of reach.
    effort *= lerp(1.0, 0.15, smoothstep(0.3 * height, height, nearest))
    return pitch * effort, roll * effort, twist + extra * effort, drop * effort / height


@inlined
def lean(state: Record, body: Record, pose: Floats, goal: Lean, legs: float, held: float, pace: Ease) -> float:
    """Ease toward a lean and apply it. The legs go through the floor if need be, for the gait's IK to bend.

    `held` is how far the head must keep still, and is returned with the lean's own share in it.
    """
    x, z = glide(state["forward"], goal[0], 2.0, pace), glide(state["sideways"], goal[1], 1.4, pace)
    twist, drop = glide(state["twist"], goal[2], 1.5, pace), glide(state["drop"], goal[3], 1.0, pace)
    if (x, z, twist) != ZERO:
        rest = (1.0 - _AT_HIPS) / 3.0
        for bone in range(SPINE, UPPER_CHEST + 1):
            bend(pose, bone, 0.0, twist / 3.0, 0.0)
            bend(pose, bone, x * rest, 0.0, z * rest)
        bend(pose, HIPS, x * _AT_HIPS, 0.0, z * _AT_HIPS)
        swing = (_counterweight(drop) + 0.055 * _AT_HIPS) / 0.86  # of the legs, which keeps the ankles where they were
        sway = (_side_step(drop, legs) + 0.055 * _AT_HIPS) / 0.86
        # The head rights itself. A cartoon's does so more, and then holds still, or it would be in the floor.
        if x != 0.0 or z != 0.0:
            huge = smoothstep(0.17, 0.28, body["skull_radii"][1] / body["hip_height"])
            for bone in (NECK, HEAD):
                bend(pose, bone, -x * lerp(0.15, 0.3, huge) * (1.0 - held), 0.0, -0.2 * z * (1.0 - held))
            held = max(held, huge * smoothstep(0.3, 0.9, x))
        for side in range(2):
            bend(pose, UPPER_LEG[side], -x * (_AT_HIPS + swing), 0.0, -z * (_AT_HIPS + sway))
            bend(pose, FOOT[side], x * swing, 0.0, z * sway)
            # An arm that hangs goes on hanging, with its hand toward the knee. One that is bent is busy.
            hangs, outward = smoothstep(0.82, 0.96, abs(pose[3, LOWER_ARM[side]] + 0.0)), 1.0 - 2.0 * side
            aside = 0.12 * outward * abs(x) - x * twist - 0.8 * (max(z, 0.0) if side else min(z, 0.0))
            bend(pose, UPPER_ARM[side], -0.62 * x * hangs, 0.0, aside * hangs)
            bend(pose, LOWER_ARM[side], 0.0, -0.95 * outward * max(x, 0.0) * hangs, 0.0)
    pose[0, SHIFT] += z * _side_step(drop, legs)
    pose[1, SHIFT] -= drop + _SINK * abs(z)
    pose[2, SHIFT] -= x * _counterweight(drop)
    return held
