"""Performs speech: keeps each avatar's timed visemes, and a short window of them where the kernels can see it."""

import math

import numpy as np

from altiverse.body.cast import Cast
from altiverse.body.rhythms import WINDOW, Script
from altiverse.events import Left, SpeechContinued, SpeechEnded, Spoke
from face import track as tracks
from face.articulation import AFTER, BEFORE
from face.muscles import FaceError
from face.text import track_of_text
from face.track import START, Track

LONGEST_CHAT = 1000  # characters
_ABANDONED = 3.0  # seconds past its end after which speech stops, though its owner never said so
_NOTHING = np.zeros((0, 4))


class Speech:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self.script = cast.table(Script.blank)
        self._tracks: dict[int, Track] = {}
        self._next_refill = math.inf
        cast.on(Spoke, self._begin)
        cast.on(SpeechContinued, self._continue)
        cast.on(SpeechEnded, self._end)
        cast.on(Left, self._forget)

    def update(self, now: float) -> None:
        if now >= self._next_refill:
            refill_at = self.script.arrays.refill_at
            for row in np.flatnonzero(refill_at <= now):
                self._refill(int(row), now)
            self._next_refill = float(refill_at.min())

    def follow_clock(self, row: int, seconds: float) -> None:
        """The speech's sound has now played for this long."""
        if self.script.arrays.speaking[row]:
            self.script.arrays.origin[row] = self._cast.now - seconds
            self._refill(row, self._cast.now)

    def _begin(self, row: int, event: Spoke) -> None:
        if event.visemes:
            track = self._unpack(event.visemes)
        else:
            track = track_of_text(event.text[:LONGEST_CHAT])
            if 0 < event.duration <= tracks.LONGEST:  # the owner's timing holds, even if its dictionary differs
                track = track * (event.duration / tracks.duration_of(track), 1, 1, 1)
        script = self.script.arrays
        earlier = self._tracks.get(row, _NOTHING) - (event.time - script.origin[row], 0, 0, 0)
        if event.time > script.until[row] + BEFORE:
            earlier, script.since[row] = _NOTHING, event.time
        script.origin[row], script.until[row], script.speaking[row] = event.time, np.inf, True
        script.duration[row] = event.duration if 0 < event.duration <= tracks.LONGEST else 0
        self._tracks[row] = tracks.splice(earlier, 0.0, track)
        self._refill(row, self._cast.now)

    def _continue(self, row: int, event: SpeechContinued) -> None:
        if self.script.arrays.speaking[row] and 0 <= event.start < math.inf:
            self._tracks[row] = tracks.splice(self._tracks[row], event.start, self._unpack(event.visemes))
            self._refill(row, self._cast.now)

    def _end(self, row: int, event: SpeechEnded) -> None:
        script = self.script.arrays
        if script.speaking[row]:
            script.until[row], script.speaking[row] = event.time, False
            # A little later than the event, so that an interrupted mouth closes without a jump.
            self._tracks[row] = tracks.splice(self._tracks[row], event.time - script.origin[row] + 0.05, _NOTHING)
            self._refill(row, self._cast.now)

    def _forget(self, row: int, _: Left) -> None:
        self._tracks.pop(row, None)

    def _unpack(self, visemes: bytes) -> Track:
        try:
            return tracks.unpack(visemes)
        except FaceError as error:
            self._cast.warn_once(f"some speech is skipped: {error}")
            return _NOTHING

    def _refill(self, row: int, now: float) -> None:
        script, track = self.script.arrays, self._tracks[row]
        time = now - script.origin[row]
        track = self._tracks[row] = track[tracks.cue_at(track, time - 5.0) :]  # a sound's clock may step back
        first = max(tracks.cue_at(track, time - BEFORE) - 1, tracks.cue_at(track, time) - WINDOW // 2, 0)
        window = track[first : first + WINDOW]
        script.cues[row, : len(window)], script.length[row] = window, len(window)
        abandoned = max(script.duration[row], tracks.duration_of(track)) + _ABANDONED
        if script.speaking[row] and time >= abandoned:
            script.until[row], script.speaking[row] = script.origin[row] + abandoned, False
        if first + WINDOW < len(track):
            script.refill_at[row] = script.origin[row] + window[-1, START] - AFTER
        else:
            script.refill_at[row] = script.origin[row] + abandoned if script.speaking[row] else np.inf
        self._next_refill = min(self._next_refill, script.refill_at[row])
