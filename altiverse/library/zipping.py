"""A pack as a zip for guests: its definitions and the files that they name, and nothing else in its folder."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from altiverse.errors import AltiverseError
from altiverse.library.clip_files import MOTION_FILES, find_clip
from altiverse.library.manifests import manifest_in, summary_of
from altiverse.library.packs import File, find_files
from altiverse.models.sidecar import sidecar_path
from hfusm.definition.reader import Node, read_file
from hfusm.problems import DefinitionError

_NAMED = (*MOTION_FILES, ".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus")
_BESIDE_MODELS = (".bin", ".png", ".jpg", ".jpeg", ".webp", ".tga")


def definitions_by_pack(packs: list[Path]) -> dict[str, list[File]]:
    """By a digest of the definitions, which is the same for a folder and for its zip."""
    grouped: dict[Path, list[File]] = {}
    for file in find_files(packs):
        grouped.setdefault(file.pack, []).append(file)
    return {summary_of(files, {}): files for files in grouped.values()}


def zipped(files: list[File], largest: int) -> bytes:
    """The same bytes for the same files, so that guests can keep it."""
    root = files[0].pack
    entries = {_entry_of(file): file.path for file in files}
    named = [path for file in files for path in _named_by(file)]
    named += [path for model in dict.fromkeys(named) if model.suffix.lower() in MOTION_FILES for path in _beside(model)]
    for path in filter(None, [manifest_in(root), *named]):
        if path.resolve().is_relative_to(root.resolve()):
            entries[Path(os.path.relpath(path, root)).as_posix()] = path
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, path in sorted(entries.items()):
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
            if out.tell() > largest:
                break
    if len(out.getvalue()) > largest:
        raise AltiverseError(f"{root}: zipped, this pack is over the limit of {largest // 10**6} MB for sharing")
    return out.getvalue()


def _entry_of(file: File) -> str:
    """One that was loaded alone goes into its kind's folder."""
    relative = file.path.relative_to(file.pack)
    return relative.as_posix() if len(relative.parts) > 1 else f"{file.kind}/{relative}"


def _named_by(file: File) -> list[Path]:
    try:
        top = read_file(file.path)
    except DefinitionError:
        return []
    found = (find_clip(node, [file.pack]) for node in _file_names(top))
    return [each.path for each in found if each and each.path.suffix.lower() in _NAMED and each.path.is_file()]


def _file_names(node: Node) -> Iterator[Node]:
    for child in node.value if isinstance(node.value, list) else ():
        yield from _file_names(child)
    for key, child in node.mapping.items():
        yield from [child] if key in ("clip", "model", "sound", "file") and child.text else _file_names(child)


def _beside(model: Path) -> list[Path]:
    """Its YAML, and the buffers and pictures whose names it holds."""
    data = model.read_bytes()

    def is_named(path: Path) -> bool:
        names = (re.escape(name.encode(errors="replace")) for name in {path.name, quote(path.name, errors="replace")})
        return any(re.search(rb"(?<![\w.%-])" + name, data) for name in names)

    near = (path for path in model.parent.rglob("*") if path.suffix.lower() in _BESIDE_MODELS and path.is_file())
    return [*filter(None, [sidecar_path(model)]), *filter(is_named, near)]
