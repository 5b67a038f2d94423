"""Speech from chunks of sound as they come, from a microphone or a voice service."""

import math
from collections import deque
from typing import Any

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.events import SpeechContinued, SpeechEnded, Spoke
from altiverse.playing import Playing
from altiverse.state.store import Store
from face.lipsync.prosody import FRAME
from face.lipsync.track import LONGEST, make_track, pack
from face.lipsync.visemes import AA, SIL
from face.muscles import FaceError, Floats

_AHEAD = 0.3  # seconds: sound that comes faster than it is spoken waits, unheard, beyond this
_SLICE = 0.1  # seconds heard at a time
_HOLD = 0.08  # how long the last viseme waits for a late chunk
_HUSH = 0.7  # seconds of silence that end a stretch of speech
_SPACING = 0.016  # between events
_BEAT_GAP = 0.6


class LiveSpeech(Playing):
    """Call `feed` with each chunk, from any thread, and `close` after the last. `stop` cuts it off.

    The avatar counts as speaking only while there is a voice in the sound. Playing the sound is the game's affair.
    """

    def __init__(self, store: Store, row: int, rate: int, channels: int) -> None:
        from face.lipsync.live import LiveRecogniser  # loads libsndfile

        super().__init__("live speech", self.silence)
        try:
            self._listener = LiveRecogniser(rate)
        except FaceError as error:
            raise AltiverseError(str(error)) from None
        self._store, self._row, self._rate, self._channels = store, row, rate, channels
        self._chunks: deque[Floats] = deque()
        self._odd_bytes = b""
        self._fed = self._taken = 0  # samples; one thread writes each
        self._closed = False
        self._cursor = self._polled = self._voiced = self._beat = -math.inf  # world times
        self._began: float | None = None
        self._usual_loudness = 0.0

    def feed(self, pcm: Any) -> None:
        """Bytes of 16-bit little-endian samples, or an array: int16, int32, or floats from -1 to 1."""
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
        if self._fed + len(mixed) - self._taken > LONGEST * self._rate:
            raise AltiverseError(f"audio is limited to {LONGEST / 60:g} minutes ahead of what has been spoken")
        self._fed += len(mixed)
        size = int(_SLICE * self._rate)
        mixed = np.nan_to_num(mixed).clip(-1, 1).astype(np.float32)
        self._chunks.extend(mixed[start : start + size] for start in range(0, len(mixed), size))

    def close(self) -> None:
        """No more is coming: finish once what has been fed is spoken."""
        if not self._closed:
            self.feed(np.zeros((int(0.06 * self._rate), 1), np.float32))  # pushes the last sound through
        self._closed = True

    def silence(self, *, quietly: bool = False) -> None:
        began, self._began = self._began, None
        if began is not None and not quietly:
            self._store.events.issue(self._row, SpeechEnded())

    def poll(self) -> None:
        now = self._store.clock.now
        if self.done or now < self._polled + _SPACING:
            return
        # A burst that comes after a gap starts now, and so does the next chunk of a microphone that fell behind.
        start = self._cursor = max(self._cursor, now)
        ahead = _AHEAD + min(now - self._polled, 0.2)
        self._polled = now
        frames: list[tuple[int, float]] = []
        while self._chunks and start + len(frames) * FRAME < now + ahead:
            self._taken += len(self._chunks[0])
            frames += self._listener.hear(self._chunks.popleft())
        voiced = [index for index, (viseme, _) in enumerate(frames) if viseme != SIL]
        if self._began is None and not voiced and not self._chunks and len(frames) * FRAME < _AHEAD:
            self._cursor = now  # in a microphone's silences, any backlog is dropped
        else:
            self._cursor += len(frames) * FRAME
        if voiced:
            self._voiced = start + (voiced[-1] + 1) * FRAME
        if frames and (voiced or self._began is not None):
            self._send(frames, start)
        finished = self._closed and not self._chunks and now >= self._cursor
        if finished or now > self._voiced + _HUSH:
            self.silence()
        if finished:
            self.end()

    def _send(self, frames: list[tuple[int, float]], start: float) -> None:
        opening = self._began is None
        began = self._began = self._store.clock.now if self._began is None else self._began
        cues: list[tuple[float, float, float, float]] = []
        for index, (viseme, loudness) in enumerate(frames):
            time, stress = start + index * FRAME, 0.0
            if viseme >= AA:
                if loudness > self._usual_loudness + 0.06 and time > self._beat + _BEAT_GAP:
                    self._beat, stress = time, 0.8 if loudness > self._usual_loudness + 0.12 else 0.55
                self._usual_loudness += (loudness - self._usual_loudness) * (0.02 if self._usual_loudness else 1)
            if stress or not cues or cues[-1][1] != viseme or abs(cues[-1][2] - loudness) > 0.1:
                cues.append((time - began, viseme, loudness, stress))
        visemes = pack(make_track(cues, self._cursor - began + _HOLD))
        event = Spoke("", 0.0, visemes) if opening else SpeechContinued(round(start - began, 3), visemes)
        self._store.events.issue(self._row, event)
