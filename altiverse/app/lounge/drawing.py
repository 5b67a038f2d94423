"""Shows the lounge on a Stage: its lights, its baked room and its looking glass."""

import contextlib
import math
from dataclasses import replace

import numpy as np

from altiverse.app.lounge import plan, room
from altiverse.app.lounge.plan import HALF_DEPTH as Z, HALF_WIDTH as X, HEIGHT
from altiverse.engine.capture.key_light import KeyLight
from altiverse.engine.capture.offscreen import is_software
from altiverse.engine.input.camera_collision import clear_of_boxes, clear_of_items
from altiverse.engine.light.lighting import Lamp, Lighting
from altiverse.engine.looking_glass import LookingGlass
from altiverse.engine.scenery import light_baking
from altiverse.engine.scenery.baked_scenery import BakedScenery
from altiverse.engine.scenery.light_baking import BakedSet
from altiverse.engine.stage import Stage
from altiverse.items.item import Item
from altiverse_kernels.cache import cache_folder
from altiverse_kernels.sources import fingerprint
from skeleton.core.humanoid import Doubles

TOWARD_KEY = np.array([-0.42, 0.78, -0.46]) / math.hypot(0.42, 0.78, 0.46)
_WARM = (1.0, 0.68, 0.36)
_CUBE = 0.4  # metres

# These four also light the avatars.
_LAMPS = (
    Lamp((-3.8, 2.2, 2.6), (0.55, 0.36, 0.17), 3.6),
    Lamp((3.5, 2.6, 2.0), (0.6, 0.36, 0.26), 3.6),
    Lamp((-4.9, 1.9, -0.3), (0.42, 0.32, 0.2), 3.4),
    Lamp((4.4, 0.9, -3.45), (0.1, 0.5, 0.14), 2.2),
)
_GLOBES = (*room.PENDANTS, *(position for position, _ in room.SCONCES), (1.62, 1.62, 3.9))
_BAKED_LAMPS = (
    *(Lamp(position, _WARM, 1.15) for position in _GLOBES),
    Lamp((-0.6, 2.6, -2.6), (0.5, 0.38, 0.24), 4.5),  # for the wall that the key never reaches
    Lamp((0, 2.0, Z + 0.3), (0.2, 0.16, 0.42), 3.0),  # the window
    Lamp((X - 0.7, 0.9, 0.7), (0.6, 0.25, 0.15), 1.2),  # the jukebox
    Lamp((-3.85, 2.65, Z - 0.3), (0.7, 0.12, 0.3), 1.3),  # the sign
)
LIGHTING = Lighting(
    key=(0.56, 0.47, 0.36),
    sky=(0.2, 0.195, 0.22),
    ground=(0.17, 0.125, 0.095),
    fill=(0.33, 0.29, 0.25),
    rim=(0.9, 0.75, 0.6),
    lamps=_LAMPS,
)


def draw_lounge(stage: Stage) -> tuple[KeyLight, LookingGlass]:
    """Show the room that `furnish` laid out, and return its key light and glass. Items are the Stage's to draw."""
    software = is_software()
    stage.lighting = replace(LIGHTING, shadow_samples=1 if software else 6)
    key = KeyLight(stage, stage.lighting, 1024 if software else 2048)
    stage.on_close.append(key.remove)
    key.aim(TOWARD_KEY, (-0.4, 0.8, 0), 6.9)
    scenery = BakedScenery(stage.lit, _baked())
    for position in _GLOBES:
        scenery.add_halo(position, (0.75, 0.5, 0.24), 0.42)
    scenery.add_halo((4.75, 1.12, -3.8), (0.1, 0.4, 0.12), 0.5)
    return key, LookingGlass(stage, plan.GLASS_CENTRE, plan.GLASS_SIZE, 90)


def _baked() -> BakedSet:
    """From the cache, where it lies under a hash of the code that makes it."""
    path = cache_folder() / "lounge" / f"{fingerprint(__name__)}.npz"
    if (baked := BakedSet.load(path)) is None:
        lighting = replace(LIGHTING, lamps=(*_LAMPS, *_BAKED_LAMPS), fill=(0.1, 0.08, 0.06))
        baked = light_baking.bake(room.surfaces(), list(room.solids()), lighting, TOWARD_KEY)
        for stale in path.parent.glob("*.npz"):
            with contextlib.suppress(OSError):
                stale.unlink()
        baked.save(path)
    return baked


class CameraRoom:
    """Keeps a PlayerController's camera out of the walls and the furniture, and on its own side of a shut door."""

    def __init__(self, door: Item, stage: Stage | None = None) -> None:
        self._door, self._stage = door, stage
        boxes = [
            *plan.walls(),
            ((-20, -1, -20), (20, 0.1, 20)),
            ((-20, HEIGHT - 0.2, -20), (20, HEIGHT + 1, 20)),
            ((-20, plan.HALL_HEIGHT, -20), (-X, HEIGHT, 20)),
            ((plan.STAGE_X, 0, plan.STAGE_Z), (X, plan.STAGE_TOP, Z)),
            ((-X, 0, Z - 0.3), (-2.2, 2.35, Z)),  # the shelves of the bar
            ((X - 0.34, 0, -2.15), (X, 2.26, -0.45)),  # and of the books
            ((plan.HALL_X, plan.DOOR_HEIGHT, -Z), (-X, HEIGHT, Z)),
            *_fixture_boxes(_baked()),
            ((plan.HALL_X, 0, -Z), (-X, HEIGHT, Z)),  # the door, which must come last
        ]
        self._low, self._high = np.array(boxes, np.float64).swapaxes(0, 1)

    def __call__(self, start: Doubles, direction: Doubles, distance: float) -> float:
        count = len(self._low) - bool(self._door.open)
        distance = clear_of_boxes(start, direction, distance, self._low[:count], self._high[:count])
        return distance if self._stage is None else clear_of_items(self._stage, start, direction, distance)


def _fixture_boxes(baked: BakedSet) -> Doubles:
    """(boxes, 2, 3): the low and high corners of the triangles in each small cube of the room."""
    corners = baked.positions[baked.triangles]
    _, cubes = np.unique(np.floor(corners.mean(axis=1) / _CUBE) @ (1, 1e3, 1e6), return_inverse=True)
    boxes = np.full((cubes.max() + 1, 2, 3), np.inf) * [[1], [-1]]
    np.minimum.at(boxes[:, 0], cubes, corners.min(axis=1))
    np.maximum.at(boxes[:, 1], cubes, corners.max(axis=1))
    return boxes
