"""The gait in one frame, before the animation layers. `planting` pins the feet after them.

`stride` moves one body on, `carry` then poses eight, and `finish_stride` adds to each what few of them need.
"""

import math

import numpy as np

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import soft_limit
from skeleton.core.humanoid import FOOT, HIPS, LANES, SHIFT, UPPER_LEG, Doubles, Floats
from skeleton.core.maths import (
    Quat,
    Vec,
    approach,
    clamp,
    inverse,
    lerp,
    mix,
    multiply,
    set_quat,
    smoothstep,
    spring,
)
from skeleton.core.simd import load, load_rows, total
from skeleton.gait import stance_shape as stance
from skeleton.gait.feet import (
    Pace,
    advance,
    footprint,
    is_stranded,
    reset,
    rolled,
    set_home,
)
from skeleton.gait.jumping import leap, take_off
from skeleton.gait.step_timing import ADULT_LEG, BEAT, WIND_UP, phase_at, running
from skeleton.gait.trajectory import HEADING, Record, Records, Root, read, record, shortest, turned_to_body, unit_circle
from skeleton.gait.upper_body import (
    SHIFT_ACROSS,
    SHIFT_TURN,
    Moment,
    Style,
    begin_pose,
    carry_arm,
    carry_trunk,
    clasp,
    hold,
    rope_hold,
)
from skeleton.ik.two_bone_leg import DEGREE, euler, pose_leg, sine_cosine

GAIT_STATE = record(
    "phase starts stride run going striding reach grade forward twist twist_rate "  # as in Pace and Moment, but eased
    "weight shifted surge surge_rate bank bank_rate ahead ahead_rate squash fling "
    "styled unclipped "  # how far the mood's style shows, and how far a game's clips give way to a jump
    "clasp "  # as in Style
    "vault "  # how far the hips are to rise over the standing leg until it is straight
    "velocity_x velocity_z "  # a frame ago, in floor space
    "sink sink_rate "  # how far the hips are held down so that the legs reach
    "legs_mark "  # tells whether a layer has touched the legs since `stride`
    "loose "  # how far the legs are the stance's own, and not pinned
    "free "  # that, or how far a layer or a game's clips had them, a frame ago
    "root_x root_y root_z yaw sine cosine",  # the body's place in this frame
    "placed stepping flying",
)
FOOTING = record("x y z yaw pitch lift")  # a footprint in body space, and how the foot is rolled and raised over it
_PULL = 0.75  # arm lengths by which a climber pulls itself up
_MARKS = np.array([lane * (lane <= FOOT[1]) for lane in range(LANES)], np.float32)


@inlined
def _news(rhythm: Record, now: float, dt: float) -> float:
    """The share of this frame that has followed its beats, on average."""
    since = now - rhythm.time
    if since >= dt - 1e-6:
        return 1.0
    return float((since + 0.5 * BEAT * math.floor((dt - since - 1e-6) / BEAT)) / dt)


@inlined
def _is_at_rest(state: Record, root: Root) -> bool:
    """Whether the body is still, and all that eases has arrived."""
    moving = abs(root.velocity[0]) + abs(root.velocity[2]) + abs(state.velocity_x) + abs(state.velocity_z)
    eased = state.run + state.going + state.reach + state.grade + state.striding + state.styled
    return bool(moving + eased + abs(state.twist) + abs(state.forward) < 1e-5)


