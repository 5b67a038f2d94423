"""Assembling a GLB file from arrays and JSON."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
VERTICES, INDICES = 34962, 34963
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class GlbWriter:
    def __init__(self) -> None:
        self.root: Json = {"asset": {"version": "2.0", "generator": "Altiverse"}}
        self.lists: defaultdict[str, list[Any]] = defaultdict(list)  # "nodes", "meshes" and so on
        self.binary = bytearray()

    def add(self, kind: str, entry: Any) -> int:
        self.lists[kind].append(entry)
        return len(self.lists[kind]) - 1

    def uses(self, extension: str) -> None:
        if extension not in self.lists["extensionsUsed"]:
            self.add("extensionsUsed", extension)

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + b"\0" * (-len(data) % 4)
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(self, values: NDArray[Any], target: int | None = None, bounded: bool = False) -> int:
        """For an array (count,) or (count, width). Floats are stored as float32."""
        values = _stored(values)
        entry = _describe(values, bounded) | {"bufferView": self.view(values.tobytes(), target)}
        return self.add("accessors", entry)

    def sparse(self, count: int, rows: NDArray[Any], values: NDArray[Any]) -> int:
        """For `count` rows that are zero except for `rows`."""
        full = np.zeros((count, values.shape[1]), np.float32)
        np.add.at(full, rows, values)
        rows = np.union1d(np.flatnonzero(full.any(axis=1)), [0]).astype("<u4")  # there must be at least one
        return self.add("accessors", _describe(full, bounded=True) | self._sparse(rows, full[rows]))

    def sparse_unbounded(self, count: int, rows: NDArray[Any], values: NDArray[Any]) -> int:
        """Far quicker, for `rows` that rise. It states no bounds, so it is for our own readers."""
        values = _stored(values)
        return self.add("accessors", _describe(values, bounded=False) | {"count": count} | self._sparse(rows, values))

    def _sparse(self, rows: NDArray[Any], values: NDArray[Any]) -> Json:
        indices = {"bufferView": self.view(rows.astype("<u4").tobytes()), "componentType": 5125}
        return {
            "sparse": {"count": len(rows), "indices": indices, "values": {"bufferView": self.view(values.tobytes())}}
        }

    def document(self) -> Json:
        buffers = {"buffers": [{"byteLength": len(self.binary)}]} if self.binary else {}
        return self.root | buffers | {kind: entries for kind, entries in self.lists.items() if entries}

    def to_bytes(self) -> bytes:
        return pack_glb(self.document(), bytes(self.binary))


def pack_glb(document: Json, binary: bytes) -> bytes:
    text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    if binary:
        chunks += struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _stored(values: NDArray[Any]) -> NDArray[Any]:
    values = values.astype(np.float32) if values.dtype.kind == "f" else values
    return values.reshape(len(values), -1)


def _describe(values: NDArray[Any], bounded: bool) -> Json:
    entry = {"componentType": _COMPONENTS[values.dtype.name], "count": len(values), "type": _TYPES[values.shape[1]]}
    return entry | ({"min": values.min(0).tolist(), "max": values.max(0).tolist()} if bounded else {})
