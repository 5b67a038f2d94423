"""The feet where it is hard: with a game's clips, in jumps, on stairs, and at different frame rates."""

import numpy as np
import pytest

from altiverse import World
from altiverse.events import Footstep
from tests.body.locomotion.test_locomotion import FEET, LIBRARY, film, heights, jolt, slide, stairs
from tests.worlds import heard, run, write_pack

ANKLES = FEET[::2]


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


@pytest.fixture
def ada(world, request, data):
    name = getattr(request, "param", None)
    ada = world.spawn("Ada", model=name and data / "avatars" / name, autonomous=False)
    world.step(0.1)
    return ada


def zigzag(world, avatar, speed, bones=FEET):
    frames = []
    for velocity in ((0, 0, 1), (1, 0, 0), (-0.6, 0, -0.8), (0, 0, 0)):
        avatar.move(np.multiply(velocity, speed))
        frames += [*film(world, avatar, 1.4, bones)]
    return np.array(frames)


@pytest.mark.parametrize("grade", [0, 0.2])
@pytest.mark.parametrize("ada", [None, "m2m_human_male.glb", "vrm0_godette.vrm"], indirect=True)
def test_a_clip_s_feet_hold_through_starts_turns_and_stops_on_any_slope(world, ada, data, grade):
    standing = heights(ada)
    world.load_clips(data / LIBRARY)
    world.ground = ground = lambda x, z: grade * (z + 0.5 * x)
    ada.set_gait(idle="Idle_Loop", walk="Walk_Loop", run="Sprint_Loop")
    run(world, 1)
    for speed in (0.7, 2.2, 3.5):
        frames = zigzag(world, ada, speed)
        assert jolt(frames[:, ::2]) < 0.04 + 0.035 * speed, speed
        frames[..., 1] -= ground(frames[..., 0], frames[..., 2])
        assert slide(frames, standing) < 0.01, speed
        assert (frames[..., 1] > standing - 0.02).all(), speed


def test_a_sharp_turn_does_not_snatch_the_foot_that_is_up(world, ada):
    assert max(jolt(zigzag(world, ada, 2.2, ANKLES)) for _ in range(4)) < 0.065


@pytest.mark.parametrize("ada", [None, "kaykit_knight.glb", "godot_platformer_robot.glb"], indirect=True)
def test_a_running_jump_is_hardly_rougher_than_the_run(world, ada):
    ada.move((0, 0, 5))
    run(world, 1)
    for wait in (0.7, 0.77, 0.85):
        running = film(world, ada, wait, ANKLES)
        ada.jump()
        assert jolt(np.concatenate([running[-2:], film(world, ada, 1.4, ANKLES)])) < min(jolt(running) + 0.04, 0.13)


def test_a_runner_lands_on_one_foot(world, ada):
    ada.move((0, 0, 5))
    run(world, 1)
    ada.jump()
    run(world, 0.3)
    steps = heard(world, Footstep)
    while not steps:
        world.step(1 / 60)
    (step,) = steps
    lower, higher = heights(ada, ANKLES if step.foot == "left" else ANKLES[::-1])
    assert higher > lower + 0.2


@pytest.mark.parametrize("speed", [1.4, 3, 5.5])
def test_feet_agree_at_any_frame_rate(speed):
    seen = []
    for fps in (30, 60, 165):
        with World(seed=1) as world:
            ada, frames = world.spawn("Ada", autonomous=False), []
            run(world, 1, fps)
            ada.move((0, 0, speed))
            for _ in range(30):
                run(world, 1 / 15, fps)
                frames.append([ada.bone_position(bone) for bone in FEET])
            seen.append(np.array(frames))
    apart = np.linalg.norm(np.array(seen) - seen[1], axis=-1).max(axis=(0, 2))
    assert apart[:15].max() < 0.012 and apart[15:].max() < 0.003


