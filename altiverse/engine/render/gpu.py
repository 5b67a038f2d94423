"""From numpy arrays to Panda3D's meshes and textures."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from panda3d.core import (
    ATS_none,
    Geom,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    SamplerState,
    Texture,
    loadPrcFileData,
)

from skeleton.core.humanoid import Floats

# Ursina's own space and texture sizes, set here too for pictures that are drawn without Ursina.
loadPrcFileData("", "coordinate-system y-up-left")
Texture.set_textures_power_2(ATS_none)

_CONTENTS = {"vertex": Geom.C_point, "normal": Geom.C_normal, "color": Geom.C_color, "texcoord": Geom.C_texcoord}


def mesh(triangles: ArrayLike, **columns: NDArray[Any]) -> Any:
    """A Geom. Each column is (vertices, width), named as Panda3D or the shader names it."""
    layout = GeomVertexArrayFormat()
    for name, values in columns.items():
        layout.add_column(name, values.shape[1], Geom.NT_float32, _CONTENTS.get(name, Geom.C_other))
    vertices = GeomVertexData("mesh", GeomVertexFormat.register_format(layout), Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.hstack(list(columns.values())).astype(np.float32).ravel())
    faces = GeomTriangles(Geom.UH_static)
    faces.set_index_type(Geom.NT_uint32)
    faces.modify_vertices().modify_handle().copy_data_from(np.asarray(triangles, np.uint32).ravel())
    geom = Geom(vertices)
    geom.add_primitive(faces)
    return geom


def in_patches(triangles: ArrayLike, **columns: NDArray[Any]) -> Any:
    """As `mesh`, with neighbouring triangles drawn together, since a renderer remembers only its last few vertices."""
    corners = np.asarray(triangles).reshape(-1, 3)
    middles = columns["vertex"][corners].sum(axis=1)
    cubes = ((middles - middles.min(axis=0)) * (1023 / max(np.ptp(middles, axis=0).max(), 1e-9))).astype(np.int64)
    morton = sum((cubes >> bit & 1) @ (1, 4, 2) << 3 * bit for bit in range(10))
    used, first, corners = np.unique(corners[np.argsort(morton, kind="stable")], return_index=True, return_inverse=True)
    order = np.argsort(first)  # the vertices too, in the order of their first use
    return mesh(np.argsort(order)[corners], **{name: values[used[order]] for name, values in columns.items()})


def table(height: int, width: int) -> Any:
    """A texture of float32 quadruples for a shader to look up, all zero."""
    texture = Texture("table")
    texture.setup_2d_texture(width, height, Texture.T_float, Texture.F_rgba32)
    texture.auto_texture_scale = ATS_none
    texture.compression = Texture.CM_off
    texture.minfilter = texture.magfilter = SamplerState.FT_nearest
    texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
    texture.keep_ram_image = True
    cells(texture)[:] = 0
    return texture


def cells(texture: Any) -> Floats:
    """A table's own memory, (height, width, 4). Asking for it marks it to be uploaded again."""
    return np.frombuffer(memoryview(texture.modify_ram_image()), np.float32).reshape(texture.y_size, texture.x_size, 4)


def picture(pixels: NDArray[np.uint8], mipmaps: bool = True) -> Any:
    """A texture of RGBA `pixels`, whose first row lies at v = 0."""
    texture = Texture("picture")
    texture.setup_2d_texture(pixels.shape[1], pixels.shape[0], Texture.T_unsigned_byte, Texture.F_rgba8)
    texture.auto_texture_scale = ATS_none
    texture.set_ram_image(np.ascontiguousarray(pixels[..., [2, 1, 0, 3]]).tobytes())
    texture.minfilter = SamplerState.FT_linear_mipmap_linear if mipmaps else SamplerState.FT_linear
    texture.magfilter = SamplerState.FT_linear
    texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
    return texture
