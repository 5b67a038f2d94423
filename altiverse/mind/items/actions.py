"""All that a trigger does but induce a mood: to an avatar of ours, and to an item of ours."""

from collections.abc import Callable
from typing import Any

from altiverse.events import GesturePlayed, Sounded
from altiverse.items.item import Item
from altiverse.library.item_logic import HOLDS
from altiverse.library.schema.items import Trigger
from altiverse.mind.behaviour.agent import Agent
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.mood.characters import Characters
from altiverse.mind.mood.handovers import HandOvers
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.noticing.memory import Memory
from altiverse.state.store import Store


class TriggerActions:
    def __init__(
        self,
        store: Store,
        placement: ItemPlacement,
        characters: Characters,
        inductions: Inductions,
        gestures: GestureControl,
        handovers: HandOvers,
        agent: Agent,
        memory: Memory,
        remove: Callable[[Any], None],
    ) -> None:
        self._store, self._placement, self._characters, self._inductions = store, placement, characters, inductions
        self._gestures, self._handovers, self._agent, self._memory = gestures, handovers, agent, memory
        self._remove = remove

    def on_avatar(self, item: Item, trigger: Trigger, row: int, other: str | None) -> None:
        """`other` is whom the item came from."""
        store, me = self._store, self._store.ids[row]
        if not (trigger.gesture or trigger.send or trigger.add or trigger.wear) or not self._inductions.heeds(
            row, item
        ):
            return
        if trigger.gesture and store.library.can_play(trigger.gesture):  # an item outlives its file
            self._handovers.attribute(self._gestures.play(row, GesturePlayed(trigger.gesture, target=item.id)), (item,))
        for name, amount in trigger.add.items():
            if name in store.library.memories and name not in item.definition.state:
                self._memory.add(row, name, amount, None if other == me else other)
        if trigger.send:
            self._agent.send(row, trigger.send, causes=(item,))
        if trigger.wear:
            store.clock.at(store.clock.now, lambda: self._put_on(item, me))

    def _put_on(self, item: Item, avatar: str) -> None:
        row, wearing = self._store.rows.get(avatar, -1), item.definition.wearing
        is_free = not (item.removed or item.worn) and (item.holder is None or item.holder.id == avatar)
        if wearing and is_free and row in self._characters.personalities:
            self._placement.take(row, item, wearing.bone)

    def on_item(self, item: Item, trigger: Trigger) -> None:
        store, states = self._store, self._placement.states
        if item.definition.state:
            values = states.values(item) | trigger.set
            values |= {name: values[name] + amount for name, amount in trigger.add.items() if name in values}
            if trigger.toggle and trigger.toggle in values:
                values[trigger.toggle] = values[trigger.toggle] < HOLDS
            states.change(item, values)
        if trigger.sound:
            self._placement.catch_up()
            store.events.issue(item.row, Sounded(item.id, trigger.sound))
        if trigger.consume:
            store.clock.at(store.clock.now, lambda: None if item.removed else self._remove(item))
