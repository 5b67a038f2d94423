"""Hair and cloth, as VRM defines spring bones, and the constrained joints among them.

VRM's update depends on the frame rate, so here it runs on a fixed grid of world time, with the bones that the chains
hang from interpolated between frames. What is drawn is interpolated between the last two steps in turn.
The space is right-handed and at the model's own scale, with y up.
"""

import math
from typing import NamedTuple

import numpy as np

from altiverse_kernels.jit import helper
from skeleton.constraints import AIM, FREE, aimed_turn, copied_turn
from skeleton.core.easing import QUATERNION, VECTOR, Record, Records, put, quat, vec
from skeleton.core.humanoid import BONE_COUNT, Flags, Floats, Ints
from skeleton.core.kinematics import Placement, rotation_of
from skeleton.core.maths import (
    IDENTITY,
    ZERO,
    Quat,
    Vec,
    X,
    Y,
    Z,
    add,
    between,
    clamp,
    dot,
    get_vec,
    inverse,
    length,
    mix,
    multiply,
    nlerp,
    rotate,
    scale,
    sub,
    unit,
)

RATE = 60.0
_LONGEST_STEP = 0.25  # seconds; after a longer one, or a teleport, the chains are carried along as they were
_FASTEST = 20.0  # metres a second, beyond which the body has been teleported

OUTSIDE, INSIDE, PLANE = range(3)  # the kinds of collider
WORLD, ROOT = -2, -1

# One for each of the 55 bones, then for each spring joint, then for WORLD and ROOT. A point p of the mesh is at
# `turn` p + `origin`. A spring joint's tails are in the space of its centre.
JOINT = np.dtype(
    [
        ("turn", *QUATERNION),
        ("origin", *VECTOR),
        ("tail", *VECTOR),
        ("last_tail", *VECTOR),
        ("swing", *QUATERNION),  # from its parent
        ("last_swing", *QUATERNION),
    ],
    align=True,
)


class Chains(NamedTuple):
    """A model's spring joints, in the T-pose. Joint 55 + i is row i."""

    parents: Ints
    heads: Floats
    tails: Floats
    forces: Floats  # (joints, 3) stiffness, drag, radius
    gravity: Floats
    anchors: Ints  # the humanoid bones that anything here depends on, and perhaps ROOT
    collider_joints: Ints
    colliders: Floats  # (colliders, 7) a capsule's two ends, then its radius
    collides: Flags  # (joints, colliders)
    placed: np.ndarray  # (colliders, 2, 3) room for their ends in this step
    collider_kinds: Ints  # a plane has a point and that point plus its normal as its ends
    centres: Ints  # the joint whose motion each does not feel, or WORLD
    links: Ints  # (joints, 3) a constraint's kind, its source, and the source's parent
    rules: Floats  # (joints, 8) its weight, its axis, and then its frame or the point that it aims at


def at_rest(*shape: int) -> Records:
    joints = np.zeros(shape, JOINT)
    for field in ("turn", "swing", "last_swing"):
        joints[field] = IDENTITY
    return joints


@helper
def _set_turn(field: np.ndarray, q: Quat) -> None:
    field[0], field[1], field[2], field[3] = q


@helper
def _carry(joint: Record, point: Vec) -> Vec:
    return add(rotate(quat(joint["turn"]), point), vec(joint["origin"]))


@helper
def _local(joint: Record, point: Vec) -> Vec:
    return rotate(inverse(quat(joint["turn"])), sub(point, vec(joint["origin"])))


@helper
def _constrained(chains: Chains, joints: Records, index: int) -> Quat:
    kind, source, rule = chains.links[index, 0], joints[chains.links[index, 1]], chains.rules[index]
    weight, axis = rule[0] + 0.0, (rule[1] + 0.0, rule[2] + 0.0, rule[3] + 0.0)
    last = rule[4] + 0.0, rule[5] + 0.0, rule[6] + 0.0, rule[7] + 0.0
    if kind == AIM:
        parent = joints[chains.parents[index]]
        toward = sub(_carry(source, (last[0], last[1], last[2])), _carry(parent, get_vec(chains.heads, index)))
        return aimed_turn(quat(parent["turn"]), axis, toward, weight)
    turned = multiply(inverse(quat(joints[chains.links[index, 2]]["turn"])), quat(source["turn"]))
    return copied_turn(kind, turned, last, axis, weight)


@helper
def _push(chains: Chains, collider: int, tail: Vec, radius: float) -> Vec:
    """How far a collider moves a tail."""
    start, kind, size = vec(chains.placed[collider, 0]), chains.collider_kinds[collider], chains.colliders[collider, 6]
    axis, away = sub(vec(chains.placed[collider, 1]), start), sub(tail, start)
    if kind == PLANE:
        return scale(axis, max(radius - dot(away, axis), 0.0))
    away = sub(away, scale(axis, clamp(dot(away, axis) / (dot(axis, axis) + 1e-12), 0.0, 1.0)))
    if kind == INSIDE:
        return scale(unit(away), min(size - radius - length(away), 0.0))
    clearance = radius + size
    return scale(unit(away), clearance - length(away)) if dot(away, away) < clearance * clearance else ZERO


@helper
def _hang(joint: Record, parent: Record, head: Vec, swing: Quat) -> None:
    turned = multiply(quat(parent["turn"]), swing)
    _set_turn(joint["turn"], turned)
    put(joint["origin"], sub(_carry(parent, head), rotate(turned, head)))


