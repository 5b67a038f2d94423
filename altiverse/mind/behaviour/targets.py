"""Turns what a game passes as a target into what events carry, and follows the game's own entities."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.events import Point, Target
from altiverse.state.store import Store


@dataclass
class _Watch:
    entity: Any
    point: Point
    tolerance: float
    moved: Callable[[Point | None], object]


def _place_of(entity: Any) -> Point | None:
    """None once the entity has been destroyed, when Panda3D would assert on reading it."""
    try:
        if hasattr(entity, "is_empty") and entity.is_empty():
            return None
        return checks.to_millimetres(checks.point("the target's world_position", entity.world_position))
    except (AssertionError, AttributeError, AltiverseError):
        return None


def _is_entity(target: Any) -> bool:
    return hasattr(type(target), "world_position") or hasattr(target, "world_position")


class TargetTracker:
    def __init__(self, store: Store, handle_of: Callable[[str], Any]) -> None:
        self._store, self._handle_of = store, handle_of
        self._watches: dict[int, dict[str, _Watch]] = {}  # by row and goal

    def resolve(self, target: Any) -> Target:
        """An id for an avatar or an item, and a point for anything else."""
        if target is None:
            return None
        if _is_entity(target):
            if (place := _place_of(target)) is None:
                raise AltiverseError("the target has been destroyed, or its world_position is not three numbers")
            return place
        if isinstance(id := getattr(target, "id", None), str):
            if self._handle_of(id) is not target:
                raise AltiverseError(f"{target!r} is not in this world")
            return id
        return checks.to_millimetres(checks.point("a target that is not an avatar, item or Entity", target))

    def require(self, target: Any) -> Point | str:
        if (resolved := self.resolve(target)) is None:
            raise AltiverseError("this needs a target: a point, an avatar, an item or an Entity")
        return resolved  # type: ignore[no-any-return]

    def source(self, source: Any) -> str | None:
        """The id of an avatar or item. Any other source is known by its text, or else by its identity."""
        if source is None or isinstance(source, str):
            return source and checks.text("a source", source, 64)
        if not _is_entity(source) and isinstance(getattr(source, "id", None), str):
            return str(source.id)
        return f"{type(source).__name__:.40} {id(source):x}"

    def follow(
        self, row: int, goal: str, target: Any, tolerance: float, moved: Callable[[Point | None], object]
    ) -> None:
        """If `target` is an entity, call `moved` when it has gone `tolerance` metres, and with None if it vanishes."""
        self._watches.get(row, {}).pop(goal, None)
        if _is_entity(target) and (place := _place_of(target)):
            self._watches.setdefault(row, {})[goal] = _Watch(target, place, tolerance, moved)

    def drop(self, row: int, prefix: str = "") -> None:
        watches = self._watches.pop(row, {})
        if kept := {goal: watch for goal, watch in watches.items() if not goal.startswith(prefix)}:
            self._watches[row] = kept

    def poll(self) -> None:
        if not self._watches:
            return
        for row, goal, watch in [(row, *each) for row, goals in self._watches.items() for each in goals.items()]:
            place = _place_of(watch.entity)
            if place is None:
                self._watches.get(row, {}).pop(goal, None)
                watch.moved(None)
            elif math.dist(place, watch.point) > watch.tolerance:
                watch.point = place
                watch.moved(place)
