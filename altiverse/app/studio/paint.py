"""Panels are painted afresh as pictures, many times a second, and note as they go where their controls lie."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from altiverse.engine.ui.lettering import plate, text_image
from hfusm import Variable

Colour = tuple[int, int, int]
PANEL, WELL, RAISED, HOVER = (27, 31, 40), (38, 43, 55), (52, 59, 75), (68, 77, 97)
WHITE, SOFT, FAINT = (236, 239, 245), (163, 172, 189), (118, 127, 146)
TEAL, AMBER, RED = (72, 196, 186), (242, 184, 84), (255, 138, 128)
PALETTE = (TEAL, (240, 140, 112), (170, 146, 240), AMBER, (122, 200, 128), (232, 132, 182), (112, 168, 246))
MARGIN = 16.0


class StudioControl(NamedTuple):
    """`act` is given where the mouse is along the control, from 0 to 1: on a click, and in a drag if it `slides`."""

    name: str
    box: tuple[float, float, float, float]  # left, top, right, bottom, in pixels of the window
    act: Callable[[float], object]
    slides: bool = False

    def holds(self, x: float, y: float) -> bool:
        return self.box[0] <= x < self.box[2] and self.box[1] <= y < self.box[3]

    def press(self, x: float) -> None:
        self.act(min(max((x - self.box[0]) / (self.box[2] - self.box[0]), 0.0), 1.0))


class StudioSheet:
    """Lengths are in points, of `scale` pixels each. `y` is where the next thing goes, from the picture's top."""

    def __init__(
        self,
        corner: tuple[int, int],
        size: tuple[int, int],
        scale: float,
        hovered: str = "",
        scroll: float = 0.0,
        fill: Colour = PANEL,
    ) -> None:
        self.corner, self.scale, self.hovered, self.scroll = corner, scale, hovered, scroll
        self.image = Image.new("RGB", (max(size[0], 1), max(size[1], 1)), fill)
        self.width, self.height = size[0] / scale, size[1] / scale
        self.right = self.width - MARGIN
        self.y = MARGIN - scroll
        self.controls: list[StudioControl] = []

    def shows(self, down: float) -> bool:
        """Whether something this tall, put next, would be in sight."""
        return -down < self.y < self.height

    def text(
        self, x: float, y: float, text: str, size: float = 12, ink: Colour = WHITE, *, width: float | None = None,
        lines: int = 1, bold: bool = False, anchor: float = 0.0,
    ) -> tuple[float, float]:  # fmt: skip
        """`anchor` is 0 to start at `x`, and 1 to end there. Returns the size that it took."""
        widest = max(round((self.right - x if width is None else width) * self.scale), 12)
        image = _words(text, round(size * self.scale), ink, widest, lines, bold)
        self._put(image, x - anchor * image.width / self.scale, y)
        return image.width / self.scale, image.height / self.scale

    def paragraph(self, text: str, size: float = 12, ink: Colour = SOFT, lines: int = 3, bold: bool = False) -> None:
        self.y += self.text(MARGIN, self.y, text, size, ink, lines=lines, bold=bold)[1] + 2

    def heading(self, text: str, note: str = "") -> None:
        self.y += 10
        self.text(MARGIN, self.y, text.upper(), 10.5, SOFT, bold=True)
        self.text(self.right, self.y, note, 10.5, FAINT, width=190, anchor=1)
        self.y += 21

    def box(self, x: float, y: float, across: float, down: float, fill: Colour, radius: float = 4) -> None:
        size = round(across * self.scale), round(down * self.scale)
        if min(size) > 0 and -down < y < self.height:
            place = round(x * self.scale), round(y * self.scale)
            self.image.paste(fill, place, _rounded(size, min(radius * self.scale, min(size) / 2)))

    def bar(self, x: float, y: float, across: float, share: float, fill: Colour, down: float = 8) -> None:
        self.box(x, y, across, down, RAISED, down / 2)
        self.box(x, y, across * min(max(share, 0.0), 1.0), down, fill, down / 2)

    def curves(self, x: float, y: float, across: float, down: float, variable: Variable, terms: Sequence[str]) -> None:
        self._put(_curves(variable, tuple(terms), (round(across * self.scale), round(down * self.scale))), x, y)

    def control(
        self, name: str, box: tuple[float, float, float, float], act: Callable[[float], object], slides: bool = False
    ) -> bool:
        """`box` is x, y, across and down. Returns whether the mouse is over it."""
        x, y, across, down = box
        top, bottom = max(y, 0.0), min(y + down, self.height)
        if top < bottom:
            left, right = (self.corner[0] + edge * self.scale for edge in (x, x + across))
            top, bottom = (self.corner[1] + edge * self.scale for edge in (top, bottom))
            self.controls.append(StudioControl(name, (left, top, right, bottom), act, slides))
        return name == self.hovered

    def button(
        self, name: str, label: str, x: float, act: Callable[[], object], lit: bool = False, across: float = 0.0
    ) -> float:
        """Returns its width."""
        across = across or self.button_width(label)
        hovered = self.control(name, (x, self.y, across, 26), lambda _: act())
        self.box(x, self.y, across, 26, TEAL if lit else HOVER if hovered else RAISED, 6)
        self.text(x + across / 2, self.y + 4.5, label, 12, PANEL if lit else WHITE, width=across - 8, anchor=0.5)
        return across

    def button_width(self, label: str) -> float:
        words = _words(label, round(12 * self.scale), WHITE, 4096, 1, False)
        return min(words.width / self.scale + 18, self.right - MARGIN)

    def buttons(self, entries: Iterable[tuple[str, str, Callable[[], object], bool]]) -> None:
        """In as many rows as they take. An entry is a name, a label, an action, and whether it is lit."""
        x = MARGIN
        for name, label, act, lit in entries:
            if x + self.button_width(label) > self.right + 0.5:
                x, self.y = MARGIN, self.y + 31
            x += self.button(name, label, x, act, lit) + 5
        self.y += 31

    def finish(self) -> float:
        """Draw a scroll bar if it needs one, and return how far it can scroll."""
        whole = self.y + self.scroll + MARGIN
        if whole > self.height:
            share = self.height / whole
            self.box(self.width - 6, self.scroll * share + 2, 3, self.height * share - 4, HOVER, 1.5)
        return max(whole - self.height, 0.0)

    def cut(self, across: float, down: float, radius: float = 10) -> Image.Image:
        """Its top left, with round corners."""
        image = self.image.crop((0, 0, round(across * self.scale), round(min(down, self.height) * self.scale)))
        image.putalpha(_rounded(image.size, radius * self.scale))
        return image

    def _put(self, image: Image.Image, x: float, y: float) -> None:
        self.image.paste(image, (round(x * self.scale), round(y * self.scale)), image)


