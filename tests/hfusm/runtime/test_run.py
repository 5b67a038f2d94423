"""What a program does with a Run: rows, chance, reloading, explaining, and calls that make no sense."""

import json
import subprocess
import sys

import numpy as np
import pytest

import hfusm
from hfusm.runtime.tick import tick

TEXT = """
inputs:
  distance: {range: [0, 10], default: 10, terms: {near: {trimf: [0, 0, 4]}, far: {trimf: [0, 10, 10]}}}
outputs:
  energy: {range: [0, 1], terms: {low: {trimf: [0, 0, 1]}}}
rules: [if distance is near then energy is low with 0.5]
states:
  fidget:
    mode: choose
    states: {glance: {duration: [0.1, 0.5]}, rest: {duration: [0.1, 0.5]}}
  steps:
    mode: sequence
    states:
      one: {duration: 1, cooldown: 5}
      two: {duration: 1, when: distance is not near and (distance is very far or in fidget)}
  nerves:
    mode: flow
    states: {calm: , tense: , frozen: }
    transitions: [{from: calm, to: tense, half_life: 1}, {from: tense, to: frozen, on: startled}]
"""
MACHINE = hfusm.loads(TEXT, "shy")


def history(run, row, rows=None):
    seen = []
    for _ in range(60):
        run.step(0.1, rows)
        seen.append(run.goal[row].tolist())
    return seen


def test_chance_follows_the_seed_and_the_key_but_not_the_row_or_the_company():
    alone = MACHINE.start(1, seed=5)
    alone.reset(0, 2**63 + 9)
    crowd = MACHINE.start(2, seed=5)
    history(crowd, 0)
    crowd.resize(40)
    crowd.reset(1, 2**63 + 9)
    assert history(alone, 0) == history(crowd, 1, [7, 1])
    assert crowd.entries[2].sum() == 0 < crowd.entries[0].sum()
    assert history(MACHINE.start(3, 1), 2) == history(MACHINE.start(9, 1), 2)
    assert history(MACHINE.start(3, 1), 2) != history(MACHINE.start(3, -2), 2)
    assert history(MACHINE.start(3, 1), 2) != history(MACHINE.start(3, 1), 1)


def test_no_kind_of_argument_or_machine_compiles_the_kernel_again():
    frozen = np.arange(2, dtype=np.int32)
    frozen.flags.writeable = False
    run = MACHINE.start(4)
    for rows in (None, [], [1], frozen, np.arange(4, dtype=np.int32)[::2], np.arange(4) > 1, range(2), 3):
        run.step(1, rows)
    hfusm.loads("").start(0).step(np.float32(1))
    assert len(tick.signatures) == 1


def test_ticks_with_no_news_lose_nothing_by_their_short_cut():
    machine = hfusm.loads(
        """
        inputs: {x: {range: [0, 1], terms: {high: {trimf: [0.3, 1, 1]}}}}
        outputs: {y: {range: [0, 1], terms: {big: {trimf: [0, 1, 1]}}}}
        rules: [if x is high then y is big]
        states:
          draw: {mode: choose, states: {a: {duration: [1, 3], cooldown: 4}, b: {until: x is high, cooldown: 2}}}
          steps: {when: y is big, mode: sequence, states: {a: {duration: 2}, b: {when: x is high, duration: 1}}}
          drift:
            mode: flow
            initial: a
            states: {a: {}, b: {}, c: {}}
            transitions:
              - {from: a, to: b, on: go}
              - {from: b, to: c, after: 2}
              - {from: c, to: a, when: x > 0.9, half_life: 0.1}
        """.replace("\n        ", "\n")
    )
    short, full, chance, quiet = machine.start(8, 1), machine.start(8, 1), np.random.default_rng(1), 0
    for _ in range(600):
        row, value, what = int(chance.integers(8)), chance.choice([0, 0.6, 1]), chance.integers(8)
        full._at_rest[:] = False
        for run in (short, full):
            run.inputs[row] = value if what < 2 else run.inputs[row]
            run.level[row] = value if what == 2 else run.level[row]
            run.weights[row, 2] = value if what == 3 else run.weights[row, 2]
            run.send("go", [row] if what == 4 else [])
            run.step(0.1)
        quiet += np.count_nonzero(~short.stirred)
        for name in ("goal", "degree", "active", "entries", "outputs", "finished"):
            assert np.array_equal(getattr(short, name), getattr(full, name)), name
    assert quiet > 2000


