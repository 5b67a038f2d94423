"""Items that rest on the level's solids: they ride one that moves, and drop when it goes."""

import math

import numpy as np

from altiverse import checks
from altiverse.items.item import Item
from altiverse.level.geometry import Geometry
from altiverse.level.queries import floor_at
from altiverse.mind.items.placement import ItemPlacement
from altiverse.state.motion.platforms import FURTHEST, Platforms
from altiverse.state.store import Store
from altiverse_kernels.jit import kernel
from skeleton.core.humanoid import Doubles, Ints

_RESTING = 0.06  # metres between an item and what it is on. One that is higher hangs where the game put it
_REPORT = 1.0  # seconds after which other clients are told where a ride has taken an item


class Cargo:
    def __init__(self, store: Store, platforms: Platforms, placement: ItemPlacement) -> None:
        self._store, self._placement = store, placement
        self._unreported: dict[Item, None] = {}
        platforms.on_moving.append(self._carry)
        store.level.on_remove = self._lose

    def warm_up(self) -> None:
        none = np.zeros(0, np.int32)
        find_bearers(self._store.level.geometry, self._store.places.arrays.position, none, none, none)

    def _resting_on(self, keys: Ints) -> list[tuple[list[Item], int]]:
        """Each item on these solids, followed by those on top of it, with the index of its solid's key."""
        items, position = self._placement.items, self._store.places.arrays.position
        if not items or not self._store.on_level:
            return []
        rows, bearers = np.fromiter(items, np.int32), np.empty(len(items), np.int32)
        if not find_bearers(self._store.level.geometry, position, rows, keys, bearers):
            return []
        found = [([items[int(rows[at])]], int(bearers[at])) for at in np.flatnonzero(bearers >= 0).tolist()]
        found, others = [pair for pair in found if pair[0][0].holder is None], rows[bearers < 0]
        for stack, _ in found:
            for item in stack:  # which grows meanwhile
                (width, height, depth), offsets = item.definition.size, position[others] - position[item.row]
                above = (offsets[:, 1] > 0) & (offsets[:, 1] < height + _RESTING)
                above &= np.hypot(offsets[:, 0], offsets[:, 2]) < max(width, depth) / 2
                stack += [items[row] for row in others[above].tolist() if items[row].holder is None]
                others = others[~above]
        return found

    def _carry(self, keys: Ints, changes: Doubles) -> None:
        for stack, bearer in self._resting_on(keys):
            change, starts = changes[bearer], np.array([item.position for item in stack])
            ends, turn = starts @ change[:3, :3] + change[3, :3], math.degrees(math.atan2(change[2, 0], change[2, 2]))
            if math.dist(starts[0], ends[0]) > FURTHEST:
                self._let_fall(stack)
                continue
            if not self._unreported:
                self._store.clock.at(self._store.clock.now + _REPORT, self._report)
            for item, (x, y, z) in zip(stack, ends.tolist(), strict=True):
                self._placement.put(item, (x, y, z), (item.heading + turn) % 360)
                self._unreported[item] = None

    def _lose(self, key: int) -> None:
        for stack, _ in self._resting_on(np.array([key], np.int32)):
            self._let_fall(stack)

    def _report(self) -> None:
        items, self._unreported = self._unreported, {}
        for item in filter(_is_ours_to_move, items):
            self._placement.place(item, checks.to_millimetres(item.position), item.heading)

    def _let_fall(self, stack: list[Item]) -> None:
        """At the next step, since a collider that is rebuilt comes back at once."""
        starts = [item.position for item in stack]

        def land() -> None:
            x, y, z = starts[0]
            floor = self._store.beneath((x, y + _RESTING, z))
            drop = y - floor[1] if floor else 0.0
            for item, (x, y, z) in zip(stack, starts, strict=True):
                if drop > _RESTING and _is_ours_to_move(item) and item.position == (x, y, z):
                    self._placement.place(item, checks.to_millimetres((x, y - drop, z)), item.heading)

        self._store.clock.at(self._store.clock.now, land)


def _is_ours_to_move(item: Item) -> bool:
    return not (item.removed or item.remote or item.holder)


@kernel
def find_bearers(geometry: Geometry, positions: Doubles, rows: Ints, keys: Ints, bearers: Ints) -> int:
    """For each row, write which of `keys` it rests on, or -1. Returns how many rest on one."""
    count = 0
    for at in range(len(rows)):
        x, y, z = positions[rows[at], 0], positions[rows[at], 1], positions[rows[at], 2]
        (floor, solid), bearers[at] = floor_at(geometry, x, y + _RESTING, z), -1
        for index in range(len(keys) if floor > y - _RESTING else 0):
            if keys[index] == solid:
                bearers[at], count = index, count + 1
    return count
