"""Works out the light on things that never move, once, so that drawing them costs next to nothing."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from altiverse.archives import read_arrays, write_arrays
from altiverse.engine.light.lighting import Lighting
from altiverse.engine.render.shapes import ShapeMesh, join
from altiverse.events import Point
from skeleton.core.humanoid import Doubles, Ints

_LIGHT_TEXELS = 10  # a metre, for lamps, whose light changes slowly
_SHADE_TEXELS = 40  # and for shadows
# For things up to so far from a surface (metres): how blurred their shade is (metres), and how dark.
_OCCLUSION = ((0.06, 0.035, 0.5), (0.4, 0.12, 0.42), (1.1, 0.3, 0.22))
_TALLEST_CASTER = 2.0


@dataclass(frozen=True)
class Surface:
    """A flat rectangle. Seen from the front, `corner` is its top left, and `across` and `down` are its edges."""

    corner: Point
    across: Point
    down: Point
    paint: Image.Image
    holes: tuple[tuple[float, float, float, float], ...] = ()  # left, top, right and bottom, in metres
    lit: bool = True  # off for a view or a sign that shines by itself
    enclosed: bool = True  # whether its edges meet other surfaces, and so lie in shade

    @property
    def size(self) -> tuple[float, float]:
        return float(np.linalg.norm(self.across)), float(np.linalg.norm(self.down))

    @property
    def axes(self) -> Doubles:
        """Rows: across, down and out, of unit length."""
        across, down = np.divide(self.across, self.size[0]), np.divide(self.down, self.size[1])
        return np.array([across, down, np.cross(across, down)])


class Panel(NamedTuple):
    corners: Doubles  # (vertices, 3), three to a triangle
    uvs: Doubles
    pixels: NDArray[np.uint8]  # RGBA, where alpha is the share of the light that a moving shadow takes away


class BakedSet(NamedTuple):
    """Plain arrays, ready to draw."""

    positions: Doubles
    colours: Doubles  # RGBA, as in a Panel
    triangles: Ints
    panels: list[Panel]

    def save(self, path: Path) -> None:
        arrays = [array for group in (self[:3], *self.panels) for array in group]
        write_arrays(path, {str(index): array for index, array in enumerate(arrays)})

    @classmethod
    def load(cls, path: Path) -> "BakedSet | None":
        """None if it is missing or damaged, which the archive's checksums reveal."""
        try:
            arrays = list(read_arrays(path).values())
            panels = [Panel(*arrays[first : first + 3]) for first in range(3, len(arrays), 3)]
            return cls(arrays[0], arrays[1], arrays[2], panels)
        except Exception:  # a damaged archive can raise almost anything
            return None


def bake(surfaces: Iterable[Surface], solids: Sequence[ShapeMesh], lighting: Lighting, toward_key: Doubles) -> BakedSet:
    """Each of `solids` is taken to be convex when its shadow is worked out. Those that glow cast none."""
    mesh, shapes = join(solids), [solid.positions for solid in solids if solid.finishes[0, 1] < 0.5]
    panels = []
    for surface in surfaces:
        uvs, pixels = _cut_out(surface), np.asarray(bake_surface(surface, lighting, toward_key, shapes))
        panels.append(Panel(surface.corner + uvs @ (surface.across, surface.down), uvs, pixels))
    return BakedSet(mesh.positions, bake_mesh(mesh, lighting, toward_key), mesh.triangles, panels)


def _cut_out(surface: Surface) -> Doubles:
    """The rectangle's triangles: it is cut along the edges of its holes, and the cells that lie in one are left out."""
    width, height = surface.size
    xs = sorted({0.0, width, *(edge for hole in surface.holes for edge in hole[::2])})
    ys = sorted({0.0, height, *(edge for hole in surface.holes for edge in hole[1::2])})
    corners = [
        corner
        for (left, right), (top, bottom) in itertools.product(itertools.pairwise(xs), itertools.pairwise(ys))
        if not any(a <= left < c and b <= top < d for a, b, c, d in surface.holes)
        for corner in ((left, top), (left, bottom), (right, bottom), (left, top), (right, bottom), (right, top))
    ]
    return np.array([(x / width, y / height) for x, y in corners])


def light_at(points: Doubles, normals: Doubles, lighting: Lighting, toward_key: Doubles) -> tuple[Doubles, Doubles]:
    """The light from all around and that from the key, as the avatars' shader has them."""
    up = normals[:, 1:2] * 0.5 + 0.5
    around = np.multiply(lighting.ground, 1 - up) + np.multiply(lighting.sky, up) + np.multiply(lighting.fill, 0.5)
    for lamp in lighting.lamps:
        away = (lamp.position - points) / lamp.reach
        squared = np.einsum("ij,ij->i", away, away) + 1e-6
        facing = np.maximum(np.einsum("ij,ij->i", normals, away) / np.sqrt(squared) * 0.7 + 0.3, 0)
        around += np.outer(facing / (1 + 4 * squared), lamp.colour)
    wrapped = np.clip((normals @ toward_key + 0.25) / 1.3, 0, 1)
    return around, np.outer(wrapped * wrapped * (3 - 2 * wrapped), lighting.key)


