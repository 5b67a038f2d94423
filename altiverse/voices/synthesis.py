"""Turns one line into pieces of sound with their visemes, on a thread of its own, however its voice behaves."""

import contextlib
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.voices.pieces import RATE, SpeechPiece, SpokenSentence
from altiverse.voices.sentences import estimated_times, sentences_of
from altiverse.voices.sounds import sounds_of
from face.lipsync.prosody import FRAME
from face.lipsync.text import track_of_text
from face.lipsync.track import START, duration_of, excerpt

VoiceFunction = Callable[[str], Any]
PATIENCE = 6.0  # seconds of the wall clock for a function's next sound, unless it has a `patience` of its own
_AHEAD = 8.0  # seconds: with this much unspoken, the next sentence waits, since the line may yet be cut off
_LEAST = 0.5  # seconds of small chunks that are gathered into a piece
_BETWEEN = 0.2  # seconds of quiet between sentences, at least
_MOST_STUCK = 4  # calls of one function that have not come back, after which it is not called
_given_up: list[tuple[VoiceFunction, threading.Thread]] = []


class Synthesis:
    """Call `take` at each step until `done`. What the voice does not say is mouthed, and `problem` says why."""

    def __init__(self, voice: VoiceFunction, text: str, speed: float, semitones: float) -> None:
        self._voice, self._speed, self._semitones = voice, speed, semitones
        self._sentences = deque(sentences_of(text))  # the first is under way
        self._pieces: deque[SpeechPiece] = deque()
        self._changed = threading.Condition()
        self._made = self._spoken = 0.0  # seconds of the line
        self._said, self._placed = 0.0, 0  # seconds and words of the first sentence
        self._asked = time.monotonic()  # since when the voice has kept us waiting
        self._patience = _number_of(voice, "patience") or PATIENCE
        self._over = False
        self.problem = ""
        self._thread = threading.Thread(target=self._run, name="voice", daemon=True)
        _given_up[:] = [(each, thread) for each, thread in _given_up if thread.is_alive()]
        if sum(each == voice for each, _ in _given_up) >= _MOST_STUCK:
            self._fail(f"{_MOST_STUCK} earlier calls to it have not returned")
        else:
            self._thread.start()

    @property
    def done(self) -> bool:
        return self._over and not self._pieces and not self._sentences

    def take(self, unspoken: float) -> SpeechPiece | None:
        """`unspoken` is how many seconds are left of the pieces that were taken."""
        with self._changed:
            self._spoken = self._made - unspoken - sum(len(piece.samples) for piece in self._pieces) / RATE
            self._changed.notify()
            if not (self._over or self._pieces) and unspoken < 0.1 and time.monotonic() > self._asked + self._patience:
                _given_up.append((self._voice, self._thread))
                self._fail(f"no sound came in {self._patience:g} seconds")
            if self._over and self._sentences and not self._pieces:
                self._mouth()
            return self._pieces.popleft() if self._pieces else None

    def cancel(self) -> None:
        with self._changed:
            self._over = True
            self._sentences.clear()
            self._changed.notify()

    def _fail(self, problem: str) -> None:
        with self._changed:
            if not self._over:
                self._over, self.problem = True, problem

    def _mouth(self) -> None:
        sentence, said, placed = self._sentences.popleft(), self._said, self._placed
        self._said, self._placed = 0.0, 0
        track = track_of_text(sentence) / (self._speed, 1, 1, 1)
        said = min(said, duration_of(track) - FRAME)
        track = excerpt(track, said, np.inf) - (said, 0, 0, 0)
        track[0, START] = 0
        words = [max(each / self._speed - said, 0.0) for each in estimated_times(sentence)[placed:]]
        length = duration_of(track) + _BETWEEN * bool(self._sentences)
        self._pieces.append(SpeechPiece(np.zeros(round(length * RATE), np.float32), track, words))

    def _run(self) -> None:
        try:
            while sentence := self._next_sentence():
                with contextlib.closing(self._pieces_of(sentence)) as pieces:
                    for piece, is_last in pieces:
                        if not self._add(piece, is_last):
                            return
        except AltiverseError as error:
            self._fail(str(error))
        except BaseException as error:  # the game's own code, which may even call sys.exit
            self._fail(f"it raised {type(error).__name__}: {error!s:.300}")

    def _next_sentence(self) -> str | None:
        with self._changed:
            self._changed.wait_for(lambda: self._over or self._made - self._spoken < _AHEAD)
            self._asked = time.monotonic()
            return None if self._over else self._sentences[0]

    def _add(self, piece: SpeechPiece, is_last: bool) -> bool:
        with self._changed:
            if self._over:
                return False
            self._pieces.append(piece)
            seconds = len(piece.samples) / RATE
            self._made, self._said = self._made + seconds, self._said + seconds
            self._placed += len(piece.words)
            if is_last:
                self._sentences.popleft()
                self._said, self._placed, self._over = 0.0, 0, not self._sentences
            return not self._over

    def _pieces_of(self, sentence: str) -> Generator[tuple[SpeechPiece, bool], None, None]:
        """Each with whether it is the sentence's last."""
        result = self._voice(sentence)
        maker = SpokenSentence(sentence, self._speed, self._semitones)
        is_whole = not _comes_in_chunks(result)
        for sound in sounds_of(result, _number_of(self._voice, "sample_rate")):
            if self._over:
                return
            asked, self._asked = self._asked, math.inf  # our own work does not count against the voice
            maker.add(sound)
            if not is_whole and maker.unsent > _LEAST:
                yield maker.piece(), False
            self._asked = time.monotonic() if len(sound.samples) else asked
        self._asked = math.inf
        yield maker.last_piece(_BETWEEN / self._speed if len(self._sentences) > 1 else 0.0), True


def _number_of(voice: VoiceFunction, name: str) -> float | None:
    value = getattr(voice, name, None)
    return value if isinstance(value, int | float) and value > 0 else None


def _comes_in_chunks(result: Any) -> bool:
    parts = result if isinstance(result, tuple) else (result,)
    return any(hasattr(part, name) for part in parts for name in ("__next__", "__aiter__", "__await__"))