@lru_cache(maxsize=4096)
def _words(text: str, size: int, ink: Colour, width: int, lines: int, bold: bool) -> Image.Image:
    return text_image(text, size, ink, width, lines, bold=bold)


@lru_cache(maxsize=1024)
def _rounded(size: tuple[int, int], radius: float) -> Image.Image:
    return plate(size, WHITE, radius).getchannel("A")


@lru_cache(maxsize=128)
def _curves(variable: Variable, terms: tuple[str, ...], size: tuple[int, int]) -> Image.Image:
    fine = 3
    width, height = max(size[0], 1) * fine, max(size[1], 1) * fine
    image = Image.new("RGB", (width, height), PANEL)
    pen, places = ImageDraw.Draw(image, "RGBA"), np.linspace(0, 1, 200)
    low, high = variable.range
    for index, term in enumerate(terms):
        truths = np.interp(low + places * (high - low), variable.universe, variable.curve(term))
        points = list(zip((places * width).tolist(), (height + fine - truths * (height - fine)).tolist(), strict=True))
        colour = PALETTE[index % len(PALETTE)]
        pen.polygon([(0, height + fine), *points, (width, height + fine)], (*colour, 40))
        pen.line(points, (*colour, 210), fine + 1, joint="curve")
    return image.reduce(fine).convert("RGBA")
