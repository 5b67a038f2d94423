"""The Stage's own work for 1,000 avatars beside World.step, and what culling and coarse meshes save in drawing.

python benchmarks/stage.py
"""

import os
import statistics
import time
from collections.abc import Callable

os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's software renderer then draws on this thread

from ursina import application, camera

from altiverse import World
from altiverse.app.lounge import PLACES, furnish, invite
from altiverse.app.lounge.drawing import draw_lounge
from altiverse.app.lounge.game import aim_lens, open_app
from altiverse.engine import PlayerController, Stage

MOODS = ("happy", "sad", "angry", "fear")


def milliseconds(work: Callable[[], object], repeats: int) -> float:
    """The median of the process's CPU time."""
    work()
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return statistics.median(times) * 1000


def crowd(count: int, columns: int) -> World:
    world = World(seed=1, threads=1)
    for index in range(count):
        place = ((index % columns - columns / 2) * 1.5, 0, index // columns * 1.5)
        avatar = world.spawn("Extra", position=place, heading=90)
        avatar.set_mood(MOODS[index % len(MOODS)])
        if index % 2:
            avatar.move((0.5, 0, 0))
    for _ in range(10):
        world.step(0.1)
    return world


def main() -> None:
    app = open_app((1280, 720), onscreen=False)
    application.calculate_dt, time.dt = False, 1 / 60  # type: ignore[attr-defined]
    print(app.win.gsg.driver_renderer)

    def draw() -> None:
        app.graphicsEngine.render_frame()
        app.win.get_screenshot()  # waits for the drawing to end

    aim_lens()
    camera.position, camera.rotation_x = (0, 20, -40), 20
    stage = Stage(crowd(1000, 32), detail=1)
    step = milliseconds(lambda: stage.world.step(1 / 60), 120)
    own = milliseconds(lambda: stage._draw(1 / 60), 120)
    in_turns = milliseconds(lambda: stage._frame(None), 120) - own
    print(f"{len(stage.renderer.drawn)} in view: World.step {step:.1f} ms, Stage {own:.1f} ms ({own / step:.2f} of it)")
    print(f"World.step while those under 45 pixels take turns to be posed: {in_turns:.1f} ms")
    stage.close()

    world, empty = crowd(200, 20), milliseconds(draw, 5)
    camera.position, camera.rotation_x = (0, 2, -3), 8
    for label, detail, cull in (("every avatar in full", 1000, False), ("culled", 1000, True), ("and coarse", 1, True)):
        stage = Stage(world, detail=detail)
        stage._frame(None)
        if not cull:
            stage.renderer.draw()
        print(f"drawing 200, {label}: {milliseconds(draw, 3) - empty:.0f} ms")
        stage.close()

    world = World(seed=1, threads=1)
    me = world.spawn("You", None, *PLACES["entrance"])
    furnish(world)
    invite(world)
    stage = Stage(world, name_tags=True)
    draw_lounge(stage)
    PlayerController(stage, me)
    aim_lens(right=0.735)

    def frame() -> None:
        app.step()
        app.win.get_screenshot()

    print(f"a frame of the lounge at 1280 by 720: {milliseconds(frame, 20) - empty:.0f} ms")


if __name__ == "__main__":
    main()
