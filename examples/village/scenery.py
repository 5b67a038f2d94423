"""The village: plain Entities with colliders. Nothing here knows of Altiverse."""

import itertools
import math
import random

from dusk import LIT, lamp
from ursina import Cone, Entity, Mesh, color, lerp, scene

PLASTER, TIMBER, PLANK, STONE, TILE = "#ead9b8", "#54392a", "#a87b50", "#9a9794", "#a8483a"
RIVER = 7  # the x of its middle
UPSTAIRS = 2.9


def ramp(low: float, high: float, value: float) -> float:
    share = min(max((value - low) / (high - low), 0), 1)
    return share * share * (3 - 2 * share)


def height(x: float, z: float) -> float:
    """A flat green, a river's valley, and hills all round."""
    hills = ramp(14, 30, math.hypot(x, z - 2)) * (4 + 1.5 * math.sin(x * 0.3) + 1.2 * math.cos(z * 0.37))
    across = abs(x - RIVER)
    return lerp(-2.3, hills, ramp(2, 6.5, across)) - 0.3 * (1 - ramp(0, 1.5, abs(x - RIVER - 1)))


def box(position: tuple, scale: tuple, paint: str, parent: Entity = scene, solid: bool = True, **more) -> Entity:
    """A box whose position is the middle of its base."""
    x, y, z = position
    return Entity(
        parent=parent, model="cube", position=(x, y + scale[1] / 2, z), scale=scale, color=color.hex(paint),
        shader=LIT, collider="box" if solid else None, **more,
    )  # fmt: skip


def glow(position: tuple, scale: tuple, parent: Entity = scene) -> None:
    Entity(parent=parent, model="cube", position=position, scale=scale, color=color.hex("#ffd27d"), unlit=True)


def terrain(dice: random.Random) -> None:
    lines = [-32, -28, -24, -21, -18, -16, *range(-14, 15), 16, 18, 21, 24, 28, 32]
    points, paints = [], []
    for z in lines:
        for x in lines:
            y = height(x, z)
            grass = lerp(color.hex("#557f48"), color.hex("#6f914f"), dice.random())
            trodden = max(1 - ramp(0.5, 2, abs(z)), 1 - ramp(3, 5, math.hypot(x + 5, z - 1)), ramp(-1.8, -2.3, y))
            points.append((x, y, z))
            paints.append(lerp(grass, color.hex("#b39a76"), trodden))
    n = len(lines)
    corners = [row * n + column for row in range(n - 1) for column in range(n - 1)]
    triangles = [three for i in corners for three in ((i, i + 1, i + n + 1), (i, i + n + 1, i + n))]
    Entity(model=Mesh(vertices=points, triangles=triangles, colors=paints), shader=LIT, collider="mesh")
    box((RIVER + 1, -2.5, 0), (3, 0.1, 64), "#5f9fd0", solid=False)  # ankle deep
    for side in (-31, 31):  # the edge of the world
        box((side, -3, 0), (1, 16, 64), STONE, visible=False)
        box((0, -3, side), (64, 16, 1), STONE, visible=False)


def roof(parent: Entity, y: float, width: float, depth: float) -> None:
    """A ridge along z, with gables."""
    rise, pitch = width / 2 * 0.7, math.degrees(math.atan(0.7))
    for side in (-1, 1):
        slope = (math.hypot(width / 2, rise) + 0.7, 0.16, depth + 0.9)
        box((side * (width / 4 + 0.25), y + rise / 2 - 0.15, 0), slope, TILE, parent, rotation_z=side * pitch)
        gable = Mesh(vertices=[(-width / 2, 0, 0), (width / 2, 0, 0), (0, rise, 0)])
        at = (0, y, side * depth / 2)
        Entity(parent=parent, model=gable, position=at, color=color.hex(PLASTER), shader=LIT, double_sided=True)
        box(at, (0.16, rise - 0.05, 0.1), TIMBER, parent, solid=False)
    box((width / 4, y, depth / 4), (0.6, rise + 0.4, 0.6), STONE, parent)


