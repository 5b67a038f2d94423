"""Plays voices from their speakers' heads and items' sounds from their places, and keeps each mouth with its sound."""

import math
import time
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from panda3d.core import AudioManager

from altiverse.avatar import Avatar
from altiverse.engine.sound.items import LATE, audible, has_sounds
from altiverse.engine.sound.playing import PlayingSound
from altiverse.errors import call_safely
from altiverse.events import Point
from altiverse.state.sounds import EARSHOT, SPEEDS, TAP_RATE, Passage, read_file
from face.lipsync.prosody import loudness_of
from face.muscles import FaceError
from skeleton.core.humanoid import BONE

if TYPE_CHECKING:
    from altiverse.world import World

_TOLERANCE = 0.025  # seconds between a sound and its lips
_ADRIFT = 0.2  # seconds from its time at which a sound that no mind follows is begun again
_LONGEST_FRAME = 2.5  # seconds
_FULL, _FADING = 2.0, 10.0  # metres within which a voice is at full strength, and over which it dies away
_BESIDE = 0.5  # metres within which a sound is less and less to one side
_MOST_VOICES = 16
_PLACING = 0.04  # seconds for which a voice's gain and direction stand
_TAP_AHEAD, _LEVEL_SPAN = 0.04, 0.05  # seconds
_SOFTEST = 0.02  # of a level that counts as speaking
_HEAD = BONE["head"]


class Ears(NamedTuple):
    position: Any = (0.0, 0.0, 0.0)
    right: Any = (1.0, 0.0, 0.0)
    up: Any = (0.0, 1.0, 0.0)
    ahead: Any = (0.0, 0.0, 1.0)

    def locate(self, point: Any) -> tuple[float, Point]:
        """Its distance, and its direction to the right, up and ahead."""
        x, y, z = point[0] - self.position[0], point[1] - self.position[1], point[2] - self.position[2]
        right, up, ahead = (x * a + y * b + z * c for a, b, c in self[1:])
        distance = math.hypot(x, y, z)
        ahead += max(_BESIDE - distance, 0.0) * 2
        size = math.hypot(right, up, ahead) or 1.0
        return distance, (right / size, up / size, ahead / size)


def carried(distance: float) -> float:
    """The gain of a voice: it halves as the distance doubles."""
    return _FULL / max(distance, _FULL) * min(max((EARSHOT - distance) / _FADING, 0.0), 1.0)


