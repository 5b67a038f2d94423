"""Shows the first run's compiling, which takes long enough to look like a hang."""

import functools

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_NOTICE = "First run: compiling for this machine. It takes up to a minute, once."
_USUAL_KERNELS = 24


@functools.cache
def warm_up() -> None:
    """Silent when everything is in the cache."""
    from altiverse.warmup import announcing, rehearse

    console = Console(stderr=True, highlight=False)
    bar = Progress(BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}"), console=console, transient=True)
    task = bar.add_task("", total=_USUAL_KERNELS)
    compiled: list[str] = []

    def report(kernel: str) -> None:
        if not compiled:
            console.print(_NOTICE)
            if console.is_terminal:
                bar.start()
        compiled.append(kernel)
        bar.update(task, completed=min(len(compiled), _USUAL_KERNELS) - 1, description=kernel)
        if not console.is_terminal:
            console.print(f"  {len(compiled)}: {kernel}")

    try:
        with announcing(report):
            rehearse()
    finally:
        if bar.live.is_started:
            bar.stop()
