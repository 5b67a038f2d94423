"""Poses, judged by numpy's forward kinematics and by the avatar's own mesh rather than by the solver's figures."""

import msgspec
import numpy as np
import pytest
import yaml

from altiverse.figure.default import default_model
from altiverse.library.bake.keyframes import bake_pose
from altiverse.library.schema.poses import Pose
from skeleton.authoring.control_rig import ControlRig
from skeleton.core.humanoid import BONE, BONES, SHIFT, mirrored
from skeleton.core.rig import Rig, standard_rig

RIG = standard_rig()


def bake(text, rig=RIG):
    return bake_pose(msgspec.convert(yaml.safe_load(text), Pose), ControlRig(rig))


def place(text, rig=RIG):
    rotations, positions = rig.place(bake(text, rig).frames[0])
    return dict(zip(BONES, rotations, strict=True)), dict(zip(BONES, positions, strict=True))


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b), -1, 1)))


def resized(size, arms=1.0):
    rest, bulk = RIG.rest.copy(), RIG.bulk.copy()
    for bone in range(BONE["leftShoulder"], len(BONES)):
        for x in (rest[bone, :1], bulk[bone, :, 0]):
            x += np.sign(x) * np.maximum(np.abs(x) - 0.17, 0) * (arms - 1)
    return Rig(rest * size, RIG.present, bulk * size)


@pytest.mark.parametrize(
    ("text", "axis", "expected"),
    [
        ("spine: {bend: 30}", 1, (0, np.sqrt(3), 1)),
        ("hips: {twist: 30}", 2, (1, 0, np.sqrt(3))),
        ("spine: {lean: 30}", 1, (1, np.sqrt(3), 0)),
        ("head: {nod: 30}", 2, (0, -1, np.sqrt(3))),
        ("head: {turn: -30}", 2, (-1, 0, np.sqrt(3))),
        ("head: {tilt: 30}", 1, (1, np.sqrt(3), 0)),
        ("head: {jut: 30}", 1, (0, 1, 0)),
    ],
)
def test_angles_turn_the_head_the_way_that_their_names_say(text, axis, expected):
    assert degrees_between(place(text)[0]["head"][:, axis], expected) < 0.1


@pytest.mark.parametrize(("size", "arms"), [(1, 1), (0.3, 1), (3, 1), (1, 1.4), (1, 0.8)])
def test_a_hand_meets_its_target_in_centimetres_of_the_rigs_own_arm(size, arms):
    rig, random = resized(size, arms), np.random.default_rng(1)
    for out, up, forward in random.uniform((0, -25, 22), (25, 25, 36), (8, 3)):
        text = f"right: {{at: shoulder, with: wrist, move: {{out: {out}, up: {up}, forward: {forward}}}}}"
        wanted = rig.rest[BONE["rightUpperArm"]] + np.array([-out, up, forward]) / 100 * size * arms
        assert np.linalg.norm(place(text, rig)[1]["rightHand"] - wanted) < 0.005 * size


def test_palm_fingers_and_elbow_face_as_told():
    target = "at: shoulder, move: {down: 10, forward: 38}"
    hand = place(f"left: {{{target}, palm: up, fingers: forward}}")[0]["leftHand"]
    assert degrees_between(-hand[:, 1], (0, 1, 0)) < 10 and degrees_between(hand[:, 0], (0, 0, 1)) < 12
    low, wide = (place(f"left: {{{target}, elbow: {way}}}")[1]["leftLowerArm"] for way in ("down", "out"))
    assert wide[0] > low[0] + 0.1 and wide[1] > low[1] + 0.05


def test_a_target_out_of_reach_is_pointed_at_with_an_easy_wrist():
    turns, at = place("left: {at: shoulder, move: {forward: 200, up: 100}}")
    assert degrees_between(at["leftHand"] - at["leftUpperArm"], (0, 1, 2)) < 6
    assert degrees_between(turns["leftHand"][:, 0], at["leftHand"] - at["leftLowerArm"]) < 20


def test_plain_angles_swing_an_arm_and_bend_its_elbow():
    _, at = place("right: {arm: {swing: 90, bend: 75}}")
    upper, lower = at["rightLowerArm"] - at["rightUpperArm"], at["rightHand"] - at["rightLowerArm"]
    assert upper[2] > 0.25 and abs(upper[1]) < 0.02 and lower[1] > 0.2
    assert degrees_between(upper, lower) == pytest.approx(90, abs=1)  # it hangs bent by 15


