"""A Form is a list of controls, made afresh whenever something changes. They are plain records, and cost no Entity."""

import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.pen import lines_of, measure

Action = Callable[[], object]
Painter = Callable[..., None]
Rect = tuple[int, int, int, int]  # left, top, right and bottom, in pixels
Value = TypeVar("Value")


class Box(NamedTuple):
    """In points, from the top left."""

    x: float
    y: float
    w: float
    h: float

    @property
    def right(self) -> float:
        return self.x + self.w

    @property
    def bottom(self) -> float:
        return self.y + self.h

    def inset(self, across: float, down: float) -> "Box":
        return Box(self.x + across, self.y + down, self.w - 2 * across, self.h - 2 * down)

    def split(self, *widths: float | None, gap: float = theme.GAP) -> list["Box"]:
        """Side by side. Those whose width is None share what is left."""
        spare = self.w - gap * (len(widths) - 1) - sum(width or 0 for width in widths)
        boxes, x = [], self.x
        for width in widths:
            boxes.append(Box(x, self.y, spare / widths.count(None) if width is None else width, self.h))
            x = boxes[-1].right + gap
        return boxes


class Column:
    """Hands out rows, from the top down."""

    def __init__(self, box: Box) -> None:
        self.box, self.y = box, box.y

    def row(self, height: float = theme.ROW, gap: float = theme.GAP) -> Box:
        self.y += height + gap
        return Box(self.box.x, self.y - height - gap, self.box.w, height)

    def grid(
        self, things: Sequence[Value], columns: int, height: float = theme.ROW, gap: float = theme.GAP
    ) -> Iterator[tuple[Value, Box]]:
        for first in range(0, len(things), columns):
            cells = self.row(height, gap).split(*[None] * columns, gap=gap)
            yield from zip(things[first : first + columns], cells, strict=False)


@dataclass
class Scroller:
    """A window on something longer. Lengths are in pixels."""

    rect: Rect = (0, 0, 0, 0)
    length: int = 0
    offset: float = 0
    notch: float = 1  # how far one click of the wheel goes

    @property
    def height(self) -> int:
        return self.rect[3] - self.rect[1]

    def go_to(self, offset: float) -> None:
        self.offset = min(max(offset, 0), max(self.length - self.height, 0))

    def show(self, rect: Rect) -> None:
        """Scroll just far enough for a rectangle, given where it is now."""
        self.go_to(self.offset + min(rect[1] - self.rect[1], 0) + max(rect[3] - self.rect[3], 0))


@dataclass(slots=True)
class Control:
    name: str  # empty for what is only drawn
    rect: Rect
    paint: Painter
    args: tuple[Hashable, ...]
    tip: str = ""  # its first line is the title
    press: Action | None = None
    release: Action | None = None
    other: Action | None = None  # the right button
    drag: Callable[[float, float], object] | None = None  # given shares of its width and its height
    step: Callable[[int], object] | None = None  # the left and right arrows
    scroller: Scroller | None = None

    @property
    def focusable(self) -> bool:
        return bool(self.press or self.step)

    @property
    def shown(self) -> Rect | None:
        """The part that is not scrolled out of sight."""
        return self.rect if self.scroller is None else overlap(self.rect, self.scroller.rect)


def overlap(a: Rect, b: Rect) -> Rect | None:
    left, top, right, bottom = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return (left, top, right, bottom) if left < right and top < bottom else None


def holds(rect: Rect | None, point: tuple[float, float]) -> bool:
    return rect is not None and rect[0] <= point[0] < rect[2] and rect[1] <= point[1] < rect[3]


