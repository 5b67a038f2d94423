"""An hour of world time with 200 avatars who come, go, change mood and have their content reloaded.

Exits with 1 if memory grows or anything stops being a number. Usage: python benchmarks/soak.py [MINUTES] [AVATARS]
"""

import gc
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

from altiverse import Avatar, World

GROWTH_ALLOWED = 0.02  # of the live objects, from the second quarter of the run to the last


def churn(world: World, chance: random.Random, count: int) -> None:
    """One second's comings, goings and calls."""

    def spot() -> tuple[float, float, float]:
        side = 3 * count**0.5
        return chance.uniform(0, side), 0, chance.uniform(0, side)

    def anyone() -> Avatar:
        return chance.choice(world.avatars)

    while len(world.avatars) <= count:
        world.spawn("Guest", position=spot(), personality=chance.choice([None, *world.library.personalities]))
    world.remove(anyone())
    world.add_item(chance.choice(["cursed_skull", "love_potion"]), spot())
    if len(world.items) > 6:
        world.remove(world.items[0])
    for _ in range(max(count // 50, 1)):
        mood, hold = chance.choice(list(world.library.moods)), chance.choice([None, 5])
        anyone().set_mood(mood, chance.random(), target=anyone(), hold=hold, mix=chance.random() < 0.3)
    anyone().induce("fear", chance.random(), hold=chance.choice([None, 3]), source=anyone(), set={"speed": 1.2})
    anyone().shake_off()
    anyone().walk_to(spot())
    anyone().look_at(chance.choice([None, anyone()]))
    anyone().chat(f"Hello number {chance.randrange(100)}")
    anyone().use(chance.choice(world.items))


def soak(minutes: float, count: int) -> list[int]:
    """The number of live Python allocations after each quarter of the run."""
    chance, seconds, sizes = random.Random(1), round(minutes * 60), []
    with tempfile.TemporaryDirectory() as pack, World(seed=1, content=[pack]) as world:
        (Path(pack) / "moods").mkdir()
        for second in range(1, seconds + 1):
            churn(world, chance, count)
            world.step(1)
            if second % (seconds // 40) == 0:
                states = ", ".join(f"extra{index}: {{}}" for index in range(chance.randrange(4)))
                (Path(pack) / "moods" / "happy.yaml").write_text(f"extends: happy\nstates: {{{states}}}\n")
                world.reload()
            if (
                not np.isfinite(world.store.posture.arrays.positions).all()
                or not np.isfinite(
                    [*world.positions(world.avatars).flat, *chance.choice(world.avatars).muscles.values()]
                ).all()
            ):
                raise ArithmeticError(f"not a number after {second} s")
            if second % (seconds // 4) == 0:
                gc.collect()
                sizes.append(sys.getallocatedblocks())
    return sizes


if __name__ == "__main__":
    sizes = soak(float(sys.argv[1]) if sys.argv[1:] else 60, int(sys.argv[2]) if sys.argv[2:] else 200)
    growth = sizes[-1] / sizes[1] - 1
    print(f"live allocations by quarter: {sizes}; growth over the second half: {growth:.2%}")
    sys.exit(growth > GROWTH_ALLOWED)
