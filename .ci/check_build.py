"""Build a game with plain `pyinstaller`, move it, and launch it as a player would who has never run it.

Usage: python .ci/check_build.py [FOLDER], with a display. A FOLDER keeps the build.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path

from PIL import Image

GAME = Path(__file__).resolve().with_name("small_game.py")
DATA = Path(os.environ.get("ALTIVERSE_TEST_DATA") or GAME.parents[2] / "shared" / "data").absolute()
UNWANTED = ("matplotlib", "prometheus_client", "scipy")


def build(scratch: Path) -> Path:
    subprocess.run([sys.executable, "-m", "PyInstaller", "--log-level=WARN", "-y", GAME], cwd=scratch, check=True)
    modules = (scratch / "build" / GAME.stem / "PYZ-00.toc").read_text("utf-8")
    if found := [name for name in UNWANTED if f"('{name}'," in modules]:
        sys.exit(f"the build holds {', '.join(found)}: build/{GAME.stem}/xref-{GAME.stem}.html says what imports it")
    shutil.rmtree(scratch / "José", ignore_errors=True)
    return (scratch / "dist" / GAME.stem).rename(scratch / "José")


def launch(folder: Path, scratch: Path) -> None:
    recording, shapes, picture = DATA / "speech" / "arctic" / "slt_a0001.wav", 6, scratch / "game.png"
    if not DATA.is_dir():  # without the public test data, noise shows at least that the analysis runs
        recording, shapes = scratch / "noise.wav", 1
        with wave.open(str(recording), "wb") as file:
            file.setparams((1, 2, 16_000, 0, "NONE", ""))
            file.writeframes(os.urandom(32_000))
    with tempfile.TemporaryDirectory() as home:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment |= {"ALTIVERSE_CACHE": home, "ALTIVERSE_CONFIG": home}
        command, began = [folder / GAME.stem, recording, picture], time.time()
        output = subprocess.run(command, cwd=home, env=environment, stdout=subprocess.PIPE, check=True, timeout=300)
        made = [name for name in ("kernels", "figure", "repertoire") if Path(home, name).exists()]
    report = json.loads(output.stdout.splitlines()[-1])
    size = sum(file.lstat().st_size for file in folder.rglob("*")) / 1e6
    seconds = report["first_frame"] - began
    print(f"{size:.0f} MB; first frame after {seconds:.1f} s ({report['processor_seconds']:.1f} s of processor time)")
    assert not report["compiled"] and not made, f"the player had to compile or bake: {made}"
    assert report["lip_sync"] in range(shapes, 99), f"lip sync: {report['lip_sync']}"
    assert report["relay"] == "connected", report
    assert report["microphone"] is True, report
    assert len(Image.open(picture).convert("RGB").crop((150, 60, 330, 200)).getcolors(1 << 24)) > 500, "no avatar"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(sys.argv[1] if sys.argv[1:] else name).absolute()
        scratch.mkdir(exist_ok=True)
        launch(build(scratch), scratch)
