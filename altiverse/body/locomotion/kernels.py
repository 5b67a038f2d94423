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
from altiverse_kernels.jit import inlined, kernel
from skeleton.core.humanoid import Doubles, Floats, Ints
from skeleton.core.maths import approach, lerp, smoothstep
from skeleton.gait.feet import FOOT_STATE
from skeleton.gait.gait_pose import GAIT_STATE, stride
from skeleton.gait.habits import ARM_SWING, LEFT_HANDED, TOES_OUT, WIDE_TREAD, wander
from skeleton.gait.planting import plant
from skeleton.gait.proportions import Proportions
from skeleton.gait.stance_shape import FIELDS, KEYS, blend_keys
from skeleton.gait.trajectory import (
    Record,
    Records,
    root_at,
)
from skeleton.gait.upper_body import Style

_CLASPED = 0.65  # hands are joined or they are not: half-way would be no pose at all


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
def _style(state: Record, rhythm: Record, dials: Floats, speed: float, now: float, dt: float) -> Style:
    if speed == 0.0 and state.styled < 1e-6:
        state.styled = state.clasp = 0.0
        return Style(0.5, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0)
    going, pace, clasp = smoothstep(0.0, 0.3, speed), approach(0.12, dt), dials[CLASP] + 0.0
    share = state.styled = lerp(state.styled, going, pace)
    state.clasp = lerp(state.clasp, math.copysign(going, clasp) if abs(clasp) > _CLASPED else 0.0, pace)
    habits, walking = rhythm.habits, 1.0 - state.run
    return Style(
        lerp(0.5, dials[ENERGY] + 0.0, share),
        lerp(0.5, dials[BOUNCE] + 0.0, share),
        dials[SLUMP] * share,
        dials[TENSION] * share,
        dials[SWAY] * share,
        dials[CAUTION] * share,
        dials[LEAN] * share,
        (dials[WIDTH] + 0.25 * habits[WIDE_TREAD]) * share * walking,
        dials[DRAG] * share * walking,
        dials[SPLAY] * share * walking,
        dials[RECOIL] * share * walking,
        state.clasp * walking,
        (dials[WIDTH] + 0.4 * habits[TOES_OUT]) * share * walking,
        1.0 + (0.22 * habits[ARM_SWING] + 0.14 * wander(rhythm, now, 0.19)) * walking,
        0.25 * habits[LEFT_HANDED] + 0.08 * wander(rhythm, now, 0.13),
        math.copysign(1.0, habits[LEFT_HANDED]),
        wander(rhythm, now, 0.17) * share,
    )


@kernel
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
    for row in rows:
        state, feet, track, model = walk.states[row], walk.feet[row], course.tracks[row], models[row]
        times = walk.times[row]
        if times[0, 1] > 0.0:
            blend_keys(walk.keys[row], times, now, walk.shapes[row])
            times[0, 1] *= now < times[0, 1]
        root = root_at(track, now, sizes[row] + 0.0)
        speed = (root.velocity[0] ** 2 + root.velocity[2] ** 2) ** 0.5
        style = _style(state, course.rhythms[row], dials[row], speed, now, dt)
        travel[row] = stride(
            poses[row],
            state,
            feet,
            course.rhythms[row],
            track,
            root,
            builds.body[model],
            builds.limbs[model],
            builds.hands[model],
            walk.shapes[row],
            style,
            weights[row] + 0.0,
            now,
            dt,
        )
        for side in range(2):
            foot, height = feet[side], root.position[1]
            if level:
                foot.y = foot.from_y = foot.to_y = foot.ground = height
                foot.ground_slope, foot.probe = 0.0, False
            elif not state.stepping and abs(height - foot.probed_at) > 0.01:
                foot.probe = True  # the ground itself has moved
            if foot.probe:
                foot.probed_at = height


@kernel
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
    for row in rows:
        model, state, size = models[row], walk.states[row], sizes[row] + 0.0
        build, sway = builds.body[model], (sways[row, 0] + 0.0, sways[row, 1] + 0.0)
        limbs, balance = builds.limbs[model], balances[row]
        plant(poses[row], state, walk.feet[row], build, limbs, size, free[row] + 0.0, sway, balance, dt)
