"""The small panels: the transport bar, problems, and the reason for a state."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from altiverse.app.studio.panels import ViewState
from altiverse.app.studio.session import StudioSession
from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.engine.widgets.pen import Pen
from altiverse.engine.widgets.theme import ACCENT, ALERT, DIM, FAINT, TEXT, Colour
from hfusm import Problem

SPEEDS = {"1×": 1.0, "½": 0.5, "¼": 0.25, "0.1": 0.1}
FRAMINGS = {"Body": "body", "Upper": "upper", "Face": "face"}
TRANSPORT = Box(0, 0, 572, 68)  # the bar, and the line over it
ALARM: Colour = (70, 26, 32, 255)
_MOST_PROBLEMS = 3
_WHY_HEIGHT = 170.0  # at the least, so that it keeps still as lines come and go


def lay_transport(form: Form, session: StudioSession, view: ViewState, just_reloaded: bool) -> None:
    column, line = Column(TRANSPORT), _status(session, view, just_reloaded)
    words = column.row(20, 6)._replace(w=min(form.measure(line) + 24, TRANSPORT.w))
    form.ground(words, painters.plate, theme.GLASS)
    form.draw(words, painters.label, line, TEXT, theme.BODY, 0.5)
    form.ground(bar := column.row(42), painters.card)
    buttons: list[tuple[str, str, Callable[[], object], bool]] = [
        ("pause", "Play" if view.paused else "Pause", view.toggle_pause, view.paused),
        ("restart", "Restart", session.restart, False),
        *((f"speed {s:g}", text, partial(setattr, view, "speed", s), view.speed == s) for text, s in SPEEDS.items()),
        ("walk", "Walk", session.toggle_walk, bool(session.walk and not session.walk.done)),
        ("partner", "Partner", session.toggle_partner, session.partner is not None),
        *((f"view {f}", text, partial(setattr, view, "framing", f), view.framing == f) for text, f in FRAMINGS.items()),
    ]
    groups = bar.inset(8, 8).split(120, 126, 116, None, gap=14)
    boxes = [
        box for group, count in zip(groups, (2, 4, 2, 3), strict=True) for box in group.split(*[None] * count, gap=2)
    ]
    for (name, text, press, on), box in zip(buttons, boxes, strict=True):
        form.add(name, box, painters.button, text, on, press=press)


def lay_problems(form: Form, width: float, session: StudioSession) -> float:
    """Returns its height."""
    problems = session.errors or list(session.warnings)
    if not problems:
        return 0
    column, ink, title = Column(Box(16, 11, width - 32, 0)), ACCENT, "This is legal, but dead"
    if session.errors:
        ink, title = ALERT, "This cannot be loaded" + (", so the last good version plays on" if session.subject else "")
    form.paragraph(column, title, ink, 1, bold=True)
    most = _MOST_PROBLEMS if session.errors else 1
    for problem in problems[:most]:
        if not isinstance(problem, Problem):
            form.paragraph(column, problem, TEXT, 3)
            continue
        mark = problem.mark
        form.paragraph(column, f"{Path(mark.file).name}:{mark.line}:{mark.column}: {problem.message}", TEXT, 3)
        if mark.source.strip():
            form.draw(column.row(painters.LINE), _paint_source, mark.source, mark.column - 1, ink)
    if len(problems) > most:
        form.paragraph(column, f"and {len(problems) - most} more, which altiverse check lists")
    form.ground(Box(0, 0, width, column.y + 7), painters.plate, ALARM if session.errors else theme.PANEL)
    return column.y + 7


def _paint_source(pen: Pen, line: str, column: int, ink: Colour) -> None:
    """The line, tinted from the column on."""
    before = line[:column].lstrip()
    before = before if len(before) <= 44 else "…" + before[-44:]
    x = 12 + pen.measure(before)
    pen.text(before, 12, pen.h / 2, DIM)
    pen.text(line[column:], x, pen.h / 2, ink, width=pen.w - x, bold=True)


def lay_why(form: Form, width: float, most: float, session: StudioSession, view: ViewState) -> float:
    """Returns its height, which is `most` at the most."""
    if view.selected is None or session.program is None or view.selected not in session.program.machine.paths:
        return 0
    column = Column(Box(16, 11, width - 32, 0))
    form.paragraph(column, view.selected, TEXT, 2, bold=True)
    if run := session.run:
        first, *details = str(run.explain(view.selected, session.instance)).split("\n")
        form.paragraph(column, first.removeprefix(f"{view.selected}: "), ACCENT, 3)
        for line in details[:12]:
            form.paragraph(column, line.strip(), DIM, 2)
    else:
        form.paragraph(column, "The machine is not running.", FAINT)
    height = min(max(column.y + 7, _WHY_HEIGHT), most)
    form.ground(Box(0, 0, width, height), painters.plate, (38, 41, 53, 255), 0)
    return height


def _status(session: StudioSession, view: ViewState, just_reloaded: bool) -> str:
    """One line over the transport bar."""
    now, subject = session.world.time, session.subject
    parts = [f"{now:.1f} s", "paused" * view.paused, "reloaded" * just_reloaded]
    parts += [name for time, name in session.gestures if now - time < 3][-2:]
    if session.playing and session.playing.status == "failed":
        parts.append(f"failed: {session.playing.reason}")
    if subject and subject.kind == "moods" and session.run is None and session.level:
        parts.append(f"the mood is now {', '.join(session.avatar.moods) or 'idle'}")
    return "   ·   ".join(filter(None, parts))
