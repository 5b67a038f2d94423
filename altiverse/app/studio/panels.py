"""The two side panels: on the left what the subject is doing, and on the right what drives it."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PIL import Image, ImageDraw

from altiverse.app.machines import terms_in_use
from altiverse.app.studio.session import StudioSession
from altiverse.app.studio.subjects import PERFORMED
from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Column, Form
from altiverse.engine.widgets.pen import Pen
from altiverse.engine.widgets.theme import ACCENT, CAUGHT, DIM, FAINT, SMALL, TEXT, Colour, faded
from hfusm import Machine, State, Variable

_PALETTE = (CAUGHT, theme.ALERT, (170, 146, 240, 255), ACCENT, (122, 200, 128, 255), (232, 132, 182, 255), theme.FOCUS)
_ROW = 21
_BAR = 118  # points from a row's right edge to its bar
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

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def select(self, path: str) -> None:
        self.selected = None if path == self.selected else path


def lay_subject(form: Form, column: Column, session: StudioSession, view: ViewState) -> None:
    subject, library = session.subject, session.library
    title = library.label(subject.kind, subject.name) if subject else session.path.name or str(session.path)
    form.draw(column.row(30, 0), painters.label, title, TEXT, 21, 0, True)
    if subject is None:
        wanted = "Mend it and save." if session.errors else "Save a mood, gesture, pose or expression here."
        form.paragraph(column, f"There is nothing to perform yet. {wanted}")
        return
    form.paragraph(column, f"{subject.kind}/{subject.path.name}", FAINT, 1)
    if description := library.header(subject.kind, subject.name).description:
        form.paragraph(column, description, most=3)
    if len(session.subjects) > 1:
        _browser(form, column, session, view)
    if session.program:
        _states(form, column, session, view, session.program.machine)
        return
    if subject.kind == "gestures":
        _timeline(form, column, session, subject.name)
    form.heading(column, "Muscles", "after the limiters")
    for name, weight in session.avatar.muscles.items():
        # The eyes move all the time, and would make the list jump.
        if weight >= 0.02 and not name.startswith(("eyeLook", "eyeBlink")):
            form.draw(column.row(_ROW, 0), _paint_level, name, round(weight, 2), CAUGHT)


def _browser(form: Form, column: Column, session: StudioSession, view: ViewState) -> None:
    label = f"{len(session.subjects)} files in this pack"
    form.buttons(column, [("browse", label, partial(setattr, view, "browsing", not view.browsing), view.browsing)])
    for kind in PERFORMED if view.browsing else ():
        if files := [file for file in session.subjects if file.kind == kind]:
            form.heading(column, kind)
            shows = ((f"show {kind}/{f.name}", f.name, partial(session.show, f), f == session.subject) for f in files)
            form.buttons(column, shows)


def _states(form: Form, column: Column, session: StudioSession, view: ViewState, machine: Machine) -> None:
    run, row, branch = session.run, session.instance, -1
    form.heading(column, "States", "click one to see why" if run else "not running")
    if len(machine.states) == 1:
        form.paragraph(column, "It has none yet.", FAINT)
    activations = run.activations[row].round(2).tolist() if run else [0.0] * len(machine.states)
    for state in machine.states[1:]:
        branch += state.parent == 0
        active = bool(run and run.active[row, state.index])
        cooldown = run.cells["cooldown"][row, state.index] if run and not active else 0
        looks = (
            activations[state.index],
            _PALETTE[branch % len(_PALETTE)],
            active,
            math.ceil(cooldown * (cooldown > 0.05)),
        )
        box, select = column.row(_ROW, 0), partial(view.select, state.path)
        form.add(f"state {state.path}", box, _paint_state, state, *looks, state.path == view.selected, press=select)


def _paint_state(pen: Pen, state: State, level: float, colour: Colour, active: bool, cooldown: int, on: bool) -> None:
    painters.wash(pen, theme.HOVERED if on else None, 4)
    depth = min(state.path.count("/"), 6)
    for step in range(depth):
        pen.fill(theme.EDGE, (4 + 12 * step, 0, 1, pen.h), 0)
    _paint_level(pen, state.name, level, colour, 12 * depth, active, depth == 0)
    note, x = (
        f"{cooldown} s" if cooldown else state.mode if state.children else "",
        12 * depth + pen.measure(state.name),
    )
    if note and x + 48 < pen.w - _BAR:
        pen.text(note, x + 8, pen.h / 2, ACCENT if cooldown else FAINT, SMALL - 1)


def _paint_level(
    pen: Pen, name: str, level: float, colour: Colour, indent: float = 0, active: bool = True, bold: bool = False
) -> None:
    pen.text(name, 1 + indent, pen.h / 2, TEXT if active else FAINT, width=pen.w - _BAR - indent - 6, bold=bold)
    for share, fill in ((1, theme.EDGE), (level, colour)):
        pen.fill(fill, (pen.w - _BAR, pen.h / 2 - 4, 84 * share, 8), 4)
    pen.text(f"{level:.2f}", pen.w - 2, pen.h / 2, DIM if active else FAINT, SMALL, 1)


def _timeline(form: Form, column: Column, session: StudioSession, name: str) -> None:
    timing = session.library.baker.timing(name)
    length = max(timing.duration, 1e-3)
    now = min(session.world.time - session.began, length)
    form.heading(column, "Timeline", f"{now:.2f} of {length:.2f} s")
    bar = column.row(16, 8)
    form.draw(bar.inset(0, 5), painters.meter, now / length, CAUGHT)
    moments = [(key.time, "key", TEXT) for key in session.library.gestures[name].keys]
    moments += [(time, f"marker {marker}", ACCENT) for marker, time in timing.markers.items()]
    for time, label, ink in sorted(moments):
        form.draw(bar._replace(x=bar.x + (bar.w - 2) * min(time / length, 1), w=2), painters.plate, ink)
        when, what = column.row(18, 0).split(50, None, gap=10)
        form.draw(when, painters.label, f"{time:.2f} s", DIM if time <= now else FAINT, theme.BODY, 1)
        form.draw(what, painters.label, label, ink if time <= now else FAINT)


def lay_drivers(form: Form, column: Column, session: StudioSession, view: ViewState) -> None:
    is_mood = session.subject is not None and session.subject.kind == "moods"
    if not (session.subject and session.subject.kind == "temperaments"):
        form.heading(column, "Level" if is_mood else "Weight", f"{session.level:.2f}")
        form.track("level", column.row(16), session.level, lambda share: session.set_level(round(share, 2)))
    if session.program is None:
        return
    machine, run, row = session.program.machine, session.run, session.instance
    if machine.events:
        form.heading(column, "Events")
        form.buttons(column, ((f"send {e}", e, partial(session.send, e), False) for e in machine.events))
    values = {name: variable.initial for name, variable in machine.variables.items()}
    if run:
        values = dict(zip(machine.variables, [*run.inputs[row].tolist(), *run.outputs[row].tolist()], strict=True))
    if inputs := [variable for variable in machine.inputs.values() if variable.name != "level"]:
        form.heading(column, "Inputs", "drag one to hold it")
    for variable in inputs:
        _input(form, column, session, machine, variable, session.held.get(variable.name, values[variable.name]))
    if machine.outputs:
        form.heading(column, "Outputs")
    for variable in machine.outputs.values():
        share = _variable(form, column, machine, variable, values[variable.name], False)
        form.draw(column.row(4, 8).inset(painters.KNOB, 0), painters.meter, round(share, 2), CAUGHT)
    if machine.rules:
        form.heading(column, "Rules")
    strengths = run.rule_strengths(row) if run else {}
    for rule in machine.rules:
        strength, (bar, words) = round(strengths.get(rule.text, 0.0), 2), column.row(0, 0).split(34, None, gap=8)
        form.draw(bar._replace(y=bar.y + 6, h=5), painters.meter, strength, CAUGHT if strength else FAINT)
        form.paragraph(beside := Column(words), rule.text, TEXT if strength else FAINT, 4)
        column.y = beside.y


def _input(
    form: Form, column: Column, session: StudioSession, machine: Machine, variable: Variable, value: float
) -> None:
    name, (low, high), top = variable.name, variable.range, column.y
    held, digits = name in session.held, 2 - math.floor(math.log10(high - low))
    share = _variable(form, column, machine, variable, value, held)
    if held:
        corner = column.box._replace(x=column.box.right - 18, y=top, w=18, h=18)
        form.add(f"free {name}", corner, painters.bare_button, "close", press=partial(session.hold, name, None))

    def hold(share: float) -> None:
        session.hold(name, min(max(round(low + share * (high - low), digits), low), high))

    curves = column.box._replace(y=top + 18, h=column.y - top - 18)
    column.y -= 5
    drag = form.track(f"input {name}", column.row(14), round(share, 3), hold, held).drag
    form.add(f"curves {name}", curves, painters.plate, faded(TEXT, 0)).drag = drag


def _variable(form: Form, column: Column, machine: Machine, variable: Variable, value: float, held: bool) -> float:
    """Its name, its truest term, its value and its terms' curves. Returns where the value lies in the range."""
    (low, high), terms, truest, colour = variable.range, tuple(_terms(machine, variable)), "", FAINT
    truths = [float(np.interp(value, variable.universe, variable.curve(term))) for term in terms]
    if truths and max(truths) >= 0.005:
        best = truths.index(max(truths))
        truest, colour = f"{terms[best][:12]} {truths[best]:.2f}", _PALETTE[best % len(_PALETTE)]
    figure = f"{value:.4g}" if abs(value) >= 100 else f"{value:.2f}"
    form.draw(column.row(18, 2), _paint_reading, variable.name, truest, colour, figure, held)
    if terms:
        form.draw(column.row(16, 0).inset(painters.KNOB, 0), _paint_curves, variable, terms)
    return min(max((value - low) / (high - low), 0.0), 1.0)


