import copy
import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from altiverse.errors import AltiverseError
from altiverse.models.fbx.convert import read_fbx
from altiverse.models.fbx.objects import FbxFile
from altiverse.models.fbx.pictures import FbxPictures
from altiverse.models.fbx.records import read_records
from altiverse.models.fbx.shading import Shading
from altiverse.models.fbx.skins import _nearest
from altiverse.models.files import Budget
from altiverse.models.gltf.glb_writer import GlbWriter
from altiverse.models.gltf.meshes import apply, read_pieces
from altiverse.models.gltf.scene import Scene
from altiverse.models.loading import load_clips, load_model, load_static, model_report
from altiverse.models.motion.animations import SampledAnimation
from altiverse.world import World
from face.morphs.mapping import map_face
from face.morphs.weights import DERIVED, write_morphs
from face.muscles import MUSCLE
from skeleton.core.humanoid import BONE
from skeleton.core.rig import standard_rig
from tests.models.fbx.fbx_files import (
    CONSTANT,
    CUBIC,
    SECOND,
    Fbx,
    FbxPuppet,
    as_binary,
    as_text,
    doubles,
    integers,
    layer,
    properties,
    record,
)
from tests.models.motion.test_motion import marching
from tests.models.puppets import Puppet, assert_sound
from tests.models.test_fuzz import ROUNDS, loads_soundly

TRIANGLE = np.array([[1.0, 0, 0], [0, 2, 0], [0, 0, 3]])
KENNEY = "maya_kenney_character_7700_binary.fbx"


def scene_of(path, motion=False):
    return Scene(read_fbx(path, path.read_bytes(), motion))


def drawn_points(path, frame=None):
    scene = scene_of(path, frame is not None)
    world = scene.world
    if frame is not None:
        world = SampledAnimation(scene, scene.document.root.animations[0]).world(list(range(len(world))))[frame]
    return np.concatenate([apply(piece.matrices(world), piece.positions) for piece in read_pieces(scene)])


def png(*pixels, format="PNG"):
    saved = io.BytesIO()
    Image.fromarray(np.array([pixels], np.uint8)).save(saved, format)
    return saved.getvalue()


def only(clips):
    (clip,) = clips.values()
    return clip


@pytest.mark.parametrize("frame", [4, 9])
def test_skinning_matches_mayas_own_export(data, frame):
    lines = (data / "fbx" / f"maya_kenney_character_{frame}.obj").read_text().splitlines()
    centimetres = np.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
    assert np.abs(drawn_points(data / "fbx" / KENNEY, 2 * frame) * 100 - centimetres).max() < 0.002


def test_a_real_file_reads_the_same_as_text_and_as_another_converter_has_it(data, tmp_path):
    def plain(entry):
        values = (
            [entry.array()]
            if entry.values and not isinstance(entry.values[0], int | float | str | memoryview)
            else entry.values
        )
        values = ["::".join(each.split("\0\1")[::-1]) if isinstance(each, str) else each for each in values]
        return (
            entry.name,
            [each for each in values if not isinstance(each, memoryview)],
            list(map(plain, entry.children)),
        )

    binary, text = data / "fbx" / KENNEY, tmp_path / "text.fbx"
    text.write_bytes(as_text(plain(read_records(binary.read_bytes(), Budget()))[2]).replace(b"\n", b"\r\n"))
    assert np.allclose(load_model(text).primitives[0].positions, load_model(binary).primitives[0].positions, atol=1e-6)
    assert np.allclose(only(load_clips(text)).frames, only(load_clips(binary)).frames, atol=1e-6)
    converted = data / "fbx" / "kenney_by_fbx2gltf.glb"
    assert np.allclose(load_model(converted).rig.rest, load_model(binary).rig.rest, atol=1e-3)
    assert np.allclose(only(load_clips(converted)).frames[::2], only(load_clips(binary)).frames[::2], atol=1e-3)


