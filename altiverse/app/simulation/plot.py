"""A trace as a picture: a lane for each state over time, and then each variable's terms."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from altiverse.app.machines import terms_in_use
from altiverse.app.simulation.trial import TICK, Trace
from altiverse.errors import AltiverseError
from hfusm import Machine, Variable
from skeleton.core.humanoid import Doubles

FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".webp")
_PALETTE = ("#2a7f8f", "#d9694f", "#7d5fb2", "#d9a02e", "#4f9a5c", "#c85c8e", "#4577c0", "#8a6f52")
_INK, _SOFT, _PAPER = "#23272f", "#6d7480", "#f3f4f6"
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # names are text, dollars and all
    "text.color": _INK,
    **dict.fromkeys(("xtick.color", "ytick.color", "axes.labelcolor"), _SOFT),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left"), False),
    "axes.edgecolor": "#c5c9d0",
}
_MOST_LANES, _MOST_VARIABLES, _MOST_GESTURES = 80, 24, 60
# Inches.
_WIDTH, _MARGIN, _LEFT, _RIGHT, _LANE, _CELL = 12.0, 0.45, 2.9, 0.8, 0.23, 1.75
_COLUMNS = 4


class _Lane(NamedTuple):
    label: str
    values: Doubles  # from 0 to 1
    colour: str
    note: str
    bold: bool = False


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise AltiverseError(f"{path}: a plot's name must end in one of {', '.join(FORMATS)}")
    if not path.absolute().parent.is_dir():
        raise AltiverseError(f"cannot write {path}: there is no folder {path.parent}")


def write_plot(trace: Trace, path: Path) -> None:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        try:
            draw(trace).savefig(path, dpi=110)
        except OSError as error:
            raise AltiverseError(f"cannot write {path}: {error.strerror}") from None


def draw(trace: Trace) -> Figure:
    machine, plan = trace.program.machine, trace.plan
    groups = [
        ("Activation", "time share", _state_lanes(trace)),
        ("Rule strength", "mean", _rule_lanes(trace)),
        ("Inputs and outputs that changed", "", _variable_lanes(trace)),
    ]
    groups = [group for group in groups if group[2]]
    variables = [variable for variable in machine.variables.values() if terms_in_use(machine, variable)]
    del variables[_MOST_VARIABLES:]
    heights = [min(len(lanes), _MOST_LANES) * _LANE * (1.6 if note == "mean" else 1) for _, note, lanes in groups]
    height = 1.4 + sum(heights) + 0.62 * len(groups) + math.ceil(len(variables) / _COLUMNS) * _CELL + 0.45
    figure = Figure((_WIDTH, height))

    def write(x: float, y: float, text: str, **style: Any) -> None:
        figure.text(x / _WIDTH, 1 - y / height, text, **style)

    def axes(x: float, y: float, across: float, down: float) -> Any:
        return figure.add_axes((x / _WIDTH, 1 - (y + down) / height, across / _WIDTH, down / height))

    write(_MARGIN, 0.5, machine.name, size=18, weight="bold")
    write(_MARGIN, 0.75, f"level {plan.level:g}, {plan.seconds:g} s, seed {plan.seed}", color=_SOFT, size=10)
    top = 1.35
    for (title, note, lanes), down in zip(groups, heights, strict=True):
        more = f" (the first {_MOST_LANES} of {len(lanes)})" if len(lanes) > _MOST_LANES else ""
        write(_MARGIN, top - 0.1, title + more, weight="bold", size=10.5)
        write(_WIDTH - _MARGIN + 0.15, top - 0.1, note, color=_SOFT, ha="right", size=8)
        plot = axes(_LEFT, top, _WIDTH - _LEFT - _RIGHT, down)
        _draw_lanes(plot, trace, lanes[:_MOST_LANES])
        if title == groups[0][0]:
            _mark_moments(plot, trace)
        top += down + 0.62
    if variables:
        write(_MARGIN, top, "Membership functions", weight="bold", size=10.5)
        write(_LEFT, top, "The dashed line is the mean value, and the band is the range that it took.", color=_SOFT)
    pitch = (_WIDTH - 2 * _MARGIN + 0.3) / min(_COLUMNS, max(len(variables), 2))
    for index, variable in enumerate(variables):
        plot = axes(_MARGIN + index % _COLUMNS * pitch, top + 0.5 + index // _COLUMNS * _CELL, pitch - 0.35, 1.15)
        _draw_terms(plot, machine, variable, trace.values[trace.running, list(machine.variables).index(variable.name)])
    return figure


def _state_lanes(trace: Trace) -> list[_Lane]:
    states = trace.program.machine.states
    branches = {states[child].name: _PALETTE[n % len(_PALETTE)] for n, child in enumerate(states[0].children)}
    return [
        _Lane(
            "    " * state.path.count("/") + (state.name[:28] or "(level)"),
            trace.activations[:, state.index],
            branches.get(state.path.partition("/")[0], _SOFT),
            f"{trace.active[:, state.index].mean():.0%}",
            bool(state.children),
        )
        for state in states[1:] or states
    ]


def _rule_lanes(trace: Trace) -> list[_Lane]:
    means = trace.strengths.sum(0) / max(trace.running.sum(), 1)
    return [
        _Lane(textwrap.fill(rule.text, 37, max_lines=2, placeholder=" …"), values, "#5b6b85", f"{mean:.2f}")
        for rule, values, mean in zip(trace.program.machine.rules, trace.strengths.T, means, strict=True)
    ]


def _variable_lanes(trace: Trace) -> list[_Lane]:
    lanes = []
    for variable, values in zip(trace.program.machine.variables.values(), trace.values.T, strict=True):
        (low, high), ran = variable.range, values[trace.running]
        if len(ran) and np.ptp(ran) > 1e-9 * (high - low):
            shares = np.clip((values - low) / (high - low), 0, 1) * trace.running
            lanes.append(_Lane(f"{variable.name[:24]} ({low:g} to {high:g})", shares, "#8a94a6", ""))
    return lanes


def _draw_lanes(plot: Any, trace: Trace, lanes: Sequence[_Lane]) -> None:
    end = len(trace.times) * TICK
    stride = math.ceil(len(trace.times) / 3000)
    starts = np.arange(0, len(trace.times), stride)
    times, edge = np.append(trace.times[starts], end), plot.get_yaxis_transform()
    left = (_MARGIN - _LEFT) / (_WIDTH - _LEFT - _RIGHT)
    for index, lane in enumerate(lanes):
        base, values = -index - 1, np.maximum.reduceat(lane.values, starts)
        plot.axhspan(base, base + 0.84, color=_PAPER, linewidth=0)
        tops = base + 0.84 * np.append(values, values[-1])
        plot.fill_between(times, base, tops, color=lane.colour, alpha=0.4 if lane.bold else 0.9, linewidth=0)
        ink = _INK if lane.values.any() else "#a3a8b1"
        style = {"weight": "bold" if lane.bold else "normal", "size": 8.5}
        plot.text(left, base + 0.4, lane.label, transform=edge, va="center", color=ink, **style)
        plot.text(1.06, base + 0.4, lane.note, transform=edge, va="center", ha="right", color=ink, size=8.5)
    plot.set(xlim=(0, end), ylim=(-len(lanes) - 0.1, 0), yticks=[])
    plot.xaxis.set_major_formatter("{x:g} s")


def _mark_moments(plot: Any, trace: Trace) -> None:
    """Gestures as they begin, and what was set or sent along the way."""
    moments = [(time, name, _SOFT) for time, name in trace.gestures[:_MOST_GESTURES]]
    for time, name, value, kind in trace.plan.cues:
        if time or value is None:
            moments.append(
                (time, name if value is None else f"{name}{'+=' if kind == 'add' else '='}{value:g}", "#c0392b")
            )
    taken = [-math.inf] * 4  # until when each row of labels is in use
    character = trace.plan.seconds / (_WIDTH - _LEFT - _RIGHT) * 0.062
    for time, name, colour in sorted(moments):
        plot.axvline(time, color=colour, linewidth=0.6, alpha=0.55)
        end = time + (len(name) + 1.5) * character
        rows = range(2 if end > trace.plan.seconds else 0, len(taken))  # clear of the heading on the right
        if (row := next((row for row in rows if taken[row] <= time), None)) is not None:
            taken[row] = end
            place = {"xycoords": plot.get_xaxis_transform(), "textcoords": "offset points"}
            plot.annotate(name, (time, 1), (0, 3 + 10 * row), color=colour, size=7.5, **place)


def _draw_terms(plot: Any, machine: Machine, variable: Variable, values: Doubles) -> None:
    stride = math.ceil(variable.resolution / 2000)
    (low, high), universe = variable.range, variable.universe[::stride]
    placed: list[tuple[float, int]] = []
    for index, term in enumerate(terms_in_use(machine, variable)):
        curve, colour = variable.curve(term)[::stride], _PALETTE[index % len(_PALETTE)]
        plot.fill_between(universe, curve, color=colour, alpha=0.13, linewidth=0)
        plot.plot(universe, curve, color=colour, linewidth=1.5)
        peak = (float(np.median(universe[curve >= curve.max() * 0.99])) - low) / (high - low)
        row = next((n for n in (0, 1) if all(abs(peak - x) > 0.2 or n != other for x, other in placed)), 0)
        placed.append((peak, row))
        align = "left" if peak < 0.1 else "right" if peak > 0.9 else "center"
        plot.text(low + peak * (high - low), 1.05 + 0.15 * row, term[:20], color=colour, ha=align, size=8)
    if len(values):
        values = np.clip(values, low, high)
        plot.axvspan(values.min(), values.max(), ymax=1 / 1.3, color=_INK, alpha=0.07, linewidth=0)
        plot.plot([values.mean()] * 2, [0, 1], color=_INK, linewidth=1.1, linestyle=(0, (3, 2)), clip_on=False)
    role = " (output)" if variable.name in machine.outputs else ""
    plot.set_title(variable.name[:30] + role, loc="left", size=9, weight="bold", pad=3)
    plot.set(xlim=(low, high), ylim=(0, 1.3), yticks=[])
    plot.locator_params("x", nbins=5)
