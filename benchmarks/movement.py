"""Movement and heads, beside Panda3D's Actor: steering, tracks, the gait, planting feet, cues and faces.

Run `python benchmarks/movement.py [COUNT]`. Half of the crowd walks to random places through the other half.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from actor import in_turns

from altiverse import World
from altiverse.body.pose.pipeline import PoseStage

STEP = 1 / 60


def crowd(count: int) -> World:
    world, random, side = World(seed=1, threads=1), np.random.default_rng(1), round(count**0.5)
    for index in range(count):
        world.spawn(f"avatar {index}", position=(index % side * 2, 0, index // side * 2))
    for avatar in world.avatars[::2]:
        avatar.walk_to(random.uniform(0, 2 * side, 3) * (1, 0, 1))
    for _ in range(60):
        world.step(STEP)
    return world


def movement_microseconds(count: int = 1000, turns: int = 8, frames: int = 15) -> tuple[float, dict[str, float]]:
    """Mean CPU time in one frame: for one Actor, and for one avatar by stage."""
    world = crowd(count)
    locomotion, mover, head = world.body.locomotion, world.mind.mover, world.body.head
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
        ("hidden cues", head, "attend"),
        ("face", head, "express"),
    ):
        setattr(owner, method, timed(stage, getattr(owner, method)))
    world.body.pipeline.remove("feet")
    world.body.pipeline.insert(PoseStage("feet", timed("plant", locomotion.plant)), "stoop", after=True)

    def turn() -> float:
        for _ in range(frames):
            world.step(STEP)
        return 0.0

    actor = in_turns(turn, turns)[0]
    return actor, {stage: seconds * 1e6 / turns / frames / count for stage, seconds in spent.items()}


if __name__ == "__main__":
    actor, stages = movement_microseconds(*map(int, sys.argv[1:2]))
    for name, microseconds in stages.items():
        print(f"{name:22}{microseconds:6.2f} µs")
    total = sum(stages.values())
    print(f"{'in all':22}{total:6.2f} µs an avatar; the Actor takes {actor:.1f} µs, {actor / total:.0f} times as long")
