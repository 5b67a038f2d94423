"""Shows the lounge on a Stage: its shell, its lights, its fixtures and its looking glass."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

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
from altiverse.app.lounge.plan import HALF_DEPTH as Z
from altiverse.app.lounge.plan import HALF_WIDTH as X
from altiverse.app.lounge.plan import HEIGHT
from altiverse.engine import shapes
from altiverse.engine.baking import Surface
from altiverse.engine.glass import LookingGlass
from altiverse.engine.lighting import KeyLight, Lamp, Lighting
from altiverse.engine.offscreen import is_software
from altiverse.engine.picking import entry_distances
from altiverse.engine.scenery import Scenery
from altiverse.engine.stage import Stage
from altiverse.events import Point
from altiverse.items.item import Item
from altiverse.library.items import Part
from skeleton.humanoid import Doubles

TOWARD_KEY = np.array([-0.3, 0.8, -0.52]) / math.hypot(0.3, 0.8, 0.52)
_WARM = (1.0, 0.68, 0.36)
_HALL_X = -X - plan.WALL  # where the hall begins
_STAGE_TOP = 2 * plan.STEP_RISE
_PENDANTS = ((-4.9, 2.3, 2.75), (-3.85, 2.3, 2.75), (-2.8, 2.3, 2.75), (-2.9, 2.4, -3.5), (2.9, 2.55, -0.3))
_SCONCES = (
    *(((-X + 0.14, 1.95, z), 90) for z in (-1.35, 0.75)),
    *(((x, 2.0, -Z + 0.14), 0) for x in (-1.7, 0.5)),
    ((X - 0.14, 2.15, 0.7), 270),
    ((_HALL_X - plan.HALL_DEPTH + 0.14, 2.0, plan.DOOR_Z), 90),
)
# Where each poster hangs, which way it faces, and its size.
_POSTERS = (
    ((-2.55, 1.85, -Z), 0, (0.5, 0.68)),
    ((-3.3, 1.95, -Z), 0, (0.5, 0.68)),
    ((2.5, 1.9, -Z), 0, (0.7, 0.9)),
    ((-X, 1.95, 1.75), 90, (0.6, 0.8)),
    ((X, 1.95, 1.6), 270, (0.5, 0.68)),
)
_CAMERA_BERTH = 0.17  # metres, a little more than from the camera to the corners of its near plane

# These four also light the avatars. The rest are only baked.
_LAMPS = (
    Lamp((-3.8, 2.2, 2.6), (0.55, 0.36, 0.17), 3.6),
    Lamp((3.5, 2.6, 2.0), (0.6, 0.36, 0.26), 3.6),
    Lamp((-4.9, 1.9, -0.3), (0.42, 0.32, 0.2), 3.4),
    Lamp((4.4, 0.9, -3.45), (0.1, 0.5, 0.14), 2.2),
)
LIGHTING = Lighting(
    key=(0.56, 0.47, 0.36),
    sky=(0.2, 0.195, 0.22),
    ground=(0.17, 0.125, 0.095),
    fill=(0.25, 0.22, 0.19),
    rim=(0.9, 0.75, 0.6),
    lamps=_LAMPS,
)


def draw_lounge(stage: Stage) -> None:
    """Show the room that `furnish` laid out. Its items are the Stage's to draw."""
    software = is_software()
    stage.lighting = replace(LIGHTING, shadow_samples=1 if software else 6)
    KeyLight(stage, stage.lighting, 1024 if software else 2048).aim(TOWARD_KEY, (-0.4, 0.8, 0), 6.9)
    glows = [*_PENDANTS, *(position for position, _ in _SCONCES), (1.62, 1.62, 3.9)]
    baked_only = [
        *(Lamp(position, _WARM, 1.15) for position in glows),
        Lamp((0, 2.0, Z + 0.3), (0.2, 0.16, 0.42), 3.0),
        Lamp((X - 0.7, 0.9, 0.7), (0.6, 0.25, 0.15), 1.2),
        Lamp((-3.85, 2.65, Z - 0.3), (0.7, 0.12, 0.3), 1.3),
    ]
    lighting = replace(LIGHTING, lamps=(*_LAMPS, *baked_only), fill=(0.1, 0.08, 0.06))
    scenery = Scenery(stage.lit, list(_surfaces()), list(_solids()), lighting, TOWARD_KEY)
    for position in glows:
        scenery.add_halo(position, (0.75, 0.5, 0.24), 0.42)
    scenery.add_halo((4.75, 1.12, -3.8), (0.1, 0.4, 0.12), 0.5)
    LookingGlass(stage, plan.GLASS_CENTRE, plan.GLASS_SIZE, 90)


