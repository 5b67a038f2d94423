"""Kernels whose rows are shared out among threads.

The calling thread posts the job on a board, and it and the workers claim runs of rows until none is left. Workers stay
in machine code, so a job costs about a microsecond and nobody waits for Python's lock. The caller keeps that lock,
which is why one board serves the whole process. A worker that is late is not waited for.
"""

import atexit
import contextlib
import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from altiverse_kernels.jit import Function, helper, kernel

MOST_THREADS = 16
_MOST_UNASKED, _ROWS_A_THREAD = 4, 100  # more would mostly wait for the part of a step that is Python
_RUN = 16  # rows are claimed in multiples of this, so that the same eight always share a vector
_TRIES = 4000  # at a lock before sleeping on it: some 50 µs, which is about what waking takes

# Row 0 of the board is the job, and each other row is a worker's seat. A row fills its own cache lines.
_BOARD = np.zeros((MOST_THREADS + 1, 16), np.int64)
_WORKERS, _CODE, _ARGUMENTS, _COUNT, _NEXT, _FAILED = range(6)
_EMPLOYED, _WAKE, _DONE, _WOKEN, _OFFER = range(5)  # _WAKE and _DONE are locks, which are released as signals
_SYMBOL = "altiverse_board"  # by name, since an address could not be cached
binding.add_symbol(_SYMBOL, _BOARD.ctypes.data)

_WORD, _INT, _POINTER = ir.IntType(64), ir.IntType(32), cgutils.voidptr_t
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


def _atomic(operation: str) -> Callable[..., Any]:
    """Change one number on the board, and return what it was."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        board = builder.module.globals.get(_SYMBOL) or ir.GlobalVariable(builder.module, _WORD, _SYMBOL)
        index = builder.add(builder.mul(values[0], _WORD(_BOARD.shape[1])), values[1])
        return builder.atomic_rmw(operation, builder.gep(board, [index]), values[2], "seq_cst")

    def change(_: Any, row: Any, column: Any, value: Any) -> Any:
        return types.int64(types.int64, types.int64, types.int64), lower

    return _intrinsic(change)


_add, _exchange = _atomic("add"), _atomic("xchg")


@_intrinsic
def _acquire(_: Any, lock: Any, wait: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(_INT, [_POINTER, _INT])
        function = cgutils.get_or_insert_function(builder.module, shape, "PyThread_acquire_lock")
        return builder.call(function, [builder.inttoptr(values[0], _POINTER), values[1]])

    return types.int32(types.int64, types.int32), lower


@_intrinsic
def _release(_: Any, lock: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(ir.VoidType(), [_POINTER])
        function = cgutils.get_or_insert_function(builder.module, shape, "PyThread_release_lock")
        builder.call(function, [builder.inttoptr(values[0], _POINTER)])
        return context.get_dummy_value()

    return types.none(types.int64), lower


def _job_type(context: Any) -> Any:
    """A job takes the address of the kernel's arguments, and the first and the end of a run of its rows."""
    return context.call_conv.get_function_type(types.none, [types.int64] * 3)


@_intrinsic
def _fails(_: Any, code: Any, arguments: Any, first: Any, end: Any) -> Any:
    """Do a run of a job. Only a bounds check can make it fail."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        job = builder.inttoptr(values[0], _job_type(context).as_pointer())
        results = [cgutils.alloca_once(builder, kind.pointee) for kind in _job_type(context).args[:2]]
        return builder.icmp_signed(">", builder.call(job, [*results, *values[1:]]), _INT(0))

    return types.boolean(*[types.int64] * 4), lower


@helper
def _read(row: int, column: int) -> Any:
    return _add(row, column, 0)


@helper
def _wait(seat: int, signal: int) -> None:
    lock = _read(seat, signal)
    for tries in range(_TRIES + 1):
        if _acquire(lock, tries == _TRIES):
            return


@helper
def _wake(seat: int) -> None:
    if not _exchange(seat, _WOKEN, 1):
        _release(_read(seat, _WAKE))


@helper
def _work() -> None:
    """Claim long runs at first, which memory streams best, and short ones at the end, so that all finish together."""
    code, arguments, count, shares = _read(0, _CODE), _read(0, _ARGUMENTS), _read(0, _COUNT), _read(0, _WORKERS) + 1
    while True:
        size = max((count - _read(0, _NEXT)) // (2 * shares * _RUN), 1) * _RUN
        first = _add(0, _NEXT, size)
        if first >= count:
            return
        if _fails(code, arguments, first, min(first + size, count)):
            _exchange(0, _FAILED, 1)


@helper
def _share(code: int, arguments: int, count: int) -> None:
    workers = min(_read(0, _WORKERS), count // _RUN - 1)
    if workers > 0:
        for column, value in ((_CODE, code), (_ARGUMENTS, arguments), (_COUNT, count), (_NEXT, 0)):
            _exchange(0, column, value)
        for seat in range(1, workers + 1):
            _exchange(seat, _OFFER, 1)
            _wake(seat)
        _work()
        for seat in range(1, workers + 1):
            if not _exchange(seat, _OFFER, 0):  # it took the offer before we could take it back
                _wait(seat, _DONE)
        failed = _exchange(0, _FAILED, 0) != 0
    else:
        failed = _fails(code, arguments, 0, count)
    if failed:
        raise IndexError("index is out of bounds")


@kernel
def _serve(seat: int) -> None:
    while _read(seat, _EMPLOYED):
        _wait(seat, _WAKE)
        _exchange(seat, _WOKEN, 0)
        if _exchange(seat, _OFFER, 0):
            _work()
            _release(_read(seat, _DONE))


cast(Any, _serve).targetoptions["nogil"] = True


@kernel
def _dismiss(workers: int) -> None:
    for seat in range(1, workers + 1):
        _exchange(seat, _EMPLOYED, 0)
        _wake(seat)


@_intrinsic
def _as_job(typing: Any, function: Any, rows: Any, others: Any) -> Any:
    """The code, arguments and count that `_share` takes. The arguments are kept on the caller's stack."""
    called = typing.resolve_function_type(function, (rows, *others), {})
    if called.return_type != types.none or (rows.ndim, rows.layout) != (1, "C"):
        raise TypeError("a split kernel takes a plain array of rows first, and returns nothing")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kept = cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, values[1:]))
        job = ir.Function(builder.module, _job_type(context), builder.module.get_unique_name("job"))
        job.linkage = "internal"
        inside = ir.IRBuilder(job.append_basic_block())
        address, first, end = context.call_conv.get_arguments(job)
        whole, rest = cgutils.unpack_tuple(inside, inside.load(inside.inttoptr(address, kept.type)), 2)
        run = context.make_array(rows)(context, inside, whole)
        run.data, run.nitems = inside.gep(run.data, [first]), inside.sub(end, first)
        run.shape = cgutils.pack_array(inside, [run.nitems])
        given = zip([run._getvalue(), *cgutils.unpack_tuple(inside, rest)], (rows, *others), called.args, strict=True)
        context.get_function(function, called)(inside, [context.cast(inside, *each) for each in given])
        context.call_conv.return_native_none(inside)
        count = context.make_array(rows)(context, builder, values[1]).nitems
        return cgutils.pack_array(builder, [builder.ptrtoint(job, _WORD), builder.ptrtoint(kept, _WORD), count])

    return types.UniTuple(types.int64, 3)(function, rows, others), lower


