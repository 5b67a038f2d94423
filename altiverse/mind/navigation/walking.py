"""The kernels behind `Mover`: at a tick or a call, turn what an avatar wants into a new anchor for its track."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.level.geometry import BODY_RADIUS, STEP_HEIGHT
from altiverse.mind.navigation.collision import (
    HEEDLESS,
    ROOM,
    TOUCHING,
    Stand,
    Surroundings,
    can_reach,
    heed_obstacles,
    heed_people,
    restrain,
    slide,
    stand_of,
)
from altiverse.mind.navigation.routes import in_sight
from altiverse.state.tables import Places
from altiverse_kernels.direct import direct
from altiverse_kernels.grid import Grid, gather
from altiverse_kernels.jit import helper, kernel
from skeleton.core.humanoid import Doubles, Ints
from skeleton.core.maths import clamp, lerp, smoothstep
from skeleton.gait.trajectory import (
    EAST,
    HEADING,
    NORTH,
    UP,
    Record,
    Records,
    accelerate,
    is_still,
    join,
    read,
    record,
    shortest,
    swivel,
)

TICK = 0.1
WALKING_SPEED = 1.4
CORNERS = 12  # of a route that are held at once; a longer one is planned again on the way
IDLE, DRIVEN, WALKING, ARRIVING, BACKING = range(5)  # modes
ARRIVED, WEDGED, LOST, REPORT = 1, 2, 4, 8  # news for Python: LOST asks for a new route, and REPORT for a Moved
PERSONAL_SPACE = 0.62  # between the middles of two people who pass
_BRAKING = 0.5  # seconds in which a walk comes to its end

PLAN = record(
    "mode until "  # `until`: when arriving or backing is over
    "not_before "  # it is still getting up
    "want_x want_y want_z facing "  # the velocity asked for, and the heading to hold
    "speed speed_factor haste target within "  # `speed` is 0 for the mood's; `target` is a row, or -1
    "goal_x goal_y goal_z "
    "corner corners nearest nearest_at "  # the least distance to the next corner so far, and when that was
    "wary "  # of ledges, on this route
    "lift "  # how far a jump has it above its `foothold`, which is the floor under it at the latest tick
    "sent_at sent_heading",
    "holds_facing climbing "
    "footed falling walked over_void",  # `footed`: it has a foothold. `walked`: since it was last put somewhere
    foothold=3,
    sent_position=3,
    sent_velocity=3,
    route=2 * CORNERS,
    heights=CORNERS,
)


class Plans(NamedTuple):
    plans: Records

    @classmethod
    def blank(cls, rows: int) -> "Plans":
        plans = np.zeros(rows, PLAN)
        plans["speed_factor"], plans["haste"], plans["sent_at"] = 1.0, 1.0, -1.0
        return cls(plans)


class Steered(NamedTuple):
    """One avatar, and all that it may run into."""

    row: int
    stand: Stand
    around: Surroundings
    grid: Grid
    places: Places


@helper
def _turn(glide: Record, heading: float, now: float) -> None:
    if abs(shortest(heading - glide.line, 360.0)) > 0.2:
        swivel(glide, now, heading, 0.2 + abs(shortest(heading - read(glide, now)[0], 360.0)) / 450.0)


@helper
def _go(track: Records, me: Steered, spared: int, want_x: float, want_z: float, ease: float, now: float) -> None:
    """Ease to a velocity, as far as obstacles, walls and people allow. The row `spared` may be touched."""
    (x, vx), (z, vz) = read(track[EAST], now), read(track[NORTH], now)
    if want_x == want_z == vx == vz == track[EAST].rate == track[NORTH].rate == 0.0:
        return
    reach = math.sqrt(max(want_x * want_x + want_z * want_z, vx * vx + vz * vz)) * ROOM
    count = heed_obstacles(me.around, me.stand, reach)
    if want_x != 0.0 or want_z != 0.0:
        count = heed_people(me.around.limits, count, me.row, spared, me.grid, me.places, reach)
    want_x, want_z, count = restrain(me.around, count, me.stand, want_x, want_z, ROOM)
    if want_x * want_x + want_z * want_z < 4e-4 and count > 0:
        want_x = want_z = 0.0
    # Every velocity on the way lies between two that are safe until the next tick, and so is safe too.
    safe_x, safe_z, count = restrain(me.around, count, me.stand, vx, vz, TICK)
    if abs(want_x - track[EAST].rate) + abs(want_z - track[NORTH].rate) + abs(safe_x - vx) + abs(safe_z - vz) > 1e-9:
        span = min(ease + math.hypot(want_x - safe_x, want_z - safe_z) / 14.0, 0.6)
        accelerate(track[EAST], now, x, safe_x, want_x, span)
        accelerate(track[NORTH], now, z, safe_z, want_z, span)


@helper
def _drive(plan: Record, track: Records, me: Steered, now: float) -> None:
    if plan.climbing:
        y, vy = read(track[UP], now)
        if track[UP].rate != plan.want_y:
            accelerate(track[UP], now, y, vy, plan.want_y, 0.2)
    haste = 0.0 if plan.climbing else plan.haste
    _go(track, me, -1, plan.want_x * haste, plan.want_z * haste, 0.12, now)
    if plan.holds_facing:
        _turn(track[HEADING], plan.facing, now)
    elif not plan.climbing and abs(plan.want_x) + abs(plan.want_z) > 1e-3:
        _turn(track[HEADING], math.degrees(math.atan2(plan.want_x, plan.want_z)), now)


@helper
def _give_way(plan: Record, me: Steered, vx: float, vz: float, horizon: float) -> tuple[float, float]:
    """Bend a velocity so as to miss the people whom it would meet within `horizon` seconds."""
    row, grid, places = me.row, me.grid, me.places
    x, y, z = places.position[row, 0], places.position[row, 1], places.position[row, 2]
    speed = math.hypot(vx, vz)
    sight, aside, slowed, nearest, toward_x, toward_z = min(1.5 + 2.0 * speed, 20.0), 0.0, 1.0, 1e9, 0.0, 0.0
    for index in range(gather(grid, (x, y, z), (sight, 0.0, sight))):
        other = grid.owner[grid.found[index]]
        dx, dz = places.position[other, 0] - x, places.position[other, 2] - z
        if dx * dx + dz * dz > sight * sight or other == row or abs(places.position[other, 1] - y) > 1.5:
            continue
        gap = math.sqrt(dx * dx + dz * dz)
        if gap < 0.15 or dx * vx + dz * vz < -0.2 * speed:
            continue  # behind, or spawned on the same spot
        closing_x, closing_z = vx - places.velocity[other, 0], vz - places.velocity[other, 2]
        from_goal = math.sqrt((x + dx - plan.goal_x) ** 2 + (z + dz - plan.goal_z) ** 2)
        if from_goal < PERSONAL_SPACE and closing_x == vx and closing_z == vz:
            if from_goal < TOUCHING and gap < 1.5 and other != plan.target:
                plan.within = max(plan.within, from_goal + PERSONAL_SPACE)  # someone stands there: stop beside them
            continue  # to go round would be to circle the goal
        if gap < nearest:
            nearest, toward_x, toward_z = gap, dx / gap, dz / gap
        when = (dx * closing_x + dz * closing_z) / max(closing_x * closing_x + closing_z * closing_z, 1e-6)
        miss_x, miss_z = dx - closing_x * min(when, horizon), dz - closing_z * min(when, horizon)
        shortfall = PERSONAL_SPACE - math.sqrt(miss_x * miss_x + miss_z * miss_z)
        if when > 0.0 and shortfall > 0.0:
            on_the_right = miss_x * vz - miss_z * vx > 0.05 * speed  # head on, both keep to their right
            aside += (-1.6 if on_the_right else 1.6) * shortfall / clamp(when, 0.25, max(horizon, 0.25))
            ahead = (dx * vx + dz * vz) / max(gap * speed, 1e-6)
            slowed = min(slowed, 1.0 - smoothstep(0.2, 0.7, ahead) * smoothstep(0.5 + 0.35 * speed, TOUCHING, gap))
    aside = clamp(aside / max(speed, 1e-6), -0.9, 0.9)
    norm = max(math.hypot(slowed, aside), 1.0)
    vx, vz = (vx * slowed + vz * aside) / norm, (vz * slowed - vx * aside) / norm
    vx, vz = slide(me.around.limits, heed_obstacles(me.around, me.stand, speed * ROOM), vx, vz, ROOM)
    share = min(max(nearest - TOUCHING, 0.0) / ROOM / max(vx * toward_x + vz * toward_z, 1e-6), 1.0)
    return (vx * share, vz * share) if vx * toward_x + vz * toward_z > 0.0 else (vx, vz)


@helper
def _is_clear(me: Steered, x: float, y: float, z: float, leeway: float) -> bool:
    stand = me.stand
    clear = in_sight(me.around.shapes, stand.x, stand.z, x, z, BODY_RADIUS)
    return clear and can_reach(me.around.geometry, stand, x, y, z, leeway)


@helper
def _walk(plan: Record, track: Records, me: Steered, now: float) -> int:
    (x, vx), (z, vz) = read(track[EAST], now), read(track[NORTH], now)
    last, target, places = int(plan.corners) - 1, int(plan.target), me.places
    fleeing = 0.0
    if target >= 0:
        goal_x, goal_y, goal_z = places.position[target, 0], places.position[target, 1], places.position[target, 2]
        moved = math.hypot(goal_x - plan.goal_x, goal_z - plan.goal_z)
        fleeing = math.hypot(places.velocity[target, 0], places.velocity[target, 2])
        direct = moved > 0.0 and plan.mode == WALKING and plan.corner == last
        if direct and _is_clear(me, goal_x, goal_y, goal_z, 1.3):
            plan.goal_y = plan.heights[last] = goal_y
            plan.goal_x = plan.route[2 * last] = goal_x
            plan.goal_z = plan.route[2 * last + 1] = goal_z
            plan.nearest += moved
        elif moved > 0.8 or (me.stand.height > 0.0 and abs(goal_y - plan.goal_y) > 1.5):
            return LOST
    if plan.mode != WALKING:
        if now < plan.until - 1e-6:
            return 0
        return ARRIVED if plan.mode == ARRIVING else LOST

    speed = max((plan.speed if plan.speed > 0.0 else WALKING_SPEED * plan.speed_factor) * plan.haste, 1e-3)
    corner = int(plan.corner)
    while corner < last:
        near = math.hypot(plan.route[2 * corner] - x, plan.route[2 * corner + 1] - z)
        next_x, next_y, next_z = plan.route[2 * corner + 2], plan.heights[corner + 1], plan.route[2 * corner + 3]
        if near > 0.12 and not (near < 0.4 + 0.35 * speed and _is_clear(me, next_x, next_y, next_z, STEP_HEIGHT)):
            break
        corner, plan.nearest = corner + 1, 1e9
    plan.corner = corner
    if corner == CORNERS - 1:
        return LOST
    dx, dz = plan.route[2 * corner] - x, plan.route[2 * corner + 1] - z
    distance = max(math.hypot(dx, dz), 1e-9)
    dx, dz = dx / distance, dz / distance
    bearing, horizon = math.degrees(math.atan2(dx, dz)), 1.8

    if corner == last:
        spare = math.hypot(plan.route[2 * last] - plan.goal_x, plan.route[2 * last + 1] - plan.goal_z)
        left, onward = max(distance - max(plan.within - spare, 0.0), 0.0), vx * dx + vz * dz
        if left <= max(onward * (_BRAKING + TICK) / 2.0, 0.16):
            span = clamp(2.0 * left / max(onward, 0.01), 0.2, 0.65)
            join(track[EAST], now, x + dx * left, 0.0, span)
            join(track[NORTH], now, z + dz * left, 0.0, span)
            if plan.holds_facing:
                _turn(track[HEADING], plan.facing, now)
            elif target >= 0:
                _turn(track[HEADING], math.degrees(math.atan2(plan.goal_x - x, plan.goal_z - z)), now)
            plan.mode, plan.until = ARRIVING, max(now + span, track[HEADING].start + track[HEADING].span)
            return 0
        speed, horizon = min(speed, 0.35 + 2.2 * left + fleeing), min(horizon, left / speed)

    if distance < plan.nearest - 0.1 * min(speed, 1.0):
        plan.nearest, plan.nearest_at = distance, now
    elif now - plan.nearest_at > 1.5:
        _go(track, me, -1, -0.6 * dx + 0.3 * dz, -0.6 * dz - 0.3 * dx, 0.2, now)
        plan.mode, plan.until = BACKING, now + 0.6
        return WEDGED
    shuffles = plan.holds_facing and corner == last and distance < 0.6  # too near to be worth turning twice
    if not shuffles:
        speed *= lerp(0.25, 1.0, smoothstep(130.0, 35.0, abs(shortest(bearing - read(track[HEADING], now)[0], 360.0))))
    want_x, want_z = _give_way(plan, me, dx * speed, dz * speed, horizon)
    if abs(want_x - track[EAST].rate) + abs(want_z - track[NORTH].rate) < 0.01 * min(distance, 2.0) * speed:
        want_x, want_z = track[EAST].rate, track[NORTH].rate
    _go(track, me, target, want_x, want_z, 0.16, now)
    course = math.degrees(math.atan2(want_x + 0.3 * dx, want_z + 0.3 * dz))
    _turn(track[HEADING], plan.facing if shuffles else course, now)
    return 0


@helper
def _strays(plan: Record, track: Records, ride: Doubles, now: float) -> bool:
    """Whether replicas would be 5 cm or 5 degrees out by the next tick, or the body has come to rest elsewhere."""
    still, error, motion = is_still(track[HEADING], now), 0.0, 0.0
    for axis in range(3):
        still = still and is_still(track[axis], now) and ride[axis] == 0.0
        guess = plan.sent_position[axis] + plan.sent_velocity[axis] * (now + TICK - plan.sent_at)
        error += (read(track[axis], now + TICK)[0] + ride[axis] * TICK - guess) ** 2
        motion += abs(plan.sent_velocity[axis])
    turned = abs(shortest(read(track[HEADING], now)[0] - plan.sent_heading, 360.0))
    if still:
        return motion > 0.0 or error > 1e-6 or turned > 0.06
    return error > 0.05**2 or turned > 5.0


@direct
@kernel
def steer_all(
    rows: Ints,
    grid: Grid,
    plans: Records,
    tracks: Records,
    places: Places,
    around: Surroundings,
    rides: Doubles,
    now: float,
    ticking: bool,
    news: NDArray[np.int64],
) -> int:
    """Steer `rows`, and return how many have news. `rides` has the velocities at which platforms carry them.

    Each gets a line of `news`: the row, what is new, and for a Moved the position in mm, the velocity in cm/s and the
    heading in tenths of a degree.
    """
    count = 0
    for row in rows:
        plan, track, found = plans[row], tracks[row], 0
        if plan.mode != IDLE and now >= plan.not_before:
            wary = HEEDLESS if plan.mode == DRIVEN else int(plan.wary)
            stand = stand_of(around.geometry, plan, track, places.focus_height[row], wary, now)
            me = Steered(int(row), stand, around, grid, places)
            if plan.mode == DRIVEN:
                _drive(plan, track, me, now)
            else:
                found = _walk(plan, track, me, now)
        elif plan.mode > DRIVEN:
            plan.nearest_at = now
        if ticking and now - plan.sent_at > TICK - 1e-4 and _strays(plan, track, rides[row], now):
            for axis in range(3):
                position, velocity = read(track[axis], now)
                velocity += rides[row, axis]
                news[count, 2 + axis], news[count, 5 + axis] = round(position * 1000.0), round(velocity * 100.0)
                plan.sent_position[axis] = news[count, 2 + axis] * 0.001
                plan.sent_velocity[axis] = news[count, 5 + axis] * 0.01
            news[count, 8] = round(read(track[HEADING], now)[0] * 10.0)
            plan.sent_at, plan.sent_heading = now, news[count, 8] * 0.1
            found |= REPORT
        if found:
            news[count, 0], news[count, 1] = row, found
            count += 1
    return count


@kernel
def settle_all(rows: Ints, tracks: Records, heights: Doubles, seconds: float, now: float) -> None:
    """Ease each row to its height. One that is not a number changes nothing."""
    for index in range(len(rows)):
        glide = tracks[rows[index], UP]
        if 1e-6 < abs(heights[index] - glide.line) < 1e9:
            join(glide, now, heights[index], 0.0, seconds)
