"""MToon's settings, and a VRM 0.x material put in the words of VRM 1.0."""

import math
from typing import Any, Literal

from msgspec import structs, to_builtins

from altiverse.models.gltf.colours import colour_of, to_linear, within
from altiverse.models.gltf.schema import GltfMaterial, GltfProperty, TextureUse, Three
from altiverse.models.model import MToon

EXTENSION = "VRMC_materials_mtoon"
MAPS = {
    "shade": "shadeMultiplyTexture",
    "shift": "shadingShiftTexture",
    "matcap": "matcapTexture",
    "rim": "rimMultiplyTexture",
    "outline": "outlineWidthMultiplyTexture",
    "scroll": "uvAnimationMaskTexture",
}
_WIDTH_MODES = {1: "worldCoordinates", 2: "screenCoordinates"}
_QUEUES = {False: 3000, True: 2501}  # Unity's, by whether depth is written
_BLEND_MODES = {"VRM/UnlitCutout": 1, "VRM/UnlitTransparent": 2, "VRM/UnlitTransparentZWrite": 3}
_ALPHA_MODES: dict[float, Literal["MASK", "BLEND"]] = {1: "MASK", 2: "BLEND", 3: "BLEND"}


class ToonSettings(GltfProperty):
    transparent_with_z_write: bool = False
    render_queue_offset_number: int = 0
    shade_color_factor: Three = (0, 0, 0)
    shading_shift_factor: float = 0
    shading_toony_factor: float = 0.9
    matcap_factor: Three = (1, 1, 1)
    parametric_rim_color_factor: Three = (0, 0, 0)
    parametric_rim_fresnel_power_factor: float = 5
    parametric_rim_lift_factor: float = 0
    rim_lighting_mix_factor: float = 1
    outline_width_mode: str = "none"
    outline_width_factor: float = 0
    outline_color_factor: Three = (0, 0, 0)
    outline_lighting_mix_factor: float = 1
    uv_animation_scroll_x_speed_factor: float = 0
    uv_animation_scroll_y_speed_factor: float = 0
    uv_animation_rotation_speed_factor: float = 0

    @property
    def queue(self) -> int:
        return _QUEUES[self.transparent_with_z_write] + int(within(self.render_queue_offset_number, -99, 99))

    def read(self) -> MToon:
        return MToon(
            colour_of(self.shade_color_factor),
            within(self.shading_shift_factor, -10, 10),
            within(self.shading_toony_factor),
            colour_of(self.matcap_factor),
            colour_of(self.parametric_rim_color_factor),
            within(self.parametric_rim_fresnel_power_factor, 0, 1000),
            within(self.parametric_rim_lift_factor, -10, 10),
            within(self.rim_lighting_mix_factor),
            colour_of(self.outline_color_factor),
            within(self.outline_width_factor, 0, 0.1) * (self.outline_width_mode in _WIDTH_MODES.values()),
            self.outline_width_mode == _WIDTH_MODES[2],
            within(self.outline_lighting_mix_factor),
            (
                within(self.uv_animation_scroll_x_speed_factor, -1000, 1000),
                within(self.uv_animation_scroll_y_speed_factor, -1000, 1000),
                within(self.uv_animation_rotation_speed_factor, -1000, 1000),
            ),
        )


def toon_json(toon: MToon, queue: int, writes_depth: bool) -> dict[str, Any]:
    """The extension, without its textures."""
    shade, matcap, rim, outline = map(tuple, to_linear([toon.shade, toon.matcap, toon.rim, toon.outline]).tolist())
    offset = int(within(queue - _QUEUES[writes_depth], *((0, 9) if writes_depth else (-9, 0))))
    mode = _WIDTH_MODES[1 + toon.outline_on_screen] if toon.outline_width else "none"
    ramp, fresnel = (shade, toon.shift, toon.toony), (rim, toon.rim_power, toon.rim_lift, toon.rim_lighting)
    line = (mode, toon.outline_width, outline, toon.outline_lighting)
    in_order: tuple[Any, ...] = (writes_depth, offset, *ramp, matcap, *fresnel, *line, *toon.scroll)
    settings = ToonSettings(*in_order)
    fields = to_builtins(settings)
    return {"specVersion": "1.0"} | {key: fields[key] for key in fields if key not in ("name", "extensions", "extras")}


class UnityMaterial(GltfProperty):
    """One of a VRM 0.x's `materialProperties`. Its colours are sRGB, all but the emission."""

    shader: str = ""
    render_queue: int = -1
    float_properties: dict[str, float | None] = {}  # noqa: RUF012
    vector_properties: dict[str, list[float]] = {}  # noqa: RUF012
    texture_properties: dict[str, int] = {}  # noqa: RUF012

    def number(self, name: str, usual: float = 0.0) -> float:
        value = self.float_properties.get(name)
        return usual if value is None else within(value, -1e6, 1e6)

    def vector(self, name: str) -> list[float] | None:
        return values[:4] if len(values := self.vector_properties.get(name, [])) >= 4 else None

    def colour(self, name: str, usual: Three = (0, 0, 0)) -> Three:
        red, green, blue = to_linear((self.vector(name) or usual)[:3]).tolist()
        return red, green, blue


