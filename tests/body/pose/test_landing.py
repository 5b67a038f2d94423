import numpy as np
import pytest

from altiverse import Look, World
from tests.skins import TRUNK, hand, height, named, skin
from tests.worlds import run

SLIM, HEAVY = Look(build=-1, frame=1, outfit="dress", hair="none"), Look(build=1, frame=-1, outfit="suit", hair="none")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    pack = tmp_path_factory.mktemp("pack")
    (pack / "moods").mkdir()
    (pack / "moods" / "akimbo.yaml").write_text("do: {pose: hands_on_hips}")
    (pack / "gestures").mkdir()
    keys = "keys: [{time: 0.5, right: {at: heart, move: {forward: 6}, shape: flat}}, {time: 2}]"
    (pack / "gestures" / "hover.yaml").write_text(keys)
    with World(seed=1, content=pack) as world:
        yield world


@pytest.fixture
def ada(world):
    yield (ada := world.spawn("Ada"))
    world.remove(ada)


def test_a_held_hand_lies_on_each_look_in_turn(world, ada):
    ada.set_mood("akimbo")
    for look in (SLIM, HEAVY):
        ada.look = look
        run(world, 2, fps=10)
        assert 0.005 < height(skin(world, ada), hand("left"), TRUNK + named("leftUpperLeg")) < 0.03


def test_hands_land_on_a_loaded_models_cheeks(world, data):
    man = world.spawn("Man", data / "avatars" / "valid_black_m_2_busi_meshopt.glb", position=(9, 0, 0))
    man.play("hands_to_cheeks", style=0)
    run(world, 1.2, fps=10)
    assert -0.005 < height(skin(world, man), hand("left"), named("head", "jaw", "neck")) < 0.025


def test_a_hand_that_is_moved_off_its_landmark_hovers(world, ada):
    ada.look = SLIM
    ada.play("hover", style=0)
    run(world, 1.5, fps=10)
    assert height(skin(world, ada), hand("right"), TRUNK) > 0.05


def test_a_hand_lands_with_no_jolt(world, ada):
    ada.look, path = SLIM, []
    ada.play("cry", style=0)
    for _ in range(90):
        world.step(1 / 60)
        path.append(ada.bone_position("rightHand"))
    assert np.linalg.norm(np.diff(path, 2, axis=0), axis=1).max() < 0.01
