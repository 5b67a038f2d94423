"""What the lounge's fixtures look like. Each stands on the origin with its front toward +z."""

import math
import random
from collections.abc import Callable
from typing import Any

from altiverse.events import Point
from altiverse.library.schema.items import ItemPart

WALNUT, OAK, DARK_WOOD, BRASS, CREAM = "#6b4029", "#a8744a", "#3f281c", "#d0a348", "#efe3cb"
TEAL, RUST, IRON, LAMPLIGHT = "#27605f", "#b4543d", "#2b292e", "#ffe6b3"
_LEAVES = ("#3f7d45", "#4f9450", "#2f6a3f", "#66a558")
_GLASSES = ("#3f9b62", "#c9792b", "#a8323c", "#e8d9a8", "#4f8fc0", "#7a4a22", "#d9a93a")
_BINDINGS = ("#9c3a34", "#2f5f7a", "#d0a348", "#3f6b4a", "#e6dac0", "#6a3f66", "#c96f3b")


def _shape(shape: Any) -> Callable[..., ItemPart]:
    def make(size: Point, at: Point, colour: str, **more: Any) -> ItemPart:
        return ItemPart(shape, size, at, colour=colour, **more)

    return make


box, ball, cylinder, cone, ring = map(_shape, ("box", "sphere", "cylinder", "cone", "torus"))


def counter() -> list[ItemPart]:
    slats = [box((0.1, 0.86, 0.03), (x * 0.16 - 1.52, 0.56, 0.22), TEAL) for x in range(20)]
    return [
        box((3.24, 1.02, 0.46), (0, 0.51, -0.02), "#1f5150"),
        box((3.26, 0.12, 0.52), (0, 0.06, -0.01), DARK_WOOD),
        box((3.4, 0.06, 0.7), (-0.02, 1.05, 0), OAK, round=0.02),
        box((3.2, 0.012, 0.02), (0, 1.005, 0.25), "#ffc878", glow=1),
        cylinder((0.04, 3.2, 0.04), (0, 0.2, 0.34), BRASS, turn=(0, 0, 90)),
        *slats,
        *(cylinder((0.035, 0.3, 0.035), (x, 1.23, -0.15), BRASS) for x in (0.95, 1.1, 1.25)),
        *(
            ball((0.05, 0.11, 0.05), (x, 1.42, -0.15), colour)
            for x, colour in ((0.95, RUST), (1.1, IRON), (1.25, CREAM))
        ),
        cylinder((0.26, 0.05, 0.26), (0.15, 1.105, -0.1), CREAM),
        *(
            ball((0.08,) * 3, (0.15 + x, 1.16, z - 0.1), "#f0a02c")
            for x, z in ((0.05, 0), (-0.04, 0.04), (-0.03, -0.05))
        ),
    ]


def back_bar() -> list[ItemPart]:
    chance = random.Random(3)
    parts = [
        box((3.3, 0.9, 0.42), (0, 0.45, 0), WALNUT),
        box((3.34, 0.04, 0.46), (0, 0.92, 0), OAK),
        box((2.9, 1.3, 0.02), (0, 1.62, -0.2), "#d98f47", glow=0.6),
        box((3.06, 0.08, 0.28), (0, 2.3, -0.08), WALNUT),
        box((0.08, 1.34, 0.26), (1.47, 1.6, -0.09), WALNUT, mirror=True),
        box((0.05, 1.34, 0.24), (0.49, 1.6, -0.1), WALNUT, mirror=True),
    ]
    for shelf in (0.94, 1.4, 1.85):
        parts.append(box((2.9, 0.035, 0.24), (0, shelf - 0.017, -0.1), WALNUT))
        for x in (bay + slot * 0.19 for bay in (-1.27, -0.29, 0.69) for slot in range(4)):
            if chance.random() < 0.85:
                tall, wide, colour = chance.uniform(0.15, 0.23), chance.uniform(0.065, 0.1), chance.choice(_GLASSES)
                parts.append(cylinder((wide, tall, wide), (x, shelf + tall / 2, -0.08), colour, glow=0.5))
                parts.append(box((0.026, 0.1, 0.026), (x, shelf + tall + 0.05, -0.08), colour, glow=0.5))
                parts.append(
                    box((wide * 0.6, tall * 0.4, 0.01), (x, shelf + tall / 2, wide / 2 - 0.08), CREAM, glow=0.5)
                )
    return parts


def sofa_arms() -> list[ItemPart]:
    return [
        box((0.19, 0.52, 0.76), (1.08, 0.37, 0), "#a94d38", round=0.08, mirror=True),
        box((0.36, 0.36, 0.13), (0.86, 0.6, -0.02), "#e3b04b", round=0.06, turn=(-18, -35, 0)),
        box((0.34, 0.34, 0.13), (-0.88, 0.59, -0.02), TEAL, round=0.06, turn=(-18, 40, 0)),
        *(cylinder((0.06, 0.12, 0.06), (1.06, 0.06, z), DARK_WOOD, mirror=True) for z in (-0.28, 0.28)),
    ]


