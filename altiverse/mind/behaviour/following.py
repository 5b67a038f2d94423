"""Looks, reaches and walks that keep up with their targets, and end when those vanish."""

import itertools
from collections.abc import Callable
from typing import Any

from altiverse.events import LookedAt, Point, Reached, Target
from altiverse.mind.behaviour.targets import TargetTracker
from altiverse.mind.navigation.mover import Mover
from altiverse.playing import Playing
from altiverse.state.store import Store

_GOALS = ("gaze", "left", "right")


class Following:
    def __init__(self, store: Store, tracker: TargetTracker, mover: Mover) -> None:
        self._store, self._tracker, self._mover = store, tracker, mover
        self._aiming: dict[tuple[int, str], str] = {}  # by row and hand or "gaze": the id that is looked at or reached
        store.events.on(LookedAt, lambda row, event: self._note_aim(row, "gaze", event.target))
        store.events.on(Reached, lambda row, event: self._note_aim(row, event.hand, event.target))

    def look_at(self, row: int, target: Any) -> None:
        self._aim(row, "gaze", target, 0.03, LookedAt)

    def reach(
        self, row: int, hand: str, target: Any, manner: str, palm: Point | None = None, fingers: Point | None = None
    ) -> None:
        self._aim(row, hand, target, 0.003, lambda point: Reached(hand, point, manner, palm, fingers))

    def _aim(self, row: int, goal: str, target: Any, tolerance: float, event: Callable[[Target], Any]) -> None:
        self._store.events.issue(row, event(self._tracker.resolve(target)))
        self._tracker.follow(row, goal, target, tolerance, lambda point: self._store.events.issue(row, event(point)))

    def walk_to(self, row: int, target: Any, *manner: float | None) -> Playing:
        """A walk to an entity is a series of legs, each to where it was last seen. `manner` goes to the mover."""
        legs = [self._mover.walk_to(row, self._tracker.require(target), *manner)]
        walk = Playing("walk", lambda: legs[0].interrupt(walk._interruption))

        def arrived(leg: Playing) -> None:
            if leg is legs[0]:
                walk.end(leg.status, leg.reason)

        def moved(point: Point | None) -> None:
            if walk.done:
                self._tracker.drop(row, "walk")
            elif point is None:
                walk.end("failed", "the target has gone")
                legs[0].stop()
            else:
                legs[0] = Playing("walk")  # so that the old leg's end is not taken for the walk's
                legs[0] = self._mover.walk_to(row, point, *manner).then(arrived)

        legs[0].then(arrived)
        self._tracker.follow(row, "walk", target, 0.2, moved)
        return walk

    def lose(self, row: int, id: str) -> None:
        """An avatar or item has left."""
        for goal in _GOALS:
            self._aiming.pop((row, goal), None)
        for other, goal in itertools.product(self._store.aiming_at(row), _GOALS):
            if self._aiming.get((other, goal)) == id and not self._store.places.arrays.remote[other]:
                self._store.events.issue(other, LookedAt(None) if goal == "gaze" else Reached(goal, None))

    def _note_aim(self, row: int, goal: str, target: Target) -> None:
        self._aiming.pop((row, goal), None)
        if isinstance(target, str):
            self._aiming[row, goal] = target
