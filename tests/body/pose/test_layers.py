"""Layers, checked against a plain numpy twin on random clips, and by what the hands do on real ones."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from altiverse import World
from altiverse.body.pose.poser import Poser
from altiverse.events import GestureEnded, GesturePlayed, Joined
from altiverse.library.library import Library
from altiverse.library.schema.layers import Layer
from altiverse.models.model import Model
from altiverse.state.store import Store
from face.muscles import MUSCLES
from skeleton.core.clip import Clip
from skeleton.core.humanoid import BONE, BONE_COUNT, HEAD, LANES, SHIFT, UPPER_ARM, UPPER_LEG, mirrored, rest_pose
from skeleton.core.rig import standard_rig

RIG = standard_rig()


def pose_of(rotations, shift=(0, 0, 0)):
    pose = rest_pose()
    pose[:, :BONE_COUNT], pose[:3, SHIFT] = rotations.as_quat(canonical=True).T, shift
    return pose


def rotations_of(pose):
    return Rotation.from_quat(pose[:, :BONE_COUNT].T)


def random_pose(random):
    return pose_of(Rotation.from_rotvec(random.uniform(-0.4, 0.4, (BONE_COUNT, 3))), random.uniform(-0.1, 0.1, 3))


def random_clip(name, random, **fields):
    """Four seconds, a frame a second."""
    return Clip(name, np.stack([random_pose(random) for _ in range(5)]), np.ones(LANES, np.float32), fps=1, **fields)


def twin(beneath, above, weights, added=False):
    """What laying one pose over another must compute."""
    summed = pose_of(rotations_of(above) * rotations_of(beneath), above[:3, SHIFT] + beneath[:3, SHIFT])
    mixed = beneath * (1 - weights) + np.where(added, summed, above) * weights
    mixed[:, :BONE_COUNT] /= np.linalg.norm(mixed[:, :BONE_COUNT], axis=0)
    return mixed


def assert_same_pose(actual, expected, degrees=0.2):
    assert np.degrees((rotations_of(actual) * rotations_of(expected).inv()).magnitude()).max() < degrees
    assert actual[:3, SHIFT] == pytest.approx(expected[:3, SHIFT], abs=1e-4)


class Bench:
    """One avatar, with a given pose where the gait's would be."""

    def __init__(self, library):
        self.random = np.random.default_rng(4)
        self.library, self.store = library, Store(library, 1)
        self.poser = Poser(self.store)
        self.row = self.store.add("a", Model("plain", "plain", RIG, ()))
        self.store.events.perform(self.row, Joined("a"))
        self.beneath = random_pose(self.random)

    def play(self, clip, **options):
        self.library.clips[clip.name] = clip
        self.store.events.issue(self.row, GesturePlayed(clip.name, **options))

    def at(self, time):
        dt, self.store.clock.now = time - self.store.clock.now, time
        self.posture.pose[self.row] = self.beneath
        self.poser.blend(time, dt)
        return self.posture.pose[self.row].copy()

    @property
    def posture(self):
        return self.store.posture.arrays


@pytest.fixture(scope="module")
def library():
    return Library(None)


@pytest.fixture
def bench(library):
    return Bench(library)


def test_a_weight_carries_down_to_the_next_bone_listed():
    mask = Layer({"spine": 0.5, "leftShoulder": 1, "leftHand": 0}).mask()
    bones = ("hips", "rightFoot", "head", "rightHand", "leftLowerArm", "leftIndexDistal")
    assert [mask[BONE[bone]] for bone in bones] == [0, 0, 0.5, 0.5, 1, 0]
    assert mask[SHIFT] == 0 and Layer().mask().all()


def test_layers_are_laid_by_priority_through_their_masks(bench):
    layers = ["head", "upper_body", "left_arm", "full_body", "hands", "lower_body", "arms"]
    clips = {layer: random_clip(layer + " clip", bench.random) for layer in layers}
    for take, layer in enumerate(layers):
        bench.play(clips[layer], take=take, layer=layer, weight=0.7)
    expected = bench.beneath
    for layer in sorted(layers, key=lambda name: bench.library.layers[name].priority):
        above = 0.75 * clips[layer].frames[1] + 0.25 * clips[layer].frames[2]
        expected = twin(expected, above, 0.7 * bench.library.layers[layer].mask())
    assert_same_pose(bench.at(1.25), expected)
    assert_same_pose(bench.at(4.0), bench.beneath)


def test_a_call_lies_above_a_moods_gesture_whatever_their_layers(bench):
    called = random_clip("called", bench.random)
    bench.play(called, take=1)
    bench.play(random_clip("idle", bench.random), take=2, layer="head", spontaneous=True)
    assert_same_pose(bench.at(2.0), called.frames[2])
    assert bench.posture.free_legs[bench.row] == 1


def test_an_additive_clip_adds_its_departure_from_its_first_frame(bench):
    clip = random_clip("more", bench.random)
    bench.play(clip, additive=True, weight=0.5)
    first, third = clip.frames[0], clip.frames[2]
    departure = pose_of(rotations_of(third) * rotations_of(first).inv(), (third - first)[:3, SHIFT])
    assert_same_pose(bench.at(2.0), twin(bench.beneath, departure, 0.5, added=True))
    assert bench.posture.free_legs[bench.row] == 0


