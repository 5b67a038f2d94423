"""Rules against scikit-fuzzy's control API and against published figures."""

import json
import re

import numpy as np
import pytest
import skfuzzy
import yaml
from skfuzzy import control

import hfusm
from hfusm.membership import FUNCTIONS

HEDGES = {"": lambda curve: curve, "very ": np.square, "somewhat ": np.sqrt}


def load(definition):
    return hfusm.loads(yaml.safe_dump(definition, sort_keys=False))


def random_parameters(rng, function, low, high):
    def places(count):
        return np.sort(rng.uniform(low, high, count)).tolist()

    a, b = places(2)
    width, slope = float(rng.uniform(0.15, 0.4) * (high - low)), float(rng.uniform(4, 12) / (high - low))
    return {
        "trimf": [places(3)],
        "trapmf": [places(4)],
        "gaussmf": [a, width],
        "gauss2mf": [a, width, b, width * 1.3],
        "gbellmf": [width, float(rng.uniform(1, 3)), a],
        "sigmf": [a, slope * float(rng.choice([-1, 1]))],
        "dsigmf": [a, slope, b, slope],
        "psigmf": [a, slope, b, -slope],
        "smf": [a, b],
        "zmf": [a, b],
        "pimf": places(4),
        "piecemf": [places(3)],
        "ipiecemf": [places(3)],
        "gpiecemf": np.reshape(places(6), (2, 3)).tolist(),
    }[function]


def random_system(seed):
    """The same system twice: as a definition, and in scikit-fuzzy."""
    rng = np.random.default_rng(seed)
    resolution = int(rng.choice([101, 101, 26, 257]))
    definition, twins = {"resolution": resolution, "inputs": {}, "outputs": {}, "rules": []}, {}
    names = [f"in{i}" for i in range(rng.integers(1, 4))] + [f"out{i}" for i in range(rng.integers(1, 3))]
    for number, name in enumerate(names):
        low = float(rng.uniform(0, 5))  # piecemf needs positive numbers
        high = low + float(rng.uniform(1, 30))
        twin = (control.Antecedent if "in" in name else control.Consequent)(np.linspace(low, high, resolution), name)
        terms = {}
        for index in range(3):
            function = skfuzzy.membership.__all__[(seed + 3 * number + index) % len(skfuzzy.membership.__all__)]
            parameters = random_parameters(rng, function, low, high)
            terms[f"t{index}"] = {function: parameters[0] if len(parameters) == 1 else parameters}
            twin[f"t{index}"] = getattr(skfuzzy, function)(twin.universe, *parameters)
        definition["inputs" if "in" in name else "outputs"][name] = {
            "range": [low, high],
            "terms": terms,
            "default": -1,
        }
        twins[name] = twin

    def clause(name, hedge):
        term = f"t{rng.integers(3)}"
        if hedge + term not in twins[name].terms:
            twins[name][hedge + term] = HEDGES[hedge](twins[name][term].mf)
        return f"{name} is {hedge}{term}", twins[name][hedge + term]

    def condition(depth):
        if depth == 0:
            return clause(str(rng.choice(list(definition["inputs"]))), str(rng.choice(["", "", *HEDGES])))
        (left, ours), (right, other) = condition(depth - 1), condition(rng.integers(depth))
        return [
            (f"({left} and {right})", ours & other),
            (f"({left} or {right})", ours | other),
            (f"not ({left}) and ({right})", ~ours & other),
        ][rng.integers(3 if depth == 1 else 2)]

    rules = []
    for _ in range(rng.integers(2, 7)):
        text, antecedent = condition(rng.integers(3))
        parts = [clause(name, str(rng.choice(["", *HEDGES]))) for name in definition["outputs"]]
        weight = float(rng.choice([1, 0.25, 0.7]))
        definition["rules"].append(f"if {text} then {' and '.join(part for part, _ in parts)} with {weight}")
        rules.append(control.Rule(antecedent, [term % weight for _, term in parts]))
    return definition, twins, control.ControlSystem(rules)


def test_every_function_of_scikit_fuzzy_is_offered():
    assert set(FUNCTIONS) == {*skfuzzy.membership.__all__, "points"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(42))
