"""Reaching, looking and keeping out of one's own body, through the public interface."""

import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from altiverse import World
from altiverse.events import Reached
from skeleton.core.clip import Clip
from skeleton.core.humanoid import BONE, HEAD, LANES, LOWER_ARM, UPPER_ARM, rest_pose

MODELS = [None, "vrm0_godette.vrm", "kaykit_knight.glb", "m2m_human_male.glb", "khronos/CesiumMan.gltf"]


@pytest.fixture
def world():
    return World(seed=1)


@pytest.fixture
def ada(world):
    avatar = world.spawn("Ada", autonomous=False)
    world.step(0.1)
    return avatar


def run(world, seconds, fps=30):
    for _ in range(round(seconds * fps)):
        world.step(1 / fps)


def at(avatar, bone):
    return np.array(avatar.bone_position(bone))


def axes(world, avatar, bone):
    """Columns: where the bone has taken the avatar's right, up and forward."""
    return world.body.poser.bone_matrix(avatar.row, bone)[:3, :3]


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b), -1, 1)))


def arm_length(avatar, side="right"):
    joints = [at(avatar, side + part) for part in ("UpperArm", "LowerArm", "Hand")]
    return np.linalg.norm(np.diff(joints, axis=0), axis=1).sum()


def test_bones_have_places_before_the_first_step(world):
    avatar = world.spawn("Ada", position=(5, 0, 2), heading=90)
    assert at(avatar, "head") == pytest.approx((5, 1.5, 2), abs=0.15)
    assert at(avatar, "leftHand")[2] > 2.1 and at(avatar, "leftHand")[1] < 1.0


@pytest.mark.parametrize("model", MODELS)
def test_a_reachable_target_is_met_within_a_centimetre(world, request, model):
    path = model and request.getfixturevalue("data") / "avatars" / model
    avatar, random = world.spawn("Ada", model=path, position=(2, 0, 1), autonomous=False), np.random.default_rng(2)
    world.step(0.1)
    for side, out in (("right", 1), ("left", -1)):
        shoulder, length = at(avatar, side + "UpperArm"), arm_length(avatar, side)
        for _ in range(10):
            direction = random.uniform((-0.2, -1, 0.3), (1, 1, 1)) * (out, 1, 1)
            target = shoulder + direction / np.linalg.norm(direction) * length * random.uniform(0.45, 1)
            avatar.reach(side, target)
            run(world, 1, fps=10)
            assert np.linalg.norm(at(avatar, side + "Hand") - target) < 0.01
        avatar.reach(side, None)
        run(world, 1, fps=10)


@pytest.mark.parametrize(
    "target", [(0.15, 0.08, 0.35), (0.3, 0.5, 0.5), (0.2, 1.15, 0.75), (0.8, 1.2, 0.1), (0.76, 1.62, 0)]
)
def test_the_spine_and_knees_help_while_the_feet_stay_put(world, ada, target):
    toes, hanging = at(ada, "leftToes"), at(ada, "rightHand")
    ada.reach("right", target)
    run(world, 1.5)
    assert at(ada, "rightHand") == pytest.approx(target, abs=0.006)
    assert at(ada, "leftToes") == pytest.approx(toes, abs=0.02)
    ada.reach("right", None)
    run(world, 2)
    assert at(ada, "rightHand") == pytest.approx(hanging, abs=0.01)


CIRCLES = {
    "level": lambda a: (0.6 * np.sin(a), 1.35, 0.6 * np.cos(a)),
    "over and under": lambda a: (0.2, 1.35 + 0.45 * np.sin(a), 0.45 * np.cos(a)),
    "across": lambda a: (0.2 + 0.45 * np.cos(a), 1.35 + 0.45 * np.sin(a), 0.2),
    "out of reach and back": lambda a: (0.2, 1.3, 1.2 - np.cos(a)),
}


@pytest.mark.parametrize("path", CIRCLES)
def test_the_arm_neither_flips_nor_breaks_as_a_target_sweeps(world, ada, path):
    ada.reach("right", CIRCLES[path](0))
    run(world, 1)
    joints = []
    for angle in np.linspace(0, 2 * np.pi, 360):
        ada.reach("right", CIRCLES[path](angle))
        world.step(1 / 60)
        joints.append([at(ada, "right" + part) for part in ("UpperArm", "LowerArm", "Hand")])
        hinge = np.cross(*np.diff(joints[-1], axis=0))
        assert hinge @ axes(world, ada, "rightUpperArm")[:, 1] < 1e-4  # never bent backwards
    assert np.linalg.norm(np.diff(joints, axis=0), axis=2).max() < 0.06
    assert max(degrees_between(*np.diff(arm, axis=0)) for arm in joints) < 155


