"""Keeps a Level in step with the colliders of an Ursina scene.

To ask 2,000 Entities where they are takes too long for every frame. But Panda3D marks the bounds of all a node's
parents as stale when it changes. So each collider's Entity, and each of its ancestors, gets a second parent outside the
scene, and only the groups that have gone stale are looked into.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from panda3d.core import CollisionBox, CollisionCapsule, CollisionPolygon, CollisionSphere, NodePath, PandaNode
from ursina import camera, scene

from altiverse.errors import AltiverseError, log
from altiverse.level import primitives
from altiverse.level.level import Level
from skeleton.core.humanoid import Doubles

_GROUP = 32  # nodes under one second parent
_PADDED = 0.00201  # the least side of a BoxCollider
_CONTROLLERS = {"FirstPersonController", "PlatformerController2d", "PlayerController", "EditorCamera"}


@dataclass(eq=False)
class _Node:
    """An Entity with a collider, or an ancestor of one, as it was when it was last looked at."""

    path: Any
    parent: "_Node | None"
    children: dict[int, "_Node"] = field(default_factory=dict)  # those that are watched, by key
    group: "_Group | None" = None
    is_controller: bool = False
    transform: Any = None
    stashed: frozenset[Any] = frozenset()  # its disabled children
    brood: tuple[int, Any] = (0, None)  # the number of its children, and the latest
    entity: Any = None  # if it has a collider
    collider: Any = None
    solids: list[int] = field(default_factory=list)  # keys in the level
    scale: float = 1.0  # at which they were read


@dataclass(eq=False)
class _Group:
    node: Any = field(default_factory=lambda: PandaNode("watched colliders"))
    members: list[_Node] = field(default_factory=list)


class Colliders:
    """`exempt` lists the Entities that are no part of the level at present. Nor is anything parented to one."""

    def __init__(self, level: Level, exempt: Callable[[], Iterable[Any]] = tuple) -> None:
        self._level, self._list_exempt = level, exempt
        self._top = _Node(NodePath(scene), None)
        self._root = PandaNode("watched groups")
        self._groups: list[_Group] = []
        self._nodes: dict[int, _Node] = {}  # by the key of the path
        self._known: set[Any] = set()  # `scene.collidables`, as it was
        self._holders: dict[int, _Node] = {}  # by the id of the Entity
        self._elsewhere: dict[int, Any] = {}  # Entities outside the scene, such as buttons
        self._ignored: set[int] = {camera.get_key()}
        self._exempt: set[int] = set()
        level.refresh = self._refresh

    def ignore(self, entity: Any) -> None:
        self._ignored.add(entity.get_key())

    def update(self) -> None:
        dirty: dict[_Node, None] = {}  # in order, so that the keys of solids do not depend on addresses
        arrivals = self._take_departures()
        for node in (self._top, *self._stale()):
            if node is self._top or node.group:
                self._look_at(node, dirty, arrivals)
        exempt = self._ignored | {entity.get_key() for entity in self._list_exempt() if not entity.is_empty()}
        dirty |= dict.fromkeys(self._nodes[key] for key in exempt ^ self._exempt if key in self._nodes)
        self._exempt = exempt
        arrivals += [entity for entity in self._elsewhere.values() if _is_in_scene(entity)]
        for entity in arrivals:
            self._admit(entity, dirty)
        if dirty:
            self._hand_over(dirty)
        self._root.get_bounds()

    def close(self) -> None:
        for node in list(self._top.children.values()):
            self._drop(node, [])
        self._known, self._elsewhere, self._list_exempt = set(), {}, tuple
        if self._level.refresh == self._refresh:
            self._level.refresh = lambda thorough: None

    def _refresh(self, thorough: bool) -> None:
        """For a question between two frames. It is cheap to see that colliders have come or moved."""
        if thorough or len(scene.collidables) != len(self._known) or self._root.is_bounds_stale():
            self.update()

    def _take_departures(self) -> list[Any]:
        """Forget the Entities that have lost their colliders, and return those that have gained one."""
        if self._known == scene.collidables:
            return []
        for entity in self._known - scene.collidables:
            self._elsewhere.pop(id(entity), None)
            if node := self._holders.pop(id(entity), None):
                self._clear(node)
                node.entity = None
                self._prune(node)
        arrivals, self._known = scene.collidables - self._known, set(scene.collidables)
        return sorted(arrivals, key=NodePath.get_key)

    def _stale(self) -> list[_Node]:
        if not self._root.is_bounds_stale():
            return []
        return [node for group in self._groups if group.node.is_bounds_stale() for node in group.members]

    def _look_at(self, node: _Node, dirty: dict[_Node, None], arrivals: list[Any]) -> None:
        transform = node.path.get_transform()
        if node.parent and (transform != node.transform or (node.entity and node.entity.collider is not node.collider)):
            dirty[node] = None
        node.transform = transform
        if node.children:
            stashed, brood = _family(node.path.node())
            if stashed != node.stashed:
                toggled = stashed ^ node.stashed
                dirty |= dict.fromkeys(child for child in node.children.values() if child.path.node() in toggled)
            if brood != node.brood or stashed != node.stashed:
                for child in [child for child in node.children.values() if child.path.get_parent() != node.path]:
                    self._drop(child, arrivals)
            node.stashed, node.brood = stashed, brood
            self._prune(node)

    def _admit(self, entity: Any, dirty: dict[_Node, None]) -> None:
        if _is_in_scene(entity):
            self._elsewhere.pop(id(entity), None)
            node = self._holders[id(entity)] = self._watch(NodePath(entity))
            node.entity, dirty[node] = entity, None
        else:
            self._elsewhere[id(entity)] = entity

    def _watch(self, path: Any) -> _Node:
        if path == self._top.path:
            return self._top
        if (key := path.get_key()) not in self._nodes:
            parent = self._watch(path.get_parent())
            if not parent.children:
                parent.stashed, parent.brood = _family(parent.path.node())
            if not self._groups or len(self._groups[-1].members) == _GROUP:
                self._groups.append(_Group())
                self._root.add_child(self._groups[-1].node)
            kinds = {kind.__name__ for kind in type(path.get_python_tag("Entity")).__mro__}
            node = _Node(path, parent, {}, self._groups[-1], bool(kinds & _CONTROLLERS), path.get_transform())
            self._nodes[key] = parent.children[key] = node
            self._groups[-1].members.append(node)
            self._groups[-1].node.add_child(path.node())
        return self._nodes[key]

    def _drop(self, node: _Node, arrivals: list[Any]) -> None:
        """Stop watching a branch. Its Entities join `arrivals`, to be looked for afresh."""
        for child in list(node.children.values()):
            self._drop(child, arrivals)
        self._clear(node)
        if node.entity is not None:
            arrivals.append(self._holders.pop(id(node.entity)).entity)
        group, key = node.group, node.path.get_key()
        assert group and node.parent
        del self._nodes[key], node.parent.children[key]
        group.members.remove(node)
        group.node.remove_child(node.path.node())
        node.group = node.entity = None
        if not group.members:
            self._groups.remove(group)
            self._root.remove_child(group.node)

    def _prune(self, node: _Node) -> None:
        while node.parent and node.group and node.entity is None and not node.children:
            self._drop(node, [])
            node = node.parent

    def _clear(self, node: _Node) -> None:
        while node.solids:
            self._level.remove(node.solids.pop())
        node.collider = None

    def _hand_over(self, dirty: Iterable[_Node]) -> None:
        moves: dict[int, Doubles] = {}
        for node in dict.fromkeys(holder for branch in dirty for holder in _holders_under(branch)):
            collider = node.entity.collider
            path = getattr(collider, "node_path", None)
            if not path or not self._counts(node):
                self._clear(node)
                node.collider = collider
                continue
            matrix = np.array(path.get_mat(scene), np.float64)
            scale = max(math.hypot(*axis) for axis in matrix[:3, :3].tolist())
            if not np.abs(matrix).max() < 1e7:  # flung out of the world, or no number
                self._clear(node)
            elif node.solids and collider is node.collider and scale <= 2 * node.scale:
                moves |= dict.fromkeys(node.solids, matrix)
            else:
                self._clear(node)
                try:
                    for faces, closed in _shapes(path.node(), scale):
                        node.solids.append(self._level.add(faces, matrix, closed))
                except AltiverseError as error:
                    log.warning("avatars pass through the collider of %s: %s", node.entity.name, error)
                node.scale = scale
            node.collider = collider
        self._level.move(moves)

    def _counts(self, node: _Node) -> bool:
        while node.parent:
            if node.is_controller or node.path.get_key() in self._exempt or node.path.node() in node.parent.stashed:
                return False
            node = node.parent
        return True


def _is_in_scene(entity: Any) -> bool:
    return not entity.is_empty() and bool(scene.is_ancestor_of(entity))


def _family(node: Any) -> tuple[frozenset[Any], tuple[int, Any]]:
    """A new child goes to the end, so one cannot take another's place unnoticed."""
    count = node.get_num_children()
    return frozenset(node.get_stashed()), (count, node.get_child(count - 1) if count else None)


