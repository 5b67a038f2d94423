"""Files as particular tools write them."""

import json
import re
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse.errors import AltiverseError
from altiverse.models.gltf.glb_writer import GlbWriter, pack_glb
from altiverse.models.loading import load_clips, load_model, model_report
from altiverse.world import World
from face.morphs.mapping import map_face
from skeleton.core.humanoid import BONE, SHIFT
from tests.models import puppets
from tests.models.motion.test_motion import bvh_text, marching
from tests.models.puppets import Puppet, assert_sound, fingers, vrm1_character

CHARACTER_CREATOR = """!BoneRoot@floor > Hip=hips > Waist=spine > Spine01=chest > Spine02=upperChest > NeckTwist01=neck
    NeckTwist01 > NeckTwist02@neck~head~0.5 > Head=head > !FacialBone@head > UpperJaw@jaw~head~0.5
    FacialBone > JawRoot=jaw
    FacialBone > #_Eye=*Eye
    Spine02 > #_Clavicle=*Shoulder > !#_Upperarm=*UpperArm > !#_Forearm=*LowerArm > #_Hand=*Hand
    #_Upperarm > #_UpperarmTwist01@*UpperArm
    #_Forearm > #_ForearmTwist01@*LowerArm
    #_Forearm > #_ElbowShareBone@*LowerArm
    Hip > Pelvis@hips~floor~0.02 > #_Thigh=*UpperLeg > #_Calf=*LowerLeg > #_Foot=*Foot > #_ToeBase=*Toes"""
NO_WRIST = """Hips=hips > Spine=spine > Head=head
    Spine > UpperArm.#=*UpperArm > Forearm.#=*LowerArm
    Hips > Thigh.#=*UpperLeg > Shin.#=*LowerLeg > Foot.#=*Foot
    """ + fingers("Forearm.#", "{}{}.#", "Thumb Index Middle Ring Pinky")


def styled(monkeypatch, text, **more):
    monkeypatch.setitem(puppets.STYLES, "quirk", (("L", "R"), text))
    return Puppet("quirk", **more)


def mapped(path):
    return {bone: found.joint for bone, found in model_report(path).bones.items()}


def test_character_creators_neck_and_jaw(tmp_path, monkeypatch):
    puppet = styled(monkeypatch, CHARACTER_CREATOR)
    for node in puppet.glb.lists["nodes"]:
        node["name"] = "CC_Base_" + node["name"]
    assert mapped(puppet.save(tmp_path / "a.glb")) == {j.bone: "CC_Base_" + j.name for j in puppet.joints if j.bone}


@pytest.mark.parametrize("named", [True, False])
def test_a_finger_is_not_taken_for_a_missing_wrist(tmp_path, monkeypatch, named):
    puppet = styled(monkeypatch, NO_WRIST, named=named)
    bones, model = mapped(path := puppet.save(tmp_path / "a.glb")), load_model(path)
    for bone in ("leftLowerArm", "leftIndexProximal", "rightMiddleDistal"):
        assert bones[bone] == (puppet.joints[puppet.node(bone)].name if named else f"node {puppet.node(bone)}")
    assert "leftHand" not in bones
    assert np.allclose(model.rig.rest[BONE["leftHand"]], puppets.PLACES["leftHand"], atol=0.02)


def mini_figure():
    """A torso with a head and two arms, and two legs beside it. Each is one box."""
    glb = GlbWriter()

    def part(name, place, middle, half, children=()):
        surface = {"attributes": {"POSITION": glb.accessor(puppets._CORNERS * half + middle)}}
        mesh = glb.add("meshes", {"primitives": [surface | {"indices": glb.accessor(puppets._FACES.astype(np.uint8))}]})
        return glb.add("nodes", {"name": name, "translation": place, "mesh": mesh, "children": list(children)})

    sides = (("left", 1), ("right", -1))
    top = [part(f"arm-{side}", [0.1 * x, 0.11, 0], (0.14 * x, 0, 0), (0.14, 0.05, 0.05)) for side, x in sides]
    top.append(part("head", [0, 0.17, 0], (0, 0.16, 0), (0.2, 0.16, 0.16)))
    low = [part(f"leg-{side}", [0.08 * x, 0.18, 0], (0, -0.09, 0), (0.06, 0.09, 0.06)) for side, x in sides]
    low.append(part("torso", [0, 0.18, 0], (0, 0.085, 0), (0.14, 0.085, 0.1), top))
    glb.add("nodes", {"name": "root", "children": low})
    swing = glb.accessor(Rotation.from_euler("x", [[0], [-0.6]]).as_quat())
    samplers = [{"input": glb.accessor(np.array([0, 0.5])), "output": swing}]
    glb.add(
        "animations", {"samplers": samplers, "channels": [{"sampler": 0, "target": {"node": 3, "path": "rotation"}}]}
    )
    return glb.to_bytes()


