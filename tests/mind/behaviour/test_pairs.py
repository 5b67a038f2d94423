import math

import msgspec
import pytest

from altiverse import AltiverseError, Look, Paired, World
from altiverse.app.checking import check_paths
from tests.skins import TRUNK, gap, hand, named, skin
from tests.worlds import heard, run, run_until

SMALL, LARGE = Look(height=1.5, build=-1, frame=1), Look(height=2, build=1, frame=-1)


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


@pytest.fixture
def two(world):
    return world.spawn("Ada", look=SMALL), world.spawn("Bob", position=(1, 0, 1.5), heading=70, look=LARGE)


def begin(world, call, seconds):
    """Run until so many seconds into the parts."""
    words, playing = heard(world, Paired), call()
    run_until(world, lambda: any(word.status == "playing" for word in words))
    start = next(word.time for word in words if word.status == "playing") + 0.2
    run(world, start + seconds - world.time - 0.1)
    world.step(start + seconds - world.time)
    return playing


@pytest.mark.parametrize(
    ("name", "seconds", "touches"),
    [
        ("hug", 2.2, [(who, side, TRUNK) for who in (0, 1) for side in ("left", "right")]),
        ("shake_hands", 1.5, [(0, "right", hand("right"))]),
        ("high_five", 0.98, [(0, "right", hand("right"))]),
        ("pat_shoulder", 1.27, [(0, "right", TRUNK + named("leftUpperArm"))]),
        ("partner_dance", 4.0, [(0, "left", hand("right")), (0, "right", TRUNK), (1, "left", TRUNK)]),
    ],
)
def test_hands_land_on_the_mesh_of_someone_of_another_size(world, two, name, seconds, touches):
    playing = begin(world, lambda: two[0].pair(name, two[1]), seconds)
    skins = [skin(world, avatar) for avatar in two]
    for who, side, bones in touches:
        assert gap(skins[who], hand(side), skins[1 - who], bones) < 0.012, (who, side)
    run_until(world, lambda: playing.done and not two[1].pairing, fps=5)
    assert playing.status == "finished" and math.dist(two[0].position, two[1].position) > 0.4


def test_hands_stay_joined_round_a_corner_and_either_may_let_go(world, two):
    ada, bob = two
    playing, gaps = begin(world, lambda: ada.hold_hands(bob), 1.2), []
    for goal in ((5, 0, 3), (6, 0, 8)):
        walk = ada.walk_to(goal)
        while not walk.done:
            world.step(0.05)
            gaps.append(math.dist(ada.bone_position("rightMiddleProximal"), bob.bone_position("leftMiddleProximal")))
    assert sum(gap < 0.12 for gap in gaps) > 0.9 * len(gaps) and not playing.done
    assert bob.partner is ada
    bob.move((1, 0, 0))
    run(world, 1)
    assert (playing.status, playing.reason, bob.pairing) == ("stopped", "Bob broke off", None)
    assert bob.velocity.x == pytest.approx(1, abs=0.1)


def test_the_same_events_at_any_frame_rate():
    def events(fps):
        with World(seed=3) as world:
            ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(2, 0, 1))
            log, dance = heard(world), ada.dance_with(bob)
            run(world, 7, fps)
            walk = bob.hold_hands(ada, to=(4, 0, 4))
            run(world, 12, fps)
            assert (dance.status, walk.status) == ("stopped", "finished")
            return [repr(msgspec.structs.astuple(event)) for event in log if event.replicated]

    assert events(7) == events(30)


@pytest.mark.parametrize(
    ("refuse", "reason"),
    [
        (lambda world, bob: bob.consent.block("Ada"), "Bob declined"),
        (lambda world, bob: setattr(bob.consent, "touch", "forbid"), "Bob declined"),
        (lambda world, bob: bob.hug(world.spawn("Cy", position=(9, 0, 0))), "Bob is busy"),
        (lambda world, bob: world.on(Paired, lambda _: bob.removed or world.remove(bob)), "the target has gone"),
    ],
)
def test_it_fails_and_says_why(world, two, refuse, reason):
    refuse(world, two[1])
    hug = two[0].hug(two[1])
    run(world, 1)
    assert (hug.status, hug.reason, two[0].pairing) == ("failed", reason, None)


def test_withdrawing_consent_ends_a_hug_and_the_arms_come_down(world, two):
    hug = begin(world, lambda: two[0].hug(two[1]), 1.5)
    two[1].consent.withdraw()
    run(world, 1.5)
    assert hug.status == "stopped"
    assert all(one.bone_position("rightHand").y < one.bone_position("spine").y for one in two)


def test_bad_calls_are_named(two):
    ada, bob = two
    for call, words in [
        (lambda: ada.pair("hugg", bob), 'did you mean "hug"'),
        (lambda: ada.hug(ada), "not another avatar"),
        (lambda: ada.hug((0, 0, 1)), "not another avatar"),
        (lambda: ada.pair("hug", bob, to=(0, 0, 1)), "on the spot"),
    ]:
        with pytest.raises(AltiverseError, match=words):
            call()


@pytest.mark.parametrize(
    ("contact", "words"),
    [
        ("{lead: chest, partner: chest, from: 1}", "needs a hand"),
        ("{lead: left hand, partner: left sholder, from: 1}", "left shoulder"),
        ("{lead: left hand, partner: chest, from: 9}", "the parts last 2 s"),
        ("{lead: left hand, partner: chest, from: 1, palm: up}", "for two hands"),
        ("{lead: left hand, partner: chest, from: 1, rate: 3}", "no effect"),
    ],
)
def test_check_finds_a_bad_contact(tmp_path, contact, words):
    (tmp_path / "pairs").mkdir()
    text = f"lead: {{duration: 2, keys: [{{time: 1, head: {{nod: 5}}}}]}}\ncontacts: [{contact}]\n"
    (tmp_path / "pairs" / "odd.yaml").write_text(text)
    assert [words in problem.message for problem in check_paths([tmp_path]).problems] == [True]
