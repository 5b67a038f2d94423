"""How the pelvis, spine and arms are carried over the feet. Angles are written in degrees.

`carry_trunk` and `carry_arm` are given eight avatars at a time, so they have no branches.
"""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.humanoid import CHEST, HAND, HEAD, LANES, NECK, SHOULDER, SPINE, UPPER_CHEST, Doubles, Floats
from skeleton.core.lanes import where
from skeleton.core.maths import (
    Quat,
    Vec,
    add,
    clamp,
    cross,
    get_quat,
    inverse,
    lerp,
    multiply,
    nlerp,
    rotate,
    set_quat,
    smoothstep,
    sub,
)
from skeleton.core.simd import WIDTH, load_rows, store_rows
from skeleton.gait import stance_shape as stance
from skeleton.gait.feet import Pace
from skeleton.gait.trajectory import Record, record
from skeleton.ik.two_bone_leg import DEGREE, as_vec, blend_into, euler, solve_limb

# Standing on one leg, the hips move over it by this share of its length, and turn and roll by these degrees.
SHIFT_ACROSS, SHIFT_TURN = 0.04, 4.0

STYLE = record(  # the gait's dials, already faded toward neutral as the body comes to a stand
    "energy bounce "  # 0.5 is neutral
    "slump tension sway caution lean width drag splay recoil "
    "clasp "  # 1 with the hands joined in front, and -1 behind
    "toe_out "  # the rest is the walker's own
    "vigour "  # multiplies the swing of the arms
    "uneven "  # the share by which the left one swings more
    "hand "  # 1 if the left is the one that it favours, and otherwise -1
    "weave"  # wanders slowly between -1 and 1
)
MOMENT = record(  # what else bears on the upper body in this frame
    "cosine sine "  # of the phase, as a turn
    "striding "  # 1 while the feet keep a rhythm, if only on the spot
    "weight "  # from -1, standing on the right leg, to 1 on the left
    "surge bank "  # radians of lean into a change of speed, and into a bend to the left
    "ahead "  # radians by which the body is about to turn, which the head and chest do first
    "squash "  # 1 at the bottom of the crouch before or after a jump
    "fling"  # -1 with the arms drawn back to jump, 1 with them thrown up
)
Style = Record
Moment = Record


@inlined
def _each_cycle(moment: Moment, peak: float) -> float:
    """A wave that is 1 at the phase `peak`."""
    return moment.cosine * math.cos(math.tau * peak) + moment.sine * math.sin(math.tau * peak)  # type: ignore[no-any-return]


@inlined
def _each_step(moment: Moment, peak: float) -> float:
    return 2.0 * _each_cycle(moment, peak) ** 2 - 1.0


