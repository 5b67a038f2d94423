"""One sentence's sound, bent to a mood and cut into pieces that each have their visemes and their words' times."""

from typing import Any, NamedTuple

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.voices.bending import Bender
from altiverse.voices.sentences import estimated_times, word_times
from altiverse.voices.sounds import LONGEST, SpeechSound
from face.lipsync.prosody import FRAME, with_stress
from face.lipsync.track import START, STRESS, Track, duration_of, excerpt, make_track
from face.muscles import Floats

RATE = 24_000
_BEAT_GAP = 0.45  # seconds
_FRAME = round(FRAME * RATE)


class SpeechPiece(NamedTuple):
    samples: Floats  # at RATE
    visemes: Track  # from the piece's start
    words: list[float]  # when the accented vowel of each of the line's next words begins


class SpokenSentence:
    """Bends one sentence's sound, and finds its visemes by ear if they do not come with it."""

    def __init__(self, text: str, speed: float, semitones: float) -> None:
        self._text, self._speed, self._semitones = text, speed, semitones
        self._bender: Bender | None = None
        self._recogniser: Any = None
        self._samples = np.zeros(0, np.float32)  # those not sent
        self._cues: list[tuple[float, float, float, float]] = []  # timed from the sentence's start
        self._heard: list[tuple[int, float]] = []  # the recogniser's frames that are not sent
        self._source = 0.0  # seconds that have been added, as they will be once bent
        self._sent, self._placed, self._beat = 0, 0, -np.inf

    @property
    def unsent(self) -> float:
        return len(self._samples) / RATE

    def add(self, sound: SpeechSound) -> None:
        if self._bender is None and sound.visemes is None:
            from face.lipsync.live import LiveRecogniser

            self._recogniser = LiveRecogniser(RATE, hindsight=True)
        if self._bender is None or self._bender.rate != sound.rate:
            self._flush()
            self._bender = Bender(sound.rate, RATE, self._speed, self._semitones)
        if sound.visemes is not None:
            self._cues += (sound.visemes / (self._speed, 1, 1, 1) + (self._source, 0, 0, 0)).tolist()
        self._source += len(sound.samples) / sound.rate / self._speed
        if self._source * self._speed > LONGEST:
            raise AltiverseError(f"it returned over {LONGEST / 60:g} minutes of sound for one sentence")
        self._append(self._bender.push(sound.samples))

    def piece(self) -> SpeechPiece:
        """Until the sentence is whole, its words are placed at the usual pace."""
        start = self._sent / RATE
        samples, track = self._cut(len(self._samples) if self._recogniser is None else len(self._heard) * _FRAME)
        times = [each / self._speed - start for each in estimated_times(self._text)[self._placed :]]
        words = [max(each, 0.0) for each in times if each < duration_of(track)]
        self._placed += len(words)
        return SpeechPiece(samples, track, words)

    def last_piece(self, pause: float) -> SpeechPiece:
        self._flush()
        if not self._sent and not self._samples.any():
            raise AltiverseError("it returned no sound")
        loud = np.flatnonzero(np.abs(self._samples) > 0.01)
        quiet = len(self._samples) - (loud[-1] if len(loud) else 0)
        self._append(np.zeros(max(round(pause * RATE) - quiet, 0), np.float32))
        if self._recogniser is not None:
            self._heard += self._recogniser.hear(np.zeros(RATE // 5, np.float32))  # it is a little behind
        start = self._sent / RATE
        samples, track = self._cut(len(self._samples))
        if not start:
            return SpeechPiece(samples, track, word_times(self._text, track))
        times = np.array(estimated_times(self._text)[self._placed :]) / self._speed - start
        return SpeechPiece(samples, track, times.clip(0, duration_of(track)).tolist())

    def _flush(self) -> None:
        if self._bender is not None:
            self._append(self._bender.push(np.zeros(0, np.float32), last=True))

    def _append(self, samples: Floats) -> None:
        self._samples = np.concatenate([self._samples, samples])
        for start in range(0, len(samples), RATE // 10) if self._recogniser is not None else ():
            self._heard += self._recogniser.hear(samples[start : start + RATE // 10])

    def _cut(self, count: int) -> tuple[Floats, Track]:
        samples, self._samples = self._samples[:count], self._samples[count:]
        start, length = self._sent / RATE, len(samples) / RATE
        self._sent += len(samples)
        if self._recogniser is None:
            track = excerpt(make_track(self._cues, start + length), start, np.inf) - (start, 0, 0, 0)
            track[0, START] = 0
            return samples, track
        cues: list[tuple[float, float, float, float]] = []
        for index, (viseme, loudness) in enumerate(self._heard):
            if cues and cues[-1][1] == viseme:
                cues[-1] = (cues[-1][0], viseme, max(cues[-1][2], loudness), 0.0)
            else:
                cues.append((index * FRAME, viseme, loudness, 0.0))
        self._heard.clear()
        track = with_stress(make_track(cues, length))
        for cue in (track[at] for at in np.flatnonzero(track[:, STRESS])):  # each piece has its own loudest
            if start + cue[START] < self._beat + _BEAT_GAP:
                cue[STRESS] = 0
            else:
                self._beat = start + cue[START]
        return samples, track
