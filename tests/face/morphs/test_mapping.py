"""Faces of every convention."""

import dataclasses
import re

import numpy as np
import pytest

from altiverse.events import Expressed
from altiverse.models.loading import load_model
from altiverse.models.model import Appearance, Model, Preset
from face.lipsync.visemes import VISEMES
from face.morphs.mapping import map_face
from face.muscles import MUSCLES
from skeleton.core.humanoid import JAW, LEFT_EYE
from skeleton.core.rig import standard_rig


def model_of(names, presets=None, **fields):
    return Model("doll", "doll", standard_rig(), (), tuple(names), presets or {}, **fields)


def show(heads, model, *expressions, viseme=None):
    faces = heads(model=model)
    for name in expressions:
        faces.store.events.issue(0, Expressed(name))
    if viseme:
        faces.voice.say(0, "", cues=[(0, 3, viseme)])
    faces.step(2)
    return faces


@pytest.mark.parametrize(
    "respell",
    [
        str,
        str.lower,
        str.upper,
        lambda name: "blendShape1." + name[0].upper() + name[1:],
        lambda name: "Face_" + re.sub("([A-Z])", r"_\1", name).lower(),
        lambda name: "A01_" + re.sub("Right$", "_R", re.sub("Left$", "_L", name)),
        lambda name: "head" + name.lower(),
    ],
)
def test_arkit_morphs_are_found_however_they_are_spelt(respell):
    mapped = map_face([respell(name) for name in reversed(MUSCLES)])
    assert mapped.shown_by == {name: (respell(name),) for name in MUSCLES}
    assert mapped.warning("doll") is None


def test_arkit_morphs_take_the_muscles_as_they_are(heads):
    faces = show(heads, model_of([*MUSCLES, "mouthSmile", *(f"viseme_{v}" for v in VISEMES)]), "happy", viseme="oh")
    wanted = {name: weight for name, weight in zip(MUSCLES, faces.head.muscles(0), strict=True) if weight > 0.004}
    assert faces.morphs() == pytest.approx(wanted)
    assert sorted(faces.morphs(slots=4).values()) == pytest.approx(sorted(wanted.values())[-4:])


def test_without_mouth_close_the_jaw_shuts_instead(heads):
    faces = show(heads, model_of(name for name in MUSCLES if name != "mouthClose"), "surprised", viseme="PP")
    assert "jawOpen" not in faces.morphs()


def test_an_appearances_shapes_stay_on(heads):
    faces = show(heads, model_of(["nose", "jawOpen"], appearance=Appearance(shapes=((0, -0.5),))))
    assert faces.morphs() == {"nose": -0.5}
    faces.store.dress(0, Appearance())
    assert faces.morphs() == {}


@pytest.mark.parametrize("prefix", ["viseme_", "Head.VISEME", "vrc.v_"])
@pytest.mark.parametrize("viseme", ["PP", "SS", "E", "ou"])
def test_oculus_visemes(heads, prefix, viseme):
    weights = show(heads, model_of(prefix + name.upper() for name in VISEMES), viseme=viseme).morphs()
    assert list(weights) == [prefix + viseme.upper()] and min(weights.values()) > 0.9


def vrm(**happy):
    names = ["happy", "blink", "aa", "lookLeft"]
    presets = {name: Preset({index: 1.0}) for index, name in enumerate(names)}
    return model_of([f"m_{name}_x" for name in names], presets | {"happy": Preset({0: 1.0}, **happy)})


def test_vrm_overrides_blend_and_block(heads):
    plain = show(heads, vrm(), "smile", "eyes_closed", viseme="aa").morphs()
    ruled = show(heads, vrm(override_blink="blend", override_mouth="block"), "smile", "eyes_closed", viseme="aa")
    assert plain["m_blink_x"] == 1 and plain["m_aa_x"] > 0.8
    assert ruled.morphs().keys() == {"m_happy_x", "m_blink_x"}
    assert ruled.morphs()["m_blink_x"] == pytest.approx(1 - 0.84, abs=0.01)


def test_a_binary_expression_is_all_or_nothing(heads):
    model = vrm(binary=True, override_blink="blend")
    assert show(heads, model, "smile", "eyes_closed").morphs() == {"m_happy_x": 1}
    assert show(heads, model, "content", "eyes_closed").morphs() == {"m_blink_x": 1}