def _paint_reading(pen: Pen, name: str, truest: str, colour: Colour, figure: str, held: bool) -> None:
    edge = pen.w - 1 - 22 * held
    for text, ink, size in ((figure, ACCENT if held else TEXT, theme.BODY), (truest, colour, SMALL)):
        pen.text(text, edge, pen.h / 2, ink, size, 1)
        edge -= pen.measure(text, size) + 8
    pen.text(name, 1, pen.h / 2, width=edge)


def _paint_curves(pen: Pen, variable: Variable, terms: tuple[str, ...]) -> None:
    fine, (low, high) = 3, variable.range
    width, height = pen.image.width * fine, pen.image.height * fine
    image = Image.new("RGB", (width, height), theme.PANEL[:3])
    draw, places = ImageDraw.Draw(image, "RGBA"), np.linspace(0, 1, 200)
    for index, term in enumerate(terms):
        truths = np.interp(low + places * (high - low), variable.universe, variable.curve(term))
        points = list(zip((places * width).tolist(), (height + fine - truths * (height - fine)).tolist(), strict=True))
        colour = _PALETTE[index % len(_PALETTE)]
        draw.polygon([(0, height + fine), *points, (width, height + fine)], faded(colour, 40))
        draw.line(points, faded(colour, 210), fine + 1, joint="curve")
    pen.image.paste(image.reduce(fine))
