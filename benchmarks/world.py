"""`World.step` beside Panda3D's Actor, in one run, on one thread, by CPU time.

python benchmarks/world.py [one] [thousand] [ten-thousand] [threads] [memory] [--seconds 10]
"""

import argparse
import gc
import statistics
import time
import tracemalloc
from collections.abc import Iterable

import numpy as np
from actor import in_turns

from altiverse import World

MOODS = ("happy", "sad", "angry", "fear", "surprised", "disgusted", "bored", "tired", "flirty", "confident", "shy")
SPACING = 2.0  # metres, whatever the count
FRAME = 1 / 60


def crowd(count: int) -> World:
    """In mixed moods, half of them walking, all gazing."""
    world, chance, side = World(seed=1, threads=1), np.random.default_rng(1), int(np.ceil(np.sqrt(count)))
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


def beside_actor(count: int, seconds: float, turn: float) -> tuple[float, float, list[float]]:
    """Microseconds for an Actor and for an avatar, and those of each frame. A `turn` is in the world's seconds."""
    world, frames = crowd(count), []

    def take_turn() -> float:
        frames.extend(times := frame_times(world, turn))
        return statistics.mean(times) / count

    return *in_turns(take_turn, max(round(seconds / turn), 1)), frames


def one(seconds: float = 60) -> None:
    actor, ours, _ = beside_actor(1, seconds, 4)
    print(f"a world of one: {ours:.0f} µs, the cost of {ours / actor:.2f} Actors at {actor:.0f} µs")


def many(count: int, seconds: float, turn: float) -> None:
    actor, ours, frames = beside_actor(count, seconds, turn)
    print(f"{count:,} avatars: {ours:.2f} µs each, {actor / ours:.1f} times as fast as Actor at {actor:.0f} µs")
    print(f"  the worst frame in {seconds:g} s: {max(frames) / statistics.median(frames):.1f} times the median")


def two_threads(count: int, seconds: float, turn: float) -> None:
    """By the clock on the wall, so it needs two idle cores."""
    world, spent = crowd(count), {1: 0.0, 2: 0.0}
    for index in range(2 * max(round(seconds / turn), 1)):
        world.threads, began = 1 + index % 2, time.perf_counter()
        frame_times(world, turn)
        spent[1 + index % 2] += time.perf_counter() - began
    world.close()
    print(f"{count:,} avatars on two threads: {spent[1] / spent[2]:.2f} times as fast as on one")


def threads(seconds: float = 20) -> None:
    for count in (200, 1000, 10_000):
        two_threads(count, seconds * min(1000 / count, 1), 0.1)


def memory(count: int = 10_000) -> None:
    crowd(1)  # what all worlds share is not counted
    gc.collect()
    tracemalloc.start()
    world = crowd(count)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    print(f"memory at {count:,}: {used / len(world.avatars) / 1000:.1f} kB each")


ROWS = {
    "one": one,
    "thousand": lambda seconds=60: many(1000, seconds, 0.5),
    "ten-thousand": lambda seconds=5: many(10_000, seconds, 0.1),
    "threads": threads,
    "memory": lambda seconds=0: memory(),
}


def main(rows: Iterable[str] = ROWS, seconds: float | None = None) -> None:
    for row in rows:
        ROWS[row](seconds) if seconds else ROWS[row]()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="row", help=", ".join(ROWS))
    parser.add_argument("--seconds", type=float, help="of the world's time, for each row")
    asked = parser.parse_args()
    main(asked.rows or ROWS, asked.seconds)
