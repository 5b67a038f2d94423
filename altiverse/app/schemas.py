"""JSON Schemas for editors, made from the very types that the loader checks files against.

msgspec's own generator cannot say that `null` deletes a key, or offer the names of other definitions.
"""

import inspect
import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as types

from altiverse.app.scenarios.schema import ScenarioFile
from altiverse.figure.look import Look
from altiverse.library.catalogue import Catalogue
from altiverse.library.manifests import Manifest
from altiverse.library.packs import BUILT_IN, find_files
from altiverse.library.schema.channels import CUES, GAIT, STYLE
from altiverse.library.schema.custom import CustomAction
from altiverse.library.schema.gestures import Gesture
from altiverse.library.schema.items import ItemKind
from altiverse.library.schema.kinds import Expression, Header, PersonalityKind, Space
from altiverse.library.schema.layers import Layer
from altiverse.library.schema.memory import MoodShape, reading_names
from altiverse.library.schema.noticing import Noticing
from altiverse.library.schema.pairs import Pair
from altiverse.library.schema.poses import Pose
from altiverse.library.schema.senses import SENSES
from altiverse.library.schema.speech_rules import SpeechRule
from face.muscles import MUSCLE_NAMES
from hfusm.definition.schema import StateShape, TransitionShape, VariableShape

Schema = dict[str, Any]
FOLDER = "schemas"  # inside a pack
SHAPES: dict[str, tuple[type, ...]] = {
    "moods": (MoodShape,),
    "gestures": (Gesture, MoodShape),
    "expressions": (Expression,),
    "poses": (Pose,),
    "pairs": (Pair,),
    "layers": (Layer,),
    "items": (ItemKind,),
    "personalities": (PersonalityKind,),
    "looks": (Look,),
    "spaces": (Space,),
    "temperaments": (MoodShape,),
    "speech_rules": (SpeechRule,),
    "custom_senses": (VariableShape,),
    "custom_actions": (CustomAction,),
    "tests": (ScenarioFile,),
}
_DIALECT = "http://json-schema.org/draft-07/schema#"
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_DIALS = {  # by the names of a whole set, since two sets have a `tension`
    frozenset(dials): {
        name: f"{dial.meaning}; {dial.low:g} to {dial.high:g}, usually {dial.default:g}" for name, dial in dials.items()
    }
    for dials in (GAIT, CUES, STYLE)
}


def schema_files(packs: Sequence[Path] = ()) -> dict[str, str]:
    """The text of each kind's schema, by file name. They offer the names that these packs define."""
    catalogue = Catalogue(find_files([BUILT_IN, *packs]))
    names: dict[str, Collection[str]] = {**catalogue.sources, "expressions": catalogue.face_names}
    names |= {"rules": ["default", *catalogue.sources["moods"]], "traits": catalogue.traits}
    names |= {"inputs": [*SENSES, *catalogue.traits, *catalogue.custom_senses, *reading_names((), catalogue.memories)]}
    names |= {"variables": catalogue.memories, "aimed gestures": {*names["gestures"], *names["pairs"]}}
    names |= {"weights": [*catalogue.state_names, *map("cues/".__add__, CUES)]}
    return {
        f"{kind}.schema.json": json.dumps(_Writer(names, catalogue.do_shape).document(kind), indent=1) + "\n"
        for kind in (*SHAPES, "pack")
    }


