import numpy as np
import pytest

from altiverse import World
from skeleton.core.humanoid import BONE
from tests.worlds import heard

BONES = [BONE[name] for name in ("head", "leftHand", "rightHand", "leftFoot", "rightFoot")]


def crowd(periods, read=(), count=40):
    """The events of three seconds, and where the limbs were in the last 40 frames. A period of 0 is for the unseen."""
    world = World(seed=1)
    events = heard(world)
    avatars = [world.spawn("Ada", position=(3 * index, 0, 0)) for index in range(count)]
    for avatar in avatars:
        avatar.set_mood("angry")
        avatar.move((0, 0, 1))
        avatar.play("wave", loop=True)
    places = []
    for frame in range(180):
        world.step(1 / 60)
        if periods is not None:
            wanted = np.broadcast_to(np.array(periods(frame), np.int32), count)
            world.body.update_lod.pace(np.flatnonzero(wanted), wanted[wanted > 0])
        for index in read if frame >= 140 else ():
            avatars[index].bone_position("head")
        places.append(world.store.posture.arrays.positions[:count, BONES].copy())
    return list(map(repr, events)), np.array(places[140:])


@pytest.fixture(scope="module")
def always_posed():
    return crowd(None)


def share_of_frames_posed(places):
    return np.diff(places, axis=0).any(axis=(2, 3)).mean()


def test_the_small_and_unseen_are_posed_in_turns_and_nothing_else_changes(always_posed):
    (events, places), (spared_events, spared) = always_posed, crowd(lambda _: [1, 1] + [4] * 19 + [0] * 19)
    assert spared_events == events
    assert spared[:, :2] == pytest.approx(places[:, :2], abs=1e-4)
    assert share_of_frames_posed(spared[:, 2:21]) == pytest.approx(1 / 4, abs=0.02)
    assert share_of_frames_posed(spared[:, 21:]) < 1 / 32
    assert spared[:, 2:21, :, 1] == pytest.approx(places[:, 2:21, :, 1], abs=0.08)


def test_those_who_come_into_view_are_already_in_their_stride(always_posed):
    places, revealed = always_posed[1], crowd(lambda frame: int(frame >= 140))[1]
    assert np.abs(revealed - places).max() < 0.04
    assert np.abs(np.diff(revealed - places, axis=0)).max() < 0.01


def test_bones_that_the_game_reads_are_fresh_from_the_first_reading(always_posed):
    read = list(range(5, 17))
    assert crowd(lambda _: 0, read, 60)[1][:, read] == pytest.approx(always_posed[1][:, read], abs=0.04)


def spared(period):
    world = World(seed=1)
    avatars = [world.spawn("Ada", position=(3 * index, 0, 0)) for index in range(40)]

    def step(dt):
        world.step(dt)
        world.body.update_lod.pace(np.arange(40 if period else 0), period)

    return world, avatars, step


def test_slow_frames_do_not_freeze_those_in_view():
    world, _, step = spared(16)
    for _ in range(40):
        step(1 / 30)
        assert (world.body.update_lod.frame - world.body.update_lod.posed_in(np.arange(40))).max() / 30 < 0.3


def test_muscles_that_the_game_reads_are_fresh_out_of_sight():
    _, avatars, step = spared(0)
    for frame in range(12):
        step(1 / 60)
        for avatar in avatars if frame == 2 else ():
            avatar.set_muscles({"jawOpen": 0.9})
    assert min(avatar.muscles["jawOpen"] for avatar in avatars) > 0.5