@inlined
def _set_pace(
    pace: Pace, state: Record, rhythm: Record, build: Record, root: Root, style: Style, now: float, dt: float
) -> None:
    flying = rhythm.take_off < now and (now < rhythm.touch_down or rhythm.flying)
    phase, rate = phase_at(rhythm, now), max(rhythm.rate, 0.1)
    stepping = rhythm.stepping or state.phase < phase
    before = min(rhythm.first_phase if state.starts != rhythm.starts else state.phase, phase)
    pace.phase, pace.before = phase, before if state.placed else phase - 1.0
    pace.last_phase, pace.rate, pace.landed, pace.stepping = rhythm.last_phase, rate, now - rhythm.touch_down, stepping
    state.phase, state.starts, state.stepping, state.flying = phase, rhythm.starts, stepping, flying
    if not (stepping or flying) and state.placed and _is_at_rest(state, root):  # as most of a crowd is
        pace.run = pace.going = pace.reach = pace.forward = pace.twist = pace.twist_sine = pace.grade = 0.0
        pace.width = pace.toe_out = pace.stray = pace.walking = pace.spring = 0.0
        pace.duty, pace.lead, pace.twist_cosine, pace.lift, pace.flight, pace.news = 0.67, 0.33, 1.0, 1.0, -1.0, 1.0
        return
    last_stride = state.stride
    if not flying:
        state.stride = math.sqrt(root.velocity[0] ** 2 + root.velocity[2] ** 2) / (root.size * rate * build.leg)
    stride = state.stride

    # What is eased follows the velocity in the middle of the frame, so that frame rates agree.
    half = 0.5 if dt < 0.1 else 0.0
    across, along = turned_to_body(
        root, lerp(root.velocity[0], state.velocity_x, half), lerp(root.velocity[2], state.velocity_z, half)
    )
    if half > 0.0 and state.placed and root.yaw != state.yaw:
        sine, cosine = sine_cosine(half * shortest(root.yaw - state.yaw, math.tau))
        across, along = across * cosine + along * sine, along * cosine - across * sine
    speed = math.sqrt(across * across + along * along)
    run, going = running(speed * root.size, build.leg * root.size), smoothstep(0.0, 0.45, speed)
    run = state.run = lerp(state.run, run, approach(0.025, dt) if run > state.run else approach(0.09, dt))
    going = state.going = lerp(state.going, going, approach(0.04, dt))

    # Sideways at any speed, the hips turn toward the course, or away from it when backing, so that the legs can pass.
    course = math.atan2(across, along) if abs(across) > 1e-4 or along < 0.0 else 0.0
    backing = abs(course) > (1.75 if state.forward < 0.0 else 2.0)
    commitment = smoothstep(0.55, 1.1, speed / math.sqrt(build.leg / ADULT_LEG))
    twist = clamp(0.72 * (shortest(course + math.pi, math.tau) if backing else course), -1.2, 1.2) * commitment
    if twist != 0.0 or state.twist != 0.0:
        state.twist, state.twist_rate = spring(state.twist, state.twist_rate, twist, 0.07, dt)
    sine, cosine = sine_cosine(state.twist)
    quickly = approach(0.05, dt)
    state.forward = lerp(state.forward, (across * sine + along * cosine) / max(speed, 0.05), quickly)
    state.reach = lerp(state.reach, min(lerp(stride, last_stride, half) / 1.8, 1.12), quickly)
    state.grade = lerp(state.grade, rhythm.grade * going, approach(0.1, dt))
    state.striding = lerp(
        state.striding, 1.0 if stepping else 0.0, approach(0.06, dt) if stepping else approach(0.1, dt)
    )
    across, along = turned_to_body(root, root.velocity[0], root.velocity[2])
    sidestep = abs(across * cosine - along * sine) / rate * lerp(0.23, 0.03, commitment)
    swept = lerp(0.68, 0.92, max(state.forward, 0.0) ** 2)  # leg lengths that a running foot covers on the floor
    duty = lerp(0.67 - 0.08 * state.reach, clamp(swept / max(stride, 0.1), 0.1, 0.42), run)
    downhill = clamp(-root.velocity[1] / root.size / max(speed, 0.5), 0.0, state.grade)
    walking = going * (1.0 - run) * max(state.forward, 0.0)
    narrow = 0.42 * build.foot_x * min(style.width, 0.0) * walking  # legs that go sideways need room to pass
    pace.run, pace.going, pace.reach, pace.forward, pace.grade = run, going, state.reach, state.forward, state.grade
    pace.twist, pace.twist_sine, pace.twist_cosine, pace.duty, pace.walking = state.twist, sine, cosine, duty, walking
    pace.lead = duty * (0.5 - state.forward * lerp(0.095 * min(state.reach, 1.0), 0.14, run)) * (1.0 - 0.6 * downhill)
    pace.width = (
        (0.0 if flying else sidestep) + build.leg * (0.04 * style.tension + 0.06 * max(style.width, 0.0)) + narrow
    )
    pace.toe_out = 11.0 * DEGREE * style.toe_out
    pace.stray = walking * build.leg * (0.018 + 0.04 * style.drag) * (1.0 - min(3.0 * state.grade, 1.0))
    pace.spring = walking * clamp(style.bounce - 0.6, 0.0, 1.0) * 1.4
    pace.lift = 0.7 + 0.4 * style.energy + 0.2 * style.bounce + 0.35 * style.tension + 0.4 * style.caution
    pace.lift *= 1.0 - 0.3 * style.drag
    pace.flight = min((now - rhythm.take_off) / (rhythm.touch_down - rhythm.take_off), 1.0) if flying else -1.0
    pace.news = _news(rhythm, now, dt)


