"""The default face, measured on its mesh."""

import numpy as np
import pytest

from altiverse.figure.look import SLIDERS, Tint
from altiverse.figure.skin import margins
from face.muscles import MUSCLES

PARTING = ("jawOpen", "mouthClose", "mouthFunnel", "mouthUpperUp", "mouthLowerDown", "tongueOut")
MARGINS = margins()


def gaps(points, name):
    upper, lower = MARGINS[name].T
    return np.linalg.norm(points[upper] - points[lower], axis=1)


def some_shapes(chance):
    return {ends[chance.integers(2)]: chance.random() for ends in SLIDERS.values()}


def depth_seen(points, triangles, xy):
    """The z of the nearest triangle in front of each x and y, or -inf."""
    corners = points[triangles]
    corners = corners[((corners[..., :2].max(1) > xy.min(0)) & (corners[..., :2].min(1) < xy.max(0))).all(1)]
    a, b, c = np.moveaxis(corners[None, ..., :2] - xy[:, None, None], 2, 0)
    areas = np.stack([u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0] for u, v in ((b, c), (c, a), (a, b))], axis=-1)
    hit = (areas >= 0).all(-1) & (areas.sum(-1) > 1e-12)
    depths = (areas * corners[..., 2]).sum(-1) / np.where(hit, areas.sum(-1), 1)
    return np.where(hit, depths, -np.inf).max(1, initial=-np.inf)


def showing(model, morphed, weights, chosen):
    """The share of the chosen triangles of eyes and teeth whose centres can be seen from the front."""
    head, inner = model.primitives[:2]
    centres = morphed(inner, weights)[inner.triangles[chosen(inner.positions[inner.triangles].mean(1))]].mean(1)
    return np.mean(centres[:, 2] > depth_seen(morphed(head, weights), head.triangles, centres[:, :2]))


def eyes(centres):
    return centres[:, 1] > 1.55


def mouth(centres):
    return centres[:, 1] < 1.55


@pytest.mark.parametrize("muscle", MUSCLES)
def test_every_muscle_moves_the_face_and_turns_its_normals(model, muscle):
    index = model.morph_names.index(muscle)
    morphs = [primitive.morphs[index] for primitive in model.primitives[:2] if index in primitive.morphs]
    assert 0.002 < max(np.linalg.norm(morph.offsets, axis=1).max() for morph in morphs) < 0.05
    assert max(np.abs(morph.normals).max() for morph in morphs) > 0.05


@pytest.mark.parametrize("muscle", [name for name in MUSCLES if name.endswith("Left")])
def test_left_is_the_avatars_own_and_right_mirrors_it(model, morphed, muscle):
    rest = np.concatenate([primitive.positions for primitive in model.primitives[:2]])
    left, right = (
        np.concatenate([morphed(primitive, {name: 1}) for primitive in model.primitives[:2]]) - rest
        for name in (muscle, muscle.replace("Left", "Right"))
    )
    if muscle in ("jawLeft", "mouthLeft"):
        assert left[:, 0].max() > 0.005
    else:
        assert np.average(rest[:, 0], weights=np.linalg.norm(left, axis=1)) > 0.005
    assert left.sum(0) * (-1, 1, 1) == pytest.approx(right.sum(0), abs=0.03 * np.abs(left).sum())


@pytest.mark.parametrize(
    ("muscle", "direction"),
    [("eyeLookOut", (1, 0)), ("eyeLookIn", (-1, 0)), ("eyeLookUp", (0, 1)), ("eyeLookDown", (0, -1))],
)
def test_the_iris_goes_where_the_eye_looks(model, morphed, muscle, direction):
    inner = model.primitives[1]
    left_iris = (inner.tints == Tint.EYES) & (inner.positions[:, 0] > 0)
    moved = (morphed(inner, {muscle: 1}) - inner.positions)[left_iris, :2].mean(0)
    assert moved @ direction > 0.006
    assert moved @ direction == pytest.approx(np.linalg.norm(moved))


def test_lips_stay_shut_in_any_mix_while_mouth_close_equals_jaw_open(model, morphed):
    chance = np.random.default_rng(1)
    others = [name for name in MUSCLES if not name.startswith(PARTING)]
    for _ in range(100):
        jaw = chance.random()
        weights = {name: chance.random() for name in others} | some_shapes(chance)
        points = morphed(model.primitives[0], weights | {"jawOpen": jaw, "mouthClose": jaw})
        assert gaps(points, "lips").max() < 1e-5


@pytest.mark.parametrize("muscle", [name for name in PARTING if name != "mouthClose"])
def test_the_other_muscles_part_the_lips(model, morphed, muscle):
    assert gaps(morphed(model.primitives[0], {muscle: 1}), "lips").max() > 0.005


def test_a_blink_closes_one_eye_exactly_on_any_face(model, morphed):
    chance = np.random.default_rng(2)
    others = [name for name in MUSCLES if not name.startswith(("eye", "cheekSquint"))]
    for _ in range(50):
        weights = {name: chance.random() for name in others} | some_shapes(chance)
        points = morphed(model.primitives[0], weights | {"eyeBlinkLeft": 1})
        assert gaps(points, "leftEye").max() < 1e-5
        assert gaps(points, "rightEye").max() > 0.015


def test_eyes_and_teeth_show_when_open(model, morphed):
    assert showing(model, morphed, {}, eyes) > 0.5
    assert showing(model, morphed, {"jawOpen": 1}, mouth) > 0.1


def test_nothing_shows_through_shut_lids(model, morphed):
    chance = np.random.default_rng(3)
    for gaze in ("eyeLookIn", "eyeLookOut", "eyeLookUp", "eyeLookDown") * 3:
        weights = some_shapes(chance) | {name: chance.random() for name in (gaze, "mouthSmile", "noseSneer")}
        assert showing(model, morphed, weights | {"eyeBlink": 1}, eyes) == 0, weights


@pytest.mark.parametrize("muscle", [name for name in MUSCLES if name.startswith(("mouth", "jaw", "cheekPuff"))])
def test_no_tooth_shows_through_shut_lips(model, morphed, muscle):
    if muscle.startswith(PARTING):
        weights = dict.fromkeys(("jawOpen", "mouthClose"), np.random.default_rng(MUSCLES.index(muscle)).random())
    else:
        weights = {muscle: 1}
    assert showing(model, morphed, weights, mouth) == 0


def test_the_profile_has_a_nose_lips_and_a_chin(model):
    head = model.primitives[0]
    heights = np.arange(1.465, 1.63, 0.001)
    profile = depth_seen(head.positions.astype(float), head.triangles, np.c_[1e-4 + 0 * heights, heights])
    eye, lips = model.rig.eye_height, head.positions[MARGINS["lips"][:, 0], 1].min()
    nose = profile.max()
    assert lips < heights[profile.argmax()] < eye
    assert nose - np.interp(eye, heights, profile) > 0.02
    assert nose - 0.02 < np.interp(lips - 0.004, heights, profile) < nose - 0.005
    assert np.interp(lips - 0.004, heights, profile) - np.interp(lips - 0.02, heights, profile) > 0.005