def test_random_systems_agree_with_scikit_fuzzy(seed):
    definition, twins, system = random_system(seed)
    rng = np.random.default_rng(seed)
    inputs = {name: rng.uniform(v["range"][0] - 1, v["range"][1] + 1, 6) for name, v in definition["inputs"].items()}
    run = load(definition).start(6)
    run.set(**inputs)
    run.step(0.1)
    for row in range(6):
        simulation = control.ControlSystemSimulation(system, cache=False, lenient=True)
        for antecedent in system.antecedents:
            twin, value = twins[antecedent.label], inputs[antecedent.label][row]
            simulation.input[twin.label] = value
            # scikit-fuzzy has no hedges. Reshape each hedged twin so that, at this value, it is the hedge of the truth.
            for label, term in twin.terms.items():
                hedge, plain = label[:-2], twin[label[-2:]]
                if hedge:
                    term.mf = np.full_like(term.mf, HEDGES[hedge](np.interp(value, twin.universe, plain.mf)))
        simulation.compute()
        for name in definition["outputs"]:
            assert run.output(name)[row] == pytest.approx(simulation.output.get(name, -1), abs=1e-6)


def tipping(data, resolution):
    published = json.loads((data / "fuzzy" / "tipping.json").read_text())

    def variables(group):
        return {
            name: {"range": terms.pop("range"), "terms": {term: {"trimf": abc} for term, abc in terms.items()}}
            for name, terms in group.items()
        }

    rules = [f"IF {rule.replace('->', 'THEN')}" for rule in published["rules"]]
    definition = {"inputs": variables(published["inputs"]), "outputs": variables(published["output"]), "rules": rules}
    definition["outputs"]["tip"]["resolution"] = resolution
    run = load(definition).start()
    run.set(**published["at"])
    run.step(0.1)
    return run.output("tip")[0], published


def test_tipping_problem(data):
    tip, published = tipping(data, 26)  # the tutorial's universe: 0, 1, ... 25
    assert tip == pytest.approx(published["computed_here_not_published"]["skfuzzy_0.5.0_control_api"], abs=1e-6)
    by_hand = published["published"][0]["tip"]
    assert tipping(data, 2501)[0] == pytest.approx(by_hand, abs=1e-4)  # published to four decimals
    assert tipping(data, 101)[0] == pytest.approx(by_hand, abs=2e-3)


def fuzzylite_term(kind, p):
    if kind == "GaussianProduct":  # its means are in an order that gauss2mf refuses
        x = np.linspace(0, 6.5, 2601)
        y = np.exp(-(np.minimum(x - p[0], 0) ** 2) / (2 * p[1] ** 2) - np.maximum(x - p[2], 0) ** 2 / (2 * p[3] ** 2))
        return {"points": np.column_stack([x, y]).ravel().tolist()}
    if kind == "Ramp":
        return {"points": sorted([[p[0], 0], [p[1], 1]])}
    function, order = {
        "Sigmoid": ("sigmf", None),
        "ZShape": ("zmf", None),
        "SShape": ("smf", None),
        "PiShape": ("pimf", None),
        "Triangle": ("trimf", None),
        "Trapezoid": ("trapmf", None),
        "Discrete": ("points", None),
        "Gaussian": ("gaussmf", None),
        "Rectangle": ("trapmf", [0, 0, 1, 1]),
        "Bell": ("gbellmf", [1, 2, 0]),
        "SigmoidDifference": ("dsigmf", [0, 1, 3, 2]),
        "SigmoidProduct": ("psigmf", [0, 1, 3, 2]),
    }[kind]
    return {function: [p[index] for index in order] if order else p}


def fuzzylite_machine(path, resolution):
    definition = {"resolution": resolution, "inputs": {}, "outputs": {}, "rules": []}
    for key, value in re.findall(r"([\w-]+): (.+)", path.read_text()):
        words = value.split()
        if key.endswith("Variable"):
            variable = definition["inputs" if key[0] == "I" else "outputs"][words[0]] = {"terms": {}, "default": -1}
        elif key == "range":
            variable["range"] = [float(word) for word in words]
        elif key == "term":
            variable["terms"][words[0]] = fuzzylite_term(words[1], [float(word) for word in words[2:]])
        elif key == "rule":
            definition["rules"].append(value)
    return load(definition)


