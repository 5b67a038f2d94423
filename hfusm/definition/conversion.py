"""Nodes to msgspec Structs. msgspec's own `convert` stops at the first mistake and knows no line numbers."""

import difflib
import functools
import re
from collections.abc import Callable, Collection, Mapping
from types import NoneType
from typing import Any, TypeVar, cast

from msgspec import inspect as types

from hfusm.definition.reader import Node, decimal_comma_message
from hfusm.problems import Problems, quoted

Shape = TypeVar("Shape")
Names = Mapping[str, Collection[str]]

_LISTS: dict[type, type] = {
    types.ListType: list,
    types.VarTupleType: tuple,
    types.SetType: set,
    types.FrozenSetType: frozenset,
}
_FAILED: Any = object()
# Shapes are looked up by their class, since `isinstance` is slow on msgspec's.
_FROM_TEXT = {types.StrType, types.LiteralType, types.EnumType}
_FROM_VALUES: dict[type, tuple[type, ...]] = {
    **dict.fromkeys((types.StructType, types.DataclassType, types.DictType), (dict, NoneType)),
    **dict.fromkeys((*_LISTS, types.TupleType), (list, NoneType)),
    **dict.fromkeys((types.IntType, types.FloatType), (int, float)),
    types.BoolType: (bool,),
    types.NoneType: (NoneType,),
    types.AnyType: (dict, list, str, int, float, bool, NoneType),
}


def convert(node: Node, shape: type[Shape], problems: Problems, names: Names | None = None) -> Shape | None:
    """`node` as an instance of `shape`, or None after reporting everything that is wrong with it.

    `shape` is any type that msgspec knows. A string marked `Meta(extra={"names": kind})` must be in `names[kind]`;
    a kind that `names` lacks is not checked. A stray key that is in `names[field]` is said to belong under that
    field. Null stands for a field's default, or for an empty mapping or list.
    """
    before = problems.error_count
    result = salvage(node, shape, problems, names)
    return result if problems.error_count == before else None


def salvage(node: Node, shape: type[Shape], problems: Problems, names: Names | None = None) -> Shape | None:
    """Like `convert`, but keeps what is sound, so that its meaning can be checked in the same pass.

    A faulty field falls back on its default, and a faulty entry of a list or dict is None.
    """
    result = _Converter(problems, names or {}).convert(node, _type_info(cast(Any, shape)))
    return None if result is _FAILED else cast(Shape, result)


_type_info = functools.cache(types.type_info)


