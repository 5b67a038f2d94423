"""A spatial grid: which points are near a place, at a cost that does not grow with their number.

It wraps round in every direction, so it covers all of space with a few cells for each point.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse_kernels.jit import helper, inlined, kernel

Ints = NDArray[np.int32]
Points = NDArray[np.float64]
Vec = tuple[float, float, float]


class Grid(NamedTuple):
    cell: float  # metres
    shape: Ints  # cells along x, y and z
    most: int  # of the points in one cell that `gather` lists
    first: Ints  # (cells + 1,) where each cell's slots begin
    owner: Ints  # (slots,) which point is in each slot
    points: Points  # (slots, 3) in the order of the cells, so that neighbours lie together in memory
    found: Ints  # (slots,) what `gather` found

    @classmethod
    def blank(cls, slots: int, cell: float, shape: list[int] | None = None, most: int | None = None) -> "Grid":
        """With no `shape`, it lies flat on the floor and ignores height."""
        side = math.isqrt(2 * slots) + 4
        shape, owner = shape or [side, 1, side], np.zeros(slots, np.int32)
        first = np.zeros(math.prod(shape) + 1, np.int32)
        return cls(cell, np.array(shape, np.int32), most or slots, first, owner, np.empty((slots, 3)), owner.copy())


@inlined
def _wrapped(value: float, cell: float, count: int) -> int:
    """Without an integer division, which would be most of the cost of a sort."""
    index = math.floor(value / cell)
    return min(max(index - math.floor((index + 0.5) / count) * count, 0), count - 1)


@kernel
def fill(grid: Grid, points: Points, chosen: Ints) -> None:
    """A counting sort of the `chosen` points into their cells."""
    wide, tall, deep, cells = grid.shape[0], grid.shape[1], grid.shape[2], grid.found
    for cell in range(len(grid.first)):
        grid.first[cell] = 0
    for index in range(len(chosen)):
        x, y, z = points[chosen[index], 0], points[chosen[index], 1], points[chosen[index], 2]
        layer = _wrapped(y, grid.cell, tall) if tall > 1 else 0
        cells[index] = (layer * deep + _wrapped(z, grid.cell, deep)) * wide + _wrapped(x, grid.cell, wide)
        grid.first[cells[index]] += 1
    for cell in range(1, len(grid.first)):
        grid.first[cell] += grid.first[cell - 1]
    for index in range(len(chosen) - 1, -1, -1):
        grid.first[cells[index]] -= 1
        slot = grid.first[cells[index]]
        grid.owner[slot] = chosen[index]
        for axis in range(3):
            grid.points[slot, axis] = points[chosen[index], axis]


@helper
def _span(low: float, high: float, cell: float, count: int) -> tuple[int, int]:
    """The first cell that an interval touches on one axis, and how many, never the same one twice."""
    return _wrapped(low, cell, count), min(math.floor(high / cell) - math.floor(low / cell) + 1, count)


@helper
def gather(grid: Grid, centre: Vec, half: Vec) -> int:
    """Fill `grid.found` with the slots in every cell that a box touches, and return how many. Some lie outside it."""
    wide, tall, deep = grid.shape[0], grid.shape[1], grid.shape[2]
    x, across = _span(centre[0] - half[0], centre[0] + half[0], grid.cell, wide)
    y, up = _span(centre[1] - half[1], centre[1] + half[1], grid.cell, tall)
    z, along = _span(centre[2] - half[2], centre[2] + half[2], grid.cell, deep)
    count = 0
    for layer in range(y, y + up):
        for line in range(z, z + along):
            start = ((layer - tall * (layer >= tall)) * deep + line - deep * (line >= deep)) * wide
            for column in range(x, x + across):
                cell = start + column - wide * (column >= wide)
                for slot in range(grid.first[cell], min(grid.first[cell + 1], grid.first[cell] + grid.most)):
                    grid.found[count] = slot
                    count += 1
    return count


@kernel
def find_near(grid: Grid, x: float, y: float, z: float, radius: float) -> int:
    """`gather`, for Python."""
    return gather(grid, (x, y, z), (radius, radius, radius))
