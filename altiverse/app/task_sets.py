"""Gives a gesture what its steps need, so that it can be shown: a partner, an item, or a place."""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import unknown
from altiverse.items.item import Item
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


def space_for(world: World, name: str | None) -> str | None:
    """The one that was asked for, or else the only one that places anything."""
    furnished = [each for each, space in world.library.spaces.items() if space.items or space.characters]
    return furnished[0] if name is None and len(furnished) == 1 else name


def find_target(world: World, avatar: Avatar, wanted: str | None) -> Any:
    """What `--target` names. If that is not here, it is added ahead of the avatar."""
    if wanted is None:
        return None
    (x, y, z), others = avatar.position, {each.name: each for each in world.avatars if each is not avatar}
    if found := others.get(wanted) or next((item for item in world.items if item.kind == wanted), None):
        return found
    if wanted in world.library.items:
        return lay_out(world, avatar, wanted)
    numbers = [_AHEAD] if wanted.casefold() in ("partner", "person") else []
    with contextlib.suppress(ValueError):
        numbers = [float(part) for part in wanted.strip("()[] ").split(",")]
    if len(numbers) == 1:
        return _partner(world, avatar, (x, y, z + checks.number("a partner's distance", numbers[0], 0.3, 100)))
    if len(numbers) == 3:
        return checks.point("--target", numbers)
    raise unknown("target", wanted, ["partner", *others, *world.library.items])


def middle_of(avatar: Avatar, target: Any) -> tuple[float, float, float]:
    (x, y, z), (far_x, _, far_z) = avatar.position, getattr(target, "position", target)
    return (x + far_x) / 2, y + 1.0, (z + far_z) / 2


def lay_out(world: World, avatar: Avatar, kind: str) -> Item:
    """Add an item ahead of the avatar, on a chair if it is small."""
    x, y, z = avatar.position
    if world.library.items[kind].portable:
        world.add_item("chair", (x, y, z + _AHEAD), heading=180)
        y += _TABLE
    return world.add_item(kind, (x, y, z + _AHEAD), heading=180)


def try_out(avatar: Avatar, item: Item) -> TaskSet:
    """Use it, wear it, sit on it or take it, as suits it. Otherwise walk up to it."""
    kind, (x, y, z) = item.definition, item.position

    def play() -> Playing:
        if kind.use or kind.wear or kind.swing or kind.handles.all_seats or any(t.on == "use" for t in kind.triggers):
            return avatar.use(item)
        return avatar.pick_up(item) if kind.portable else avatar.walk_to((x, y, z), within=kind.size[2] / 2 + 0.6)

    return TaskSet(play, middle_of(avatar, item))


def set_up(world: World, avatar: Avatar, name: str, weight: float = 1.0, target: Any = None) -> TaskSet:
    """With no `target`, adds to `world` ahead of the avatar, who faces +z."""
    catalogue, (x, y, z) = world.library.catalogue, avatar.position
    does = catalogue.does_of(name)
    spots = {spot for do in does for spot in _spots(do)}
    ahead, middle = (x, y, z + _AHEAD), (x, y + 1.0, z + _AHEAD / 2)

    def towards(target: Any) -> TaskSet:
        return TaskSet(lambda: avatar.play(name, weight=weight, target=target), middle)

    if target is not None:
        _fill_hand(world, avatar, name)
        return towards(target)._replace(middle=middle_of(avatar, target))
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
    return towards(lay_out(world, avatar, kind))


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