def test_a_figure_with_one_joint_in_each_limb_walks_stiffly(tmp_path):
    (path := tmp_path / "mini.glb").write_bytes(mini_figure())
    model, bones = load_model(path), mapped(path)
    assert_sound(model)
    assert [bones[bone] for bone in ("leftUpperArm", "rightUpperLeg", "head")] == ["arm-left", "leg-right", "head"]
    (primitive,) = model.primitives
    assert primitive.positions[:, 1].min() == pytest.approx(0, abs=1e-5) and primitive.positions[
        :, 1
    ].max() == pytest.approx(1.7)
    assert not np.isin(primitive.joints, [BONE["leftLowerArm"], BONE["leftLowerLeg"]]).any()
    thigh = load_clips(path)["mini"].frames[-1, :, BONE["leftUpperLeg"]]
    assert np.allclose(Rotation.from_quat(thigh).as_rotvec(), (-0.6, 0, 0), atol=1e-3)
    world = World()
    ada = world.spawn("Ada", model, autonomous=False)
    ada.move((0, 0, 1))
    strides = []
    for _ in range(60):
        world.step(1 / 30)
        strides.append(ada.bone_position("leftLowerLeg").z - ada.bone_position("rightLowerLeg").z)
    assert min(strides) < -0.05 and max(strides) > 0.05


@pytest.mark.parametrize(("rest", "keyed"), [(0.01, 1), (1, 0.01), (0.01, 0.01)])
def test_a_clip_that_keys_its_armature_at_another_scale(tmp_path, rest, keyed):
    puppet = Puppet()
    puppet.animate(marching(4), np.arange(4) / 30)
    plain = load_clips(puppet.save(tmp_path / "plain.glb"))["take"]
    glb, (animation,) = puppet.glb, puppet.glb.lists["animations"]
    puppet.roots[0] = top = glb.add("nodes", {"children": [0], "scale": [rest] * 3})
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": top, "path": "scale"}})
    animation["samplers"].append(
        {"input": glb.accessor(np.zeros(1)), "output": glb.accessor(np.full((1, 3), float(keyed)))}
    )
    clip = load_clips(puppet.save(tmp_path / "scaled.glb"))["take"]
    assert np.allclose(clip.frames[:, :, SHIFT], plain.frames[:, :, SHIFT], atol=1e-3)


def test_integers_written_with_a_decimal_point(tmp_path):
    glb = vrm1_character().glb
    document = json.loads(json.dumps(glb.document()), parse_int=float)
    (tmp_path / "a.vrm").write_bytes(pack_glb(document, bytes(glb.binary)))
    model = load_model(tmp_path / "a.vrm")
    assert len(model.primitives[0].morphs) == 52 and model.presets["happy"].morphs and model.springs
    document["meshes"][0]["primitives"][0]["mode"] = 4.5
    (tmp_path / "b.vrm").write_bytes(pack_glb(document, bytes(glb.binary)))
    with pytest.raises(AltiverseError, match="mode"):
        load_model(tmp_path / "b.vrm")


def test_morph_names_on_accessors_and_an_unknown_required_extension(tmp_path, caplog):
    puppet = Puppet()
    puppet.add_morphs(["jawOpen", "eyeBlinkLeft"])
    for name, target in zip(puppet.mesh.pop("extras")["targetNames"], puppet.surface["targets"], strict=True):
        puppet.glb.lists["accessors"][target["POSITION"]]["name"] = name
    puppet.glb.root["extensionsRequired"] = ["KHR_mesh_quantization", "ACME_holograms"]
    assert load_model(path := puppet.save(tmp_path / "a.glb")).morph_names[:2] == ("jawOpen", "eyeBlinkLeft")
    assert "requires ACME_holograms, which" in caplog.text and "ACME_holograms" in model_report(path).notes[0]


def test_an_expression_moves_only_the_mesh_that_it_binds(tmp_path):
    puppet = vrm1_character()
    meshes, nodes = puppet.glb.lists["meshes"], puppet.glb.lists["nodes"]
    alone = load_model(puppet.save(tmp_path / "a.vrm"))
    face = next(node for node in nodes if "mesh" in node and meshes[node["mesh"]]["primitives"][0].get("targets"))
    twin = puppet.glb.add("nodes", face | {"name": "twin", "mesh": puppet.glb.add("meshes", meshes[face["mesh"]])})
    for scene in puppet.glb.lists.get("scenes", ()):
        scene["nodes"].append(twin)
    both = load_model(puppet.save(tmp_path / "b.vrm"))

    def moved(model, morphs):
        return sum(len(p.morphs[morph].vertices) for p in model.primitives for morph in morphs if morph in p.morphs)

    assert moved(both, both.presets["happy"].morphs) == moved(alone, alone.presets["happy"].morphs) > 0
    unbound = [alone.morph_names.index("jawOpen")]
    assert moved(both, unbound) == 2 * moved(alone, unbound) > 0


