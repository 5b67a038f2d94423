"""What every built-in mood promises."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from altiverse import GesturePlayed, World
from altiverse.library.library import Library
from altiverse.library.schema.channels import BREATHING, CUE_DEFAULTS, GAIT_DEFAULTS
from hfusm.analysis import find_warnings
from tests.worlds import heard, run
from ui_mirror.model.mood_icons import face_of

MOODS = ["happy", "sad", "angry", "fear", "surprised", "disgusted", "bored", "tired", "flirty", "confident", "shy"]
MOODS += ["curious", "flirty_coy", "flirty_bold"]
BONES = ("head", "leftHand", "rightHand", "leftUpperArm")


@pytest.fixture(scope="module")
def ten_minutes():
    """Each mood alone at 0.3 and at 1, and an idle avatar: their gestures, and their faces and bodies each second."""
    world = World(seed=3)
    played = heard(world, GesturePlayed)
    cases = [("idle", 1), *((mood, level) for mood in MOODS for level in (0.3, 1))]
    avatars = {case: world.spawn(case[0], position=(20 * i, 0, 0), look={}) for i, case in enumerate(cases)}
    for case, avatar in avatars.items():
        avatar.set_mood(*case)
    samples = {case: [] for case in cases}
    for second in range(600):
        world.step(1)
        for case, avatar in avatars.items() if second < 90 else ():
            bones = np.subtract([avatar.bone_position(bone) for bone in BONES], avatar.position)
            samples[case].append((list(avatar.muscles.values()), bones))
    gestures = {case: [(e.time, e.gesture) for e in played if e.avatar is avatar] for case, avatar in avatars.items()}
    return gestures, {case: [np.array(part) for part in zip(*rows, strict=True)] for case, rows in samples.items()}


@pytest.mark.parametrize("mood", ["idle", *MOODS])
def test_it_is_a_real_hierarchy_with_nothing_dead(mood):
    machine = Library().moods[mood]
    assert len(machine.states) > 7
    assert machine.rules
    assert any(state.parent > 0 for state in machine.states)
    assert find_warnings(machine) == []


@pytest.mark.parametrize("case", [("idle", 1), *((mood, level) for mood in MOODS for level in (0.3, 1))], ids=str)
def test_any_five_minutes_hold_four_gestures_and_no_loop(ten_minutes, case):
    played = ten_minutes[0][case]
    for start in range(0, 301, 30):
        assert len({name for time, name in played if start <= time < start + 300}) >= 4
    names = [name for _, name in played]
    assert all(names[period:] != names[:-period] for period in range(1, len(names) // 2))


@pytest.mark.parametrize("mood", MOODS)
def test_it_changes_face_and_posture_and_more_so_at_full_strength(ten_minutes, mood):
    samples = ten_minutes[1]
    calm_face, calm_body = (part.mean(0) for part in samples["idle", 1])
    faces, bodies = zip(*(samples[mood, level] for level in (0.3, 1)), strict=True)
    mild, full = (np.abs(face.mean(0) - calm_face).sum() for face in faces)
    assert 0.15 < mild < full / 1.5
    mild, full = (np.linalg.norm(body - calm_body, axis=2).mean() for body in bodies)
    assert full > 0.04
    assert mild < full


@pytest.mark.parametrize("mood", MOODS)
def test_it_changes_gait_breathing_and_gaze_and_reacts_to_others(mood):
    world = World(seed=1)
    alone, near, watched = avatars = [world.spawn("Ada", position=(20 * i, 0, 0)) for i in range(3)]
    for avatar in avatars:
        avatar.set_mood(mood, target=(avatar.position[0], 1.5, 0.8) if avatar is near else None)
    world.spawn("Bob", position=(40, 0, 15), autonomous=False).look_at(watched)
    intent, gazes, seen = world.store.intent.arrays, set(), [set(), set(), set()]
    for _ in range(40):
        world.step(1)
        gazes.add(int(intent.gaze[alone.row]))
        for states, avatar in zip(seen, avatars, strict=True):
            states |= {
                state for state, activation in avatar.states.items() if state.count("/") == 1 and activation > 0.5
            }
    assert np.abs(intent.gait[alone.row] - GAIT_DEFAULTS).sum() > 0.5
    assert abs(intent.cues[alone.row, BREATHING] - CUE_DEFAULTS[BREATHING]) > 1
    assert gazes - {0}
    assert seen[1] - seen[0]
    assert seen[2] - seen[0]


@pytest.mark.parametrize(("reply", "outcome"), [("flirty", "returned"), ("angry", "rebuffed"), (None, "testing")])
def test_flirting_reads_whether_it_is_returned(reply, outcome):
    world = World(seed=1)
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(0, 0, 5), heading=180)
    ada.set_mood("flirty", target=bob)
    bob.set_mood(reply, target=ada)
    run(world, 10, fps=5)
    assert ada.states[f"flirty/courtship/{outcome}"] > 0.8


def test_those_who_arrive_together_do_not_stir_together():
    world = World(seed=1)
    for index in range(60):
        world.spawn(f"{index}", position=(10 * index, 0, 0))
    stirred = heard(world, GesturePlayed)
    world.step(30)
    assert len(stirred) > 20
    assert max(Counter(int(event.time) for event in stirred).values()) < 10


def test_no_two_moods_stand_alike(ten_minutes):
    bodies = {mood: ten_minutes[1][mood, 1][1].mean(0) for mood in MOODS[:12]}
    for one, other in combinations(bodies, 2):
        assert np.linalg.norm(bodies[one] - bodies[other], axis=1).max() > 0.08, (one, other)


def test_no_two_icons_are_one_face():
    library = Library()
    faces = {
        mood: sum(weight * library.muscles(name) for name, weight in face_of(library, mood).items())
        for mood in ("idle", *MOODS)
    }
    for one, other in combinations(faces, 2):
        assert np.abs(faces[one] - faces[other]).sum() > 2.5, (one, other)


def test_a_bored_walker_pockets_its_hands_unless_they_are_full():
    world = World(seed=1)
    empty, full = (world.spawn("Ada", position=(x, 0, 0)) for x in (0, 20))
    full.pick_up(world.add_item("cup", position=(20, 1, 0.4)))
    run(world, 5, fps=10)
    for avatar in (empty, full):
        avatar.set_mood("bored")
        avatar.walk_to((avatar.position[0], 0, 50))
    run(world, 4, fps=10)
    assert empty.states["bored/amble"] > 0.8
    assert full.states.get("bored/amble", 0) == 0