@inlined
def _set_moment(
    moment: Moment,
    state: Record,
    rhythm: Record,
    track: Records,
    root: Root,
    pace: Pace,
    weight: float,
    now: float,
    dt: float,
) -> None:
    moment.sine, moment.cosine = 0.0, 1.0
    if state.striding > 1e-4:
        moment.sine, moment.cosine = unit_circle(math.tau * pace.phase)
        if dt > 0.0:
            across, along = turned_to_body(
                root, root.velocity[0] - state.velocity_x, root.velocity[2] - state.velocity_z
            )
            # Limited only once it is smooth, or a change of speed in one frame would count for less than a slow one.
            gain = 0.05 / dt if state.placed else 0.0
            state.surge, state.surge_rate = spring(state.surge, state.surge_rate, gain * along, 0.14, dt)
            state.bank, state.bank_rate = spring(state.bank, state.bank_rate, gain * across, 0.14, dt)
            turn = shortest(-math.radians(read(track[HEADING], now + 0.2)[0]) - root.yaw, math.tau)
            state.ahead, state.ahead_rate = spring(state.ahead, state.ahead_rate, clamp(turn, -1.0, 1.0), 0.06, dt)
    else:
        state.surge = state.bank = state.ahead = 0.0
    state.velocity_x, state.velocity_z = root.velocity[0], root.velocity[2]
    state.weight = lerp(state.weight, weight, approach(0.12, dt))

    squash = fling = 0.0
    rising, landed = now - rhythm.take_off, now - rhythm.touch_down
    if rising > -WIND_UP and landed < 0.8:
        squash = smoothstep(-WIND_UP, -0.5 * WIND_UP, rising) * smoothstep(0.0, -0.4 * WIND_UP, rising)
        fling = smoothstep(-0.05, 0.16, rising) * smoothstep(0.3, -0.25, landed) - 0.8 * squash
        if landed > 0.0:
            squash = 1.25 * landed / 0.09 * math.exp(1.0 - landed / 0.09) * smoothstep(0.8, 0.3, landed)
        squash *= 1.0 - 0.55 * pace.run
        fling *= 1.0 - 0.5 * pace.run
    share = approach(0.02, dt)  # a second jump cuts the first one's landing short
    state.squash, state.fling = lerp(state.squash, squash, share), lerp(state.fling, fling, share)
    moment.striding, moment.ahead, moment.squash, moment.fling = state.striding, state.ahead, state.squash, state.fling
    moment.weight = state.shifted = state.weight * (1.0 - state.striding)
    moment.surge = soft_limit(state.surge, 0.24 if state.surge > 0.0 else 0.15)
    moment.bank = soft_limit(state.bank, 0.17)


@inlined
def set_hips(pose: Floats, build: Record, hips: Vec) -> None:
    pose[0, SHIFT] = hips[0] / build.hip_height
    pose[1, SHIFT] = hips[1] / build.hip_height - 1.0
    pose[2, SHIFT] = (hips[2] - build.hip_depth) / build.hip_height


@inlined
def get_hips(pose: Floats, build: Record) -> Vec:
    height = build.hip_height
    return pose[0, SHIFT] * height, (pose[1, SHIFT] + 1.0) * height, pose[2, SHIFT] * height + build.hip_depth


@helper
def squared(build: Record, hips: Vec, pelvis: Quat, weight: float) -> tuple[Vec, Quat]:
    """The hips without the shift of weight. Poses bend the legs from here, so that a shift never asks for a step."""
    shift = euler(0.0, -SHIFT_TURN * DEGREE * weight, SHIFT_TURN * DEGREE * weight)
    return (hips[0] - SHIFT_ACROSS * build.leg * weight, hips[1], hips[2]), multiply(pelvis, inverse(shift))


@inlined
def legs_mark(pose: Floats) -> float:
    x, y, z, _ = load_rows(pose, (0, UPPER_LEG[0]), LANES)
    return float(total((x + 0.7 * y + 0.4 * z) * load(_MARKS, (UPPER_LEG[0],))))


