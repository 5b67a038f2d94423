"""Flinching, staggering, falling and getting up."""

import msgspec
import numpy as np
import pytest

from altiverse import AltiverseError, Footstep, GesturePlayed, Replay, Struck, World
from tests.body.locomotion.test_locomotion import FEET, MODELS, ada, film, heights, slide, world  # noqa: F401
from tests.worlds import heard, run

# ruff: noqa: F811
BODY = ("head", "hips", "leftHand", "rightHand", "leftLowerLeg", "rightLowerLeg", *FEET)
WAYS = [(0, 0, -1), (0, 0, 1), (1, 0, 0), (-0.6, 0, 0.8)]


def test_a_light_blow_moves_what_it_lands_on_and_not_the_feet(world, ada):
    bones = ("head", "hips", "leftHand", *FEET)
    rest, moved = film(world, ada, 0.5, bones)[-1], {}
    for bone in ("head", "hips", "leftLowerArm"):
        ada.hit((0, 0, -1), 0.2, bone)
        frames = film(world, ada, 2.5, bones, fps=30) - rest
        moved[bone] = frames[2, :3, 2]
        assert np.abs(frames[:, 3:]).max() < 0.002
        assert np.abs(frames[-1]).max() < 0.01
    assert [blow.argmin() for blow in moved.values()] == [0, 1, 2]
    assert all(blow.min() < -0.03 for blow in moved.values())
    assert ada.position == (0, 0, 0)


@pytest.mark.parametrize("way", WAYS)
def test_it_staggers_with_real_steps_and_further_for_a_harder_blow(world, ada, way):
    standing, gone = heights(ada), []
    for force in (0.3, 0.5, 0.9):
        start, steps = np.array(ada.position), heard(world, Footstep)
        blow = ada.hit(way, force)
        frames = film(world, ada, 2.2)
        assert slide(frames, standing) < 0.01 and (frames[..., 1] > standing - 0.005).all()
        assert blow.status == "finished" and ada.stance == "stand" and len(steps) >= 2
        gone.append((ada.position - start) @ way)
        assert ada.position - start == pytest.approx(np.multiply(way, gone[-1]), abs=0.01)
    assert ada.velocity == (0, 0, 0)
    assert 0.15 < gone[0] < gone[1] < gone[2] < 1.5


def test_a_walk_goes_on_after_a_stagger_and_ends_with_a_fall(world, ada):
    walk = ada.walk_to((0, 0, 4))
    run(world, 1)
    ada.hit((1, 0, 0), 0.7)
    run(world, 1)
    assert ada.position.x > 0.6
    run(world, 4)
    assert walk.status == "finished" and ada.position == pytest.approx((0, 0, 4), abs=0.02)
    walk = ada.walk_to((0, 0, 9))
    run(world, 1)
    ada.hit((1, 0, 0), 1)
    run(world, 4)
    assert (walk.status, ada.stance, ada.velocity) == ("stopped", "lie", (0, 0, 0))


@pytest.mark.parametrize("ada", MODELS, indirect=True)
@pytest.mark.parametrize("way", WAYS[:3])
def test_it_is_knocked_down_the_way_of_the_blow_and_gets_up(world, ada, way):
    start = film(world, ada, 0.1, BODY)[-1]
    blow = ada.hit(way, 1)
    down = film(world, ada, 2, BODY, fps=30)
    assert (blow.status, ada.stance) == ("finished", "lie")
    assert down[27, 0, 1] < 0.5 * start[0, 1]
    assert (down[-1, 0] - down[-1, 1]) @ way > 0.7 * np.linalg.norm(start[0] - start[1])
    rising = ada.get_up()
    up = film(world, ada, 3.5, BODY, fps=30)
    assert (rising.status, ada.stance) == ("finished", "stand")
    assert min(down[..., 1].min(), up[..., 1].min()) > -0.04
    assert np.linalg.norm(np.diff(up, axis=0), axis=2).max() < 0.15
    assert up[-1, :, 1] == pytest.approx(start[:, 1], abs=0.04)


@pytest.mark.parametrize("way", WAYS[:3])
def test_the_fallen_lie_along_a_slope_whatever_their_mood(world, way):
    world.ground = ground = lambda x, z: 0.3 * z + 0.1 * x
    ada = world.spawn("Ada")
    ada.set_mood("sad")
    run(world, 2)
    played = heard(world, GesturePlayed)
    ada.fall(way)
    run(world, 2)
    x, y, z = film(world, ada, 12, BODY[:4], fps=5).T
    assert (y - ground(x, z)).min() > 0 and (y - ground(x, z)).max() < 0.33
    assert not any(event.spontaneous for event in played)


