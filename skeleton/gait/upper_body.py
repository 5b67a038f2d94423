"""How the pelvis, spine and arms are carried over the feet. Angles are written in degrees."""

import math
from typing import NamedTuple

from altiverse_kernels.jit import helper, inlined
from skeleton.core.humanoid import BONE_COUNT, CHEST, HEAD, LANES, NECK, SHOULDER, SPINE, UPPER_CHEST, Doubles, Floats
from skeleton.core.maths import (
    Quat,
    Vec,
    add,
    cross,
    get_quat,
    inverse,
    lerp,
    multiply,
    rotate,
    set_quat,
    smoothstep,
    sub,
)
from skeleton.gait import stance_shape as stance
from skeleton.gait.feet import Pace
from skeleton.gait.trajectory import Record
from skeleton.ik.two_bone_leg import DEGREE, as_vec, blend_into, euler, solve_limb

# Standing on one leg, the hips move over it by this share of its length, and turn and roll by these degrees.
SHIFT_ACROSS, SHIFT_TURN = 0.04, 4.0


class Style(NamedTuple):
    """The gait's dials, already faded toward neutral as the body comes to a stand."""

    energy: float  # 0.5 is neutral, as for bounce
    bounce: float
    slump: float
    tension: float
    sway: float
    caution: float


class Moment(NamedTuple):
    """What else bears on the upper body in this frame."""

    cosine: float  # of the phase, as a turn
    sine: float
    striding: float  # 1 while the feet keep a rhythm, if only on the spot
    weight: float  # from -1, standing on the right leg, to 1 on the left
    surge: float  # radians of lean into a change of speed
    bank: float  # and into a bend, to the left
    squash: float  # 1 at the bottom of the crouch before or after a jump
    fling: float  # -1 with the arms drawn back to jump, 1 with them thrown up


@inlined
def _each_cycle(moment: Moment, peak: float) -> float:
    """A wave that is 1 at the phase `peak`."""
    return moment.cosine * math.cos(math.tau * peak) + moment.sine * math.sin(math.tau * peak)


@inlined
def _each_step(moment: Moment, peak: float) -> float:
    return 2.0 * _each_cycle(moment, peak) ** 2 - 1.0


