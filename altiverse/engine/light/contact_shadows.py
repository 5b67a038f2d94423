"""The soft shade where feet meet the floor. Without it avatars seem to hover, with or without a light's shadows."""

from typing import Any

import numpy as np
from panda3d.core import GeomNode, OmniBoundingVolume, TransparencyAttrib

from altiverse.engine.render import gpu, shaders
from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.engine.render.instancing import MOST_DRAWN
from altiverse.engine.render.passes import SHADOW_CAMERAS
from skeleton.core.humanoid import FOOT

_RADIUS = 0.27  # of an avatar's height
_LIFT = 0.012  # metres above the floor, to stay clear of it in the depth buffer


class ContactShade:
    def __init__(self, renderer: AvatarRenderer) -> None:
        self._renderer = renderer
        holder = GeomNode("contact shade")
        holder.add_geom(gpu.mesh([0, 1, 2, 0, 2, 3], vertex=np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])))
        holder.set_bounds(OmniBoundingVolume())
        holder.set_final(True)
        self._node = renderer.node.attach_new_node(holder)
        self._node.set_shader(shaders.program(("fog.glsl", "contact.vert"), ("contact.frag",)))
        self._node.set_transparency(TransparencyAttrib.M_alpha)
        self._node.set_bin("fixed", -20_000)
        self._node.set_depth_write(False)
        self._node.hide(SHADOW_CAMERAS)
        self._node.hide()
        self._patches: Any = None

    def draw(self) -> None:
        """Under those whom the renderer has just drawn. It shrinks away as they leave the floor."""
        rows, store = self._renderer.drawn[:MOST_DRAWN], self._renderer.world.store
        if not len(rows):
            self._node.hide()
            return
        if self._patches is None or len(rows) > self._patches.y_size:
            self._patches = gpu.table(1 << (len(rows) - 1).bit_length(), 2)
            self._node.set_shader_inputs(patches=self._patches, patch_rows=float(self._patches.y_size))
        places, (patches, strengths) = store.places.arrays, gpu.cells(self._patches)[: len(rows)].swapaxes(0, 1)
        strengths[:, 0] = store.display.arrays.colour[rows, 3]
        ankle = np.minimum(*(store.posture.arrays.positions[rows, foot, 1] for foot in FOOT))
        aloft = np.maximum((ankle - 0.25) * 4, np.abs(places.velocity[rows, 1]) - 1)
        patches[:, :3] = places.position.take(rows, axis=0)
        patches[:, 1] += _LIFT
        patches[:, 3] = self._renderer.heights(rows) * _RADIUS * (1 - aloft.clip(0, 1))
        self._node.set_instance_count(len(rows))
        self._node.show()
