"""Retargeted motion, against forward kinematics done apart from the product's."""

import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse.errors import AltiverseError
from altiverse.models.loading import load_clips, load_model
from face.muscles import MUSCLE
from skeleton.core.humanoid import BONE, BONES, FOOT, HEAD, HIPS, SHIFT, TOES
from skeleton.retarget import fitted
from tests.models.puppets import Puppet, a_pose, joints_of

USUAL = "#Arm #ForeArm #Hand #UpLeg #Leg #Foot", ("Left", "Right")
DAZ = "#Shldr #ForeArm #Hand #Thigh #Shin #Foot", ("l", "r")
TAKES = {
    "cmu_daz_05_20_dance": DAZ,
    "cmu_daz_martial04_kick": DAZ,
    "cmu_jumping_jacks": ("#Shoulder #Elbow #Wrist #Hip #Knee #Ankle", ("Left", "Right")),
    "cmu_mb_01_01_jumps": USUAL,
    "cmu_mb_05_20_dance": USUAL,
    "fair_wave_hello": USUAL,
    "pymo_walk": USUAL,
    "rokoko_jesse_dance": USUAL,
}
RIGS = ("vrm0_godette.vrm", "kaykit_knight.glb", "godot_platformer_robot.glb")
LIMBS = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"]


def bvh_positions(text, times):
    """Each joint's world positions at the frames nearest to `times`."""
    hierarchy, motion = text.split("MOTION")
    _, step, *lines = motion.strip().splitlines()
    rows = np.array(
        [lines[min(round(time / float(step.split()[-1])), len(lines) - 1)].split() for time in times], float
    )
    column, stack, positions = 0, [(Rotation.identity(len(times)), 0)], {}
    pattern = r"End Site\s*{[^}]*}|(?:ROOT|JOINT) (\S+)\s*{\s*OFFSET([^\n]*)\s*CHANNELS \d([^\n]*)|(})"
    for name, offset, channels, closing in re.findall(pattern, hierarchy):
        if closing:
            stack.pop()
        elif name:
            order = "".join(channel[0] for channel in channels.split())
            values, column = rows[:, column : column + len(order)], column + len(order)
            above, origin = stack[-1]
            positions[name] = origin + above.apply(
                values[:, :3] if len(order) == 6 else np.array(offset.split(), float)
            )
            stack.append((above * Rotation.from_euler(order[-3:], values[:, -3:], degrees=True), positions[name]))
    return positions


def bend(a, b, c):
    first, second = b - a, c - b
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=-1), np.sum(first * second, axis=-1)))


def world_angles(first, second, rig):
    """Degrees between two clips' world rotations, by frame and bone."""
    turns = rig.place(first)[0] @ np.swapaxes(rig.place(second)[0], -1, -2)
    return np.degrees(np.arccos(np.clip((np.trace(turns, axis1=-2, axis2=-1) - 1) / 2, -1, 1)))


@pytest.fixture(scope="module")
def rigs(data):
    return [load_model(data / "avatars" / name).rig for name in RIGS]


@pytest.mark.parametrize("name", TAKES)
def test_captures_keep_their_elbows_knees_sides_and_floor(data, rigs, name):
    path = data / "motion" / f"{name}.bvh"
    clip = load_clips(path)[name]
    assert 30 <= clip.fps <= 60 and (np.sum(clip.frames[1:] * clip.frames[:-1], axis=1)[:, :SHIFT] >= 0).all()
    source = bvh_positions(path.read_text(), np.arange(len(clip.frames)) / clip.fps)
    joints, marks = TAKES[name]
    for rig in rigs:
        rotations, positions = rig.place(fitted(clip, rig).frames)
        for side, mark in zip(("left", "right"), marks, strict=True):
            ours = [positions[:, BONE[side + part]] for part in LIMBS]
            theirs = [source[joint] for joint in joints.replace("#", mark).split()]
            for limb in (slice(0, 3), slice(3, 6)):
                assert np.abs(bend(*ours[limb]) - bend(*theirs[limb])).mean() < 1.5
        soles = (positions[:, [*FOOT, *TOES], 1] - rig.rest[[*FOOT, *TOES], 1]).min(axis=1)
        assert soles.min() > -0.015 and np.median(soles) < 0.05
        assert rotations[0, HIPS, 0, 0] > 0.9 and abs(rotations[0, HIPS, 2, 0]) < 0.01
        assert np.median(rotations[:, HEAD, 1, 1]) > 0.85
        assert np.abs(positions[:, HIPS, ::2]).max() < 0.5 * rig.hip_height


