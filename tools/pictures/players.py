"""Makes the pictures in players.md, by playing the lounge under Xvfb. Needs Xvfb and xdotool.

python -m tools.pictures.players
"""

import tempfile
from pathlib import Path

from PIL import Image

from tests.windows import Display, Game

PICTURES = Path(__file__).resolve().parents[2] / "docs" / "pictures"


def save(name: str, image: Image.Image) -> None:
    PICTURES.mkdir(exist_ok=True)
    fewer = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE)
    fewer.save(PICTURES / name, optimize=True)


def photograph(game: Game) -> None:
    def click(*names: str) -> None:
        for name in names:
            game.click(*game.ask(f"mirror.locate({name!r})"))

    def shot(beside: int = 0) -> Image.Image:
        game.point(2, 2)
        game.play_for(0.8)
        left, top, right, bottom = game.ask("mirror.rect")
        return game.screenshot().crop((left - beside - 4, top - 4, right + 4, bottom + 4))

    game.ask("mirror = next(entity for entity in scene.entities if type(entity).__name__ == 'Mirror')")
    game.ask("stage.speech_bubbles = stage.name_tags = False; me.personality.set('happy/bubble_over', 0)")
    game.place(0, 0)
    game.wait_until("all(map(mirror._model.faces.get, mirror._view.moods_shown))")
    click("mood:happy")
    express = shot()
    click("tab:character", "switch:happy/beam/grin")
    character = shot()
    click("tab:look", "view", "looks:kofi")
    pages = [express, character, shot()]
    sheet = Image.new("RGB", (sum(page.width for page in pages), express.height))
    for index, page in enumerate(pages):
        sheet.paste(page, (index * express.width, 0))
    save("mirror.png", sheet)

    click("view", "tab:effects")
    game.ask("me.induce('fear', 0.8, 20, source=next(item for item in world.items if item.kind == 'cursed_skull'))")
    game.ask("me.consent.set('flirty', 'ask'); me.induce('flirty', source=world.avatars[1])")
    effects = shot(beside=280)
    save("mirror-effects.png", effects.crop((0, 0, effects.width, 600)))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as config,
        Display() as display,
        Game(["altiverse", "play"], display, {"ALTIVERSE_CONFIG": config}) as lounge,
    ):
        photograph(lounge)
