"""The lounge's shell and fixtures, as surfaces and shapes for the light to be baked into."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from altiverse.app.lounge import paint, plan
from altiverse.app.lounge.furniture import (
    BRASS,
    CREAM,
    DARK_WOOD,
    FURNITURE,
    IRON,
    OAK,
    WALNUT,
    ball,
    box,
    curtain,
    cylinder,
    pendant,
    sconce,
)
from altiverse.app.lounge.plan import HALF_DEPTH as Z, HALF_WIDTH as X, HALL_X, HEIGHT, STAGE_TOP
from altiverse.engine.render import shapes
from altiverse.engine.scenery.light_baking import Surface
from altiverse.events import Point
from altiverse.library.schema.items import ItemPart

PENDANTS = ((-4.9, 2.25, 2.75), (-2.45, 2.25, 2.75), (-2.9, 2.4, -3.5), (2.9, 2.7, -0.3))
SCONCES = (
    *(((-X + 0.14, 1.95, z), 90) for z in (-1.35, 0.75)),
    *(((x, 2.0, -Z + 0.14), 0) for x in (-1.7, 0.5)),
    ((X - 0.14, 2.15, 0.7), 270),
    ((HALL_X - plan.HALL_DEPTH + 0.14, 2.0, plan.DOOR_Z), 90),
)
# Where each poster hangs, which way it faces, and its size.
_POSTERS = (
    ((-2.55, 1.85, -Z), 0, (0.5, 0.68)),
    ((-3.3, 1.95, -Z), 0, (0.5, 0.68)),
    ((2.5, 1.9, -Z), 0, (0.7, 0.9)),
    ((-X, 1.95, 1.75), 90, (0.6, 0.8)),
    ((X, 1.95, 1.6), 270, (0.5, 0.68)),
)


def _upright(centre: Point, heading: float, size: tuple[float, float]) -> tuple[Point, Point, Point]:
    """The corner and edges of an upright rectangle that faces `heading`."""
    x, z = -math.cos(math.radians(heading)) * size[0], math.sin(math.radians(heading)) * size[0]
    return (centre[0] - x / 2, centre[1] + size[1] / 2, centre[2] - z / 2), (x, 0, z), (0, -size[1], 0)


def _wall(x: float, z: float, heading: float, width: float, height: float, *holes: paint.Area) -> Surface:
    return Surface(*_upright((x, height / 2, z), heading, (width, height)), paint.wall(width, height), holes)


def surfaces() -> Iterator[Surface]:
    """The nearest first, since they are drawn in this order."""
    for seed, ((x, y, z), heading, size) in enumerate(_POSTERS):
        out = (x + 0.035 * math.sin(math.radians(heading)), y, z + 0.035 * math.cos(math.radians(heading)))
        yield Surface(*_upright(out, heading, size), paint.print_of(seed, *size), enclosed=False)
    yield Surface(*_upright((-3.85, 2.68, Z - 0.05), 180, (1.8, 0.45)), paint.neon("Altiverse", 96), lit=False)
    wide, deep = X - plan.STAGE_X, Z - plan.STAGE_Z
    boards = paint.boards(wide, deep, "#8a5a3a")
    yield Surface((plan.STAGE_X, STAGE_TOP, Z), (wide, 0, 0), (0, 0, -deep), boards, enclosed=False)

    floor = paint.boards(2 * X, 2 * Z)
    floor.paste(paint.rug(4.2, 3.4), (round((X - 2.1) * paint.FLOOR_TEXELS), round(0.85 * paint.FLOOR_TEXELS)))
    circle = paint.warning_circle(0.7)
    floor.paste(circle, (round((X + 4.05) * paint.FLOOR_TEXELS), round((Z + 3.1) * paint.FLOOR_TEXELS)), circle)
    yield Surface((-X, 0, Z), (2 * X, 0, 0), (0, 0, -2 * Z), floor)
    yield Surface((-X, HEIGHT, -Z), (2 * X, 0, 0), (0, 0, 2 * Z), paint.plaster(2 * X, 2 * Z))

    def doorway(middle: float, height: float) -> paint.Area:
        return middle - plan.DOOR_WIDTH / 2, height - plan.DOOR_HEIGHT, middle + plan.DOOR_WIDTH / 2, height

    left, bottom, right, top = plan.WINDOW
    yield _wall(0, Z, 180, 2 * X, HEIGHT, (X + left, HEIGHT - top, X + right, HEIGHT - bottom))
    yield _wall(-X, 0, 90, 2 * Z, HEIGHT, doorway(Z + plan.DOOR_Z, HEIGHT))
    yield _wall(X, 0, 270, 2 * Z, HEIGHT)
    yield _wall(0, -Z, 0, 2 * X, HEIGHT)

    deep, wide, high, z = plan.HALL_DEPTH, plan.HALL_WIDTH, plan.HALL_HEIGHT, plan.DOOR_Z
    far = HALL_X - deep
    yield Surface((far, 0, z + wide / 2), (-X - far, 0, 0), (0, 0, -wide), paint.boards(-X - far, wide))
    yield Surface((far, high, z - wide / 2), (deep, 0, 0), (0, 0, wide), paint.plaster(deep, wide))
    yield _wall(HALL_X, z, 270, wide, high, doorway(wide / 2, high))
    yield _wall(far, z, 90, wide, high)
    yield _wall(far + deep / 2, z + wide / 2, 180, deep, high)
    yield _wall(far + deep / 2, z - wide / 2, 0, deep, high)
    yield Surface(*_upright((0, 2.5, Z + 3), 180, (26, 9)), paint.dusk(26, 9, 5.6), lit=False)


def _placed(parts: Iterable[ItemPart], at: Point = (0, 0, 0), heading: float = 0) -> Iterator[shapes.ShapeMesh]:
    """A mesh for each convex part, since each casts a baked shadow of its own."""
    for part in parts:
        for mesh in shapes.solids(part, longest_edge=0.8, coarse=part.glow < 1 or part.size[0] < 0.1):
            yield mesh.moved(at, (0, heading, 0))


def solids() -> Iterator[shapes.ShapeMesh]:
    for kind, x, z, heading in plan.FIXTURES:
        yield from _placed(FURNITURE[kind](), (x, plan.ground(x, z), z), heading)
    for position in PENDANTS:
        yield from _placed(pendant(HEIGHT - position[1]), position)
    for position, heading in SCONCES:
        yield from _placed(sconce(), position, heading)
    for position, heading, (wide, tall) in _POSTERS:
        yield from _placed([box((wide + 0.06, tall + 0.06, 0.06), (0, 0, 0), DARK_WOOD)], position, heading)
    yield from _placed(box((2 * X, 0.18, 0.16), (0, HEIGHT - 0.09, z), WALNUT) for z in (-3, -1, 1, 3))
    yield from _placed([box((1.9, 0.55, 0.04), (0, 0, 0), IRON, glow=0.5)], (-3.85, 2.68, Z - 0.02))
    yield from _placed(_frame(*plan.GLASS_SIZE, 0.09, 0.09, BRASS), (-X + 0.03, *plan.GLASS_CENTRE[1:]), 90)
    door_frame = _frame(plan.DOOR_WIDTH - 0.02, plan.DOOR_HEIGHT - 0.02, 0.1, plan.WALL + 0.05, CREAM)[:-1]
    yield from _placed(door_frame, (-X - plan.WALL / 2, plan.DOOR_HEIGHT / 2, plan.DOOR_Z), 90)
    yield from _window()
    yield from _stage()


def _frame(wide: float, tall: float, bar: float, deep: float, colour: str) -> list[ItemPart]:
    """Round an opening on the origin: its sides, its top and then its bottom."""
    ends = (box((wide + 2 * bar, bar, deep), (0, side * (tall + bar) / 2, 0), colour, round=0.012) for side in (1, -1))
    return [box((bar, tall + 0.02, deep), ((wide + bar) / 2, 0, 0), colour, round=0.012, mirror=True), *ends]


def _window() -> Iterator[shapes.ShapeMesh]:
    left, bottom, right, top = plan.WINDOW
    wide, tall = right - left, top - bottom
    parts = [
        *_frame(wide - 0.04, tall - 0.04, 0.1, 0.16, CREAM),
        box((0.045, tall, 0.05), (wide / 6, 0, -0.03), CREAM, mirror=True),
        box((wide, 0.04, 0.045), (0, tall / 4, -0.03), CREAM),
        box((wide + 0.3, 0.05, 0.24), (0, -tall / 2 - 0.03, 0.04), CREAM),
        cylinder((0.03, wide + 1.0, 0.03), (0, tall / 2 + 0.2, 0.14), BRASS, turn=(0, 0, 90)),
        ball((0.08,) * 3, (wide / 2 + 0.5, tall / 2 + 0.2, 0.14), BRASS, mirror=True),
    ]
    yield from _placed(parts, (0, (bottom + top) / 2, Z), 180)
    for x in (left - 0.18, right + 0.18):
        yield from _placed(curtain(0.52, top + 0.12, "#d39a3a"), (x, 0.06, Z - 0.13), 180)


def _stage() -> Iterator[shapes.ShapeMesh]:
    parts = []
    for step, (x, z) in enumerate(
        ((plan.STAGE_X - plan.STEP_RUN, plan.STAGE_Z - plan.STEP_RUN), (plan.STAGE_X, plan.STAGE_Z))
    ):
        top, middle = (step + 1) * plan.STEP_RISE - 0.004, ((X + x) / 2, (Z + z) / 2)
        parts += [
            box((X - x - 0.04, 0.13, Z - z - 0.04), (middle[0], top - 0.095, middle[1]), DARK_WOOD),
            box((X - x, 0.03, Z - z), (middle[0], top - 0.015, middle[1]), OAK),
            box((X - x - 0.02, 0.014, Z - z - 0.02), (middle[0], top - 0.04, middle[1]), "#ffc878", glow=1),
        ]
    # A string of bulbs, in two swags.
    for along in np.linspace(0, 2, 19).tolist():
        sag = 2.95 - 0.3 * math.sin(along % 1 * math.pi)
        for at in ((plan.STAGE_X + along * 1.3, sag, Z - 0.2), (X - 0.2, sag, plan.STAGE_Z + along * 1.05)):
            parts.append(ball((0.055,) * 3, at, "#ffe9b0", glow=1))
    yield from _placed(parts)
    tall = HEIGHT - STAGE_TOP
    yield from _placed(curtain(X - plan.STAGE_X, tall, "#a02f3a"), ((X + plan.STAGE_X) / 2, STAGE_TOP, Z - 0.06), 180)
    yield from _placed(curtain(Z - plan.STAGE_Z, tall, "#a02f3a"), (X - 0.06, STAGE_TOP, (Z + plan.STAGE_Z) / 2), 270)
