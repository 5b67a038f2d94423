"""A mood's poses and gestures suit what the body is doing."""

import numpy as np
import pytest

from altiverse import GesturePlayed, World
from tests.worlds import heard


def cast(world, moods):
    avatars = [world.spawn("Ada", position=(20 * i, 0, 0), look={}) for i in range(len(moods))]
    for avatar, mood in zip(avatars, moods, strict=True):
        avatar.set_mood(mood)
    return avatars


def test_seated_hands_stay_in_front_of_the_back_of_the_chair():
    world, moods = World(seed=1), ["shy", "curious", "confident", "angry", "tired", "flirty", "happy"]
    avatars = cast(world, moods)
    for avatar in avatars:
        avatar.sit(height=0.45, instant=True)
        avatar.play("tilt_head", weight=0, hold=True)  # keeps the mood's gestures out of it
    for _ in range(30):
        world.step(2)
        for mood, avatar in zip(moods, avatars, strict=True):
            for hand in map(avatar.bone_position, ("leftHand", "rightHand")):
                assert hand.z > avatar.bone_position("hips").z - 0.1 or hand.y > avatar.bone_position("chest").y, mood


def test_sitting_is_sensed_until_it_stands_and_after_a_restore(tmp_path):
    world, later = World(), World()
    (ada,) = cast(world, ["angry"])
    ada.sit(height=0.45)
    world.step(4)
    assert ada.states["angry/stance/sit_tight"] > 0.9
    world.save(tmp_path / "game")
    later.restore(tmp_path / "game")
    ada.get_up()
    world.step(4)
    later.step(4)
    assert ada.states.get("angry/stance/sit_tight", 0) < 0.1
    assert later.find("Ada").states["angry/stance/sit_tight"] > 0.9


@pytest.mark.parametrize("way", [-1, 1])
def test_the_hands_push_off_the_floor_in_any_mood(way):
    world = World(seed=3)
    avatars = cast(world, ["idle", "confident", "bored", "surprised"])
    for avatar in avatars:
        avatar.fall((0, 0, way))
    world.step(4)
    for avatar in avatars:
        avatar.get_up()
    for _ in range(14):
        world.step(0.1)
        calm, *others = (avatar.bone_position("leftHand").y for avatar in avatars)
        assert others == pytest.approx([calm] * 3, abs=0.06)


def test_a_mood_begins_no_gesture_on_the_way_to_a_hug():
    world = World(seed=2)
    played, leads = heard(world, GesturePlayed), cast(world, ["happy"] * 4)
    hugs = [ada.hug(world.spawn("Bob", position=(ada.x, 0, 14), autonomous=False)) for ada in leads]
    world.step(7)
    assert not any(hug.done for hug in hugs)
    assert not [event.gesture for event in played if event.spontaneous]


@pytest.mark.parametrize("gesture", ["cry", "hide_face", "hands_to_cheeks"])
def test_forearms_do_not_cross_in_a_mood_that_draws_the_elbows_in(gesture):
    world = World(seed=3)
    avatars = cast(world, ["sad", "shy", "fear", "tired"])
    world.step(2)
    for avatar in avatars:
        avatar.play(gesture)
    for _ in range(30):
        world.step(0.1)
        for avatar in avatars:
            elbows = avatar.bone_position("leftLowerArm"), avatar.bone_position("rightLowerArm")
            assert np.linalg.norm(np.subtract(*elbows)) > 0.08
