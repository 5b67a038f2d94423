"""Reaches and gestures while something else has the body, and a gesture that comes to be held."""

import numpy as np
import pytest

from altiverse import GestureEnded, GesturePlayed, Marker, World
from altiverse.net.protocol.codec import decode, encode
from skeleton.core.humanoid import BONES
from tests.worlds import heard, run, write_pack


def at(avatar, *bones):
    return np.array([avatar.bone_position(bone) for bone in bones]).squeeze()


@pytest.mark.parametrize("model", [None, "godot_platformer_robot.glb", "vrm0_100avatars_cool_loops.vrm"])
@pytest.mark.parametrize("doing", ["stomp", "fist_pump", "looking away"])
def test_a_hand_stays_on_its_target_while_the_trunk_is_busy(request, model, doing):
    world, path = World(seed=1), model and request.getfixturevalue("data") / "avatars" / model
    # In arm's lengths from the right shoulder: near it, across the chest, behind it, and at full stretch.
    lines = np.array([(0.15, -0.1, 0.28), (0.3, 0.2, 0.2), (-0.55, 0.05, 0.45), (0.62, 0.15, -0.48), (0.7, 0.5, 0.45)])
    crowd = [world.spawn("Ada", path, (5 * index, 0, 0), autonomous=False) for index in range(len(lines))]
    run(world, 0.5)
    targets = []
    for avatar, line in zip(crowd, lines, strict=True):
        arm = at(avatar, "rightUpperArm", "rightLowerArm", "rightHand")
        targets.append(arm[0] + line * np.linalg.norm(np.diff(arm, axis=0), axis=1).sum())
        avatar.reach("right", targets[-1])
    run(world, 1.5)
    for avatar, line in zip(crowd, lines, strict=True):
        if doing == "looking away":
            avatar.look_at(np.add(avatar.position, (-3 * np.sign(line[0]), 1, -1)))
        else:
            avatar.play(doing)
    for _ in range(60):
        world.step(1 / 30)
        assert np.linalg.norm([at(avatar, "rightHand") for avatar in crowd] - np.array(targets), axis=1).max() < 0.01


@pytest.mark.parametrize("pose", ["arms_crossed", "hug_self", "hand_on_hip"])
@pytest.mark.parametrize("act", ["gesture", "reach"])
def test_folded_arms_unfold_when_one_is_taken_away(tmp_path, pose, act):
    world = World(seed=1, content=write_pack(tmp_path, moods__posing=f"do: {{pose: {pose}}}"))
    ada = world.spawn("Ada")
    ada.set_mood("posing")
    run(world, 3)
    posed, hips = at(ada, "leftHand"), at(ada, "hips")
    playing = ada.play("hand_on_heart", hold=True) if act == "gesture" else ada.reach("right", (0.2, 1.3, 0.4))
    run(world, 1.5)
    if pose == "hand_on_hip":  # that hand does not depend on the other
        assert at(ada, "leftHand") == pytest.approx(posed, abs=0.06)
    else:
        assert at(ada, "leftHand")[1] < hips[1] < posed[1] - 0.1
    playing.stop() if playing else ada.reach("right", None)
    run(world, 2)
    assert at(ada, "leftHand") == pytest.approx(posed, abs=0.03)


def perform(gesture, at_once, fps=30):
    world = World(seed=1)
    ada, seen = world.spawn("Ada", autonomous=False), []
    markers, endings = heard(world, Marker), heard(world, GestureEnded)
    playing = ada.play(gesture, hold=at_once)
    for frame in range(4 * fps):
        assert frame != 10 or playing.hold()
        world.step(1 / fps)
        seen.append(at(ada, *BONES))
    assert not playing.done
    return np.array(seen), [(event.gesture, round(event.time, 2)) for event in markers + endings]


@pytest.mark.parametrize("gesture", ["wave", "clap", "punch_right", "greet"])
def test_a_gesture_that_comes_to_be_held_carries_on_as_if_it_always_was(gesture):
    (late, its_events), (usual, events) = perform(gesture, False), perform(gesture, True)
    assert np.abs(late - usual).max() < 0.002 and its_events == events


def test_a_gesture_past_its_height_cannot_be_held():
    world = World(seed=1)
    playing = world.spawn("Ada").play("wave")
    run(world, 2)
    assert not playing.hold()
    run(world, 1)
    assert playing.status == "finished" and not playing.hold()


@pytest.mark.parametrize("missed_the_start", [False, True])
def test_another_body_performs_the_hold_from_its_events(missed_the_start):
    world = World(seed=1)
    ada, bob = (world.spawn(name, autonomous=False) for name in ("Ada", "Bob"))
    played = heard(world, GesturePlayed)

    def relay():
        event = decode(encode(played[-1]))
        event.time = world.time
        world.store.events.perform(bob.row, event)

    playing = ada.play("wave", style=0)  # the two have seeds of their own
    world.step(0)
    if not missed_the_start:
        relay()
    run(world, 0.4)
    playing.hold()
    world.step(0)
    relay()
    for _ in range(80):
        world.step(1 / 20)
        assert at(bob, "rightHand") == pytest.approx(at(ada, "rightHand"), abs=0.05)
    assert at(bob, "rightHand")[1] > 1.4
