"""Turns the voices of a world's own avatars into Opus frames, with the lips that go with them."""

import math
import secrets
import time

import numpy as np

from altiverse.net.protocol.messages import (
    LONGEST_VOICE_MESSAGE,
    MOST_VOICES,
    VOICE_FRAME,
    VOICE_FRAMES_A_SECOND,
    VoiceFrames,
)
from altiverse.net.protocol.opus import RATES, VoiceEncoder
from altiverse.net.rate_limit import Bucket
from altiverse.state.sounds import LIP_SIZE, SPEEDS, Passage
from altiverse.state.store import Store
from face.lipsync.prosody import FRAME

_LEAD = 0.3  # seconds before it is due that sound goes out, where it is known as early
_TOGETHER = 3  # frames of that in a message
_ADRIFT = 0.5  # seconds by which sending may differ from the speaker's own time
_LIPS_A_FRAME = round(VOICE_FRAME / FRAME)


class _Run:
    """Frames that follow each other with no gap. A passage is one run, unless it is paused or falls behind."""

    def __init__(self, passage: Passage, position: float, began: float) -> None:
        self.passage, self.position = passage, position  # the seconds into it of the next frame
        self.began, self.sent = began, 0
        self.number = secrets.randbits(16)
        self.is_over = False
        self.is_live = passage.realtime or (passage.length == math.inf and passage.known < position + _LEAD)
        rate = passage.rate if passage.rate in RATES else RATES[-1]
        self._encoder, self._times = VoiceEncoder(rate), np.arange(round(rate * VOICE_FRAME)) / rate
        self._read = passage.open(position)
        self._samples, self._first = np.zeros(0, np.int16), round(position * passage.rate)
        self.position = self._first / passage.rate
        self._is_read = False
        self._lips_sent, self._last_lip = 0, -1

    def frames(self, most: int, pace: float) -> list[bytes]:
        """In slow motion they hold the sound as its speaker hears it."""
        rate, frames = self.passage.rate, list[bytes]()
        if not self._is_read:
            until = self.position + most * VOICE_FRAME * pace + 2 / rate
            while pcm := self._read(until, 0.0):
                self._samples = np.concatenate([self._samples, np.frombuffer(pcm, "<i2")])
            self._is_read = pcm is None
        while len(frames) < most:
            places = (self.position + self._times * pace) * rate - self._first
            if places[-1] > len(self._samples) - 0.99 and (not self._is_read or places[0] >= len(self._samples) - 1):
                break
            known = self._samples[: int(places[-1]) + 2]
            frames.append(self._encoder.encode(np.interp(places, np.arange(len(known)), known, right=0).astype("<i2")))
            self.position += VOICE_FRAME * pace
            used = min(max(int(self.position * rate) - self._first - 1, 0), len(self._samples))
            self._samples, self._first = self._samples[used:], self._first + used
        self.sent += len(frames)
        self.is_over = self._is_read and len(frames) < most
        return frames

    def lips(self, pace: float) -> tuple[int, bytes]:
        """Those that are known of the sound that has gone. A microphone's are known a little after it."""
        known, lips, end = self.passage.lips, b"", self.sent * _LIPS_A_FRAME
        first = max(self._lips_sent, end - LONGEST_VOICE_MESSAGE * _LIPS_A_FRAME)
        for frame in range(first, end):
            index = max(round(self.position / FRAME + (frame - end) * pace), 0)
            if len(lip := known[index * LIP_SIZE : (index + 1) * LIP_SIZE]) < LIP_SIZE:
                break
            lips += lip[:2] + b"\0" if index == self._last_lip else lip  # a stress counts once
            self._last_lip = index
        self._lips_sent = first + len(lips) // LIP_SIZE
        return first, lips


