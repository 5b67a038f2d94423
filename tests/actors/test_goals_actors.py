"""Networks on avatars, and the workshop example."""

import itertools
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from altiverse import AltiverseError, Replay, World
from altiverse.actors import GoalActor, Network
from tests.worlds import run, run_until

EXAMPLE = Path(__file__).parents[2] / "examples/workshop.py"
WORKSHOP = runpy.run_path(str(EXAMPLE))
ORDER = [
    "pick-up-sander",
    "pick-up-board",
    "sand-board-in-hand",
    "place-board-in-vise",
    "pick-up-sprayer",
    "spray-paint-self",
]
ERRANDS = """
    facts: {greeted: false, waved: false}
    receptors:
      gap: {sense: distance, of: post, every: 0.5}
    sensors: {there: gap < 0.5, greeted: greeted, waved: waved}
    goals: {there: lasting}
    skills:
      go: {adds: [there], do: [{walk_to: post}]}
      greet: {adds: [greeted], do: [{say: Hello there}, {remember: {greeted: true}}]}
      wave: {adds: [waved], uses: [legs], do: [{play: wave}, {remember: {waved: true}}]}
"""


@pytest.fixture
def world(caplog):
    with World(seed=1, content=WORKSHOP["PACK"]) as world:
        yield world
    assert not caplog.get_records("call")


def workshop(world):
    return WORKSHOP["set_up"](world, world.spawn("Player", position=(0, 0, -3)))


def errands(world, text=ERRANDS, **settings):
    return GoalActor(world, world.spawn("Ada"), Network.from_text(text), {"post": (6, 0, 0)}, **settings)


def finished(actor):
    return [attempt.skill for attempt in actor.history if attempt.status == "finished"]


def finish(world, actor, seconds=120):
    run_until(world, lambda: actor.satisfied, seconds, fps=5)


def test_left_in_peace_he_does_the_job_in_maes_order_with_real_props(world):
    actor = workshop(world)
    finish(world, actor)
    assert [attempt.skill for attempt in actor.history] == finished(actor) == ORDER
    assert {item.kind for item in actor.avatar.holding} == {"sander", "sprayer"}
    assert actor.things["board"].position == pytest.approx(np.add(actor.things["vise"].position, (0, 0.1, 0)))
    assert actor.avatar.look.top_colour == WORKSHOP["PAINT"]
    assert (actor.setbacks, actor.avatar.moods) == (0, {})


def test_he_goes_after_a_moved_tool_grows_angrier_each_time_and_calms_down(world):
    actor, anger = workshop(world), []
    run(world, 0.6)
    for _ in range(3):
        WORKSHOP["whisk_away"](world, actor.things["sander"])
        run(world, 2.2)
        anger.append(actor.avatar.moods["angry"])
    assert anger == pytest.approx([0.3, 0.57, 0.82], abs=0.04)
    assert actor.avatar.mood_target("angry") is actor.things["player"]
    finish(world, actor)
    assert finished(actor) == ORDER
    run(world, 90, fps=2)
    assert actor.avatar.moods["angry"] < 0.1


def test_he_does_not_paint_himself_while_the_player_has_the_sander(world):
    actor = workshop(world)
    player, sander = actor.things["player"], actor.things["sander"]
    sander.position = (0.3, 0, -2.7)
    player.pick_up(sander)
    run(world, 40, fps=5)
    assert sander.holder is player
    assert actor.sensors["operational"]
    assert [attempt.reason for attempt in actor.history] == ["Player has it"]
    player.drop(sander)
    finish(world, actor)
    assert actor.sensors["board-sanded"]
    assert actor.sensors["self-painted"]


@pytest.mark.parametrize("seed", range(4))
def test_the_job_gets_done_whatever_is_moved_and_whenever(world, seed):
    actor, random = workshop(world), np.random.default_rng(seed)
    for _ in range(8):
        run(world, random.uniform(1, 5), fps=5)
        WORKSHOP["whisk_away"](world, actor.things[random.choice(["sander", "sprayer", "board"])])
    finish(world, actor)
    assert finished(actor)[-1] == "spray-paint-self"
    assert actor.sensors["board-sanded"]


def test_with_the_board_in_the_vise_he_sands_it_there(world):
    actor = workshop(world)
    actor.things["board"].position = np.add(actor.things["vise"].position, (0, 0.1, 0))
    finish(world, actor)
    assert "sand-board-in-vise" in finished(actor)


def test_the_same_happens_at_any_frame_rate():
    def history(fps):
        with World(seed=1, content=WORKSHOP["PACK"]) as world:
            actor = workshop(world)
            run(world, 12, fps)
            return list(actor.history)

    assert len(slow := history(7)) >= 2
    assert slow == history(60)


def test_skills_run_side_by_side_unless_they_conflict(world):
    actor = errands(world)
    actor.want("greeted")
    actor.want("waved")
    finish(world, actor)
    spans = {attempt.skill: attempt for attempt in actor.history}
    pairs = itertools.combinations(sorted(spans), 2)
    overlapping = [(a, b) for a, b in pairs if spans[a].began < spans[b].ended and spans[b].began < spans[a].ended]
    assert sorted(finished(actor)) == ["go", "greet", "wave"]
    assert ("go", "greet") in overlapping
    assert ("go", "wave") not in overlapping


