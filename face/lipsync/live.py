"""Visemes from sound as it arrives, decided a few frames behind the present."""

from collections import deque

import numpy as np

from face.lipsync.audio import RATE
from face.lipsync.listening.acoustics import acoustics
from face.lipsync.listening.network import LAGS, VisemeNetwork
from face.lipsync.listening.spectra import HOP, WINDOW, Analyser
from face.lipsync.prosody import INAUDIBLE, STEADY_VOICE, loudness_of
from face.lipsync.visemes import AA, FF, OU, PP, SIL, VISEME_COUNT
from face.muscles import Floats

_LAG = LAGS[1]
DELAY = (WINDOW / 2 + _LAG * HOP) / RATE  # seconds from a sound until its viseme is known

# What shutting the lips costs the eye in each other viseme, where leaving them open in a p, b or m costs 1. In another
# stop or nasal the mouth is nearly shut anyway.
_SHUT_COSTS = np.full(VISEME_COUNT, 0.1, np.float32)
_SHUT_COSTS[[SIL, FF]], _SHUT_COSTS[AA:], _SHUT_COSTS[OU], _SHUT_COSTS[PP] = 0.3, 2.0, 1.0, -1
_CAUTION = 6  # in vowels, with hindsight: a recording's mouth shuts ahead of its cue
_LOUDEST_HUM = -20.0  # dB below full scale: a speaker's peaks above this do not come through shut lips
_LOYALTY = 1.5  # by how much another viseme must be likelier to take over
_HUSH = 20  # frames with nothing above the noise, after which the mouth rests whatever the noise resembles
_AT_ONCE = 0.25  # seconds, which bounds the memory


class LiveRecogniser:
    """Feed it mono samples from -1 to 1, in chunks of any size. With `hindsight` it is 90 ms later, and surer."""

    def __init__(self, rate: int, *, hindsight: bool = False) -> None:
        self._analyser, self._network = Analyser(rate), VisemeNetwork(acoustics())
        self._lag, self._size = LAGS[-1] if hindsight else _LAG, int(_AT_ONCE * rate) + 1
        self._waiting: deque[tuple[float, bool]] = deque()  # each undecided frame's level, and whether it is sung
        self._viseme, self._quiet, self._shut = SIL, 0, 0
        self._costs = _SHUT_COSTS.copy()
        self._costs[AA:] *= _CAUTION if hindsight else 1

    def hear(self, samples: Floats) -> list[tuple[int, float]]:
        """The viseme and the loudness of each further 10 ms that is now decided."""
        decided = []
        for start in range(0, len(samples), self._size):
            if (spectra := self._analyser.analyse(samples[start : start + self._size])) is None:
                continue
            measures = np.column_stack([spectra.level, spectra.noise, spectra.voice, spectra.periodicity]).tolist()
            for chances, (level, noise, voice, periodicity) in zip(
                self._network.chances(spectra), measures, strict=True
            ):
                self._quiet = 0 if level > max(noise + 7, INAUDIBLE) else self._quiet + 1
                loud = level > max(voice - 10, STEADY_VOICE)
                self._waiting.append((level, loud and (periodicity > 0.6 or level > noise + 20)))
                if len(self._waiting) > self._lag:
                    level, sung = self._waiting.popleft()
                    self._viseme = self._decide(chances, sung, level > max(voice - 1.5, _LOUDEST_HUM))
                    decided.append((self._viseme, loudness_of(level, voice) if self._viseme != SIL else 0.0))
        return decided

    def _decide(self, by_lag: Floats, sung: bool, at_peak: bool) -> int:
        if self._quiet > _HUSH + self._lag and not sung:
            return SIL
        chances, soon = by_lag[LAGS.index(self._lag)], by_lag[0]
        self._shut = self._shut + 1 if chances @ self._costs < 0 and not at_peak else 0
        if self._shut > 2 and self._lag == _LAG and soon[AA:].sum() > 0.5:
            return AA + int(soon[AA:].argmax())  # lips take time to part, so they start just before the vowel
        if self._shut:
            return PP
        chances[self._viseme] *= _LOYALTY
        chances[PP] = 0
        viseme = int(chances.argmax())
        return AA if viseme == SIL and sung else viseme  # a held note would pass for the room's noise
