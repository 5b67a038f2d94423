"""A glTF file's container, buffers and accessors. Nothing leaves here unchecked."""

import base64
import re
import struct
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import unquote

import msgspec
import numpy as np
from numpy.typing import NDArray

from altiverse.errors import AltiverseError, log
from altiverse.models.files import Budget, read_bytes
from altiverse.models.gltf import draco, schema
from altiverse.models.gltf.glb_writer import GlbWriter
from altiverse.models.gltf.meshopt import decode_meshopt
from altiverse.models.picture_search import PictureSearch
from hfusm.definition.text import decode
from skeleton.core.humanoid import Floats

T = TypeVar("T")
_COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MOST_UNKEPT = 2**20
_AGAIN = "download or export it again"
# A model may require these and still be drawn as meant, or else says what it lacks where it is used.
_UNDERSTOOD = re.compile(
    r"KHR_(draco_mesh_compression|mesh_quantization|texture_(transform|basisu)|node_visibility|lights_punctual)"
    r"|KHR_materials_(unlit|pbrSpecularGlossiness|emissive_strength)|(EXT|KHR)_meshopt_compression|EXT_texture_webp"
    r"|VRM|VRMC_(vrm|vrm_animation|springBone\w*|materials_\w+|node_constraint)"
)


def pick(items: Sequence[T], index: int, kind: str) -> T:
    if not 0 <= index < len(items):
        raise AltiverseError(f"it refers to {kind} {index}, but has {len(items)}; {_AGAIN}")
    return items[index]


def convert(value: Any, shape: type[T], what: str) -> T:
    """An extension's JSON as a checked Struct."""
    try:
        return _checked(msgspec.json.encode(value), shape)
    except msgspec.ValidationError as error:
        raise AltiverseError(f"its {what} is malformed: {error}") from None


