"""An FBX animation curve: constant, linear and cubic keys, with given, automatic, TCB or weighted tangents."""

import numpy as np
from numpy.typing import NDArray

from altiverse.models.fbx.records import FbxRecord, damaged
from skeleton.core.humanoid import Doubles

_CONSTANT, _CUBIC = 0x2, 0x8
_NEXT = 0x100  # on a constant key: it holds the next key's value
_TCB, _GIVEN = 0x200, 0x400  # with neither, a cubic key's tangents are automatic
_CLAMPED, _NO_OVERSHOOT = 0x1000, 0x4000
_WEIGHTED_OUT, _WEIGHTED_IN = 0x1000000, 0x2000000


class Curve:
    def __init__(self, record: FbxRecord, ticks_a_second: int) -> None:
        self.times = record.child("KeyTime").integers() / ticks_a_second
        self.values = record.child("KeyValueFloat").floats()[:, 0]
        self._record = record
        if len(self.times) != len(self.values):
            raise damaged(f"a curve has {len(self.times)} key times for {len(self.values)} values")
        if (np.diff(self.times) < 0).any() or not (np.abs(self.values) < 1e12).all():
            raise damaged("a curve's keys run backward, or are not finite")

    def at(self, times: Doubles) -> Doubles:
        if np.ptp(self.values) == 0 and len(self.values) != 2:
            return np.full(len(times), self.values[0])
        # A sample meant to fall on a key may fall just before it.
        key = np.clip(np.searchsorted(self.times, times + 1e-6, side="right") - 1, 0, len(self.times) - 2)
        span = np.maximum(self.times[key + 1] - self.times[key], 1e-9)
        t = np.clip((times - self.times[key]) / span, 0, 1)
        a, b = self.values[key], self.values[key + 1]
        values: Doubles = a + (b - a) * t
        between = (t > 1e-4) & (t < 1 - 1e-4)
        if not between.any():  # as in most files, which have a key on every frame
            return values
        flags, data = self._attributes()
        kinds = flags[key]
        values = np.where(between & (kinds & _CONSTANT != 0), np.where(kinds & _NEXT, b, a), values)
        if (cubic := between & (kinds & _CUBIC != 0)).any():
            leaving, arriving = (slopes[key] * span for slopes in self._slopes(flags, data))
            packed = np.ascontiguousarray(data[key, 2]).view(np.uint32)
            first = np.where(kinds & _WEIGHTED_OUT, np.minimum((packed & 0xFFFF) / 9999, 1), 1 / 3)
            second = np.where(kinds & _WEIGHTED_IN, np.minimum((packed >> 16) / 9999, 1), 1 / 3)
            if (kinds & (_WEIGHTED_OUT | _WEIGHTED_IN)).any():
                t = _solved(first, 1 - second, t)
            values = np.where(cubic, _bezier(a, a + leaving * first, b - arriving * second, b, t), values)
        return values

    def _attributes(self) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Each key's flags and four numbers, which the file gives once for each run of like keys."""
        flags, runs = (self._record.child(name).integers() for name in ("KeyAttrFlags", "KeyAttrRefCount"))
        data = self._record.child("KeyAttrDataFloat").array()
        # The text form writes these floats' bits as integers.
        data = data.astype(np.uint32).view(np.float32) if data.dtype.kind == "i" else data.astype(np.float32)
        if not len(flags) or len(runs) != len(flags) or len(data) != 4 * len(flags):
            return np.zeros(len(self.times), np.int64), np.zeros((len(self.times), 4), np.float32)
        ends = np.cumsum(np.clip(runs, 0, len(self.times)))
        run = np.minimum(np.searchsorted(ends, np.arange(len(self.times)), side="right"), len(flags) - 1)
        return flags[run], data.reshape(-1, 4)[run]

    def _slopes(self, flags: NDArray[np.int64], data: NDArray[np.float32]) -> list[Doubles]:
        """At the start and at the end of each span between keys, a second."""
        spans = np.maximum(np.diff(self.times), 1e-9)
        secants = np.diff(self.values) / spans
        before, after = np.r_[secants[0], secants], np.r_[secants, secants[-1]]
        share = np.r_[0.5, spans[:-1] / (spans[:-1] + spans[1:]), 0.5]
        smooth = before * share + after * (1 - share)
        smooth[(flags & _CLAMPED != 0) & (before * after == 0)] = 0
        most = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
        most[[0, -1]] = 0
        smooth = np.where(flags & _NO_OVERSHOOT, np.clip(smooth, -most, most), smooth)
        numbers = np.nan_to_num(data.astype(np.float64), posinf=0, neginf=0)
        tension, continuity, bias, _ = numbers.T
        leaving, arriving = (
            np.where(
                flags & _TCB,
                (1 - tension) * ((1 + bias) * (1 + c) * before * share + (1 - bias) * (1 - c) * after * (1 - share)),
                smooth,
            )
            for c in (continuity, -continuity)
        )
        given = flags & _GIVEN != 0
        ends_given = (given[1:] | (given[:-1] & (flags[1:] & _CUBIC == 0))) & (flags[:-1] & _TCB == 0)
        return [np.where(given, numbers[:, 0], leaving)[:-1], np.where(ends_given, numbers[:-1, 1], arriving[1:])]


def _bezier(a: Doubles | float, b: Doubles, c: Doubles, d: Doubles | float, t: Doubles) -> Doubles:
    return np.asarray((1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d)


def _solved(first: Doubles, second: Doubles, wanted: Doubles) -> Doubles:
    """Weighted tangents bend time too: the parameter at which each span reaches the `wanted` share of its length."""
    t = np.full(len(wanted), 0.5)
    for halving in range(2, 24):
        t += np.where(_bezier(0, first, second, 1, t) < wanted, 1, -1) * 0.5**halving
    return t
