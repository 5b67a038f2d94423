"""Which files of the cache a rehearsal needs."""

import contextlib
import functools
import importlib
import inspect
import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import hfusm.runtime.tick  # noqa: F401 (hfusm imports this late, and a plan's name must not depend on when)
from altiverse_kernels.cache import cache_folder, digest, keep, recall, shipped_folder
from altiverse_kernels.jit import KERNELS, Signature

Call = tuple[Any, Signature]  # a kernel, and the types of its arguments
_UNUSED_FOR = 30 * 24 * 3600  # seconds: two installs may share the cache, so only age shows what is dead
_OUR_SUFFIXES = (".nbc", ".plan", ".lock", ".part")


def cache_of(kernel: Any) -> Any:
    """None for a kernel that cannot be cached."""
    return kernel._cache if hasattr(kernel._cache, "preload") else None


def name_of(kernel: Any) -> str:
    return f"{kernel.__module__}.{kernel.__name__}"


def later(rehearsal: str) -> set[str]:
    """The kernels that a game can begin without."""
    return set(map(name_of, getattr(importlib.import_module(rehearsal), "LATER", ())))


@functools.cache
def size_of(kernel: Any) -> int:
    """Of its bytecode and that of all the helpers under it, which is roughly how long it takes to compile."""
    reached = [kernel.py_func]
    for caller in reached:
        named = [cell.cell_contents for cell in caller.__closure__ or ()]
        named += map(caller.__globals__.get, caller.__code__.co_names)
        reached += [callee for callee in named if inspect.isfunction(callee) and callee not in reached]
    return sum(len(callee.__code__.co_code) for callee in reached)


def load_file(name: str, file: str) -> bool:
    """Give a kernel the machine code in one of the cache's files. False if it cannot be had."""
    caches = [cache for cache in map(cache_of, KERNELS) if cache and cache.name == name]
    return bool(caches and caches[-1].preload(file))


class Plan:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of(cls, rehearsal: str) -> "Plan":
        """It lies beside the kernels, and is named by their versions and by the sources that define their arguments."""
        caches = list(filter(None, map(cache_of, KERNELS)))
        folder = caches[0].folder if caches else cache_folder().absolute() / "kernels"
        # A shipped game has one version of everything, so its plan holds whichever modules have been imported.
        if (shipped := shipped_folder()) and (plan := next(shipped.glob(f"kernels/{rehearsal}-*.plan"), None)):
            return cls(folder / plan.name)
        return cls(folder / f"{rehearsal}-{digest(sorted(cache.version + cache.sources for cache in caches))}.plan")

    def write(self, calls: Iterable[Call]) -> None:
        stored = [(kernel, cache, signature) for kernel, signature in calls if (cache := cache_of(kernel))]
        lines = [(kernel.__module__, cache.name, cache.path(signature).name) for kernel, cache, signature in stored]
        if lines:
            keep(self.path, json.dumps(lines).encode())

    def load(self) -> dict[tuple[str, str], bool]:
        """Load all that can be had. Returns whether each (kernel, file) is ready, or nothing if there is no plan."""
        ready = {}
        for module, name, file in json.loads(recall(self.path) or "[]"):
            with contextlib.suppress(ImportError):
                importlib.import_module(module)
            ready[name, file] = load_file(name, file)
        return ready

    def prune(self) -> None:
        """Remove what earlier versions have left beside the plan."""
        with contextlib.suppress(OSError):
            for path in list(self.path.parent.iterdir()):
                with contextlib.suppress(OSError):
                    if path.suffix in _OUR_SUFFIXES and time.time() - path.stat().st_mtime > _UNUSED_FOR:
                        path.unlink()