def _checked(text: str | bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.ValidationError as error:
        if "got `float`" not in str(error):
            raise
    # To JSON, 4.0 is the integer 4, and some exporters write every number so.
    whole = msgspec.json.Decoder(float_hook=lambda word: int(n) if (n := float(word)).is_integer() else n)
    return msgspec.json.decode(msgspec.json.encode(whole.decode(text)), type=shape)


class Document:
    """`converted` is the glTF that `data`, of another format, has been turned into. `alone`: read no other file."""

    def __init__(
        self, path: Path, data: bytes, converted: GlbWriter | None = None, alone: bool = False, siblings: bool = True
    ) -> None:
        self.path, self.alone = path, alone
        self._search = None if alone else PictureSearch(path, siblings, (".png", ".jpg", ".jpeg", ".webp"))
        self.budget = Budget()
        self.digest = sha256(data)
        self.notes: list[str] = []  # what was passed over, for `altiverse inspect`
        self.format = "glTF"
        self._binary: memoryview | None
        if converted:
            self.root, self._binary = (
                convert(converted.document(), schema.GltfRoot, "content"),
                memoryview(converted.binary),
            )
        else:
            text, self._binary = _split_glb(memoryview(data)) if data.startswith(b"glTF") else (data, None)
            self.root = _parse(text)
        if unknown := [name[:80] for name in self.root.extensions_required if not _UNDERSTOOD.fullmatch(name)]:
            self.notes.append(
                f"it requires {', '.join(unknown[:8])}, which Altiverse does not read, so it may look wrong"
            )
            log.warning("%s: %s", path, self.notes[-1])
        self.draco = self._draco_accessors()
        self._draco_meshes: dict[int, dict[int, NDArray[Any]]] = {}
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._arrays: dict[int, NDArray[Any]] = {}

    def fetch(self, uri: str) -> bytes:
        """Embedded data, or a file within the model's own folder."""
        if uri.startswith("data:"):
            try:
                return base64.b64decode(uri.partition(",")[2] + "==")
            except ValueError:
                raise AltiverseError(f"its embedded data is damaged; {_AGAIN}") from None
        if self.alone:
            raise MissingFileError(f"it needs another file, {uri[:200]!r}")
        relative, folder = unquote(uri).replace("\\", "/"), self.path.parent.resolve()
        try:
            # Judged as text first, so that an absolute path or a network share is never even looked at.
            inside = not re.match(r"/|[A-Za-z][\w+.-]*:", relative)
            inside = inside and (folder / relative).resolve().is_relative_to(folder)
        except (OSError, ValueError, RuntimeError):
            inside = False
        if not inside:
            raise AltiverseError(f"it refers to {uri[:200]!r}, outside its own folder; its files must lie beside it")
        try:
            data = read_bytes(folder / relative)
        except AltiverseError as error:
            raise MissingFileError(f"it needs {relative[:200]!r} beside it, but {error}") from None
        return self._counted(data)

    def fetch_picture(self, uri: str) -> bytes:
        """One that is not where the file says is looked for by its name."""
        try:
            return self.fetch(uri)
        except AltiverseError:
            wanted = PurePosixPath(unquote(uri[-1000:]).replace("\\", "/"))
            if uri.startswith("data:") or not self._search or not (path := self._search.find(wanted)):
                raise
        return self._counted(read_bytes(path))

    def _counted(self, data: bytes) -> bytes:
        self.budget.spend(len(data))
        self.digest.update(data)
        return data

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = pick(self.root.buffer_views, index, "buffer view")
            if packed := view.extensions.get("EXT_meshopt_compression", view.extensions.get("KHR_meshopt_compression")):
                meshopt = convert(packed, schema.Meshopt, "meshopt data")
                self.budget.spend(meshopt.count * meshopt.byte_stride)
                self._views[index] = memoryview(decode_meshopt(meshopt, bytes(self._slice(meshopt))))
            else:
                self._views[index] = self._slice(view)
        return self._views[index]

    def floats(self, index: int, *widths: int) -> Floats:
        """An accessor as (count, width), dequantised. It may hold NaN: see `finite`."""
        values = self._array(index, widths)
        if values.dtype.kind != "f" and self.root.accessors[index].normalized:
            return np.asarray(np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1), np.float32)
        return values.astype(np.float32, copy=False)

    def finite(self, index: int, what: str, *widths: int) -> Floats:
        values = self.floats(index, *widths)
        if not (np.abs(values) < 1e12).all():
            raise AltiverseError(f"its {what} hold numbers that are not finite, or absurdly large; {_AGAIN}")
        return values

    def integers(self, index: int, width: int) -> NDArray[np.int64]:
        return np.asarray(np.nan_to_num(self._array(index, (width,)), nan=-1, posinf=-1, neginf=-1), np.int64)

    def _draco_accessors(self) -> dict[int, tuple[int, int]]:
        """For each accessor whose data is only in a Draco mesh: that mesh's buffer view, and its number in it."""
        found = {}
        for surface in (surface for mesh in self.root.meshes for surface in mesh.primitives):
            if (extension := surface.extensions.get(draco.EXTENSION)) is not None:
                packed = convert(extension, schema.Draco, "Draco data")
                numbers = {surface.attributes.get(name, -1): number for name, number in packed.attributes.items()}
                for index, number in (numbers | {surface.indices: draco.FACES}).items():
                    if index >= 0 and pick(self.root.accessors, index, "accessor").buffer_view == schema.ABSENT:
                        found[index] = packed.buffer_view, number
        return found

    def _from_draco(self, view: int, number: int, width: int) -> NDArray[Any]:
        if view not in self._draco_meshes:
            self._draco_meshes[view] = draco.decode_draco(bytes(self.view(view)))
            self.budget.spend(sum(values.nbytes for values in self._draco_meshes[view].values()))
        values = self._draco_meshes[view].get(number)
        if values is None or values.shape[1:] != (width,):
            raise AltiverseError(f"its Draco data lacks the attribute {number} that it promises; {_AGAIN}")
        return values

    def _slice(self, view: schema.BufferView) -> memoryview:
        if view.buffer not in self._buffers:
            uri = pick(self.root.buffers, view.buffer, "buffer").uri
            data = memoryview(self.fetch(uri)) if uri else self._binary
            if data is None:
                raise AltiverseError(f"its buffer {view.buffer} has no data; {_AGAIN}")
            self._buffers[view.buffer] = data
        data = self._buffers[view.buffer]
        if view.byte_offset + view.byte_length > len(data):
            raise AltiverseError(f"its buffer {view.buffer} is truncated; {_AGAIN}")
        return data[view.byte_offset : view.byte_offset + view.byte_length]

    def _array(self, index: int, widths: tuple[int, ...]) -> NDArray[Any]:
        accessor = pick(self.root.accessors, index, "accessor")
        width = _WIDTHS.get(accessor.type, 0)
        if width not in widths:
            raise AltiverseError(f"its accessor {index} is a {accessor.type[:20]!r}, which does not suit its use")
        if index in self._arrays:
            return self._arrays[index]
        # A face has hundreds of sparse morphs, each read once: kept whole, they would fill the budget with zeros.
        kept = not accessor.sparse or accessor.buffer_view != schema.ABSENT or accessor.count > _MOST_UNKEPT
        self.budget.spend(accessor.count * (width * 4 if kept else 1))
        kind = np.dtype(_COMPONENTS[accessor.component_type])
        if index in self.draco:
            values = self._from_draco(*self.draco[index], width).astype(kind, copy=False)
        elif accessor.buffer_view == schema.ABSENT:
            values = np.zeros((accessor.count, width), kind)
        else:
            values = self._strided(accessor.buffer_view, accessor.byte_offset, (accessor.count, width), kind)
        if (sparse := accessor.sparse) and sparse.count:
            where, what = sparse.indices, sparse.values
            row_kind = np.dtype(_COMPONENTS[where.component_type])
            rows = self._strided(where.buffer_view, where.byte_offset, (sparse.count, 1), row_kind)[:, 0]
            if rows.max() >= len(values):
                raise AltiverseError(f"its sparse accessor {index} points past its own end; {_AGAIN}")
            values = values.copy()
            values[rows] = self._strided(what.buffer_view, what.byte_offset, (sparse.count, width), kind)
        if kept:
            self._arrays[index] = values
        return values

    def _strided(self, view: int, offset: int, shape: tuple[int, int], kind: np.dtype[Any]) -> NDArray[Any]:
        data, row = self.view(view), shape[1] * kind.itemsize
        stride = self.root.buffer_views[view].byte_stride or row
        if shape[0] == 0:
            return np.zeros(shape, kind)
        if stride < row or offset + stride * (shape[0] - 1) + row > len(data):
            raise AltiverseError(f"an accessor runs past the end of its buffer view {view}; {_AGAIN}")
        return np.ndarray(shape, kind, data, offset, (stride, kind.itemsize))