class _Converter:
    def __init__(self, problems: Problems, names: Names) -> None:
        self.problems, self.names = problems, names

    def fail(self, node: Node, message: str) -> Any:
        self.problems.error(node.mark, message)
        return _FAILED

    def convert(self, node: Node, shape: types.Type) -> Any:
        kind = type(shape)
        if kind is not types.Metadata and kind is not types.UnionType and not _fits(node, shape):
            return self.mismatch(node, shape)
        return _CONVERTERS[kind](self, node, shape) if kind in _CONVERTERS else node.plain()

    def mismatch(self, node: Node, shape: types.Type) -> Any:
        text, wanted = node.text or "", _describe(shape)
        if "number" in wanted and re.fullmatch(r"[-+]?\d+,\d+", text):
            return self.fail(node, decimal_comma_message(text))
        hint = ""
        if "mapping" in wanted and re.match(r"[\w.]+:\S", text):
            hint = "; a colon needs a space after it"
        elif (
            "number" in wanted
            and re.fullmatch(r"[-+]?[\d.]+", text)
            and node.mark.source[node.mark.column - 1] in "'\""
        ):
            hint = "; remove the quotes"
        elif "number" in wanted and text.lower().lstrip("+-") in ("nan", "inf", "infinity"):
            hint = "; NaN and infinity are not allowed"
        found = {dict: "a mapping", list: "a list", type(None): "nothing"}.get(type(node.value)) or quoted(text)
        return self.fail(node, f"expected {wanted}, found {found}{hint}")

    def reference(self, node: Node, shape: types.Metadata) -> Any:
        value = self.convert(node, shape.type)
        kind = (shape.extra or {}).get("names", "")
        if isinstance(value, str) and kind in self.names and value not in self.names[kind]:
            others = [_singular(other) for other, names in self.names.items() if value in names]
            aside = f" (there is {'an' if others[0][0] in 'aeiou' else 'a'} {others[0]} of that name)" if others else ""
            message = f"there is no {_singular(kind)} {quoted(value)}{aside}"
            self.problems.unknown(node.mark, message, value, self.names[kind])
            return _FAILED
        return value

    def union(self, node: Node, shape: types.UnionType) -> Any:
        if node.value is None and any(type(option) is types.NoneType for option in shape.types):
            return None
        options = [option for option in shape.types if _fits(node, option)]
        # Any scalar can be read as text, so text is the last resort, and never the meaning of a number out of range.
        exact = [option for option in options if type(_bare(option)) is not types.StrType]
        if not isinstance(node.value, str) and any(type(_bare(o)) is not types.LiteralType for o in exact):
            options = exact
        takes_number = any(type(_bare(option)) is types.FloatType for option in shape.types)
        if not options or (takes_number and re.fullmatch(r"[-+]?\d+,\d+", node.text or "")):
            return self.mismatch(node, shape)
        if len(options) == 1:
            return self.convert(node, options[0])
        attempts = []
        for option in options:
            trial = _Converter(Problems(), self.names)
            value = trial.convert(node, option)
            if not trial.problems.error_count:
                return value
            attempts.append(trial.problems)
        self.problems.extend(min(attempts, key=lambda attempt: attempt.error_count).all)
        return _FAILED

    def struct(self, node: Node, shape: types.StructType | types.DataclassType) -> Any:
        fields = {field.encode_name: field for field in shape.fields}
        values: dict[str, Any] = {}
        before = self.problems.error_count
        for key, child in node.mapping.items():
            if type(shape) is types.StructType and key == shape.tag_field:
                self.word(child, {str(shape.tag): shape.tag})
            elif key not in fields:
                self.stray(key, child, fields)
            elif child.value is not None or fields[key].required:
                value = self.convert(child, fields[key].type)
                if value is not _FAILED:
                    values[fields[key].name] = value
        missing = [key for key, field in fields.items() if field.required and field.name not in values]
        for key in missing:
            if key not in node.mapping:
                self.problems.error(node.mark, f"the key {quoted(key)} is missing")
        if missing:
            return _FAILED
        is_sound = self.problems.error_count == before
        if not is_sound and hasattr(shape.cls, "__post_init__"):
            return _FAILED  # its own check expects sound fields
        try:
            return shape.cls(**values)
        except (ValueError, TypeError) as error:
            return self.fail(node, str(error))

    def stray(self, key: str, node: Node, fields: Mapping[str, types.Field]) -> None:
        message, mark = f"unknown key {quoted(key)}", node.key_mark
        homes = (name for name, field in fields.items() if key in self.names.get(name, _keys(field.type)))
        if not difflib.get_close_matches(key[:200], fields, 1, 0.8) and (parent := next(homes, None)):
            self.problems.error(mark, f"{message}; it belongs under {quoted(parent)}")
        elif node.value is None and mark.source[: mark.column - 1].rstrip().endswith(","):
            self.problems.unknown(mark, f"{message} (inside {{ }}, text with a comma needs quotes)", key, fields)
        else:
            self.problems.unknown(mark, message, key, fields)

    def mapping(self, node: Node, shape: types.DictType) -> Any:
        result = {}
        for name, child in node.mapping.items():
            is_number = type(_bare(shape.key_type)) in (types.IntType, types.FloatType)
            written = float(name) if is_number and re.fullmatch(r"[-+]?(\d{1,18}\.?\d*|\.\d+)", name) else name
            key = self.convert(Node(child.key_mark, written, name), shape.key_type)
            value = self.convert(child, shape.value_type)
            if key is not _FAILED:
                result[key] = None if value is _FAILED else value
        return result if self.has_length(node, len(node.mapping), shape.min_length, shape.max_length) else _FAILED

    def sequence(self, node: Node, shape: types.CollectionType | types.TupleType) -> Any:
        children = node.value if isinstance(node.value, list) else []
        if isinstance(shape, types.TupleType):
            if not self.has_length(node, len(children), len(shape.item_types), len(shape.item_types)):
                return _FAILED
            items = [self.convert(child, item) for child, item in zip(children, shape.item_types, strict=True)]
            return _FAILED if any(item is _FAILED for item in items) else tuple(items)
        items = [self.convert(child, shape.item_type) for child in children]
        if not self.has_length(node, len(children), shape.min_length, shape.max_length):
            return _FAILED
        return _LISTS[type(shape)](None if item is _FAILED else item for item in items)

    def has_length(self, node: Node, length: int, least: int | None, most: int | None, unit: str = "entries") -> bool:
        if least is not None and length < least:
            self.fail(node, f"expected {'' if least == most else 'at least '}{least} {unit}, found {length}")
        elif most is not None and length > most:
            hint = comma_hint(node)
            self.fail(node, f"expected {'' if least == most else 'at most '}{most} {unit}, found {length}{hint}")
        else:
            return True
        return False

    def number(self, node: Node, shape: types.IntType | types.FloatType) -> Any:
        value = cast(float, node.value)
        if isinstance(shape, types.IntType) and value != int(value):
            return self.fail(node, f"expected a whole number, found {node.text}")
        for broken, words, limit in (
            (shape.ge is not None and value < shape.ge, "at least", shape.ge),
            (shape.gt is not None and value <= shape.gt, "more than", shape.gt),
            (shape.le is not None and value > shape.le, "at most", shape.le),
            (shape.lt is not None and value >= shape.lt, "less than", shape.lt),
            (shape.multiple_of is not None and value % shape.multiple_of != 0, "a multiple of", shape.multiple_of),
        ):
            if broken:
                return self.fail(node, f"{value:g} is out of range: it must be {words} {limit:g}")
        return int(value) if isinstance(shape, types.IntType) else float(value)

    def text(self, node: Node, shape: types.StrType) -> Any:
        text = node.text or ""
        if not self.has_length(node, len(text), shape.min_length, shape.max_length, "characters"):
            return _FAILED
        if shape.pattern is not None and not re.search(shape.pattern, text):
            return self.fail(node, f"{quoted(text)} does not have the form {shape.pattern}")
        return text

    def word(self, node: Node, words: Mapping[str, Any]) -> Any:
        text = node.text or "null"
        for spelling in (text, _spelling(node.value)):
            if spelling in words:
                return words[spelling]
        self.problems.unknown(node.mark, f"{quoted(text)} is not allowed here", text, words)
        return _FAILED


