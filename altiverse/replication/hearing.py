"""Voices from a relay or a recording: their jitter buffers, and the lips that came with them."""

import math
from collections import deque

import numpy as np

from altiverse.net.protocol.messages import VOICE_FRAME, VoiceFrames
from altiverse.net.protocol.opus import DECODED_RATE, SILENCE, VoiceDecoder
from altiverse.state.sounds import LIP_SIZE, Passage, Reader
from altiverse.state.store import Store
from face.lipsync.prosody import FRAME
from face.lipsync.track import Track
from face.lipsync.visemes import SIL, VISEME_COUNT
from face.mixing.coarticulation import AFTER, BEFORE

_CUSHION, _LONGEST_CUSHION = 0.12, 0.4  # seconds for which a first frame waits: for its lips, and for late frames
_GIVE_UP = 1.0  # seconds with nothing to play
_EARLIEST = 2.0  # seconds before it is due that a relay's sound is taken
_DECODED_AHEAD = 0.25  # seconds
_CONCEALED, _MOST_WAITED, _IN_HAND, _KEPT = 5, 20, 6, 50  # frames
_REVIEW, _SPARE = 2.0, 0.06  # seconds over which a buffer is watched, and that it must have had over to be shortened
_LIPS_A_FRAME = round(VOICE_FRAME / FRAME)
_SHUT = np.array([(0.0, SIL, 0.0, 0.0)])


