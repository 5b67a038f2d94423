"""One sound on its way to the sound card. Panda3D reads fewer formats than we accept, so it is handed samples."""

from typing import Any

import numpy as np
from panda3d.core import AudioManager, AudioSound, UserDataAudio

from altiverse.events import Point
from altiverse.state.sounds import Reader
from face.muscles import Doubles, Floats

_AHEAD = 2.5  # seconds kept ready against a long frame, where there are as many
_PERIOD = 0.025  # seconds that OpenAL mixes at a time, at most
_CARD_ERROR = 0.04  # seconds by which the card's clock is coarse
_KEPT = 0.5  # seconds of what has been played, for `samples`


class PlayingSound:
    """Its `clock` is the seconds into the sound that are being heard. With a `start` below 0, it waits that long."""

    def __init__(self, manager: Any, read: Reader, rate: int, start: float, wall: float, channels: int = 1) -> None:
        self.clock, self.rate = start, rate
        self.pace = self.gain = 0.0
        self.is_over = False  # all of it has been handed to the card
        self._manager, self._read, self._channels, self._wall = manager, read, channels, wall
        self._start = self._kept_from = start
        self._pcm = bytearray(2 * channels * round(max(-start, 0.0) * rate))
        self._fed = start + len(self._pcm) / (2 * channels * rate)
        self._source = UserDataAudio(rate, channels)
        self._source.append(bytes(self._pcm))
        self._sound: Any = None
        self._is_steady = True  # Panda3D's clock knows nothing of a change of pace
        self._direction: Point | None = None

    @property
    def has_card(self) -> bool:
        return self._sound is not None and bool(self._sound.status() == AudioSound.PLAYING)

    @property
    def has_run_dry(self) -> bool:
        return not self.is_over and self.clock > self._fed + _PERIOD * self.pace

    def advance(self, wall: float, otherwise: float) -> None:
        """With no sound card, the clock reads `otherwise`."""
        frame, self._wall = wall - self._wall, wall
        if not self.has_card:
            self.clock = otherwise
            return
        self.clock += frame * self.pace
        if self._is_steady:  # the card's clock is read at the manager's last update
            card = self._start + self._sound.get_time()
            if not -_CARD_ERROR - 2 * frame * self.pace < card - self.clock < _CARD_ERROR:
                self.clock = card

    def feed(self, frame: float, pace: float, gain: float, direction: Point) -> None:
        """`frame` is how long the next may take. `direction` is to the listener's right, up and ahead."""
        if not self.is_over:
            pcm = self._read(self.clock + _AHEAD * max(pace, 1.0), self.clock + (frame + _PERIOD) * pace)
            if pcm is None:
                self.is_over = True
                self._source.done()
            elif pcm:
                self._take(pcm)
        is_new = self._sound is None
        if is_new:
            self._sound = self._manager.get_sound(self._source, False, AudioManager.SM_stream)
        if pace != self.pace:
            self._sound.set_play_rate(pace)
            self.pace, self._is_steady = pace, is_new
        if gain != self.gain or is_new:
            self._sound.set_volume(gain)
            self.gain = gain
        if direction != self._direction:
            # It is placed relative to the listener, so a game may put Panda3D's own wherever it likes.
            self._direction = direction
            self._sound.set_3d_attributes(*direction, 0, 0, 0)
        if is_new:
            self._sound.play()
            self._sound.set_3d_attributes(*direction, 0, 0, 0)  # `play` swaps two of Ursina's axes

    def samples(self, times: Doubles) -> Floats:
        """What it holds at these points by its clock, in mono and before its gain."""
        size, places = 2 * self._channels, (times - self._kept_from) * self.rate
        first = max(int(places[0]), 0)
        pcm = np.frombuffer(self._pcm[first * size : max(int(places[-1]) + 2, 0) * size], "<i2")
        if not len(pcm):
            return np.zeros(len(times), np.float32)
        mono = pcm if self._channels == 1 else pcm.reshape(-1, self._channels).mean(1)
        return np.asarray(np.interp(places - first, np.arange(len(mono)), mono, 0, 0) / 32768, np.float32)

    def stop(self) -> None:
        if self._sound is not None:
            self._sound.stop()

    def _take(self, pcm: bytes) -> None:
        size = 2 * self._channels
        if self._sound is None or self.has_card:  # or it would pile up
            self._source.append(pcm)
        self._pcm += pcm
        self._fed += len(pcm) / (size * self.rate)
        if (past := int((min(self.clock, self._fed) - _KEPT - self._kept_from) * self.rate)) > self.rate // 2:
            del self._pcm[: past * size]
            self._kept_from += past / self.rate
