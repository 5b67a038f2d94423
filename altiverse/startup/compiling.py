"""The cold start. Workers fill the cache, and whatever they leave undone is compiled here."""

import contextlib
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import event

from altiverse.startup.plan import Plan, cache_of
from altiverse.startup.progress import Progress
from altiverse_kernels.jit import KERNELS

_MOST_WORKERS = 4  # each takes about 400 MB, and more would only wait for the longest kernel
_PATIENCE = 180.0  # seconds with no kernel finished, after which the workers are given up
_GLANCE = 0.1


def compile_kernels(rehearsal: str, plan: Plan, meanwhile: Callable[[], object]) -> bool:
    """True if anything was compiled. It may be that only the plan was missing."""
    with contextlib.closing(Progress()) as progress:
        if not any(plan.path.parent.glob("*.nbc")):
            progress.begin()
        with _workers(rehearsal, plan) as workers:
            finished = bool(workers) and _follow(workers, plan, progress, meanwhile)
        if not finished:
            _compile_here(rehearsal, plan, progress)
    plan.prune()
    return progress.begun


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _workers_can_help(plan: Plan) -> bool:
    """They hand their work over through the cache. In a frozen app, `sys.executable` would start the game again."""
    if usable_cores() < 2 or getattr(sys, "frozen", False) or not sys.executable or not all(map(cache_of, KERNELS)):
        return False
    try:
        plan.path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=plan.path.parent).close()
    except OSError:
        return False
    return True


@contextlib.contextmanager
def _workers(rehearsal: str, plan: Plan) -> Iterator[list["subprocess.Popen[bytes]"]]:
    """Not multiprocessing, which would run a game's unguarded script again."""
    command = [sys.executable, "-P", "-m", "altiverse.startup.worker", rehearsal, str(plan.path)]
    paths = os.pathsep.join(path or os.curdir for path in map(str, sys.path))
    environment = os.environ | {"PYTHONPATH": paths, "ALTIVERSE_CACHE": str(plan.path.parent.parent)}
    workers: list[subprocess.Popen[bytes]] = []
    try:
        for _ in range(min(usable_cores(), _MOST_WORKERS) if _workers_can_help(plan) else 0):
            with contextlib.suppress(OSError):
                workers.append(
                    subprocess.Popen(
                        command,
                        stdin=subprocess.PIPE,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        env=environment,
                        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                    )
                )
        yield workers
    finally:
        for worker in workers:
            with worker:
                worker.kill()


def _follow(
    workers: list["subprocess.Popen[bytes]"], plan: Plan, progress: Progress, meanwhile: Callable[[], object]
) -> bool:
    """Load kernels as they reach the cache, from these workers or another game's. True once all have."""
    chores, loaded, deadline = [meanwhile], -1, time.monotonic() + _PATIENCE
    while True:
        working = any(worker.poll() is None for worker in workers)
        ready = plan.load()
        missing = [name for (name, _), is_ready in ready.items() if not is_ready]
        if missing:
            progress.begin()
        if ready and len(ready) - len(missing) != loaded:
            loaded, deadline = len(ready) - len(missing), time.monotonic() + _PATIENCE
            progress.show(loaded, len(ready))
        if ready and not missing:
            return True
        if not working or time.monotonic() > deadline:
            return False
        if chores and progress.begun:
            chores.pop()()
        else:
            time.sleep(_GLANCE)


class _Watcher(event.Listener):  # type: ignore[misc]
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] in KERNELS:
            self._progress.begin()
            self._progress.show(sum(bool(kernel.signatures) for kernel in KERNELS), len(KERNELS))

    def on_end(self, compiling: Any) -> None:
        pass


def _compile_here(rehearsal: str, plan: Plan, progress: Progress) -> None:
    with event.install_listener("numba:compile", _Watcher(progress)):
        importlib.import_module(rehearsal).rehearse()
    calls = [(kernel, signature) for kernel in KERNELS for signature in kernel.signatures]
    progress.show(len(calls), len(calls))
    plan.write(calls)
