"""How each kind of control looks. A painter depends on its arguments alone, so its pictures can be kept."""

from PIL import ImageColor

from altiverse.engine.widgets import theme
from altiverse.engine.widgets.pen import Pen, Picture
from altiverse.engine.widgets.theme import ACCENT, BODY, DIM, FAINT, ON_ACCENT, RADIUS, SMALL, TEXT, Colour, faded

KNOB = 7  # a slider's value runs between points this far in from its ends
LINE = 17


def wash(pen: Pen, resting: Colour | None = theme.RESTING, radius: float = RADIUS) -> None:
    if colour := theme.PRESSED if pen.state.pressed else theme.HOVERED if pen.state.hovered else resting:
        pen.fill(colour, radius=radius)


def ring(pen: Pen, radius: float = RADIUS) -> None:
    if pen.state.focused:
        pen.outline(theme.FOCUS, radius=radius, weight=2)


def _chosen(pen: Pen, radius: float = RADIUS) -> None:
    pen.fill(faded(ACCENT, 40), radius=radius)
    pen.outline(faded(ACCENT, 220), radius=radius)


def panel(pen: Pen, window: tuple[int, int, int, int] | None = None) -> None:
    pen.fill(theme.PANEL, radius=theme.PANEL_RADIUS)
    pen.outline(theme.EDGE, radius=theme.PANEL_RADIUS)
    if window:
        pen.cut(window, 9)


def card(pen: Pen, edge: Colour = theme.EDGE) -> None:
    pen.fill(theme.PANEL, radius=10)
    pen.outline(edge, radius=10)


def plate(pen: Pen, colour: Colour = theme.RESTING, radius: float = RADIUS) -> None:
    pen.fill(colour, radius=radius)


def label(pen: Pen, text: str, colour: Colour = TEXT, size: float = BODY, align: float = 0, bold: bool = False) -> None:
    pen.text(text, 1 + (pen.w - 2) * align, pen.h / 2, colour, size, align, bold=bold)


def paragraph(pen: Pen, lines: tuple[str, ...], colour: Colour = DIM, bold: bool = False) -> None:
    for index, line in enumerate(lines):
        pen.text(line, 1, LINE * (index + 0.5), colour, width=pen.w + 2, bold=bold)


def heading(pen: Pen, text: str, note: str = "") -> None:
    if note:
        pen.text(note, pen.w - 1, pen.h / 2, FAINT, SMALL, 1)
    pen.text(text.upper(), 1, pen.h / 2, DIM, SMALL - 1, bold=True)


def symbol(pen: Pen, name: str, colour: Colour) -> None:
    pen.glyph(name, colour, pen.w / 2, pen.h / 2, min(pen.w, pen.h))


def _caption(pen: Pen, text: str, icon: str | Picture | None, colour: Colour, size: float) -> None:
    """An icon and words, centred together."""
    lead = 0 if icon is None else 19 if text else 14
    words = min(pen.measure(text, size), pen.w - lead - 8)
    left = (pen.w - lead - words) / 2
    if isinstance(icon, Picture):
        pen.picture(icon, (left - 1, pen.h / 2 - 8, 16, 16))
    elif icon:
        pen.glyph(icon, colour, left + 7, pen.h / 2, 14)
    if text:
        pen.text(text, left + lead, pen.h / 2, colour, size, width=words + 1)


def button(pen: Pen, text: str, on: bool = False, icon: str | Picture | None = None, key: str = "") -> None:
    wash(pen)
    if on:
        _chosen(pen)
    colour = ACCENT if on else TEXT
    if key:
        cap = max(pen.measure(key, SMALL - 1) + 7, 15)
        pen.fill(theme.WELL, (pen.w - cap - 5, pen.h / 2 - 7.5, cap, 15), 4)
        pen.text(key, pen.w - 5 - cap / 2, pen.h / 2, ACCENT if on else DIM, SMALL - 1, 0.5)
    whole, pen.w = pen.w, pen.w - (cap + 3 if key else 0)
    _caption(pen, text, icon, colour, BODY)
    pen.w = whole
    ring(pen)


