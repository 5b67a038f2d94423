"""Any expression, any viseme: the face stays possible, and the closures close."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from altiverse import World
from altiverse.events import Expressed
from altiverse.figure.default import default_model
from altiverse.figure.skin import margins
from face.lipsync.visemes import VISEMES
from face.muscles import MUSCLE, MUSCLES, FaceError, muscle_indices, muscle_vector

PARTING = [index for name in ("mouthUpperUp", "mouthLowerDown", "mouthFunnel") for index in muscle_indices(name)]
any_face = st.lists(st.floats(0, 3), min_size=52, max_size=52)


def skin_of(faces, row, primitive=0):
    skin = faces.model.primitives[primitive]
    points = skin.positions.copy()
    for name, weight in faces.morphs(row, slots=48).items():
        if morph := skin.morphs.get(faces.model.morph_names.index(name)):
            points[morph.vertices] += weight * morph.offsets
    return points


def opening(points, pairs):
    """Millimetres from each lower vertex up to its partner."""
    return 1000 * (points[pairs[:, 0], 1] - points[pairs[:, 1], 1])


def every_expression(heads, library, **options):
    faces = heads(len(library.expressions), **options)
    for row, name in enumerate(library.expressions):
        faces.store.events.issue(row, Expressed(name))
    faces.step(1)
    return faces


def test_the_muscles_are_arkits(data):
    assert list(MUSCLES) == (data / "reference" / "arkit52.txt").read_text().split()


def test_a_name_without_a_side_means_both():
    assert muscle_vector({"browDownLeft": 0.25, "browDown": 1})[:3].tolist() == [0.25, 1, 0]
    assert muscle_indices("jaw") == muscle_indices("mouth") == ()
    with pytest.raises(FaceError, match="grimace"):
        muscle_vector({"grimace": 1})


def test_the_expressions_are_many_and_distinct(library):
    assert len(library.expressions) >= 24
    for a, b in itertools.combinations(library.expressions, 2):
        assert np.abs(library.muscles(a) - library.muscles(b)).sum() > 1, (a, b)


@settings(max_examples=60)
@given(any_face, st.sampled_from(VISEMES), st.sampled_from(VISEMES), st.floats(0.005, 0.12), st.floats(0, 1 / 30))
def test_the_lips_meet_in_some_frame_of_even_the_shortest_p(heads, mood, before, after, length, phase):
    faces = heads()
    faces.store.intent.arrays.face[0] = mood
    faces.voice.say(0, "", cues=[(0, 0.2, before), (0.2, 0.2 + length, "PP"), (0.2 + length, 0.5, after)])
    faces.step(phase)
    frames = faces.record(0.5, lambda: faces.head.muscles(0), rate=30)
    gaps = frames[:, MUSCLE["jawOpen"]] - frames[:, MUSCLE["mouthClose"]]
    assert frames.min() >= 0 and frames.max() <= 1 and gaps.min() >= -1e-6
    assert (gaps + frames[:, PARTING].sum(1)).min() < 1e-5


@settings(max_examples=40)
@given(any_face, st.sampled_from(VISEMES))
def test_the_lower_lip_meets_the_teeth_on_f(heads, mood, neighbour):
    faces = heads()
    faces.store.intent.arrays.face[0] = mood
    faces.voice.say(0, "", cues=[(0, 0.2, neighbour), (0.2, 0.28, "FF"), (0.28, 0.5, neighbour)])
    faces.step(0.24)
    assert faces.muscle("mouthRollLower") > 0.7
    assert faces.gap() < 0.15 and faces.muscle("mouthLowerDownLeft") == 0


@pytest.mark.parametrize("viseme", VISEMES[1:])
def test_on_the_default_mesh_the_lips_meet_on_p_and_never_cross(heads, library, viseme):
    faces, lips = every_expression(heads, library, model=default_model()), margins()["lips"]
    for row in faces.rows:
        faces.voice.say(row, "", cues=[(0, 0.4, viseme), (0.4, 0.48, "PP"), (0.48, 0.8, viseme)])
    faces.step(0.3)
    for row, name in enumerate(library.expressions):
        gaps = opening(skin_of(faces, row), lips)
        assert gaps.min() > -1, name
        assert gaps.max() > 8 or viseme != "aa", name
    faces.step(0.13)
    for row, name in enumerate(library.expressions):
        assert np.abs(opening(skin_of(faces, row), lips)).max() < 0.6, name


def test_on_the_default_mesh_the_lower_lip_meets_the_teeth_on_f(heads, library):
    faces, lips = every_expression(heads, library, model=default_model()), margins()["lips"]
    upper, lower = lips[len(lips) // 2]
    mouth = faces.model.primitives[1]
    near = np.linalg.norm(mouth.positions - faces.model.primitives[0].positions[upper], axis=1) < 0.015
    near[mouth.morphs[faces.model.morph_names.index("jawOpen")].vertices] = False
    tooth = np.flatnonzero(near)[mouth.positions[near, 1].argmin()]
    for row in faces.rows:
        faces.voice.say(row, "", cues=[(0, 0.4, "aa"), (0.4, 0.48, "FF"), (0.48, 0.8, "oh")])
    faces.step(0.44)
    for row, name in enumerate(library.expressions):
        skin, edge = skin_of(faces, row), skin_of(faces, row, 1)[tooth]
        _, above, ahead = 1000 * (skin[lower] - edge)
        assert 0 <= above < 6 and abs(ahead) < 7, name  # it covers the edge, and lies no further out than it is thick
        assert skin[upper, 1] > skin[lower, 1] + 0.003, name  # and the teeth show


def test_on_the_default_mesh_a_blink_closes_exactly_once(heads, library):
    faces, eye = every_expression(heads, library, model=default_model(), autonomous=True), margins()["leftEye"]
    faces.store.posture.arrays.eye_angles[:] = np.random.default_rng(1).uniform(-25, 25, (faces.store.capacity, 2))
    for row in faces.rows[::2]:
        faces.store.events.issue(row, Expressed("eyeWide"))
    waiting = dict(enumerate(library.expressions))
    for _ in range(30 * 20):
        faces.step(1 / 30)
        for row in [row for row in waiting if faces.muscle("eyeBlinkLeft", row) > 0.999]:
            assert np.abs(opening(skin_of(faces, row), eye)).max() < 0.3, waiting[row]
            del waiting[row]
    assert not waiting


def test_opposing_muscles_give_way(heads):
    faces = heads()
    faces.store.intent.arrays.face[0] = muscle_vector(
        {"mouthSmile": 1, "mouthFrown": 1, "jawLeft": 0.7, "jawRight": 0.5}
    )
    faces.step(0.1)
    assert faces.muscle("mouthSmileLeft") + faces.muscle("mouthFrownLeft") <= 1
    assert (faces.muscle("jawLeft"), faces.muscle("jawRight")) == pytest.approx((0.2, 0))


def test_a_call_replaces_the_moods_face_in_proportion_and_shows_quickly(heads, library):
    faces = heads()
    faces.store.intent.arrays.face[0] = muscle_vector({"browDown": 0.8})
    faces.store.events.issue(0, Expressed("cheekPuff", 0.75))
    faces.step(0.1)
    assert faces.muscle("cheekPuff") > 0.5
    faces.step(1)
    assert (faces.muscle("cheekPuff"), faces.muscle("browDownLeft")) == pytest.approx((0.75, 0.2))
    faces.store.events.issue(0, Expressed("cheekPuff", 0))
    faces.step(2)
    assert (faces.muscle("cheekPuff"), faces.muscle("browDownLeft")) == pytest.approx((0, 0.8))


def test_an_unknown_expression_from_elsewhere_is_skipped_with_one_warning(heads, caplog):
    faces = heads()
    for _ in range(2):
        faces.store.events.perform(0, Expressed("gurn"))
    faces.step(1)
    assert not faces.head.muscles(0).any()
    assert ["gurn" in record.message for record in caplog.records] == [True]


def test_rounding_starts_early_and_a_smile_survives_speech(heads):
    faces = heads()
    faces.store.events.issue(0, Expressed("smile"))
    faces.voice.say(0, "", cues=[(0, 0.5, "aa"), (0.5, 0.58, "kk"), (0.58, 0.9, "ou")])
    faces.step(0.3)
    assert faces.muscle("mouthSmileLeft") > 0.7 and faces.muscle("mouthPucker") == 0
    faces.step(0.25)
    assert faces.muscle("mouthPucker") > 0.35


def test_the_eye_muscles_follow_the_gaze(heads):
    faces = heads()
    faces.store.posture.arrays.eye_angles[0] = 16, -20
    faces.step(0.1)
    assert faces.muscle("eyeLookOutLeft") == faces.muscle("eyeLookInRight") == pytest.approx(0.5)
    assert faces.muscle("eyeLookInLeft") == faces.muscle("eyeLookUpLeft") == 0
    assert faces.muscle("eyeLookDownLeft") > 0.6 and 0 < faces.muscle("eyeBlinkLeft") < 0.2


def test_an_avatar_in_a_world_smiles_and_talks():
    world = World(seed=1)
    ada = world.spawn("Ada", autonomous=False)
    ada.express("smile")
    speech, jaws = ada.say("Papa bought a map"), []
    while not speech.done:
        world.step(1 / 60)
        jaws.append(ada.muscles["jawOpen"])
    assert max(jaws) > 0.3 and ada.muscles["mouthSmileLeft"] > 0.6


def test_a_closure_in_several_cues_opens_no_later_than_in_one(heads):
    def jaws(edges):
        faces = heads()
        closure = [(start, end, "PP") for start, end in itertools.pairwise(edges)]
        faces.voice.say(0, "", cues=[(0, 0.2, "aa"), *closure, (0.26, 0.5, "aa")])
        faces.step(0.29)
        return faces.gap()

    assert jaws([0.2, 0.23, 0.25, 0.26]) == pytest.approx(jaws([0.2, 0.26]), abs=0.05)
    assert jaws([0.2, 0.26]) > 0.1
