"""LLVM is half of a build. On Linux it comes with 18 MB of symbols."""

import subprocess
import sys
from pathlib import Path

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_dynamic_libs


def _stripped(library: str) -> str:
    copy = str(Path(CONF["workpath"], Path(library).name))
    subprocess.run(["strip", "-o", copy, library], check=True)  # of binutils, which PyInstaller needs too
    return copy


binaries = collect_dynamic_libs("llvmlite")
if sys.platform == "linux":
    binaries = [(_stripped(library), folder) for library, folder in binaries]