class MissingFileError(AltiverseError):
    """A file that the model names is not there. A model can do without a texture, but not without a buffer."""


def _split_glb(data: memoryview) -> tuple[bytes, memoryview | None]:
    if len(data) < 20:
        raise AltiverseError(f"it is truncated, with only {len(data)} bytes; {_AGAIN}")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise AltiverseError(f"it is glTF version {version}; export it as glTF 2.0")
    if length > len(data):
        raise AltiverseError(f"it is truncated, with {len(data):,} of its {length:,} bytes; {_AGAIN}")
    chunks: dict[bytes, memoryview] = {}
    offset = 12
    while offset + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, offset)
        if offset + 8 + size > length or kind in chunks:
            raise AltiverseError(f"it is truncated or damaged at byte {offset:,}; {_AGAIN}")
        chunks[kind] = data[offset + 8 : offset + 8 + size]
        offset += 8 + size
    if b"JSON" not in chunks:
        raise AltiverseError(f"it is damaged: it has no JSON chunk; {_AGAIN}")
    return bytes(chunks[b"JSON"]), chunks.get(b"BIN\0")


def _parse(data: bytes) -> schema.GltfRoot:
    text = decode(data, "replace").strip("\0 \t\r\n")
    if not text.startswith("{"):
        raise AltiverseError("it is not a glTF, GLB, VRM or FBX file; export it as glTF 2.0")
    try:
        root = _checked(text, schema.GltfRoot)
    except msgspec.ValidationError as error:
        raise AltiverseError(f"it is not valid glTF 2.0: {error}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise AltiverseError(f"it is truncated or damaged ({error}); {_AGAIN}") from None
    if not root.asset.version.startswith("2"):
        raise AltiverseError(f"it is glTF version {root.asset.version[:20]!r}; export it as glTF 2.0")
    return root
