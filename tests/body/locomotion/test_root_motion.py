"""Motion that comes from outside the gait: a clip's own travel, and a game's Entity."""

import numpy as np
import pytest

from altiverse import AltiverseError, Replay, World
from altiverse.events import Footstep, Jumped, Moved
from tests.worlds import heard, run, run_until, write_pack

LIBRARY = "avatars/quaternius_ual/AnimationLibrary_Godot_Standard.gltf"
ROLL = 5.44  # hip heights that the root bone of Roll_RM covers


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


@pytest.fixture
def ada(world, data):
    world.load_clips(data / LIBRARY)
    ada = world.spawn("Ada", autonomous=False)
    world.step(0.1)
    return ada


def roll_length(avatar):
    return ROLL * avatar.bone_position("hips")[1]


def test_travel_is_stripped_unless_root_motion_is_asked_for(world, ada):
    length, moves, steps = roll_length(ada), heard(world, Moved), heard(world, Footstep)
    ada.play("Roll_RM")
    run(world, 2)
    assert ada.position == (0, 0, 0) and not moves
    ada.teleport((0, 0, 0), heading=90)
    roll = ada.play("Roll_RM", root_motion=True)
    while not roll.done:
        assert not steps
        world.step(1 / 30)
    run(world, 1)
    assert ada.position == pytest.approx((length, 0, 0), abs=0.06)
    assert moves[-1].position == pytest.approx(ada.position, abs=0.001) and moves[-1].velocity == (0, 0, 0)


def test_root_motion_is_the_same_at_any_frame_rate(data):
    reports = []
    for fps in (30, 165):
        with World(seed=1) as world:
            world.load_clips(data / LIBRARY)
            moves = heard(world, Moved)
            world.spawn("Ada", autonomous=False).play("Roll_RM", speed=1.3, loop=True, root_motion=True)
            run(world, 3, fps)
            reports.append([(move.time, move.position) for move in moves])
    assert reports[0] == reports[1]
    assert reports[0][-1][1][2] > 2 * ROLL * 0.9


def test_a_mirrored_dodge_goes_the_other_way(world, ada, data):
    world.load_clips(data / "avatars" / "kaykit_knight.glb")
    for mirror, side in ((False, -1), (True, 1)):
        ada.teleport((0, 0, 0))
        ada.play("Dodge_Left", mirror=mirror, root_motion=True)
        run(world, 1.5)
        assert ada.position[0] * side > 1


def test_a_wall_or_a_stop_ends_the_travel_and_a_move_waits_for_it(world, ada):
    length, wall = roll_length(ada), world.obstacles.add_box((0, 0, 2), (6, 1, 0.2))
    ada.play("Roll_RM", root_motion=True)
    run(world, 2)
    assert 1.5 < ada.position[2] < 1.75
    world.obstacles.remove(wall)

    ada.teleport((0, 0, 0))
    roll = ada.play("Roll_RM", root_motion=True)
    run(world, 0.3)
    roll.stop()
    run(world, 1)
    assert 0.3 < ada.position[2] < 0.7 * length and ada.velocity == (0, 0, 0)

    ada.teleport((0, 0, 0))
    roll = ada.play("Roll_RM", root_motion=True)
    while not roll.done:
        ada.move((1, 0, 0))
        world.step(1 / 30)
    assert ada.position == pytest.approx((0, 0, length), abs=0.06)
    run(world, 1)
    assert ada.velocity == pytest.approx((1, 0, 0))


def test_a_gesture_file_can_ask_for_root_motion(tmp_path, data):
    pack = write_pack(tmp_path / "pack", gestures__dodge="clip: knight.glb#Dodge_Backward\nroot_motion: true")
    (pack / "gestures" / "knight.glb").write_bytes((data / "avatars" / "kaykit_knight.glb").read_bytes())
    with World(content=pack) as world:
        ada = world.spawn("Ada", autonomous=False)
        ada.play("dodge")
        run(world, 1.5)
        assert ada.position[2] < -1
    with pytest.raises(AltiverseError, match="root_motion"):
        World(content=write_pack(tmp_path / "wrong", gestures__glide="extends: wave\nroot_motion: true"))


def facing(avatar):
    """The way that the hips face, in degrees."""
    x, _, z = np.subtract(avatar.bone_position("rightUpperLeg"), avatar.bone_position("leftUpperLeg"))
    return np.degrees(np.arctan2(-z, x))


def apart(a, b):
    return np.abs((np.subtract(a, b) + 180) % 360 - 180)


