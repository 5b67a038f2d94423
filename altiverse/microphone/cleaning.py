"""Takes echo and noise out of a microphone's sound, evens its level, and finds the speech in it."""

import math
from collections import deque

import numpy as np
import webrtcvad
from pywebrtc_audio import AudioProcessor, GainController

from altiverse.microphone.speakers import FRAME, RATE
from face.muscles import Floats

_QUIETEST = -58.0  # decibels below full scale: nothing softer is speech
_ABOVE_ROOM, _JUST_ABOVE = 10.0, 7.0  # decibels by which speech stands out, and its faint beginning
_ROOM_FRAMES = 150  # the room's level is the lowest of this many
_ONSET, _WHISPER = 3, 15  # frames of speech in a row that open the gate: with a pitch, and with none
_LEAD, _MARGIN = 20, 4  # the most frames from before it opens that are sent, and the quiet ones among them
_HANGOVER = 45  # frames for which it stays open after speech
_PITCH_RATE, _PITCHED = 4000, 0.6


def decibels(frame: Floats) -> float:
    return 10 * math.log10(float(frame @ frame) / len(frame) + 1e-12)


def _has_pitch(frames: list[Floats]) -> bool:
    """From 70 to 400 Hz. WebRTC's detector alone takes a keyboard for a voice."""
    samples = np.diff(np.concatenate(frames).reshape(-1, RATE // _PITCH_RATE).mean(1))
    likeness = np.correlate(samples, samples, "full")[len(samples) - 1 :]
    lags = np.arange(_PITCH_RATE // 400, _PITCH_RATE // 70)
    return bool((likeness[lags] / (1 - lags / len(samples))).max() > _PITCHED * likeness[0])


class VoiceCleaner:
    """Give it each 10 ms of the microphone with the same 10 ms of the speakers. It learns the room as it goes."""

    def __init__(self) -> None:
        self._processor = AudioProcessor(RATE, echo_cancellation=True, noise_suppression=True, ns_level=2)
        self._gain = GainController(RATE, max_gain_db=24.0)
        self._detector = webrtcvad.Vad(2)
        self._levels: deque[float] = deque(maxlen=_ROOM_FRAMES)
        self._recent: deque[Floats] = deque(maxlen=_ONSET)
        self._held: deque[Floats] = deque(maxlen=_LEAD)
        self._run = self._quiet = self._open_for = 0

    def restart(self) -> None:
        """For when the microphone has been closed: nothing from before is sent."""
        self._held.clear()
        self._run = self._open_for = 0

    def clean(self, near: Floats, far: Floats) -> Floats:
        return self._processor.process(near, far)

    def hear(self, near: Floats, far: Floats, detect_voice: bool) -> list[Floats]:
        """The frames to send now."""
        self._detect(frame := self.clean(near, far))
        # The gain comes after the detector, which would otherwise hear what is left of an echo as a voice.
        frame = self._gain.process(frame, float(self._open_for > 0 and self._run > 0))
        if not detect_voice:
            self._held.clear()
        self._held.append(frame)
        if detect_voice and not self._open_for:
            while self._quiet > _MARGIN and len(self._held) > _MARGIN:  # all that is held delays the sentence
                self._held.popleft()
            return []
        frames = list(self._held)
        self._held.clear()
        return frames

    def _detect(self, frame: Floats) -> None:
        self._levels.append(level := decibels(frame))
        self._recent.append(frame)
        above = level - min(self._levels)
        is_voiced = self._detector.is_speech((frame.clip(-1, 1) * 32767).astype(np.int16).tobytes(), RATE, FRAME)
        self._run = self._run + 1 if is_voiced and above > _ABOVE_ROOM and level > _QUIETEST else 0
        self._quiet = 0 if above > _JUST_ABOVE else self._quiet + 1
        is_speech = self._run >= _WHISPER or (self._run >= _ONSET and _has_pitch(list(self._recent)))
        self._open_for = _HANGOVER if is_speech else max(self._open_for - 1, 0)
