"""Feet, placed on the floor before anything else is posed.

A foot is a footprint in floor space (the point under the ankle, and a yaw), a pitch and a lift. A planted footprint
never moves: the heel rises about the ball of the foot, and the toes come down about the ankle.
"""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import bearing
from skeleton.core.humanoid import Doubles
from skeleton.core.lanes import where
from skeleton.core.maths import Quat, Vec, X, Z, add, approach, clamp, lerp, rotate, smoothstep
from skeleton.gait.habits import wander
from skeleton.gait.stance_shape import AHEAD, HEEL, SPREAD, TOE_OUT
from skeleton.gait.trajectory import (
    EAST,
    NORTH,
    Record,
    Records,
    Root,
    fraction,
    from_floor,
    read,
    record,
    root_at,
    shortest,
    to_floor,
    turned_to_body,
)
from skeleton.ik.two_bone_leg import DEGREE, euler, sine_cosine

ARC_KNOTS = 13
FOOT_STATE = record(  # what a standing foot needs comes first, and what only rough ground needs last, for the cache
    "x y z yaw slope pitch lift "
    "home_x home_z home_yaw "  # in body space: where it would stand
    "borrowed "  # how far a game's own clip places it
    "astray waited "  # how far it stands from home, and for how long it has
    "urge "  # how many cycles overdue its next step was, a frame ago
    "swing span "  # how far through its swing it is, from 0 to 1, and the length of that swing in cycles
    "ground ground_slope from_y to_y "  # `ground` is the height at the latest probe
    "from_x from_z from_yaw from_pitch from_lift to_x to_z to_yaw "
    "goal_x goal_z bend_x bend_z "  # where it was last aimed, and how far changes of aim have bent its way
    "lands_at passed_at "  # when it should land, and the hips pass over it. Below 0 in a swing's first frame
    "strike "  # how far the toes were raised when the heel landed
    "speed_x speed_z "
    "hump hurdle "  # how far the way there rises above a straight line, and that eased
    "grade_x grade_z ground_x ground_z probed_at "  # the plane at the probe, its place, and the body's height then
    "carry_x carry_z "  # the velocity with which it began a swing in the air
    "aloft outstretched "  # its seconds in a jump, and the seconds of travel by which it reaches past its landing
    "fence_yaw fence_least fence_most "  # the bounds, along one direction, of a tread that it is `fenced` to
    "arc_from",  # the point in the swing from which `arc` gives its heights over rough ground
    "swinging shuffling leaping leads probe "  # a shuffle is out of rhythm; a probe asks for the ground at `to`
    "rough fenced",  # rough: the ground under this step is no plane
    arc=ARC_KNOTS,
)
SHUFFLE_SECONDS = 0.3
LANDING_PITCH = 24.0 * DEGREE  # a jump lands on the toes
_CUSHION = 0.08  # and the heels come down in this many seconds
COMMITTED = 0.8  # from here on in a swing, the landing place is fixed, unless the body would be out of its reach
_LAST_PICK_UP = 0.95  # of a cycle: a foot that is still down by then stays down for the next
WITHIN_REACH = 0.5  # leg lengths from under its hip, beyond which a flat foot would pull the hips far down


PACE = record(  # the gait in this frame
    "phase before last_phase "  # `before` is the phase a frame ago
    "rate "  # cycles a second
    "duty "  # the share of a cycle for which a foot is down
    "lead "  # the share of a cycle from its landing until the hips are over it
    "run "  # 0 is a walk
    "going "  # 0 on the spot, 1 under way
    "reach "  # the length of a step: about 1 in a brisk walk
    "forward "  # 1 where the hips face the way it goes, -1 where it backs
    "twist twist_sine twist_cosine "  # of the hips and feet, toward a sideways course
    "width toe_out "  # added to each foot's distance from the middle, and to its angle
    "stray "  # how far from its place a foot may land
    "walking "  # 1 in a walk forwards
    "spring "  # 1 where the walker rises onto the ball of the foot
    "lift "  # how high the feet are picked up, as a multiple of the usual
    "grade "  # how steep the way is
    "flight "  # from 0 to 1 through a jump, and otherwise -1
    "news "  # the share of this frame for which the latest changes of rhythm have held
    "landed",  # seconds since a jump's end
    "stepping",
)
Pace = Record


