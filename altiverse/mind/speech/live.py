"""Speech from chunks of sound as they come, from a microphone or a voice service."""

import math
import time
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.events import LONGEST_CHAT, SpeechContinued, SpeechEnded, Spoke
from altiverse.playing import Playing
from altiverse.state.sounds import LIP_SIZE, StreamPassage, check_scale, lips_of
from altiverse.state.store import Store
from face.lipsync.prosody import FRAME
from face.lipsync.track import LONGEST, Track, make_track, pack
from face.lipsync.visemes import AA, SIL
from face.muscles import FaceError, Floats

if TYPE_CHECKING:
    from face.lipsync.live import LiveRecogniser

# The game plays a silent stream itself. A timed one is played, and mostly brings its own visemes. Others hear a
# microphone, which is not played here and keeps to real time.
Kind = Literal["silent", "played", "timed", "microphone"]
Frame = tuple[int, float, float]  # a viseme, its loudness and its stress

# Seconds: sound that comes faster than it is spoken waits, unheard, beyond this. Others are sent it ahead of time.
_AHEAD = {"silent": 0.3, "played": 0.7, "timed": 1.2, "microphone": math.inf}
_SLICE = 0.1  # seconds heard at a time
_HOLD = 0.08  # how long the last viseme waits for a late chunk
_HUSH, _HUSH_IN_A_LINE = 0.7, 10.0  # seconds of silence that end a stretch of speech, and one that has a text
_SPACING, _KEEP_ALIVE = 0.016, 1.0  # between events
_BEAT_GAP = 0.6
_CUSHION, _LONGEST_CUSHION = 0.14, 0.4  # seconds by which playing waits, for the recogniser and for uneven chunks
_DRY = 0.03  # seconds of sound in hand, below which the sound card has run out
_MICROPHONE_GAP, _MICROPHONE_BACKLOG = 0.25, 1.0  # seconds


class _Chunk(NamedTuple):
    samples: Floats
    wall: float  # when it was fed
    track: Track | None = None
    words: Sequence[float] = ()
    is_last: bool = False  # before a gap


class _Slice(NamedTuple):
    """Sound whose visemes have yet to go out."""

    samples: Floats
    passage: StreamPassage | None
    first: int  # sample of the passage
    lips: bytes | None  # where they were given


