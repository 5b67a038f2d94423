"""Arrays laid out for kernels."""

import math

import numpy as np
from numpy.typing import NDArray

_LINE = 64  # bytes


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """They begin on a cache line. numpy's large arrays do not, and half of their vectors straddle two."""
    size = 4 * math.prod(shape)
    room = np.zeros(size + _LINE, np.uint8)  # the system hands over each page only when it is first used
    start = -room.ctypes.data % _LINE
    return room[start : start + size].view(np.float32).reshape(shape)


def aligned(array: NDArray[np.float32]) -> NDArray[np.float32]:
    copy = aligned_zeros(*array.shape)
    copy[...] = array
    return copy
