"""Adds the items and characters that a space places, under ids that every client works out alike."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from altiverse.errors import AltiverseError, log
from altiverse.events import Point
from altiverse.library.schema.kinds import PlacedCharacter, PlacedItem, Space

_SPACING, _ROOM = 0.9, 0.4  # metres between the spots for what has no position, and round each
_AHEAD = 1.4  # of the origin, where a player usually starts


class Furnishing:
    def __init__(self, world: Any) -> None:
        self._world = world
        self._placed: dict[str, tuple[PlacedItem | PlacedCharacter, list[str]]] = {}  # by id, with all the ids it made

    def enter(self, name: str | None, space: Space | None) -> None:
        """What is placed as before stays as it now is, even if it has been moved or used up."""
        wanted = _by_id(name, space) if name and space else {}
        for id, (placing, ids) in list(self._placed.items()):
            if wanted.get(id) != placing:
                del self._placed[id]
                for each in reversed(ids):
                    self._take_out(each)
        spots = self._spots([each.position for each in wanted.values() if each.position])
        for id, placing in wanted.items():
            position = placing.position or next(spots)
            if id not in self._placed:
                self._placed[id] = placing, []
                try:
                    self._put_in(id, placing, position, self._placed[id][1])
                except AltiverseError as error:  # a game's own thing has the id
                    log.warning('the space "%s" cannot place all that it lists: %s', name, error)

    def _put_in(self, id: str, placing: PlacedItem | PlacedCharacter, position: Point, made: list[str]) -> None:
        world, is_new = self._world, id not in self._world.roster.handles
        heading = (0.0 if placing.position else 180.0) if placing.heading is None else placing.heading
        if isinstance(placing, PlacedItem):
            made.append(world.add_item(placing.kind, position, id, heading).id)
            return
        traits = {"personality": placing.personality, "look": placing.look, "temperament": placing.temperament}
        avatar = world.spawn(placing.name, None, position, heading, id=id, **traits)
        made.append(id)
        if is_new and placing.mood:
            avatar.set_mood(placing.mood, placing.level, usual=placing.temperament is not None)
        for index, kind in enumerate((*placing.wearing, *placing.holding)):
            item = world.add_item(kind, position, _fitted(f"{id}/{kind}-{index + 1}"))
            made.append(item.id)
            if is_new:
                (avatar.wear if index < len(placing.wearing) else avatar.pick_up)(item, instant=True)

    def _take_out(self, id: str) -> None:
        roster = self._world.roster
        if (thing := roster.handles.get(id)) and not thing.remote:
            roster.remove(thing)
        roster.claimed.discard(id)

    def _spots(self, taken: list[Point]) -> Iterator[Point]:
        """Open floor, from just ahead of the origin outward."""
        world = self._world
        grid = [(x * _SPACING, _AHEAD + z * _SPACING) for x in range(-16, 17) for z in range(-16, 17)]
        for x, z in sorted(grid, key=lambda spot: math.hypot(spot[0], 2 * (spot[1] - _AHEAD))):
            is_clear = all(math.hypot(x - a, z - c) > 2 * _ROOM for a, _, c in ((0, 0, 0), *taken))
            if is_clear and world.obstacles.is_free((x, z), _ROOM):
                yield world.store.beneath((x, 1.0, z)) or (x, 0.0, z)
        while True:
            yield 0.0, 0.0, _AHEAD


def _by_id(name: str, space: Space) -> dict[str, PlacedItem | PlacedCharacter]:
    found: dict[str, PlacedItem | PlacedCharacter] = {}
    counts = Counter[str]()
    for entry in space.items:
        item = PlacedItem(entry) if isinstance(entry, str) else entry
        counts[item.kind] += 1
        found[_fitted(f"{name}/{item.kind}-{counts[item.kind]}")] = item
    return found | {_fitted(f"{name}/{person.name}"): person for person in space.characters}


def _fitted(id: str) -> str:
    if len(id) <= 64 and "#" not in id:
        return id
    return id[:50].replace("#", "") + hashlib.blake2s(ascii(id).encode(), digest_size=6).hexdigest()
