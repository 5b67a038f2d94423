"""The kernels that find a way through a level: A* on a lattice that has a layer for each storey.

Nothing is baked. A place is tried against the faces when the search comes to it, so a change to the level costs
nothing, and a route does not depend on those that were found before.
"""

import math
from typing import NamedTuple

import numpy as np

from altiverse.level.geometry import STEP_HEIGHT, Geometry
from altiverse.level.queries import NO_FLOOR, ceiling_at, floor_at, is_broad, nearest_wall, support
from altiverse.mind.navigation.routes import BOTTOM, HALF_X, HALF_Z, ROUNDING, TOP, clearance
from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.humanoid import Doubles, Ints
from skeleton.core.maths import clamp, lerp
from skeleton.gait.trajectory import Records, record

SPACING = 0.2  # metres between the places that are tried
NARROWEST = 0.22  # the least room that a route leaves round a body's middle
AMPLE = 0.32  # and the room beyond which it has no preference
_OPEN = AMPLE - 1e-6  # as single precision keeps it
PAUSED, FOUND, NO_WAY_OUT, NO_WAY_IN, TOO_FAR = 2, 1, 0, -1, -2
SLICE = 1024  # nodes after which a search pauses: a few milliseconds
_HEAD_START = 3000  # nodes that the search from the goal has to itself, since most need no more
_GREED = 1.3  # the weight of the distance left: a little length is given for much speed

WALKER = record(
    "height "  # of the body
    "west south spacing "  # of the grid `Terrain.base`
    "firm",  # the shapes from this row on are people, whom a route goes round only if that is easy
    "on_base",  # the base is the game's own ground, and not only what stands in for a missing floor
)
NODE = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "z")),
        *((name, np.float32) for name in ("cost", "room")),
        *((name, np.int32) for name in ("column", "row", "parent")),
        ("side", np.int8),  # 0 if it was reached from the start, and 1 from the goal
        ("closed", np.bool_),
    ],
    align=True,
)
_QUEUED = np.dtype([("priority", np.float32), ("node", np.int32)])


class Terrain(NamedTuple):
    geometry: Geometry
    shapes: Doubles  # obstacles, and then people
    base: Doubles  # heights on a grid of at least 2 by 2. NO_FLOOR forbids going where no solid is
    walker: Records  # one


class Frontier(NamedTuple):
    nodes: Records
    slots: Ints  # a hash table of the nodes, by column and row; its length is a power of two
    queues: Records  # a binary heap for each side, from index 1. The `node` at index 0 is its length
    progress: Ints  # how many nodes there are, and how many turns have been taken

    @classmethod
    def blank(cls, nodes: int) -> "Frontier":
        queues = np.empty((2, 2 * nodes), _QUEUED)
        queues["node"][:, 0] = 0
        slots = np.full(2 << (nodes - 1).bit_length(), -1, np.int32)
        return cls(np.empty(nodes, NODE), slots, queues, np.zeros(2, np.int32))


@helper
def _floor(terrain: Terrain, x: float, y: float, z: float) -> float:
    """For a body that comes from the height `y`."""
    walker, base, floor = terrain.walker[0], terrain.base, support(terrain.geometry, x, y, z)
    if walker.on_base:
        across = clamp((x - walker.west) / walker.spacing, 0.0, base.shape[0] - 1.001)
        along = clamp((z - walker.south) / walker.spacing, 0.0, base.shape[1] - 1.001)
        i, j = int(across), int(along)
        near, far = lerp(base[i, j], base[i + 1, j], across - i), lerp(base[i, j + 1], base[i + 1, j + 1], across - i)
        return max(floor, lerp(near, far, along - j))
    return base[0, 0] if floor == NO_FLOOR and base[0, 0] <= y + STEP_HEIGHT else floor


