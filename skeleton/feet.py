"""Feet, placed on the floor before anything else is posed.

A foot is a footprint in floor space (the point under the ankle, and a yaw), a pitch and a lift. A planted footprint
never moves: the heel rises about the ball of the foot, and the toes come down about the ankle.
"""

import math
from typing import NamedTuple

from skeleton.cadence import NEVER
from skeleton.humanoid import Doubles
from skeleton.jit import helper, inlined
from skeleton.legs import DEGREE, euler, sine_cosine
from skeleton.maths import Quat, Vec, X, Z, add, approach, clamp, lerp, rotate, smoothstep
from skeleton.shape import AHEAD, HEEL, SPREAD, TOE_OUT
from skeleton.track import EAST, NORTH, Record, Records, Root, from_floor, read, record, root_at, shortest, to_floor

FOOT_STATE = record(
    "x y z yaw slope pitch lift "
    "from_x from_y from_z from_yaw from_pitch from_lift to_x to_y to_z to_yaw "
    "swing "  # how far through its swing it is, from 0 to 1
    "strike "  # how far the toes were raised when the heel landed
    "ground ground_slope hump "  # from the latest probe; `hump` is how far the way there rises above a straight line
    "hurdle probed_at "  # that, eased, and the body's height at the probe
    "astray waited "  # how far it stands from home, and for how long it has
    "borrowed "  # how far a game's own clip places it
    "home_x home_z home_yaw",  # in body space: where it would stand
    "swinging shuffling leaping leads probe",  # a shuffle is out of rhythm; a probe asks for the ground at `to`
)
SHUFFLE_SECONDS = 0.3
_COMMITTED = 0.8  # from here on in a swing, the landing place is fixed


class Pace(NamedTuple):
    """The gait in this frame."""

    phase: float
    before: float  # the phase a frame ago
    last_phase: float
    rate: float  # cycles a second
    duty: float  # the share of a cycle for which a foot is down
    lead: float  # the share of a cycle from its landing until the hips are over it
    run: float  # 0 is a walk
    going: float  # 0 on the spot, 1 under way
    reach: float  # the length of a step: about 1 in a brisk walk
    forward: float  # 1 where the hips face the way it goes, -1 where it backs
    twist: float  # of the hips and feet, toward a sideways course
    width: float  # added to each foot's distance from the middle
    lift: float  # how high the feet are picked up, as a multiple of the usual
    grade: float  # how steep the way is
    flight: float  # from 0 to 1 through a jump, and otherwise -1
    stepping: bool


@helper
def set_home(foot: Record, side: int, build: Record, shape: Doubles, pace: Pace) -> None:
    """Where the foot belongs under the body. Walkers tread nearer to one line than they stand."""
    outward = 1.0 - 2.0 * side
    x = outward * (build.foot_x * (1.0 - pace.going * (0.24 + 0.16 * pace.run)) + shape[SPREAD] + pace.width)
    z = build.foot_z + shape[AHEAD + side] * (1.0 - pace.going)
    sine, cosine = sine_cosine(pace.twist)
    foot.home_x, foot.home_z = x * cosine + z * sine, z * cosine - x * sine
    foot.home_yaw = pace.twist + outward * (DEGREE * (9.0 - pace.going * (3.0 + 4.0 * pace.run)) + shape[TOE_OUT])


@helper
def put_down(foot: Record, root: Root, x: float, z: float, yaw: float) -> None:
    """Plant the foot at once, at a place in body space."""
    foot.x, foot.z = foot.to_x, foot.to_z = to_floor(root, x, z)
    foot.yaw = foot.to_yaw = root.yaw + yaw
    foot.swinging = foot.shuffling = foot.leaping = False
    foot.lift = foot.strike = 0.0


@helper
def pick_up(foot: Record, shuffling: bool) -> None:
    foot.from_x, foot.from_y, foot.from_z, foot.from_yaw, foot.from_pitch = foot.x, foot.y, foot.z, foot.yaw, foot.pitch
    foot.to_x, foot.to_y, foot.to_z, foot.to_yaw = foot.x, foot.y, foot.z, foot.yaw
    foot.hump = foot.hurdle = foot.waited = 0.0
    foot.swinging, foot.shuffling, foot.swing, foot.strike = True, shuffling, 0.0, 0.0


