"""Draws a World's avatars into a scene: a Crowd for each model, holding only those whom a camera may see."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from altiverse.engine.crowd import MORPH_SLOTS, MOST_DRAWN, Crowd
from altiverse.engine.sight import Sight
from altiverse.engine.sockets import Bodies
from skeleton.humanoid import HEAD, Doubles, Flags, Ints

FACE_PIXELS = 12.0  # a head that is drawn smaller than this keeps a still face


class Troupe:
    def __init__(self, world: Bodies, parent: Any) -> None:
        self.world = world
        self.node = parent.attach_new_node("avatars")
        self.drawn: Ints = np.zeros(0, np.int32)  # the rows of the last `draw`
        self._crowds: dict[int, Crowd] = {}
        self._statures = np.zeros(0)  # by model
        self._revision = -1
        self._slots = np.zeros((0, MORPH_SLOTS, 2), np.float32)

    def heights(self, rows: Ints) -> Doubles:
        """How tall each stands, in metres."""
        self._follow_cast()
        places = self.world.cast.places.arrays
        heights: Doubles = self._statures[places.model[rows]] * places.scale[rows]
        return heights

    def draw(self, rows: Ints | None = None, sights: Sequence[Sight] = (), shadow: Doubles | None = None) -> None:
        """Pose `rows` (None is everyone) on the card. With `sights`, only those whom one of them sees.

        `shadow` is the direction in which shadows fall, so that someone just out of sight still casts one.
        """
        self._follow_cast()
        cast, body = self.world.cast, self.world.body
        rows = cast.avatar_rows if rows is None else rows
        detailed = np.ones(len(rows), np.bool_)
        if sights:
            seen, detailed = self._cull(rows, sights, shadow)
            rows, detailed = rows[seen], detailed[seen]
        self.drawn = rows
        if len(self._slots) < len(rows):
            self._slots = np.zeros((2 * len(rows), MORPH_SLOTS, 2), np.float32)
        models = cast.places.arrays.model[rows]
        for index, crowd in self._crowds.items():
            chosen = np.flatnonzero(models == index)[:MOST_DRAWN]
            wearers, slots = rows[chosen], self._slots[: len(chosen)]
            palettes = crowd.begin(wearers, detailed[chosen])
            if len(wearers):
                body.poser.write_palettes(wearers, crowd.model, palettes)
            if len(wearers) and crowd.model.morph_names:
                body.head.write_morphs(wearers, crowd.model, slots)
                crowd.show_morphs(slots)

    def remove(self) -> None:
        self.node.remove_node()

    def _cull(self, rows: Ints, sights: Sequence[Sight], shadow: Doubles | None) -> tuple[Flags, Flags]:
        heights = self.heights(rows)
        centres = self.world.cast.places.arrays.position[rows]
        centres[:, 1] += heights / 2
        seen, detailed = np.zeros(len(rows), np.bool_), np.zeros(len(rows), np.bool_)
        for sight in sights:
            # The ball is roomy enough for someone who lies down or reaches out.
            in_view = sight.sees(centres, heights)
            detailed |= in_view & (sight.pixels(centres, heights / 7) > FACE_PIXELS)
            seen |= in_view
            if shadow is not None:
                seen |= sight.sees(centres + shadow * heights[:, None], heights)
        return seen, detailed

    def _follow_cast(self) -> None:
        cast = self.world.cast
        if cast.revision == self._revision:
            return
        self._revision = cast.revision
        self._statures = np.array([model.rig.bulk[HEAD, 1, 1] for model in cast.models], np.float64)
        models = cast.places.arrays.model[cast.avatar_rows].tolist()
        for index in self._crowds.keys() - set(models):
            self._crowds.pop(index).remove()
        for index in set(models) - self._crowds.keys():
            self._crowds[index] = Crowd(cast.models[index], self.node)
        for row, index in zip(cast.avatar_rows.tolist(), models, strict=True):
            self._crowds[index].dress(row, cast.appearances[row])