def _holders_under(node: _Node) -> Iterator[_Node]:
    if node.entity is not None:
        yield node
    for child in node.children.values():
        yield from _holders_under(child)


def _shapes(collision_node: Any, scale: float) -> Iterator[tuple[Any, bool]]:
    """The faces of each of its solids, and whether they are closed. All the polygons make one."""
    corners: list[float] = []
    for solid in collision_node.solids:
        if isinstance(solid, CollisionPolygon):
            points = solid.get_points()
            for last in range(2, len(points)):
                corners += (*points[0], *points[last - 1], *points[last])
        elif isinstance(solid, CollisionBox):
            # Ursina pads a flat model's box before scaling it, so a wide plane's top would be a hand above the plane.
            size = [side if side > _PADDED else min(side, 0.001 / max(scale, 1e-6)) for side in solid.dimensions]
            yield primitives.box(solid.center, size), True
        elif isinstance(solid, CollisionSphere):
            yield primitives.capsule(solid.center, solid.center, solid.radius, scale), True
        elif isinstance(solid, CollisionCapsule):
            yield primitives.capsule(solid.point_a, solid.point_b, solid.radius, scale), True
    if corners:
        triangles = np.array(corners).reshape(-1, 3, 3)
        yield triangles[np.isfinite(triangles).all(axis=(1, 2))], False
