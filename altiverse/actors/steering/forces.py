"""The kernels that steer for a target or along a path, and round obstacles and walls."""

import math
from typing import NamedTuple

from altiverse.actors.steering.motion import free
from altiverse.actors.steering.neighbours import put, row
from altiverse_kernels.direct import direct
from altiverse_kernels.grid import Grid, gather
from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.humanoid import Doubles, Flags
from skeleton.core.maths import ZERO, Vec, add, clamp, dot, length, scale, sub, unit

SEEK, FLEE, ARRIVE = range(3)
_ALL_HEIGHTS = 1e9  # metres
_BRAKING = 0.3  # the share of an avoiding force that slows an agent, beside the part that turns it


class Agents(NamedTuple):
    positions: Doubles
    velocities: Doubles
    max_speed: Doubles
    max_force: Doubles
    mass: Doubles
    radius: Doubles
    flying: Flags
    response: float  # seconds in which each tries to reach the velocity that it wants


@inlined
def _stopping_speed(agents: Agents, agent: int, distance: float) -> float:
    """Slow enough to stop in `distance` on half its brakes, and then to settle without swinging past."""
    return min(distance / (4.0 * agents.response), math.sqrt(agents.max_force[agent] / agents.mass[agent] * distance))


@direct
@kernel
def chase(
    manner: int, agents: Agents, targets: Doubles, motions: Doubles, horizon: float, within: Doubles, out: Doubles
) -> None:
    """The velocity that each wants, or NaN where it has no target or none near enough to flee.

    It aims where the target will be after the time that the distance would take, up to `horizon` seconds.
    `targets` and `motions` have a row for each agent, or one for all.
    """
    for agent in range(len(out)):
        target = row(targets, min(agent, len(targets) - 1))
        flying, speed = agents.flying[agent], agents.max_speed[agent]
        offset = free(sub(target, row(agents.positions, agent)), flying)
        distance = length(offset)
        if math.isnan(distance + target[1]) or (manner == FLEE and distance >= within[agent]):
            put(out, agent, (math.nan, math.nan, math.nan))
            continue
        motion = free(row(motions, min(agent, len(motions) - 1)), flying)
        ahead = min(distance / max(speed, 1e-9), horizon)
        if manner == FLEE:  # a threat foreseen beyond the agent would be run toward
            ahead = min(ahead, 0.5 * distance / max(length(motion), 1e-9))
        way = unit(add(offset, scale(motion, ahead)))
        if manner == FLEE:
            way = scale(way, -1.0) if distance > 1e-9 else (math.sin(2.4 * agent), 0.0, math.cos(2.4 * agent))
        elif manner == ARRIVE:
            speed = min(speed, _stopping_speed(agents, agent, max(distance - within[agent], 0.0)))
        put(out, agent, scale(way, speed))


@helper
def _nearest_share(start: Vec, end: Vec, point: Vec) -> float:
    """How far along a segment, from 0 to 1, it comes nearest to a point."""
    way = sub(end, start)
    return clamp(dot(sub(point, start), way) / max(dot(way, way), 1e-18), 0.0, 1.0)


@helper
def _from_segment(start: Vec, end: Vec, point: Vec) -> Vec:
    return sub(point, add(start, scale(sub(end, start), _nearest_share(start, end, point))))


@direct
@kernel
def follow(agents: Agents, path: Doubles, radius: float, seconds: float, loop: bool, out: Doubles) -> None:
    """The velocity that each wants: toward the path `seconds` further on, in its own lane up to `radius` aside."""
    legs = len(path) - 1
    for agent in range(len(out)):
        here, flying, speed = row(agents.positions, agent), agents.flying[agent], agents.max_speed[agent]
        heading, leg, least = unit(row(agents.velocities, agent)), 0, math.inf
        for other in range(legs):
            start, end = free(row(path, other), flying), free(row(path, other + 1), flying)
            # Where the path crosses itself, the leg that runs the agent's way counts as the nearer.
            cost = length(_from_segment(start, end, free(here, flying))) - radius * dot(unit(sub(end, start)), heading)
            if cost <= least:
                leg, least = other, cost
        start, end = free(row(path, leg), flying), free(row(path, leg + 1), flying)
        aside = _from_segment(start, end, free(here, flying))
        aim, left = sub(free(here, flying), aside), speed * seconds
        for _ in range(legs):
            way = sub(free(row(path, leg + 1), flying), aim)
            aim, left = add(aim, scale(unit(way), min(left, length(way)))), left - length(way)
            if left <= 0.0 or (leg == legs - 1 and not loop):
                break
            leg = (leg + 1) % legs
        offset = sub(add(aim, scale(unit(aside), min(length(aside), 0.9 * radius))), free(here, flying))
        if leg == legs - 1 and not loop:
            rest = length(sub(free(row(path, legs), flying), free(here, flying)))
            speed = min(speed, _stopping_speed(agents, agent, max(rest - radius, 0.0)))
        put(out, agent, scale(unit(offset), speed))


