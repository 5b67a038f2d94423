"""A set as actors know it: what things are called, and where to stand for them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import Point
from altiverse.handles.guarded import Guarded
from altiverse.items.item import Item
from altiverse.world import World

_DRINKS = "glass drink mug coffee tea beer wine water whisky whiskey cocktail pint ale juice martini goblet"
# Everyday names, by a word of an item's kind.
_ALSO_CALLED = {
    "cup": _DRINKS,
    "potion": "bottle flask vial elixir",
    "sofa": "couch settee",
    "armchair": "chair",
    "stool": "barstool",
    "painting": "picture portrait",
    "jukebox": "music song record radio",
    "door": "doorway exit",
}


@dataclass(frozen=True, eq=False)
class Landmark:
    """A part of the set that is no item: a window, a counter, a corner.

    `position` is the middle of its base, and its front faces `heading`. `spots` are where people stand for it, the
    best first; with none they walk up to it. `back` is where someone stands behind it.
    """

    name: str
    position: Point
    size: Point = (0.0, 0.0, 0.0)
    heading: float = 0.0
    spots: Sequence[Point] = ()
    back: Point | None = None
    also: str = ""  # other words for it, with spaces between

    def __post_init__(self) -> None:
        checks.text("a landmark's name", self.name)
        checks.text("a landmark's other words", self.also, 10_000)
        vars(self).update(
            position=checks.point("a landmark's position", self.position),
            size=checks.point("a landmark's size", self.size),
            heading=checks.number("a landmark's heading", self.heading),
            spots=tuple(
                checks.point("a landmark's spot", spot) for spot in checks.several("spots", self.spots, object)
            ),
            back=None if self.back is None else checks.point("a landmark's back", self.back),
        )


Thing = Avatar | Item | Landmark


def check_avatar(world: World, avatar: Avatar) -> Avatar:
    if avatar not in checks.instance("world", world, World) or not isinstance(avatar, Avatar):
        raise AltiverseError(f"{avatar!r:.80} is not an avatar in this world")
    return avatar


def check_thing(thing: Thing) -> Thing:
    if not isinstance(thing, Thing):
        raise AltiverseError(f"{thing!r:.80} is not an avatar, an item or a Landmark")
    return thing


class Scenery(Guarded, fixed="world bound_for making_for", checked={"landmarks": checks.list_of(Landmark)}):
    """The world's items, as they are at each moment, and the landmarks among them."""

    def __init__(self, world: World, landmarks: Iterable[Landmark] = ()) -> None:
        self.world = checks.instance("world", world, World)
        self.landmarks = list(checks.several("landmarks", landmarks, Landmark))
        self.bound_for: dict[Item, Avatar] = {}  # seats and doors that someone is on the way to
        self.making_for: dict[Avatar, Point] = {}  # so that two who set off together choose different spots

    @property
    def things(self) -> list[Item | Landmark]:
        return [*self.world.items, *self.landmarks]

    def called(self, noun: str) -> list[Item | Landmark]:
        """All that a noun can mean."""
        checks.instance("a noun", noun, str)
        found = [thing for thing in self.things if noun in nouns_for(thing)]
        exact = [thing for thing in found if noun in words_for(thing)]
        return exact if exact and noun in _DRINKS.split() else found  # a cup is "the ale" only where there is no ale

    def landmark(self, noun: str) -> Landmark | None:
        checks.instance("a noun", noun, str)
        return next((landmark for landmark in self.landmarks if noun in nouns_for(landmark)), None)

    def sitter(self, seat: Thing) -> Avatar | None:
        """Who is on it, or about to be. Of a bench that still has room, None."""
        if not isinstance(seat := check_thing(seat), Item):
            return None
        takers = [self.bound_for[seat]] if seat in self.bound_for else []
        takers += [avatar for avatar in self.world.avatars if avatar.seat is seat and avatar not in takers]
        return takers[0] if len(takers) >= max(len(seat.definition.handles.all_seats), 1) else None

    def seat_of(self, avatar: Avatar) -> Item | None:
        return checks.instance("avatar", avatar, Avatar).seat

    def is_vacant(self, spot: Point, me: Avatar, room: float = 0.6) -> bool:
        spot, room = checks.point("spot", spot), checks.span("room", room)
        others = (other for other in self.world.avatars if other is not me)
        return all(distance(at, spot) >= room for other in others for at in (other, self.making_for.get(other, other)))


def name_of(thing: Thing) -> str:
    return thing.kind.replace("_", " ") if isinstance(thing, Item) else thing.name


def words_for(thing: Item | Landmark) -> list[str]:
    return re.findall(r"[^\W_]+", name_of(thing).casefold())


def nouns_for(thing: Item | Landmark) -> set[str]:
    if isinstance(thing, Landmark):
        return {*words_for(thing)[-1:], *thing.also.split()}
    return {*kind_nouns(thing.kind), *(["seat"] if is_seat(thing) else [])}


def kind_nouns(kind: str) -> set[str]:
    words = re.findall(r"[^\W_]+", kind.casefold())
    return {*words, *(other for word in words for other in _ALSO_CALLED.get(word, "").split())}


def is_seat(thing: Thing) -> bool:
    return isinstance(thing, Item) and bool(thing.definition.handles.all_seats)


def is_portable(thing: Thing) -> bool:
    return isinstance(thing, Item) and thing.definition.portable


def is_gone(thing: Thing) -> bool:
    return not isinstance(thing, Landmark) and thing.removed


def size_of(thing: Thing) -> Point:
    if isinstance(thing, Avatar):
        return 0.4, thing.look.height, 0.3
    return thing.size if isinstance(thing, Landmark) else thing.definition.size


def target_of(thing: Thing) -> Avatar | Item | Point:
    """What an avatar's calls take: a landmark becomes the point to look at."""
    if not isinstance(thing, Landmark):
        return thing
    x, y, z = thing.position
    return x, max(y + thing.size[1] / 2, 1.0), z


def distance(one: Thing | Point, other: Thing | Point) -> float:
    """Along the floor, between their middles."""
    return math.dist(_point(one)[::2], _point(other)[::2])


def bearing(start: Thing | Point, end: Thing | Point) -> float:
    (x, _, z), (far_x, _, far_z) = _point(start), _point(end)
    return math.degrees(math.atan2(far_x - x, far_z - z))


def offset(thing: Thing | Point, anchor: Thing) -> tuple[float, float]:
    """How far `thing` is to the right of `anchor`, and how far in front."""
    away, turn = distance(anchor, thing), math.radians(bearing(anchor, thing) - anchor.heading)
    return away * math.sin(turn), away * math.cos(turn)


def beside(anchor: Thing, right: float, ahead: float, up: float = 0.0) -> Point:
    """The point at an `offset`."""
    (x, y, z), turn = anchor.position, math.radians(anchor.heading)
    sine, cosine = math.sin(turn), math.cos(turn)
    return x + right * cosine + ahead * sine, y + up, z - right * sine + ahead * cosine


def gap(thing: Thing | Point, anchor: Thing) -> float:
    """From `thing` to the edge of `anchor`'s footprint: 0 over it."""
    (right, ahead), (width, _, depth) = offset(thing, anchor), size_of(anchor)
    return math.hypot(max(abs(right) - width / 2, 0), max(abs(ahead) - depth / 2, 0))


def _point(thing: Thing | Point) -> Point:
    return thing if isinstance(thing, tuple) else thing.position
