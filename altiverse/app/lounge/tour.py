"""A short film of the lounge, for machines with no display."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from ursina import Vec3, application, camera

from altiverse.app.lounge.drawing import draw_lounge
from altiverse.app.lounge.game import aim_lens, open_app
from altiverse.app.lounge.plan import PLACES
from altiverse.avatar import Avatar
from altiverse.engine.film import save
from altiverse.engine.stage import Stage
from altiverse.events import Point
from altiverse.world import World

SIZE = (512, 288)
_FPS = 8
_OVERSAMPLING = 2


class Shot(NamedTuple):
    seconds: float
    begin: Callable[[Avatar], object]
    cameras: tuple[Point, Point]  # where the camera starts and ends
    subjects: tuple[Point, Point]  # and what it looks at


def _say_hello(me: Avatar) -> None:
    me.teleport(PLACES["entrance"].position, 165)
    me.set_mood("happy")
    me.look_at((0.1, 1.55, -3.0))
    me.play("wave")
    me.say("Hello! Come on in.")


def _meet_the_skull(me: Avatar) -> None:
    me.look_at(None)
    me.teleport((2.0, 0, -2.3), 115)
    me.walk_to((3.6, 0, -3.1))


SHOTS = (
    Shot(2.6, _say_hello, ((0.3, 1.55, -3.3), (0.0, 1.55, -2.7)), ((-0.2, 1.35, 0), (-0.2, 1.45, 0))),
    Shot(2.0, lambda me: None, ((-0.9, 1.6, -1.2), (-1.6, 1.55, -1.0)), ((-2.4, 1.4, 2), (-2.3, 1.4, 2))),
    Shot(2.0, lambda me: None, ((0.4, 1.5, 0.2), (1.2, 1.5, 0.9)), ((1.4, 1.2, 3.4), (3.2, 1.4, 3.4))),
    Shot(2.6, _meet_the_skull, ((4.6, 1.5, -1.0), (4.7, 1.45, -1.4)), ((3.2, 1.2, -3.0), (3.9, 1.2, -3.4))),
)


def write_tour(world: World, me: Avatar, path: Path) -> None:
    app = open_app((SIZE[0] * _OVERSAMPLING, SIZE[1] * _OVERSAMPLING), onscreen=False)
    stage = Stage(world)
    draw_lounge(stage)
    aim_lens()
    for _ in range(20):  # so that moods have set in
        world.step(0.1)
    save(list(_frames(app, me)), path, _FPS, steady=False)


def _frames(app: Any, me: Avatar) -> Iterator[Image.Image]:
    clock: Any = time  # Ursina keeps its frame time on this module
    application.calculate_dt, clock.dt = False, 1 / _FPS
    app.step()  # the shadow map is a frame late at first
    for shot in SHOTS:
        shot.begin(me)
        for along in np.linspace(0, 1, round(shot.seconds * _FPS)):
            camera.position = Vec3(*((1 - along, along) @ np.array(shot.cameras)))
            camera.lookAt(*((1 - along, along) @ np.array(shot.subjects)))
            app.step()
            yield screenshot().reduce(_OVERSAMPLING)


def screenshot() -> Image.Image:
    texture = application.base.win.get_screenshot()
    pixels = texture.get_ram_image_as("RGB").get_data()
    return Image.frombuffer("RGB", (texture.x_size, texture.y_size), pixels, "raw", "RGB", 0, -1)
