"""How hands lie on the body's own skinned mesh, with the `self_contact` stage and without, and what that stage costs.

A hand's figure is the median height of its surface above the nearest flesh: a hand that lies flat has 1 to 2 cm.
Give model files to measure them too.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from altiverse import Look, World
from tests.skins import TRUNK, hand, height, named, skin

HEAD = named("head", "jaw", "neck")
CASES = {
    "arms_crossed": ("left", TRUNK + named("rightUpperArm", "rightLowerArm")),
    "guarded": ("right", named("leftUpperArm", "leftLowerArm")),
    "hand_on_chest": ("right", TRUNK),
    "hands_on_hips": ("left", TRUNK + named("leftUpperLeg")),
    "facepalm": ("right", HEAD),
    "hands_to_cheeks": ("left", HEAD),
}
LOOKS = {
    "slim": Look(build=-1, frame=1, outfit="dress", hair="none"),
    "heavy": Look(build=1, frame=-1, outfit="suit", hair="none"),
}


def open_world(pack, settled):
    world = World(seed=1, content=pack)
    if not settled:
        world.body.pipeline.remove("self_contact")
    return world


def heights(world, **options):
    avatar = world.spawn("Ada", **options)
    for name, (side, bones) in CASES.items():
        playing = avatar.play(name, style=0) if name in world.library.gestures else None
        avatar.set_mood(None if playing else f"holds_{name}")
        for _ in range(12 if playing else 20):
            world.step(0.1)
        yield 100 * height(skin(world, avatar), hand(side), bones)
        if playing:
            playing.stop()
    world.remove(avatar)


def cost(pack):
    """With one in three folding their arms."""
    worlds, seconds = [open_world(pack, settled) for settled in (False, True)], np.zeros(2)
    for world in worlds:
        for index in range(300):
            avatar = world.spawn(str(index), position=(3 * (index % 20), 0, 3 * (index // 20)))
            avatar.set_mood(None if index % 3 else "holds_arms_crossed")
        world.step(2)
    for _ in range(150):
        for index, world in enumerate(worlds):
            began = time.process_time()
            world.step(1 / 60)
            seconds[index] += time.process_time() - began
    return seconds[1] / seconds[0]


def main():
    with tempfile.TemporaryDirectory() as pack:
        Path(pack, "moods").mkdir()
        for name in CASES.keys() & World().library.poses.keys():
            Path(pack, "moods", f"holds_{name}.yaml").write_text(f"do: {{pose: {name}}}")
        subjects = {name: {"look": look} for name, look in LOOKS.items()}
        subjects |= {Path(path).stem: {"model": path} for path in sys.argv[1:]}
        print(f"{'cm, without > with':22}", *(f"{name:>16}" for name in CASES))
        for name, options in subjects.items():
            both = zip(*(list(heights(open_world(pack, settled), **options)) for settled in (False, True)), strict=True)
            print(f"{name[:22]:22}", *(f"{before:9.1f} > {after:4.1f}" for before, after in both))
        print(f"a step of 300 avatars takes {cost(pack):.2f} times as long")


if __name__ == "__main__":
    main()
