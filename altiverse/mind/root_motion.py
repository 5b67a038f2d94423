"""Carries an owned avatar along the travel of a clip that is played with `root_motion`."""

import math

import numpy as np

from altiverse.body.cast import Cast
from altiverse.body.space import direction_to_world
from altiverse.events import GestureEnded, GesturePlayed, Left
from altiverse.mind.mover import Mover
from altiverse.playing import Playing
from skeleton.humanoid import Floats


class RootMotion:
    def __init__(self, cast: Cast, mover: Mover) -> None:
        self._cast, self._mover = cast, mover
        self._rides: dict[int, tuple[int, Playing]] = {}  # the number of the take that carries each row
        cast.on(GesturePlayed, self._play)
        cast.on(GestureEnded, self._end)
        cast.on(Left, self._leave)

    def _play(self, row: int, event: GesturePlayed) -> None:
        cast, places = self._cast, self._cast.places.arrays
        if not event.root_motion or places.remote[row] or event.gesture in cast.library.compounds:
            return
        if event.spontaneous and self._mover.has_orders(row):
            return
        rig, repertoire = cast.model_of(row).rig, cast.library.repertoire
        clip, timing = repertoire.gesture(event.gesture, rig), repertoire.timing(event.gesture)
        if (travel := clip.travel) is None:
            return
        size = rig.hip_height * float(places.scale[row]) * event.weight
        repeats, (start, end) = event.loop or event.hold, timing.sustain
        lap = _at(travel, end * clip.fps) - _at(travel, start * clip.fps)

        def path(heading: float, age: float) -> tuple[float, float]:
            seconds, laps = (age + event.age) * event.speed, 0.0
            if repeats and seconds > end > start:
                laps, seconds = divmod(seconds - start, end - start)
                seconds += start
            across, _, along = ((_at(travel, seconds * clip.fps) + laps * lap) * size).tolist()
            x, _, z = direction_to_world(heading, (-across if event.mirror else across, 0.0, along))
            return x, z

        seconds = math.inf if repeats else timing.duration / event.speed
        self._rides[row] = event.take, self._mover.ride(row, path, seconds)

    def _end(self, row: int, event: GestureEnded) -> None:
        if row in self._rides and self._rides[row][0] == event.take:
            self._rides.pop(row)[1].stop()

    def _leave(self, row: int, event: Left) -> None:
        self._rides.pop(row, None)


def _at(travel: Floats, frame: float) -> Floats:
    first = min(int(frame), len(travel) - 1)
    share = np.float32(min(frame - first, 1.0))
    place: Floats = travel[first] + (travel[min(first + 1, len(travel) - 1)] - travel[first]) * share
    return place
