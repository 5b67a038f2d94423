"""Eight rows at a time: lets a helper that is written for one avatar work on a `Wide` of eight.

`each(table, eight(rows, start))` stands for one row, but its numbers read and assign as `Wide`s. These take `abs`,
`min`, `max`, `math.sqrt`, `math.copysign` and whole powers. Comparing them gives a mask, which takes `&`, `|` and `~`.
A branch becomes `where`, or `if anywhere(mask)` round what is seldom needed. Both take plain truth values too.

A `Wide` is single precision. Subtract times and places in the world row by row, and hand the rest over in scratch.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, models, register_model, type_callable

from altiverse_kernels.jit import inlined
from skeleton.core.humanoid import Ints
from skeleton.core.simd import (
    _INDEX,
    _VECTOR,
    _WIDE,
    WIDTH,
    _define_operator,
    _intrinsic,
    _widen,
    _WideType,
)

Value = TypeVar("Value")
Group = tuple[Any, ...]  # eight rows
Mask = Any

IN_ORDER: Group = tuple(range(WIDTH))  # the rows of a scratch array of eight
_BITS, _BYTES = ir.VectorType(ir.IntType(1), WIDTH), ir.IntType(8).as_pointer()
_MIXED = ((_WideType, _WideType), (_WideType, types.Number), (types.Number, _WideType))


class _MaskType(types.Type):  # type: ignore[misc]
    pass


class _MaskModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _BITS)


class _EachType(types.Type):  # type: ignore[misc]
    """An array without its first index, or a record, and how many bytes on from there each of the eight lies."""

    def __init__(self, first: Any) -> None:
        self.first = first
        super().__init__(f"each({first})")


class _EachModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("first", kind.first), ("offsets", types.UniTuple(types.intp, WIDTH))])


register_model(_MaskType)(_MaskModel)
register_model(_EachType)(_EachModel)
_MASK = _MaskType("mask")


def _define(function: Any, result: Any, signatures: Any, build: Callable[..., Any]) -> None:
    """`build(builder, *operands)` is given numbers as vectors."""

    def accepts(*kinds: Any) -> Any:
        return result if any(all(map(isinstance, kinds, classes)) for classes in signatures) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(v if kind == _MASK else _widen(context, builder, v, kind) for v, kind in pairs))

    typer = (lambda a: accepts(a)) if len(signatures[0]) == 1 else (lambda a, b: accepts(a, b))
    type_callable(function)(lambda _: typer)
    for classes in signatures:
        lower_builtin(function, *classes)(lower)


def _call(name: str) -> Callable[..., Any]:
    def build(builder: Any, *operands: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [operand.type for operand in operands])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), operands)

    return build


def _compare(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


for _function, _name in ((operator.iadd, "fadd"), (operator.isub, "fsub"), (operator.imul, "fmul")):
    _define_operator(_function, _name)
for _function, _name in ((operator.lt, "<"), (operator.le, "<="), (operator.gt, ">"), (operator.ge, ">=")):
    _define(_function, _MASK, _MIXED, _compare(_name))
_define(operator.neg, _WIDE, [[_WideType]], lambda builder, a: builder.fneg(a))
_define(abs, _WIDE, [[_WideType]], _call(f"llvm.fabs.v{WIDTH}f32"))
_define(math.sqrt, _WIDE, [[_WideType]], _call(f"llvm.sqrt.v{WIDTH}f32"))
_define(math.copysign, _WIDE, _MIXED, _call(f"llvm.copysign.v{WIDTH}f32"))
_define(min, _WIDE, _MIXED, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))
_define(max, _WIDE, _MIXED, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))
_define(operator.and_, _MASK, [[_MaskType] * 2], lambda builder, a, b: builder.and_(a, b))
_define(operator.or_, _MASK, [[_MaskType] * 2], lambda builder, a, b: builder.or_(a, b))
_define(operator.invert, _MASK, [[_MaskType]], lambda builder, a: builder.xor(a, ir.Constant(_BITS, [1] * WIDTH)))
type_callable(operator.pow)(lambda _: lambda a, b: _WIDE if a == _WIDE and isinstance(b, types.Integer) else None)


@lower_builtin(operator.pow, _WideType, types.Integer)  # type: ignore[untyped-decorator]
def _power(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    exponent = context.cast(builder, values[1], signature.args[1], types.int32)
    return _call(f"llvm.powi.v{WIDTH}f32.i32")(builder, values[0], exponent)


def where(condition: Mask, value: Value, otherwise: Value) -> Value:
    """Of numbers, or of tuples of them. Both have been worked out, so neither may have an effect."""
    return value if condition else otherwise


def anywhere(condition: Mask) -> bool:
    return bool(condition)


def _chosen(condition: Any, value: Any, otherwise: Any) -> Any:
    if isinstance(value, types.BaseTuple):
        return types.BaseTuple.from_types([_chosen(condition, *pair) for pair in zip(value, otherwise, strict=True)])
    return _WIDE if condition == _MASK or _WIDE in (value, otherwise) else types.float64


type_callable(where)(lambda _: lambda condition, value, otherwise: _chosen(condition, value, otherwise))
type_callable(anywhere)(lambda _: lambda condition: types.boolean)


@lower_builtin(where, types.Any, types.Any, types.Any)  # type: ignore[untyped-decorator]
def _lower_where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def choose(result: Any, *options: tuple[Any, Any]) -> Any:
        if isinstance(result, types.BaseTuple):
            parts = [zip(cgutils.unpack_tuple(builder, value), kind, strict=True) for value, kind in options]
            return context.make_tuple(builder, result, list(map(choose, result, *parts)))
        if result == _WIDE:
            return builder.select(values[0], *(_widen(context, builder, *option) for option in options))
        return builder.select(values[0], *(context.cast(builder, *option, result) for option in options))

    return choose(signature.return_type, *zip(values[1:], signature.args[1:], strict=True))


@lower_builtin(anywhere, types.Any)  # type: ignore[untyped-decorator]
def _lower_anywhere(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    bits = builder.bitcast(values[0], ir.IntType(WIDTH)) if signature.args[0] == _MASK else values[0]
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@_intrinsic
def wide(_: Any, value: Any) -> Any:
    """A number eight times over, to start a variable that will hold a `Wide`."""
    return _WIDE(value), lambda context, builder, signature, values: _widen(context, builder, values[0], value)


@inlined
def eight(rows: Ints, start: int) -> Group:
    """Past the end, the last row is repeated. What is assigned to those repeats is lost."""
    last = len(rows) - 1
    return (
        rows[start], rows[min(start + 1, last)], rows[min(start + 2, last)], rows[min(start + 3, last)],
        rows[min(start + 4, last)], rows[min(start + 5, last)], rows[min(start + 6, last)], rows[min(start + 7, last)],
    )  # fmt: skip


@inlined
def looked_up(table: Ints, group: Group) -> Group:
    a, b, c, d, e, f, g, h = group
    return table[a], table[b], table[c], table[d], table[e], table[f], table[g], table[h]


def _element(kind: Any) -> Any:
    if isinstance(kind, types.NestedArray):
        return types.UniTuple(_WIDE, kind.nitems)
    return _EachType(kind) if isinstance(kind, types.Record) else _MASK if kind == types.boolean else _WIDE


def _make(context: Any, builder: Any, kind: Any, first: Any, offsets: Any) -> Any:
    view = context.make_helper(builder, _EachType(kind))
    view.first, view.offsets = first, offsets
    return view._getvalue()


def _places(context: Any, builder: Any, kind: Any, first: Any, offsets: Any) -> list[Any]:
    start, pointer = builder.bitcast(first, _BYTES), context.get_data_type(kind).as_pointer()
    return [builder.bitcast(builder.gep(start, [offset]), pointer) for offset in cgutils.unpack_tuple(builder, offsets)]


def _tagged(builder: Any, access: Any, kind: Any) -> Any:
    """Tell LLVM that writing a pose's singles changes no record's doubles, so that it gathers each only once."""
    note, zero = builder.module.add_metadata, ir.IntType(64)(0)
    name = note([str(kind), note(["lanes"]), zero])
    access.set_metadata("tbaa", note([name, name, zero]))
    return access


def _gather(context: Any, builder: Any, kind: Any, first: Any, offsets: Any) -> Any:
    if isinstance(kind, types.Record):
        return _make(context, builder, kind, builder.bitcast(first, context.get_value_type(kind)), offsets)
    if isinstance(kind, types.NestedArray):
        first = builder.bitcast(first, context.get_data_type(kind.dtype).as_pointer())
        starts = [builder.gep(first, [_INDEX(index)]) for index in range(kind.nitems)]
        parts = [_gather(context, builder, kind.dtype, start, offsets) for start in starts]
        return context.make_tuple(builder, _element(kind), parts)
    vector = ir.Constant(ir.VectorType(context.get_data_type(kind), WIDTH), None)
    for lane, place in enumerate(_places(context, builder, kind, first, offsets)):
        vector = builder.insert_element(vector, _tagged(builder, builder.load(place), kind), _INDEX(lane))
    if kind == types.boolean:
        return builder.icmp_unsigned("!=", vector, ir.Constant(vector.type, None))
    if isinstance(kind, types.Integer):
        return builder.sitofp(vector, _VECTOR)
    return vector if kind == types.float32 else builder.fptrunc(vector, _VECTOR)


def _scatter(context: Any, builder: Any, kind: Any, first: Any, offsets: Any, value: Any, value_kind: Any) -> None:
    if isinstance(kind, types.NestedArray):
        first = builder.bitcast(first, context.get_data_type(kind.dtype).as_pointer())
        for index, part in enumerate(zip(cgutils.unpack_tuple(builder, value), value_kind, strict=True)):
            _scatter(context, builder, kind.dtype, builder.gep(first, [_INDEX(index)]), offsets, *part)
        return
    assert isinstance(kind, types.Float), "only floating-point numbers can be assigned eight at a time"
    vector = _widen(context, builder, value, value_kind)
    vector = vector if kind == types.float32 else builder.fpext(vector, ir.VectorType(ir.DoubleType(), WIDTH))
    # Backwards, so that a row's own value replaces those of its repeats.
    for lane, place in reversed(list(enumerate(_places(context, builder, kind, first, offsets)))):
        _tagged(builder, builder.store(builder.extract_element(vector, _INDEX(lane)), place), kind)


@_intrinsic
def each(_: Any, table: Any, group: Any) -> Any:
    """`table[row]` for eight rows. It is indexed in full or not at all, and a record's fields are attributes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(table)(context, builder, values[0])
        rows = zip(cgutils.unpack_tuple(builder, values[1]), group, strict=True)
        offsets = []
        for row in (context.cast(builder, *pair, types.intp) for pair in rows):
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0))
            offsets.append(builder.mul(row, builder.extract_value(array.strides, 0)))
        if table.ndim > 1:
            return _make(context, builder, table, values[0], cgutils.pack_array(builder, offsets))
        return _gather(context, builder, table.dtype, array.data, cgutils.pack_array(builder, offsets))

    return (_EachType(table) if table.ndim > 1 else _element(table.dtype))(table, group), lower