@inlined
def stride(
    pose: Floats,
    state: Record,
    feet: Records,
    rhythm: Record,
    track: Records,
    root: Root,
    build: Record,
    hands: Floats,
    shape: Doubles,
    notes: tuple[Style, Pace, Moment, Records],
    weight: float,
    now: float,
    dt: float,
) -> float:
    """Move the feet on, begin the pose, and fill in the `notes` after the style, which `carry` goes by.

    Returns how far the legs are in use, from 0 to 1.
    """
    style, pace, moment, footings = notes
    if dt * max(rhythm.rate, 1.6) > 0.5 and phase_at(rhythm, now) != state.phase:
        state.placed = False  # a hitch has swallowed a step
    _set_pace(pace, state, rhythm, build, root, style, now, dt)
    # Over legs that are not pinned, a shift of weight would swing the feet out from under the hips.
    weight *= (1.0 - shape[stance.BUSY]) * max(1.0 - state.free, 0.0)
    _set_moment(moment, state, rhythm, track, root, pace, weight, now, dt)
    clench = max(smoothstep(0.1, 0.7, style.tension), 0.75 * pace.run, 0.55 * style.caution)
    clench -= (clench + 0.22) * min(2.0 * max(style.splay, style.recoil), 1.0)
    begin_pose(pose, hands, min(clench + shape[stance.GRIP], 1.0))

    underway = state.striding * (1.0 - shape[stance.LOOSE])
    for side in range(2):
        foot = feet[side]
        foot.swinging = foot.swinging and state.placed
        set_home(foot, side, build, shape, pace, rhythm, now)
        if not state.placed or is_stranded(foot, build, root):
            reset(foot, side, root, pace)
        if pace.flight >= 0.0 and not foot.leaping:
            take_off(foot, root, state.root_y if state.placed else foot.y, now - rhythm.take_off, dt)
        if foot.leaping:
            leap(foot, side, build, root, pace, dt)
        if not foot.leaping:
            advance(foot, side, build, shape, track, root, pace, now, dt)
        # Under way the legs go to the feet. Standing, they go to where the feet belong, for layers to build upon.
        (at, yaw), footing, rest = footprint(foot, build, root), footings[side], shape[stance.DANGLE]
        if shape[stance.CLIMB] != 0.0:
            pull = _PULL * build.arm
            hold_at = rope_hold(root.position[1] / root.size, pull, 1 - side)
            rest += shape[stance.CLIMB] * min(pull, 0.5 * build.leg) * hold_at
        footing.x, footing.y, footing.z = mix((foot.home_x, 0.0, foot.home_z), at, underway)
        footing.yaw, footing.lift = lerp(foot.home_yaw, yaw, underway), lerp(rest, foot.lift, underway)
        footing.pitch = lerp(shape[stance.HEEL + side], foot.pitch, underway)
    state.placed = True
    state.vault = state.striding * pace.going * (1.0 - pace.run) * (1.0 - shape[stance.BUSY])
    state.vault *= max(1.0 - style.caution**2 - 4.0 * (pace.grade + moment.squash + abs(moment.fling)), 0.0)
    state.loose = shape[stance.LOOSE]
    state.root_x, state.root_y, state.root_z = root.position
    state.yaw, state.sine, state.cosine = root.yaw, root.sine, root.cosine
    return float(min(max(state.striding, shape[stance.BUSY], 4.0 * moment.squash), 1.0))


@inlined
def carry(
    pose: Floats, build: Record, limbs: Records, shape: Doubles, notes: tuple[Style, Pace, Moment, Records]
) -> None:
    """Pose the trunk, the arms and the legs of eight bodies."""
    style, pace, moment, footings = notes
    hips, pelvis, chest = carry_trunk(pose, build, shape, pace, style, moment)
    set_quat(pose, HIPS, pelvis)
    set_hips(pose, build, hips)
    hips, pelvis = squared(build, hips, pelvis, moment.weight)
    for side in range(2):
        carry_arm(pose, side, build, shape, chest, pace, style, moment)
        at = footings[side]
        ankle, turn, toes = rolled(build, (at.x, at.y, at.z), at.yaw, 0.0, at.pitch, at.lift)
        pose_leg(pose, side, limbs[side], hips, pelvis, ankle, turn, toes, 1.0)


@inlined
def finish_stride(
    pose: Floats, state: Record, build: Record, arm: Record, shape: Doubles, joined: float, size: float
) -> None:
    """Bring the hands together by `joined`, as Style's `clasp`, or to where a stance holds them."""
    for side in range(2):
        if abs(joined) > 1e-3:
            clasp(pose, side, build, arm, get_hips(pose, build), joined * (1.0 - abs(state.fling)))
        if shape[stance.HOLD] > 1e-3:
            pull = _PULL * build.arm
            raised = shape[stance.CLIMB] * pull * rope_hold(state.root_y / size, pull, side)
            hold(pose, side, build, arm, shape, get_hips(pose, build), raised)
    state.legs_mark = legs_mark(pose)
