"""The glTF and VRM features that a character may use, and the files that must be refused."""

import base64
import io
import json
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from altiverse.errors import AltiverseError
from altiverse.models.gltf.document import Document
from altiverse.models.gltf.glb_writer import pack_glb
from altiverse.models.loading import load_clips, load_model, model_report
from face.muscles import MUSCLES
from skeleton.core.humanoid import BONE, HAND, HEAD
from tests.models.puppets import Puppet, assert_sound, vrm1_character


def picture(size=(2, 2), kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", size, (255, 0, 0)).save(file, kind, lossless=True)
    return file.getvalue()


def textured(puppet, image, **use):
    glb = puppet.glb
    texture = glb.add("textures", {"source": glb.add("images", image)})
    pbr = {"baseColorTexture": {"index": texture, **use}, "baseColorFactor": [0.214, 1, 1, 1]}
    puppet.surface["material"] = glb.add("materials", {"pbrMetallicRoughness": pbr, "alphaMode": "MASK"})
    puppet.surface["attributes"]["TEXCOORD_0"] = glb.accessor(np.tile([1.0, 0.5], (len(puppet.points), 1)))
    return puppet


def test_a_vrm1_character(tmp_path):
    model = load_model(vrm1_character().save(tmp_path / "hero.vrm"))
    assert_sound(model)
    assert model.morph_names == MUSCLES and model.eye_range == 12
    happy, blep = model.presets["happy"], model.presets["blep"]
    assert (happy.morphs, happy.override_blink) == ({MUSCLES.index("mouthSmileLeft"): 0.5}, "block")
    assert blep.binary and not happy.binary
    assert model.primitives[0].material.shading == "toon"
    springs = model.springs
    assert springs.parents.tolist() == [HEAD, 55] and springs.collides.all()
    assert springs.heads == pytest.approx(np.array([[0, 1.65, -0.12], [0, 1.55, -0.12]]), abs=1e-4)
    assert springs.tails[1] == pytest.approx((0, 1.45, -0.12), abs=1e-4)
    assert springs.colliders[0] == pytest.approx((0, 1.6, 0, 0, 1.65, 0, 0.09), abs=1e-4)
    assert springs.gravity[0] == pytest.approx((0, -0.5, 0))
    assert (model.primitives[1].joints[:, 0] == 56).all()


def test_a_vrm0_character_speaks_in_vrm1s_words(data):
    model = load_model(data / "avatars" / "vrm0_godette.vrm")
    assert {"aa", "happy", "sad", "blinkLeft"} <= set(model.presets)
    assert model.presets["aa"].morphs == {5: 1.0}
    assert len(model.springs.parents) == 8
    fringe = model.springs.heads[model.springs.collides.any(1) & (model.springs.parents == HEAD)]
    assert (fringe[:, 2] > model.rig.rest[HEAD, 2]).all()  # the file faces -z, and we face +z


def test_morphs_are_turned_and_scaled_with_the_body_and_shared_by_name(tmp_path):
    puppet = Puppet(turn=Rotation.from_euler("y", 90, degrees=True), unit=0.01)
    puppet.add_morphs(["jawOpen", "fat"])
    puppet.mesh["weights"] = [0, 0.25]
    target = {name: puppet.glb.accessor(np.tile([0, 0.5, 0], (8, 1))) for name in ("POSITION", "NORMAL")}
    teeth = puppet.cube(targets=[target], extras={"targetNames": ["jawOpen"]})
    puppet.attach("head", (0, 1.55, 0.05), mesh=teeth)
    model = load_model(puppet.save(tmp_path / "puppet.glb"))
    (mesh,) = model.primitives
    assert model.morph_names == ("jawOpen", "fat") and model.appearance.shapes == ((1, 0.25),)
    assert len(mesh.morphs[0].vertices) == 9
    assert mesh.morphs[1].offsets[0] == pytest.approx((-0.2 * 1.7 / 1.72, 0, 0), abs=1e-4)


def test_rigid_meshes_ride_on_their_bones_and_scenery_is_left_out(tmp_path):
    puppet = Puppet()
    puppet.attach("leftHand", (0.8, 1.3, 0), mesh=puppet.cube(), name="Sword")
    puppet.roots.append(puppet.glb.add("nodes", {"name": "Floor", "mesh": puppet.cube()}))
    path = puppet.save(tmp_path / "puppet.glb")
    (mesh,) = load_model(path).primitives
    sword = slice(len(puppet.points), None)
    assert mesh.joints[sword, 0].tolist() == [HAND[0]] * 8
    assert mesh.positions[sword].mean(0) == pytest.approx((0.8, 1.3, 0), abs=1e-4)
    assert "Floor" in model_report(path).notes[0]


def test_a_choice_of_weapons_is_hidden_until_the_sidecar_shows_one(data, tmp_path):
    path = tmp_path / "knight.glb"
    path.write_bytes((data / "avatars" / "kaykit_knight.glb").read_bytes())
    unarmed = len(load_model(path).primitives[0].positions)
    (tmp_path / "knight.glb.yaml").write_text("show: [1H_Sword]")
    assert len(load_model(path).primitives[0].positions) > unarmed
    assert "2H_Sword" in model_report(path).hidden and "1H_Sword" not in model_report(path).hidden


def test_a_mirrored_part_still_faces_outward(tmp_path):
    puppet = Puppet()
    flipped = puppet.glb.add("nodes", {"scale": [-1, 1, 1], "mesh": puppet.cube()})
    puppet.attach("head", (0, 1.6, 0), children=[flipped])
    (mesh,) = load_model(puppet.save(tmp_path / "puppet.glb")).primitives
    a, b, c = mesh.positions[mesh.triangles[-12:]].transpose(1, 0, 2)
    assert (np.sum(np.cross(b - a, c - a) * (a - (0, 1.6, 0)), axis=1) > 0).all()


def test_a_joint_on_no_humanoid_bone_goes_with_the_nearest(tmp_path):
    puppet = Puppet("unreal")
    handle = next(node for node, joint in enumerate(puppet.joints) if joint.name == "ik_foot_l")
    owners = np.where(puppet.owners == puppet.node("leftFoot"), handle, puppet.owners)
    puppet.surface["attributes"]["JOINTS_0"] = puppet.glb.accessor(np.outer(owners, [1, 0, 0, 0]).astype(np.uint8))
    (mesh,) = load_model(puppet.save(tmp_path / "puppet.glb")).primitives
    assert set(mesh.joints[owners == handle, 0]) == {BONE["leftFoot"]}


@pytest.mark.parametrize("kind", ["PNG", "WEBP"])
def test_textures_their_transforms_and_colours(tmp_path, kind):
    moved = {"KHR_texture_transform": {"offset": [0.1, 0.2], "scale": [2, 2], "rotation": np.pi / 2}}
    puppet = textured(
        Puppet(), {"uri": "data:;base64," + base64.b64encode(picture(kind=kind)).decode()}, extensions=moved
    )
    colours = puppet.glb.accessor(np.full((len(puppet.points), 4), 55, np.uint8))
    puppet.glb.lists["accessors"][colours]["normalized"] = True
    puppet.surface["attributes"]["COLOR_0"] = colours
    (mesh,) = load_model(puppet.save(tmp_path / "puppet.glb")).primitives
    assert mesh.material.texture[0, 0].tolist() == [255, 0, 0, 255] and mesh.material.alpha == "mask"
    assert mesh.material.colour[0] == pytest.approx(0.5, abs=0.005)
    assert mesh.colours[0] == pytest.approx((0.5, 0.5, 0.5, 0.216), abs=0.005)
    assert mesh.uvs[0] == pytest.approx((1.1, -1.8))


def test_a_missing_texture_is_only_a_note(tmp_path):
    path = textured(Puppet(), {"uri": "skin%20map.png"}).save(tmp_path / "puppet.glb")
    assert load_model(path).primitives[0].material.texture is None
    assert "skin map.png" in model_report(path).notes[0]


def test_sparse_accessors(data):
    path = data / "avatars" / "khronos" / "SimpleSparseAccessor.gltf"
    heights = Document(path, path.read_bytes()).floats(1, 3)[:, 1]
    assert heights.tolist() == [0] * 7 + [1, 2, 1, 3, 1, 4, 1]


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("hero.fbx", b"Kaydara FBX Binary  \0", "truncated"),
        ("renamed.glb", b"; FBX 6.1.0 project file", "FBX 6.1.*FBX Converter"),
        ("hero.obj", b"v 0 0 0", "OBJ.*Blender"),
        ("hero.glb", b"", "empty"),
        ("hero.glb", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("hero.glb", Puppet().glb.to_bytes()[:5000], "truncated.*again"),
        ("hero.gltf", b'{"asset": {"version": "2.0"}, "nodes": [', "truncated"),
        ("hero.gltf", b'{"asset": {"version": "2.0"}, "extras": ' + b"[" * 100_000, "damaged"),
        ("hero.gltf", b'{"asset": {"version": "2.0"}, "nodes": [{"children": [0]}]}', "loop"),
        ("walk.bvh", b"HIERARCHY", "motion"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_be_used_say_what_to_do(tmp_path, name, content, advice):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AltiverseError, match=f"{name}: .*{advice}"):
        load_model(tmp_path / name)


def test_the_fox_a_cube_and_a_misspelt_name(data):
    for name, advice in (("Fox.glb", "four legs"), ("AnimatedMorphCube.glb", "rig it"), ("Fax.glb", 'mean "Fox.glb"')):
        with pytest.raises(AltiverseError, match=advice):
            load_model(data / "avatars" / "khronos" / name)
    with pytest.raises(AltiverseError, match="no animations"):
        load_clips(data / "avatars" / "kenney_human.glb")


@pytest.mark.parametrize("path", [None, 3, "", "a\0b", "x" * 5000], ids=range(5))
def test_what_is_no_path_at_all(path):
    with pytest.raises(AltiverseError):
        load_model(path)


def test_meshopt_names_its_extra_when_it_is_absent(data, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "meshoptimizer", None)
    (tmp_path / "packed.glb").write_bytes((data / "avatars" / "valid_black_m_2_busi_meshopt.glb").read_bytes())
    with pytest.raises(AltiverseError, match="pip install --pre meshoptimizer"):
        load_model(tmp_path / "packed.glb")


@pytest.mark.parametrize("uri", ["../secret.bin", "%2e%2e/secret.bin", "..\\secret.bin", "{}", "file://{}", "link.bin"])
def test_uris_stay_inside_the_models_folder(tmp_path, uri):
    puppet, folder = Puppet(), tmp_path / "model"
    folder.mkdir()
    (tmp_path / "secret.bin").write_bytes(puppet.glb.binary)
    if uri == "link.bin":
        (folder / uri).symlink_to(tmp_path / "secret.bin")
    document = puppet.glb.document()
    document["buffers"][0]["uri"] = uri.format(tmp_path / "secret.bin")
    (folder / "puppet.gltf").write_text(json.dumps(document))
    with pytest.raises(AltiverseError, match="outside its own folder"):
        load_model(folder / "puppet.gltf")


@pytest.mark.parametrize("uri", ["../textures/my%20skin.png", "C:\\art\\My Skin.png", "my skin.png"])
def test_a_texture_is_found_by_name_in_a_sibling_folder_but_not_through_a_link(tmp_path, uri):
    for folder in ("real/glTF", "real/Textures", "linked/glTF"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "real/Textures/MY SKIN.PNG").write_bytes(picture())
    (tmp_path / "linked/Textures").symlink_to(tmp_path / "real/Textures")
    textured(puppet := Puppet(), {"uri": uri})
    for folder in ("real", "linked"):
        (tmp_path / folder / "glTF/a.glb").write_bytes(pack_glb(puppet.glb.document(), puppet.glb.binary))
    assert load_model(tmp_path / "real/glTF/a.glb").primitives[0].material.texture[0, 0, 0] == 255
    linked = tmp_path / "linked/glTF/a.glb"
    with pytest.raises(AltiverseError, match=r"its own folder|beside it"):
        Document(linked, linked.read_bytes()).fetch_picture(uri)


def too_many_vertices(puppet):
    endless = {"componentType": 5126, "type": "VEC3", "count": 10**9}
    puppet.surface["attributes"]["POSITION"] = puppet.glb.add("accessors", endless)


def too_many_copies(puppet):
    puppet.mesh["primitives"] *= 200
    puppet.roots += [puppet.glb.add("nodes", {"mesh": 0}) for _ in range(200)]


def too_many_joints(puppet):
    puppet.glb.lists["skins"][0]["joints"] += [puppet.glb.add("nodes", {}) for _ in range(1024)]


def too_wide_a_texture(puppet):
    textured(puppet, {"bufferView": puppet.glb.view(picture((8193, 1)))})


@pytest.mark.parametrize(
    ("spoil", "limit"),
    [
        (too_many_vertices, "256 MB"),
        (too_many_copies, "256 MB"),
        (too_many_joints, "1,024"),
        (too_wide_a_texture, "8,192"),
    ],
)
def test_limits_are_named(tmp_path, spoil, limit):
    puppet = Puppet()
    spoil(puppet)
    (tmp_path / "puppet.glb").write_bytes(pack_glb(puppet.glb.document(), bytes(puppet.glb.binary)))
    with pytest.raises(AltiverseError, match=limit):
        load_model(tmp_path / "puppet.glb")
