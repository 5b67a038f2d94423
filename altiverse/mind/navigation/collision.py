"""What a moving body must not run into: obstacles, people, and the walls and ledges of a level.

Each becomes a limit: a direction away from it, the gap that may still be closed, and the speed at which it recedes.
"""

import math
from typing import NamedTuple

from altiverse.level.geometry import BODY_RADIUS, STEP_HEIGHT, Geometry, is_empty
from altiverse.level.queries import NO_FLOOR, PACE, body_height, floor_at, follow, nearest_wall, support
from altiverse.mind.navigation.routes import BOTTOM, TOP, clearance
from altiverse.state.tables import Places
from altiverse_kernels.grid import Grid, gather
from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.humanoid import Doubles
from skeleton.gait.trajectory import EAST, NORTH, UP, Record, Records, read

ROOM = 0.3  # seconds of clear way that a body keeps before it
TOUCHING = 0.4  # metres between the middles of two people
MOST_LIMITS = 64
HEEDLESS, WARY, WARY_OF_VOID = range(3)  # whether a ledge stops a body, and then one with nothing at all below
_LYING = 0.4  # metres: the eyes of a body that can be stepped over are lower than this
_TRIES = 5  # walls that one velocity is bent by


class Surroundings(NamedTuple):
    geometry: Geometry
    shapes: Doubles  # the obstacles
    limits: Doubles  # (MOST_LIMITS, 4) scratch


class Stand(NamedTuple):
    """A body, as the level sees it."""

    x: float
    y: float  # of its floor, which its track only eases toward
    z: float
    lift: float  # how high it has jumped
    height: float  # 0 where there is no level
    wary: int


@helper
def stand_of(geometry: Geometry, plan: Record, track: Records, eyes: float, wary: int, now: float) -> Stand:
    x, y, z = read(track[EAST], now)[0], read(track[UP], now)[0], read(track[NORTH], now)[0]
    height = 0.0 if is_empty(geometry) else body_height(eyes)
    if plan.footed and height > 0.0:
        at = plan.foothold
        return Stand(x, follow(geometry, at[0], at[1], at[2], x - at[0], z - at[2]), z, plan.lift, height, wary)
    return Stand(x, y, z, 0.0, height, HEEDLESS)


@inlined
def _add(limits: Doubles, count: int, out_x: float, out_z: float, gap: float, receding: float) -> int:
    limits[count, 0], limits[count, 1], limits[count, 2], limits[count, 3] = out_x, out_z, max(gap, 0.0), receding
    return min(count + 1, len(limits) - 1)


@helper
def heed_obstacles(around: Surroundings, stand: Stand, reach: float) -> int:
    """Start the limits with the obstacles within `reach`, and return how many. A body may walk out of one."""
    count = 0
    for shape in around.shapes:
        distance, out_x, out_z = clearance(shape, stand.x, stand.z)
        if -0.02 < distance < reach + BODY_RADIUS and (stand.height == 0.0 or shape[BOTTOM] <= stand.y <= shape[TOP]):
            count = _add(around.limits, count, out_x, out_z, distance - BODY_RADIUS, 0.0)
    return count


@helper
def heed_people(limits: Doubles, count: int, row: int, spared: int, grid: Grid, places: Places, reach: float) -> int:
    """Add those within `reach`, but for the row `spared` and those who lie on the floor."""
    x, y, z = places.position[row, 0], places.position[row, 1], places.position[row, 2]
    reach = min(2.0 * reach + TOUCHING, 10.0)
    for index in range(gather(grid, (x, y, z), (reach, 0.0, reach))):
        other = grid.owner[grid.found[index]]
        if other == spared or places.focus_height[other] < _LYING * places.scale[other]:
            continue
        dx, dz = x - places.position[other, 0], z - places.position[other, 2]
        distance = math.sqrt(dx * dx + dz * dz)
        if 0.15 < distance < reach and abs(places.position[other, 1] - y) < 1.5:  # any nearer, they were put there
            coming = (places.velocity[other, 0] * dx + places.velocity[other, 2] * dz) / distance
            gap = (distance - TOUCHING) * (0.5 if coming > 0.05 else 1.0)  # two who approach have half each
            if count < len(limits) - 2 * _TRIES - 1 or gap < 0.1:
                count = _add(limits, count, dx / distance, dz / distance, gap, max(-0.7 * coming, 0.0))
    return count


