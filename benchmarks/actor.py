"""The yardstick: what Panda3D's Actor costs for three blended clips on 55 joints, and nothing else.

Run `python benchmarks/actor.py`.
"""

import functools
import math
import time
from collections.abc import Callable

import numpy as np
from direct.actor.Actor import Actor
from panda3d import core

ACTORS = 100
JOINTS = 55
CHAIN = 5  # joints in each limb that hangs from the root
FRAMES = 60
CLIPS = ("first", "second", "third")
BONE_LENGTH = 0.1


def _parent(joint: int) -> int:
    """An index into a list that starts with the skeleton's root group."""
    return joint if joint == 0 or joint % CHAIN != 1 else 1


def _skeleton() -> core.NodePath:
    character = core.Character("body")
    bundle = character.get_bundle(0)
    nodes = [core.PartGroup(bundle, "<skeleton>")]
    offset = core.Mat4.translate_mat(0, BONE_LENGTH, 0)
    for joint in range(JOINTS):
        nodes.append(core.CharacterJoint(character, bundle, nodes[_parent(joint)], f"joint{joint}", offset))
    bundle.sort_descendants()
    return core.NodePath(character)


def _swaying(random: np.random.Generator) -> core.NodePath:
    """A clip in which every joint swings about all three axes."""
    bundle = core.AnimBundle("body", 30, FRAMES)
    nodes = [core.AnimGroup(bundle, "<skeleton>")]
    swings = 15 * np.sin(np.arange(FRAMES) * math.tau / FRAMES + random.uniform(0, math.tau, (JOINTS, 3, 1)))
    for joint, (heading, pitch, roll) in enumerate(swings.tolist()):
        channel = core.AnimChannelMatrixXfmTable(nodes[_parent(joint)], f"joint{joint}")
        for table, values in {b"h": heading, b"p": pitch, b"r": roll, b"y": [BONE_LENGTH]}.items():
            channel.set_table(table, core.CPTA_float(core.PTA_float(values)))
        nodes.append(channel)
    bundle.sort_descendants()
    return core.NodePath(core.AnimBundleNode("body", bundle))


@functools.cache
def _actors() -> list[Actor]:
    random = np.random.default_rng(0)
    clips = {name: _swaying(random) for name in CLIPS}
    actors = [Actor(_skeleton(), clips) for _ in range(ACTORS)]
    for actor in actors:
        actor.set_blend(animBlend=True, frameBlend=True)
        for name in CLIPS:
            actor.pose(name, random.uniform(0, FRAMES))
            actor.loop(name, restart=False)
            actor.set_control_effect(name, random.uniform(0.3, 1))
    return actors


def actor_microseconds(repeats: int = 200) -> float:
    """CPU time for one Actor in one frame: the best of `repeats` frames of a hundred Actors."""
    clock = core.ClockObject.get_global_clock()
    mode = clock.get_mode()
    clock.set_mode(core.ClockObject.M_slave)
    bundles = [actor.get_part_bundle("modelRoot") for actor in _actors()]
    costs = []
    for _ in range(repeats):
        clock.set_frame_time(clock.get_frame_time() + 1 / 60)
        started = time.process_time()
        for bundle in bundles:
            bundle.force_update()
        costs.append(time.process_time() - started)
    clock.set_mode(mode)
    return min(costs) / ACTORS * 1e6


def in_turns(ours: Callable[[], float], turns: int) -> tuple[float, float]:
    """The means of Actor's microseconds and of what `ours` returns, taken in turns so that a slow spell slows both."""
    actor, own = np.mean([(actor_microseconds(repeats=3), ours()) for _ in range(turns)], axis=0).tolist()
    return actor, own


if __name__ == "__main__":
    print(f"{actor_microseconds():.0f} µs for each Actor in each frame")
