"""What a JSON client may ask about its space. Every answer is plain data."""

import math
from typing import Any

import msgspec

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import unknown
from altiverse.events import Event
from altiverse.items.item import Item
from altiverse.mind.navigation.obstacles import Obstacles
from altiverse.world import World

Json = dict[str, Any]
Thing = Avatar | Item
_BODY_RADIUS = 0.25  # metres, at a scale of 1
_SCENERY = "#scenery"  # no game can give that id to anything
_LISTED = ("moods", "gestures", "expressions", "items", "looks", "personalities")


class Queries:
    """Each public method is a call of the same name."""

    def __init__(self, world: World, scenery: Obstacles) -> None:
        self._world, self._scenery = world, scenery

    def users(self, keyword: str = "") -> list[Json]:
        return [self.describe(each) for each in self._world.avatars if _matches(keyword, each.name, each.id)]

    def objects(self, keyword: str = "") -> list[Json]:
        return [self.describe(each) for each in self._world.items if _matches(keyword, each.id, *self._words(each))]

    def describe(self, thing: Thing) -> Json:
        (x, y, z), turn = _rounded(thing.position), math.radians(thing.heading)
        sine, cosine = round(math.sin(turn), 4), round(math.cos(turn), 4)
        found: Json = {"id": thing.id, "position": (x, y, z), "heading": round(thing.heading, 1) % 360}
        found["matrix"] = [[cosine, 0, sine, x], [0, 1, 0, y], [-sine, 0, cosine, z], [0, 0, 0, 1]]
        if isinstance(thing, Item):
            found |= dict(zip(("kind", "label", "description"), self._words(thing), strict=True))
            own = {key: value for key, value in (("worn", thing.worn), ("state", thing.state)) if value}
            return found | {"holder": thing.holder and thing.holder.id, "hand": thing.hand, "open": thing.open} | own
        found |= {"name": thing.name, "velocity": _rounded(thing.velocity), "stance": thing.stance}
        moods = {mood: round(level, 2) for mood, level in thing.moods.items()}
        return found | {"moods": moods, "speech": thing.speech, "holding": [item.id for item in thing.holding]}

    def bone(self, avatar: Avatar, bone: str) -> tuple[float, ...]:
        return _rounded(avatar.bone_position(bone))

    def collisions(self, thing: Thing | None = None) -> list[tuple[str, str]]:
        """Pairs that overlap: avatars as upright cylinders, items that are not held as boxes, and the scenery."""
        avatars, found = self._world.avatars, []
        items = [item for item in self._world.items if item.holder is None]
        things: list[Thing] = [*avatars, *items]
        places = {each: each.position for each in things}
        for one, other in ((one, other) for index, one in enumerate(avatars) for other in things[index + 1 :]):
            if thing in (None, one, other) and self._touch(one, other, places[one], places[other]):
                found.append((one.id, other.id))
        for avatar in avatars:
            if thing in (None, avatar) and not self._scenery.is_free(places[avatar][::2], self._size(avatar)[0]):
                found.append((avatar.id, _SCENERY))
        return found

    def names(self, kind: str) -> list[str]:
        if kind not in _LISTED:
            raise unknown("kind of definition", kind, _LISTED)
        return self._world.library.listed(kind)

    def _touch(self, avatar: Avatar, other: Thing, here: tuple[float, ...], there: tuple[float, ...]) -> bool:
        (radius, height), (x, y, z) = self._size(avatar), (a - b for a, b in zip(here, there, strict=True))
        if isinstance(other, Avatar):
            other_radius, other_height = self._size(other)
            return -height < y < other_height and math.hypot(x, z) < radius + other_radius
        (width, other_height, depth), turn = other.definition.size, math.radians(other.heading)
        across, ahead = x * math.cos(turn) - z * math.sin(turn), x * math.sin(turn) + z * math.cos(turn)
        gap = math.hypot(max(abs(across) - width / 2, 0), max(abs(ahead) - depth / 2, 0))
        return -height < y < other_height and gap < radius

    def _size(self, avatar: Avatar) -> tuple[float, float]:
        places = self._world.store.places.arrays
        return _BODY_RADIUS * float(places.scale[avatar.row]), float(places.focus_height[avatar.row]) + 0.1

    def _words(self, item: Item) -> tuple[str, str, str]:
        library = self._world.library
        if item.kind not in library.items:
            return item.kind, item.kind, ""
        return item.kind, library.label("items", item.kind), library.header("items", item.kind).description


def plain_event(event: Event) -> Json:
    """With ids in place of avatars and items, and without timed visemes."""
    fields = msgspec.structs.asdict(event).items()
    plain = {key: value.id if isinstance(value, Thing) else value for key, value in fields if key != "visemes"}
    return {"event": type(event).__name__, **plain}


def _matches(keyword: str, *texts: str) -> bool:
    haystack = " ".join(texts).casefold()
    return all(word in haystack for word in checks.text("a keyword", keyword).casefold().split())


def _rounded(point: tuple[float, float, float]) -> tuple[float, float, float]:
    return checks.to_millimetres(point)
