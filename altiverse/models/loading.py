"""Models and motion from files. Whatever is wrong with a file comes out as an AltiverseError that names it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.fbx.convert import read_fbx
from altiverse.models.fbx.records import is_fbx
from altiverse.models.files import read_bytes, refuse_other_formats
from altiverse.models.gltf.document import Document
from altiverse.models.model import Model, Primitive
from altiverse.models.motion.clips import bvh_clip, gltf_clips
from altiverse.models.normalise.building import MotionOnlyError, build_model
from altiverse.models.report import Report
from altiverse.models.sidecar import Overrides, SidecarError, sidecar_path
from altiverse.models.static import build_static
from skeleton.core.clip import Clip
from skeleton.retarget.matrices import RetargetError

Stamp = tuple[object, ...]

_in_use: WeakValueDictionary[Stamp, Model] = WeakValueDictionary()
_reports: WeakKeyDictionary[Model, Report] = WeakKeyDictionary()
_sources: WeakKeyDictionary[Model, tuple[Path, Stamp]] = WeakKeyDictionary()


def load_model(path: str | os.PathLike[str]) -> Model:
    """A glTF, GLB, VRM or FBX humanoid. Until the file or its YAML changes, it is the same object every time."""
    file = _as_path(path)
    stamp = _stamp(file)
    return _in_use.get(stamp) or _recent_model(file, stamp)


def load_alone(data: bytes) -> Model:
    """A humanoid from a file that someone else has sent. Whatever it says, no other file is looked at."""
    file = Path("a shared model")
    try:
        with np.errstate(all="ignore"):
            refuse_other_formats(file, data)
            return build_model(_document(file, data, motion=False, alone=True))[0]
    except RetargetError as error:
        raise AltiverseError(f"it is not a humanoid: {error}") from None


def source_of(model: Model) -> tuple[Path, bytes]:
    """The file that a model was loaded from, and its bytes."""
    if model not in _sources:
        raise AltiverseError("only a model that was loaded from a file can be shared: give `model=` a .glb or .vrm")
    file, stamp = _sources[model]
    with _blaming(file):
        data = read_bytes(file)
        if _stamp(file)[:1] != stamp[:1]:
            raise AltiverseError("it has changed since it was loaded; load it again")
    return file, data


def stands_alone(model: Model, data: bytes) -> bool:
    """Whether these bytes are all that the model was made from."""
    return model.key == hashlib.sha256(data + repr(Overrides()).encode()).hexdigest()[:16]


def load_clips(path: str | os.PathLike[str]) -> dict[str, Clip]:
    """The motion in a BVH, FBX, glTF, GLB or VRMA file, by name, ready for any rig."""
    file = _as_path(path)
    return dict(_recent_clips(file, _stamp(file)))


def load_static(path: Path) -> tuple[Primitive, ...]:
    """The meshes of any glTF, GLB or FBX file, for an item."""
    return _recent_static(path, _stamp(path))


def model_report(path: str | os.PathLike[str]) -> Report:
    return _reports[load_model(path)]


@lru_cache(maxsize=8)
def _recent_model(file: Path, stamp: Stamp) -> Model:
    with _blaming(file):
        data = read_bytes(file)
        refuse_other_formats(file, data)
        if _is_bvh(file, data):
            raise MotionOnlyError("it has no mesh; it is motion, for load_clips")
        model, report = build_model(_document(file, data, motion=False))
    _in_use[stamp], _reports[model], _sources[model] = model, report, (file.absolute(), stamp)
    return model


@lru_cache(maxsize=8)
def _recent_clips(file: Path, stamp: Stamp) -> dict[str, Clip]:
    with _blaming(file):
        data = read_bytes(file)
        refuse_other_formats(file, data)
        if _is_bvh(file, data):
            return {file.stem: bvh_clip(file, data)}
        return gltf_clips(_document(file, data, motion=True))


def _document(file: Path, data: bytes, motion: bool, alone: bool = False, siblings: bool = True) -> Document:
    if data.startswith(b"glTF") or not is_fbx(data):
        return Document(file, data, alone=alone, siblings=siblings)
    return read_fbx(file, data, motion, alone, siblings)


@lru_cache(maxsize=64)
def _recent_static(file: Path, stamp: Stamp) -> tuple[Primitive, ...]:
    with _blaming(file):
        data = read_bytes(file)
        refuse_other_formats(file, data)
        return build_static(_document(file, data, motion=False, siblings=False))  # they may lie outside its pack


def _is_bvh(file: Path, data: bytes) -> bool:
    return file.suffix.lower() == ".bvh" or data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").upper().startswith(b"HIERARCHY")


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not isinstance(os.fspath(path), str):
        raise AltiverseError(f"expected the path of a file, not {type(path).__name__}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for an unknown user)


def _stamp(file: Path) -> Stamp:
    try:
        files = [each.resolve() for each in (file, sidecar_path(file)) if each]
        return tuple((each, each.stat().st_mtime_ns, each.stat().st_size) for each in files)
    except (OSError, ValueError, RuntimeError):
        return (file,)  # reading it will say what is wrong


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):  # results are checked instead
            yield
    except SidecarError as error:
        raise AltiverseError(str(error)) from None
    except RetargetError as error:
        raise AltiverseError(f"{file}: it is not a humanoid: {error}") from None
    except MotionOnlyError as error:
        raise MotionOnlyError(f"{file}: {error}") from None
    except AltiverseError as error:
        raise AltiverseError(f"{file}: {error}") from None
