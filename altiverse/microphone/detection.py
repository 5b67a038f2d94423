"""Decides when an open microphone has the player's voice in it."""

import math
from collections import deque

import numpy as np
import webrtcvad

from altiverse.microphone.speakers import FRAME, RATE
from face.muscles import Floats

_QUIETEST = -58.0  # decibels below full scale: nothing softer is speech
_ABOVE_ROOM, _JUST_ABOVE = 10.0, 7.0  # decibels by which speech stands out, and its faint beginning
_ROOM_FRAMES = 150  # the room's level is the lowest of this many
_ONSET, _WHISPER = 3, 15  # frames of speech in a row that count: with a pitch, and with none
_HANGOVER = 45  # frames for which it stays open after speech
_COARSE_RATE = 8000
_PITCHED, _ECHOED = 0.6, 0.55  # correlations
_COMPARED, _LATEST_ECHO, _UNLIKE = 4, 60, 5  # frames; the last are those in a row that must not be an echo


def decibels(frame: Floats) -> float:
    return 10 * math.log10(float(frame @ frame) / len(frame) + 1e-12)


def _has_pitch(coarse: Floats) -> bool:
    """From 70 to 400 Hz. WebRTC's detector alone takes a keyboard for a voice."""
    samples, rate = np.diff(coarse.reshape(-1, 2).mean(1)), _COARSE_RATE // 2
    likeness = np.correlate(samples, samples, "full")[len(samples) - 1 :]
    lags = np.arange(rate // 400, rate // 70)
    return bool((likeness[lags] / (1 - lags / len(samples))).max() > _PITCHED * likeness[0])


def _is_echo(recent: Floats, played: Floats) -> bool:
    """Each new sound starts at the card's next period, and gets past the canceller until that has found the delay."""
    heard, source = np.diff(recent).astype(np.float64), np.diff(played).astype(np.float64)
    sums = np.cumsum(np.concatenate([[0], source**2]))
    energies = sums[len(heard) :] - sums[: -len(heard)]
    sizes = np.sqrt((energies + 1e-3 * energies.max()) * (heard @ heard) + 1e-20)
    return bool((np.abs(np.correlate(source, heard)) > _ECHOED * sizes).any())


class VoiceGate:
    def __init__(self) -> None:
        self.quiet_for = 0  # frames in which there has been nothing but the room
        self._detector = webrtcvad.Vad(2)
        self._levels: deque[float] = deque(maxlen=_ROOM_FRAMES)
        self._recent: deque[Floats] = deque(maxlen=_COMPARED)
        self._played: deque[Floats] = deque(maxlen=_LATEST_ECHO)
        self._run = self._unlike = self._open_for = self._may_echo_for = 0

    @property
    def is_open(self) -> bool:
        return self._open_for > 0

    @property
    def hears_voice(self) -> bool:
        return self.is_open and self._run > 0

    def close(self) -> None:
        self._run = self._open_for = 0

    def hear(self, frame: Floats, far: Floats) -> None:
        """10 ms of the microphone, after the canceller, and of the speakers."""
        self._levels.append(level := decibels(frame))
        for history, samples in ((self._recent, frame), (self._played, far)):
            history.append(samples.reshape(-1, RATE // _COARSE_RATE).mean(1))
        above = level - min(self._levels)
        is_voiced = self._detector.is_speech((frame.clip(-1, 1) * 32767).astype(np.int16).tobytes(), RATE, FRAME)
        self._run = self._run + 1 if is_voiced and above > _ABOVE_ROOM and level > _QUIETEST else 0
        self.quiet_for = 0 if above > _JUST_ABOVE else self.quiet_for + 1
        is_speech = self._run >= _WHISPER or (
            self._run >= _ONSET and _has_pitch(np.concatenate(list(self._recent)[-_ONSET:]))
        )
        self._may_echo_for = _LATEST_ECHO if far.any() else max(self._may_echo_for - 1, 0)
        if self._may_echo_for:
            is_own = is_speech and not _is_echo(np.concatenate(self._recent), np.concatenate(self._played))
            self._unlike = self._unlike + 1 if is_own else 0
            is_speech = self._unlike >= _UNLIKE
        self._open_for = _HANGOVER if is_speech else max(self._open_for - 1, 0)
