"""The default model as a whole: its soundness, proportions, budget and cache."""

from typing import get_args

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse.figure import assembly, default
from altiverse.figure.look import HEIGHT, Look, Outfit, Tint, appearance, random_look
from skeleton.core.humanoid import BONE, BONE_COUNT, HEAD, OPPOSITE, rest_pose
from skeleton.core.rig import standard_rig


def worn(model, look):
    parts = appearance(look).parts
    return [primitive for primitive in model.primitives if primitive.part is None or primitive.part in parts]


def posed(model, primitive, points, **angles):
    pose = rest_pose()
    for bone, degrees in angles.items():
        pose[:, BONE[bone]] = Rotation.from_euler("xyz", degrees, degrees=True).as_quat()
    matrices = np.einsum("vk,vkij->vij", primitive.weights, model.rig.skinning(pose)[primitive.joints])
    return np.einsum("vij,vj->vi", matrices[..., :3], points) + matrices[..., 3]


def test_every_primitive_is_sound(model):
    for primitive in model.primitives:
        assert np.isfinite(primitive.positions).all()
        assert np.linalg.norm(primitive.normals, axis=1) == pytest.approx(1, abs=1e-4)
        assert primitive.weights.sum(1) == pytest.approx(1, abs=1e-5)
        assert primitive.weights.min() >= 0
        assert 0 <= primitive.colours.min() <= primitive.colours.max() <= 1
        assert primitive.tints.max() < len(model.appearance.tints)
        assert set(primitive.triangles.ravel()) == set(range(len(primitive.positions)))
        a, b, c = primitive.positions[primitive.triangles.T]
        faces = np.cross(b - a, c - a)
        outward = (faces * primitive.normals[primitive.triangles].sum(1)).sum(1) > 0
        assert np.average(outward, weights=np.linalg.norm(faces, axis=1)) > 0.98, primitive.part


def test_it_is_an_adult_standing_on_the_ground(model):
    points = np.concatenate([primitive.positions for primitive in worn(model, Look(hair="none"))])
    assert points[:, 1].min() == pytest.approx(0, abs=0.002)
    assert points[:, 1].max() == pytest.approx(HEIGHT, abs=0.01)
    head = model.primitives[0].positions
    assert 6.4 < HEIGHT / (HEIGHT - head[head[:, 2] > 0.06, 1].min()) < 7
    assert np.linalg.norm(model.rig.rest - standard_rig().rest, axis=1).max() < 0.04
    assert model.rig.rest[OPPOSITE[:BONE_COUNT]] == pytest.approx(model.rig.rest * (-1, 1, 1))


def test_the_heads_bulk_is_the_skull_without_hair(model):
    low, high = model.rig.bulk[HEAD]
    assert 1.69 < high[1] <= HEIGHT
    assert 0.17 < high[0] - low[0] < 0.22


@pytest.mark.parametrize("outfit", get_args(Outfit))
def test_every_bone_below_the_head_carries_flesh(model, outfit):
    joints = [primitive.joints[primitive.weights > 0.3] for primitive in worn(model, Look(outfit=outfit))]
    assert set(BONE.values()) - set(np.concatenate(joints)) == {BONE["leftEye"], BONE["rightEye"], BONE["jaw"]}


@pytest.mark.parametrize("outfit", get_args(Outfit))
def test_the_seat_keeps_its_bulk_when_sitting(model, outfit):
    cloth = next(primitive for primitive in model.primitives if primitive.part == f"outfit/{outfit}")
    seated = posed(model, cloth, cloth.positions, leftUpperLeg=(-90, 0, 0), rightUpperLeg=(-90, 0, 0))
    from_hip = seated[cloth.tints == Tint.BOTTOM] - model.rig.rest[BONE["leftUpperLeg"]]
    assert from_hip[from_hip[:, 2] < -0.04, 1].min() < -0.07


def test_frame_and_build_change_the_body(model, morphed):
    cloth = next(primitive for primitive in model.primitives if primitive.part == "outfit/tshirt")

    def width(shape, height):
        level = (abs(cloth.positions[:, 1] - height) < 0.02) & (abs(cloth.positions[:, 0]) < 0.2)
        return np.ptp(morphed(cloth, {shape: 1})[level, 0])

    assert width("shapeHeavy", 1.06) > 1.3 * width("shapeSlim", 1.06)
    assert width("shapeMasculine", 1.2) > 1.15 * width("shapeFeminine", 1.2)
    assert width("shapeMasculine", 0.87) < width("shapeFeminine", 0.87)


def test_one_avatar_stays_within_its_budget(model):
    assert sum(len(primitive.triangles) for primitive in worn(model, Look())) < 14_500
    for seed in range(100):
        drawn = worn(model, random_look(seed))
        assert len(drawn) <= 8
        assert sum(len(primitive.triangles) for primitive in drawn) < 17_000


@pytest.fixture
def builds(model, tmp_path, monkeypatch):
    """Gives the figure an empty cache, and counts how often it is assembled."""
    calls = []
    monkeypatch.setenv("ALTIVERSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(assembly, "assemble", lambda: calls.append(1) or (model.rig, model.primitives))
    return calls


def afresh():
    return default.default_model.__wrapped__()


def test_the_cache_gives_back_what_was_built(model, builds):
    afresh()
    loaded = afresh()
    assert len(builds) == 1
    assert list(default.cache_file().parent.iterdir()) == [default.cache_file()]
    assert loaded.rig.fingerprint == model.rig.fingerprint
    for ours, theirs in zip(loaded.primitives, model.primitives, strict=True):
        assert (ours.part, ours.material, list(ours.morphs)) == (theirs.part, theirs.material, list(theirs.morphs))
        for name in ("positions", "normals", "triangles", "joints", "weights", "colours", "tints"):
            assert np.array_equal(getattr(ours, name), getattr(theirs, name))
        for index, morph in ours.morphs.items():
            assert all(map(np.array_equal, vars(morph).values(), vars(theirs.morphs[index]).values()))


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:100_000], lambda whole: whole[:20_000] + b"damage" + whole[20_006:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_cache_is_rebuilt_once(builds, damage):
    afresh()
    default.cache_file().write_bytes(damage(default.cache_file().read_bytes()))
    afresh()
    afresh()
    assert len(builds) == 2


def test_an_unwritable_cache_costs_only_a_build(model, builds, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert afresh().primitives == model.primitives
    assert len(builds) == 1
