"""From starting Python to the first frame: once with an empty cache, and then the best of several warm starts.

Run `python benchmarks/startup.py [world] [game] [lounge]`. The last two open a window: with no display, use xvfb-run.
"world" is one avatar stepped once, "game" is examples/minimal.py, and "lounge" is `altiverse`.
`--warm` leaves out the cold starts, and uses the usual cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WARM_STARTS = 3
MINIMAL = Path(__file__).resolve().parent.parent / "examples" / "minimal.py"

REPORT = """
import json, os, sys, time
def report():
    print("\\n" + json.dumps([time.time(), sum(os.times()[:2]), sum(os.times()[2:4])]), flush=True)
    os._exit(0)
"""
ONE_FRAME = """
from direct.showbase.ShowBase import ShowBase
def one_frame(app):
    app.step()
    app.win.get_screenshot()  # waits until it has been drawn
    report()
ShowBase.run = one_frame
"""
STARTS = {
    "world": "from altiverse import World\nworld = World()\nworld.spawn('Ada')\nworld.step(1 / 60)\nreport()",
    "game": f"{ONE_FRAME}import runpy\nrunpy.run_path({str(MINIMAL)!r}, run_name='__main__')",
    "lounge": f"{ONE_FRAME}from altiverse.app.cli import main\nmain()",
}


def start(name, folder, cache):
    """Seconds by the clock, of the game's CPU time, and of its workers'."""
    script = Path(folder, "start.py")
    script.write_text(REPORT + STARTS[name], "utf-8")
    environment = os.environ | {"ALTIVERSE_CONFIG": folder} | cache
    # An install starts from compiled bytecode, which pip writes at once and Python on first use.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.time()
    result = subprocess.run([sys.executable, script], env=environment, cwd=folder, capture_output=True, text=True)
    if result.returncode or not result.stdout.rstrip().endswith("]"):
        sys.exit(f"{name} drew no frame. Is there a display?\n{result.stderr}")
    ended, own, workers = json.loads(result.stdout.splitlines()[-1])
    return ended - began, own, workers


def main():
    warm_only = "--warm" in sys.argv
    print(f"{'':14}{'clock':>8}{'own CPU':>10}{'workers':>10}    (seconds, {os.cpu_count()} cores)")
    for name in [name for name in STARTS if name in sys.argv] or STARTS:
        with tempfile.TemporaryDirectory() as folder:
            cache = {} if warm_only else {"ALTIVERSE_CACHE": str(Path(folder, "cache"))}
            first = start(name, folder, cache)
            warm = min(start(name, folder, cache) for _ in range(WARM_STARTS))
        for kind, (clock, own, workers) in [("warm", warm)] if warm_only else [("cold", first), ("warm", warm)]:
            print(f"{name + ', ' + kind:14}{clock:8.2f}{own:10.2f}{workers:10.2f}", flush=True)


if __name__ == "__main__":
    main()
