"""The gait, the stances and the feet, judged from where the bones end up."""

import math
from itertools import pairwise

import numpy as np
import pytest

from altiverse import AltiverseError, World
from altiverse.events import Footstep

FEET = ("leftFoot", "leftToes", "rightFoot", "rightToes")
MODELS = [None, "kaykit_knight.glb", "vrm0_godette.vrm"]
LIBRARY = "avatars/quaternius_ual/AnimationLibrary_Godot_Standard.gltf"


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


@pytest.fixture
def ada(world, request):
    name = getattr(request, "param", None)
    ada = world.spawn("Ada", model=name and request.getfixturevalue("data") / "avatars" / name, autonomous=False)
    world.step(0.1)
    return ada


def film(world, avatar, seconds, bones=FEET, fps=60):
    """(frames, bones, 3)"""
    frames = []
    for _ in range(round(seconds * fps)):
        world.step(1 / fps)
        frames.append([avatar.bone_position(bone) for bone in bones])
    return np.array(frames)


def heights(avatar, bones=FEET):
    return np.array([avatar.bone_position(bone)[1] for bone in bones])


def slide(frames, standing):
    """The furthest that any bone strays over the floor while it is within 5 mm of its standing height."""
    furthest, contacts = 0.0, 0
    for path, level in zip(frames.swapaxes(0, 1), standing, strict=True):
        down = np.flatnonzero(path[:, 1] < level + 0.005)
        for contact in np.split(down, np.flatnonzero(np.diff(down) > 1) + 1):
            if len(contact) > 1:
                contacts += 1
                furthest = max(furthest, np.linalg.norm(path[contact, ::2] - path[contact[0], ::2], axis=1).max())
    assert contacts >= len(standing), "the feet never came down"
    return furthest


def stairs(x, z):
    return 0.17 * min(max(math.floor((z - 1) / 0.3), 0), 8)


@pytest.mark.parametrize("ada", [*MODELS, "khronos/CesiumMan.gltf"], indirect=True)
def test_planted_feet_do_not_slide_at_any_speed_or_in_any_direction(world, ada):
    standing = heights(ada)
    for velocity in [
        (0, 0, 0.3),
        (0, 0, 1.4),
        (0, 0, 2.2),
        (0, 0, 5.5),
        (0, 0, -1),
        (0, 0, -2.2),
        (0, 0, -4),
        (0.4, 0, 0),
        (-3, 0, 0),
    ]:
        ada.move(velocity, face=0)
        going = film(world, ada, 1.7)
        ada.move((0, 0, 0), face=0)
        frames = np.concatenate([going, film(world, ada, 1.5)])
        assert slide(frames, standing) < 0.01, velocity
        assert (frames[..., 1] > standing - 0.005).all(), velocity
        assert heights(ada) == pytest.approx(standing, abs=0.002), velocity


def test_turning_on_the_spot_takes_steps(world, ada):
    steps, standing = [], heights(ada)
    world.on(Footstep, steps.append)
    turn = ada.turn_to((0, 0, -5))
    assert slide(film(world, ada, 2.5), standing) < 0.01
    assert turn.status == "finished"
    assert 2 <= len(steps) <= 6
    assert ada.bone_position("leftFoot")[0] > 0.05 > 0 > ada.bone_position("leftToes")[2]


def test_footsteps_alternate_at_a_human_cadence_as_each_foot_lands(world, ada):
    steps, standing = [], heights(ada)
    world.on(Footstep, steps.append)
    ada.move((0, 0, 1.4))
    frames = film(world, ada, 6, ("leftFoot", "rightFoot"))
    assert 105 < 60 / np.diff([step.time for step in steps[2:]]).mean() < 130
    assert all(a.foot != b.foot for a, b in pairwise(steps))
    for step in steps[:-1]:
        ankle = frames[round((step.time - 0.1) * 60) :, int(step.foot == "right")]
        assert abs(ankle[6, 2] - ankle[0, 2]) < 0.002
        assert ankle[6, 1] < standing[0] + 0.005


def test_a_run_leaves_the_floor_and_a_walk_does_not(world, ada):
    standing = heights(ada)
    for speed, flies in ((1.4, False), (4, True)):
        ada.move((0, 0, speed))
        world.step(1)
        assert (film(world, ada, 1)[..., 1] > standing + 0.03).all(axis=1).any() == flies