@helper
def _step(chains: Chains, joints: Records) -> None:
    colliders, placed = chains.colliders, chains.placed
    for index in range(len(colliders)):
        owner = joints[chains.collider_joints[index]]
        for end in range(2):
            point = (
                colliders[index, 3 * end] + 0.0,
                colliders[index, 3 * end + 1] + 0.0,
                colliders[index, 3 * end + 2] + 0.0,
            )
            put(placed[index, end], _carry(owner, point))
    for index in range(len(chains.parents)):
        joint, parent = joints[BONE_COUNT + index], joints[chains.parents[index]]
        if chains.links[index, 0] != FREE:
            _hang(joint, parent, get_vec(chains.heads, index), _constrained(chains, joints, index))
            continue
        centre = joints[chains.centres[index]]
        stiffness, drag, radius = get_vec(chains.forces, index)
        bone = sub(get_vec(chains.tails, index), get_vec(chains.heads, index))
        head, tail, reach = (
            _carry(parent, get_vec(chains.heads, index)),
            _carry(centre, vec(joint["tail"])),
            length(bone),
        )
        pull = add(scale(rotate(quat(parent["turn"]), unit(bone)), stiffness), get_vec(chains.gravity, index))
        moved = add(
            add(tail, scale(sub(tail, _carry(centre, vec(joint["last_tail"]))), 1.0 - drag)), scale(pull, 1.0 / RATE)
        )
        moved = add(head, scale(unit(sub(moved, head)), reach))
        for other in range(len(colliders)):
            if chains.collides[index, other]:
                push = _push(chains, other, moved, radius)
                if dot(push, push) > 0.0:
                    moved = add(head, scale(unit(sub(add(moved, push), head)), reach))
        put(joint["last_tail"], vec(joint["tail"]))
        put(joint["tail"], _local(centre, moved))
        _set_turn(joint["last_swing"], quat(joint["swing"]))
        _set_turn(joint["swing"], between(unit(bone), unit(rotate(inverse(quat(parent["turn"])), sub(moved, head)))))
        _hang(joint, parent, get_vec(chains.heads, index), quat(joint["swing"]))


@helper
def swing_chains(
    chains: Chains, joints: Records, bones: tuple[Floats, Floats, Floats], root: Placement, then: float, now: float
) -> None:
    """Bring `joints` from the time `then` to `now`.

    `bones` is the rotations, positions and rest of the humanoid's. The rest has a last row of zeros, for ROOT.
    """
    rotations, positions, rest = bones
    carried = not 0.0 <= now - then <= _LONGEST_STEP
    for bone in chains.anchors:
        joint, turned, pivot = joints[bone], root[0], root[1]
        if bone != ROOT:
            turned = multiply(turned, rotation_of(rotations, bone))
            pivot = add(rotate(root[0], get_vec(positions, bone)), pivot)
        carried |= length(sub(pivot, _carry(joint, get_vec(rest, bone)))) > 0.3 + _FASTEST * (now - then)
        # The two ends of the frame, as a turn and a pivot, wait in the fields that only spring joints need.
        put(joint["last_tail"], _carry(joint, get_vec(rest, bone)))
        _set_turn(joint["last_swing"], quat(joint["turn"]))
        put(joint["tail"], pivot)
        _set_turn(joint["swing"], turned)
    last = math.floor(now * RATE + 1e-3)
    for tick in range(last + 1 if carried else math.floor(then * RATE + 1e-3) + 1, last + 2):
        share = min((tick / RATE - then) / (now - then), 1.0) if tick <= last else 1.0
        for bone in chains.anchors:
            joint = joints[bone]
            turned = nlerp(quat(joint["last_swing"]), quat(joint["swing"]), share)
            _set_turn(joint["turn"], turned)
            pivot = mix(vec(joint["last_tail"]), vec(joint["tail"]), share)
            put(joint["origin"], sub(pivot, rotate(turned, get_vec(rest, bone))))
        if tick <= last:
            _step(chains, joints)
    share = clamp(now * RATE - last, 0.0, 1.0)
    for index in range(len(chains.parents)):
        joint = joints[BONE_COUNT + index]
        swing = nlerp(quat(joint["last_swing"]), quat(joint["swing"]), share)
        if chains.links[index, 0] != FREE:
            swing = _constrained(chains, joints, index)
        _hang(joint, joints[chains.parents[index]], get_vec(chains.heads, index), swing)
        if carried:
            put(joint["tail"], _local(joints[chains.centres[index]], _carry(joint, get_vec(chains.tails, index))))
            put(joint["last_tail"], vec(joint["tail"]))


@helper
def skin_chains(joints: Records, size: float, out: Floats, start: int) -> None:
    """Write the spring joints' 3 × 4 matrices after the bones' own, scaled and with x flipped."""
    for index in range(BONE_COUNT, len(joints) + WORLD):
        turned, at = quat(joints[index]["turn"]), start + 12 * index
        columns = rotate(turned, X), rotate(turned, Y), rotate(turned, Z), vec(joints[index]["origin"])
        for column in range(4):
            x, y, z = scale(columns[column], size)
            out[at + column], out[at + 4 + column], out[at + 8 + column] = -x, y, z
