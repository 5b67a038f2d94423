"""The four modes, entry and exit, and the invariants that hold for any machine."""

import numpy as np
import pytest
import yaml

import hfusm

HOST = hfusm.Host(senses=lambda name: hfusm.Variable(name) if name in ("x", "y") else None, awaited={"gesture"})


def start(text, count=1, seed=0, **inputs):
    run = hfusm.loads(text, host=HOST).start(count, seed)
    run.set(**inputs)
    return run


def trace(run, ticks, dt=0.1):
    """The names of the active leaves after each tick."""
    seen = []
    for _ in range(ticks):
        run.step(dt)
        states = run.machine.states[1:]
        seen.append("".join(s.name for s in states if run.active[0, s.index] and not s.children) or "-")
    return " ".join(seen)


def test_a_degree_eases_by_an_inherited_half_life_at_any_tick_rate():
    text = "states: {a: {when: x}, b: {fade: 1, states: {c: }}, d: {fade: 0, when: x}}"
    for ticks in (1, 2, 29):
        run = start(text, x=0.8)
        run.level[:] = 0.5
        trace(run, ticks, 0.2 / ticks)
        slow = 1 - 2**-0.2
        assert run.activations[0] == pytest.approx([0.5, 0.5 * 0.4, 0.5 * slow, 0.5 * slow**2, 0.5 * 0.8])


def test_entry_has_hysteresis_and_ignores_the_level_unless_it_is_zero():
    run, seen = start("states: {a: {when: x, states: {b: }}}"), []
    run.level[:] = 0.01
    for x in (0.1, 0.11, 0.05, 0.049, 0.09, 0.5):
        run.set(x=x)
        seen.append(trace(run, 1))
    assert seen == ["-", "b", "b", "-", "-", "b"]
    assert run.entries[0].tolist() == [1, 2, 2]
    run.level[:] = 0
    run.step(0.1)
    assert not run.active.any() and not run.activations.any() and not run.goal.any()


def test_entry_resets_the_children():
    run = start(
        """
        states:
          p:
            when: x
            states:
              s: {mode: sequence, states: {a: {duration: 0.2}, b: }}
              f: {mode: flow, states: {c: , d: }, transitions: [{from: c, to: d, after: 0.2}]}
        """,
        x=1,
    )
    assert trace(run, 3) == "ac ac bd"
    run.set(x=0)
    assert trace(run, 1) == "-"
    run.set(x=1)
    assert trace(run, 3) == "ac ac bd"


@pytest.mark.parametrize("condition", ["p/a", "a", "state p/a", "in a", "a is active", "not a is not active"])
def test_conditions_read_the_previous_ticks_states(condition):
    run = start(f"{{fade: 0, states: {{p: {{states: {{a: {{when: x}}}}}}, b: {{when: {condition}}}}}}}", x=0.6)
    assert trace(run, 2) == "a ab"
    assert run.activation("b") == pytest.approx(0.6)


def test_choose_draws_by_weight_times_truth_times_multiplier():
    run = start(
        "{mode: choose, states: {a: {weight: 3}, b: {weight: 4, when: x}, c: , d: , e: {when: y}}}", 20_000, x=0.5
    )
    run.weights[:, 3:5] = 5, 0
    run.step(0)
    assert (run.goal[:, 1:].sum(axis=1) == 1).all()
    assert run.goal[:, 1:].mean(axis=0) == pytest.approx([0.3, 0.2, 0.5, 0, 0], abs=0.012)


def test_a_cooldown_starts_on_exit_and_with_no_candidate_nothing_runs():
    run = start("{mode: choose, states: {a: {duration: 0.2, cooldown: 0.3}}}")
    assert trace(run, 8) == "a a - - - a a -"


def test_a_choice_lasts_a_second_and_can_be_drawn_again():
    run = start("{mode: choose, states: {a: }}")
    trace(run, 10)
    assert run.entries[0, 1] == 1
    trace(run, 1)
    assert run.entries[0, 1] == 2


