"""A game's own stages, bones and muscles."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse import AltiverseError, Replay, World
from altiverse.game_events import BonesSet, MusclesSet
from face.muscles import MUSCLES
from skeleton.core.humanoid import BONES
from tests.worlds import heard, run


def busy(world):
    ada = world.spawn("Ada", heading=40)
    ada.set_mood("sad")
    ada.play("wave", target=(2, 1, 1))
    ada.reach("left", (0.2, 0.7, 0.9))
    ada.look_at((3, 2, 1))
    return ada


def test_the_stages_are_those_of_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "layers.md").read_text("utf-8")
    table = page.partition("| stage |")[2].partition("\n\n")[0]
    assert re.findall(r"^\| `(\w+)`", table, re.MULTILINE) == World().pose_stages


def test_a_stage_between_every_two_leaves_the_pose_as_it_was():
    plain, parted, seen = World(seed=1), World(seed=1), []
    for name in (names := parted.pose_stages):
        parted.add_pose_stage(f"before {name}", lambda batch, name=name: seen.append(name), before=name)
        parted.add_pose_stage(f"after {name}", lambda batch: None, after=name)
    one, other = busy(plain), busy(parted)
    for _ in range(30):
        plain.step(0.05), parted.step(0.05)
        assert np.allclose([one.bone_position(b) for b in BONES], [other.bone_position(b) for b in BONES], atol=1e-4)
    assert seen == names * 30


@pytest.mark.parametrize(
    ("place", "on_target"), [({"before": "reach"}, True), ({"after": "reach"}, False), ({}, False)]
)
def test_later_stages_build_on_a_games_changes(place, on_target):
    world, target = World(), (0.2, 1.2, 0.35)
    ada = world.spawn("Ada", autonomous=False)
    ada.reach("right", target)
    world.add_pose_stage("twist", lambda batch: batch.turn("chest", (0, 25, 0)), **place)
    run(world, 2)
    assert (np.linalg.norm(np.subtract(ada.bone_position("rightHand"), target)) < 0.01) == on_target


def test_a_batch_says_who_and_where():
    world, found = World(), {}
    gone, ada, bob = (world.spawn(name, position=(x, 0, 1), heading=70 * x) for x, name in enumerate("abc"))
    world.remove(gone)

    def stage(batch):
        batch.rotations[batch.index(bob), batch.bone("spine")] = 0, 0, -2, 2
        found.update(avatars=batch.avatars, gone=batch.index(gone), heads=batch.positions[:, batch.bone("head")])

    world.add_pose_stage("look", stage)
    world.step(0.1)
    assert (found["avatars"], found["gone"]) == ([ada, bob], None)
    assert np.allclose(found["heads"], [ada.bone_position("head"), bob.bone_position("head")], atol=1e-5)
    assert bob.bone_position("head").y < ada.bone_position("head").y - 0.2


@pytest.mark.parametrize("fault", ["batch.rotations[:] = np.nan", "batch.rotations = 3", "world.remove(ada)", "1 / 0"])
def test_a_faulty_stage_is_reported_once_and_harms_nothing(fault, caplog):
    world = World()
    ada = world.spawn("Ada")
    world.add_pose_stage("bad", lambda batch: exec(fault, {"batch": batch, "np": np, "world": world, "ada": ada}))
    run(world, 0.3)
    assert caplog.text.count('the pose stage "bad" failed') == 1
    assert ada.bone_position("head").y > 1.3


def test_mistakes_are_named():
    world = World()
    ada = world.spawn("Ada")
    for message, call in {
        'did you mean "gaze"': lambda: world.add_pose_stage("a", print, after="gase"),
        "already": lambda: world.add_pose_stage("feet", print),
        "not both": lambda: world.add_pose_stage("a", print, "feet", "gaze"),
        "no pose stage": lambda: world.remove_pose_stage("feet"),
        'did you mean "head"': lambda: ada.set_bone_rotation("Head", (0, 0, 0)),
        "three angles or a quaternion": lambda: ada.set_bone_rotation("head", (0, 0, 0, 0)),
        "finite": lambda: ada.set_muscles({"jawOpen": np.nan}),
        "from 0 to 1, not 60": lambda: ada.set_muscles({"jawOpen": 60}),
        "52 weights": lambda: ada.set_muscles([0] * 51),
        'did you mean "jawOpen"': lambda: ada.set_muscles({"jawopen": 1}),
    }.items():
        with pytest.raises(AltiverseError, match=message):
            call()


def test_set_angles_turn_a_limb_as_they_would_an_entity():
    world = World()
    ada = world.spawn("Ada", autonomous=False)
    for bone in BONES:
        ada.set_bone_rotation(bone, (0, 0, 0))
    world.step(0.1)
    straight = np.subtract(ada.bone_position("rightLowerArm"), ada.bone_position("rightUpperArm"))
    ada.set_bone_rotation("rightUpperArm", (20, -50, 35))
    world.step(0.1)
    turn = Rotation.from_euler("zxy", (-35, 20, -50), degrees=True)
    arm = np.subtract(ada.bone_position("rightLowerArm"), ada.bone_position("rightUpperArm"))
    assert straight[0] > 0.2 and np.allclose(arm, turn.apply(straight), atol=1e-3)
    assert np.allclose(ada.bone_rotation("rightUpperArm"), turn.as_quat(), atol=1e-3)


def test_bones_are_one_event_and_let_go_without_a_trace():
    worlds = World(seed=1), World(seed=1)
    (ada, twin), events = (world.spawn("Ada") for world in worlds), heard(worlds[0], BonesSet)
    for rotation in ((40, 0, 0), (40, 0, 0), None):
        for bone in BONES:
            ada.set_bone_rotation(bone, rotation, 0.5)
        for world in worlds:
            run(world, 0.5)
        if rotation:
            assert Rotation.from_quat(ada.bone_rotation("leftToes")).magnitude() == pytest.approx(0.35, abs=0.03)
    assert len(events) == 2
    assert np.allclose([ada.bone_rotation(b) for b in BONES], [twin.bone_rotation(b) for b in BONES], atol=1e-5)


def test_set_muscles_rule_the_face_and_are_replayed(tmp_path):
    world = World(seed=1)
    ada, events, blinks = world.spawn("Ada"), heard(world, MusclesSet), []
    ada.set_mood("happy")
    with world.record(tmp_path / "take.rec"):
        for _ in range(160):
            ada.set_muscles(np.array([0.4 * (name == "jawOpen") for name in MUSCLES]))
            ada.set_bone_rotation("head", (0, 0, 0, 1))
            world.step(0.05)
            blinks.append(ada.muscles["eyeBlinkLeft"])
        assert (len(events), max(blinks)) == (1, 0)
        assert {name: round(weight, 2) for name, weight in ada.muscles.items() if weight} == {"jawOpen": 0.4}
        ada.set_muscles({"cheekPuff": 0.5})
        run(world, 1)
        assert ada.muscles["mouthSmileLeft"] > 0.1 and ada.muscles["cheekPuff"] > 0.2
    with Replay(tmp_path / "take.rec") as replay:
        replay.seek(7)
        shown = replay.world.find("Ada")
        assert (shown.muscles["jawOpen"], *shown.bone_rotation("head")) == pytest.approx((0.4, 0, 0, 0, 1), abs=1e-3)
