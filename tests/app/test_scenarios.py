"""`altiverse test`, on packs as a designer writes them."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from altiverse.library.library import Library
from altiverse.library.packs import BUILT_IN
from hfusm.definition.reader import read_file, read_text
from tests.commands import altiverse
from tests.worlds import write_pack

PACK = {
    "moods__wary": """
        variables: {grudge: {per: person, half_life: 20}}
        states:
          ears:
            mode: flow
            states: {easy: , stung: {do: {target: cause, add: {grudge: 0.8}, say: How dare you}}, felt: }
            transitions:
              - {from: easy, to: stung, on: {heard: idiot}}
              - {from: easy, to: felt, on: {touched: true, given: ale}}
          huddle: {when: distance is near, do: {gesture: shudder}}
          toss: {mode: choose, states: {heads: {duration: 99}, tails: {duration: 99}}}
    """,
    "items__ale": """
        variables: {drinks: {half_life: 120}}
        state: {sips: 2}
        triggers:
          - {on: use, add: {drinks: 1, sips: -1}}
          - {on: use, when: sips < 0.5, consume: true}
    """,
    "items__ring": "wear: rightHand\ntriggers: [{on: worn, induce: {mood: sad}}]",
    "spaces__inn": "items: [ale]\ncharacters: [{name: Marlo, mood: tired, position: [3, 0, 0], wearing: [ring]}]",
}
PEOPLE = "seeds: 1\npeople: {Ada: {mood: wary}, Bob: }\n"


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    """One for all, so that its definitions are compiled once."""
    return write_pack(tmp_path_factory.mktemp("pack"), **PACK)


def run(pack, text, *options, command="test"):
    write_pack(pack, tests__mine=text)
    return altiverse(command, pack, *options)


def test_our_own_moods_pass_their_scenarios():
    result = altiverse("test", BUILT_IN, "--seed", 1)
    assert result.status == 0, result.out
    covered = " ".join(file.read_text("utf-8") for file in (BUILT_IN / "tests").iterdir())
    assert all(f"{mood}/" in covered for mood in Library().moods)


def test_a_new_pack_passes_its_own_until_the_mood_is_broken(tmp_path):
    altiverse("new", tmp_path)
    assert altiverse("test", tmp_path, "--seeds", 1).status == 0
    mood = tmp_path / "moods" / "hopeful.yaml"
    mood.write_text(mood.read_text().replace("when: distance is near", "when: luck is good"))
    result = altiverse("test", tmp_path / "tests" / "hopeful.yaml", "--only", "company", "--seed", 2)
    assert result.status == 1
    assert re.search(r"hopeful.yaml:\d+:\d+: .*Ada is in hopeful/drawn_in.*luck is good.*0 passed", result.out, re.S)


def test_memory_items_spaces_and_scripts_can_be_caused_and_asserted(pack):
    text = """
        seeds: 1
        space: inn
        people: {Ada: {mood: wary}, Bob: , Cat: {holding: [cup]}}
        items: {ring: , door: {position: [-2, 0, 0]}}
        scenarios:
          grudge:
            - {who: Bob, say: You idiot!}
            - {expect: {mood: wary, target: Bob, said: dare you, values: {grudge: {above: 0.7}}, about: Bob}}
            - {at: 20, expect: {values: {grudge: 0.4}}}
            - {expect: {values: {grudge: 0}, about: Marlo}}
          touch:
            - {who: Bob, touch: Ada}
            - {expect: {state: wary/ears/felt, distance: {Bob: {below: 1.2}}}}
          ale:
            - {who: Bob, pick_up: ale, expect: {holding: ale}}
            - {who: Bob, give: ale, target: Ada, never: {holding: ale}, for: 0}
            - {use: ale, expect: {state: wary/ears/felt, values: {drinks: 1}}}
            - {who: ale, expect: {values: {sips: 1}, gone: false}}
            - {who: ale, set: {sips: 0}}
            - {use: ale}
            - {who: ale, expect: {gone: true}}
          hug:
            - {who: Bob, pair: hug, target: Ada, expect: {distance: {Ada: {below: 1.2}}}}
          ring:
            - {wear: ring, expect: {wearing: ring, mood: sad}}
            - {who: Marlo, expect: {wearing: ring}}
          scene:
            - script: If Cat is holding a cup, Ada opens the door. Otherwise she bows.
              never: {played: bow}
            - {who: door, expect: {open: true}}
    """
    result = run(pack, text)
    assert (result.status, result.out.splitlines()[-1]) == (0, "6 passed, 0 failed."), result.out
    altiverse("schema", pack)
    validator = jsonschema.Draft7Validator(json.loads((pack / "schemas" / "tests.schema.json").read_text("utf-8")))
    validator.validate(read_file(pack / "tests" / "mine.yaml").plain())
    assert not validator.is_valid(read_text("steps: [{expcet: {mood: sad}}]", "typo").plain())


@pytest.mark.parametrize(
    ("step", "told"),
    [
        ("{expect: {played: shudder}, within: 0.2}", "(?s)played nothing.*wary/huddle.*distance is near"),
        ("{never: {mood: wary}}", "never.*Ada feels wary"),
        ("{mood: sad, expect: {mood: sad, stance: sit}, for: 1}", r"for 1 s: Ada has the stance sit \(it is stand"),
        ("{expect: {values: {grudge: 1}}, within: 0}", "(?s)it is 0.00.*wary/ears/stung"),
        ("{script: Ada opens the door.}", "(?s)script could not be performed.*mine.yaml:3"),
    ],
)
def test_a_failure_says_where_when_and_why(pack, step, told):
    result = run(pack, f"{PEOPLE}steps: [{step}]")
    assert result.status == 1
    assert "mine.yaml:3:9: at " in result.out and re.search(told, result.out), result.out


def test_what_holds_only_by_luck_fails_and_names_a_seed_that_shows_it(pack):
    result = run(pack, f"{PEOPLE}steps: [{{expect: {{state: wary/toss/heads}}, within: 0.5}}]", "--seeds", 6)
    failed, seed = re.search(r"(\d) of 6 seeds.*--seed (\d)", result.out).groups()
    assert result.status == 1 and 0 < int(failed) < 6
    assert altiverse("test", pack, "--seed", seed).status == 1


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ("{never: {state: wary/hudle}}", 'did you mean "huddle"'),
        ("{never: {mood: wery}}", 'did you mean "wary"'),
        ("{never: {values: {grduge: 1}}}", 'did you mean "grudge"'),
        ("{who: Bbo, never: {mood: sad}}", 'did you mean "Bob"'),
        ("{never: {holding: ale}}", 'no item here called "ale"'),
        ("{expect: {}}", "could never fail"),
        ("{say: Hello}", "could never fail"),
        ("{say: Hello, play: wave}", "one thing"),
        ("{wait: 1, within: 3}", '"within" goes with expect'),
        ("{wait: 3000}, {wait: 3000, never: {mood: sad}}", "limit"),
        ("{script: Cat waves.}", 'no person "Cat"'),
        ("{script: ../other.txt}", "outside the pack"),
    ],
)
def test_check_and_test_refuse_a_scenario_that_cannot_mean_what_it_says(pack, steps, told):
    for command in ("check", "test"):
        result = run(pack, f"{PEOPLE}steps: [{steps}]", command=command)
        assert (result.status, "mine.yaml:" in result.out, told in result.out) == (1, True, True), result.out


def test_a_script_file_is_played_in_the_lounge(pack):
    (pack / "entrance.txt").write_text("Ada starts walking to the bar. When she gets to the bar, Bob bows.")
    result = run(pack, f"{PEOPLE}lounge: true\nsteps: [{{script: entrance.txt, who: Bob, expect: {{played: bow}}}}]")
    assert result.status == 0, result.out


def test_finding_nothing_to_run_is_a_failure(tmp_path, pack):
    assert "no scenarios" in altiverse("test", write_pack(tmp_path, moods__a="extends: sad")).err
    assert "no scenario has" in run(pack, f"{PEOPLE}steps: [{{never: {{mood: sad}}}}]", "--only", "x").err


def test_the_manuals_scenario_passes(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "testing.md").read_text("utf-8")
    write_pack(tmp_path, tests__sample=re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    assert altiverse("test", tmp_path, "--seeds", 1).status == 0