def test_a_keyed_clip_adds_its_trunk_and_leaves_the_legs_to_a_walk(bench):
    clip = random_clip("keyed", bench.random, keyed=True)
    bench.play(clip, style=0)
    lanes = np.arange(LANES)
    trunk, legs = (lanes <= HEAD) | (lanes == SHIFT), (lanes >= UPPER_LEG[0]) & (lanes < BONE["leftShoulder"])
    assert_same_pose(bench.at(1.0), twin(bench.beneath, clip.frames[1], 1.0, trunk))
    bench.posture.travel[bench.row] = 1
    assert_same_pose(bench.at(2.0), twin(bench.beneath, clip.frames[2], ~legs & (lanes != SHIFT), trunk))


def test_a_head_that_a_hand_is_on_follows_neither_the_mood_nor_the_gaze(bench):
    clip, attention = random_clip("palm", bench.random, keyed=True, touches_head=True), bench.store.attention.arrays
    attention.gaze_point[bench.row], attention.gaze_weight[bench.row], attention.head_share[bench.row] = (2, 1, 1), 1, 1
    bench.play(clip, style=0)
    bench.at(2.0)
    bench.poser.finish(2.0, 2.0)
    assert bench.posture.pose[bench.row, :, HEAD] == pytest.approx(clip.frames[2, :, HEAD], abs=1e-4)


def test_speed_mirror_and_face(bench):
    muscles = np.zeros((5, 52), np.float32)
    muscles[:, MUSCLES.index("eyeBlinkLeft")], muscles[:, 44:] = np.arange(5) / 4, 0.25
    clip = random_clip("wink at", bench.random, muscles=muscles)
    bench.play(clip, speed=2, mirror=True)
    assert_same_pose(bench.at(1.0), mirrored(clip.frames[2]))
    face = bench.posture.gesture_face[bench.row]
    assert face[MUSCLES.index("eyeBlinkRight")] == 0.5 and face.sum() == pytest.approx(0.5 + 8 * 0.25)


def test_mood_poses_share_a_bone_past_a_sum_of_one(bench):
    names, intent = ("hands_on_hips", "guard"), bench.store.intent.arrays
    intent.poses[bench.row, :2] = [bench.library.pose_names.index(name) for name in names]
    arms = [bench.library.baker.pose(name, RIG).frames[0][:, UPPER_ARM[0]] for name in names]
    arms = [arm * np.sign(arm[3]) for arm in arms]

    def arm(*weights):
        intent.pose_weights[bench.row, :2] = weights
        return bench.at(1.0)[:, UPPER_ARM[0]]

    mean = (3 * arms[0] + arms[1]) / 4
    assert arm(1.5, 0.5) == pytest.approx(mean / np.linalg.norm(mean), abs=1e-3)
    part = 0.4 * mean + 0.6 * bench.beneath[:, UPPER_ARM[0]]
    assert arm(0.3, 0.1) == pytest.approx(part / np.linalg.norm(part), abs=1e-3)


def sweep(name, degrees_a_second, seconds=2.0):
    """The left arm swings forward at a steady rate."""
    frames = rest_pose(round(seconds * 30) + 1)
    angles = np.arange(len(frames)) / 30 * degrees_a_second
    frames[:, :, UPPER_ARM[0]] = Rotation.from_euler("y", -angles[:, None], degrees=True).as_quat()
    return Clip(name, frames, np.ones(LANES, np.float32))


def arm_speeds(bench, start, end):
    """Degrees a second about each axis, at 240 frames a second."""
    arms = Rotation.from_quat([bench.at(time)[:, UPPER_ARM[0]] for time in np.arange(start, end, 1 / 240)])
    return np.degrees((arms[1:] * arms[:-1].inv()).as_rotvec()) * 240


def test_an_interruption_carries_the_velocity_through(bench):
    bench.beneath = rest_pose()
    bench.play(sweep("sweep", 90), take=1)
    before = arm_speeds(bench, 0.4, 0.5)
    bench.store.events.issue(bench.row, GestureEnded("sweep", take=1, interrupted=True))
    after = arm_speeds(bench, bench.store.clock.now, 1.2)
    assert after[0] == pytest.approx(before[-1], abs=8) and before[-1, 1] == pytest.approx(-90, abs=1)
    assert np.abs(np.diff(after, axis=0)).max() < 15
    assert_same_pose(bench.at(1.2), bench.beneath)


def test_a_loop_whose_ends_do_not_meet_does_not_pop(bench):
    clip = sweep("ramp", 30)
    bench.play(clip, loop=True)
    assert np.abs(arm_speeds(bench, 1.5, 4.5)).max() < 330  # a pop would be 14,400
    assert_same_pose(bench.at(21.0), clip.frames[30])


