"""What the two posing kernels share: their tables, and the way from the world into a body's own space."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.body.signals import AT_POINT
from skeleton.easing import GLIDE, VECTOR, Records
from skeleton.gaze import GAZE
from skeleton.humanoid import Doubles, Floats, Ints
from skeleton.jit import inlined
from skeleton.leaning import LEAN
from skeleton.maths import Vec, scale, sub

BEARING = np.dtype(
    [
        ("gaze", GAZE),
        ("lean", LEAN),
        ("strain", "f8", (3, 3)),  # the spine's further turn for a hand's sake: glides, of a rotation vector
        ("moving", *GLIDE),  # 1 while it is under way, when the gait needs the arms
        ("accent", *VECTOR),  # how far gestures have turned the head, as a rotation vector
        ("strained", "?"),
        ("takes", "i4"),  # how many of its slots are in use
    ],
    align=True,
)


class Whereabouts(NamedTuple):
    """The part of `Places` that posing reads."""

    model: Ints
    scale: Floats
    position: Doubles
    velocity: Doubles
    heading: Doubles
    focus_height: Doubles


class Bodies(NamedTuple):
    """A row for each model."""

    physiques: Records
    arms: Records  # (models, 2)
    offsets: Floats  # (models, 55, 3)


class Performers(NamedTuple):
    """A row for each member of the cast."""

    bearings: Records
    hands: Records  # (rows, 2)
    takes: Records  # (rows, slots) from the lowest layer to the highest


Viewpoint = tuple[float, float, float, Vec]  # an avatar's heading's sine and cosine, its scale and its position


@inlined
def viewpoint(places: Whereabouts, row: int) -> Viewpoint:
    heading, at = math.radians(places.heading[row]), places.position
    return math.sin(heading), math.cos(heading), places.scale[row] + 0.0, (at[row, 0], at[row, 1], at[row, 2])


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
