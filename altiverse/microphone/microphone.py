"""An avatar's microphone, as a game holds it."""

import math
import threading
import time
from functools import cache
from typing import TYPE_CHECKING, Any

from altiverse import checks
from altiverse.errors import AltiverseError, log
from altiverse.handles.guarded import Guarded
from altiverse.microphone.capture import CaptureThread
from altiverse.microphone.speakers import RATE, SpeakerMix

if TYPE_CHECKING:
    from altiverse.microphone.cleaning import VoiceCleaner

_ADVICE = {"live sending detect_voice enabled muted": "call `open` or `close`"}


def _new_cleaner() -> "VoiceCleaner":
    from altiverse.microphone.cleaning import VoiceCleaner

    return VoiceCleaner()


@cache
def load_libraries() -> None:
    """In the background, so that the first opening does not have to wait for them. It touches no device."""

    def load() -> None:
        try:
            import altiverse.microphone.cleaning
            import altiverse.microphone.devices  # noqa: F401
        except Exception as error:  # which opening will report
            log.debug("%s", error)

    threading.Thread(target=load, name="microphone libraries").start()


class Microphone(Guarded, fixed="avatar problem", advice=_ADVICE):
    """`avatar.microphone`. While it is open the avatar speaks what it hears, and other players in earshot hear that.

    Nothing but `open` opens it. If a device is missing or fails, it closes, and `problem` says why.
    """

    def __init__(self, avatar: Any) -> None:
        """`avatar` is an Avatar, which is above this module."""
        self.avatar, self.problem = avatar, ""
        self._device: str | None = None
        self._capture: CaptureThread | None = None  # while it is open
        self._last: CaptureThread | None = None  # which may still be closing
        self._speakers = SpeakerMix()
        self._cleaner = cache(_new_cleaner)  # what it has learnt of the room is kept between openings
        self._stream: Any = None
        self._is_flushed = True

    @staticmethod
    def devices() -> list[str]:
        """The names of the system's microphones, its default first. None is opened."""
        from altiverse.microphone.devices import capture_devices

        return [device.name for device in capture_devices()]

    @property
    def device(self) -> str | None:
        """One of `devices()`, or None for the system's default. If it is open, it changes over at once."""
        return self._device

    @device.setter
    def device(self, name: str | None) -> None:
        self._device = checks.optional(checks.text)("a microphone's name", name)
        if (capture := self._capture) and capture.device != name:
            stays_open = capture.closes_at == math.inf
            self.close()
            if stays_open:
                self.open(detect_voice=capture.detect_voice)
        self._cleaner = cache(_new_cleaner) if self._last and self._last.device != name else self._cleaner

    @property
    def live(self) -> bool:
        """Whether it is open, or opening."""
        return self._capture is not None

    @property
    def ready(self) -> bool:
        """Whether sound has begun to arrive. A wireless headset can take a second."""
        return self._capture is not None and self._capture.has_sound

    @property
    def sending(self) -> bool:
        """Whether what it hears now is passed on."""
        return self._capture is not None and self._capture.sending

    @property
    def level(self) -> float:
        """From 0, at -60 dB, to 1, at -6 dB."""
        return self._capture.level if self._capture else 0.0

    @property
    def silent(self) -> bool:
        """Whether it has given nothing but zeros for three seconds, as one does that the system mutes or forbids."""
        return self._capture is not None and self._capture.is_silent

    def open(self, detect_voice: bool = False) -> None:
        """Pass on all that it hears or, with `detect_voice`, only speech. Returns at once."""
        _, detect_voice = self.avatar._own_row, checks.flag("detect_voice", detect_voice)
        self._update(problem="")
        if self._capture and self._capture.keep_open():
            self._capture.detect_voice = detect_voice
            return
        self.close()
        self._capture = CaptureThread(self._device, detect_voice, self._speakers, self._cleaner, self._last)
        self._capture.start()
        self.avatar._store.links.append(self)
        self.avatar._store.sounds.taps.append(self._speakers.add)

    def close(self, after: float = 0.0) -> None:
        """Now, or `after` so many seconds: people let go of a key before their last word is out."""
        after = checks.number("after", after, 0, 10)
        if (capture := self._capture) is None:
            return
        capture.closes_at = min(capture.closes_at, time.monotonic() + after)
        if not after:
            capture.abandon()
            self._capture, self._last = None, capture
            self._flush()
            self.avatar._store.sounds.taps.remove(self._speakers.add)
            if self in (links := self.avatar._store.links):
                links.remove(self)

    # The world calls these around each step.

    def receive(self, until: float) -> None:
        if (capture := self._capture) is None or self.avatar.removed or self.avatar.remote:
            self.close()
            return
        self._speakers.mark_step()
        has_ended, problem = not capture.is_alive(), capture.problem
        try:
            self._pass_on(capture)
        except AltiverseError as error:
            problem = str(error)
        if problem:
            self._update(problem=problem)
            log.warning("voice chat: %s", problem)
        if problem or has_ended:
            self.close()

    def send(self) -> None:
        pass

    def _pass_on(self, capture: CaptureThread) -> None:
        if capture.frames and (self._stream is None or self._stream.done):  # as after a typed line
            self._stream = self.avatar._mind.voice.stream(self.avatar.row, RATE, 1, kind="microphone")
        while capture.frames:
            self._stream.feed(capture.frames.popleft())
            self._is_flushed = False
        if not capture.sending:
            self._flush()

    def _flush(self) -> None:
        if not self._is_flushed and not self._stream.done:
            self._stream.flush()
        self._is_flushed = True