@pytest.mark.parametrize("form", [7400, 7500, "text"])
@pytest.mark.parametrize("z_up", [False, True])
def test_a_character_and_its_takes_come_out_as_from_gltf(tmp_path, form, z_up):
    max_axes = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "UnitScaleFactor": 2.54}
    turn = Rotation.from_euler("x", 90, degrees=True)
    fbx, twin = FbxPuppet(turn=turn, unit=1 / 0.0254, **max_axes) if z_up else FbxPuppet(), Puppet()
    fbx.take("Take 001")
    fbx.animate("mixamo.com", marching(8))
    fbx.animate('a "nod"', marching(2))
    twin.animate(marching(8), np.arange(8) / 30)
    path, twin_path = fbx.save(tmp_path / "march.fbx", form), twin.save(tmp_path / "twin.glb")
    model, report = load_model(path), model_report(path)
    assert_sound(model)
    assert np.allclose(model.rig.rest, load_model(twin_path).rig.rest, atol=1e-4)
    assert (report.up, report.facing, report.format[:5]) == ("+y", "+z", "FBX 7")
    assert report.clips == list(load_clips(path)) == ["march", 'a "nod"']
    assert np.allclose(load_clips(path)["march"].frames, only(load_clips(twin_path)).frames, atol=1e-3)


@pytest.mark.parametrize("pre_rotations", [True, False])
def test_a_clip_with_no_mesh_may_be_saved_lying_down(tmp_path, pre_rotations):
    lying = {"hips": Rotation.from_euler("x", -80, degrees=True), "leftUpperLeg": Rotation.from_euler("x", -1)}
    poses, fbx, twin = [lying, {}, *marching(4)], FbxPuppet(skinned=False), Puppet()
    fbx.animate("Take 001", poses)
    for (_, _, children), angles in zip(fbx.objects, fbx.angles(lying), strict=False):
        children[0][2].extend(properties({"Lcl_Rotation": angles})[2])
    if not pre_rotations:  # as 3ds Max has it, with each joint's direction in its rotation
        fbx.objects, fbx.links = fbx.objects[: len(fbx.models)], fbx.links[: len(fbx.models)]
        _, base = fbx.take("Take 001")
        for number, rest in enumerate(fbx.rest):
            turns = rest * Rotation.from_euler("xyz", [fbx.angles(pose)[number] for pose in poses], degrees=True)
            angles = turns.as_euler("xyz", degrees=True)
            fbx.objects[number][2][0][2].extend(properties({"RotationActive": 0, "Lcl_Rotation": angles[0]})[2])
            fbx.key(base, fbx.models[number], "Lcl Rotation", np.arange(len(poses)) / 30, angles)
    twin.animate(poses, np.arange(len(poses)) / 30)
    ours, theirs = load_clips(fbx.save(tmp_path / "rise.fbx"))["rise"], only(load_clips(twin.save(tmp_path / "a.glb")))
    assert np.allclose(ours.frames, theirs.frames, atol=0.02)


def moved(offset):
    return np.block([[np.eye(3), np.reshape(offset, (3, 1))], [np.eye(4)[3]]])


def turned(angles, order="xyz"):
    turn = Rotation.from_euler(order, [angles["xyz".index(axis)] for axis in order], degrees=True)
    return np.block([[turn.as_matrix(), np.zeros((3, 1))], [np.eye(4)[3]]])


def scaled(factors):
    return np.diag([*factors, 1])


@pytest.mark.parametrize(("number", "order"), list(enumerate(["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"])))
def test_pivots_offsets_and_rotation_orders_follow_the_formats_formula(tmp_path, number, order):
    chance, fbx, parent, world = np.random.default_rng(number), Fbx(), 0, np.eye(4)
    for depth in range(2):
        p = {name: chance.uniform(-1, 1, 3) for name in ("RotationOffset", "RotationPivot", "ScalingOffset")}
        p |= {name: chance.uniform(0.5, 2, 3) for name in ("ScalingPivot", "Lcl_Translation", "GeometricTranslation")}
        p |= {name: chance.uniform(0.5, 2, 3) for name in ("Lcl_Scaling", "GeometricScaling")}
        p |= {
            name: chance.uniform(-170, 170, 3)
            for name in ("Lcl_Rotation", "PreRotation", "PostRotation", "GeometricRotation")
        }
        settings = {"into": parent, "RotationActive": 1, "RotationOrder": number, "InheritType": 1, **p}
        parent = fbx.mesh("b", TRIANGLE, [[0, 1, 2]], **settings)[0] if depth else fbx.add("Model", "a", **settings)
        world = world @ moved(p["Lcl_Translation"]) @ moved(p["RotationOffset"]) @ moved(p["RotationPivot"])
        centre = world[:3, 3]
        world = world @ turned(p["PreRotation"]) @ turned(p["Lcl_Rotation"], order) @ turned(p["PostRotation"]).T
        world = world @ moved(-p["RotationPivot"]) @ moved(p["ScalingOffset"]) @ moved(p["ScalingPivot"])
        world = world @ scaled(p["Lcl_Scaling"]) @ moved(-p["ScalingPivot"])
    world = world @ moved(p["GeometricTranslation"]) @ turned(p["GeometricRotation"]) @ scaled(p["GeometricScaling"])
    path = fbx.save(tmp_path / "a.fbx")
    assert np.allclose(drawn_points(path), apply(world, TRIANGLE), atol=1e-4)
    assert np.allclose(scene_of(path).world[1, :3, 3], centre)  # a joint is where it turns


