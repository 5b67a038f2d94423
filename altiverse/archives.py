"""Files of plain arrays in the cache. Each array has a checksum, so damage is noticed as it is read."""

import contextlib
import functools
import io
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from altiverse_kernels.cache import mark_used, trim

FOLDER_LIMIT = 64_000_000  # bytes


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Readers see the whole file or none of it. With nowhere to write, do nothing. Others in its folder may go."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft.npz")
            np.savez_compressed(draft, **arrays)
            draft.replace(path)
    trim(path.parent, FOLDER_LIMIT)


def read_arrays(path: Path) -> dict[str, Any]:
    """The arrays may be shared with other readers. A damaged file can raise almost anything."""
    mark_used(path)
    return dict(_unpacked(path.read_bytes()))


@functools.lru_cache(maxsize=2)  # each new World, as for each level of a game, reads its avatar's bakes
def _unpacked(archive: bytes) -> dict[str, Any]:
    with np.load(io.BytesIO(archive), allow_pickle=False) as stored:
        return dict(stored)
