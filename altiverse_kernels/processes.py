"""Our own modules as child processes, from source and from inside a shipped game."""

import os
import sys
from typing import BinaryIO

from altiverse_kernels.cache import shipped_folder

RUN_MODULE = "--altiverse-run"  # a shipped game's start-up hook acts on this, before the game's script runs


def module_command(module: str) -> list[str]:
    """Like `python -m module`. -P keeps the game's folder, where a face.py may lie, off the path."""
    if shipped_folder():
        return [sys.executable, RUN_MODULE, module]
    if getattr(sys, "frozen", False):  # `sys.executable` would start the game again
        raise OSError("this program was not built by PyInstaller with Altiverse's hook, and has no Python to run it")
    return [sys.executable, "-P", "-m", module]


def take_standard_input() -> BinaryIO:
    """Standard input under another descriptor, for a thread to wait on.

    On Windows, a DLL that looks at standard input as it loads, as SciPy's OpenBLAS does, would wait for that thread.
    """
    private = os.fdopen(os.dup(0), "rb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return private
