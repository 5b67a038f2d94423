"""The kernel that keeps the owner's avatars on the floors of a level, and lets them fall where there is none."""

import math

from altiverse.level.geometry import STEP_HEIGHT, Geometry
from altiverse.level.queries import NO_FLOOR, follow, landing, support
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import helper, kernel
from skeleton.core.humanoid import Doubles, Ints
from skeleton.gait.step_timing import JUMP_GRAVITY, hop_height
from skeleton.gait.trajectory import EAST, NORTH, UP, Record, Records, accelerate, join, launch, read

SETTLE = 0.3  # seconds in which a body comes to the height of the ground
LOOK_AHEAD = 0.23  # seconds: the lag of that easing, renewed at every tick, so that on a slope it cancels
STANDS, LEAVES_FLOOR, FALLS, LANDS = range(4)
_FASTEST_FALL = 50.0


@helper
def _fall(geometry: Geometry, plan: Record, track: Records, y: float, vy: float, floor: float, now: float) -> float:
    """Go on falling toward `floor`, or toward a higher one just ahead. Returns the seconds until it is there."""
    vy = max(vy, -_FASTEST_FALL)
    seconds = (vy + math.sqrt(vy * vy + 2.0 * JUMP_GRAVITY * max(y - floor, 0.0))) / JUMP_GRAVITY
    soon = now + min(seconds, 0.1)
    ahead = support(geometry, read(track[EAST], soon)[0], y, read(track[NORTH], soon)[0])
    if floor < ahead < y - 0.02:
        seconds = (vy + math.sqrt(vy * vy + 2.0 * JUMP_GRAVITY * (y - ahead))) / JUMP_GRAVITY
    seconds = max(seconds, 0.002)
    accelerate(track[UP], now, y, vy, vy - JUMP_GRAVITY * seconds, seconds)
    plan.falling, plan.footed, plan.foothold[1] = True, False, y
    return seconds


@helper
def _keep_footing(geometry: Geometry, plan: Record, track: Records, rhythm: Record, now: float) -> tuple[int, float]:
    (x, vx), (y, vy), (z, vz) = read(track[EAST], now), read(track[UP], now), read(track[NORTH], now)
    from_x, floor, from_z = plan.foothold[0], plan.foothold[1], plan.foothold[2]
    plan.foothold[0], plan.foothold[2], plan.lift = x, z, 0.0
    if plan.falling:
        floor = support(geometry, x, max(y, floor - STEP_HEIGHT + 0.01), z)  # it may have passed one since last time
        if NO_FLOOR < floor < y - 0.01 or (vy > 0.0 and floor > NO_FLOOR):
            return FALLS, _fall(geometry, plan, track, y, vy, floor, now)
        floor = y if floor == NO_FLOOR else floor
        launch(track[UP], now, y, 0.0, floor, 0.0, 0.08)
        plan.falling, plan.footed, plan.foothold[1] = False, True, floor
        return LANDS, 0.0

    moved = plan.footed and abs(x - from_x) + abs(z - from_z) > 1e-9
    floor = follow(geometry, from_x, floor, from_z, x - from_x, z - from_z) if plan.footed else track[UP].line
    hop = plan.lift = hop_height(rhythm, now)
    under = support(geometry, x, floor + hop, z)
    plan.walked = (plan.walked or moved) and (under > NO_FLOOR or moved or plan.over_void)
    if not plan.walked:  # a level may be built round those who are there already
        under = max(under, landing(geometry, x, floor, z))
    plan.footed, plan.over_void = True, under == NO_FLOOR
    if under >= floor - STEP_HEIGHT:
        floor, plan.lift = under, max(hop - max(under - floor, 0.0), 0.0)
    elif under > NO_FLOOR:
        rising = 0.5 * JUMP_GRAVITY * (rhythm.take_off + rhythm.touch_down - 2.0 * now)
        if hop > 0.0 and rising <= 0.0:  # the rest of a jump becomes a fall, by the same arc
            return LEAVES_FLOOR, _fall(geometry, plan, track, y + hop, vy + rising, under, now)
        if rhythm.carried or now >= rhythm.touch_down:
            return LEAVES_FLOOR, _fall(geometry, plan, track, y, min(vy, 0.0), under, now)
    plan.foothold[1] = floor
    ahead = follow(geometry, x, floor, z, vx * LOOK_AHEAD, vz * LOOK_AHEAD)
    if hop > 0.0:
        ahead = max(ahead, support(geometry, x + vx * LOOK_AHEAD, floor + plan.lift, z + vz * LOOK_AHEAD))
    if abs(ahead - track[UP].line) > 1e-6 or track[UP].rate != 0.0:
        join(track[UP], now, ahead, 0.0, SETTLE)
    return STANDS, 0.0


@direct
@kernel
def fall_all(
    rows: Ints,
    geometry: Geometry,
    plans: Records,
    tracks: Records,
    rhythms: Records,
    leashes: Records,
    now: float,
    news: Doubles,
) -> int:
    """Returns how many have a line of `news`: the row, what it does in the air, and the seconds until it lands."""
    count = 0
    for row in rows:
        plan = plans[row]
        if leashes[row].bound or plan.climbing:
            plan.footed = plan.falling = False
            continue
        what, seconds = _keep_footing(geometry, plan, tracks[row], rhythms[row], now)
        if what != STANDS:
            news[count, 0], news[count, 1], news[count, 2] = row, what, seconds
            count += 1
    return count