def test_inputs_clip_and_nan_in_the_array_reads_as_the_default():
    run = MACHINE.start(4)
    run.inputs[:, 0] = -np.inf, 0, np.nan, 10
    run.step(0.1)
    assert run.strengths[:, 0].tolist() == [1, 1, 0, 0]
    assert run.rule_strengths(1) == {"if distance is near then energy is low with 0.5": 0.5}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.set(distanse=1), 'no input "distanse"; did you mean "distance"'),
        (lambda run: run.set(distance=float("nan")), "NaN"),
        (lambda run: run.set(distance=None), "None"),
        (lambda run: run.set(distance="near"), "takes numbers"),
        (lambda run: run.set(distance=[1, [2]]), "takes numbers"),
        (lambda run: run.set(distance=[1, 2]), "one number or 3"),
        (lambda run: run.send("startle"), 'did you mean "startled"'),
        (lambda run: run.output("enrgy"), 'did you mean "energy"'),
        (lambda run: run.activation("fidget/glanse"), 'did you mean "fidget/glance"'),
        (lambda run: run.step(-1), "seconds"),
        (lambda run: run.step(float("nan")), "seconds"),
        (lambda run: run.step("1"), "seconds"),
        (lambda run: run.step(1, np.array([0, 3], np.int32)), "no row 3"),
        (lambda run: run.step(1, [2**32]), "no row"),
        (lambda run: run.explain("rest", -1), "no row -1"),
        (lambda run: run.resize(-1), "negative"),
    ],
)
def test_a_bad_call_names_the_cause_and_changes_nothing(call, message):
    run = MACHINE.start(3)
    with pytest.raises(hfusm.UsageError, match=message):
        call(run)
    assert not run.entries.any() and (run.inputs == 10).all()


def test_an_event_that_nothing_listens_for_is_dropped_with_a_warning(caplog):
    MACHINE.start().send("doorbell")
    assert "doorbell" in caplog.text


def reloaded(old, text):
    new = hfusm.loads(text).start()
    new.adopt(old)
    return new


def test_a_reload_carries_on_exactly_though_states_are_renumbered():
    old = MACHINE.start(5, seed=3)
    old.set(distance=6)
    for _ in range(7):
        old.step(0.1)
    old.send("startled")
    new = reloaded(old, TEXT.replace("\nstates:\n", "\nstates:\n  added:\n"))
    for _ in range(30):
        old.step(0.1)
        new.step(0.1)
        assert (new.activations[:, 2:] == old.activations[:, 1:]).all()
        assert (new.entries[:, 2:] == old.entries[:, 1:]).all()
    assert new.active[:, 1].all()


def test_a_reload_survives_losing_the_running_step_and_part_of_a_flow():
    old = MACHINE.start()
    old.step(0.5)
    new = reloaded(old, TEXT.replace("one:", "first:").replace("tense", "wary"))
    new.step(0)
    assert new.active[0, new.machine.state("first").index]
    assert new.activation("calm") == new.activation("nerves")


def test_explain_gives_each_clause_the_parent_and_the_cooldown():
    run = MACHINE.start()
    run.set(distance=3)
    for dt in (1, 1, 0.5):
        run.step(dt)
    two = run.explain("steps/two")
    assert [(clause.text, round(clause.truth, 2)) for clause in two.clauses] == [
        ("distance is not near", 0.75),
        ("distance is very far", 0.09),
        ("in fidget", 1.0),
    ]
    assert (two.parent, two.parent_activation, two.time_left) == ("steps", run.activation("steps")[0], 0.5)
    assert "distance is not near: 0.75 (distance = 3)" in str(two)
    assert "cooldown: 4.5 s left" in str(run.explain("one"))
    assert "tense -> frozen on startled" in str(run.explain("frozen"))
    for state in MACHINE.states:
        assert json.loads(json.dumps(run.explain(state.path).as_dict(), allow_nan=False))["path"] == state.path


def test_loading_a_machine_imports_neither_numba_nor_the_rest_of_the_product():
    program = f"import hfusm, sys; hfusm.loads({TEXT!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert {"numba", "altiverse"}.isdisjoint(loaded.split())
