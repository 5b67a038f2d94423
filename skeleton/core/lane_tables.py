"""For kernels that work long on eight rows: their poses as arrays of `Wide`s, and their records' arrays in place.

With these, `record["field"]` of eight records reads and assigns as that of one does, so one helper serves for both.
"""

import math
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from altiverse_kernels.threads import stack_array
from skeleton.core.lanes import (
    _BYTES,
    _MASK,
    _MIXED,
    _call,
    _compare,
    _define,
    _EachType,
    _element,
    _field,
    _gather,
    _indexed,
    _is_table,
    _places,
    _scatter,
    _tagged,
)
from skeleton.core.simd import _FLOAT, _INDEX, _WIDE, WIDTH, _columns_of, _intrinsic, _items_of, _widen, _WideType

_FOUR = ir.VectorType(_FLOAT, 4)

_define(operator.eq, _MASK, _MIXED, _compare("=="))
_define(operator.ne, _MASK, _MIXED, lambda builder, a, b: builder.fcmp_unordered("!=", a, b))
_define(math.exp, _WIDE, [[_WideType]], _call(f"llvm.exp.v{WIDTH}f32"))


class _FieldType(types.Type):  # type: ignore[misc]
    """An array inside each of eight records."""

    def __init__(self, dtype: Any, shape: tuple[int, ...]) -> None:
        self.item, self.shape = dtype, shape
        super().__init__(f"field({dtype}, {shape})")


class _FieldModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("first", types.voidptr), ("offsets", types.UniTuple(types.intp, WIDTH))])


register_model(_FieldType)(_FieldModel)


def _part(view: Any, index: Any) -> Any:
    """The type and shape of `view[index]` in one row, or None if it is no business of this module."""
    if isinstance(view, _FieldType):
        return view.item, view.shape[len(index) if isinstance(index, types.BaseTuple) else 1 :]
    if isinstance(view, _EachType) and not _is_table(view) and isinstance(index, types.StringLiteral):
        kind = view.first.typeof(index.literal_value)
        return (kind.dtype, kind.shape) if isinstance(kind, types.NestedArray) else (kind, ())
    return None


@infer_global(operator.getitem)
class _GetPart(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        part = _part(*arguments)
        return part and (_FieldType(*part) if part[1] else _element(part[0]))(*arguments)


@infer_global(operator.setitem)
class _SetPart(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        part = _part(*arguments[:2])
        return types.none(*arguments) if part and not part[1] else None


def _locate(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any]:
    """Where a part is in the table's first row, and the offsets of the eight."""
    kind, index = signature.args[:2]
    if isinstance(kind, _EachType):
        return _field(context, builder, kind, values[0], index.literal_value)[1:]
    view, several = context.make_helper(builder, kind, values[0]), isinstance(index, types.BaseTuple)
    pairs = zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True) if several else [(values[1], index)]
    place, size = view.first, context.get_abi_sizeof(context.get_data_type(kind.item))
    for axis, at in enumerate(context.cast(builder, *pair, types.intp) for pair in pairs):
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, at, at.type(kind.shape[axis]))
        place = builder.gep(place, [builder.mul(at, at.type(size * math.prod(kind.shape[axis + 1 :])))])
    return place, view.offsets


def _get_part(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first, offsets = _locate(context, builder, signature, values)
    if not isinstance(signature.return_type, _FieldType):
        return _gather(context, builder, _part(*signature.args)[0], first, offsets)
    field = context.make_helper(builder, signature.return_type)
    field.first, field.offsets = builder.bitcast(first, _BYTES), offsets
    return field._getvalue()


def _set_part(context: Any, builder: Any, signature: Any, values: Any) -> None:
    kind, places = _part(*signature.args[:2])[0], _locate(context, builder, signature, values)
    if kind != types.boolean:
        _scatter(context, builder, kind, *places, values[2], signature.args[2])
        return
    for lane, place in reversed(list(enumerate(_places(context, builder, kind, *places)))):
        flag = builder.extract_element(values[2], _INDEX(lane)) if signature.args[2] == _MASK else values[2]
        _tagged(builder, builder.store(builder.zext(flag, ir.IntType(8)), place), kind)


for _operands in ((_EachType, types.StringLiteral), (_FieldType, types.Any)):
    lower_builtin(operator.getitem, *_operands)(_get_part)
    lower_builtin(operator.setitem, *_operands, types.Any)(_set_part)


@_intrinsic
def wides(_: Any, shape: Any) -> Any:
    """An array of `Wide`s on the stack, which is not cleared. Call it before the loop over rows."""
    kind = types.Array(_WIDE, len(shape), "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return stack_array(context, builder, kind, cgutils.unpack_tuple(builder, values[0]))._getvalue()

    return kind(types.UniTuple(types.intp, len(shape))), lower


def _fours(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    kind, first, offsets = _indexed(context, builder, signature, values)
    assert kind == types.float32
    return [builder.bitcast(place, _FOUR.as_pointer()) for place in _places(context, builder, kind, first, offsets)]


@_intrinsic
def load_four(_: Any, table: Any, index: Any) -> Any:
    """`table[index]` of eight rows and the three floats after it, for little more than the cost of one."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        items = [builder.load(place, align=4) for place in _fours(context, builder, signature, values)]
        return context.make_tuple(builder, signature.return_type, _columns_of(builder, items))

    return types.UniTuple(_WIDE, 4)(table, index), lower


@_intrinsic
def store_four(_: Any, table: Any, index: Any, four: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = zip(cgutils.unpack_tuple(builder, values[2]), four, strict=True)
        items = _items_of(builder, [_widen(context, builder, *part) for part in parts])
        for item, place in reversed(list(zip(items, _fours(context, builder, signature, values), strict=True))):
            builder.store(item, place, align=4)
        return context.get_dummy_value()

    return types.none(table, index, four), lower