@helper
def carry_trunk(
    pose: Floats, build: Record, shape: Doubles, pace: Pace, style: Style, moment: Moment
) -> tuple[Vec, Quat, Quat]:
    """Pose the spine and head. Returns where the hips would like to be, their rotation, and the upper chest's."""
    leg, run, going, reach = build.leg, pace.run, pace.going, pace.reach
    swing, lively, weight = reach * pace.forward, 0.5 + style.energy, moment.weight
    down, up = max(style.slump, 0.0), max(-style.slump, 0.0)

    # A walk vaults over a straight leg, and is lowest as the heel lands; a run sinks onto a bent one.
    ahead = max(pace.lead, 0.62 * (pace.duty - pace.lead)) * 1.8 * reach - 0.045 * swing + max(pace.width, 0.0) / leg
    vault = 1.0 - math.sqrt(1.0 - min(ahead * ahead, 0.17)) - 0.019 * abs(swing)
    low = vault + going * (0.028 * max(style.bounce - 0.5, 0.0) + 0.008 * style.tension)
    high = going * 0.003 + vault * (0.1 + 1.1 * max(0.5 - style.bounce, 0.0) + 0.4 * style.caution)
    walking = lerp(high, low, 0.5 + 0.5 * _each_step(moment, 0.035))
    sprung = 0.06 + (0.026 + 0.024 * style.bounce) * lerp(_each_step(moment, 0.1), _each_step(moment, 0.2), pace.duty)
    drop = lerp(walking, sprung, run) + 0.012 * down + 0.006 * style.tension + 0.06 * style.caution
    drop += 0.2 * moment.squash + 0.17 * pace.grade
    rock = lerp(0.02, 0.008, run) * (1.0 + 1.2 * style.sway + 0.7 * down + 0.6 * style.tension)
    across = rock * moment.striding * _each_cycle(moment, 0.3) + SHIFT_ACROSS * weight
    hips = (
        leg * (across + 0.5 * moment.bank),
        build.stand_height - shape[stance.DROP] * (1.0 - 0.15 * going) - leg * drop,
        build.hip_depth - shape[stance.BACK] + leg * (0.3 * moment.surge - 0.09 * moment.squash),
    )

    hip_turn = -(7.0 + 6.0 * style.sway) * swing * _each_cycle(moment, 0.0) - SHIFT_TURN * weight
    hip_roll = (3.0 * lively + 6.0 * style.sway) * reach * _each_cycle(moment, 0.17) + SHIFT_TURN * weight
    tilt = going * (1.5 + 7.0 * run * pace.forward) + 4.0 * style.tension + 9.0 * style.caution + 22.0 * moment.squash
    pelvis = euler(
        tilt * DEGREE + shape[stance.TILT] + 0.6 * moment.surge,
        hip_turn * DEGREE + 0.85 * pace.twist,
        hip_roll * DEGREE - moment.bank,
    )

    # The chest turns against the hips, and the head stays level and true.
    chest_turn = (4.5 * lively + 6.0 * run + 6.0 * style.tension + 4.0 * style.sway) * (1.0 - 0.7 * style.caution)
    chest_turn *= swing * _each_cycle(moment, 0.03)
    lurch = (2.5 * down + 3.0 * style.tension) * _each_cycle(moment, 0.3)
    chest_roll = -(0.8 + 2.5 * style.sway + 3.0 * max(style.bounce - 0.5, 0.0)) * reach * _each_cycle(moment, 0.22)
    chest_roll -= 2.0 * weight + lurch
    bend = going * (1.5 + 5.0 * run) + 23.0 * down - 12.0 * up + 9.0 * style.tension + 13.0 * style.caution
    bend += 1.2 * lively * reach * _each_step(moment, 0.1) + 14.0 * moment.squash - 5.0 * max(moment.fling, 0.0)
    vertebra = euler(
        (bend * DEGREE + shape[stance.BEND] + 0.4 * moment.surge) / 3.0,
        ((chest_turn - hip_turn) * DEGREE - 0.7 * pace.twist) / 3.0,
        (chest_roll - hip_roll) * DEGREE / 3.0,
    )
    nod = 30.0 * down - 5.0 * up + 3.0 * style.tension - 0.75 * (tilt + bend - 23.0 * down + 12.0 * up)
    nod += 1.5 * (style.energy + style.bounce - 0.6) * reach * _each_step(moment, 0.17) - 10.0 * down
    neck = euler(
        (nod * DEGREE + shape[stance.NOD] - 0.7 * moment.surge) / 2.0,
        (-0.9 * chest_turn * DEGREE - 0.15 * pace.twist) / 2.0,
        (-0.6 * chest_roll * DEGREE + 0.5 * moment.bank) / 2.0,
    )
    for bone in (SPINE, CHEST, UPPER_CHEST):
        set_quat(pose, bone, vertebra)
    set_quat(pose, NECK, neck)
    set_quat(pose, HEAD, neck)
    return hips, pelvis, multiply(multiply(pelvis, vertebra), multiply(vertebra, vertebra))


@inlined
def _sided(turn: Quat, side: int) -> Quat:
    """Arms are worked out as left arms, and mirrored."""
    return (turn[0], -turn[1], -turn[2], turn[3]) if side else turn