@pytest.mark.parametrize("landmark", ["forehead", "cheek", "chest", "heart", "belly", "hip", "other ribs"])
def test_a_palm_lies_on_the_skin_of_a_real_mesh(landmark):
    model = default_model()
    rotations, positions = model.rig.place(bake(f"left: {{at: {landmark}, shape: flat}}", model.rig).frames[0])
    hand = BONE["leftHand"]
    palm = (2 * positions[BONE["leftMiddleProximal"]] + positions[hand]) / 3
    shown = [p for p in model.primitives if p.part is None or p.part in model.appearance.parts]
    trunk = np.concatenate([p.positions[p.joints[np.arange(len(p.joints)), p.weights.argmax(1)] <= 8] for p in shown])
    nearest = trunk[np.argsort(np.linalg.norm(trunk - palm, axis=1))[:4]].mean(0)
    gap = (palm - nearest) @ rotations[hand, :, 1]  # along the back of the hand, so negative is inside
    assert 0 < gap < 0.045


@pytest.mark.parametrize("text", ["crouch: 30", "weight: left", "hips: {bend: 40, twist: 20, move: {right: 8}}"])
def test_the_feet_stay_flat_and_in_place_while_the_hips_move(text):
    (stood, standing), (turns, at) = place("crouch: 0"), place(text)
    assert np.linalg.norm(at["hips"] - standing["hips"]) > 0.03
    for foot in ("leftFoot", "rightFoot"):
        assert at[foot] == pytest.approx(standing[foot], abs=1e-3)
        assert turns[foot] == pytest.approx(stood[foot], abs=1e-3)


def test_legs_follow_stance_steps_heels_hops_and_seats():
    standing = place("crouch: 0")[1]
    wide = place("stance: 50")[1]
    assert wide["leftFoot"][0] - wide["rightFoot"][0] == pytest.approx(0.5, abs=0.01)
    kicking = place("right_foot: {move: {up: 50, forward: 40}}")[1]
    assert kicking["rightFoot"] - standing["rightFoot"] == pytest.approx((0, 0.5, 0.4), abs=1e-3)
    assert kicking["hips"] == pytest.approx(standing["hips"], abs=1e-3)
    tiptoe = place("feet: {heel: 30}")[1]
    assert tiptoe["leftToes"] == pytest.approx(standing["leftToes"], abs=1e-3)
    assert tiptoe["hips"][1] > standing["hips"][1] + 0.04
    assert place("hop: 20")[1]["leftFoot"][1] == pytest.approx(standing["leftFoot"][1] + 0.2, abs=1e-3)
    assert place("seat: 45")[1]["leftUpperLeg"][1] == pytest.approx(0.54, abs=0.02)


def test_a_fist_brings_the_fingertips_to_the_palm_and_a_point_leaves_one_out():
    def reach(shape, finger):
        at = place(f"right: {{shape: {shape}}}")[1]
        return np.linalg.norm(at[f"right{finger}Distal"] - at["rightHand"])

    assert reach("fist", "Middle") < 0.6 * reach("open", "Middle")
    assert reach("point", "Index") > 0.95 * reach("open", "Index") > 1.5 * reach("point", "Ring")


def test_mirror_gives_the_mirror_image():
    text = """
        weight: left
        spine: {bend: 5, twist: 10, lean: 4}
        head: {turn: 20, tilt: 5}
        hips: {move: {left: 3}}
        left_foot: {move: {forward: 10}, turn: 20}
        right: {at: chin, with: knuckles, shape: ponder}
        left: {at: other elbow}
        mirror: """
    assert bake(text + "true").frames == pytest.approx(mirrored(bake(text + "false").frames), abs=5e-3)


@pytest.mark.parametrize(
    ("text", "speaks", "adds", "silent"),
    [
        ("head: {nod: 5}", ["neck", "head"], [], ["hips", "spine", "leftUpperArm", "leftFoot"]),
        ("left: {at: hip}", ["leftShoulder", "leftHand", "leftRingDistal"], [], ["head", "rightHand"]),
        ("hands: {shape: fist}", ["leftRingDistal", "rightThumbDistal"], [], ["leftHand", "rightUpperArm"]),
        ("shrug: 10", [], ["leftShoulder", "rightUpperArm"], ["leftLowerArm", "spine"]),
        ("crouch: 5", ["hips", "leftUpperLeg", "rightToes"], [], ["spine", "leftShoulder"]),
    ],
)
def test_a_pose_speaks_only_for_what_it_mentions(text, speaks, adds, silent):
    baked = bake(text)
    for bones, expected in ((speaks, (1, 0)), (adds, (1, 1)), (silent, (0, 0))):
        assert [(baked.mask[BONE[bone]], baked.added[BONE[bone]]) for bone in bones] == [expected] * len(bones)
    assert baked.mask[SHIFT] == baked.mask[BONE["hips"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left: {at: hip, palm: forwrd}", 'did you mean "forward"'),
        ("left: {at: hip, elbow: up down}", "points nowhere"),
        ("hands: {move: {up: 5}}", 'needs "at"'),
        ("left: {at: hipp}", "hipp"),
        ("spine: {bend: .nan}", "bend"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        bake(text)
