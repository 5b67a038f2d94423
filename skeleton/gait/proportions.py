"""What the gait needs to know of a rig, measured once."""

import math
from typing import NamedTuple

import numpy as np

from skeleton.core import humanoid as bones
from skeleton.core.humanoid import BONE, FINGERS, Floats, mirrored, rest_pose
from skeleton.core.maths import IDENTITY, X, Y, Z, about, between, frame, inverse, multiply, rotate, set_quat, unit
from skeleton.core.rig import Rig
from skeleton.gait.step_timing import ADULT_LEG
from skeleton.gait.trajectory import Records, record

BUILD = record(
    "leg hip_height hip_depth neck_height eye_height eye_ahead "  # `leg` is from hip joint to ankle, stretched
    "stand_height "  # of the hips bone, with the knees just unlocked
    "foot_x foot_z "  # the left footprint when standing
    "ankle_height ball_height ball_ahead heel_behind toe_length "
    "stiff_toe "  # how far past the ball the foot rolls: all of a toe that has no bone to bend it
    "clearance "  # the leg length by which steps are lifted: a stumpy leg must not shuffle
    "fold "  # how near to its hip an ankle can comfortably come
    "roll "  # how much of the usual rise of the heel there is room for: a long foot would fold a short leg
    "seat back_depth front_depth "  # the flesh under a thigh's bone, and behind and before the spine
    "head_lift "  # the sine of the angle by which a large head raises the chest of a body on its back
    "arm arm_out",  # `arm_out`: how far from the vertical a hanging arm clears the body
    spine=3,  # from the hips to the spine, from there to the chest, and so on up to the left arm
    chest=3,
    upper_chest=3,
    shoulder=3,
    upper_arm=3,
)
# The frames take X along a bone and Y along the hinge of the middle joint, at rest.
LIMB = record("upper lower", root=3, upper_frame=4, lower_frame=4)
ARM = 2  # limbs are the two legs, then the left arm, whose mirror image serves for the right

_CURLS = {"relaxed": (0.17, 0.26, 0.33, 0.4), "fist": (1.0, 1.0, 1.0, 1.0)}
_THUMBS = {  # the direction of each of the left thumb's bones
    "relaxed": ((0.75, -0.42, 0.5), (0.9, -0.4, 0.2), (0.9, -0.42, 0.02)),
    "fist": ((0.6, -0.62, 0.5), (0.8, -0.6, -0.05), (0.35, -0.4, -0.85)),
}


class Proportions(NamedTuple):
    """A row for each rig."""

    body: Records  # (rigs,) of BUILD
    limbs: Records  # (rigs, 3) of LIMB
    hands: Floats  # (rigs, 2, 4, LANES) the T-pose with relaxed hands, and with fists

    @classmethod
    def measure(cls, rigs: list[Rig]) -> "Proportions":
        builds = cls(np.zeros(len(rigs), BUILD), np.zeros((len(rigs), 3), LIMB), rest_pose(len(rigs), 2))
        for index, rig in enumerate(rigs):
            _measure_limbs(rig, builds.limbs[index])
            _measure_body(rig, builds.limbs[index], builds.body[index : index + 1])
            builds.hands[index] = _hands(rig, "relaxed"), _hands(rig, "fist")
        return builds


def _measure_limbs(rig: Rig, limbs: Records) -> None:
    chains = [(bones.UPPER_LEG[side], (-1.0, 0.0, 0.0)) for side in (0, 1)] + [(bones.UPPER_ARM[0], Y)]
    for limb, (first, hinge) in zip(limbs, chains, strict=True):
        root, middle, tip = rig.rest[first : first + 3].astype(float)
        limb["root"] = root - rig.rest[bones.HIPS]
        for name, along in (("upper", middle - root), ("lower", tip - middle)):
            limb[name] = max(np.linalg.norm(along), 1e-3)
            limb[name + "_frame"] = frame(tuple(along), hinge)


