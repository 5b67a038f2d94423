"""Walks and loops are at the same point for everyone, however they came to see them."""

import math

import numpy as np
import pytest

from altiverse import Replay, World
from altiverse.events import Paced
from tests.worlds import heard, run

ENDS = ("leftHand", "rightHand", "leftFoot", "rightFoot")


def ends(avatar):
    return np.array([avatar.bone_position(bone) for bone in ENDS])


def gap(one, other):
    return np.linalg.norm(one - other, axis=-1).max()


def renderer(world):
    walker, runner, dancer = (
        world.spawn(name, position=(3 * x, 0, 0), autonomous=False) for x, name in enumerate(("walk", "run", "dance"))
    )
    walker.move((0, 0, -1))
    runner.move((0.5, 0, 3.1))
    dancer.play("dance", loop=True)
    return walker, runner, dancer


def wait_until_in_step(party, one, other):
    """A busy machine upsets the clocks for a moment, but nothing except a correction brings two gaits together."""
    gaps = [math.inf] * 20

    def measure():
        gaps.append(max(gap(ends(one.find(name)), ends(other.find(name))) for name in ("walk", "run", "dance")))

    party.until(lambda: len(one.avatars) == len(other.avatars) == 3)
    party.until(lambda: party.run(0.1, each=measure) or max(gaps[-20:]) < 0.02, patience=20)


def test_a_late_joiner_is_in_step_and_so_are_all_after_the_owner_has_lost_time(party, host):
    url = host().url
    owner, early = party.join(url), party.join(url)
    party.until(lambda: owner.connection.connected and early.connection.connected)
    renderer(owner)
    party.run(1.3)
    party.worlds.remove(owner)
    party.run(0.37)
    party.worlds.append(owner)
    party.run(0.5)
    wait_until_in_step(party, early, party.join(url))


def test_a_steady_walk_reports_its_phase_a_few_times_and_then_no_more(compiled):
    with World() as world:
        ada, reports = world.spawn("Ada", autonomous=False), heard(world, Paced)
        ada.move((0, 0, 1.3))
        run(world, 3)
        assert 1 <= (count := len(reports)) <= 4
        run(world, 20)
        assert len(reports) == count
        ada.move((0, 0, 0))
        run(world, 3)
        assert reports[-1].closes


@pytest.mark.parametrize("recorded_from", [0, 2.3])
def test_a_seek_finds_every_limb_where_it_was(compiled, tmp_path, recorded_from):
    with World() as world:
        avatars, seen = renderer(world), []
        run(world, recorded_from, fps=30)
        world.record(tmp_path / "troupe.rec")
        for frame in range(24 * 30):
            if frame == 11 * 30:
                avatars[0].move((0.9, 0, 1.1))
            seen.append([ends(avatar) for avatar in avatars])
            world.step(1 / 30)
    with Replay(tmp_path / "troupe.rec") as replay:
        for frame in (700, 250, 100, 610, 457, 299, 551):
            replay.seek(frame / 30)
            for avatar, pose in zip(avatars, seen[frame], strict=True):
                assert gap(ends(replay.world.find(avatar.name)), pose) < 0.02, (frame, avatar.name)
