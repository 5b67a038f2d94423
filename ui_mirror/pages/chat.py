"""The chat log: all of it while the chat line is open, and otherwise its latest entries, which take no clicks."""

from functools import partial

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Form
from altiverse.engine.widgets.pen import Pen, lines_of
from ui_mirror.input_filter import input_filter
from ui_mirror.model.chat_log import ChatLog, LogEntry
from ui_mirror.model.panel_state import PanelState

WIDTH, HEIGHT = 340, 270
_SIDE, _TITLE, _BAR = 7, 16, 10
_BRIEF = 3  # lines of each entry while chat is closed
_TITLES = {"own": theme.ACCENT, "player": theme.PLAYER, "npc": theme.DIM, "whisper": theme.WHISPER}


def lay_log(form: Form, model: PanelState, widest: float, tallest: float) -> tuple[int, int]:
    """Returns its size in pixels."""
    log, width = model.log, min(WIDTH, widest)
    inner = width - 2 * _SIDE - _BAR
    # Every entry is wrapped as it comes, so that opening a full log costs no more than any other frame.
    entries = [(entry, _lines(entry, form.scale, inner - 2 * _SIDE)) for entry in log.entries]
    if model.chat.active and (entries or log.hearer):
        whole = Box(0, 0, width, min(HEIGHT, tallest))
        _lay_open(form, model, whole, entries)
        return form.pixels(whole)[2:]
    recent, y = log.recent, 0.0
    shown = [(entry, _shortened(lines)) for entry, lines in entries if entry in recent]
    while sum(_height(*each) + 2 for each in shown) > tallest:
        del shown[0]
    for entry, lines in shown:
        looks = _looks(entry, lines)
        across = max(form.measure(line) for line in (*lines, entry.trouble, f"{entry.title} NPC 00:00"))
        box = Box(0, y, min(across + 2 * _SIDE + 4, inner), _height(entry, lines))
        box = box._replace(x=0 if model.dock in ("top_left", "bottom_right") else width - box.w)
        form.draw(box, painters.plate, theme.faded(theme.PANEL, 215))
        form.draw(box, _paint_entry, *looks, False)
        y = box.bottom + 2
    return form.pixels(Box(0, 0, width, y))[2:]


def _lay_open(form: Form, model: PanelState, whole: Box, entries: list[tuple[LogEntry, tuple[str, ...]]]) -> None:
    log, chosen = model.log, set(model.log.chosen)
    form.ground(whole, painters.card)
    title, answer, copy = Box(_SIDE + 4, 6, whole.w - 2 * _SIDE - 4, 22).split(None, 78, 66)
    tip = "Copy (Ctrl+C)\nClick a line to choose it, and another with Shift for all between."
    form.add("log:copy", copy, painters.button, "Copy" if chosen else "Copy all", tip=tip, press=log.copy)
    other = next(iter(chosen)).other if len(chosen) == 1 else None
    if other and other is not log.hearer:
        form.add("log:whisper", answer, painters.button, "Whisper", press=partial(model.whisper_to, other))
    elif log.hearer:
        tip = "Talk aloud\nBackspace in the empty line does this too."
        form.add("log:aloud", answer, painters.button, "Talk aloud", tip=tip, press=partial(model.whisper_to, None))
    heading = (f"To {log.name_of(log.hearer)} alone", theme.WHISPER) if log.hearer else ("Chat", theme.TEXT)
    form.draw(title, painters.label, *heading, theme.BODY, 0, True)

    view = Box(_SIDE, 32, whole.w - 2 * _SIDE - _BAR, whole.h - 38)
    boxes, y = [], view.y
    for entry, lines in entries:
        boxes.append(Box(view.x, y, view.w, _height(entry, lines)))
        y = boxes[-1].bottom
    _keep_place(log, {entry: box.y * form.scale for (entry, _), box in zip(entries, boxes, strict=True)})
    top = view.y + min(log.scroller.offset / form.scale, max(y - view.bottom, 0))
    with form.scroll("log", view):
        form.draw(Box(view.x, y, 1, 1), painters.plate, theme.PANEL)  # only those in sight are laid out
        for index, ((entry, lines), box) in enumerate(zip(entries, boxes, strict=True)):
            if box.bottom >= top - 4 and box.y <= top + view.h + 4:
                control = form.add(f"log:{index}", box, _paint_entry, *_looks(entry, lines), entry in chosen)
                control.press = partial(_choose, log, entry)


def _keep_place(log: ChatLog, tops: dict[LogEntry, float]) -> None:
    """Follow the newest entry unless the player has scrolled back, and then hold still as old ones are dropped."""
    scroller = log.scroller
    if log.at_end or scroller.offset >= scroller.length - scroller.height - 1:
        scroller.offset = 1e9
    elif log.anchor and log.anchor[0] in tops:
        scroller.offset = max(scroller.offset + tops[log.anchor[0]] - log.anchor[1], 0)
    log.at_end, log.anchor = False, next(reversed(tops.items()), None)


def _choose(log: ChatLog, entry: LogEntry) -> None:
    log.choose(entry, input_filter().shift)


def _lines(entry: LogEntry, scale: float, width: float) -> tuple[str, ...]:
    if entry.wrapped[0] != (scale, width):
        entry.wrapped = (scale, width), lines_of(entry.text, theme.BODY, scale, width, len(entry.text) + 1)
    return entry.wrapped[1]


def _shortened(lines: tuple[str, ...]) -> tuple[str, ...]:
    return lines if len(lines) <= _BRIEF else (*lines[: _BRIEF - 1], lines[_BRIEF - 1] + "…")


def _height(entry: LogEntry, lines: tuple[str, ...]) -> float:
    return 6 + _TITLE * (bool(entry.title) + bool(entry.trouble)) + painters.LINE * len(lines)


def _looks(entry: LogEntry, lines: tuple[str, ...]) -> tuple[str, str, str, tuple[str, ...], str]:
    return entry.kind, entry.title, entry.clock, lines, entry.trouble


def _paint_entry(
    pen: Pen, kind: str, title: str, clock: str, lines: tuple[str, ...], trouble: str, chosen: bool
) -> None:
    painters.wash(pen, None)
    if chosen:
        pen.fill(theme.faded(theme.FOCUS, 60))
    y, room = 3.0, pen.w - 2 * _SIDE
    if title:
        note = f"NPC  {clock}" if kind == "npc" else clock
        width = min(pen.measure(title, theme.SMALL) + 2, room - pen.measure(note, theme.SMALL - 1) - 6)
        pen.text(title, _SIDE, y + _TITLE / 2, _TITLES[kind], theme.SMALL, width=width, bold=True)
        pen.text(note, _SIDE + width + 5, y + _TITLE / 2, theme.FAINT, theme.SMALL - 1)
        y += _TITLE
    ink = {"notice": theme.DIM, "whisper": theme.WHISPER}.get(kind, theme.TEXT)
    for line in lines:
        pen.text(line, _SIDE, y + painters.LINE / 2, ink, width=room + _SIDE)
        y += painters.LINE
    if trouble:
        pen.text(trouble, _SIDE, y + _TITLE / 2, theme.ALERT, theme.SMALL, width=room)
