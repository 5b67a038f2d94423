"""What a built game does before its own script runs."""

import os
import platform
import runpy
import sys

from altiverse_kernels.processes import RUN_MODULE

_WORKERS = ("face.lipsync.worker", "altiverse.sharing.parser", "altiverse.app.brains", "altiverse.voices.piper_worker")


def baseline() -> dict[str, str]:
    """numba's settings for code that runs on any processor that numpy itself supports."""
    settings = {"NUMBA_BOUNDSCHECK": "0", "NUMBA_OPT": "3", "NUMBA_DISABLE_JIT": "0"}
    if platform.machine().lower() in ("x86_64", "amd64"):
        return settings | {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": "+sse4.2"}
    return settings | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "+neon"}


def begin() -> None:
    """Ask for the kernels that were shipped. If the game has started this process as a worker, be that instead."""
    os.environ.update(baseline())
    if len(sys.argv) > 2 and sys.argv[1] == RUN_MODULE and (module := sys.argv[2]) in _WORKERS:
        del sys.argv[1:3]
        runpy.run_module(module, run_name="__main__")
        sys.exit()
