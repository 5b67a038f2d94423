"""Posing alone, beside Panda3D's Actor: three masked layers, two IK chains, look-at and skinning matrices.

Run `python benchmarks/posing.py`. Breathing and self-avoidance are on too, as they always are.
"""

import time

import numpy as np
from actor import actor_microseconds

from altiverse import World

GESTURES = {"full_body": "dance", "upper_body": "explain", "head": "nod"}
STEP = 1 / 60


def crowd(count: int) -> World:
    """Everyone plays three gestures, out of step with the others, reaches with both hands and looks aside."""
    world, random = World(seed=1, threads=1), np.random.default_rng(1)
    for index in range(count):
        place = np.array([index % 32 * 2.0, 0, index // 32 * 2.0])
        avatar = world.spawn(f"avatar {index}", position=place, autonomous=False)
        for layer, gesture in GESTURES.items():
            avatar.play(gesture, layer=layer, loop=True, speed=random.uniform(0.7, 1.3), weight=random.uniform(0.3, 1))
        for hand, side in (("left", -0.2), ("right", 0.2)):
            avatar.reach(hand, place + random.normal((side, 1.25, 0.3), 0.06))
        avatar.look_at(place + random.normal((0, 1.5, 2), 0.6))
    for _ in range(15):
        world.step(0.1)
    return world


def beside_actor(count: int, turns: int = 5, repeats: int = 40) -> tuple[float, dict[str, float]]:
    """CPU microseconds for an Actor, and for an avatar by stage. They take turns, and each is given its best frame."""
    world = crowd(count)
    store, poser = world.store, world.body.poser
    rows, model = store.avatar_rows, store.models[0]
    palettes = np.zeros((count, model.joint_count, 3, 4), np.float32)
    store.attention.arrays.breath[:] = 0.5
    world.body.locomotion.stride(world.time, 0.0)
    beneath = store.posture.arrays.pose.copy()
    actor, costs = [], []
    for frame in range(turns * repeats):
        if frame % repeats == 0:
            actor.append(actor_microseconds(repeats=repeats))
        now = world.time + (frame + 1) * STEP
        store.posture.arrays.pose[:] = beneath
        marks = [time.process_time()]
        poser.blend(now, STEP)
        marks.append(time.process_time())
        poser.finish(now, STEP)
        marks.append(time.process_time())
        poser.write_palettes(rows, model, palettes)
        marks.append(time.process_time())
        costs.append(np.diff(marks) / count * 1e6)
    return min(actor), dict(zip(("blend", "finish", "skinning"), min(costs, key=sum).tolist(), strict=True))


def main() -> None:
    for count in (1000, 1):
        actor, stages = beside_actor(count)
        total = sum(stages.values())
        parts = ", ".join(f"{name} {cost:.2f}" for name, cost in stages.items())
        print(f"{count:5} posed: {total:.2f} µs each ({parts}): {actor / total:.1f} times Actor's {actor:.0f} µs")


if __name__ == "__main__":
    main()
