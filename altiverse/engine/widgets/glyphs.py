"""Small line drawings, on a grid of 24."""

import math
from functools import lru_cache

from PIL import Image, ImageDraw

Stroke = list[tuple[float, float]]
_FINE = 4
_WEIGHT = 2.1


def _line(*numbers: float) -> Stroke:
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _arc(x: float, y: float, radius: float, start: float = 0, end: float = 360, squash: float = 1) -> Stroke:
    angles = (math.radians(start + (end - start) * step / 32) for step in range(33))
    return [(x + radius * math.cos(angle), y + radius * squash * math.sin(angle)) for angle in angles]


def _star(points: int, outer: float, inner: float) -> Stroke:
    corners = ((math.pi * step / points, inner if step % 2 else outer) for step in range(2 * points + 1))
    return [(12 + radius * math.sin(angle), 12 - radius * math.cos(angle)) for angle, radius in corners]


_MICROPHONE = [
    [*_arc(12, 6, 3.2, 180, 360), *_arc(12, 11, 3.2, 0, 180), (8.8, 6)],
    *(_arc(12, 11, 7.3, 0, 180), _line(12, 18.3, 12, 22)),
]
GLYPHS: dict[str, list[Stroke]] = {
    "body": [_arc(12, 4.5, 2.2), _line(5, 10, 19, 10), _line(12, 10, 12, 15, 8.5, 22), _line(12, 15, 15.5, 22)],
    "burst": [_star(7, 10.5, 5.2)],
    "chat": [_line(4, 5, 20, 5, 20, 16, 11, 16, 7, 20, 7, 16, 4, 16, 4, 5)],
    "close": [_line(6.5, 6.5, 17.5, 17.5), _line(17.5, 6.5, 6.5, 17.5)],
    "dock": [_line(3.5, 5, 20.5, 5, 20.5, 19, 3.5, 19, 3.5, 5), _line(14.5, 5, 14.5, 13, 20.5, 13)],
    "down": [_line(6, 9, 12, 15, 18, 9)],
    "face": [_arc(12, 12, 9.5), _arc(12, 12, 5, 35, 145), _line(9, 9, 9, 9.8), _line(15, 9, 15, 9.8)],
    "fold": [_line(6, 12, 18, 12)],
    "lock": [_line(5.5, 11, 18.5, 11, 18.5, 20, 5.5, 20, 5.5, 11), [(8, 11), *_arc(12, 8, 4, 180, 360), (16, 11)]],
    "loop": [_arc(12, 12, 7.5, 30, 325), _line(19.5, 3.5, 19.5, 9, 14, 9)],
    "microphone": _MICROPHONE,
    "microphone_off": [*_MICROPHONE, _line(3.5, 3.5, 20.5, 20.5)],
    "mix": [_arc(8.5, 12, 6.3), _arc(15.5, 12, 6.3)],
    "portal": [_arc(12, 18, 9, squash=0.38), _line(12, 2.5, 12, 14), _line(8, 10.5, 12, 14.5, 16, 10.5)],
    "right": [_line(9, 6, 15, 12, 9, 18)],
    "search": [_arc(10, 10, 6.5), _line(15, 15, 21, 21)],
    "sound": [
        _line(2.5, 9.5, 6, 9.5, 11, 5, 11, 19, 6, 14.5, 2.5, 14.5, 2.5, 9.5),
        *(_arc(11, 12, 5.5, -40, 40), _arc(11, 12, 10.5, -42, 42)),
    ],
    "spark": [_star(4, 10, 3.6)],
    "star": [_star(5, 10, 4.6)],
    "target": [
        *(_arc(12, 12, 7), _line(12, 2, 12, 7), _line(12, 17, 12, 22)),
        *(_line(2, 12, 7, 12), _line(17, 12, 22, 12)),
    ],
    "tune": [_line(4, 8, 20, 8), _line(4, 16, 20, 16), _line(9, 5, 9, 11), _line(15, 13, 15, 19)],
    "warning": [_line(12, 3.5, 21.5, 20, 2.5, 20, 12, 3.5), _line(12, 10, 12, 13.5), _line(12, 16.8, 12, 17)],
}


@lru_cache(maxsize=128)
def glyph_mask(name: str, pixels: int) -> Image.Image:
    mask = Image.new("L", (pixels * _FINE, pixels * _FINE))
    pen, unit = ImageDraw.Draw(mask), pixels * _FINE / 24
    for stroke in GLYPHS[name]:
        points = [(x * unit, y * unit) for x, y in stroke]
        pen.line(points, 255, round(_WEIGHT * unit))
        for point in points:
            pen.circle(point, _WEIGHT * unit / 2 - 0.5, 255)
    return mask.reduce(_FINE)
