"""The lounge as data: its walls, floor, furniture and items, and the places that scripts can name.

The middle of the room is the origin. The window is toward +z, with the bar to its left and the stage to its right.
"""

import random
from typing import NamedTuple

from altiverse import checks
from altiverse.events import Point
from altiverse.items.item import Item
from altiverse.mind.navigation.obstacles import Obstacles
from altiverse.world import World

HALF_WIDTH, HALF_DEPTH, HEIGHT = 5.5, 4.5, 3.3
STAGE_X, STAGE_Z = 2.7, 2.2  # the stage fills the corner beyond these
STEP_RISE, STEP_RUN = 0.16, 0.34
STAGE_TOP = 2 * STEP_RISE
DOOR_Z, DOOR_WIDTH, DOOR_HEIGHT = -2.7, 0.96, 2.1  # in the left wall
HALL_DEPTH, HALL_WIDTH, HALL_HEIGHT = 2.2, 2.0, 2.7  # beyond the door
WALL = 0.14
HALL_X = -HALF_WIDTH - WALL  # where the hall begins
WINDOW = (-1.3, 1.0, 1.3, 2.75)  # left, bottom, right and top
GLASS_CENTRE, GLASS_SIZE = (-HALF_WIDTH + 0.05, 1.2, -0.3), (1.3, 2.1)


class Place(NamedTuple):
    position: Point
    heading: float = 0.0


class Fixture(NamedTuple):
    """Furniture that is no item. Its front faces `heading`."""

    kind: str
    x: float
    z: float
    heading: float = 0.0


class Bounds(NamedTuple):
    low: Point
    high: Point


PLACES = {
    "entrance": Place((-0.3, 0, -0.9), 0),
    "centre": Place((0, 0, 0), 0),
    "door": Place((-4.6, 0, DOOR_Z), 270),
    "hall": Place((-6.7, 0, DOOR_Z), 90),
    "mirror": Place((-4.0, 0, -0.3), 270),
    "bar": Place((-2.3, 0, 2.0), 330),
    "behind_bar": Place((-3.45, 0, 3.5), 160),
    "window": Place((-1.45, 0, 2.9), 20),
    "sofa": Place((0, 0, 2.95), 180),
    "stage": Place((3.7, STAGE_TOP, 3.1), 215),
    "jukebox": Place((4.3, 0, 0.7), 90),
    "books": Place((4.3, 0, -0.6), 110),
    "painting": Place((-0.6, 0, -3.0), 180),
    "skull": Place((4.1, 0, -3.2), 135),
}

# A width and a depth, or a radius.
FOOTPRINTS: dict[str, tuple[float, ...]] = {
    "counter": (3.3, 0.66),
    "back_bar": (3.3, 0.44),
    "sofa_arms": (2.36, 0.7),
    "coffee_table": (0.44,),
    "cafe_table": (0.38,),
    "floor_lamp": (0.18,),
    "fig": (0.26,),
    "palm": (0.26,),
    "bookcase": (1.7, 0.36),
    "plinth": (0.26,),
    "speaker": (0.42, 0.38),
    "microphone": (0.08,),
    "sideboard": (1.6, 0.4),
}
FIXTURES = (
    Fixture("counter", -3.85, 2.75, 180),
    Fixture("back_bar", -3.85, 4.28, 180),
    Fixture("sofa_arms", 0, 3.85, 180),
    Fixture("coffee_table", 0, 2.0),
    Fixture("floor_lamp", 1.62, 3.9),
    Fixture("fig", -1.7, 3.95),
    Fixture("palm", -5.0, 1.05),
    Fixture("fig", -5.0, -4.0, 70),
    Fixture("palm", 1.4, -4.0, 40),
    Fixture("cafe_table", -2.9, -3.5),
    Fixture("cafe_table", 2.9, -0.3),
    Fixture("bookcase", 5.32, -1.3, 270),
    Fixture("plinth", 4.75, -3.8, 315),
    Fixture("speaker", 5.05, 2.65, 240),
    Fixture("microphone", 4.3, 2.75, 200),
    Fixture("sideboard", -0.6, -4.3),
)
# By id, so that clients who meet in the lounge share them.
ITEMS: dict[str, tuple[str, Point, float]] = {
    "skull": ("cursed_skull", (4.75, 1.0, -3.8), 315),
    "potion": ("love_potion", (-2.35, 1.08, 2.6), 180),
    "painting": ("gloomy_painting", (-0.6, 1.25, -4.46), 0),
    "jukebox": ("jukebox", (5.18, 0, 0.7), 270),
    "door": ("door", (-HALF_WIDTH - WALL / 2, 0, DOOR_Z), 90),
    "cup": ("cup", (0.1, 0.42, 1.78), 100),
    "bar_cup": ("cup", (-4.3, 1.08, 2.58), 240),
    "table_cup": ("cup", (2.75, 0.74, -0.45), 200),
    "stool_1": ("stool", (-5.2, 0, 2.0), 180),
    "stool_2": ("stool", (-4.12, 0, 2.0), 180),
    "stool_3": ("stool", (-3.04, 0, 2.0), 180),
    "sofa_1": ("sofa_seat", (-0.66, 0, 3.85), 180),
    "sofa_2": ("sofa_seat", (0, 0, 3.85), 180),
    "sofa_3": ("sofa_seat", (0.66, 0, 3.85), 180),
    "armchair": ("armchair", (1.55, 0, 2.3), 235),
    "chair_1": ("chair", (-3.7, 0, -3.75), 20),
    "chair_2": ("chair", (-2.1, 0, -3.75), 340),
    "chair_3": ("chair", (2.15, 0, -0.6), 10),
    "chair_4": ("chair", (3.55, 0, -0.8), 20),
}


