"""Eight float32s as one value in a kernel, so that eight bones are worked on at once.

These are LLVM's portable vectors, which become whatever the processor has. They add, subtract, multiply and divide
with each other and with numbers, so the helpers in `maths` that only do arithmetic work on tuples of them too.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8

Wide = Any
WideQuat = tuple[Wide, Wide, Wide, Wide]

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, WIDTH)


class _WideType(types.Type):  # type: ignore[misc]
    pass


class _WideModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


register_model(_WideType)(_WideModel)
_WIDE = _WideType("wide")
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


def _shuffle(builder: Any, first: Any, second: Any, picks: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(picks)), list(picks)))


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _WIDE:
        return value
    number = context.cast(builder, value, kind, types.float32)
    single = builder.insert_element(ir.Constant(_VECTOR, None), number, _INDEX(0))
    return _shuffle(builder, single, single, [0] * WIDTH)


def _define_operator(function: Any, instruction: str) -> None:
    def typer(_: Any) -> Any:
        return lambda a, b: _WIDE if _WIDE in (a, b) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (_widen(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
        return getattr(builder, instruction)(a, b, flags=["contract", "nsz", "arcp", "nnan"])

    type_callable(function)(typer)
    for operands in ((_WideType, _WideType), (_WideType, types.Number), (types.Number, _WideType)):
        lower_builtin(function, *operands)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _llvm_function(name: str, arity: int) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR] * arity)
        function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, [_widen(context, builder, *p) for p in zip(values, signature.args, strict=True)])

    return lower


@_intrinsic
def root(_: Any, value: Any) -> Any:
    return _WIDE(value), _llvm_function("sqrt", 1)


@_intrinsic
def with_sign(_: Any, value: Any, sign: Any) -> Any:
    return _WIDE(value, sign), _llvm_function("copysign", 2)


@_intrinsic
def smaller(_: Any, a: Any, b: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, second = (_widen(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
        return builder.select(builder.fcmp_ordered("<", first, second), first, second)

    return _WIDE(a, b), lower


@_intrinsic
def any_of(_: Any, value: Any) -> Any:
    """Whether any of the eight is not zero."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("!=", values[0], ir.Constant(_VECTOR, None)), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(value), lower


@_intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of all eight."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = values[0]
        for step in (4, 2, 1):
            sums = builder.fadd(sums, _shuffle(builder, sums, sums, [lane ^ step for lane in range(WIDTH)]))
        return builder.fpext(builder.extract_element(sums, _INDEX(0)), ir.DoubleType())

    return types.float64(value), lower


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int, skip: int = 0) -> Any:
    """A pointer to `count` floats, `skip` after the element that the first two arguments name: array, indices."""
    kind, index_kinds = signature.args[:2]
    assert kind.dtype == types.float32 and kind.layout == "C" and len(index_kinds) == kind.ndim
    array = context.make_array(kind)(context, builder, values[0])
    indices = zip(cgutils.unpack_tuple(builder, values[1]), index_kinds, strict=True)
    flat = context.get_constant(types.intp, 0)
    for (index, index_kind), size in zip(indices, cgutils.unpack_tuple(builder, array.shape), strict=True):
        flat = builder.add(builder.mul(flat, size), context.cast(builder, index, index_kind, types.intp))
    flat = builder.add(flat, flat.type(skip))
    if context.enable_boundscheck:
        for end in (flat, builder.add(flat, flat.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [flat]), ir.VectorType(_FLOAT, count).as_pointer())


@_intrinsic
def load(_: Any, array: Any, indices: Any) -> Any:
    """The eight floats that start at `array[indices]`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, WIDTH), align=4)

    return _WIDE(array, indices), lower


@_intrinsic
def store(_: Any, array: Any, indices: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _widen(context, builder, values[2], value)
        builder.store(vector, _address(context, builder, signature, values, WIDTH), align=4)
        return context.get_dummy_value()

    return types.none(array, indices, value), lower


@_intrinsic
def load_rows(_: Any, array: Any, indices: Any, stride: Any) -> Any:
    """Four runs of eight floats, `stride` (a constant) apart: the quaternions of eight lanes of a pose."""
    if not isinstance(stride, types.IntegerLiteral):
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        starts = [_address(context, builder, signature, values, WIDTH, row * stride.literal_value) for row in range(4)]
        return context.make_tuple(builder, signature.return_type, [builder.load(start, align=4) for start in starts])

    return types.UniTuple(_WIDE, 4)(array, indices, stride), lower


@_intrinsic
def store_rows(_: Any, array: Any, indices: Any, stride: Any, rows: Any) -> Any:
    if not isinstance(stride, types.IntegerLiteral):
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for row, vector in enumerate(cgutils.unpack_tuple(builder, values[3])):
            start = _address(context, builder, signature, values, WIDTH, row * stride.literal_value)
            builder.store(vector, start, align=4)
        return context.get_dummy_value()

    return types.none(array, indices, stride, rows), lower


def _transposed(builder: Any, a: Any, b: Any, c: Any, d: Any) -> list[Any]:
    """Each half of four vectors, as a 4 × 4 matrix. A shuffle that stays within halves costs one instruction."""
    return [
        _shuffle(builder, _shuffle(builder, a, b, weave), _shuffle(builder, c, d, weave), join)
        for weave in ((0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15))
        for join in ((0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15))
    ]


def _columns_of(builder: Any, items: list[Any]) -> list[Any]:
    """From eight items of four floats to four columns of eight."""
    return _transposed(builder, *(_shuffle(builder, items[lane], items[lane + 4], range(WIDTH)) for lane in range(4)))


def _items_of(builder: Any, columns: list[Any]) -> list[Any]:
    pairs = _transposed(builder, *columns)
    return [_shuffle(builder, pair, pair, range(half, half + 4)) for half in (0, 4) for pair in pairs]


@_intrinsic
def load_columns(_: Any, array: Any, indices: Any, count: Any) -> Any:
    """Eight packed items of `count` floats (3 or 4), as a tuple that holds each component of all eight."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    size = count.literal_value

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        skips = [*range(0, (WIDTH - 1) * size, size), WIDTH * size - 4]  # the last must not read past its end
        items = [builder.load(_address(context, builder, signature, values, 4, skip), align=4) for skip in skips]
        items[-1] = _shuffle(builder, items[-1], items[-1], [min(4 - size + index, 3) for index in range(4)])
        return context.make_tuple(builder, signature.return_type, _columns_of(builder, items)[:size])

    return types.UniTuple(_WIDE, size)(array, indices, count), lower


@_intrinsic
def store_columns(_: Any, array: Any, indices: Any, stride: Any, columns: Any) -> Any:
    """Write four columns as eight items of four floats, `stride` (a constant) apart."""
    if not isinstance(stride, types.IntegerLiteral):
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for lane, item in enumerate(_items_of(builder, cgutils.unpack_tuple(builder, values[3]))):
            builder.store(item, _address(context, builder, signature, values, 4, lane * stride.literal_value), align=4)
        return context.get_dummy_value()

    return types.none(array, indices, stride, columns), lower