@inlined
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
    heavy, wary = 0.006 * down + 0.008 * style.tension + 0.012 * style.drag, style.caution**2
    low = vault * (0.85 + 0.3 * min(style.bounce, 0.5)) + going * (0.012 * max(style.bounce - 0.5, 0.0) + heavy)
    high = going * 0.003 + vault * (0.1 + 0.6 * wary) - 0.018 * pace.spring
    walking = lerp(high, low, 0.5 + 0.5 * _each_step(moment, 0.035))
    sprung = 0.06 + (0.026 + 0.024 * style.bounce) * lerp(_each_step(moment, 0.1), _each_step(moment, 0.2), pace.duty)
    drop = lerp(walking, sprung, run) + 0.06 * wary
    drop += 0.2 * moment.squash + 0.17 * pace.grade
    rock = 1.0 + 0.8 * style.sway + 0.3 * down + 0.4 * style.tension + 0.4 * style.drag + 0.3 * style.width
    across = rock * lerp(0.024, 0.008, run) * moment.striding * _each_cycle(moment, 0.3) + SHIFT_ACROSS * weight
    across += (0.006 + 0.03 * style.drag) * style.weave * (1.0 - run)
    hips = (
        leg * (across + 0.5 * moment.bank),
        build.stand_height - shape[stance.DROP] * (1.0 - 0.15 * going) - leg * drop,
        build.hip_depth - shape[stance.BACK] + leg * (0.3 * moment.surge - 0.09 * moment.squash - 0.015 * style.lean),
    )

    # The pelvis reaches forward with the leading leg, and drops on the side of the one that swings.
    supple, ample = style.sway * (1.0 - 0.7 * clamp(style.width, -0.5, 1.0)), 0.55 * reach + 0.35 * going
    hip_turn = -(7.0 + 5.0 * supple) * ample * pace.forward * _each_cycle(moment, 0.0) - SHIFT_TURN * weight
    hip_roll = (3.4 + lively + 5.0 * supple + style.drag - 1.5 * run) * ample * _each_cycle(moment, 0.19)
    hip_roll += SHIFT_TURN * weight
    tilt = going * (1.5 + 7.0 * run * pace.forward) + 4.0 * style.tension + 9.0 * style.caution + 22.0 * moment.squash
    tilt += 8.0 * style.lean
    pelvis = euler(
        tilt * DEGREE + shape[stance.TILT] + 0.6 * moment.surge,
        hip_turn * DEGREE + 0.85 * pace.twist,
        hip_roll * DEGREE - moment.bank,
    )

    # The chest turns against the hips, and the head stays level and true.
    chest_turn = (4.5 * lively + 6.0 * run + 6.0 * style.tension + 4.0 * style.sway) * (1.0 - 0.7 * style.caution)
    chest_turn *= swing * _each_cycle(moment, 0.03)
    aside = style.recoil * style.hand
    chest_turn += (
        0.2 * moment.ahead / DEGREE - 20.0 * aside + 7.0 * style.drag * style.energy * _each_cycle(moment, 0.1)
    )
    lurch = (1.0 * down + 3.0 * style.tension + 4.0 * style.drag) * _each_cycle(moment, 0.3)
    lurch += (
        (0.7 + 4.0 * style.drag) * style.weave - 5.0 * aside + 3.0 * style.sway * style.width * _each_cycle(moment, 0.3)
    )
    chest_roll = -(0.8 + 2.5 * style.sway + 3.0 * max(style.bounce - 0.5, 0.0)) * reach * _each_cycle(moment, 0.22)
    chest_roll -= 2.0 * weight + lurch
    bend = going * (1.5 + 5.0 * run) + 23.0 * down - 12.0 * up + 9.0 * style.tension + 13.0 * style.caution
    bend += 7.0 * style.lean + 2.0 * style.drag * _each_step(moment, 0.14)
    bend += 1.2 * lively * reach * _each_step(moment, 0.1) + 14.0 * moment.squash - 5.0 * max(moment.fling, 0.0)
    vertebra = euler(
        (bend * DEGREE + shape[stance.BEND] + 0.4 * moment.surge) / 3.0,
        ((chest_turn - hip_turn) * DEGREE - 0.7 * pace.twist) / 3.0,
        (chest_roll - hip_roll) * DEGREE / 3.0,
    )
    nod = 30.0 * down - 5.0 * up + 3.0 * style.tension - 0.75 * (tilt + bend - 23.0 * down + 12.0 * up)
    nod += 1.5 * (style.energy + style.bounce - 0.6) * reach * _each_step(moment, 0.17) - 10.0 * down
    nod += 4.0 * style.lean + 9.0 * style.tension * max(style.lean, 0.0) + 4.0 * style.drag * _each_step(moment, 0.2)
    loll = style.drag * (11.0 * style.hand + 7.0 * style.weave + 4.0 * _each_cycle(moment, 0.9))
    loll += 6.0 * max(style.bounce - 0.5, 0.0) * reach * _each_cycle(moment, 0.3)
    neck = euler(
        (nod * DEGREE + shape[stance.NOD] - 0.7 * moment.surge) / 2.0,
        ((-0.9 * chest_turn - 40.0 * aside) * DEGREE + 0.6 * moment.ahead - 0.15 * pace.twist) / 2.0,
        ((loll - 0.6 * chest_roll) * DEGREE + 0.5 * moment.bank) / 2.0,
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


@inlined
def carry_arm(
    pose: Floats, side: int, build: Record, shape: Doubles, chest: Quat, pace: Pace, style: Style, moment: Moment
) -> None:
    """Let an arm hang and swing, measured from the vertical and not from the chest."""
    run, going, outward = pace.run, pace.going, 1.0 - 2.0 * side
    energy, tension, caution = style.energy, style.tension, style.caution
    down, flung = max(style.slump, 0.0), max(moment.fling, 0.0)
    vigour = -outward * pace.reach * pace.forward * (1.0 - 0.85 * caution) * (1.0 - abs(moment.fling))
    drag, splay = style.drag, style.splay
    thrown = splay * splay
    ward = style.recoil**2 * where(style.hand * outward > 0.0, 1.0, 0.3)
    vigour *= style.vigour * (1.0 + style.uneven * outward * (1.0 - run)) * (1.0 - 0.8 * max(thrown, ward))
    fore = vigour * lerp(
        lerp(_each_cycle(moment, 0.02), _each_cycle(moment, 0.12), drag), _each_cycle(moment, -0.06), run
    )
    trailing = vigour * lerp(_each_cycle(moment, 0.09), _each_cycle(moment, 0.0), run)

    swing = -3.0 - going * lerp(3.0, 13.0, run) + 10.0 * down - 5.0 * tension + 12.0 * caution
    swing += 14.0 * max(energy - 0.5, 0.0) * (1.0 - run) + 7.0 * drag * style.slump + 6.0 * thrown + 24.0 * ward
    swing += fore * lerp(3.0 + 30.0 * energy, 30.0 + 12.0 * energy, run) + 42.0 * moment.fling
    out = going * 1.5 + run * (5.0 - 4.0 * fore) + 13.0 * tension + 11.0 * max(energy - 0.5, 0.0) + 3.0 * style.sway
    out += 5.0 * style.width + 15.0 * splay + 12.0 * ward - 7.0 * drag * energy * fore
    out += 20.0 * flung - 3.0 * down - 2.0 * caution + 2.0 * moment.weight * outward
    elbow = lerp(15.0 + going * 14.0 * energy - 6.0 * down + 40.0 * tension, 88.0, run)
    elbow += trailing * lerp(2.0 + 16.0 * energy, 16.0, run)
    elbow = lerp(elbow * (1.0 - 0.6 * drag), 112.0, 0.9 * caution * caution) + 30.0 * flung * (1.0 - run)
    elbow = lerp(elbow, 105.0, max(thrown, ward))
    inward = 10.0 + run * (4.0 + 10.0 * fore) + 8.0 * tension + 30.0 * caution + 8.0 * drag - 52.0 * splay
    shrug = -4.0 + 11.0 * tension + 15.0 * caution - 6.0 * down + 8.0 * flung + 8.0 * (thrown + style.recoil)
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
    opened = min(1.6 * splay + ward, 1.0)  # the palm turns down and forward
    set_quat(
        pose, first + 2, _sided(euler((5.0 + 40.0 * opened) * DEGREE, -elbow * DEGREE - shape[stance.ELBOW], 0.0), side)
    )
    flop = -9.0 * energy * (1.0 - tension) * (1.0 - run) * vigour * _each_cycle(moment, 0.22)
    set_quat(
        pose,
        first + 3,
        _sided(euler((6.0 + 25.0 * opened) * DEGREE, flop * DEGREE, (50.0 * opened - 6.0) * DEGREE), side),
    )


@helper
def _shoulder(pose: Floats, side: int, build: Record, hips: Vec) -> tuple[Vec, Quat]:
    """Where the arm begins, and the collarbone's rotation: both as if it were the left."""
    joint, turn = (hips[0] * (1.0 - 2.0 * side), hips[1], hips[2]), _sided(get_quat(pose, 0), side)
    offsets = (as_vec(build.spine), as_vec(build.chest), as_vec(build.upper_chest), as_vec(build.shoulder))
    lanes = (SPINE, CHEST, UPPER_CHEST, SHOULDER[side])
    for link in range(4):
        joint = add(joint, rotate(turn, offsets[link]))
        turn = multiply(turn, _sided(get_quat(pose, lanes[link]), side))
    return add(joint, rotate(turn, as_vec(build.upper_arm))), turn


@helper
def clasp(pose: Floats, side: int, build: Record, arm: Record, hips: Vec, amount: float) -> None:
    """Lay one hand over the other: before the belly, or with an `amount` below 0 in the small of the back."""
    joint, turn = _shoulder(pose, side, build, hips)
    weight = smoothstep(0.0, 1.0, abs(amount))
    gap = build.arm * (0.08 + 0.05 * side + 0.8 * weight * (1.0 - weight))  # on the way, they go round the hips
    depth = build.front_depth + gap if amount > 0.0 else -build.back_depth - gap
    place = rotate(_sided(get_quat(pose, 0), side), (0.12 * build.arm, arm.root[1] - 0.8 * build.arm, depth))
    span = sub(add((hips[0] * (1.0 - 2.0 * side), hips[1], hips[2]), place), joint)
    upper, lower = solve_limb(arm, span, cross(span, rotate(turn, (1.0, 0.0, -0.7))))
    blend_into(pose, SHOULDER[side] + 1, _sided(multiply(inverse(turn), upper), side), weight)
    blend_into(pose, SHOULDER[side] + 2, _sided(multiply(inverse(upper), lower), side), weight)


@helper
def hold(pose: Floats, side: int, build: Record, arm: Record, shape: Doubles, hips: Vec, raised: float) -> None:
    """Bring a wrist to where the stance rests it, or `raised` above there: on a thigh, the floor or a rope."""
    joint, turn = _shoulder(pose, side, build, hips)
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


@inlined
def begin_pose(pose: Floats, hands: Floats, grip: float) -> None:
    """The T-pose, with the fingers between relaxed and a fist. A `grip` below 0 opens them."""
    for lane in range(0, LANES, WIDTH):
        turns = load_rows(hands, (0, 0, lane), LANES)
        if lane + WIDTH > HAND[1] + 1 and abs(grip) > 0.001:
            turns = nlerp(turns, load_rows(hands, (1, 0, lane), LANES), grip)
        store_rows(pose, (0, lane), LANES, turns)


@helper
def rope_hold(height: float, pull: float, side: int) -> float:
    """From -0.5 to 0.5 of `pull`: a limb holds still on the rope while the body passes, then moves up."""
    cycle = (height / pull * 0.65 + 0.5 * side) % 1.0
    return 0.5 - cycle / 0.65 + smoothstep(0.65, 1.0, cycle) / 0.65