@helper
def _room(terrain: Terrain, x: float, y: float, z: float) -> float:
    """How far a body that stands here is from anything in its way, up to AMPLE. People and ledges only cramp it."""
    walker, geometry = terrain.walker[0], terrain.geometry
    room = nearest_wall(geometry, x, z, y + STEP_HEIGHT, y + walker.height, AMPLE, 0.0, 0.0)[0]
    for index in range(len(terrain.shapes)):
        shape = terrain.shapes[index]
        reach = shape[HALF_X] + shape[HALF_Z] + shape[ROUNDING] + AMPLE
        if abs(x - shape[0]) < reach and abs(z - shape[1]) < reach and shape[BOTTOM] <= y <= shape[TOP]:
            distance = clearance(shape, x, z)[0]
            room = min(room, distance if index < walker.firm else max(distance, NARROWEST + 0.005))
    reach, side = 0.3, 0
    if walker.on_base or room < NARROWEST or is_broad(geometry, x, z, reach, y - STEP_HEIGHT, y + STEP_HEIGHT):
        return room
    while side < 4:
        away = reach if side & 1 else -reach
        floor = floor_at(geometry, x + away * (side >> 1), y + 2.0 * STEP_HEIGHT, z + away * (1 - (side >> 1)))[0]
        if (terrain.base[0, 0] if floor == NO_FLOOR else floor) > y - STEP_HEIGHT - 0.5 * reach:
            side += 1
        else:
            room, reach = min(room, NARROWEST + 0.002 + 0.2 * reach), reach - 0.145
            side = side if reach > 0.0 else 4
    return room


@helper
def _go(terrain: Terrain, x: float, y: float, z: float, dx: float, dz: float, least: float) -> tuple[float, float]:
    """The height at the end of a straight walk and the least room on it, which is 0 if it ever has under `least`."""
    paces, narrowest = math.ceil(math.sqrt(dx * dx + dz * dz) / SPACING - 1e-6), AMPLE
    for pace in range(1, paces + 1):
        at_x, at_z = x + dx * pace / paces, z + dz * pace / paces
        floor = _floor(terrain, at_x, y, at_z)
        if floor < y - STEP_HEIGHT and not terrain.walker[0].on_base:
            return y, 0.0
        y, narrowest = floor, min(narrowest, _room(terrain, at_x, floor, at_z))
        if narrowest < least:
            return y, 0.0
    return y, narrowest


@kernel
def try_places(terrain: Terrain, places: Doubles) -> None:
    """Drop each of `places` (x, y, z, room) to its floor, and write its room, which is 0 inside a solid."""
    for place in places:
        place[1], place[3] = _floor(terrain, place[0], place[1], place[2]), 0.0
        if place[1] > NO_FLOOR:
            ceiling, _, inside = ceiling_at(terrain.geometry, place[0], place[1] + STEP_HEIGHT, place[2])
            if not inside and ceiling > place[1] + terrain.walker[0].height:
                place[3] = _room(terrain, place[0], place[1], place[2])


@helper
def _push(queue: Records, priority: float, node: int) -> None:
    at = queue[0].node = queue[0].node + 1
    while at > 1 and queue[at >> 1].priority > priority:
        queue[at].priority, queue[at].node, at = queue[at >> 1].priority, queue[at >> 1].node, at >> 1
    queue[at].priority, queue[at].node = priority, node


@inlined
def _pop(queue: Records) -> int:
    first, count, at = queue[1].node, queue[0].node - 1, 1
    priority, node, queue[0].node = queue[count + 1].priority, queue[count + 1].node, count
    while 2 * at <= count:
        child = 2 * at + (2 * at < count and queue[2 * at + 1].priority < queue[2 * at].priority)
        if queue[child].priority >= priority:
            break
        queue[at].priority, queue[at].node, at = queue[child].priority, queue[child].node, child
    queue[at].priority, queue[at].node = priority, node
    return int(first)


@helper
def _slot(search: Frontier, column: int, row: int, y: float, side: int) -> int:
    """Where the node is in the hash table, or would go. Two floors with headroom are over a metre apart."""
    slot = ((column * 2_147_483_659 + row) * 0x2545F4914F6CDD1D >> 32) & (len(search.slots) - 1)
    while search.slots[slot] >= 0:
        node = search.nodes[search.slots[slot]]
        if node.column == column and node.row == row and node.side == side and abs(node.y - y) < 1.0:
            break
        slot = (slot + 1) & (len(search.slots) - 1)
    return slot


