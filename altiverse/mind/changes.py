"""The kernel that finds which of a machine's changes are worth an event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.events import LEVELS
from skeleton.humanoid import Doubles, Flags, Ints
from skeleton.jit import kernel

STEP = 1 / 16  # a drifting value is reported when it has moved this far,
INTERVAL = 0.5  # and no more often than this
_STEADY_TICKS = 8  # one that has stopped short of a step is reported after this long
UNCHANGED = -1


class Reported(NamedTuple):
    """What bodies have been told of one machine: a column for each state, and then for each output."""

    running: Flags
    value: NDArray[np.int16]  # (rows, columns) in steps of 1 / LEVELS
    time: Doubles
    latest: NDArray[np.int16]  # the value at the last tick, told or not
    steady: NDArray[np.int16]  # for how many ticks it has been that
    entries: Ints

    @classmethod
    def blank(cls, rows: int, columns: int) -> "Reported":
        return cls(
            running=np.zeros(rows, np.bool_),
            value=np.zeros((rows, columns), np.int16),
            time=np.zeros((rows, columns)),
            latest=np.zeros((rows, columns), np.int16),
            steady=np.zeros((rows, columns), np.int16),
            entries=np.zeros((rows, columns), np.int32),
        )


@kernel
def find_changes(
    rows: Ints,
    goal: Doubles,
    active: Flags,
    entries: Ints,
    outputs: Doubles,
    ranges: Doubles,
    reported: Reported,
    now: float,
    found: Ints,
) -> int:
    """List in `found` (row, column, new value or UNCHANGED, whether it was entered), and count them."""
    count, states = 0, goal.shape[1]
    for row in rows:
        for column in range(reported.value.shape[1]):
            told, entered = reported.value[row, column], False
            if column < states:
                value = max(int(goal[row, column] * LEVELS + 0.5), 1) if active[row, column] else 0
                entered = entries[row, column] != reported.entries[row, column]
                reported.entries[row, column] = entries[row, column]
                urgent = entered or (value == 0) != (told == 0)
            else:
                low, high = ranges[column - states, 0], ranges[column - states, 1]
                value = min(max(int((outputs[row, column - states] - low) / (high - low) * LEVELS + 0.5), 0), LEVELS)
                urgent = told == UNCHANGED
            same = value == reported.latest[row, column]
            reported.steady[row, column] = min(reported.steady[row, column] + 1, _STEADY_TICKS) if same else 0
            reported.latest[row, column] = value
            far = abs(value - told) >= (2 if reported.steady[row, column] == _STEADY_TICKS else STEP * LEVELS)
            due = far and now - reported.time[row, column] > INTERVAL - 1e-5
            # The root's level is reported as the mood's.
            changed = column > 0 and value != told and (urgent or due)
            if changed:
                reported.value[row, column], reported.time[row, column] = value, now
            if changed or entered:
                found[count, 0], found[count, 1] = row, column
                found[count, 2], found[count, 3] = value if changed else UNCHANGED, entered
                count += 1
    return count
