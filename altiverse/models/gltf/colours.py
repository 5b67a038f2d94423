"""glTF's colours are linear, and a model's are sRGB."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from altiverse.models.model import Colour
from skeleton.core.humanoid import Doubles


def to_srgb(linear: ArrayLike) -> Doubles:
    value = np.clip(np.asarray(linear, np.float64), 0, 1)
    return np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)


def to_linear(srgb: ArrayLike) -> Doubles:
    value = np.clip(np.asarray(srgb, np.float64), 0, 1)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def colour_of(linear: Sequence[float]) -> Colour:
    red, green, blue = to_srgb(linear[:3]).tolist()
    return red, green, blue


def within(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return float(min(max(value, low), high))