def _measure_body(rig: Rig, limbs: Records, out: Records) -> None:
    rest, bulk = rig.rest.astype(float), rig.bulk.astype(float)
    hip, ankle, ball = rest[bones.UPPER_LEG[0]], rest[bones.FOOT[0]], rest[bones.TOES[0]]
    leg = float((limbs["upper"] + limbs["lower"])[:2].min())
    shoe = bulk[[bones.FOOT[0], bones.TOES[0]]]
    ball_ahead = max(ball[2] - ankle[2], 0.0)
    toe_length = float(np.clip(shoe[:, 1, 2].max() - ball[2], 0.03 * leg, 0.3 * leg))
    trunk = bulk[[bones.HIPS, bones.SPINE, bones.CHEST, bones.UPPER_CHEST], :, 2] - rest[bones.HIPS, 2]
    back_depth = max(-0.9 * trunk.min(), 0.08 * leg)
    head_depth = rest[bones.HIPS, 2] - bulk[bones.HEAD, 0, 2]
    lever = 1.7 * (ankle[1] - ball[1])  # on a shorter one, a rising heel would push the ankle along the floor
    stiff_toe = np.clip(lever - ball_ahead, 0.0, toe_length) if rig.present[bones.TOES[0]] else toe_length
    fold = abs(limbs["upper"][0] - limbs["lower"][0]) + 0.22 * leg
    measures = {
        "leg": leg,
        "hip_height": rig.hip_height,
        "hip_depth": rest[bones.HIPS, 2],
        "neck_height": rest[bones.NECK, 1],
        "eye_ahead": rest[bones.LEFT_EYE, 2] - rest[bones.HIPS, 2],
        "eye_height": rig.eye_height,
        "stand_height": ankle[1] + 0.996 * leg + rig.hip_height - hip[1],
        "foot_x": max(hip[0] * 1.08, min((shoe[0, 1, 0] - shoe[0, 0, 0]) * 0.7, 0.4 * leg), 0.1 * leg),
        "foot_z": hip[2] - 0.03 * leg,
        "ankle_height": ankle[1],
        "ball_height": ball[1],
        "ball_ahead": ball_ahead,
        "heel_behind": np.clip(ankle[2] - shoe[0, 0, 2], 0.03 * leg, 0.25 * leg),
        "toe_length": toe_length,
        "stiff_toe": stiff_toe,
        "clearance": max(leg, 0.5 * (leg + ADULT_LEG)),
        "fold": fold,
        "roll": np.clip(0.5 * (leg - fold) / max(ball_ahead + stiff_toe, 1e-3), 0.5, 1.0),
        "seat": np.clip(hip[2] - bulk[bones.UPPER_LEG[0], 0, 2], 0.09 * leg, 0.22 * leg),
        "back_depth": back_depth,
        "front_depth": max(trunk.max(), 0.08 * leg),
        "head_lift": (0.85 * head_depth - back_depth) / max(rig.eye_height - rig.hip_height, 0.1 * leg),
        "arm": limbs[ARM]["upper"] + limbs[ARM]["lower"],
        "arm_out": _arm_clearance(rig, limbs[ARM]["upper"], limbs[ARM]["lower"]),
        "spine": rest[bones.SPINE] - rest[bones.HIPS],
        "chest": rest[bones.CHEST] - rest[bones.SPINE],
        "upper_chest": rest[bones.UPPER_CHEST] - rest[bones.CHEST],
        "shoulder": rest[bones.SHOULDER[0]] - rest[bones.UPPER_CHEST],
        "upper_arm": rest[bones.UPPER_ARM[0]] - rest[bones.SHOULDER[0]],
    }
    for name, value in measures.items():
        out[name] = value


def _arm_clearance(rig: Rig, upper: float, lower: float) -> float:
    """The least angle at which the elbow, the wrist and the hand all hang clear of the trunk and thighs."""
    shoulder = rig.rest[bones.UPPER_ARM[0]]
    trunk = rig.bulk[[bones.HIPS, bones.SPINE, bones.CHEST, bones.UPPER_LEG[0]]]
    forearm = rig.bulk[bones.LOWER_ARM[0]]
    thickness = min(float(forearm[1, 1] - forearm[0, 1]) / 2, 0.4 * lower)
    stations = ((upper, 0.6 * thickness), (upper + lower, 1.2 * thickness), (upper + 1.35 * lower, 1.4 * thickness))
    for degrees in range(7, 45):
        sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        for along, margin in stations:
            height = shoulder[1] - along * cosine
            beside = (trunk[:, 0, 1] - margin < height) & (height < trunk[:, 1, 1] + margin)
            if (trunk[beside, 1, 0] + margin > shoulder[0] + along * sine).any():
                break
        else:
            break
    return math.radians(degrees)


def _hands(rig: Rig, shape: str) -> Floats:
    pose = rest_pose()
    for finger, curl in zip(FINGERS[1:], _CURLS[shape], strict=True):
        for knuckle, degrees in (("Proximal", 82), ("Intermediate", 98), ("Distal", 60)):
            set_quat(pose, BONE[f"left{finger}{knuckle}"], about(Z, -math.radians(curl * degrees)))
    thumb, so_far = BONE["leftThumbMetacarpal"], IDENTITY
    for joint, direction in enumerate(_THUMBS[shape]):
        first = thumb + min(joint, 1)
        along = rig.rest[first + 1].astype(float) - rig.rest[first]
        turn = between(unit(tuple(along)) if along.any() else X, rotate(inverse(so_far), unit(direction)))
        set_quat(pose, thumb + joint, turn)
        so_far = multiply(so_far, turn)
    right = bones.subtree("rightHand")
    pose[:, right] = mirrored(pose)[:, right]
    return pose
