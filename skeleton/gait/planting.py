"""Pins the feet of the pose that the layers have made, and steps when that pose wants them elsewhere.

`read_pose` and `plant` are given eight avatars at a time. Between them, `settle_feet` is given each in turn.
"""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import soft_limit
from skeleton.core.humanoid import HIPS, Floats
from skeleton.core.lanes import anywhere, where, wide
from skeleton.core.maths import (
    Quat,
    Vec,
    add,
    approach,
    clamp,
    get_quat,
    length,
    lerp,
    mix,
    nlerp,
    rotate,
    smoothstep,
    spring,
    sub,
)
from skeleton.gait.balance import ask_step, move_pelvis
from skeleton.gait.feet import (
    WITHIN_REACH,
    aim,
    attitude,
    footprint,
    pick_up,
    put_down,
    rolled,
)
from skeleton.gait.gait_pose import get_hips, set_hips, squared
from skeleton.gait.trajectory import Record, Records, Root, fraction, record, shortest, turned_to_body
from skeleton.ik.two_bone_leg import STRETCH, as_vec, drawn_in, overreach, pose_leg, posed_foot

PIN = record(  # where a foot is to be held, in body space
    "x y z yaw "  # its footprint
    "vault "  # how far the hips are to rise over this leg until it is straight
    "above below "  # how far it is over the rough ground that it will land on, and under the body's own floor
    "uphill_x uphill_z"  # the ground's gradient
)
_DEEPEST_STRIDE = 0.17  # leg lengths below standing, to which a runner's hips come down for a foot


@helper
def _astray(foot: Record, build: Record, x: float, z: float, yaw: float) -> float:
    """How far a footprint in body space is from the foot's home: past 1 it is uncomfortable."""
    distance = math.sqrt((x - foot.home_x) ** 2 + (z - foot.home_z) ** 2)
    return float(max(distance / (0.075 * build.leg), abs(shortest(yaw - foot.home_yaw, math.tau)) / 0.42))


@inlined
def read_pose(pose: Floats, state: Record, build: Record, limbs: Records, wishes: Records) -> None:
    """Write as FOOTINGs where the layers' legs would like the feet, and how they are raised or rolled."""
    hips, pelvis = squared(build, get_hips(pose, build), get_quat(pose, HIPS), state.shifted)
    for side in range(2):
        (ankle, turn), wish = posed_foot(pose, side, limbs[side], hips, pelvis), wishes[side]
        yaw, pitch = attitude(turn)
        pitch *= smoothstep(0.04, 0.12, abs(pitch))  # blending leaves a flat foot a little off the level
        roll = rolled(build, (0.0, 0.0, 0.0), yaw, 0.0, pitch, 0.0)[0]
        wish.x, wish.lift, wish.z = sub(ankle, roll)
        wish.yaw, wish.pitch = yaw, pitch


@inlined
def _heed(foot: Record, wish: Record, build: Record, share: float) -> None:
    if _astray(foot, build, wish.x, wish.z, wish.yaw) > 0.8:  # any nearer is the pose's rounding, not its wish
        foot.home_x, foot.home_z, foot.home_yaw = wish.x, wish.z, wish.yaw
    foot.lift = max(foot.lift, share * (wish.lift - 0.02 * build.leg))
    if not foot.swinging:
        foot.pitch = lerp(foot.pitch, wish.pitch, share)


@inlined
def _shuffle(feet: Records, build: Record, root: Root, patience: float, dt: float) -> None:
    """Step, one foot at a time, to where the feet would like to stand.

    A foot that is only a little out waits for `patience` seconds without change, and then settles exactly, so that
    every copy of a body comes to the same rest.
    """
    worst, worst_side = 1.0, -1
    for side in range(2):
        foot = feet[side]
        if foot.swinging:
            aim(foot, root, foot.home_x, foot.home_z, foot.home_yaw, foot.swing, dt)
            return
        at, yaw = footprint(foot, build, root)
        astray = _astray(foot, build, at[0], at[2], yaw)
        if abs(astray - foot.astray) > 0.03:
            foot.astray, foot.waited = astray, 0.0
        foot.waited += dt
        if foot.waited > patience and astray > 0.07:
            astray += 1.0
        if astray > worst:
            worst, worst_side = astray, side
    if worst_side >= 0:
        pick_up(feet[worst_side], True)


