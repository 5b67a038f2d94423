"""What the speakers play and when, for the echo canceller."""

import threading

import numpy as np

from altiverse.state.sounds import TAP_RATE
from face.muscles import Floats

RATE = TAP_RATE
FRAME = RATE // 100
_KEPT = 4 * RATE  # samples
_PATIENCE = 0.3  # seconds
_SLACK = 0.03 * RATE  # a block that is timed this close to the end of the last one follows on from it


class SpeakerMix:
    """The game's thread adds sound as it is queued, and the microphone's reads it. Times are `time.monotonic()`."""

    def __init__(self) -> None:
        self._ring = np.zeros(_KEPT, np.float32)
        self._end = -_KEPT  # the sample after the last one added
        self._is_playing = self._has_grown = self._is_stalled = False
        self._lock = threading.Condition()

    def add(self, samples: Floats, at: float) -> None:
        with self._lock:
            start = round(at * RATE)
            start = self._end if abs(self._end - start) < _SLACK else start
            self._ring[np.arange(max(self._end, start - _KEPT), start) % _KEPT] = 0
            self._end = start + len(samples)
            self._ring[np.arange(start, self._end) % _KEPT] = samples
            self._is_playing = self._has_grown = True
            self._is_stalled = False
            self._lock.notify_all()

    def mark_step(self) -> None:
        """A whole step that adds nothing means that the speakers have fallen silent."""
        with self._lock:
            self._is_playing, self._has_grown = self._has_grown, False
            self._is_stalled &= self._is_playing
            self._lock.notify_all()

    def frame(self, start: int) -> Floats | None:
        """The one that begins at this sample. A slow step is waited for, but while the game hangs it is unknown."""
        places = np.arange(start, start + FRAME)
        with self._lock:
            patience = 0 if self._is_stalled else _PATIENCE
            if not self._lock.wait_for(lambda: start + FRAME <= self._end or not self._is_playing, patience):
                self._is_stalled = True
                return None
            is_kept = (places < self._end) & (places >= self._end - _KEPT)
            return np.asarray(self._ring[places % _KEPT].clip(-1, 1) * is_kept)
