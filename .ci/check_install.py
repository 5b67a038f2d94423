"""Install the project as a user would, outside the checkout, and draw a picture with it.

Usage: python .ci/check_install.py PYTHON
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent


def check(requirement: str, folder: Path, python: str) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "DISPLAY")}

    def run(*command: object) -> None:
        subprocess.run([str(part) for part in command], cwd=folder, env=environment, check=True)

    folder.mkdir()
    run("uv", "venv", "--quiet", "--python", python, "env")
    run("uv", "pip", "install", "--quiet", "--python", "env", requirement)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(scripts / "altiverse", "preview", "smile", "-o", "smile.png")
    run(scripts / "python", "-c", "import ui_mirror, altiverse.actors")
    colours = Image.open(folder / "smile.png").convert("RGB").getcolors(1 << 24) or []
    if len(colours) < 2000:
        sys.exit(f"{requirement}: the picture has only {len(colours)} colours, so the avatar was not drawn")
    print(f"{requirement}: runs")


def main(python: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", scratch, ROOT], check=True)
        check(str(next(scratch.glob("*.whl"))), scratch / "from_wheel", python)
        check(f"git+{ROOT.as_uri()}", scratch / "from_git", python)


if __name__ == "__main__":
    main(sys.argv[1])
