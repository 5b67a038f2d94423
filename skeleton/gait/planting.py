"""Pins the feet of the pose that the layers have made, and steps when that pose wants them elsewhere."""

import math

from altiverse_kernels.jit import helper
from skeleton.core.easing import soft_limit
from skeleton.core.humanoid import HIPS, Floats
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
from skeleton.gait.gait_pose import get_hips, legs_mark, set_hips, squared
from skeleton.gait.trajectory import Record, Records, Root, shortest, turned_to_body
from skeleton.ik.two_bone_leg import STRETCH, as_vec, drawn_in, overreach, pose_leg, posed_foot

_DEEPEST_STRIDE = 0.17  # leg lengths below standing, to which a runner's hips come down for a foot


@helper
def _astray(foot: Record, build: Record, x: float, z: float, yaw: float) -> float:
    """How far a footprint in body space is from the foot's home: past 1 it is uncomfortable."""
    distance = math.sqrt((x - foot.home_x) ** 2 + (z - foot.home_z) ** 2)
    return float(max(distance / (0.075 * build.leg), abs(shortest(yaw - foot.home_yaw, math.tau)) / 0.42))


@helper
def _heed_pose(pose: Floats, side: int, foot: Record, build: Record, limb: Record, state: Record) -> None:
    """Take from a layer's legs where the foot would like to stand, and how it is raised or rolled."""
    hips, pelvis = squared(pose, build, state.shifted)
    ankle, turn = posed_foot(pose, side, limb, hips, pelvis)
    share = 1.0 - state.striding
    yaw, pitch = attitude(turn)
    pitch *= smoothstep(0.04, 0.12, abs(pitch))  # blending leaves a flat foot a little off the level
    roll = rolled(build, (0.0, 0.0, 0.0), yaw, 0.0, pitch, 0.0)[0]
    x, z = ankle[0] - roll[0], ankle[2] - roll[2]
    if _astray(foot, build, x, z, yaw) > 0.8:  # any nearer is the pose's rounding, not its wish
        foot.home_x, foot.home_z, foot.home_yaw = x, z, yaw
    foot.lift = max(foot.lift, share * (ankle[1] - roll[1] - 0.02 * build.leg))
    if not foot.swinging:
        foot.pitch = lerp(foot.pitch, pitch, share)


@helper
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


