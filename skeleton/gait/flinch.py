"""How a body gives under a blow. Each part is a damped spring in closed form, which the blow sets moving."""

import math

import numpy as np

from altiverse_kernels.jit import helper
from skeleton.core import humanoid as bones
from skeleton.core.easing import soft_limit
from skeleton.core.humanoid import BONE, SHIFT, Doubles, Floats
from skeleton.core.maths import Vec
from skeleton.ik.look_at import bend

# A lane, and the seconds in which it reaches its furthest. What is struck goes at once, and the rest follows.
_PARTS = {
    "shift": (SHIFT, 0.09),
    "sag": (SHIFT, 0.22),
    "hips": (bones.HIPS, 0.1),
    "spine": (bones.SPINE, 0.13),
    "chest": (bones.CHEST, 0.1),
    "curl": (bones.CHEST, 0.3),
    "upper_chest": (bones.UPPER_CHEST, 0.08),
    "neck": (bones.NECK, 0.09),
    "head": (bones.HEAD, 0.07),
    "head_follows": (bones.HEAD, 0.2),
    **{f"shoulder{side}": (bones.SHOULDER[side], 0.15) for side in range(2)},
    **{f"arm{side}": (bones.UPPER_ARM[side], 0.13) for side in range(2)},
    **{f"balance{side}": (bones.UPPER_ARM[side], 0.24 + 0.05 * side) for side in range(2)},
    **{f"elbow{side}": (bones.LOWER_ARM[side], 0.26 - 0.05 * side) for side in range(2)},
}
PARTS = len(_PARTS)
_LANES = np.array([lane for lane, _ in _PARTS.values()])
_PEAKS = np.array([seconds for _, seconds in _PARTS.values()])
_LEGS = range(bones.UPPER_LEG[0], bones.TOES[1] + 1)
LASTS = 3.0  # seconds after which nothing is left to see


def kicks(bone: int, push: Vec, force: float, upright: bool) -> Doubles:
    """(PARTS, 3) how far each part goes for a blow along the unit vector `push`, in body space.

    A bone's is a rotation vector, and the hips' shift is in hip heights. The hips of one who is not `upright` stay put.
    """
    x, y, z = push
    tip, along, up = np.array([z, 0.0, -x]), np.array([x, 0.0, z]), np.array([0.0, 1.0, 0.0])
    nod, name = np.array([1.0, 0.0, 0.0]), bones.BONES[bone]
    side = int(name.startswith("right"))
    twist = -up * z * (1 - 2 * side)
    parts = {part: np.zeros(3) for part in _PARTS}
    if bone in bones.subtree("neck"):
        lash = tip - y * nod + 0.7 * x * up
        trunk, parts["neck"], parts["head"], parts["shift"] = 0.15 * tip, 0.4 * lash, 0.45 * lash, 0.02 * along
    elif name.startswith(("left", "right")) and bone not in _LEGS:
        trunk = 0.08 * tip + 0.25 * twist
        parts[f"arm{side}"] -= 1.5 * tip
    elif bone in _LEGS:
        trunk, parts["hips"], parts["shift"] = -0.1 * tip, 0.3 * twist - 0.15 * tip, 0.06 * along - 0.1 * up
    elif bone in (BONE["hips"], BONE["spine"]):  # it folds round the blow
        trunk, parts["hips"], parts["shift"] = -0.24 * tip, -0.2 * tip, 0.14 * along - 0.04 * up
        parts["curl"], parts["sag"] = -0.3 * tip, 0.04 * along - 0.03 * up
    else:
        trunk, parts["shift"] = 0.2 * tip + 0.05 * twist, 0.04 * along
        parts["head"], parts["head_follows"] = -0.6 * tip, 0.25 * tip  # left behind, and then thrown after
    for part in ("spine", "chest", "upper_chest"):
        parts[part] = trunk - 0.1 * y * nod
    parts["curl"] += 0.16 * nod
    parts["sag"] -= up * (0.04 + 0.08 * max(-y, 0.0))
    for side, outward in enumerate((1.0, -1.0)):
        raised = np.array([0.0, 0.0, outward])
        parts[f"shoulder{side}"], parts[f"elbow{side}"] = 0.2 * raised, -1.1 * outward * up
        parts[f"arm{side}"] += 0.3 * tip
        parts[f"balance{side}"] = force * (0.6 * raised - (0.25 + 0.2 * side) * nod)
    for part in () if upright else ("shift", "sag", "hips"):
        parts[part] = np.zeros(3)
    return np.array([part * force**0.6 for part in parts.values()])


def strike(springs: Doubles, age: float, furthest: Doubles) -> None:
    """Move `springs` (2, PARTS, 3) on by `age` seconds and add a blow. At t, a part is at (a + b t) / exp(t / peak)."""
    peaks = _PEAKS[:, None]
    springs[0] += springs[1] * age
    springs *= np.exp(-age / peaks)
    springs[1] += furthest * math.e / peaks


@helper
def flinch(pose: Floats, springs: Doubles, age: float) -> None:
    for part in range(PARTS):
        left, lane = math.exp(-age / _PEAKS[part]), _LANES[part]
        most = 0.16 if lane == SHIFT else 0.4 if lane <= bones.UPPER_CHEST else 0.6 if lane <= bones.HEAD else 1.3
        x = soft_limit((springs[0, part, 0] + springs[1, part, 0] * age) * left, most)
        y = soft_limit((springs[0, part, 1] + springs[1, part, 1] * age) * left, most)
        z = soft_limit((springs[0, part, 2] + springs[1, part, 2] * age) * left, most)
        if lane == SHIFT:
            pose[0, SHIFT] += x
            pose[1, SHIFT] += y
            pose[2, SHIFT] += z
        else:
            bend(pose, lane, x, y, z)
