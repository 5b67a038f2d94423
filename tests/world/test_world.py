import gc
import logging
import math
import subprocess
import sys
from types import SimpleNamespace

import msgspec
import pytest

import altiverse
from altiverse import AltiverseError, Event, GesturePlayed, Left, LookedAt, World
from tests.worlds import heard, run, run_until


def performance(fps, seed=7):
    """Everything that happens in a busy half minute, with calls on whole and half seconds."""
    world = World(seed=seed)
    events = heard(world)
    ada, bob, cy = (world.spawn(name, position=(x, 0, 0)) for name, x in (("Ada", 0), ("Bob", 2), ("Cy", -2)))
    world.add_item("cursed_skull", position=(0, 0, 8))
    cup = world.add_item("cup", position=(-3, 0.8, 1))
    world.on(altiverse.Arrived, lambda event: event.avatar.play("bow"))
    calls = {
        0: lambda: (ada.set_mood("happy", 0.8, target=bob), bob.set_mood("angry", hold=6, decay=3), cy.pick_up(cup)),
        3: lambda: (ada.walk_to((0, 0, 6)), bob.say("Where are you going?"), bob.look_at(ada)),
        11: lambda: (bob.move((0.5, 0, 1)), ada.play("greet", target=bob)),
        17: lambda: (bob.jump(), cy.set_mood("flirty", target=ada), cy.walk_to(ada)),
        24: lambda: (bob.move((0, 0, 0)), ada.express("wink", hold=1)),
    }
    for half_second in range(60):
        calls.get(half_second, lambda: None)()
        run(world, 0.5, fps)
    return [(type(event).__name__, repr(msgspec.structs.astuple(event))) for event in events]


def test_the_same_seed_gives_the_same_events_at_any_frame_rate():
    slow = performance(30)
    assert {"StateChanged", "GesturePlayed", "Moved", "Footstep", "Induced", "Grabbed"} <= {kind for kind, _ in slow}
    assert performance(144) == slow
    assert performance(2) == slow
    assert performance(30, seed=8) != slow


def test_an_avatar_walks_waves_smiles_and_talks_at_once():
    world = World(seed=1)
    ada = world.spawn("Ada", autonomous=False)
    ada.move((0, 0, 1.4))
    ada.play("wave", loop=True)
    ada.express("smile")
    ada.say("Hello there, how are you all doing today?")
    run(world, 0.7)
    frames = []
    for _ in range(40):
        world.step(1 / 30)
        stride = ada.bone_position("leftFoot")[2] - ada.bone_position("rightFoot")[2]
        frames.append(
            (stride, ada.bone_position("rightHand")[1], ada.muscles["mouthSmileLeft"], ada.muscles["jawOpen"])
        )
    strides, hands, smiles, jaws = zip(*frames, strict=True)
    assert min(strides) < -0.4
    assert max(strides) > 0.4
    assert min(hands) > ada.bone_position("rightUpperArm")[1]
    assert min(smiles) > 0.2
    assert max(jaws) - min(jaws) > 0.15


def test_a_new_avatar_faces_forward_with_its_left_hand_at_minus_x():
    ada = World().spawn("Ada", position=(1, 0, 0))
    assert ada.bone_position("leftHand")[0] < 1 < ada.bone_position("rightHand")[0]
    assert ada.bone_position("leftToes")[2] > ada.bone_position("leftFoot")[2]


def test_handlers_can_be_removed_can_raise_and_can_change_the_world(caplog):
    world = World()
    ada = world.spawn("Ada", autonomous=False)
    everything, gone = heard(world), heard(world, Left)
    world.on(GesturePlayed, lambda event: world.step(1))
    world.on(GesturePlayed, lambda event: world.remove(event.avatar))
    playing = ada.play("wave")
    world.off(Event, everything.append)
    with caplog.at_level(logging.ERROR):
        world.step(0.1)
    assert (everything, [event.avatar for event in gone], world.avatars, playing.done) == ([], [ada], [], True)
    assert "inside a handler" in caplog.text
    with pytest.raises(AltiverseError, match="removed"):
        ada.play("wave")


