"""Draws docs/pictures/village.jpg from the example game. It needs Xvfb: python -m tools.pictures.village"""

from PIL import Image

from tests.windows import ROOT, Display, Game

SCENE = """
application.paused = True
me.walk_to(COUNTER)
while lantern.holder is not me:
    world.step(0.1)
me.walk_to((1, 0, -4)).then(lambda _: me.walk_to((6, -2.3, -4), speed=1))
while me.y > -0.3:
    world.step(1 / 30)
walks = [((6, 0.9, -0.4), (0, 0, -0.4)), ((-8.5, 2.9, 4), (-7, 2.9, 3.9)), ((-1, 0, -1), (-2, 0, -9))]
for avatar, (start, end) in zip(strollers, walks):
    avatar.teleport(start)
    busy[avatar] = avatar.walk_to(end)
for _ in range(30):
    world.step(1 / 30)
controller.close()
for text in camera.ui.children:
    text.enabled = False
camera.position, camera.rotation, camera.fov = (6.2, 1.5, -10.2), (1.5, -27, 0), 76
"""

with (
    Display((2000, 1125)) as display,
    Game([ROOT / "examples" / "village" / "main.py"], display, {"ALTIVERSE_GRAPHICS": "fine"}) as game,
):
    game.ask(SCENE)
    picture = game.screenshot()
picture.resize((1200, 675), Image.Resampling.LANCZOS).save(ROOT / "docs" / "pictures" / "village.jpg", quality=85)
