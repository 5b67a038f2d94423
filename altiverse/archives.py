"""Files of plain arrays in the cache. Each array has a checksum, so damage is noticed as it is read."""

import contextlib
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
    """A damaged file can raise almost anything."""
    mark_used(path)
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        return dict(stored)