@helper
def slide(limits: Doubles, count: int, vx: float, vz: float, seconds: float) -> tuple[float, float]:
    """What is left of a velocity that must keep within the limits for `seconds`."""
    for attempt in range(5):
        clipped = False
        for index in range(count):
            out_x, out_z = limits[index, 0], limits[index, 1]
            allowed, closing = limits[index, 2] / seconds + limits[index, 3], -(vx * out_x + vz * out_z)
            if closing - allowed > 1e-6:
                if attempt < 4:
                    vx, vz, clipped = vx + (closing - allowed) * out_x, vz + (closing - allowed) * out_z, True
                else:  # in a corner, or the mouth of a gap, only slowing down satisfies both sides
                    vx, vz = vx * allowed / closing, vz * allowed / closing
        if not clipped:
            break
    return vx, vz


@inlined
def _inland(geometry: Geometry, x: float, y: float, z: float) -> tuple[float, float]:
    """The way from beyond a ledge to where there is floor, or (0, 0)."""
    sum_x = sum_z = 0.0
    for spoke in range(16):
        dx, dz = math.sin(spoke * math.tau / 16), math.cos(spoke * math.tau / 16)
        if floor_at(geometry, x + 0.4 * dx, y + STEP_HEIGHT, z + 0.4 * dz)[0] > y - 1.5 * STEP_HEIGHT:
            sum_x, sum_z = sum_x + dx, sum_z + dz
    length = max(math.sqrt(sum_x * sum_x + sum_z * sum_z), 1e-3)
    return sum_x / length, sum_z / length


@helper
def first_contact(geometry: Geometry, stand: Stand, dx: float, dz: float) -> tuple[float, float, float, float, float]:
    """Try going this far over the floor.

    Returns the share that is free; the direction away from what ends it, and the gap to that; and the height there.
    """
    length, y, lift = math.sqrt(dx * dx + dz * dz), stand.y, stand.lift
    if length < 1e-6 or stand.height == 0.0:
        return 1.0, 0.0, 0.0, 0.0, y
    paces = min(math.ceil(length / PACE), 4000)
    for pace in range(paces + 1):
        gone_x, gone_z = dx * pace / paces, dz * pace / paces
        x, z, free = stand.x + gone_x, stand.z + gone_z, max(pace - 1, 0) / paces
        floor = support(geometry, x, y + lift, z) if pace else y
        if floor >= y - STEP_HEIGHT:
            y, lift = floor, max(lift - max(floor - y, 0.0), 0.0)
        elif stand.wary == WARY_OF_VOID or (stand.wary == WARY and floor > NO_FLOOR):
            out_x, out_z = _inland(geometry, x, y, z)
            return free, out_x, out_z, -(dx * out_x + dz * out_z) * free - 0.1, y
        knee = y + lift + STEP_HEIGHT
        distance, out_x, out_z, solid = nearest_wall(
            geometry, x, z, knee, max(y + stand.height, knee + 0.1), BODY_RADIUS - 0.01, dx / length, dz / length
        )
        if solid >= 0:
            return free, out_x, out_z, distance - BODY_RADIUS - gone_x * out_x - gone_z * out_z, y
    return 1.0, 0.0, 0.0, 0.0, y


@helper
def restrain(
    around: Surroundings, count: int, stand: Stand, want_x: float, want_z: float, seconds: float
) -> tuple[float, float, int]:
    """`slide`, with the walls that lie in the way added to the limits. Returns their new count too."""
    vx = vz = free = 0.0
    for _ in range(_TRIES):
        vx, vz = slide(around.limits, count, want_x, want_z, seconds)
        free, out_x, out_z, gap, _y = first_contact(around.geometry, stand, vx * seconds, vz * seconds)
        if free == 1.0:
            break
        count = _add(around.limits, count, out_x, out_z, gap, 0.0)
    return vx * free, vz * free, count


@helper
def can_reach(geometry: Geometry, stand: Stand, x: float, y: float, z: float, leeway: float) -> bool:
    """Whether the level lets a body go straight to a place, to end within `leeway` of its height."""
    if stand.height == 0.0:
        return True
    free, _out_x, _out_z, _gap, height = first_contact(geometry, stand, x - stand.x, z - stand.z)
    return free == 1.0 and (stand.wary == HEEDLESS or abs(height - y) < leeway)


@kernel
def restrain_ride(
    around: Surroundings,
    plans: Records,
    tracks: Records,
    row: int,
    eyes: float,
    paces: Doubles,
    seconds: float,
    now: float,
) -> None:
    """Bend each of the velocities `paces` (x, z) of a body that a clip carries."""
    stand = stand_of(around.geometry, plans[row], tracks[row], eyes, HEEDLESS, now)
    for pace in paces:
        count = heed_obstacles(around, stand, math.hypot(pace[0], pace[1]) * seconds)
        pace[0], pace[1], count = restrain(around, count, stand, pace[0], pace[1], seconds)
