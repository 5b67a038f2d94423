"""The folder for all that can be rebuilt, and checksummed files in it. It loads no numba."""

import contextlib
import hashlib
import os
import shutil
import time
import uuid
from pathlib import Path

import platformdirs

SHIPPED = "shipped"  # beside this file, in a game that PyInstaller has built
_CHECKSUM_SIZE = 32
_ABANDONED = 3600.0  # seconds after which a draft's writer is taken to have been killed


def cache_folder() -> Path:
    """Where everything that can be rebuilt is kept. `ALTIVERSE_CACHE` overrides it."""
    return Path(os.environ.get("ALTIVERSE_CACHE") or platformdirs.user_cache_dir("altiverse", appauthor=False))


def shipped_folder() -> Path | None:
    """The part of the cache that a built game carries with it. It is only ever read."""
    folder = Path(__file__).with_name(SHIPPED)
    return folder if folder.is_dir() else None


def copies(path: Path) -> list[Path]:
    """Where to look for a file in one of the cache's folders: first in what was shipped."""
    shipped = shipped_folder()
    twin = shipped / path.parent.name / path.name if shipped else None
    return [twin, path] if twin and twin.is_file() else [path]


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def keep(path: Path, data: bytes) -> None:
    """Put a file in the cache in one step, behind a checksum. With nowhere to write, do nothing."""
    part = path.with_name(f"{uuid.uuid4().hex}.part")
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            part.write_bytes(hashlib.sha256(data).digest() + data)
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)


def recall(path: Path) -> bytes | None:
    """What `keep` was given, or None if the file is missing or damaged: damaged machine code would crash."""
    for copy in copies(path):
        with contextlib.suppress(OSError):
            stored = copy.read_bytes()
            checksum, data = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
            if hashlib.sha256(data).digest() == checksum:
                mark_used(path)
                return data
    return None


def mark_used(path: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


def trim(folder: Path, limit: int) -> None:
    """Remove the files that have gone longest unused until `limit` bytes are left, but never the latest."""
    files = []
    with contextlib.suppress(OSError):
        for path in list(folder.iterdir()):
            with contextlib.suppress(OSError):  # another process may be trimming too
                status = path.stat()
                if not path.name.startswith("tmp"):
                    files.append((status.st_mtime_ns, status.st_size, path))
                elif time.time() - status.st_mtime > _ABANDONED:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
    total = sum(size for _, size, _ in files)
    for _, size, path in sorted(files)[:-1]:
        if total > limit:
            with contextlib.suppress(OSError):
                path.unlink(missing_ok=True)
                total -= size