@pytest.mark.filterwarnings("ignore:Gimbal lock")
def test_a_bvh_of_one_pose_with_no_frame_time(tmp_path):
    text = bvh_text(marching(1))
    (tmp_path / "usual.bvh").write_text(text)
    assert "End Site" in text
    (tmp_path / "odd.bvh").write_text(re.sub(r"Frame Time: \S+", "Frame Time: 0", text).replace("End Site", "EndSite"))
    assert np.array_equal(
        load_clips(tmp_path / "odd.bvh")["odd"].frames, load_clips(tmp_path / "usual.bvh")["usual"].frames
    )


def sided(*names):
    return [name + side for name in names for side in "LR"]


def test_character_creators_face():
    visemes = ["V_Open", "V_Explosive", "V_Dental_Lip", "V_Tight_O", "V_Tight", "V_Wide", "V_Affricate", "V_Lip_Open"]
    brows = sided("Brow_Raise_Inner_", "Brow_Raise_Outer_", "Brow_Drop_")
    others = sided("Eye_Blink_", "Eye_Wide_", "Mouth_Smile_", "Mouth_Frown_", "Nose_Sneer_")
    face = map_face([*visemes, *brows, *others, "Jaw_Open", "Mouth_Pucker"], jaw=True, eyes=True)
    assert [face.shown_by[name] for name in ("aa", "PP", "FF", "oh", "ou", "E", "CH", "ih")] == [(v,) for v in visemes]
    assert face.shown_by["browInnerUp"] == tuple(brows[:2]) and face.shown_by["browDownRight"] == ("Brow_Drop_R",)
    assert face.turns_jaw and not face.missing


@pytest.mark.parametrize("prefix", ["eCTRL", "Genesis8Female__eCTRL", "head.eCTRL"])
def test_dazs_face(prefix):
    names = ["vAA", "vEE", "vEH", "vF", "vIH", "vM", "vOW", "vS", "vSH", "vT", "vTH", "vUW", "MouthOpen", "MouthSmile"]
    names += ["MouthFrown", "BrowSqueeze", "BrowInnerUp-Down", "NoseWrinkle", "Surprised_HD", "EyesClosed"]
    names += sided("EyesClosed", "MouthSmileSimple", "BrowOuterUp-Down")
    face = map_face([prefix + name for name in names], eyes=True)
    expected = {"aa": "vAA", "PP": "vM", "SS": "vS", "jawOpen": "MouthOpen", "mouthSmileLeft": "MouthSmileSimpleL"}
    expected |= {"eyeBlinkRight": "EyesClosedR", "browInnerUp": "BrowInnerUp-Down", "browDownLeft": "BrowSqueeze"}
    assert {name: face.shown_by[name] for name in expected} == {k: (prefix + v,) for k, v in expected.items()}
    assert not face.missing


def test_draco_gives_the_same_mesh(data, tmp_path):
    pytest.importorskip("DracoPy")
    packed = data / "fbx" / "kenney_draco_by_fbx2gltf.glb"
    (ours,), (plain,) = load_model(packed).primitives, load_model(data / "fbx" / "kenney_by_fbx2gltf.glb").primitives
    gaps = np.linalg.norm(ours.positions[:, None] - plain.positions, axis=-1)
    assert len(ours.triangles) == len(plain.triangles) and gaps.min(axis=1).max() < 0.002
    assert (ours.joints[:, 0] == plain.joints[gaps.argmin(axis=1), 0]).mean() > 0.97
    (tmp_path / "bad.glb").write_bytes(packed.read_bytes().replace(b"DRACO", b"DRECK"))
    with pytest.raises(AltiverseError, match="Draco data is damaged"):
        load_model(tmp_path / "bad.glb")


def test_draco_without_its_package_says_what_to_install_and_still_gives_clips(data, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    (path := tmp_path / "a.glb").write_bytes((data / "fbx" / "kenney_draco_by_fbx2gltf.glb").read_bytes())
    with pytest.raises(AltiverseError, match=r"pip install DracoPy"):
        load_model(path)
    assert list(load_clips(path)) == ["Take 001"]
