"""Stage business that scripts, roles and talking actors share."""

import contextlib
import math
from collections.abc import Iterator

from altiverse.actors.perception import is_walled_off
from altiverse.actors.routine import TICK, Steps, until
from altiverse.actors.scenery import (
    Landmark,
    Scenery,
    Thing,
    bearing,
    beside,
    distance,
    gap,
    is_gone,
    is_seat,
    name_of,
    offset,
    size_of,
    target_of,
)
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import Point
from altiverse.items.item import Item

TALKING_DISTANCE = 1.1
POLITE = 1.0  # metres that are left to others where there is a choice
_FACING = 30.0  # degrees to either side
_WALKING = 0.3  # metres a second
_DROP = 2.0  # metres: a floor further under a spot is another storey
_ELBOW_ROOM = 0.55


@contextlib.contextmanager
def attending(me: Avatar, thing: Thing | None) -> Iterator[None]:
    """Keep the eyes on something meanwhile."""
    if thing is None or is_gone(thing) or thing is me:
        yield
        return
    me.look_at(target_of(thing))
    try:
        yield
    finally:
        me.look_at(None)


def is_walking(me: Avatar) -> bool:
    return math.hypot(*me.velocity[::2]) > _WALKING


def face(me: Avatar, thing: Thing | None) -> Steps:
    """Turn to something, unless seated, on the way somewhere, or facing it well enough."""
    if thing is None or thing is me or me.stance != "stand" or is_walking(me) or distance(me, thing) < 0.2:
        return
    if abs((bearing(me, thing) - me.heading + 180) % 360 - 180) > _FACING:
        yield me.turn_to(target_of(thing))


def stand_up(me: Avatar) -> Steps:
    if me.stance != "stand":
        me.stance = "stand"
        yield 1.0


def go_to(scenery: Scenery, me: Avatar, thing: Thing, relation: str = "", speed: float | None = None) -> Steps:
    """Walk to where one stands for a thing, or "behind", "in front of", "beside" or "away from" it."""
    if relation == "away from":
        yield me.walk_to(_retreat(scenery, me, thing), speed)
        return
    spot = _spot(scenery, me, thing, relation)
    if spot is None:
        near = TALKING_DISTANCE if isinstance(thing, Avatar) else max(size_of(thing)[::2]) / 2 + _ELBOW_ROOM
        if distance(me, thing) > near + 0.15:
            yield from open_the_way(scenery, me, thing.position)
            yield from _walk_near(me, target_of(thing), speed, near)
    elif distance(me, spot) > 0.2:
        scenery.making_for[me] = spot
        try:
            yield from open_the_way(scenery, me, spot)
            yield from _walk_near(me, spot, speed, None)
        finally:
            scenery.making_for.pop(me, None)
    if me.stance == "stand" and distance(me, thing) > 0.4:
        over = isinstance(thing, Landmark) and relation == "behind"
        yield me.turn_to(beside(thing, offset(me, thing)[0], 1.0) if over else target_of(thing))


def _walk_near(me: Avatar, target: Avatar | Item | Point, speed: float | None, within: float | None) -> Steps:
    """To be kept a step short by someone or something is near enough."""
    try:
        yield me.walk_to(target, speed, within)
    except AltiverseError:
        if getattr(target, "removed", False) or distance(me, target) > (within or 0) + POLITE:
            raise


def open_the_way(scenery: Scenery, me: Avatar, goal: Point) -> Steps:
    """Open the nearest shut door, if there is no way to the goal as things are."""
    shut = [item for item in scenery.world.items if item.definition.swing and not item.open]
    if shut and not scenery.world.has_way(me, goal):
        door = min(shut, key=lambda door: distance(me, door))
        # The nearest opens it for all, or the second would shut it again.
        yield TICK
        if len(scenery.making_for) > 1:
            yield 0.1 * distance(me, door)
        yield from until(lambda: door.open or door not in scenery.bound_for, 30.0)
        if not door.open:
            scenery.bound_for[door] = me
            try:
                yield me.use(door)
            finally:
                scenery.bound_for.pop(door, None)
        yield 0.5


def free_seat(scenery: Scenery, me: Avatar, near: Thing) -> Item | None:
    seats = [item for item in scenery.world.items if is_seat(item) and scenery.sitter(item) in (None, me)]
    return min(seats, key=lambda seat: gap(seat, near) + 0.05 * distance(me, seat), default=None)


