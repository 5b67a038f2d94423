"""A frame of 10,000 avatars under a Stage, drawing aside, and what culling and coarse meshes save in drawing.

python benchmarks/stage.py [stage] [drawing]
"""

import functools
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's software renderer then draws on this thread

import world as world_benchmark
from actor import in_turns
from ursina import application, camera

from altiverse import World
from altiverse.app.lounge import PLACES, furnish, invite
from altiverse.app.lounge.drawing import draw_lounge
from altiverse.app.lounge.game import aim_lens, open_app
from altiverse.engine import PlayerController, Stage

MOODS = ("happy", "sad", "angry", "fear")


@functools.cache
def window() -> Any:
    app = open_app((1280, 720), onscreen=False)
    application.calculate_dt, time.dt = False, 1 / 60  # type: ignore[attr-defined]
    print(app.win.gsg.driver_renderer)
    return app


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


def ten_thousand(count: int = 10_000, turns: int = 8) -> None:
    """The crowd of benchmarks/world.py, around a player whose camera turns once in eight seconds."""
    window()
    world = world_benchmark.crowd(count)
    middle = count**0.5 * world_benchmark.SPACING / 2
    me = world.spawn("You", position=(middle + 1, 0, middle + 1))
    stage = Stage(world, name_tags=True, detail=1)
    controller, step = PlayerController(stage, me), world.step
    aim_lens()
    camera.perspective_lens.set_far(1000)
    frames: list[float] = []
    steps: list[float] = []

    def timed_step(dt: float) -> None:
        began = time.thread_time()
        step(dt)
        steps.append(1000 * (time.thread_time() - began))

    def take_turn() -> float:
        for _ in range(30):
            controller.yaw += 0.75
            began = time.thread_time()
            stage._frame(None)
            frames.append(1000 * (time.thread_time() - began))
        return statistics.mean(frames[-30:])

    world.step = timed_step  # type: ignore[method-assign]
    take_turn()
    del frames[:], steps[:]
    actor, frame = in_turns(take_turn, turns)
    print(f"{count:,} avatars under a Stage, {len(stage.renderer.drawn):,} in view: {frame:.1f} ms a frame")
    print(f"  World.step {statistics.mean(steps):.1f} ms, the Stage {frame - statistics.mean(steps):.1f} ms")
    print(f"  the cost of {frame * 1000 / actor:.0f} Actors at {actor:.0f} µs")
    print(f"  the worst frame: {max(frames) / statistics.median(frames):.1f} times the median")
    stage.close()
    world.close()


def drawing() -> None:
    app = window()

    def draw() -> None:
        app.graphicsEngine.render_frame()
        app.win.get_screenshot()  # waits for the drawing to end

    aim_lens()
    world, empty = crowd(200, 20), milliseconds(draw, 5)
    camera.position, camera.rotation = (0, 2, -3), (8, 0, 0)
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


ROWS: dict[str, Callable[[], None]] = {"stage": ten_thousand, "drawing": drawing}

if __name__ == "__main__":
    for row in sys.argv[1:] or ROWS:
        ROWS[row]()