@helper
def aim(foot: Record, root: Root, x: float, z: float, yaw: float, share: float) -> None:
    """Move the landing place a share of the way to a place in the body space of `root`."""
    share *= smoothstep(_COMMITTED, _COMMITTED - 0.15, foot.swing)
    to_x, to_z = to_floor(root, x, z)
    foot.to_x, foot.to_z = lerp(foot.to_x, to_x, share), lerp(foot.to_z, to_z, share)
    foot.to_yaw += shortest(root.yaw + yaw - foot.to_yaw, math.tau) * share


@helper
def _home_in_reach(foot: Record, track: Records, landing: float, build: Record, then: Root) -> tuple[float, float]:
    """In the body space of `then`. While the body gathers speed, a step to its home there would be too long."""
    x, z = from_floor(then, -read(track[EAST], landing)[0], read(track[NORTH], landing)[0])
    reach = 0.42 * build.leg + 0.25 * abs(foot.home_x)
    share = reach / max(math.hypot(foot.home_x - x, foot.home_z - z), reach)
    return lerp(x, foot.home_x, share), lerp(z, foot.home_z, share)


@inlined
def is_stranded(foot: Record, build: Record, root: Root) -> bool:
    """Whether the body has been snatched away from a planted foot."""
    x, z = foot.x - root.position[0], foot.z - root.position[2]
    return bool(not (foot.swinging or foot.leaping) and x * x + z * z > (1.5 * build.leg * root.size) ** 2)


@helper
def reset(foot: Record, side: int, root: Root, pace: Pace) -> None:
    """Put the foot where it would be had the body always moved as it does now."""
    put_down(foot, root, foot.home_x, foot.home_z, foot.home_yaw)
    if pace.stepping:
        seconds = (pace.lead - (pace.phase - 0.5 * side) % 1.0) / pace.rate
        foot.x = foot.to_x = foot.x + root.velocity[0] * seconds
        foot.z = foot.to_z = foot.z + root.velocity[2] * seconds
    foot.y = foot.to_y = foot.ground = root.position[1]
    foot.slope = foot.ground_slope = foot.pitch = 0.0
    foot.probe = True


@inlined
def _heel_rise(behind: float) -> float:
    """The pitch of a foot that is `behind` the hips by this many leg lengths."""
    return 60.0 * DEGREE * clamp((behind - 0.08) / 0.54, 0.0, 1.05) ** 2


@helper
def _stand(foot: Record, side: int, build: Record, shape: Doubles, root: Root, pace: Pace, dt: float) -> None:
    foot.lift = 0.0
    if not pace.stepping:
        foot.pitch = lerp(foot.pitch, shape[HEEL + side], approach(0.03, dt))
        return
    cycle = (pace.phase - 0.5 * side) % 1.0
    x, z = from_floor(root, foot.x, foot.z)
    x, z = x - foot.home_x, z - foot.home_z
    sine, cosine = sine_cosine(pace.twist)
    below = max(root.position[1] - foot.y, 0.0) / root.size
    foot.pitch = shape[HEEL + side] + _heel_rise((below * pace.going - x * sine - z * cosine) / build.leg)
    foot.pitch -= foot.strike * max(1.0 - cycle / (0.2 * pace.duty), 0.0) ** 2
    landing = pace.phase - cycle + 1.0
    strained = math.hypot(x, z) > 0.74 * build.leg and cycle > 0.5 * pace.duty
    twisted = abs(shortest(foot.yaw - root.yaw - foot.home_yaw, math.tau)) > 1.5
    if landing <= pace.last_phase + 1e-6 and cycle < 0.95 and (cycle >= pace.duty or strained or twisted):
        pick_up(foot, False)
        late = clamp(cycle - pace.duty, 0.0, pace.phase - pace.before)
        foot.swing = late / (1.0 - cycle + late)