@helper
def plant(
    pose: Floats,
    state: Record,
    feet: Records,
    build: Record,
    limbs: Records,
    size: float,
    free: float,
    sway: tuple[float, float],
    balance: Record,
    dt: float,
) -> None:
    """Bend the legs so that the feet are where they were put, lowering the hips if need be.

    `free` lets go. `sway` is the sum of the layers' sideways shifts of the hips, and the largest of them alone.
    """
    root = Root((state.root_x, state.root_y, state.root_z), (0.0, 0.0, 0.0), state.yaw, state.sine, state.cosine, size)
    layered, free = free, max(free, state.loose)
    state.free = max(free, feet[0].borrowed + feet[1].borrowed)
    if not state.stepping:
        touched = abs(legs_mark(pose) - state.legs_mark) > 1e-4
        for side in range(2):
            foot = feet[side]
            if touched:
                _heed_pose(pose, side, foot, build, limbs[side], state)
            ask_step(foot, side, balance, build.hip_height)
            if free > 0.98 or (state.loose > 0.01 and not foot.swinging):  # the pins go along with the feet
                (x, _, z), yaw = footprint(foot, build, root)
                share = 1.0 if free > 0.98 else approach(0.04, dt)
                x, z, yaw = mix((x, z, yaw), (foot.home_x, foot.home_z, foot.home_yaw), share)
                put_down(foot, root, x, z, yaw)
        if free < 0.5 and state.loose <= 0.01:
            _shuffle(feet, build, root, 0.7 if touched else 0.08, dt)
    if free >= 1.0:
        state.sink = 0.0
        return

    move_pelvis(pose, balance, 1.0 - free)
    hips, pelvis = get_hips(pose, build), get_quat(pose, HIPS)
    left, right = _foot_goal(feet[0], build, root), _foot_goal(feet[1], build, root)
    posed = hips
    if abs(sway[0]) > sway[1] + 1e-5:  # a pose may lean on a wall, but shifts that merely add up stay over the feet
        way = math.copysign(1.0, sway[0])
        edge = max(way * left[0][0], way * right[0][0], sway[1] * build.hip_height)
        beyond = max(abs(sway[0]) * build.hip_height - edge, 0.0) * (1.0 - state.striding) * (1.0 - free)
        hips = hips[0] - way * beyond, hips[1], hips[2]
    if state.vault > 1e-4:  # a millimetre of height is degrees of a straight knee, so no curve could be aimed at it
        side, cycle = int(state.phase % 1.0 >= 0.5), state.phase % 0.5
        spare = -overreach(limbs[side], hips, pelvis, (right if side else left)[0])
        share = state.vault * (1.0 - state.free) * smoothstep(0.08, 0.29, cycle) * smoothstep(0.5, 0.31, cycle)
        hips = hips[0], hips[1] + max(share, 0.0) * soft_limit(spare, 0.035 * build.leg), hips[2]
    needed, reach = 0.0, WITHIN_REACH * build.leg
    for side in range(2):
        foot = feet[side]
        if not state.flying:  # a foot in the air asks for nothing until it is about to land
            slack = 0.4 * build.leg * (1.0 - foot.swing) if foot.swinging else 0.0
            if foot.swinging and foot.rough:  # down a step, the hips set out before the foot
                slack -= max(foot.y - foot.ground, 0.0) / size * smoothstep(0.4, 0.9, foot.swing)
            ankle = (right if side else left)[0]
            short = overreach(limbs[side], hips, pelvis, ankle) - slack
            if short > 0.0 and not foot.rough:
                if foot.swinging:  # it is for the foot to keep up with the hips
                    near = overreach(limbs[side], hips, pelvis, drawn_in(limbs[side], hips, pelvis, ankle, reach))
                    short = lerp(near - slack, short, smoothstep(0.9, 1.0, foot.swing))
                # A runner's foot leaves the floor sooner than pull the hips into a stumble.
                lowest = build.stand_height - _DEEPEST_STRIDE * build.leg + min(foot.y - state.root_y, 0.0) / size
                short = lerp(
                    short, min(short, max(hips[1] - lowest, 0.03 * build.leg)), smoothstep(0.2, 0.6, state.run)
                )
            needed = max(needed, short * (1.0 - foot.borrowed))
    needed, before = min(needed, 0.5 * build.clearance), state.sink
    state.sink, state.sink_rate = spring(before, state.sink_rate, 0.0, 0.055, dt)
    if needed > state.sink:
        state.sink, state.sink_rate = needed, clamp((needed - before) / max(dt, 1e-3), -0.2, 0.3)
    hips = hips[0], hips[1] - state.sink * (1.0 - free), hips[2]
    set_hips(pose, build, hips)
    for side in range(2):
        ankle, turn, toes = right if side else left
        share = max(feet[side].borrowed, layered)
        if share > 0.0:  # blend places, not angles, which would swing the foot through the floor
            own, own_turn = posed_foot(pose, side, limbs[side], posed, pelvis)
            lowest = lerp(own[1], ankle[1] - feet[side].lift, min(4.0 * layered, 1.0))
            ankle, turn = mix(ankle, (own[0], max(own[1], lowest), own[2]), share), nlerp(turn, own_turn, share)
        if (feet[side].swinging or feet[side].leaping) and not feet[side].rough:
            x, y, z = drawn_in(limbs[side], hips, pelvis, ankle, reach)
            across, along = turned_to_body(root, feet[side].grade_x, feet[side].grade_z)
            y += max(across * (x - ankle[0]) + along * (z - ankle[2]), 0.0) * size  # drawn uphill, it must rise
            ankle = mix(ankle, (x, y, z), smoothstep(0.01, 0.1, feet[side].lift / build.leg) * (1.0 - layered))
        if feet[side].lift > 0.0 and ankle[1] + build.fold > hips[1] + limbs[side].root[1]:
            ankle = _unfolded(ankle, limbs[side], hips, build.fold, 0.8 * feet[side].lift * (1.0 - share))
        if feet[side].swinging and share == 0.0:
            ankle = _unlocked(ankle, limbs[side], hips, pelvis)
        if share < 1.0 or state.sink > 1e-4 or hips[0] != posed[0]:
            weight = (1.0 - state.loose) * smoothstep(1.0, 0.7, layered)
            pose_leg(pose, side, limbs[side], hips, pelvis, ankle, turn, toes * (1.0 - share), weight)


@helper
def _unlocked(ankle: Vec, limb: Record, hips: Vec, pelvis: Quat) -> Vec:
    """Near enough to its hip that the knee does not lock as the leg reaches out."""
    joint = add(hips, rotate(pelvis, as_vec(limb.root)))
    return mix(joint, ankle, min((limb.upper + limb.lower) * STRETCH / max(length(sub(ankle, joint)), 1e-6), 1.0))


@helper
def _unfolded(ankle: Vec, limb: Record, hips: Vec, fold: float, most: float) -> Vec:
    """Lowered by up to `most`, to pass under the hip: nearer than `fold`, the leg would whip round."""
    away = math.hypot(ankle[0] - hips[0] - limb.root[0], ankle[2] - hips[2] - limb.root[2]) / fold
    ceiling = hips[1] + limb.root[1] - fold * (1.0 - 0.25 * away * away)
    return ankle[0], ankle[1] - clamp(ankle[1] - ceiling, 0.0, most), ankle[2]


@helper
def _foot_goal(foot: Record, build: Record, root: Root) -> tuple[Vec, Quat, float]:
    at, yaw = footprint(foot, build, root)
    return rolled(build, at, yaw, foot.slope, foot.pitch, foot.lift)
