"""Visemes from sound as it arrives: a Viterbi search over phones that commits a few frames behind the present."""

from collections import deque

import numpy as np

from face.lipsync.acoustics import CEPSTRA, HOP, PHONES, RATE, STATES_A_PHONE, WINDOW, acoustics
from face.lipsync.audio import low_pass
from face.lipsync.prosody import SILENT, loudness_of
from face.lipsync.visemes import AA, SIL, viseme_of
from face.muscles import Floats

_CONTEXT = 3  # frames on each side that the cepstra's differences need
_LAG = 1  # further frames heard before a decision is final
DELAY = (WINDOW / 2 + (_CONTEXT + _LAG) * HOP) / RATE  # seconds from a sound until its viseme is known

_TRUST = 0.4  # in the acoustic scores, which count the same sound several times over
_STAY, _ADVANCE = np.log(0.6), np.log(0.4)
# The mean cepstrum of speech, which a voice's own replaces within a second or two.
_USUAL_MEAN = np.array([55, 0, 3, 5, 2, 0, -1, -3, -2, -1, -3, -2, 1], np.float32)
_MEAN_MEMORY, _MEAN_PRIOR = 600, 15  # frames
_VISEMES = np.array([viseme_of(phone) for phone in PHONES])
# How often each is heard, per thousand phones of English, roughly.
_FREQUENCY = """
    AH=110 N=70 T=70 IH=62 S=48 R=44 D=43 L=39 IY=36 DH=32 K=31 EH=29 M=29 AE=28 Z=28 ER=26 W=23 AY=21 P=20 V=20 B=18
    F=18 HH=18 EY=17 AA=16 UW=16 AO=15 OW=13 NG=10 G=8 SH=8 Y=8 AW=6 CH=5 JH=5 TH=5 UH=4 OY=1 ZH=1 SIL=60
"""


def _phone_changes() -> Floats:
    """Log probabilities (to, from): common phones are likelier, and vowels and consonants tend to alternate."""
    frequency = dict(entry.split("=") for entry in _FREQUENCY.split())
    vowel = _VISEMES >= AA
    odds = np.array([float(frequency.get(phone, 0.01)) for phone in PHONES])[:, None]
    odds = odds * np.where(vowel[:, None] == vowel, np.where(vowel, 0.12, 0.5), 1.0)
    return np.asarray(np.log(odds / odds.sum(0)) + _ADVANCE, np.float32)


class LiveRecogniser:
    """Feed it mono samples from -1 to 1, in chunks of any size."""

    def __init__(self, rate: int) -> None:
        self._model = acoustics()
        self._changes = _phone_changes()
        self._step = rate / RATE
        self._taps = low_pass(rate) if rate > RATE else np.ones(1, np.float32)
        self._unfiltered = np.zeros(len(self._taps), np.float32)
        self._position = 1.0  # of the next resampled sample, counted from the last one of the previous chunk
        self._samples = np.zeros(1 + (WINDOW - HOP) // 2, np.float32)  # centres each window on its 10 ms
        self._cepstra = np.zeros((0, CEPSTRA), np.float32)
        self._levels: deque[float] = deque()
        self._mean, self._heard = _USUAL_MEAN.copy(), _MEAN_PRIOR
        self._peak = SILENT
        self._scores = np.zeros((len(PHONES), STATES_A_PHONE), np.float32)
        self._origins: deque[np.ndarray] = deque(maxlen=_LAG)
        self._dither = np.random.default_rng(0)

    def hear(self, samples: Floats) -> list[tuple[int, float]]:
        """The viseme and the loudness of each further 10 ms that is now decided."""
        self._samples = np.concatenate([self._samples, self._resample(samples)])
        count = (len(self._samples) - 1 - WINDOW) // HOP + 1
        if count <= 0:
            return []
        frames = np.lib.stride_tricks.sliding_window_view(self._samples, WINDOW + 1)[::HOP][:count]
        self._samples = self._samples[count * HOP :]
        levels = 10 * np.log10(frames.var(1) + 1e-10)
        emphasised = (frames[:, 1:] - 0.97 * frames[:, :-1]) * 32768 + self._dither.normal(0, 0.5, (count, WINDOW))
        fresh = self._model.cepstra(emphasised)
        for cepstrum, level in zip(fresh, levels, strict=True):
            self._peak = max(self._peak - 0.01, level)
            if level > max(SILENT, self._peak - 40):
                self._heard = min(self._heard + 1, _MEAN_MEMORY)
                self._mean += (cepstrum - self._mean) / self._heard
            self._levels.append(float(level) if level > self._peak - 45 else -100.0)
        before = self._cepstra if len(self._cepstra) else np.repeat(fresh[:1], _CONTEXT, 0)
        c = np.concatenate([before, fresh])
        self._cepstra = c[-2 * _CONTEXT :]
        if len(c) <= 2 * _CONTEXT:
            return []
        features = np.stack([c[3:-3] - self._mean, c[5:-1] - c[1:-5], (c[6:] - c[2:-4]) - (c[4:-2] - c[:-6])])
        return [decision for scores in self._model.score(features) if (decision := self._advance(scores))]

    def _resample(self, samples: Floats) -> Floats:
        if self._step == 1 or not len(samples):
            return samples
        joined = np.concatenate([self._unfiltered, samples])
        self._unfiltered = joined[-len(self._taps) :]
        filtered = np.convolve(joined, self._taps, "valid")
        places = self._position + self._step * np.arange((len(samples) - self._position) // self._step + 1)
        self._position += len(places) * self._step - len(samples)
        return np.asarray(np.interp(places, np.arange(len(filtered)), filtered), np.float32)

    def _advance(self, heard: Floats) -> tuple[int, float] | None:
        entering = self._changes + self._scores[:, -1]
        source = entering.argmax(1)
        phones = np.arange(len(PHONES))
        moved = np.column_stack([entering[phones, source], self._scores[:, :-1] + _ADVANCE])
        stayed = self._scores + _STAY
        scores = np.maximum(moved, stayed) + _TRUST * heard
        self._scores = scores - scores.max()
        states = np.arange(scores.size).reshape(scores.shape)
        came_from = np.column_stack([states[source, -1], states[:, :-1]])
        ready = len(self._origins) == _LAG
        self._origins.append(np.where(moved > stayed, came_from, states).ravel())
        if not ready:
            return None
        # Each surviving path votes, by its probability, for the viseme that it held _LAG frames ago.
        ancestors = states.ravel()
        for origins in reversed(self._origins):
            ancestors = origins[ancestors]
        votes = np.bincount(_VISEMES[ancestors // STATES_A_PHONE], np.exp(self._scores.ravel()))
        level = self._levels.popleft()
        viseme = int(votes.argmax()) if level > SILENT - 8 else SIL
        if viseme == SIL and level > max(self._peak - 10, -35):
            viseme = AA  # singing, or a voice that the model cannot place, still opens the mouth
        return viseme, loudness_of(level) if viseme != SIL else 0.0
