"""`World.step` beside Panda3D's Actor, in one run, on one thread, by CPU time."""

import gc
import statistics
import time
import tracemalloc

import numpy as np
from actor import actor_microseconds

from altiverse import World

MOODS = ("happy", "sad", "angry", "fear", "surprised", "disgusted", "bored", "tired", "flirty", "confident", "shy")
SPACING = 2.0  # metres, whatever the count
FRAME = 1 / 60


def crowd(count: int) -> World:
    """In mixed moods, half of them walking, all gazing."""
    world, chance, side = World(seed=1), np.random.default_rng(1), int(np.ceil(np.sqrt(count)))
    avatars = [world.spawn(f"{i}", position=(i % side * SPACING, 0, i // side * SPACING)) for i in range(count)]
    for index, avatar in enumerate(avatars):
        avatar.look_at(avatars[index - 1] if count > 1 else (1, 1.5, 3))
        if index % 2 == 0:
            angle = chance.uniform(0, 2 * np.pi)
            avatar.move((1.4 * np.sin(angle), 0, 1.4 * np.cos(angle)))
    # Players do not all pick their moods in the same frame.
    for batch in range(20):
        for index in range(batch, count, 20):
            avatars[index].set_mood(MOODS[index % len(MOODS)], chance.uniform(0.4, 1))
        world.step(0.25)
    return world


def frame_times(world: World, seconds: float) -> list[float]:
    """Microseconds, with the garbage collector's."""
    marks = [time.thread_time()]
    for _ in range(round(seconds / FRAME)):
        world.step(FRAME)
        marks.append(time.thread_time())
    return (np.diff(marks) * 1e6).tolist()


def bytes_per_avatar(count: int) -> float:
    gc.collect()
    tracemalloc.start()
    world = crowd(count)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return used / len(world.avatars)


def main() -> None:
    actor = actor_microseconds()
    print(f"Actor, three clips: {actor:.0f} µs each")
    one = statistics.mean(frame_times(crowd(1), 20))
    print(f"a world of one: {one:.0f} µs, the cost of {one / actor:.1f} Actors (target: at most 3)")
    frames = frame_times(crowd(1000), 60)
    each = statistics.mean(frames) / 1000
    print(f"1,000 avatars: {each:.2f} µs each, {actor / each:.1f} times as fast as Actor (target: 12)")
    print(f"the worst frame in a minute: {max(frames) / statistics.median(frames):.1f} times the median (target: 3)")
    many = statistics.mean(frame_times(crowd(10_000), 3)) / 10_000
    print(f"10,000 avatars: {many:.2f} µs each, {many / each:.2f} times the cost at 1,000 (target: 1.5)")
    print(f"memory at 10,000: {bytes_per_avatar(10_000) / 1000:.1f} KB each (target: 50)")


if __name__ == "__main__":
    main()
