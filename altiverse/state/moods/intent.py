"""The kernel that eases every running state toward its goal and adds up what they do."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.library.machines import FIRST_CUE, FIRST_GAIT, FIRST_POSE, FIRST_STYLE, NO_PARENT, Columns
from altiverse.library.schema.channels import CUES, GAIT, GAZE_NONE, POSE_SLOTS, STYLE
from altiverse.state.tables import NO_AIM, Intent, no_aims
from altiverse_kernels.jit import inlined, kernel
from skeleton.core.humanoid import Doubles, Flags, Floats, Ints

GAZE_HYSTERESIS = 0.1
_SETTLED = 8.0  # half-lives after which a value is at its goal
_DIALS = np.array([dial[:3] for dial in (*GAIT.values(), *CUES.values(), *STYLE.values())])  # default, low, high
_DIAL_COUNT = len(_DIALS)


class Easing(NamedTuple):
    """A column's value eases from `start`, at the time `since`, toward `goal`."""

    goal: Floats  # (rows, columns)
    start: Floats
    since: Doubles
    showing: Flags  # (rows, programs) whether a program's root is, or is heading, above 0
    level: Doubles  # (rows, programs) as last reported, not eased
    began: Doubles  # (rows, programs)
    target: Doubles  # (rows, programs, 4) aims
    gazer: Ints  # the column that holds the gaze

    @classmethod
    def blank(cls, rows: int, columns: int, programs: int) -> "Easing":
        return cls(
            goal=np.zeros((rows, columns), np.float32),
            start=np.zeros((rows, columns), np.float32),
            since=np.zeros((rows, columns)),
            showing=np.zeros((rows, programs), np.bool_),
            level=np.zeros((rows, programs)),
            began=np.zeros((rows, programs)),
            target=no_aims(rows, programs),
            gazer=np.full(rows, -1, np.int32),
        )


def scratch_for(width: int) -> Doubles:
    return np.zeros(width + 2 * _DIAL_COUNT)


@inlined
def eased(easing: Easing, columns: Columns, row: int, column: int, now: float) -> float:
    goal, start = float(easing.goal[row, column]), float(easing.start[row, column])
    if start == goal:
        return goal
    half_life = float(columns.rise[column] if goal > start else columns.fall[column])
    elapsed = max(now - easing.since[row, column], 0.0)
    if elapsed >= _SETTLED * half_life:
        easing.start[row, column] = goal  # from now on it costs one comparison
        return goal
    return goal + (start - goal) * math.exp(-0.6931471805599453 * elapsed / half_life)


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
def _do(columns: Columns, intent: Intent, row: int, column: int, values: Doubles, dials: int) -> None:
    activation = values[column]
    # Unsigned indices spare numba its check for negative ones, in the hottest loop.
    for index in range(np.uint32(columns.first_effect[column]), np.uint32(columns.first_effect[column + 1])):
        effect, output = np.uint32(columns.effect[index]), np.uint32(columns.output[index])
        amount = activation * (columns.constant[index] + columns.slope[index] * values[output])
        if effect < FIRST_GAIT:
            intent.face[row, effect] += max(amount, 0.0)
        elif effect < FIRST_POSE:
            values[dials + 2 * (effect - FIRST_GAIT)] += amount
            values[dials + 2 * (effect - FIRST_GAIT) + 1] += activation
        elif amount > 0.0:
            _hold_pose(intent, row, int(effect - FIRST_POSE), amount)


@inlined
def _set_dials(intent: Intent, row: int, values: Doubles, dials: int) -> None:
    """Each is the activation-weighted mean of what was asked, with its default taking the remainder."""
    for dial in range(_DIAL_COUNT):
        total, weight = values[dials + 2 * dial], values[dials + 2 * dial + 1]
        values[dials + 2 * dial] = values[dials + 2 * dial + 1] = 0.0
        mean = total / weight if weight > 1.0 else total + (1.0 - weight) * _DIALS[dial, 0]
        style = dial - (FIRST_STYLE - FIRST_GAIT)
        if style >= 0:
            mean += intent.style_shift[row, style]
        mean = min(max(mean, _DIALS[dial, 1]), _DIALS[dial, 2])
        if dial < FIRST_CUE - FIRST_GAIT:
            intent.gait[row, dial] = mean
        elif style >= 0:
            intent.style[row, style] = mean
        else:
            intent.cues[row, dial - (FIRST_CUE - FIRST_GAIT)] = mean


@kernel
def add_up(
    rows: Ints, easing: Easing, columns: Columns, mood_count: int, intent: Intent, now: float, values: Doubles
) -> None:
    """Write `intent` afresh. `values` is scratch: a number for each column, then a sum and a weight for each dial."""
    dials = len(columns.parent)
    for row in rows:
        for muscle in range(FIRST_GAIT):
            intent.face[row, muscle] = 0.0
        for slot in range(POSE_SLOTS):
            intent.poses[row, slot], intent.pose_weights[row, slot] = -1, 0.0
        gazer, gazer_claim, gazer_program, aimed_program, aimed_level = -1, 0.0, -1, -1, 0.0
        for program in range(len(columns.first) - 1):
            if not easing.showing[row, program]:
                continue
            root = columns.first[program]
            for column in range(root, columns.first[program + 1]):
                parent = columns.parent[column]
                above = 1.0 if parent == NO_PARENT else values[parent]
                values[column] = above * eased(easing, columns, row, column, now) if above > 0.0 else 0.0
            for column in range(root, columns.first[program + 1]):
                if values[column] <= 0.0:
                    continue
                _do(columns, intent, row, column, values, dials)
                if columns.gaze[column] >= 0 and values[column] > 0.05:
                    # A compound gesture was called for, so it outbids any mood.
                    claim = (
                        values[column] + GAZE_HYSTERESIS * (column == easing.gazer[row]) + 2 * (program >= mood_count)
                    )
                    if claim > gazer_claim:
                        gazer, gazer_claim, gazer_program = column, claim, program
            if easing.target[row, program, 3] != NO_AIM and values[root] > aimed_level:
                aimed_program, aimed_level = program, values[root]
            easing.showing[row, program] = values[root] > 0.0 or easing.goal[row, root] > 0.0
        _set_dials(intent, row, values, dials)
        easing.gazer[row] = gazer
        intent.gaze[row] = columns.gaze[gazer] if gazer >= 0 else GAZE_NONE
        intent.gaze_weight[row] = values[gazer] if gazer >= 0 else 0.0
        if gazer >= 0 and easing.target[row, gazer_program, 3] != NO_AIM:
            aimed_program = gazer_program
        intent.target[row, 3] = NO_AIM
        for part in range(4 if aimed_program >= 0 else 0):
            intent.target[row, part] = easing.target[row, aimed_program, part]