@inlined
def _urgency(gap: float, reach: float) -> float:
    """0 for something at the limit of sight, and 1 from half-way in."""
    return clamp(2.0 * (1.0 - gap / max(reach, 1e-9)), 0.0, 1.0)


@direct
@kernel
def furthest_sight(velocities: Doubles, radii: Doubles, seconds: float) -> float:
    """The furthest that any agent reaches in `seconds`."""
    sight = 0.0
    for agent in range(len(radii)):
        sight = max(sight, length(row(velocities, agent)) * seconds + radii[agent])
    return sight


@direct
@kernel
def avoid_balls(
    agents: Agents,
    grid: Grid,
    centres: Doubles,
    radii: Doubles,
    seconds: float,
    sight: float,
    nearest: Doubles,
    out: Doubles,
) -> None:
    """Each agent's turn, in shares of its force, from the first ball that it would hit.

    To an agent on the ground a ball is a pillar. No agent minds anything beyond `sight`. `nearest` starts at infinity.
    """
    for ball in range(len(radii)):
        half = radii[ball] + sight
        for hit in range(gather(grid, row(centres, ball), (half, _ALL_HEIGHTS, half))):
            agent = grid.owner[grid.found[hit]]
            offset = free(sub(row(centres, ball), row(agents.positions, agent)), agents.flying[agent])
            velocity, size = row(agents.velocities, agent), radii[ball] + agents.radius[agent]
            forward, gap = unit(velocity), length(offset) - size
            if gap < 0.0:
                push = scale(unit(offset), -1.0) if length(offset) > 1e-9 else (1.0, 0.0, 0.0)
            else:
                along, reach = dot(offset, forward), length(velocity) * seconds
                aside = sub(scale(forward, along), offset)
                if along <= 0.0 or length(aside) >= size:
                    continue
                gap = along - math.sqrt(size * size - dot(aside, aside))
                if gap >= reach:
                    continue
                if length(aside) < 1e-6:  # dead ahead: to the right
                    aside = (forward[2], 0.0, -forward[0]) if abs(forward[1]) < 0.99 else (1.0, 0.0, 0.0)
                push = scale(unit(sub(unit(aside), scale(forward, _BRAKING))), _urgency(gap, reach))
            if gap < nearest[agent]:
                nearest[agent] = gap
                put(out, agent, push)


@helper
def _side(start: Vec, end: Vec, point: Vec) -> float:
    return (end[0] - start[0]) * (point[2] - start[2]) - (end[2] - start[2]) * (point[0] - start[0])


@helper
def _brushes(start: Vec, end: Vec, here: Vec, there: Vec, radius: float) -> bool:
    """Whether the way from `here`, which is clear of a wall, to `there` comes within `radius` of it."""
    if _side(start, end, here) * _side(start, end, there) < 0.0 > _side(here, there, start) * _side(here, there, end):
        return True
    corners = min(length(_from_segment(here, there, start)), length(_from_segment(here, there, end)))
    return min(corners, length(_from_segment(start, end, there))) < radius


@direct
@kernel
def avoid_walls(
    agents: Agents, grid: Grid, walls: Doubles, tops: Doubles, seconds: float, sight: float, out: Doubles
) -> None:
    """Add to each agent, in shares of its force, a push from every wall that it would touch."""
    for wall in range(len(walls)):
        start, end = (walls[wall, 0, 0], 0.0, walls[wall, 0, 2]), (walls[wall, 1, 0], 0.0, walls[wall, 1, 2])
        half = abs(end[0] - start[0]) / 2.0 + sight, _ALL_HEIGHTS, abs(end[2] - start[2]) / 2.0 + sight
        for hit in range(gather(grid, scale(add(start, end), 0.5), half)):
            agent = grid.owner[grid.found[hit]]
            if agents.positions[agent, 1] - agents.radius[agent] > tops[wall]:
                continue
            here, ahead = free(row(agents.positions, agent), False), free(row(agents.velocities, agent), False)
            away, ahead, push = _from_segment(start, end, here), scale(ahead, seconds), ZERO
            gap = length(away) - agents.radius[agent]
            if gap < 0.0:
                push = unit(away)
            elif gap < length(ahead) and _brushes(start, end, here, add(here, ahead), agents.radius[agent]):
                push = scale(unit(away), _urgency(gap, -dot(ahead, unit(away))))
            put(out, agent, add(row(out, agent), push))
