"""Draws one control's picture. It is given points, and puts every edge and letter on whole pixels."""

from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw

from altiverse.engine.ui.lettering import text_image, text_width, wrap
from altiverse.engine.widgets import theme
from altiverse.engine.widgets.glyphs import glyph_mask
from altiverse.engine.widgets.theme import Colour

Area = tuple[float, float, float, float]  # left, top, width, height
_FINE = 4


class ControlState(NamedTuple):
    hovered: bool = False
    pressed: bool = False
    focused: bool = False


class Picture:
    """An image that can be part of a cache's key: it equals only itself."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image.convert("RGBA")


@lru_cache(maxsize=64)
def _disc(radius: int) -> Image.Image:
    mask = Image.new("L", (2 * radius * _FINE, 2 * radius * _FINE))
    ImageDraw.Draw(mask).ellipse((0, 0, mask.width - 1, mask.height - 1), 255)
    return mask.reduce(_FINE)


def rounded(width: int, height: int, radius: int) -> Image.Image:
    """The mask of a rounded rectangle."""
    mask = Image.new("L", (max(width, 0), max(height, 0)), 255)
    if (radius := min(radius, width // 2, height // 2)) > 0:
        for right, low in ((0, 0), (0, 1), (1, 0), (1, 1)):
            corner = _disc(radius).crop((right * radius, low * radius, (right + 1) * radius, (low + 1) * radius))
            mask.paste(corner, (right * (width - radius), low * (height - radius)))
    return mask


def letter_size(size: float, scale: float) -> int:
    return max(round(size * scale + 0.3), 1)


def measure(text: str, size: float, scale: float) -> float:
    """Points across a line."""
    return text_width(text, letter_size(size, scale)) / scale


@lru_cache(maxsize=1024)
def lines_of(text: str, size: float, scale: float, width: float, most: int) -> tuple[str, ...]:
    return tuple(wrap(text, letter_size(size, scale), width * scale, most))


@lru_cache(maxsize=1024)
def _words(text: str, size: int, ink: Colour, width: int, bold: bool) -> Image.Image:
    text = text.replace("\n", " ")[:200]
    if text_width(text, size) > width:
        while text and text_width(text + "…", size) > width:
            text = text[: -1 - len(text) // 40]
        text = text.rstrip() + "…"
    return text_image(text, size, ink, bold=bold)


class Pen:
    def __init__(self, pixels: tuple[int, int], scale: float, state: ControlState) -> None:
        self.image = Image.new("RGBA", pixels)
        self.scale, self.state = scale, state
        self.w, self.h = pixels[0] / scale, pixels[1] / scale

    def _pixels(self, area: Area | None) -> tuple[int, int, int, int]:
        x, y, w, h = (round(length * self.scale) for length in area or (0, 0, self.w, self.h))
        return x, y, w, h

    def stamp(self, mask: Image.Image, colour: Colour, corner: tuple[int, int]) -> None:
        layer = Image.new("RGBA", mask.size, colour)
        layer.putalpha(ImageChops.multiply(mask, layer.getchannel("A")))
        self.image.alpha_composite(layer, corner)

    def fill(self, colour: Colour, area: Area | None = None, radius: float = theme.RADIUS) -> None:
        x, y, w, h = self._pixels(area)
        if w > 0 and h > 0:
            self.stamp(rounded(w, h, round(radius * self.scale)), colour, (x, y))

    def outline(
        self, colour: Colour, area: Area | None = None, radius: float = theme.RADIUS, weight: float = 1
    ) -> None:
        x, y, w, h = self._pixels(area)
        line, corner = max(round(weight * self.scale), 1), round(radius * self.scale)
        if min(w, h) > 2 * line:
            inside = Image.new("L", (w, h))
            inside.paste(rounded(w - 2 * line, h - 2 * line, corner - line), (line, line))
            self.stamp(ImageChops.subtract(rounded(w, h, corner), inside), colour, (x, y))

    def cut(self, pixels: tuple[int, int, int, int], radius: float) -> None:
        """Make a rounded window in what is drawn, with solid corners that hide those of a square picture behind."""
        left, top, right, bottom = pixels
        frame = Image.new("RGBA", (right - left, bottom - top), theme.PANEL)
        frame.putalpha(ImageChops.invert(rounded(*frame.size, round(radius * self.scale))))
        self.image.paste(frame, (left, top))

    def disc(self, colour: Colour, x: float, y: float, radius: float) -> None:
        pixels = max(round(radius * self.scale), 1)
        self.stamp(_disc(pixels), colour, (round(x * self.scale) - pixels, round(y * self.scale) - pixels))

    def glyph(self, name: str, colour: Colour, x: float, y: float, size: float = 16) -> None:
        pixels = max(round(size * self.scale), 1)
        corner = round(x * self.scale - pixels / 2), round(y * self.scale - pixels / 2)
        self.stamp(glyph_mask(name, pixels), colour, corner)

    def picture(self, picture: Picture, area: Area, radius: float = 0) -> None:
        x, y, w, h = self._pixels(area)
        image = picture.image.resize((max(w, 1), max(h, 1)), Image.Resampling.LANCZOS)
        image.putalpha(ImageChops.multiply(image.getchannel("A"), rounded(*image.size, round(radius * self.scale))))
        self.image.alpha_composite(image, (x, y))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        colour: Colour = theme.TEXT,
        size: float = theme.BODY,
        align: float = 0,
        width: float | None = None,
        bold: bool = False,
    ) -> None:
        """One line, cut short to fit, with its middle at `y`. `align` is the share of it that lies left of `x`."""
        widest = round((self.w if width is None else width) * self.scale)
        image = _words(text, letter_size(size, self.scale), colour, widest, bold)
        left = round(x * self.scale - 1 - (image.width - 2) * align)
        self.image.alpha_composite(image, (left, round(y * self.scale - image.height / 2 - 0.3)))

    def measure(self, text: str, size: float = theme.BODY) -> float:
        return measure(text, size, self.scale)
