"""The kernel that adds up what the running states do."""

from typing import NamedTuple

import numpy as np

from altiverse.library.machines import (
    DIAL_SUMS,
    DIAL_WEIGHTS,
    FIRST_CUE,
    FIRST_GAIT,
    FIRST_POSE,
    FIRST_STYLE,
    VECTOR_SIZE,
    Columns,
)
from altiverse.library.schema.channels import CUES, GAIT, GAZE_NONE, POSE_SLOTS, STYLE
from altiverse.state.moods.easing import AT_TOP, UNDER_NOTHING, EasedValues, eased
from altiverse.state.tables import NO_AIM, Intent, no_aims
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import inlined
from altiverse_kernels.prefetch import prefetch
from altiverse_kernels.threads import scratch, split_kernel
from skeleton.core.easing import Record, Records
from skeleton.core.humanoid import Doubles, Flags, Floats, Ints
from skeleton.core.simd import WIDTH, load, store

GAZE_HYSTERESIS = 0.1
_DEFAULTS, _LOWS, _HIGHS = (
    np.array([dial[part] for dial in (*GAIT.values(), *CUES.values(), *STYLE.values())], np.float32)
    for part in range(3)
)
_CUES, _STYLES, _DIALS = (first - FIRST_GAIT for first in (FIRST_CUE, FIRST_STYLE, FIRST_POSE))


class Levels(NamedTuple):
    level: Doubles  # (rows, programs) as last reported, not eased
    began: Doubles  # (rows, programs)
    target: Doubles  # (rows, programs, 4) aims
    has_aimed: Flags  # whether any of those has ever been set
    gazer: Ints  # the column that holds the gaze

    @classmethod
    def blank(cls, rows: int, programs: int) -> "Levels":
        return cls(
            level=np.zeros((rows, programs)),
            began=np.zeros((rows, programs)),
            target=no_aims(rows, programs),
            has_aimed=np.zeros(rows, np.bool_),
            gazer=np.full(rows, -1, np.int32),
        )


@inlined
def _hold_pose(intent: Intent, row: int, pose: int, weight: float) -> None:
    """Add to the pose's slot, or take a free one, or push out a weaker pose."""
    weakest = 0
    for slot in range(POSE_SLOTS):
        if intent.poses[row, slot] == pose or intent.poses[row, slot] < 0:
            intent.poses[row, slot] = pose
            intent.pose_weights[row, slot] += weight
            return
        if intent.pose_weights[row, slot] < intent.pose_weights[row, weakest]:
            weakest = slot
    if weight > intent.pose_weights[row, weakest]:
        intent.poses[row, weakest], intent.pose_weights[row, weakest] = pose, weight


@inlined
def _output(slots: Records, values: Doubles, column: int) -> float:
    for index in range(len(slots)):
        if slots[index].column == column:
            return float(values[index])
    return 0.0


@inlined
def _do(effect: Record, activation: float, output: float, intent: Intent, row: int, sums: Floats) -> None:
    amount = activation * (effect.constant + effect.slope * output)
    if effect.number < FIRST_GAIT:
        sums[0, effect.number] += max(amount, 0.0)
    elif effect.number < FIRST_POSE:
        sums[0, DIAL_SUMS + effect.number - FIRST_GAIT] += amount
        sums[0, DIAL_WEIGHTS + effect.number - FIRST_GAIT] += activation
    elif amount > 0.0:
        _hold_pose(intent, row, effect.number - FIRST_POSE, amount)


@inlined
def _set_face_and_dials(intent: Intent, row: int, sums: Floats) -> None:
    """A dial is the activation-weighted mean of what was asked, with its default taking the remainder."""
    face, one = intent.face[row], np.float32(1.0)
    for muscle in range(FIRST_GAIT):
        face[muscle] = sums[0, muscle]
    for dial in range(_DIALS):
        weight = sums[0, DIAL_WEIGHTS + dial]
        sums[0, dial] = (sums[0, DIAL_SUMS + dial] + (one - min(weight, one)) * _DEFAULTS[dial]) / max(weight, one)
    for dial in range(_STYLES, _DIALS):
        sums[0, dial] += intent.style_shift[row, dial - _STYLES]
    for dial in range(_DIALS):
        sums[0, dial] = min(max(sums[0, dial], _LOWS[dial]), _HIGHS[dial])
    for dial in range(_CUES):
        intent.gait[row, dial] = sums[0, dial]
    for dial in range(_CUES, _STYLES):
        intent.cues[row, dial - _CUES] = sums[0, dial]
    for dial in range(_STYLES, _DIALS):
        intent.style[row, dial - _STYLES] = sums[0, dial]


@direct
@split_kernel
def add_up(
    rows: Ints, running: EasedValues, levels: Levels, columns: Columns, mood_count: int, intent: Intent, now: float
) -> None:
    """Write `intent` afresh."""
    sums, values = scratch((1, VECTOR_SIZE), np.float32), scratch((running.slots.shape[1] + 2,), np.float64)
    values[AT_TOP], values[UNDER_NOTHING] = 1.0, 0.0
    for place in range(len(rows)):
        row, following = rows[place], rows[min(place + 2, len(rows) - 1)]
        prefetch(running.slots, following, running.used[following] * running.slots.itemsize)
        slots = running.slots[row, : running.used[row]]
        for index in range(len(slots)):
            slot = slots[index]
            values[index] = values[slot.above] * eased(slot.since, slot.start, slot.goal, slot.half_life, now)
        for lane in range(0, VECTOR_SIZE, WIDTH):
            store(sums, (0, lane), 0.0)
        for index in range(POSE_SLOTS):
            intent.poses[row, index], intent.pose_weights[row, index] = -1, 0.0
        gazer, gazer_claim, aimed_program, aimed_level, may_aim = -1, 0.0, -1, 0.0, levels.has_aimed[row]
        for index in range(len(slots)):
            column, activation = columns.table[slots[index].column], values[index]
            if activation <= 0.0:
                continue
            if column.vector >= 0:
                for lane in range(0, VECTOR_SIZE, WIDTH):
                    added = load(columns.vectors, (column.vector, lane)) * activation
                    store(sums, (0, lane), load(sums, (0, lane)) + added)
            for each in range(column.first_effect, column.end_effect):
                effect = columns.effects[each]
                output = _output(slots, values, effect.output) if effect.slope != 0.0 else 0.0
                _do(effect, activation, output, intent, row, sums)
            if column.gaze >= 0 and activation > 0.05:
                # A compound gesture was called for, so it outbids any mood.
                claim = activation + GAZE_HYSTERESIS * (slots[index].column == levels.gazer[row])
                claim += 2 * (column.program >= mood_count)
                if claim > gazer_claim:
                    gazer, gazer_claim = index, claim
            if (
                column.is_root
                and may_aim
                and activation > aimed_level
                and levels.target[row, column.program, 3] != NO_AIM
            ):
                aimed_program, aimed_level = column.program, activation
        _set_face_and_dials(intent, row, sums)
        levels.gazer[row], intent.gaze[row], intent.gaze_weight[row] = -1, GAZE_NONE, 0.0
        if gazer >= 0:
            column = columns.table[slots[gazer].column]
            levels.gazer[row], intent.gaze[row] = slots[gazer].column, column.gaze
            intent.gaze_weight[row] = values[gazer]
            if may_aim and levels.target[row, column.program, 3] != NO_AIM:
                aimed_program = column.program
        intent.target[row, 3] = NO_AIM
        for part in range(4 if aimed_program >= 0 else 0):
            intent.target[row, part] = levels.target[row, aimed_program, part]
