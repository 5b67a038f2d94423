"""A bare game with a Mirror, which notes all input that reaches it. Its argument is a content pack to watch."""

import sys

from panda3d.core import Point2, Point3, loadPrcFileData
from ursina import Entity, Ursina, camera, color, window

from altiverse import Event, World
from altiverse.engine import Stage
from ui_mirror import Mirror

loadPrcFileData("", "audio-library-name null")
app = Ursina(size=(1280, 720), borderless=False, fullscreen=False, vsync=False)
window.position = (0, 0)
window.editor_ui.enabled = camera.overlay.visible = False
camera.position = (0, 1.6, -9)
stage = Stage(World(seed=1, content=sys.argv[1], reload=True))
world = stage.world
heard, events = [], []
world.on(Event, events.append)
bob = world.spawn("<red> a < b 你好 \ud800", position=(-2.5, 0, 0), heading=180, autonomous=False)
chair = world.add_item("chair", position=(-1.4, 0, 0))
wall = Entity(model="quad", position=(0, 2.5, 3), scale=(2, 1), color=color.orange, eternal=True)
crate = Entity(model="cube", position=(3.2, 1.6, 0), scale=(3, 5, 0.1), collider="box", visible=False, eternal=True)
crate.on_click = lambda: heard.append("crate")
crate.input = lambda key: heard.append(f"entity {key}")
me = mirror = None


def input(key):
    heard.append(key)


def text_input(character):
    heard.append(f"text {character}")


def start(look=None, personality=None, **options):
    """A new avatar, with a new Mirror."""
    global me, mirror
    if mirror is not None:
        mirror.close()
        world.remove(me)
    me = world.spawn("Ada", heading=180, look=look or "ada", personality=personality)
    mirror = Mirror(stage, me, **options)
    world.step(0)
    del heard[:], events[:]


def played():
    kinds = (event for event in events if type(event).__name__ == "GesturePlayed" and event.avatar is me)
    return [event for event in kinds if not event.spontaneous]


def last(kind):
    return next(event for event in reversed(events) if type(event).__name__ == kind and event.avatar is me)


def pixel(point):
    """Where a point of the scene is in the window."""
    flat = Point2()
    app.cam.node().get_lens().project(app.cam.get_relative_point(app.render, Point3(*point)), flat)
    return (flat.x + 1) / 2 * app.win.size[0], (1 - flat.y) / 2 * app.win.size[1]


start()
app.run(info=False)
