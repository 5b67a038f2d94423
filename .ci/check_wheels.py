"""Check that wheels alone install on each system and Python that the README names.

Usage: python .ci/check_wheels.py
"""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-manylinux_2_28", "aarch64-manylinux_2_28")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


def fault(platform: str, python: str) -> str:
    command = ["uv", "pip", "compile", "--quiet", "pyproject.toml", "--only-binary", ":all:"]
    command += ["--python-platform", platform, "--python-version", python]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    return f"Python {python} on {platform}:\n{result.stderr}" if result.returncode else ""


if __name__ == "__main__":
    targets = list(itertools.product(PLATFORMS, PYTHONS))
    with ThreadPoolExecutor(8) as pool:
        faults = list(filter(None, pool.map(fault, *zip(*targets, strict=True))))
    if faults:
        sys.exit("\n".join(faults))
    print(f"Wheels alone resolve for all {len(targets)} systems and Pythons")
