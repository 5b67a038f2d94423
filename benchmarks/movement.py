"""Movement alone, beside Panda3D's Actor: steering, tracks, the gait, foot planting and their events.

Run `python benchmarks/movement.py [COUNT]`. Half of the crowd walks to random places through the other half.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from actor import actor_microseconds

from altiverse import World

STEP = 1 / 60


def crowd(count: int) -> World:
    world, random, side = World(seed=1, threads=1), np.random.default_rng(1), round(count**0.5)
    for index in range(count):
        world.spawn(f"avatar {index}", position=(index % side * 2, 0, index // side * 2), autonomous=False)
    for avatar in world.avatars[::2]:
        avatar.walk_to(random.uniform(0, 2 * side, 3) * (1, 0, 1))
    for _ in range(60):
        world.step(STEP)
    return world


def movement_microseconds(count: int = 1000, frames: int = 120) -> dict[str, float]:
    """Mean CPU time for one avatar in one frame, by stage."""
    world = crowd(count)
    locomotion, mover = world.body.locomotion, world.mind.mover
    spent: dict[str, float] = defaultdict(float)

    def timed(stage: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> None:
            start = time.process_time()
            call(*arguments)
            spent[stage] += time.process_time() - start

        return run

    for stage, owner, method in (
        ("steering and Moved", mover, "tick"),
        ("tracks", mover, "update"),
        ("tracks", world.roster.motion, "move"),
        ("rhythm and Footstep", world.store.clock, "run_timers"),
        ("stride", locomotion, "stride"),
        ("plant", locomotion, "plant"),
    ):
        setattr(owner, method, timed(stage, getattr(owner, method)))
    for _ in range(frames):
        world.step(STEP)
    return {stage: seconds * 1e6 / frames / count for stage, seconds in spent.items()}


if __name__ == "__main__":
    stages, actor = movement_microseconds(*map(int, sys.argv[1:2])), actor_microseconds()
    for name, microseconds in stages.items():
        print(f"{name:22}{microseconds:6.2f} µs")
    total = sum(stages.values())
    print(f"{'in all':22}{total:6.2f} µs an avatar; the Actor takes {actor:.1f} µs, {actor / total:.0f} times as long")