@pytest.mark.parametrize(("name", "tolerance"), [("SimpleDimmer", 2e-5), ("AllTerms", 6e-3)])
def test_fuzzylite_tables(data, name, tolerance):
    """The tables sum 200 midpoints, so they are themselves off, most where a term has a vertical edge.

    The same sum over our own terms and strengths reproduces them far more closely, which shows that this is the cause.
    """
    machine = fuzzylite_machine(data / "fuzzy" / "fuzzylite4" / f"mamdani_{name}.fll", 26_001)
    given, expected = np.loadtxt(data / "fuzzy" / "fuzzylite4" / f"mamdani_{name}.fld").T
    run = machine.start(len(given))
    run.inputs[:, 0] = given
    run.step(0.1)
    fires = ~np.isnan(expected)
    assert (run.outputs[~fires] == -1).all()
    assert np.abs(run.outputs[fires, 0] - expected[fires]).max() < tolerance

    (output,) = machine.outputs.values()
    midpoints = np.linspace(*output.range, 401)[1::2]
    terms = [np.interp(midpoints, output.universe, output.curve(rule.conclusions[0].term)) for rule in machine.rules]
    outline = np.minimum(run.strengths[fires, :, None], terms).max(axis=1)
    assert np.abs(outline @ midpoints / outline.sum(axis=1) - expected[fires]).max() < tolerance / 20


VARIABLES = """
inputs:
  x: {terms: {low: {trimf: [0, 0, 0.3]}, high: {trimf: [0, 1, 1]}}, range: [0, 1]}
outputs:
  late: {range: [0, 1], default: 0.25, terms: &terms {small: {trimf: [0, 0, 1]}, big: {trimf: [0, 1, 1]}}}
  early: {range: [0, 1], terms: *terms}
rules:
"""


def outputs(*rules, x=0.2):
    run = hfusm.loads(VARIABLES + "".join(f"  - {rule}\n" for rule in rules)).start()
    run.set(x=x)
    run.step(0.1)
    return run.outputs[0].tolist()


def test_when_no_rule_fires_the_default_stands_even_at_the_very_foot_of_a_term():
    assert outputs("if x is low then late is big and early is big", x=0.3) == [0.25, 0.5]


@pytest.mark.parametrize(
    "rule",
    [
        "if x is high then late is big with 0.5",
        "IF X IS HIGH THEN LATE IS BIG WITH WEIGHT 0.5",
        "if x is high, then late is big%0.5",
        "{if: x is high, then: late is big, weight: 0.5}",
        "{if: x is high, then: {late: big}, weight: 0.5}",
        "{rule: if x is high then late is big, weight: 0.5}",
    ],
)
def test_a_weight_scales_the_strength(rule):
    cut = 0.4  # the centroid of a ramp from 0 to 1 that is cut off at this height
    assert outputs(rule, x=0.8)[0] == pytest.approx((cut / 2 - cut**3 / 6) / (cut - cut**2 / 2))


def test_a_rule_reads_this_ticks_value_of_another_output():
    late, early = outputs("if early is big then late is small", "if x is high then early is big", x=1)
    assert early == pytest.approx(2 / 3)
    assert late == pytest.approx(outputs("if x is high then late is small", x=2 / 3)[0])


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("x is very high", 0.04),
        ("x is not very high", 0.96),
        ("x is very not high", 0.64),
        ("x is somewhat high", 0.2**0.5),
        ("x is low or x is high and x is very high", 1 / 3),
        ("[x is low or x is high] and x is very high", 0.04),
        ("not x is low and x is not high", 2 / 3),
        ("very (x is low or x is high)", 1 / 9),
        ("~(x is low) & x is not high | never", 2 / 3),
        ("x", 0.2),
        ("x <= 0.2 and x >= 0.2 and not x < 0.2 and not x > 0.2", 1),
        ("0.3", 0.3),
    ],
)
def test_the_truth_of_a_condition(condition, truth):
    run = hfusm.loads(VARIABLES + f"states: {{a: {{when: '{condition}'}}}}").start()
    run.set(x=0.2)
    run.step(0.1)
    assert run.goal[0, 1] == pytest.approx(truth)
    assert run.explain("a").truth == pytest.approx(truth)
