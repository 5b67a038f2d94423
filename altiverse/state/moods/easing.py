"""The states, levels and outputs that are above zero in each avatar, and how each eases toward its goal."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.library.machines import NO_PARENT
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import inlined, kernel
from altiverse_kernels.prefetch import prefetch
from skeleton.core.easing import Records
from skeleton.core.humanoid import Ints

_SETTLED = 8.0  # half-lives after which a value is at its goal
_LONG_AGO = -1e12  # seconds
_SIXTEENTH = math.log(2) / 16
# One column's value eases from `start`, at the time `since`, toward `goal`.
# `above` is its parent's slot, or one of the two below.
EASED_VALUE = np.dtype(
    [("since", "f8"), ("start", "f4"), ("goal", "f4"), ("half_life", "f4"), ("column", "i4"), ("above", "i4")],
    align=True,
)
AT_TOP, UNDER_NOTHING = -1, -2


class EasedValues(NamedTuple):
    """A list for each avatar, in the order of the columns, so that a large library costs it nothing."""

    slots: Records  # (rows, slots) of EASED_VALUE
    used: Ints

    @classmethod
    def blank(cls, rows: int, slots: int) -> "EasedValues":
        return cls(np.zeros((rows, slots), EASED_VALUE), np.zeros(rows, np.int32))


@inlined
def eased(since: float, start: float, goal: float, half_life: float, now: float) -> float:
    """A series takes the place of `exp`, which would be most of the cost. It is right to a millionth."""
    elapsed = max(now - since, 0.0)
    x = min(elapsed / half_life, _SETTLED) * _SIXTEENTH
    left = 1.0 - x * (1.0 - x * (1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120)))))
    for _ in range(4):
        left *= left
    return goal + (start - goal) * left * (elapsed < _SETTLED * half_life)


@direct
@kernel
def ease(values: EasedValues, columns: Records, row: int, column: int, goal: float, time: float) -> bool:
    """Give a column a new goal. Returns whether that must wait for more slots."""
    slots, used, place, goal = values.slots[row], values.used[row], 0, min(max(goal, 0.0), 1.0)
    prefetch(values.slots, row, used * slots.itemsize)
    while place < used and slots[place].column < column:
        place += 1
    is_new = place == used or slots[place].column != column
    if is_new:
        used = values.used[row] = _drop_faded(slots, used, columns, time)
        if used == len(slots):
            _link(slots, used, columns)
            return True
        place = used
        while place > 0 and slots[place - 1].column > column:
            slots[place] = slots[place - 1]
            place -= 1
        slots[place].column, values.used[row] = column, used + 1
        _link(slots, used + 1, columns)
    slot, kind = slots[place], columns[column]
    start = goal * kind.is_output if is_new else eased(slot.since, slot.start, slot.goal, slot.half_life, time)
    half_life = kind.rise if goal > start else kind.fall
    slot.since, slot.start, slot.goal = time, start if half_life > 0.0 else goal, goal
    slot.half_life = max(half_life, 1e-9)
    return False


def renumber(values: EasedValues, new_columns: Ints, columns: Records) -> None:
    """After a reload. `new_columns` has each old column's new number, or -1."""
    for row in values.used.nonzero()[0].tolist():
        slots = values.slots[row, : values.used[row]].tolist()
        values.used[row] = 0
        for since, start, goal, _, old, _ in slots:
            if (column := int(new_columns[old])) >= 0:
                ease(values, columns, row, column, start, _LONG_AGO)
                ease(values, columns, row, column, goal, since)


@inlined
def _drop_faded(slots: Records, used: int, columns: Records, time: float) -> int:
    kept = 0
    for index in range(used):
        slot = slots[index]
        is_faded = slot.goal == 0.0 and time - slot.since >= _SETTLED * slot.half_life
        if not is_faded or columns[slot.column].is_output:
            slots[kept] = slot
            kept += 1
    return kept


@inlined
def _link(slots: Records, used: int, columns: Records) -> None:
    for index in range(used):
        parent, above = columns[slots[index].column].parent, index
        while above > 0 and slots[above].column > parent:
            above -= 1
        is_here = slots[above].column == parent
        slots[index].above = AT_TOP if parent == NO_PARENT else above if is_here else UNDER_NOTHING
