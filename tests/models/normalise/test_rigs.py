"""Any humanoid comes out mapped, T-posed and standing."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse.errors import AltiverseError
from altiverse.models.loading import load_model, model_report
from skeleton.core.humanoid import BONE, BONES, FOOT, HAND, LOWER_ARM, LOWER_LEG, TOES, UPPER_ARM, UPPER_LEG, rest_pose
from tests.models.puppets import STYLES, Puppet, a_pose, assert_sound

PUBLIC = {
    "godot_platformer_robot.glb": {"leftUpperArm": "r-arm", "head": "head", "rightLowerLeg": "l-leg"},
    "kaykit_knight.glb": {"leftHand": "wrist.l", "rightFoot": "foot.r"},
    "kenney_human.glb": {"upperChest": "UpperChest", "leftIndexProximal": "LeftHandIndex1"},
    "khronos/CesiumMan.gltf": {"hips": "node 2", "head": "node 20", "leftHand": "node 18"},
    "m2m_human_male.glb": {"hips": "pelvis", "rightLittleDistal": "pinky_03_r"},
    "quaternius_ual/AnimationLibrary_Godot_Standard.gltf": {"chest": "DEF-spine.002", "leftToes": "DEF-toe.L"},
    "valid_black_m_2_busi_meshopt.glb": {"leftEye": "LeftEye", "leftRingProximal": "LeftHandRing1"},
    "vrm0_100avatars_cool_loops.vrm": {"leftThumbMetacarpal": "mixamorig:LeftHandThumb1"},
    "vrm0_godette.vrm": {"leftUpperArm": "upper_arm.l_Armature"},
    "vrm1_isBinary_overrides.vrm": {"rightHand": "Hand.R"},
}
ODD_AXES = Rotation.from_euler("xz", (90, 90), degrees=True)


def assert_t_posed(rig):
    for side, sign in enumerate((1, -1)):
        arm = np.diff(rig.rest[[UPPER_ARM[side], LOWER_ARM[side], HAND[side]]], axis=0)
        leg = np.diff(rig.rest[[UPPER_LEG[side], LOWER_LEG[side], FOOT[side]]], axis=0)
        assert np.abs(arm[:, 1:]).max() < 1e-5 and (arm[:, 0] * sign > 0.03).all()
        assert np.abs(leg[:, ::2]).max() < 1e-5 and (leg[:, 1] < -0.03).all()
        assert rig.rest[TOES[side], 2] > rig.rest[FOOT[side], 2]
    assert np.abs(rig.rest[0, ::2]).max() < 1e-6


@pytest.mark.parametrize("name", PUBLIC)
def test_public_humanoids(data, name):
    if "meshopt" in name:
        pytest.importorskip("meshoptimizer")
    path = data / "avatars" / name
    model, report = load_model(path), model_report(path)
    assert {bone: report.bones[bone].joint for bone in PUBLIC[name]} == PUBLIC[name]
    assert_sound(model)
    assert_t_posed(model.rig)
    if "isBinary" not in name:  # which is a sign on a skeleton, with no body
        heights = np.concatenate([primitive.positions[:, 1] for primitive in model.primitives])
        assert heights.min() == pytest.approx(0, abs=1e-4) and 1 < heights.max() < 2.2


@pytest.mark.parametrize("style", STYLES)
def test_each_tools_bones_are_found_in_an_a_pose_with_odd_axes_and_units(tmp_path, style):
    puppet = Puppet(style, a_pose(), ODD_AXES, unit=100)
    path = puppet.save(tmp_path / "puppet.glb")
    model, report = load_model(path), model_report(path)
    assert {bone: found.joint for bone, found in report.bones.items()} == {
        joint.bone: joint.name for joint in puppet.joints if joint.bone
    }
    assert_t_posed(model.rig)
    assert (report.up, report.facing, report.height) == ("+z", "+x", pytest.approx(1.72, abs=0.01))
    assert np.abs(model.primitives[0].positions - puppet.t_points).max() < 0.012
    assert np.sum(model.primitives[0].normals * puppet.t_normals, axis=1).min() > 0.97


@pytest.mark.parametrize("style", [style for style in STYLES if style != "rigify with controls"])
@pytest.mark.parametrize("pose", [{}, a_pose()], ids=["T", "A"])
def test_unnamed_bones_are_found_by_shape(tmp_path, style, pose):
    puppet = Puppet(style, pose, Rotation.from_euler("y", 180, degrees=True), named=False)
    report = model_report(puppet.save(tmp_path / "puppet.glb"))
    trunk = ("hips", "spine", "chest", "upperChest", "neck", "jaw", "leftEye", "rightEye", "leftToes", "rightToes")
    for node, joint in enumerate(puppet.joints):
        if joint.bone and joint.bone not in trunk:
            assert report.bones[joint.bone].joint == f"node {node}", joint.bone
    assert report.facing == "-z"


def test_geometry_overrules_names_for_left_and_right(tmp_path):
    puppet = Puppet("smpl")
    for node in puppet.glb.lists["nodes"]:
        node["name"] = node["name"].replace("left", "L").replace("right", "left").replace("L", "right")
    report = model_report(puppet.save(tmp_path / "puppet.glb"))
    assert report.bones["leftHand"].joint == "right_wrist" and "exchanged" in report.notes[0]


def test_the_files_own_pose_comes_back_exactly_under_blended_weights(tmp_path):
    pose = {bone: turn for bone, turn in a_pose().items() if "Arm" in bone}
    puppet = Puppet("smpl", pose)
    parents = [max(puppet.joints[owner].parent, 0) for owner in puppet.owners]
    joints = np.stack([puppet.owners, parents, 0 * puppet.owners, 0 * puppet.owners], axis=1).astype(np.uint8)
    puppet.surface["attributes"]["JOINTS_0"] = puppet.glb.accessor(joints)
    puppet.surface["attributes"]["WEIGHTS_0"] = puppet.glb.accessor(np.tile([0.6, 0.4, 0, 0], (len(joints), 1)))
    model = load_model(puppet.save(tmp_path / "puppet.glb"))
    again = rest_pose()
    for bone, turn in pose.items():
        again[:, BONE[bone]] = turn.as_quat()
    mesh = model.primitives[0]
    matrices = np.einsum("nk,nkij->nij", mesh.weights, model.rig.skinning(again)[mesh.joints])
    points = np.einsum("nij,nj->ni", matrices[:, :, :3], mesh.positions) + matrices[:, :, 3]
    assert np.abs(points - puppet.points).max() < 1e-5


def test_palms_that_face_forward_are_turned_down(tmp_path):
    puppet = Puppet(
        "mixamo", {side + "Hand": Rotation.from_euler("x", -80, degrees=True) for side in ("left", "right")}
    )
    rest = load_model(puppet.save(tmp_path / "puppet.glb")).rig.rest
    knuckles = rest[BONE["rightIndexProximal"]] - rest[BONE["rightLittleProximal"]]
    assert knuckles[2] > 0.05 and abs(knuckles[1]) < 0.003


def test_a_file_saved_in_mid_action_stands_in_its_bind_pose(tmp_path):
    bow = {"spine": Rotation.from_euler("x", 40, degrees=True), "leftUpperLeg": Rotation.from_rotvec([-0.8, 0, 0])}
    puppet = Puppet("unreal", saved_in=bow)
    model = load_model(puppet.save(tmp_path / "puppet.glb"))
    assert np.abs(model.primitives[0].positions - puppet.t_points).max() < 0.012


def test_absent_bones_get_plausible_places(tmp_path):
    rig = load_model(Puppet("bare").save(tmp_path / "puppet.glb")).rig
    at = dict(zip(BONES, rig.rest, strict=True))
    assert rig.present.sum() == 13
    assert (np.diff([at[bone][1] for bone in ("hips", "spine", "chest", "upperChest", "neck", "head")]) > 0).all()
    assert at["leftHand"] == pytest.approx((0.7, 1.375, -0.015), abs=0.01)
    assert at["leftHand"][0] < at["leftIndexProximal"][0] < at["leftIndexDistal"][0] < 0.9
    assert 0 < at["leftEye"][0] < 0.08 and 1.55 < at["leftEye"][1] < 1.68 and 0.03 < at["leftEye"][2] < 0.09


@pytest.mark.parametrize(("unit", "height"), [(0.7, 1.204), (100, 1.72), (1000, 1.72), (39.37, 1.7), (0.01, 1.7)])
def test_a_human_height_is_kept_and_any_other_is_rescaled(tmp_path, unit, height):
    assert model_report(Puppet(unit=unit).save(tmp_path / "puppet.glb")).height == pytest.approx(height, abs=0.002)


def test_a_sidecar_overrules_height_facing_and_bones(tmp_path):
    path = Puppet("smpl").save(tmp_path / "puppet.glb")
    before = load_model(path)
    assert load_model(str(path)) is before
    (tmp_path / "puppet.yaml").write_text("height: 3\nfacing: -z\nbones: {chest: spine3, upperChest: null}\n")
    model, report = load_model(path), model_report(path)
    assert model.key != before.key
    assert model.primitives[0].positions[:, 1].max() == pytest.approx(3, abs=1e-3)
    assert report.bones["leftHand"].joint == "right_wrist"
    assert (report.bones["chest"].joint, report.bones["chest"].how) == ("spine3", "yaml")
    assert "upperChest" in report.missing


def test_sides_named_in_a_sidecar_outweigh_the_geometry(tmp_path):
    path = Puppet("smpl").save(tmp_path / "puppet.glb")
    (tmp_path / "puppet.yaml").write_text("bones: {leftUpperArm: right_shoulder}\n")
    report = model_report(path)
    assert report.bones["leftUpperArm"].joint == "right_shoulder"
    assert report.bones["leftFoot"].joint == "right_ankle" and report.facing == "-z"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("heigth: 2", r'puppet.yaml:1:1: .*"height"'),
        ("bones: {lefthand: left_wrist}", r'puppet.yaml:1:9: .*did you mean "leftHand"'),
        ("bones: {leftHand: left_wirst}", r'puppet.yaml:1:19: .*did you mean "left_wrist"'),
        ("bones: {neck: head, head: head}", "already the neck"),
        ("facing: +y", "said to face"),
        ("height: [", "puppet.yaml:"),
    ],
)
def test_a_wrong_sidecar_is_explained(tmp_path, text, message):
    (tmp_path / "puppet.yaml").write_text(text)
    with pytest.raises(AltiverseError, match=message):
        load_model(Puppet("smpl").save(tmp_path / "puppet.glb"))
