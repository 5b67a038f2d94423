"""What a click in the scene lands on: an avatar, an item, or a point on whatever is drawn there."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from panda3d.core import BitMask32, CollisionHandlerQueue, CollisionNode, CollisionRay, CollisionTraverser, GeomNode
from ursina import application, scene

from altiverse.avatar import Avatar
from altiverse.engine.stage import Stage
from altiverse.events import Point
from altiverse.items.item import Item

_FURTHEST = 200.0  # metres: what lies beyond is sky
_IN_THE_AIR = 12.0
_AHEAD = 3.0


class Pick(NamedTuple):
    thing: Avatar | Item | None
    point: Point  # the thing's position, or where the click met a wall or the ground
    solid: bool  # False for a click on the sky, whose point hangs in the air


class Question(NamedTuple):
    prompt: str
    answer: Callable[[Pick], object]
    cancel: Callable[[], object] | None


def shortlist(stage: Stage, me: Avatar) -> list[Pick]:
    """For picking with no mouse: a spot ahead, and then the nearest people and things."""
    (x, y, z), turn = me.position, math.radians(me.heading)
    ahead = Pick(None, (x + _AHEAD * math.sin(turn), y + 1.5, z + _AHEAD * math.cos(turn)), True)
    people = [avatar for avatar in stage.world.avatars if avatar is not me and avatar.visible]
    things = [item for item in stage.world.items if item.holder is not me]
    picks = [[Pick(thing, thing.position, True) for thing in group] for group in (people, things)]
    near = [sorted(group, key=lambda pick: math.dist(pick.point, (x, y, z))) for group in picks]
    return [ahead, *[*near[0][:5], *near[1]][:8]]


def thing_at(stage: Stage, pixel: tuple[float, float]) -> Avatar | Item | None:
    width, height = application.base.win.size
    return stage.pick((pixel[0] - width / 2) / height, 0.5 - pixel[1] / height)


def pick_at(stage: Stage, pixel: tuple[float, float]) -> Pick:
    width, height = application.base.win.size
    x, y = pixel[0] / width - 0.5, 0.5 - pixel[1] / height
    if (thing := thing_at(stage, pixel)) is not None:
        return Pick(thing, thing.position, True)
    eye, ray = application.base.cam, CollisionRay()
    ray.set_from_lens(eye.node(), 2 * x, 2 * y)
    start, way = scene.get_relative_point(eye, ray.origin), scene.get_relative_vector(eye, ray.direction).normalized()
    distance = _distance_to_scenery(stage, ray, start)
    if distance is None and way.y * _FURTHEST < -start.y < 0:
        distance = -start.y / way.y
    east, up, north = start + way * (_IN_THE_AIR if distance is None else distance)
    return Pick(None, (east, up, north), distance is not None)


def _distance_to_scenery(stage: Stage, ray: Any, start: Any) -> float | None:
    """The ray is tried on visible triangles, since a wall need have no collider."""
    probe = CollisionNode("mirror")
    probe.add_solid(ray)
    probe.from_collide_mask, probe.into_collide_mask = GeomNode.get_default_collide_mask(), BitMask32.all_off()
    node = application.base.cam.attach_new_node(probe)
    traverser, hits = CollisionTraverser(), CollisionHandlerQueue()
    traverser.add_collider(node, hits)
    traverser.traverse(scene)
    hits.sort_entries()
    # An avatar's own triangles lie at the origin, since a shader places them.
    seen = (hit for hit in hits.entries if not (hit.into_node_path.is_hidden() or _is_avatar(stage, hit)))
    distance = next(((hit.get_surface_point(scene) - start).length() for hit in seen), None)
    node.remove_node()
    return distance if distance is not None and distance < _FURTHEST else None


def _is_avatar(stage: Stage, hit: Any) -> bool:
    return bool(stage.renderer.node.is_ancestor_of(hit.into_node_path))
