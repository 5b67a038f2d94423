"""The kernels that look at an agent's neighbours."""

import math
from typing import Any

import numpy as np

from altiverse_kernels.direct import direct
from altiverse_kernels.grid import Grid, fill, gather
from altiverse_kernels.jit import inlined, kernel
from skeleton.core.humanoid import Doubles, Flags, Ints
from skeleton.core.maths import ZERO, Vec, add, dot, length, scale, sub, unit

SEPARATION, ALIGNMENT, COHESION = range(3)
_SMALLEST_CELL = 0.01  # metres
_CELLS_A_POINT = 4
_unsigned: Any = np.uint64  # with such an index, numba does not allow for negative ones


@inlined
def row(points: Doubles, index: int) -> Vec:
    return points[index, 0], points[index, 1], points[index, 2]


@inlined
def put(points: Doubles, index: int, v: Vec) -> None:
    points[index, 0], points[index, 1], points[index, 2] = v


def grid_of(points: Doubles, among: Flags, cell: float) -> Grid:
    """A grid of the points that `among` marks. It answers any query rightly, and those about `cell` wide soonest."""
    cell, shape, chosen = max(cell, _SMALLEST_CELL), np.empty(3, np.int32), np.empty(len(points), np.int32)
    slots, cells = lay_out(points, among, cell, shape, chosen)
    first, owner, found = np.empty(cells + 1, np.int32), np.empty(slots, np.int32), np.empty(slots, np.int32)
    grid = Grid(cell, shape, slots, first, owner, np.empty((slots, 3)), found)
    fill(grid, points, chosen[:slots])
    return grid


