"""Arrays laid out for kernels."""

from typing import TypeVar

import numpy as np

Array = TypeVar("Array", bound=np.ndarray)
_LINE = 64  # bytes


def aligned(array: Array) -> Array:
    """A copy that begins on a cache line. numpy's large arrays do not, and half of their vectors straddle two."""
    room = np.empty(array.nbytes + _LINE, np.uint8)
    start = -room.ctypes.data % _LINE
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy  # type: ignore[return-value]