@inlined
def set_home(foot: Record, side: int, build: Record, shape: Doubles, pace: Pace, rhythm: Record, now: float) -> None:
    """Where the foot belongs under the body. Walkers tread nearer to one line than they stand, and never exactly."""
    outward = 1.0 - 2.0 * side
    x = outward * (build.foot_x * (1.0 - pace.going * (0.24 + 0.16 * pace.run)) + shape[SPREAD] + pace.width)
    z = build.foot_z + shape[AHEAD + side] * (1.0 - pace.going)
    yaw = DEGREE * (9.0 - pace.going * (3.0 + 4.0 * pace.run)) + shape[TOE_OUT] + pace.toe_out
    if pace.stray > 1e-5:  # as of its landing, so that one who has just been met stands where the others see it
        lands = now + ((1.0 if foot.swinging else 0.0) - fraction(pace.phase - 0.5 * side)) / pace.rate
        x, z = x + pace.stray * wander(rhythm, lands, 0.31), z + 0.5 * pace.stray * wander(rhythm, lands, 0.43)
    sine, cosine = pace.twist_sine, pace.twist_cosine
    foot.home_x, foot.home_z = x * cosine + z * sine, z * cosine - x * sine
    foot.home_yaw = pace.twist + outward * yaw


@helper
def put_down(foot: Record, root: Root, x: float, z: float, yaw: float) -> None:
    """Plant the foot at once, at a place in body space."""
    foot.x, foot.z = foot.to_x, foot.to_z = to_floor(root, x, z)
    foot.yaw = foot.to_yaw = root.yaw + yaw
    foot.swinging = foot.shuffling = foot.leaping = False
    foot.lift = foot.strike = foot.urge = 0.0


@helper
def pick_up(foot: Record, shuffling: bool) -> None:
    foot.from_x, foot.from_y, foot.from_z, foot.from_yaw, foot.from_pitch = foot.x, foot.y, foot.z, foot.yaw, foot.pitch
    foot.to_x, foot.to_y, foot.to_z, foot.to_yaw = foot.x, foot.y, foot.z, foot.yaw
    foot.hump = foot.hurdle = foot.waited = foot.bend_x = foot.bend_z = foot.from_lift = 0.0
    foot.swinging, foot.shuffling, foot.swing, foot.span, foot.strike = True, shuffling, 0.0, 1.0, 0.0
    foot.fenced, foot.rough, foot.lands_at = False, False, 0.0


@helper
def swing_on(foot: Record, side: int, pace: Pace, since: float, speed_x: float, speed_z: float) -> None:
    """Begin a step from where the foot is in the air, as of the point `since` in its cycle."""
    lift, cycle = foot.lift, fraction(pace.phase - 0.5 * side)
    pick_up(foot, False)
    foot.from_lift, foot.carry_x, foot.carry_z, foot.span = lift, speed_x, speed_z, 1.0 - since
    foot.swing, foot.lands_at = max(cycle - since, 0.0) / foot.span, -1.0


@inlined
def ground_at(foot: Record, x: float, z: float) -> float:
    """The height of the plane that the foot last probed."""
    return float(foot.ground + foot.grade_x * (x - foot.ground_x) + foot.grade_z * (z - foot.ground_z))


