"""The kernels that look at an agent's neighbours."""

import math

from altiverse_kernels.grid import Grid, gather
from altiverse_kernels.jit import inlined, kernel
from skeleton.core.humanoid import Doubles, Ints
from skeleton.core.maths import ZERO, Vec, add, dot, length, scale, sub, unit

SEPARATION, ALIGNMENT, COHESION = range(3)


@inlined
def row(points: Doubles, index: int) -> Vec:
    return points[index, 0], points[index, 1], points[index, 2]


@inlined
def put(points: Doubles, index: int, v: Vec) -> None:
    points[index, 0], points[index, 1], points[index, 2] = v


@kernel
def flock(
    rule: int,
    grid: Grid,
    velocities: Doubles,
    positions: Doubles,
    forward: Doubles,
    radii: Doubles,
    widest: float,
    out: Doubles,
) -> None:
    """For each agent, over the others within its radius whose bearing has a cosine of `widest` or more:

    SEPARATION sums the ways away from them, each from 1 when touching to 0 at the radius. ALIGNMENT is their mean
    velocity less its own. COHESION is the way to their centre, in radii. The agents are the grid's first points.
    """
    for agent in range(len(positions)):
        here, radius, total, seen = row(positions, agent), radii[agent], ZERO, 0
        for hit in range(gather(grid, here, (radius, radius, radius)) if radius > 0.0 else 0):
            slot = grid.found[hit]
            offset = sub(row(grid.points, slot), here)
            if dot(offset, offset) >= radius * radius:
                continue
            other, gap = grid.owner[slot], length(offset)
            if other == agent or (widest > -1.0 and dot(offset, row(forward, agent)) < widest * gap):
                continue
            seen += 1
            if rule == ALIGNMENT:
                total = add(total, sub(row(velocities, other), row(velocities, agent)))
            elif rule == COHESION:
                total = add(total, scale(offset, 1.0 / radius))
            elif gap > 1e-9:
                total = add(total, scale(offset, 1.0 / radius - 1.0 / gap))
            else:  # on one spot: each leaves its own way, a golden angle from the last
                total = add(total, (math.sin(2.4 * agent), 0.0, math.cos(2.4 * agent)))
        put(out, agent, total if rule == SEPARATION else scale(total, 1.0 / max(seen, 1)))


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
