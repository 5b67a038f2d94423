"""The kernel behind `GaitClips`."""

from typing import NamedTuple

import numpy as np

from altiverse.body.strides import Course, Walk
from skeleton.build import Builds
from skeleton.cadence import WIND_UP, settled_for
from skeleton.humanoid import LANES, Floats, Ints
from skeleton.jit import kernel
from skeleton.maths import approach, lerp
from skeleton.shape import BUSY
from skeleton.track import Records, root_at
from skeleton.treading import GRIP, SLOT, SLOTS, tread


class Treads(NamedTuple):
    slots: Records  # (rows, SLOTS) idle, walk and run, and then those that they replaced
    masks: Floats  # (rows, SLOTS, LANES)
    grips: Records  # (rows, 2)

    @classmethod
    def blank(cls, rows: int) -> "Treads":
        masks = np.zeros((rows, SLOTS, LANES), np.float32)
        return cls(np.zeros((rows, SLOTS), SLOT), masks, np.zeros((rows, 2), GRIP))


@kernel
def tread_all(
    rows: Ints,
    treads: Treads,
    frames: Floats,
    contacts: Floats,
    course: Course,
    walk: Walk,
    builds: Builds,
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
        tread(
            poses[row],
            state,
            walk.feet[row],
            max(rhythm.rate, 0.1),
            treads.slots[row],
            treads.masks[row],
            treads.grips[row],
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
