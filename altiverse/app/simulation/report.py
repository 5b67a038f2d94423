"""A trace as plain data, and as text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from altiverse.app.simulation.trial import TICK, Trace
from hfusm.problems import quoted

Summary = dict[str, Any]
_BAR = 20  # characters


def summarise(trace: Trace) -> Summary:
    """Shares and activations are of the whole run. The rest is of the time for which the machine ran."""
    machine, plan, ran = trace.program.machine, trace.plan, trace.running
    paths = [f"{trace.program.name}/{state.path}" for state in machine.states[1:]]
    ranges = {name: _figures(trace.values[ran, column]) for column, name in enumerate(machine.variables)}
    strengths = {rule.text: trace.strengths[ran, column] for column, rule in enumerate(machine.rules)}
    summary = {
        "mood": trace.program.name,
        "seconds": plan.seconds,
        "seed": plan.seed,
        "level": plan.level,
        "ran_for": _rounded(ran.sum() * TICK),
        "states": dict(zip(paths, map(_rounded, trace.active.mean(0)[1:]), strict=True)),
        "activations": dict(zip(paths, map(_rounded, trace.activations.mean(0)[1:]), strict=True)),
        "entries": dict(zip(paths, trace.entries[1:].tolist(), strict=True)),
        "gestures": dict(Counter(name for _, name in trace.gestures).most_common()),
        "said": dict(Counter(line for _, line in trace.lines).most_common()),
        "rules": {text: _figures(values)["mean"] for text, values in strengths.items()},
        "rules_fired": {text: _figures(values > 0)["mean"] for text, values in strengths.items()},
        "inputs": {name: ranges[name] for name in machine.inputs},
        "outputs": {name: ranges[name] for name in machine.outputs},
        "final_moods": {name: _rounded(level) for name, level in trace.moods.items()},
    }
    if trace.inquiries:
        summary["why"] = {
            f"{trace.program.name}/{path}": {
                **(inquiry.last.as_dict() if inquiry.last else {}),
                "time": _rounded(inquiry.time),
                "reasons": {reason: _rounded(ticks / len(ran)) for reason, ticks in inquiry.reasons.most_common()},
            }
            for path, inquiry in trace.inquiries.items()
        }
    return summary


def as_text(trace: Trace, summary: Summary) -> str:
    sections = (_heading, _states, _actions, _rules, _variables, _inquiries)
    return "\n\n".join(filter(None, ("\n".join(section(trace, summary)).strip("\n") for section in sections)))


def _heading(trace: Trace, summary: Summary) -> Iterator[str]:
    yield "{mood} at level {level:g} for {seconds:g} s, seed {seed}".format(**summary)
    if not trace.plan.level and not trace.running.any():
        yield "At level 0, it does not run."
    elif not trace.running[-1]:
        moods = ", ".join(f"{name} {level:.2f}" for name, level in trace.moods.items())
        cause = f": {trace.failure}" if trace.failure else f"; the mood is then {moods}" if moods else ""
        yield f"It ended after {summary['ran_for']:g} s{cause}."


def _states(trace: Trace, summary: Summary) -> Iterator[str]:
    if not (states := trace.program.machine.states[1:]):
        return
    width = max(len("state"), *(len(state.path) for state in states))
    yield f"{'state':{width}}  {'time share':{_BAR + 5}}  mean activation  entries"
    columns = (summary[key].values() for key in ("states", "activations", "entries"))
    for state, share, activation, entries in zip(states, *columns, strict=True):
        bar = ("#" * round(share * _BAR)).ljust(_BAR, ".")
        yield f"{state.path:{width}}  {share:4.0%} {bar}  {activation:15.2f}  {entries or 'never':>7}"


def _actions(trace: Trace, summary: Summary) -> Iterator[str]:
    yield "gestures: " + (", ".join(f"{name} x{count}" for name, count in summary["gestures"].items()) or "none")
    if summary["said"]:
        yield "said: " + ", ".join(f"{quoted(line)} x{count}" for line, count in summary["said"].items())


def _rules(trace: Trace, summary: Summary) -> Iterator[str]:
    if summary["rules"]:
        yield "fired  strength  rule"
    for text, strength in summary["rules"].items():
        yield f"{summary['rules_fired'][text]:5.0%}  {strength:8.2f}  {' '.join(text.split())}"


def _variables(trace: Trace, summary: Summary) -> Iterator[str]:
    width = max(map(len, trace.program.machine.variables), default=0)
    for kind in ("inputs", "outputs"):
        for name, figures in summary[kind].items():
            spread = "{min:.4g} to {max:.4g}, mean {mean:.4g}" if figures["min"] < figures["max"] else "{last:.4g}"
            yield f"{kind[:-1]:6}  {name:{width}}  {spread.format(**figures)}"


def _inquiries(trace: Trace, summary: Summary) -> Iterator[str]:
    for inquiry, (path, entry) in zip(trace.inquiries.values(), summary.get("why", {}).items(), strict=True):
        yield f"\nWhy {path}? Over the run:"
        yield from (f"  {share:4.0%}  {reason}" for reason, share in entry["reasons"].items())
        if inquiry.last:
            yield f"At {inquiry.time:.1f} s, {inquiry.last}"


def _figures(values: Any) -> dict[str, float]:
    values = values if len(values) else np.zeros(1)
    figures = {"mean": values.mean(), "min": values.min(), "max": values.max(), "last": values[-1]}
    return {name: _rounded(value) for name, value in figures.items()}


def _rounded(value: Any) -> float:
    return float(f"{float(value):.8g}")
