"""Draws any number of avatars of one model, with one instanced draw for each primitive.

All that differs between them lies in one float texture with a row for each: three texels a joint, its own tint
and opacity, its look's tints, every morph's weight, and the rosters. Row i of a part's roster names the i-th avatar who
wears it.
"""

from typing import Any

import numpy as np
from panda3d.core import ColorWriteAttrib, DepthTestAttrib, TransparencyAttrib

from altiverse.engine.render import gpu, shaders
from altiverse.engine.render.meshes import Meshes, meshes_of
from altiverse.engine.render.passes import SHADOW_CAMERAS
from altiverse.models.model import Appearance, Model
from skeleton.core.humanoid import Floats, Ints

MORPH_SLOTS = 48  # the most morphs that one avatar shows at once
MOST_DRAWN = 16_384  # the height of the tallest texture that desktop cards take
_FIRST_ORDER, _ORDERS_A_LAYER = -10_000, 1000  # in the fixed bin
FROM_OUTSIDE = ("auto", "both", "thirdPersonOnly")


def spread_morphs(slots: Floats, morphs: int) -> Floats:
    """Every morph's weight, and one more where unused slots land.

    `slots` is (rows, any, 2): pairs of a morph's index and its weight, ended by a weight of 0 if fewer.
    """
    weights, used = np.zeros((len(slots), morphs + 1), np.float32), np.logical_and.accumulate(slots[..., 1] != 0, 1)
    starts = np.arange(0, weights.size, morphs + 1)[:, None]
    weights.put(starts + np.where(used, slots[..., 0], morphs).astype(np.intp), slots[..., 1])
    return weights


class Outfits:
    """How each row looks, for the crowds of one model at one level."""

    def __init__(self, meshes: Meshes) -> None:
        self._names = meshes.parts
        self.tints = np.ones((0, meshes.tint_count, 4), np.float32)
        self.parts = np.zeros((0, len(meshes.parts)), np.bool_)
        self.revision = 0

    def dress(self, row: int, appearance: Appearance) -> None:
        if (missing := row + 1 - len(self.parts)) > 0:
            missing = max(missing, len(self.parts))
            self.tints = np.pad(self.tints, ((0, missing), (0, 0), (0, 0)))
            self.parts = np.pad(self.parts, ((0, missing), (0, 0)))
        tints = appearance.tints[: self.tints.shape[1]]
        self.tints[row] = 1
        self.tints[row, : len(tints), :3] = np.reshape(tints, (-1, 3))
        self.parts[row] = [part is None or part in appearance.parts for part in self._names]
        self.revision += 1


class InstancedModel:
    """Each frame: `begin`, fill in the palettes that it returns, then `show_morphs` or `show_weights`.

    What is blended in a `layer` is drawn over the layers below it. `faded` is for avatars that are translucent all
    over. Only primitives whose first-person flag is among `seen` are drawn.
    """

    def __init__(
        self,
        model: Model,
        parent: Any,
        level: int = 0,
        layer: int = 0,
        outfits: Outfits | None = None,
        faded: bool = False,
        seen: tuple[str, ...] = FROM_OUTSIDE,
    ) -> None:
        self.model = model
        self.node = parent.attach_new_node("crowd")
        self.count = 0
        self._meshes = meshes_of(model, level)
        self._pieces = [(roster, node.copy_to(self.node)) for roster, flag, node in self._meshes.pieces if flag in seen]
        self._order(_FIRST_ORDER + layer * _ORDERS_A_LAYER, faded)
        sizes = (
            model.joint_count * 3 + 1,
            self._meshes.tint_count,
            len(model.morph_names) // 4 + 1,  # with room for one more weight, where unused slots land
            -(-len(self._meshes.parts) // 4),
        )
        self._tints, self._weights, self._rosters, self._width = map(int, np.cumsum(sizes))
        self.node.set_shader_input("crowd_columns", (self._tints, self._weights, self._rosters))
        self.outfits = outfits or Outfits(self._meshes)
        self._dressed = -1  # the outfits' revision at the last roll call
        self._drawn: Ints | None = None
        self._wearers = [-1] * len(self._meshes.parts)  # how many each roster lists
        self._resize(1)
        self.begin(np.zeros(0, np.int32))

    def dress(self, row: int, appearance: Appearance) -> None:
        """Say how the avatar that `begin` will know as `row` looks."""
        self.outfits.dress(row, appearance)

    def begin(self, rows: Ints, colours: Floats | float = 1.0) -> Floats:
        """Draw these dressed rows, with tints and opacities in `colours`. Returns (rows, joints, 3, 4) to fill in."""
        self.count = count = len(rows)
        if count > self._texture.y_size or 0 < count * 4 < self._texture.y_size:
            self._resize(1 << (count - 1).bit_length())
        self._cells = gpu.cells(self._texture)
        if self._drawn is None or self._dressed != self.outfits.revision or not np.array_equal(rows, self._drawn):
            self._call_roll(rows)
        self._cells[:count, self._tints - 1] = colours
        return self._cells[:count, : self._tints - 1].reshape(count, self.model.joint_count, 3, 4)

    def show_morphs(self, slots: Floats) -> None:
        self.show_weights(spread_morphs(slots, len(self.model.morph_names)))

    def show_weights(self, weights: Floats) -> None:
        """As `spread_morphs` gives them."""
        first = self._weights * 4
        self._cells.reshape(-1, self._width * 4)[: self.count, first : first + weights.shape[1]] = weights

    def light_by_key_only(self) -> None:
        for _, node in self._pieces:
            node.set_shader(shaders.key_only(node.get_shader()))

    def remove(self) -> None:
        self.node.remove_node()

    def _order(self, first: int, faded: bool) -> None:
        """If faded, depth is drawn first, so that only the outermost surface shows, and not the teeth in the cheek."""
        for order, (roster, node) in enumerate(list(self._pieces)):
            blended = node.get_transparency() == TransparencyAttrib.M_alpha
            if not (blended or faded):
                continue
            if not blended:
                depth = node.copy_to(self.node)
                depth.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
                depth.set_bin("fixed", first)
                depth.hide(SHADOW_CAMERAS)
                self._pieces.append((roster, depth))
            node.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
            node.set_transparency(TransparencyAttrib.M_alpha)
            node.set_bin("fixed", first + 1 + blended * min(order + 1, _ORDERS_A_LAYER - 2))

    def _resize(self, capacity: int) -> None:
        self._texture = gpu.table(capacity, self._width)
        self.node.set_shader_inputs(crowd=self._texture, crowd_texel=(1 / self._width, 1 / capacity))
        self._drawn = None

    def _call_roll(self, rows: Ints) -> None:
        self._drawn, self._dressed = rows.copy(), self.outfits.revision
        self._cells[: len(rows), self._tints : self._weights] = self.outfits.tints.take(rows, axis=0)
        rosters = self._cells[:, self._rosters :].reshape(len(self._cells), -1)
        worn = np.ascontiguousarray(self.outfits.parts.take(rows, axis=0).T)
        counts, before = np.count_nonzero(worn, axis=1).tolist(), self._wearers
        self._wearers = counts
        for roster, count in enumerate(counts):
            if count:
                rosters[:count, roster] = worn[roster].nonzero()[0]
        for roster, node in self._pieces:
            if counts[roster] != before[roster]:
                node.set_instance_count(counts[roster])
                node.show() if counts[roster] else node.hide()
