"""Runs the triggers of the items that we own, and has our avatars react to anyone's."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from altiverse.events import (
    Grabbed,
    InductionAsked,
    Left,
    Released,
    Target,
    Triggered,
    Used,
    quantise,
)
from altiverse.items.item import Hook, Item
from altiverse.items.zones import Zones, find_crossings
from altiverse.library.item_logic import HOLDS
from altiverse.library.schema.items import HANDS, LASTING, Induce, Trigger
from altiverse.mind.items.actions import TriggerActions
from altiverse.mind.items.conditions import TriggerConditions
from altiverse.mind.items.contacts import ItemContacts
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.mood.characters import Characters
from altiverse.mind.mood.inductions import Effect, Inductions
from altiverse.mind.noticing.touches import Touches
from altiverse.state.bus import Bus
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Flags, Ints

_BY_PLACE = ("enter", "leave", "look")
_BY_HAND = ("pick_up", "give")
_AT_ONCE = ("leave", "use", "drop", "touch")
_REVIEW, _LEAST_HOLD = 0.5, 2.0  # seconds: between looks at what is held or worn, and for which its mood is renewed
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
    truth: float = 1.0  # of the trigger's condition
    base: float = 0.0  # the level that it is stacked on


class Triggers:
    def __init__(
        self,
        store: Store,
        placement: ItemPlacement,
        characters: Characters,
        inductions: Inductions,
        actions: TriggerActions,
        conditions: TriggerConditions,
        touches: Touches,
        bus: Bus,
        handle_of: Callable[[str], Any],
    ) -> None:
        self._store, self._placement, self._characters, self._inductions = store, placement, characters, inductions
        self._bus, self._handle_of = bus, handle_of
        self._actions, self._conditions = actions, conditions
        self._contacts = ItemContacts(
            store, placement, touches, lambda item, row: self._happened(row, item.id, "touch")
        )
        self._borne: dict[str, tuple[str, str]] = {}  # by item: who has it, and whether it is held or worn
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
        store.events.on(Used, self._used)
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
                if hook.on in (self._held.get(item.id), "worn" if item.worn else "held"):
                    self._begin_stay(hook, item.holder.row)

    def _stay(self, hook: Hook, row: int) -> _Stay:
        return hook.item.id, hook.on, hook.radius, self._store.ids[row]

    def _begin_stay(self, hook: Hook, row: int, fired: Sequence[bool] = ()) -> None:
        stay = self._stay(hook, row)
        for index, trigger in enumerate(hook.triggers):
            if trigger.repeat and hook.on not in _AT_ONCE:
                self._note(stay, stay[0], stay[3])
                self._repeat(hook, trigger, stay, self._stays.setdefault(stay, object()))
            if hook.on in LASTING and (trigger.induce or trigger.when):
                self._note(stay, stay[0], stay[3])
                has_fired = self._suspended or (
                    fired[index] if fired else self._truth(hook.item, trigger, row) >= HOLDS
                )
                self._sustain(hook.item, trigger, stay, self._stays.setdefault(stay, object()), has_fired)

    def _repeat(self, hook: Hook, trigger: Trigger, stay: _Stay, visit: object) -> None:
        def again() -> None:
            holder = hook.item.holder
            if self._stays.get(stay) is visit and (hook.on in _BY_PLACE or (holder and holder.id == stay[3])):
                row = self._store.rows[stay[3]]
                self._apply(hook.item, trigger, row, self._truth(hook.item, trigger, row), again=True)
                self._repeat(hook, trigger, stay, visit)

        self._store.clock.at(self._store.clock.now + max(trigger.repeat, 0.1), again)

    def _sustain(self, item: Item, trigger: Trigger, stay: _Stay, visit: object, was_true: bool) -> None:
        """While an item is held or worn, fire whenever the condition comes true, and keep the mood up."""

        def review() -> None:
            if self._stays.get(stay) is visit and item.holder and item.holder.id == stay[3]:
                truth = self._truth(item, trigger, row := item.holder.row)
                if not (truth >= HOLDS and not was_true and self._apply(item, trigger, row, truth, again=True)):
                    self._renew(item, trigger, row, truth)
                self._sustain(item, trigger, stay, visit, truth >= HOLDS)

        self._store.clock.at(self._store.clock.now + _REVIEW, review)

    def _renew(self, item: Item, trigger: Trigger, row: int, truth: float) -> None:
        """It is never induced for good, so that it ends by itself whatever becomes of the item."""
        if not (trigger.induce and truth and self._decides(item, trigger, row)):
            return
        last = self._influences.get((item.id, self._store.ids[row], trigger.induce.mood))
        is_own = last is not None and last.trigger == trigger
        base = last.base if last and is_own else 0.0
        level = self._level(item, trigger, row, truth, base)
        if last and is_own and last.effect.status == "active":
            if abs(level - last.level) < _NOTICEABLE and (last.release or 0.0) > self._store.clock.now + 2 * _REVIEW:
                return
        elif last and (last.effect.status not in ("active", "ended") or last.effect.level > level):
            return  # it waits for an answer, was refused or shaken off, or another trigger does more
        if last or (item.id, id(trigger), self._store.ids[row]) not in self._cooling or not trigger.cooldown:
            self._influence(item, trigger, row, truth, base)

    def _review_bearer(self, id: str | None) -> None:
        """Begin and end `held` and `worn`, by who has the item now."""
        if (item := self._placement.items.get(self._store.rows.get(id or "", -1))) is None:
            return
        before, now = self._borne.get(item.id), item.holder and (item.holder.id, "worn" if item.worn else "held")
        if before == now:
            return
        self._borne.pop(item.id, None)
        for hook in item.hooks() if before and before[0] in self._store.rows else ():
            if before and hook.on == before[1]:
                self._let_fade(hook, self._store.rows[before[0]])
        if now:
            self._borne[item.id] = now
            self._happened(item.holder.row, item.id, now[1])

    def _let_fade(self, hook: Hook, row: int) -> None:
        """A mood's `hold` counts from when the item is let go."""
        self._stays.pop(self._stay(hook, row), None)
        for trigger in () if self._suspended else hook.triggers:
            last = trigger.induce and self._influences.get((hook.item.id, self._store.ids[row], trigger.induce.mood))
            is_kept_up = last and last.trigger == trigger and (last.release or 0.0) > self._store.clock.now
            if trigger.induce and last and is_kept_up and last.effect.status == "active":
                target = self._present(last.target)
                last.effect = self._induce(hook.item, trigger, row, last.level, trigger.induce.hold, target)

    def _used(self, row: int, event: Used) -> None:
        if (item := self._placement.items.get(self._store.rows.get(event.item or "", -1))) and item.holder is None:
            self._contacts.touch(item, row)
        self._happened(row, event.item, "use")

    def _grabbed(self, row: int, event: Grabbed) -> None:
        had_it = self._borne.get(event.item, ("",))[0] == self._store.ids[row]
        if event.hand in HANDS and not had_it:  # and not from its head to its hand
            if item := self._placement.items.get(self._store.rows.get(event.item or "", -1)):
                self._contacts.touch(item, row)
            self._picked_up(row, event)
        self._review_bearer(event.item)

    def _picked_up(self, row: int, event: Grabbed) -> None:
        occasion = self._held[event.item] = "give" if event.item in self._gifts else "pick_up"
        for stay in [s for s in self._stays if (s[0], s[3]) == (event.item, self._store.ids[row]) and s[1] in _BY_HAND]:
            del self._stays[stay]
        self._happened(row, event.item, occasion)
        self._gifts.discard(event.item)

    def _released(self, row: int, event: Released) -> None:
        if event.receiver and event.item in self._store.rows:
            self._gifts.add(event.item)
        had_it = self._borne.get(event.item, ("",))[0] == self._store.ids[row]
        self._review_bearer(event.item)
        if had_it and event.item not in self._borne and not event.receiver:
            self._happened(row, event.item, "drop")

    def _left(self, row: int, event: Left) -> None:
        id = self._store.ids[row]
        self._gifts.discard(id)
        self._held.pop(id, None)
        self._borne = {item: bearer for item, bearer in self._borne.items() if id not in (item, bearer[0])}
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
                self._begin_stay(hook, row, self._fire(hook, row))

    def _fire(self, hook: Hook, row: int) -> list[bool]:
        """Returns whose conditions held. All are judged first, so that no trigger depends on what another does."""
        if self._suspended:
            return []
        item = hook.item
        truths = [self._truth(item, trigger, row) for trigger in hook.triggers]
        applied = [self._apply(item, trigger, row, truth) for trigger, truth in zip(hook.triggers, truths, strict=True)]
        if not item.remote and (hook.handlers or any(applied)):
            event = Triggered(item.id, hook.on, self._other(item, hook.on, row), time=self._store.clock.now)
            self._bus.post(self._handle_of(self._store.ids[row]), event, tuple(hook.handlers))
        return [truth >= HOLDS for truth in truths]

    def _truth(self, item: Item, trigger: Trigger, row: int) -> float:
        return quantise(self._conditions.truth(item, trigger, row, self._other(item, trigger.on, row)))

    def _other(self, item: Item, occasion: str, row: int) -> str | None:
        """Whom the item came from: at a touch whoever has it, and otherwise its giver."""
        bearer = item.holder if occasion == "touch" and item.holder and item.holder.row != row else item.giver
        return bearer.id if bearer else None

    def _decides(self, item: Item, trigger: Trigger, row: int) -> bool:
        return row in self._characters.personalities if trigger.is_avatars else not item.remote

    def _apply(self, item: Item, trigger: Trigger, row: int, truth: float, again: bool = False) -> bool:
        store = self._store
        key = item.id, id(trigger), store.ids[row]
        if key in self._cooling or not (truth >= HOLDS or (truth and trigger.induce)):
            return False
        if trigger.cooldown:
            self._cooling.add(key)
            store.clock.at(store.clock.now + trigger.cooldown, lambda: self._cooling.discard(key))
        if (induce := trigger.induce) and self._decides(item, trigger, row):
            self._placement.catch_up()  # a repeat falls between ticks
            alike = (effect for effect in self._inductions.effects(row) if effect.mood == induce.mood)
            base = max((effect.level for effect in alike), default=0.0) if induce.stack else 0.0
            level, last = (
                self._level(item, trigger, row, truth, base),
                self._influences.get((key[0], key[2], induce.mood)),
            )
            # A repeat leaves alone what another of the item's triggers has done more strongly.
            if not (again and last and last.trigger != trigger and last.effect.level > level):
                self._influence(item, trigger, row, truth, base)
        if truth >= HOLDS and row in self._characters.personalities:
            self._actions.on_avatar(item, trigger, row, self._other(item, trigger.on, row))
        if truth >= HOLDS and not item.remote:
            self._actions.on_item(item, trigger)
        return True

    def _level(self, item: Item, trigger: Trigger, row: int, truth: float, base: float) -> float:
        assert trigger.induce is not None
        offset = self._store.places.arrays.position[row] - self._store.places.arrays.position[item.row]
        far = min(math.hypot(offset[0], offset[2]) / max(trigger.radius, 1e-6), 1.0)
        lost = trigger.falloff * far if trigger.on in (*_BY_PLACE, "use") else 0.0
        return quantise(min(base + truth * trigger.induce.level * (1 - lost), 1.0))

    def _influence(self, item: Item, trigger: Trigger, row: int, truth: float, base: float) -> None:
        induce, avatar = trigger.induce, self._store.ids[row]
        assert induce is not None
        level, target = (
            self._level(item, trigger, row, truth, base),
            self._target(induce, self._other(item, trigger.on, row), item, row),
        )
        hold = max(induce.hold, _LEAST_HOLD) if trigger.on in LASTING else induce.hold
        effect = self._induce(item, trigger, row, level, hold, target)
        release, key = self._store.clock.now + hold if trigger.on in LASTING else None, (item.id, avatar, induce.mood)
        self._influences[key] = _Influence(trigger, effect, target, level, level, release, truth=truth, base=base)
        self._note(key, item.id, avatar)

    def _induce(self, item: Item, trigger: Trigger, row: int, level: float, hold: float, target: Target) -> Effect:
        induce = trigger.induce
        assert induce is not None
        asked = InductionAsked(induce.mood, level, hold, induce.decay, item.id, target, dict(induce.set))
        return (
            self._inductions.work_out(row, asked, item) if trigger.is_avatars else self._inductions.induce(row, asked)
        )

    def _present(self, target: Target) -> Target:
        return None if isinstance(target, str) and target not in self._store.rows else target

    def _follow(self, item: Item, trigger: Trigger, row: int) -> None:
        """Keep a level in step with the distance. What the player has refused or shaken off stays off."""
        induce, avatar, now = trigger.induce, self._store.ids[row], self._store.clock.now
        influence = induce and self._influences.get((item.id, avatar, induce.mood))
        if not (induce and influence and trigger.falloff and influence.trigger == trigger) or item.removed:
            return
        if trigger.is_avatars and row not in self._characters.personalities:  # it has been handed over
            return
        if influence.earlier and influence.earlier.status == "shaken_off":
            influence.effect.cancel()
        status, level = influence.effect.status, self._level(item, trigger, row, influence.truth, influence.base)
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
        target = self._present(influence.target)
        influence.level, influence.earlier = level, influence.effect
        influence.effect = self._induce(item, trigger, row, faded, round(max(left, 0.0), 3), target)

    def _target(self, induce: Induce, other: str | None, item: Item, row: int) -> Target:
        if induce.target == "item":
            return item.id
        if induce.target == "giver" and self._store.rows.get(other or "", row) != row:
            return other
        return None if induce.target == "none" else self._store.ids.get(int(self._store.nearby.arrays.nearest[row]))
