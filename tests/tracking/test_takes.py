"""A performance becomes a gesture."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse import AltiverseError, GesturePlayed, World
from altiverse.tracking.takes import _degrees
from tests.tracking.senders import perform, vmc
from tests.worlds import heard


def turn(axis, degrees):
    return [math.sin(math.radians(degrees / 2)) * (each == axis) for each in "xyz"] + [
        math.cos(math.radians(degrees / 2))
    ]


@pytest.mark.parametrize("arm", [{}, {"LeftUpperArm": turn("z", -60)}], ids=["face", "face and body"])
def test_a_trimmed_take_plays_as_it_was_performed_and_a_mood_can_use_it(tmp_path, arm):
    with World() as world:
        ada = world.spawn("Ada", autonomous=False)
        tracker, before = ada.track("vmc", port=0), vmc({"tongueOut": 1, "eyeBlinkLeft": 0, "cheekPuff": 0})
        perform(world, tracker, [before] * 10)
        take = tracker.record()
        wink = vmc({"tongueOut": 0, "eyeBlinkLeft": 1, "cheekPuff": 0.8}, {"Head": [0.1, 0.25, 0.15, 0.95], **arm})
        perform(world, tracker, [before] * 30 + [wink] * 90)
        head, hand = (ada.bone_position(bone) for bone in ("leftEye", "leftHand"))
        with pytest.raises(AltiverseError, match="already"):
            take.save("Wave", tmp_path)
        name = take.save("Cheeky wink!", tmp_path, start=0.8)
        with pytest.raises(AltiverseError, match='"cheeky_wink" already'):
            take.save("Cheeky wink", tmp_path)
        assert (name, world.library.label("gestures", name)) == ("cheeky_wink", "Cheeky wink!")
        assert [each for each in world.library.listed("gestures") if "cheeky" in each] == [name]

        playing = ada.play(name)  # over the tracking, which goes on
        perform(world, tracker, [before] * 45)
        assert ada.muscles["cheekPuff"] == pytest.approx(0.8, abs=0.1) and ada.muscles["tongueOut"] < 0.05
        assert ada.muscles["eyeBlinkLeft"] > 0.9
        assert math.dist(ada.bone_position("leftEye"), head) < 0.03
        assert math.dist(ada.bone_position("leftHand"), hand) < 0.1
        perform(world, tracker, [before] * 120)
        assert playing.done and ada.muscles["tongueOut"] > 0.5

    (tmp_path / "moods").mkdir()
    (tmp_path / "moods" / "impish.yaml").write_text("states: {tease: {do: {gesture: cheeky_wink}}}")
    with World(content=tmp_path) as world:
        played = heard(world, GesturePlayed)
        world.spawn("Bob").set_mood("impish")
        world.step(2)
        assert any(event.gesture.startswith(name) for event in played)


def test_a_take_that_cannot_be_saved_is_kept(tmp_path):
    with World() as world:
        tracker = world.spawn("Ada").track("vmc", port=0)
        perform(world, tracker, [vmc({"jawOpen": 1})])
        take = tracker.record()
        perform(world, tracker, [vmc({"jawOpen": 1})] * 30)
        (tmp_path / "file").touch()
        for name, pack, start in (("gasp", "file", 0), ("?", "pack", 0), ("gasp", "pack", 5)):
            with pytest.raises(AltiverseError):
                take.save(name, tmp_path / pack, start)
        assert world.library.can_play(take.save("../Größe 驚き", tmp_path / "pack"))


@pytest.mark.parametrize("order", ["YXZ", "ZXY"])
def test_euler_angles_give_the_rotation_back(order):
    locked = Rotation.from_euler(order, [(30, 90, 10), (-70, -90, 40)], degrees=True)
    turns = Rotation.concatenate([Rotation.random(200, 1), locked])
    again = Rotation.from_euler(order, _degrees(turns.as_quat(), order), degrees=True)
    assert np.degrees((again * turns.inv()).magnitude()).max() < 0.01
