"""The table of everyone's course, and the kernels that turn it into places and footfalls."""

from typing import NamedTuple

import numpy as np

from altiverse.library.schema.channels import STRIDE
from altiverse.state.tables import Places
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import helper, kernel
from altiverse_kernels.threads import split_kernel
from skeleton.core.humanoid import Doubles, Floats, Ints
from skeleton.core.maths import approach, lerp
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
)

LEASH = record("", "bound", place=4, last=4)  # x, y, z and heading of what drives the body, now and a frame ago
_ASLEEP = -1  # in place of the feet that fall: it needs no more beats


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


@direct
@split_kernel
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


@direct
@split_kernel
def time_all_steps(
    rows: Ints, course: Course, places: Places, dials: Floats, body: Records, now: float, beats: Ints
) -> None:
    """Revise the rhythms at a beat. Each row of `beats` gets the feet that fall, as bits."""
    for row in rows:
        track, rhythm = course.tracks[row], course.rhythms[row]
        still = is_still(track[EAST], now) and is_still(track[NORTH], now) and is_still(track[HEADING], now)
        if still and not (rhythm.stepping or rhythm.touch_down > now or course.leashes[row].bound):
            beats[row] = _ASLEEP
            continue
        if places.remote[row]:  # an owner sets this at ticks, where it does not depend on the frame rate
            rhythm.stride = dials[row, STRIDE]
        beats[row] = time_steps(rhythm, track, body[places.model[row]].leg, places.scale[row] + 0.0, now)


@direct
@kernel
def list_falls(rows: Ints, course: Course, beats: Ints, now: float, falls: Doubles) -> tuple[int, bool]:
    """List the feet that fall now as (row, side, speed, phase, rate). Returns how many, and whether to keep the beat.

    The phase and the rate are without the walker's drift, and the rate is 0 if it is coming to a stand.
    """
    count, awake = 0, False
    for row in rows:
        feet, track, rhythm = beats[row], course.tracks[row], course.rhythms[row]
        awake |= feet != _ASLEEP
        for side in range(2 if feet > 0 else 0):
            if feet >> side & 1:
                falls[count, 0], falls[count, 1] = row, side
                falls[count, 2] = (read(track[EAST], now)[1] ** 2 + read(track[NORTH], now)[1] ** 2) ** 0.5
                falls[count, 3] = rhythm.phase - rhythm.drift
                falls[count, 4] = rhythm.rate - rhythm.drift_rate if rhythm.last_phase == NEVER else 0.0
                count += 1
    return count, awake
