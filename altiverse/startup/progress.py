"""Shows the first run's compiling, which takes long enough to look like a hang: on standard error, and in a window."""

import contextlib
import time
from collections.abc import Callable, Sequence

import rich.progress
from rich.console import Console

from altiverse.startup.plan import name_of, size_of
from altiverse_kernels.jit import KERNELS

Screen = Callable[[float, float], bool]
NOTICE = "First run: compiling Altiverse for this machine. It takes up to a minute."


class Progress:
    """A bar on a terminal, and plain lines elsewhere. Silent until `begin`."""

    def __init__(self, screens: Sequence[Screen]) -> None:
        self.begun = False
        self._screens, self._began, self._share = screens, time.monotonic(), 0.0
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        columns = rich.progress.BarColumn(), rich.progress.MofNCompleteColumn(), rich.progress.TimeElapsedColumn()
        self._bar = rich.progress.Progress(*columns, console=self._console, transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("", total=None)
        self._shown = 0

    def begin(self) -> None:
        if not self.begun:
            self.begun = True
            self._say(NOTICE)
        if self._console.is_interactive and not self._bar.live.is_started:
            self._bar.start()

    def show(self, done: Sequence[str], needed: Sequence[str]) -> None:
        """The kernels that are ready, and all that are waited for."""
        sizes = {name_of(kernel): size_of(kernel) for kernel in KERNELS}  # by count, the first third would show nothing
        self._share = sum(sizes.get(name, 0) for name in done) / max(sum(sizes.get(name, 0) for name in needed), 1)
        self._bar.update(self._task, completed=len(done), total=len(needed))
        if self.begun and not self._console.is_interactive and len(done) > self._shown:
            self._shown = len(done)
            self._say(f"  {len(done)} of {len(needed)} kernels")

    def draw(self) -> bool:
        """False if there is no window."""
        return any(screen(self._share, time.monotonic() - self._began) for screen in self._screens)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _say(self, line: str) -> None:
        # Not through the console, which exits the program when its reader has gone.
        with contextlib.suppress(OSError, ValueError):
            print(line, file=self._console.file, flush=True)
