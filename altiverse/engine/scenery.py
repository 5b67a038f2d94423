"""Draws a set that never moves: all its furniture as one mesh, and a quad for each wall, with the light baked in."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from panda3d.core import CardMaker, ColorBlendAttrib, CullBinManager, GeomNode, SamplerState, TransparencyAttrib

from altiverse.engine import gpu, shaders
from altiverse.engine.baking import Surface, bake_mesh, bake_surface
from altiverse.engine.lighting import SHADOW_CAMERAS, Lighting
from altiverse.engine.offscreen import is_software
from altiverse.engine.shapes import Mesh, join
from altiverse.events import Point
from altiverse.models.model import Colour
from skeleton.humanoid import Doubles

# Walls and floors are drawn after all else that is solid, so that what it hides is never painted.
_BIN = "altiverse backdrop"
_BETWEEN_OPAQUE_AND_TRANSPARENT = 25


class Scenery:
    """`parent` must be lit, as `Stage.lit` is. Its shadows are baked; those of avatars and items fall on it live."""

    def __init__(
        self,
        parent: Any,
        surfaces: Sequence[Surface],
        solids: Sequence[Mesh],
        lighting: Lighting,
        toward_key: Doubles,
    ) -> None:
        bins = CullBinManager.get_global_ptr()
        if bins.find_bin(_BIN) < 0:
            bins.add_bin(_BIN, CullBinManager.BT_fixed, _BETWEEN_OPAQUE_AND_TRANSPARENT)
        self.node = parent.attach_new_node("scenery")
        self.node.hide(SHADOW_CAMERAS)
        self.node.set_transparency(TransparencyAttrib.M_none)
        mesh = join(solids)
        furniture = self._add(
            gpu.mesh(mesh.triangles, vertex=mesh.positions, color=bake_mesh(mesh, lighting, toward_key))
        )
        furniture.set_shader(shaders.baked(textured=False, shadowed=True))
        shapes = [solid.positions for solid in solids if solid.finishes[0, 1] < 0.5]
        for order, surface in enumerate(surfaces):
            texture = gpu.picture(np.asarray(bake_surface(surface, lighting, toward_key, shapes)))
            if is_software():
                texture.minfilter = SamplerState.FT_linear_mipmap_nearest
            else:
                texture.anisotropic_degree = 8
            panel = self._add(_panel(surface))
            panel.set_texture(texture)
            panel.set_shader(shaders.baked(textured=True, shadowed=surface.lit and float(surface.axes[2, 1]) > 0.5))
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


def _panel(surface: Surface) -> Any:
    """The rectangle, cut along the edges of its holes, less the cells that lie in one."""
    width, height = surface.size
    xs = sorted({0.0, width, *(edge for hole in surface.holes for edge in hole[::2])})
    ys = sorted({0.0, height, *(edge for hole in surface.holes for edge in hole[1::2])})
    corners = [
        corner
        for (left, right), (top, bottom) in itertools.product(itertools.pairwise(xs), itertools.pairwise(ys))
        if not any(a <= left < c and b <= top < d for a, b, c, d in surface.holes)
        for corner in ((left, top), (left, bottom), (right, bottom), (left, top), (right, bottom), (right, top))
    ]
    uvs = np.array(corners) / (width, height)
    return gpu.mesh(np.arange(len(uvs)), vertex=surface.corner + uvs @ (surface.across, surface.down), texcoord=uvs)