def test_a_hitch_or_a_teleport_leaves_the_feet_under_the_body(world, ada):
    def walk_unseen():
        world.step(3)
        ada.walk_to((42, 0, -7))
        world.step(20)

    for disturb in (lambda: world.step(2), lambda: ada.teleport((40, 0, -7)), walk_unseen):
        ada.move((0, 0, 3))
        film(world, ada, 0.5)
        disturb()
        for frame in film(world, ada, 0.1, ("hips", *FEET)):
            assert np.abs(frame[1:, ::2] - frame[0, ::2]).max() < 0.9
            assert frame[0, 1] > 0.75


@pytest.mark.parametrize("ground", [stairs, lambda x, z: -stairs(x, z), lambda x, z: 0.25 * z, lambda x, z: 0.2 * x])
def test_feet_and_body_follow_the_ground(world, ada, ground):
    standing = heights(ada)
    world.ground = ground
    world.step(0.5)
    ada.walk_to((0, 0, 5), speed=1)
    frames = film(world, ada, 7)
    above = frames[..., 1] - np.vectorize(ground, otypes=[float])(frames[..., 0], frames[..., 2]) - standing
    assert above[:, 1::2].min() > -0.02
    assert np.percentile(above.min(axis=1), 75) < 0.03
    assert above[-1] == pytest.approx(0, abs=0.02)
    assert ada.position == pytest.approx((0, ground(0, 5), 5), abs=0.01)


def test_the_ground_is_not_asked_at_every_frame(world, ada):
    asked = []
    world.ground = lambda x, z: asked.append(x) or 0.0
    ada.move((0, 0, 1.4))
    film(world, ada, 2, fps=240)
    assert 0 < len(asked) < 100


@pytest.mark.parametrize("ada", MODELS, indirect=True)
def test_each_stance_is_eased_into_and_out_of_above_the_floor(world, ada):
    bones = ("head", "hips", "leftHand", "rightHand", "leftLowerLeg", "rightLowerLeg", *FEET)
    start = film(world, ada, 0.1, bones)[-1]
    for stance, share in (("crouch", 0.9), ("squat", 0.8), ("kneel", 0.9), ("bend", 0.9), ("sit", 0.8), ("lie", 0.5)):
        ada.stance = stance
        down = film(world, ada, 3, bones, fps=30)
        assert ada.stance == stance
        assert down[-1, 0, 1] < share * start[0, 1], stance
        assert world.store.places.arrays.focus_height[ada.row] == pytest.approx(heights(ada, ["leftEye"])[0], abs=0.2)
        ada.stance = "stand"
        frames = np.concatenate([down, film(world, ada, 3.5, bones, fps=30)])
        assert np.linalg.norm(np.diff(frames, axis=0), axis=2).max() < 0.13, stance
        assert frames[..., 1].min() > -0.04, stance
        assert frames[-1] == pytest.approx(start, abs=0.06), stance


@pytest.mark.parametrize("height", [0.25, 0.45, 0.8])
def test_hips_come_down_on_a_seat_of_any_height(world, ada, height):
    ada.sit(height=height)
    film(world, ada, 2)
    _, y, z = ada.bone_position("leftUpperLeg")
    assert 0.05 < y - height < 0.12
    assert -z == pytest.approx(world.roster.motion.seat_depth(ada.row, height), abs=0.03)


def test_an_unknown_stance_names_the_nearest(ada):
    with pytest.raises(AltiverseError, match='did you mean "crouch"'):
        ada.stance = "crouhc"


def test_a_jump_winds_up_flies_and_lands_where_it_was_aimed(world, ada):
    steps, standing = [], heights(ada, ("hips", *FEET))
    world.on(Footstep, steps.append)
    ada.jump(velocity=(-2, 0, 0), height=0.5)
    rise = film(world, ada, 2.5, ("hips", *FEET))[..., 1] - standing
    top = rise[:, 0].argmax()
    assert rise[:top, 0].min() < -0.08 > rise[top:, 0].min()
    assert rise[top, 0] == pytest.approx(0.5, abs=0.06)
    assert rise[top, 1:].min() > 0.5
    assert rise[-1] == pytest.approx(0, abs=0.01)
    assert {step.foot for step in steps if 0.75 < step.time < 0.9} == {"left", "right"}
    assert -1.8 < ada.position[0] < -1
    assert ada.heading == 0


def test_a_climber_goes_hand_over_hand_and_comes_back_to_the_floor(world, ada):
    ada.stance = "climb"
    world.step(1)
    ada.move((0, 0.5, 0))
    world.step(0.5)
    hands = film(world, ada, 3, ("leftHand", "rightHand"))
    assert np.abs(hands[..., ::2]).max() < 0.15
    assert np.percentile(np.abs(np.diff(hands[..., 1], axis=0)).min(axis=1), 90) < 0.001
    assert ada.position[1] == pytest.approx(1.7, abs=0.1)
    ada.move((0, -1, 0))
    world.step(4)
    assert ada.position[1] == 0