@pytest.mark.parametrize(
    ("palm", "fingers"), [((0, -1, 0), (0, 0, 1)), ((0, 1, 0), (0, 0, 1)), ((0, 0, 1), (0, 1, 0)), ((-1, 0, 0), None)]
)
def test_a_hand_takes_an_orientation(world, ada, palm, fingers):
    ada.reach("right", (0.22, 1.3, 0.35), palm=palm, fingers=fingers)
    run(world, 1.5)
    hand = axes(world, ada, "rightHand")
    assert degrees_between(-hand[:, 1], palm) < 10
    assert fingers is None or degrees_between(hand[:, 0], fingers) < 5
    assert at(ada, "rightHand") == pytest.approx((0.22, 1.3, 0.35), abs=0.005)


def test_pointing_and_gripping_shape_the_fingers(world, ada):
    def curl(finger):
        return degrees_between(
            axes(world, ada, "rightHand")[:, 0], axes(world, ada, f"right{finger}Intermediate")[:, 0]
        )

    target = np.array([4, 3, 3])
    ada.point_at(target)
    run(world, 1.5)
    knuckle = at(ada, "rightIndexProximal")
    assert degrees_between(at(ada, "rightIndexDistal") - knuckle, target - knuckle) < 8
    assert degrees_between(at(ada, "rightHand") - at(ada, "rightUpperArm"), target - at(ada, "rightUpperArm")) < 5
    assert curl("Index") < 10 and curl("Middle") > 120
    ada.reach("right", None)
    world.body.poser.grip(ada.row, "right", 1)
    run(world, 1)
    assert curl("Index") > 70


def test_a_reach_ends_when_its_target_leaves(world, ada):
    hanging = at(ada, "rightHand")
    bob = world.spawn("Bob", position=(0.3, 0, 1), autonomous=False)
    ada.reach("right", bob)
    run(world, 1)
    assert at(ada, "rightHand")[1] > 1.3
    world.remove(bob)
    run(world, 2)
    assert at(ada, "rightHand") == pytest.approx(hanging, abs=0.01)


def sight(world, avatar):
    yaw, pitch = np.radians(world.store.posture.arrays.eye_angles[avatar.row])
    return axes(world, avatar, "head") @ (-np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch))


def yaw_of(direction):
    return np.degrees(np.arctan2(direction[0], direction[2]))


@pytest.mark.parametrize("target", [(2, 1.6, 2), (-3, 1.6, 0), (1, 3, 2), (-0.5, 0, 1.5)])
def test_eyes_head_and_spine_share_a_gaze_and_the_eyes_lead(world, ada, target):
    line = np.subtract(target, (at(ada, "leftEye") + at(ada, "rightEye")) / 2)
    ada.look_at(target)
    run(world, 0.1, fps=60)
    assert degrees_between(sight(world, ada), line) < degrees_between(axes(world, ada, "head")[:, 2], line) - 15
    run(world, 1.5)
    assert degrees_between(sight(world, ada), np.subtract(target, at(ada, "leftEye"))) < 4
    chest, head = (abs(yaw_of(axes(world, ada, bone)[:, 2])) for bone in ("upperChest", "head"))
    assert 0.5 < chest < head < abs(yaw_of(line))


def test_the_head_never_snaps_as_a_target_circles_behind(world, ada):
    yaws = []
    for angle in np.linspace(0, 4 * np.pi, 480):
        ada.look_at((2 * np.sin(angle), 1.6, 2 * np.cos(angle)))
        world.step(1 / 60)
        yaws.append(yaw_of(axes(world, ada, "head")[:, 2]))
    assert 80 < np.abs(yaws).max() < 120
    assert np.abs(np.diff(yaws)).max() < 5.5


def test_a_nod_shows_through_a_gaze(world, ada):
    def nod():
        playing, heights = ada.play("nod"), []
        while not playing.done:
            world.step(1 / 30)
            heights.append(axes(world, ada, "head")[1, 2])
        return np.ptp(heights)

    free = nod()
    ada.look_at((1, 1.6, 2))
    run(world, 1.5)
    assert nod() == pytest.approx(free, rel=0.2)


