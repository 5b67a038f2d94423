"""When each word of a transcript is said, found by matching its visemes with a recording's."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from face.lipsync.pronounce import pronounce
from face.lipsync.text import Word, accented_phone
from face.lipsync.track import SHAPE, START, Track
from face.lipsync.visemes import SIL, viseme_of

_CUES, _KEPT = 70, 45  # matched at a time, and how many of those are settled: the rest are matched again
_SPARE = 15  # more visemes of the transcript than that, in case some were swallowed
_LEAST_MATCHED = 0.6  # a smaller share means that the transcript does not fit there


class WordTimes:
    """It works a few seconds at a time, so a long recording never stalls a frame."""

    def __init__(self, words: Sequence[Word]) -> None:
        self._words = words
        self.passed = 0  # how many words have been dealt with
        self._settled = 0.0  # seconds of the track

    def advance(self, track: Track, until: float) -> list[tuple[int, float]]:
        """The words that are newly placed, up to `until` seconds or a little past, and their accented vowels' times."""
        found: list[tuple[int, float]] = []
        while self._settled <= until and self.passed < len(self._words):
            ahead = track[np.searchsorted(track[:, START], self._settled) :][: 3 * _CUES]
            cues = ahead[ahead[:, SHAPE] != SIL][:_CUES]
            if not len(cues):
                break
            found += self._match(cues)
        return found

    def _match(self, cues: Track) -> list[tuple[int, float]]:
        expected: list[int] = []
        places: list[tuple[int, int]] = []  # in `expected`: each word's accent, and its end
        while len(expected) < len(cues) + _SPARE and self.passed + len(places) < len(self._words):
            phones = pronounce(self._words[self.passed + len(places)].spelling)
            places.append((len(expected) + max(accented_phone(phones), 0), len(expected) + len(phones)))
            expected += map(viseme_of, phones)
        blocks = SequenceMatcher(None, expected, cues[:, SHAPE].astype(int).tolist(), False).get_matching_blocks()
        pairs = [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]
        kept = _KEPT if len(cues) == _CUES else len(cues)
        fits = len(pairs) >= _LEAST_MATCHED * min(len(cues), len(expected))
        said, heard = np.transpose(pairs if fits else [(0, 0), (len(expected), len(expected))])
        accents, ends = np.rint(np.interp(np.transpose(places), said, heard)).astype(int)
        # Past the last match, the transcript runs on beyond these cues.
        count = max(int(((ends <= kept) & (np.array(places)[:, 0] <= said[-1] + 1)).sum()), 1)
        first, self.passed = self.passed, self.passed + count
        last = len(cues) if kept == len(cues) else min(max(ends[count - 1], 1), len(cues))
        self._settled = float(cues[last - 1, START]) + 1e-4
        return [(first + at, float(cues[accents[at], START])) for at in range(count)] if fits else []