def test_one_take_on_two_skeletons_is_one_motion(data, rigs):
    daz, builder = (load_clips(data / "motion" / f"cmu_{kind}_05_20_dance.bvh").popitem()[1] for kind in ("daz", "mb"))
    apart = world_angles(daz.frames[10:], builder.frames[10:], rigs[0]).mean(axis=0)
    assert apart[[HIPS, BONE["leftUpperLeg"], BONE["rightLowerLeg"], HEAD]].max() < 20
    assert np.linalg.norm(daz.travel[-1] - builder.travel[-1]) < 0.2 * np.linalg.norm(builder.travel[-1])


def test_a_leading_t_pose_does_not_flash(data):
    for name in ("cmu_daz_05_20_dance", "cmu_mb_05_20_dance"):
        frames = load_clips(data / "motion" / f"{name}.bvh")[name].frames
        assert np.sum(frames[0] * frames[3], axis=0)[:SHIFT].min() > 0.99


def bvh_text(poses, path=None, along_x=False, world=None):
    """A capture of the SMPL puppet. `along_x` lays every bone along x, so that its zero pose is a heap."""
    puppet, joints = Puppet("smpl"), joints_of("smpl")
    children = [
        [index for index, other in enumerate(joints) if other.parent == parent] for parent in range(len(joints))
    ]
    puppet.rolls[:] = np.eye(3)
    for index, below in enumerate(children):
        if along_x and index and below:
            reach = joints[below[0]].place - joints[index].place
            axis = np.where(np.abs(reach) == np.abs(reach).max(), np.sign(reach), 0)
            puppet.rolls[index] = np.stack([axis, np.roll(axis, 1), np.cross(axis, np.roll(axis, 1))], axis=1)
    puppet.world[:3, :3] = (world or Rotation.identity()).as_matrix()
    keys = [list(puppet.relative(puppet.placed(pose))) for pose in poses]
    order = []

    def describe(index):
        order.append(index)
        moves = "6 Xposition Yposition Zposition" if index == 0 else "3"
        offset = " ".join(f"{100 * value:.4f}" for value in keys[0][index]["translation"])
        head = f"{'JOINT' if index else 'ROOT'} {joints[index].name}\n{{\nOFFSET {offset}\n"
        tail = "".join(map(describe, children[index])) or "End Site\n{\nOFFSET 0 0 0\n}\n"
        return f"{head}CHANNELS {moves} Zrotation Xrotation Yrotation\n{tail}}}\n"

    text = f"HIERARCHY\n{describe(0)}MOTION\nFrames: {len(poses)}\nFrame Time: 0.033333\n"
    for key, place in zip(keys, np.zeros((len(keys), 3)) if path is None else path, strict=True):
        turns = Rotation.from_quat([key[index]["rotation"] for index in order]).as_euler("ZXY", degrees=True)
        text += " ".join(f"{value:.4f}" for value in (*100 * (key[0]["translation"] + place), *turns.ravel())) + "\n"
    return text


def marching(count=30, heading=0):
    """Lifts the left knee and the right forearm, from arms that hang."""
    poses = []
    for lift in np.sin(np.linspace(0, np.pi, count)) ** 2:
        turns = {"hips": (0, heading, 0), "leftUpperLeg": (-50 * lift, 0, 0), "leftLowerLeg": (60 * lift, 0, 0)}
        turns |= {"leftUpperArm": (0, 0, -75), "rightUpperArm": (0, 0, 75), "rightLowerArm": (0, 15 + 40 * lift, 0)}
        turns |= {"leftLowerArm": (0, -15, 0), "rightLowerLeg": (8, 0, 0), "rightFoot": (-8, 0, 0)}
        poses.append({bone: Rotation.from_euler("xyz", turn, degrees=True) for bone, turn in turns.items()})
    return poses


def assert_same_motion(clip, poses, rig, within):
    expected = clip.frames.copy()
    expected[:, :, :SHIFT] = [[[0], [0], [0], [1]]]
    for frame, pose in zip(expected, poses, strict=True):
        for bone, turn in pose.items():
            frame[:, BONE[bone]] = turn.as_quat()
    apart = world_angles(clip.frames, expected, rig).max(axis=0)
    assert apart.max() < within, BONES[apart.argmax()]