class Transmitter:
    """For a relay it keeps to the wall clock. For a recording it keeps to the world's, and leaves nothing out."""

    def __init__(self, store: Store, *, recording: bool = False) -> None:
        self._store, self._sounds, self._recording = store, store.sounds, recording
        self._runs: dict[Passage, _Run] = {}
        self._reached: dict[Passage, float] = {}  # how far each has been sent by runs that are over
        self._limits: dict[int, Bucket] = {}  # by row, for a world that runs faster than time
        self._since = store.clock.now

    def take(self) -> list[tuple[int, float, VoiceFrames]]:
        """Each with its avatar's row, and when its first frame is due. Its `id` and `at` are left to the caller."""
        passages = [each for each in self._sounds.passages if each.is_ours and not each.stopped]
        if not (passages or self._runs):
            self._reached, self._limits = {}, {}
            return []
        wall, taken = time.monotonic(), list[tuple[int, float, VoiceFrames]]()
        now = self._store.clock.now if self._recording else wall
        self._reached = {each: self._reached[each] for each in passages if each in self._reached}
        for passage in sorted(dict.fromkeys([*self._runs, *passages]), key=lambda each: not each.realtime):
            pace = 1.0 if passage.realtime or self._recording else self._sounds.pace
            pace = pace if SPEEDS[0] <= pace <= SPEEDS[1] else 0.0
            elapsed = passage.elapsed(self._store.clock.now, wall)
            if run := self._runs.get(passage) or self._begin(passage, elapsed, now, pace):
                taken += ((passage.row, due, message) for due, message in self._advance(run, elapsed, now, pace))
        return taken

    def _begin(self, passage: Passage, elapsed: float, now: float, pace: float) -> _Run | None:
        is_whole = self._recording and not passage.realtime and passage.began >= self._since
        position = self._reached.get(passage, 0.0)
        if not is_whole and position < elapsed - _ADRIFT:
            position = elapsed
        if not pace or passage.stopped or position >= min(passage.length, elapsed + _LEAD * pace):
            return None
        rows = {each.row for each in self._runs}
        if not self._recording and passage.row not in rows and len(rows) >= MOST_VOICES and not passage.realtime:
            self._store.warn_once(f"others hear at most {MOST_VOICES} of this game's avatars at once")
            return None
        run = self._runs[passage] = _Run(passage, position, now + (position - elapsed) / pace)
        return run

    def _advance(self, run: _Run, elapsed: float, now: float, pace: float) -> list[tuple[float, VoiceFrames]]:
        passage, played = run.passage, (now - run.began) / VOICE_FRAME
        is_exact = self._recording and not passage.realtime
        if passage.stopped or not pace:
            return [self._end(run, min(max(math.ceil(played), 0), run.sent), elapsed)]
        if not is_exact and (
            run.position < elapsed - 2 * _ADRIFT * pace or played > run.sent + 2 * _ADRIFT / VOICE_FRAME
        ):
            return [self._end(run, run.sent, run.position)]
        wanted = math.ceil(played + _LEAD / VOICE_FRAME) - run.sent
        room = math.ceil(((elapsed - run.position) / pace + _LEAD + _ADRIFT) / VOICE_FRAME)
        if room <= 0 and played > run.sent:  # its world has stopped, or runs slow
            return [self._end(run, run.sent, run.position)]
        limit = self._limits.setdefault(passage.row, Bucket(0.9 * VOICE_FRAMES_A_SECOND, VOICE_FRAMES_A_SECOND))
        wanted, messages = min(wanted, room, wanted if self._recording else int(limit.left(now))), []
        while wanted >= (1 if run.is_live else _TOGETHER) and not run.is_over:
            first, frames = run.sent, run.frames(min(wanted, LONGEST_VOICE_MESSAGE), pace)
            if not frames and not run.is_over:
                break
            wanted -= len(frames)
            limit.spend(max(len(frames), 1), now)
            end = run.sent if run.is_over else None
            message = VoiceFrames("", run.number, first, 0, frames, *run.lips(pace), end, run.is_live)
            messages.append((run.began + first * VOICE_FRAME, message))
        if run.is_over:
            self._reached[passage] = math.inf
            del self._runs[passage]
        return messages

    def _end(self, run: _Run, end: int, reached: float) -> tuple[float, VoiceFrames]:
        del self._runs[run.passage]
        self._reached[run.passage] = max(reached, 0.0)
        return run.began + end * VOICE_FRAME, VoiceFrames("", run.number, end, 0, [], 0, b"", end, run.is_live)
