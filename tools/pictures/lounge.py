"""Takes the README's picture of the lounge, in a real window under Xvfb. Needs Xvfb and xdotool.

python -m tools.pictures.lounge
"""

import tempfile
from pathlib import Path

from PIL import Image

from tests.windows import Display, Game

PICTURE = Path(__file__).resolve().parents[2] / "docs" / "pictures" / "lounge.jpg"


def photograph(game: Game) -> Image.Image:
    def let_pass(seconds: float) -> None:
        game.ask(f"for _ in range({round(seconds * 20)}): world.step(0.05)")

    # Time passes only when it is told to, so a slow machine catches the same moment.
    game.ask("import time; application.calculate_dt, time.dt, time.dt_unscaled = False, 0, 0.5")
    game.ask("mirror = next(entity for entity in scene.entities if type(entity).__name__ == 'Mirror')")
    game.place(0, 0)
    game.wait_until("all(map(mirror._model.faces.get, mirror._view.moods_shown))", seconds=180)
    game.click(*game.ask("mirror.locate('mood:happy')"))
    game.point(2, 2)
    game.ask("me.teleport((-0.3, 0, -0.9), 175); controller.yaw, controller.pitch, controller.distance = -1, 9, 3.3")
    game.ask("me.look_at((-0.25, 1.8, -4.1)); me.play('tilt_head', weight=0, hold=True)")
    let_pass(3.5)
    game.ask("me.play('wave')")
    let_pass(0.7)
    while game.ask("me.muscles['eyeBlinkLeft']") > 0.35:
        let_pass(0.1)
    return game.screenshot()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as config, Display() as display:
        settings = {"ALTIVERSE_CONFIG": config, "ALTIVERSE_GRAPHICS": "fine"}
        with Game(["altiverse", "play"], display, settings) as lounge:
            photograph(lounge).save(PICTURE, quality=85, optimize=True)
