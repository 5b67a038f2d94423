"""Keeps a command from writing over anything that it reads.

Not all inputs are named on the command line: a pack has clips, and a model has textures. So Python's audit events tell
which files are opened. Files are compared by identity, which holds through links and any spelling of a path.
"""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from altiverse.errors import AltiverseError

_OUTPUT_OPTIONS = ("output", "plot", "record")


@dataclass(eq=False)
class _Output:
    path: Path
    identity: os.stat_result
    read_as: str | None = None

    def is_at(self, path: Any) -> bool:
        try:
            return not isinstance(path, int) and os.path.samestat(Path(os.fsdecode(path)).stat(), self.identity)
        except (OSError, TypeError, ValueError):
            return False

    def refuse_if_read(self) -> None:
        if self.read_as is not None:
            raise AltiverseError(f"cannot write {self.path}: that would overwrite the input {self.read_as}")


_watched: list[_Output] = []


def protecting_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Files that its options name are compared at once, before any slow work."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        outputs = [options[name] for name in _OUTPUT_OPTIONS if options.get(name) is not None]
        others = [value for name, value in options.items() if name not in _OUTPUT_OPTIONS]
        values = [each for value in others for each in (value if isinstance(value, list | tuple) else [value])]
        named = [value for value in values if isinstance(value, Path) or (isinstance(value, str) and "." in value)]
        with unless_input(*outputs):
            for output in _watched:
                output.read_as = next((str(path) for path in named if output.is_at(path)), None)
                output.refuse_if_read()
            command(**options)

    return run


@contextlib.contextmanager
def unless_input(*paths: Path) -> Iterator[None]:
    """Within this, writing to one of `paths` raises if that file has been read."""
    outputs = [_Output(path, path.stat()) for path in paths if os.path.isfile(path)]  # noqa: PTH113 (never raises)
    if outputs:
        _listen()
    _watched.extend(outputs)
    try:
        yield
    finally:
        for output in outputs:
            _watched.remove(output)


@functools.cache
def _listen() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        paths, writing = arguments[:1], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    elif event == "os.rename":
        paths, writing = arguments[:2], True
    else:
        return
    for output in _watched:
        for path in filter(output.is_at, paths):
            if writing:
                output.refuse_if_read()
            else:
                output.read_as = os.fsdecode(path)
