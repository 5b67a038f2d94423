"""What an actor sees: whatever lies in its field of view, with nothing tall in between."""

import math

from altiverse import checks
from altiverse.actors.scenery import Scenery, Thing, bearing, check_thing, distance, is_portable, size_of
from altiverse.avatar import Avatar
from altiverse.events import Point
from altiverse.handles.guarded import Guarded
from altiverse.items.item import Item
from altiverse.world import World

_SEEN_OVER = 1.3  # metres: furniture lower than this hides nothing
_EYES = 1.5  # metres above the feet
_SAME_PLACE = 0.05
_MARGIN = 0.15  # a thing this near an obstacle is on it or in it, as a door is in its wall, and so not behind it


class Sight(Guarded, fixed="scenery avatar", checked={"field_of_view": checks.span, "reach": checks.span}):
    """Colliders and obstacles block the view, except the obstacles of items and landmarks low enough to see over."""

    def __init__(self, scenery: Scenery, avatar: Avatar, field_of_view: float = 170.0, reach: float = 15.0) -> None:
        self.scenery, self.avatar = (
            checks.instance("scenery", scenery, Scenery),
            checks.instance("avatar", avatar, Avatar),
        )
        self.field_of_view, self.reach = field_of_view, reach

    def sees(self, thing: Thing) -> bool:
        me, thing = self.avatar, check_thing(thing)
        if isinstance(thing, Item) and thing.holder is not None:
            return thing.holder is me or self.sees(thing.holder)
        aside = abs((bearing(me, thing) - me.heading + 180) % 360 - 180)
        in_view = thing is not me and aside <= self.field_of_view / 2 and distance(me, thing) <= self.reach
        return in_view and not self.is_hidden(thing)

    def people(self) -> list[Avatar]:
        """Those in sight, the nearest first."""
        seen = (other for other in self.scenery.world.avatars if self.sees(other))
        return sorted(seen, key=lambda other: distance(self.avatar, other))

    def is_hidden(self, thing: Thing) -> bool:
        """Whether it would stay out of sight if the avatar turned to it."""
        return is_screened(self.scenery, self.avatar.position, check_thing(thing))


def is_walled_off(world: World, eye: Point, thing: Thing) -> bool:
    """Whether a collider is between a point and the top of a thing. The thing may have one of its own."""
    (x, y, z), (width, height, depth) = thing.position, size_of(thing)
    top = x, y + (_EYES if isinstance(thing, Avatar) else min(height, _EYES) + 0.05), z
    short = 0.0 if isinstance(thing, Avatar) or is_portable(thing) else math.hypot(width, depth) / 2 + _MARGIN
    share = 1 - short / max(math.dist(eye, top), 1e-6)
    return share > 0 and not world.is_clear(eye, [a + (b - a) * share for a, b in zip(eye, top, strict=True)])


def is_screened(scenery: Scenery, eye: Point, thing: Thing) -> bool:
    """`eye` is where the feet are."""
    if is_walled_off(scenery.world, (eye[0], eye[1] + _EYES, eye[2]), thing):
        return True
    start, end = complex(*eye[::2]), complex(*thing.position[::2])
    if abs(end - start) <= _MARGIN:
        return False
    end -= (end - start) / abs(end - start) * _MARGIN
    in_the_way = scenery.world.obstacles.between((start.real, start.imag), (end.real, end.imag))
    if not in_the_way:
        return False
    clear = [other for other in scenery.things if other is thing or 0 < size_of(other)[1] < _SEEN_OVER]
    places = [other.position for other in clear]
    return any(all(distance((x, 0, z), at) > _SAME_PLACE for at in places) for x, z in in_the_way)
