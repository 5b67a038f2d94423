"""Three hundred people stroll in a square, until a cursed skull appears and fear passes from each to the next.

Click to put the skull somewhere else; the right mouse button orbits and the wheel zooms. A red disc marks the
frightened. `--picture F` draws four moments to a file, with no window.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

from altiverse import Avatar, World
from altiverse.actors import Arrive, Contagion, Crowd, Wander
from altiverse.engine import ItemPart, shape_mesh, solid

PLANTERS = [(-0.5, 0, 0.4), (0.5, 0, 0.4), (-0.5, 0, -0.4), (0.5, 0, -0.4)]  # in shares of the way to the edge


def gather(world: World, half: np.ndarray, count: int) -> list[Avatar]:
    """People who wander, each drawn back toward a favourite place. One in twelve is shy."""
    for planter in PLANTERS:
        world.obstacles.add_circle(half * planter, 0.9)
    random, people = np.random.default_rng(1), []
    while len(people) < count:
        x, _, z = random.uniform(-1, 1, 3) * half
        if world.obstacles.is_free((x, z), 0.4):
            people.append(world.spawn("Visitor", position=(x, 0, z)))
    for person in people[::12]:
        person.set_mood("shy", 0.8)
    homesick = Arrive(world.positions(people), within=2, weight=0.8)
    speed, run_speed, safe_distance = random.uniform((0.9, 2.4, 0.7 * half[0]), (1.4, 3.8, 1.4 * half[0]), (count, 3)).T
    Crowd(world, people, Wander(), homesick, speed=speed, run_speed=run_speed, safe_distance=safe_distance)
    Contagion(world, people, "fear", radius=2.2, keep=0.95, delay=0.8)
    return people


def curse(world: World, point: Any) -> None:
    """The skull's own trigger frightens the few who are near it. The rest is contagion."""
    for skull in world.items:
        world.remove(skull)
    world.add_item("cursed_skull", point)


def decorate(world: World, half: np.ndarray, people: list[Avatar], scene: Any) -> Callable[..., None]:
    """Draw the planters. The function returned marks the skull, and each of the frightened."""
    tub = ItemPart("cylinder", (1.8, 0.5, 1.8), (0, 0.25, 0), colour="#b9a98f")
    bush = solid(shape_mesh([tub, ItemPart("sphere", (1.6, 1.5, 1.6), (0, 0.9, 0), colour="#5a8a58")]))
    for planter in PLANTERS:
        bush.copy_to(scene).set_pos(*half * planter)
    disc = solid(shape_mesh([ItemPart("cylinder", (1.1, 0.01, 1.1), (0, 0.02, 0), colour="#e8452f", glow=0.8)]))
    discs = [disc.copy_to(scene) for _ in people]
    glow = solid(shape_mesh([ItemPart("torus", (1.8, 0.25, 1.8), colour="#7d2fd0", glow=0.8)]))

    def mark(*_: object) -> None:
        for node, place, fear in zip(discs, world.positions(people), world.mood_levels(people, "fear"), strict=True):
            node.set_pos_hpr_scale(*place, 0, 0, 0, *[max(fear**0.5, 1e-3)] * 3)
        for skull in world.items:
            glow.reparent_to(scene)
            glow.set_pos(*skull.position)

    return mark


def play(world: World, half: np.ndarray, count: int) -> None:
    from ursina import EditorCamera, Entity, Ursina, Vec3, camera, color, mouse, window

    from altiverse.engine import PlainText, Stage

    app = Ursina(title="Panic")
    window.color = color.hex("#d1deeb")
    floor = Entity(model="plane", scale=200, color=color.hex("#c9c3b6"), collider="box")
    floor.on_click = lambda: curse(world, (mouse.world_point.x, 0, mouse.world_point.z))
    PlainText("Click: move the skull", ink=(40, 40, 50), position=window.top_left + Vec3(0.02, -0.02, 0).xy)
    EditorCamera(rotation_x=35).target_z = camera.z = -4.5 * half[0]
    stage, people = Stage(world), gather(world, half, count)
    stage.after_step.append(decorate(world, half, people, stage.lit))
    world.every(4, lambda: world.items or curse(world, (0, 0, 0)))
    app.run()


def draw(world: World, half: np.ndarray, count: int, path: str) -> None:
    from altiverse.engine import Film
    from altiverse.engine.film import save
    from altiverse.engine.stills import sheet

    people, frames, labels = gather(world, half, count), [], []
    with Film(world, view="back", size=(480, 270), pitch=35, marks=False) as film:
        mark = decorate(world, half, people, film.scene)
        film.subject = (0, 1.6, 0), 1.5 * half[0]
        world.step(2)
        curse(world, (0, 0, 0))
        for seconds in (0.4, 1.0, 1.2, 2.4):
            for _ in range(round(seconds * 20)):
                world.step(0.05)
            mark()
            frames.append(film.frame())
            afraid = np.count_nonzero(world.mood_levels(people, "fear") > 0.2)
            labels.append(f"after {world.time - 2:.1f} s, {afraid} of {count} are afraid")
    print(*labels, sep="\n")
    save([sheet(frames, labels, 2).quantize(255)], path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", metavar="F", help="write a PNG instead of opening a window")
    parser.add_argument("--count", type=int, default=300, help="how many people")
    options = parser.parse_args()
    extent = np.array([0.9, 0, 0.7]) * max(options.count, 40) ** 0.5  # half the square, at one density for any count
    with World(seed=1) as square:
        draw(square, extent, options.count, options.picture) if options.picture else play(square, extent, options.count)
