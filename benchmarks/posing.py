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


def posing_microseconds(count: int = 1000, repeats: int = 200) -> dict[str, float]:
    """CPU time for one avatar in one frame, by stage: that of the best of `repeats` frames, as for the Actor."""
    world = crowd(count)
    store, poser = world.store, world.body.poser
    rows, model = store.avatar_rows, store.models[0]
    palettes = np.zeros((count, model.joint_count, 3, 4), np.float32)
    store.attention.arrays.breath[:] = 0.5
    world.body.locomotion.stride(world.time, 0.0)
    beneath = store.posture.arrays.pose.copy()
    costs = []
    for frame in range(1, repeats + 1):
        now = world.time + frame * STEP
        store.posture.arrays.pose[:] = beneath
        marks = [time.process_time()]
        poser.blend(now, STEP)
        marks.append(time.process_time())
        poser.finish(now, STEP)
        marks.append(time.process_time())
        poser.write_palettes(rows, model, palettes)
        marks.append(time.process_time())
        costs.append(np.diff(marks) / count * 1e6)
    return dict(zip(("blend", "finish", "skinning"), min(costs, key=sum).tolist(), strict=True))


def main() -> None:
    actor = actor_microseconds()
    print(f"Actor: {actor:.1f} µs each")
    for count in (1000, 1):
        stages = posing_microseconds(count)
        total = sum(stages.values())
        parts = ", ".join(f"{name} {cost:.2f}" for name, cost in stages.items())
        print(f"{count:5} posed: {total:.2f} µs each ({parts}): {actor / total:.1f} times as fast as Actor")


if __name__ == "__main__":
    main()
