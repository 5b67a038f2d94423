"""Networks and spreading activation, with no world."""

from pathlib import Path
from textwrap import dedent

import pytest

from altiverse import AltiverseError
from altiverse.actors import Network, Selector, load_network, rehearse
from altiverse.actors.goals.prudence import worthwhile

ROBOT = load_network(Path(__file__).parents[2] / "examples/workshop/goals/sand_and_paint.yaml")
START = ["hand-is-empty", "hand-is-empty", "sander-somewhere", "sprayer-somewhere", "board-somewhere", "operational"]
# Worked out from the paper's formulas by another program. Only their means, 18.78 and 20, are quoted from the paper.
LEVELS = {
    "pick-up-sprayer": (13.3333, 37.4582, 33.1855),
    "pick-up-sander": (13.3333, 37.8744, 43.4815),
    "pick-up-board": (13.3333, 23.9316, 25.9536),
    "put-down-sprayer": (0, 0.7135, 2.4433),
    "put-down-sander": (0, 0.4757, 1.6448),
    "put-down-board": (0, 0.4757, 1.1098),
    "sand-board-in-hand": (37.2222, 28.2027, 27.1480),
    "sand-board-in-vise": (37.2222, 28.0441, 26.7780),
    "spray-paint-self": (73.3333, 35.3772, 28.6881),
    "place-board-in-vise": (0, 7.4470, 9.5674),
}
SMALL = """
    facts: {lit: false}
    receptors:
      gap: {sense: distance, of: lamp}
    sensors:
      bright: lit
      near: gap < 1
    goals: {bright: lasting}
    skills:
      light:
        needs: [near]
        adds: [bright]
        do: [{remember: {lit: true}}]
"""


def test_the_first_rounds_have_maes_levels():
    trace = rehearse(ROBOT, START)
    for index, mean in enumerate((18.78, 20, 20)):
        levels = trace[index].activations
        assert levels == pytest.approx({name: row[index] for name, row in LEVELS.items()}, abs=1e-4)
        assert sum(levels.values()) / 10 == pytest.approx(mean, abs=0.005)


def test_the_robot_sands_before_it_paints_itself_and_is_done_by_round_20():
    trace = rehearse(ROBOT, START)
    assert [(number, step.chosen) for number, step in enumerate(trace, 1) if step.chosen] == [
        (3, "pick-up-sander"),
        (5, "pick-up-board"),
        (6, "sand-board-in-hand"),
        (17, "place-board-in-vise"),
        (18, "pick-up-sprayer"),
        (19, "spray-paint-self"),
    ]
    assert {"board-sanded", "self-painted"} <= trace[-1].true


def test_a_goal_that_is_met_holds_back_what_would_undo_it():
    def level(goals):
        selector = Selector(ROBOT)
        selector.spread({"sander-in-hand"}, goals)
        return selector.activations["put-down-sander"]

    assert level([]) == pytest.approx(20 / 3)
    assert level(["sander-in-hand"]) == 0


def test_without_its_sander_the_plain_robot_paints_itself_and_the_prudent_one_waits():
    state = [sensor for sensor in START if sensor != "sander-somewhere"]
    assert "spray-paint-self" in [step.chosen for step in rehearse(ROBOT, state)]
    assert worthwhile(ROBOT.skills, {*state, "sprayer-in-hand"}, ROBOT.goals) == []
    assert worthwhile(ROBOT.skills, {*state, "sprayer-in-hand", "board-sanded"}, ROBOT.goals) == ["spray-paint-self"]


def test_of_two_goals_that_shut_each_other_out_one_is_still_pursued():
    network = Network.from_text("""
        facts: {x: 0}
        sensors: {cake: x, eaten: x, sold: x}
        goals: {eaten: once, sold: once}
        skills:
          eat: {needs: [cake], adds: [eaten], deletes: [cake]}
          sell: {needs: [cake], adds: [sold], deletes: [cake]}
    """)
    assert worthwhile(network.skills, {"cake"}, network.goals) == ["eat", "sell"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("needs: [near]", "needs: [neer]", r'n.yaml:11:13: there is no sensor "neer"; did you mean "near"'),
        ("gap < 1", "gab < 1", r'n.yaml:7:9: there is no receptor or fact "gab"; did you mean "gap"'),
        ("gap < 1", "{any: [lit, gap is small]}", r'n.yaml:7:21: expected "name", "not name" or'),
        ("gap < 1", "[]", "a sensor needs something to check"),
        ("{bright: lasting}", "{near: once}", r'n.yaml:8:9: no skill adds "near"'),
        ("{bright: lasting}", "{brite: once}", 'did you mean "bright"'),
        ("lasting", "lastin", 'did you mean "lasting"'),
        ("{lit: true}", "{lot: true}", r'n.yaml:13:22: there is no fact "lot"'),
        ("remember: {lit: true}", "pickup: lamp", 'did you mean "pick_up"'),
        ("remember: {lit: true}", "use: lamp, say: Hi", "a step needs one verb, and this has use and say"),
        ("remember: {lit: true}", "use: lamp, at: lamp", 'use takes no "at"'),
        ("remember: {lit: true}", "give: lamp", 'give needs "to"'),
        ("needs: [near]", "deletes: [bright]", "cannot both add and delete"),
        ("of: lamp", "every: 0", "n.yaml:4:"),
        ("{lit: false}", "{lit: false, gap: 1}", "both a fact and a receptor"),
        ("{lit: false}", "{lit: false", "n.yaml:"),
    ],
)
def test_mistakes_are_reported_where_they_are(old, new, message):
    with pytest.raises(AltiverseError, match=message):
        Network.from_text(dedent(SMALL).replace(old, new), "n.yaml")


def test_a_missing_file_or_sensor_is_named(tmp_path):
    with pytest.raises(AltiverseError, match="no such file"):
        load_network(tmp_path / "none.yaml")
    with pytest.raises(AltiverseError, match='did you mean "operational"'):
        rehearse(ROBOT, ["operationl"])
