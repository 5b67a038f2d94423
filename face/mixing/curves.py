"""Ramps and seeded chance, for kernels."""

import math

import numpy as np

from altiverse_kernels.jit import helper, inlined


@inlined
def ramp(start: float, end: float, value: float) -> float:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the lower of the two."""
    t = min(max((value - start) / (end - start), 0.0), 1.0)
    return t * t * (3.0 - 2.0 * t)


@inlined
def pulse(time: float, rise: float, hold: float, fall: float) -> float:
    """Leaves 0 at time 0, stays at 1 for `hold`, and returns."""
    return ramp(0.0, rise, time) * ramp(rise + hold + fall, rise + hold, time)


@helper
def chance(seed: np.uint64, key: float) -> float:
    """A number strictly between 0 and 1 that depends only on a seed and a whole-numbered key (SplitMix64)."""
    bits = seed + np.uint64(key + 1.0) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (float((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) / 2.0**52


@helper
def about_one(seed: np.uint64, key: float, spread: float) -> float:
    """A factor with a mean of 1, log-normal but for its tails, which end at 2.45 times `spread`. Uses two keys."""
    deviate = (chance(seed, key) + chance(seed, key + 1.0) - 1.0) * math.sqrt(6.0)
    return math.exp(spread * (deviate - 0.5 * spread))
