"""Sound as it arrives, as a spectrum each 10 ms, measured against the speaker's own level and the room's noise."""

import bisect
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from face.lipsync.audio import RATE, low_pass
from face.muscles import Floats

HOP, WINDOW, BANDS = 160, 410, 25  # as pocketsphinx's model was trained
DECIBEL = float(np.log(10) / 10)  # in the natural logarithm of power
_FFT, _EMPHASIS = 512, 0.97
_NOISE_FRAMES = 150  # the noise is the quietest moment in these
_VOICE_FRAMES = 200  # the voice's level is the 95th percentile of so many frames that stand out of the noise
_MEAN_MEMORY, _MEAN_PRIOR = 400, 30  # frames
_DEEPEST = -72  # dB from the voice's level: digital silence is raised to this
# Each band of speech, in dB from the voice's level. A speaker's own mean replaces it within a second or two.
_USUAL_MEAN = np.interp(np.arange(BANDS), (0, 3, 9, 17, 24), (-43, -47, -57, -52, -59))
_HAMMING = np.hamming(WINDOW).astype(np.float32)
_HERTZ = np.arange(_FFT // 2 + 1) * RATE / _FFT


def _filters() -> Floats:
    """From a power spectrum to the mel bands, and last to the power above mains hum, as it was before emphasis."""
    mels = np.linspace(np.log10(1 + 130 / 700), np.log10(1 + 6800 / 700), BANDS + 2)
    edges, bins = np.rint(700 * (10**mels - 1) / (RATE / _FFT)), np.arange(len(_HERTZ))[:, None]
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((bins - low) / (middle - low), (high - bins) / (high - middle)).clip(0)
    whole = (_HERTZ > 170) / np.abs(1 - _EMPHASIS * np.exp(2j * np.pi * _HERTZ / RATE)) ** 2
    filters = np.column_stack([triangles * 2 / (high - low), whole])
    return np.asarray(filters * 2 / (_FFT * (_HAMMING @ _HAMMING)), np.float32)


_FILTERS = _filters()
# To the autocorrelation below 2 kHz: at no lag, and at the periods of 80 to 500 Hz.
_PERIODS = (np.cos(2 * np.pi * _HERTZ[:64, None] / RATE * np.r_[0, 32:200:2])).astype(np.float32)


class Spectra(NamedTuple):
    """A row for each frame. All but `periodicity` are in dB."""

    bands: Floats  # (n, BANDS)
    shape: Floats  # the same, less the speaker's mean
    clearance: Floats  # the same, less the noise
    level: Floats  # (n,) below full scale
    noise: Floats
    voice: Floats  # the level of the speaker's louder vowels
    periodicity: Floats  # from 0 to 1


class Analyser:
    """Feed it mono samples, in chunks of any size."""

    def __init__(self, rate: int) -> None:
        self._step = rate / RATE
        self._taps = low_pass(rate) if rate > RATE else np.ones(1, np.float32)
        self._unfiltered = np.zeros(len(self._taps), np.float32)
        self._position = 1.0  # of the next resampled sample, counted from the last one of the previous chunk
        self._samples = np.zeros(1 + (WINDOW - HOP) // 2, np.float32)  # centres each window on its 10 ms
        self._powers = np.full((2, BANDS + 1), 1e3, np.float32)  # so loud that the first frames are not the noise
        self._recent = np.full((_NOISE_FRAMES - 1, BANDS + 1), np.inf, np.float32)
        self._voiced: deque[float] = deque()
        self._ranked: list[float] = []
        self._mean, self._heard = _USUAL_MEAN.astype(np.float32), _MEAN_PRIOR

    def analyse(self, samples: Floats) -> Spectra | None:
        """The further frames that these samples complete, if any."""
        self._samples = np.concatenate([self._samples, self._resample(samples)], dtype=np.float32)
        count = (len(self._samples) - 1 - WINDOW) // HOP + 1
        if count <= 0:
            return None
        frames = sliding_window_view(self._samples[1:] - _EMPHASIS * self._samples[:-1], WINDOW)[::HOP]
        self._samples = self._samples[count * HOP :]
        spectrum = (np.abs(np.fft.rfft(frames * _HAMMING, _FFT)) ** 2).astype(np.float32)
        correlation = spectrum[:, : len(_PERIODS)] @ _PERIODS
        powers = spectrum @ _FILTERS + 1e-16
        decibels, noise = 10 * np.log10(powers), 10 * np.log10(self._noise(powers))
        level = decibels[:, -1]
        voice = np.array([*map(self._voice, level.tolist(), noise[:, -1].tolist())], np.float32).reshape(-1, 1)
        bands = 10 * np.log10(powers[:, :-1] + 10 ** ((voice + _DEEPEST) / 10))
        shape = bands - voice
        for frame, spoken in zip(shape, level > np.maximum(noise[:, -1] + 8, voice[:, 0] - 35), strict=True):
            if spoken:
                self._heard = min(self._heard + 1, _MEAN_MEMORY)
                self._mean += (frame - self._mean) / self._heard
            frame -= self._mean
        periodicity = correlation[:, 1:].max(1) / (correlation[:, 0] + 1e-12)
        return Spectra(bands, shape, (decibels - noise)[:, :-1], level, noise[:, -1], voice[:, 0], periodicity)

    def _resample(self, samples: Floats) -> Floats:
        if self._step == 1 or not len(samples):
            return samples
        joined = np.concatenate([self._unfiltered, samples])
        self._unfiltered = joined[-len(self._taps) :]
        filtered = np.convolve(joined, self._taps, "valid")
        places = self._position + self._step * np.arange((len(samples) - self._position) // self._step + 1)
        self._position += len(places) * self._step - len(samples)
        return np.asarray(np.interp(places, np.arange(len(filtered)), filtered), np.float32)

    def _noise(self, powers: Floats) -> Floats:
        joined = np.concatenate([self._powers, powers])
        recent = np.concatenate([self._recent, (joined[2:] + joined[1:-1] + joined[:-2]) / 3])
        self._powers, self._recent = joined[-2:], recent[len(powers) :]
        return np.asarray(np.minimum(sliding_window_view(recent, _NOISE_FRAMES, 0).min(-1), powers))

    def _voice(self, level: float, noise: float) -> float:
        if level > max(noise + 10, -100):
            self._voiced.append(level)
            bisect.insort(self._ranked, level)
            if len(self._voiced) > _VOICE_FRAMES:
                self._ranked.remove(self._voiced.popleft())
        return self._ranked[len(self._ranked) * 19 // 20] if self._ranked else max(level, -100)
