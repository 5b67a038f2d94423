"""Which sounds of items can be heard, more softly the further they are from the listener."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

from altiverse.library.item_logic import SoundFile
from altiverse.library.schema.items import EARSHOT

if TYPE_CHECKING:
    from altiverse.world import World

_MOST_AT_ONCE = 16
LATE = 0.25  # seconds: a sound that began longer ago is entered part-way


class Audible(NamedTuple):
    sound: SoundFile
    elapsed: float
    volume: float
    loops: bool
    position: Any


def has_sounds(world: "World") -> bool:
    states = world.mind.placement.states
    while states.noises and world.time > states.noises[0].began + states.noises[0].sound.seconds + LATE:
        states.noises.popleft()
    return bool(states.noises or states.looping)


def audible(world: "World", listener: Any) -> dict[Hashable, Audible]:
    """The loudest of what can be heard at a point."""
    states, found = world.mind.placement.states, dict[Hashable, Audible]()

    def loudness(position: Any, radius: float) -> float:
        return max(1 - math.dist(position, listener) / max(radius, 1e-6), 0.0) ** 2

    for noise in states.noises:
        if 0 <= (elapsed := world.time - noise.began) < noise.sound.seconds + LATE:
            found[noise] = Audible(noise.sound, elapsed, loudness(noise.position, EARSHOT), False, noise.position)
    for item, began in states.looping.items():
        if loop := item.definition.loop:
            sound, position = states.logic(item).sounds[loop.file], world.store.places.arrays.position[item.row]
            volume = loop.volume * loudness(position, loop.radius)
            found[item, sound, began] = Audible(sound, max(world.time - began, 0.0), volume, True, position.tolist())
    loudest = sorted(found, key=lambda key: -found[key].volume)[:_MOST_AT_ONCE]
    return {key: found[key] for key in loudest if found[key].volume}
