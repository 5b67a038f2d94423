"""Asking for memory ahead of its use. A large crowd's tables do not stay in the processor's cache."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from altiverse_kernels.jit import inlined

_LINE = 64  # bytes
_INT = ir.IntType(32)
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


@_intrinsic
def prefetch_at(_: Any, table: Any, row: Any, offset: Any) -> Any:
    """Start bringing in the line that is `offset` bytes into a row. The row need not exist."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(table)(context, builder, values[0])
        distance = builder.add(builder.mul(values[1], builder.extract_value(array.strides, 0)), values[2])
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [distance])
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, *map(_INT, (0, 3, 1))])  # to read, to keep, and data
        return context.get_dummy_value()

    return types.none(table, types.intp, types.intp), lower


@inlined
def prefetch(table: Any, row: int, size: int) -> None:
    """The first `size` bytes of a row."""
    for offset in range(0, size, _LINE):
        prefetch_at(table, row, offset)


@inlined
def prefetch_row(table: Any, row: int) -> None:
    prefetch(table, row, table.strides[0] + _LINE - 1)