def _indexed(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any, Any]:
    """An element's type, its place in the first row of the table, and the offsets."""
    view, (table, index) = context.make_helper(builder, signature.args[0], values[0]), signature.args[:2]
    several = isinstance(index, types.BaseTuple)
    pairs = zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True) if several else [(values[1], index)]
    indices = [cgutils.intp_t(0), *(context.cast(builder, *pair, types.intp) for pair in pairs)]
    assert len(indices) == table.first.ndim, "eight rows are indexed in full"
    array, checked = context.make_array(table.first)(context, builder, view.first), context.enable_boundscheck
    place = cgutils.get_item_pointer(context, builder, table.first, array, indices, boundscheck=checked)
    return table.first.dtype, place, view.offsets


def _field(context: Any, builder: Any, kind: Any, value: Any, name: str) -> tuple[Any, Any, Any]:
    view = context.make_helper(builder, kind, value)
    place = builder.gep(builder.bitcast(view.first, _BYTES), [_INDEX(kind.first.offset(name))])
    return kind.first.typeof(name), place, view.offsets


def _is_table(kind: Any) -> bool:
    return isinstance(kind, _EachType) and isinstance(kind.first, types.Array)


type_callable(operator.getitem)(lambda _: lambda view, index: _element(view.first.dtype) if _is_table(view) else None)
type_callable(operator.setitem)(lambda _: lambda view, index, value: types.none if _is_table(view) else None)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _EachType

    def generic_resolve(self, view: Any, name: str) -> Any:
        return None if _is_table(view) or name not in view.first.fields else _element(view.first.typeof(name))


@lower_builtin(operator.getitem, _EachType, types.Any)  # type: ignore[untyped-decorator]
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _gather(context, builder, *_indexed(context, builder, signature, values))


@lower_builtin(operator.setitem, _EachType, types.Any, types.Any)  # type: ignore[untyped-decorator]
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> None:
    _scatter(context, builder, *_indexed(context, builder, signature, values), values[2], signature.args[2])


@imputils.lower_getattr_generic(_EachType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    return _gather(context, builder, *_field(context, builder, kind, value, name))


@imputils.lower_setattr_generic(_EachType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    _scatter(
        context, builder, *_field(context, builder, signature.args[0], values[0], name), values[1], signature.args[1]
    )
