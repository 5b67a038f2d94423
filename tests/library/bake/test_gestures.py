"""What baking adds to keys, and how the built-in gestures come out on real bodies."""

import msgspec
import numpy as np
import pytest
import yaml
from scipy.spatial import ConvexHull

from altiverse.figure.default import default_model
from altiverse.library.bake.keyframes import bake_gesture
from altiverse.library.library import Library
from altiverse.library.schema.gestures import Gesture
from altiverse.models.loading import load_model
from face.muscles import MUSCLE
from skeleton.authoring.control_rig import ControlRig
from skeleton.authoring.inbetween import FPS
from skeleton.core.humanoid import BONE, BONE_COUNT, BONES, mirrored
from skeleton.core.rig import standard_rig

RIG = standard_rig()
RAISE = "{time: 0.4, right: {at: shoulder, move: {out: 20, up: 25, forward: 20}, palm: forward, shape: fist}}"


@pytest.fixture(scope="module")
def library():
    return Library()


@pytest.fixture(scope="module")
def bake(library):
    def bake(text):
        gesture = msgspec.convert(yaml.safe_load(text), Gesture)
        return bake_gesture(gesture, ControlRig(RIG), library.poses, library.muscles)

    return bake


def path(frames, bone, rig=RIG):
    return rig.place(frames)[1][:, BONE[bone]]


def head_angle(frames, axis):
    """Degrees that the face is turned toward its left (axis 0) or up (axis 1)."""
    return np.degrees(np.arcsin(RIG.place(frames)[0][:, BONE["head"], axis, 2]))


def turned(frames, bone):
    """Radians that a bone has turned since the first frame."""
    rotations = frames[:, :, BONE[bone]]
    return 2 * np.arccos(np.clip(np.abs(rotations @ rotations[0]), 0, 1))


def test_a_gesture_leaves_rest_and_comes_back(bake):
    frames = bake(f"keys: [{RAISE}]").frames
    assert len(frames) == 31
    assert frames[-1] == pytest.approx(frames[0], abs=2e-3)
    assert np.ptp(path(frames, "rightHand")[:, 1]) > 0.6


def test_a_key_inherits_what_it_does_not_mention_unless_it_resets(bake):
    keys = "[{time: 1, head: {turn: 30}}, {time: 2, spine: {twist: 10}}, {time: 3, reset: true, head: {turn: -5}}]"
    assert head_angle(bake(f"{{looseness: 0, keys: {keys}}}").frames, 0)[30::30] == pytest.approx([30, 40, -5], abs=0.1)


def test_a_key_can_name_a_pose_and_change_it(bake):
    frames = bake("{looseness: 0, keys: [{time: 1, pose: hands_on_hips, left: {at: crown}}]}").frames
    assert path(frames, "rightHand")[30, 1] == pytest.approx(1.03, abs=0.08)
    assert path(frames, "leftHand")[30, 1] > 1.6


def test_a_fast_move_overshoots_and_settles_unless_looseness_is_0(bake):
    keys = "keys: [{time: 0.25, head: {turn: 40}}, {time: 1.5}]"
    loose, exact = (head_angle(bake(f"{{looseness: {amount}, {keys}}}").frames, 0) for amount in (1, 0))
    assert 41.5 < loose.max() < 48 and loose[36] == pytest.approx(40, abs=0.1)
    assert exact.max() == pytest.approx(40, abs=0.01)


def test_the_fingers_arrive_after_the_arm(bake):
    frames = bake(f"keys: [{RAISE}, {{time: 1.5}}]").frames
    angles = [turned(frames, bone) for bone in ("rightUpperArm", "rightIndexProximal", "rightLittleProximal")]
    arm, index, little = (np.interp(0.5, angle[:13] / angle[36], np.arange(13)) for angle in angles)
    assert arm + 0.5 < index < little - 0.5


def test_a_windup_first_goes_the_other_way(bake):
    plain, wound = (
        head_angle(bake(f"keys: [{{time: 1, windup: {windup}, head: {{turn: 40}}}}]").frames, 0)[:30]
        for windup in (0, 0.25)
    )
    assert plain.min() > -0.5 and wound.min() == pytest.approx(-10, abs=1.5)