def test_an_arm_raised_far_from_where_it_hangs_does_not_flip_in_mid_blend(bench):
    bench.beneath = rest_pose()
    bench.beneath[:, UPPER_ARM[0]] = Rotation.from_euler("z", -85, degrees=True).as_quat()
    frames = rest_pose(61)
    frames[:, :, UPPER_ARM[0]] = Rotation.from_euler("z", np.linspace(80, 110, 61)[:, None], degrees=True).as_quat()
    bench.play(Clip("overhead", frames, np.ones(LANES, np.float32)), weight=0.5)
    assert np.abs(arm_speeds(bench, 0.3, 1.7)).max() < 20


def test_a_late_event_is_entered_part_way_and_an_unknown_one_is_skipped(bench, caplog):
    clip = bench.library.clips["late"] = random_clip("late", bench.random)
    bench.store.clock.now = 10.0
    bench.store.events.perform(bench.row, GesturePlayed("late", time=8.0))
    bench.store.events.perform(bench.row, GesturePlayed("no such", take=1, time=8.0))
    assert_same_pose(bench.at(10.0), clip.frames[2])
    assert "no such" in caplog.text


def test_a_reloaded_definition_takes_over_what_is_playing(bench):
    bench.play(random_clip("edited", bench.random))
    bench.at(1.0)
    edited = bench.library.clips["edited"] = random_clip("edited", bench.random)
    bench.library.revision += 1
    assert_same_pose(bench.at(2.0), edited.frames[2])


def test_bones_and_palettes_match_the_rigs_own_numpy(bench):
    places, posture = bench.store.places.arrays, bench.posture
    places.position[bench.row], places.heading[bench.row], places.scale[bench.row] = (3, 1, -2), 40, 1.1
    bench.at(0.1)
    bench.poser.finish(0.1, 0.1)
    turn = Rotation.from_euler("y", 40, degrees=True).as_matrix() @ np.diag([-1.1, 1.1, 1.1])
    expected = turn @ RIG.skinning(posture.pose[bench.row])
    expected[..., 3] += (3, 1, -2)
    texture = np.full((2, 700), 7, np.float32)
    for out in (texture[:, 8:668].reshape(2, 55, 3, 4), np.zeros((2, 55, 4, 3), np.float32).swapaxes(2, 3)):
        bench.poser.write_palettes(np.array([bench.row] * 2), bench.store.models[0], out)
        assert out[1] == pytest.approx(expected, abs=1e-4)
    assert (texture[:, :8] == 7).all() and (texture[:, 668:] == 7).all()
    for name, bone in BONE.items():
        joint = expected[bone] @ (*RIG.rest[bone], 1)
        assert bench.poser.bone_position(bench.row, name) == pytest.approx(joint, abs=1e-4)
    axes = bench.poser.bone_matrix(bench.row, "head")[:3, :3]
    assert axes == pytest.approx(expected[HEAD, :, :3] * (-1, 1, 1) / 1.1, abs=1e-4)


def test_an_imported_clip_keeps_its_elbows_and_knees(data):
    world = World()
    name = world.load_clips(data / "motion" / "cmu_mb_05_20_dance.bvh")[0]
    avatar = world.spawn("Ada", model=data / "avatars" / "kaykit_knight.glb", autonomous=False)
    clip = world.library.clips[name]
    assert clip.mask[[BONE["leftLowerArm"], BONE["rightLowerLeg"]]].all()
    avatar.play(name)
    world.step(30 / clip.fps)
    for frame in range(30, min(len(clip.frames) - 30, 150), 5):
        actual, source = world.store.posture.arrays.pose[avatar.row], clip.frames[frame].copy()
        unsaid = (clip.mask < 1) | (np.arange(LANES) == SHIFT)
        source[:, unsaid] = actual[:, unsaid]
        assert_same_pose(actual, source, degrees=1)
        world.step(5 / clip.fps)


@pytest.mark.parametrize(("first", "second"), [("cheer", "bow"), ("wave", "facepalm"), ("stretch", None)])
def test_hands_do_not_pop_when_a_gesture_is_replaced_or_stopped(first, second):
    world = World()
    avatar = world.spawn("Ada", autonomous=False)
    playing, hands = avatar.play(first, layer="full_body"), []
    for frame in range(80):
        if frame == 50:
            avatar.play(second, layer="full_body") if second else playing.stop()
        world.step(1 / 60)
        hands.append(avatar.bone_position("rightHand"))
    assert hands[49][1] > 1.3
    assert np.linalg.norm(np.diff(hands[48:], n=2, axis=0), axis=1).max() < 0.025


def test_a_gesture_turns_toward_its_target():
    world = World()
    avatar, target = world.spawn("Ada", autonomous=False), np.array([3, 2.2, 2.5])
    avatar.play("point", target=target, hold=True)
    for _ in range(45):
        world.step(1 / 30)
    shoulder, hand = (np.array(avatar.bone_position(bone)) for bone in ("rightUpperArm", "rightHand"))
    arm, line = hand - shoulder, target - shoulder
    assert np.degrees(np.arccos(arm @ line / np.linalg.norm(arm) / np.linalg.norm(line))) < 15
