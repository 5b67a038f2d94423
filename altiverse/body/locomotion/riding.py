"""Keeps the feet where they are on a platform that moves."""

import math

from altiverse.state.motion.platforms import moved_by
from altiverse_kernels.jit import kernel
from skeleton.core.humanoid import Doubles, Ints
from skeleton.gait.trajectory import Records


@kernel
def carry_feet(feet: Records, carriers: Ints, changes: Doubles) -> None:
    """Move each row's feet by the matrix that `carriers` names. They are in floor space, whose x is the game's -x."""
    for row in range(len(carriers)):
        for side in range(2 if carriers[row] >= 0 else 0):
            foot, change = feet[row, side], changes[carriers[row]]
            (x, y, z), turn = moved_by(change, -foot.x, foot.y, foot.z), math.atan2(change[2, 0], change[2, 2])
            dx, dy, dz = -x - foot.x, y - foot.y, z - foot.z
            foot.x, foot.from_x, foot.to_x, foot.ground_x = -x, foot.from_x + dx, foot.to_x + dx, foot.ground_x + dx
            foot.y, foot.from_y, foot.to_y, foot.ground = y, foot.from_y + dy, foot.to_y + dy, foot.ground + dy
            foot.z, foot.from_z, foot.to_z, foot.ground_z = z, foot.from_z + dz, foot.to_z + dz, foot.ground_z + dz
            foot.yaw, foot.from_yaw, foot.to_yaw = foot.yaw - turn, foot.from_yaw - turn, foot.to_yaw - turn
            along = dx * math.sin(foot.fence_yaw) + dz * math.cos(foot.fence_yaw)
            foot.fence_least, foot.fence_most = foot.fence_least + along, foot.fence_most + along
            foot.probed_at += dy
            for knot in range(len(foot.arc)):
                foot.arc[knot] += dy