@direct
@kernel
def lay_out(points: Doubles, among: Flags, cell: float, shape: Ints, chosen: Ints) -> tuple[int, int]:
    """List the `chosen` points, and give a `shape` with a few cells for each. Returns how many points and cells."""
    count, low, high = 0, (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for point in range(len(points)):
        if among[point]:
            x, y, z = row(points, point)
            low, high = (
                (min(low[0], x), min(low[1], y), min(low[2], z)),
                (max(high[0], x), max(high[1], y), max(high[2], z)),
            )
            chosen[count] = point
            count += 1
    for axis in range(3):
        shape[axis] = int((high[axis] - low[axis]) / cell) + 1 if count else 1
    while float(shape[0]) * float(shape[1]) * float(shape[2]) > _CELLS_A_POINT * count + 64:
        longest = 0 if shape[0] >= max(shape[1], shape[2]) else 1 if shape[1] >= shape[2] else 2
        shape[longest] = shape[longest] * 3 // 4
    return count, int(shape[0] * shape[1] * shape[2])


@inlined
def _largest(radii: Doubles, agent: int) -> float:
    return max(radii[SEPARATION, agent], radii[ALIGNMENT, agent], radii[COHESION, agent])  # type: ignore[no-any-return]


@direct
@kernel
def usual_radius(radii: Doubles) -> float:
    """The mean of each agent's largest, among those who look about at all."""
    total, looking = 0.0, 0
    for agent in range(radii.shape[1]):
        radius = _largest(radii, agent)
        total += radius
        looking += radius > 0.0
    return total / max(looking, 1)


@inlined
def _span(middle: float, radius: float, cell: float, count: int) -> tuple[int, int]:
    """The first cell that a ball touches on one axis, and how many, never the same one twice."""
    low = math.floor((middle - radius) / cell)
    first = min(max(low - math.floor((low + 0.5) / count) * count, 0), count - 1)
    return first, min(math.floor((middle + radius) / cell) - low + 1, count)


@inlined
def _sift(grid: Grid, first: int, end: int, here: Vec, radius: float, count: int) -> int:
    """Add those within `radius`, in a run of cells, to `grid.found`. A branch on each would be guessed wrong."""
    for slot in range(_unsigned(grid.first[first]), _unsigned(grid.first[end])):
        offset = sub(row(grid.points, slot), here)
        grid.found[_unsigned(count)] = slot
        count += dot(offset, offset) < radius * radius
    return count


@inlined
def _within(grid: Grid, here: Vec, radius: float) -> int:
    """Like `gather`, but for a ball, and with none that lie outside it."""
    wide, tall, deep, count = grid.shape[0], grid.shape[1], grid.shape[2], 0
    x, across = _span(here[0], radius, grid.cell, wide)
    y, up = _span(here[1], radius, grid.cell, tall)
    z, along = _span(here[2], radius, grid.cell, deep)
    for layer in range(y, y + up):
        for line in range(z, z + along):
            start = ((layer - tall * (layer >= tall)) * deep + line - deep * (line >= deep)) * wide
            count = _sift(grid, start + x, start + min(x + across, wide), here, radius, count)
            if x + across > wide:
                count = _sift(grid, start, start + x + across - wide, here, radius, count)
    return count


@inlined
def _sees(ahead: float, gap: float, widest: float) -> bool:
    return (widest <= -1.0) | (ahead >= widest * gap)


@inlined
def _put_for(out: Doubles, rule: int, agent: int, v: Vec) -> None:
    out[rule, agent, 0], out[rule, agent, 1], out[rule, agent, 2] = v


@direct
@kernel
def flock(
    radii: Doubles,
    widest: Doubles,
    grid: Grid,
    among: Flags,
    positions: Doubles,
    velocities: Doubles,
    forward: Doubles,
    max_force: Doubles,
    mass: Doubles,
    lag: float,
    out: Doubles,
) -> None:
    """The three rules' forces on each agent, from the others within `radii` at a bearing whose cosine reaches `widest`.

    SEPARATION sums the ways away from them, each from 1 when touching to 0 at the radius. ALIGNMENT reaches their mean
    velocity in `lag` seconds. COHESION is the way to their centre, in radii. The agents are the first points, of which
    the grid holds those that `among` marks.
    """
    has_blind_spot = max(widest[SEPARATION], widest[ALIGNMENT], widest[COHESION]) > -1.0
    # Those in the grid go in its order, so that each searches much as the last did. The rest come after them.
    slots = len(grid.owner)
    for turn in range(slots + len(positions)):
        agent = _unsigned(grid.owner[turn] if turn < slots else turn - slots)
        if agent >= len(positions) or (turn >= slots and among[agent]):
            continue
        here, largest = row(positions, agent), _largest(radii, agent)
        space, sight, reach = radii[SEPARATION, agent], radii[ALIGNMENT, agent], radii[COHESION, agent]
        away, change, centre, matched, joined = ZERO, ZERO, ZERO, 0.0, 0.0
        for hit in range(_within(grid, here, largest) if largest > 0.0 else 0):
            slot = _unsigned(grid.found[hit])
            other, offset = _unsigned(grid.owner[slot]), sub(row(grid.points, slot), here)
            squared = dot(offset, offset) if other != agent else math.inf
            crowds, matches, joins = squared < space * space, squared < sight * sight, squared < reach * reach
            if has_blind_spot:
                ahead, gap = dot(offset, row(forward, agent)), length(offset)
                crowds &= _sees(ahead, gap, widest[SEPARATION])
                matches &= _sees(ahead, gap, widest[ALIGNMENT])
                joins &= _sees(ahead, gap, widest[COHESION])
            # Its own velocity adds no change, and an outsider, whom only SEPARATION minds, has none.
            lead = sub(row(velocities, other if matches else agent), row(velocities, agent))
            change, matched = add(change, lead), matched + matches
            centre, joined = add(centre, scale(offset, 1.0 * joins)), joined + joins
            if crowds and squared > 1e-18:
                away = add(away, scale(offset, 1.0 / space - 1.0 / math.sqrt(squared)))
            elif crowds:  # on one spot: each leaves its own way, a golden angle from the last
                away = add(away, (math.sin(2.4 * agent), 0.0, math.cos(2.4 * agent)))
        _put_for(out, SEPARATION, agent, scale(away, max_force[agent]))
        _put_for(out, ALIGNMENT, agent, scale(change, mass[agent] / (lag * max(matched, 1.0))))
        _put_for(out, COHESION, agent, scale(centre, max_force[agent] / max(joined * reach, 1e-9)))


@direct
@kernel
def sidestep(
    grid: Grid, velocities: Doubles, positions: Doubles, sight: Doubles, gap: float, seconds: float, out: Doubles
) -> None:
    """For each agent, the sum of its ways out from those in `sight` whom it would pass within `gap` in `seconds`."""
    for agent in range(len(positions)):
        here, radius, total = row(positions, agent), sight[agent], ZERO
        for hit in range(gather(grid, here, (radius, radius, radius)) if radius > 0.0 else 0):
            offset = sub(row(grid.points, grid.found[hit]), here)
            closing = sub(row(velocities, agent), row(velocities, grid.owner[grid.found[hit]]))
            when = dot(offset, closing) / max(dot(closing, closing), 1e-12)
            miss = sub(scale(closing, when), offset)
            if 0.0 < when < seconds and length(miss) < gap and length(offset) < radius:
                # Head on, each keeps to its right.
                way = unit(miss if length(miss) > 1e-3 else (closing[2], 0.0, -closing[0]))
                total = add(total, scale(way, 2.0 * (1.0 - length(miss) / gap) * (1.0 - when / seconds)))
        put(out, agent, total)


@kernel
def find_strongest(grid: Grid, values: Doubles, positions: Doubles, radius: float, out: Ints) -> None:
    """For each agent, the other within `radius` whose value is highest, or -1. A tie goes to the lower index."""
    for agent in range(len(positions)):
        here, best = row(positions, agent), -1
        for hit in range(gather(grid, here, (radius, radius, radius))):
            other, offset = grid.owner[grid.found[hit]], sub(row(grid.points, grid.found[hit]), here)
            near = other != agent and dot(offset, offset) < radius * radius
            if near and (best < 0 or values[other] > values[best] or (values[other] == values[best] and other < best)):
                best = other
        out[agent] = best