def test_an_oscillation_has_its_rate_and_amplitude(bake):
    turn = head_angle(bake("oscillate: [{from: 0, to: 4, rate: 1.5, head: {turn: 20}}]").frames, 0)[:-1]
    assert np.fft.rfftfreq(len(turn), 1 / FPS)[np.abs(np.fft.rfft(turn)).argmax()] == 1.5
    assert (turn.min(), turn.max()) == pytest.approx((-20, 20), abs=0.3)


def test_a_hand_on_the_head_stays_there_while_the_head_shakes(bake):
    frames = bake("""
        keys: [{time: 0.5, right: {at: forehead, shape: flat}}, {time: 3}]
        oscillate: [{from: 0.5, to: 3, rate: 1, head: {turn: 15}}]
    """).frames[36:80]
    rotations, positions = RIG.place(frames)
    knuckle, head = positions[:, BONE["rightMiddleProximal"]], BONE["head"]
    on_head = np.einsum("fij,fi->fj", rotations[:, head], knuckle - positions[:, head])
    assert np.ptp(knuckle, axis=0).max() > 0.05 > 3 * np.ptp(on_head, axis=0).max()


def test_a_hand_goes_round_the_body_from_the_back_to_the_front(bake):
    keys = "[{time: 0.6, left: {at: lower back, with: back}}, {time: 1.6, left: {at: belly}}]"
    knuckle = path(bake(f"keys: {keys}").frames, "leftMiddleProximal")[18:49]
    beside = knuckle[np.abs(knuckle[:, 2]) < 0.05]
    assert len(beside) and beside[:, 0].min() > 0.15
    assert knuckle[0, 2] < -0.1 and knuckle[-1, 2] > 0.1


def test_faces_are_keyed_and_mirrored_with_the_body(bake):
    keys = "keys: [{time: 0.5, face: {eyeBlinkLeft: 0.8}, head: {turn: 20}, left: {at: hip}}, {time: 1}]"
    plain, flipped = bake(keys), bake(f"{{mirror: true, {keys}}}")
    assert plain.muscles[[0, 22, -1], MUSCLE["eyeBlinkLeft"]] == pytest.approx([0, 0.8, 0])
    assert flipped.muscles[22, [MUSCLE["eyeBlinkLeft"], MUSCLE["eyeBlinkRight"]]] == pytest.approx([0, 0.8])
    assert flipped.frames == pytest.approx(mirrored(plain.frames))
    assert (flipped.mask[BONE["leftHand"]], flipped.mask[BONE["rightHand"]]) == (0, 1)