def test_a_vroid_face_keeps_smiling_with_its_eyes_while_its_lips_meet(heads):
    names = [f"Fcl_{part}_Joy" for part in ("ALL", "BRW", "EYE", "MTH")] + [f"Fcl_MTH_{v}" for v in "AIUEO"]
    weights = show(heads, model_of(names, {"happy": Preset({0: 1.0})}), "happy", viseme="PP").morphs()
    assert weights.keys() == {"Fcl_BRW_Joy", "Fcl_EYE_Joy"}


@pytest.mark.parametrize(("emotion", "morph"), [("angry", "browDownLeft"), ("sad", "mouthFrownLeft")])
def test_faint_makers_are_driven_further_and_others_are_not(heads, emotion, morph):
    plain = show(heads, model_of(MUSCLES), emotion).morphs()
    ready_player_me = show(heads, model_of([*MUSCLES, "mouthOpen", "mouthSmile"]), emotion).morphs()
    assert max(plain.values()) <= 1 < 1.3 < ready_player_me[morph]
    names = [f"Fcl_{part}_{name}" for part in ("ALL", "BRW", "EYE", "MTH") for name in ("Angry", "Sorrow")]
    vroid = show(heads, model_of(names, {"angry": Preset({0: 1.0}), "sad": Preset({1: 1.0})}), emotion).morphs()
    assert vroid["Fcl_BRW_Angry" if emotion == "angry" else "Fcl_BRW_Sorrow"] > 1.3


def test_godette_shows_what_she_can_and_warns_once_of_the_rest(heads, data, caplog):
    model = load_model(data / "avatars" / "vrm0_godette.vrm")
    heads(3, model=model)
    assert ["surprise" in record.message for record in caplog.records] == [True]
    assert show(heads, model, "angry").morphs()["angled_eyebrows"] > 0.9
    assert show(heads, model, viseme="aa").morphs()["ah"] > 0.9
    assert not show(heads, model, "happy", viseme="PP").morphs().keys() & {"ah", "ih", "uu", "ee", "oh"}
    wink = show(heads, model, "eyeBlinkLeft").morphs()
    assert wink["blink_left"] == 1 and "blink_right" not in wink
    assert show(heads, model, "angry", "eyes_closed").morphs()["blink_left"] == 1


def test_oculus_consonants_join_a_vrms_vowels(heads, data):
    model = load_model(data / "avatars" / "vrm0_100avatars_cool_loops.vrm")
    for viseme, ending in (("FF", "v_ff"), ("E", "v_ee")):
        assert [name.endswith(ending) for name in show(heads, model, viseme=viseme).morphs()] == [True]


def test_character_generator_names():
    names = [
        "AE_AA_h",
        "UW_U_h",
        "MPB_Up_h",
        "LsmileClose_h",
        "RsmileClose_h",
        "LeyeClose_h",
        "LLbrowUp_h",
        "LbrowUp_h",
    ]
    shown_by = map_face(["h_expressions." + name for name in names]).shown_by
    found = {what: names.index(sources[0].split(".")[1]) for what, sources in shown_by.items()}
    wanted = ["aa", "ou", "PP", "mouthSmileLeft", "mouthSmileRight", "eyeBlinkLeft", "browOuterUpLeft"]
    assert found == {what: index for index, what in enumerate(wanted)}


def test_with_no_morphs_the_jaw_and_eye_bones_turn(heads):
    faces = show(heads, model_of([], eye_range=10.0), "thinking", viseme="aa")
    rotations = faces.store.posture.arrays.rotations[0]
    assert 8 < np.degrees(2 * np.arcsin(rotations[JAW, 0])) < 20  # about +x, which lowers the chin
    assert np.degrees(2 * np.arcsin(rotations[LEFT_EYE, :2])) == pytest.approx([-10, 10], abs=0.2)


def test_a_face_with_nothing_says_so(heads, caplog):
    rig = dataclasses.replace(standard_rig(), present=np.arange(55) != JAW)
    assert show(heads, Model("statue", "statue", rig, ()), "happy", viseme="aa").morphs() == {}
    assert "statue" in caplog.text and "speech" in caplog.text
