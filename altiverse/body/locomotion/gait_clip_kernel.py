"""The kernel behind `GaitClips`."""

from typing import NamedTuple

import numpy as np

from altiverse.body.locomotion.kernels import Walk
from altiverse.state.motion.course import Course
from altiverse_kernels.jit import kernel
from skeleton.core.humanoid import LANES, Floats, Ints
from skeleton.core.maths import approach, lerp
from skeleton.gait.clip_overlay import GRIP, SLOT, SLOTS, overlay_clips
from skeleton.gait.proportions import Proportions
from skeleton.gait.stance_shape import BUSY
from skeleton.gait.step_timing import WIND_UP, settled_for
from skeleton.gait.trajectory import Records, root_at


class GaitClipRows(NamedTuple):
    slots: Records  # (rows, SLOTS) idle, walk and run, and then those that they replaced
    masks: Floats  # (rows, SLOTS, LANES)
    grips: Records  # (rows, 2)

    @classmethod
    def blank(cls, rows: int) -> "GaitClipRows":
        masks = np.zeros((rows, SLOTS, LANES), np.float32)
        return cls(np.zeros((rows, SLOTS), SLOT), masks, np.zeros((rows, 2), GRIP))


@kernel
def overlay_all(
    rows: Ints,
    cycles: GaitClipRows,
    frames: Floats,
    contacts: Floats,
    course: Course,
    walk: Walk,
    builds: Proportions,
    models: Ints,
    sizes: Floats,
    poses: Floats,
    now: float,
    dt: float,
) -> None:
    for row in rows:
        rhythm, model = course.rhythms[row], models[row]
        state = walk.states[row]
        jumping = rhythm.take_off - WIND_UP <= now < rhythm.touch_down + 0.15
        state.unclipped = lerp(state.unclipped, 1.0 if jumping else 0.0, approach(0.05, dt))
        root = root_at(course.tracks[row], now, sizes[row] + 0.0)
        overlay_clips(
            poses[row],
            state,
            walk.feet[row],
            max(rhythm.rate, 0.1),
            cycles.slots[row],
            cycles.masks[row],
            cycles.grips[row],
            frames,
            contacts,
            builds.body[model],
            builds.limbs[model],
            root,
            min(max(walk.shapes[row, BUSY], state.unclipped), 1.0),
            settled_for(rhythm, now),
            now,
            dt,
        )