def frame(parent: Entity, y: float, width: float, depth: float, tall: float) -> None:
    """The timbers of one storey."""
    for side in (-1, 1):
        box((0, y + tall - 0.2, side * depth / 2), (width, 0.2, 0.28), TIMBER, parent, solid=False)
        box((side * width / 2, y + tall - 0.2, 0), (0.28, 0.2, depth), TIMBER, parent, solid=False)
        for end in (-1, 1):
            box((side * width / 2, y, end * depth / 2), (0.3, tall, 0.3), TIMBER, parent, solid=False)


def pane(parent: Entity, position: tuple, heading: float = 0) -> None:
    window = Entity(parent=parent, position=position, rotation_y=heading)
    box((0, -0.5, 0), (0.9, 1, 0.24), TIMBER, window, solid=False)
    for x in (-0.2, 0.2):
        glow((x, 0, 0), (0.32, 0.82, 0.26), window)


def inn(position: tuple) -> None:
    """Two storeys, with stairs along the back wall and a balcony in front."""
    house = Entity(position=position)
    box((0, -0.5, 0), (7.5, 0.62, 6.5), STONE, house)
    box((0, 0, 0), (6.9, 0.15, 5.9), PLANK, house)
    for y in (0, UPSTAIRS):
        box((0, y, 3), (7, UPSTAIRS, 0.2), PLASTER, house)
        box((0, y + 2.3, -3), (1.3, UPSTAIRS - 2.3, 0.2), PLASTER, house)  # over the door
        for side in (-1, 1):
            box((side * 3.5, y, 0), (0.2, UPSTAIRS, 6), PLASTER, house)
            box((side * 2.075, y, -3), (2.85, UPSTAIRS, 0.2), PLASTER, house)
            box((side * 0.7, y, -3), (0.14, UPSTAIRS - 0.2, 0.26), TIMBER, house, solid=False)
            pane(house, (side * 2.1, y + 1.6, -3))
            pane(house, (side * 3.5, y + 1.6, -0.5), 90)
        frame(house, y, 7, 6, UPSTAIRS)
    for step in range(1, 16):
        box((-2.2 + step * 0.28, 0.15, 2.3), (0.28, step * (UPSTAIRS - 0.15) / 16, 1.2), PLANK, house)
    box((2.77, UPSTAIRS - 0.15, 2.3), (1.26, 0.16, 1.2), PLANK, house)  # the landing
    box((0, UPSTAIRS - 0.15, -0.7), (6.8, 0.16, 4.8), PLANK, house)
    railing(house, (-3.3, UPSTAIRS, 1.65), (2, UPSTAIRS, 1.65))
    box((0, UPSTAIRS - 0.15, -3.85), (5, 0.16, 1.5), PLANK, house)  # the balcony
    railing(house, (-2.45, UPSTAIRS, -4.55), (2.45, UPSTAIRS, -4.55))
    for x in (-2.45, 2.45):
        railing(house, (x, UPSTAIRS, -4.55), (x, UPSTAIRS, -3.1))
        box((x, 0, -4.5), (0.16, UPSTAIRS - 0.15, 0.16), TIMBER, house)
    roof(house, 2 * UPSTAIRS, 7, 6)
    lamp((0, 2.3, 0), house)


def cottage(x: float, z: float, heading: float, paint: str) -> None:
    house = Entity(position=(x, height(x, z), z), rotation_y=heading)
    box((0, -2, 0), (4.2, 2.3, 4.7), STONE, house)
    box((0, 0.3, 0), (4, 2.4, 4.5), paint, house)
    box((-0.8, 0.3, -2.25), (0.95, 1.95, 0.1), TIMBER, house, solid=False)
    frame(house, 0.3, 4, 4.5, 2.4)
    for at, turn in (((0.9, 1.6, -2.2), 0), ((1.95, 1.6, 0), 90), ((-1.95, 1.6, 0), 90)):
        pane(house, at, turn)
    roof(house, 2.7, 4, 4.5)


def railing(parent: Entity, start: tuple, end: tuple) -> None:
    dx, dy, dz = (b - a for a, b in zip(start, end, strict=True))
    run = math.hypot(dx, dz)
    middle = (start[0] + dx / 2, start[1] + dy / 2 + 0.9, start[2] + dz / 2)
    tilt = (-math.degrees(math.atan2(dy, run)), math.degrees(math.atan2(dx, dz)), 0)
    box(middle, (0.09, 0.08, math.hypot(run, dy) + 0.06), TIMBER, parent, rotation=tilt)
    posts = math.ceil(run / 0.9)
    for post in range(posts + 1):
        at = tuple(a + (b - a) * post / posts for a, b in zip(start, end, strict=True))
        box(at, (0.07, 0.92, 0.07), TIMBER, parent, solid=False)


