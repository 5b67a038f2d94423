"""hfusm against scikit-fuzzy's array mode: 1,000 instances of a 9-rule system. Exits 1 below 200 times as fast."""

import itertools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import skfuzzy
import yaml
from skfuzzy import control

import hfusm

COUNT, TARGET = 1000, 200
RANGES = {"quality": 10, "service": 10, "tip": 25}
TERMS = {"low": (0, 0, 0.5), "medium": (0, 0.5, 1), "high": (0.5, 1, 1)}
WORDS = list(TERMS)
RULES = [(WORDS[q], WORDS[s], WORDS[(q + s + 1) // 2]) for q, s in itertools.product(range(3), repeat=2)]


def corners(name: str, term: str) -> list[float]:
    return [fraction * RANGES[name] for fraction in TERMS[term]]


def our_run() -> hfusm.Run:
    variables = {
        name: {"range": [0, high], "terms": {term: {"trimf": corners(name, term)} for term in TERMS}}
        for name, high in RANGES.items()
    }
    outputs = {"tip": variables.pop("tip")}
    rules = [f"if quality is {quality} and service is {service} then tip is {tip}" for quality, service, tip in RULES]
    return hfusm.loads(yaml.safe_dump({"inputs": variables, "outputs": outputs, "rules": rules})).start(COUNT)


def their_system() -> Any:
    variables = []
    for name, high in RANGES.items():
        variable = (control.Consequent if name == "tip" else control.Antecedent)(np.linspace(0, high, 101), name)
        for term in TERMS:
            variable[term] = skfuzzy.trimf(variable.universe, corners(name, term))
        variables.append(variable)
    quality, service, tip = variables
    return control.ControlSystem([control.Rule(quality[q] & service[s], tip[t]) for q, s, t in RULES])


def best_time(work: Callable[[int], object], repeats: int) -> float:
    times = []
    for repeat in range(repeats):
        start = time.process_time()
        work(repeat)
        times.append(time.process_time() - start)
    return min(times)


def main() -> int:
    run, system = our_run(), their_system()
    inputs = np.random.default_rng(0).uniform(0, 10, (100, 2, COUNT))  # new ones every step: nothing can be reused

    def ours(step: int) -> Any:
        run.set(quality=inputs[step, 0], service=inputs[step, 1])
        run.step(0.1)
        return run.output("tip")

    def theirs(step: int) -> Any:
        simulation = control.ControlSystemSimulation(system, cache=False)
        simulation.inputs({"quality": inputs[step, 0], "service": inputs[step, 1]})
        simulation.compute()
        return simulation.output["tip"]

    difference = np.abs(ours(0) - theirs(0)).max()
    # Twenty steps to a timing, since the process clock on Windows is coarser than one.
    our_time = best_time(lambda batch: [ours(batch * 20 + step) for step in range(20)], 5) / 20
    their_time = best_time(theirs, 3)
    ratio = their_time / max(our_time, 1e-9)
    print(f"scikit-fuzzy {their_time * 1e3:.1f} ms, hfusm {our_time * 1e3:.3f} ms for {COUNT} instances")
    print(f"{ratio:.0f} times as fast (target {TARGET}); largest difference {difference:.1e}")
    return 0 if ratio >= TARGET and difference < 1e-6 else 1


if __name__ == "__main__":
    sys.exit(main())
