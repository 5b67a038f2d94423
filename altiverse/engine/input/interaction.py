"""What a player could do, with one key, to whatever is near."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from altiverse.actors.perception import is_walled_off

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.engine.stage import Stage
    from altiverse.items.item import Item

REACH = 1.7  # metres within which an item or a person is offered
_BELOW, _ABOVE = 1.5, 2.3  # and metres from the feet, beyond which it is on another storey
_RIGHT_AHEAD = 0.85
_PORTABLE_LEAD = 0.5  # what can be carried counts as this much nearer: the drink on the bar before the stool at it


class Interaction(NamedTuple):
    label: str  # "Pick up the cup"
    take: Callable[[], object]


def best_interaction(stage: "Stage", avatar: "Avatar") -> Interaction | None:
    """Using what is held; or else standing up; or else the nearest item, with those in front preferred.

    A door, a seat or another fixture right ahead comes first, so that a drink in the hand keeps no one from it.
    """
    resting = avatar.stance in ("sit", "lie")
    for item in avatar.holding:
        if _is_usable(item):
            ahead = [] if resting else _near(stage, avatar, avatars=False, reach=_RIGHT_AHEAD)
            verb = "Put on" if item.definition.wear and not item.definition.use else "Use"
            fixed = [thing for thing in ahead if not thing.definition.portable]
            return _first_offer(stage, avatar, fixed) or Interaction(
                f"{verb} the {_noun(item)}", partial(avatar.use, item)
            )
    if resting:
        return Interaction("Stand up", partial(setattr, avatar, "stance", "stand"))
    return _first_offer(stage, avatar, _near(stage, avatar, avatars=False))


def _first_offer(stage: "Stage", avatar: "Avatar", items: list["Item"]) -> Interaction | None:
    offers = (_offer(stage, avatar, item) for item in items)
    return next((offer for offer in offers if offer is not None), None)


def give_or_drop(stage: "Stage", avatar: "Avatar") -> Interaction | None:
    """Giving what is held to whoever stands in front, or else putting it down, or else taking something off."""
    if not (held := avatar.holding):
        worn = avatar.wearing
        return Interaction(f"Take off the {_noun(worn[-1])}", partial(avatar.take_off, worn[-1])) if worn else None
    for other in (other for other in _near(stage, avatar, avatars=True) if other.visible):
        name = stage.world.label(other)
        return Interaction(f"Give the {_noun(held[0])} to {name}", partial(avatar.give, held[0], other))
    return Interaction(f"Put down the {_noun(held[0])}", partial(avatar.drop, held[0]))


def _offer(stage: "Stage", avatar: "Avatar", item: "Item") -> Interaction | None:
    kind = item.definition
    if item.holder is not None:
        return None
    if kind.portable:
        return Interaction(f"Pick up the {_noun(item)}", partial(avatar.pick_up, item))
    if kind.handles.all_seats:
        is_full = isinstance(stage.world.mind.seats.choose(avatar.row, item), str)
        return None if is_full else Interaction(f"Sit on the {_noun(item)}", partial(avatar.sit, item))
    if kind.swing:
        return Interaction(f"{'Close' if item.open else 'Open'} the {_noun(item)}", partial(avatar.use, item))
    return Interaction(f"Use the {_noun(item)}", partial(avatar.use, item)) if _is_usable(item) else None


def _is_usable(item: "Item") -> bool:
    return bool(item.definition.use or item.definition.wear) or any(hook.on == "use" for hook in item.hooks())


def _noun(item: "Item") -> str:
    return item.kind.replace("_", " ")


def _near(stage: "Stage", thing: "Avatar | Item", avatars: bool, reach: float = REACH) -> list[Any]:
    """The avatars or the items within reach of `thing`, the best first: what lies behind it counts as further."""
    store = stage.world.store
    places = store.places.arrays
    offsets = (places.position - places.position[thing.row])[:, [0, 2]]
    turn = math.radians(thing.heading)
    scores = np.linalg.norm(offsets, axis=1) * 1.4 - offsets @ (math.sin(turn), math.cos(turn)) * 0.4
    rise = places.position[:, 1] - places.position[thing.row, 1]
    rows = np.flatnonzero((scores < reach) & (places.is_avatar == avatars) & (rise > -_BELOW) & (rise < _ABOVE))
    ids = (store.ids.get(row) for row in rows.tolist() if row != thing.row)
    near: list[Any] = [stage.world.roster.handles[id] for id in ids if id is not None]
    x, y, z = places.position[thing.row].tolist()
    eyes = x, y + float(places.focus_height[thing.row]), z
    near = [it for it in near if not is_walled_off(stage.world, eyes, it)]
    return sorted(near, key=lambda it: scores[it.row] - _PORTABLE_LEAD * (not avatars and it.definition.portable))