@pytest.mark.parametrize(("kind", "tip"), [(0, (2, 2, 0)), (1, (2, 5, 0)), (2, (2, 1, 0))])
def test_scale_inheritance(tmp_path, kind, tip):
    fbx = Fbx()
    parent = fbx.add("Model", "a", Lcl_Scaling=(2, 5, 1))
    values = {"Lcl_Translation": (1, 0, 0), "Lcl_Rotation": (0, 0, 90), "InheritType": kind}
    fbx.mesh("b", TRIANGLE, [[0, 1, 2]], into=parent, **values)
    assert np.allclose(drawn_points(fbx.save(tmp_path / "a.fbx"))[0], tip)


def sampled(fbx, path, form=7400):
    scene = scene_of(fbx.save(path, form), motion=True)
    return SampledAnimation(scene, scene.document.root.animations[0]).world([0])[:, 0]


def weights(first, second):
    return np.array(first | second << 16, np.uint32).view(np.float32)


@pytest.mark.parametrize("form", [7400, "text"])
@pytest.mark.parametrize(
    ("flags", "data", "frame", "expected"),
    [
        (CONSTANT, (0, 0, 0, 0), 15, 0),
        (CONSTANT | 0x100, (0, 0, 0, 0), 15, 1),
        (CUBIC, (0, 0, 0, 0), 6, 0.104),  # 3t² - 2t³
        (CUBIC, (4, -2, 0, 0), 15, 0.5 + (4 + 2) / 8),
        # Control points (0, 0), (0.6, 1.2), (0.8, 1) and (1, 1) have their middle at (0.65, 0.95).
        (CUBIC | 0x3000000, (2, 0, weights(5999, 2000), 0), 39, 0.95),
        (0x6108, (9, 9, 0, 0), 15, 0.5 - 1.5 / 8),  # automatic: flat at the ends, and the neighbours' slope between
    ],
)
def test_keys_are_interpolated_as_their_flags_say(tmp_path, form, flags, data, frame, expected):
    fbx = Fbx(TimeMode=3 if frame > 30 else 6)
    values = np.outer([0, 1, 3], [1, 1, 1])
    fbx.key(fbx.take("a")[1], fbx.add("Model", "a"), "Lcl Translation", [0, 1, 2], values, flags, data)
    assert sampled(fbx, tmp_path / "a.fbx", form)[frame, 0, 3] == pytest.approx(expected, abs=1e-3)


def test_layers_blend_within_the_takes_range(tmp_path):
    fbx = Fbx()
    node, (stack, base) = fbx.add("Model", "a"), fbx.take("a", LocalStart=SECOND, LocalStop=2 * SECOND)
    fbx.key(base, node, "Lcl Translation", [0, 4], [[0, 0, 0], [4, 0, 0]])
    fbx.key(base, node, "Lcl Rotation", [0], [[0, 0, 90]])
    for settings in ({"Weight": 50.0}, {"Weight": 25.0, "BlendMode": 1}, {"Mute": 1}):
        fbx.key(fbx.add("AnimationLayer", "b", into=stack, **settings), node, "Lcl Translation", [0], [[0, 8, 0]])
    fbx.key(fbx.add("AnimationLayer", "c", into=stack), node, "Lcl Rotation", [0], [[90, 0, 0]])
    world = sampled(fbx, tmp_path / "a.fbx")
    assert len(world) == 31 and np.allclose(world[[0, -1], :3, 3], [[0.75, 5, 0], [1.5, 5, 0]])
    assert np.allclose(world[0, :3, :3], turned([90, 0, 90])[:3, :3], atol=1e-6)


