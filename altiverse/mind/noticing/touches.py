"""Finds when one avatar's hand comes to another. It goes by reaches and places, never by poses."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from altiverse.events import Left, Paired, Reached
from altiverse.state.physique import LEAD_IN
from altiverse.state.store import Store

_ARRIVING, _INTERVAL = 0.4, 0.2  # seconds: for the hand to get there, and between looks while it is held out
_ARM = 1.2  # metres from one's feet to another's, with a lean
_GIRTH, _CLASP = 0.33, 0.3  # metres from a wrist to the line through a body, and to another wrist


@dataclass(eq=False)
class _HeldOut:
    event: Reached
    on: set[str] = field(default_factory=set)  # whom it is touching


class Touches:
    def __init__(self, store: Store, catch_up: Callable[[], None]) -> None:
        self._store, self._catch_up = store, catch_up
        self._listeners: list[tuple[Callable[[], bool], Callable[[int, int], None]]] = []
        self._hands: dict[tuple[int, str], _HeldOut] = {}
        store.events.on(Reached, self._reached)
        self._words: dict[int, Paired] = {}  # by row: its latest, while it is in a pair
        store.events.on(Paired, self._paired)
        store.events.on(Left, self._left)

    def listen(self, is_wanted: Callable[[], bool], touched: Callable[[int, int], None]) -> None:
        """Call `touched(row, other)` once for each contact, whoever owns the two. Unwanted, it is not looked for."""
        self._listeners.append((is_wanted, touched))

    def _reached(self, row: int, event: Reached) -> None:
        key = row, event.hand
        if event.target is None or event.manner != "touch":
            self._hands.pop(key, None)
        elif key in self._hands:
            self._hands[key].event = event
        elif any(is_wanted() for is_wanted, _ in self._listeners):
            self._hands[key] = _HeldOut(event)
            self._look_later(key, _ARRIVING)

    def _paired(self, row: int, event: Paired) -> None:
        """A pair is one touch for each who has a hand in it, when that first lands."""
        if event.channel:
            self._words[row] = event
        store, pair = self._store, self._store.library.pairs.get(event.pair)
        contacts = pair.contacts if pair and event.status == "playing" else ()
        times = [each.start for each in contacts if (each.lead if event.leads else each.partner).endswith("hand")]

        def land() -> None:
            answer = self._words.get(other := store.rows.get(event.target, -1))
            if (
                self._words.get(row) is event
                and answer
                and (answer.status, answer.target) == ("playing", store.ids[row])
            ):
                for _, touched in self._listeners:
                    touched(row, other)

        if times and (time := event.time + LEAD_IN + min(times)) >= store.clock.now:
            store.clock.at(time, land)

    def _left(self, row: int, event: Left) -> None:
        self._words.pop(row, None)
        for hand in ("left", "right"):
            self._hands.pop((row, hand), None)

    def _look_later(self, key: tuple[int, str], seconds: float) -> None:
        hand = self._hands[key]
        self._store.clock.at(self._store.clock.now + seconds, lambda: self._look(key, hand))

    def _look(self, key: tuple[int, str], hand: _HeldOut) -> None:
        if self._hands.get(key) is not hand:
            return
        row, store = key[0], self._store
        known = {id for side in ("left", "right") if (held := self._hands.get((row, side))) for id in held.on}
        hand.on = {store.ids[other] for other in self._under(row, hand)}
        self._look_later(key, _INTERVAL)
        for other in sorted(store.rows[id] for id in hand.on - known):
            for _, touched in self._listeners:
                touched(row, other)

    def _under(self, row: int, hand: _HeldOut) -> list[int]:
        self._catch_up()
        store, places, target = self._store, self._store.places.arrays, hand.event.target
        if isinstance(target, str):
            other = store.rows.get(target, row)
            reach = _ARM * (1.2 if target in hand.on else 1.0)  # or one who sways at arm's length is touched anew
            is_near = math.dist(places.position[row], places.position[other]) <= reach
            return [other] if other != row and places.is_avatar[other] and is_near else []
        if math.dist(target[::2], places.position[row, ::2]) > _ARM:
            return []
        rows = store.avatar_rows
        offsets = np.subtract(target, places.position[rows])
        gaps = np.hypot(offsets[:, 0], offsets[:, 2])
        near = (
            (gaps <= _ARM) & (offsets[:, 1] >= 0) & (offsets[:, 1] <= places.focus_height[rows] + 0.2) & (rows != row)
        )
        found = zip(rows[near].tolist(), gaps[near].tolist(), strict=True)
        return [other for other, gap in found if gap <= _GIRTH or self._clasps(other, target)]

    def _clasps(self, row: int, point: tuple[float, float, float]) -> bool:
        targets = (held.event.target for side in ("left", "right") if (held := self._hands.get((row, side))))
        return any(not isinstance(target, str) and math.dist(target, point) <= _CLASP for target in targets)
