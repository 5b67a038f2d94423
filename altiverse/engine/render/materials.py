"""A Material as a shader, its inputs and its textures. What is drawn small keeps only its colour and emission maps."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from panda3d.core import CullFaceAttrib, DepthTestAttrib, NodePath, PTA_float, SamplerState, TransparencyAttrib

from altiverse.engine.render import gpu
from altiverse.models.model import Material, MToon, Primitive, TextureMap, mean_colour

Textures = dict[tuple[object, ...], Any]

CLOCK = PTA_float([0.0])  # the world's time, for scrolling textures. Writing to it changes no render state
SOLID = 0.98  # the alpha from which a blended material counts as opaque
_WRAPS = {"repeat": SamplerState.WM_repeat, "clamp": SamplerState.WM_clamp, "mirror": SamplerState.WM_mirror}
_PLACES = {"colour": 0, "emission": 1, "shade": 2, "matcap": 3, "rim": 4, "outline": 4, "uvs": 5}  # in skinned.vert
_MAPS = {
    "NORMAL_MAP": ("normal",),
    "EMISSION_MAP": ("emission",),
    "FINISH_MAPS": ("metal_roughness", "occlusion"),
    "MTOON": ("shade", "shift", "matcap", "rim", "scroll"),
    "OUTLINE": ("outline",),
}


def uv_columns(primitive: Primitive) -> dict[str, Any]:
    uvs = np.zeros((len(primitive.positions), 2)) if primitive.uvs is None else primitive.uvs
    if not (primitive.material.maps or primitive.material.mtoon):
        return {"texcoord": uvs}
    return {"texcoord": uvs, "second_uvs": uvs if primitive.second_uvs is None else primitive.second_uvs}


def features_of(material: Material, textured: bool, small: bool = False, outline: bool = False) -> frozenset[str]:
    maps, lit, toon = material.maps, material.shading == "lit", material.shading == "toon"
    fine = toon and material.mtoon is not None and not small
    mapped = {
        "NORMAL_MAP": "normal" in maps and (fine or lit) and not small and not outline,
        "EMISSION_MAP": "emission" in maps and not outline,
        "FINISH_MAPS": lit and not small and ("metal_roughness" in maps or "occlusion" in maps),
        "MTOON": fine,
    }
    wanted = mapped | {
        "MAPS": any(mapped.values()),
        "TEXTURED": textured or any(mapped.values()),
        "MASK": material.alpha != "opaque",
        "BLEND": material.alpha == "blend",
        "TWO_SIDED": material.double_sided and not outline,
        "VERTEX_LIT": small,
        "DRY": lit and not small and material.gloss <= 0.7 and not mapped["FINISH_MAPS"],
        "METALLIC": lit and (material.metal > 0 or mapped["FINISH_MAPS"]),
        "TOON": toon and not fine,
        "UNLIT": material.shading == "unlit",
        "OUTLINE": outline,
        "CHANGING": bool(material.changes),
    }
    return frozenset(name for name, present in wanted.items() if present)


def apply_material(
    node: Any, material: Material, shader: Callable[[frozenset[str]], Any], features: frozenset[str], textures: Textures
) -> None:
    """`textures` holds those already uploaded for its model."""
    outline, gloss, metal = "OUTLINE" in features, material.gloss, material.metal
    if "FINISH_MAPS" not in features and (finish := material.maps.get("metal_roughness")):
        _, roughness, metalness = mean_colour(finish.pixels)
        gloss, metal = (1 - (1 - gloss**0.5) * roughness) ** 2, metal * metalness
    node.set_shader(shader(features))
    node.set_shader_inputs(
        base_colour=tuple(map(float, material.colour)),
        finish=(gloss, material.warmth, material.cutoff if material.alpha == "mask" else 0.02, metal),
        toon_shade=tuple(map(float, material.shade)),
        emission=(*map(float, material.emission), 0.0 if outline else material.emission_strength**0.5),
        most_alpha=2.0,
    )
    if "TEXTURED" in features:
        colour = None if material.texture is None else TextureMap(material.texture, material.wrap, material.nearest)
        node.set_texture(_texture(colour, textures))
    for name in (name for feature in features & _MAPS.keys() for name in _MAPS[feature]):
        texture = material.maps.get(name)
        use = (float(texture.second), texture.strength) if texture else (0.0, 0.0)
        uploaded = _plain(0) if name == "matcap" and not texture else _texture(texture, textures)
        node.set_shader_inputs(**{f"{name}_map": uploaded, f"{name}_use": use})
    if "MTOON" in features and material.mtoon:
        node.set_shader_inputs(**_toon_inputs(material, material.mtoon, outline))
    if "CHANGING" in features:
        changes = _changes(material, outline)
        node.set_shader_inputs(changes=changes, change_count=float(changes.y_size))
    if outline or material.double_sided:
        node.set_attrib(CullFaceAttrib.make_reverse() if outline else CullFaceAttrib.make(CullFaceAttrib.M_cull_none))
    if "BLEND" in features:
        node.set_transparency(TransparencyAttrib.M_alpha)
        node.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
        node.set_depth_write(bool(material.writes_depth))


def split_off_solid(
    node: Any, material: Material, shader: Callable[[frozenset[str]], Any], features: frozenset[str]
) -> Any:
    """For a blended material that says nothing of depth, a twin of `node` that draws its opaque parts. Else None.

    Exporters often mark a whole body as blended, and with no depth at all it would be seen inside out.
    """
    if "BLEND" not in features or material.writes_depth is not None or strongest_alpha(material) < SOLID:
        return None
    solid = NodePath(node.node().make_copy())
    solid.set_shader(shader(features - {"BLEND"}))
    gloss, warmth, _, metal = node.get_shader_input("finish").get_vector()
    solid.set_shader_input("finish", (gloss, warmth, SOLID, metal))
    solid.clear_transparency()
    solid.clear_depth_write()
    node.set_shader_input("most_alpha", SOLID)
    return solid


def strongest_alpha(material: Material) -> float:
    return max([material.colour[3], *(change.value[3] for change in material.changes if change.part == "colour")])


def _toon_inputs(material: Material, toon: MToon, outline: bool) -> dict[str, Any]:
    widths = (0.0, toon.outline_width) if toon.outline_on_screen else (toon.outline_width, 0.0)
    return {
        "shade_factor": toon.shade,
        "matcap_factor": toon.matcap,
        "rim_factor": toon.outline if outline else toon.rim,
        "shade_ramp": (toon.shift, max(1 - toon.toony, 0.01)),
        "rim_shape": (
            max(toon.rim_power, 1e-4),
            toon.rim_lift,
            toon.outline_lighting if outline else toon.rim_lighting,
        ),
        "scroll": toon.scroll,
        "clock": CLOCK,
        "outline": (*widths, float("outline" in material.maps and material.maps["outline"].second)),
    }


def _changes(material: Material, outline: bool) -> Any:
    toon = material.mtoon or MToon()
    colours = {part: getattr(toon, part) for part in ("shade", "matcap", "rim", "outline")}
    usual: dict[str, Any] = {"colour": material.colour, "uvs": (1, 1, 0, 0), "emission": (*material.emission, 0)}
    usual |= {part: (*colour, 0) for part, colour in colours.items()}
    table = gpu.table(len(material.changes), 2)
    for line, change in zip(gpu.cells(table), material.changes, strict=True):
        if change.part != ("rim" if outline else "outline"):
            line[:] = (change.morph, _PLACES[change.part], 0, 0), np.subtract(change.value, usual[change.part])
    return table


@cache
def _plain(level: int) -> Any:
    return gpu.picture(np.full((1, 1, 4), level, np.uint8), mipmaps=False)


def _texture(source: TextureMap | None, textures: Textures) -> Any:
    """None is white."""
    if source is None:
        return _plain(255)
    key = (id(source.pixels), source.wrap, source.nearest)
    if key not in textures:
        textures[key] = texture = gpu.picture(source.pixels)
        texture.wrap_u, texture.wrap_v = (_WRAPS[wrap] for wrap in source.wrap)
        if source.nearest:
            texture.magfilter = SamplerState.FT_nearest
    return textures[key]
