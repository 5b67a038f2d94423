"""What a standing body may ask of its legs: to carry the pelvis elsewhere, and to stand a foot elsewhere."""

import numpy as np

from altiverse_kernels.jit import inlined
from skeleton.core.easing import VECTOR, Record, turn
from skeleton.core.humanoid import CHEST, HIPS, SHIFT, SPINE, Floats
from skeleton.core.lanes import anywhere
from skeleton.core.maths import get_quat, inverse, multiply, rotate, scale, set_quat

BALANCE = np.dtype(
    [
        ("shift", *VECTOR),  # of the pelvis, in hip heights and in body space
        ("turn", *VECTOR),  # of the pelvis, as a rotation vector. The spine turns back, so the chest faces as it did
        # Each foot's place from its usual one: x and z in hip heights, and a yaw. It gets there by a real step, and
        # would take another for each change, so switch these on and off and do not ease them.
        ("steps", "f8", (2, 3)),
    ]
)


@inlined
def ask_step(foot: Record, side: int, balance: Record, hip_height: float) -> None:
    foot.home_x += balance["steps"][side, 0] * hip_height
    foot.home_z += balance["steps"][side, 1] * hip_height
    foot.home_yaw += balance["steps"][side, 2]


@inlined
def move_pelvis(pose: Floats, balance: Record, share: float) -> None:
    """Of eight bodies. The legs are left to be bent to the feet."""
    for axis, shift in enumerate(balance.shift):
        pose[axis, SHIFT] += shift * share
    (x, y, z), pelvis = scale(balance.turn, share), get_quat(pose, HIPS)
    if anywhere(abs(x) + abs(y) + abs(z) > 0.0):
        set_quat(pose, HIPS, multiply(turn(x, y, z), pelvis))
        x, y, z = rotate(inverse(pelvis), (-0.5 * x, -0.5 * y, -0.5 * z))
        back = turn(x, y, z)
        for bone in (SPINE, CHEST):
            set_quat(pose, bone, multiply(back, get_quat(pose, bone)))
