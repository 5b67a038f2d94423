"""Draws a set that never moves, with its light baked in: a few merged meshes, and a quad for each wall."""

from typing import Any

import numpy as np
from panda3d.core import CardMaker, ColorBlendAttrib, CullBinManager, GeomNode, SamplerState, TransparencyAttrib

from altiverse.engine.capture.offscreen import is_software
from altiverse.engine.render import gpu, shaders
from altiverse.engine.render.passes import SHADOW_CAMERAS
from altiverse.engine.scenery.light_baking import BakedSet
from altiverse.events import Point
from altiverse.models.model import Colour

# Walls and floors are drawn after all else that is solid, so that what it hides is never painted.
_BIN = "altiverse backdrop"
_BETWEEN_OPAQUE_AND_TRANSPARENT = 25
_BLOCK = 2.0  # metres


class BakedScenery:
    """`parent` must be lit, as `Stage.lit` is. Its shadows are baked; those of avatars and items fall on it live."""

    def __init__(self, parent: Any, baked: BakedSet) -> None:
        bins = CullBinManager.get_global_ptr()
        if bins.find_bin(_BIN) < 0:
            bins.add_bin(_BIN, CullBinManager.BT_fixed, _BETWEEN_OPAQUE_AND_TRANSPARENT)
        self.node = parent.attach_new_node("scenery")
        self.node.hide(SHADOW_CAMERAS)
        self.node.set_transparency(TransparencyAttrib.M_none)
        software = is_software()
        # In square blocks, so that those behind the camera are culled.
        squares = np.floor(baked.positions[baked.triangles[:, 0]][:, [0, 2]] / _BLOCK) @ (1, 1j)
        for square in np.unique(squares):
            used, triangles = np.unique(baked.triangles[squares == square], return_inverse=True)
            block = self._add(gpu.mesh(triangles, vertex=baked.positions[used], color=baked.colours[used]))
            block.set_shader(shaders.baked(textured=False, shadowed=not software))
        for order, (corners, uvs, pixels) in enumerate(baked.panels):
            texture = gpu.picture(pixels)
            if software:
                texture.minfilter = SamplerState.FT_linear_mipmap_nearest
            else:
                texture.anisotropic_degree = 8
            is_floor = float(np.cross(corners[2] - corners[0], corners[1] - corners[0])[1]) > 1e-6
            panel = self._add(gpu.mesh(np.arange(len(uvs)), vertex=corners, texcoord=uvs))
            panel.set_texture(texture)
            panel.set_shader(shaders.baked(textured=True, shadowed=is_floor, soft=not software))
            panel.set_bin(_BIN, order)

    def add_halo(self, position: Point, colour: Colour, radius: float) -> None:
        """The glow in the air round a light."""
        distances = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, 48)] * 2))
        pixels = np.zeros((48, 48, 4), np.uint8)
        pixels[..., :3] = (1 - distances.clip(0, 1))[..., None] ** 2.5 * np.multiply(colour, 255)
        maker = CardMaker("halo")
        maker.set_frame(-radius, radius, -radius, radius)
        halo = self.node.attach_new_node(maker.generate())
        halo.set_pos(*position)
        halo.set_billboard_point_eye(-radius * 0.5)
        halo.set_texture(gpu.picture(pixels, mipmaps=False))
        halo.set_shader(shaders.baked(textured=True))
        halo.set_attrib(ColorBlendAttrib.make(ColorBlendAttrib.M_add, ColorBlendAttrib.O_one, ColorBlendAttrib.O_one))
        halo.set_depth_write(False)
        halo.set_two_sided(True)
        halo.set_bin("transparent", 0)

    def _add(self, geom: Any) -> Any:
        holder = GeomNode("scenery")
        holder.add_geom(geom)
        return self.node.attach_new_node(holder)