def sit_on(scenery: Scenery, me: Avatar, seat: Item) -> Steps:
    if me.seat is seat:
        return
    if (sitter := scenery.sitter(seat)) is not None and sitter is not me:
        raise AltiverseError(f"{sitter.name} is sitting on the {name_of(seat)}")
    if sitter is None:
        scenery.bound_for[seat] = me
        try:
            yield me.sit(seat)
        finally:
            if scenery.bound_for.get(seat) is me:
                del scenery.bound_for[seat]


def place_on(scenery: Scenery, me: Avatar, surface: Thing) -> Point:
    """A clear point on top of something, on the side where `me` is."""
    (width, height, depth), (right, ahead) = size_of(surface), offset(me, surface)
    if isinstance(surface, Item) and surface.definition.handles.all_seats:
        height = surface.definition.handles.all_seats[0][1]
    wide, deep = max(width / 2 - 0.16, 0), max(depth / 2 - 0.16, 0)
    places = [
        beside(surface, min(max(right + shift, -wide), wide), min(max(ahead, -deep), deep), height)
        for shift in (0, 0.2, -0.2, 0.4, -0.4)
    ]
    others = [item for item in scenery.world.items if item.holder is None and item is not surface]
    return next((at for at in places if all(distance(at, item) > 0.15 for item in others)), places[0])


def hand_over(me: Avatar, item: Item, receiver: Avatar) -> Steps:
    """Give, as the giver. The body of the receiver turns and holds out a hand by itself."""
    if item.holder is not receiver:
        yield me.give(item, receiver)


def _spot(scenery: Scenery, me: Avatar, thing: Thing, relation: str) -> Point | None:
    width, _, depth = size_of(thing)
    ahead, aside = depth / 2 + _ELBOW_ROOM + 0.2, width / 2 + _ELBOW_ROOM
    if relation == "behind":
        return (thing.back if isinstance(thing, Landmark) else None) or beside(thing, 0, -ahead)
    if isinstance(thing, Landmark) and thing.spots:
        vacant = (spot for room in (POLITE, 0.6) for spot in thing.spots if scenery.is_vacant(spot, me, room))
        return next(vacant, thing.spots[0])
    if isinstance(thing, Item) and (thing.holder or thing.definition.portable):
        return None
    if relation == "beside":
        spots = sorted((beside(thing, aside, 0), beside(thing, -aside, 0)), key=lambda spot: distance(me, spot))
    elif isinstance(thing, Item) and thing.definition.swing:
        side = math.copysign(ahead + 0.15, offset(me, thing)[1])
        spots = [beside(thing, right, side) for right in (0, 0.7, -0.7)]
    elif relation == "in front of" or isinstance(thing, Item):
        ahead = TALKING_DISTANCE if isinstance(thing, Avatar) else ahead
        spots = [beside(thing, right, ahead) for right in (0, 0.7, -0.7)]
    else:
        return None
    places = (place_near(scenery, me, spot) for spot in spots)
    free = (at for at in places if at and scenery.is_vacant(at, me, 0.5))
    same_room = (at for at in free if not is_walled_off(scenery.world, (at[0], at[1] + 1.0, at[2]), thing))
    return next(same_room, None)


def place_near(scenery: Scenery, me: Avatar, spot: Point, room: float = 0.2) -> Point | None:
    """The floor at a spot, if there is room to stand and it is not down a drop."""
    place = scenery.world.place_to_stand(me, spot, room)
    return place if place and place[1] > spot[1] - _DROP else None


def _retreat(scenery: Scenery, me: Avatar, thing: Thing) -> Point:
    """The farthest from `thing` of some free spots a few steps off."""
    (x, y, z), turns = me.position, (step * math.tau / 12 for step in range(12))
    spots = [(x + far * math.sin(turn), y, z + far * math.cos(turn)) for turn in turns for far in (1.5, 3.0)]
    for spot in sorted(spots, key=lambda spot: -distance(spot, thing)):
        if (
            (place := place_near(scenery, me, spot))
            and scenery.is_vacant(place, me)
            and scenery.world.has_way(me, place)
        ):
            return place
    raise AltiverseError("there is nowhere to go")