class CameraRoom:
    """Keeps a PlayerController's camera out of the walls, floor and ceiling, and on its own side of a shut door."""

    def __init__(self, door: Item) -> None:
        self._door = door
        boxes = [
            *plan.walls(),
            ((-20, -1, -20), (20, 0.1, 20)),
            ((-20, HEIGHT - 0.2, -20), (20, HEIGHT + 1, 20)),
            ((-20, plan.HALL_HEIGHT, -20), (-X, HEIGHT, 20)),
            ((plan.STAGE_X, 0, plan.STAGE_Z), (X, _STAGE_TOP, Z)),
            ((-X, 0, Z - 0.3), (-2.2, 2.35, Z)),  # the shelves of the bar
            ((X - 0.34, 0, -2.15), (X, 2.26, -0.45)),  # and of the books
            ((_HALL_X, plan.DOOR_HEIGHT, -Z), (-X, HEIGHT, Z)),
            ((_HALL_X, 0, -Z), (-X, HEIGHT, Z)),  # the door, which must come last
        ]
        self._low, self._high = np.array(boxes, np.float64).swapaxes(0, 1)

    def __call__(self, start: Doubles, direction: Doubles, distance: float) -> float:
        count = len(self._low) - bool(self._door.open)
        low, high = self._low[:count], self._high[:count]
        # Someone pressed against a wall leaves less than the usual berth, and the camera makes do with that.
        gaps = np.maximum(low - start, start - high).max(axis=1, keepdims=True)
        berth = np.minimum(_CAMERA_BERTH, gaps - 0.01)
        return min(distance, float(entry_distances(start, direction, low - berth, high + berth).min()))


def _upright(centre: Point, heading: float, size: tuple[float, float]) -> tuple[Point, Point, Point]:
    """The corner and edges of an upright rectangle that faces `heading`."""
    x, z = -math.cos(math.radians(heading)) * size[0], math.sin(math.radians(heading)) * size[0]
    return (centre[0] - x / 2, centre[1] + size[1] / 2, centre[2] - z / 2), (x, 0, z), (0, -size[1], 0)


def _wall(x: float, z: float, heading: float, width: float, height: float, *holes: paint.Area) -> Surface:
    return Surface(*_upright((x, height / 2, z), heading, (width, height)), paint.wall(width, height), holes)


def _surfaces() -> Iterator[Surface]:
    """The nearest first, since they are drawn in this order."""
    for seed, ((x, y, z), heading, size) in enumerate(_POSTERS):
        out = (x + 0.035 * math.sin(math.radians(heading)), y, z + 0.035 * math.cos(math.radians(heading)))
        yield Surface(*_upright(out, heading, size), paint.print_of(seed, *size), enclosed=False)
    yield Surface(*_upright((-3.85, 2.68, Z - 0.05), 180, (1.8, 0.45)), paint.neon("Altiverse", 96), lit=False)
    wide, deep = X - plan.STAGE_X, Z - plan.STAGE_Z
    boards = paint.boards(wide, deep, "#8a5a3a")
    yield Surface((plan.STAGE_X, _STAGE_TOP, Z), (wide, 0, 0), (0, 0, -deep), boards, enclosed=False)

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
    far = _HALL_X - deep
    yield Surface((far, 0, z + wide / 2), (-X - far, 0, 0), (0, 0, -wide), paint.boards(-X - far, wide))
    yield Surface((far, high, z - wide / 2), (deep, 0, 0), (0, 0, wide), paint.plaster(deep, wide))
    yield _wall(_HALL_X, z, 270, wide, high, doorway(wide / 2, high))
    yield _wall(far, z, 90, wide, high)
    yield _wall(far + deep / 2, z + wide / 2, 180, deep, high)
    yield _wall(far + deep / 2, z - wide / 2, 0, deep, high)
    yield Surface(*_upright((0, 2.5, Z + 3), 180, (26, 9)), paint.dusk(26, 9, 5.6), lit=False)


def _placed(parts: Iterable[Part], at: Point = (0, 0, 0), heading: float = 0) -> Iterator[shapes.Mesh]:
    """A mesh for each convex part, since each casts a baked shadow of its own."""
    for part in parts:
        for mesh in shapes.solids(part, longest_edge=0.6):
            yield mesh.moved(at, (0, heading, 0))


def _solids() -> Iterator[shapes.Mesh]:
    for kind, x, z, heading in plan.FIXTURES:
        yield from _placed(FURNITURE[kind](), (x, plan.ground(x, z), z), heading)
    for position in _PENDANTS:
        yield from _placed(pendant(HEIGHT - position[1]), position)
    for position, heading in _SCONCES:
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


def _frame(wide: float, tall: float, bar: float, deep: float, colour: str) -> list[Part]:
    """Round an opening on the origin: its sides, its top and then its bottom."""
    ends = (box((wide + 2 * bar, bar, deep), (0, side * (tall + bar) / 2, 0), colour, round=0.012) for side in (1, -1))
    return [box((bar, tall + 0.02, deep), ((wide + bar) / 2, 0, 0), colour, round=0.012, mirror=True), *ends]


def _window() -> Iterator[shapes.Mesh]:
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


def _stage() -> Iterator[shapes.Mesh]:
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
    tall = HEIGHT - _STAGE_TOP
    yield from _placed(curtain(X - plan.STAGE_X, tall, "#a02f3a"), ((X + plan.STAGE_X) / 2, _STAGE_TOP, Z - 0.06), 180)
    yield from _placed(curtain(Z - plan.STAGE_Z, tall, "#a02f3a"), (X - 0.06, _STAGE_TOP, (Z + plan.STAGE_Z) / 2), 270)
