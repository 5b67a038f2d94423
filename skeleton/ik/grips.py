"""The shapes of a hand that reaches, points, aims or holds something."""

import numpy as np

from skeleton.authoring.hand_shapes import FINGER_BONES, fit_shape
from skeleton.authoring.vocabulary import ShapeName
from skeleton.core.humanoid import BONE, HAND, LANES, SIDES, Floats, rest_pose
from skeleton.core.rig import Rig

SHAPES: tuple[ShapeName, ...] = ("relaxed", "point", "hook", "grip")  # for each manner of reaching, then for holding

_FINGERS = [slice(first, first + FINGER_BONES) for first in (BONE[side + "ThumbMetacarpal"] for side in SIDES)]


def shape_poses(rig: Rig) -> Floats:
    """(shapes, 4, LANES), each with both hands in that shape."""
    poses = rest_pose(len(SHAPES))
    for side, fingers in enumerate(_FINGERS):
        sign = 1 - 2 * side
        joints = (rig.rest[fingers] - rig.rest[HAND[side]]).astype(float) * (sign, 1, 1)
        for pose, name in zip(poses, SHAPES, strict=True):
            pose[:, fingers] = (fit_shape(name, joints).rotations * (1, sign, sign, 1)).T
    return poses


def finger_mask(side: int) -> Floats:
    mask = np.zeros(LANES, np.float32)
    mask[_FINGERS[side]] = 1
    return mask
