"""`python -m altiverse.startup.worker REHEARSAL PLAN` writes the plan, and compiles its kernels into the cache.

All workers, whichever game started them, go down the same list and pass over what another has locked. The system
frees the locks of one that dies. A worker stops when its standard input closes, so that it never outlives its game.
"""

import contextlib
import gc
import importlib
import os
import sys
import threading
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from filelock import FileLock, Timeout
from numba.core.registry import CPUDispatcher

from altiverse.startup import loading
from altiverse.startup.plan import Call, Plan, cache_of, later, name_of, size_of
from altiverse_kernels.cache import recall
from altiverse_kernels.compiler import remember_call_types
from altiverse_kernels.processes import take_standard_input


def dry_run(rehearsal: str) -> list[Call]:
    """What a rehearsal calls. No kernel runs, so none waits for another, and none may have been loaded."""
    calls: dict[Call, None] = {}

    def note(kernel: Any, *arguments: Any) -> Callable[..., Any]:
        calls[kernel, tuple(map(kernel.typeof_pyval, arguments))] = None
        return lambda *_: _nothing(kernel.py_func.__annotations__.get("return"))

    loading.begun.update((rehearsal, loading.WORLD_REHEARSAL))
    with (
        patch.object(CPUDispatcher, "_compile_for_args", note),  # what a kernel calls with types that are new to it
        patch.object(np, "empty", np.zeros),  # no kernel fills its buffer, and rubbish in it might be refused
    ):
        importlib.import_module(rehearsal).rehearse()
    return list(calls)


def _nothing(kind: Any) -> Any:
    """0, False or None, or a tuple of them."""
    return tuple(map(_nothing, typing.get_args(kind))) if typing.get_origin(kind) is tuple else kind and kind()


def compile_share(calls: list[Call], last: set[str]) -> None:
    """First what nobody has taken, the largest first. Then wait for the rest, in case their worker has died."""
    calls = sorted(calls, key=lambda call: (name_of(call[0]) in last, -size_of(call[0])))
    for wait in (False, True):
        for kernel, signature in calls:
            path = cache_of(kernel).path(signature)
            if recall(path) is None:
                with contextlib.suppress(Timeout), FileLock(path.with_suffix(".lock")).acquire(blocking=wait):
                    if recall(path) is None:
                        kernel.compile(signature)


def _stop_with_game(game: typing.BinaryIO) -> None:
    os.read(game.fileno(), 1)
    os._exit(1)


def main() -> None:
    rehearsal, plan = sys.argv[1:]
    threading.Thread(target=_stop_with_game, args=[take_standard_input()], daemon=True).start()
    gc.disable()  # the compiler keeps nearly all that it makes, so collecting is time lost
    calls = dry_run(rehearsal)
    Plan(Path(plan)).write(calls)
    remember_call_types()
    compile_share(calls, later(rehearsal))
    os._exit(0)  # taking the compiler's objects apart would take seconds


if __name__ == "__main__":
    main()
