"""Runs games in processes of their own, since Ursina is a singleton, and drives real windows under Xvfb.

    with Display() as display, Game(["altiverse", "play", "--name", "Ada"], display) as game:
        game.click(1100, 300)
        game.wait_until("'happy' in me.moods")
        picture = game.screenshot()

`Game.ask` runs Python inside the game, between two frames. There `stage`, `world`, `me` and `controller` are the
game's own, along with everything in `ursina` and the globals of a script.
"""

import json
import os
import queue
import runpy
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

from PIL import ImageGrab

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 240  # seconds: long enough for a first run to compile on a busy machine


class Display:
    """An X server on a display number that is free. It has no window manager."""

    def __init__(self, size=(1280, 720)):
        reading, writing = os.pipe()
        command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", f"{size[0]}x{size[1]}x24", "-nolisten", "tcp"]
        self._server = subprocess.Popen([*command, "-noreset"], pass_fds=[writing], stderr=subprocess.DEVNULL)
        os.close(writing)
        with os.fdopen(reading) as announcement:
            number = announcement.readline().strip()
        assert number, "Xvfb did not start"
        self.name = f":{number}"

    def xdotool(self, *arguments):
        command, environment = ["xdotool", *map(str, arguments)], {**os.environ, "DISPLAY": self.name}
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True, timeout=60).stdout

    def close(self):
        self._server.terminate()
        self._server.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Game:
    """`command` is a script and its arguments, or "altiverse" and its. With no `display` it must draw off screen."""

    def __init__(self, command, display=None, env=None):
        self.display = display
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "output.txt")
        environment = {key: value for key, value in os.environ.items() if key != "DISPLAY"} | (env or {})
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), str(ROOT)]))
        if display:
            environment["DISPLAY"] = display.name
        reading, writing = os.pipe()
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-u", "-m", "tests.windows", str(writing), *map(str, command)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[writing],
                cwd=self._folder.name,
                env=environment,
                text=True,
            )
        os.close(writing)
        self._answers = _lines_of(os.fdopen(reading))

    @property
    def output(self):
        """All that it has printed."""
        return self._log.read_text(errors="replace")

    def ask(self, code):
        """The value of an expression, as JSON would carry it, or None after statements."""
        try:
            print(json.dumps(code), file=self.process.stdin, flush=True)
            answer = self._answers.get(timeout=PATIENCE)
        except (BrokenPipeError, queue.Empty):
            answer = None
        assert answer is not None, f"the game has ended or hung:\n{self.output}"
        value, error = json.loads(answer)
        assert error is None, error
        return value

    def wait_until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := self.ask(condition)):
            assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}\n{self.output}"
        return value

    def frames(self, count=2):
        """Let this many frames be drawn."""
        for _ in range(count + 1):
            self.ask("None")

    def play_for(self, seconds):
        """Let this much of the world's time pass."""
        self.wait_until(f"world.time >= {self.ask('world.time') + seconds}")

    @property
    def window(self):
        return self.ask("base.win.get_window_handle().get_int_handle()")

    def place(self, x, y, size=None):
        """Move the window, and perhaps resize it."""
        self.display.xdotool("windowmove", self.window, x, y)
        if size:
            self.display.xdotool("windowsize", self.window, *size)
        self.frames(3)

    def point(self, x, y):
        """Put the mouse on a pixel, counted from the window's top left, and give the window the keyboard."""
        self.display.xdotool("windowfocus", self.window, "mousemove", "--window", self.window, round(x), round(y))
        self.frames()

    def press(self, button=1):
        self.display.xdotool("mousedown", button)
        self.frames()

    def release(self, button=1):
        self.display.xdotool("mouseup", button)
        self.frames()

    def click(self, x, y, button=1):
        """Buttons 4 and 5 are the wheel."""
        self.point(x, y)
        self.press(button)
        self.release(button)

    def drag(self, start, end, button=1):
        self.point(*start)
        self.press(button)
        self.point(*end)
        self.release(button)

    def keys(self, action, *keys):
        """`action` is xdotool's: key, keydown, keyup or type."""
        self.display.xdotool("windowfocus", self.window, action, *keys)
        self.frames()

    def screenshot(self):
        """The window as the X server shows it."""
        self.frames(1)
        shell = self.display.xdotool("getwindowgeometry", "--shell", self.window)
        x, y, width, height = (int(line.partition("=")[2]) for line in shell.splitlines()[1:5])
        return ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display.name).convert("RGB")

    def close(self):
        """Ask it to quit as a player would, and return its exit status."""
        try:
            self.process.stdin.close()
            self.process.wait(20)
        except (BrokenPipeError, subprocess.TimeoutExpired):
            self.process.kill()
        return self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        self._folder.cleanup()


def _lines_of(stream):
    """A queue of a stream's lines, which ends with None."""
    lines = queue.Queue()

    def read():
        for line in stream:
            lines.put(line)
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    return lines


def _serve(answers, command):
    """In the game's process: answer one question after each frame."""
    from direct.task.TaskManagerGlobal import taskMgr

    questions, names = _lines_of(sys.stdin), {}
    rest = 0 if "DISPLAY" in os.environ else 0.2  # off screen, nobody needs the frames between questions

    def run_and_answer():
        while True:
            taskMgr.step()
            try:
                question = questions.get(timeout=rest)
            except queue.Empty:
                continue
            if question is None:
                sys.exit()
            names.update(_names_in_game() | names)
            try:
                reply = [_run(json.loads(question), names), None]
            except BaseException:  # pytest's own failures are no Exceptions
                reply = [None, traceback.format_exc()]
            print(json.dumps(reply, default=repr), file=answers, flush=True)

    taskMgr.run = run_and_answer  # so that a question may itself step the game
    sys.argv = command
    if command[0] == "altiverse":
        runpy.run_module("altiverse", run_name="__main__")
    else:
        # As the real __main__, since that is where Ursina looks for `update` and `input`.
        script = vars(sys.modules["__main__"])
        script["__file__"] = command[0]
        sys.path.insert(0, str(Path(command[0]).parent))  # as Python does for a script
        exec(compile(Path(command[0]).read_text("utf-8"), command[0], "exec"), script)


def _run(code, names):
    try:
        expression = compile(code, "<question>", "eval")
    except SyntaxError:
        return exec(code, names)
    return eval(expression, names)


def _names_in_game():
    import ursina

    from altiverse.engine import PlayerController, Stage

    names = dict(vars(ursina))
    for entity in ursina.scene.entities:
        if isinstance(entity, Stage):
            names |= {"stage": entity, "world": entity.world}
        elif isinstance(entity, PlayerController):
            names |= {"controller": entity, "me": entity.avatar}
    return names | {name: value for name, value in vars(sys.modules["__main__"]).items() if name not in globals()}


if __name__ == "__main__":
    from tests import windows

    windows._serve(os.fdopen(int(sys.argv[1]), "w"), sys.argv[2:])
