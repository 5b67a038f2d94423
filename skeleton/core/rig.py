"""One humanoid's proportions."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from skeleton.core.humanoid import BONE, BONE_COUNT, BONES, HIPS, LEFT_EYE, PARENT, SHIFT, Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class Rig:
    """All in body space, in the T-pose. A bone that the model lacks still has a plausible place."""

    rest: Floats  # (55, 3) joint positions
    present: Flags  # (55,) whether the model has the bone
    bulk: Floats  # (55, 2, 3) the low and high corners of the flesh that each bone carries

    @classmethod
    def measure(cls, rest: Floats, present: Flags, points: Floats, owners: Ints) -> "Rig":
        """Measure the bulk from mesh `points` (n, 3), each with the bone that moves it most."""
        bulk = _typical_bulk(rest)
        for bone in range(BONE_COUNT):
            flesh = points[owners == bone]
            if len(flesh) >= 8:
                bulk[bone] = np.percentile(flesh, (1, 99), axis=0)
        return cls(np.ascontiguousarray(rest, np.float32), present, bulk)

    @property
    def hip_height(self) -> float:
        return float(self.rest[HIPS, 1])

    @property
    def eye_height(self) -> float:
        return float(self.rest[LEFT_EYE, 1])

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal proportions: a key for whatever is baked per rig."""
        return sha256(self.rest.tobytes() + self.present.tobytes() + self.bulk.tobytes()).hexdigest()[:16]

    def place(self, pose: Floats) -> tuple[Floats, Floats]:
        """Body-space rotation matrices (..., 55, 3, 3) and positions (..., 55, 3) of poses (..., 4, LANES).

        Plain numpy, for tools and baking: the frame loop has kernels for this.
        """
        x, y, z, w = np.moveaxis(pose[..., :BONE_COUNT], -2, 0)
        entries = [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
        rotations = np.moveaxis(np.array(entries, np.float32), (0, 1), (-2, -1)).copy()
        positions = np.empty(rotations.shape[:-1], np.float32)
        positions[..., HIPS, :] = self.rest[HIPS] + pose[..., :3, SHIFT] * self.hip_height
        for bone in range(1, BONE_COUNT):
            parent = PARENT[bone]
            above = rotations[..., parent, :, :]
            positions[..., bone, :] = positions[..., parent, :] + above @ (self.rest[bone] - self.rest[parent])
            rotations[..., bone, :, :] = above @ rotations[..., bone, :, :]
        return rotations, positions

    def skinning(self, pose: Floats) -> Floats:
        """The matrices (..., 55, 3, 4) that take the T-posed mesh to `pose`, in body space."""
        rotations, positions = self.place(pose)
        moved = positions[..., None] - rotations @ self.rest[..., None]
        return np.concatenate([rotations, moved], axis=-1)


def _typical_bulk(rest: Floats) -> Floats:
    """Flesh for bones with no vertices of their own, in proportion to the height of the hips."""
    margins = {"hips": (0.17, 0.06, 0.11), "spine": (0.15, 0, 0.11), "chest": (0.16, 0, 0.12)}
    margins |= {"upperChest": (0.02, 0, 0.11), "neck": (0.055, 0, 0.055), "head": (0.09, 0.03, 0.11)}
    margins |= {"UpperLeg": (0.08, 0, 0.09), "LowerLeg": (0.06, 0, 0.06), "Foot": (0.05, 0.02, 0.06)}
    margins |= {"Toes": (0.05, 0.02, 0.06), "UpperArm": (0, 0.05, 0.05), "LowerArm": (0, 0.04, 0.04)}
    bulk = np.empty((BONE_COUNT, 2, 3), np.float32)
    for bone, name in enumerate(BONES):
        joints = rest[[bone, *np.flatnonzero(bone == PARENT)]]
        part = name.removeprefix("left").removeprefix("right")
        margin = np.multiply(margins.get(part, (0.01, 0.01, 0.01)), rest[HIPS, 1])
        bulk[bone] = joints.min(0) - margin, joints.max(0) + margin
    bulk[BONE["head"], 1, 1] = rest[LEFT_EYE, 1] + 0.12 * rest[HIPS, 1]
    return bulk


def standard_rig() -> Rig:
    """An adult of 1.72 m, for motion that comes with no body and for bones that a model lacks."""
    joints = {
        "hips": (0, 0.95, 0),
        "spine": (0, 1.04, -0.005),
        "chest": (0, 1.15, -0.005),
        "upperChest": (0, 1.27, -0.01),
        "neck": (0, 1.43, -0.02),
        "head": (0, 1.52, -0.005),
        "jaw": (0, 1.54, 0.02),
        "leftEye": (0.035, 1.6, 0.07),
        "leftUpperLeg": (0.09, 0.9, 0),
        "leftLowerLeg": (0.09, 0.495, 0.01),
        "leftFoot": (0.09, 0.085, -0.015),
        "leftToes": (0.09, 0.02, 0.115),
        "leftShoulder": (0.03, 1.385, -0.01),
        "leftUpperArm": (0.17, 1.375, -0.015),
        "leftLowerArm": (0.45, 1.375, -0.015),
        "leftHand": (0.7, 1.375, -0.015),
        "leftThumbMetacarpal": (0.72, 1.368, 0.005),
        "leftThumbProximal": (0.748, 1.363, 0.033),
        "leftThumbDistal": (0.772, 1.36, 0.055),
    }
    for finger, depth, reach in zip(
        ("Index", "Middle", "Ring", "Little"), (0.015, -0.005, -0.025, -0.043), (0.08, 0.087, 0.08, 0.066), strict=True
    ):
        for joint, along in (("Proximal", 0), ("Intermediate", 0.45), ("Distal", 0.75)):
            joints[f"left{finger}{joint}"] = (0.79 + along * reach, 1.375, depth)
    rest = np.array([joints[name.replace("right", "left")] for name in BONES], np.float32)
    rest[[name.startswith("right") for name in BONES], 0] *= -1
    return Rig(rest, np.ones(BONE_COUNT, np.bool_), _typical_bulk(rest))