class HeardPassage(Passage):
    """Frame n, counted from the first that came, is played `n + shift` frames after it began.

    For a frame that is late, Opus carries on while it waits, and `shift` grows. It shrinks again in the speaker's
    pauses, and at once when the wait was long, so that late sound is dropped.
    """

    rate = DECODED_RATE

    def __init__(self, row: int, began: float, first: VoiceFrames, realtime: bool) -> None:
        super().__init__(row, began, realtime=realtime)
        self.is_ours = False
        self.number, self.base, self.is_live = first.run, first.first, first.live
        self.shift = self.waited = 0  # the second counts the frames that have been made up since the last true one
        self.least_shift = 0  # it is never played before it is spoken
        self._frames: dict[int, bytes] = {}
        self._oldest, self._newest, self._end = 0, -1, math.inf
        self._spare, self._least, self._reviewed = 0, math.inf, 0.0
        self._cues: deque[tuple[float, float, float, float]] = deque()  # that have yet to be shown
        self._shown: deque[tuple[float, float, float, float]] = deque()
        self._last_cue, self._lips_end = (SIL, 0), 0
        self._track, self._good_until = _SHUT, math.inf

    def add(self, message: VoiceFrames, elapsed: float) -> None:
        first = message.first - self.base
        latest = (elapsed + _EARLIEST) / VOICE_FRAME - self.shift + self.waited if self.realtime else self._newest + 1e5
        if message.end is not None:
            self.finish(min(message.end - self.base, latest))
        if self._oldest <= first <= latest:
            for number, frame in enumerate(message.frames, first):
                self._frames[number] = frame
                self._newest = max(self._newest, number)
            start = message.lips_from - self.base * _LIPS_A_FRAME
            if message.lips and start <= (self._newest + 1) * _LIPS_A_FRAME:
                self._add_lips(start, message.lips)

    def finish(self, end: float | None = None) -> None:
        """At this frame, or else after those that have come."""
        if end is not None or self._end == math.inf:
            self._end = max(min(self._end, self._newest + 1 if end is None else end), 0)
            self._newest = max(self._newest, int(self._end) - 1)
            self.length = (self._end + self.shift) * VOICE_FRAME

    def discard(self, elapsed: float) -> None:
        playing = elapsed / VOICE_FRAME - self.shift
        while self._oldest < min(playing - _KEPT, self._newest):
            self._frames.pop(self._oldest, None)
            self._oldest += 1
        while len(self._cues) > 1 and self._cues[1][0] < playing * VOICE_FRAME - BEFORE:  # nobody is listening
            self._cues.popleft()
        self.stopped |= (playing + self.waited - self._newest) * VOICE_FRAME > _GIVE_UP

    def open(self, start: float) -> Reader:
        decoder, at = VoiceDecoder(), math.ceil(start / VOICE_FRAME)
        pcm, missing = bytes(2 * round((at * VOICE_FRAME - start) * self.rate)), _CONCEALED

        def read(until: float, needed: float) -> bytes | None:
            nonlocal at, pcm, missing
            until = min(until, needed + _DECODED_AHEAD)
            while at * VOICE_FRAME < until and (number := at - self.shift) < self._end:
                frame = self._frames.get(number)
                if skipped := self._frames_to_skip(number, frame):
                    self.shift, self.waited = self.shift - skipped, max(self.waited - skipped, 0)
                    continue
                if frame is None and at * VOICE_FRAME >= needed:
                    break
                missing = 0 if frame else missing + 1
                pcm += decoder.decode(frame) if missing <= _CONCEALED else SILENCE
                at += 1
                if number > self._newest:
                    self.shift, self.waited = self.shift + 1, self.waited + 1
                elif frame:
                    self.waited = 0
            self.length = (self._end + self.shift) * VOICE_FRAME
            if self.is_live and self.realtime:
                self._review(needed)
            given, pcm = pcm, b""
            return None if not given and at - self.shift >= self._end else given

        return read

    def mouth(self, clock: float) -> tuple[Track, float]:
        time = clock - self.shift * VOICE_FRAME
        if self.waited > _CONCEALED or time > self._end * VOICE_FRAME + 0.05:
            return _SHUT, time
        cues, shown = self._cues, self._shown
        if time > self._good_until or (cues and cues[0][0] < time + AFTER):
            while cues and cues[0][0] < time + 2 * AFTER:
                shown.append(cues.popleft())
            while len(shown) > 1 and shown[1][0] < time - BEFORE:
                shown.popleft()
            self._track, self._good_until = np.array([*shown, (time + 3 * AFTER, SIL, 0, 0)]), time + AFTER
        return self._track, time

    def _frames_to_skip(self, number: int, frame: bytes | None) -> int:
        if frame is None:  # if it is lost, the time that it would take has been spent in waiting for it
            return int(number <= self._newest and self.waited > 0)
        if self.shift > _MOST_WAITED and self.realtime:
            return max(min(self.shift - _IN_HAND, self._newest - number - _IN_HAND), 0)
        at = number * _LIPS_A_FRAME * LIP_SIZE
        is_ahead = self._spare > 0 and self.shift > self.least_shift
        if is_ahead and self.lips[at : at + 2 * LIP_SIZE : LIP_SIZE] == bytes((SIL, SIL)):
            self._spare, self._least = self._spare - 1, self._least - VOICE_FRAME
            return 1
        return 0

    def _review(self, needed: float) -> None:
        self._least = min(self._least, (self._newest + 1 + self.shift) * VOICE_FRAME - needed)
        if self.waited:
            self._spare = 0
        if needed > self._reviewed + _REVIEW:
            self._spare, self._least, self._reviewed = int((self._least - _SPARE) / VOICE_FRAME), math.inf, needed

    def _add_lips(self, start: int, lips: bytes) -> None:
        if start < self._lips_end:
            start, lips = self._lips_end, lips[(self._lips_end - start) * LIP_SIZE :]
        elif start > self._lips_end:  # some were lost
            self._cues.append((self._lips_end * FRAME, SIL, 0.0, 0.0))
            self._last_cue = SIL, 0
        for at in range(0, len(lips) - LIP_SIZE + 1, LIP_SIZE):
            viseme, loudness, stress = lips[at : at + LIP_SIZE]
            if stress or viseme != self._last_cue[0] or abs(loudness - self._last_cue[1]) > 25:
                shape = viseme if viseme < VISEME_COUNT else SIL
                self._cues.append(((start + at // LIP_SIZE) * FRAME, shape, loudness / 255, stress / 255))
                self._last_cue = viseme, loudness
        self._lips_end = start + len(lips) // LIP_SIZE
        if self.is_live and self.realtime:
            self.set_lips(start, lips)


class Hearing:
    """A relay's voices keep to the wall clock, and a recording's to the world's."""

    def __init__(self, store: Store, *, realtime: bool) -> None:
        self._store, self._realtime = store, realtime
        self._passages: dict[int, list[HeardPassage]] = {}  # by row: the latest few
        self._cushions: dict[int, float] = {}

    def take(self, row: int, message: VoiceFrames, due: float, now: float) -> float | None:
        """`due` is when its first frame should be heard. Returns when it will be, unless it is of no use."""
        passages = self._passages.setdefault(row, [])
        passage = next((each for each in passages if each.number == message.run and not each.stopped), None)
        if passage is None:
            if not message.frames:
                return None
            began = self._start(row, message, due, now) if self._realtime else due
            passages.append(passage := HeardPassage(row, began, message, self._realtime))
            passage.least_shift = -int((began - due) / VOICE_FRAME)
            self._store.sounds.passages.append(passage)
            while len(passages) > (3 if self._realtime else 256):
                passages.pop(0).stopped = True
        passage.add(message, now - passage.began)
        return passage.began + (message.first - passage.base + passage.shift) * VOICE_FRAME

    def close(self) -> None:
        for passage in (passage for passages in self._passages.values() for passage in passages):
            passage.stopped = True
        self._passages.clear()

    def _start(self, row: int, message: VoiceFrames, due: float, now: float) -> float:
        """A speaker's cushion is what its last passage came to need. One mouth says one thing at a time."""
        cushion, earliest = self._cushions.get(row, _CUSHION), now
        if self._passages[row]:
            last = self._passages[row][-1]
            if last.is_live:
                cushion += (last.shift - last.waited) * VOICE_FRAME
                cushion = self._cushions[row] = min(max(cushion, _CUSHION), _LONGEST_CUSHION)
            last.finish()  # in case its end was lost
            earliest = now if last.stopped else last.began + last.length
        wait = cushion if message.live else _CUSHION / 2  # anything else is sent well ahead
        began = min(max(due, now + wait, earliest), now + _GIVE_UP)
        for each in self._passages[row]:
            each.stopped |= each.began + each.length > began + VOICE_FRAME
        return began
