"""The words that poses are written in. They stand apart so that a file can be checked without importing numba."""

from typing import Literal

ShapeName = Literal[
    "relaxed", "flat", "open", "cup", "grip", "claw", "fist", "point", "hook", "thumbs up", "ponder", "pinch", "peace",
    "three", "four",
]  # fmt: skip
LandmarkName = Literal[
    "shoulder", "front",
    "crown", "forehead", "temple", "eye", "nose", "cheek", "mouth", "chin", "ear", "back of head", "neck", "nape",
    "chest", "heart", "belly", "hip", "lower back", "thigh", "knee",
    "other shoulder", "other ribs", "other arm", "other elbow", "other wrist", "other hand",
]  # fmt: skip
ContactName = Literal["palm", "fingers", "tip", "knuckles", "back", "wrist"]
