"""The kernel that finds which of a machine's changes are worth an event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.events import LEVELS
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import kernel
from altiverse_kernels.prefetch import prefetch_row
from skeleton.core.easing import Records
from skeleton.core.humanoid import Doubles, Flags, Ints

STEP = 1 / 16  # a drifting value is reported when it has moved this far,
INTERVAL = 0.5  # and no more often than this
_STEADY_TICKS = 8  # one that has stopped short of a step is reported after this long
UNCHANGED = -1


class Reported(NamedTuple):
    """What bodies have been told of one machine: a column for each state, and then for each output."""

    value: NDArray[np.int16]  # (instances, columns) in steps of 1 / LEVELS
    time: Doubles
    latest: NDArray[np.int16]  # the value at the last tick, told or not
    steady: NDArray[np.int16]  # for how many ticks it has been that
    entries: Ints
    is_behind: Flags  # (instances,) a value is far enough from what was told to be told in time

    @classmethod
    def blank(cls, instances: int, columns: int) -> "Reported":
        return cls(
            value=np.zeros((instances, columns), np.int16),
            time=np.zeros((instances, columns)),
            latest=np.zeros((instances, columns), np.int16),
            steady=np.zeros((instances, columns), np.int16),
            entries=np.zeros((instances, columns), np.int32),
            is_behind=np.zeros(instances, np.bool_),
        )


@direct
@kernel
def find_changes(
    instances: Ints,
    stirred: Flags,
    cells: Records,
    outputs: Doubles,
    ranges: Doubles,
    reported: Reported,
    now: float,
    found: Ints,
) -> int:
    """List in `found` (instance, column, new value or UNCHANGED, whether it was entered), and count them."""
    count, states = 0, cells.shape[1]
    for instance in instances:
        if stirred[instance] or reported.is_behind[instance]:
            for table in (reported.value, reported.latest, reported.steady):
                prefetch_row(table, instance)
            prefetch_row(reported.entries, instance)
    for instance in instances:
        if not (stirred[instance] or reported.is_behind[instance]):
            continue
        reported.is_behind[instance] = False
        for column in range(reported.value.shape[1]):
            told, entered = reported.value[instance, column], False
            if column < states:
                cell = cells[instance, column]
                value = max(int(cell.goal * LEVELS + 0.5), 1) if cell.active else 0
                entered = cell.entries != reported.entries[instance, column]
                reported.entries[instance, column] = cell.entries
                urgent = entered or (value == 0) != (told == 0)
            else:
                low, high = ranges[column - states, 0], ranges[column - states, 1]
                share = (outputs[instance, column - states] - low) / (high - low)
                value = min(max(int(share * LEVELS + 0.5), 0), LEVELS)
                urgent = told == UNCHANGED
            same = value == reported.latest[instance, column]
            reported.steady[instance, column] = min(reported.steady[instance, column] + 1, _STEADY_TICKS) if same else 0
            reported.latest[instance, column] = value
            far = abs(value - told) >= (2 if reported.steady[instance, column] == _STEADY_TICKS else STEP * LEVELS)
            due = far and now - reported.time[instance, column] > INTERVAL - 1e-5
            # The root's level is reported as the mood's.
            changed = column > 0 and value != told and (urgent or due)
            if changed:
                reported.value[instance, column], reported.time[instance, column] = value, now
            elif column > 0 and abs(value - told) >= 2:
                reported.is_behind[instance] = True
            if changed or entered:
                found[count, 0], found[count, 1] = instance, column
                found[count, 2], found[count, 3] = value if changed else UNCHANGED, entered
                count += 1
    return count