@pytest.mark.parametrize(
    ("outline", "area"), [([0, 2 + 1j, 4, 2 + 3j], 4), ([3, 3 + 3j, 2 + 3j, 2 + 1j, 1 + 1j, 1 + 3j, 3j, 0], 7)]
)
def test_concave_polygons_keep_their_outline(tmp_path, outline, area):
    fbx = Fbx()
    fbx.mesh("a", [(each.real, each.imag, 0) for each in map(complex, outline)], [list(range(len(outline)))])
    (piece,) = read_pieces(scene_of(fbx.save(tmp_path / "a.fbx")))
    a, b, c = piece.positions[piece.triangles.T]
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert areas.min() >= 0 and areas.sum() == area


def test_in_betweens_bend_the_path_of_a_morph_and_takes_move_the_face(tmp_path):
    fbx = FbxPuppet()
    corner = int(np.flatnonzero(fbx.puppet.owners == fbx.puppet.node("head"))[0])
    channel = fbx.shape(fbx.geometry, "jawOpen", {40: {corner: (0.02, 0, 0)}, 100: {corner: (0, 0.01, 0)}})
    fbx.key(fbx.animate("gape", marching(4)), channel, "DeformPercent", [0, 0.1], [0, 90])
    model = load_model(path := fbx.save(tmp_path / "a.fbx"))
    wiring, morphs = map_face(model.morph_names).wiring, model.primitives[0].morphs
    for weight, expected in ((0.2, (0.01, 0, 0)), (0.4, (0.02, 0, 0)), (0.7, (0.01, 0.005, 0)), (1, (0, 0.01, 0))):
        signals, slots = np.zeros((1, DERIVED), np.float32), np.zeros((1, 4, 2), np.float32)
        signals[0, MUSCLE["jawOpen"]] = weight
        write_morphs(np.zeros(1, np.int32), signals, np.zeros((1, 1, 2), np.float32), wiring, slots)
        assert np.allclose(sum(morphs[int(index)].offsets[0] * share for index, share in slots[0]), expected, atol=1e-6)
    assert np.allclose(load_clips(path)["gape"].muscles[:, MUSCLE["jawOpen"]], [0, 0.3, 0.6, 0.9], atol=1e-4)


def test_mayas_in_betweens_and_blenders_weights(data):
    names = (
        scene_of(data / "fbx" / "maya_blend_inbetween_7500_binary.fbx").document.root.meshes[0].extras["targetNames"]
    )
    assert names == ["LiftTop", "LiftTop@50%", "MoveToSide"]
    model = load_model(data / "fbx" / "blender_293_barbarian_7400_binary.fbx")
    assert model.morph_names[:2] == ("Left", "Right") and dict(model.appearance.shapes)[1] == pytest.approx(
        0.9973, 1e-3
    )
    assert all(primitive.material.texture is not None for primitive in model.primitives)
    report = model_report(data / "fbx" / "blender_293_barbarian_7400_binary.fbx")
    assert (report.facing, report.bones["leftLowerLeg"].joint) == ("+z", "pied gauche")