@helper
def carry_arm(
    pose: Floats, side: int, build: Record, shape: Doubles, chest: Quat, pace: Pace, style: Style, moment: Moment
) -> None:
    """Let an arm hang and swing, measured from the vertical and not from the chest."""
    run, going, outward = pace.run, pace.going, 1.0 - 2.0 * side
    energy, tension, caution = style.energy, style.tension, style.caution
    down, flung = max(style.slump, 0.0), max(moment.fling, 0.0)
    vigour = -outward * pace.reach * pace.forward * (1.0 - 0.85 * caution) * (1.0 - abs(moment.fling))
    fore = vigour * lerp(_each_cycle(moment, 0.02), _each_cycle(moment, -0.06), run)
    trailing = vigour * lerp(_each_cycle(moment, 0.09), _each_cycle(moment, 0.0), run)

    swing = -3.0 - going * lerp(3.0, 13.0, run) + 10.0 * down - 5.0 * tension + 12.0 * caution
    swing += fore * lerp(3.0 + 30.0 * energy, 30.0 + 12.0 * energy, run) + 42.0 * moment.fling
    out = going * 1.5 + run * (5.0 - 4.0 * fore) + 13.0 * tension + 11.0 * max(energy - 0.5, 0.0) + 3.0 * style.sway
    out += 20.0 * flung - 3.0 * down - 2.0 * caution + 2.0 * moment.weight * outward
    elbow = lerp(15.0 + going * 14.0 * energy - 6.0 * down + 30.0 * tension, 88.0, run)
    elbow += trailing * lerp(2.0 + 16.0 * energy, 16.0, run)
    elbow = lerp(elbow, 112.0, caution * 0.9) + 30.0 * flung * (1.0 - run)
    inward = 10.0 + run * (4.0 + 10.0 * fore) + 8.0 * tension + 30.0 * caution
    shrug = -4.0 + 11.0 * tension + 15.0 * caution - 6.0 * down + 8.0 * flung
    shrug += 7.0 * max(style.bounce - 0.5, 0.0) * pace.reach * (0.5 + _each_step(moment, 0.33))
    hunch = 13.0 * style.slump + 4.0 * tension + 11.0 * caution + 5.0 * energy * fore

    collar = euler(0.0, -hunch * DEGREE, shrug * DEGREE)
    raised = euler(
        -swing * DEGREE - shape[stance.SWING],
        0.3 * outward * pace.twist,
        build.arm_out + shape[stance.OUT] + (out - 90.0) * DEGREE,
    )
    upper = multiply(raised, euler(inward * DEGREE, 0.0, 0.0))
    first = SHOULDER[side]
    set_quat(pose, first, _sided(collar, side))
    set_quat(pose, first + 1, _sided(multiply(inverse(multiply(_sided(chest, side), collar)), upper), side))
    set_quat(pose, first + 2, _sided(euler(5.0 * DEGREE, -elbow * DEGREE - shape[stance.ELBOW], 0.0), side))
    flop = -9.0 * energy * (1.0 - tension) * (1.0 - run) * vigour * _each_cycle(moment, 0.22)
    set_quat(pose, first + 3, _sided(euler(6.0 * DEGREE, flop * DEGREE, -6.0 * DEGREE), side))


@helper
def hold(pose: Floats, side: int, build: Record, arm: Record, shape: Doubles, hips: Vec, raised: float) -> None:
    """Bring a wrist to where the stance rests it, or `raised` above there: on a thigh, the floor or a rope."""
    joint, turn = (hips[0] * (1.0 - 2.0 * side), hips[1], hips[2]), _sided(get_quat(pose, 0), side)
    offsets = (as_vec(build.spine), as_vec(build.chest), as_vec(build.upper_chest), as_vec(build.shoulder))
    lanes = (SPINE, CHEST, UPPER_CHEST, SHOULDER[side])
    for link in range(4):
        joint = add(joint, rotate(turn, offsets[link]))
        turn = multiply(turn, _sided(get_quat(pose, lanes[link]), side))
    joint = add(joint, rotate(turn, as_vec(build.upper_arm)))
    weight = shape[stance.HOLD]
    wrist = (shape[stance.HAND_X], shape[stance.HAND_Y] + raised, shape[stance.HAND_Z])
    span = sub(wrist, joint)
    rope = min(shape[stance.CLIMB] / weight, 1.0)  # whole from the start, or the elbow would set out the wrong way
    elbow = rotate(turn, (0.55 + 0.5 * rope, -0.5 - rope, rope - 1.0))
    upper, lower = solve_limb(arm, span, cross(span, elbow))
    hand = multiply(euler(shape[stance.HAND_PITCH], 0.0, -shape[stance.HAND_ROLL]), euler(0.0, -0.5 * math.pi, 0.0))
    hand = multiply(inverse(lower), hand)
    # With no twist bones, the forearm takes half of the hand's roll.
    share = euler(math.atan(hand[0] / hand[3]) if abs(hand[3]) > 1e-6 else 0.0, 0.0, 0.0)
    turns = (
        multiply(inverse(turn), upper),
        multiply(multiply(inverse(upper), lower), share),
        multiply(inverse(share), hand),
    )
    for link in range(3):
        blend_into(pose, SHOULDER[side] + 1 + link, _sided(turns[link], side), weight)


@helper
def begin_pose(pose: Floats, hands: Floats, grip: float) -> None:
    """The T-pose, with the fingers between relaxed and a fist."""
    for axis in range(4):
        for lane in range(LANES):
            pose[axis, lane] = hands[0, axis, lane]
    if grip > 0.001:
        for lane in range(BONE_COUNT - 30, BONE_COUNT):
            blend_into(pose, lane, get_quat(hands[1], lane), grip)


@helper
def rope_hold(height: float, pull: float, side: int) -> float:
    """From -0.5 to 0.5 of `pull`: a limb holds still on the rope while the body passes, then moves up."""
    cycle = (height / pull * 0.65 + 0.5 * side) % 1.0
    return 0.5 - cycle / 0.65 + smoothstep(0.65, 1.0, cycle) / 0.65