_CONVERTERS: dict[type, Callable[[_Converter, Node, Any], Any]] = {
    types.Metadata: _Converter.reference,
    types.UnionType: _Converter.union,
    types.DictType: _Converter.mapping,
    types.StrType: _Converter.text,
    **dict.fromkeys((types.StructType, types.DataclassType), _Converter.struct),
    **dict.fromkeys((*_LISTS, types.TupleType), _Converter.sequence),
    **dict.fromkeys((types.IntType, types.FloatType), _Converter.number),
    **dict.fromkeys((types.LiteralType, types.EnumType), lambda self, node, shape: self.word(node, _words(shape))),
}


def comma_hint(node: Node) -> str:
    """For a list with too many entries: `[0,5, 1]` has three."""
    children = node.value if isinstance(node.value, list) else []
    for child in children[1:16]:
        if re.fullmatch(r"\d,\d", child.mark.source[max(0, child.mark.column - 3) : child.mark.column]):
            return "; a decimal comma splits a number in two, so write 0.5, not 0,5"
    return ""


def _keys(shape: types.Type) -> set[str]:
    shape = _bare(shape)
    if isinstance(shape, types.UnionType):
        return {key for option in shape.types for key in _keys(option)}
    return {field.encode_name for field in shape.fields} if isinstance(shape, types.StructType) else set()


def _singular(kind: str) -> str:
    return re.sub("ies$", "y", kind).removesuffix("s")


def _bare(shape: types.Type) -> types.Type:
    return _bare(shape.type) if type(shape) is types.Metadata else shape


def _spelling(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else "null" if value is None else str(value)


def _words(shape: types.LiteralType | types.EnumType) -> dict[str, Any]:
    if isinstance(shape, types.LiteralType):
        return {_spelling(value): value for value in shape.values}
    return {_spelling(member.value): member for member in shape.cls}


def _fits(node: Node, shape: types.Type) -> bool:
    """Whether `node` is the right sort of thing for `shape`, whatever it holds."""
    shape = _bare(shape)
    if type(shape) is types.UnionType:
        return any(_fits(node, option) for option in shape.types)
    if type(shape) in _FROM_TEXT:
        return node.text is not None
    if type(shape) not in _FROM_VALUES:
        raise TypeError(f"YAML cannot be converted to {shape}")
    return type(node.value) in _FROM_VALUES[type(shape)]


def _describe(shape: types.Type) -> str:
    shape = _bare(shape)
    if isinstance(shape, types.UnionType):
        options = [_describe(option) for option in shape.types if not isinstance(option, types.NoneType)]
        return " or ".join(dict.fromkeys(options))
    if isinstance(shape, types.LiteralType | types.EnumType):
        return f"one of {', '.join(_words(shape))}"
    if isinstance(shape, types.TupleType):
        return f"a list of {len(shape.item_types)}"
    if isinstance(shape, types.CollectionType):
        return "a list"
    simple: dict[type, str] = {
        types.IntType: "a whole number",
        types.FloatType: "a number",
        types.StrType: "text",
        types.BoolType: "true or false",
        types.NoneType: "nothing",
    }
    return simple.get(type(shape), "a mapping of keys to values")
