"""Carries an owned avatar along the travel and the turn of a clip that is played with `root_motion`."""

import math

from altiverse.body.cast import Cast
from altiverse.body.travel import path_of
from altiverse.events import GestureEnded, GesturePlayed, Left
from altiverse.mind.mover import Mover
from altiverse.playing import Playing


class RootMotion:
    def __init__(self, cast: Cast, mover: Mover) -> None:
        self._cast, self._mover = cast, mover
        self._rides: dict[int, tuple[int, Playing]] = {}  # the number of the take that carries each row
        cast.on(GesturePlayed, self._play)
        cast.on(GestureEnded, self._end)
        cast.on(Left, self._leave)

    def _play(self, row: int, event: GesturePlayed) -> None:
        if not event.root_motion or self._cast.places.arrays.remote[row]:
            return
        if (event.spontaneous and self._mover.has_orders(row)) or not (path := path_of(self._cast, row, event)):
            return
        duration = self._cast.library.repertoire.timing(event.gesture).duration
        seconds = math.inf if event.loop or event.hold else duration / event.speed
        self._rides[row] = event.take, self._mover.ride(row, path, seconds)

    def _end(self, row: int, event: GestureEnded) -> None:
        if row in self._rides and self._rides[row][0] == event.take:
            self._rides.pop(row)[1].stop()

    def _leave(self, row: int, event: Left) -> None:
        self._rides.pop(row, None)
