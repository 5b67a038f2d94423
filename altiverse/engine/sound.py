"""Plays the avatars' recordings, and has each mouth follow its sound's own clock."""

from typing import TYPE_CHECKING, Any

from panda3d.core import AudioManager, AudioSound, Filename

from altiverse.mind.voice import Utterance

if TYPE_CHECKING:
    from altiverse.world import World

_TOLERANCE = 0.025  # seconds: a sound card reports its clock in steps of about this
_LATE = 0.25  # a recording that has run for longer than this is entered part-way


class Sound:
    """Call `update` each frame, after the world has stepped. With no sound device, world time stays the clock."""

    def __init__(self, world: "World", manager: Any = None) -> None:
        self.world = world
        self.volume = 1.0
        self._manager = manager  # opened with the first recording
        self._sounds: dict[Utterance, Any] = {}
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
            assert utterance.began is not None
            elapsed = self.world.time - utterance.began
            if utterance not in self._sounds:
                self._sounds[utterance] = self._play(utterance, elapsed if self._paused or elapsed > _LATE else 0.0)
            sound = self._sounds[utterance]
            sound.set_volume(self.volume)
            if sound.status() == AudioSound.PLAYING and abs((clock := sound.get_time()) - elapsed) > _TOLERANCE:
                self.world.voice.follow_clock(row, clock)
                self.world.body.head.speech.follow_clock(row, clock)
        self._paused = paused

    def close(self) -> None:
        while self._sounds:
            self._sounds.popitem()[1].stop()

    def _play(self, utterance: Utterance, start: float) -> Any:
        path = Filename.from_os_specific(str(utterance.sound))
        sound = self._manager.get_sound(path, False, AudioManager.SM_stream)  # decoded as it plays
        sound.set_time(start)
        sound.play()
        return sound
