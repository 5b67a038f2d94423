"""The shapes of blinks and saccades, and the muscles that show where the eyes point."""

import math

import numpy as np

from altiverse_kernels.jit import helper, inlined
from face.mixing.curves import chance, pulse
from face.muscles import MUSCLE, Floats

SIDEWAYS_RANGE, VERTICAL_RANGE = 32.0, 26.0  # degrees at which an eyeLook muscle is 1
LARGEST_SACCADE = 14.0  # degrees; the head joins in larger shifts, which are glances
_DOWN, _IN, _OUT, _UP = (MUSCLE[f"eyeLook{way}Left"] for way in ("Down", "In", "Out", "Up"))
_BLINK, _WIDE = MUSCLE["eyeBlinkLeft"], MUSCLE["eyeWideLeft"]


@inlined
def blink_shape(age: float) -> float:
    """Lids close faster than they open, and stay shut for longer than a frame at 30 a second."""
    return pulse(age, 0.065, 0.036, 0.13)


@helper
def saccade(seed: np.uint64, key: float) -> tuple[float, float]:
    """Degrees to the left and up. Frequency falls as exp(-amplitude / 6.9), and 70% lie along an axis."""
    amplitude = -6.9 * math.log(1.0 - chance(seed, key) * (1.0 - math.exp(-LARGEST_SACCADE / 6.9)))
    eighths = 2.0 * math.floor(4.0 * chance(seed, key + 1.0)) + (0.0 if chance(seed, key + 2.0) < 0.7 else 1.0)
    return amplitude * math.cos(eighths * math.pi / 4.0), amplitude * math.sin(eighths * math.pi / 4.0)


@inlined
def saccade_duration(amplitude: float) -> float:
    return 0.025 + 0.0024 * amplitude


@inlined
def _add(muscles: Floats, muscle: int, amount: float) -> None:
    muscles[muscle] = min(muscles[muscle] + np.float32(amount), np.float32(1.0))


@inlined
def look(muscles: Floats, left: float, up: float) -> None:
    """Add eyes turned by these degrees. The upper lids follow: they drop with a low gaze and lift with a high one."""
    sideways, vertical = left / SIDEWAYS_RANGE, up / VERTICAL_RANGE
    leftward, rightward = min(max(sideways, 0.0), 1.0), min(max(-sideways, 0.0), 1.0)
    upward, downward = min(max(vertical, 0.0), 1.0), min(max(-vertical, 0.0), 1.0)
    for side in range(2):
        _add(muscles, _OUT + side, rightward if side else leftward)
        _add(muscles, _IN + side, leftward if side else rightward)
        _add(muscles, _UP + side, upward)
        _add(muscles, _DOWN + side, downward)
        _add(muscles, _WIDE + side, 0.2 * max(upward - 0.3, 0.0))
        _add(muscles, _BLINK + side, 0.2 * max(downward - 0.3, 0.0))
