"""Plays the avatars' recordings, and has each mouth follow its sound's own clock."""

import math
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from panda3d.core import AudioManager, AudioSound, UserDataAudio

from altiverse.errors import log
from altiverse.mind.speech.voice import Utterance
from face.muscles import FaceError

if TYPE_CHECKING:
    from altiverse.world import World

_TOLERANCE = 0.025  # seconds: a sound card reports its clock in steps of about this
_LATE = 0.25  # a recording that has run for longer than this is entered part-way
_BLOCK, _AHEAD = 0.5, 3.0  # seconds decoded at a time, and kept ready against a long frame


def has_sound_card() -> bool:
    """Without one, Linux's sound libraries fill the console with complaints."""
    return sys.platform != "linux" or Path("/dev/snd").exists() or "PULSE_SERVER" in os.environ


class PlayingSound:
    """One recording, decoded as it plays. Panda3D reads fewer formats than we accept, so it is handed samples."""

    def __init__(self, manager: Any, path: Path, start: float, loops: bool = False) -> None:
        from face.lipsync.audio import read_pcm  # loads libsndfile, which a game with no recordings can do without

        def blocks() -> Generator[Any, None, None]:
            yield from read_pcm(path, start, _BLOCK)
            while loops:
                whole = read_pcm(path, 0.0, _BLOCK)
                if (first := next(whole, None)) is None:
                    return
                yield first
                yield from whole

        self._blocks = blocks()
        self._start = self._decoded = start
        self._source: Any = None
        self._sound: Any = None
        self.feed(start)
        if self._source is not None:
            self._sound = manager.get_sound(self._source, False, AudioManager.SM_stream)
            self._sound.play()

    def feed(self, elapsed: float) -> None:
        while self._decoded < elapsed + _AHEAD:
            try:
                samples, rate = next(self._blocks)
            except (StopIteration, FaceError) as end:
                if isinstance(end, FaceError):
                    log.warning("%s", end)
                if self._source is not None:
                    self._source.done()
                self._decoded = math.inf
                return
            if self._source is None:
                self._source = UserDataAudio(rate, samples.shape[1])
            self._source.append(samples.astype("<i2").tobytes())
            self._decoded += len(samples) / rate

    def set_volume(self, volume: float) -> None:
        if self._sound is not None:
            self._sound.set_volume(volume)

    @property
    def clock(self) -> float | None:
        """Seconds into the recording, while it can be heard."""
        playing = self._sound is not None and self._sound.status() == AudioSound.PLAYING
        return self._start + self._sound.get_time() if playing else None

    def stop(self) -> None:
        self._blocks.close()
        if self._sound is not None:
            self._sound.stop()


class Sound:
    """Call `update` each frame, after the world has stepped. With no sound device, world time stays the clock."""

    def __init__(self, world: "World", manager: Any = None) -> None:
        self.world = world
        self.volume = 1.0
        self._manager = manager  # opened with the first recording
        self._sounds: dict[Utterance, PlayingSound] = {}
        self._paused = False

    def update(self, *, paused: bool = False) -> None:
        recordings = self.world.voice.recordings
        if not recordings and not self._sounds:
            return
        if self._manager is None:
            self._manager = AudioManager.create_AudioManager()
        self._manager.update()
        for utterance in self._sounds.keys() - (set() if paused else set(recordings.values())):
            self._sounds.pop(utterance).stop()
        for row, utterance in [] if paused else recordings.items():
            assert utterance.began is not None and utterance.sound is not None
            elapsed = self.world.time - utterance.began
            if utterance not in self._sounds:
                start = elapsed if self._paused or elapsed > _LATE else 0.0
                self._sounds[utterance] = PlayingSound(self._manager, utterance.sound, start)
            sound = self._sounds[utterance]
            sound.feed(elapsed)
            sound.set_volume(self.volume)
            if (clock := sound.clock) is not None and abs(clock - elapsed) > _TOLERANCE:
                self.world.voice.follow_clock(row, clock)
                self.world.body.head.speech.follow_clock(row, clock)
        self._paused = paused

    def close(self) -> None:
        while self._sounds:
            self._sounds.popitem()[1].stop()
