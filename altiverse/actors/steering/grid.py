"""Builds a spatial grid."""

import numpy as np

from altiverse.actors.steering.cells import Grid, sort_into
from skeleton.core.humanoid import Doubles, Flags

_SMALLEST_CELL = 0.01  # metres
_CELLS_A_POINT = 4


def grid_of(points: Doubles, among: Flags, cell: float) -> Grid:
    """A grid of the points that `among` marks. It answers any query rightly, and those about `cell` wide soonest."""
    cell, count = max(float(cell), _SMALLEST_CELL), int(np.count_nonzero(among))
    shape = [int(np.ptp(points[:, axis]) / cell) + 1 if count else 1 for axis in range(3)]
    while shape[0] * shape[1] * shape[2] > _CELLS_A_POINT * count + 64:
        longest = shape.index(max(shape))
        shape[longest] = shape[longest] * 3 // 4
    first = np.zeros(shape[0] * shape[1] * shape[2] + 1, np.int32)
    slots = np.empty(count, np.int32)
    grid = Grid(cell, np.array(shape, np.int32), first, slots, np.empty((count, 3)), slots.copy())
    sort_into(grid, points, among, np.empty(len(points), np.int32))
    return grid
