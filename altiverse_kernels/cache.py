"""The folder for all that can be rebuilt, and checksummed files in it. It loads no numba."""

import contextlib
import hashlib
import os
import uuid
from pathlib import Path

import platformdirs

_CHECKSUM_SIZE = 32


def cache_folder() -> Path:
    """Where everything that can be rebuilt is kept. `ALTIVERSE_CACHE` overrides it."""
    return Path(os.environ.get("ALTIVERSE_CACHE") or platformdirs.user_cache_dir("altiverse", appauthor=False))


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
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
    if hashlib.sha256(data).digest() != checksum:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # what has long gone unused is pruned
    return data
