"""Draws a World's avatars into a scene: a InstancedModel for each model, holding only those whom a camera may see."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import BitMask32

from altiverse.engine.render.bone_frames import Drawable
from altiverse.engine.render.camera_view import CameraView
from altiverse.engine.render.instancing import FROM_OUTSIDE, MORPH_SLOTS, MOST_DRAWN, InstancedModel
from altiverse.engine.render.materials import CLOCK
from altiverse.engine.render.meshes import LEVELS
from altiverse.engine.render.passes import OTHER_CAMERAS, SHADOW_CAMERAS
from altiverse.models.model import Appearance, Model
from skeleton.core.humanoid import BONE_COUNT, HEAD, JAW, NECK, Doubles, Flags, Floats, Ints

LEVEL_PIXELS = np.array([130.0, 32.0])  # avatars drawn less tall than these go down to each coarser level
PROMINENT_PIXELS = 45.0
_LAYERS = 8  # of avatars that can be seen through. Where two faded ones of a layer overlap, only the nearer shows
# The cameras that a crowd is drawn for. The last two are the player's too, looking out of the avatar's own eyes.
_EVERYONE, _OTHERS, _PLAYER, _HEADLESS, _OWN = range(5)
_HIDDEN_FROM = (BitMask32.all_off(), ~OTHER_CAMERAS, OTHER_CAMERAS, OTHER_CAMERAS, OTHER_CAMERAS)
_SEEN: dict[int, tuple[str, ...]] = {_HEADLESS: ("auto",), _OWN: ("both", "firstPersonOnly")}


class _Key(NamedTuple):
    model: int
    level: int
    audience: int = _EVERYONE
    layer: int = 0
    faded: int = 0


def _shrink_head(model: Model, palette: Floats) -> None:
    """To a point at the root of the neck, with its hair, which leaves no hole in the collar."""
    joints = list(range(NECK, JAW + 1))
    for joint, parent in enumerate(model.springs.parents.tolist() if model.springs else (), BONE_COUNT):
        if parent in joints:
            joints.append(joint)
    root = palette[NECK] @ np.append(model.rig.rest[NECK], 1)
    palette[joints] = np.column_stack([palette[NECK, :, :3] * 1e-4, root])  # at 0 its normals would be lost


class AvatarRenderer:
    """With a `detail`, avatars are drawn coarsely when small: 2 keeps the finer meshes to twice the distance.

    In the `players_view`, first-person heads are hidden and whoever is in the way fades. `opaque` shows the unseen.
    `key_only` draws them more cheaply, in a scene with no shadows, lamps, fog or lights of the game's.
    """

    def __init__(
        self,
        world: Drawable,
        parent: Any,
        detail: float | None = None,
        players_view: bool = False,
        opaque: bool = False,
        key_only: bool = False,
    ) -> None:
        self._key_only = key_only
        self.world, self.detail, self.players_view, self.opaque = world, detail, players_view, opaque
        self.node = parent.attach_new_node("avatars")
        self.drawn: Ints = np.zeros(0, np.int32)  # the rows of the last `draw`
        self.prominent = self.drawn  # those of them who are large enough for a skipped pose to show
        self._crowds: dict[_Key, InstancedModel] = {}
        self._statures = np.zeros(0)  # by model, as are the next two
        self._blended = self._annotated = np.zeros(0, np.bool_)
        self._dressed: dict[int, tuple[int, Appearance]] = {}
        self._revision = -1
        self._slots = np.zeros((0, MORPH_SLOTS, 2), np.float32)

    def heights(self, rows: Ints) -> Doubles:
        """How tall each stands, in metres."""
        self._follow_store()
        places = self.world.store.places.arrays
        heights: Doubles = self._statures[places.model[rows]] * places.scale[rows]
        return heights

    def draw(
        self,
        rows: Ints | None = None,
        sights: Sequence[CameraView] = (),
        shadow: Doubles | None = None,
        eye: Doubles | None = None,
    ) -> None:
        """Pose `rows` (None is everyone) on the card. With `sights`, only those whom one of them sees.

        `shadow` is the direction in which shadows fall, so that someone just out of sight still casts one.
        Avatars that can be seen through are put in order as seen from `eye`, or else from the first of the sights.
        """
        self._follow_store()
        store = self.world.store
        CLOCK[0] = store.clock.now % 3600  # so that 32 bits stay fine enough
        rows = store.avatar_rows if rows is None else rows
        if not self.opaque:
            rows = rows[store.display.arrays.colour[rows, 3] > 0]
        levels, self.prominent = np.zeros(len(rows), np.intp), rows
        if sights:
            seen, pixels = self._cull(rows, sights, None if self.node.is_hidden(SHADOW_CAMERAS) else shadow)
            rows, self.prominent = rows[seen], rows[pixels > PROMINENT_PIXELS]
            levels = np.digitize(pixels[seen] * self.detail, LEVEL_PIXELS) if self.detail else levels[seen]
        self.drawn = rows

        copies, audiences, colours = self._copies(rows)
        rows, levels, faded = rows[copies], levels[copies], colours[:, 3] < 1
        models, layers = store.places.arrays.model[rows], np.zeros(len(rows), np.int32)
        order = np.arange(len(rows))
        if (clear := faded | self._blended[models]).any():
            eye = sights[0].eye if eye is None and sights else eye
            offsets = store.places.arrays.position[rows] - (0 if eye is None else eye)
            order = np.argsort(-np.linalg.norm(offsets, axis=1) * clear, kind="stable")
            # Each layer costs draws, so the small are only sorted among those of their own model.
            dealt = order[(faded | (clear & (levels == 0)))[order]]
            layers[dealt] = 1 + np.arange(len(dealt)) * min(_LAYERS, len(dealt)) // max(len(dealt), 1)
        shape = (max(len(store.models), 1), LEVELS, len(_HIDDEN_FROM), _LAYERS + 1, 2)
        codes = np.ravel_multi_index((models, levels, audiences, layers, faded), shape)[order]
        idle = {key for key, crowd in self._crowds.items() if crowd.count}
        for code in np.flatnonzero(np.bincount(codes)):
            key, members = _Key(*map(int, np.unravel_index(code, shape))), order[codes == code][:MOST_DRAWN]
            idle.discard(key)
            self._pose(key, rows[members], colours[members])
        for key in idle:
            self._crowds[key].begin(rows[:0])

    def remove(self) -> None:
        self.node.remove_node()

    def _copies(self, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """Whoever looks different to the player's camera is drawn twice. Returns indices, audiences and colours."""
        display = self.world.store.display.arrays
        copies, audiences = np.arange(len(rows), dtype=np.int32), np.full(len(rows), _EVERYONE, np.int32)
        colours = display.colour[rows]
        if self.opaque:
            colours[:, 3] = 1
        veils = np.maximum(display.veil[rows], display.intruding[rows])
        if not self.players_view or not (special := display.first_person[rows] | (veils > 0)).any():
            return copies, audiences, colours
        audiences[special] = _OTHERS
        twice = copies[special & (veils < 1)]
        inside = display.first_person[rows[twice]]
        thrice = twice[inside & self._annotated[self.world.store.places.arrays.model[rows[twice]]]]
        more = np.append(np.where(inside, _HEADLESS, _PLAYER), np.full(len(thrice), _OWN)).astype(np.int32)
        twice = np.append(twice, thrice)
        veiled = colours[twice]
        veiled[:, 3] *= 1 - veils[twice]
        return (
            np.append(copies, twice),
            np.append(audiences, more),
            np.vstack([colours, veiled]),
        )

    def _pose(self, key: _Key, rows: Ints, colours: Floats) -> None:
        body = self.world.body
        if key not in self._crowds:
            usual = self._crowds[_Key(key.model, key.level)]
            self._crowds[key] = InstancedModel(
                usual.model,
                self.node,
                key.level,
                key.layer,
                usual.outfits,
                bool(key.faded),
                _SEEN.get(key.audience, FROM_OUTSIDE),
            )
            self._crowds[key].node.hide(_HIDDEN_FROM[key.audience])
        crowd = self._crowds[key]
        palettes = crowd.begin(rows, colours)
        body.poser.write_palettes(rows, crowd.model, palettes)
        if key.audience == _HEADLESS:
            for palette in palettes:
                _shrink_head(crowd.model, palette)
        if crowd.model.morph_names:
            if len(self._slots) < len(rows):
                self._slots = np.zeros((2 * len(rows), MORPH_SLOTS, 2), np.float32)
            body.head.write_morphs(rows, crowd.model, slots := self._slots[: len(rows)])
            crowd.show_morphs(slots)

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
        worn = [model.primitives for model in store.models]
        self._blended = np.array([any(each.material.alpha == "blend" for each in own) for own in worn], np.bool_)
        self._annotated = np.array([any(each.seen in _SEEN[_OWN] for each in own) for own in worn], np.bool_)
        models = store.places.arrays.model[store.avatar_rows].tolist()
        levels = range(LEVELS if self.detail else 1)
        wanted = set(itertools.starmap(_Key, itertools.product(set(models), levels)))
        for key in [key for key in self._crowds if _Key(key.model, key.level) not in wanted]:
            self._crowds.pop(key).remove()
        for key in sorted(wanted - self._crowds.keys()):
            self._crowds[key] = InstancedModel(store.models[key.model], self.node, key.level)
            if self._key_only:
                self._crowds[key].light_by_key_only()
        for row, index in zip(store.avatar_rows.tolist(), models, strict=True):
            if self._dressed.get(row) != (outfit := (index, store.appearances[row])):
                self._dressed[row] = outfit
                for level in levels:
                    self._crowds[_Key(index, level)].dress(row, outfit[1])
        self._dressed = {row: outfit for row, outfit in self._dressed.items() if row in store.appearances}
