"""Still pictures of a Model in any pose, with no window and no World."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from altiverse import checks
from altiverse.engine.capture.floor import BACKDROP, add_floor
from altiverse.engine.capture.framing import frame_of, point_camera, yaw_of
from altiverse.engine.capture.key_light import KeyLight
from altiverse.engine.capture.offscreen import OVERSAMPLING, Canvas, host
from altiverse.engine.light.lighting import Lighting, beside_camera
from altiverse.engine.render.instancing import InstancedModel
from altiverse.errors import AltiverseError, unknown
from altiverse.models.model import Appearance, Model
from skeleton.core.humanoid import Doubles, Floats


class StillScene:
    """The scene and buffers for pictures of one size."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.canvas = Canvas((size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), BACKDROP)
        self.key = KeyLight(self.canvas.scene, Lighting(shadow_samples=10), 1024)
        self.floor = add_floor(self.canvas.scene, marks=False)

    def shoot(
        self, centre: Doubles, span: float, bearing: float, pitch: float, background: tuple[float, ...] | None
    ) -> Image.Image:
        """Light and draw whatever is in the canvas's scene. A `background` takes the place of the floor."""
        canvas = self.canvas
        point_camera(canvas.camera, centre, span, bearing, canvas.size[0] / canvas.size[1], pitch)
        self.key.aim(beside_camera(canvas.camera, canvas.scene), centre, span * 0.75, 0.004 + span * 0.006)
        canvas.paint(background or BACKDROP)
        self.floor.show() if background is None else self.floor.hide()
        self.key.active = True
        picture = canvas.snap(OVERSAMPLING, "RGBA" if background and len(background) == 4 else "RGB")
        self.key.active = False
        return picture

    def __del__(self) -> None:
        if hasattr(self, "key"):
            self.key.remove()
            self.canvas.remove()


@lru_cache(maxsize=4)
def _still(size: tuple[int, int], _window: Any) -> StillScene:
    return StillScene(size)


def still_scene(size: tuple[int, int]) -> StillScene:
    return _still(checks.size("size", size, 4096), host())


def render(
    model: Model,
    skinning: Floats | None = None,
    morphs: Mapping[Any, float] | None = None,
    appearance: Appearance | None = None,
    view: str | float = "front",
    framing: str = "body",
    size: tuple[int, int] = (300, 400),
    *,
    pitch: float = 4.0,
    zoom: float = 1.0,
    centre: Sequence[float] | None = None,
    background: tuple[float, ...] | None = None,
) -> Image.Image:
    """Draw `model` posed by `skinning`, (joints, 3, 4) in body space as `Rig.skinning` gives it; None is the T-pose.

    `morphs` are weights by name or index, added to the appearance's shapes. `view` is a name or degrees round
    toward the model's left. `centre`, in body space, overrules what the framing looks at. A `background` with an alpha
    gives an RGBA picture; any background leaves out the floor.
    """
    checks.instance("model", model, Model)
    look = model.appearance if appearance is None else checks.instance("appearance", appearance, Appearance)
    pitch, zoom = checks.number("pitch", pitch), checks.number("zoom", zoom, 0.01, 1000)
    background = None if background is None else checks.channels("background", background, 1)
    if not isinstance(morphs, Mapping | None):
        raise AltiverseError(f"morphs must map names to weights, not {morphs!r:.80}")
    palette = _palette(model, skinning)
    bone, middle, span = frame_of(model.rig, framing)
    if centre is not None:
        middle = np.array(checks.point("centre", centre))
    elif framing != "body":
        middle = palette[bone] @ np.append(middle, 1)
    to_world = np.array([-1, 1, 1]) * look.scale
    middle, span = middle * to_world, span * look.scale / zoom

    still = still_scene(size)
    instances = InstancedModel(model, still.canvas.scene)
    try:
        instances.dress(0, look)
        instances.begin(np.zeros(1, np.int32))[0] = palette * to_world[:, None]
        instances.show_morphs(_slots(model, look, morphs or {}))
        return still.shoot(middle, span, -yaw_of(view), pitch, background)
    finally:
        instances.remove()


def _palette(model: Model, skinning: Floats | None) -> Floats:
    palette = np.tile(np.eye(3, 4, dtype=np.float32), (model.joint_count, 1, 1))
    if skinning is not None:
        try:
            palette[: len(skinning)] = skinning
        except (TypeError, ValueError):
            raise AltiverseError(f"skinning must be an array of up to {model.joint_count} 3 × 4 matrices") from None
        # Joints that were not posed, such as hair's, go stiffly with what they hang from.
        for joint, parent in list(enumerate(model.joint_parents))[max(len(skinning), 1) :]:
            palette[joint] = palette[parent]
    return palette


def _slots(model: Model, appearance: Appearance, morphs: Mapping[Any, float]) -> Floats:
    weights = np.zeros(len(model.morph_names), np.float32)
    for morph, weight in (*appearance.shapes, *morphs.items()):
        if isinstance(morph, str) and morph not in model.morph_names:
            raise unknown("morph", morph, model.morph_names)
        weights[model.morph_names.index(morph) if isinstance(morph, str) else morph] += weight
    active = np.flatnonzero(weights)
    return np.column_stack([active, weights[active]]).astype(np.float32)[None]


def sheet(images: Sequence[Image.Image], labels: Sequence[str] = (), columns: int | None = None) -> Image.Image:
    """The pictures in a grid, row by row, each with its label in the corner."""
    images, labels = checks.several("images", images, Image.Image), checks.several("labels", labels, str)
    if not images:
        raise AltiverseError("a sheet needs at least one picture")
    columns = min(int(checks.number("columns", 0 if columns is None else columns, 0)) or len(images), len(images))
    width, height = max(image.width for image in images), max(image.height for image in images)
    backdrop = tuple(round(255 * value) for value in BACKDROP)
    grid = Image.new("RGB", (width * columns, height * -(-len(images) // columns)), backdrop)
    pen, font = ImageDraw.Draw(grid), ImageFont.load_default(max(11, min(16, width // 14)))
    for index, image in enumerate(images):
        x, y = index % columns * width, index // columns * height
        grid.paste(image, (x, y), image if image.mode == "RGBA" else None)
        if index < len(labels):
            pen.text((x + 6, y + 4), labels[index], fill=(30, 35, 50), font=font)
    return grid
