"""When the feet fall.

A gait cycle is two steps: the left foot lands at whole phases and the right one half-way between. The rhythm is
revised only on a fixed grid of beats, from the track alone, so footfalls do not depend on the frame rate.
"""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.maths import clamp, lerp, smoothstep
from skeleton.gait.habits import HABITS, LONG_STEPS, drift
from skeleton.gait.trajectory import (
    EAST,
    HEADING,
    NORTH,
    Record,
    Records,
    from_floor,
    read,
    record,
    root_at,
    shortest,
    turned_to_body,
)

BEAT = 1 / 60
GRAVITY = 9.81
ADULT_LEG = 0.81
JUMP_GRAVITY = 13.0  # a true 9.81 looks floaty from a game's camera
WIND_UP = 0.16  # seconds from the call to jump until the feet leave the floor
NEVER = 1e18
_QUICKENING, _SETTLING = 0.4, 0.8  # seconds in which the cadence leaves a clip's for a turn, and returns to it
FIRST_SWING = 0.35  # of a cycle: from standing, the first step is a quick one

RHYTHM = record(
    "time phase rate last_phase next_fall "  # the phase runs on from `time`, and halts at `last_phase`
    "starts first_phase "  # counts the times that it has set off, at which the phase jumps to this
    "rest_x rest_z rest_yaw "  # in floor space: where the body was when its feet came to rest
    "stride stance_stride "  # multiples of the natural step, asked for by the mood and by the stance
    "born drift drift_rate "  # when it joined; how much of the phase and of the rate is its `drift`
    "grade "  # how steep the way has lately been, up or down
    "unsettled "  # 1 while its velocity changes sharply, and fading after; kept only for a game's own clips
    "unclipped "  # how far the cadence has left the clips' for that
    "take_off touch_down "  # the times of the latest jump
    "off_feet "  # when it lies or hangs from
    "walk_speed walk_stride run_speed run_stride",  # of the game's own clips, before the body's scale; 0 if none
    "stepping flying carried",  # a jump is `carried` when the track itself rises and falls
    habits=HABITS,
)


@inlined
def phase_at(rhythm: Record, time: float) -> float:
    return float(min(rhythm.phase + rhythm.rate * (time - rhythm.time), rhythm.last_phase))


@inlined
def hop_height(rhythm: Record, time: float) -> float:
    if rhythm.take_off < time < rhythm.touch_down and not rhythm.carried:
        return float(0.5 * JUMP_GRAVITY * (time - rhythm.take_off) * (rhythm.touch_down - time))
    return 0.0


@inlined
def settled_for(rhythm: Record, time: float) -> float:
    """Seconds since a game's clips could have the feet again after a start or a turn; below 0 until they can."""
    return float((0.9 - rhythm.unsettled) * _SETTLING + min(time - rhythm.time, BEAT))


@inlined
def running(speed: float, leg: float) -> float:
    """0 for a walk and 1 for a run. Short legs change over sooner, though not as soon as Froude would have it."""
    return smoothstep(0.5, 0.8, speed * speed / (GRAVITY * math.sqrt(leg * ADULT_LEG)))


@helper
def _clip_rate(speed: float, own_speed: float, own_stride: float, otherwise: float) -> float:
    """Away from its own speed, a clip changes its cadence and the length of its steps about equally."""
    if own_stride <= 0.0:
        return otherwise
    return speed / (own_stride * clamp(math.sqrt(speed / own_speed), 0.45, 1.2))


@helper
def _cycles_a_second(rhythm: Record, across: float, along: float, turning: float, leg: float, size: float) -> float:
    """For a velocity in body space, and a turn in radians a second."""
    speed = math.sqrt(across * across + along * along)
    pendulum = math.sqrt(ADULT_LEG / (leg * size))
    forward = along / max(speed, 1e-6)
    run = running(speed * size, leg * size)
    stride = 2.55 * leg * (speed * speed * size / (GRAVITY * leg) + 1e-9) ** 0.3
    stride *= lerp(0.74, 1.0, smoothstep(0.0, 0.8, forward)) * rhythm.stance_stride
    stride *= 1.0 + 0.045 * rhythm.habits[LONG_STEPS]
    stride *= lerp(max(rhythm.stride, 0.2), 1.0, 0.6 * run)
    stride = min(stride, leg * lerp(1.85, 9.0, run)) / (1.0 + lerp(1.0, 1.6, run) * rhythm.grade)
    slowest = max(lerp(1.25, 0.68, smoothstep(0.05, 0.3, speed)), min(0.5 + 0.35 * turning, 1.9)) * pendulum
    rate = max(speed / stride, slowest)
    if rhythm.stance_stride == 1.0:
        short = 1.0 / (1.0 + rhythm.grade)
        walk = _clip_rate(speed, rhythm.walk_speed, rhythm.walk_stride * short, rate)
        own = lerp(walk, _clip_rate(speed, rhythm.run_speed, rhythm.run_stride * short, rate), run)
        own = lerp(own, rate, max(rhythm.unclipped, smoothstep(0.2, 0.4, rhythm.grade)))  # the feet are not the clip's
        rate = lerp(rate, own, smoothstep(0.5, 0.8, forward) * smoothstep(0.05, 0.25, speed))
    return clamp(rate, 0.1, 8.0)


