"""The voices that can be heard in a world. Minds, connections and replays add them, and an engine plays them."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from altiverse.errors import AltiverseError, log
from altiverse.state.clock import Clock
from face.lipsync.prosody import FRAME
from face.lipsync.track import LOUDNESS, SHAPE, START, STRESS, Track
from face.muscles import FaceError, Floats

if TYPE_CHECKING:
    from altiverse.net.protocol.messages import VoiceFrames

EARSHOT = 40.0  # metres at which a voice has died away
SPEEDS = 0.02, 4.0  # the paces of a world between which anything is heard
TAP_RATE = 48_000
LIP_SIZE = 3  # bytes for each FRAME of a voice: its viseme, loudness and stress
_KEPT = 3.0  # seconds of a stream that stay after they are due, as a sound's clock may step back
_LINGER = 0.4  # seconds for which a passage stays after its end
_OVERDRIVEN = 16.0  # a float sample beyond this is on another scale, and would be clipped to a blare
_BLOCK = 0.25  # seconds of a file that are decoded at a time

# Given `until` and `needed`, in seconds into the passage, a reader returns the next 16-bit samples: as far as the first
# if it has them, and as far as the second if it can make them up. None is the end.
Reader = Callable[[float, float], bytes | None]


def check_scale(samples: Floats) -> None:
    peak = float(np.abs(samples[np.isfinite(samples)]).max(initial=0))
    if peak > _OVERDRIVEN:
        advice = "if they were 16-bit integers, divide them by 32768"
        raise AltiverseError(f"float samples must be from -1 to 1, and these reach {peak:.0f}: {advice}")


class Passage:
    """An unbroken stretch of one avatar's voice, in mono, with the lips that go with it."""

    rate = 0

    def __init__(self, row: int, began: float, *, realtime: bool = False) -> None:
        self.row = row
        self.began = began  # when its first sample is due: in world time, or if `realtime` by `time.monotonic`
        self.realtime = realtime  # it is somebody's live voice, which neither pauses nor slows with this world
        self.length = math.inf  # seconds, once they are known
        self.stopped = False  # it was cut off, and nothing more of it may be heard
        self.is_ours = True  # otherwise it came from a relay or a recording
        self.plays_here, self.was_played = True, False
        self.lips = bytearray()
        # Set while an avatar of ours is saying it. Called with the seconds by which the sound has fallen behind.
        self.on_delay: Callable[[float], None] | None = None

    def elapsed(self, now: float, wall: float) -> float:
        return (wall if self.realtime else now) - self.began

    @property
    def known(self) -> float:
        """The seconds of it that there are so far."""
        return self.length

    def open(self, start: float) -> Reader:
        raise NotImplementedError

    def mouth(self, clock: float) -> tuple[Track, float]:
        """For a voice from elsewhere: the visemes about this point of it, and the point by their own clock."""
        raise NotImplementedError

    def discard(self, elapsed: float) -> None:
        """Let go of what is long past."""

    def set_lips(self, first: int, lips: bytes) -> None:
        self.lips += bytes(max(first * LIP_SIZE - len(self.lips), 0))
        self.lips[first * LIP_SIZE : first * LIP_SIZE + len(lips)] = lips


class FilePassage(Passage):
    def __init__(self, row: int, began: float, path: Path, length: float) -> None:
        from face.lipsync.audio import format_of  # loads libsndfile, which a game with no recordings can do without

        super().__init__(row, began)
        self.path, self.length, self.rate = path, length, format_of(path)[0]

    def open(self, start: float) -> Reader:
        return read_file(self.path, start, self.rate, channels=1)


class StreamPassage(Passage):
    def __init__(self, row: int, began: float, rate: int, *, realtime: bool = False) -> None:
        super().__init__(row, began, realtime=realtime)
        self.rate, self.count = rate, 0  # of samples
        self._pcm, self._first = bytearray(), 0

    @property
    def end(self) -> float:
        """When what it has so far will be over."""
        return self.began + self.known

    @property
    def known(self) -> float:
        return self.count / self.rate

    def append(self, samples: Floats) -> None:
        self._pcm += np.rint(samples * 32767).astype("<i2").tobytes()
        self.count += len(samples)

    def finish(self) -> None:
        self.length = self.known

    def open(self, start: float) -> Reader:
        at = round(start * self.rate)

        def read(until: float, _needed: float) -> bytes | None:
            nonlocal at
            if at >= self.count:
                return None if self.length < math.inf else b""
            first, at = at, max(min(math.ceil(until * self.rate), self.count), at)
            kept = min(max(first, self._first), at)
            return bytes(2 * (kept - first)) + self._pcm[2 * (kept - self._first) : 2 * (at - self._first)]

        return read

    def discard(self, elapsed: float) -> None:
        if (past := min(int((elapsed - _KEPT) * self.rate), self.count) - self._first) > self.rate:
            del self._pcm[: 2 * past]
            self._first += past


def read_file(path: Path, start: float, rate: int, channels: int, loops: bool = False) -> Reader:
    """With 1 channel, stereo is mixed down."""
    from face.lipsync.audio import mono, read_pcm

    blocks, at, is_new = read_pcm(path, start, _BLOCK), start, False

    def read(until: float, _needed: float) -> bytes | None:
        nonlocal blocks, at, is_new
        pcm = b""
        while at < until:
            try:
                block = next(blocks, None)
            except FaceError as error:
                log.warning("%s", error)
                block = None
            if block is None:
                if not loops or is_new:
                    return pcm or None
                blocks, is_new = read_pcm(path, 0.0, _BLOCK), True
                continue
            samples, is_new = block[0], False
            if samples.shape[1] > channels:
                samples = np.rint(mono(np.asarray(samples / 32768, np.float32)) * 32768).astype(np.int16)
            pcm += samples.astype("<i2").tobytes()
            at += len(samples) / rate
        return pcm

    return read


def lips_of(track: Track, first: int, end: int) -> bytes:
    """These frames of a track. A stress marks only the frame in which its cue begins."""
    cues = np.searchsorted(track[:, START], (np.arange(first - 1, end) + 0.5) * FRAME, "right") - 1
    lips = track[np.maximum(cues[1:], 0)][:, [SHAPE, LOUDNESS, STRESS]] * (1, 255, 255)
    lips[cues[1:] == cues[:-1], 2] = 0
    lips[cues[1:] < 0] = 0
    return bytes(np.rint(lips).clip(0, 255).astype(np.uint8).tobytes())


class Sounds:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.passages: list[Passage] = []  # oldest first
        self.pace = 1.0  # seconds of the world to one by the wall clock, where a Stage knows it
        self.replay_pace: float | None = None  # set by a replay that steps the world itself, and taken by the Stage
        # Called with all that is played, mixed, at TAP_RATE, and the `time.monotonic` at which it begins.
        self.taps: list[Callable[[Floats, float], None]] = []
        # Called with each part of another game's voices, its avatar's row, and the world time at which it is heard.
        self.recorders: list[Callable[[int, float, VoiceFrames], None]] = []

    def silence(self, row: int) -> None:
        for passage in self.passages:
            passage.stopped |= passage.row == row

    def prune(self) -> None:
        if self.passages:
            now, wall = self._clock.now, time.monotonic()
            for passage in self.passages:
                passage.discard(passage.elapsed(now, wall))
            self.passages = [p for p in self.passages if not p.stopped and p.elapsed(now, wall) < p.length + _linger(p)]


def _linger(passage: Passage) -> float:
    """One that a long frame has stepped over may yet be put back and played."""
    return _KEPT if passage.on_delay and not passage.was_played else _LINGER