def bake_mesh(mesh: ShapeMesh, lighting: Lighting, toward_key: Doubles) -> Doubles:
    """RGBA for each vertex. Things grow darker toward the floor and on their undersides, where less light gets in."""
    around, key = light_at(mesh.positions, mesh.normals, lighting, toward_key)
    openness = 1 - 0.55 * np.exp(-np.maximum(mesh.positions[:, 1:2], 0) / 0.3)
    light, glow = (around + key) * openness, mesh.finishes[:, 1:]
    colours = mesh.colours * (np.sqrt(light) * (1 - glow) + glow)
    return np.column_stack([colours.clip(0, 1), _key_share(around, key) * (1 - glow[:, 0])])


def bake_surface(surface: Surface, lighting: Lighting, toward_key: Doubles, shapes: Sequence[Doubles]) -> Image.Image:
    """Its paint with the light multiplied in. `shapes` holds the points of each convex thing that may shade it."""
    if not surface.lit:
        return surface.paint.convert("RGBA")
    columns, rows = (max(2, round(metres * _LIGHT_TEXELS)) for metres in surface.size)
    u, v = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    points = surface.corner + np.outer(u, surface.across) + np.outer(v, surface.down)
    lights = light_at(points, np.broadcast_to(surface.axes[2], points.shape), lighting, toward_key)
    openness, sun = _shade(surface, toward_key, shapes)
    around, key = (_enlarge(light.reshape(rows, columns, 3), openness.shape) for light in lights)
    around, key = around * openness[..., None], key * (sun * np.sqrt(openness))[..., None]

    # In eight bits, light runs up to twice the paint's own colour.
    planes = np.dstack([np.sqrt(around + key) / 2, _key_share(around, key)])
    size, bilinear = surface.paint.size, Image.Resampling.BILINEAR
    *light, share = (Image.fromarray(plane).resize(size, bilinear) for plane in np.moveaxis(_bytes(planes), -1, 0))
    half = ImageChops.multiply(surface.paint.convert("RGB"), Image.merge("RGB", light))
    return Image.merge("RGBA", (*ImageChops.add(half, half).split(), share))


def _key_share(around: Doubles, key: Doubles) -> Doubles:
    share: Doubles = 1 - np.sqrt((around[..., 1] + 0.12 * key[..., 1]) / (around[..., 1] + key[..., 1] + 1e-9))
    return share


def _bytes(values: Doubles) -> NDArray[np.uint8]:
    return np.asarray(values.clip(0, 1) * 255 + 0.5, np.uint8)


def _enlarge(values: Doubles, shape: tuple[int, ...]) -> Doubles:
    planes = (Image.fromarray(plane.astype(np.float32)) for plane in np.moveaxis(values, -1, 0))
    return np.dstack([np.asarray(plane.resize((shape[1], shape[0]), Image.Resampling.BILINEAR)) for plane in planes])


def _shade(surface: Surface, toward_key: Doubles, shapes: Sequence[Doubles]) -> tuple[Doubles, Doubles]:
    """How open each texel is, and how much of the key reaches it: blurred outlines of whatever stands before it."""
    width, height = surface.size
    size = (max(2, round(width * _SHADE_TEXELS)), max(2, round(height * _SHADE_TEXELS)))
    *masks, store = (Image.new("L", size) for _ in range(len(_OCCLUSION) + 1))
    axes = surface.axes
    key = axes @ toward_key
    for shape in shapes:
        local = (shape - surface.corner) @ axes.T
        nearest, furthest = local[:, 2].min(), local[:, 2].max()
        if furthest < 0.02 or nearest > _TALLEST_CASTER:
            continue
        outline = _outline(local[:, :2])
        for mask, (within, _, _) in zip(masks, _OCCLUSION, strict=True):
            if nearest < within and furthest > within / 4:
                ImageDraw.Draw(mask).polygon(outline, 255)
        if key[2] > 0.2:
            ImageDraw.Draw(store).polygon(_outline(local[:, :2] - np.outer(local[:, 2].clip(0), key[:2] / key[2])), 255)

    def blurred(mask: Image.Image, metres: float) -> Doubles:
        return np.asarray(np.asarray(mask.filter(ImageFilter.GaussianBlur(metres * _SHADE_TEXELS))) / 255)

    openness = np.prod(
        [1 - dark * blurred(mask, blur) for mask, (_, blur, dark) in zip(masks, _OCCLUSION, strict=True)], 0
    )
    if surface.enclosed:
        x, y = np.linspace(0, width, size[0]), np.linspace(0, height, size[1])[:, None]
        for gap in (x, width - x, y, height - y):
            openness = openness * (1 - 0.42 * np.exp(-gap / 0.35))
    return openness, 1 - 0.8 * blurred(store, 0.04)


def _outline(points: Doubles) -> list[float]:
    from scipy.spatial import ConvexHull  # slow to import, and not needed once the bake is on disk

    corners = points[ConvexHull(points, qhull_options="QJ").vertices]
    return [float(value) for value in (corners * _SHADE_TEXELS - 0.5).ravel()]