class Sound:
    """Call `update` each frame, after the world has stepped. With no sound device, world time stays the clock."""

    def __init__(self, world: "World", manager: Any = None) -> None:
        self.world = world
        self.volume = self.voice_volume = 1.0
        self._sounds, self._speech = world.store.sounds, world.body.head.speech
        self.taps = self._sounds.taps
        self._manager = manager  # opened with the first sound
        self._voices: dict[Passage, PlayingSound] = {}
        self._items: dict[Hashable, tuple[PlayingSound, float]] = {}  # and the seconds of the turns before its first
        self._places: dict[Passage, tuple[float, Point]] = {}  # the gain and direction of each
        self._met: set[Passage] = set()  # those that there were in the last frame, heard or not
        self._mouths: set[int] = set()  # the rows whose lips follow a voice from elsewhere
        self._wall = self._placed = self._tapped = -math.inf
        self._stepped = math.inf  # by the wall clock, when the world's time was last taken
        self._frame = 1 / 60  # the longest of late

    @property
    def is_needed(self) -> bool:
        return bool(self._sounds.passages or self._voices or self._items or self._mouths) or has_sounds(self.world)

    @property
    def heard(self) -> dict[Avatar, float]:
        levels, ids, handles = dict[Avatar, float](), self.world.store.ids, self.world.roster.handles
        for passage, sound in self._voices.items():
            samples = sound.samples(np.arange(sound.clock - _LEVEL_SPAN, sound.clock, 1 / 8000))
            level = loudness_of(10 * math.log10(float(samples.var()) + 1e-10))
            if level > _SOFTEST and not passage.stopped and isinstance(avatar := handles[ids[passage.row]], Avatar):
                levels[avatar] = max(level, levels.get(avatar, 0.0))
        return levels

    def set_pace(self, pace: float) -> None:
        """Before a step: how fast the game's time runs. A replay that steps the world itself knows better."""
        sounds, self._stepped = self._sounds, time.monotonic()
        sounds.pace = max(sounds.replay_pace if sounds.replay_pace is not None and not pace else pace, 0.0)
        sounds.replay_pace = None

    def update(self, ears: Ears, game_volume: float = 1.0) -> None:
        if self._manager is None:
            self._manager = AudioManager.create_AudioManager()
        wall, pace = time.monotonic(), self._sounds.pace
        if wall - self._wall < 0.5:
            self._frame = min(max(wall - self._wall, 0.98 * self._frame), 0.15)
        self._wall = wall
        pace, volume = pace if SPEEDS[0] <= pace <= SPEEDS[1] else 0.0, min(max(self.volume * game_volume, 0.0), 1.0)
        self._play_voices(ears, pace, volume)
        if self._items or has_sounds(self.world):
            self._play_items(ears, pace, volume)
        self._manager.update()
        if self.taps:
            self._tap()

    def stop(self) -> None:
        """Until the next `update`."""
        while self._voices:
            self._voices.popitem()[1].stop()
        while self._items:
            self._items.popitem()[1][0].stop()
        while self._mouths:
            self._speech.follow_events(self._mouths.pop())

    def close(self) -> None:
        self.stop()
        self._sounds.pace = 1.0

    def _in_earshot(self, ears: Ears, pace: float) -> dict[Passage, tuple[float, Point]]:
        muted, places = self.world.store.muted, dict[Passage, tuple[float, Point]]()
        if self._wall >= self._placed + _PLACING:
            self._placed, self._places = self._wall, {}
        for passage in self._sounds.passages:
            if passage.stopped or not passage.plays_here or passage.row in muted or not (pace or passage.realtime):
                continue
            if (place := self._places.get(passage)) is None:
                distance, direction = ears.locate(self.world.body.poser.bone_position(passage.row, _HEAD))
                place = self._places[passage] = carried(distance), direction
            if place[0]:
                places[passage] = place
        if len(places) > _MOST_VOICES:  # those that are under way count for more, so that none flickers
            loudest = sorted(places, key=lambda each: -places[each][0] * (1.3 if each in self._voices else 1.0))
            places = {passage: place for passage, place in places.items() if passage in loudest[:_MOST_VOICES]}
        return places

    def _play_voices(self, ears: Ears, pace: float, volume: float) -> None:
        places, now, wall = self._in_earshot(ears, pace), self.world.time, self._wall
        for passage in self._voices.keys() - places.keys():
            self._voices.pop(passage).stop()
        mouths: dict[int, tuple[Passage, float]] = {}
        late = max(wall - self._stepped, 0.0)  # the world's time is as the frame began
        for passage, (gain, direction) in places.items():
            elapsed, sound = passage.elapsed(now + late * pace, wall), self._voices.get(passage)
            if sound is not None:
                sound.advance(wall, elapsed)
                behind = elapsed - sound.clock
                if passage.on_delay and abs(behind) > _TOLERANCE and not sound.has_run_dry:
                    passage.on_delay(behind)
                    self._speech.delay(passage.row, behind)
                elif sound.has_run_dry or abs(behind) > _ADRIFT or sound.clock > passage.length + _TOLERANCE:
                    self._voices.pop(passage).stop()
                    elapsed = elapsed if sound.clock < passage.length else max(elapsed, sound.clock)
                    sound = None
            if (
                sound is None
                and passage.on_delay
                and passage not in self._met
                and _TOLERANCE < elapsed < _LONGEST_FRAME
            ):
                passage.on_delay(elapsed)  # it began in a long frame, and its first words are not to be lost
                self._speech.delay(passage.row, elapsed)
                elapsed = 0.0
            if sound is None and -LATE < elapsed < passage.length - _TOLERANCE:
                is_fresh = passage.on_delay is not None and not passage.was_played and elapsed < LATE
                start, passage.was_played = min(elapsed, 0.0) if is_fresh else elapsed, True
                sound = PlayingSound(self._manager, passage.open(max(start, 0.0)), passage.rate, start, wall)
                self._voices[passage] = sound
            if sound is not None:
                gain *= volume * self.voice_volume if passage.realtime else volume
                sound.feed(self._frame, 1.0 if passage.realtime else pace, gain, direction)
            if not passage.is_ours and (passage.row not in mouths or elapsed > -_TOLERANCE):
                clock = elapsed if sound is None else sound.clock
                mouths[passage.row] = passage, clock - late * (1.0 if passage.realtime else pace)
        for row in self._mouths - mouths.keys():
            self._speech.follow_events(row)
        for row, (passage, clock) in mouths.items():
            self._speech.follow_sound(row, *passage.mouth(clock))
        self._mouths, self._met = set(mouths), set(self._sounds.passages)

    def _play_items(self, ears: Ears, pace: float, volume: float) -> None:
        from face.lipsync.audio import format_of  # loads libsndfile, which a game with no recordings can do without

        heard = audible(self.world, ears.position) if pace else {}
        for key in self._items.keys() - heard.keys():
            self._items.pop(key)[0].stop()
        for key, (file, elapsed, loudness, loops, position) in heard.items():
            if key not in self._items:
                start = 0.0 if elapsed < LATE else elapsed % file.seconds if loops else min(elapsed, file.seconds)
                try:
                    rate, channels = format_of(file.path)
                except FaceError as error:
                    self.world.store.warn_once(str(error))
                    continue
                read = read_file(file.path, start, rate, channels, loops)
                self._items[key] = PlayingSound(self._manager, read, rate, start, self._wall, channels), elapsed - start
            sound, before = self._items[key]
            sound.advance(self._wall, elapsed - before)
            sound.feed(self._frame, pace, volume * loudness, ears.locate(position)[1])

    def _tap(self) -> None:
        start = self._tapped if self._tapped > self._wall - 0.4 else self._wall
        times = start - self._wall + np.arange(round((self._wall + _TAP_AHEAD - start) * TAP_RATE)) / TAP_RATE
        sounds = [*self._voices.values(), *(sound for sound, _ in self._items.values())]
        if not sounds or not len(times):
            return
        mixed = np.zeros(len(times), np.float32)
        for sound in sounds:
            mixed += sound.gain * sound.samples(sound.clock + times * sound.pace)
        self._tapped = start + len(times) / TAP_RATE
        for tap in list(self.taps):
            call_safely(tap, mixed, start)
