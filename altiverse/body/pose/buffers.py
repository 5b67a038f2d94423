"""What the two posing kernels share: their tables, and the way from the world into a body's own space."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.state.tables import AT_POINT, Posture
from altiverse_kernels.jit import inlined
from altiverse_kernels.prefetch import prefetch
from skeleton.blend.playback import PLAYBACK
from skeleton.core.easing import GLIDE, VECTOR, Records
from skeleton.core.humanoid import BONE_COUNT, LANES, Doubles, Floats, Ints
from skeleton.core.maths import Vec, scale, sub
from skeleton.ik.look_at import GAZE
from skeleton.ik.trunk_lean import LEAN
from skeleton.ik.two_bone_arm import REACH

BEARING = np.dtype(
    [
        ("gaze", GAZE),
        ("lean", LEAN),
        ("strain", "f8", (3, 3)),  # the spine's further turn for a hand's sake: glides, of a rotation vector
        ("moving", *GLIDE),  # 1 while it is under way, when the gait needs the arms
        ("accent", *VECTOR),  # how far gestures have turned the head, as a rotation vector
        ("steer", "f8"),  # radians that the chest is to turn toward its gestures' targets
        ("strained", "?"),
        ("frame", "i4"),  # in the bank, where its highest gesture last was: only to be prefetched
        ("takes", "i4"),  # how many of its slots are in use
    ],
    align=True,
)


class Placement(NamedTuple):
    """The part of `Places` that posing reads."""

    model: Ints
    scale: Floats
    position: Doubles
    velocity: Doubles
    heading: Doubles
    focus_height: Doubles


class ModelRows(NamedTuple):
    """A row for each model."""

    physiques: Records
    arms: Records  # (models, 2)
    offsets: Floats  # (models, 55, 4) the last column is padding


class PoseBuffers(NamedTuple):
    """A row for each avatar or item."""

    bearings: Records
    hands: Records  # (rows, 2)
    playbacks: Records  # (rows, slots) from the lowest layer to the highest


_BEARING_SIZE, _PLAYBACK_SIZE = BEARING.itemsize, PLAYBACK.itemsize
_IDLE_HAND_SIZE = REACH.fields["palm"][1]  # type: ignore[index]


@inlined
def coming(rows: Ints, index: int) -> tuple[int, int]:
    """The next row and the one after. The later one's state is prefetched, and what the next one's points to."""
    return rows[min(index + 1, len(rows) - 1)], rows[min(index + 2, len(rows) - 1)]


@inlined
def prefetch_state(buffers: PoseBuffers, row: int) -> None:
    prefetch(buffers.bearings, row, _BEARING_SIZE)
    for side in range(2):
        prefetch(buffers.hands[row], side, _IDLE_HAND_SIZE)


@inlined
def prefetch_takes(buffers: PoseBuffers, row: int) -> None:
    prefetch(buffers.playbacks, row, _PLAYBACK_SIZE)


@inlined
def prefetch_pose(posture: Posture, row: int) -> None:
    prefetch(posture.pose, row, 16 * LANES)


@inlined
def prefetch_bones(posture: Posture, row: int) -> None:
    prefetch(posture.rotations, row, 16 * BONE_COUNT)
    prefetch(posture.positions, row, 12 * BONE_COUNT)


Viewpoint = tuple[float, float, float, Vec]  # an avatar's heading's sine and cosine, its scale and its position


@inlined
def _sine_and_cosine(turns: float) -> tuple[float, float]:
    """To ten places, in a fifth of the time: a series for a quarter of the angle, which is then doubled twice."""
    x = (turns - np.rint(turns)) * (math.pi / 2)
    s = x * x
    sine = x * (1 - s / 6 * (1 - s / 20 * (1 - s / 42 * (1 - s / 72 * (1 - s / 110)))))
    cosine = 1 - s / 2 * (1 - s / 12 * (1 - s / 30 * (1 - s / 56 * (1 - s / 90 * (1 - s / 132)))))
    sine, cosine = 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine
    return 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine


@inlined
def viewpoint(places: Placement, row: int) -> Viewpoint:
    (sine, cosine), at = _sine_and_cosine(places.heading[row] / 360.0), places.position
    return sine, cosine, places.scale[row] + 0.0, (at[row, 0], at[row, 1], at[row, 2])


@inlined
def direction_in_body(view: Viewpoint, v: Vec) -> Vec:
    return v[2] * view[0] - v[0] * view[1], v[1], v[0] * view[0] + v[2] * view[1]


@inlined
def in_body(view: Viewpoint, point: Vec) -> Vec:
    return scale(direction_in_body(view, sub(point, view[3])), 1.0 / view[2])


@inlined
def aimed_at(position: Doubles, focus_height: Doubles, view: Viewpoint, aim: Doubles) -> Vec:
    """Where an aim, which must not be NO_AIM, is in body space."""
    point, row = (aim[0], aim[1], aim[2]), int(aim[3])
    if row != AT_POINT:
        point = position[row, 0], position[row, 1] + focus_height[row], position[row, 2]
    return in_body(view, point)