def split_kernel(function: Function) -> Function:
    """A `kernel` whose first argument is an array of rows, and that may be run on several parts of it at once.

    So what it writes for one row, it must not read or write for another. It takes its working space from `scratch`.
    """
    part = helper(function)

    def whole(rows: Any, *others: Any) -> None:
        _share(*_as_job(part, rows, others))

    whole.__module__, whole.__name__, whole.__qualname__ = function.__module__, function.__name__, function.__qualname__
    return cast(Function, kernel(whole))


def stack_array(context: Any, builder: Any, kind: Any, shape: list[Any]) -> Any:
    """For intrinsics: an array that lasts until the function that asked for it returns. It is not cleared."""
    item = context.get_data_type(kind.dtype)
    count = _WORD(1)
    strides: list[Any] = []
    for size in reversed(shape):
        strides.insert(0, builder.mul(count, _WORD(context.get_abi_sizeof(item))))
        count = builder.mul(count, size)
    data, array = builder.alloca(item, count), context.make_array(kind)(context, builder)
    data.align = 32
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array


@_intrinsic
def scratch(_: Any, shape: Any, dtype: Any) -> Any:
    """Like `np.zeros`, for up to some tens of kilobytes on this thread's stack. Call it before the loop over rows."""
    kind = types.Array(dtype.dtype, len(shape), "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes = zip(cgutils.unpack_tuple(builder, values[0]), shape, strict=True)
        array = stack_array(context, builder, kind, [context.cast(builder, *size, types.int64) for size in sizes])
        cgutils.memset(builder, array.data, builder.mul(array.nitems, array.itemsize), 0)
        return array._getvalue()

    return kind(shape, dtype), lower


_workers: list[threading.Thread] = []
_hiring = threading.RLock()
_new_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_take_lock = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(("PyThread_acquire_lock", ctypes.pythonapi))


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def worthwhile_threads(rows: int) -> int:
    return min(rows // _ROWS_A_THREAD, usable_cores(), _MOST_UNASKED) if rows >= 2 * _ROWS_A_THREAD else 1


def use_threads(count: int) -> None:
    """From now on, split kernels run on this many threads, the caller's among them, or on as many as will start."""
    if _BOARD[0, _WORKERS] != count - 1:
        with _hiring, contextlib.suppress(RuntimeError):
            _BOARD[0, _WORKERS] = min(len(_workers), count - 1)
            for seat in range(len(_workers) + 1, count):
                for signal in (_WAKE, _DONE):
                    if not _BOARD[seat, signal]:
                        _BOARD[seat, signal] = lock = _new_lock()
                        _take_lock(lock, 0)
                _BOARD[seat, _EMPLOYED] = 1
                worker = threading.Thread(target=_serve, args=[seat], name=f"altiverse-rows-{seat}", daemon=True)
                worker.start()
                _workers.append(worker)
                _BOARD[0, _WORKERS] = seat


def stop_threads() -> None:
    """`use_threads` starts them again."""
    with _hiring:
        _BOARD[0, _WORKERS] = 0
        if _workers:
            _dismiss(len(_workers))
        while _workers:
            _workers.pop().join()


def warm_up() -> None:
    """Call the kernels that workers need, to no effect."""
    _serve(MOST_THREADS)  # a seat that nobody has
    _dismiss(0)


def _before_fork() -> None:
    _hiring.acquire()
    stop_threads()


atexit.register(stop_threads)
if hasattr(os, "register_at_fork"):  # a child would have their seats and not the threads
    os.register_at_fork(before=_before_fork, after_in_parent=_hiring.release, after_in_child=_hiring.release)
