"""Finds who touches an item: with a hand, or by touching whoever has it, or by being touched by them."""

import math
from collections.abc import Callable

from altiverse.events import Left, Reached
from altiverse.items.item import Item
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.noticing.touches import Touches
from altiverse.state.store import Store

_ARRIVING, _INTERVAL = 0.5, 0.25  # seconds: for the hand to get there, and between looks while it is held out
_SAME_TOUCH = 1.5  # seconds, so that to reach for a thing and then take it is one touch
_ARM, _PALM = 1.2, 0.15  # metres: from the feet to what can be touched, and from the wrist


class ItemContacts:
    def __init__(
        self, store: Store, placement: ItemPlacement, touches: Touches, touched: Callable[[Item, int], None]
    ) -> None:
        self._store, self._placement, self._touched = store, placement, touched
        self._revision = -1
        self._sensitive: dict[Item, None] = {}  # those that have something to do on a touch
        self._hands: dict[tuple[int, str], Reached] = {}
        self._watches: dict[tuple[int, str], object] = {}  # by hand, the look that is due
        self._recent: set[tuple[str, str]] = set()  # item and avatar
        touches.listen(lambda: bool(self._items()), self._met)
        store.events.on(Reached, self._reached)
        store.events.on(Left, self._left)

    def touch(self, item: Item, row: int) -> None:
        key, clock = (item.id, self._store.ids[row]), self._store.clock
        if item in self._items() and key not in self._recent:
            self._recent.add(key)
            clock.at(clock.now + _SAME_TOUCH, lambda: self._recent.discard(key))
            self._touched(item, row)

    def _items(self) -> dict[Item, None]:
        if self._revision != self._placement.revision:
            self._revision, items = self._placement.revision, self._placement.items.values()
            self._sensitive = {item: None for item in items if any(hook.on == "touch" for hook in item.hooks())}
        return self._sensitive

    def _met(self, row: int, other: int) -> None:
        for bearer, person in ((row, other), (other, row)):
            for item in (*self._placement.held_by(bearer), *self._placement.worn_by(bearer)):
                self.touch(item, person)

    def _reached(self, row: int, event: Reached) -> None:
        key = row, event.hand
        if event.target is None or event.manner != "touch":
            self._hands.pop(key, None)
        elif key in self._hands:
            self._hands[key] = event
        elif self._items():
            self._hands[key] = event
            self._watch(key, _ARRIVING, [])

    def _watch(self, key: tuple[int, str], seconds: float, known: list[Item]) -> None:
        def look() -> None:
            if key in self._hands and self._watches.get(key) is look:
                under = [item for item in self._items() if self._is_under(item, key[0], self._hands[key])]
                self._watch(key, _INTERVAL, under)
                for item in under:
                    if item not in known:
                        self.touch(item, key[0])

        self._watches[key] = look
        self._store.clock.at(self._store.clock.now + seconds, look)

    def _is_under(self, item: Item, row: int, hand: Reached) -> bool:
        if item.holder is not None:
            return False
        self._placement.catch_up()
        position, (width, height, depth) = self._store.places.arrays.position, item.definition.size
        base, radius = position[item.row], max(width, depth) / 2
        if math.dist(position[row, ::2], base[::2]) > _ARM + radius:
            return False
        if isinstance(hand.target, str):
            return bool(hand.target == item.id)
        above = hand.target[1] - base[1]
        return math.dist(hand.target[::2], base[::2]) <= radius + _PALM and bool(-_PALM <= above <= height + _PALM)

    def _left(self, row: int, event: Left) -> None:
        for hand in ("left", "right"):
            self._hands.pop((row, hand), None)
            self._watches.pop((row, hand), None)