def test_an_arm_folded_into_the_chest_is_moved_out(world, ada):
    rig, frames = world.store.model_of(ada.row).rig, rest_pose(2)
    front = rig.bulk[BONE["chest"], 1, 2]

    def miss(turns):
        frames[:, :, UPPER_ARM[0]], frames[:, :, LOWER_ARM[0]] = Rotation.from_rotvec(
            [turns[:3], (0, turns[3], 0)]
        ).as_quat()
        return rig.place(frames[0])[1][BONE["leftHand"]] - (0.02, 1.15, 0.4 * front)

    assert np.abs(miss(least_squares(miss, (1, -0.5, -0.8, -2), diff_step=1e-3).x)).max() < 0.005
    world.library.clips["fold"] = Clip("fold", frames, np.ones(LANES, np.float32), fps=0.2)
    ada.play("fold", layer="left_arm")
    run(world, 1)
    assert at(ada, "leftHand")[2] > 0.8 * front


def test_a_hand_is_not_put_inside_the_head(world, ada):
    middle = world.store.model_of(ada.row).rig.bulk[HEAD].mean(axis=0) * (-1, 1, 1)
    ada.reach("right", middle + np.array([0.01, 0, 0.02]))
    run(world, 1.5)
    assert np.linalg.norm(at(ada, "rightHand") - middle) > 0.055


@pytest.mark.parametrize("gesture", ["facepalm", "hand_on_heart", "rub_neck", "hands_to_cheeks", "wring_hands"])
def test_a_hand_laid_on_the_body_is_left_there(world, ada, gesture):
    ada.play(gesture, hold=True)
    run(world, 1.5)
    assert np.linalg.norm(world.body.poser.nudges(ada.row), axis=1).max() < 0.015


def test_frame_rates_agree_and_a_hitch_lands_where_they_do():
    def perform(fps, last_steps):
        world = World(seed=1)
        avatar = world.spawn("Ada", autonomous=False)
        avatar.play("wave", mirror=True, loop=True)
        avatar.look_at((2, 1, 1))
        avatar.reach("right", (0.3, 1.5, 0.3))
        seen = []
        for act in (lambda: None, lambda: avatar.reach("right", (0.3, 0.8, 0.5)), lambda: avatar.look_at((-2, 2, 1))):
            act()
            run(world, 1 / 3, fps)
            seen.append([at(avatar, bone) for bone in ("leftHand", "rightHand", "rightLowerArm", "leftEye")])
        for _ in range(last_steps):
            world.step(2 / last_steps)
        return np.array([*seen, [at(avatar, bone) for bone in ("leftHand", "rightHand", "rightLowerArm", "leftEye")]])

    usual = perform(60, 120)
    assert np.abs(perform(30, 1) - usual).max() < 0.015
    assert np.abs(perform(165, 20) - usual).max() < 0.015


def clearances(world, avatar):
    """The least distance of a hand or an elbow from the line of the spine, and from the middle of the head."""
    low, high = at(avatar, "hips"), at(avatar, "upperChest")
    points = np.array([at(avatar, side + part) for side in ("left", "right") for part in ("Hand", "LowerArm")])
    along = np.clip((points - low) @ (high - low) / np.sum((high - low) ** 2), 0, 1)
    head = at(avatar, "head") + axes(world, avatar, "head") @ (0, 0.07, 0.01)
    spine = low + along[:, None] * (high - low)
    return np.linalg.norm(points - spine, axis=1).min(), np.linalg.norm(points - head, axis=1).min()


def test_gestures_mixed_at_random_keep_out_of_the_body(world, ada):
    random, gestures = np.random.default_rng(3), sorted(world.library.gestures)
    least = np.ones(2)
    for _ in range(40):
        for layer in ("full_body", "upper_body", "left_arm", "right_arm"):
            options = {"weight": random.uniform(0.4, 1), "mirror": random.random() < 0.5}
            ada.play(str(random.choice(gestures)), layer=layer, additive=random.random() < 0.25, **options)
        for _ in range(30):
            world.step(1 / 30)
            least = np.minimum(least, clearances(world, ada))
    assert least[0] > 0.08 and least[1] > 0.07


