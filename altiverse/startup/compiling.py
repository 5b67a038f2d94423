"""The cold start. Workers fill the cache, and whatever they leave undone is compiled here."""

import atexit
import contextlib
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from numba.core import event

from altiverse.startup.plan import Plan, cache_of, later, load_file, name_of
from altiverse.startup.progress import Progress, Screen
from altiverse_kernels.jit import KERNELS
from altiverse_kernels.threads import usable_cores

_MOST_WORKERS = 4  # each takes about 400 MB, and more would only wait for the longest kernel
_PATIENCE = 180.0  # seconds with no kernel finished, after which the workers are given up
_GLANCE = 0.2


class ColdStart:
    def __init__(self, rehearsal: str, plan: Plan, screens: Sequence[Screen]) -> None:
        self._rehearsal, self._plan = rehearsal, plan
        self._progress = Progress(screens)
        self._workers: list[subprocess.Popen[bytes]] = []
        self._late: list[tuple[str, str]] = []  # each kernel and file that the game began without

    @property
    def compiled(self) -> bool:
        """It may be that only the plan was missing."""
        return self._progress.begun

    def run(self, meanwhile: Callable[[], object], whole: bool) -> bool:
        """False if the workers go on. They do so only behind a window: a short script would never see them finish."""
        with self._waiting():
            if not any(self._plan.path.parent.glob("*.nbc")):
                self._progress.begin()
            watched = self._progress.draw()
            self._workers = _start_workers(self._rehearsal, self._plan)
            atexit.register(self._stop)
            self._wait(later(self._rehearsal) if watched and not whole else set(), [meanwhile])
            self._progress.draw()
        self._plan.prune()
        return not self._late

    def finish(self) -> None:
        """Wait for what the game began without."""
        with self._waiting():
            self._wait(set(), [])

    def catch_up(self) -> bool:
        """Once the workers have ended, load one more kernel: all at once would be felt. True when none is left."""
        if not self._working and load_file(*self._late[-1]):
            self._late.pop()
        if not self._late:
            self._stop()
        return not self._late

    @property
    def _working(self) -> bool:
        return any(worker.poll() is None for worker in self._workers)

    @contextlib.contextmanager
    def _waiting(self) -> Iterator[None]:
        self._late = []
        try:
            yield
        finally:
            self._progress.close()
            if not self._late:
                self._stop()

    def _wait(self, spared: set[str], chores: list[Callable[[], object]]) -> None:
        if not (self._workers and self._follow(spared, chores)):
            self._stop()
            _compile_here(self._rehearsal, self._plan, self._progress)

    def _follow(self, spared: set[str], chores: list[Callable[[], object]]) -> bool:
        """Load kernels as they reach the cache, from these workers or another game's. True once enough have."""
        progress, loaded, deadline = self._progress, -1, time.monotonic() + _PATIENCE
        while True:
            working, ready = self._working, self._plan.load()
            needed = {call: is_ready for call, is_ready in ready.items() if call[0] not in spared}
            done = [name for (name, _), is_ready in needed.items() if is_ready]
            if len(done) < len(needed):
                progress.begin()
            if ready and len(done) != loaded:
                loaded, deadline = len(done), time.monotonic() + _PATIENCE
                progress.show(done, [name for name, _ in needed])
            if ready and len(done) == len(needed):
                self._late = [call for call, is_ready in ready.items() if not is_ready]
                return True
            if not working or time.monotonic() > deadline:
                return False
            progress.draw()
            if chores and progress.begun:
                chores.pop()()
            else:
                time.sleep(_GLANCE)

    def _stop(self) -> None:
        atexit.unregister(self._stop)
        while self._workers:
            with self._workers.pop() as worker:
                worker.kill()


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


def _start_workers(rehearsal: str, plan: Plan) -> list["subprocess.Popen[bytes]"]:
    """Not multiprocessing, which would run a game's unguarded script again."""
    command = [sys.executable, "-P", "-m", "altiverse.startup.worker", rehearsal, str(plan.path)]
    paths = os.pathsep.join(path or os.curdir for path in map(str, sys.path))
    environment = os.environ | {"PYTHONPATH": paths, "ALTIVERSE_CACHE": str(plan.path.parent.parent)}
    workers = []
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
    return workers


class _Watcher(event.Listener):  # type: ignore[misc]
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] in KERNELS:
            self._progress.begin()
            self._progress.show([name_of(each) for each in KERNELS if each.signatures], list(map(name_of, KERNELS)))
            self._progress.draw()

    def on_end(self, compiling: Any) -> None:
        pass


def _compile_here(rehearsal: str, plan: Plan, progress: Progress) -> None:
    with event.install_listener("numba:compile", _Watcher(progress)):
        importlib.import_module(rehearsal).rehearse()
    calls = [(kernel, signature) for kernel in KERNELS for signature in kernel.signatures]
    names = [name_of(kernel) for kernel, _ in calls]
    progress.show(names, names)
    plan.write(calls)
