"""Draws a World's avatars into a scene: a InstancedModel for each model, holding only those whom a camera may see."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from altiverse.engine.light.lighting import SHADOW_CAMERAS
from altiverse.engine.render.bone_frames import Drawable
from altiverse.engine.render.camera_view import CameraView
from altiverse.engine.render.instancing import MORPH_SLOTS, MOST_DRAWN, InstancedModel
from altiverse.engine.render.meshes import LEVELS
from altiverse.models.model import Appearance
from skeleton.core.humanoid import HEAD, Doubles, Flags, Ints

LEVEL_PIXELS = np.array([130.0, 32.0])  # avatars drawn less tall than these go down to each coarser level
PROMINENT_PIXELS = 45.0


class AvatarRenderer:
    """With a `detail`, avatars are drawn coarsely when small: 2 keeps the finer meshes to twice the distance."""

    def __init__(self, world: Drawable, parent: Any, detail: float | None = None) -> None:
        self.world, self.detail = world, detail
        self.node = parent.attach_new_node("avatars")
        self.drawn: Ints = np.zeros(0, np.int32)  # the rows of the last `draw`
        self.prominent = self.drawn  # those of them who are large enough for a skipped pose to show
        self._crowds: dict[tuple[int, int], InstancedModel] = {}  # by model and level
        self._statures = np.zeros(0)  # by model
        self._dressed: dict[int, tuple[int, Appearance]] = {}
        self._revision = -1
        self._slots = np.zeros((0, MORPH_SLOTS, 2), np.float32)

    def heights(self, rows: Ints) -> Doubles:
        """How tall each stands, in metres."""
        self._follow_store()
        places = self.world.store.places.arrays
        heights: Doubles = self._statures[places.model[rows]] * places.scale[rows]
        return heights

    def draw(self, rows: Ints | None = None, sights: Sequence[CameraView] = (), shadow: Doubles | None = None) -> None:
        """Pose `rows` (None is everyone) on the card. With `sights`, only those whom one of them sees.

        `shadow` is the direction in which shadows fall, so that someone just out of sight still casts one.
        """
        self._follow_store()
        store, body = self.world.store, self.world.body
        rows = store.avatar_rows if rows is None else rows
        levels, self.prominent = np.zeros(len(rows), np.intp), rows
        if sights:
            seen, pixels = self._cull(rows, sights, None if self.node.is_hidden(SHADOW_CAMERAS) else shadow)
            rows, self.prominent = rows[seen], rows[pixels > PROMINENT_PIXELS]
            levels = np.digitize(pixels[seen] * self.detail, LEVEL_PIXELS) if self.detail else levels[seen]
        self.drawn = rows
        if len(self._slots) < len(rows):
            self._slots = np.zeros((2 * len(rows), MORPH_SLOTS, 2), np.float32)
        models = store.places.arrays.model[rows]
        for (index, level), crowd in self._crowds.items():
            wearers = rows[(models == index) & (levels == level)][:MOST_DRAWN]
            if not len(wearers) and not crowd.count:
                continue
            palettes, slots = crowd.begin(wearers), self._slots[: len(wearers)]
            if len(wearers):
                body.poser.write_palettes(wearers, crowd.model, palettes)
            if len(wearers) and crowd.model.morph_names:
                body.head.write_morphs(wearers, crowd.model, slots)
                crowd.show_morphs(slots)

    def remove(self) -> None:
        self.node.remove_node()

    def _cull(self, rows: Ints, sights: Sequence[CameraView], shadow: Doubles | None) -> tuple[Flags, Doubles]:
        """Who must be drawn, and how tall each is in the picture where it is largest."""
        heights = self.heights(rows)
        centres = self.world.store.places.arrays.position[rows]
        centres[:, 1] += heights / 2
        seen, pixels = np.zeros(len(rows), np.bool_), np.zeros(len(rows))
        for sight in sights:
            # The ball is roomy enough for someone who lies down or reaches out.
            in_view = sight.sees(centres, heights * 0.85)
            pixels = np.maximum(pixels, in_view * sight.pixels(centres, heights))
            seen |= in_view
            if shadow is not None:
                seen |= sight.sees(centres + shadow * heights[:, None], heights * 0.85)
        return seen, pixels

    def _follow_store(self) -> None:
        store = self.world.store
        if store.revision == self._revision:
            return
        self._revision = store.revision
        self._statures = np.array([model.rig.bulk[HEAD, 1, 1] for model in store.models], np.float64)
        models = store.places.arrays.model[store.avatar_rows].tolist()
        levels = range(LEVELS if self.detail else 1)
        wanted = set(itertools.product(set(models), levels))
        for key in self._crowds.keys() - wanted:
            self._crowds.pop(key).remove()
        for index, level in sorted(wanted - self._crowds.keys()):
            self._crowds[index, level] = InstancedModel(store.models[index], self.node, level)
        for row, index in zip(store.avatar_rows.tolist(), models, strict=True):
            if self._dressed.get(row) != (outfit := (index, store.appearances[row])):
                self._dressed[row] = outfit
                for level in levels:
                    self._crowds[index, level].dress(row, outfit[1])
        self._dressed = {row: outfit for row, outfit in self._dressed.items() if row in store.appearances}
