"""Steering's cost for each agent as a swarm grows at one density, and what a Crowd adds to a World.

Run `python benchmarks/steering.py`. It exits 1 if an agent among 30,000 costs over 1.5 times one among 300.
"""

import sys
import time
from collections.abc import Callable

import numpy as np

from altiverse import World
from altiverse.actors import (
    Alignment,
    Arrive,
    AvoidObstacles,
    AvoidWalls,
    Behaviour,
    Cohesion,
    Crowd,
    Evade,
    Flee,
    FollowPath,
    Priority,
    Pursue,
    Seek,
    Separation,
    Sum,
    Swarm,
    Wander,
)

COUNTS = (300, 3_000, 30_000)
DENSITY = {False: 0.5, True: 0.15}  # to a square metre on the ground, and to a cubic one in flight
TARGET = 1.5


def scene(count: int, flying: bool) -> tuple[Swarm, Priority]:
    """All twelve behaviours at once, in random order in space, with an obstacle and a wall for every 50 agents."""
    random, things = np.random.default_rng(1), max(count // 50, 1)
    size = (count / DENSITY[flying]) ** (1 / (2 + flying)) * np.array([1, flying, 1])

    def scatter(many: int) -> np.ndarray:
        return random.random((many, 3)) * size

    swarm, starts = Swarm(scatter(count), random.normal(0, 0.7, (count, 3)), flying=flying), scatter(things)
    walls = np.stack([starts, starts + random.normal(0, 2, starts.shape)], axis=1)
    goals = [Seek(scatter(count)), Arrive(scatter(count)), Pursue(size / 2, (1, 0, 0)), FollowPath(scatter(8))]
    fears = [Flee(size / 3, within=5), Evade(size / 4, (0, 0, 1), within=5)]
    flock = [Separation(1.0), Alignment(2.5), Cohesion(2.5)]
    avoiding = [AvoidWalls(walls), AvoidObstacles(scatter(things), 0.8)]
    return swarm, Priority(*avoiding, Sum(*goals, *fears, *flock, Wander()))


def plain_flock(count: int, flying: bool) -> tuple[Swarm, Sum]:
    """Reynolds's three rules, with about ten neighbours each."""
    return scene(count, flying)[0], Sum(Separation(1.0, weight=2), Alignment(2.5), Cohesion(2.5))


def best(work: Callable[[], object], calls: int, repeats: int = 7) -> float:
    """Microseconds of CPU time for a call, in the best of several batches."""
    costs = []
    for _ in range(repeats):
        start = time.process_time()
        for _ in range(calls):
            work()
        costs.append((time.process_time() - start) / calls * 1e6)
    return min(costs)


def step_microseconds(swarm: Swarm, behaviour: Behaviour) -> float:
    """Steps are short, so that the density stays as it began."""
    return best(lambda: swarm.step(1e-3, behaviour), min(max(COUNTS[-1] // len(swarm) // 4, 1), 100))


def world_milliseconds(steered: bool) -> float:
    """For a second of a world of 300 avatars who walk, at 60 frames a second."""
    random = np.random.default_rng(1)
    with World(seed=1, threads=1) as world:
        people = [world.spawn("Walker", position=random.random(3) * (25, 0, 25)) for _ in range(300)]
        for person in people:
            person.move(random.normal(0, (0.9, 0, 0.9)))
        if steered:
            Crowd(world, people, Wander())
        return best(lambda: world.step(1 / 60), 60, repeats=4) * 60 / 1000


def main() -> int:
    worst = 0.0
    for flying in (False, True):
        costs = [step_microseconds(*scene(count, flying)) / count for count in COUNTS]
        listed = ", ".join(f"{cost:.2f} among {count:,}" for cost, count in zip(costs, COUNTS, strict=True))
        print(f"{'in flight' if flying else 'on the ground'}, µs an agent: {listed}; ratio {costs[-1] / costs[0]:.2f}")
        worst = max(worst, costs[-1] / costs[0])
        plain = step_microseconds(*plain_flock(3_000, flying)) / 3_000
        print(f"  a plain flock of 3,000: {plain:.2f} µs an agent")
    twelve, three = (step_microseconds(*make(2, False)) / 1000 for make in (scene, plain_flock))
    print(
        f"the fixed cost, as a step for two agents: {twelve:.2f} ms with twelve behaviours, {three:.2f} ms for a flock"
    )
    bare, steered = world_milliseconds(False), world_milliseconds(True)
    print(f"a second of 300 walking avatars: {bare:.0f} ms in straight lines, {steered:.0f} ms in a wandering Crowd")
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
