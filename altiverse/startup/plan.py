"""Which files of the cache a rehearsal needs."""

import contextlib
import importlib
import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from altiverse_kernels.jit import Signature, cache_folder, digest, keep, recall

import face.jit
import hfusm.jit
import hfusm.runtime.tick  # hfusm imports this late, and the name of a plan must not depend on when
import skeleton.jit

Call = tuple[Any, Signature]  # a kernel, and the types of its arguments
_UNUSED_FOR = 30 * 24 * 3600  # seconds: two installs may share the cache, so only age shows what is dead
_OUR_SUFFIXES = (".nbc", ".plan", ".lock", ".part")


def kernels() -> list[Any]:
    """Those that have been imported so far."""
    return [*hfusm.jit.KERNELS, *skeleton.jit.KERNELS, *face.jit.KERNELS]


def store_of(kernel: Any) -> Any:
    """None for a kernel that cannot be cached."""
    return kernel._cache if hasattr(kernel._cache, "preload") else None


class Plan:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of(cls, rehearsal: str) -> "Plan":
        """It lies beside the kernels, and is named by their versions."""
        stores = list(filter(None, map(store_of, kernels())))
        folder = stores[0].folder if stores else cache_folder().absolute() / "kernels"
        return cls(folder / f"{rehearsal}-{digest(sorted(store.version for store in stores))}.plan")

    def write(self, calls: Iterable[Call]) -> None:
        stored = [(kernel, store, signature) for kernel, signature in calls if (store := store_of(kernel))]
        lines = [(kernel.__module__, store.name, store.path(signature).name) for kernel, store, signature in stored]
        if lines:
            keep(self.path, json.dumps(lines).encode())

    def load(self) -> dict[tuple[str, str], bool]:
        """Load all that can be had. Returns whether each (kernel, file) is ready, or nothing if there is no plan."""
        ready = {}
        for module, name, file in json.loads(recall(self.path) or "[]"):
            with contextlib.suppress(ImportError):
                importlib.import_module(module)
            stores = [store for store in map(store_of, kernels()) if store and store.name == name]
            ready[name, file] = bool(stores) and stores[-1].preload(file)
        return ready

    def prune(self) -> None:
        """Remove what earlier versions have left beside the plan."""
        with contextlib.suppress(OSError):
            for path in list(self.path.parent.iterdir()):
                with contextlib.suppress(OSError):
                    if path.suffix in _OUR_SUFFIXES and time.time() - path.stat().st_mtime > _UNUSED_FOR:
                        path.unlink()
