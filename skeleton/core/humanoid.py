"""The 55 VRM 1.0 humanoid bones, and how a pose of them is laid out.

Body space is glTF's: metres, y up, facing +z, the left hand at +x. At rest every bone has the identity rotation and
the body stands in a T-pose with its palms down and its soles on y = 0.

A pose is a float32 array of shape (4, LANES): the rows are x, y, z and w of each bone's rotation relative to its
parent, so that a loop over bones vectorises. The last lane, SHIFT, holds the hips' offset from rest in x, y and z,
measured in hip heights so that it suits any rig.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Flags = NDArray[np.bool_]

SIDES = ("left", "right")
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")


def _parents() -> dict[str, str | None]:
    parents: dict[str, str | None] = {"hips": None}

    def chain(parent: str, *names: str) -> None:
        for name in names:
            parents[name], parent = parent, name

    chain("hips", "spine", "chest", "upperChest", "neck", "head")
    for name in ("leftEye", "rightEye", "jaw"):
        chain("head", name)
    for side in SIDES:
        chain("hips", *(side + part for part in ("UpperLeg", "LowerLeg", "Foot", "Toes")))
    for side in SIDES:
        chain("upperChest", *(side + part for part in ("Shoulder", "UpperArm", "LowerArm", "Hand")))
    for side in SIDES:
        chain(side + "Hand", *(f"{side}Thumb{joint}" for joint in ("Metacarpal", "Proximal", "Distal")))
        for finger in FINGERS[1:]:
            chain(side + "Hand", *(side + finger + joint for joint in ("Proximal", "Intermediate", "Distal")))
    return parents


def _opposite(name: str) -> str:
    return "right" + name[4:] if name.startswith("left") else "left" + name[5:] if name.startswith("right") else name


_PARENT_NAMES = _parents()
BONES = tuple(_PARENT_NAMES)  # parents come before their children
BONE = {name: index for index, name in enumerate(BONES)}
BONE_COUNT = len(BONES)
PARENT = np.array([BONE[parent] if parent else -1 for parent in _PARENT_NAMES.values()], np.int32)
SHIFT = BONE_COUNT
LANES = BONE_COUNT + 1
OPPOSITE = np.array([*(BONE[_opposite(name)] for name in BONES), SHIFT], np.int32)

HIPS, SPINE, CHEST, UPPER_CHEST, NECK, HEAD, LEFT_EYE, RIGHT_EYE, JAW = range(9)
# Pairs are indexed by side: 0 is left, 1 is right.
UPPER_LEG, LOWER_LEG, FOOT, TOES, SHOULDER, UPPER_ARM, LOWER_ARM, HAND = (
    (BONE["left" + part], BONE["right" + part])
    for part in ("UpperLeg", "LowerLeg", "Foot", "Toes", "Shoulder", "UpperArm", "LowerArm", "Hand")
)


def rest_pose(*leading: int) -> Floats:
    """The T-pose, or an array of them of shape (*leading, 4, LANES)."""
    pose = np.zeros((*leading, 4, LANES), np.float32)
    pose[..., 3, :BONE_COUNT] = 1
    return pose


def mirrored(pose: Floats) -> Floats:
    """Poses (..., 4, LANES) with left and right exchanged."""
    flipped = np.ascontiguousarray(pose[..., OPPOSITE])
    flipped[..., 1:3, :BONE_COUNT] *= -1
    flipped[..., 0, SHIFT] *= -1
    return flipped


def subtree(bone: str) -> list[int]:
    """A bone and all that hangs from it."""
    members = [BONE[bone]]
    for index in range(members[0] + 1, BONE_COUNT):
        if PARENT[index] in members:
            members.append(index)
    return members