@pytest.mark.parametrize("face", [0, 180])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("ada", [None, "vrm0_godette.vrm"], indirect=True)
def test_soles_clear_the_edges_of_stairs(world, ada, way, face):
    build = world.roster.motion.proportions().body[world.store.places.arrays.model[ada.row]]
    heel, tip = (
        (0, -build["ankle_height"], -build["heel_behind"], 1),
        (0, -build["ball_height"], build["toe_length"], 1),
    )
    world.ground = ground = lambda x, z: way * stairs(x, z)
    for speed in (0.7, 1.0):
        ada.teleport((0, 0, 0), heading=face)
        ada.move((0, 0, speed), face=face)
        for _ in range(round(4 / speed * 60)):
            world.step(1 / 60)
            for bone, point in zip(FEET, (heel, tip) * 2, strict=True):
                x, y, z, _ = world.body.poser.bone_matrix(ada.row, bone) @ point
                assert y > min(ground(x, z - 0.015), ground(x, z + 0.015)) - 0.02


def test_a_followed_entity_s_landing_never_jerks_a_foot_backwards(world, ada):
    frames = []
    for time in np.arange(180) / 60:
        ada.follow((0, max(5 * (time - 1) - 4.9 * (time - 1) ** 2, 0), 5 * time), 0)
        frames += [*film(world, ada, 1 / 60, ANKLES)]
    assert np.diff(np.array(frames)[100:, :, 2], axis=0).min() > -0.025
    assert jolt(np.array(frames)[100:]) < 0.1


@pytest.mark.parametrize("way", [(1, 0, 0), (0, 0, -1)])
@pytest.mark.parametrize(("clips", "bound"), [(True, False), (False, False), (False, True)])
def test_a_runner_s_hips_stay_up_through_a_sharp_turn(world, ada, data, clips, bound, way):
    standing = heights(ada)
    if clips:
        world.load_clips(data / LIBRARY)
        ada.set_gait(idle="Idle_Loop", walk="Walk_Loop", run="Sprint_Loop")
    for turn_at in range(100, 136, 6):  # all through a stride
        ada.move((0, 0, 0))
        ada.teleport((0, 0, 0), heading=0)
        place, frames = np.zeros(3), []
        for frame in range(turn_at + 45):
            velocity = np.multiply(way if frame >= turn_at else (0, 0, 1), 5.5)
            place += velocity / 60
            if bound:
                ada.follow(place, np.degrees(np.arctan2(velocity[0], velocity[2])))
            else:
                ada.move(velocity)
            world.step(1 / 60)
            if frame >= turn_at - 45:
                frames.append([ada.bone_position(bone) for bone in (*FEET, "hips")])
        feet, hips = np.array(frames)[:, :4], np.array(frames)[:, 4, 1]
        assert hips[45:].min() > hips[:45].mean() - 0.11, turn_at
        assert slide(feet, standing) < 0.01, turn_at


@pytest.mark.parametrize("heel", [0, 30])  # a gesture that raises one has the feet to itself
def test_a_gesture_and_a_shift_of_weight_add_up_no_further_than_the_feet(tmp_path, heel):
    def shift(centimetres):
        key = f"{{time: 0.3, hips: {{move: {{left: {centimetres}}}}}, right_foot: {{heel: {heel}}}}}"
        return f"{{duration: 3, keys: [{key}, {{time: 2.5}}]}}"

    with World(seed=1, content=write_pack(tmp_path, gestures__sway=shift(8), gestures__slouch=shift(18))) as world:
        crowd = [world.spawn(f"a{index}", position=(0, 0, 30 * index)) for index in range(8)]
        run(world, 20)  # by when some have their weight on the left
        beyond = {}
        for gesture in ("sway", "slouch"):
            for avatar in crowd:
                avatar.play(gesture)
            run(world, 1.5)
            across = np.array([[avatar.bone_position(bone)[0] for bone in ("leftFoot", "hips")] for avatar in crowd])
            beyond[gesture] = across[:, 0] - across[:, 1]
            run(world, 1.5)
    assert beyond["sway"].max() < 0.003
    assert np.median(beyond["slouch"]) > 0.03  # one shift alone is what its author meant