def test_a_shape_with_no_normals_of_its_own_gets_them(tmp_path):
    fbx = Fbx()
    _, geometry = fbx.mesh("a", [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [[0, 1, 2]])
    fbx.shape(geometry, "tilt", {100: {1: (0, 0, 1)}})
    document = scene_of(fbx.save(tmp_path / "a.fbx")).document
    change = document.floats(document.root.meshes[0].primitives[0].targets[0]["NORMAL"], 3)[1]
    assert np.allclose(change + np.array([0, 0, 1]), np.sqrt(0.5) * np.array([-1, 0, 1]))


def dressed(**values):
    uvs = layer("UV", "AllSame", doubles("UV", [0.25, 0.125]))
    fbx = FbxPuppet(layers=[uvs, layer("Color", "AllSame", doubles("Colors", [1, 0, 0, 0]))])
    return fbx, fbx.add("Material", "skin", into=fbx.body, **values)


@pytest.mark.parametrize("form", [7400, "text"])
def test_embedded_maps_come_out_in_gltfs_form(tmp_path, form):
    fbx, material = dressed(DiffuseColor=(0.5, 0.5, 0.5))
    fbx.texture(material, "DiffuseColor", "a.png", png((9, 8, 7), (6, 5, 4)), Scaling=(2, 2, 1), WrapModeU=1)
    fbx.texture(material, "TransparentColor", "b.tga", png(0, 255, format="TGA"))
    fbx.texture(material, "Bump", "c.png", png((128, 128, 255)))
    fbx.texture(material, "EmissiveColor", "a.png")
    fbx.texture(material, "Maya|TEX_roughness_map", "d.bmp", png(77, format="BMP"))
    (primitive,) = load_model(path := fbx.save(tmp_path / "a.fbx", form)).primitives
    assert primitive.material.texture.tolist() == [[[9, 8, 7, 0], [6, 5, 4, 255]]] and primitive.colours is None
    assert (primitive.material.alpha, primitive.material.wrap) == ("mask", ("clamp", "repeat"))
    assert np.allclose(primitive.material.colour, 1) and np.allclose(primitive.uvs, (0.5, 0.75))
    glb = GlbWriter()
    file = FbxFile(read_records(path.read_bytes(), Budget()))
    Shading(file, FbxPictures(file, None, glb), glb).material(file.all("Material")[0])

    def pixel(use):
        view = glb.lists["bufferViews"][
            glb.lists["images"][glb.lists["textures"][use["index"]]["source"]]["bufferView"]
        ]
        return Image.open(io.BytesIO(glb.binary[view["byteOffset"] :])).getpixel((0, 0))

    (entry,) = glb.lists["materials"]
    assert pixel(entry["normalTexture"]) == (128, 128, 255) and pixel(entry["emissiveTexture"]) == (9, 8, 7)
    assert (
        pixel(entry["pbrMetallicRoughness"]["metallicRoughnessTexture"])[1] == 77 and entry["emissiveFactor"] == [1] * 3
    )
    drawn = load_model(fbx.save(tmp_path / "drawn.fbx")).primitives[0].material.maps
    assert {"normal", "metal_roughness"} <= set(drawn) and drawn["emission"].pixels[0, 0, :3].tolist() == [9, 8, 7]


def test_textures_are_found_below_the_model_and_never_outside(tmp_path, caplog):
    (tmp_path / "model" / "Textures").mkdir(parents=True)
    (tmp_path / "secret.png").write_bytes(png((1, 1, 1)))
    (tmp_path / "model" / "Textures" / "SKIN.tga").write_bytes(png((3, 2, 1), format="TGA"))
    for number, name in enumerate(["D:\\work\\skin.psd", "..\\secret.png", str(tmp_path / "secret.png")]):
        fbx, material = dressed()
        fbx.texture(material, "DiffuseColor", name)
        texture = load_model(fbx.save(tmp_path / "model" / f"{number}.fbx")).primitives[0].material.texture
        assert texture is None if number else texture.tolist() == [[[3, 2, 1, 255]]]
    assert caplog.text.count("'secret.png' is neither embedded nor") == 2


@pytest.mark.parametrize("folder", ["Textures", "ada textures/2K", "sourceimages", "Photos"])
def test_textures_are_found_in_a_sibling_folder_that_is_named_for_them(tmp_path, folder):
    (tmp_path / "Export").mkdir()
    (tmp_path / folder).mkdir(parents=True)
    for file in (f"{folder}/MY SKIN.PNG", f"{folder}/glow.png"):
        (tmp_path / file).write_bytes(png((3, 2, 1)))
    (tmp_path / "Export" / "glow.png").write_bytes(png((7, 7, 7)))
    fbx, material = dressed()
    fbx.texture(material, "DiffuseColor", "D:\\textures\\my skin.tga")
    fbx.texture(material, "EmissiveColor", "D:\\textures\\glow.png")
    drawn = load_model(path := fbx.save(tmp_path / "Export" / "a.fbx")).primitives[0].material
    assert drawn.texture is None if folder == "Photos" else drawn.texture.tolist() == [[[3, 2, 1, 255]]]
    assert drawn.maps["emission"].pixels[0, 0, 0] == 7
    assert load_static(path)[0].material.texture is None


@pytest.mark.parametrize("slot", ["SpecularColor", "SpecularFactor", "ShininessExponent"])
def test_specular_and_gloss_maps_say_where_a_surface_shines(tmp_path, slot):
    fbx, material = dressed(SpecularColor=(0, 0, 0), ShininessExponent=2.0)
    fbx.texture(material, slot, "s.png", png(0, 100, 255))
    drawn = load_model(fbx.save(tmp_path / "a.fbx")).primitives[0].material
    matt, between, shiny = drawn.maps["metal_roughness"].pixels[0, :, 1].tolist()
    assert matt == 255 > between > shiny and shiny <= 128 and drawn.metal == 0


def test_polygons_take_their_materials_and_hidden_meshes_start_hidden(tmp_path):
    fbx = FbxPuppet()
    head, slots = fbx.models[fbx.puppet.node("head")], layer("Material", "ByPolygon", integers("Materials", [1, 0, 1]))
    hat, _ = fbx.mesh("Hat_LOD0", TRIANGLE / 50, [[0, 1, 2]] * 3, slots, into=head)
    fbx.add("Material", "felt", into=hat, DiffuseColor=(1, 0, 0), TransparencyFactor=1.0)
    fbx.add("Material", "glass", into=hat, TransparentColor=(1, 1, 1), TransparencyFactor=0.75)
    fbx.mesh("Hat_LOD1", TRIANGLE / 50, [[0, 1, 2]], into=head)
    fbx.mesh("Spare", TRIANGLE / 50, [[0, 1, 2]], into=head, Visibility=0.0)
    path = fbx.save(tmp_path / "a.fbx")
    parts = {p.material.name: p for p in load_model(path).primitives}
    assert [(len(parts[name].triangles), parts[name].material.colour[3]) for name in ("felt", "glass")] == [
        (1, 1),
        (2, 0.25),
    ]
    assert model_report(path).hidden == ["Hat_LOD1", "Spare"]


def test_rocketbox_uses_one_of_its_sets_of_morphs_and_plays_its_clip_from_a_pack(data, tmp_path):
    model = load_model(data / "fbx" / "Female_Adult_01_facial.fbx")
    shown = map_face(model.morph_names).shown_by
    assert len(shown) == 52 and all(len(names) == 1 and names[0].startswith("AK_") for names in shown.values())
    (tmp_path / "gestures").mkdir()
    (tmp_path / "idle.fbx").write_bytes((data / "fbx" / "f_idle_neutral_01.max.fbx").read_bytes())
    (tmp_path / "gestures" / "wait_about.yaml").write_text("clip: idle.fbx")
    world = World(1, [tmp_path])
    ada = world.spawn("Ada", model, autonomous=False)
    playing = ada.play("wait_about")
    for _ in range(90):
        world.step(1 / 30)
    assert not playing.done and 1.4 < ada.bone_position("head").y < 1.6 and ada.bone_position("leftHand").y < 1


def test_a_bipeds_sway_stays_in_the_pose_so_that_its_feet_stay_put(data):
    (clip,) = load_clips(data / "fbx" / "f_idle_neutral_01.max.fbx").values()
    feet = standard_rig().place(clip.frames)[1][:, BONE["leftFoot"]]
    assert clip.travel is None and np.ptp(feet, axis=0).max() < 0.015


def test_old_versions_get_advice(data, tmp_path):
    for path in (data / "fbx" / "maya_human_ik_6100_ascii.fbx", Fbx().save(tmp_path / "old.fbx", 6100)):
        with pytest.raises(AltiverseError, match=r"FBX 6\.1.*export it again"):
            load_model(path)


def test_limits(tmp_path):
    def refused(content, reason, load=load_model):
        (path := tmp_path / f"{len(content)}.fbx").write_bytes(content)
        with pytest.raises(AltiverseError, match=reason):
            load(path)

    fbx = Fbx()
    fbx.mesh("a", np.zeros((30_000, 3)), [[0, 1, 2]])
    whole, size = as_binary(fbx.records()), len(zlib.compress(bytes(720_000)))
    for count, reason in ((2**31, "256 MB"), (3, "not as long as it says")):
        refused(whole.replace(struct.pack("<III", 90_000, 1, size), struct.pack("<III", count, 1, size)), reason)
    refused(whole[:-400], "truncated")
    refused(b"; FBX 7.4.0\n" + b"A: {" * 10_000, "line 2")
    fbx = Fbx()
    fbx.key(fbx.take("a")[1], fbx.add("Model", "a"), "Lcl Translation", [0, 4000], np.eye(3)[:2])
    refused(as_binary(fbx.records()), "30 minutes", load_clips)
    fbx.link(*(fbx.add("Model", "b"),) * 2)
    refused(as_binary(fbx.records()), "loop")


JUNK = [0, -1, 1, 2, 7, 10**12, 10**12 + 5, 2**62, 0.0, 1e-300, 1e11, 1e300, np.nan, np.inf, "", "ByPolygon", b"x"]


def damage(records, chance):
    holder = chance.choice(records[1:] + records[2:3] * 6)[2]
    # The skeleton's many records would otherwise take nearly all of the damage.
    place = chance.randrange(len(holder)) if chance.random() < 0.4 else -1 - chance.randrange(min(len(holder), 34))
    while holder[place][2] and chance.random() < 0.9:
        holder = holder[place][2]
        place = chance.randrange(len(holder))
    values = holder[place][1]
    if not values or chance.random() < 0.15:
        holder[place] = record("Gone")
    elif isinstance(values[-1], np.ndarray) and len(values[-1]) and chance.random() < 0.9:
        if chance.random() < 0.3:
            values[-1] = values[-1][: chance.choice([0, 1, 3, -1])]
        else:
            values[-1][chance.randrange(len(values[-1]))] = chance.choice(
                JUNK[:5] if values[-1].dtype.kind == "i" else JUNK[:14]
            )
    else:
        values[chance.choice([0, -1, -1, -1])] = chance.choice(JUNK)


@pytest.mark.filterwarnings("ignore:overflow")
def test_damaged_fbx(tmp_path):
    fbx = FbxPuppet("bare")
    base = fbx.animate("march", marching(3))
    tables = [
        layer("UV", "ByPolygonVertex", doubles("UV", np.eye(2)), integers("UVIndex", [0, 1] * 4)),
        layer("Normal", "ByVertice", doubles("Normals", np.ones((5, 3)))),
        layer("Material", "ByPolygon", integers("Materials", [0, 0])),
    ]
    points = [(0, 0, 0), (0.02, 0.01, 0), (0.04, 0, 0), (0.04, 0.04, 0), (0, 0.04, 0)]
    hat, geometry = fbx.mesh(
        "Hat", points, [[0, 1, 2, 3, 4], [0, 1, 4]], *tables, into=fbx.models[2], RotationPivot=(0, 0, 0)
    )
    material = fbx.add("Material", "felt", into=hat, DiffuseColor=(1, 1, 1), Opacity=1.0)
    fbx.texture(material, "TransparentColor", "a.png", png((1, 2, 3, 4)), Scaling=(1, 2, 1))
    channel = fbx.shape(geometry, "jawOpen", {50: {0: (0.1, 0, 0)}, 100: {1: (0, 0.1, 0)}}, DeformPercent=5.0)
    fbx.key(base, channel, "DeformPercent", [0, 0.2], [0, 100], CUBIC | 0x1000000)
    fbx.key(base, fbx.models[0], "Lcl Scaling", [0, 0.2], np.ones((2, 3)), 0x208)
    survivors, rounds = 0, 2 * ROUNDS
    for seed in range(rounds):
        chance, records = random.Random(seed), copy.deepcopy(fbx.records())
        for _ in range(chance.choice([1, 2, 6])):
            damage(records, chance)
        content = bytearray(as_text(records) if seed % 3 == 0 else as_binary(records, 7400 + seed % 2 * 100))
        for _ in range(chance.choice([0, 0, 0, 1, 10])):
            content[chance.randrange(len(content))] = chance.randrange(256)
        (path := tmp_path / f"{seed}.fbx").write_bytes(content)
        survivors += loads_soundly(path)
        path.unlink()
    assert 0.3 * rounds < survivors < 0.95 * rounds


def test_an_unpainted_vertex_finds_the_nearest_painted_one():
    points, among = np.split(np.random.default_rng(0).normal(size=(4000, 3)), [1500])
    assert (_nearest(points, among) == KDTree(among).query(points)[1]).all()