@pytest.mark.parametrize("model", [None, "godot_platformer_robot.glb", "kenney_human.glb"])
def test_degenerate_goals_leave_a_sound_skeleton(world, request, model):
    path = model and request.getfixturevalue("data") / "avatars" / model
    avatar, random = world.spawn("Ada", model=path), np.random.default_rng(5)
    directions = [None, (0, 0, 1), (0, 0, -1), (0, 1, 0), (1, 0, 0)]
    for _ in range(150):
        places = [at(avatar, bone) for bone in ("rightUpperArm", "head", "hips", "leftEye", "chest")]
        places += [(0, 50, 0), (0, -50, 0), (0, 1.4, -9000), avatar, None]
        target, other, palm, fingers = (
            choices[random.integers(len(choices))] for choices in (places, places, directions, directions)
        )
        avatar.reach("right", target, palm=palm, fingers=fingers)
        avatar.point_at(other, "left")
        avatar.look_at(target)
        avatar.play("point", target=other)
        world.step(float(random.choice([0, 1e-6, 1 / 60, 0.3, 2])))
        posture = world.store.posture.arrays
        assert np.linalg.norm(posture.rotations[avatar.row], axis=1) == pytest.approx(1, abs=0.01)
        assert np.abs(posture.positions[avatar.row]).max() < 5 and np.abs(posture.eye_angles).max() < 36


def test_a_point_given_afresh_in_every_frame_is_followed_with_no_lag(world, ada):
    for frame in range(90):
        target = (0.2 + 0.2 * np.sin(frame / 10), 1.3 + 0.15 * np.cos(frame / 10), 0.3)
        ada.reach("right", target)
        world.step(1 / 30)
        assert frame < 30 or np.linalg.norm(at(ada, "rightHand") - target) < 0.01


def test_a_reach_that_is_heard_late_is_entered_part_way(world, ada):
    bob = world.spawn("Bob", autonomous=False)
    world.step(1)
    asked = world.time
    ada.reach("right", (0.2, 1.4, 0.4))
    run(world, 0.3)
    world.store.events.perform(bob.row, Reached("right", (0.2, 1.4, 0.4), time=asked))
    world.step(1 / 30)
    assert at(ada, "rightHand")[1] > 1
    assert np.linalg.norm(at(ada, "rightHand") - at(bob, "rightHand")) < 0.03


def test_a_long_trunk_on_short_legs_reaches_the_floor(world, data):
    knight = world.spawn("Knight", model=data / "avatars" / "kaykit_knight.glb", autonomous=False)
    knight.reach("right", (0.15, 0.08, 0.21))
    run(world, 2)
    assert at(knight, "rightHand") == pytest.approx((0.15, 0.08, 0.21), abs=0.005)


def test_a_huge_head_stays_off_the_floor(world, data):
    girl = world.spawn("Girl", model=data / "avatars" / "vrm0_godette.vrm", autonomous=False)
    girl.reach("right", (0.1, 0.08, 0.3))
    girl.look_at((0.1, 0, 0.3))
    run(world, 2)
    assert axes(world, girl, "head")[1, 1] > 0.5


def test_a_target_that_passes_through_the_shoulder_does_not_flip_the_arm(world, data):
    robot = world.spawn("Robot", model=data / "avatars" / "godot_platformer_robot.glb", autonomous=False)
    run(world, 0.3)
    shoulder, path = at(robot, "rightUpperArm"), []
    for frame in range(300):
        robot.reach("right", shoulder + np.array([0, 0, 0.39 * np.cos(max(frame / 60 - 1, 0))]))
        world.step(1 / 60)
        path.append([at(robot, "rightLowerArm"), at(robot, "rightHand")])
    assert np.linalg.norm(np.diff(path[60:], axis=0), axis=-1).max() < 0.08


def test_an_avatar_is_posed_alike_whoever_shares_its_eight(data):
    paths = []
    for others in (0, 9):
        world, random = World(seed=1), np.random.default_rng(0)
        for index in range(others):
            model = data / "avatars" / "kaykit_knight.glb" if index % 4 == 0 else None
            other = world.spawn(f"{index}", model, position=(20 + 3 * index, 0, 0), autonomous=False)
            other.reach("left", np.array(other.position) + random.normal((0, 1, 0), 0.4), palm=(0, 1, 0))
            other.point_at(np.array(other.position) + random.normal(0, 2, 3))
        ada, path = world.spawn("Ada", id="ada", autonomous=False), []
        world.spawn("Bo", position=(-30, 0, 0), autonomous=False).aim_at((0, 9, 0))
        ada.look_at((2, 1, 1))
        for target in ((0.1, 1.2, 0.1), (0.9, 1.0, 0.3), (0.2, 1.4, -0.5), None, (0.2, 1.2, 0.3)):
            ada.reach("right", target)
            run(world, 0.7, fps=10)
            path.append([at(ada, bone) for bone in ("head", "leftHand", "rightLowerArm", "rightIndexDistal")])
        paths.append(path)
    assert np.abs(np.subtract(*paths)).max() < 1e-5
