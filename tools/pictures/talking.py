"""Draws docs/pictures/talking.jpg: the servant and the conversationalist, in one world and with no window."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image
from ursina import Vec3, application, camera

from altiverse import World
from altiverse.actors import Conversationalist, Scenery, Servant, load_chat_rules
from altiverse.app.lounge import furnish
from altiverse.app.lounge.drawing import draw_lounge
from altiverse.app.lounge.game import aim_lens, open_app
from altiverse.app.lounge.landmarks import LANDMARKS
from altiverse.app.lounge.tour import screenshot
from altiverse.engine import Stage
from altiverse.engine.stills import sheet

DOCS = Path(__file__).resolve().parents[2] / "docs"
app, world = open_app((900, 700), onscreen=False), World()
furnish(world)
draw_lounge(Stage(world, name_tags=True))
aim_lens(1.0)
clock: Any = time  # Ursina keeps its frame time on this module
application.calculate_dt, clock.dt = False, 0.0


def shoot(moment: Callable[[], object], eye: Vec3) -> Image.Image:
    while not moment():
        assert world.time < 120, "the moment never came"
        world.step(0.1)
    for _ in range(7):
        world.step(0.1)
    camera.position = eye
    camera.lookAt(-0.5, 1.4, 0.1)
    app.step()
    app.step()
    return screenshot().resize((600, 467), Image.Resampling.LANCZOS)


ada = world.spawn("Ada", heading=280)
james = world.spawn("James", position=(-3.6, 0, -1.6), heading=70, look="walter")
Servant(world, james, LANDMARKS)
ada.say("James, bring me the potion.")
fetched = shoot(lambda: ada.holding, Vec3(-1.9, 1.55, -1.6))
james.teleport((-3.6, 0, -1.6))

eliza = world.spawn("Eliza", position=(-3, 0, 0.6), heading=100, look="rosa")
rules = load_chat_rules(DOCS.parent / "examples" / "small_talk.yaml")
Conversationalist(world, eliza, rules, scenery=Scenery(world, LANDMARKS), approaches=lambda other: other is ada)
world.step(3)
ada.turn_to(eliza)
world.step(5)
ada.say("Are you a robot?")
chatting = shoot(lambda: "robot" in (eliza.speech or ""), Vec3(0.2, 1.55, -2.2))
sheet([fetched, chatting]).save(DOCS / "pictures" / "talking.jpg", quality=82, optimize=True)