def test_a_range_of_durations_is_uniform():
    run = start("{mode: choose, states: {a: {duration: [1, 2], cooldown: 9}}}", 4000)
    run.step(0)
    for still_running in (1, 0.75, 0.5, 0.25, 0):
        run.step(1 if still_running == 1 else 0.25)
        assert run.active[:, 1].mean() == pytest.approx(still_running, abs=0.025)


def test_a_choice_ends_early_when_its_truth_falls():
    run = start("{mode: choose, states: {a: {duration: 9, when: x}, b: {when: not x}}}", x=1)
    run.step(0.1)
    run.set(x=0.06)
    assert trace(run, 1) == "a"
    run.set(x=0.04)
    assert trace(run, 1) == "b"


def test_a_choice_ends_with_its_sequence_and_leaves_no_gap():
    run = start("{mode: choose, states: {s: {mode: sequence, states: {a: {duration: 1}, b: {duration: 0.5}}}}}")
    assert trace(run, 7, 0.5) == "a a b a a b a"


def test_a_step_waits_for_its_gesture_unless_it_has_a_duration():
    run = start("{mode: sequence, states: {a: {do: {gesture: g}}, b: {duration: 2, do: {gesture: g}}}}")
    assert trace(run, 3, 1) == "a a a"
    run.finish(0, 1, entry=0)
    assert trace(run, 1) == "a"
    run.finish(0, 1)
    assert trace(run, 1) == "b"
    run.finish(0, 2)
    assert (trace(run, 1, 1), run.finished[0]) == ("b", False)
    assert (trace(run, 1, 1), run.finished[0]) == ("-", True)


def test_without_a_host_nothing_is_awaited_and_do_is_data():
    machine = hfusm.loads("{mode: sequence, states: {a: {do: {gesture: g, own: [1]}}, b: }}")
    assert trace(machine.start(), 5, 0.5) == "a a b b -"
    assert machine.state("a").do.plain() == {"gesture": "g", "own": [1]}


def test_a_sequence_skips_waits_and_loops():
    text = "{mode: sequence, loop: true, states: {a: {duration: 0.1}, b: {when: x, duration: 0.1}, c: {until: y}}}"
    run = start(text, x=0.49)
    assert trace(run, 4, 5) == "a c c c"
    run.set(x=0.5, y=0.5)
    assert trace(run, 4) == "a b c a"
    run.weights[0, 2] = 0
    assert trace(run, 2) == "c a"
    assert not run.finished[0]


@pytest.mark.parametrize(
    ("text", "ticks"),
    [
        (
            "states: {a: &a {mode: sequence, states: {b: {duration: 0.3}}}, c: {<<: *a, loop: true}}",
            4,
        ),
        ("{mode: choose, states: {a: {duration: 0.2}}}", 3),
        ("{mode: flow, states: {a: , b: }, transitions: [{from: a, to: b, after: 0.3}]}", 5),
        ("{mode: sequence, states: {a: {when: never}}}", 2),
    ],
)
def test_a_machine_finishes_when_all_in_it_that_can_end_has(text, ticks):
    run = start(text)
    trace(run, ticks - 1)
    assert not run.finished[0]
    trace(run, 1)
    assert run.finished[0]


def test_a_step_waits_for_the_gestures_that_it_blends():
    run = start("{mode: sequence, states: {p: {states: {a: {do: {gesture: g}}, b: {do: {gesture: g}}}}, c: }}")
    run.step(0)
    run.finish(0, 2)
    assert trace(run, 1, 5) == "ab"
    run.finish(0, 3)
    assert trace(run, 1, 0) == "c"


def flow(*transitions, count=1, **inputs):
    return start(f"{{mode: flow, states: {{a: , b: , c: }}, transitions: [{', '.join(transitions)}]}}", count, **inputs)


def test_a_flow_drains_by_the_sum_of_its_rates_and_splits_by_rate():
    for ticks in (1, 7):
        run = flow("{from: a, to: b, half_life: 1}", "{from: a, to: c, half_life: 0.25, when: x}", x=0.5)
        trace(run, ticks, 0.5 / ticks)
        left = 2 ** (-0.5 * 3)
        assert run.activations[0, 1:] == pytest.approx([left, (1 - left) / 3, (1 - left) * 2 / 3])


