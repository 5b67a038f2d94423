"""Each item's own state, which its owner changes, and the sounds that items make."""

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from altiverse.events import ItemAdded, ItemChanged, Left, Point, Sounded
from altiverse.items.item import Item
from altiverse.library.item_logic import ItemLogic, SoundFile
from altiverse.state.store import Store

_NO_LOGIC = ItemLogic()
_MOST_SOUNDS = 16


class Noise(NamedTuple):
    """A sound that plays once. It outlasts an item that is used up."""

    item: str
    sound: SoundFile
    position: Point
    began: float


class ItemStates:
    def __init__(self, store: Store, items: Mapping[int, Item]) -> None:
        self._store, self._items = store, items
        self.noises: deque[Noise] = deque(maxlen=_MOST_SOUNDS)
        self.looping: dict[Item, float] = {}  # those whose own `sound` is playing, and since when
        store.events.on(ItemChanged, self._take_in)
        store.events.on(ItemAdded, lambda row, event: self._listen(row, event.time))
        store.events.on(Sounded, self._sounded)
        store.events.on(Left, self._left)

    def logic(self, item: Item) -> ItemLogic:
        return self._store.library.item_logic.get(item.kind, _NO_LOGIC)

    def values(self, item: Item) -> dict[str, float]:
        return {
            name: min(max(item._changed.get(name, variable.initial), variable.range[0]), variable.range[1])
            for name, variable in self.logic(item).state.items()
        }

    def change(self, item: Item, values: Mapping[str, float]) -> None:
        """Each stops at the ends of its range."""
        declared, changed = self.logic(item).state, dict[str, float]()
        for name, value in (self.values(item) | dict(values)).items():
            if variable := declared.get(name):
                value = round(min(max(float(value), variable.range[0]), variable.range[1]), 6)
                changed |= {name: value} if value != variable.initial else {}
        if changed != item._changed:
            self._store.events.issue(item.row, ItemChanged(item.id, changed))

    def reload(self) -> None:
        for row in self._items:
            self._listen(row, self._store.clock.now)

    def _take_in(self, row: int, event: ItemChanged) -> None:
        if item := self._items.get(row):
            item._changed = dict(event.state)
            self._listen(row, event.time)

    def _listen(self, row: int, time: float) -> None:
        if (item := self._items.get(row)) is None:
            return
        loop, logic = item.definition.loop, self.logic(item)
        if loop and loop.file in logic.sounds and logic.holds(loop.when, self.values(item)):
            self.looping.setdefault(item, time)
        else:
            self.looping.pop(item, None)

    def _sounded(self, row: int, event: Sounded) -> None:
        if (item := self._items.get(row)) and (sound := self.logic(item).sounds.get(event.sound)):
            x, y, z = self._store.places.arrays.position[row].tolist()
            self.noises.append(Noise(item.id, sound, (x, y, z), event.time))

    def _left(self, row: int, event: Left) -> None:
        if item := self._items.get(row):
            self.looping.pop(item, None)
