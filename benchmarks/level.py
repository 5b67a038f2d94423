"""A town of 2,000 colliders: taking it in, a frame in which nothing moves, and 200 walkers beside a bare plane.

python benchmarks/level.py
"""

import itertools
import statistics
import time
from collections.abc import Callable

import numpy as np
from ursina import Entity

from altiverse import Avatar, World
from altiverse.app.lounge.game import open_app
from altiverse.engine.colliders import Colliders

COLLIDERS, WALKERS, SIDE, STEP = 2000, 200, 160.0, 1 / 60


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def build_town() -> list[Entity]:
    """A hundred houses with a door each, and among them kerbs, crates and round boulders, turned any way."""
    random = np.random.default_rng(1)
    town = [Entity(model="cube", collider="box", position=(SIDE / 2, -0.5, SIDE / 2), scale=(SIDE + 20, 1, SIDE + 20))]
    walls = [(0, 3, 6, 0.2), (3, 0, 0.2, 6), (-3, 0, 0.2, 6), (-1.8, -3, 2.4, 0.2), (1.8, -3, 2.4, 0.2)]
    for east, north in itertools.product(np.arange(8, SIDE, 16), repeat=2):
        house = Entity(position=(east, 0, north), rotation_y=random.uniform(0, 360))
        town += [
            Entity(parent=house, model="cube", collider="box", position=(x, 1.5, z), scale=(wide, 3, deep))
            for x, z, wide, deep in walls
        ]
        town.append(Entity(parent=house, model="cube", collider="box", y=3.1, scale=(6.4, 0.2, 6.4)))
    while len(town) < COLLIDERS:
        shape, size = [("cube", (3, 0.3, 1)), ("cube", (0.8, 1.6, 0.8)), ("cube", (2, 2, 0.2)), ("sphere", (1.2,) * 3)][
            len(town) % 4
        ]
        x, z = random.uniform(0, SIDE, 2)
        collider = "box" if shape == "cube" else "sphere"
        town.append(
            Entity(model=shape, collider=collider, position=(x, 0, z), scale=size, rotation_y=random.uniform(0, 360))
        )
    return town


def populate(world: World) -> list[str]:
    """Walkers who go from one place to the next, up to 20 m away each way. The list fills with how their walks end."""
    random, outcomes = np.random.default_rng(2), []

    def wander(avatar: Avatar) -> None:
        def again(walk: object) -> None:
            outcomes.append(getattr(walk, "reason", "") or "arrived")
            idle.append(avatar)

        x, z = np.clip(np.array(avatar.position[::2]) + random.uniform(-20, 20, 2), 0, SIDE)
        avatar.walk_to((x, 0, z), within=1).then(again)

    def send_on() -> None:
        for _ in range(len(idle)):
            wander(idle.pop(0))

    places = random.uniform(0, SIDE, (WALKERS, 3)) * (1, 0, 1)
    idle = [world.spawn("Walker", position=place, autonomous=False) for place in places]
    world.every(0.1, send_on)
    return outcomes


def main() -> None:
    open_app((64, 48), onscreen=False)
    bare, furnished = World(seed=1, threads=1), World(seed=1, threads=1)
    outcomes = populate(bare), populate(furnished)
    town, colliders = build_town(), Colliders(furnished.store.level)
    print(f"taking in {len(town)} colliders: {seconds(colliders.update):.2f} s (target 1)")
    still = statistics.median(seconds(colliders.update) for _ in range(200))
    print(f"a frame in which nothing moves: {still * 1000:.3f} ms (target 0.3)")

    def nudge() -> None:
        town[-2].x += 0.01
        colliders.update()

    print(f"a frame in which one moves: {statistics.median(seconds(nudge) for _ in range(200)) * 1000:.3f} ms")
    plane = level = 0.0
    for _ in range(frames := round(30 / STEP)):  # in turns, so that both meet the same machine
        plane += seconds(lambda: bare.step(STEP))
        level += seconds(colliders.update) + seconds(lambda: furnished.step(STEP))
    print(
        f"{WALKERS} walkers: {level / frames * 1000:.2f} ms a frame, {level / plane:.2f} of a bare plane's (target 2)"
    )
    print("their walks:", {reason[:24]: outcomes[1].count(reason) for reason in sorted(set(outcomes[1]))})


if __name__ == "__main__":
    main()