@helper
def time_steps(rhythm: Record, track: Records, leg: float, size: float, now: float) -> int:
    """Revise the rhythm at a beat. Returns which feet fall now: bit 0 is the left and bit 1 the right."""
    rhythm.phase, rhythm.time = phase_at(rhythm, now), now
    soon = root_at(track, now + 0.12, size)
    if rhythm.take_off <= now < rhythm.touch_down - BEAT / 2:
        if not rhythm.flying:  # one long step, which ends as the body lands
            rhythm.flying, rhythm.stepping, rhythm.drift_rate = True, True, 0.0
            rhythm.next_fall = rhythm.last_phase = math.ceil(2.0 * rhythm.phase + 0.5) / 2.0
            rhythm.rate = (rhythm.next_fall - rhythm.phase) / (rhythm.touch_down - now)
        return 0

    across, along = turned_to_body(soon, soon.velocity[0], soon.velocity[2])
    turning = abs(math.radians(read(track[HEADING], now + 0.06)[1]))
    moving = across * across + along * along > 0.0036
    falls = 0
    # The feet stay quick while the body slows.
    braking = 0.985 * (rhythm.rate - rhythm.drift_rate) if rhythm.stepping else 0.0
    if now >= rhythm.off_feet:
        rhythm.stepping = rhythm.flying = False
        rhythm.last_phase = rhythm.phase
    elif not rhythm.stepping:
        behind_x, behind_z = from_floor(soon, rhythm.rest_x, rhythm.rest_z)
        twist = shortest(soon.yaw - rhythm.rest_yaw, math.tau)
        if not moving and abs(twist) < 0.3 and math.hypot(behind_x, behind_z) < 0.08 * leg:
            return 0
        leftward = twist - 8.0 * behind_x  # the foot on the side that it is going to leads
        rhythm.next_fall = math.floor(rhythm.phase) + (2.0 if leftward > 0.01 else 1.5)
        rhythm.starts += 1.0
        rhythm.phase, rhythm.last_phase, rhythm.stepping = rhythm.next_fall - FIRST_SWING, NEVER, True
        rhythm.first_phase, rhythm.unclipped = rhythm.phase, 1.0
    elif rhythm.flying or rhythm.phase + rhythm.rate * BEAT / 2 >= rhythm.next_fall:
        falls = 1 if rhythm.next_fall % 1.0 == 0.0 else 2
        if rhythm.flying:  # a runner lands on one foot
            speed = math.hypot(read(track[EAST], now)[1], read(track[NORTH], now)[1])
            falls = 3 if running(speed, leg * size) < 0.5 else falls
        if moving or turning > 0.5:
            rhythm.last_phase = NEVER
        elif rhythm.last_phase == NEVER:
            rhythm.last_phase = rhythm.next_fall + 0.5  # one more step brings the feet together
        else:
            rhythm.stepping = False
        rhythm.flying = False
        rhythm.next_fall += 0.5
    elif moving or turning > 0.5:
        rhythm.last_phase = NEVER

    rhythm.rest_x, rhythm.rest_z, rhythm.rest_yaw = soon.position[0], soon.position[2], soon.yaw
    grade = abs(soon.velocity[1]) / max(math.sqrt(across * across + along * along) * size, 0.3)
    rhythm.grade = lerp(rhythm.grade, min(grade, 1.0), 0.12 if grade > rhythm.grade else 0.05)
    if rhythm.walk_stride > 0.0 or rhythm.run_stride > 0.0:
        east, north = read(track[EAST], now)[1], read(track[NORTH], now)[1]
        sharp = math.hypot(east + soon.velocity[0], north - soon.velocity[2]) > 0.24 * math.hypot(east, north)
        rhythm.unsettled = 1.0 if sharp else max(rhythm.unsettled - BEAT / _SETTLING, 0.0)
        # A foot that is about to land would be too far ahead, were the steps to quicken at once.
        rhythm.unclipped = min(rhythm.unclipped + BEAT / _QUICKENING, rhythm.unsettled)
    rhythm.drift = drift(rhythm, now)
    rhythm.drift_rate = (drift(rhythm, now + BEAT) - rhythm.drift) / BEAT
    rhythm.rate = max(_cycles_a_second(rhythm, across, along, turning, leg, size), braking) + rhythm.drift_rate
    return falls