def test_moods_show_in_the_walk(world):
    looks = {}
    for index, mood in enumerate(("happy", "sad", "angry", "fear")):
        walker = world.spawn(mood, position=(30 * index, 0, 0))
        walker.set_mood(mood, 1)
        walker.walk_to((30 * index, 0, 100))
        world.step(2)
        frames = film(world, walker, 3, ("hips", "head", "leftHand", "rightHand", "leftLowerArm", "rightLowerArm"))
        body = frames - frames[:, :1]
        looks[mood] = {
            "speed": walker.velocity[2],
            "bounce": np.ptp(frames[:, 0, 1]),
            "stoop": body[:, 1, 2].mean(),
            "elbows": (body[:, 5, 0] - body[:, 4, 0]).mean(),
            "hips": frames[:, 0, 1].max(),
        }
    assert looks["happy"]["bounce"] > 1.5 * looks["sad"]["bounce"]
    assert looks["sad"]["stoop"] > looks["happy"]["stoop"] + 0.08
    assert looks["sad"]["speed"] < 0.85 * looks["angry"]["speed"]
    assert looks["angry"]["elbows"] > looks["fear"]["elbows"] + 0.05
    assert looks["fear"]["hips"] < looks["happy"]["hips"] - 0.02


def test_a_pose_that_lowers_the_hips_bends_the_knees_over_fixed_feet(world, ada):
    before = film(world, ada, 0.1, ("hips", *FEET))[-1]
    ada.reach("right", (0.2, 0.1, 0.4))
    frames = film(world, ada, 1.5, ("hips", *FEET))
    assert frames[-1, 0, 1] < before[0, 1] - 0.15
    assert slide(frames[:, 1:], before[1:, 1]) < 0.01
    assert frames[-1, 1:, 1] == pytest.approx(before[1:, 1], abs=0.05)


def test_a_game_s_own_clips_are_played_with_their_feet_held(world, ada, data):
    world.load_clips(data / LIBRARY)
    bob = world.spawn("Bob", position=(5, 0, 0), autonomous=False)
    standing = heights(ada)
    ada.set_gait(idle="Idle_Loop", walk="Walk_Loop", run="Sprint_Loop")
    world.step(1)
    for speed in (0.7, 1.4, 2.2, 5.5):
        frames = []
        for velocity in ((0, 0, speed), (speed, 0, 0), (0, 0, 0)):
            ada.move(velocity)
            frames += [*film(world, ada, 1.7)]
        assert slide(np.array(frames), standing) < 0.01, speed

    def stoop(avatar):
        avatar.move((0, 0, 5))
        film(world, avatar, 1)
        return np.diff(film(world, avatar, 1, ("hips", "head"))[..., 2]).mean()

    assert stoop(ada) > stoop(bob) + 0.08  # that sprint leans far forward
    ada.set_gait()
    assert stoop(ada) == pytest.approx(stoop(bob), abs=0.01)


def jolt(frames):
    """The greatest change of any bone's velocity, in metres a frame."""
    return np.linalg.norm(np.diff(frames, 2, axis=0), axis=-1).max()


def test_one_gait_clip_fades_into_the_next(world, ada, data):
    world.load_clips(data / LIBRARY)
    bones = ("leftHand", "rightHand", "head")
    ada.set_gait(idle="Idle_Loop")
    before = film(world, ada, 1, bones)
    ada.set_gait(idle="Pistol_Idle_Loop")
    after = film(world, ada, 1, bones)
    moved = np.linalg.norm(after[-1] - before[-1], axis=-1).max()
    assert moved > 0.3
    assert jolt(np.concatenate([before[-5:], after])) < 0.25 * moved


@pytest.mark.parametrize("ada", MODELS[:2], indirect=True)
@pytest.mark.parametrize("stance", ["climb", "lie"])
def test_a_stance_that_interrupts_a_run_does_not_snap(world, ada, stance):
    bones = ("leftHand", "rightHand", "hips", "leftFoot", "rightFoot")
    ada.move((0, 0, 3))
    running = film(world, ada, 1.5, bones)
    ada.stance = stance
    frames = np.concatenate([running[-2:], film(world, ada, 2, bones)])
    assert jolt(frames[:, :3]) < 0.05
    assert jolt(frames) < 2 * jolt(running)


def test_feet_stay_above_the_floor_as_a_clip_fades(world, ada, data):
    standing = heights(ada)
    (name,) = world.load_clips(data / "motion" / "pymo_walk.bvh")
    ada.play(name, speed=3)
    assert (film(world, ada, 3.5)[..., 1] > standing - 0.02).all()
