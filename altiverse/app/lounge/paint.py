"""The lounge's floors, walls and view, painted in code."""

import math
import random
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageColor, ImageDraw, ImageFilter

from altiverse.engine.ui.lettering import text_image

FLOOR_TEXELS, WALL_TEXELS = 150, 110  # a metre
RAIL_HEIGHT = 1.0
Area = tuple[float, float, float, float]  # left, top, right and bottom, in metres


class _Pen:
    """Draws in metres, from the top left."""

    def __init__(self, image: Image.Image, texels: float) -> None:
        self._draw, self._texels = ImageDraw.Draw(image), texels

    def _scaled(self, values: Sequence[float]) -> list[float]:
        return [value * self._texels for value in values]

    def box(self, area: Area, colour: str | tuple[int, ...]) -> None:
        self._draw.rectangle(self._scaled(area), colour)

    def disc(self, x: float, y: float, radius: float, colour: str | tuple[int, ...]) -> None:
        self._draw.ellipse(self._scaled((x - radius, y - radius, x + radius, y + radius)), colour)

    def shape(self, corners: Sequence[tuple[float, float]], colour: str) -> None:
        self._draw.polygon(self._scaled([value for corner in corners for value in corner]), colour)

    def diamond(self, x: float, y: float, wide: float, tall: float, colour: str) -> None:
        self.shape([(x - wide, y), (x, y - tall), (x + wide, y), (x, y + tall)], colour)


def _blank(width: float, height: float, texels: float, colour: str) -> tuple[Image.Image, _Pen]:
    image = Image.new("RGB", (round(width * texels), round(height * texels)), colour)
    return image, _Pen(image, texels)


def _toned(colour: str, factor: float) -> tuple[int, ...]:
    return tuple(min(255, round(value * factor)) for value in ImageColor.getrgb(colour))


