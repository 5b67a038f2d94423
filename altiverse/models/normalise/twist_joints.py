"""Finding a rig's twist bones, the limb that each lies on, and how far along it."""

import re
from typing import NamedTuple

import numpy as np

from altiverse.models.normalise.armature import Armature
from skeleton.core.humanoid import BONE, BONES
from skeleton.retarget.matrices import size
from skeleton.twist_bones import LIMB_ENDS, UPPER_LIMBS

_NAME = re.compile(r"[Tt]wist|TWIST|Roll|(?<![a-zA-Z])(roll|ROLL)")


class TwistJoint(NamedTuple):
    bone: int
    share: float  # of the roll from the bone's start to its end


def find_twists(armature: Armature) -> dict[int, TwistJoint]:
    """By node. A limb's own bone is among them where it has a part of the flesh, and twist bones the rest."""
    if armature.declared.exported:
        bones = {node: BONE[bone] for bone, node in armature.bones.items()}
        return {
            node: TwistJoint(bone, float(np.clip(share, 0, 1)))
            for node, share in armature.declared.twists.items()
            if (bone := bones.get(armature.scene.parents[node], -1)) in LIMB_ENDS
        }
    tree, joints = armature.tree, armature.mapping.joints
    limbs = {
        bone: (joints[BONES[bone]], joints[BONES[end]])
        for bone, end in LIMB_ENDS.items()
        if BONES[end] in joints and tree.gap(joints[BONES[bone]], joints[BONES[end]]) > 0
    }

    def place(joint: int, bone: int) -> tuple[float, float]:
        """How far along the limb its flesh is, and how far away, in the limb's lengths."""
        start, end = tree.positions[list(limbs[bone])]
        along = float(np.clip((tree.centres[joint] - start) @ (end - start) / size(end - start) ** 2, 0, 1))
        return along, size(start + (end - start) * along - tree.centres[joint]) / size(end - start)

    # Rigify's split a limb in two, and have no name to tell them by.
    splitting = {
        joint: bone
        for bone, (start, end) in limbs.items()
        if start in (line := tree.ancestors(end))
        for joint in line[: line.index(start)]
    }
    found: dict[int, dict[int, float]] = {}
    for joint in sorted(set(np.flatnonzero(tree.flesh).tolist()) - set(joints.values())):
        named = _NAME.search(tree.names[joint]) and tree.meanings[joint].role not in ("neck", "spine", "foot", "toes")
        if limbs and (named or joint in splitting) and armature.nodes[joint] not in armature.declared.swings:
            # By place, since 3ds Max hangs them beside their limb and not from it.
            bone = splitting.get(joint) or min(limbs, key=lambda bone: place(joint, bone)[1])
            along, away = place(joint, bone)
            if away < 0.25:
                found.setdefault(bone, {})[joint] = along
    twists: dict[int, TwistJoint] = {}
    for bone, places in found.items():
        if tree.flesh[own := limbs[bone][0]] > 0:
            places[own] = place(own, bone)[0]
        last = max(*places.values(), 0.5) if bone in UPPER_LIMBS else 1.0  # what meets a hinge must turn with it
        twists |= {armature.nodes[joint]: TwistJoint(bone, along / last) for joint, along in places.items()}
    return twists