def coffee_table() -> list[ItemPart]:
    legs = [
        cylinder(
            (0.045, 0.4, 0.045), (0.3 * math.sin(a), 0.2, 0.3 * math.cos(a)), DARK_WOOD, turn=(-12, math.degrees(a), 0)
        )
        for a in (0.5, 2.6, 4.7)
    ]
    return [
        cylinder((0.88, 0.04, 0.88), (0, 0.4, 0), OAK),
        box((0.26, 0.03, 0.19), (-0.18, 0.435, 0.02), _BINDINGS[1], turn=(0, 20, 0)),
        box((0.22, 0.025, 0.16), (-0.18, 0.462, 0.02), CREAM, turn=(0, -8, 0)),
        *_candle((0.16, 0.42, 0.16), 0.08),
        *legs,
    ]


def cafe_table() -> list[ItemPart]:
    return [
        cylinder((0.76, 0.035, 0.76), (0, 0.722, 0), CREAM),
        ring((0.78, 0.03, 0.78), (0, 0.72, 0), BRASS),
        cylinder((0.06, 0.7, 0.06), (0, 0.35, 0), IRON),
        cone((0.46, 0.09, 0.46), (0, 0.045, 0), IRON),
        *_candle((0.05, 0.74, 0.05), 0.09),
    ]


def _candle(base: Point, height: float, flame: str = "#ffd37a") -> list[ItemPart]:
    x, y, z = base
    return [
        cylinder((0.06, height, 0.06), (x, y + height / 2, z), "#fbe9c6", glow=0.5),
        ball((0.02, 0.045, 0.02), (x, y + height + 0.025, z), flame, glow=1),
    ]


def floor_lamp() -> list[ItemPart]:
    return [
        cylinder((0.32, 0.03, 0.32), (0, 0.015, 0), BRASS),
        cylinder((0.028, 1.5, 0.028), (0, 0.76, 0), BRASS),
        cylinder((0.44, 0.32, 0.44), (0, 1.62, 0), "#ffdf9f", glow=0.9),
        *(ring((0.455, 0.016, 0.455), (0, y, 0), BRASS, glow=0.5) for y in (1.46, 1.78)),
    ]


def _pot(colour: str) -> list[ItemPart]:
    return [
        ball((0.48, 0.46, 0.48), (0, 0.2, 0), colour),
        cylinder((0.38, 0.08, 0.38), (0, 0.41, 0), colour),
        cylinder((0.33, 0.01, 0.33), (0, 0.452, 0), "#2e2018"),
    ]


def _leaf(root: Point, bearing: float, rise: float, size: tuple[float, float], colour: str) -> tuple[ItemPart, Point]:
    """A leaf that grows from `root`, and where its tip is."""
    turn, tilt = math.radians(bearing), math.radians(rise)
    way = (math.sin(turn) * math.cos(tilt), math.sin(tilt), math.cos(turn) * math.cos(tilt))
    middle, tip = (
        (root[0] + way[0] * far, root[1] + way[1] * far, root[2] + way[2] * far)
        for far in (size[1] / 2, size[1] * 0.85)
    )
    return ball((size[0], size[1], 0.012), middle, colour, turn=(90 - rise, bearing, 0)), tip


def fig() -> list[ItemPart]:
    chance, parts = random.Random(5), [*_pot("#e8dcc4"), cylinder((0.035, 1.4, 0.035), (0, 1.1, 0), "#5a4630")]
    for leaf in range(24):
        rise, size = chance.uniform(-15, 25) + leaf * 2.2, (0.21, chance.uniform(0.34, 0.44))
        parts.append(_leaf((0, 0.85 + leaf * 0.04, 0), leaf * 137.5, rise, size, chance.choice(_LEAVES))[0])
    return parts


def palm() -> list[ItemPart]:
    chance, parts = random.Random(8), _pot("#b8623f")
    for frond in range(13):
        rise, colour = 86 - frond * 1.8, chance.choice(_LEAVES)
        stem, tip = _leaf((0, 0.42, 0), frond * 137.5, rise, (0.025, 1.0 - frond * 0.045), colour)
        parts += [stem, _leaf(tip, frond * 137.5, rise - 14 - frond * 3, (0.17, 0.52), colour)[0]]
    return parts


def bookcase() -> list[ItemPart]:
    chance = random.Random(2)
    parts = [
        box((1.7, 2.2, 0.03), (0, 1.1, -0.15), DARK_WOOD),
        box((0.05, 2.2, 0.34), (0.825, 1.1, 0), WALNUT, mirror=True),
    ]
    parts.append(box((1.78, 0.06, 0.38), (0, 2.23, 0), WALNUT))
    for shelf in (0.1, 0.52, 0.94, 1.36, 1.78):
        parts.append(box((1.6, 0.04, 0.32), (0, shelf - 0.02, 0), WALNUT))
        x = -0.78
        while x < 0.68:
            thick, tall = chance.uniform(0.04, 0.09), chance.uniform(0.22, 0.33)
            parts.append(box((thick, tall, 0.2), (x + thick / 2, shelf + tall / 2, 0.02), chance.choice(_BINDINGS)))
            x += thick + (0.004 if chance.random() < 0.88 else 0.2)
    return parts


