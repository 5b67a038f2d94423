"""Unpacks a zipped pack into a folder that lasts as long as the process. A zip may come from anyone."""

import atexit
import functools
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from pathlib import Path

from altiverse.errors import AltiverseError
from hfusm.problems import Problem, quoted

LARGEST_PACK = 256_000_000  # bytes, unpacked
MOST_FILES = 5000  # with folders
_DEEPEST = 32
_ENTRY, _TAIL = b"PK\x01\x02", 8_000_000  # what begins an entry in the list at a zip's end, and how much of it to count
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
# A drive or a stream, a way up, or one of Windows' devices.
_OUTSIDE = re.compile(r"(?is).*[:\0].*|\.\.[. ]*|(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_origins: dict[str, str] = {}  # each zip, by the folder that it was unpacked into


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def unzipped(pack: Path) -> Path:
    """The folder with a zip's files. Any other path is returned as it is."""
    if not is_zip(pack):
        return pack
    try:
        status = pack.stat()
        return _unpack(pack, (pack.absolute(), status.st_mtime_ns, status.st_size))
    except OSError as error:
        reason = error.strerror or str(error)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        reason = f"it is damaged, or is no zip ({error})"
    except AltiverseError as error:
        reason = str(error)
    raise AltiverseError(f"{pack}: cannot load this zip: {reason}")


def as_zipped(problem: Problem) -> Problem:
    """With `tavern.zip/moods/shy.yaml` in place of where that was unpacked."""
    file, message = problem.mark.file, problem.message
    for folder, origin in _origins.items():
        file, message = file.replace(folder, origin), message.replace(folder, origin)
    return problem._replace(mark=problem.mark._replace(file=file), message=message)


@functools.cache
def _unpack(pack: Path, version: object) -> Path:
    with pack.open("rb") as file:
        # Counted before they are read, as reading a million entries takes seconds.
        file.seek(max(pack.stat().st_size - _TAIL, 0))
        _check_count(file.read().count(_ENTRY))
        with zipfile.ZipFile(file) as archive:
            entries = _entries(archive)
            folder = Path(tempfile.mkdtemp(prefix="altiverse-pack-"))
            try:
                for parts, entry in entries.items():
                    target = folder.joinpath(*parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(entry) as source, target.open("wb") as copy:
                        shutil.copyfileobj(source, copy)  # which stops at the size that the entry states
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
    atexit.register(_discard, folder, os.getpid())
    _origins[str(folder)] = str(pack)
    return folder


def _discard(folder: Path, process: int) -> None:
    if process == os.getpid():  # and not a fork of it
        shutil.rmtree(folder, ignore_errors=True)


def _entries(archive: zipfile.ZipFile) -> dict[tuple[str, ...], zipfile.ZipInfo]:
    """The files to unpack, by the parts of their paths."""
    _check_count(len(archive.infolist()))
    if sum(entry.file_size for entry in archive.infolist()) > LARGEST_PACK:
        raise AltiverseError(f"unpacked, it is larger than the limit of {LARGEST_PACK // 1_000_000} MB")
    files, folders = {}, set[tuple[str, ...]]()
    for entry in archive.infolist():
        name = _name_of(entry)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if name.startswith("/") or any(map(_OUTSIDE.fullmatch, parts)):
            raise AltiverseError(f"{quoted(name)} would lie outside the pack")
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise AltiverseError(f"{quoted(name)} is a link, which could lead outside the pack")
        if name.endswith("/") or not parts or "__MACOSX" in parts:
            continue
        if len(parts) > _DEEPEST:
            raise AltiverseError(f"{quoted(name)} is deeper than the limit of {_DEEPEST} folders")
        if entry.flag_bits & _ENCRYPTED:
            raise AltiverseError("it has a password")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
            raise AltiverseError(f"{quoted(name)} is compressed in an unusual way: zip it again with Deflate")
        files[parts] = entry
        folders.update(parts[:depth] for depth in range(1, len(parts)))
        _check_count(len(files) + len(folders))
    return files


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 and does not say so, and PowerShell writes backslashes."""
    name = entry.filename.replace("\\", "/")
    try:
        return name if entry.flag_bits & _UTF8_NAME else name.encode("cp437").decode("utf-8")
    except UnicodeError:
        return name


def _check_count(count: int) -> None:
    if count > MOST_FILES:
        raise AltiverseError(f"it holds more than the limit of {MOST_FILES:,} files and folders")
