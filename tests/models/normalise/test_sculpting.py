"""Faces that came with only vowels and a blink."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from altiverse import World
from altiverse.models.loading import load_model
from altiverse.models.model import Appearance, Preset
from altiverse.models.normalise.face_features import Face
from altiverse.models.normalise.sculpting import sculpted


def moved(model, *expressions):
    """How far each vertex is from rest."""
    world = World()
    ada = world.spawn("Ada", model=model, autonomous=False)
    for name in expressions:
        ada.express(name)
    world.step(1)
    slots = np.zeros((1, 48, 2), np.float32)
    world.body.head.write_morphs(np.array([ada.row]), model, slots)
    return Face(model).motion({int(index): weight for index, weight in slots[0] if weight})


@pytest.fixture(scope="module")
def default():
    world = World()
    return world.store.model_of(world.spawn("Ada").row)


def stripped(model, **more):
    """With its muscles' names hidden, and a VRM's few expressions."""
    presets = {"aa": ["jawOpen"], "ou": ["mouthPucker"], "blink": ["eyeBlinkLeft", "eyeBlinkRight"]} | more
    presets = {name: Preset(dict.fromkeys(map(model.morph_names.index, of), 1.0)) for name, of in presets.items()}
    names = tuple(f"m{index}" for index in range(len(model.morph_names)))
    return replace(model, morph_names=names, presets=presets, appearance=Appearance())


def test_sculpted_muscles_pull_the_way_that_drawn_ones_do(default):
    model, face = sculpted(stripped(default)), Face(default)
    for muscle in ("mouthSmileLeft", "mouthFrownRight", "browInnerUp", "browDownLeft", "eyeBlinkRight"):
        ours, drawn = moved(model, muscle).ravel(), face.motion({default.morph_names.index(muscle): 1}).ravel()
        assert ours @ drawn > 0.5 * np.linalg.norm(ours) * np.linalg.norm(drawn) > 0, muscle


def test_what_the_maker_drew_is_left_alone(default):
    assert sculpted(default) is default
    names = sculpted(stripped(default, happy=["mouthSmileLeft", "mouthSmileRight"])).morph_names
    assert "sculpted.mouthFrownLeft" in names and "sculpted.mouthSmileLeft" not in names


@pytest.mark.parametrize("file", ["vrm0_godette.vrm", "vrm0_100avatars_cool_loops.vrm"])
def test_a_cartoons_mouth_curves_up_and_down_and_its_blink_still_shuts(data, file):
    model = load_model(data / "avatars" / file)
    face = Face(model)
    mouth = np.linalg.norm(face.motion(model.presets["aa"].morphs), axis=1) > 1e-3
    across = face.points[mouth, 0] / face.points[mouth, 0].max()

    def curve(expression):
        return np.polyfit(across, (face.points + moved(model, expression))[mouth, 1], 2)[0]

    assert curve("smile") > 0.015 and curve("sad") < -0.01
    assert moved(model, "eyeWide", "eyeSquint", "eyes_closed") == pytest.approx(moved(model, "eyes_closed"), abs=1e-3)


def test_a_models_yaml_can_refuse_it(data, tmp_path):
    file = shutil.copy(data / "avatars" / "vrm0_100avatars_cool_loops.vrm", tmp_path / "loops.vrm")
    (tmp_path / "loops.yaml").write_text("sculpt: false")
    assert not any("sculpted" in name for name in load_model(file).morph_names)