def _grained(image: Image.Image, cell: tuple[int, int], depth: int) -> Image.Image:
    """Darken it by smooth noise whose blots are `cell` texels in size."""
    noise = np.random.default_rng(1).integers(
        255 - depth, 256, (image.height // cell[1] + 1, image.width // cell[0] + 1)
    )
    grain = Image.fromarray(noise.astype(np.uint8)).resize(image.size, Image.Resampling.BILINEAR)
    return ImageChops.multiply(image, grain.convert("RGB"))


def boards(width: float, depth: float, colour: str = "#b98553") -> Image.Image:
    chance = random.Random(1)
    image, pen = _blank(width, depth, FLOOR_TEXELS, colour)
    for left in np.arange(0, width, 0.16).tolist():
        top = -chance.uniform(0, 1.4)
        while top < depth:
            bottom, tone = top + chance.uniform(1.0, 1.8), chance.uniform(0.9, 1.08)
            pen.box((left, top, left + 0.16, bottom), _toned(colour, 0.74))
            pen.box((left + 0.007, top + 0.007, left + 0.16, bottom), _toned(colour, tone))
            top = bottom
    return _grained(image, (2, 60), 20)


def rug(width: float, depth: float) -> Image.Image:
    image, pen = _blank(width, depth, FLOOR_TEXELS * 2, "#e9dabb")
    for inset, colour in ((0.05, "#1f4a52"), (0.27, "#e9dabb"), (0.31, "#c98f35"), (0.35, "#2f6c70")):
        pen.box((inset, inset, width - inset, depth - inset), colour)
    for length, other, flip in ((width, depth, 1), (depth, width, -1)):
        for along in np.linspace(0.16, length - 0.16, round(length / 0.24)).tolist():
            for edge in (0.16, other - 0.16):
                x, y = (along, edge)[::flip]
                pen.diamond(x, y, 0.07, 0.07, "#d9a347")
    columns, rows = round((width - 0.9) / 0.7), round((depth - 0.9) / 0.7)
    wide, tall = (width - 0.9) / columns / 2, (depth - 0.9) / rows / 2
    for column, row in np.ndindex(columns, rows):
        x, y = 0.45 + (2 * column + 1) * wide, 0.45 + (2 * row + 1) * tall
        heart = "#c9613f" if (column + row) % 2 else "#d9a347"
        for share, colour in ((1, "#5a9490"), (0.9, "#285e64"), (0.42, "#e9dabb"), (0.3, heart)):
            pen.diamond(x, y, wide * share, tall * share, colour)
    return _grained(image.reduce(2), (2, 2), 22)


def warning_circle(radius: float) -> Image.Image:
    """The round rug under the skull, with clear corners."""
    image = Image.new("RGBA", (round(radius * 4 * FLOOR_TEXELS),) * 2)
    pen = _Pen(image, FLOOR_TEXELS * 2)
    for share, colour in ((1, "#2c1d3a"), (0.92, "#9a7fb8"), (0.89, "#3d2852"), (0.64, "#9a7fb8"), (0.62, "#2c1d3a")):
        pen.disc(radius, radius, radius * share, colour)
    for angle in np.linspace(0, math.tau, 16, endpoint=False).tolist():
        pen.diamond(radius * (1 + 0.77 * math.cos(angle)), radius * (1 + 0.77 * math.sin(angle)), 0.05, 0.05, "#9fd68a")
    return image.reduce(2)


def wall(width: float, height: float) -> Image.Image:
    """Striped paper above green panelling."""
    image, pen = _blank(width, height, WALL_TEXELS, "#ecd3ac")
    for left in np.arange(0, width, 0.3).tolist():
        pen.box((left, 0, left + 0.15, height), "#e6caa0")
    rail, panels = height - RAIL_HEIGHT, round(width / 0.7)
    pen.box((0, rail, width, height), "#2f6663")
    for left in (panel * width / panels for panel in range(panels)):
        right = left + width / panels
        pen.box((left + 0.08, rail + 0.13, right - 0.08, height - 0.24), "#1f4a4a")
        pen.box((left + 0.1, rail + 0.15, right - 0.08, height - 0.24), "#437d78")
        pen.box((left + 0.1, rail + 0.15, right - 0.1, height - 0.26), "#2b5f5d")
    for top, bottom, colour in (
        (rail - 0.05, rail - 0.03, "#a8744a"),
        (rail - 0.03, rail + 0.02, "#7a4c2f"),
        (rail + 0.02, rail + 0.04, "#1f4444"),
        (height - 0.15, height - 0.13, "#7a4c2f"),
        (height - 0.13, height, "#4f3120"),
        (0, 0.16, "#f5e8cf"),
        (0.16, 0.18, "#c9ab80"),
    ):
        pen.box((0, top, width, bottom), colour)
    return image


def plaster(width: float, depth: float) -> Image.Image:
    return _blank(width, depth, 30, "#f3e3c6")[0]


def print_of(seed: int, width: float, height: float) -> Image.Image:
    """A poster of a sun over hills."""
    chance = random.Random(seed)
    sky, sun, *hills = chance.sample(("#e9b44c", "#c9613f", "#2f6c70", "#f0dcb4", "#27405e", "#d98b78"), 5)
    image, pen = _blank(width, height, 400, sky)
    pen.disc(width * chance.uniform(0.3, 0.7), height * 0.35, width * 0.2, sun)
    for level, colour in enumerate(hills):
        pen.disc(width * (level % 2 + chance.uniform(-0.2, 0.2)), height * (0.55 + 0.13 * level) + width, width, colour)
    mounted = Image.new("RGB", image.size, "#f7efdd")
    mounted.paste(image.resize((image.width - 40, image.height - 40)), (20, 20))
    return mounted.reduce(2)


def neon(words: str, height: int) -> Image.Image:
    """A glowing sign on a dark board, four times as wide as it is high."""
    board, letters = Image.new("RGB", (height * 4, height), "#1c1a26"), Image.new("L", (height * 4, height))
    tubes = text_image(words, round(height * 0.58), bold=True).getchannel("A")
    letters.paste(tubes, ((letters.width - tubes.width) // 2, (height - tubes.height) // 2))
    board.paste("#ff4f8b", mask=letters.filter(ImageFilter.GaussianBlur(height / 14)).point(lambda value: value * 2))
    board.paste("#ffe9f1", mask=letters)
    return board


def dusk(width: float, height: float, horizon: float) -> Image.Image:
    """A city after sunset, whose streets lie `horizon` metres below the top."""
    chance, texels = random.Random(4), 80
    image, pen = _blank(width, height, texels, "#000000")
    stops = {-5: "#1d2150", -3.2: "#3a3a7c", -2.1: "#8a5596", -1.2: "#e9827a", -0.4: "#ffc27d"}
    heights, colours = np.arange(image.height) / texels - horizon, np.array([*map(ImageColor.getrgb, stops.values())])
    sky = np.stack([np.interp(heights, list(stops), channel) for channel in colours.T], -1).astype(np.uint8)
    image.paste(Image.fromarray(sky[:, None]).resize(image.size))
    for _ in range(160):
        pen.disc(chance.uniform(0, width), chance.uniform(0, horizon - 2.2), 0.008, "#f2e9ff")
    pen.disc(width / 2 + 1.1, horizon - 2.15, 0.17, "#fff3d6")
    for tallest, colour, lit in ((1.35, "#9a5f8c", 0.0), (1.0, "#59406f", 0.18), (0.55, "#2c2750", 0.3)):
        left = 0.0
        while left < width:
            right, top = left + chance.uniform(0.25, 0.6), horizon - chance.uniform(0.15, 1) * tallest
            pen.box((left, top, right, height), colour)
            for column, row in np.ndindex(int((right - left - 0.04) / 0.075), 26 if lit else 0):
                if chance.random() < lit:
                    x, y = left + 0.04 + column * 0.075, top + 0.06 + row * 0.1
                    pen.box((x, y, x + 0.02, y + 0.035), "#ffd98a")
            left = right + chance.uniform(0, 0.12)
    return image