def gesture(pen: Pen, text: str, playing: bool, key: str) -> None:
    wash(pen)
    if playing:
        _chosen(pen)
    pen.text(text, 7, pen.h / 2, ACCENT if playing else TEXT, SMALL, width=pen.w - (25 if key else 10))
    if key:
        pen.fill(theme.WELL, (pen.w - 18, pen.h / 2 - 7, 14, 14), 4)
        pen.text(key, pen.w - 11, pen.h / 2, ACCENT, SMALL - 1, 0.5)
    ring(pen)


def glass_button(pen: Pen, icon: str) -> None:
    pen.fill(theme.GLASS)
    wash(pen, None)
    pen.glyph(icon, TEXT, pen.w / 2, pen.h / 2, 16)
    ring(pen)


def bare_button(pen: Pen, icon: str | None) -> None:
    wash(pen, None, 9)
    if icon:
        pen.glyph(icon, TEXT if pen.state.hovered else DIM, pen.w / 2, pen.h / 2, 14)
    ring(pen, 9)


def tab(pen: Pen, text: str, on: bool, dot: bool, size: float = BODY) -> None:
    wash(pen, None)
    pen.text(text, pen.w / 2, pen.h / 2 - 1, TEXT if on or pen.state.hovered else DIM, size, 0.5, bold=on)
    if on:
        pen.fill(ACCENT, (8, pen.h - 2, pen.w - 16, 2), 1)
    if dot:
        pen.disc(theme.ALERT, min((pen.w + pen.measure(text, size)) / 2 + 6, pen.w - 3), pen.h / 2 - 5, 3)
    ring(pen)


def segment(pen: Pen, text: str, on: bool) -> None:
    wash(pen, (255, 255, 255, 34) if on else None, RADIUS - 1)
    pen.text(text, pen.w / 2, pen.h / 2, ACCENT if on else TEXT if pen.state.hovered else DIM, SMALL, 0.5)
    ring(pen, RADIUS - 1)


def mood(pen: Pen, text: str, face: Picture | None, tint: Colour, on: bool) -> None:
    wash(pen, None, 9)
    if on:
        _chosen(pen, 9)
    side = pen.h - 18
    left = (pen.w - side) / 2
    pen.fill(faded(tint, 190 if face else 50), (left, 3, side, side), side / 2)
    if face:
        pen.picture(face, (left + 1, 4, side - 2, side - 2), side / 2)
    pen.text(text, pen.w / 2, pen.h - 8, ACCENT if on else TEXT, SMALL - 1, 0.5, pen.w - 1)
    ring(pen, 9)


def slider(pen: Pen, share: float, origin: float = 0.0, live: bool = True) -> None:
    """The bar is filled from `origin`, a share too, to the knob."""
    span, middle = pen.w - 2 * KNOB, round(pen.h / 2 * pen.scale) / pen.scale
    pen.fill(theme.TRACK, (KNOB - 2, middle - 2, span + 4, 4), 2)
    start, end = sorted((origin, share))
    pen.fill(ACCENT if live else FAINT, (KNOB - 2 + span * start, middle - 2, span * (end - start) + 4, 4), 2)
    active = pen.state.hovered or pen.state.pressed
    pen.disc(ACCENT if pen.state.pressed else TEXT if live else DIM, KNOB + span * share, middle, 7 if active else 6)
    ring(pen)


def switch(pen: Pen, on: bool) -> None:
    middle = round(pen.h / 2 * pen.scale) / pen.scale
    area = (3, middle - 7, pen.w - 6, 14)
    pen.fill(ACCENT if on else theme.TRACK, area, 7)
    if pen.state.hovered or pen.state.pressed:
        pen.fill(theme.PRESSED, area, 7)
    pen.disc(ON_ACCENT if on else DIM, pen.w - 10 if on else 10, middle, 5)
    ring(pen)


def swatch(pen: Pen, colour: str, on: bool) -> None:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    inner = (3, 3, pen.w - 6, pen.h - 6)
    pen.fill((red, green, blue, 255), inner, 5)
    pen.outline(theme.EDGE, inner, 5)
    if on or pen.state.hovered:
        pen.outline(ACCENT if on else DIM, weight=1.5)
    ring(pen)


