"""Where a camera stands to show a body, its upper half or its face."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.engine.render.bone_frames import Drawable, bone_frame
from altiverse.errors import unknown
from skeleton.core.humanoid import CHEST, HEAD, HIPS, Doubles
from skeleton.core.rig import Rig

FRAMINGS = ("body", "upper", "face")
# Degrees round from the front toward the avatar's own left.
VIEWS = {"front": 0.0, "three_quarter": 35.0, "side": 90.0, "back": 180.0}

_FIELD_OF_VIEW = 20.0  # a portrait lens, which keeps noses small


def yaw_of(view: str | float) -> float:
    if not isinstance(view, str):
        return checks.number("a view in degrees", view)
    if view not in VIEWS:
        raise unknown("view", view, VIEWS)
    return VIEWS[view]


def frame_of(rig: Rig, framing: str) -> tuple[int, Doubles, float]:
    """The bone to follow, the middle of the picture in the T-pose (body space), and the height that it spans."""
    checks.choice("framing", framing, FRAMINGS)
    low, high = rig.bulk[HEAD].astype(np.float64)
    chin = min(low[1], float(rig.rest[HEAD, 1]))
    chin = max(chin, high[1] - 1.6 * (high[0] - low[0]))  # long hair is not face
    head = max(high[1] - chin, 0.12 * rig.hip_height)
    if framing == "face":
        return HEAD, np.array([0, chin + 0.48 * head, (low[2] + high[2]) / 2]), 1.5 * head
    if framing == "upper":
        waist, top = 0.85 * rig.hip_height, high[1] + 0.14 * rig.hip_height
        return CHEST, np.array([0, (waist + top) / 2, 0]), top - waist
    return HIPS, np.array([0, 0.57 * high[1], 0]), 1.26 * high[1]


def subject_of(world: Drawable, row: int, framing: str) -> tuple[Doubles, float]:
    """The middle of a picture of a living avatar, in the world, and the height that the picture spans."""
    store = world.store
    rig, places = store.model_of(row).rig, store.places.arrays
    bone, middle, span = frame_of(rig, framing)
    scale = float(places.scale[row])
    if framing == "body":
        hips = np.array(world.body.poser.bone_position(row, HIPS))
        return np.array([hips[0], places.position[row, 1] + middle[1] * scale, hips[2]]), span * scale
    frame = bone_frame(world, row, bone)
    return frame[3, :3] + ((middle - rig.rest[bone]) * (-scale, scale, scale)) @ frame[:3, :3], span * scale


def point_camera(
    camera: Any, centre: ArrayLike, span: float, bearing: float, aspect: float, pitch: float = 4.0
) -> None:
    """Look at `centre` from compass `bearing`, degrees clockwise from +z, so that `span` metres fill the height."""
    half = math.tan(math.radians(_FIELD_OF_VIEW / 2))
    distance = span / 2 / half
    turn, tilt = math.radians(bearing), math.radians(pitch)
    away = np.array([math.sin(turn) * math.cos(tilt), math.sin(tilt), math.cos(turn) * math.cos(tilt)])
    middle = np.asarray(centre, np.float64)
    camera.set_pos(*(middle + away * distance))
    camera.look_at(*middle)
    lens = camera.node().get_lens()
    lens.set_fov(2 * math.degrees(math.atan(half * aspect)), _FIELD_OF_VIEW)
    lens.set_near_far(distance * 0.25, distance + 60)
