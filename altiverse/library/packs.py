"""Finds a pack's files, reads them, and resolves `extends`."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import content
from altiverse.errors import AltiverseError
from altiverse.library.schema.kinds import FORMAT, Header
from altiverse.library.zips import unzipped
from hfusm.definition.conversion import convert
from hfusm.definition.reader import Node, merge, normalised, read_file
from hfusm.problems import DefinitionError, Mark, Problems, quoted

BUILT_IN = Path(content.__file__).parent
KINDS = (
    *("moods", "gestures", "expressions", "poses", "layers", "items", "personalities", "looks", "spaces"),
    *("temperaments", "custom_senses", "custom_actions", "pairs", "speech_rules"),
)
SUFFIXES = (".yaml", ".yml")
DEEPEST = 3  # folders that are searched below one that is not a pack
_DEEPEST_EXTENDS = 48
# A file that lies in no kind's folder is known by its keys, and is otherwise a mood.
_TELLTALES = {
    "expressions": {"muscles"},
    "gestures": {"keys", "clip", "oscillate"},
    "pairs": {"lead", "contacts"},
    "items": {"triggers", "parts", "handles", "model", "wear"},
    "spaces": {"induce", "items", "characters", "persist"},
    "speech_rules": {"words", "on", "beat"},
    "personalities": {"traits", "weights"},
    "layers": {"bones"},
    "poses": {"left", "right", "hands", "spine", "head", "hips"},
    "looks": {"hair", "outfit", "skin"},
}


class File(NamedTuple):
    kind: str
    name: str
    path: Path
    stamp: tuple[int, int]  # changes when the file does
    pack: Path


class Source(NamedTuple):
    """A definition after `extends`, without the keys of its header. `node` is None where it could not be read."""

    file: File
    header: Header
    node: Node | None


def find_files(packs: Iterable[Path]) -> tuple[File, ...]:
    """Every definition, with later ones overriding earlier ones. A pack may also be a zip, or a single file."""
    return tuple(file for pack in packs for file in _files_of(unzipped(pack)))


def kind_of(path: Path) -> str:
    folder = _kind_folder(path)
    return folder.name.lower() if folder else _kind_by_keys(path)


def packs_for(path: Path) -> list[Path]:
    """What to load so that a file or folder finds the definitions beside it."""
    folder = _kind_folder(path) if path.exists() else None
    if folder is None:
        return [path]
    return [folder.parent if path.is_absolute() else Path(os.path.relpath(folder.parent))]


def is_definition(name: str) -> bool:
    """Editors and macOS leave hidden copies beside the real files."""
    return name.lower().endswith(SUFFIXES) and not name.startswith((".", "~", "#"))


def _kind_folder(path: Path) -> Path | None:
    """The kind's folder that `path` is or lies in. One further up counts only if the file's keys agree with it."""
    path = Path(os.path.normpath(path.absolute()))
    folder = path if path.is_dir() else path.parent
    if folder.name.lower() in KINDS:
        return folder
    kind = folder.parent.name.lower()
    if kind in KINDS and path.is_file() and _kind_by_keys(path) in (kind, "moods" if kind == "gestures" else kind):
        return folder.parent
    return None


def _kind_by_keys(path: Path) -> str:
    try:
        keys = read_file(path).mapping.keys()
    except DefinitionError:
        return "moods"
    return next((kind for kind, telltales in _TELLTALES.items() if keys & telltales), "moods")


def inner_packs(folder: Path, depth: int = DEEPEST) -> list[Path]:
    """The packs that lie below a folder, as Windows leaves one when it extracts a zip."""
    try:
        children = sorted(child for child in folder.iterdir() if child.is_dir() and not child.name.startswith("."))
    except OSError:
        return []
    found = []
    for child in children if depth else ():
        with contextlib.suppress(OSError):
            found += [child] if any(_own_files(child)) else inner_packs(child, depth - 1)
    return found


def _files_of(pack: Path) -> list[File]:
    if pack.is_file():
        return [_file(kind_of(pack), pack, pack.parent)]
    try:
        return list(_own_files(pack)) or [file for inner in inner_packs(pack) for file in _own_files(inner)]
    except OSError as error:
        reason = "there is no such file or folder" if not pack.exists() else error.strerror
        raise AltiverseError(f"{pack}: cannot load this content: {reason}") from None


def _own_files(pack: Path) -> Iterator[File]:
    for folder in sorted(pack.iterdir()):
        if folder.name.lower() in KINDS and folder.is_dir():
            for parent, subfolders, names in os.walk(folder):
                subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
                for name in sorted(filter(is_definition, names)):
                    yield _file(folder.name.lower(), Path(parent, name), pack)


def _file(kind: str, path: Path, pack: Path) -> File:
    try:
        status = path.stat()
        stamp = status.st_mtime_ns, status.st_size
    except OSError:
        stamp = 0, 0  # reading it will say why
    return File(kind, normalised(path.stem), path, stamp, pack)


@functools.lru_cache(maxsize=2048)
def _read(file: File) -> Node:
    return read_file(file.path)


def read_sources(
    files: Iterable[File], problems: Problems, admit: Callable[[Source], bool] = lambda _: True
) -> dict[str, dict[str, Source]]:
    """The definitions that stand, by kind and name: the last of each that `admit` lets in."""
    versions: dict[str, dict[str, list[File]]] = {kind: {} for kind in KINDS}
    for file in files:
        earlier = versions[file.kind].setdefault(file.name, [])
        if earlier and earlier[-1].pack == file.pack and earlier[-1].path != file.path:
            problems.error(Mark(str(file.path)), f"{quoted(file.name)} is also defined by {earlier[-1].path}")
        if file not in earlier:
            earlier.append(file)
    sources: dict[str, dict[str, Source]] = {kind: {} for kind in KINDS}
    for kind, by_name in versions.items():
        for name, earlier in by_name.items():
            if source := next(filter(admit, (_resolve(file, by_name, problems, ()) for file in earlier[::-1])), None):
                sources[kind][name] = source
    return sources


def _resolve(file: File, versions: dict[str, list[File]], problems: Problems, chain: tuple[File, ...]) -> Source:
    try:
        node = _read(file)
    except DefinitionError as error:
        problems.extend(error.problems)
        return Source(file, Header(), None)
    keys = Header.__struct_fields__
    header_node = Node(node.mark, {key: value for key, value in node.mapping.items() if key in keys})
    header = convert(header_node, Header, problems) or Header()
    body = node.without(*keys)
    if header.format > FORMAT:
        problems.error(
            node.at("format").mark, f"this is format {header.format}; upgrade Altiverse, which reads {FORMAT}"
        )
        return Source(file, header, None)
    if header.extends is None:
        return Source(file, header, body)
    mark, own = node.at("extends").mark, versions[file.name]
    # A file that extends its own name builds on the version from an earlier pack.
    candidates = own[: own.index(file)] if header.extends == file.name else versions.get(header.extends, [])
    if file.pack == BUILT_IN:  # or else replacing `flirty` would break the built-in moods that extend it
        candidates = [candidate for candidate in candidates if candidate.pack == BUILT_IN]
    if not candidates and header.extends != file.name:
        candidates = _beside(file, header.extends)
    if not candidates:
        others = set(versions) - {file.name}
        problems.unknown(mark, f"there is no {quoted(header.extends)} to extend", header.extends, others)
    elif candidates[-1] in (*chain, file) or len(chain) > _DEEPEST_EXTENDS:
        names = " -> ".join(link.name for link in (*chain, file, candidates[-1]))
        problems.error(mark, f"extends goes round in a cycle, or deeper than the limit of {_DEEPEST_EXTENDS}: {names}")
    else:
        base = _resolve(candidates[-1], {header.extends: candidates} | versions, problems, (*chain, file))
        if base.node is not None:
            merged = merge(base.node, body, problems)
            # A word in chat plays one gesture, so a variant does not take those of its base.
            # Nor does it take the base's stand-ins by mood, which know nothing of what it changes.
            for key in ("keywords", "variants") if file.kind == "gestures" and header.extends != file.name else ():
                merged = merged if key in body.mapping else merged.without(key)
            return Source(file, header, merged)
    return Source(file, header, None)


def _beside(file: File, name: str) -> list[File]:
    """A file that is loaded alone may extend its neighbour."""
    paths = [
        path for path in file.path.parent.iterdir() if normalised(path.stem) == name and path.suffix.lower() in SUFFIXES
    ]
    return [_file(file.kind, path, file.pack) for path in paths[:1]]