def test_instant_transitions_go_first_in_file_order():
    run = flow(
        "{from: a, to: c, half_life: 1}", "{from: a, to: b, on: go, when: x}", "{from: a, to: c, when: x}", x=0.5
    )
    run.send("go")
    run.step(1)
    assert run.activations[0, 1:] == pytest.approx([0.125, 0.5, 0.375])


def test_a_crisp_flow_is_a_statechart_that_hops_once_a_tick():
    run = flow("{from: a, to: b, on: go}", "{from: b, to: c, on: go}", "{from: '*', to: a, after: 0.3}", count=2)
    assert trace(run, 1) == "a"
    run.send("go", [0])
    assert trace(run, 2) == "b b"
    assert run.activation("a").tolist() == [0, 1]
    run.send("go")
    assert trace(run, 5) == "c c c a a"


def test_an_event_is_spent_on_entering_a_nested_flow():
    inner = "{mode: flow, states: {b: , c: }, transitions: [{from: b, to: c, on: go}]}"
    run = start(f"{{mode: flow, states: {{a: , p: {inner}}}, transitions: [{{from: a, to: p, on: go}}]}}")
    for expected in "bc":
        run.send("go")
        assert trace(run, 1) == expected


def test_send_is_heard_on_the_next_tick():
    run = start("{mode: flow, initial: b, states: {a: , b: {do: {send: on}}}, transitions: [{from: b, to: a, on: on}]}")
    assert trace(run, 2) == "b a"


def random_state(rng, depth):
    def condition():
        return str(rng.choice(["x", "not x", "very y", "x and y", "x or not y", "y > 0.5", "always"]))

    state = {"when": condition(), "fade": float(rng.choice([0, 0.05, 1])), "cooldown": float(rng.choice([0, 0.4]))}
    if rng.random() < 0.5:
        state["duration"] = [0.1, 1]
    if depth and rng.random() < 0.8:
        names = list("abcd"[: rng.integers(1, 5)])
        state["states"] = {name: random_state(rng, depth - 1) for name in names}
        state |= {"mode": str(rng.choice(["blend", "choose", "sequence", "flow"])), "loop": bool(rng.integers(2))}
        if state["mode"] == "flow":
            kinds = [{"on": "go"}, {"half_life": 0}, {"half_life": 0.3}, {"half_life": 1e-3, "after": 0.2}]
            state["transitions"] = [
                {"from": str(rng.choice(names)), "to": str(rng.choice(names)), "when": condition(), **rng.choice(kinds)}
                for _ in range(5)
            ]
    return state


def random_machine(rng):
    return hfusm.loads(yaml.safe_dump({"states": {name: random_state(rng, 3) for name in "ab"}}), host=HOST)


@pytest.mark.parametrize("seed", range(25))
def test_invariants_hold_for_random_machines_and_across_reloads(seed):
    rng = np.random.default_rng(seed)
    run = random_machine(rng).start(16, seed)
    for tick in range(80):
        if tick == 40:
            run, old = random_machine(rng).start(), run
            run.adopt(old)
        run.inputs[:] = np.where(rng.random(run.inputs.shape) < 0.2, rng.uniform(-1, 2, run.inputs.shape), run.inputs)
        run.level[:] = rng.choice([0, 0.3, 1, 1, 1, 1, 1, 7], 16)
        if run.machine.events and rng.random() < 0.3:
            run.send("go")
        run.step(float(rng.choice([0, 0.01, 0.1, 0.1, 3])))
        activations, parents = run.activations, [state.parent for state in run.machine.states[1:]]
        assert ((activations >= 0) & (activations <= 1)).all()
        assert (activations[:, 1:] <= activations[:, parents]).all()
        assert (run.active[:, 1:] <= run.active[:, parents]).all()
        for state in run.machine.states:
            if state.mode == "flow":
                assert np.abs(run.degree[:, state.children].sum(axis=1) - 1).max() < 1e-9
            elif state.mode != "blend":
                assert (run.active[:, state.children].sum(axis=1) <= 1).all()
                assert (run.goal[:, state.children] == run.active[:, state.children]).all()
