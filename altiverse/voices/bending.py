"""Changes the speed and the pitch of speech, each without the other, chunk by chunk."""

import numpy as np

from face.muscles import Floats

_HOP, _SEARCH = 0.012, 0.007  # seconds: half a grain, and how far one may move to meet the last in phase
_TAPS, _PHASES = 24, 256
_BLOCK = 4096  # samples worked out at a time, so that the game's thread never waits long for the interpreter


class Resampler:
    """Takes `step` samples for each that it gives, through a windowed sinc."""

    def __init__(self, step: float) -> None:
        self._step, self._half = step, round(_TAPS / 2 * max(step, 1.0))
        offsets = np.arange(1 - self._half, self._half + 1) - np.arange(_PHASES + 1)[:, None] / _PHASES
        taps = np.sinc(offsets * 0.94 / max(step, 1.0)) * np.cos(offsets / self._half * np.pi / 2) ** 2
        self._taps = (taps / taps.sum(1, keepdims=True)).astype(np.float32)
        self._kept, self._at = np.zeros(self._half - 1, np.float32), 0.0

    def push(self, samples: Floats, *, last: bool = False) -> Floats:
        if self._step == 1:
            return samples
        kept = np.concatenate([self._kept, samples, np.zeros(self._half * last, np.float32)])
        count = max(int(np.ceil((len(kept) - 2 * self._half + 1 - self._at) / self._step - 1e-6)), 0)
        result = np.empty(count, np.float32)
        for first in range(0, count, _BLOCK):
            places = self._at + np.arange(first, min(first + _BLOCK, count)) * self._step
            whole = places.astype(np.intp)
            windows = np.lib.stride_tricks.sliding_window_view(kept, 2 * self._half)[whole]
            taps = self._taps[np.rint((places - whole) * _PHASES).astype(np.intp)]
            result[first : first + _BLOCK] = np.einsum("ij,ij->i", windows, taps)
        used, self._at = divmod(self._at + count * self._step, 1)
        self._kept = kept[int(used) :]
        return result


class Stretcher:
    """Plays `speed` times as fast at the same pitch, by overlapping grains where their waves are most alike (WSOLA)."""

    def __init__(self, speed: float, rate: int) -> None:
        self._speed, self._hop, self._search = speed, round(_HOP * rate), round(_SEARCH * rate)
        self._fade = (np.sin((np.arange(self._hop) + 0.5) / self._hop * np.pi / 2) ** 2).astype(np.float32)
        self._kept = np.zeros(self._search, np.float32)
        # In `_kept`: where the next grain is due, and where the last one would have gone on.
        self._due, self._onward = float(self._search), self._search

    def push(self, samples: Floats, *, last: bool = False) -> Floats:
        if abs(self._speed - 1) < 0.005:
            return samples
        hop, search, grains = self._hop, self._search, [np.zeros(0, np.float32)]
        reach = search + 4 * hop
        kept = np.concatenate([self._kept, samples, np.zeros(reach * last, np.float32)])
        while max(self._due, self._onward - hop) + reach <= len(kept):
            low, onward = int(self._due) - search, kept[self._onward : self._onward + 2 * hop]
            near = kept[low : low + 2 * search + 2 * hop]
            energy = np.concatenate([[0.0], np.cumsum(near * near, dtype=np.float64)])
            likeness = np.correlate(near, onward) / np.sqrt(energy[2 * hop :] - energy[: -2 * hop] + 1e-6)
            start = low + int(likeness.argmax())
            grains.append(onward[:hop] + (kept[start : start + hop] - onward[:hop]) * self._fade)
            self._due, self._onward = self._due + hop * self._speed, start + hop
        used = min(int(self._due) - search, self._onward, len(kept))
        self._kept, self._due, self._onward = kept[used:], self._due - used, self._onward - used
        return np.concatenate(grains)


class Bender:
    """From `rate` to `new_rate` samples a second, `speed` times as fast and `semitones` higher."""

    def __init__(self, rate: int, new_rate: int, speed: float, semitones: float) -> None:
        pitch = 2 ** (semitones / 12)
        self.rate = rate
        self._resampler, self._stretcher = Resampler(rate * pitch / new_rate), Stretcher(speed / pitch, new_rate)

    def push(self, samples: Floats, *, last: bool = False) -> Floats:
        return self._stretcher.push(self._resampler.push(samples, last=last), last=last).clip(-1, 1)
