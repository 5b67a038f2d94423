import numpy as np

from tests.windows import Display, Game

GAME = """
from PIL import ImageGrab
from ursina import *
from altiverse.engine.ui.loading_screen import BACKGROUND, BAR, draw_progress

app = Ursina(size=(400, 240), position=(0, 0), borderless=False, fullscreen=False)
Entity(model="quad", color=color.red, scale=100)
updates = []

def update():
    updates.append(1)

def shown(share):
    before = len(updates)
    for _ in range(2):
        assert draw_progress(share, 3)
    base.win.get_screenshot()  # waits until it has been drawn
    (x, y), (width, height) = base.win.properties.origin, base.win.size
    picture = ImageGrab.grab((x, y, x + width, y + height)).convert("RGB")
    counts = {colour: count for count, colour in picture.getcolors(1 << 16)}
    return counts[BACKGROUND] / width / height, counts[BAR], len(updates) - before

app.run()
"""


def test_the_window_shows_progress_and_nothing_of_the_game_and_then_the_game_again(program, tmp_path):
    program("Xvfb")
    (script := tmp_path / "game.py").write_text(GAME)
    with Display((640, 480)) as display, Game([script], display) as game:
        game.frames()
        (covered, quarter, updates), (_, whole, _) = game.ask("shown(0.25), shown(1)")
        assert covered > 0.9 and updates == 0 and 3.5 < whole / quarter < 4.5
        assert np.median(np.array(game.screenshot()), axis=(0, 1)).tolist() == [255, 0, 0]
