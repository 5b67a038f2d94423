"""Draws anyone's text as a picture. Nothing in it is markup, and no text makes it raise."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, cast, get_args

from PIL import Image, ImageDraw, features

from altiverse import checks
from altiverse.engine.ui import fonts
from altiverse.engine.ui.bidi import from_left, levels_of

Ink = tuple[int, int, int] | tuple[int, int, int, int]
Align = Literal["left", "centre", "right"]

LINE_HEIGHT = 1.36  # in font sizes
LONGEST = 2000  # characters
WIDEST = 4096  # pixels
_BASELINE = 1.04
_SHAPED = features.check("raqm")  # without it Pillow draws every run from the left, and joins no Arabic
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_JOINERS = "\u200d\ufe0f"
_WORDS = re.compile(r"[^\s\u2e80-\u9fff\uff00-\uffef]+\s*|.\s*")  # Chinese and Japanese break anywhere


def printable(text: object) -> str:
    """Text with its lone surrogates replaced, and its control characters other than new lines left out."""
    whole = unicodedata.normalize("NFC", str(text)[:LONGEST].encode(errors="replace").decode()).replace("\t", " ")
    return "".join(c for c in whole if c in "\n\u200d" or unicodedata.category(c) not in ("Cc", "Cf", "Zl", "Zp"))


def _runs(line: str) -> Iterator[tuple[str, str]]:
    """From the left, each stretch of the line that one font can draw in one direction, with that font's file."""
    chosen: list[str] = []
    for character in line:
        follows = character in _JOINERS or character == " " or unicodedata.category(character) in ("Mn", "Me", "Sk")
        emoji_space = character == " " and bool(chosen) and "emoji" in chosen[-1].lower()
        keeps = chosen and follows and not emoji_space and (character == " " or not character.isascii())
        chosen.append(chosen[-1] if keeps else fonts.font_for(character))
    stretches = itertools.groupby(zip(levels_of(line), chosen, line, strict=True), key=lambda each: each[:2])
    runs = [(level, (path, "".join(each[2] for each in run))) for (level, path), run in stretches]
    for level, (path, text) in from_left(runs):
        has_letters = any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
        yield path, text[::-1].translate(_MIRRORED) if level % 2 and not (_SHAPED and has_letters) else text


@lru_cache(maxsize=4096)
def _length(line: str, size: int) -> float:
    loaded = ((fonts.load(path, size), run) for path, run in _runs(line))
    return sum(font.getlength(run) * size / font.size for font, run in loaded if font)


def text_width(text: str, size: int) -> float:
    """Pixels across the longest line."""
    return max(_length(line, size) for line in printable(text).split("\n"))


def wrap(text: str, size: int, width: float, max_lines: int | None = None) -> list[str]:
    """Lines no wider than `width` pixels. If there would be more than `max_lines`, the last ends in an ellipsis."""
    lines = list(itertools.islice(_lines(printable(text), size, width), (max_lines or 100) + 1))
    if len(lines) > (max_lines or 100):
        lines.pop()
        while lines[-1] and _length(lines[-1] + "…", size) > width:
            lines[-1] = lines[-1][:-1]
        lines[-1] += "…"
    return lines


def _lines(text: str, size: int, width: float) -> Iterator[str]:
    for paragraph in text.split("\n"):
        line = ""
        for word in _WORDS.findall(paragraph):
            for piece in [word] if _length(word.rstrip(), size) <= width else word:
                if line and _length((line + piece).rstrip(), size) > width:
                    yield line.rstrip()
                    line = ""
                line += piece
        yield line.rstrip()


def text_image(
    text: str,
    size: int = 16,
    ink: Ink = (255, 255, 255),
    width: float | None = None,
    max_lines: int | None = None,
    align: Align = "left",
    bold: bool = False,
) -> Image.Image:
    """An RGBA picture just big enough for the text, at `size` pixels, wrapped to `width` if that is given."""
    size, bold = max(1, min(int(checks.number("size", size)), 256)), checks.flag("bold", bold)
    width = None if width is None else checks.span("width", width)
    max_lines = None if max_lines is None else int(checks.number("max_lines", max_lines, 0, LONGEST))
    ink = cast(Ink, tuple(map(round, checks.channels("ink", ink, 255))))
    checks.choice("alignment", align, get_args(Align))
    lines = wrap(text, size, min(width or WIDEST, WIDEST), max_lines)
    lengths = [_length(line, size) for line in lines]
    pitch = round(size * LINE_HEIGHT)
    # The clear pixels have the ink's colour too, or else smoothing would give the letters dark edges.
    image = Image.new("RGBA", (math.ceil(max(lengths)) + 2, pitch * len(lines)), (*ink[:3], 0))
    pen = ImageDraw.Draw(image)
    for index, (line, length) in enumerate(zip(lines, lengths, strict=True)):
        x = 1 + round((max(lengths) - length) * {"left": 0, "centre": 0.5, "right": 1}[align]) + 0.0
        baseline = index * pitch + round(size * _BASELINE)
        for path, run in _runs(line):
            if (font := fonts.load(path, size)) is None:
                continue
            scale, advance = size / font.size, font.getlength(run)
            if scale == 1:
                stroke = size / 40 if bold else 0
                pen.text((x, baseline), run, ink, font, "ls", embedded_color=True, stroke_width=stroke)
            elif advance >= 1:
                large = Image.new("RGBA", (math.ceil(advance), round(pitch / scale)))
                ImageDraw.Draw(large).text((0, font.size * _BASELINE), run, ink, font, "ls", embedded_color=True)
                small = large.resize((math.ceil(advance * scale), pitch), Image.Resampling.LANCZOS)
                image.alpha_composite(small, (round(x), index * pitch))
            x += advance * scale
    return image


def plate(size: tuple[int, int], fill: Ink, radius: float, tail: int = 0) -> Image.Image:
    """A smooth rounded rectangle, with a speech bubble's `tail` of so many pixels below it if asked."""
    width, height, fine = size[0], size[1], 3
    mask = Image.new("L", (width * fine, (height + tail) * fine))
    pen, opacity = ImageDraw.Draw(mask), (*fill, 255)[3]
    pen.rounded_rectangle((0, 0, width * fine - 1, height * fine - 1), radius * fine, opacity)
    if tail:
        corners = ((width / 2 - tail, height - 1), (width / 2 + tail, height - 1), (width / 2, height + tail))
        pen.polygon([(x * fine, y * fine) for x, y in corners], opacity)
    image = Image.new("RGBA", (width, height + tail), (*fill[:3], 0))
    image.putalpha(mask.reduce(fine))
    return image


def on_plate(words: Image.Image, fill: Ink, margin: tuple[int, int], radius: float, tail: int = 0) -> Image.Image:
    width = max(words.width + 2 * margin[0], 4 * tail)
    image = plate((width, words.height + 2 * margin[1]), fill, radius, tail)
    image.alpha_composite(words, ((width - words.width) // 2, margin[1]))
    return image
