"""`hold=True` repeats a cycle, and keeps any other clip on its last frame."""

import numpy as np
import pytest

from altiverse import World
from tests.worlds import run


@pytest.fixture
def world(data):
    world = World()
    world.load_clips(data / "avatars" / "quaternius_ual" / "AnimationLibrary_Godot_Standard.gltf")
    return world


def sway(world, avatar):
    """How far the head and a hand go in three seconds."""
    places = [(world.step(0.1), avatar.bone_position("head"), avatar.bone_position("leftHand"))[1:] for _ in range(30)]
    return np.ptp(places, axis=0).max()


@pytest.mark.parametrize(
    ("clip", "options", "still"),
    [
        ("Death01", {"hold": True}, True),
        ("Sitting_Enter", {"hold": True, "mirror": True, "speed": 2}, True),
        ("Roll_RM", {"hold": True, "root_motion": True}, True),
        ("Death01", {"loop": True}, False),
        ("Dance_Loop", {"hold": True}, False),
        ("Sprint_Loop", {"hold": True}, False),
    ],
)
def test_what_stays_and_what_repeats(world, clip, options, still):
    ada = world.spawn("Ada", autonomous=False)
    playing = ada.play(clip, **options)
    run(world, 3.5)
    distance = sway(world, ada)
    assert not playing.done and (distance < 0.01 if still else distance > 0.1)


def test_a_clip_can_be_held_once_it_plays_and_lets_go_when_stopped(world):
    ada = world.spawn("Ada", autonomous=False)
    death = ada.play("Death01")
    run(world, 1)
    assert death.hold()
    run(world, 2)
    assert sway(world, ada) < 0.01 and ada.bone_position("head").y < 0.5
    death.stop()
    run(world, 1)
    assert ada.bone_position("head").y > 1.3
