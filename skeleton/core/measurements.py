"""The measurements of a rig that posing needs, as a record that kernels can read."""

from typing import Any

import numpy as np

from skeleton.core.easing import QUATERNION, VECTOR, Record
from skeleton.core.humanoid import (
    BONE,
    CHEST,
    HAND,
    HEAD,
    HIPS,
    LEFT_EYE,
    LOWER_ARM,
    NECK,
    PARENT,
    RIGHT_EYE,
    SHOULDER,
    SIDES,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    Floats,
)
from skeleton.core.kinematics import DIGIT_RUNS
from skeleton.core.maths import X, between, unit
from skeleton.core.rig import Rig
from skeleton.core.simd import WIDTH

MEASUREMENTS = np.dtype(
    [
        ("hip_height", "f8"),
        ("shoulder_height", "f8"),
        ("eye_level", "f8"),  # above the head's joint
        ("eye_range", "f8"),  # radians that the eye bones turn at the end of the eyes' travel
        ("eye_share", "f8"),  # 1 where the eyes can move, 0 where the head must do all the looking
        # The torso is a tapered capsule of elliptical section, from the hips' joint to the upper chest's.
        ("torso_ends", "f8", (2, 3)),  # each end's centre, from its joint
        ("torso_radii", "f8", (2, 3)),
        ("skull", *VECTOR),  # an ellipsoid's centre, from the head's joint
        ("skull_radii", *VECTOR),
        ("skull_core", "f8"),  # the share of those that even a reaching hand may not enter
        ("digits", "f4", (2, 3, 3, WIDTH)),  # the fingers' offsets by run, joint and axis, for `place_fingers`
    ],
    align=True,
)

# A right arm is measured in the mirror, as if it were a left one.
ARM = np.dtype(
    [
        ("socket", *VECTOR),  # the upper arm's joint from the upper chest's, with the collarbone at rest
        ("collar", *VECTOR),  # the same from the collarbone's joint
        ("upper", "f8"),
        ("lower", "f8"),
        ("hand", "f8"),  # from the wrist to the knuckles
        ("upper_square", *QUATERNION),  # turns the bone at rest to lie exactly along x
        ("lower_square", *QUATERNION),
    ],
    align=True,
)


def offsets(rig: Rig) -> Floats:
    """(55, 3) each joint from its parent's; the hips from the floor."""
    result: Floats = rig.rest - rig.rest[PARENT]
    result[HIPS] = rig.rest[HIPS]
    return result


def measure_arm(rig: Rig, side: int) -> Record:
    rest = rig.rest.astype(float) * (1 - 2 * side, 1, 1)
    knuckle = BONE[("left", "right")[side] + "MiddleProximal"]
    arm: Any = np.zeros((), ARM)
    arm["socket"] = rest[UPPER_ARM[side]] - rest[UPPER_CHEST]
    arm["collar"] = rest[UPPER_ARM[side]] - rest[SHOULDER[side]]
    for name, near, far in (("upper", UPPER_ARM, LOWER_ARM), ("lower", LOWER_ARM, HAND)):
        bone = rest[far[side]] - rest[near[side]]
        arm[name] = max(float(np.linalg.norm(bone)), 1e-4)
        arm[name + "_square"] = between(unit(tuple(bone)), X)
    arm["hand"] = np.linalg.norm(rest[knuckle] - rest[HAND[side]])
    return arm


def outer_arm(rig: Rig, pose: Floats) -> int:
    """The side whose arm lies in front, where a pose folds the arms or clasps the hands. Otherwise -1."""
    joints, along = rig.place(pose)[1], np.linspace(0, 1, 8)[:, None]
    chains = [joints[[UPPER_ARM[s], LOWER_ARM[s], HAND[s], BONE[SIDES[s] + "MiddleDistal"]]] for s in range(2)]
    left, right = (chain[:-1, None] + np.diff(chain, axis=0)[:, None] * along for chain in chains)
    apart = np.linalg.norm(left.reshape(-1, 1, 3) - right.reshape(-1, 3), axis=-1).min()
    if apart > 0.22 * np.linalg.norm(rig.rest[HAND[0]] - rig.rest[UPPER_ARM[0]]):
        return -1
    gaps = (right[1:].reshape(-1, 3) - left[1:].reshape(-1, 1, 3)).reshape(-1, 3)
    _, above, ahead = gaps[np.linalg.norm(gaps, axis=1).argmin()]
    return int(ahead + 0.6 * above > 0)  # the way that a bent arm moves as it swings out


def measure_rig(rig: Rig, eye_range: float, eyes_move: bool) -> Record:
    """The volumes lie just inside the flesh, so that a hand laid on the body is left where it is."""
    rest, bulk = rig.rest.astype(float), rig.bulk.astype(float)
    body: Any = np.zeros((), MEASUREMENTS)
    body["hip_height"] = rig.hip_height
    eyes = (rest[LEFT_EYE] + rest[RIGHT_EYE]) / 2
    body["shoulder_height"], body["eye_level"] = rest[UPPER_ARM[0], 1], eyes[1] - rest[HEAD, 1]
    for run, first in enumerate(DIGIT_RUNS):
        body["digits"][run] = offsets(rig)[first : first + 3 * WIDTH].reshape(WIDTH, 3, 3).transpose(1, 2, 0)
    body["eye_range"], body["eye_share"] = np.radians(eye_range), eyes_move
    # Skirts, capes, packs and hats swell the bulk, so the shoulders' width and the eyes' place bound it.
    shoulders = max(abs(rest[UPPER_ARM[0], 0] - rest[UPPER_ARM[1], 0]) / 2, 0.01)
    for end, (joint, bones, widest) in enumerate(((HIPS, [HIPS, SPINE], 0.95), (UPPER_CHEST, [SPINE, CHEST], 0.8))):
        low, high = bulk[bones].mean(axis=0)
        width = np.clip((high[0] - low[0]) / 2, 0.3 * shoulders, widest * shoulders)
        back, front = np.clip(np.array([low[2], high[2]]) - rest[joint, 2], -1.1 * width, 1.1 * width)
        depth = max((front - back) / 2, 0.4 * width)
        cap = max(0.85 * (rest[NECK, 1] - rest[UPPER_CHEST, 1]), 0.2 * width) if end else 1.3 * width
        body["torso_ends"][end] = 0, 0, (front + back) / 2
        body["torso_radii"][end] = width, cap, depth
    low, high = bulk[HEAD].copy()
    low[1] = max(low[1], rest[NECK, 1])
    face = max(eyes[1] - low[1], 0.02)
    high[1] = min(high[1], eyes[1] + 1.2 * face)
    radii = np.clip((high - low) / 2, 0.2 * face, 1.1 * face)
    body["skull"] = np.array([eyes[0], (low[1] + high[1]) / 2, min(high[2], eyes[2] + 0.3 * face) - radii[2]])
    body["skull"] -= rest[HEAD]
    body["skull_radii"] = 0.92 * radii
    # A cartoon's head can fill most of its arms' range, and a target there is still to be met.
    body["skull_core"] = min(0.85, 0.2 * np.linalg.norm(rest[HAND[0]] - rest[UPPER_ARM[0]]) / radii.max())
    return body