@helper
def _swing(foot: Record, build: Record, root: Root, pace: Pace, end_pitch: float) -> None:
    """Carry the foot along its arc. It leaves and meets the floor from straight above."""
    u = foot.swing
    run, reach = (0.0, 0.0) if foot.shuffling else (pace.run, pace.reach)
    along = smoothstep(0.03 - 0.03 * run, 0.96 + 0.02 * run * pace.forward, u)
    along = lerp(along, u, 0.45 * run * smoothstep(0.0, 0.25, u) * smoothstep(1.0, 0.7, u))
    foot.x, foot.z = lerp(foot.from_x, foot.to_x, along), lerp(foot.from_z, foot.to_z, along)
    foot.yaw = lerp(foot.from_yaw, foot.to_yaw, along)
    rise = (foot.to_y - foot.from_y) / root.size
    foot.y = lerp(foot.from_y, foot.to_y, smoothstep(0.0, 0.65, u) if rise > 0.0 else smoothstep(0.3, 1.0, u))
    arch = 4.0 * u * (1.0 - u)
    walking = arch * (1.0 + reach * (1.0 - arch)) * (0.042 + 0.02 * reach * (1.4 - 2.0 * u))
    sprint = clamp(math.hypot(root.velocity[0], root.velocity[2]) / root.size / 4.6, 0.45, 1.15)
    striding = arch * (1.55 - 1.25 * u) * sprint * lerp(0.2, 0.4, max(pace.forward, 0.0))
    hurdle = arch * min(0.12 * abs(rise) + foot.hurdle, 0.3 * build.clearance)
    foot.lift = (
        lerp(walking * build.clearance, striding * 0.5 * (build.leg + build.clearance), run) * pace.lift + hurdle
    )
    flick = lerp(4.0 + 12.0 * reach, 42.0, run) * DEGREE * 9.5 * u * (1.0 - u) ** 3
    if foot.shuffling:
        foot.lift *= min(0.45 + 0.35 * foot.astray, 1.0) * build.leg / build.clearance  # the hips may be low
    foot.pitch = lerp(foot.from_pitch, end_pitch, smoothstep(0.12 + 0.2 * run, 0.95, u)) + flick


@helper
def _leap(foot: Record, side: int, build: Record, root: Root, pace: Pace, dt: float) -> None:
    """In the air the feet travel with the body: they trail, tuck, and reach for the landing."""
    if not foot.leaping:
        lift, onward = foot.lift, dt if foot.swinging else 0.0
        pick_up(foot, False)
        foot.from_x, foot.from_z = from_floor(
            root, foot.x + root.velocity[0] * onward, foot.z + root.velocity[2] * onward
        )
        foot.from_yaw, foot.from_lift = shortest(foot.yaw - root.yaw, math.tau), lift
        foot.leaping = True
    u, pitch = pace.flight, foot.from_pitch
    if pace.last_phase < NEVER:
        foot.leads = (pace.last_phase - 0.5 * side) % 1.0 == 0.0
    ahead = pace.lead / 1.4 * (1.0 if foot.leads else -0.4)  # seconds of travel
    x, z = from_floor(root, root.position[0] + root.velocity[0] * ahead, root.position[2] + root.velocity[2] * ahead)
    fit = min(1.0, 0.3 * build.leg / max(math.hypot(x, z), 1e-6))
    share = smoothstep(0.0, 0.7, u)
    x, z = lerp(foot.from_x, foot.home_x + x * fit, share), lerp(foot.from_z, foot.home_z + z * fit, share)
    put_down(foot, root, x, z, lerp(foot.from_yaw, foot.home_yaw, share))
    foot.leaping = True
    foot.y = foot.to_y = foot.ground = lerp(foot.y, root.position[1], share)
    tuck = smoothstep(0.1, 0.5, u) * smoothstep(1.0, 0.55, u)
    foot.lift = foot.from_lift * (1.0 - share) + build.leg * tuck * (0.3 if foot.leads else 0.24)
    foot.pitch = pitch * (1.0 - share) + 38.0 * DEGREE * smoothstep(0.0, 0.12, u) * smoothstep(1.05, 0.6, u)