class UnityMaterials(GltfProperty):
    material_properties: list[UnityMaterial] = []  # noqa: RUF012


def upgraded(finish: GltfMaterial, old: UnityMaterial) -> GltfMaterial:
    """For VRM's own shaders, the glTF material is only a stand-in, and Unity's properties overrule it."""
    is_toon = "MToon" in old.shader
    if not is_toon and not old.shader.startswith("VRM/Unlit"):
        return finish
    finish, pbr = structs.replace(finish), structs.replace(finish.pbr_metallic_roughness)
    placement = pbr.base_color_texture.extensions if pbr.base_color_texture else {}
    if not placement and (moved := old.vector("_MainTex")):  # Unity's v runs up the picture
        placement = {"KHR_texture_transform": {"offset": [moved[0], 1 - moved[1] - moved[3]], "scale": moved[2:]}}

    def use(name: str, scale: float = 1) -> TextureUse | None:
        index = old.texture_properties.get(name, -1)
        return None if index < 0 else TextureUse(index, scale=scale, extensions=placement)

    finish.pbr_metallic_roughness = pbr
    pbr.base_color_texture = use("_MainTex") or pbr.base_color_texture
    mode = old.number("_BlendMode") if is_toon else _BLEND_MODES.get(old.shader, 0)
    finish.alpha_mode = _ALPHA_MODES.get(mode, finish.alpha_mode)
    finish.alpha_cutoff = old.number("_Cutoff", finish.alpha_cutoff)
    finish.extras = {
        "writesDepth": mode == 3,
        "queue": old.render_queue if old.render_queue > 0 else _QUEUES[mode == 3],
    }
    if not is_toon:
        finish.extensions = {"KHR_materials_unlit": {}}
        return finish
    if colour := old.vector("_Color"):
        pbr.base_color_factor = (*old.colour("_Color"), colour[3])
    if glow := old.vector("_EmissionColor"):
        finish.emissive_factor = glow[0], glow[1], glow[2]
    finish.emissive_texture = use("_EmissionMap") or finish.emissive_texture
    finish.normal_texture = use("_BumpMap", old.number("_BumpScale", 1)) or finish.normal_texture
    finish.double_sided |= old.number("_CullMode", 2) == 0
    maps = {
        # Its shader let so much ambient light into the shade that makers did not miss a texture there.
        "shade": use("_ShadeTexture") or pbr.base_color_texture,
        "shift": use("_ShadingGradeTexture", old.number("_ShadingGradeRate", 1)),
        "matcap": use("_SphereAdd"),
        "rim": use("_RimTexture"),
        "outline": use("_OutlineWidthTexture"),
        "scroll": use("_UvAnimMaskTexture"),
    }
    settings = _old_settings(old, graded=maps["shift"].scale if maps["shift"] else 0.0)
    finish.extensions = {EXTENSION: to_builtins(settings) | {MAPS[name]: use for name, use in maps.items()}}
    return finish


def _old_settings(old: UnityMaterial, graded: float) -> ToonSettings:
    darkest = old.number("_ShadeShift")
    lightest = 1 + (darkest - 1) * old.number("_ShadeToony", 0.9)
    mode = int(old.number("_OutlineWidthMode"))
    return ToonSettings(
        shade_color_factor=old.colour("_ShadeColor", (0.97, 0.81, 0.86)),
        shading_shift_factor=-(darkest + lightest) / 2 - graded,
        shading_toony_factor=1 - (lightest - darkest) / 2,
        parametric_rim_color_factor=old.colour("_RimColor"),
        parametric_rim_fresnel_power_factor=old.number("_RimFresnelPower", 1),
        parametric_rim_lift_factor=old.number("_RimLift"),
        rim_lighting_mix_factor=old.number("_RimLightingMix"),
        outline_width_mode=_WIDTH_MODES.get(mode, "none"),
        outline_width_factor=old.number("_OutlineWidth") * (0.005 if mode == 2 else 0.01),
        outline_color_factor=old.colour("_OutlineColor"),
        outline_lighting_mix_factor=old.number("_OutlineLightingMix", 1) * (old.number("_OutlineColorMode") == 1),
        uv_animation_scroll_x_speed_factor=old.number("_UvAnimScrollX"),
        uv_animation_scroll_y_speed_factor=-old.number("_UvAnimScrollY"),
        uv_animation_rotation_speed_factor=math.tau * old.number("_UvAnimRotation"),
    )
