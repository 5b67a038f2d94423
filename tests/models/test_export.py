"""Exports are valid glTF, and read back the same."""

import json
import subprocess

import numpy as np
import pytest

from altiverse.engine.render import shapes
from altiverse.errors import AltiverseError
from altiverse.figure.default import default_model
from altiverse.figure.look import appearance, random_look
from altiverse.library.schema.items import ItemPart
from altiverse.models.export import Performer, Prop, write_glb, write_performers
from altiverse.models.gltf.document import Document
from altiverse.models.gltf.scene import Scene
from altiverse.models.loading import load_clips, load_model
from altiverse.models.motion.animations import SampledAnimation
from face.muscles import MUSCLE
from skeleton.core.humanoid import SHIFT, rest_pose
from tests.models.puppets import vrm1_character

VALIDATE = """
require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[1])))
    .then(report => console.log(JSON.stringify(report.issues)))
"""
FRAMES = 12


def performance(model, look=None):
    random = np.random.default_rng(1)
    poses = rest_pose(FRAMES)
    poses[:, :3] = np.cumsum(random.normal(0, 0.03, poses[:, :3].shape), axis=0)
    poses[:, :, :SHIFT] /= np.linalg.norm(poses[:, :, :SHIFT], axis=1, keepdims=True)
    positions = np.outer(np.linspace(0, 1, FRAMES), (2, 0, 0)) + np.array([3, 1, 4])
    morphs = random.uniform(0, 1, (FRAMES, len(model.morph_names)))
    return Performer(model, look, poses, positions, np.full(FRAMES, 90), morphs)


@pytest.fixture(scope="module")
def models(data, tmp_path_factory):
    hero = load_model(vrm1_character().save(tmp_path_factory.mktemp("hero") / "hero.vrm"))
    public = {name: load_model(data / "avatars" / name) for name in ("vrm0_godette.vrm", "godot_platformer_robot.glb")}
    return {"hero": hero, **public}


@pytest.fixture(scope="module")
def company(models, tmp_path_factory):
    path = tmp_path_factory.mktemp("company") / "company.glb"
    figure = performance(default_model(), appearance(random_look(3)))
    mesh, frames = shapes.build([ItemPart("cone")]), np.tile(np.eye(4), (FRAMES, 1, 1))
    frames[-1] = [[0, 0, -1, 0], [0, 1, 0, 0], [1, 0, 0, 0], [5, 1, 4, 1]]
    props = [Prop("cone", *mesh[:3], mesh.triangles, frames[:count]) for count in (FRAMES, 1)]
    performers = [figure, *map(performance, models.values()), Performer(models["hero"])]
    write_performers(path, performers, name="scene", props=props)
    return path, figure


def test_khronos_validator_finds_no_errors(company, program):
    node = program("node")
    if subprocess.run([node, "-e", 'require("gltf-validator")'], capture_output=True).returncode:
        pytest.skip("the npm package gltf-validator is not on NODE_PATH")
    issues = json.loads(subprocess.run([node, "-e", VALIDATE, company[0]], capture_output=True, check=True).stdout)
    assert [issue for issue in issues["messages"] if issue["severity"] < 2][:3] == []
    assert issues["numErrors"] == 0


@pytest.mark.parametrize("name", ["hero", "vrm0_godette.vrm", "godot_platformer_robot.glb"])
def test_a_model_and_its_performance_read_back_the_same(models, tmp_path, name):
    model, path = models[name], tmp_path / "out.glb"
    played = performance(model)
    write_glb(path, model, None, played.poses, played.positions, played.headings, played.morphs, 30, "dance")
    again, clip = load_model(path), load_clips(path)["dance"]

    assert np.allclose(again.rig.rest, model.rig.rest, atol=1e-5) and (again.rig.present == model.rig.present).all()
    assert (again.morph_names, again.presets, again.eye_range) == (model.morph_names, model.presets, model.eye_range)
    for ours, theirs in zip(model.primitives, again.primitives, strict=True):
        for field in ("positions", "normals", "triangles", "joints", "weights"):
            assert np.allclose(getattr(ours, field), getattr(theirs, field), atol=1e-5), field
        assert all(np.allclose(morph.offsets, theirs.morphs[n].offsets, atol=1e-6) for n, morph in ours.morphs.items())
        assert np.array_equal(ours.material.texture, theirs.material.texture)
        assert ours.material.shading == theirs.material.shading
        assert ours.material.colour == pytest.approx(theirs.material.colour)
    for field, values in vars(model.springs).items() if model.springs else ():
        assert np.allclose(values, getattr(again.springs, field), atol=1e-5), field

    assert clip.fps == pytest.approx(30) and np.allclose(clip.frames, played.poses, atol=1e-4)
    assert clip.travel[-1] * model.rig.hip_height == pytest.approx((0, 0, 2), abs=1e-4)


def test_the_first_of_a_company_reads_back_with_its_look_and_face(company):
    path, figure = company
    model, clip = load_model(path), load_clips(path)["scene"]
    worn = [part for part in figure.model.primitives if part.part in (None, *figure.appearance.parts)]
    assert sum(len(part.triangles) for part in model.primitives) == sum(len(part.triangles) for part in worn)
    assert np.allclose(model.rig.rest, figure.model.rig.rest * figure.appearance.scale, atol=1e-5)
    assert np.allclose(clip.frames, figure.poses, atol=1e-4)
    jaw = figure.morphs[:, figure.model.morph_names.index("jawOpen")]
    assert np.allclose(clip.muscles[:, MUSCLE["jawOpen"]], jaw, atol=1e-5)


def test_ursinas_x_is_flipped_so_that_the_avatar_walks_the_way_it_faces(company):
    document = Document(company[0], company[0].read_bytes())
    scene = Scene(document)
    for root in SampledAnimation(scene, document.root.animations[0]).world([0, list(scene.names).index("cone")])[-1]:
        assert root[:3, 3] == pytest.approx((-5, 1, 4)) and root[:3, 2] == pytest.approx((-1, 0, 0), abs=1e-6)


def test_bad_arrays_and_places_are_refused(models, tmp_path):
    with pytest.raises(AltiverseError, match="headings"):
        write_glb(tmp_path / "out.glb", models["hero"], poses=rest_pose(3), headings=[0, 1])
    with pytest.raises(AltiverseError, match="cannot be written"):
        write_glb(tmp_path / "nowhere" / "out.glb", models["hero"])
