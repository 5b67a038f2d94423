"""Curves through timed keys, and the filters that keep them from looking mechanical. Values are (frames, columns)."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from skeleton.core.humanoid import Doubles

Ease = Literal["smooth", "stop", "snap", "strike", "linear"]
Wave = Literal["sine", "pulse", "bounce", "noise"]


class Spline:
    """Cubic pieces that flow through a key where the motion goes on, and rest on it where the motion turns back.

    It never leaves the range of two neighbouring keys, so a hold is still and a joint stays within its limits.
    """

    def __init__(self, times: Doubles, values: Doubles, eases: Sequence[Ease]) -> None:
        """`eases` says how each key is arrived at; the first is not used."""
        self._times, self._values = times, values
        spans = np.diff(times)[:, None]
        slopes = np.diff(values, axis=0) / spans
        before, after = slopes[:-1], slopes[1:]
        through = np.zeros_like(values)
        np.divide(2 * before * after, before + after, out=through[1:-1], where=before * after > 0)
        arrival = np.array(eases[1:])[:, None]
        through[1:] *= arrival == "smooth"
        through[:-1] *= arrival != "snap"
        self._snaps = arrival[:, 0] == "snap"
        self._leaving = spans * np.where(arrival == "linear", slopes, np.where(arrival == "strike", 0, through[:-1]))
        self._arriving = spans * np.where(
            arrival == "linear", slopes, np.where(arrival == "strike", 2.5 * slopes, through[1:])
        )

    def __call__(self, at: Doubles, columns: slice = slice(None)) -> Doubles:
        times = self._times
        piece = np.clip(np.searchsorted(times, at, side="right") - 1, 0, len(times) - 2)
        t = np.clip((at - times[piece]) / (times[piece + 1] - times[piece]), 0, 1)
        t = np.where(self._snaps[piece], t * (2 - t), t)[:, None]
        start, end = self._values[piece, columns], self._values[piece + 1, columns]
        bulge = (1 - t) * self._leaving[piece, columns] - t * self._arriving[piece, columns]
        curve: Doubles = start + t * t * (3 - 2 * t) * (end - start) + t * (1 - t) * bulge
        return curve


def ramp(start: float, end: float, at: Doubles) -> Doubles:
    """From 0 at `start` to 1 at `end`, smoothly."""
    t = np.clip((at - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def sprung(values: Doubles, fps: float, frequency: float, damping: float) -> Doubles:
    """The path of a mass that follows on an underdamped spring, with its delay taken out: it overshoots and settles."""
    rate = math.tau * frequency
    delay = 2 * damping / rate
    early = math.ceil(delay * fps)
    since = np.maximum(np.arange(-early, math.ceil(5 / (damping * rate) * fps)) / fps + delay, 0)
    return _filtered(values, np.exp(-damping * rate * since) * np.sin(rate * math.sqrt(1 - damping**2) * since), early)


def blurred(values: Doubles, frames: float) -> Doubles:
    """Smoothed by a Gaussian whose standard deviation is `frames`."""
    reach = math.ceil(3 * frames)
    return _filtered(values, np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2), reach)


def _filtered(values: Doubles, response: Doubles, early: int) -> Doubles:
    """Convolve with a `response` that starts `early` frames before its cause. The first and last rows carry on."""
    rows = np.clip(np.arange(early + 1 - len(response), len(values) + early), 0, len(values) - 1)
    smooth: Doubles = sliding_window_view(values[rows], len(response), axis=0) @ (response[::-1] / response.sum())
    return smooth


def oscillation(wave: Wave, since: Doubles, rate: float, phase: float, period: float | None) -> Doubles:
    """A wave's height at each time. Given a `period`, the rate is bent so that the wave repeats after it."""

    def turns(multiple: float) -> Doubles:
        fitted = max(1, round(rate * multiple * period)) / period if period else rate * multiple
        return math.tau * (fitted * since + phase * multiple)

    if wave == "noise":
        return 0.55 * np.sin(turns(1.0)) + 0.35 * np.sin(turns(0.62) + 1.3) + 0.25 * np.sin(turns(1.37) + 4.1)
    if wave == "pulse":
        return 0.5 - 0.5 * np.cos(turns(1.0))
    return np.abs(np.sin(turns(1.0) / 2)) if wave == "bounce" else np.sin(turns(1.0))
