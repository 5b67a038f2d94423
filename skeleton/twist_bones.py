"""Twist bones, which spread a limb's roll along its length so that the skin does not pinch at one joint."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from altiverse_kernels.jit import inlined, kernel
from skeleton.core.humanoid import FOOT, HAND, LOWER_ARM, LOWER_LEG, PARENT, UPPER_ARM, UPPER_LEG, Floats, Ints
from skeleton.core.kinematics import rotation_of
from skeleton.core.maths import Quat, Vec, X, Y, Z, about, dot, get_vec, inverse, multiply, rotate, sub, unit

UPPER_LIMBS, LOWER_LIMBS = (*UPPER_ARM, *UPPER_LEG), (*LOWER_ARM, *LOWER_LEG)
LIMB_ENDS = dict(zip((*UPPER_LIMBS, *LOWER_LIMBS), (*LOWER_LIMBS, *HAND, *FOOT), strict=True))


class Twists(NamedTuple):
    """A row for each twist joint. It goes with its bone, and rolls about it."""

    bones: Ints
    ends: Ints  # the next bone of the limb
    gains: Floats  # (joints, 2) how much of its bone's roll, and of that one's, it adds

    @classmethod
    def along(cls, joints: Sequence[tuple[int, float]]) -> "Twists":
        """From each one's bone, and its share of the roll between the limb's two joints.

        An elbow or a knee is a hinge: a roll there is the lower limb's own, and the upper takes none of it.
        """
        return cls(
            np.array([bone for bone, _ in joints], np.int32),
            np.array([LIMB_ENDS[bone] for bone, _ in joints], np.int32),
            np.array([(share - 1, share * (bone in LOWER_LIMBS)) for bone, share in joints], np.float32).reshape(-1, 2),
        )


@inlined
def _roll(q: Quat, axis: Vec) -> float:
    """About `axis`. It fades toward half a turn of roll or of swing, where it would jump."""
    sine, cosine = dot((q[0], q[1], q[2]), axis) * math.copysign(1.0, q[3]), abs(q[3])
    angle = 2.0 * math.atan2(abs(sine), cosine)
    return math.copysign(min(angle, 4.0 * (math.pi - angle)), sine) * min(10.0 * (sine * sine + cosine * cosine), 1.0)


@inlined
def twist_turn(twists: Twists, joint: int, rest: Floats, own: Quat, next_one: Quat) -> Quat:
    """Relative to its bone, given that bone's rotation and the next one's, each relative to its parent."""
    axis = unit(sub(get_vec(rest, twists.ends[joint]), get_vec(rest, twists.bones[joint])))
    return about(axis, twists.gains[joint, 0] * _roll(own, axis) + twists.gains[joint, 1] * _roll(next_one, axis))


@kernel
def skin_twists(
    rows: Ints, rotations: Floats, rest: Floats, twists: Twists, first: int, out: Floats, stride: int
) -> None:
    """Write the matrices from joint `first` on, in the flat array `out`, from those of the bones that are there."""
    for index, row in enumerate(rows):
        placed = rotations[row]
        for joint, bone in enumerate(twists.bones):
            turned = rotation_of(placed, bone)
            own = multiply(inverse(rotation_of(placed, PARENT[bone])), turned)
            next_one = multiply(inverse(turned), rotation_of(placed, twists.ends[joint]))
            turn, pivot = twist_turn(twists, joint, rest, own, next_one), get_vec(rest, bone)
            x, y, z, shift = rotate(turn, X), rotate(turn, Y), rotate(turn, Z), sub(pivot, rotate(turn, pivot))
            for line in range(0, 12, 4):
                source, at = index * stride + 12 * bone + line, index * stride + 12 * (first + joint) + line
                v = out[source] + 0.0, out[source + 1] + 0.0, out[source + 2] + 0.0
                out[at], out[at + 1], out[at + 2] = dot(v, x), dot(v, y), dot(v, z)
                out[at + 3] = dot(v, shift) + out[source + 3]
