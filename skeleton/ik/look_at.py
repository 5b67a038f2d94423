"""Looking at a point with the eyes, the head and the spine, and breathing.

Yaw is to the body's left and pitch is up. The head and spine ease toward a turn away from wherever the animation
has put them, and the eyes make up the difference at once, as a person's do.
"""

import math

import numpy as np

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import GLIDE, VECTOR, Ease, Record, bearing, ease, glide, put, soft_limit, turn, vec
from skeleton.core.humanoid import (
    CHEST,
    HEAD,
    LEFT_EYE,
    NECK,
    RIGHT_EYE,
    SHOULDER,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    Floats,
)
from skeleton.core.lanes import anywhere, where
from skeleton.core.maths import (
    Quat,
    Vec,
    Z,
    approach,
    clamp,
    get_quat,
    inverse,
    lerp,
    mix,
    multiply,
    normalised,
    rotate,
    set_quat,
    smoothstep,
    unit,
)

GAZE = np.dtype(
    [
        ("sight", *VECTOR),  # where the eyes look, in body space
        ("eyes", "f8"),  # how far they do so
        ("held", "f8"),  # how far a hand on the head keeps it from turning
        ("head_yaw", *GLIDE),
        ("head_pitch", *GLIDE),
        ("spine_yaw", *GLIDE),
        ("spine_pitch", *GLIDE),
    ],
    align=True,
)

EYE_YAW, EYE_PITCH = math.radians(35), math.radians(28)
NECK_YAW, NECK_PITCH = math.radians(75), math.radians(52)
SPINE_YAW, SPINE_PITCH = math.radians(42), math.radians(16)
_HEAD_SPEED, _SPINE_SPEED = math.radians(230), math.radians(75)
# Between these bearings the gaze gives up, so that nothing changes as a target passes from one shoulder to the other.
_BEHIND = math.radians(140), math.radians(178)

Pace = tuple[float, Ease, Ease]  # the share of the way that the eyes go in this step; the head's ease; the spine's


@inlined
def gaze_pace(dt: float) -> Pace:
    return approach(0.02, dt), ease(0.085, dt), ease(0.16, dt)


@inlined
def angles(direction: Vec) -> tuple[float, float, float]:
    """Yaw, pitch, and the length of the direction's level part."""
    level = math.sqrt(direction[0] * direction[0] + direction[2] * direction[2])
    return bearing(direction[0], direction[2]), bearing(direction[1], level), level


@inlined
def facing_share(yaw: float) -> float:
    """1, falling to 0 as a bearing goes straight behind."""
    return smoothstep(_BEHIND[1], _BEHIND[0], abs(yaw))


@helper
def bend(pose: Floats, bone: int, x: float, y: float, z: float) -> None:
    """Turn a bone further by a rotation vector in its parent's frame."""
    set_quat(pose, bone, multiply(turn(x, y, z), get_quat(pose, bone)))


@inlined
def _stir(pose: Floats, bone: int, x: float, z: float) -> None:
    """As `bend`, for a few degrees."""
    set_quat(pose, bone, multiply((0.5 * x, 0.0, 0.5 * z, 1.0 - 0.125 * (x * x + z * z)), get_quat(pose, bone)))


@inlined
def breathe(pose: Floats, breath: float) -> None:
    """The chest opens and the shoulders rise, while the head and the arms keep their direction."""
    _stir(pose, CHEST, -0.016 * breath, 0.0)
    _stir(pose, NECK, 0.016 * breath, 0.0)
    for side in range(2):
        rise = 0.028 * breath * (1 - 2 * side)
        _stir(pose, SHOULDER[side], 0.0, rise)
        _stir(pose, UPPER_ARM[side], 0.012 * breath, -0.8 * rise)


