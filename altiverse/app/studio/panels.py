"""The two side panels: on the left what the subject is doing, and on the right what drives it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from altiverse.app.machines import terms_in_use
from altiverse.app.studio.paint import AMBER, FAINT, MARGIN, PALETTE, RAISED, SOFT, TEAL, WELL, WHITE, StudioSheet
from altiverse.app.studio.session import StudioSession
from altiverse.app.studio.subjects import PERFORMED
from hfusm import Machine, Run, State, Variable

_ROW = 21.0
_terms = lru_cache(maxsize=256)(terms_in_use)


@dataclass
class ViewState:
    """How the designer is looking at the session."""

    paused: bool = False
    speed: float = 1.0
    framing: str = "body"
    bearing: float = -18.0  # degrees round from the front
    zoom: float = 1.0
    selected: str | None = None  # the path of the state that is explained
    browsing: bool = False  # whether the pack's files are listed
    scroll: dict[str, float] = field(default_factory=dict)  # by panel

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def select(self, path: str) -> None:
        self.selected = None if path == self.selected else path


def paint_subject(sheet: StudioSheet, session: StudioSession, view: ViewState) -> None:
    subject, library = session.subject, session.library
    if subject is None:
        sheet.paragraph(session.path.name or str(session.path), 21, WHITE, 1, bold=True)
        wanted = "Mend it and save." if session.errors else "Save a mood, gesture, pose or expression here."
        sheet.paragraph(f"There is nothing to perform yet. {wanted}")
        return
    sheet.paragraph(library.label(subject.kind, subject.name), 21, WHITE, 1, bold=True)
    sheet.paragraph(f"{subject.kind}/{subject.path.name}", 11.5, FAINT, 1)
    if description := library.header(subject.kind, subject.name).description:
        sheet.paragraph(description)
    if len(session.subjects) > 1:
        _browser(sheet, session, view)
    if session.program:
        _states(sheet, session, view, session.program.machine)
        return
    if subject.kind == "gestures":
        _timeline(sheet, session, subject.name)
    _muscles(sheet, session)


def _browser(sheet: StudioSheet, session: StudioSession, view: ViewState) -> None:
    sheet.y += 6
    label = f"{len(session.subjects)} files in this pack"
    sheet.buttons([("browse", label, partial(setattr, view, "browsing", not view.browsing), view.browsing)])
    for kind in PERFORMED if view.browsing else ():
        if files := [file for file in session.subjects if file.kind == kind]:
            sheet.heading(kind)
            sheet.buttons(
                (f"show {kind}/{file.name}", file.name, partial(session.show, file), file == session.subject)
                for file in files
            )


def _states(sheet: StudioSheet, session: StudioSession, view: ViewState, machine: Machine) -> None:
    run, row = session.run, session.instance
    sheet.heading("States", "click one to see why" if run else "not running")
    if len(machine.states) == 1:
        sheet.paragraph("It has none yet.", ink=FAINT)
    branch = -1
    for state in machine.states[1:]:
        branch += state.parent == 0
        if sheet.shows(_ROW):
            _state(sheet, view, state, run, row, PALETTE[branch % len(PALETTE)])
        sheet.y += _ROW


def _state(
    sheet: StudioSheet, view: ViewState, state: State, run: Run | None, row: int, colour: tuple[int, int, int]
) -> None:
    y, depth, bar = sheet.y, state.path.count("/"), sheet.right - 118
    whole = (MARGIN - 6, y, sheet.width - 2 * MARGIN + 12, _ROW)
    if sheet.control(f"state {state.path}", whole, lambda _: view.select(state.path)) or state.path == view.selected:
        sheet.box(*whole, RAISED if state.path == view.selected else WELL)
    for level in range(min(depth, 6)):
        sheet.box(MARGIN + 3 + 12 * level, y, 1, _ROW, RAISED, 0)
    x, active = MARGIN + 12 * min(depth, 6), bool(run and run.active[row, state.index])
    taken = sheet.text(x, y + 2, state.name, 12, WHITE if active else FAINT, width=bar - x - 6, bold=depth == 0)[0]
    activation, cooldown = (
        (run.activations[row, state.index], run.cells["cooldown"][row, state.index]) if run else (0, 0)
    )
    cooling = cooldown > 0.05 and not active
    note = f"{math.ceil(cooldown)} s" if cooling else state.mode if state.children else ""
    if note and x + taken + 44 < bar:
        sheet.text(x + taken + 4, y + 4, note, 10, AMBER if cooling else FAINT)
    sheet.bar(bar, y + 6.5, 84, float(activation), colour)
    sheet.text(sheet.right, y + 3, f"{activation:.2f}", 11, SOFT if active else FAINT, width=40, anchor=1)


def _timeline(sheet: StudioSheet, session: StudioSession, name: str) -> None:
    timing, across = session.library.baker.timing(name), sheet.right - MARGIN
    length = max(timing.duration, 1e-3)
    now = min(session.world.time - session.began, length)
    sheet.heading("Timeline", f"{now:.2f} of {length:.2f} s")
    sheet.bar(MARGIN, sheet.y + 6, across, now / length, TEAL)
    moments = [(key.time, "key", WHITE) for key in session.library.gestures[name].keys]
    moments += [(time, f"marker {marker}", AMBER) for marker, time in timing.markers.items()]
    for time, _, ink in moments:
        sheet.box(MARGIN + across * min(time / length, 1) - 1, sheet.y + 2, 2, 16, ink, 1)
    sheet.y += 26
    for time, label, ink in sorted(moments):
        sheet.text(MARGIN + 44, sheet.y, f"{time:.2f} s", 11.5, SOFT if time <= now else FAINT, width=60, anchor=1)
        sheet.text(MARGIN + 56, sheet.y, label, 11.5, ink if time <= now else FAINT)
        sheet.y += 18


def _muscles(sheet: StudioSheet, session: StudioSession) -> None:
    sheet.heading("Muscles", "after the limiters")
    for name, weight in session.avatar.muscles.items():
        # The eyes move all the time, and would make the list jump.
        if weight >= 0.02 and not name.startswith(("eyeLook", "eyeBlink")):
            sheet.text(MARGIN, sheet.y + 2, name)
            sheet.bar(sheet.right - 118, sheet.y + 6.5, 84, weight, TEAL)
            sheet.text(sheet.right, sheet.y + 3, f"{weight:.2f}", 11, SOFT, width=40, anchor=1)
            sheet.y += _ROW


def paint_drivers(sheet: StudioSheet, session: StudioSession) -> None:
    sheet.y -= 6
    is_mood = session.subject is not None and session.subject.kind == "moods"
    sheet.heading("Level" if is_mood else "Weight", f"{session.level:.2f}")
    _slider(sheet, "level", session.level, TEAL, 0, lambda share: session.set_level(round(share, 2)))
    if session.program is None:
        return
    machine, run, row = session.program.machine, session.run, session.instance
    if machine.events:
        sheet.heading("Events")
        sheet.buttons((f"send {event}", event, partial(session.avatar.send, event), False) for event in machine.events)
    values = {name: session.held.get(name, variable.initial) for name, variable in machine.variables.items()}
    if run:
        values = dict(zip(machine.variables, [*run.inputs[row].tolist(), *run.outputs[row].tolist()], strict=True))
    if inputs := [variable for variable in machine.inputs.values() if variable.name != "level"]:
        sheet.heading("Inputs", "drag one to hold it")
    for variable in inputs:
        _input(sheet, session, machine, variable, session.held.get(variable.name, values[variable.name]))
    if machine.outputs:
        sheet.heading("Outputs")
    for variable in machine.outputs.values():
        share = _variable(sheet, machine, variable, values[variable.name], WHITE)
        sheet.box(MARGIN, sheet.y, sheet.right - MARGIN, 1, RAISED, 0)
        sheet.box(MARGIN + share * (sheet.right - MARGIN) - 1, sheet.y - 20, 2, 24, WHITE, 1)
        sheet.y += 12
    if machine.rules:
        sheet.heading("Rules")
    strengths = run.rule_strengths(row) if run else {}
    for rule in machine.rules:
        strength = strengths.get(rule.text, 0.0)
        sheet.bar(MARGIN, sheet.y + 5, 34, strength, TEAL, 6)
        sheet.y += sheet.text(MARGIN + 42, sheet.y, rule.text, 11, WHITE if strength else FAINT, lines=4)[1] + 5


def _input(sheet: StudioSheet, session: StudioSession, machine: Machine, variable: Variable, value: float) -> None:
    name, (low, high), top = variable.name, variable.range, sheet.y
    held, digits = name in session.held, 2 - math.floor(math.log10(high - low))
    share = _variable(sheet, machine, variable, value, AMBER if held else WHITE, 22 * held)
    if held:
        hovered = sheet.control(f"free {name}", (sheet.right - 18, top, 18, 17), lambda _: session.hold(name, None))
        sheet.box(sheet.right - 18, top, 18, 17, AMBER if hovered else RAISED)
        sheet.text(sheet.right - 9, top - 1, "×", 13, WHITE, width=18, anchor=0.5)

    def hold(share: float) -> None:
        session.hold(name, min(max(round(low + share * (high - low), digits), low), high))

    sheet.y -= 6
    _slider(sheet, f"input {name}", share, AMBER if held else FAINT, sheet.y - top - 18, hold)


def _variable(
    sheet: StudioSheet, machine: Machine, variable: Variable, value: float, ink: tuple[int, int, int], inset: float = 0
) -> float:
    """Its name, its truest term, its value and its terms' curves. Returns where the value lies in the range."""
    (low, high), terms = variable.range, _terms(machine, variable)
    if sheet.shows(44):
        edge = sheet.right - inset
        edge -= sheet.text(
            edge, sheet.y, f"{value:.4g}" if abs(value) >= 100 else f"{value:.2f}", 12, ink, width=80, anchor=1
        )[0]
        truths = [float(np.interp(value, variable.universe, variable.curve(term))) for term in terms]
        if truths and max(truths) >= 0.005:
            best = truths.index(max(truths))
            words, colour = f"{terms[best][:12]} {truths[best]:.2f}", PALETTE[best % len(PALETTE)]
            edge -= sheet.text(edge - 8, sheet.y + 1.5, words, 10.5, colour, width=110, anchor=1)[0] + 8
        sheet.text(MARGIN, sheet.y, variable.name, width=edge - MARGIN - 6)
        if terms:
            sheet.curves(MARGIN, sheet.y + 20, sheet.right - MARGIN, 16, variable, terms)
    sheet.y += 36 if terms else 24
    return min(max((value - low) / (high - low), 0.0), 1.0)


def _slider(
    sheet: StudioSheet, name: str, share: float, ink: tuple[int, int, int], above: float, act: Callable[[float], object]
) -> None:
    across = sheet.right - MARGIN
    hovered = sheet.control(name, (MARGIN, sheet.y - above, across, 16 + above), act, slides=True)
    sheet.bar(MARGIN, sheet.y + 6, across, share, ink, 4)
    knob = 14 if hovered else 12
    sheet.box(MARGIN + share * across - knob / 2, sheet.y + 8 - knob / 2, knob, knob, WHITE if ink == FAINT else ink, 7)
    sheet.y += 20