@helper
def aim(foot: Record, root: Root, x: float, z: float, yaw: float, was: float, dt: float) -> None:
    """Ease the landing place toward a place in the body space of `root`. The swing `was` there a frame ago, or below 0.

    The foot stays where it is, and makes up the difference in the rest of its swing.
    """
    x, z = foot.goal_x, foot.goal_z = to_floor(root, x, z)
    if foot.fenced:
        sine, cosine = math.sin(foot.fence_yaw), math.cos(foot.fence_yaw)
        shift = clamp(x * sine + z * cosine, foot.fence_least, foot.fence_most) - x * sine - z * cosine
        x, z = x + shift * sine, z + shift * cosine
    share, middle, kept = 1.0, 0.5 * (was + foot.swing), 0.0
    if was >= 0.0:
        share = approach(0.03, dt * smoothstep(COMMITTED, COMMITTED - 0.15, middle))
        along = min(smoothstep(0.0, 0.96, middle), 0.93)
        kept = along / (1.0 - along)
    dx, dz = (x - foot.to_x) * share, (z - foot.to_z) * share
    foot.to_x, foot.to_z, foot.to_y = foot.to_x + dx, foot.to_z + dz, foot.to_y + foot.grade_x * dx + foot.grade_z * dz
    foot.bend_x, foot.bend_z = foot.bend_x - dx * kept, foot.bend_z - dz * kept
    foot.to_yaw += shortest(root.yaw + yaw - foot.to_yaw, math.tau) * share


@helper
def _home_in_reach(foot: Record, track: Records, landing: float, build: Record, then: Root) -> tuple[float, float]:
    """In the body space of `then`. While the body gathers speed, a step to its home there would be too long."""
    x, z = from_floor(then, -read(track[EAST], landing)[0], read(track[NORTH], landing)[0])
    reach = 0.42 * build.leg + 0.25 * abs(foot.home_x)
    share = reach / max(math.sqrt((foot.home_x - x) ** 2 + (foot.home_z - z) ** 2), reach)
    return lerp(x, foot.home_x, share), lerp(z, foot.home_z, share)


@helper
def _rein_in(foot: Record, build: Record, landing: Root, was: float) -> None:
    """Draw the landing place within reach of a body that has swerved or checked, before the foot is down."""
    x, z = from_floor(landing, foot.to_x, foot.to_z)
    distance = math.sqrt(x * x + z * z)
    excess = distance - WITHIN_REACH * build.leg - 0.25 * abs(foot.home_x)
    if excess > 0.0:
        share = (1.0 - (max(0.96 - foot.swing, 0.0) / (0.96 - was)) ** 2) * excess / distance
        dx, dz = (landing.position[0] - foot.to_x) * share, (landing.position[2] - foot.to_z) * share
        foot.to_x, foot.to_z = foot.to_x + dx, foot.to_z + dz
        foot.to_y += foot.grade_x * dx + foot.grade_z * dz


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
        cycle = fraction(pace.phase - 0.5 * side)
        seconds = (pace.lead - (cycle if cycle < _LAST_PICK_UP else cycle - 1.0)) / pace.rate
        foot.x = foot.to_x = foot.x + root.velocity[0] * seconds
        foot.z = foot.to_z = foot.z + root.velocity[2] * seconds
    foot.y = foot.to_y = foot.ground = root.position[1]
    foot.slope = foot.ground_slope = foot.grade_x = foot.grade_z = foot.pitch = 0.0
    foot.probe = True


@inlined
def _heel_rise(behind: float) -> float:
    """The pitch of a foot that is `behind` the hips by this many leg lengths."""
    return 60.0 * DEGREE * clamp((behind - 0.08) / 0.54, 0.0, 1.05) ** 2


