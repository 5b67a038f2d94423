"""Carries an owned avatar along the travel and the turn of a clip that is played with `root_motion`."""

import math

from altiverse.events import GestureEnded, GesturePlayed, Left
from altiverse.mind.navigation.mover import Mover
from altiverse.playing import Playing
from altiverse.state.motion.root_motion import path_of
from altiverse.state.store import Store

_HALTING = 0.2  # seconds past its last frame, in which the ride of a held clip comes to rest


class RootMotion:
    def __init__(self, store: Store, mover: Mover) -> None:
        self._store, self._mover = store, mover
        self._rides: dict[int, tuple[int, Playing]] = {}  # the number of the gesture that carries each row
        store.events.on(GesturePlayed, self._play)
        store.events.on(GestureEnded, self._end)
        store.events.on(Left, self._leave)

    def _play(self, row: int, event: GesturePlayed) -> None:
        if not event.root_motion or self._store.places.arrays.remote[row]:
            return
        if (event.spontaneous and self._mover.has_orders(row)) or not (path := path_of(self._store, row, event)):
            return
        timing = self._store.library.baker.timing(event.gesture)
        seconds = math.inf if timing.repeats(event) else timing.duration / event.speed + _HALTING * event.hold
        self._rides[row] = event.take, self._mover.ride(row, path, seconds)

    def _end(self, row: int, event: GestureEnded) -> None:
        if row in self._rides and self._rides[row][0] == event.take:
            self._rides.pop(row)[1].stop()

    def _leave(self, row: int, event: Left) -> None:
        self._rides.pop(row, None)
