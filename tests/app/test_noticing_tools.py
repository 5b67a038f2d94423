"""The tools, on moods that notice and remember, and on files that have both errors and warnings."""

import json

import pytest
from jsonschema import Draft7Validator

from altiverse.app.checking import check_paths
from altiverse.app.studio.session import StudioSession
from hfusm.definition.reader import read_file
from hfusm.problems import suggest
from tests.commands import altiverse
from tests.test_docs import ROOT, blocks, examples, write
from tests.worlds import write_pack

PAGE = ROOT / "docs" / "memory.md"


@pytest.fixture
def pack(tmp_path):
    for place, text in examples(PAGE):
        write(tmp_path / "my_pack", place, text)
    return tmp_path / "my_pack"


def test_the_samples_in_the_manual_run(pack, monkeypatch):
    monkeypatch.chdir(pack.parent)
    names = {}
    for block in blocks(PAGE, "python"):
        exec(block, names)
    assert names["marlo"].recall("resentment", names["bob"]) > 0


def test_the_schemas_take_the_samples_and_refuse_slips(pack):
    altiverse("schema", pack)
    schemas = {p.name.split(".")[0]: Draft7Validator(json.loads(p.read_bytes())) for p in pack.glob("schemas/*")}
    for file in (*pack.glob("*/*.yaml"), ROOT / "content" / "temperaments" / "everyday.yaml"):
        schemas[file.parent.name].validate(read_file(file).plain())
    assert not schemas["moods"].is_valid({"variables": {"a": {"per": "item"}}})
    assert not schemas["moods"].is_valid({"transitions": [{"from": "a", "to": "b", "on": {"herd": "x"}}]})


def test_simulate_hears_and_adds(pack):
    options = ("--content", pack, "--seconds", 4, "--json")
    report = json.loads(altiverse("simulate", "touchy", "--hear", "Shut up!@1", "--add", "grudge=1@2", *options).out)
    assert (report["entries"]["touchy/ears/stung"], report["said"]) == (1, {})
    assert report["inputs"]["nearest.grudge"]["max"] == pytest.approx(1.3, abs=0.01)
    report = json.loads(altiverse("simulate", "everyday", "--hear", "fool@1", "--why", "offended", *options).out)
    assert report["final_moods"].keys() == {"angry"} and report["why"]["everyday/offended"]["active"]


def test_the_studio_runs_a_temperament_and_sends_what_it_notices(pack):
    with StudioSession(pack / "temperaments" / "jumpy.yaml", [pack]) as session:
        session.world.step(0.2)
        session.send(*session.program.machine.events)
        session.world.step(1)
        assert session.avatar.mood == "fear" and session.partner and session.run
        session.restart()
        session.world.step(0.2)
        assert (session.avatar.moods, session.avatar.variables) == ({}, {})


def test_check_names_each_slip_once_with_its_warnings(tmp_path):
    flow = "{mode: flow, states: {a: , b: }, transitions: [{from: a, to: b, on: %s}]}"
    write_pack(
        tmp_path,
        moods__one=f"""
            variables:
              grudge: {{per: person, half_life: 600}}
              speed: {{}}
              dread: {{half_life: -1}}
            states:
              s1: {{when: dread is high, do: {{add: {{gruge: 1, dread: 1}}, induce: idle, gait: {{speed: 9}}}}}}
              s2: {{do: {{induce: idle}}}}
              s3: {flow % "{herd: boo}"}
              s4: {flow % "{heard: '...'}"}
              s5: {flow % "{gesture: wav}"}
              s6: {flow % "{touched: true, meant: true}"}
              s7: {flow % "hit"}
              s8: {{when: nearest.grudge > 11}}
        """,
        moods__two="variables: {grudge: {half_life: 5}}",
        items__mug="triggers:\n- {on: use, add: {drink: 1}, radius: x}\n- {on: pick_up, radius: 2}",
    )
    found = [(problem.severity, problem.message) for problem in check_paths([tmp_path]).problems]
    errors = [
        '"speed" is taken',
        "-1 is out of range",
        'mean "grudge"',
        "cannot be induced",
        'mean "heard"',
        "no letter",
    ]
    errors += ['mean "wave"', 'another "half_life"', 'no variable "drink"', "expected a number"]
    warnings = ["stops at the ends", '"meant" has no', "{hit: true}", "can never hold", '"s8" is unreachable']
    warnings += ['"radius" has no effect']
    for severity, parts in (("error", errors), ("warning", warnings)):
        messages = [message for kind, message in found if kind == severity]
        assert [sum(part in message for message in messages) for part in parts] == [1] * len(messages), messages


def test_an_error_brings_no_false_warnings(tmp_path):
    broken = """
        outputs:
          pep: {range: [0, 1], terms: {up: {trimf: [0, 1, 1]}}}
        rules: [if levle is high then pep is up]
        states:
          steps:
            mode: sequence
            states:
              wait: {until: spede is fast, loop: true, mode: sequence, states: {a: }}
              then: {do: {send: go}}
          moves: {mode: flow, states: {a: , bee: }, transitions: [{from: a, to: be, onn: go}]}
          empty: {mode: choose, sates: {a: }}
    """
    problems = check_paths([write_pack(tmp_path, moods__broken=broken)]).problems
    assert [problem.severity for problem in problems] == ["error"] * 5


def test_a_name_is_suggested_only_if_it_is_near():
    known = ["send", "hidden", "sad", "wink", "angry", "half_life"]
    meant = {"sound": None, "when": None, "sda": "sad", "wnik": "wink", "anger": "angry", "halflife": "half_life"}
    for name, near in meant.items():
        assert suggest(name, known).startswith(f'; did you mean "{near}"' if near else "; choose from")