def plinth() -> list[ItemPart]:
    candles = ((0.34, 0.18, 0.3), (0.42, 0.05, 0.18), (-0.36, 0.14, 0.24), (-0.28, 0.3, 0.12))
    return [
        box((0.46, 0.1, 0.46), (0, 0.05, 0), "#55505e", round=0.015),
        cylinder((0.28, 0.82, 0.28), (0, 0.5, 0), "#6a6574"),
        *(ring((0.35, 0.06, 0.35), (0, y, 0), "#55505e") for y in (0.13, 0.87)),
        box((0.42, 0.06, 0.42), (0, 0.92, 0), "#55505e", round=0.015),
        box((0.34, 0.06, 0.34), (0, 0.972, 0), "#5a2a6b", round=0.024),
        *(part for x, z, height in candles for part in _candle((x, 0, z), height, "#b6ff9c")),
    ]


def speaker() -> list[ItemPart]:
    cones = ((0.3, 0.26), (0.16, 0.6))
    return [
        box((0.42, 0.76, 0.38), (0, 0.38, 0), IRON, round=0.02),
        *(ring((wide, 0.025, wide), (0, y, 0.19), "#77737c", turn=(90, 0, 0)) for wide, y in cones),
        *(ball((wide / 3, wide / 3, 0.05), (0, y, 0.19), "#55525a") for wide, y in cones),
    ]


def microphone() -> list[ItemPart]:
    return [
        cone((0.28, 0.05, 0.28), (0, 0.025, 0), IRON),
        cylinder((0.018, 1.36, 0.018), (0, 0.68, 0), "#b9b6bd"),
        box((0.06, 0.1, 0.06), (0, 1.41, -0.01), "#d8d6dc", round=0.024, turn=(-15, 0, 0)),
    ]


def sideboard() -> list[ItemPart]:
    return [
        box((1.6, 0.56, 0.38), (0, 0.48, 0), WALNUT, round=0.02),
        *(box((0.48, 0.46, 0.02), (x, 0.48, 0.19), OAK) for x in (-0.51, 0, 0.51)),
        *(ball((0.03,) * 3, (x, 0.6, 0.21), BRASS) for x in (-0.51, 0, 0.51)),
        *(cylinder((0.04, 0.22, 0.04), (0.7, 0.11, z), DARK_WOOD, mirror=True) for z in (-0.13, 0.13)),
        ball((0.17, 0.24, 0.17), (0.55, 0.87, 0), "#4d6f94"),
        cylinder((0.06, 0.12, 0.06), (0.55, 1.02, 0), "#4d6f94"),
        box((0.3, 0.05, 0.2), (-0.45, 0.785, 0), _BINDINGS[0], turn=(0, 10, 0)),
    ]


def pendant(drop: float) -> list[ItemPart]:
    """A globe on the origin, whose cord runs up by `drop`."""
    return [
        ball((0.22,) * 3, (0, 0, 0), LAMPLIGHT, glow=1),
        cone((0.16, 0.09, 0.16), (0, 0.125, 0), BRASS, glow=0.5),
        box((0.012, drop - 0.15, 0.012), (0, drop / 2 + 0.075, 0), IRON, glow=0.5),
    ]


def sconce() -> list[ItemPart]:
    """A wall light whose globe is on the origin, 14 cm from the wall."""
    return [
        ball((0.15,) * 3, (0, 0, 0), LAMPLIGHT, glow=1),
        box((0.025, 0.025, 0.14), (0, -0.1, -0.06), BRASS, glow=0.5),
        cylinder((0.07, 0.04, 0.07), (0, -0.085, 0), BRASS, glow=0.5),
        box((0.08, 0.24, 0.02), (0, -0.1, -0.13), BRASS),
    ]


def curtain(width: float, height: float, colour: str) -> list[ItemPart]:
    """Folds that hang from y = `height` to the origin."""
    folds = max(2, round(width / 0.13))
    return [
        cylinder(
            (width / folds * 1.25, height, 0.11),
            ((fold + 0.5) / folds * width - width / 2, height / 2, fold % 2 * 0.025),
            colour,
        )
        for fold in range(folds)
    ]


FURNITURE: dict[str, Callable[[], list[ItemPart]]] = {
    make.__name__: make
    for make in (
        *(counter, back_bar, sofa_arms, coffee_table, cafe_table, floor_lamp, fig, palm),
        *(bookcase, plinth, speaker, microphone, sideboard),
    )
}
