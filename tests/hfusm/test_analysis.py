"""Warnings about what is legal but dead, and diagrams."""

import pytest

import hfusm
from hfusm.analysis import find_warnings
from hfusm.definition.reader import read_text
from hfusm.mermaid import diagram

HEAD = """\
inputs:
  x: &x {range: [0, 10], terms: {near: {trimf: [0, 0, 3]}, mid: {trimf: [0, 5, 10]}, far: {trimf: [6, 10, 10]}}}
  y: *x
"""
OUTPUT = "outputs: {z: *x}\n"


def warnings(text):
    problems = hfusm.Problems()
    machine = hfusm.compile_machine(read_text(HEAD + text), problems)
    return "\n".join(map(str, [*problems.all, *find_warnings(machine)]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("states: {a: {when: x is near and y is mid and x is far}}", '4:20: warning: the condition "x is near and y'),
        ("states: {a: {when: not (x < 5 or y is far or x >= 5)}}", "can never hold"),
        ("states: {a: {when: x > 10}}", '"a" is unreachable'),
        ("mode: sequence\nstates: {a: {when: x is near and x is mid}}", "needs 0.5"),
        ("states: {a: {when: x is near, states: {b: {when: x is far}}}}", '"a/b" is unreachable'),
        ("mode: choose\nstates: {a: {weight: 0}}", "its weight is 0"),
        ("mode: sequence\nstates: {a: {until: x > 10}, b: }", '"b" is unreachable: "a", before it, never ends'),
        ("mode: sequence\nstates: {a: {mode: sequence, loop: true, states: {c: }}, b: }", '"b" is unreachable'),
        ("mode: flow\nstates: {a: , b: , c: }\ntransitions: [{from: b, to: c}]", '"c" is unreachable'),
        ("mode: flow\nstates: {a: , b: }\ntransitions: [{from: a, to: b, when: never}]", '"b" is unreachable'),
        (OUTPUT + "rules: [if x is near then z is far, if x is far then z is near]", "while x is from 3 to 6"),
        (OUTPUT + "rules: [if x is near then z is far, if y is far then z is near]", "such as at x = "),
        (OUTPUT, 'no rule sets "z"'),
        ("  w: {range: [0, 1], terms: {big: {trimf: [2, 3, 4]}}}", 'the term "big" of "w" is never true'),
        ("states: {a: {when: }}", '"when" is empty'),
        ("states: {a: {weight: 2}}", '"weight" has no effect'),
    ],
)
def test_what_is_dead_is_found(text, message):
    assert message in warnings(text)


@pytest.mark.parametrize(
    "text",
    [
        "states: {a: {when: x is near and y is far}, b: {when: x is near and x is mid and not a}}",
        "states: {a: {when: x > 3.001 and x < 3.002}}",
        "mode: sequence\nstates: {a: {until: x}, b: {when: y, mode: sequence, loop: true, states: {c: }}, d: }",
        "mode: flow\nstates: {a: , b: , c: }\ntransitions: [{from: b, to: c}, {from: a, to: b, on: go}]",
        OUTPUT + "rules: [if x is mid then z is far]",
    ],
)
def test_what_is_alive_is_left_alone(text):
    assert warnings(text) == ""


def test_a_diagram_shows_nesting_modes_and_conditions_and_escapes_names():
    machine = hfusm.loads(
        HEAD
        + """\
states:
  'say "hi"; {end}': {when: x < 2, do: {gaze: down}}
  f: {mode: flow, initial: b, states: {a: , b: }, transitions: [{from: b, to: a, on: go}]}
  s: {mode: sequence, states: {c: {duration: [1, 2]}, d: }}
  p: {mode: choose, states: {e: {weight: 3}}}
""",
        "shy",
    )
    lines = [line.strip() for line in diagram(machine).splitlines()]
    assert lines[:6] == [
        "stateDiagram-v2",
        'state "shy (blend)" as s0 {',
        'state "say #34;hi#34;#59; #123;end#125;" as s1',
        "s1 : gaze down",
        "[*] --> s1 : when x #60; 2",
        "--",
    ]
    assert {"[*] --> s4", "s4 --> s3 : on go", "s6 --> s7 : 1 to 2 s", "draw8 --> s9 : weight 3"} <= set(lines)
    assert lines.count("}") == 4
