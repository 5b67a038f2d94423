"""Named hand shapes, fitted to one rig's fingers. Everything here is a left hand; a right one is mirrored."""

import math
from typing import NamedTuple

import numpy as np

from skeleton.authoring.vocabulary import ShapeName
from skeleton.core.humanoid import Doubles
from skeleton.core.maths import (
    IDENTITY,
    ZERO,
    Quat,
    Vec,
    X,
    Y,
    about,
    add,
    between,
    cross,
    inverse,
    multiply,
    rotate,
    unit,
)

FINGER_BONES = 15

# The direction of each of the thumb's three bones: x runs along the fingers, y out of the back, z to the thumb's side.
_THUMBS: dict[str, tuple[Vec, Vec, Vec]] = {
    "rest": ((0.72, -0.42, 0.55), (0.88, -0.4, 0.25), (0.9, -0.42, 0.05)),
    "beside": ((0.74, -0.2, 0.64), (0.92, -0.1, 0.36), (0.96, -0.04, 0.26)),
    "out": ((0.6, -0.15, 0.8), (0.65, -0.1, 0.75), (0.5, 0.0, 0.85)),
    "opposed": ((0.5, -0.65, 0.55), (0.65, -0.72, 0.2), (0.8, -0.55, -0.15)),
    "wrap": ((0.6, -0.62, 0.5), (0.8, -0.6, -0.05), (0.35, -0.4, -0.85)),
    "up": ((0.55, -0.2, 0.8), (0.2, -0.1, 1.0), (-0.1, 0.0, 1.0)),
}
_FULL_CURL = (82.0, 98.0, 60.0)  # degrees at each joint of a clenched finger
_FAN = (-9.0, -1.5, 6.0, 14.0)  # degrees that each finger turns away from the thumb at a spread of 1
_TOGETHER = 0.3  # the spread of fingers that lie side by side


class _Shape(NamedTuple):
    curls: tuple[float, float, float, float]  # index to little, from 0 (straight) to 1 (clenched)
    spread: float
    thumb: str
    knuckles: float = 1.0  # how much of the curl the first joints take


_SHAPES: dict[ShapeName, _Shape] = {
    "relaxed": _Shape((0.17, 0.26, 0.33, 0.4), 0.0, "rest"),
    "flat": _Shape((0.04, 0.05, 0.06, 0.07), -0.1, "beside"),
    "open": _Shape((0.0, 0.02, 0.05, 0.07), 1.0, "out"),
    "cup": _Shape((0.28, 0.34, 0.38, 0.42), -0.2, "rest"),
    "grip": _Shape((0.45, 0.5, 0.54, 0.58), 0.0, "opposed"),
    "claw": _Shape((0.45, 0.5, 0.52, 0.55), 0.9, "rest", knuckles=0.15),
    "fist": _Shape((1.0, 1.0, 1.0, 1.0), -0.2, "wrap"),
    "point": _Shape((0.0, 0.92, 1.0, 1.0), 0.0, "wrap"),
    "hook": _Shape((0.75, 0.92, 1.0, 1.0), 0.0, "wrap", knuckles=0.7),
    "thumbs up": _Shape((1.0, 1.0, 1.0, 1.0), -0.2, "up"),
    "ponder": _Shape((0.5, 0.8, 0.9, 0.95), -0.2, "rest"),
    "pinch": _Shape((0.56, 0.45, 0.3, 0.22), 0.3, "opposed"),
    "peace": _Shape((0.0, 0.0, 1.0, 1.0), 1.6, "wrap"),
    "three": _Shape((0.0, 0.0, 0.05, 1.0), 1.4, "wrap"),
    "four": _Shape((0.0, 0.0, 0.03, 0.05), 1.2, "wrap"),
}


class HandShape(NamedTuple):
    rotations: Doubles  # (15, 4) thumb to little finger, each relative to its parent
    index_tip: Vec  # these are relative to the wrist
    middle_tip: Vec
    middle_joint: Vec  # the middle finger's second joint, where a fist ends


def fit_shape(name: ShapeName, joints: Doubles) -> HandShape:
    """`joints` (15, 3) are the fingers' joints in the T-pose, relative to the wrist."""
    shape = _SHAPES[name]
    digits = [_segments(joints[first : first + 3]) for first in range(0, FINGER_BONES, 3)]
    rotations = _thumb(digits[0], _THUMBS[shape.thumb])
    places = []
    for finger, segments in enumerate(digits[1:]):
        along = unit(segments[0]) if any(segments[0]) else X
        hinge = unit(cross(Y, along))
        angles = [math.radians(shape.curls[finger] * full) for full in _FULL_CURL]
        splay = math.atan2(-along[2], along[0])  # some hands are modelled with the fingers apart
        fan = about(Y, math.radians((shape.spread + _TOGETHER) * _FAN[finger]) - splay)
        own = [multiply(fan, about(hinge, angles[0] * shape.knuckles)), *(about(hinge, a) for a in angles[1:])]
        rotations += own
        place, turned, passed = add(ZERO, tuple(joints[3 * finger + 3])), IDENTITY, []
        for rotation, segment in zip(own, segments, strict=True):
            turned = multiply(turned, rotation)
            place = add(place, rotate(turned, segment))
            passed.append(place)
        places.append(passed)
    return HandShape(np.array(rotations), places[0][2], places[1][2], places[1][0])


def _segments(joints: Doubles) -> list[Vec]:
    """A digit's three bones. The last has no joint at its end, so it is taken to continue the one before."""
    first, second = np.diff(joints, axis=0).tolist()
    return [(x, y, z) for x, y, z in (first, second, [0.9 * part for part in second])]


def _thumb(segments: list[Vec], directions: tuple[Vec, Vec, Vec]) -> list[Quat]:
    rotations, above = [], IDENTITY
    for segment, direction in zip(segments, directions, strict=True):
        rotations.append(between(unit(segment), rotate(inverse(above), unit(direction))))
        above = multiply(above, rotations[-1])
    return rotations
