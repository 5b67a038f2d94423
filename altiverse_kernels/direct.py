"""Calls that skip numba's look at the type of each array, which in a small world takes longer than the kernel."""

import inspect
import operator
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core.registry import CPUDispatcher

from altiverse_kernels.jit import Function


class _DirectKernel(CPUDispatcher):  # type: ignore[misc]
    _entry: Callable[..., Any]
    _versions = 0
    __call__ = property(operator.attrgetter("_entry"))  # a method would cost as much again

    def _call_by_types(self, *arguments: Any) -> Any:
        result = CPUDispatcher.__call__(self, *arguments)
        if numba.config.BOUNDSCHECK:
            self._versions, before = len(self.overloads), self._versions
            if 0 < before < self._versions:
                raise TypeError(f"{self.__name__} is called directly, so its arguments must always have the same types")
        elif len(self.overloads) == 1:
            entry = next(iter(self.overloads.values())).entry_point
            is_split = self.py_func.__code__.co_flags & inspect.CO_VARARGS
            self._entry = (lambda rows, *others: entry(rows, others)) if is_split else entry
        return result


def direct(compiled: Function) -> Function:
    """Put above `@kernel` or `@split_kernel`, for one that runs often, with arrays of unchanging types and layouts.

    Like an index, that is checked only while bounds checks are on. So never hand it an array that a game has made.
    """
    dispatcher = cast(Any, compiled)
    dispatcher.__class__ = _DirectKernel
    dispatcher._entry = dispatcher._call_by_types
    return compiled