def bridge() -> None:
    arch = [(RIVER + x, 0.9 * (1 - (x / 6.4) ** 2)) for x in (i * 1.6 - 6.4 for i in range(9))]
    for i, ((x0, y0), (x1, y1)) in enumerate(itertools.pairwise(arch)):
        tilt = -math.degrees(math.atan2(y1 - y0, x1 - x0))
        size = (math.hypot(x1 - x0, y1 - y0) + 0.02, 0.2, 2.4)
        box(((x0 + x1) / 2, (y0 + y1) / 2 - 0.18, 0), size, (PLANK, "#9a6f47")[i % 2], rotation_z=tilt)
        for z in (-1.12, 1.12):
            railing(scene, (x0, y0, z), (x1, y1, z))
            if i in (2, 6):
                box((x0, -2.6, z), (0.35, 2.5 + y0, 0.35), STONE)
    for step in range(13):  # down the near bank
        box((1.9 + step * 0.3, -2.6, -4), (0.3, 2.6 - step * 0.175, 1.5), STONE)
    box((1, -0.5, -4), (1.5, 0.52, 1.5), STONE)


def stall(position: tuple) -> None:
    shop = Entity(position=position)
    box((0, 0, 0), (2.2, 0.85, 0.5), PLANK, shop)
    for x in (-1.15, 1.15):
        box((x, 0, -0.2), (0.09, 2.3, 0.09), TIMBER, shop)
        box((x, 0, 1.5), (0.09, 2.7, 0.09), TIMBER, shop)
    for stripe in range(7):
        paint = ("#c9463d", "#f3e7cf")[stripe % 2]
        box(((stripe - 3) * 0.37, 2.48, 0.6), (0.37, 0.04, 2.2), paint, shop, rotation_x=-13)
    for apple in range(8):
        at = (-0.9 + apple % 4 * 0.11, 0.9, apple // 4 * 0.11 - 0.1)
        Entity(parent=shop, model="icosphere", position=at, scale=0.1, color=color.hex("#d8442e"), shader=LIT)
    box((-1.7, 0, 0.2), (0.6, 0.55, 0.6), PLANK, shop, rotation_y=20)


def lamp_post(x: float, z: float) -> None:
    y = height(x, z)
    box((x, y, z), (0.11, 2.5, 0.11), TIMBER)
    glow((x, y + 2.63, z), (0.2, 0.27, 0.2))
    box((x, y + 2.76, z), (0.3, 0.06, 0.3), TIMBER, solid=False)
    lamp((x, y + 2.6, z))


def woods(dice: random.Random) -> None:
    crowns = Entity()
    for _ in range(90):
        angle, far, size = dice.uniform(0, math.tau), dice.uniform(18, 29), dice.uniform(0.8, 1.4)
        x, z = far * math.cos(angle), far * math.sin(angle) + 1
        if abs(x - RIVER) > 5 and abs(z) > 2:
            y, green = height(x, z), color.hex(dice.choice(["#2f5d46", "#3c6e47", "#28513f"]))
            box((x, y - 0.5, z), (0.3, 3.4, 0.3), TIMBER)
            for tier in range(3):
                wide, at = (3 - 0.7 * tier) * size, (x, y + 1.6 + (0.5 + tier) * size, z)
                Entity(parent=crowns, model=Cone(7), position=at, scale=(wide, 2 * size, wide), color=green)
    crowns.combine()
    crowns.shader = LIT


def build() -> None:
    dice = random.Random(3)
    terrain(dice)
    inn((-8, 0, 8))
    cottage(-14, -4, -110, "#d9c3a0")
    cottage(17, 6, 40, "#c7d0c0")
    cottage(-2.5, 14, 10, "#e3c4ad")
    bridge()
    stall((-2.2, 0, 3.2))
    lamp_post(0.2, 1.7)
    lamp_post(-7.6, -1.6)
    lamp_post(14, -1.7)
    woods(dice)
