"""From a pose to where its bones are, and on to the matrices that skin a mesh."""

import numpy as np

from altiverse_kernels.jit import inlined
from skeleton.core.easing import Record
from skeleton.core.humanoid import BONE_COUNT, HAND, HIPS, PARENT, SHIFT, Floats
from skeleton.core.lane_tables import load_four, store_four
from skeleton.core.maths import Quat, Vec, add, get_quat, get_vec, multiply, rotate, set_vec
from skeleton.core.simd import WIDTH, load, load_columns, store_columns

Placement = tuple[Quat, Vec]  # a bone's rotation and its joint's position, in body space
Root = tuple[float, float, float, Vec]  # the scale times the heading's sine and cosine, the scale, and the position

# The ten digits are placed eight at a time, in two runs that overlap. These are the first bone of each run.
DIGIT_RUNS = HAND[1] + 1, BONE_COUNT - 3 * WIDTH
_RIGHT_DIGITS = np.array([np.arange(WIDTH) >= 5, np.arange(WIDTH) >= 3], np.float32)


@inlined
def rotation_of(rotations: Floats, bone: int) -> Quat:
    """One row of an (n, 4) array."""
    return rotations[bone, 0] + 0.0, rotations[bone, 1] + 0.0, rotations[bone, 2] + 0.0, rotations[bone, 3] + 0.0


@inlined
def mirror(v: Vec, side: int) -> Vec:
    """Between the right side's space and the left's, for side 1, so that one solver serves both arms."""
    return v[0] * (1.0 - 2.0 * side), v[1], v[2]


@inlined
def mirror_turn(q: Quat, side: int) -> Quat:
    sign = 1.0 - 2.0 * side
    return q[0], q[1] * sign, q[2] * sign, q[3]


@inlined
def place(
    pose: Floats, offsets: Floats, body: Record, rotations: Floats, positions: Floats, first: int, end: int
) -> None:
    """Fill in `rotations` (55, 4) and `positions` (55, 3) for a run of bones whose parents are already placed."""
    turned, joint = get_quat(pose, HIPS), get_vec(offsets, HIPS)
    previous = -2
    for bone in range(first, end):
        parent = PARENT[bone]
        if parent < 0:
            height = body["hip_height"]
            joint = add(joint, (pose[0, SHIFT] * height, pose[1, SHIFT] * height, pose[2, SHIFT] * height))
        else:
            if parent != previous:  # along a chain, the parent is still in registers
                turned, joint = rotation_of(rotations, parent), get_vec(positions, parent)
            joint = add(joint, rotate(turned, get_vec(offsets, bone)))
            turned = multiply(turned, get_quat(pose, bone))
        rotations[bone, 0], rotations[bone, 1], rotations[bone, 2], rotations[bone, 3] = turned
        set_vec(positions, bone, joint)
        previous = bone


@inlined
def place_fingers(pose: Floats, body: Record, rotations: Floats, positions: Floats) -> None:
    """As `place`, for every bone of the fingers."""
    q, r = rotation_of(rotations, HAND[0]), rotation_of(rotations, HAND[1])
    p, s = get_vec(positions, HAND[0]), get_vec(positions, HAND[1])
    for run in range(2):
        first, right, offsets = DIGIT_RUNS[run], load(_RIGHT_DIGITS, (run, 0)), body["digits"]
        left = 1.0 - right
        turned = (
            q[0] * left + r[0] * right,
            q[1] * left + r[1] * right,
            q[2] * left + r[2] * right,
            q[3] * left + r[3] * right,
        )
        base = middle = tip = p[0] * left + s[0] * right, p[1] * left + s[1] * right, p[2] * left + s[2] * right
        x, y = load_columns(pose, (0, first), 3), load_columns(pose, (1, first), 3)
        z, w = load_columns(pose, (2, first), 3), load_columns(pose, (3, first), 3)
        for joint in range(3):
            offset = (
                load(offsets, (run, joint, 0, 0)),
                load(offsets, (run, joint, 1, 0)),
                load(offsets, (run, joint, 2, 0)),
            )
            base, middle, tip = middle, tip, add(tip, rotate(turned, offset))
            turned = multiply(turned, (x[joint], y[joint], z[joint], w[joint]))
            store_columns(rotations, (first + joint, 0), 12, turned)
        # A digit's nine coordinates, four at a time.
        store_columns(positions, (first, 0), 9, (base[0], base[1], base[2], middle[0]))
        store_columns(positions, (first, 4), 9, (middle[1], middle[2], tip[0], tip[1]))
        store_columns(positions, (first, 5), 9, (middle[2], tip[0], tip[1], tip[2]))