class _Writer:
    """`whole` is true inside a list, which `extends` replaces. Elsewhere the file that is extended may hold a key."""

    def __init__(self, names: Mapping[str, Collection[str]], do: type) -> None:
        self._names, self._do = names, do
        self._definitions: dict[str, Schema] = {}

    def document(self, kind: str) -> Schema:
        if kind == "pack":
            return {"$schema": _DIALECT, "title": "Altiverse pack.yaml", **self._struct(_struct_type(Manifest), True)}
        header = self._struct(_struct_type(Header), False)["properties"]
        header["extends"] = {**self._name(kind, nullable=True), "description": _about(Header, "extends")}
        options = [self._struct(_struct_type(shape), False) for shape in SHAPES[kind]]
        for option in options if kind != "tests" else ():
            option["properties"] |= header
            if kind == "gestures":
                option["properties"] |= {key: options[0]["properties"][key] for key in ("keywords", "prop")}
        return {
            "$schema": _DIALECT,
            "title": f"Altiverse {kind}",
            **(options[0] if len(options) == 1 else {"anyOf": options}),
            "definitions": self._definitions,
        }

    def _of(self, shape: types.Type, whole: bool) -> Schema:
        match shape:
            case types.Metadata():
                kind = (shape.extra or {}).get("names")
                return (self._name(kind) if kind else self._of(shape.type, whole)) | (shape.extra_json_schema or {})
            case types.UnionType():
                return {"anyOf": [self._of(option, whole) for option in shape.types]}
            case types.StructType():
                return self._reference(shape, whole)
            case types.DictType():
                return self._mapping(shape, whole)
            case types.TupleType():
                items = [self._of(item, True) for item in shape.item_types]
                return {"type": "array", "items": items, "minItems": len(items), "maxItems": len(items)}
            case types.CollectionType():
                items_of = self._of(shape.item_type, True)
                return _given(type="array", items=items_of, minItems=shape.min_length, maxItems=shape.max_length)
            case types.IntType() | types.FloatType():
                bounds = {word: getattr(shape, bound) for bound, word in _BOUNDS.items()}
                return _given(type="integer" if isinstance(shape, types.IntType) else "number", **bounds)
            case types.StrType():
                pattern = shape.pattern and shape.pattern.replace(r"\Z", "$")  # editors use JavaScript's dialect
                return _given(type="string", pattern=pattern, maxLength=shape.max_length)
            case types.LiteralType():
                return {"enum": list(shape.values)}
            case types.BoolType() | types.NoneType():
                return {"type": "boolean" if isinstance(shape, types.BoolType) else "null"}
        raise TypeError(f"there is no schema for {shape}")

    def _name(self, kind: str, nullable: bool = False) -> Schema:
        """Any text passes, since another pack may define it. The names that we know are offered."""
        known = sorted(self._names.get(kind, ()))
        text = {"type": ["string", "null"] if nullable else "string"}
        return {"anyOf": [{"enum": known}, text]} if known else text

    def _reference(self, shape: types.StructType, whole: bool) -> Schema:
        name = shape.cls.__name__
        if name not in self._definitions:
            self._definitions[name] = {}  # a state holds states
            self._definitions[name] = self._struct(shape, whole)
        return {"$ref": f"#/definitions/{name}"}

    def _struct(self, shape: types.StructType, whole: bool) -> Schema:
        properties = {}
        for field in shape.fields:
            if shape.cls in (MoodShape, StateShape) and field.name == "do":  # hfusm leaves it to its host
                schema = self._reference(_struct_type(self._do), whole)
            elif shape.cls is TransitionShape and field.name == "on":
                schema = {"anyOf": [{"type": "string"}, self._reference(_struct_type(Noticing), whole)]}
            else:
                schema = self._of(field.type, whole)
            if field.name in ("inputs", "traits", "weights"):
                schema["properties"] = dict.fromkeys(self._names[field.name], schema["additionalProperties"])
            simple = isinstance(field.default, bool | int | float | str) and field.default != ""
            notes = _given(description=_description(field.type), default=field.default if simple else None)
            properties[field.encode_name] = (schema if whole and field.required else _nullable(schema)) | notes
        return _given(
            type=["object", "null"],
            description=inspect.cleandoc(shape.cls.__doc__ or "") or None,
            properties=properties,
            required=[field.encode_name for field in shape.fields if whole and field.required] or None,
            additionalProperties=False,
        )

    def _mapping(self, shape: types.DictType, whole: bool) -> Schema:
        value = self._of(shape.value_type, whole)
        value, key = value if whole else _nullable(value), shape.key_type
        kind = (key.extra or {}).get("names", "") if isinstance(key, types.Metadata) else ""
        fixed = key.values if isinstance(key, types.LiteralType) else sorted(MUSCLE_NAMES) if kind == "muscles" else ()
        keys = [str(name) for name in fixed or sorted(self._names.get(kind, ()))]
        about = _DIALS.get(frozenset(keys), {}) if fixed else {}
        properties = {name: value | _given(description=about.get(name)) for name in keys}
        return _given(type="object", properties=properties or None, additionalProperties=False if fixed else value)


def _struct_type(shape: type) -> types.StructType:
    info = msgspec.inspect.type_info(shape)
    assert isinstance(info, types.StructType)
    return info


def _about(shape: type, name: str) -> str | None:
    return next(_description(field.type) for field in _struct_type(shape).fields if field.name == name)


def _description(shape: types.Type) -> str | None:
    if isinstance(shape, types.UnionType):
        return next(filter(None, map(_description, shape.types)), None)
    return (shape.extra_json_schema or {}).get("description") if isinstance(shape, types.Metadata) else None


def _nullable(schema: Schema) -> Schema:
    """`null` deletes a key, or leaves it at its default."""
    if "anyOf" in schema:
        return schema | {"anyOf": [*(o for o in schema["anyOf"] if o != {"type": "null"}), {"type": "null"}]}
    if isinstance(schema.get("type"), str):
        return schema | {"type": [schema["type"], "null"]}
    return {"anyOf": [schema, {"type": "null"}]}


def _given(**entries: Any) -> Schema:
    return {key: value for key, value in entries.items() if value is not None}
