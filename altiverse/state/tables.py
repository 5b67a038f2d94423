"""The arrays that minds and the parts of a body share: a row for each avatar or item.

Unless it says otherwise, a point is in Ursina's space. Each table has one writer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.library.schema.channels import CUE_DEFAULTS, GAIT_DEFAULTS, POSE_SLOTS, STYLE_DEFAULTS
from altiverse_kernels.memory import aligned
from skeleton.core.easing import Records
from skeleton.core.humanoid import BONE_COUNT, Doubles, Flags, Floats, Ints, rest_pose
from skeleton.gait.balance import BALANCE

MUSCLE_COUNT = 52

# An aim is four float64s: x, y, z, and then the row of what is aimed at, or one of these.
NO_AIM = -1
AT_POINT = -2


def no_aims(*shape: int) -> Doubles:
    aims = np.zeros((*shape, 4))
    aims[..., 3] = NO_AIM
    return aims


class Places(NamedTuple):
    """Who is here, and where."""

    is_avatar: Flags
    remote: Flags
    autonomous: Flags
    seed: NDArray[np.uint64]
    model: Ints  # an index into Store.models
    scale: Floats
    position: Doubles  # (rows, 3) between the feet, or an item's base
    velocity: Doubles  # (rows, 3)
    heading: Doubles  # degrees clockwise from +z, seen from above
    focus_height: Doubles  # above the position: where others look, which is an avatar's eyes or an item's middle

    @classmethod
    def blank(cls, rows: int) -> "Places":
        return cls(
            is_avatar=np.zeros(rows, np.bool_),
            remote=np.zeros(rows, np.bool_),
            autonomous=np.zeros(rows, np.bool_),
            seed=np.zeros(rows, np.uint64),
            model=np.zeros(rows, np.int32),
            scale=np.ones(rows, np.float32),
            position=np.zeros((rows, 3)),
            velocity=np.zeros((rows, 3)),
            heading=np.zeros(rows),
            focus_height=np.zeros(rows),
        )


class Nearby(NamedTuple):
    """Who is near, refreshed at each of an avatar's ticks, for remote avatars too."""

    nearest: Ints  # the row of the nearest other avatar within 6 m, or -1
    speaker: Ints  # the row of the nearest other avatar who is speaking within 6 m, or -1

    @classmethod
    def blank(cls, rows: int) -> "Nearby":
        return cls(np.full(rows, -1, np.int32), np.full(rows, -1, np.int32))


class Voices(NamedTuple):
    speaking: Flags

    @classmethod
    def blank(cls, rows: int) -> "Voices":
        return cls(np.zeros(rows, np.bool_))


class Intent(NamedTuple):
    """What the running states' `do:` add up to. It changes smoothly, except for the gaze."""

    face: Floats  # (rows, 52) before limiters
    poses: Ints  # (rows, POSE_SLOTS) indices into Library.pose_names; -1 ends the list
    pose_weights: Floats  # (rows, POSE_SLOTS)
    gait: Floats  # (rows, len(GAIT))
    cues: Floats  # (rows, len(CUES))
    style: Floats  # (rows, len(STYLE)) with the personality's shift
    style_shift: Floats  # (rows, len(STYLE))
    gaze: Ints  # one of the GAZE_ constants
    gaze_weight: Floats  # the activation of the state that won the gaze
    target: Doubles  # (rows, 4) an aim: the target of that state's mood, or else of the strongest mood

    @classmethod
    def blank(cls, rows: int) -> "Intent":
        return cls(
            face=np.zeros((rows, MUSCLE_COUNT), np.float32),
            poses=np.full((rows, POSE_SLOTS), -1, np.int32),
            pose_weights=np.zeros((rows, POSE_SLOTS), np.float32),
            gait=np.tile(GAIT_DEFAULTS, (rows, 1)),
            cues=np.tile(CUE_DEFAULTS, (rows, 1)),
            style=np.tile(STYLE_DEFAULTS, (rows, 1)),
            style_shift=np.zeros((rows, len(STYLE_DEFAULTS)), np.float32),
            gaze=np.zeros(rows, np.int32),
            gaze_weight=np.zeros(rows, np.float32),
            target=no_aims(rows),
        )


class Attention(NamedTuple):
    """What gaze, speech and the hidden cues ask of the skeleton."""

    gaze_point: Doubles  # (rows, 3) may jump: the skeleton eases toward it
    gaze_weight: Floats  # 0 leaves the head to the animation and 1 looks fully at the point; may jump
    head_share: Floats  # 0 is a glance with the eyes alone, 1 turns the head and spine as far as they help
    head_motion: Floats  # (rows, 3) degrees on top of the gaze: nod down, turn to its left, tilt to its left
    breath: Floats  # 0 is breathed out, 1 an ordinary full breath
    weight_shift: Floats  # from -1, on the right leg, to 1, on the left

    @classmethod
    def blank(cls, rows: int) -> "Attention":
        return cls(
            gaze_point=np.zeros((rows, 3)),
            gaze_weight=np.zeros(rows, np.float32),
            head_share=np.zeros(rows, np.float32),
            head_motion=np.zeros((rows, 3), np.float32),
            breath=np.zeros(rows, np.float32),
            weight_shift=np.zeros(rows, np.float32),
        )


class Posture(NamedTuple):
    """The skeleton in this frame, in body space and before the avatar's scale."""

    pose: Floats  # (rows, 4, LANES) each stage of posing works on it in turn
    rotations: Floats  # (rows, 55, 4)
    positions: Floats  # (rows, 55, 3)
    travel: Floats  # 0 standing still, 1 when the gait or a stance needs the legs, so that poses leave them alone
    free_legs: Floats  # 1 while a layer moves the legs itself (a kick, a dance), so that feet are not pinned
    sway: Floats  # (rows, 2) the sum of the layers' sideways shifts of the hips, and the largest of them alone
    balance: Records  # of BALANCE: the acting stage writes it afresh, later stages add to it, and the feet obey it
    gesture_face: Floats  # (rows, 52) the muscles of the gestures under way
    eye_angles: Floats  # (rows, 2) degrees that the gaze leaves to the eyes: to its left, and up

    @classmethod
    def blank(cls, rows: int) -> "Posture":
        return cls(
            pose=aligned(rest_pose(rows)),
            rotations=np.tile(np.array([0, 0, 0, 1], np.float32), (rows, BONE_COUNT, 1)),
            positions=np.zeros((rows, BONE_COUNT, 3), np.float32),
            travel=np.zeros(rows, np.float32),
            free_legs=np.zeros(rows, np.float32),
            sway=np.zeros((rows, 2), np.float32),
            balance=np.zeros(rows, BALANCE),
            gesture_face=np.zeros((rows, MUSCLE_COUNT), np.float32),
            eye_angles=np.zeros((rows, 2), np.float32),
        )