def test_a_lasting_goal_reopens_and_a_once_only_goal_does_not(world):
    actor = errands(world)
    actor.want("greeted")
    finish(world, actor)
    actor.facts["greeted"] = False
    actor.avatar.teleport((3, 0, 0))
    run(world, 8)
    assert sorted(finished(actor)) == ["go", "go", "greet"]
    assert actor.goals == {"there": "lasting"}


def test_receptors_sample_at_their_own_rates_and_report_only_changes(world):
    samples = {"quick": 0, "slow": 0}

    def clock(actor, receptor):
        samples[receptor.of] += 1
        return world.time

    text = """
        receptors:
          quick: {sense: clock, of: quick, every: 0.1, epsilon: 0.95}
          slow: {sense: clock, of: slow, every: 2}
        sensors: {late: {any: [quick > 100, not slow <= 3]}}
        skills: {rest: {}}
    """
    actor, reported = errands(world, text, senses={"clock": clock}), set()
    for _ in range(50):
        world.step(0.1)
        reported.add(round(actor.signals["quick"], 3))
        assert actor.sensors["late"] == (world.time > 3.99)
    assert samples == {"quick": 51, "slow": 3}
    assert reported == {0, 1, 2, 3, 4, 5}


def test_a_skill_whose_prediction_fails_is_tried_less_and_less_often(world):
    actor = errands(world, ERRANDS.replace("{walk_to: post}", "{wait: 0.1}"))
    run(world, 40, fps=5)
    assert {attempt.reason for attempt in actor.history} == {"there did not come true"}
    assert np.diff([attempt.began for attempt in actor.history]) == pytest.approx([1, 2, 4, 8, 16], abs=0.25)


def test_a_skill_is_broken_off_when_its_condition_fails(world):
    actor = errands(world, ERRANDS.replace("go: {", "go: {needs: [greeted], "))
    run_until(world, lambda: "go" in actor.running)
    actor.facts["greeted"] = False
    finish(world, actor)
    assert [attempt.reason for attempt in actor.history] == ["", "greeted is no longer true", "", ""]


def test_a_removed_tool_is_waited_for_and_a_removed_avatar_ends_it(world):
    actor = workshop(world)
    run(world, 1)
    world.remove(actor.things["sander"])
    run(world, 5)
    assert [attempt.status for attempt in actor.history] == ["failed"]
    actor.things["sander"] = world.add_item("sander", (1, 0, -1))
    run_until(world, lambda: "pick-up-board" in actor.running)
    world.remove(actor.avatar)
    run(world, 1)
    assert actor.done
    assert not actor.running


def test_it_does_nothing_with_a_remote_avatar(tmp_path):
    with World() as world:
        world.spawn("Ada")
        world.record(tmp_path / "standing.alt")
        run(world, 4, fps=2)
    replay = Replay(tmp_path / "standing.alt")
    replay.step(0.5)
    actor = GoalActor(replay.world, replay.world.avatars[0], Network.from_text(ERRANDS), {"post": (6, 0, 0)})
    replay.step(3)
    assert not (actor.history or actor.running or actor.done)


def test_stopping_ends_the_walk(world):
    actor = errands(world)
    run(world, 1)
    actor.stop()
    run(world, 5)
    assert 0 < actor.avatar.position[0] < 2
    assert [attempt.status for attempt in actor.history] == ["stopped"]


def test_a_games_action_that_raises_fails_only_its_skill(caplog):
    with World() as world:
        actor = errands(world, ERRANDS.replace("say: Hello there", "call: oops"), actions={"oops": lambda _: 1 / 0})
        actor.want("greeted")
        run_until(world, lambda: actor.sensors["there"])
    assert "ZeroDivisionError" in actor.history[0].reason
    assert 'the skill "greet" failed' in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("walk_to: post", "walk_to: pots", r'<text>:8:42: there is no thing "pots"; did you mean "post"'),
        ("play: wave", "play: wav", 'there is no gesture "wav"; did you mean "wave"'),
        ("sense: distance", "sense: distanse", 'did you mean "distance"'),
        ("of: post, ", "", 'distance needs "of": a thing'),
        ("say: Hello there", "call: shout", 'there is no action "shout"'),
        ("say: Hello there", "feel: hapy", 'did you mean "happy"'),
    ],
)
def test_names_from_the_game_are_checked_before_anything_runs(world, old, new, message):
    with pytest.raises(AltiverseError, match=message):
        errands(world, ERRANDS.replace(old, new))


def test_the_example_draws_its_picture(tmp_path):
    subprocess.run([sys.executable, EXAMPLE, "--picture", tmp_path / "workshop.png"], check=True)
    pixels = np.array(Image.open(tmp_path / "workshop.png").convert("RGB"), int)
    blue = pixels[..., 2] - pixels[..., 0] > 100
    assert blue[300:, 600:].sum() > 3000 > blue[:300, :300].sum()  # he begins in yellow, and ends painted
