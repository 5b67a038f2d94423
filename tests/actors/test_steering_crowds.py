"""Avatars that are steered, and the examples that show them."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from altiverse import AltiverseError, Moved, Replay, World
from altiverse.actors import Arrive, Contagion, Crowd, Flee, Pursue, Seek, Wander
from tests.worlds import heard, run

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def world():
    with World(seed=1) as world:
        yield world


def spawn(world, *spots):
    return [world.spawn(f"Person {index}", position=(x, 0, z)) for index, (x, z) in enumerate(spots)]


def gaps(world, people):
    places = world.positions(people)
    return np.linalg.norm(places[None] - places[:, None], axis=-1) + 99 * np.eye(len(people))


def test_two_files_cross_round_furniture_without_touching(world):
    world.obstacles.add_circle((0.2, 0), 0.7)
    world.obstacles.add_box((0, 3), (1, 0.5), heading=40)
    people = spawn(world, *[(x, z) for x in (-6, 6) for z in (-1.5, 0, 1.5, 3)])
    goals = world.positions(people) * (-1, 1, 1)
    Crowd(world, people, Arrive(goals))
    for _ in range(300):
        world.step(0.1)
        assert gaps(world, people).min() > 0.4
        assert all(world.obstacles.is_free(person.position[::2], 0.15) for person in people)
    assert np.linalg.norm(world.positions(people) - goals, axis=1).max() < 0.3
    assert not world.velocities(people).any()


@pytest.mark.parametrize("width", [1, 5])
def test_a_goal_straight_behind_a_counter_is_reached(world, width):
    world.obstacles.add_box((0, 0), (width, 0.6))
    (ada,) = spawn(world, (0, -3))
    Crowd(world, [ada], Arrive((0, 0, 3)))
    run(world, 30, fps=5)
    assert ada.position == pytest.approx((0, 0, 3), abs=0.2)


def test_the_frightened_flee_what_they_fear_and_stop_when_safe(world):
    afraid, uneasy, calm = people = spawn(world, (2, 0), (-2, 0), (0, 3))
    wolf = world.spawn("Wolf")
    afraid.set_mood("fear", 1, target=wolf)
    run(world, 1)  # a fear that is older than the crowd counts too
    Crowd(world, people, safe_distance=10)
    uneasy.set_mood("fear", 0.3, target=wolf)
    run(world, 1.5)
    assert afraid.velocity[0] > 3.5 > 2 > -uneasy.velocity[0] > 0
    run(world, 10)
    assert 10 < afraid.position[0] < 13
    assert -8 < uneasy.position[0] < -5
    assert calm.position == (0, 0, 3)
    assert not world.velocities(people).any()


def test_fear_overrules_an_errand_until_it_has_passed(world):
    (ada,) = spawn(world, (0, 0))
    Crowd(world, [ada], Arrive((3, 0, 0)))
    ada.induce("fear", 1, hold=2, decay=0.5, target=(4, 0, 0))
    run(world, 2)
    assert ada.position[0] < -3
    run(world, 16)
    assert ada.position[0] == pytest.approx(3, abs=0.2)


def test_the_shy_keep_their_distance_from_someone_outside_the_crowd(world):
    shy, bold = spawn(world, (1.5, 0), (-1.5, 0))
    world.spawn("Stranger")
    shy.set_mood("shy", 1)
    Crowd(world, [shy, bold])
    run(world, 8)
    assert 2.5 < shy.position[0] < 3.6
    assert bold.position == (-1.5, 0, 0)


def test_nobody_coasts_once_out_of_range_and_a_live_target_is_followed(world):
    hunter, hermit, quarry = spawn(world, (0, -5), (1, 21), (0, 0))
    Crowd(world, [hunter], Pursue(quarry), speed=2)
    Crowd(world, [hermit], Flee((0, 0, 20), within=4))
    quarry.move((1, 0, 0))
    run(world, 12)
    assert gaps(world, [hunter, quarry]).min() < 1.2
    assert 4 < np.hypot(hermit.position[0], hermit.position[2] - 20) < 5
    world.remove(quarry)
    run(world, 3)
    assert not world.velocities([hunter, hermit]).any()


def test_a_crowd_does_the_same_at_any_frame_rate():
    def moves(fps):
        with World(seed=1) as world:
            people, events = spawn(world, *[(x, x % 2) for x in range(6)]), heard(world, Moved)
            Crowd(world, people, Wander())
            Contagion(world, people)
            people[0].induce("fear", 1, target=(-1, 0, 0))
            run(world, 3, fps)
            return [(event.avatar.name, event.time, event.position) for event in events]

    assert len(slow := moves(30)) > 30
    assert slow == moves(144)


def test_a_mood_does_not_spread_through_a_wall(world):
    world.obstacles.add_box((0, 0), (0.2, 20))
    terrified, sheltered, uneasy, watcher = people = spawn(world, (-1, 0), (1, 0), (1, 8), (1, 6))
    people += spawn(world, (-1, 6))
    Contagion(world, people)
    for person, level in ((terrified, 1), (people[-1], 1), (uneasy, 0.6)):
        person.set_mood("fear", level)
    run(world, 3)
    assert sheltered.effects == []
    assert [effect.source for effect in watcher.effects] == [uneasy]


def test_leaving_being_excused_and_stopping(world, caplog):
    gone, excused, last = people = spawn(world, (0, 0), (0, 3), (0, 6))
    crowd, contagion = Crowd(world, people, Seek((100, 0, 3))), Contagion(world, people)
    run(world, 1)
    world.remove(gone)
    crowd.excused.add(excused)
    walk = excused.walk_to((-1, 0, 3))
    run(world, 5)
    assert walk.status == "finished"
    assert last.velocity[0] > 1.2
    crowd.stop()
    run(world, 1)
    assert last.velocity == (0, 0, 0)
    crowd = Crowd(world, [excused, last])
    world.remove(excused)
    world.remove(last)
    run(world, 0.2)
    assert crowd.done
    assert contagion.done
    assert not caplog.records


def test_remote_avatars_are_avoided_but_not_steered(world, tmp_path, caplog):
    spawn(world, (0, 0))
    world.record(tmp_path / "standing.alt")
    run(world, 12, fps=2)
    world.close()
    replay = Replay(tmp_path / "standing.alt")
    replay.step(0.5)
    (ghost,), (ada,) = list(replay.world.avatars), spawn(replay.world, (0, -3))
    Crowd(replay.world, [ghost, ada], Arrive((0, 0, 3)))
    for _ in range(100):
        replay.step(0.1)
        assert gaps(replay.world, [ghost, ada]).min() > 0.5
    assert ghost.remote
    assert ghost.position == (0, 0, 0)
    assert ada.position[2] > 2.7
    assert not caplog.records


def test_panic_passes_down_a_line_weakens_and_dies_out(world):
    people, (loner,) = spawn(world, *[(2 * x, 0) for x in range(8)]), spawn(world, (0, 9))
    skull = world.add_item("cup", (-5, 0, 0))
    Contagion(world, [*people, loner], keep=0.9, delay=0.2)
    people[0].induce("fear", 1, target=skull)
    levels = []
    for _ in range(60):
        world.step(0.1)
        levels.append(world.mood_levels([*people, loner], "fear"))
    peaks, onsets = np.max(levels, axis=0), (np.array(levels)[:, :8] > 0).argmax(axis=0)
    assert (np.diff(onsets) > 0).all()
    assert peaks[:8] == pytest.approx(0.9 ** np.arange(8), abs=0.04)
    assert peaks[8] == 0
    assert people[-1].mood_target("fear") is skull
    run(world, 40, fps=5)
    assert not world.mood_levels(people, "fear").any()


def test_nobody_catches_fear_in_a_sanctuary():
    with World(space="sanctuary") as world:
        people = spawn(world, (0, 0), (1, 0))
        people[0].set_mood("fear")
        Contagion(world, people, delay=0)
        run(world, 2)
        assert "fear" not in people[1].moods


def test_mistakes_are_refused_at_once(world):
    people = spawn(world, (0, 0), (2, 0))
    for mistake, message in [
        (lambda: Crowd(world, people[0]), "a list of avatars"),
        (lambda: Crowd(world, ["Ada"]), "not an avatar in this world"),
        (lambda: Crowd(world, people * 2), "listed twice"),
        (lambda: Crowd(world, people, Seek((1, 2))), "a target must be three numbers"),
        (lambda: Contagion(world, people, "feer"), 'did you mean "fear"'),
    ]:
        with pytest.raises(AltiverseError, match=message):
            mistake()


def test_importing_actors_costs_nothing():
    code = "import sys, altiverse.actors; assert not {'numba', 'numpy', 'ursina'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def counts_printed_by(example, picture, count):
    command = [sys.executable, EXAMPLES / example, "--picture", picture, "--count", str(count)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert len(Image.open(picture).getcolors()) > 100
    return [int(number) for number in re.findall(rf"(\d+) of {count}", output)]


def test_the_panic_example_spreads_beyond_those_near_the_skull(tmp_path):
    first, *_, last = counts_printed_by("panic.py", tmp_path / "panic.png", 50)
    assert 0 < first < 30 < last


def test_pigeons_make_way_for_a_walker_and_all_land_after_a_runner(world):
    example = runpy.run_path(str(EXAMPLES / "pigeons.py"))
    ada = world.spawn("Ada", position=(-4, 0, 0))
    pigeons = example["Pigeons"](world, ada, 30)
    ada.walk_to((4, 0, 0), speed=0.6)
    run(world, 7, fps=2)
    assert not pigeons.birds.positions[:, 1].any()
    assert np.linalg.norm(pigeons.birds.positions - ada.position, axis=1).min() > 0.8
    ada.walk_to(pigeons.birds.positions.mean(axis=0) * 3, speed=4)
    run(world, 4, fps=2)
    assert pigeons.birds.positions[:, 1].max() > 2
    run(world, 14, fps=2)
    assert not pigeons.birds.positions[:, 1].any()


def test_the_pigeons_feed_scatter_and_land(tmp_path):
    feeding, _, wheeling, landing = counts_printed_by("pigeons.py", tmp_path / "pigeons.png", 30)
    assert feeding == 0
    assert wheeling > 24
    assert landing < 20


def test_one_who_is_excused_and_sent_nowhere_stands(world):
    idle, driven = people = spawn(world, (0, 0), (0, 3))
    crowd = Crowd(world, people, Seek((100, 0, 0)))
    run(world, 1)
    crowd.excused |= {idle, driven}
    driven.move((0, 0, 1))
    run(world, 2)
    assert idle.velocity == (0, 0, 0) and driven.velocity == pytest.approx((0, 0, 1), abs=0.02)


def test_a_large_crowd_sets_off_over_several_frames(world):
    people = spawn(world, *((3 * x, 3 * z) for x in range(20) for z in range(20)))
    Crowd(world, people, Seek((9000, 0, 0)))
    moving = []
    for _ in range(30):
        world.step(1 / 60)
        moving.append(int((world.velocities(people)[:, 0] > 0).sum()))
    assert moving[-1] == 400 and np.diff(moving).max() <= 150
