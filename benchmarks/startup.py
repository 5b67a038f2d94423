"""From starting Python to the first frame: once with an empty cache, and then the best of several warm starts.

Run `python benchmarks/startup.py [world] [game] [village] [lounge]`. All but the first open a window: with no display,
use xvfb-run. "world" is one avatar stepped once, "game" is examples/minimal.py, and "lounge" is `altiverse`.
`--warm` leaves out the cold starts, and uses the usual cache. `--cold` leaves out the warm ones.
`--black 30` instead opens a small lounge 30 times under X11, and counts how often its window stays black.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WARM_STARTS = 3
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"

REPORT = """
import json, os, sys, time
from altiverse.startup import loading
shown = []
class Screens(list):
    def __iter__(self):
        for screen in super().__iter__():
            yield lambda *progress: screen(*progress) and not shown.append(time.time())
loading.screens = Screens()
def report(**more):
    first_frame = time.time()
    loading.screens.clear()
    loading.need_all_kernels()
    clock = {"window": min([*shown, first_frame]), "first frame": first_frame, "all ready": time.time()}
    processor = {"own CPU": sum(os.times()[:2]), "workers": sum(os.times()[2:4])}
    print("\\n" + json.dumps([clock, processor | more]), flush=True)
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
# The X server's picture, and not the game's own, which would be there even if it never reached the screen.
UNTIL_LIT = """
from direct.showbase.ShowBase import ShowBase
from PIL import ImageGrab, ImageStat
def until_lit(app):
    for frames in range(1, 61):
        app.step()
        (x, y), (width, height) = app.win.properties.origin, app.win.size
        if lit := ImageStat.Stat(ImageGrab.grab((x, y, x + width, y + height)).convert("L")).mean[0] > 30:
            break
    report(frames=frames, lit=lit)
ShowBase.run = until_lit
"""
LOUNGE = "from altiverse.app.cli import main\nmain()"


def example(name):
    path = EXAMPLES / name
    return f"import runpy\nsys.path.insert(0, {str(path.parent)!r})\nrunpy.run_path({str(path)!r}, run_name='__main__')"


STARTS = {
    "world": "from altiverse import World\nworld = World()\nworld.spawn('Ada')\nworld.step(1 / 60)\nreport()",
    "game": ONE_FRAME + example("minimal.py"),
    "village": ONE_FRAME + example("village/main.py"),
    "lounge": ONE_FRAME + LOUNGE,
}


def start(code, folder, cache, *arguments):
    """Seconds by the clock until each event, and of CPU time in the game and in its workers."""
    script = Path(folder, "start.py")
    script.write_text(REPORT + code, "utf-8")
    environment = os.environ | {"ALTIVERSE_CONFIG": folder} | cache
    # An install starts from compiled bytecode, which pip writes at once and Python on first use.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began, command = time.time(), [sys.executable, script, *arguments]
    result = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    if result.returncode or not result.stdout.rstrip().endswith("]"):
        sys.exit(f"no frame was drawn. Is there a display?\n{result.stderr}")
    clock, others = json.loads(result.stdout.splitlines()[-1])
    return {event: at - began for event, at in clock.items()} | others


def count_black(launches):
    black = 0
    with tempfile.TemporaryDirectory() as folder:
        for launch in range(1, launches + 1):
            result = start(UNTIL_LIT + LOUNGE, folder, {}, "--size", "480x300")
            black += not result["lit"]
            print(f"{black} of {launch} stayed black; this one was given {result['frames']} frames", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("starts", nargs="*")
    parser.add_argument("--warm", action="store_true")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--black", type=int)
    options = parser.parse_args()
    if options.black:
        count_black(options.black)
        return
    columns = ("window", "first frame", "all ready", "own CPU", "workers")
    print(f"{'':14}{''.join(f'{column:>13}' for column in columns)}    (seconds, {os.cpu_count()} cores)")
    for name in options.starts or STARTS:
        with tempfile.TemporaryDirectory() as folder:
            cache = {} if options.warm else {"ALTIVERSE_CACHE": str(Path(folder, "cache"))}
            first = start(STARTS[name], folder, cache)
            rows = {} if options.warm else {"cold": first}
            if not options.cold:
                warm = [start(STARTS[name], folder, cache) for _ in range(WARM_STARTS)]
                rows["warm"] = min(warm, key=lambda times: times["first frame"])
        for kind, times in rows.items():
            print(f"{name + ', ' + kind:14}{''.join(f'{times[column]:13.2f}' for column in columns)}", flush=True)


if __name__ == "__main__":
    main()
