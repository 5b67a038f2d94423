"""The 52 ARKit muscles, each from 0 to 1. Left is the avatar's own left.

The lips are shut when `mouthClose` equals `jawOpen`.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]

_NAMES = """
    browDownLeft browDownRight browInnerUp browOuterUpLeft browOuterUpRight cheekPuff cheekSquintLeft
    cheekSquintRight eyeBlinkLeft eyeBlinkRight eyeLookDownLeft eyeLookDownRight eyeLookInLeft eyeLookInRight
    eyeLookOutLeft eyeLookOutRight eyeLookUpLeft eyeLookUpRight eyeSquintLeft eyeSquintRight eyeWideLeft
    eyeWideRight jawForward jawLeft jawOpen jawRight mouthClose mouthDimpleLeft mouthDimpleRight mouthFrownLeft
    mouthFrownRight mouthFunnel mouthLeft mouthLowerDownLeft mouthLowerDownRight mouthPressLeft mouthPressRight
    mouthPucker mouthRight mouthRollLower mouthRollUpper mouthShrugLower mouthShrugUpper mouthSmileLeft
    mouthSmileRight mouthStretchLeft mouthStretchRight mouthUpperUpLeft mouthUpperUpRight noseSneerLeft
    noseSneerRight tongueOut
"""
MUSCLES = tuple(_NAMES.split())
MUSCLE = {name: index for index, name in enumerate(MUSCLES)}
MUSCLE_COUNT = len(MUSCLES)

# jawLeft and mouthLeft are directions, not halves of a pair: "jaw" and "mouth" name nothing.
PAIRS = {
    name[:-4]: (MUSCLE[name], MUSCLE[name[:-4] + "Right"])
    for name in MUSCLES
    if name.endswith("Left") and name not in ("jawLeft", "mouthLeft")
}
MUSCLE_NAMES = (*MUSCLES, *PAIRS)  # all that `muscle_indices` knows


class FaceError(ValueError):
    """Bad input: a muscle, a sound file or a file of cues."""


def muscle_indices(name: str) -> tuple[int, ...]:
    """The muscle of that name, or both sides where it has no Left or Right. Empty if it is unknown."""
    return (MUSCLE[name],) if name in MUSCLE else PAIRS.get(name, ())


def muscle_vector(weights: Mapping[str, float]) -> Floats:
    """An array of 52 from weights by name. A named side overrides its pair."""
    vector = np.zeros(MUSCLE_COUNT, np.float32)
    for name in sorted(weights, key=MUSCLE.__contains__):
        if not (indices := muscle_indices(name)):
            raise FaceError(f'there is no muscle "{name}"')
        vector[list(indices)] = weights[name]
    return vector