@inlined
def _stand(foot: Record, side: int, build: Record, shape: Doubles, root: Root, pace: Pace, dt: float) -> None:
    foot.lift = 0.0
    cushion = LANDING_PITCH * (1.0 - pace.landed / _CUSHION) ** 2 if 0.0 <= pace.landed < _CUSHION else 0.0
    if not pace.stepping:
        if cushion > 0.0:
            foot.pitch = cushion
        elif abs(foot.pitch - shape[HEEL + side]) > 1e-7:
            foot.pitch = lerp(foot.pitch, shape[HEEL + side], approach(0.03, dt))
        foot.urge = 0.0
        return
    cycle, passed = fraction(pace.phase - 0.5 * side), pace.phase - pace.before
    x, z = from_floor(root, foot.x, foot.z)
    x, z = x - foot.home_x, z - foot.home_z
    across, along = turned_to_body(root, root.velocity[0] / pace.rate, root.velocity[2] / pace.rate)
    twist = shortest(foot.yaw - root.yaw - foot.home_yaw, math.tau)
    sine, cosine = sine_cosine(pace.twist + 0.5 * twist)  # between the way that the hips and the foot point
    aside = x * cosine - z * sine  # where no rising heel lengthens the leg
    ahead, least = 0.0, 0.5 * pace.duty
    if x * across + z * along < 0.0:  # a runner that has turned away from a foot takes it up at once
        ahead, least = max(x * sine + z * cosine, 0.0), least * (1.0 - pace.run)
    strain = (math.sqrt(x * x + z * z + aside * aside + ahead * ahead) - 0.74 * build.leg) / max(
        math.sqrt(across**2 + along**2), build.leg
    )
    urge, late = max(cycle - pace.duty, min(strain, cycle - least), 0.2 * (abs(twist) - 1.5)), -1.0
    if urge >= 0.0 and cycle < _LAST_PICK_UP and pace.phase - cycle + 1.0 <= pace.last_phase + 1e-6:
        late = min(passed * urge / (urge - foot.urge) if foot.urge < 0.0 else min(passed, urge), cycle)
        x, z = x + across * late, z + along * late  # as it was when it left the floor, between two frames
    foot.urge = urge
    below = max(root.position[1] - foot.y, 0.0) / root.size
    foot.pitch = (
        shape[HEEL + side] + build.roll * _heel_rise((below * pace.going - x * sine - z * cosine) / build.leg) + cushion
    )
    # Once the other foot is down, the heel peels away and lets the knee fold.
    peel = (
        clamp((cycle - max(late, 0.0) - 0.46) / 0.15, 0.0, 1.2) ** 2 * pace.walking * max(1.0 - 3.0 * pace.grade, 0.0)
    )
    foot.pitch += build.roll * DEGREE * (12.0 * peel + 9.0 * pace.spring * smoothstep(0.12, 0.34, cycle))
    foot.pitch -= foot.strike * max(1.0 - cycle / (0.2 * pace.duty), 0.0) ** 2
    if late >= 0.0:
        pick_up(foot, False)
        foot.span = 1.0 - cycle + late
        foot.swing, foot.lands_at = late / foot.span, -1.0


@helper
def _arc_height(foot: Record) -> float:
    """By a quadratic B-spline, which rounds the corners, and which starts and ends on its outer knots."""
    last = ARC_KNOTS - 1
    at = clamp((foot.swing - foot.arc_from) / (1.0 - foot.arc_from), 0.0, 1.0) * last
    knot = int(clamp(at + 0.5, 1.0, last - 1.0))
    before, here, after, off = foot.arc[knot - 1], foot.arc[knot], foot.arc[knot + 1], at - knot
    if abs(off) > 0.5:
        return float(lerp(here, after if off > 0.0 else before, abs(off)))
    return float(here + 0.5 * (before - here) * (0.5 - off) ** 2 + 0.5 * (after - here) * (0.5 + off) ** 2)