@pytest.mark.filterwarnings("ignore:Gimbal lock")
@pytest.mark.parametrize("along_x", [False, True])
@pytest.mark.parametrize("z_up", [False, True])
def test_a_capture_in_any_zero_pose_and_world_gives_the_motion_that_was_meant(tmp_path, rigs, along_x, z_up):
    world = Rotation.from_euler("x", 90 * z_up, degrees=True)
    path = world.apply(np.outer(np.linspace(0, 1.9, 30), [1, 0, 0]) + np.array([5, 0, 5]))
    (tmp_path / "march.bvh").write_text(bvh_text(marching(heading=90), path, along_x, world))
    clip = load_clips(tmp_path / "march.bvh")["march"]
    assert_same_motion(clip, marching(), rigs[0], within=3)
    assert clip.travel[0] == pytest.approx((0, 0, 0), abs=1e-5) and clip.travel[-1] == pytest.approx(
        (0, 0, 2), abs=0.03
    )
    assert np.abs(clip.frames[:, :3, SHIFT]).max() < 0.02


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(".", ",").replace(" ", "\t").encode(),
        lambda text: text.replace("\n{", " {").replace("left_", "Bip01 left ").lower().encode(),
        lambda text: text.replace("Frames: 30", "Frames: 31").encode() + b"\n\n\x1a",
    ],
    ids=["windows", "utf-16", "commas", "layout", "miscounted"],
)
def test_other_spellings_of_a_capture(tmp_path, respell):
    text = bvh_text(marching())
    (tmp_path / "a.bvh").write_text(text)
    (tmp_path / "b.BVH").write_bytes(respell(text))
    assert np.array_equal(load_clips(tmp_path / "a.bvh")["a"].frames, load_clips(tmp_path / "b.BVH")["b"].frames)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-2000], "truncated"),
        (lambda text: text[:500], "truncated"),
        (lambda text: text.replace("0.033333", "0"), "frame time"),
        (lambda text: text.replace("0.033333", "9").replace("Frames: 30", "") + "", "Frames:"),
        (lambda text: text[:-7] + "nan\n", r"line \d+: expected a number"),
        (lambda text: text.replace("Xrotation", "Wrotation"), "line 5: .*wrotation"),
        (lambda text: re.sub(r"OFFSET.*", "OFFSET 0 0 0", text), "not a humanoid"),
    ],
)
def test_a_broken_capture_is_explained(tmp_path, spoil, message):
    (tmp_path / "bad.bvh").write_text(spoil(bvh_text(marching())))
    with pytest.raises(AltiverseError, match=f"bad.bvh: .*{message}"):
        load_clips(tmp_path / "bad.bvh")


@pytest.mark.parametrize("style", ["unreal", "daz", "biped", "loose feet"])
def test_a_gltf_clip_on_an_a_posed_rig_gives_the_motion_that_was_meant(tmp_path, rigs, style):
    puppet = Puppet(style, a_pose(), Rotation.from_euler("x", 90, degrees=True), unit=100)
    puppet.animate(marching(10), np.arange(10) / 30, "March")
    clip = load_clips(puppet.save(tmp_path / "puppet.glb"))["March"]
    assert_same_motion(clip, marching(10), rigs[0], within=5)
    assert clip.travel is None and np.abs(clip.clearance).max() < 0.01 and clip.mask[SHIFT] == 1


@pytest.mark.parametrize(("interpolation", "degrees"), [("STEP", 0), ("LINEAR", 16), ("CUBICSPLINE", 8.1)])
def test_keys_are_interpolated_as_they_ask_and_mask_only_their_bones(tmp_path, interpolation, degrees):
    puppet = Puppet()
    nod = {"head": Rotation.from_euler("x", 80, degrees=True)}
    puppet.animate([{}, nod], [0, 1], interpolation=interpolation, only=["head"])
    clip = load_clips(puppet.save(tmp_path / "puppet.glb"))["take"]
    assert np.degrees(2 * np.arcsin(clip.frames[[6, 30], 0, HEAD])) == pytest.approx((degrees, 80), abs=0.3)
    assert np.flatnonzero(clip.mask).tolist() == [HEAD]


def test_a_games_clips_stay_in_place_unless_they_have_root_motion(data):
    path = data / "avatars" / "quaternius_ual" / "AnimationLibrary_Godot_Standard.gltf"
    clips = load_clips(path)
    assert len(clips) == 46
    assert {name for name, clip in clips.items() if clip.travel is not None} == {"Roll_RM", "Sword_Attack_RM"}
    assert clips["Roll_RM"].travel[-1, 2] > 3 and np.abs(clips["Roll_RM"].frames[:, 2, SHIFT]).max() < 1


def test_vrma_moves_its_bones_and_its_face(data):
    clip = load_clips(data / "motion" / "three_vrm_test.vrma")["three_vrm_test"]
    assert np.flatnonzero(clip.mask).tolist() == [BONE["rightUpperArm"]]
    assert np.ptp(clip.frames[:, :, BONE["rightUpperArm"]], axis=0).max() > 0.3
    assert clip.muscles[:, MUSCLE["mouthSmileLeft"]].max() > 0.9 and not clip.muscles[0].any()
