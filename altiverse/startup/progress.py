"""Shows the first run's compiling, which takes long enough to look like a hang. Only on standard error."""

import contextlib

import rich.progress
from rich.console import Console

NOTICE = "First run: compiling Altiverse for this machine. It takes up to a minute."


class Progress:
    """A bar on a terminal, and plain lines elsewhere. Silent until `begin`."""

    def __init__(self) -> None:
        self.begun = False
        self._console = Console(stderr=True, highlight=False, soft_wrap=True)
        columns = rich.progress.BarColumn(), rich.progress.MofNCompleteColumn(), rich.progress.TimeElapsedColumn()
        self._bar = rich.progress.Progress(*columns, console=self._console, transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("", total=None)
        self._shown = 0

    def begin(self) -> None:
        if not self.begun:
            self.begun = True
            self._say(NOTICE)
            if self._console.is_interactive:
                self._bar.start()

    def show(self, done: int, total: int) -> None:
        self._bar.update(self._task, completed=done, total=total)
        if self.begun and not self._console.is_interactive and done > self._shown:
            self._shown = done
            self._say(f"  {done} of {total} kernels")

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _say(self, line: str) -> None:
        # Not through the console, which exits the program when its reader has gone.
        with contextlib.suppress(OSError, ValueError):
            print(line, file=self._console.file, flush=True)