@inlined
def turn_head(
    state: Record, pose: Floats, chest: Quat, sight: Vec, ask: Vec, accent: Vec, motion: Vec, pace: Pace
) -> None:
    """Turn the spine, neck and head toward the direction `sight`, in body space.

    `ask` is the gaze's weight, the head's share of it, and whether the eyes can move at all. `accent` is how far
    gestures have turned the head, and `motion` a further turn: both are rotation vectors, and both stay on top.
    """
    weight, share, eye_share = ask
    neck = get_quat(pose, NECK)
    head = multiply(neck, get_quat(pose, HEAD))
    ahead = rotate(head, Z)
    looks, sight = weight > 0.0, unit(sight)
    eyes, seen = state["eyes"], vec(state["sight"])
    put(state["sight"], where(looks, mix(seen, sight, where(eyes > 0.01, pace[0], 1.0)), seen))
    yaw, pitch, level = angles(rotate(inverse(chest), sight))
    from_yaw, from_pitch, _ = angles(ahead)
    # What is behind is let go. What is behind but nearly overhead or underfoot is looked at without turning.
    facing, steep = facing_share(yaw), smoothstep(0.45, 0.1, level)
    weight, yaw = weight * lerp(facing, 1.0, steep), yaw * lerp(1.0, facing, min(3.0 * steep, 1.0))
    yaw = (yaw + accent[1]) * smoothstep(0.03, 0.3, level)  # overhead and underfoot, a bearing means nothing
    pitch -= accent[0]
    yaw -= eye_share * soft_limit((yaw - from_yaw) * lerp(1.0, 0.12, share), 0.8 * EYE_YAW)
    pitch -= eye_share * soft_limit((pitch - from_pitch) * lerp(1.0, 0.25, share), 0.8 * EYE_PITCH)
    spine_yaw = soft_limit((yaw - from_yaw) * lerp(0.12, 0.42, smoothstep(0.4, 1.7, abs(yaw))), SPINE_YAW)
    spine_pitch = soft_limit((pitch - from_pitch) * 0.2, SPINE_PITCH)
    head_yaw = (soft_limit(yaw - spine_yaw, NECK_YAW) - from_yaw) * weight
    head_pitch = (soft_limit(pitch - spine_pitch, NECK_PITCH) - from_pitch) * weight
    # The eyes let go during a bow, where they would otherwise roll up to keep their target.
    fixed = weight * smoothstep(0.8, 0.4, abs(accent[0]))
    state["eyes"] = where(fixed + eyes > 1e-6, lerp(eyes, fixed, pace[0]), 0.0)
    free = 1.0 - state["held"]
    head_yaw = (glide(state["head_yaw"], head_yaw, _HEAD_SPEED, pace[1]) + motion[1]) * free
    head_pitch = (glide(state["head_pitch"], head_pitch, _HEAD_SPEED, pace[1]) - motion[0]) * free
    spine_yaw = glide(state["spine_yaw"], spine_yaw * weight, _SPINE_SPEED, pace[2])
    spine_pitch = glide(state["spine_pitch"], spine_pitch * weight, _SPINE_SPEED, pace[2])
    third = turn(-spine_pitch / 3.0, spine_yaw / 3.0, 0.0)
    for bone in range(SPINE, UPPER_CHEST + 1):
        set_quat(pose, bone, multiply(get_quat(pose, bone), third))
    ear = unit((-ahead[2], 0.0, ahead[0]))
    whole = multiply(turn(0.0, head_yaw, 0.0), turn(ear[0] * head_pitch, 0.0, ear[2] * head_pitch))
    neck = multiply(normalised((whole[0], whole[1], whole[2], whole[3] + 1.5)), neck)  # two fifths of the turn
    set_quat(pose, NECK, neck)
    set_quat(pose, HEAD, multiply(multiply(inverse(neck), whole), multiply(head, turn(0.0, 0.0, motion[2] * free))))


@inlined
def turn_eyes(state: Record, pose: Floats, head: Quat, eye_range: float) -> tuple[float, float]:
    """The yaw and pitch left to the eyes, once the head is placed. Their bones turn too, within `eye_range`."""
    eyes = state["eyes"]
    yaw, pitch, _ = angles(rotate(inverse(head), vec(state["sight"])))
    yaw, pitch = soft_limit(yaw, EYE_YAW) * eyes, soft_limit(pitch, EYE_PITCH) * eyes
    turns = (eyes > 0.0) & (eye_range > 0.0)
    if anywhere(turns):
        gain = clamp(eye_range / EYE_YAW, 0.0, 1.0)
        look = turn(-pitch * gain, yaw * gain, 0.0)
        for eye in range(LEFT_EYE, RIGHT_EYE + 1):
            set_quat(pose, eye, where(turns, look, get_quat(pose, eye)))
    return yaw, pitch
