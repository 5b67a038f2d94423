"""An FBX file's objects, with their properties and the connections between them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from altiverse.models.fbx.records import FbxRecord, damaged
from skeleton.core.humanoid import Doubles

Properties = dict[str, list[Any]]


@dataclass(eq=False)
class FbxObject:
    record: FbxRecord
    name: str = ""
    own: Properties = field(default_factory=dict)
    template: Properties = field(default_factory=dict)  # the file's defaults for its kind
    # What is connected into it, in the file's order, and to which of its properties, if any.
    inputs: list[tuple["FbxObject", str]] = field(default_factory=list, repr=False)
    outputs: list[tuple["FbxObject", str]] = field(default_factory=list, repr=False)

    @property
    def kind(self) -> str:
        return self.record.name

    @property
    def subkind(self) -> str:
        return self.record.text(2)

    def sources(self, kind: str, subkind: str | None = None) -> list["FbxObject"]:
        return [each for each, _ in self.inputs if each.kind == kind and subkind in (None, each.subkind)]

    def _values(self, name: str) -> list[Any]:
        return self.own.get(name) or self.template.get(name) or []

    def _numbers(self, name: str, count: int) -> list[float] | None:
        values = self._values(name)[:count]
        if len(values) < count or not all(isinstance(value, int | float) for value in values):
            return None
        if not all(abs(value) < 1e19 for value in values):
            raise damaged(f"the {name} of {self.name[:80]!r} is not a finite number")
        return values

    def number(self, name: str, default: float = 0.0) -> float:
        return float((self._numbers(name, 1) or [default])[0])

    def vector(self, name: str, default: float = 0.0) -> Doubles:
        return np.array(self._numbers(name, 3) or [default] * 3, np.float64)

    def text(self, name: str) -> str:
        return next((value for value in self._values(name) if isinstance(value, str)), "")


class FbxFile:
    def __init__(self, root: FbxRecord) -> None:
        self.header = root.child("FBXHeaderExtension")
        self.settings = FbxObject(root.child("GlobalSettings"), "the scene", _properties(root.child("GlobalSettings")))
        templates = {
            kind.text(): _properties(kind.child("PropertyTemplate")) for kind in root.child("Definitions").children
        }
        self._objects = {
            record.integer(): FbxObject(record, _name(record), _properties(record), templates.get(record.name, {}))
            for record in root.child("Objects").children
            if record.integer()
        }
        if not self._objects:
            raise damaged("it has no objects")
        for link in root.child("Connections").children:
            source, target = self._objects.get(link.integer(1)), self._objects.get(link.integer(2))
            if source and target and link.text() in ("OO", "OP"):
                target.inputs.append((source, link.text(3)))
                source.outputs.append((target, link.text(3)))

    def all(self, kind: str) -> list[FbxObject]:
        return [each for each in self._objects.values() if each.kind == kind]

    def find(self, number: int | None) -> FbxObject | None:
        return self._objects.get(number)


def matrix_in(record: FbxRecord) -> Doubles | None:
    values = record.floats()
    if len(values) != 16 or not (np.abs(values) < 1e12).all():
        return None
    return np.vstack([values.reshape(4, 4).T[:3], [0, 0, 0, 1]])


def _properties(record: FbxRecord) -> Properties:
    return {entry.text(): entry.values[4:] for entry in record.child("Properties70").children}


def _name(record: FbxRecord) -> str:
    """The binary form puts an object's class after its name, and the text form before."""
    name, binary, _ = record.text(1).partition("\0\1")
    return (name if binary else name.split("::", 1)[-1])[:1000]
