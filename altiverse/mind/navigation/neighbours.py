"""Who is near a spot on the floor plan, from a hashed grid, so that a walker's cost does not grow with the crowd."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.humanoid import Doubles, Ints

_CELL = 3.0  # metres


class WalkerGrid(NamedTuple):
    cell: NDArray[np.int64]  # by row
    following: Ints  # by row: the next in its bucket, or -1
    first: Ints  # by bucket; its length is a power of two
    found: Ints  # what `list_near` found

    @classmethod
    def blank(cls, rows: int) -> "WalkerGrid":
        buckets = np.full(2 << rows.bit_length(), -1, np.int32)
        return cls(np.zeros(rows, np.int64), np.zeros(rows, np.int32), buckets, np.zeros(rows, np.int32))


@inlined
def _cell(x: int, z: int) -> int:
    return x * 1_000_003 + z * 7919


@kernel
def fill(grid: WalkerGrid, everyone: Ints, positions: Doubles) -> None:
    for bucket in range(len(grid.first)):
        grid.first[bucket] = -1
    for row in everyone:
        grid.cell[row] = _cell(math.floor(positions[row, 0] / _CELL), math.floor(positions[row, 2] / _CELL))
        bucket = grid.cell[row] & (len(grid.first) - 1)
        grid.following[row], grid.first[bucket] = grid.first[bucket], row


@helper
def list_near(grid: WalkerGrid, x: float, z: float, radius: float) -> int:
    """Write into `grid.found` all within `radius`, and some beyond it. Returns how many."""
    count = 0
    for east in range(math.floor((x - radius) / _CELL), math.floor((x + radius) / _CELL) + 1):
        for north in range(math.floor((z - radius) / _CELL), math.floor((z + radius) / _CELL) + 1):
            cell = _cell(east, north)
            row = grid.first[cell & (len(grid.first) - 1)]
            while row >= 0:
                if grid.cell[row] == cell:
                    grid.found[count] = row
                    count += 1
                row = grid.following[row]
    return count


@kernel
def find_near(grid: WalkerGrid, x: float, z: float, radius: float) -> int:
    return list_near(grid, x, z, radius)