@inlined
def settle_feet(
    state: Record,
    feet: Records,
    build: Record,
    size: float,
    free: float,
    balance: Record,
    touched: bool,
    wishes: Records,
    pins: Records,
    dt: float,
) -> None:
    """Let a standing body's feet step, to their `wishes` if a layer has `touched` the legs. Then write the `pins`."""
    root = Root((state.root_x, state.root_y, state.root_z), (0.0, 0.0, 0.0), state.yaw, state.sine, state.cosine, size)
    free = max(free, state.loose)
    state.free = max(free, feet[0].borrowed + feet[1].borrowed)
    if not state.stepping:
        for side in range(2):
            foot = feet[side]
            if touched:
                _heed(foot, wishes[side], build, 1.0 - state.striding)
            ask_step(foot, side, balance, build.hip_height)
            if free > 0.98 or (state.loose > 0.01 and not foot.swinging):  # the pins go along with the feet
                (x, _, z), yaw = footprint(foot, build, root)
                share = 1.0 if free > 0.98 else approach(0.04, dt)
                x, z, yaw = mix((x, z, yaw), (foot.home_x, foot.home_z, foot.home_yaw), share)
                put_down(foot, root, x, z, yaw)
        if free < 0.5 and state.loose <= 0.01:
            _shuffle(feet, build, root, 0.7 if touched else 0.08, dt)
    for side in range(2):
        foot, pin = feet[side], pins[side]
        (pin.x, pin.y, pin.z), pin.yaw = footprint(foot, build, root)
        pin.below = min(foot.y - state.root_y, 0.0) / size
        pin.above = pin.vault = pin.uphill_x = pin.uphill_z = 0.0
        if foot.swinging or foot.leaping:
            pin.above = max(foot.y - foot.ground, 0.0) / size if foot.rough else 0.0
            pin.uphill_x, pin.uphill_z = turned_to_body(root, foot.grade_x * size, foot.grade_z * size)
    if state.vault > 1e-4:
        cycle = 0.5 * fraction(2.0 * state.phase)
        share = max(state.vault * (1.0 - state.free), 0.0) * smoothstep(0.08, 0.29, cycle)
        pins[int(fraction(state.phase) >= 0.5)].vault = share * smoothstep(0.5, 0.31, cycle)


@inlined
def _shortfall(
    foot: Record, pin: Record, build: Record, limb: Record, hips: Vec, pelvis: Quat, ankle: Vec, run: float
) -> float:
    """How far the hips are to come down for a foot. One in the air asks for nothing until it is about to land."""
    # Down a step, the hips set out before the foot.
    slack = where(
        foot.swinging, 0.4 * build.leg * (1.0 - foot.swing) - pin.above * smoothstep(0.4, 0.9, foot.swing), 0.0
    )
    short = overreach(limb, hips, pelvis, ankle) - slack
    # It is for a swinging foot to keep up with the hips.
    near = overreach(limb, hips, pelvis, drawn_in(limb, hips, pelvis, ankle, WITHIN_REACH * build.leg)) - slack
    eased = where(foot.swinging, lerp(near, short, smoothstep(0.9, 1.0, foot.swing)), short)
    # A runner's foot leaves the floor sooner than pull the hips into a stumble.
    lowest = build.stand_height - _DEEPEST_STRIDE * build.leg + pin.below
    eased = lerp(eased, min(eased, max(hips[1] - lowest, 0.03 * build.leg)), smoothstep(0.2, 0.6, run))
    return lerp(where((short > 0.0) & ~foot.rough, eased, short), 0.0, foot.borrowed)


