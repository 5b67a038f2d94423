"""Keeps a folder of the cache within a size."""

import contextlib
import os
import shutil
import time
from pathlib import Path

_ABANDONED = 3600.0  # seconds after which a draft's writer is taken to have been killed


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
