"""Plays the sounds of items, more softly the further they are from the listener."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

from panda3d.core import AudioManager

from altiverse.engine.sound import PlayingSound
from altiverse.library.item_logic import SoundFile
from altiverse.library.schema.items import EARSHOT

if TYPE_CHECKING:
    from altiverse.world import World

_MOST_AT_ONCE = 16
_LATE = 0.25  # seconds: a sound that began longer ago is entered part-way


class Audible(NamedTuple):
    sound: SoundFile
    elapsed: float
    volume: float
    loops: bool


def audible(world: "World", listener: Any) -> dict[Hashable, Audible]:
    """The loudest of what can be heard at a point."""
    states, found = world.mind.placement.states, dict[Hashable, Audible]()

    def loudness(position: Any, radius: float) -> float:
        return max(1 - math.dist(position, listener) / max(radius, 1e-6), 0.0) ** 2

    for noise in states.noises:
        if 0 <= (elapsed := world.time - noise.began) < noise.sound.seconds + _LATE:
            found[noise] = Audible(noise.sound, elapsed, loudness(noise.position, EARSHOT), False)
    for item, began in states.looping.items():
        if loop := item.definition.loop:
            sound, position = states.logic(item).sounds[loop.file], world.store.places.arrays.position[item.row]
            volume = loop.volume * loudness(position, loop.radius)
            found[item, sound, began] = Audible(sound, max(world.time - began, 0.0), volume, True)
    loudest = sorted(found, key=lambda key: -found[key].volume)[:_MOST_AT_ONCE]
    return {key: found[key] for key in loudest if found[key].volume}


class ItemSounds:
    def __init__(self, world: "World", manager: Any = None) -> None:
        self._world, self._manager = world, manager  # which is opened with the first sound
        self._playing: dict[Hashable, tuple[PlayingSound, float]] = {}  # and the seconds of the turns before its first

    @property
    def is_needed(self) -> bool:
        states = self._world.mind.placement.states
        while states.noises and self._world.time > states.noises[0].began + states.noises[0].sound.seconds + _LATE:
            states.noises.popleft()
        return bool(self._playing or states.noises or states.looping)

    def update(self, listener: Any, volume: float = 1.0, paused: bool = False) -> None:
        heard = {} if paused else audible(self._world, listener)
        for key in self._playing.keys() - heard.keys():
            self._playing.pop(key)[0].stop()
        if not heard:
            return
        if self._manager is None:
            self._manager = AudioManager.create_AudioManager()
        self._manager.update()
        for key, (sound, elapsed, loudness, loops) in heard.items():
            if key not in self._playing:
                start = 0.0 if elapsed < _LATE else elapsed % sound.seconds if loops else min(elapsed, sound.seconds)
                self._playing[key] = PlayingSound(self._manager, sound.path, start, loops), elapsed - start
            playing, before = self._playing[key]
            playing.feed(elapsed - before)
            playing.set_volume(volume * loudness)

    def close(self) -> None:
        while self._playing:
            self._playing.popitem()[1][0].stop()
