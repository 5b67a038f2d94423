"""Draws a World's avatars into a scene: a InstancedModel for each model, holding only those whom a camera may see."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from panda3d.core import BitMask32

from altiverse.engine.render.bone_frames import Drawable
from altiverse.engine.render.camera_view import CameraView
from altiverse.engine.render.instancing import FROM_OUTSIDE, MORPH_SLOTS, MOST_DRAWN, InstancedModel, spread_morphs
from altiverse.engine.render.materials import CLOCK
from altiverse.engine.render.meshes import LEVELS
from altiverse.engine.render.passes import OTHER_CAMERAS, SHADOW_CAMERAS
from altiverse.models.model import Appearance, Model
from skeleton.core.humanoid import BONE_COUNT, HEAD, JAW, NECK, Doubles, Floats, Ints

LEVEL_PIXELS = (130.0, 32.0)  # avatars drawn less tall than these go down to each coarser level
# Those drawn less tall than each of these are posed less often. A limb then jumps two pixels or so at the most.
_PERIOD_PIXELS, _PERIODS = (45.0, 22.0, 11.0), np.array([1, 4, 8, 16], np.int32)
_BESIDE = 2.0  # metres out of the picture within which someone may be touching one who is in it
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


class Sighting(NamedTuple):
    """Whom some cameras see."""

    rows: Ints
    levels: Ints
    about: Ints  # the rows of those in the picture or just beside it
    periods: Ints  # and how many frames each of them may keep a pose


class OtherView(Protocol):
    """One that depends on the main camera's, as a looking glass's does, and draws its own avatars."""

    def look(self, sight: CameraView) -> Sighting | None: ...
    def draw(self) -> None: ...


def _smaller_than(pixels: Doubles, limits: Iterable[float]) -> Ints:
    """How many of the limits each is under."""
    counts = np.zeros(len(pixels), np.int32)
    for limit in limits:
        counts += pixels < limit
    return counts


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
        self._crowds: dict[_Key, InstancedModel] = {}
        self._statures = np.zeros(0)  # by model, as are the next two
        self._blended = self._annotated = np.zeros(0, np.bool_)
        self._dressed: dict[int, tuple[int, Appearance]] = {}
        self._revision = -1
        self._weights: dict[int, Floats] = {}  # by model: each row's morphs
        self._weighed = np.zeros(0, np.int64)  # the frame of the pose that each row's belong to

    def heights(self, rows: Ints) -> Doubles:
        """How tall each stands, in metres."""
        self._follow_store()
        places = self.world.store.places.arrays
        heights: Doubles = self._statures.take(places.model.take(rows)) * places.scale.take(rows)
        return heights

    def look(self, sights: Sequence[CameraView], shadow: Doubles | None = None) -> Sighting:
        """`shadow` is the direction in which shadows fall, so that someone just out of sight still casts one."""
        store = self.world.store
        rows = self._shown(store.avatar_rows)
        heights, centres = self.heights(rows), store.places.arrays.position.take(rows, axis=0)
        centres[:, 1] += heights / 2
        radii = heights * 0.85  # roomy enough for someone who lies down or reaches out
        shadow = None if self.node.is_hidden(SHADOW_CAMERAS) else shadow
        seen, about = np.zeros((2, len(rows)), np.bool_)
        pixels, near = np.zeros((2, len(rows)))  # how tall each is where it is largest, and would be if it were seen
        for sight in sights:
            inside, tall = sight.depths_inside(centres) + radii, sight.pixels(centres, heights)
            in_view, beside = inside > 0, inside > -_BESIDE
            seen |= in_view
            if shadow is not None:
                seen |= (shading := sight.sees(centres + shadow * heights[:, None], radii))
                beside |= shading
            about |= beside
            pixels, near = np.maximum(pixels, in_view * tall), np.maximum(near, beside * tall)
        periods = _PERIODS[np.maximum(_smaller_than(near[about], _PERIOD_PIXELS), ~seen[about])]
        levels = _smaller_than(pixels[seen] * (self.detail or 0), LEVEL_PIXELS if self.detail else ())
        return Sighting(rows[seen], levels, rows[about], periods)

    def draw(self, rows: Ints | Sighting | None = None, eye: Doubles | None = None) -> None:
        """Pose `rows` (None is everyone) on the card. Those that can be seen through go in order, as from `eye`."""
        self._follow_store()
        store = self.world.store
        CLOCK[0] = store.clock.now % 3600  # so that 32 bits stay fine enough
        if isinstance(rows, Sighting):
            levels, rows = rows.levels, rows.rows
        else:
            rows = self._shown(store.avatar_rows if rows is None else rows)
            levels = np.zeros(len(rows), np.int32)
        self.drawn = rows

        copies, audiences, colours = self._copies(rows)
        rows, levels, faded = rows[copies], levels[copies], colours[:, 3] < 1
        models, layers = store.places.arrays.model[rows], np.zeros(len(rows), np.int32)
        order = np.arange(len(rows))
        if (clear := faded | self._blended[models]).any():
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

    def _shown(self, rows: Ints) -> Ints:
        return rows if self.opaque else rows[(self.world.store.display.arrays.colour[:, 3] > 0).take(rows)]

    def _copies(self, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """Whoever looks different to the player's camera is drawn twice. Returns indices, audiences and colours."""
        display = self.world.store.display.arrays
        copies, audiences = np.arange(len(rows), dtype=np.int32), np.full(len(rows), _EVERYONE, np.int32)
        colours = display.colour.take(rows, axis=0)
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
            crowd.show_weights(self._morph_weights(key.model, rows))

    def _morph_weights(self, index: int, rows: Ints) -> Floats:
        """They change only with a pose, so they are kept for those who take turns at that."""
        store, body = self.world.store, self.world.body
        model = store.models[index]
        if index not in self._weights:
            self._weights[index] = np.zeros((store.capacity, len(model.morph_names) + 1), np.float32)
        posed = body.update_lod.posed_in(rows)
        stale = rows[(posed == body.update_lod.frame) | (posed != self._weighed[rows])]
        self._weighed[rows] = posed
        body.head.write_morphs(stale, model, slots := np.zeros((len(stale), MORPH_SLOTS, 2), np.float32))
        self._weights[index][stale] = spread_morphs(slots, len(model.morph_names))
        return self._weights[index].take(rows, axis=0)

    def _follow_store(self) -> None:
        store = self.world.store
        if store.revision == self._revision:
            return
        self._revision = store.revision
        self._weights, self._weighed = {}, np.full(store.capacity, -1)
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