@pytest.mark.parametrize("mirror", [False, True])
def test_a_clip_that_turns_leaves_the_avatar_turned(world, data, mirror):
    (name,) = world.load_clips(data / "motion" / "pymo_walk.bvh")
    ada, bob = (world.spawn(called, heading=30, autonomous=False) for called in ("Ada", "Bob"))
    walk = ada.play(name, speed=3, mirror=mirror, root_motion=True)
    bob.play(name, speed=3, mirror=mirror)
    run(world, 0.5)
    for _ in range(20):
        run(world, 0.1)
        assert apart(facing(ada), facing(bob)) < 3  # the heading makes the clip's turn, and no more
    run_until(world, lambda: walk.done)
    run(world, 1)
    assert apart(facing(ada), ada.heading) < 8
    assert apart(ada.heading, 30 + (-84 if mirror else 84)) < 3
    assert bob.heading == 30


def test_each_lap_of_a_turning_clip_sets_out_as_the_last_ended_and_a_stop_keeps_the_turn(world, data):
    (name,) = world.load_clips(data / "motion" / "pymo_walk.bvh")
    ada, bob = (world.spawn(called, autonomous=False) for called in ("Ada", "Bob"))
    laps = ada.play(name, speed=4, loop=True, root_motion=True)
    bob.play(name, speed=4, root_motion=True).then(lambda _: bob.play(name, speed=4, root_motion=True))
    run(world, 4)
    assert apart(ada.heading, bob.heading) < 1
    assert ada.position == pytest.approx(bob.position, abs=0.05)
    run(world, 1.5)
    laps.stop()
    stopped = ada.heading
    run(world, 0.5)
    rested = ada.heading
    run(world, 1)
    assert ada.heading == rested and apart(rested, stopped) < 60 and apart(rested, 0) > 20


def test_a_replica_keeps_up_with_a_clip_s_turn(tmp_path, data):
    seen, dance = [], data / "motion" / "cmu_mb_05_20_dance.bvh"
    with World(seed=1) as world:
        (name,) = world.load_clips(dance)
        world.record(tmp_path / "dance.rec")
        ada = world.spawn("Ada", autonomous=False)
        ada.play(name, root_motion=True)
        for _ in range(200):
            world.step(0.05)
            seen.append(ada.heading)
    with World() as world:
        world.load_clips(dance)
        with Replay(tmp_path / "dance.rec", world) as replay:
            lags = []
            for heading in seen:
                replay.step(0.05)
                lags.append(apart(world.find("Ada").heading, heading))
    assert np.ptp(np.unwrap(seen, period=360)) > 300
    assert max(lags) < 25 and lags[-1] < 0.2


def follow(world, height, fps):
    """An Entity runs along +z. Returns the jumps, and how far the lower ankle is above the Entity in each frame."""
    ada, jumps, tucks = world.spawn("Ada", autonomous=False), heard(world, Jumped), []
    for time in np.arange(3 * fps) / fps:
        ada.follow((0, height(time - 0.5), 0.5 * time), 0)
        world.step(1 / fps)
        assert ada.position[1] == pytest.approx(height(time - 0.5), abs=1e-6)
        tucks.append(min(ada.bone_position(foot)[1] for foot in ("leftFoot", "rightFoot")) - ada.position[1])
    return jumps, np.array(tucks)


@pytest.mark.parametrize("fps", [30, 165])
@pytest.mark.parametrize(
    "height",
    [
        lambda t: max(5 * t - 4.9 * t * t, 0),
        lambda t: max(8 * t - 12.5 * t * t, 1 if t > 0.3 else 0),
        lambda t: max(-4.9 * max(t, 0) ** 2, -4),
        lambda t: 0 if t < 0 else max(2 * (1 - 2 ** (-20 * t)) - 6 * max(t - 0.35, 0) ** 2, 0),
    ],
    ids=["a jump", "onto a ledge", "a fall", "an eased jump"],
)
def test_a_followed_entity_in_the_air_shows_a_jump(world, height, fps):
    jumps, tucks = follow(world, height, fps)
    assert len(jumps) == 1
    assert tucks.max() > 0.2
    assert tucks[-fps // 2 :].max() < 0.13


@pytest.mark.parametrize(
    "height",
    [lambda t: 2 * max(t, 0), lambda t: 0.2 * (t // 0.2), lambda t: -0.2 * (t // 0.2), lambda t: 0.5 * np.sin(2 * t)],
    ids=["a lift", "upstairs", "downstairs", "hills"],
)
def test_other_changes_of_height_are_no_jump(world, height):
    assert not follow(world, height, 60)[0]