def test_an_order_given_in_a_fall_waits_until_it_is_down(world, ada):
    fall, rising = ada.fall(), ada.get_up()
    assert film(world, ada, 5, ("head",), fps=20)[..., 1].min() < 0.3
    assert (fall.status, rising.status) == ("finished", "finished")
    ada.hit((0, 0, 1), 1)
    for _ in range(100):  # as a player's held key does
        ada.move((1, 0, 0))
        world.step(0.05)
        assert ada.velocity.x < 0.1 or ada.bone_position("hips").y > 0.6
    assert ada.velocity.x == pytest.approx(1)


@pytest.mark.parametrize("force", [0.9, 1])
def test_nobody_is_knocked_through_a_wall(world, ada, force):
    world.obstacles.add_box((0, 1, -1.5), (6, 2, 1))
    ada.hit((0, 0, -1), force)
    assert film(world, ada, 2, ("head", "hips"), fps=20)[-1, :, 2].min() > -1


def test_a_stagger_leads_a_controller_until_that_moves_by_itself(world, ada):
    for own_way in (0, 0.03):
        ada.follow(ada.position, 0)
        world.step(0.05)
        start = ada.position
        ada.hit((0, 0, -1), 0.7)
        for frame in range(40):
            ada.follow((frame * own_way, 0, start.z) if own_way else ada.position, 0)
            world.step(0.05)
        assert ada.position == pytest.approx((39 * own_way, 0, -0.94), abs=0.03)


def test_a_blow_from_a_source_needs_consent(world, ada):
    bob, blows = world.spawn("Bob", position=(0, 0, 1)), heard(world, Struck)
    ada.consent.block(bob)
    assert ada.hit((0, 0, -1), source=bob).failed
    ada.consent.unblock(bob)
    world.space = "sanctuary"
    assert ada.hit((0, 0, -1), source=bob).failed
    world.space = None
    ada.hit((0, 0, -2), 0.4, "head", source=bob)
    ada.consent.set("hit", "forbid")
    assert "consent" in ada.hit((0, 0, -1), source=bob).reason
    world.step(0.1)
    assert [(blow.direction, blow.force, blow.bone, blow.source) for blow in blows] == [((0, 0, -1), 0.4, "head", bob)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([(0, 0, 0)], "point somewhere"),
        (["left"], "three numbers"),
        ([(1, 0, 0), 2], "force"),
        ([(1, 0, 0), 1, "haed"], "head"),
    ],
)
def test_a_bad_blow_is_refused(ada, arguments, cause):
    with pytest.raises(AltiverseError, match=cause):
        ada.hit(*arguments)


def brawl(world, ada, fps):
    """The body, every tenth of a second."""
    script = {3: lambda: ada.hit((1, 0, -1), 0.6), 7: lambda: ada.hit((0, 0, 1), 0.3, "head")}
    script |= {25: lambda: ada.hit((0.3, 0, 1), 1), 45: ada.get_up}
    for tenth in range(75):
        script.get(tenth, lambda: None)()
        run(world, 0.1, fps)
        yield np.array([ada.bone_position(bone) for bone in BODY])


def test_events_are_the_same_at_any_frame_rate():
    stories = []
    for fps in (10, 70):
        with World(seed=1) as world:
            events = heard(world)
            list(brawl(world, world.spawn("Ada"), fps))
            stories.append([msgspec.structs.replace(event, avatar=None) for event in events])
    assert stories[0] == stories[1]


def test_a_replica_of_a_brawl_agrees_and_a_seek_finds_it_fallen(world, tmp_path):
    ada = world.spawn("Ada", autonomous=False)
    world.record(tmp_path / "brawl.rec")
    seen = np.array(list(brawl(world, ada, 30)))
    world.close()
    with Replay(tmp_path / "brawl.rec") as replay:
        shown = []
        for _ in seen:
            run(replay, 0.1, 30)
            shown.append([replay.world.find("Ada").bone_position(bone) for bone in BODY])
        apart = np.linalg.norm(shown - seen, axis=-1)
        assert apart[:, :2].max() < 0.25 and apart[[24, 44, 74]].max() < 0.03
        replay.seek(4.4)
        assert replay.world.find("Ada").bone_position("head") == pytest.approx(seen[43, 0], abs=0.03)