@inlined
def read_poses(poses: Record, pose: Floats, first: int, end: int) -> None:
    """Copy a run of lanes, whose length four divides, from eight rows into an array of `Wide`s."""
    for axis in range(4):
        for at in range(first, end, 4):
            pose[axis, at], pose[axis, at + 1], pose[axis, at + 2], pose[axis, at + 3] = load_four(poses, (axis, at))


@inlined
def write_poses(poses: Record, pose: Floats, first: int, end: int) -> None:
    for axis in range(4):
        for at in range(first, end, 4):
            store_four(poses, (axis, at), (pose[axis, at], pose[axis, at + 1], pose[axis, at + 2], pose[axis, at + 3]))


@inlined
def write_places(rows: tuple[Record, Record], rotations: Floats, positions: Floats, end: int) -> None:
    """Copy placed bones into eight rows' rotations and positions. It spoils the position of the bone `end`."""
    for bone in range(end):
        x, y, z = get_vec(positions, bone)
        store_four(rows[0], (bone, 0), rotation_of(rotations, bone))
        store_four(rows[1], (bone, 0), (x, y, z, z))


@inlined
def write_fingers(
    rows: tuple[Record, Record], pose: Floats, offsets: Floats, rotations: Floats, positions: Floats
) -> None:
    """Place the fingers of eight avatars, straight into their rows."""
    for digit in range(10):
        hand, first = HAND[0] if digit < 5 else HAND[1], HAND[1] + 1 + 3 * digit
        turned = rotation_of(rotations, hand)
        base = middle = tip = get_vec(positions, hand)
        for bone in range(first, first + 3):
            base, middle, tip = middle, tip, add(tip, rotate(turned, get_vec(offsets, bone)))
            turned = multiply(turned, get_quat(pose, bone))
            store_four(rows[0], (bone, 0), turned)
        store_four(rows[1], (first, 0), (base[0], base[1], base[2], middle[0]))
        store_four(rows[1], (first + 1, 1), (middle[1], middle[2], tip[0], tip[1]))
        rows[1][first + 2, 2] = tip[2]


@inlined
def skin(rotations: Floats, positions: Floats, rest: Floats, root: Root, out: Floats, start: int) -> None:
    """Write 55 matrices of 3 × 4 into the flat array `out`. They take the T-posed mesh to a left-handed world."""
    sine, cosine, size, origin = root
    for block in range(0, BONE_COUNT, WIDTH):
        bone = min(block, BONE_COUNT - WIDTH)
        x, y, z, w = load_columns(rotations, (bone, 0), 4)
        px, py, pz = load_columns(positions, (bone, 0), 3)
        rx, ry, rz = load_columns(rest, (bone, 0), 3)
        x2, y2, z2 = x + x, y + y, z + z
        a0, a1, a2 = 1.0 - y * y2 - z * z2, x * y2 - w * z2, x * z2 + w * y2
        b0, b1, b2 = x * y2 + w * z2, 1.0 - x * x2 - z * z2, y * z2 - w * x2
        c0, c1, c2 = x * z2 - w * y2, y * z2 + w * x2, 1.0 - x * x2 - y * y2
        a3, b3, c3 = (
            px - a0 * rx - a1 * ry - a2 * rz,
            py - b0 * rx - b1 * ry - b2 * rz,
            pz - c0 * rx - c1 * ry - c2 * rz,
        )
        across = c0 * sine - a0 * cosine, c1 * sine - a1 * cosine, c2 * sine - a2 * cosine
        along = a0 * sine + c0 * cosine, a1 * sine + c1 * cosine, a2 * sine + c2 * cosine
        at = start + 12 * bone
        store_columns(out, (at,), 12, (across[0], across[1], across[2], c3 * sine - a3 * cosine + origin[0]))
        store_columns(out, (at + 4,), 12, (b0 * size, b1 * size, b2 * size, b3 * size + origin[1]))
        store_columns(out, (at + 8,), 12, (along[0], along[1], along[2], a3 * sine + c3 * cosine + origin[2]))