@inlined
def _swing(foot: Record, build: Record, root: Root, pace: Pace, end_pitch: float) -> None:
    """Carry the foot along its arc. It leaves and meets the floor from straight above."""
    u = foot.swing
    run, reach = (0.0, 0.0) if foot.shuffling else (pace.run, pace.reach)
    along, straight = smoothstep(0.03 - 0.03 * run, 0.96 + 0.02 * run * pace.forward, u), smoothstep(0.96, 0.0, u)
    along = lerp(along, u, 0.45 * run * smoothstep(0.0, 0.25, u) * smoothstep(1.0, 0.7, u))
    foot.x = lerp(foot.from_x, foot.to_x, along) + foot.bend_x * straight
    foot.z = lerp(foot.from_z, foot.to_z, along) + foot.bend_z * straight
    foot.yaw = lerp(foot.from_yaw, foot.to_yaw, along)
    rise = (foot.to_y - foot.from_y) / root.size
    foot.y = lerp(foot.from_y, foot.to_y, along) + (foot.grade_x * foot.bend_x + foot.grade_z * foot.bend_z) * straight
    if foot.rough:
        foot.y = _arc_height(foot)
    arch = 4.0 * u * (1.0 - u)
    walking = arch * (1.0 + reach * (1.0 - arch)) * (0.042 + 0.02 * reach * (1.4 - 2.0 * u))
    sprint = clamp(math.sqrt(root.velocity[0] ** 2 + root.velocity[2] ** 2) / root.size / 4.6, 0.45, 1.15)
    striding = arch * (1.55 - 1.25 * u) * sprint * lerp(0.2, 0.4, max(pace.forward, 0.0))
    hurdle = arch * min(0.12 * abs(rise) + foot.hurdle, 0.3 * build.clearance)
    high = run * min(foot.span / (1.0 - pace.duty), 1.0) ** 2  # a hurried step is a low one
    foot.lift = lerp(walking * build.clearance, striding * 0.5 * (build.leg + build.clearance), high) * pace.lift
    flick = lerp(4.0 + 12.0 * reach, 42.0, run) * DEGREE * 9.5 * u * (1.0 - u) ** 3
    if foot.from_lift > 0.0:  # it was already up and under way
        onward, up = u * (1.0 - u) ** 2 * foot.span / pace.rate, min(foot.from_lift / (0.2 * build.leg), 1.0)
        foot.x, foot.z = foot.x + foot.carry_x * onward, foot.z + foot.carry_z * onward
        foot.lift = foot.lift * (1.0 - up * (1.0 - u)) + foot.from_lift * (1.0 - u) ** 1.5
        flick *= 1.0 - up
    foot.lift += hurdle
    if foot.shuffling:
        foot.lift *= min(0.45 + 0.35 * foot.astray, 1.0) * build.leg / build.clearance  # the hips may be low
    foot.pitch = lerp(foot.from_pitch, end_pitch, smoothstep(0.12 + 0.2 * run, 0.95, u)) + build.roll * flick


