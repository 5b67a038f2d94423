"""A pack's name and version, from the `pack.yaml` at its top, and how two sets of packs differ."""

import contextlib
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from altiverse.library.packs import KINDS, SUFFIXES, File
from hfusm.definition.conversion import salvage
from hfusm.definition.reader import read_file
from hfusm.problems import DefinitionError, Problems, quoted

LONGEST_SUMMARY = 400  # characters


class Manifest(Struct, forbid_unknown_fields=True):
    """What a pack is called."""

    name: Annotated[str, Meta(min_length=1, max_length=64)]
    version: Annotated[str, Meta(max_length=24, description="any text, such as 1.2")] = ""
    description: str = ""
    format: Annotated[int, Meta(ge=1, description="the version of the content format")] = 1


def manifest_in(pack: Path) -> Path | None:
    found = (path for path in sorted(pack.glob("[Pp][Aa][Cc][Kk].*")) if path.suffix.lower() in SUFFIXES)
    return next((path for path in found if path.is_file()), None)


def is_manifest(path: Path) -> bool:
    return path == manifest_in(path.parent) and any((path.parent / kind).is_dir() for kind in KINDS)


def read_manifest(pack: Path, problems: Problems) -> Manifest | None:
    """Its mistakes are warnings, since a pack does without it."""
    if (path := manifest_in(pack)) is None or not is_manifest(path):
        return None
    found, manifest = Problems(), None
    try:
        manifest = salvage(read_file(path), Manifest, found)
    except DefinitionError as error:
        found.extend(error.problems)
    problems.extend(problem._replace(severity="warning") for problem in found.all)
    return manifest


def versions_of(files: Iterable[File]) -> dict[str, str]:
    """By name, for the packs that give one."""
    manifests = (read_manifest(pack, Problems()) for pack in dict.fromkeys(file.pack for file in files))
    return {" ".join(each.name.split()): " ".join(each.version.split()) for each in manifests if each}


def summary_of(files: Iterable[File], versions: Mapping[str, str]) -> str:
    """A digest of the definitions, wherever they lie and whatever ends their lines, then a line for each named pack."""
    digest = hashlib.blake2s(digest_size=8)
    for file in files:
        with contextlib.suppress(OSError):
            digest.update(f"{file.kind}/{file.name}".encode(errors="replace"))
            digest.update(file.path.read_bytes().replace(b"\r\n", b"\n"))
    summary = digest.hexdigest()
    for name, version in versions.items():
        line = f"\n{name}\t{version}"
        summary += line * (len(summary + line) <= LONGEST_SUMMARY)
    return summary


def difference(ours: str, theirs: str) -> str | None:
    """Between two summaries: None if the definitions are the same, and otherwise what `lacking` says."""
    (digest, *own), (other_digest, *others) = ours.split("\n"), theirs.split("\n")
    mine, needed = ({name: version for name, _, version in (s.partition("\t") for s in side)} for side in (own, others))
    return None if digest == other_digest else lacking(mine, needed)


def lacking(ours: Mapping[str, str], needed: Mapping[str, str]) -> str:
    """Which of the packs we lack, in brackets to follow a message, or nothing."""
    notes = [
        f"the pack {quoted(name)} is {ours[name] or 'unnumbered'} here, not {version or 'unnumbered'}"
        if name in ours
        else f"the pack {f'{quoted(name)} {version}'.strip()} is missing"
        for name, version in needed.items()
        if ours.get(name) != version
    ]
    return f" ({'; '.join(notes)})" if notes else ""