@kernel
def search_level(terrain: Terrain, search: Frontier, ends: Doubles, starts: int, cell: float) -> tuple[int, int, int]:
    """Search from both ends at once, so that a closed room round either is soon found out.

    `ends` (x, y, z, room) has the places to start from, and after `starts` of them the places to end at.
    Returns FOUND and the nodes at which the sides met, whose parents lead to the start and the goal; or why not.
    After PAUSED, call it again to go on.
    """
    nodes, count, turn = search.nodes, int(search.progress[0]), int(search.progress[1])
    given, pause_at, parent, direction, side = len(ends) if count else 0, count + SLICE, 0, 9, 0
    while count < len(nodes) and search.queues[side, 0].node < search.queues.shape[1] - 1:
        if given < len(ends):
            x, y, z, room = ends[given, 0], ends[given, 1], ends[given, 2], ends[given, 3]
            column, row, side, parent, cost = round(x / cell), round(z / cell), int(given >= starts), -1, 0.0
            given, direction = given + 1, 9
        elif direction == 9:
            if count >= pause_at:
                search.progress[0], search.progress[1] = count, turn
                return PAUSED, 0, 0
            turn += 1
            side = 1 if count < _HEAD_START + len(ends) else turn & 1
            if search.queues[side, 0].node == 0:
                return NO_WAY_IN if side else NO_WAY_OUT, 0, 0
            parent = _pop(search.queues[side])
            direction, nodes[parent].closed = 9 if nodes[parent].closed else 0, True
            continue
        else:
            here = nodes[parent]
            column, row, direction = here.column + direction // 3 - 1, here.row + direction % 3 - 1, direction + 1
            x, z, least = column * cell, row * cell, NARROWEST
            met = search.slots[_slot(search, column, row, here.y, 1 - side)]
            if met >= 0:
                there = nodes[met]
                y, room = _go(
                    terrain, here.x, here.y, here.z, there.x - here.x, there.z - here.z, min(least, there.room)
                )
                if room > 0.0 and abs(y - there.y) < STEP_HEIGHT:
                    return FOUND, met if side else parent, parent if side else met
            known = search.slots[_slot(search, column, row, here.y, side)]
            length = math.sqrt((x - here.x) ** 2 + (z - here.z) ** 2)
            if known >= 0 and (nodes[known].closed or nodes[known].cost <= here.cost + length + 0.1 * cell):
                continue
            y, room = here.y, 0.0
            if here.room >= _OPEN and length < 1.5 * SPACING:  # nothing fits between two such places in the open
                y = nodes[known].y if known >= 0 else _floor(terrain, x, here.y, z)
                if abs(y - here.y) < 0.05:
                    room = nodes[known].room if known >= 0 else _room(terrain, x, y, z)
            if room < _OPEN:
                y, room = _go(terrain, here.x, here.y, here.z, x - here.x, z - here.z, least)
            if room == 0.0:
                continue
            cost = here.cost + length * (1.0 + 15.0 * (AMPLE - room)) + 0.5 * abs(y - here.y)
        slot = _slot(search, column, row, y, side)
        if search.slots[slot] < 0:
            search.slots[slot], nodes[count].cost, nodes[count].closed, count = count, math.inf, False, count + 1
        node, aim = nodes[search.slots[slot]], ends[0 if side else starts]
        if cost < node.cost and not node.closed:
            node.x, node.y, node.z, node.cost, node.room = x, y, z, cost, room
            node.column, node.row, node.parent, node.side = column, row, parent, side
            left = math.sqrt((x - aim[0]) ** 2 + (z - aim[2]) ** 2) + 2.0 * abs(y - aim[1])
            _push(search.queues[side], cost + _GREED * left, search.slots[slot])
    return TOO_FAR, 0, 0


@kernel
def straighten(terrain: Terrain, way: Doubles, least: float) -> int:
    """Leave at the head of `way` (x, y, z, room) only the corners that are needed, and return how many.

    A short cut has as much room as what it replaces. With `least` above 0, it only says whether the one leg has that.
    """
    count, last = 1, len(way) - 1
    x, y, z, at = way[0, 0], way[0, 1], way[0, 2], 0
    while at < last:
        good, bad, tried = at + (least == 0.0), last + 1, last
        while tried > good:
            needed = least if least > 0.0 else AMPLE
            for index in range(at, tried + 1):
                needed = min(needed, max(way[index, 3] - 0.015, min(way[index, 3], NARROWEST) - 1e-4, 0.15))
            ends_at, room = _go(terrain, x, y, z, way[tried, 0] - x, way[tried, 2] - z, needed)
            if room > 0.0 and abs(ends_at - way[tried, 1]) < STEP_HEIGHT:
                good = tried
            else:
                bad = tried
            tried = min((good + bad) // 2, at + 3 * (good - at) + 8)
        if good == at:
            return 0
        x, y, z, at = way[good, 0], way[good, 1], way[good, 2], good
        way[count, 0], way[count, 1], way[count, 2], count = x, y, z, count + 1
    return count