@helper
def advance(
    foot: Record,
    side: int,
    build: Record,
    shape: Doubles,
    track: Records,
    root: Root,
    pace: Pace,
    now: float,
    dt: float,
) -> None:
    """Bring the foot up to `now`."""
    if pace.flight >= 0.0:
        _leap(foot, side, build, root, pace, dt)
        return
    if foot.leaping:
        foot.leaping, foot.probe = False, True
    was = foot.swing if foot.swinging else -1.0
    if foot.swinging:
        to_go = 1.0 - (pace.before - 0.5 * side) % 1.0
        if foot.shuffling or not pace.stepping:
            foot.swing += dt / SHUFFLE_SECONDS
        else:
            foot.swing += (1.0 - foot.swing) * (pace.phase - pace.before + 1e-9) / to_go
        if foot.swing >= 1.0:
            foot.x, foot.z, foot.yaw, foot.swinging = foot.to_x, foot.to_z, foot.to_yaw, False
    if not foot.swinging:
        _stand(foot, side, build, shape, root, pace, dt)
    if foot.swinging:
        end_pitch = shape[HEEL + side]
        if pace.stepping and not foot.shuffling:
            cycles = 1.0 - (pace.phase - 0.5 * side) % 1.0
            then = root_at(track, now + (cycles + pace.lead) / pace.rate, root.size)
            x, z = _home_in_reach(foot, track, now + cycles / pace.rate, build, then)
            aim(foot, then, x, z, foot.home_yaw, approach(0.03, dt) if was >= 0.0 else 1.0)
            foot.strike = lerp(22.0 * pace.reach, 6.0, pace.run) * DEGREE * max(pace.forward, 0.0)
            end_pitch += _heel_rise(-pace.forward * pace.reach * 0.55) - foot.strike
        if (was < 0.0) or (was < 0.4 <= foot.swing) or (was < _COMMITTED <= foot.swing):
            foot.probe = True
        foot.to_y = lerp(foot.to_y, foot.ground, approach(0.025, dt))
        foot.hurdle = lerp(foot.hurdle, foot.hump / root.size, approach(0.025, dt))
        _swing(foot, build, root, pace, end_pitch)
    elif foot.y != foot.ground:
        foot.y = foot.to_y = lerp(foot.y, foot.ground, approach(0.025, dt))
    if foot.slope != foot.ground_slope:
        foot.slope = lerp(foot.slope, foot.ground_slope, approach(0.04 if foot.swinging else 0.02, dt))


@helper
def rolled(build: Record, at: Vec, yaw: float, slope: float, pitch: float, lift: float) -> tuple[Vec, Quat, float]:
    """The ankle, the foot's rotation and the bend of the toes, for a footprint `at` in body space."""
    half_sine, half_cosine = sine_cosine(0.5 * pitch)
    sine, cosine = 2.0 * half_sine * half_cosine, 1.0 - 2.0 * half_sine * half_sine
    if pitch > 0.0:
        instep = build.ankle_height - build.ball_height
        height = build.ball_height + instep * cosine + (build.ball_ahead + build.stiff_toe) * sine
        ahead = build.ball_ahead * (1.0 - cosine) + instep * sine
    else:
        height, ahead = max(build.ankle_height * cosine - build.heel_behind * sine, 0.8 * build.ankle_height), 0.0
    ankle = add(at, rotate(euler(-slope, yaw, 0.0), (0.0, height, ahead)))
    toes = (
        clamp(pitch, 0.0, 1.3)
        * smoothstep(1.3 * build.toe_length, 0.0, lift)
        * (1.0 - build.stiff_toe / build.toe_length)
    )
    return (ankle[0], ankle[1] + lift, ankle[2]), euler(pitch - slope, yaw, 0.0), toes


@helper
def attitude(turn: Quat) -> tuple[float, float]:
    """The yaw and pitch of a foot."""
    toward, leftward = rotate(turn, Z), rotate(turn, X)
    return math.atan2(-leftward[2], leftward[0]), -math.asin(clamp(toward[1], -1.0, 1.0))


@inlined
def footprint(foot: Record, build: Record, root: Root) -> tuple[Vec, float]:
    """In body space, with its yaw. Ground far above or below the body is not what it stands on."""
    x, z = from_floor(root, foot.x, foot.z)
    y = clamp((foot.y - root.position[1]) / root.size, -0.6 * build.clearance, 0.6 * build.clearance)
    return (x, y, z), shortest(foot.yaw - root.yaw, math.tau)
