"""What makes a walk human and a mood's walk its own, judged from where the bones end up."""

from itertools import combinations

import numpy as np
import pytest

from altiverse import World
from altiverse.events import Footstep
from tests.body.locomotion.test_locomotion import FEET, film, heights, slide
from tests.worlds import heard, run

MOODS = "happy sad angry fear surprised disgusted bored tired flirty confident shy curious".split()  # noqa: SIM905
LEG = ("leftUpperLeg", "leftLowerLeg", "leftFoot")
BONES = ("hips", "head", "leftHand", "rightHand", "rightUpperLeg", *LEG[:2], *FEET)


def knee(hip, middle, ankle):
    thigh, shin = middle - hip, ankle - middle
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(thigh, shin), axis=-1), (thigh * shin).sum(-1)))


def walks(moods, level=1, model=None):
    """Two seconds of each, as {mood: {bone: (frames, 3)}}, and the heights of the feet's bones when standing."""
    with World(seed=1) as world:
        crowd = [world.spawn(mood, model, position=(30 * index, 0, 0)) for index, mood in enumerate(moods)]
        world.step(0.01)
        standing = heights(crowd[0])
        for avatar in crowd:
            avatar.set_mood(avatar.name, level)
            avatar.play("wince", hold=True)  # so that the mood plays no gesture
            avatar.walk_to((avatar.position.x, 0, 100))
        run(world, 2.5)
        frames = []
        for _ in range(120):
            world.step(1 / 60)
            frames.append([[avatar.bone_position(bone) for bone in BONES] for avatar in crowd])
    paths = np.transpose(frames, (1, 2, 0, 3))
    return {mood: dict(zip(BONES, bones, strict=True)) for mood, bones in zip(moods, paths, strict=True)}, standing


@pytest.fixture(scope="module")
def strong():
    return walks(["idle", *MOODS])


def straightest(walk):
    down = np.abs(np.diff(walk["leftToes"][:, 2])) < 1e-4
    return knee(*(walk[bone] for bone in LEG))[1:][down].min()


@pytest.mark.parametrize("mood", [mood for mood in ("idle", *MOODS) if mood != "fear"])
def test_the_standing_knee_straightens(strong, mood):
    assert 2 <= straightest(strong[0][mood]) <= 8
    assert knee(*(strong[0][mood][bone] for bone in LEG)).min() >= 2  # nor does the swinging one lock


def test_it_does_so_on_a_loaded_model(data):
    for walk in walks(["sad", "angry"], model=data / "avatars" / "m2m_human_male.glb")[0].values():
        assert 2 <= straightest(walk) <= 8


@pytest.mark.parametrize("mood", MOODS)
def test_no_mood_s_feet_slide_or_tread_on_each_other(strong, mood):
    walk = strong[0][mood]
    assert slide(np.stack([walk[bone] for bone in FEET], axis=1), strong[1]) < 0.01
    assert np.linalg.norm(walk["leftFoot"] - walk["rightFoot"], axis=1).min() > 0.065


@pytest.mark.parametrize("mood", ["idle", "sad", "tired"])
def test_the_pelvis_swings_and_drops_on_the_side_of_the_swinging_leg(strong, mood):
    walk = strong[0][mood]
    across, up, ahead = (walk["leftUpperLeg"] - walk["rightUpperLeg"]).T
    assert 5 < np.ptp(np.degrees(np.arctan(up / across))) < 14
    assert 6 < np.ptp(np.degrees(np.arctan(ahead / across))) < 20
    assert np.corrcoef(up, walk["leftFoot"][:, 1] - walk["rightFoot"][:, 1])[0, 1] < -0.5


def carriage(walk):
    """Metres: where the head and the hands are carried, how far the hands swing, and the width of the tread."""
    head, left, right = (walk[bone] - walk["hips"] for bone in ("head", "leftHand", "rightHand"))
    hands = (left * (-1, 1, 1) + right) / 2
    tread = (walk["rightFoot"] - walk["leftFoot"])[:, 0].mean()
    return np.array([*head.mean(0)[1:], *hands.mean(0), left[:, 2].std() + right[:, 2].std(), tread])


def test_each_mood_s_walk_is_its_own_and_at_a_low_level_only_a_hint(strong):
    full = {mood: carriage(walk) for mood, walk in strong[0].items()}
    for one, other in combinations(full, 2):
        assert np.linalg.norm(full[one] - full[other]) > 0.08, (one, other)
    calm = walks(["idle", *MOODS], 0)[0]  # the same people, since each has habits
    for mood, walk in walks(["idle", *MOODS], 0.25)[0].items():
        usual = carriage(calm[mood])
        if mood != "idle":
            assert 0.01 < np.linalg.norm(carriage(walk) - usual) < 0.45 * np.linalg.norm(full[mood] - usual), mood


def footprints(seed):
    with World(seed=seed) as world:
        ada, prints = world.spawn("Ada", autonomous=False), []
        ada.move((0, 0, 1.3))
        run(world, 2)
        steps = heard(world, Footstep)
        while len(prints) < 14:
            world.step(1 / 20)
            if steps and steps.pop().foot == "right":
                prints.append(ada.bone_position("leftToes"))
    return np.array(prints)


def test_strides_vary_as_people_s_do_and_by_the_seed_alone():
    first, again, *others = (footprints(seed) for seed in (1, 1, 2, 3))
    assert (first == again).all()
    strides = [np.diff(prints[:, 2]) for prints in (first, *others)]
    assert all(0.005 < each.std() / each.mean() < 0.04 for each in strides)
    assert 0.003 < first[:, 0].std() < 0.03
    assert np.ptp([each.mean() for each in strides]) > 0.01


def test_a_walker_leans_into_a_start_a_turn_and_a_stop():
    def lean(velocity, axis):
        ada.move(velocity)
        x, y, z = np.diff(film(world, ada, 2, ("hips", "head"), fps=30), axis=1)[:, 0].T
        angles = np.degrees(np.arctan2((x, y, z)[axis], y))
        return angles[:15] - angles[-15:].mean()

    with World(seed=1) as world:
        ada = world.spawn("Ada", autonomous=False)
        world.step(0.1)
        assert 5 < lean((0, 0, 1.4), 2).max() < 15
        assert 3 < lean((0.9, 0, 1.07), 0).max() < 12
        ada.move((0, 0, 1.4))
        run(world, 2)
        assert -12 < lean((0, 0, 0), 2).min() < -3
