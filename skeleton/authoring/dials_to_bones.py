"""Dials to bones: the kernel that spreads a bend along the spine, stands the legs and builds the arms."""

import math

from altiverse_kernels.jit import helper, kernel
from skeleton.authoring.dials import (
    ARMS,
    CROUCH,
    ELBOW,
    FINGERS,
    FLEX,
    HEAD_ANGLES,
    HEEL,
    HIP_ANGLES,
    HOP,
    HUNCH,
    JUT,
    KNEE_OUT,
    LEGS,
    ROLL,
    SHRUG,
    SPINE_ANGLES,
    STEP,
    SWAY_X,
    SWAY_Z,
    SWING_Y,
    SWING_Z,
    TILT,
    TOE_OUT,
    TWIST,
    Placed,
)
from skeleton.core.humanoid import HAND, HEAD, HIPS, NECK, PARENT, SHIFT, SHOULDER, SPINE, UPPER_LEG, Doubles, Floats
from skeleton.core.maths import (
    Quat,
    Vec,
    X,
    Y,
    Z,
    about,
    add,
    between,
    cross,
    frame,
    get_quat,
    get_vec,
    inverse,
    length,
    middle_joint,
    multiply,
    nlerp,
    normalised,
    rotate,
    set_quat,
    set_vec,
    smoothstep,
    sub,
    unit,
)

# An upper arm's swing is measured from the middle of its range, so that no human pose is near the singularity.
MID_ARM = multiply(about(Y, math.radians(-40)), about(Z, math.radians(-20)))
_SPINE_SHARES = (0.3, 0.38, 0.32)
_STANDING_REACH = 0.998  # of a leg's length: the knees are never locked
# The rig has no twist bones, so a twist is shared out to spare the skin at any one joint.
_FOREARM_TWIST, _COLLAR_ROLL = 0.45, 0.15


@helper
def flip_vec(v: Vec, sign: float) -> Vec:
    """Mirrored where `sign` is -1, which is how a right limb is worked as a left one."""
    return v[0] * sign, v[1], v[2]


@helper
def flip_quat(q: Quat, sign: float) -> Quat:
    return q[0], q[1] * sign, q[2] * sign, q[3]


@helper
def anatomical(bend: float, twist: float, lean: float) -> Quat:
    """Forward, turning left, leaning left."""
    return multiply(about(Y, twist), multiply(about(X, bend), about(Z, -lean)))


@helper
def arm_rotations(joints: Doubles, shrug: float, hunch: float) -> tuple[Quat, Quat, Quat, Quat]:
    """A left collarbone, upper arm, forearm and hand, relative to the chest. The collarbone follows the reach."""
    angle = math.sqrt(joints[SWING_Y] * joints[SWING_Y] + joints[SWING_Z] * joints[SWING_Z] + 1e-18)
    swing = about((0.0, joints[SWING_Y] / angle, joints[SWING_Z] / angle), angle)
    upper = multiply(MID_ARM, multiply(swing, about(X, joints[ROLL])))
    lower = multiply(upper, about(Y, -joints[ELBOW]))
    wrist = multiply(about(X, joints[TWIST]), multiply(about(Z, -joints[FLEX]), about(Y, -joints[TILT])))
    along = rotate(upper, X)
    lift = shrug + 0.42 * smoothstep(-0.45, 1.0, along[1])
    forward = hunch + 0.26 * smoothstep(0.1, 1.1, along[2] - 0.6 * along[0]) - 0.15 * smoothstep(-0.1, -0.8, along[2])
    return multiply(about(Y, -forward), about(Z, lift - 0.05)), upper, lower, multiply(lower, wrist)


@kernel
def assemble(rest: Floats, dials: Doubles, placed: Placed) -> None:
    """Fill `placed` from `dials` (frames, DIALS) for a rig whose joints are at `rest` (55, 3)."""
    for index in range(len(dials)):
        row, pose = dials[index], placed.poses[index]
        rotations, positions = placed.rotations[index], placed.positions[index]
        _trunk(row, pose)
        hips = get_quat(pose, HIPS)
        pelvis = _pelvis(rest, row, hips)
        for side in range(2):
            _leg(rest, row, side, pelvis, hips, pose)
            _arm(rest, row, side, pose)
        set_quat(rotations, HIPS, hips)
        set_vec(positions, HIPS, pelvis)
        for axis in range(3):
            pose[axis, SHIFT] = (pelvis[axis] - rest[HIPS, axis]) / rest[HIPS, 1]
        for bone in range(1, HAND[1] + 1):
            parent = PARENT[bone] + 0
            above = get_quat(rotations, parent)
            set_quat(rotations, bone, multiply(above, get_quat(pose, bone)))
            offset = sub(get_vec(rest, bone), get_vec(rest, parent))
            set_vec(positions, bone, add(get_vec(positions, parent), rotate(above, offset)))


@helper
def _share(row: Doubles, first: int, share: float, extra_bend: float) -> Quat:
    return anatomical(row[first] * share + extra_bend, row[first + 1] * share, row[first + 2] * share)


@helper
def _trunk(row: Doubles, pose: Floats) -> None:
    for bone in range(HEAD + 1):
        first, share, jut = HIP_ANGLES, 1.0, 0.0
        if bone == HEAD:
            first, share, jut = HEAD_ANGLES, 0.6, -row[JUT]
        elif bone == NECK:
            first, share, jut = HEAD_ANGLES, 0.4, row[JUT]
        elif bone != HIPS:
            first, share = SPINE_ANGLES, _SPINE_SHARES[bone - SPINE]
        set_quat(pose, bone, _share(row, first, share, jut))