class LiveSpeech(Playing, fixed="text"):
    """Call `feed` with each chunk, from any thread, and `close` after the last. `stop` cuts it off.

    The avatar counts as speaking only while there is a voice in the sound, or until the end of its text.
    """

    def __init__(self, store: Store, row: int, rate: int, channels: int, text: str = "", kind: Kind = "silent") -> None:
        super().__init__(text[:40] or "live speech", self.silence)
        self._store, self._row, self._rate, self._channels, self._kind = store, row, rate, channels, kind
        self._recogniser = None if kind == "timed" else self._new_recogniser()
        self.text = self._text = text  # the second until it has been said
        self._chunks: deque[_Chunk] = deque()
        self._slices: deque[_Slice] = deque()
        self._odd_bytes = b""
        self._fed = self._taken = 0  # samples; one thread writes each
        self._closed = False
        self._is_plain = kind != "timed"  # the last chunk came without visemes
        self._passages: deque[StreamPassage] = deque(maxlen=8)
        self._cushion = _CUSHION
        self._undecided: deque[tuple[StreamPassage | None, int]] = deque()  # the frames that the recogniser holds
        self._recognised = 0  # samples that it has been given
        self._cursor = self._polled = self._sent = self._voiced = self._beat = -math.inf  # world times
        self._began: float | None = None
        self._usual_loudness = self._heard = 0.0
        self._word_times: deque[float] = deque()  # in world time

    def feed(self, pcm: Any) -> None:
        """Bytes of 16-bit little-endian samples, or an array: int16, int32, or floats from -1 to 1."""
        self._put(pcm)

    def feed_timed(self, pcm: Any, track: Track, words: Sequence[float] = ()) -> None:
        """For a synthesiser: sound with its visemes, and when the text's next words fall. Both count from its start."""
        if self._kind not in ("played", "timed"):
            raise AltiverseError("only a stream that is played can be given its visemes")
        self._put(pcm, track, words)

    def flush(self) -> None:
        """Nothing more is coming for now."""
        from face.lipsync.live import DELAY

        self._put(np.zeros((int((DELAY + 0.02) * self._rate), 1), np.float32), is_last=True)

    def close(self) -> None:
        """No more is coming: finish once what has been fed is spoken."""
        if not self._closed:
            self.flush()
        self._closed = True

    def begin(self, expected: float = 0.0) -> None:
        """Show the text now, though its sound has yet to come. Bubbles and gaze go by the `expected` seconds."""
        if self._began is None and not self.done:
            self._voiced = self._store.clock.now
            self._send([], round(expected, 3))

    @property
    def unspoken(self) -> float:
        """Seconds of a played stream that have been fed, and are still to come."""
        waiting = sum(len(chunk.samples) for chunk in list(self._chunks)) / self._rate
        return waiting + (max(self._passages[-1].end - self._store.clock.now, 0.0) if self._passages else 0.0)

    @property
    def began(self) -> float | None:
        """The world time at which the speech under way began. It follows the sound's clock."""
        return self._began

    def timed_words(self) -> list[float]:
        """When each further word falls, in seconds into the speech."""
        began = self._store.clock.now if self._began is None else self._began
        return [self._word_times.popleft() - began for _ in range(len(self._word_times))]

    def silence(self, *, quietly: bool = False) -> None:
        for passage in () if self.done else self._passages:
            passage.stopped, passage.on_delay = True, None
        self._hush(quietly)

    def poll(self) -> None:
        now = self._store.clock.now
        if self.done:
            return
        closed = self._closed  # read first, as another thread may feed and close meanwhile
        self._take_chunks(now)
        # Sound that is not played here goes on at its own speed in slow motion, and so must the mouth.
        pace = self._store.sounds.pace or 1.0 if self._kind in ("silent", "microphone") else 1.0
        if self._kind != "microphone" and now < self._polled + _SPACING * pace:
            return
        if self._kind == "microphone":  # a backlog is dropped
            self._cursor = min(self._cursor, now + _SLICE * pace)
        start = self._cursor = max(self._cursor, now)
        ahead, is_paused = _AHEAD[self._kind] * pace + min(now - self._polled, 0.2), now == self._polled
        self._polled, step = now, FRAME * pace
        frames: list[tuple[float, Frame]] = []
        while self._slices and self._due(self._slices[0], start + len(frames) * step) < now + ahead:
            for passage, index, frame in self._hear(self._slices.popleft()):
                is_played = passage is not None and passage.plays_here
                at = passage.began + index * FRAME if passage and is_played else start + len(frames) * step
                if at > now - FRAME:
                    frames.append((at, frame))
        voiced = [at for at, frame in frames if frame[0] != SIL]
        is_backlog = self._began is None and not voiced and not self._slices and len(frames) * FRAME < _AHEAD["silent"]
        if frames and not (is_backlog and self._kind in ("silent", "microphone")):
            self._cursor = frames[-1][0] + step
        if voiced or (frames and self._text and self._began is None):
            self._voiced = (voiced or [now])[-1] + FRAME
        if frames and not is_paused and (voiced or self._began is not None or self._text):
            self._send(frames[-round(2 * _AHEAD["timed"] / FRAME) :])
        elif self._began is not None and now > self._sent + _KEEP_ALIVE and now >= self._cursor:
            self._send([])  # or bodies would take it for abandoned
        finished = closed and not self._slices and (now >= self._cursor or self._kind == "microphone")
        if finished and self._text and self._began is None:
            self.begin()
        is_over = now > self._voiced + (_HUSH_IN_A_LINE if self._text else _HUSH) * pace
        if finished or (is_over and self._kind != "timed"):  # a synthesiser has its own patience
            self._hush()
        if finished:
            for passage in self._passages:
                passage.on_delay = None
            self.end()

    def _put(self, pcm: Any, track: Track | None = None, words: Sequence[float] = (), is_last: bool = False) -> None:
        if self._closed:
            raise AltiverseError("this live speech has been closed")
        if self.done:
            return
        if isinstance(pcm, bytes | bytearray | memoryview):
            data = self._odd_bytes + bytes(pcm)
            whole = len(data) - len(data) % (2 * self._channels)
            pcm, self._odd_bytes = np.frombuffer(data[:whole], "<i2"), data[whole:]
        try:
            samples = np.asarray(pcm)
            if samples.dtype.kind != "f" and samples.dtype not in (np.int16, np.int32):
                raise ValueError
            scale = 1.0 if samples.dtype.kind == "f" else 1 / np.iinfo(samples.dtype).max
            mixed = (samples if samples.ndim == 2 else samples.reshape(-1, self._channels)).mean(1) * scale
        except ValueError:
            raise AltiverseError(f"sound must be bytes, or int16, int32 or float samples, not {pcm!r:.60}") from None
        check_scale(mixed)
        if self._fed + len(mixed) - self._taken > LONGEST * self._rate:
            raise AltiverseError(f"audio is limited to {LONGEST / 60:g} minutes ahead of what has been spoken")
        if len(mixed):
            self._fed += len(mixed)
            mixed = np.nan_to_num(mixed).clip(-1, 1).astype(np.float32)
            self._chunks.append(_Chunk(mixed, time.monotonic(), track, words, is_last))

    def _new_recogniser(self) -> "LiveRecogniser":
        from face.lipsync.live import LiveRecogniser  # loads libsndfile

        try:
            return LiveRecogniser(self._rate)
        except FaceError as error:
            raise AltiverseError(str(error)) from None

    def _take_chunks(self, now: float) -> None:
        """Give each its place in a passage."""
        wall, size = time.monotonic(), int(_SLICE * self._rate)
        for _ in range(len(self._chunks)):
            chunk = self._chunks.popleft()
            if self._kind == "microphone" and wall > chunk.wall + _MICROPHONE_BACKLOG:
                self._taken += len(chunk.samples)
                continue
            passage = None if self._kind == "silent" else self._passage_for(chunk, now)
            first = passage.count if passage else 0
            if passage:
                self._word_times += (passage.end + seconds for seconds in chunk.words)
                passage.append(chunk.samples)
                if chunk.is_last:
                    passage.finish()
            for start in range(0, len(chunk.samples), size):
                samples, lips = chunk.samples[start : start + size], None
                if chunk.track is not None:
                    edges = (self._frame_at(first + start + at) - self._frame_at(first) for at in (0, len(samples)))
                    lips = lips_of(chunk.track, *edges)
                elif chunk.is_last and not self._is_plain:  # there is no recogniser to push
                    lips = bytes(LIP_SIZE)
                self._is_plain = lips is None
                self._slices.append(_Slice(samples, passage, first + start, lips))
        last = self._passages[-1] if self._passages else None
        if last and (wall - _MICROPHONE_GAP if last.realtime else now) > last.end:
            last.finish()

    def _passage_for(self, chunk: _Chunk, now: float) -> StreamPassage:
        last = self._passages[-1] if self._passages else None
        is_live = self._kind == "microphone"
        began = chunk.wall - min(len(chunk.samples) / self._rate, _SLICE) if is_live else now + self._cushion
        if last and last.length == math.inf and (began - _MICROPHONE_GAP if is_live else now + _DRY) < last.end:
            return last
        if last:
            last.finish()
            if not is_live and now < last.end + _LONGEST_CUSHION:  # it ran dry in mid-speech
                self._cushion = min(1.5 * self._cushion, _LONGEST_CUSHION)
            began = max(began, last.end)
        elif not is_live and (self._closed or chunk.track is not None):  # there is no chunk to wait for
            began = now + _DRY
        passage = StreamPassage(self._row, began, self._rate, realtime=is_live)
        passage.plays_here = not is_live
        if last:
            last.on_delay = None
        passage.on_delay = self._delay
        self._passages.append(passage)
        self._store.sounds.passages.append(passage)
        return passage

    def _delay(self, seconds: float) -> None:
        self._passages[-1].began += seconds
        self._cursor += seconds
        self._voiced += seconds
        if self._began is not None:
            self._began += seconds

    def _frame_at(self, sample: int) -> int:
        return round(sample / self._rate / FRAME)

    def _due(self, piece: _Slice, otherwise: float) -> float:
        passage = piece.passage
        return passage.began + piece.first / self._rate if passage and passage.plays_here else otherwise

    def _hear(self, piece: _Slice) -> list[tuple[StreamPassage | None, int, Frame]]:
        """The frames that are now decided, each with its place in its passage."""
        self._taken += len(piece.samples)
        first, passage = self._frame_at(piece.first), piece.passage
        if piece.lips is None and self._due(piece, math.inf) < self._store.clock.now - 2 * _SLICE:
            return []  # it was played during a long frame, and to catch up would make the next one long too
        if piece.lips is not None:
            assert passage is not None
            self._recogniser, self._recognised = None, 0  # the few frames that it holds are given up
            self._undecided.clear()
            passage.set_lips(first, piece.lips)
            lips = zip(*(piece.lips[field::LIP_SIZE] for field in range(LIP_SIZE)), strict=True)
            return [(passage, first + at, (v, loud / 255, stress / 255)) for at, (v, loud, stress) in enumerate(lips)]
        self._recogniser = self._recogniser or self._new_recogniser()
        before, self._recognised = self._recognised, self._recognised + len(piece.samples)
        count = self._frame_at(self._recognised) - self._frame_at(before)
        self._undecided += ((passage, first + at) for at in range(count))
        decided = []
        for viseme, loudness in self._recogniser.hear(piece.samples):
            passage, index = self._undecided.popleft()
            frame = viseme, loudness, self._stress(viseme, loudness)
            if passage:
                passage.set_lips(index, bytes((viseme, round(255 * loudness), round(255 * frame[2]))))
            decided.append((passage, index, frame))
        return decided

    def _stress(self, viseme: int, loudness: float) -> float:
        self._heard += FRAME
        if viseme < AA:
            return 0.0
        above, stress = loudness - self._usual_loudness, 0.0
        if above > 0.06 and self._heard > self._beat + _BEAT_GAP:
            self._beat, stress = self._heard, 0.8 if above > 0.12 else 0.55
        self._usual_loudness += above * (0.02 if self._usual_loudness else 1)
        return stress

    def _send(self, frames: list[tuple[float, Frame]], expected: float = 0.0) -> None:
        now, opening = self._store.clock.now, self._began is None
        began = self._began = now if self._began is None else self._began
        cues: list[tuple[float, float, float, float]] = []
        last = math.inf
        for at, (viseme, loudness, stress) in frames:
            if at > last + _HOLD:  # the sound ran dry
                cues.append((max(last + FRAME - began, 0.0), SIL, 0.0, 0.0))
            if stress or not cues or cues[-1][1] != viseme or abs(cues[-1][2] - loudness) > 0.1:
                cues.append((max(at - began, cues[-1][0] if cues else 0.0), viseme, loudness, stress))
            last = at
        start = cues[0][0] if cues else max(now - began, 0.0)
        if opening and start > 0:
            cues.insert(0, (0.0, SIL, 0.0, 0.0))
        visemes = pack(make_track(cues, max(last - began + FRAME, start) + _HOLD if frames else start))
        self._sent = now
        text = self._text[:LONGEST_CHAT]
        event = Spoke(text, expected, visemes) if opening else SpeechContinued(round(start, 3), visemes)
        self._store.events.issue(self._row, event)

    def _hush(self, quietly: bool = False) -> None:
        began, self._began = self._began, None
        if began is not None:
            self._text = ""
            if not quietly:
                self._store.events.issue(self._row, SpeechEnded())
