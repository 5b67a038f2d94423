"""The kernels behind `Locomotion`: each takes the store's tables, and works through the rows of its avatars."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.library.schema.channels import (
    BOUNCE,
    CAUTION,
    CLASP,
    DRAG,
    ENERGY,
    LEAN,
    RECOIL,
    SLUMP,
    SPLAY,
    SWAY,
    TENSION,
    WIDTH,
)
from altiverse.state.motion.course import Course
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import inlined
from altiverse_kernels.prefetch import prefetch
from altiverse_kernels.threads import scratch, split_kernel
from skeleton.core.humanoid import LANES, Doubles, Floats, Ints
from skeleton.core.lanes import IN_ORDER, each, eight, looked_up
from skeleton.core.maths import approach, lerp, smoothstep
from skeleton.gait.feet import FOOT_STATE, PACE
from skeleton.gait.gait_pose import FOOTING, GAIT_STATE, carry, finish_stride, legs_mark, stride
from skeleton.gait.habits import ARM_SWING, LEFT_HANDED, TOES_OUT, WIDE_TREAD, wander
from skeleton.gait.planting import PIN, plant, read_pose, settle_feet
from skeleton.gait.proportions import ARM, Proportions
from skeleton.gait.stance_shape import FIELDS, KEYS, blend_keys
from skeleton.gait.step_timing import RHYTHM
from skeleton.gait.trajectory import (
    GLIDE,
    GLIDES,
    Record,
    Records,
    root_at,
)
from skeleton.gait.upper_body import MOMENT, STYLE, Style

_CLASPED = 0.65  # hands are joined or they are not: half-way would be no pose at all
_STATE_SIZE, _FEET_SIZE, _RHYTHM_SIZE = GAIT_STATE.itemsize, 2 * FOOT_STATE.itemsize, RHYTHM.itemsize
_TRACK_SIZE, _SHAPE_SIZE = GLIDES * GLIDE.itemsize, 8 * len(FIELDS)


class Walk(NamedTuple):
    """What only shows."""

    states: Records
    feet: Records  # (rows, 2)
    shapes: Doubles  # (rows, FIELDS) the stance now
    keys: Doubles  # (rows, KEYS, FIELDS) what it is passing through
    times: Doubles  # (rows, KEYS, 2); the first pair's second is when the change ends, or 0 once it has

    @classmethod
    def blank(cls, rows: int) -> "Walk":
        shapes, keys = np.zeros((rows, len(FIELDS))), np.zeros((rows, KEYS, len(FIELDS)))
        return cls(np.zeros(rows, GAIT_STATE), np.zeros((rows, 2), FOOT_STATE), shapes, keys, np.zeros((rows, KEYS, 2)))


@inlined
def _set_style(style: Style, state: Record, rhythm: Record, dials: Floats, speed: float, now: float, dt: float) -> None:
    if speed == 0.0 and state.styled < 1e-6:
        state.styled = state.clasp = style.slump = style.tension = style.sway = style.caution = style.lean = 0.0
        style.width = style.drag = style.splay = style.recoil = style.clasp = style.toe_out = style.uneven = 0.0
        style.energy, style.bounce, style.vigour, style.hand, style.weave = 0.5, 0.5, 1.0, 1.0, 0.0
        return
    going, pace, clasp = smoothstep(0.0, 0.3, speed), approach(0.12, dt), dials[CLASP] + 0.0
    share = state.styled = lerp(state.styled, going, pace)
    state.clasp = lerp(state.clasp, math.copysign(going, clasp) if abs(clasp) > _CLASPED else 0.0, pace)
    habits, walking = rhythm.habits, 1.0 - state.run
    style.energy, style.bounce = lerp(0.5, dials[ENERGY] + 0.0, share), lerp(0.5, dials[BOUNCE] + 0.0, share)
    style.slump, style.tension, style.sway = dials[SLUMP] * share, dials[TENSION] * share, dials[SWAY] * share
    style.caution, style.lean = dials[CAUTION] * share, dials[LEAN] * share
    style.weave, share = wander(rhythm, now, 0.17) * share, share * walking
    style.drag, style.splay, style.recoil = dials[DRAG] * share, dials[SPLAY] * share, dials[RECOIL] * share
    style.width = (dials[WIDTH] + 0.25 * habits[WIDE_TREAD]) * share
    style.toe_out = (dials[WIDTH] + 0.4 * habits[TOES_OUT]) * share
    style.vigour = 1.0 + (0.22 * habits[ARM_SWING] + 0.14 * wander(rhythm, now, 0.19)) * walking
    style.uneven = 0.25 * habits[LEFT_HANDED] + 0.08 * wander(rhythm, now, 0.13)
    style.clasp, style.hand = state.clasp * walking, math.copysign(1.0, habits[LEFT_HANDED])


@inlined
def _prefetch_walk(walk: Walk, row: int) -> None:
    prefetch(walk.states, row, _STATE_SIZE)
    prefetch(walk.feet, row, _FEET_SIZE)


@inlined
def _watch_ground(feet: Records, state: Record, level: bool) -> None:
    for side in range(2):
        foot, height = feet[side], state.root_y
        if level:
            foot.y = foot.from_y = foot.to_y = foot.ground = height
            foot.ground_slope, foot.probe = 0.0, False
        elif not state.stepping and abs(height - foot.probed_at) > 0.01:
            foot.probe = True  # the ground itself has moved
        if foot.probe:
            foot.probed_at = height


@direct
@split_kernel
def stride_all(
    rows: Ints,
    course: Course,
    walk: Walk,
    builds: Proportions,
    models: Ints,
    sizes: Floats,
    dials: Floats,
    weights: Floats,
    poses: Floats,
    travel: Floats,
    level: bool,
    now: float,
    dt: float,
) -> None:
    """Write everyone's base pose. Where the floor is `level`, feet stay at the height of the body's track."""
    styles, paces, moments = scratch((8,), STYLE), scratch((8,), PACE), scratch((8,), MOMENT)
    footings = scratch((8, 2), FOOTING)
    for start in range(0, len(rows), 8):
        for lane, row in enumerate(rows[start : start + 8]):
            coming = rows[min(start + lane + 4, len(rows) - 1)]
            _prefetch_walk(walk, coming)
            prefetch(walk.times, coming, 16)
            prefetch(course.rhythms, coming, _RHYTHM_SIZE)
            prefetch(course.tracks, coming, _TRACK_SIZE)
            prefetch(walk.shapes, coming, _SHAPE_SIZE)
            state, feet, rhythm, track = walk.states[row], walk.feet[row], course.rhythms[row], course.tracks[row]
            times, shape, build, hands = (
                walk.times[row],
                walk.shapes[row],
                builds.body[models[row]],
                builds.hands[models[row]],
            )
            if times[0, 1] > 0.0:
                blend_keys(walk.keys[row], times, now, shape)
                times[0, 1] *= now < times[0, 1]
            root, weight = root_at(track, now, sizes[row] + 0.0), weights[row] + 0.0
            speed = math.sqrt(root.velocity[0] ** 2 + root.velocity[2] ** 2)
            _set_style(styles[lane], state, rhythm, dials[row], speed, now, dt)
            notes = styles[lane], paces[lane], moments[lane], footings[lane]
            travel[row] = stride(
                poses[row], state, feet, rhythm, track, root, build, hands, shape, notes, weight, now, dt
            )
            prefetch(poses, coming, 16 * LANES)  # apart from the others, since too many at once would stall
            _watch_ground(feet, state, level)
        group = eight(rows, start)
        rigs = looked_up(models, group)
        noted = each(styles, IN_ORDER), each(paces, IN_ORDER), each(moments, IN_ORDER), each(footings, IN_ORDER)
        carry(each(poses, group), each(builds.body, rigs), each(builds.limbs, rigs), each(walk.shapes, group), noted)
        for lane, row in enumerate(rows[start : start + 8]):
            build, arm = builds.body[models[row]], builds.limbs[models[row], ARM]
            finish_stride(
                poses[row], walk.states[row], build, arm, walk.shapes[row], styles[lane].clasp, sizes[row] + 0.0
            )


@direct
@split_kernel
def plant_all(
    rows: Ints,
    walk: Walk,
    builds: Proportions,
    models: Ints,
    sizes: Floats,
    poses: Floats,
    free: Floats,
    sways: Floats,
    balances: Records,
    dt: float,
) -> None:
    touched, wishes, pins = scratch((8,), np.bool_), scratch((8, 2), FOOTING), scratch((8, 2), PIN)
    for start in range(0, len(rows), 8):
        group, heeding = eight(rows, start), False
        rigs, pose, state = looked_up(models, group), each(poses, group), each(walk.states, group)
        build, limbs = each(builds.body, rigs), each(builds.limbs, rigs)
        for lane, row in enumerate(rows[start : start + 8]):
            one = walk.states[row]
            touched[lane] = not one.stepping and abs(legs_mark(poses[row]) - one.legs_mark) > 1e-4
            heeding |= touched[lane]
        if heeding:
            read_pose(pose, state, build, limbs, each(wishes, IN_ORDER))
        for lane, row in enumerate(rows[start : start + 8]):
            coming = rows[min(start + lane + 8, len(rows) - 1)]
            _prefetch_walk(walk, coming)
            prefetch(poses, coming, 16 * LANES)
            one, body, size = walk.states[row], builds.body[models[row]], sizes[row] + 0.0
            settle_feet(
                one,
                walk.feet[row],
                body,
                size,
                free[row] + 0.0,
                balances[row],
                touched[lane],
                wishes[lane],
                pins[lane],
                dt,
            )
        feet, sway, balance = each(walk.feet, group), each(sways, group), each(balances, group)
        plant(pose, state, feet, each(pins, IN_ORDER), build, limbs, each(free, group), sway, balance, dt)
