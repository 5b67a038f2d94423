import json

import pytest
from PIL import Image

from altiverse import GesturePlayed, World
from tests.commands import altiverse
from tests.worlds import heard, run, write_pack

MOOD = """
inputs:
  heat: {range: [0, 10], terms: {low: {trimf: [0, 0, 10]}, high: {trimf: [0, 10, 10]}}}
outputs:
  pace: {range: [0, 1], terms: {slow: {trimf: [0, 0, 1]}, fast: {trimf: [0, 1, 1]}}}
rules:
  - if heat is low then pace is slow
  - if heat is high then pace is fast with 0.5
fade: 0
states:
  sweat: {when: heat is high and distance is near}
  cycle:
    mode: sequence
    loop: true
    states:
      long: {duration: 3}
      short: {duration: 1, cooldown: 2, do: {gesture: nod}}
  alarm:
    mode: flow
    states: {calm: {}, roused: {do: {say: Oh}}}
    transitions: [{from: calm, to: roused, on: bang}]
"""


@pytest.fixture(scope="module")
def mood(tmp_path_factory):
    return write_pack(tmp_path_factory.mktemp("pack"), moods__warm=MOOD) / "moods" / "warm.yaml"


def report(*arguments):
    result = altiverse("simulate", *arguments, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out)


def test_the_figures_are_those_worked_out_by_hand(mood):
    found = report(mood, "--seconds", 20, "--set", "heat=8", "--set", "distance=2", "--send", "bang@15")
    assert found["states"] == pytest.approx(
        {"warm/sweat": 1, "warm/cycle": 1, "warm/cycle/long": 0.75, "warm/cycle/short": 0.25}
        | {"warm/alarm": 1, "warm/alarm/calm": 0.75, "warm/alarm/roused": 0.25},
        abs=0.011,
    )
    assert found["activations"]["warm/sweat"] == pytest.approx(0.5)
    assert (found["gestures"], found["said"], found["entries"]["warm/cycle/short"]) == (
        {"nod": 5, "talk_chop": 1},
        {"Oh": 1},
        5,
    )
    assert list(found["rules"].values()) == pytest.approx([0.2, 0.4])


def test_a_level_scales_and_an_input_can_change_on_the_way(mood):
    found = report("warm", "--content", mood.parent.parent, "--seconds", 4, "--level", 0.6, "--set", "heat=10@3")
    assert found["activations"]["warm/cycle"] == pytest.approx(0.6, abs=0.01)
    assert found["inputs"]["heat"] == {"mean": 2.5, "min": 0, "max": 10, "last": 10}
    assert found["outputs"]["pace"]["min"] == pytest.approx(1 / 3)  # the centroid of the whole triangle


def test_it_is_the_run_that_a_game_gets_and_the_seed_decides_it():
    first, again, other = (report("bored", "--seconds", 40, "--seed", seed) for seed in (3, 3, 4))
    assert first == again
    assert first["states"] != other["states"]
    world = World(seed=3)
    played = heard(world, GesturePlayed)
    world.spawn("Ada").set_mood("bored")
    run(world, 40)
    assert first["gestures"] == {e.gesture: [p.gesture for p in played].count(e.gesture) for e in played} != {}


def test_why_gives_each_clause_the_parent_and_the_cooldown(mood):
    arguments = mood, "--seconds", 4.5, "--set", "heat=8", "--why", "warm/sweat", "--why", "short"
    text = altiverse("simulate", *arguments).out
    for expected in ("heat is high: 0.80", "distance is near: 0.00", "parent cycle: activation 1.00", "s left of 2"):
        assert expected in text
    assert "if heat is low then pace is slow" in text
    why = report(*arguments)["why"]
    assert why["warm/sweat"]["reasons"] == {"its condition is too weak": 1}
    assert why["warm/cycle/short"]["cooldown"] == pytest.approx(1.5, abs=0.15)


def test_a_mood_that_hands_over_and_a_compound_gesture_say_when_they_ended(tmp_path):
    write_pack(tmp_path, brief="{mode: sequence, states: {a: {duration: 1}, b: {do: {mood: happy}}}}")
    found = report(tmp_path / "brief.yaml", "--seconds", 3)
    assert (found["ran_for"], found["final_moods"]) == (pytest.approx(1, abs=0.11), {"happy": 1})
    assert (found["entries"], found["gestures"]) == ({"brief/a": 1, "brief/b": 1}, {})
    assert "gestures: wave x1, nod x1" in (text := altiverse("simulate", "greet", "--seconds", 8).out)
    assert "It ended after" in text


def test_a_broken_neighbour_does_not_stop_it_but_its_own_mistake_does(tmp_path):
    write_pack(tmp_path, moods__fine="states: {a: {}}", moods__broken="states: {a: {when: levl is high}}")
    assert report(tmp_path / "moods" / "fine.yaml", "--seconds", 1)["states"] == {"fine/a": 1}
    result = altiverse("simulate", tmp_path / "moods" / "broken.yaml")
    assert (result.status, "broken.yaml:1:20: " in result.err, '"level"?' in result.err) == (1, True, True)


def test_the_plot_shows_what_happened(mood, tmp_path):
    pictures = []
    for heat in (0, 10):
        path = tmp_path / f"{heat}.png"
        report(mood, "--seconds", 2, "--set", f"heat={heat}", "--set", "distance=0", "--plot", path)
        pictures.append(Image.open(path).convert("RGB"))
    # The first lane is `sweat`, which is empty in the cold and teal in the heat.
    cold, hot = (picture.getpixel((800, 160)) for picture in pictures)
    assert min(cold) > 230
    assert hot[0] < 100 < hot[2]


def test_a_plot_copes_with_an_empty_mood_and_with_odd_names(tmp_path):
    write_pack(tmp_path, empty="", odd=r'states: {"$\\x{": {}, 恥ずかしい: {}}')
    for name in ("empty", "odd"):
        report(tmp_path / f"{name}.yaml", "--seconds", 0.1, "--plot", tmp_path / f"{name}.png")
        assert Image.open(tmp_path / f"{name}.png").width > 1000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "haet=1"], 'did you mean "heat"?'),
        (["--set", "heat=0,5"], "write 0.5"),
        (["--set", "heat=nan"], "not a number"),
        (["--set", "heat"], "NAME=VALUE"),
        (["--set", "pace=1"], "is an output"),
        (["--send", "bong@1"], 'did you mean "bang"?'),
        (["--send", "bang@99"], "when the run ends"),
        (["--why", "warm/swet"], 'did you mean "sweat"?'),
        (["--seconds", "-1"], "--seconds"),
        (["--level", "2"], "--level"),
        (["--plot", "plot.txt"], ".png"),
        (["--personality", "stoick"], 'did you mean "stoic"?'),
    ],
)
def test_bad_options_are_named(mood, options, message):
    result = altiverse("simulate", mood, *options)
    assert (result.status, message in result.err) == (1, True), result.err


def test_an_input_that_the_mood_ignores_or_clips_is_pointed_out(mood, caplog):
    report(mood, "--seconds", 0.1, "--set", "watched=yes", "--set", "heat=50")
    assert 'does not read "watched"' in caplog.text
    assert "clipped to its range, 0 to 10" in caplog.text


@pytest.mark.parametrize(
    ("name", "message"), [("hapy", 'did you mean "happy"?'), ("wave", "has no states"), ("gone.yaml", "no such file")]
)
def test_a_bad_name_is_refused(name, message):
    result = altiverse("simulate", name)
    assert (result.status, message in result.err) == (1, True), result.err