@inlined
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
    was, x_was, z_was = foot.swing, foot.x, foot.z
    if foot.swinging and foot.lands_at >= 0.0:
        to_go = 1.0 - fraction(pace.before - 0.5 * side)
        if foot.shuffling and pace.stepping and 0.2 < to_go < 0.5:  # the walk begins with the foot that is up
            swing_on(foot, side, pace, 1.0 - to_go, foot.speed_x, foot.speed_z)
        elif foot.shuffling or not pace.stepping:
            foot.swing += dt / SHUFFLE_SECONDS
        else:
            foot.swing += (1.0 - foot.swing) * (pace.phase - pace.before + 1e-9) / to_go
        if foot.swing >= 1.0:
            foot.x, foot.z, foot.yaw, foot.swinging, foot.urge = foot.to_x, foot.to_z, foot.to_yaw, False, 0.0
            if foot.rough:
                foot.y = foot.arc[ARC_KNOTS - 1]
    if not foot.swinging:
        _stand(foot, side, build, shape, root, pace, dt)
    if foot.swinging:
        end_pitch = shape[HEEL + side]
        if foot.lands_at < 0.0:
            was, foot.lands_at = -1.0, 0.0
        if pace.stepping and not foot.shuffling:
            lands_at = now + (1.0 - fraction(pace.phase - 0.5 * side)) / pace.rate
            passed_at, news = lands_at + pace.lead / pace.rate, pace.news if was >= 0.0 and foot.lands_at > 0.0 else 1.0
            if was < COMMITTED:
                then = root_at(track, lerp(foot.passed_at, passed_at, news), root.size)
                x, z = _home_in_reach(foot, track, lerp(foot.lands_at, lands_at, news), build, then)
                aim(foot, then, x, z, foot.home_yaw, was, dt)
            if COMMITTED - 0.1 < was < 0.96 and not (foot.rough or foot.fenced):
                _rein_in(foot, build, root_at(track, lands_at, root.size), was)
            foot.lands_at, foot.passed_at = lands_at, passed_at
            foot.strike = lerp(22.0 * pace.reach, 6.0, pace.run) * DEGREE * max(pace.forward, 0.0)
            foot.strike *= min(pace.lift + 0.1, 1.0)
            soon = lands_at - now  # the heel is to land as high as it will then stand
            below = max(root.position[1] + root.velocity[1] * soon - foot.to_y, 0.0) / root.size
            x, z = from_floor(root, foot.to_x - root.velocity[0] * soon, foot.to_z - root.velocity[2] * soon)
            sine, cosine = pace.twist_sine, pace.twist_cosine
            behind = (below * pace.going - (x - foot.home_x) * sine - (z - foot.home_z) * cosine) / build.leg
            end_pitch += build.roll * _heel_rise(behind) - foot.strike
        if was <= 0.0 or (was < 0.4 <= foot.swing) or (was < COMMITTED <= foot.swing):
            foot.probe = True
        if foot.to_y != foot.ground or foot.hump + foot.hurdle != 0.0:
            share = approach(0.025, dt)
            foot.to_y = lerp(foot.to_y, ground_at(foot, foot.to_x, foot.to_z), share)
            foot.hurdle = lerp(foot.hurdle, foot.hump / root.size, share)
        _swing(foot, build, root, pace, end_pitch)
        if dt > 0.0:
            foot.speed_x, foot.speed_z = (foot.x - x_was) / dt, (foot.z - z_was) / dt
    elif foot.y != foot.ground:
        foot.y = foot.to_y = lerp(foot.y, ground_at(foot, foot.x, foot.z), approach(0.025, dt))
    slope = foot.ground_slope
    if foot.swinging and slope != 0.0:  # as it turns
        slope = math.atan(foot.grade_x * math.sin(foot.yaw) + foot.grade_z * math.cos(foot.yaw))
    if foot.slope != slope:
        foot.slope = lerp(foot.slope, slope, approach(0.02, dt))


@helper
def rolled(build: Record, at: Vec, yaw: float, slope: float, pitch: float, lift: float) -> tuple[Vec, Quat, float]:
    """The ankle, the foot's rotation and the bend of the toes, for a footprint `at` in body space."""
    half_sine, half_cosine = sine_cosine(0.5 * pitch)
    sine, cosine = 2.0 * half_sine * half_cosine, 1.0 - 2.0 * half_sine * half_sine
    instep = build.ankle_height - build.ball_height
    on_ball = (
        build.ball_height + instep * cosine + (build.ball_ahead + build.stiff_toe) * sine,
        build.ball_ahead * (1.0 - cosine) + instep * sine,
    )
    on_heel = max(build.ankle_height * cosine - build.heel_behind * sine, 0.8 * build.ankle_height), 0.0
    height, ahead = where(pitch > 0.0, on_ball, on_heel)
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
    return bearing(-leftward[2], leftward[0]), -bearing(toward[1], math.sqrt(toward[0] ** 2 + toward[2] ** 2))


@inlined
def footprint(foot: Record, build: Record, root: Root) -> tuple[Vec, float]:
    """In body space, with its yaw. Ground far above or below the body is not what it stands on."""
    x, z = from_floor(root, foot.x, foot.z)
    y = clamp((foot.y - root.position[1]) / root.size, -0.6 * build.clearance, 0.6 * build.clearance)
    return (x, y, z), shortest(foot.yaw - root.yaw, math.tau)
