"""Loading machines: messages, `extends`, hosts, the schema, the manual's examples, and mangled files."""

import contextlib
import random
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings, strategies as st

import hfusm
from hfusm.analysis import find_warnings
from hfusm.definition.reader import read_text
from hfusm.mermaid import diagram

MANUAL = (Path(__file__).parents[2] / "docs" / "machines.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
HEAD = """\
inputs: {x: {range: [0, 1], terms: {near: {zmf: [0, 1]}}}}
outputs: {y: {range: [0, 1], terms: {low: {zmf: [0, 1]}}}}
"""


def test_mistakes_of_shape_and_of_meaning_are_all_reported_at_once_and_none_twice():
    text = """\
inputs:
  distance: {range: [0, 10], terms: {near: {trimf: [0, 1, 3]}, far: {trimf: [3, 1, 9]}, odd: {trimff: [1]}}}
  speed: {range: [2, 1]}
states:
  a: {when: distance is neer and distanse is near, wieght: 2}
  b: {when: "distance is far or speed is high or in c/dd", fade: -1}
  c: {mode: flow, initial: e, states: {d: }, transitions: [{from: d, to: dd}, {to: d}]}
"""
    with pytest.raises(hfusm.DefinitionError) as caught:
        hfusm.loads(text, "shy.yaml")
    assert str(caught.value).splitlines() == [
        "shy.yaml:2:77: trimf needs its numbers in ascending order: a <= b <= c",
        'shy.yaml:2:95: unknown key "trimff"; did you mean "trimf"?',
        "shy.yaml:3:18: a range goes from low to high, and [2, 1] does not",
        'shy.yaml:5:25: "distance" has no term "neer"; did you mean "near"?',
        'shy.yaml:5:34: there is no input, output or state "distanse"; did you mean "distance"?',
        'shy.yaml:5:52: unknown key "wieght"; did you mean "weight"?',
        'shy.yaml:6:53: there is no state "c/dd"; did you mean "c/d"?',
        "shy.yaml:6:66: -1 is out of range: it must be at least 0",
        'shy.yaml:7:28: this flow has no state "e"; choose from d',
        'shy.yaml:7:74: this flow has no state "dd"; did you mean "d"?',
        'shy.yaml:7:79: the key "from" is missing',
    ]


REFUSED = [
    ("rules: [if x is near then x is near]", "is an input"),
    ("rules: [if x is near]", 'expected "and", "or" or "then", found the end'),
    ("rules: [x is near then y is low]", "expected a rule"),
    ("rules: [if x is near then y is low with 2]", "from 0 to 1"),
    ("rules:\n- if x is near then y is low with 0,5", "decimal comma"),
    ("rules: [{if: x is near}]", '"if" and "then"'),
    ("states: {a: {when: (x is near}}", "close the bracket"),
    ("states: {a: {when: x == 1}}", '"is", "<" or ">"'),
    ("states: {a: {when: a is near}}", "is a state"),
    ("states: {a: {when: ''}}", "expected a condition"),
    ("states: {a: {states: {c: }}, b: {states: {c: {when: c}}}}", 'could be "a/c" or "b/c"'),
    ("states: {a/b: }", "cannot hold"),
    ("states: {a: {duration: [2, 1]}}", "shortest, longest"),
    ("states: {a: {duration: nan}}", "NaN"),
    ("states: {a: }\ntransitions: [{from: a, to: a}]", "mode: flow"),
    ("states: [a, b]", "expected a mapping"),
    ("mode: chose", 'did you mean "choose"'),
    ("format: 2", "choose from 1"),
    ("extends: other", "use load"),
    ("states: {a: {when: " + "(" * 4000 + "}}", "48 levels"),
    ("states: {a: {when: x is " + "very " * 1000 + "near}}", "48 levels"),
    ("states: {" + ", ".join(f"s{n}: " for n in range(4097)) + "}", "4,096 states"),
    ("rules: [&r " + "x" * 9000 + ", *r" * 200 + "]", "1 MB"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_mistake_is_named(text, message):
    with pytest.raises(hfusm.DefinitionError, match=message):
        hfusm.loads(HEAD + text)


def test_any_word_can_be_a_name():
    run = hfusm.loads(
        """
        inputs: {距離: {range: [0, 1], terms: {yes: {smf: [0, 1]}, no: {zmf: [0, 1]}, true: {smf: [0, 1]}}}}
        mode: flow
        initial: 010
        states: {off: , 010: , très gêné: }
        transitions:
          - {from: 010, to: très gêné, when: 距離 is no and 距離 is not true}
          - {from: très gêné, to: off, when: 'in "très gêné"'}
        """
    ).start()
    run.step(0.1)
    run.step(0.1)
    assert run.activation("off") == 1


def test_extends_merges_by_key_through_several_files(tmp_path):
    (tmp_path / "base.yml").write_text(HEAD + "states: {a: {when: x is near, fade: 1}, b: {}}")
    (tmp_path / "middle.yaml").write_text("extends: base\ninputs: {x: {terms: {near: {smf: [0, 1]}}}}")
    (tmp_path / "top.yaml").write_text("extends: middle\nstates: {a: {fade: 2}, b: null, c: }")
    machine = hfusm.load(tmp_path / "top.yaml")
    assert (machine.name, list(machine.paths)) == ("top", ["", "a", "c"])
    assert (machine.state("a").fade, machine.state("a").when.text) == (2, "x is near")
    assert machine.inputs["x"].terms == {"near": ("smf", (0, 1))}
    (tmp_path / "back.yaml").write_text("extends: top\ninputs: {x: {terms: {near: {zmf: [0, 0.5]}}}}")
    assert hfusm.load(tmp_path / "back.yaml").inputs["x"].terms == {"near": ("zmf", (0, 0.5))}

    for text, message in [
        ("fade: soon", r"base\.yml:1:7"),
        ("extends: top", "cycle: top -> middle -> base -> top"),
        ("extends: midle", 'did you mean "middle"'),
    ]:
        (tmp_path / "base.yml").write_text(text)
        with pytest.raises(hfusm.DefinitionError, match=message):
            hfusm.load(tmp_path / "top.yaml")


def test_a_host_supplies_senses_and_checks_actions():
    senses = {
        name: hfusm.Variable(name, (0, 10), {"near": ("zmf", [1, 3]), "far": ("smf", [1, 3])}, default=10)
        for name in ("distance", "target.mood.happy", "unused")
    }
    checked = []
    host = hfusm.Host(senses.get, senses, {"say"}, lambda do, outputs, _: checked.append((do.plain(), list(outputs))))
    text = """
        inputs: {distance: {terms: {far: {smf: [5, 9]}}}}
        outputs: {energy: {range: [0, 1]}}
        states: {a: {when: distance is near and target.mood.happy is far, do: {say: hi}}}
    """
    machine = hfusm.loads(text, host=host)
    assert list(machine.inputs) == ["distance", "target.mood.happy"]
    assert machine.inputs["distance"].terms == {"near": ("zmf", [1, 3]), "far": ("smf", (5, 9))}
    assert machine.start().inputs.tolist() == [[10, 10]]
    assert checked == [({"say": "hi"}, ["energy"])] and machine.state("a").awaits
    with pytest.raises(hfusm.DefinitionError, match='did you mean "unused"'):
        hfusm.loads("states: {a: {when: unusd is near}}", host=host)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples_load_without_warnings_and_fit_the_schema(example):
    problems = hfusm.Problems()
    machine = hfusm.compile_machine(read_text(example), problems)
    assert problems.all == [] == find_warnings(machine)
    jsonschema.validate(read_text(example).plain(), hfusm.json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(read_text(example).plain() | {"stats": {}}, hfusm.json_schema())


def test_the_manuals_program_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shy.yaml").write_text(EXAMPLES[0], encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    assert names["energy"][[0, -1]] == pytest.approx([0.2, 0.8])


def use_or_refuse(text):
    with contextlib.suppress(hfusm.DefinitionError):
        machine = hfusm.loads(text)
        run = machine.start(2)
        for _ in range(3):
            run.step(0.7)
        assert ((run.activations >= 0) & (run.activations <= 1)).all()
        assert all(str(run.explain(path)) for path in machine.paths) and diagram(machine)
        find_warnings(machine)
        return True
    return False


PIECES = [
    *"[]{}:,-#&*!|>'\"%?\t\n\\ ",
    "null",
    "[]",
    "{}",
    "[[]]",
    "0",
    "-1",
    "1e308",
    "1e-320",
    "true",
    "''",
    "<<",
    "é",
]


def test_mangled_files_load_or_raise_definition_error():
    rng, loaded = random.Random(0), 0
    for _ in range(1500):
        words = re.findall(r"[\w.]+|\[[^\[\]]*\]|\W", rng.choice(EXAMPLES))
        for _ in range(rng.randint(1, 2)):
            place = rng.choice([at for at, word in enumerate(words) if word != " " or rng.random() < 0.1])
            words[place] = rng.choice(["", rng.choice(words), rng.choice(PIECES), rng.choice(PIECES)])
        loaded += use_or_refuse("".join(words))
    assert 50 < loaded < 1450


WORDS = "x y a near low is not very somewhat and or if then with in state active ( ) [ ] < >= % , 0.5 nan \" ' never"


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=2), max_size=9).map(" ".join))
def test_any_condition_parses_or_raises_definition_error(text):
    for line in ("states: {a: {when: '%s'}}", "rules: ['if x then %s']", "rules: ['if %s then y is low']"):
        use_or_refuse(HEAD + line % text.replace("'", "''"))


@settings(max_examples=300)
@given(st.binary(max_size=30) | st.text(st.characters(), max_size=30) | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_bytes_or_text_load_or_raise_definition_error(data):
    use_or_refuse(data)
