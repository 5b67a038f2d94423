"""One window for all the Mirror's tests. Each test gets a new avatar, a new Mirror and an empty profile."""

import signal
from pathlib import Path

import pytest

from tests.windows import Display, Game


class Player(Game):
    """Works the Mirror's controls by name, with the real mouse."""

    def ask(self, code):
        """Among the script's own globals, which `start` rebinds."""
        return super().ask(f"_in_main({code!r})")

    def locate(self, name, along=0.5):
        return self.ask(f"mirror.locate({name!r}, {along})")

    def tap(self, x, y, button=1):
        """A quick click, whose press and release may fall in one frame."""
        self.display.xdotool("mousemove", round(x), round(y), "click", "--delay", 0, button)
        self.frames(1)

    def use(self, *names, along=0.5, button=1):
        for name in names:
            self.tap(*self.locate(name, along), button)

    def hit(self, *keys):
        self.display.xdotool("key", *keys)
        self.frames(1)

    def skip(self, seconds):
        self.ask(f"world.step({seconds})")


_IN_MAIN = """
def _in_main(code):
    import sys, ursina
    from tests.windows import _run
    names = vars(sys.modules["__main__"])
    for name in ("application", "destroy", "held_keys", "mouse", "scene"):
        names[name] = getattr(ursina, name)
    return _run(code, names)
"""


@pytest.fixture(scope="session")
def _window(program, tmp_path_factory):
    program("Xvfb"), program("xdotool")
    pack, config = tmp_path_factory.mktemp("pack"), tmp_path_factory.mktemp("config")
    (pack / "expressions").mkdir()
    (pack / "expressions" / "blank.yaml").write_text("muscles: {jawOpen: 0.1}")
    command = [Path(__file__).with_name("game.py"), pack]
    environment = {"ALTIVERSE_CONFIG": str(config), "PYTHONFAULTHANDLER": "1"}
    with Display((1920, 1080)) as display, Player(command, display, environment) as player:
        player.pack, player.profile = pack, config / "profile.json"
        Game.ask(player, _IN_MAIN)
        player.place(0, 0)
        player.point(5, 5)
        yield player
        player.process.send_signal(signal.SIGCONT)


@pytest.fixture
def player(_window):
    _window.process.send_signal(signal.SIGCONT)
    _window.frames()  # the first is as long as the wait was
    _window.ask("mirror.close(); world.space = None; application.paused = False")
    for path in _window.profile.parent.iterdir():
        path.unlink()
    _window.ask("start()")
    printed = len(_window.output)
    yield _window
    _window.process.send_signal(signal.SIGSTOP)  # or it would go on drawing through the rest of the suite
    assert "Traceback" not in _window.output[printed:]