def test_a_reused_row_starts_afresh_and_the_cast_grows():
    world = World()
    first = world.spawn("Ada")
    first.set_mood("angry")
    first.move((1, 0, 0))
    run(world, 1)
    world.remove(first)
    crowd = [world.spawn(f"{index}", position=(10 * index, 0, 0)) for index in range(20)]
    run(world, 1)
    assert [avatar.position[0] for avatar in crowd] == [10 * index for index in range(20)]
    assert {state.partition("/")[0] for avatar in crowd for state in avatar.states} == {"idle"}
    assert (world.find("7"), world.find("Ada")) == (crowd[7], None)


def test_an_entity_is_followed_and_a_vanished_target_ends_the_goal():
    world = World()
    ada, bob = world.spawn("Ada", autonomous=False), world.spawn("Bob", position=(5, 0, 0))
    looks, ball = heard(world, LookedAt), SimpleNamespace(world_position=(0.3, 1.2, 0.3))
    ada.reach("right", ball)
    ada.look_at(bob)
    run(world, 1)
    ball.world_position = (0.1, 1.4, 0.35)
    world.remove(bob)
    run(world, 1.5)
    assert math.dist(ada.bone_position("rightHand"), ball.world_position) < 0.01
    assert looks[-1].target is None
    walk = ada.walk_to(ball)
    ball.world_position = (3, 0, 3)
    run_until(world, lambda: walk.done)
    assert (walk.status, ada.position) == ("finished", pytest.approx((3, 0, 3), abs=0.1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world, ada: world.step(-1), "dt must be from 0"),
        (lambda world, ada: world.step(math.nan), "dt must be a finite number"),
        (lambda world, ada: world.spawn("Bob", position=(0, 1)), "three numbers"),
        (lambda world, ada: world.spawn("Bob", model="nowhere.vrm"), "nowhere.vrm"),
        (lambda world, ada: world.spawn("Bob", personality="reservd"), 'did you mean "reserved"'),
        (lambda world, ada: world.add_item("cursed_scull"), 'did you mean "cursed_skull"'),
        (lambda world, ada: ada.set_mood("happy", 2), "level must be from 0 to 1"),
        (lambda world, ada: ada.look_at(World().spawn("Bob")), "not in this world"),
        (lambda world, ada: ada.move((math.inf, 0, 0)), "finite"),
        (lambda world, ada: ada.say("a" * 1001), "1,000"),
        (lambda world, ada: World(space="haunted"), 'did you mean "haunted_house"'),
        (lambda world, ada: World(content=["nowhere"]), "no such file or folder"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(call, message):
    world = World()
    ada = world.spawn("Ada")
    with pytest.raises(AltiverseError, match=message):
        call(world, ada)
    world.step(0.1)
    assert (world.avatars, ada.moods, ada.position) == ([ada], {}, (0, 0, 0))


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False)


def test_a_world_never_imports_the_engine(tmp_path):
    code = "import sys; from altiverse import *; World().step(0); print({'ursina', 'panda3d'} & set(sys.modules))"
    assert python(code, tmp_path).stdout.strip() == "set()"


def test_a_games_own_face_module_is_named_but_its_content_folder_is_harmless(tmp_path):
    (tmp_path / "content").mkdir()
    assert python("import altiverse", tmp_path).returncode == 0
    (tmp_path / "face.py").touch()
    assert 'face.py hides the package "face"' in python("import altiverse", tmp_path).stderr


def test_a_name_of_the_wrong_kind_is_pointed_to_its_call():
    world = World()
    ada = world.spawn("Ada")
    with pytest.raises(AltiverseError, match=r'express\("smile"\)'):
        ada.play("smile")
    with pytest.raises(AltiverseError, match='did you mean "cursed_skull"'):
        world.add_item("skull")


def test_a_mood_can_be_assigned():
    world = World()
    ada = world.spawn("Ada")
    ada.mood = "happy"
    world.step(0.1)
    assert ada.mood == "happy" and ada.moods == {"happy": 1}


def test_a_full_garbage_collection_follows_a_crowd_and_not_a_trickle():
    def collects_after(count):
        for index in range(count):
            world.spawn("Extra", position=(index, 0, 0), autonomous=False)
        gc.collect()  # so that none is due by Python's own rule
        before = gc.get_stats()[2]["collections"]
        world.step(0)
        return gc.get_stats()[2]["collections"] > before

    world = World()
    assert [collects_after(count) for count in (200, 0, 5)] == [True, False, False]
