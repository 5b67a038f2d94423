"""The kernels behind `Locomotion`: each takes the store's tables, and works through the rows of its avatars."""

from typing import NamedTuple

import numpy as np

from altiverse.library.schema.channels import BOUNCE, CAUTION, ENERGY, SLUMP, STRIDE, SWAY, TENSION
from altiverse.state.tables import Places
from altiverse_kernels.jit import helper, kernel
from skeleton.core.humanoid import Doubles, Floats, Ints
from skeleton.core.maths import approach, lerp, smoothstep
from skeleton.gait.feet import FOOT_STATE
from skeleton.gait.gait_pose import GAIT_STATE, plant, stride
from skeleton.gait.proportions import Proportions
from skeleton.gait.stance_shape import FIELDS, KEYS, blend_keys
from skeleton.gait.step_timing import NEVER, RHYTHM, hop_height, time_steps
from skeleton.gait.trajectory import (
    EAST,
    GLIDE,
    GLIDES,
    HEADING,
    NORTH,
    STATURE,
    UP,
    Record,
    Records,
    is_still,
    launch,
    read,
    record,
    root_at,
)
from skeleton.gait.upper_body import Style

LEASH = record("", "bound", place=4, last=4)  # x, y, z and heading of what drives the body, now and a frame ago


class Course(NamedTuple):
    """What decides where a body is and when its feet fall. It changes only at ticks, timers and calls."""

    tracks: Records  # (rows, GLIDES)
    rhythms: Records
    leashes: Records

    @classmethod
    def blank(cls, rows: int) -> "Course":
        course = cls(np.zeros((rows, GLIDES), GLIDE), np.zeros(rows, RHYTHM), np.zeros(rows, LEASH))
        course.tracks["line"][:, STATURE] = 1
        for name in ("rate", "stride", "stance_stride"):
            course.rhythms[name] = 1
        course.rhythms["take_off"] = course.rhythms["touch_down"] = -NEVER
        course.rhythms["off_feet"] = NEVER
        return course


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


@helper
def _pull(leash: Record, track: Records, now: float, dt: float) -> None:
    """Put the track where the leash is, with the velocity that this implies."""
    for axis in range(4):
        glide, value = track[axis], leash.place[axis]
        rate = lerp(glide.rate, (value - leash.last[axis]) / dt, approach(0.035, dt))
        if axis == HEADING or abs(rate) < 0.01:
            rate = 0.0
        launch(glide, now, value, rate, value, rate, 0.0)
        leash.last[axis] = value


@kernel
def place_all(rows: Ints, course: Course, places: Places, body: Records, now: float, dt: float) -> None:
    """Write where everyone is. `dt` is 0 except at the end of a step, when leashes are pulled."""
    for row in rows:
        track = course.tracks[row]
        if dt > 0.0 and course.leashes[row].bound:
            _pull(course.leashes[row], track, now, dt)
        for axis in range(3):
            places.position[row, axis], places.velocity[row, axis] = read(track[axis], now)
        places.position[row, UP] += hop_height(course.rhythms[row], now)
        places.heading[row] = read(track[HEADING], now)[0]
        eyes = body[places.model[row]].eye_height * places.scale[row]
        places.focus_height[row] = eyes * read(track[STATURE], now)[0]


@kernel
def time_all_steps(
    rows: Ints, course: Course, places: Places, dials: Floats, body: Records, now: float, falls: Doubles
) -> tuple[int, bool]:
    """List the feet that fall now as (row, side, speed). Returns how many, and whether anyone needs another beat."""
    count, awake = 0, False
    for row in rows:
        track, rhythm = course.tracks[row], course.rhythms[row]
        still = is_still(track[EAST], now) and is_still(track[NORTH], now) and is_still(track[HEADING], now)
        if still and not (rhythm.stepping or rhythm.touch_down > now or course.leashes[row].bound):
            continue
        awake = True
        if places.remote[row]:  # an owner sets this at ticks, where it does not depend on the frame rate
            rhythm.stride = dials[row, STRIDE]
        feet = time_steps(rhythm, track, body[places.model[row]].leg, places.scale[row] + 0.0, now)
        for side in range(2):
            if feet >> side & 1:
                falls[count, 0], falls[count, 1] = row, side
                falls[count, 2] = (read(track[EAST], now)[1] ** 2 + read(track[NORTH], now)[1] ** 2) ** 0.5
                count += 1
    return count, awake


@helper
def _style(dials: Floats, share: float) -> Style:
    return Style(
        lerp(0.5, dials[ENERGY] + 0.0, share),
        lerp(0.5, dials[BOUNCE] + 0.0, share),
        dials[SLUMP] * share,
        dials[TENSION] * share,
        dials[SWAY] * share,
        dials[CAUTION] * share,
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
        state.styled = lerp(state.styled, smoothstep(0.0, 0.3, speed), approach(0.12, dt))
        style = _style(dials[row], state.styled)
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
    dt: float,
) -> None:
    for row in rows:
        model, state, size = models[row], walk.states[row], sizes[row] + 0.0
        build, sway = builds.body[model], (sways[row, 0] + 0.0, sways[row, 1] + 0.0)
        plant(poses[row], state, walk.feet[row], build, builds.limbs[model], size, free[row] + 0.0, sway, dt)