@helper
def _ankle(rest: Floats, row: Doubles, side: int) -> tuple[Vec, Quat]:
    """Where an ankle is and how its foot lies, as it rolls onto the ball or rocks back on the heel."""
    sign, leg, foot = 1.0 - 2.0 * side, LEGS[side], UPPER_LEG[side] + 2
    ankle = flip_vec(get_vec(rest, foot), sign)
    heel = row[leg + HEEL]
    pivot = sub(flip_vec(get_vec(rest, foot + 1), sign), ankle) if heel > 0.0 else (0.0, -ankle[1], -0.5 * ankle[1])
    yaw = about(Y, row[leg + TOE_OUT])
    lie = multiply(yaw, about(X, heel))
    step = (row[leg + STEP], max(row[leg + STEP + 1], 0.0) + max(row[HOP], 0.0), row[leg + STEP + 2])
    rolled = sub(rotate(yaw, pivot), rotate(lie, pivot))
    return flip_vec(add(ankle, add(step, rolled)), sign), flip_quat(lie, sign)


@helper
def _leg_bones(rest: Floats, side: int) -> tuple[Vec, Vec]:
    knee = get_vec(rest, UPPER_LEG[side] + 1)
    return sub(knee, get_vec(rest, UPPER_LEG[side])), sub(get_vec(rest, UPPER_LEG[side] + 2), knee)


@helper
def _pelvis(rest: Floats, row: Doubles, hips: Quat) -> Vec:
    """As high as the standing legs allow, less the crouch."""
    x, z, height = rest[HIPS, 0] + row[SWAY_X], rest[HIPS, 2] + row[SWAY_Z], 1e9
    for side in range(2):
        thigh, shin = _leg_bones(rest, side)
        reach = min(_STANDING_REACH * (length(thigh) + length(shin)), length(add(thigh, shin)))
        socket = add((x, 0.0, z), rotate(hips, sub(get_vec(rest, UPPER_LEG[side]), get_vec(rest, HIPS))))
        gap = sub(socket, _ankle(rest, row, side)[0])
        raised = 3.0 * max(row[LEGS[side] + STEP + 1], 0.0)  # a foot in the air does not hold the pelvis down
        upright = math.sqrt(max(reach * reach - gap[0] * gap[0] - gap[2] * gap[2], 0.04 * reach * reach))
        height = min(height, upright - gap[1] + raised)
    return x, max(height - max(row[CROUCH], 0.0), 0.15 * rest[HIPS, 1]), z


@helper
def _leg(rest: Floats, row: Doubles, side: int, pelvis: Vec, hips: Quat, pose: Floats) -> None:
    sign, leg, bone = 1.0 - 2.0 * side, LEGS[side], UPPER_LEG[side]
    thigh, shin = _leg_bones(rest, side)
    socket = add(pelvis, rotate(hips, sub(get_vec(rest, bone), get_vec(rest, HIPS))))
    ankle, foot = _ankle(rest, row, side)
    across = rotate(about(Y, sign * (0.8 * row[leg + TOE_OUT] + row[leg + KNEE_OUT])), X)
    line = sub(ankle, socket)
    pole = cross(line, across)
    knee = middle_joint(socket, ankle, length(thigh), length(shin), pole)
    hinge = cross(pole, line)
    upper = multiply(frame(sub(knee, socket), hinge), inverse(frame(thigh, X)))
    lower = multiply(frame(sub(ankle, knee), hinge), inverse(frame(shin, X)))
    lifted = row[leg + STEP + 1] / rest[HIPS, 1]
    foot = nlerp(foot, multiply(lower, about(X, row[leg + HEEL])), smoothstep(0.03, 0.3, lifted))
    grounded = smoothstep(0.04, 0.0, lifted + max(row[HOP], 0.0) / rest[HIPS, 1])
    set_quat(pose, bone, multiply(inverse(hips), upper))
    set_quat(pose, bone + 1, multiply(inverse(upper), lower))
    set_quat(pose, bone + 2, multiply(inverse(lower), foot))
    set_quat(pose, bone + 3, about(X, -max(row[leg + HEEL], 0.0) * grounded))


@helper
def _arm(rest: Floats, row: Doubles, side: int, pose: Floats) -> None:
    sign, arm, bone = 1.0 - 2.0 * side, ARMS[side], SHOULDER[side]
    collar, upper, lower, hand = arm_rotations(row[arm:], row[arm + SHRUG], row[arm + HUNCH])
    along = (X, X, X)
    for link in range(3):
        along = (
            along[1],
            along[2],
            unit(flip_vec(sub(get_vec(rest, bone + link + 1), get_vec(rest, bone + link)), sign)),
        )
    collar = multiply(collar, about(along[0], _COLLAR_ROLL * (row[arm + ROLL] + 0.7)))
    upper = multiply(upper, between(along[1], X))
    lower = multiply(multiply(lower, about(X, _FOREARM_TWIST * row[arm + TWIST])), between(along[2], X))
    set_quat(pose, bone, flip_quat(collar, sign))
    set_quat(pose, bone + 1, flip_quat(multiply(inverse(collar), upper), sign))
    set_quat(pose, bone + 2, flip_quat(multiply(inverse(upper), lower), sign))
    set_quat(pose, bone + 3, flip_quat(multiply(inverse(lower), hand), sign))
    for finger in range(15):
        first = arm + FINGERS + 4 * finger
        rotation = normalised((row[first], row[first + 1], row[first + 2], row[first + 3]))
        set_quat(pose, HAND[1] + 1 + 15 * side + finger, flip_quat(rotation, sign))
