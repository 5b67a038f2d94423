"""The small panels: the transport bar, problems, and the reason for a state. Each returns its picture."""

from functools import partial
from pathlib import Path

from PIL import Image

from altiverse.app.studio.paint import AMBER, FAINT, MARGIN, RED, SOFT, WHITE, StudioSheet
from altiverse.app.studio.panels import ViewState
from altiverse.app.studio.session import StudioSession
from hfusm import Problem

SPEEDS = {"1×": 1.0, "½": 0.5, "¼": 0.25, "0.1": 0.1}
FRAMINGS = {"Body": "body", "Upper": "upper", "Face": "face"}
BAR_SIZE = (572.0, 42.0)
ALARM = (70, 26, 32)
_MOST_PROBLEMS = 3
_WHY_HEIGHT = 170.0  # at the least, so that it keeps still as lines come and go


def paint_transport(sheet: StudioSheet, session: StudioSession, view: ViewState) -> Image.Image:
    sheet.y, x = 8, 8.0
    x += sheet.button("pause", "Play" if view.paused else "Pause", x, view.toggle_pause, view.paused, 56) + 4
    x += sheet.button("restart", "Restart", x, session.restart, across=62) + 14
    for label, speed in SPEEDS.items():
        x += sheet.button(f"speed {speed:g}", label, x, partial(setattr, view, "speed", speed), view.speed == speed, 30)
        x += 2
    x += 12
    x += sheet.button("walk", "Walk", x, session.toggle_walk, bool(session.walk and not session.walk.done), 50) + 4
    x += sheet.button("partner", "Partner", x, session.toggle_partner, session.partner is not None, 62) + 14
    for label, framing in FRAMINGS.items():
        choose = partial(setattr, view, "framing", framing)
        x += sheet.button(f"view {framing}", label, x, choose, view.framing == framing, 48.5) + 2
    return sheet.cut(*BAR_SIZE)


def paint_problems(sheet: StudioSheet, session: StudioSession) -> Image.Image | None:
    problems = session.errors or list(session.warnings)
    if not problems:
        return None
    ink, title = AMBER, "This is legal, but dead"
    if session.errors:
        ink, title = RED, "This cannot be loaded" + (", so the last good version plays on" if session.subject else "")
    sheet.y = 11
    sheet.paragraph(title, 13, ink, 1, bold=True)
    most = _MOST_PROBLEMS if session.errors else 1
    for problem in problems[:most]:
        sheet.y += 3
        if isinstance(problem, Problem):
            mark = problem.mark
            sheet.paragraph(f"{Path(mark.file).name}:{mark.line}:{mark.column}: {problem.message}", 12, WHITE)
            _source(sheet, problem, ink)
        else:
            sheet.paragraph(problem, 12, WHITE)
    if len(problems) > most:
        sheet.paragraph(f"and {len(problems) - most} more, which altiverse check lists", 11)
    return sheet.cut(sheet.width, sheet.y + 10)


def _source(sheet: StudioSheet, problem: Problem, ink: tuple[int, int, int]) -> None:
    """The line, tinted from the column on."""
    source, column = problem.mark.source, problem.mark.column - 1
    if not source.strip():
        return
    before = source[:column].lstrip()
    x = MARGIN + 12
    x += sheet.text(x, sheet.y, before if len(before) <= 44 else "…" + before[-44:], 11.5, SOFT)[0]
    sheet.text(x + (2 if before.endswith(" ") else -2), sheet.y, source[column : column + 120], 11.5, ink, bold=True)
    sheet.y += 18


def paint_why(sheet: StudioSheet, session: StudioSession, view: ViewState) -> Image.Image | None:
    if view.selected is None or session.program is None or view.selected not in session.program.machine.paths:
        return None
    sheet.y = 11
    sheet.paragraph(view.selected, 13, WHITE, 2, bold=True)
    if run := session.run:
        first, *details = str(run.explain(view.selected, session.instance)).split("\n")
        sheet.paragraph(first.removeprefix(f"{view.selected}: "), 11.5, AMBER)
        for line in details[:12]:
            sheet.paragraph(line.strip(), 11.5, SOFT, 2)
    else:
        sheet.paragraph("The machine is not running.", 11.5, FAINT)
    return sheet.cut(sheet.width, max(sheet.y + 10, _WHY_HEIGHT), radius=0)


def status(session: StudioSession, view: ViewState, just_reloaded: bool) -> str:
    """One line over the transport bar."""
    now, subject = session.world.time, session.subject
    parts = [f"{now:.1f} s", "paused" * view.paused, "reloaded" * just_reloaded]
    parts += [name for time, name in session.gestures if now - time < 3][-2:]
    if session.playing and session.playing.status == "failed":
        parts.append(f"failed: {session.playing.reason}")
    if subject and subject.kind == "moods" and session.run is None and session.level:
        parts.append(f"the mood is now {', '.join(session.avatar.moods) or 'idle'}")
    return "   ·   ".join(filter(None, parts))