@inlined
def plant(
    pose: Floats,
    state: Record,
    feet: Records,
    pins: Records,
    build: Record,
    limbs: Records,
    layered: float,
    sway: Floats,
    balance: Record,
    dt: float,
) -> None:
    """Bend the legs so that the feet are on their pins, lowering the hips if need be.

    `layered` lets go. `sway` is the sum of the layers' sideways shifts of the hips, and the largest of them alone.
    """
    pinned = max(1.0 - max(layered, state.loose), 0.0)
    move_pelvis(pose, balance, pinned)
    posed, pelvis = get_hips(pose, build), get_quat(pose, HIPS)
    goals = _foot_goal(feet[0], pins[0], build), _foot_goal(feet[1], pins[1], build)

    # A pose may lean on a wall, but shifts that merely add up stay over the feet.
    way = math.copysign(1.0, sway[0])
    edge = max(max(way * goals[0][0][0], way * goals[1][0][0]), sway[1] * build.hip_height)
    beyond = max(abs(sway[0]) * build.hip_height - edge, 0.0) * (1.0 - state.striding) * pinned
    beyond = where(abs(sway[0]) > sway[1] + 1e-5, beyond, 0.0)
    hips, needed = (posed[0] - way * beyond, posed[1], posed[2]), wide(0.0)
    for side in range(2):  # a millimetre of height is degrees of a straight knee, so no curve could be aimed at it
        spare = soft_limit(-overreach(limbs[side], hips, pelvis, goals[side][0]), 0.035 * build.leg)
        hips = hips[0], hips[1] + pins[side].vault * spare, hips[2]
    for side in range(2):
        short = _shortfall(feet[side], pins[side], build, limbs[side], hips, pelvis, goals[side][0], state.run)
        needed = max(needed, short)
    needed, before = where(state.flying, 0.0, min(needed, 0.5 * build.clearance)), state.sink
    sink, rate = spring(before, state.sink_rate, 0.0, 0.055, dt)
    sink, rate = where(needed > sink, (needed, clamp((needed - before) / max(dt, 1e-3), -0.2, 0.3)), (sink, rate))
    sink, rate = where(abs(sink) + abs(rate) < 1e-9, (0.0, 0.0), (sink, rate))  # denormal numbers are slow
    state.sink, state.sink_rate = where(pinned > 0.0, (sink, rate), (0.0, state.sink_rate))
    hips = hips[0], hips[1] - sink * pinned, hips[2]
    set_hips(pose, build, hips)

    weight = (1.0 - state.loose) * smoothstep(1.0, 0.7, layered)
    for side in range(2):
        (ankle, turn, toes), foot, pin, limb = goals[side], feet[side], pins[side], limbs[side]
        share = max(foot.borrowed, layered)
        if anywhere(share > 0.0):  # blend places, not angles, which would swing the foot through the floor
            own, own_turn = posed_foot(pose, side, limb, posed, pelvis)
            lowest = lerp(own[1], ankle[1] - foot.lift, min(4.0 * layered, 1.0))
            blended = mix(ankle, (own[0], max(own[1], lowest), own[2]), share), nlerp(turn, own_turn, share)
            ankle, turn = where(share > 0.0, blended, (ankle, turn))
        x, y, z = drawn_in(limb, hips, pelvis, ankle, WITHIN_REACH * build.leg)
        y += max(pin.uphill_x * (x - ankle[0]) + pin.uphill_z * (z - ankle[2]), 0.0)  # drawn uphill, it must rise
        drawn = smoothstep(0.01, 0.1, foot.lift / build.leg) * (1.0 - layered)
        ankle = mix(ankle, (x, y, z), where((foot.swinging | foot.leaping) & ~foot.rough, drawn, 0.0))
        ankle = _unfolded(ankle, limb, hips, build.fold, 0.8 * max(foot.lift, 0.0) * (1.0 - share))
        ankle = where(foot.swinging & (share <= 0.0), _unlocked(ankle, limb, hips, pelvis), ankle)
        moved = (share < 1.0) | (sink > 1e-4) | (beyond > 0.0)
        pose_leg(pose, side, limb, hips, pelvis, ankle, turn, toes * (1.0 - share), where(moved, weight, 0.0))


@inlined
def _unlocked(ankle: Vec, limb: Record, hips: Vec, pelvis: Quat) -> Vec:
    """Near enough to its hip that the knee does not lock as the leg reaches out."""
    joint = add(hips, rotate(pelvis, as_vec(limb.root)))
    return mix(joint, ankle, min((limb.upper + limb.lower) * STRETCH / max(length(sub(ankle, joint)), 1e-6), 1.0))


@inlined
def _unfolded(ankle: Vec, limb: Record, hips: Vec, fold: float, most: float) -> Vec:
    """Lowered by up to `most`, to pass under the hip: nearer than `fold`, the leg would whip round."""
    away = (ankle[0] - hips[0] - limb.root[0]) ** 2 + (ankle[2] - hips[2] - limb.root[2]) ** 2
    ceiling = hips[1] + limb.root[1] - fold + 0.25 * away / fold
    return ankle[0], ankle[1] - clamp(ankle[1] - ceiling, 0.0, most), ankle[2]


@inlined
def _foot_goal(foot: Record, pin: Record, build: Record) -> tuple[Vec, Quat, float]:
    return rolled(build, (pin.x, pin.y, pin.z), pin.yaw, foot.slope, foot.pitch, foot.lift)