def drawer(pen: Pen, text: str, note: str, opened: bool, speaking: bool = False) -> None:
    wash(pen)
    pen.glyph("down" if opened else "right", DIM, 13, pen.h / 2, 13)
    pen.text(text, 25, pen.h / 2, width=pen.w - 110, bold=opened)
    pen.text(note, pen.w - 9 - 20 * speaking, pen.h / 2, ACCENT, SMALL, 1)
    if speaking:
        pen.outline(faded(theme.CAUGHT, 200))
        pen.glyph("sound", theme.CAUGHT, pen.w - 15, pen.h / 2, 14)
    ring(pen)


def meter(pen: Pen, share: float, colour: Colour = ACCENT) -> None:
    pen.fill(theme.TRACK, radius=2)
    pen.fill(colour, (0, 0, max(pen.w * share, pen.h), pen.h), 2)


def feeling(pen: Pen, text: str, level: float, colour: Colour) -> None:
    pen.fill(theme.GLASS, radius=6)
    pen.text(text, 7, 9, size=SMALL, width=pen.w - 12)
    pen.fill(theme.TRACK, (7, pen.h - 8, pen.w - 14, 3), 1.5)
    pen.fill(colour, (7, pen.h - 8, max((pen.w - 14) * level, 3), 3), 1.5)


def scrollbar(pen: Pen, start: float, length: float) -> None:
    pen.fill(theme.RESTING, (pen.w / 2 - 2, 0, 4, pen.h), 2)
    lit = pen.state.hovered or pen.state.pressed
    pen.fill(TEXT if lit else FAINT, (pen.w / 2 - 2, pen.h * start, 4, pen.h * length), 2)


def chat_line(pen: Pen, text: str, caret: int | None, selection: tuple[int, int], hint: str, key: str) -> None:
    """`text` is the part that fits. `caret` is None unless the line has the keyboard."""
    pen.fill(theme.WELL, radius=9)
    pen.outline(ACCENT if caret is not None else FAINT if pen.state.hovered else theme.EDGE, radius=9)
    pen.glyph("chat", DIM if caret is None else ACCENT, 16, pen.h / 2 + 0.5, 14)
    start, end = (30 + pen.measure(text[:index]) for index in selection)
    pen.fill(faded(theme.FOCUS, 90), (start, pen.h / 2 - 9, end - start, 18), 2)
    pen.text(text or hint, 30 if text or caret is None else 33, pen.h / 2, TEXT if text else FAINT)
    if caret is not None:
        pen.fill(ACCENT, (30 + pen.measure(text[:caret]), pen.h / 2 - 8, 1.4, 16), 0)
    pen.text(key, pen.w - 9, pen.h / 2, FAINT, SMALL - 1, 1)
    ring(pen, 9)


def text_field(pen: Pen, text: str, caret: int | None, selection: tuple[int, int], hint: str) -> None:
    """As for the chat line."""
    pen.fill(theme.WELL)
    pen.outline(ACCENT if caret is not None else FAINT if pen.state.hovered else theme.EDGE)
    start, end = (8 + pen.measure(text[:index]) for index in selection)
    pen.fill(faded(theme.FOCUS, 90), (start, pen.h / 2 - 8, end - start, 16), 2)
    pen.text(text or hint, 8 if text or caret is None else 11, pen.h / 2, TEXT if text else FAINT, width=pen.w - 14)
    if caret is not None:
        pen.fill(ACCENT, (8 + pen.measure(text[:caret]), pen.h / 2 - 7, 1.4, 14), 0)
    ring(pen)


def tooltip(pen: Pen, title: str, lines: tuple[str, ...]) -> None:
    pen.fill(faded(theme.PANEL, 252), radius=8)
    pen.outline(theme.TRACK, radius=8)
    for index, line in enumerate((title, *lines)):
        pen.text(line, 10, 7 + LINE * (index + 0.5), DIM if index else TEXT, width=pen.w - 16, bold=not index)