@pytest.mark.parametrize(
    "text",
    [
        "keys: [{time: 0, head: {nod: 10}}]",
        "{duration: 0.1, sustain: [0, 0.1], keys: [{time: 0.1, windup: 1, ease: snap, hands: {at: other hand}}]}",
        "keys: [{time: 1, crouch: 200, stance: -200, hips: {bend: 180}, feet: {move: {up: 200}, heel: -180}}]",
        "keys: [{time: 1, seat: -200, hands: {at: chest, move: {back: 10}, arm: {roll: 180, bend: -180}}}]",
        "oscillate: [{from: 0, to: 0.1, rate: 12, wave: noise, decay: 1, weight: left, face: {smile: 1}}]",
    ],
)
def test_absurd_gestures_still_bake_to_rotations(bake, text):
    frames = bake(text).frames
    assert np.isfinite(frames).all()
    assert np.linalg.norm(frames[..., :BONE_COUNT], axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("layer: head", 'one of "keys"'),
        ("{clip: a.glb, keys: [{time: 1}]}", 'one of "keys"'),
        ("keys: [{time: 1}, {time: 0.5}]", "key at 0.5 s must be later"),
        ("{keys: [{time: 1}], markers: {hit: 9}}", 'marker "hit" is at 9 s'),
        ("{keys: [{time: 1}], sustain: [1, 0.5]}", '"sustain" must end'),
        ("keys: [{time: 1, left: {at: hip}}, {time: 2, right: {palm: up}}]", 'key at 2 s, a hand with "palm"'),
        ("oscillate: [{from: 2, to: 1, rate: 1}]", 'later than "from"'),
    ],
)
def test_mistakes_are_named(bake, text, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        bake(text)


@pytest.fixture(scope="module", params=["default", "vrm0_godette.vrm", "kaykit_knight.glb", "m2m_human_male.glb"])
def model(request):
    if request.param == "default":
        return default_model()
    return load_model(request.getfixturevalue("data") / "avatars" / request.param)


def test_built_in_gestures_are_smooth_keep_their_feet_and_loop_without_a_seam(library, model):
    rig = model.rig
    for name, gesture in library.gestures.items():
        clip, timing = library.baker.gesture(name, rig), library.baker.timing(name)
        assert clip.duration == pytest.approx(timing.duration), name
        rotations = clip.frames[..., :BONE_COUNT]
        step = np.degrees(2 * np.arccos(np.clip((rotations[1:] * rotations[:-1]).sum(1), -1, 1)))
        sudden = "hit" in gesture.markers or any(key.ease in ("snap", "strike") for key in gesture.keys)
        assert step.max() < (70 if sudden else 40), name
        if gesture.sustain:
            first, last = (clip.frames[round(time * FPS)] for time in timing.sustain)
            assert first == pytest.approx(last, abs=1e-4), name
        if not clip.lifts_feet:
            assert np.ptp(path(clip.frames, "leftFoot", rig), axis=0).max() < 0.002 * rig.hip_height, name


def test_built_in_gestures_keep_elbows_and_wrists_within_human_limits(library, model):
    for name in library.gestures:
        rotations, at = model.rig.place(library.baker.gesture(name, model.rig).frames)
        for side, outward in (("left", 1), ("right", -1)):
            shoulder, elbow, wrist = (BONE[side + part] for part in ("UpperArm", "LowerArm", "Hand"))
            forearm = at[:, wrist] - at[:, elbow]
            forearm /= np.linalg.norm(forearm, axis=1, keepdims=True)
            along, aside, ahead = np.einsum("fij,fi->jf", rotations[:, shoulder], forearm)
            bend = np.degrees(np.arctan2(ahead, along * outward))
            assert np.abs(aside).max() < 0.02 and bend.min() > -3 and bend.max() < 156, name
            assert (forearm * rotations[:, wrist, :, 0] * outward).sum(1).min() > np.cos(np.radians(82)), name


def test_built_in_gestures_keep_the_hands_out_of_the_mesh(library):
    model = default_model()
    rig, shown = model.rig, [p for p in model.primitives if p.part is None or p.part in model.appearance.parts]
    points = np.concatenate([p.positions for p in shown])
    owners = np.concatenate([p.joints[np.arange(len(p.joints)), p.weights.argmax(1)] for p in shown])
    skin = len(shown[0].positions)  # hair gives way
    hulls = {BONE["head"]: points[:skin][owners[:skin] == BONE["head"]]}
    hulls |= {BONE[bone]: points[owners == BONE[bone]] for bone in ("hips", "spine", "chest", "upperChest")}
    hulls = {bone: ConvexHull(cloud - rig.rest[bone]).equations for bone, cloud in hulls.items()}
    probes = [index for index, bone in enumerate(BONES) if bone.endswith(("Hand", "MiddleProximal", "MiddleDistal"))]
    for name in library.gestures:
        rotations, at = rig.place(library.baker.gesture(name, rig).frames)
        for bone, planes in hulls.items():
            local = (at[:, probes] - at[:, [bone]]) @ rotations[:, bone]
            depth = -(local @ planes[:, :3].T + planes[:, 3]).max(-1)
            assert depth.max() < 0.02, (name, BONES[bone])


def test_the_wave_holds_the_right_hand_up_and_swings_it(library):
    rig = default_model().rig
    frames = library.baker.gesture("wave", rig).frames
    hand = path(frames, "rightHand", rig)
    raised = hand[hand[:, 1] > rig.rest[BONE["head"], 1] - 0.02]
    assert len(raised) > 1.5 * FPS
    assert np.count_nonzero(np.diff(np.sign(np.diff(raised[:, 0])))) >= 6
    assert library.layers[library.baker.timing("wave").layer].mask()[BONE["leftUpperLeg"]] == 0


@pytest.mark.parametrize(
    ("name", "bone"),
    [("punch_left", "leftHand"), ("punch_right", "rightHand"), ("kick_left", "leftFoot"), ("kick_right", "rightFoot")],
)
def test_a_blow_is_at_full_stretch_on_its_hit_marker(library, name, bone):
    ahead = path(library.baker.gesture(name, RIG).frames, bone)[:, 2]
    assert ahead[round(library.baker.timing(name).markers["hit"] * FPS)] > max(0.6, 0.93 * ahead.max())
