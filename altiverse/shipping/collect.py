"""The files that go into a build, as PyInstaller wants them: each source with the folder that it goes to."""

import json
import os
import subprocess
import sys
from pathlib import Path

from altiverse.errors import AltiverseError
from altiverse.shipping.launch import baseline
from altiverse_kernels.cache import SHIPPED, cache_folder
from altiverse_kernels.processes import module_command

Files = list[tuple[str, str]]
_ROOT = Path(__file__).resolve().parents[2]
_PACKAGES = ("altiverse", "altiverse_kernels", "hfusm", "skeleton", "face", "ui_mirror", "content")


def rehearsals() -> list[str]:
    """The modules with a `rehearse()`, which between them call every kernel."""
    files = [file for file in sorted((_ROOT / "altiverse").rglob("*.py")) if b"\ndef rehearse()" in file.read_bytes()]
    return [".".join(file.relative_to(_ROOT).with_suffix("").parts) for file in files]


def own_files() -> Files:
    """Content, shaders and sources. The sources' hashes name what is in the cache."""
    files = (file for package in _PACKAGES for file in (_ROOT / package).rglob("*") if file.is_file())
    return [(str(file), str(file.parent.relative_to(_ROOT))) for file in files if "__pycache__" not in file.parts]


def baked_files() -> Files:
    """Kernels for a baseline processor, the built-in avatar and its repertoire. They are kept for the next build."""
    cache = cache_folder().absolute() / "builds"
    search = os.pathsep.join([str(_ROOT), *filter(None, sys.path)])
    environment = os.environ | baseline() | {"ALTIVERSE_CACHE": str(cache), "PYTHONPATH": search}
    command = [*module_command("altiverse.shipping.bake"), *rehearsals()]
    result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False)
    if result.returncode:
        raise AltiverseError("Altiverse's kernels could not be compiled for the build: the cause is printed above")
    files = [Path(file) for file in json.loads(result.stdout.splitlines()[-1])]
    if not {"kernels", "figure", "repertoire"} <= {file.parent.name for file in files}:
        raise AltiverseError(f"cannot keep the build's kernels in {cache}: set ALTIVERSE_CACHE to a writable folder")
    return [(str(file), f"altiverse_kernels/{SHIPPED}/{file.parent.name}") for file in files]
