"""Gives a gesture what its steps need, so that it can be shown: a partner, an item, or a place."""

from collections.abc import Callable
from typing import Any, NamedTuple

from altiverse.avatar import Avatar
from altiverse.library.catalogue import Catalogue
from altiverse.library.schema.actions import Do, ReachCall
from altiverse.playing import Playing
from altiverse.world import World

_AHEAD = 1.5  # metres from the avatar to what it deals with
_TABLE = 0.46  # the height of the chair on which small things lie


class TaskSet(NamedTuple):
    play: Callable[[], Playing]
    middle: tuple[float, float, float] | None = None  # of the action, if there is more to it than the avatar
    held: bool = False  # it would end at once, so it is held instead


def set_up(world: World, avatar: Avatar, name: str, weight: float = 1.0) -> TaskSet:
    """Adds to `world` ahead of the avatar, who faces +z."""
    catalogue, (x, y, z) = world.library.catalogue, avatar.position
    does = catalogue.does_of(name)
    spots = {spot for do in does for spot in _spots(do)}
    ahead, middle = (x, y, z + _AHEAD), (x, y + 1.0, z + _AHEAD / 2)

    def towards(target: Any) -> TaskSet:
        return TaskSet(lambda: avatar.play(name, weight=weight, target=target), middle)

    if not (spots or any(do.grab or do.release or do.use or do.answer for do in does)):
        states = catalogue.compounds[name].machine.states if name in catalogue.compounds else []
        held = bool(states) and not any(state.awaits or state.mode != "blend" for state in states)
        return TaskSet(lambda: avatar.play(name, weight=weight, hold=held), held=held)
    if "between" in spots or any(do.answer for do in does):
        partner = _partner(world, avatar, ahead)
        if avatar.autonomous and (asker := asker_of(catalogue, name)):
            _fill_hand(world, partner, asker)
            return TaskSet(lambda: partner.play(asker, target=avatar), middle)
        _fill_hand(world, avatar, name)
        return towards(partner)
    if _fill_hand(world, avatar, name):
        return towards(ahead)
    kind = _item_for(world, name, does, spots)
    if kind is None:
        return towards(_partner(world, avatar, ahead))
    if world.library.items[kind].portable:
        world.add_item("chair", ahead, heading=180)
        ahead = x, y + _TABLE, z + _AHEAD
    return towards(world.add_item(kind, ahead, heading=180))


def set_up_pair(world: World, avatar: Avatar, name: str) -> TaskSet:
    (x, y, z), follows = avatar.position, world.library.pairs[name].follow
    partner, to = _partner(world, avatar, (x, y, z + 1)), (x + 1.6, y, z + 1) if follows else None
    return TaskSet(lambda: avatar.pair(name, partner, to), (x + 0.7 * follows, y + 1.0, z + 0.8))


def asker_of(catalogue: Catalogue, name: str) -> str | None:
    """The task that this one is the `answer` to. It is shown so, by an avatar who is autonomous and so free to."""
    if not any("between" in _spots(do) for do in catalogue.does_of(name)):
        return None
    answers = {other: {do.answer for do in catalogue.does_of(other)} - {None} for other in catalogue.compounds}
    return None if answers[name] else next((other for other in answers if name in answers[other]), None)


def _spots(do: Do) -> set[str]:
    reach = do.reach.at if isinstance(do.reach, ReachCall) else do.reach
    return {spot for spot in (do.walk_to, reach) if spot and spot != "none"}


def _item_for(world: World, name: str, does: list[Do], spots: set[str]) -> str | None:
    """The kind that is used by this very gesture, or else one that has the handles that it aims at."""
    if own := [kind for kind, item in world.library.items.items() if item.use == name]:
        return own[-1]
    if name == "open_door":
        return "door"
    if "grip" in spots or any(do.grab for do in does):
        return "cup"
    if "seat" in spots:
        return "chair"
    return "jukebox" if "use" in spots or any(do.use for do in does) else None


def _fill_hand(world: World, avatar: Avatar, gesture: str) -> bool:
    if not world.library.catalogue.lets_go(gesture):
        return False
    world.mind.placement.take(avatar.row, world.add_item("cup", avatar.position), "right")
    return True


def _partner(world: World, avatar: Avatar, position: tuple[float, float, float]) -> Avatar:
    partner = world.spawn("Partner", look="kofi" if avatar.look != world.library.look("kofi") else "mei")
    partner.teleport(position, heading=180)
    return partner
