"""The figure's joints, and how its flesh hangs on them. Only the left side is described."""

import numpy as np

from altiverse.figure.head import skull
from altiverse.figure.mesh import MIRROR, Array, ramp, unit
from skeleton.core.humanoid import BONE, BONE_COUNT, BONES

LEG_X, KNEE_Y = 0.088, 0.495
SHOULDER = np.array([0.162, 1.368, -0.015])
ELBOW_REACH, WRIST_REACH = 0.28, 0.528  # along the arm from the shoulder
WRIST = SHOULDER + np.array([WRIST_REACH, 0, 0])

# From the wrist: each digit's knuckle, its direction and its length.
DIGITS = {
    "Index": (np.array([0.092, 0, 0.031]), unit((1, 0, 0.08)), 0.083),
    "Middle": (np.array([0.095, 0, 0.0105]), unit((1, 0, 0.01)), 0.091),
    "Ring": (np.array([0.092, 0, -0.0105]), unit((1, 0, -0.06)), 0.085),
    "Little": (np.array([0.085, 0, -0.03]), unit((1, 0, -0.15)), 0.068),
    "Thumb": (np.array([0.048, -0.014, 0.052]), unit((0.76, -0.17, 0.62)), 0.062),
}
FINGER_JOINTS = {"Proximal": 0.0, "Intermediate": 0.44, "Distal": 0.73}  # as shares of the length


def rest_positions() -> Array:
    knuckle, along, length = DIGITS["Thumb"]
    joints = {
        "hips": (0, 0.95, 0),
        "spine": (0, 1.04, -0.005),
        "chest": (0, 1.15, -0.005),
        "upperChest": (0, 1.27, -0.01),
        "neck": (0, 1.425, -0.022),
        "head": (0, 1.515, -0.012),
        "jaw": skull.ORIGIN + np.array([0, -35, 0]) * skull.UNIT,
        "leftEye": skull.ORIGIN + np.array([skull.EYE_X, 0, 66]) * skull.UNIT,
        "leftUpperLeg": (LEG_X, 0.9, -0.005),
        "leftLowerLeg": (LEG_X, KNEE_Y, -0.005),
        "leftFoot": (LEG_X, 0.085, -0.005),
        "leftToes": (LEG_X, 0.02, 0.11),
        "leftShoulder": (0.03, 1.38, -0.01),
        "leftUpperArm": SHOULDER,
        "leftLowerArm": SHOULDER + np.array([ELBOW_REACH, 0, 0]),
        "leftHand": WRIST,
        "leftThumbMetacarpal": WRIST + np.array([0.019, -0.006, 0.019]),
        "leftThumbProximal": WRIST + knuckle,
        "leftThumbDistal": WRIST + knuckle + along * length / 2,
    }
    for finger, (knuckle, along, length) in DIGITS.items():
        for joint, share in FINGER_JOINTS.items():
            joints.setdefault(f"left{finger}{joint}", WRIST + knuckle + along * length * share)
    return np.array(
        [np.multiply(joints[name.replace("right", "left")], MIRROR if "right" in name else 1) for name in BONES]
    )


def carried(**shares: float) -> Array:
    """Skin weights, as in `carried(chest=1, UpperArm=3)`. Capitalised names are on the left side."""
    weights = np.zeros(BONE_COUNT)
    for name, share in shares.items():
        weights[BONE[name if name in BONE else "left" + name]] = share
    return np.asarray(weights / weights.sum())


def trunk_weights(points: Array, straddle: float = 0.05) -> Array:
    """For trunk and thighs, shared by all garments so that layers move as one.

    The groin follows the thigh from high up and the seat only from low down, so the seat stays round when sitting.
    Within `straddle` of the middle, both thighs pull.
    """
    x, y, z = points.T
    weights = np.zeros((len(points), BONE_COUNT))
    for bone, peak in enumerate(np.eye(4)):
        weights[:, bone] = np.interp(y, (0.97, 1.09, 1.2, 1.31), peak)
    front = ramp(-0.09, 0.07, z)
    thigh = ramp(0.9 + 0.07 * front, 0.66 + 0.14 * front, y)
    left = ramp(-straddle, straddle, x)
    weights *= 1 - thigh[:, None]
    weights[:, BONE["leftUpperLeg"]], weights[:, BONE["rightUpperLeg"]] = thigh * left, thigh * (1 - left)
    return weights


def bend_joints(points: Array, weights: Array) -> Array:
    """Share each limb between its two bones: tightly in the crease and widely outside, so that it keeps its bulk."""
    x, y, z = abs(points[:, 0]), points[:, 1], points[:, 2]
    past_elbow = (x - SHOULDER[0] - ELBOW_REACH) / (0.05 - 0.024 * ramp(-0.045, 0.025, z))
    past_knee = (KNEE_Y - y) / (0.068 - 0.034 * ramp(0.03, -0.04, z))
    weights = weights.copy()
    for limb, past in (("Arm", past_elbow), ("Leg", past_knee)):
        for side in ("left", "right"):
            upper, lower = BONE[f"{side}Upper{limb}"], BONE[f"{side}Lower{limb}"]
            total = weights[:, upper] + weights[:, lower]
            weights[:, lower] = total * ramp(-1, 1, past)
            weights[:, upper] = total - weights[:, lower]
    return weights


def strongest_four(weights: Array) -> Array:
    kept = np.maximum(weights, 0)
    np.put_along_axis(kept, np.argsort(kept, axis=1)[:, :-4], 0, axis=1)
    return np.asarray(kept / kept.sum(axis=1, keepdims=True))
