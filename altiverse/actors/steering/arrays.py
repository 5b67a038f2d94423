"""Turns what a game passes into the arrays that the kernels take, or says what is wrong with it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from altiverse.checks import EXTENT
from altiverse.errors import AltiverseError
from skeleton.core.humanoid import Doubles, Flags

NOWHERE = (np.nan, np.nan, np.nan)
_VECTOR = "three numbers (x, y, z)"
_PLAIN = frozenset([float, int, bool])
Values = TypeVar("Values", Doubles, Flags)


class PerAgent(Generic[Values]):
    """An array with a row for each of its owner's `_count` agents. Assigning checks it, and spreads a single value."""

    def __init__(self, convert: Callable[[str, Any, int], Values]) -> None:
        self._convert: Callable[[str, Any, int], Values] = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    if TYPE_CHECKING:  # without it, Python reads the owner's own attribute, and far sooner

        def __get__(self, agents: Any, owner: type) -> Values: ...

    def __set__(self, agents: Any, value: ArrayLike) -> None:
        vars(agents)[self._name] = self._convert(self._name, value, agents._count)


def numbers(name: str, value: Any, low: float = -EXTENT, high: float = EXTENT, gaps: bool = False) -> Doubles:
    """With `gaps`, NaN may stand for a value that is missing."""
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise AltiverseError(f"{name} must be numbers, not {value!r:.80}")
    array = array.astype(np.float64, copy=False)
    # This runs many times a step, and `argmin` is several times quicker than `min`. Both stop at a NaN.
    if array.size and not low <= array.item(array.argmin()) <= array.item(array.argmax()) <= high:
        wrong = (array < low) | (array > high) if gaps else ~((array >= low) & (array <= high))
        if wrong.any():
            raise AltiverseError(f"{name} must be from {low:g} to {high:g}, not {array[wrong].flat[0]:g}")
    return array


def each(name: str, value: Any, count: int, low: float = 0.0, high: float = EXTENT) -> Doubles:
    """One number for all, or one for each agent: (count,)."""
    if type(value) in _PLAIN and low <= value <= high and (type(value) is float or abs(value) <= EXTENT):
        spread = np.empty(count)
        spread.fill(value)
        return spread
    return _spread(name, numbers(name, value, low, high), (count,), "a number")


def flags(name: str, value: Any, count: int) -> Flags:
    return each(name, value, count, 0, 1).astype(np.bool_)


def vectors(name: str, value: Any, count: int, gaps: bool = False, most: float = EXTENT) -> Doubles:
    """One vector for all, or one for each agent: (count, 3)."""
    return _spread(name, numbers(name, value, -most, most, gaps), (count, 3), _VECTOR)


def vector_or_each(name: str, value: Any, count: int, gaps: bool = False) -> Doubles:
    """As `vectors`, but one for all stays one: (1, 3) or (count, 3)."""
    array = numbers(name, value, gaps=gaps)
    return array.reshape(1, 3).copy() if array.shape == (3,) else _spread(name, array, (count, 3), _VECTOR)


def points(name: str, value: Any) -> Doubles:
    """Any number of points, in an array of their own: (n, 3)."""
    array = numbers(name, value)
    if array.size and (array.ndim != 2 or array.shape[1] != 3):
        raise AltiverseError(f"{name} must be a list of points (x, y, z), and has the shape {array.shape}")
    return np.array(array.reshape(-1, 3), order="C")


def is_like(value: Any, array: Doubles) -> bool:
    """Whether a kernel could take it in place of `array`."""
    return (
        type(value) is np.ndarray and value.shape == array.shape and value.dtype == array.dtype and value.flags.carray
    )


def place_of(target: Any) -> Any:
    """Where an avatar, item or Entity is now. Anything else is taken to be a point or points already."""
    if type(target) in (tuple, np.ndarray):
        return target
    if target is None or getattr(target, "removed", False) or (hasattr(target, "is_empty") and target.is_empty()):
        return NOWHERE
    if hasattr(target, "world_position"):
        return tuple(target.world_position)
    return getattr(target, "position", target)


def lengths(vectors: Doubles) -> Doubles:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))  # type: ignore[no-any-return]


def limited(vectors: Doubles, most: Doubles | float) -> Doubles:
    return vectors * np.minimum(most / np.maximum(lengths(vectors), 1e-12), 1.0)[:, None]


def units(vectors: Doubles) -> Doubles:
    return vectors / np.maximum(lengths(vectors), 1e-12)[:, None]


def _spread(name: str, array: Doubles, shape: tuple[int, ...], one: str) -> Doubles:
    if array.shape not in (shape, shape[1:]):
        raise AltiverseError(
            f"{name} must be {one}, or that for each of the {shape[0]} agents, and has the shape {array.shape}"
        )
    if array.shape == shape:
        return array.copy()
    spread = np.empty(shape)
    spread[...] = array
    return spread
