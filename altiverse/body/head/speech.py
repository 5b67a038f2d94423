"""Performs speech: keeps each avatar's timed visemes, and a short window of them where the kernels can see it."""

import math

import numpy as np

from altiverse.body.head.clocks import WINDOW, SpeechWindow
from altiverse.events import LONGEST_CHAT, Left, SpeechContinued, SpeechEnded, Spoke
from altiverse.state.store import Store
from face.lipsync import track as tracks
from face.lipsync.text import track_of_text
from face.lipsync.track import START, Track
from face.mixing.coarticulation import AFTER, BEFORE
from face.muscles import FaceError

_ABANDONED = 3.0  # seconds past its end after which speech stops, though its owner never said so
_IN_STEP, _HIDDEN = 0.015, 0.5  # seconds
_NOTHING = np.zeros((0, 4))


class Speech:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.spoken = store.table(SpeechWindow.blank)
        self._tracks: dict[int, Track] = {}
        self._heard: dict[int, tuple[Track, float]] = {}  # with the world time at which each begins
        self._next_refill = math.inf
        self.has_begun = False  # whether any mouth has had visemes yet
        store.events.on(Spoke, self._begin)
        store.events.on(SpeechContinued, self._continue)
        store.events.on(SpeechEnded, self._end)
        store.events.on(Left, self._forget)

    def update(self, now: float) -> None:
        if now >= self._next_refill:
            refill_at = self.spoken.arrays.refill_at
            for row in np.flatnonzero(refill_at <= now):
                self._refill(int(row), now)
            self._next_refill = float(refill_at.min())

    def delay(self, row: int, seconds: float) -> None:
        """The speech's sound has fallen this far behind."""
        if self._store.voices.arrays.speaking[row]:
            self.spoken.arrays.origin[row] += seconds
            self._refill(row, self._store.clock.now)

    def follow_sound(self, row: int, track: Track, time: float) -> None:
        """While a voice from elsewhere is heard, the mouth takes the visemes that came with it. It is at `time`."""
        origin, (shown, since) = self._store.clock.now - time, self._heard.get(row, (None, 0.0))
        if track is not shown or abs(origin - since) > _IN_STEP:
            self._heard[row], self.has_begun = (track, origin), True
            self._show_heard(row)

    def follow_events(self, row: int) -> None:
        if self._heard.pop(row, None):
            self.spoken.arrays.length[row] = 0
            if row in self._tracks:
                self._refill(row, self._store.clock.now)

    def _show_heard(self, row: int) -> None:
        spoken, (track, origin), now = self.spoken.arrays, self._heard[row], self._store.clock.now
        first = max(tracks.cue_at(track, now - origin) - WINDOW // 2, 0) if len(track) > WINDOW else 0
        count = spoken.length[row] = min(len(track) - first, WINDOW)
        spoken.cues[row, :count] = track[first : first + count]
        spoken.cues[row, :count, START] += origin - spoken.origin[row]
        if count > 1 and (until := spoken.until[row]) < math.inf:  # its events have ended, or have yet to begin
            if now > until + BEFORE:
                spoken.since[row] = now
            spoken.until[row] = now

    def _begin(self, row: int, event: Spoke) -> None:
        if event.visemes:
            track = self._unpack(event.visemes)
        else:
            track = track_of_text(event.text[:LONGEST_CHAT])
            if 0 < event.duration <= tracks.LONGEST:  # the owner's timing holds, even if its dictionary differs
                track = track * (event.duration / tracks.duration_of(track), 1, 1, 1)
        spoken = self.spoken.arrays
        earlier = self._tracks.get(row, _NOTHING) - (event.time - spoken.origin[row], 0, 0, 0)
        if event.time > spoken.until[row] + BEFORE:
            earlier, spoken.since[row] = _NOTHING, event.time
        spoken.origin[row], spoken.until[row], self._store.voices.arrays.speaking[row] = event.time, np.inf, True
        spoken.duration[row] = event.duration if 0 < event.duration <= tracks.LONGEST else 0
        self._tracks[row] = tracks.splice(earlier, 0.0, track)
        self._refill(row, self._store.clock.now)

    def _continue(self, row: int, event: SpeechContinued) -> None:
        if self._store.voices.arrays.speaking[row] and 0 <= event.start < math.inf:
            is_hidden = row in self._heard and not self.spoken.arrays.duration[row]
            if is_hidden and 0 < event.start - tracks.duration_of(self._tracks[row]) + _HIDDEN < 2 * _HIDDEN:
                return  # the sound has brought the same, and a few are enough to show that the speech goes on
            self._tracks[row] = tracks.splice(self._tracks[row], event.start, self._unpack(event.visemes))
            self._refill(row, self._store.clock.now)

    def _end(self, row: int, event: SpeechEnded) -> None:
        spoken = self.spoken.arrays
        if self._store.voices.arrays.speaking[row]:
            spoken.until[row], self._store.voices.arrays.speaking[row] = event.time, False
            # A little later than the event, so that an interrupted mouth closes without a jump.
            self._tracks[row] = tracks.splice(self._tracks[row], event.time - spoken.origin[row] + 0.05, _NOTHING)
            self._refill(row, self._store.clock.now)

    def _forget(self, row: int, _: Left) -> None:
        self._tracks.pop(row, None)
        self._heard.pop(row, None)

    def _unpack(self, visemes: bytes) -> Track:
        try:
            return tracks.unpack(visemes)
        except FaceError as error:
            self._store.warn_once(f"some speech is skipped: {error}")
            return _NOTHING

    def _refill(self, row: int, now: float) -> None:
        spoken, track = self.spoken.arrays, self._tracks[row]
        time = now - spoken.origin[row]
        track = self._tracks[row] = track[tracks.cue_at(track, time - 5.0) :]  # a sound's clock may step back
        first = max(tracks.cue_at(track, time - BEFORE) - 1, tracks.cue_at(track, time) - WINDOW // 2, 0)
        window = track[first : first + WINDOW]
        spoken.cues[row, : len(window)], spoken.length[row] = window, len(window)
        abandoned = max(spoken.duration[row], tracks.duration_of(track)) + _ABANDONED
        if self._store.voices.arrays.speaking[row] and time >= abandoned:
            spoken.until[row], self._store.voices.arrays.speaking[row] = spoken.origin[row] + abandoned, False
        if first + WINDOW < len(track):
            spoken.refill_at[row] = spoken.origin[row] + window[-1, START] - AFTER
        else:
            spoken.refill_at[row] = (
                spoken.origin[row] + abandoned if self._store.voices.arrays.speaking[row] else np.inf
            )
        self._next_refill, self.has_begun = min(self._next_refill, spoken.refill_at[row]), True
        if row in self._heard:
            self._show_heard(row)
