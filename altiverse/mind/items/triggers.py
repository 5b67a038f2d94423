"""Runs the triggers of the items that we own, and has our avatars react to anyone's."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from altiverse.events import GesturePlayed, Grabbed, InductionAsked, Left, Released, Target, Triggered, Used, quantise
from altiverse.items.item import Hook, Item
from altiverse.items.zones import Zones, find_crossings
from altiverse.library.schema.items import Induce, Trigger
from altiverse.mind.behaviour.agent import Agent
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.mood.characters import Characters
from altiverse.mind.mood.handovers import HandOvers
from altiverse.mind.mood.inductions import Effect, Inductions
from altiverse.mind.noticing.memory import Memory
from altiverse.state.bus import Bus
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Flags, Ints

_BY_PLACE = ("enter", "leave", "look")
_BY_HAND = ("pick_up", "give")
_NOTICEABLE = 0.02  # a smaller change of level with distance is not worth an event
_Stay = tuple[str, str, float, str]  # item, occasion, radius and avatar


class _Inside(NamedTuple):
    zones: Flags  # (rows, zones)


@dataclass(eq=False)
class _Influence:
    """The last induction of one mood by one item on one avatar. The next takes its place."""

    trigger: Trigger
    effect: Effect
    target: Target
    level: float  # before any decay
    peak: float
    release: float | None = None  # when its hold ends; None until it is seen to be active
    earlier: Effect | None = None  # the one that it adjusts, which a remote player may have shaken off meanwhile


class Triggers:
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
        bus: Bus,
        handle_of: Callable[[str], Any],
        remove: Callable[[Any], None],
    ) -> None:
        self._store, self._placement, self._characters, self._inductions = store, placement, characters, inductions
        self._gestures, self._handovers, self._agent = gestures, handovers, agent
        self._bus, self._handle_of, self._remove = bus, handle_of, remove
        self._memory = memory
        self._revision = -1
        self._suspended = False
        self._hooks: list[Hook] = []  # those that have a zone
        self._graded: list[int] = []  # the zones within which a level depends on the distance
        self._zones = self._zones_of([])
        self._inside = store.table(lambda rows: _Inside(np.zeros((rows, len(self._hooks)), np.bool_)))
        self._found = np.zeros((0, 2), np.int32)
        self._cooling: set[tuple[str, int, str]] = set()  # item, trigger and avatar
        self._stays: dict[_Stay, object] = {}
        self._influences: dict[tuple[str, str, str], _Influence] = {}  # by item, avatar and mood
        self._keys: dict[str, set[tuple[Any, str]]] = {}  # by id: its stays' and influences' keys, and with whom
        self._held: dict[str, str] = {}  # items, and the occasion by which each came into the hand
        self._gifts: set[str] = set()  # items on their way from one hand to another
        store.events.on(Used, lambda row, event: self._happened(row, event.item, "use"))
        store.events.on(Grabbed, self._grabbed)
        store.events.on(Released, self._released)
        store.events.on(Left, self._left)

    def tick(self, rows: Ints, gaze: Doubles) -> None:
        if self._revision != self._placement.revision:
            self._rewire()
        if not self._hooks:
            return
        if len(self._found) < len(rows) * len(self._hooks):
            self._found = np.zeros((2 * len(rows) * len(self._hooks), 2), np.int32)
        places, inside = self._store.places.arrays, self._inside.arrays.zones
        moving = places.position, places.velocity, places.heading, places.focus_height
        count = find_crossings(rows, self._zones, *moving, gaze, inside, self._found)
        for row, zone in self._found[:count].tolist():
            hook = self._hooks[zone]
            self._stays.pop(self._stay(hook, row), None)
            if inside[row, zone] != (hook.on == "leave"):
                self._fire(hook, row)
                self._begin_stay(hook, row)
        for zone in self._graded:
            hook = self._hooks[zone]
            for row in rows[inside[rows, zone]].tolist():
                for trigger in hook.triggers:
                    self._follow(hook.item, trigger, row)

    @contextlib.contextmanager
    def suspended(self, gaze: Callable[[], Doubles]) -> Iterator[None]:
        """Where our avatars are put meanwhile, and what they are handed, sets nothing off. Repeats carry on."""
        self._suspended = True
        try:
            yield
            self._influences = {key: each for key, each in self._influences.items() if not each.effect.done}
            self._placement.expire()
            self._placement.catch_up()
            rows = np.array(sorted(self._characters.personalities), np.int32)
            self.tick(rows, gaze())
        finally:
            self._suspended = False

    def was_given(self, item: Item) -> bool:
        return self._held.get(item.id) == "give"

    def expect_gift(self, item: Item) -> None:
        self._gifts.add(item.id)

    @staticmethod
    def _zones_of(hooks: list[Hook]) -> Zones:
        return Zones(
            np.array([hook.item.row for hook in hooks], np.int32),
            np.array([hook.radius for hook in hooks], np.float64),
            np.array([hook.on == "look" for hook in hooks], np.bool_),
        )

    def _rewire(self) -> None:
        """Lay the zones out again, remembering who is inside which."""
        self._revision = self._placement.revision
        before = {(hook.item, hook.on, hook.radius): zone for zone, hook in enumerate(self._hooks)}
        items = self._placement.items.values()
        self._hooks = [hook for item in items for hook in item.hooks() if hook.on in _BY_PLACE]
        self._graded = [
            zone
            for zone, hook in enumerate(self._hooks)
            if hook.on != "leave" and any(trigger.falloff for trigger in hook.triggers)
        ]
        self._zones = self._zones_of(self._hooks)
        old = self._inside.restart(self._store.capacity).zones
        for zone, hook in enumerate(self._hooks):
            if (earlier := before.get((hook.item, hook.on, hook.radius))) is not None:
                self._inside.arrays.zones[:, zone] = old[:, earlier]

    def reload(self) -> None:
        """Whoever is inside a zone or holds an item gets its new triggers' repeats, and nobody the old ones'."""
        self._rewire()
        self._stays = {}
        for row, zone in np.argwhere(self._inside.arrays.zones).tolist():
            self._begin_stay(self._hooks[zone], row)
        for item in self._placement.items.values():
            for hook in item.hooks() if item.holder else ():
                if hook.on == self._held.get(item.id):
                    self._begin_stay(hook, item.holder.row)

    def _stay(self, hook: Hook, row: int) -> _Stay:
        return hook.item.id, hook.on, hook.radius, self._store.ids[row]

    def _begin_stay(self, hook: Hook, row: int) -> None:
        stay = self._stay(hook, row)
        for trigger in hook.triggers:
            if trigger.repeat and hook.on not in ("leave", "use"):
                self._note(stay, stay[0], stay[3])
                self._repeat(hook, trigger, stay, self._stays.setdefault(stay, object()))

    def _repeat(self, hook: Hook, trigger: Trigger, stay: _Stay, visit: object) -> None:
        def again() -> None:
            holder = hook.item.holder
            if self._stays.get(stay) is visit and (hook.on in _BY_PLACE or (holder and holder.id == stay[3])):
                self._apply(hook.item, trigger, self._store.rows[stay[3]], again=True)
                self._repeat(hook, trigger, stay, visit)

        self._store.clock.at(self._store.clock.now + max(trigger.repeat, 0.1), again)

    def _grabbed(self, row: int, event: Grabbed) -> None:
        occasion = self._held[event.item] = "give" if event.item in self._gifts else "pick_up"
        for stay in [s for s in self._stays if (s[0], s[3]) == (event.item, self._store.ids[row]) and s[1] in _BY_HAND]:
            del self._stays[stay]
        self._happened(row, event.item, occasion)
        self._gifts.discard(event.item)

    def _released(self, row: int, event: Released) -> None:
        if event.receiver and event.item in self._store.rows:
            self._gifts.add(event.item)

    def _left(self, row: int, event: Left) -> None:
        id = self._store.ids[row]
        self._gifts.discard(id)
        self._held.pop(id, None)
        for key, other in self._keys.pop(id, ()):
            self._keys[other].discard((key, id))
            self._influences.pop(key, None)
            self._stays.pop(key, None)

    def _note(self, key: object, item: str, avatar: str) -> None:
        self._keys.setdefault(item, set()).add((key, avatar))
        self._keys.setdefault(avatar, set()).add((key, item))

    def _happened(self, row: int, id: str | None, occasion: str) -> None:
        item = self._placement.items.get(self._store.rows.get(id or "", -1))
        for hook in item.hooks() if item and self._store.places.arrays.is_avatar[row] else ():
            if hook.on == occasion:
                self._fire(hook, row)
                self._begin_stay(hook, row)

    def _fire(self, hook: Hook, row: int) -> None:
        if self._suspended:
            return
        item = hook.item
        applied = [self._apply(item, trigger, row) for trigger in hook.triggers]
        if not item.remote and (hook.handlers or any(applied)):
            giver = item.giver.id if item.giver else None
            event = Triggered(item.id, hook.on, giver, time=self._store.clock.now)
            self._bus.post(self._handle_of(self._store.ids[row]), event, tuple(hook.handlers))

    def _apply(self, item: Item, trigger: Trigger, row: int, again: bool = False) -> bool:
        store = self._store
        key = item.id, id(trigger), store.ids[row]
        if key in self._cooling:
            return False
        if trigger.cooldown:
            self._cooling.add(key)
            store.clock.at(store.clock.now + trigger.cooldown, lambda: self._cooling.discard(key))
        if (induce := trigger.induce) and not item.remote:
            self._placement.catch_up()  # a repeat falls between ticks
            level, standing = self._level(item, trigger, row), self._influences.get((item.id, key[2], induce.mood))
            # A repeat leaves alone what another of the item's triggers has done more strongly.
            if not (again and standing and standing.trigger != trigger and standing.effect.level > level):
                target = self._target(induce, item, row)
                effect = self._induce(item, induce, row, level, induce.hold, target)
                self._influences[item.id, key[2], induce.mood] = _Influence(trigger, effect, target, level, level)
                self._note((item.id, key[2], induce.mood), item.id, key[2])
        # The item's owner cannot play a gesture on another's avatar.
        if (
            (trigger.gesture or trigger.send or trigger.add)
            and row in self._characters.personalities
            and self._inductions.heeds(row, item)
        ):
            if trigger.gesture and store.library.can_play(trigger.gesture):  # an item outlives its file
                self._handovers.attribute(
                    self._gestures.play(row, GesturePlayed(trigger.gesture, target=item.id)), (item,)
                )
            for name in filter(store.library.memories.__contains__, trigger.add):
                person = item.giver.id if item.giver and item.giver.id != key[2] else None
                self._memory.add(row, name, trigger.add[name], person)
            if trigger.send:
                self._agent.send(row, trigger.send, causes=(item,))
        if trigger.consume and not item.remote:
            store.clock.at(store.clock.now, lambda: None if item.removed else self._remove(item))
        return True

    def _level(self, item: Item, trigger: Trigger, row: int) -> float:
        assert trigger.induce is not None
        offset = self._store.places.arrays.position[row] - self._store.places.arrays.position[item.row]
        far = 0.0 if trigger.on in _BY_HAND else min(math.hypot(offset[0], offset[2]) / max(trigger.radius, 1e-6), 1.0)
        return quantise(trigger.induce.level * (1 - trigger.falloff * far))

    def _induce(self, item: Item, induce: Induce, row: int, level: float, hold: float, target: Target) -> Effect:
        asked = InductionAsked(induce.mood, level, hold, induce.decay, item.id, target, dict(induce.set))
        return self._inductions.induce(row, asked)

    def _follow(self, item: Item, trigger: Trigger, row: int) -> None:
        """Keep a level in step with the distance. What the player has refused or shaken off stays off."""
        induce, avatar, now = trigger.induce, self._store.ids[row], self._store.clock.now
        influence = induce and self._influences.get((item.id, avatar, induce.mood))
        if not (induce and influence and trigger.falloff and influence.trigger == trigger) or item.removed:
            return
        if influence.earlier and influence.earlier.status == "shaken_off":
            influence.effect.cancel()
        status, level = influence.effect.status, self._level(item, trigger, row)
        if status == "active" and influence.release is None:
            influence.release = now + induce.hold
        if status not in ("active", "ended") or abs(level - influence.level) < _NOTICEABLE:
            return
        if level > influence.peak and (status == "active" or (item.id, id(trigger), avatar) not in self._cooling):
            influence.peak, influence.release = level, now + induce.hold  # nearer than ever: the hold starts afresh
        elif status == "ended":
            return
        left = (influence.release or now) - now
        faded = quantise(level * math.exp2(min(left, 0.0) / max(induce.decay, 1e-6)))
        target = (
            None if isinstance(influence.target, str) and influence.target not in self._store.rows else influence.target
        )
        influence.level, influence.earlier = level, influence.effect
        influence.effect = self._induce(item, induce, row, faded, round(max(left, 0.0), 3), target)

    def _target(self, induce: Induce, item: Item, row: int) -> Target:
        if induce.target == "item":
            return item.id
        if induce.target == "giver" and item.giver and not item.giver.removed and item.giver.row != row:
            return item.giver.id
        return None if induce.target == "none" else self._store.ids.get(int(self._store.nearby.arrays.nearest[row]))