def entrance(shared: bool = False) -> Place:
    """Where a player starts. In a shared lounge it varies, so that two who arrive together stand apart."""
    (x, y, z), heading = PLACES["entrance"]
    across, along = (random.uniform(-1.2, 1.2), random.uniform(-0.4, 0.6)) if shared else (0, 0)
    return Place((x + across, y, z + along), heading)


def ground(x: float, z: float) -> float:
    """Two steps run round the stage's open sides."""
    inside = min(x - STAGE_X, z - STAGE_Z)
    return STAGE_TOP if inside >= 0 else STEP_RISE if inside >= -STEP_RUN else 0.0


def walls() -> list[Bounds]:
    """The room's and the hall's, each thick enough that no runner passes through in one step."""
    x, z, hall = HALF_WIDTH, HALF_DEPTH, HALL_X - HALL_DEPTH
    spans = (
        (hall - 1, z, x + 1, z + 1),
        (hall - 1, -z - 1, x + 1, -z),
        (x, -z, x + 1, z),
        (-x - WALL, DOOR_Z + DOOR_WIDTH / 2, -x, z),
        (-x - WALL, -z, -x, DOOR_Z - DOOR_WIDTH / 2),
        (hall, DOOR_Z + HALL_WIDTH / 2, -x - WALL, z),
        (hall, -z, -x - WALL, DOOR_Z - HALL_WIDTH / 2),
        (hall - 1, -z, hall, z),
    )
    return [Bounds((left, 0, near), (right, HEIGHT, far)) for left, near, right, far in spans]


def obstruct(obstacles: Obstacles) -> None:
    """Add the walls, and the furniture that is no item."""
    for (left, _, near), (right, _, far) in walls():
        obstacles.add_box(((left + right) / 2, (near + far) / 2), (right - left, far - near))
    for kind, x, z, heading in FIXTURES:
        if len(footprint := FOOTPRINTS[kind]) == 1:
            obstacles.add_circle((x, z), footprint[0])
        else:
            obstacles.add_box((x, z), footprint, heading)


def is_lounge(world: World) -> bool:
    """Scenery is neither replicated nor recorded, so the lounge is known by its door."""
    return "lounge/door" in world.roster.handles


def furnish(world: World) -> dict[str, Item]:
    """Give `world` the lounge's floor, obstacles and items. Returns the items by their names in `ITEMS`."""
    checks.instance("world", world, World).ground = ground
    obstruct(world.obstacles)
    return {
        name: world.add_item(kind, position, f"lounge/{name}", heading)
        for name, (kind, position, heading) in ITEMS.items()
    }
