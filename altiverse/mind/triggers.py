"""Runs the triggers of the items that we own, and has our avatars react to anyone's."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from altiverse.body.cast import Cast
from altiverse.events import GesturePlayed, Grabbed, InductionAsked, Left, Released, Target, Triggered, Used, quantise
from altiverse.items.item import Hook, Item
from altiverse.items.zones import Zones, find_crossings
from altiverse.library.items import Induce, Trigger
from skeleton.humanoid import Doubles, Flags, Ints

if TYPE_CHECKING:
    from altiverse.mind.mind import Mind

_BY_PLACE = ("enter", "leave", "look")
_Stay = tuple[str, str, float, str]  # item, occasion, radius and avatar


class _Inside(NamedTuple):
    zones: Flags  # (rows, zones)


class Triggers:
    def __init__(self, cast: Cast, mind: "Mind", remove: Callable[[Any], None]) -> None:
        self._cast, self._mind, self._remove = cast, mind, remove
        self._revision = -1
        self._hooks: list[Hook] = []  # those that have a zone
        self._zones = self._zones_of([])
        self._inside = cast.table(lambda rows: _Inside(np.zeros((rows, len(self._hooks)), np.bool_)))
        self._found = np.zeros((0, 2), np.int32)
        self._cooling: set[tuple[str, int, str]] = set()  # item, trigger and avatar
        self._stays: dict[_Stay, object] = {}
        self._gifts: set[str] = set()  # items on their way from one hand to another
        cast.on(Used, lambda row, event: self._happened(row, event.item, "use"))
        cast.on(Grabbed, self._grabbed)
        cast.on(Released, self._released)
        cast.on(Left, self._left)

    def tick(self, rows: Ints, gaze: Doubles) -> None:
        if self._revision != self._mind.props.revision:
            self._rewire()
        if not self._hooks:
            return
        if len(self._found) < len(rows) * len(self._hooks):
            self._found = np.zeros((2 * len(rows) * len(self._hooks), 2), np.int32)
        places, inside = self._cast.places.arrays, self._inside.arrays.zones
        moving = places.position, places.velocity, places.heading, places.focus_height
        count = find_crossings(rows, self._zones, *moving, gaze, inside, self._found)
        for row, zone in self._found[:count].tolist():
            hook = self._hooks[zone]
            self._stays.pop(self._stay(hook, row), None)
            if inside[row, zone] != (hook.on == "leave"):
                self._fire(hook, row)
                self._begin_stay(hook, row)

    @staticmethod
    def _zones_of(hooks: list[Hook]) -> Zones:
        return Zones(
            np.array([hook.item.row for hook in hooks], np.int32),
            np.array([hook.radius for hook in hooks], np.float64),
            np.array([hook.on == "look" for hook in hooks], np.bool_),
        )

    def _rewire(self) -> None:
        """Lay the zones out again, remembering who is inside which."""
        self._revision = self._mind.props.revision
        before = {(hook.item, hook.on, hook.radius): zone for zone, hook in enumerate(self._hooks)}
        items = self._mind.props.items.values()
        self._hooks = [hook for item in items for hook in item.hooks() if hook.on in _BY_PLACE]
        self._zones = self._zones_of(self._hooks)
        old = self._inside.restart(self._cast.capacity).zones
        for zone, hook in enumerate(self._hooks):
            if (earlier := before.get((hook.item, hook.on, hook.radius))) is not None:
                self._inside.arrays.zones[:, zone] = old[:, earlier]

    def reload(self) -> None:
        """Whoever is inside a zone that is still there gets its new triggers' repeats, and nobody the old ones'."""
        self._rewire()
        self._stays = {}
        for row, zone in np.argwhere(self._inside.arrays.zones).tolist():
            self._begin_stay(self._hooks[zone], row)

    def _stay(self, hook: Hook, row: int) -> _Stay:
        return hook.item.id, hook.on, hook.radius, self._cast.ids[row]

    def _begin_stay(self, hook: Hook, row: int) -> None:
        stay = self._stay(hook, row)
        for trigger in hook.triggers:
            if trigger.repeat and hook.on != "leave":
                self._repeat(hook, trigger, stay, self._stays.setdefault(stay, object()))

    def _repeat(self, hook: Hook, trigger: Trigger, stay: _Stay, visit: object) -> None:
        def again() -> None:
            if self._stays.get(stay) is visit:
                self._apply(hook.item, trigger, self._cast.rows[stay[3]])
                self._repeat(hook, trigger, stay, visit)

        self._cast.at(self._cast.now + max(trigger.repeat, 0.1), again)

    def _grabbed(self, row: int, event: Grabbed) -> None:
        self._happened(row, event.item, "give" if event.item in self._gifts else "pick_up")
        self._gifts.discard(event.item)

    def _released(self, row: int, event: Released) -> None:
        if event.receiver and event.item in self._cast.rows:
            self._gifts.add(event.item)

    def _left(self, row: int, event: Left) -> None:
        id = self._cast.ids[row]
        self._gifts.discard(id)
        self._stays = {stay: visit for stay, visit in self._stays.items() if id not in (stay[0], stay[3])}

    def _happened(self, row: int, id: str | None, occasion: str) -> None:
        item = self._mind.props.items.get(self._cast.rows.get(id or "", -1))
        for hook in item.hooks() if item and self._cast.places.arrays.is_avatar[row] else ():
            if hook.on == occasion:
                self._fire(hook, row)

    def _fire(self, hook: Hook, row: int) -> None:
        item = hook.item
        applied = [self._apply(item, trigger, row) for trigger in hook.triggers]
        if not item.remote and (hook.handlers or any(applied)):
            giver = item.giver.id if item.giver else None
            event = Triggered(item.id, hook.on, giver, time=self._cast.now)
            self._mind.bus.post(self._mind.handle_of(self._cast.ids[row]), event, tuple(hook.handlers))

    def _apply(self, item: Item, trigger: Trigger, row: int) -> bool:
        cast, mind = self._cast, self._mind
        key = item.id, id(trigger), cast.ids[row]
        if key in self._cooling:
            return False
        if trigger.cooldown:
            self._cooling.add(key)
            cast.at(cast.now + trigger.cooldown, lambda: self._cooling.discard(key))
        if (induce := trigger.induce) and not item.remote:
            mind.move()  # a repeat falls between ticks
            offset = cast.places.arrays.position[row] - cast.places.arrays.position[item.row]
            far = min(math.hypot(offset[0], offset[2]) / max(trigger.radius, 1e-6), 1.0)
            level = quantise(induce.level * (1 - trigger.falloff * far))
            target = self._target(induce, item, row)
            asked = InductionAsked(induce.mood, level, induce.hold, induce.decay, item.id, target, dict(induce.set))
            mind.inductions.induce(row, asked)
        if not cast.places.arrays.remote[row]:  # the item's owner cannot play a gesture on another's avatar
            if trigger.gesture and cast.library.can_play(trigger.gesture):  # an item outlives its file
                mind.takes.play(row, GesturePlayed(trigger.gesture, target=item.id))
            if trigger.send:
                mind.agent.send(row, trigger.send)
        if trigger.consume and not item.remote:
            cast.at(cast.now, lambda: None if item.removed else self._remove(item))
        return True

    def _target(self, induce: Induce, item: Item, row: int) -> Target:
        if induce.target == "item":
            return item.id
        if induce.target == "giver" and item.giver and not item.giver.removed and item.giver.row != row:
            return item.giver.id
        return None if induce.target == "none" else self._cast.ids.get(int(self._cast.company.arrays.nearest[row]))