class Form:
    def __init__(self, scale: float, scrollers: dict[str, Scroller]) -> None:
        """`scrollers` outlast the form, so that each keeps its place."""
        self.scale = scale
        self.controls: list[Control] = []
        self.scrollers: list[Scroller] = []
        self.solid: list[Rect] = []  # where clicks are kept from the game
        self._kept = scrollers

    def pixels(self, box: Box) -> Rect:
        """Sizes are rounded apart from places, so that equal boxes stay equal."""
        left, top = round(box.x * self.scale), round(box.y * self.scale)
        return left, top, left + max(round(box.w * self.scale), 1), top + max(round(box.h * self.scale), 1)

    def measure(self, text: str, size: float = theme.BODY) -> float:
        return measure(text, size, self.scale)

    def draw(self, box: Box, paint: Painter, *args: Hashable) -> None:
        self.controls.append(Control("", self.pixels(box), paint, args))

    def ground(self, box: Box, paint: Painter, *args: Hashable) -> None:
        """Draw beneath all else, and stop clicks there."""
        self.controls.insert(0, Control("", self.pixels(box), paint, args))
        self.solid.append(self.pixels(box))

    def add(
        self, name: str, box: Box, paint: Painter, *args: Hashable, tip: str = "", press: Action | None = None
    ) -> Control:
        self.controls.append(Control(name, self.pixels(box), paint, args, tip, press))
        return self.controls[-1]

    def heading(self, column: Column, text: str, note: str = "") -> None:
        column.y += 6 * (column.y > column.box.y)
        self.draw(column.row(20, 2), painters.heading, text, note)

    def paragraph(
        self, column: Column, text: str, colour: theme.Colour = theme.DIM, most: int = 6, bold: bool = False
    ) -> None:
        lines = lines_of(text, theme.BODY, self.scale, column.box.w - 2, most)
        self.draw(column.row(len(lines) * painters.LINE), painters.paragraph, lines, colour, bold)

    def buttons(self, column: Column, entries: Iterable[tuple[str, str, Action, bool]]) -> None:
        """In as many rows as they take. An entry is a name, a label, an action, and whether it is on."""
        row = column.row()
        for name, text, press, on in entries:
            width = min(self.measure(text) + 18, column.box.w)
            box, row = (row if width <= row.w else column.row()).split(width, None)
            self.add(name, box, painters.button, text, on, press=press)

    def track(
        self, name: str, box: Box, share: float, move: Callable[[float], object], live: bool = True, origin: float = 0
    ) -> Control:
        """A slider that deals in shares of its length, from 0 to 1."""
        control, dead = self.add(name, box, painters.slider, min(max(share, 0), 1), origin, live), painters.KNOB / box.w
        control.drag = lambda across, _: move(min(max((across - dead) / (1 - 2 * dead), 0), 1))
        return control

    def slider(
        self,
        name: str,
        box: Box,
        value: float,
        limits: tuple[float, float, float],
        change: Callable[[float], object],
        tip: str = "",
        live: bool = True,
    ) -> None:
        """`limits` are the least, the most and the step."""
        low, high, notch = limits

        def settle(wanted: float) -> None:
            if (wanted := round(min(max(round(wanted / notch) * notch, low), high), 4)) != value:
                change(wanted)

        share, origin = (value - low) / (high - low), 0.5 * (low == -high)
        control = self.track(name, box, share, lambda to: settle(low + (high - low) * to), live, origin)
        control.tip = tip
        control.step = lambda way: settle(value + way * notch * max(round((high - low) / notch / 20), 1))

    def segments(
        self, name: str, box: Box, options: dict[Value, tuple[str, str]], chosen: str, choose: Callable[[Value], None]
    ) -> None:
        """One of a few. Each option has a label and a tip."""
        self.draw(box, painters.plate, theme.WELL)
        cells = box.inset(2, 2).split(*[None] * len(options), gap=0)
        for (option, (text, tip)), cell in zip(options.items(), cells, strict=True):
            press = partial(choose, option)
            self.add(f"{name}:{option}", cell, painters.segment, text, option == chosen, tip=tip, press=press)

    @contextlib.contextmanager
    def scroll(self, name: str, box: Box, notch: float = 2 * (theme.ROW + theme.GAP)) -> Iterator[Column]:
        """What is added inside is seen through `box`, with a bar beside it if there is more."""
        first, scroller = len(self.controls), self._kept.setdefault(name, Scroller())
        yield Column(box)
        inside = self.controls[first:]
        left, top, right, bottom = self.pixels(box)
        scroller.rect, scroller.notch = (left - 1, top, right + 1, bottom + 1), notch * self.scale
        scroller.length = max((control.rect[3] - top for control in inside), default=0)
        scroller.go_to(scroller.offset)
        shift = round(scroller.offset)
        for control in inside:
            left, top, right, bottom = control.rect
            control.rect, control.scroller = (left, top - shift, right, bottom - shift), scroller
        self.scrollers.append(scroller)
        if (spare := scroller.length - scroller.height) > 0:
            thumb = max(scroller.height / scroller.length, min(18 / box.h, 0.5))
            place = round(scroller.offset / spare * (1 - thumb), 3)
            bar = self.add(f"scroll:{name}", Box(box.right + 1, box.y, 10, box.h), painters.scrollbar, place, thumb)
            bar.drag = lambda _, down: scroller.go_to((down - thumb / 2) / (1 - thumb) * spare)
