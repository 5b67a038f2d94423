"""One opening of a microphone, on a thread of its own, since a driver may take a second to answer."""

import atexit
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from altiverse.errors import AltiverseError, log
from altiverse.microphone.speakers import FRAME, RATE, SpeakerMix
from face.muscles import Floats

if TYPE_CHECKING:
    from altiverse.microphone.cleaning import VoiceCleaner

_FIRST_SOUND, _NEXT_SOUND = 40, 15  # tenths of a second to wait. An unplugged device just stops, with no word
_MUTED = 300  # frames of exact zeros, which is all that a muted or forbidden microphone gives
_BACKLOG = 60  # frames that wait for a slow step. Older ones are dropped
_QUIETEST, _LOUDEST = -60.0, -6.0  # decibels: the ends of the level
_EARLY = 0.02  # seconds: a canceller can do nothing about an echo that comes before its source
_STALE = 1.5  # seconds: a thread that is this far behind skips ahead
_DRIFT = 0.05  # seconds by which the device's clock may stray before it is set again


class CaptureThread(threading.Thread):
    """The device is open from `start` until `closes_at`."""

    def __init__(
        self,
        device: str | None,
        detect_voice: bool,
        speakers: SpeakerMix,
        cleaner: Callable[[], "VoiceCleaner"],
        after: "CaptureThread | None",
    ) -> None:
        super().__init__(name="microphone", daemon=True)
        self.device, self.detect_voice, self.closes_at = device, detect_voice, math.inf
        self.frames: deque[Floats] = deque(maxlen=_BACKLOG)  # to be sent
        self.problem = ""
        self.has_sound = self.sending = False
        self.level = 0.0
        self._zeros: float = 0  # frames, for as long as there has been nothing else
        self._speakers, self._cleaner, self._after = speakers, cleaner, after
        # The last opening may still be at work, and WebRTC crashes if two threads use one canceller.
        self._turn: threading.Lock = after._turn if after else threading.Lock()
        self._blocks: queue.SimpleQueue[tuple[float, Any]] = queue.SimpleQueue()

    @property
    def is_silent(self) -> bool:
        return self._zeros >= _MUTED

    def keep_open(self) -> bool:
        """Call off a closing that is due. False if it is too late for that."""
        if self.problem or time.monotonic() > self.closes_at - 0.02:
            return False
        self.closes_at = math.inf
        return True

    def abandon(self) -> None:
        """Close now, and drop what has not been passed on."""
        self.closes_at = -math.inf

    def finish(self) -> None:
        """A callback that reached an interpreter as it shut down would crash it."""
        self.abandon()
        self.join(2)

    def run(self) -> None:
        atexit.register(self.finish)
        try:
            from altiverse.microphone.devices import find_device, start_capture

            if self._after:
                self._after.join(2)
            self._after, device = None, find_device(self.device)
            if time.monotonic() < self.closes_at:
                close = start_capture(device, RATE, self._deliver)
                try:
                    with self._turn:
                        self._listen(device.name)
                except AltiverseError as error:
                    self.problem = str(error)  # now, in case a driver that has lost its device never closes
                finally:
                    self.sending, self.level = False, 0.0  # a driver may be slow to close, too
                    close()
        except AltiverseError as error:
            self.problem = str(error)
        except Exception as error:
            log.exception("the microphone failed")
            self.problem = f"the microphone failed with {type(error).__name__}: {error}"
        finally:
            atexit.unregister(self.finish)

    def _deliver(self, samples: Any) -> None:
        if (now := time.monotonic()) < self.closes_at:
            self._blocks.put((now, samples))

    def _clean(self, cleaner: "VoiceCleaner", near: Floats, start: int) -> list[Floats]:
        """While the speakers' sound is unknown, an open microphone would take it for the player's voice."""
        if (far := self._speakers.frame(start)) is None and self.detect_voice:
            return []
        return cleaner.hear(near, np.zeros_like(near) if far is None else far, self.detect_voice)

    def _listen(self, name: str) -> None:
        from altiverse.microphone.detection import decibels

        (cleaner := self._cleaner()).restart()
        rest, count, waits = np.zeros(0, np.float32), 0, 0
        began, starts = math.inf, deque[float](maxlen=100)
        while time.monotonic() < self.closes_at or (self.closes_at > -math.inf and not self._blocks.empty()):
            try:
                arrived, block = self._blocks.get(timeout=0.1)
            except queue.Empty:
                if (waits := waits + 1) > (_NEXT_SOUND if self.has_sound else _FIRST_SOUND):
                    raise AltiverseError(f'"{name}" has stopped, and may have been unplugged') from None
                continue
            waits, self.has_sound = 0, True
            rest = np.concatenate([rest, np.nan_to_num(np.frombuffer(block, np.float32)).clip(-1, 1)])
            # When the first sample was recorded: blocks come late by varying amounts, and never early.
            starts.append(arrived - (count + len(rest)) / RATE)
            began = min(starts) if abs(min(starts) - began) > _DRIFT else began
            while len(rest) >= FRAME:
                near, rest = rest[:FRAME], rest[FRAME:]
                is_stale = time.monotonic() > arrived + _STALE
                frames = [] if is_stale else self._clean(cleaner, near, round((began + _EARLY) * RATE) + count)
                self.frames.extend(frames)
                self.sending, count = bool(frames), count + FRAME
                self._zeros = -math.inf if near.any() else self._zeros + 1
                level = (decibels(near - near.mean()) - _QUIETEST) / (_LOUDEST - _QUIETEST)
                self.level = min(max(level, self.level - 0.02, 0.0), 1.0)
