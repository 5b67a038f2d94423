"""glTF and MToon materials, with their maps and what expressions do to them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from altiverse.models.gltf import mtoon, schema
from altiverse.models.gltf.colours import colour_of, within
from altiverse.models.gltf.document import Document, convert, pick
from altiverse.models.gltf.meshes import Piece
from altiverse.models.gltf.textures import Pictures
from altiverse.models.gltf.vrm_schema import ColourBind, TextureBind, VrmExpression
from altiverse.models.model import Changed, Material, MaterialChange, TextureMap, mean_colour
from skeleton.core.humanoid import Floats

COLOUR_BINDS: dict[str, Changed] = {
    "color": "colour",
    "emissionColor": "emission",
    "shadeColor": "shade",
    "matcapColor": "matcap",
    "rimColor": "rim",
    "outlineColor": "outline",
}
STRENGTH = "KHR_materials_emissive_strength"
_ALPHAS: dict[str, Literal["opaque", "mask", "blend"]] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
Uses = dict[str, schema.TextureUse | None]


class _Strength(schema.GltfProperty):
    emissive_strength: float = 1
    emissive_multiplier: float = 1


class _UvPlacement(NamedTuple):
    """Which of a mesh's coordinates a texture uses, and its transform."""

    number: int = 0
    offset: schema.Two = (0, 0)
    rotation: float = 0
    scale: schema.Two = (1, 1)

    @classmethod
    def of(cls, use: schema.TextureUse) -> "_UvPlacement":
        moved = convert(use.extensions.get("KHR_texture_transform", {}), schema.TextureTransform, "texture transform")
        number = use.tex_coord if moved.tex_coord is None else moved.tex_coord
        return cls(number, moved.offset, moved.rotation, moved.scale)


class Materials:
    """Decodes only the materials and pictures that are drawn. `expressions` are by the morph that weighs each."""

    def __init__(self, document: Document, expressions: Mapping[int, VrmExpression]) -> None:
        self.document, self._pictures = document, Pictures(document)
        self._old = convert(document.root.extensions.get("VRM", {}), mtoon.UnityMaterials, "VRM data")
        self._materials = {schema.ABSENT: Material(colour=(0.8, 0.8, 0.8, 1.0))}
        self._placements: defaultdict[int, list[_UvPlacement]] = defaultdict(list)
        self._binds: defaultdict[int, list[tuple[int, ColourBind | TextureBind]]] = defaultdict(list)
        for morph, expression in expressions.items():
            for bind in expression.material_binds:
                self._binds[bind.material].append((morph, bind))

    def material(self, index: int) -> Material:
        if index not in self._materials:
            self._materials[index] = self._read(index)
        return self._materials[index]

    def uvs(self, piece: Piece, second: bool = False) -> Floats | None:
        """The coordinates that its textures use, with their transform applied."""
        self.material(piece.source.material)
        if len(placements := self._placements[piece.source.material]) <= second:
            return None
        number, offset, rotation, scale = placements[second]
        uvs = piece.attribute(self.document, piece.source.attributes.get(f"TEXCOORD_{number}"), 2)
        if uvs is None:
            uvs = np.zeros((len(piece.used), 2), np.float32)
        cosine, sine = np.cos(rotation), np.sin(rotation)
        placed = (uvs * scale) @ np.array([[cosine, -sine], [sine, cosine]]) + offset
        return np.asarray(np.clip(np.nan_to_num(placed), -1e6, 1e6), np.float32)

    def _read(self, index: int) -> Material:
        finish = pick(self.document.root.materials, index, "material")
        if index < len(self._old.material_properties):
            finish = mtoon.upgraded(finish, self._old.material_properties[index])
        material, base, uses = _described(finish)
        if colour := self._pictures.texture(base, is_colour=True):
            assert base is not None
            self._placements[index].append(_UvPlacement.of(base))
            material = replace(material, texture=colour.pixels, wrap=colour.wrap, nearest=colour.nearest)
        changes = tuple(change for morph, bind in self._binds[index] if (change := self._change(morph, bind, base)))
        if not any(material.emission) and not any(change.part == "emission" for change in changes):
            uses.pop("emission", None)
        maps = {name: read for name, use in uses.items() if use and (read := self._map(index, name, use))}
        if uses.get("emission") and "emission" not in maps:  # the factor alone would light up the whole surface
            material = replace(material, emission=(0.0, 0.0, 0.0))
        if uses.get("metal_roughness") and "metal_roughness" not in maps:
            material = replace(material, metal=0.0)
        if toon := material.mtoon:
            dark = toon.shade * mean_colour(maps["shade"].pixels if "shade" in maps else None)
            light = np.maximum(material.colour[:3] * mean_colour(material.texture), 0.01)
            red, green, blue = np.sqrt(0.25 + 0.75 * np.minimum(dark / light, 1) ** 2).tolist()
            material = replace(material, shade=(red, green, blue))
        return replace(material, maps=maps, changes=changes)

    def _map(self, index: int, name: str, use: schema.TextureUse) -> TextureMap | None:
        if (texture := self._pictures.texture(use)) is None or name == "matcap":
            return texture
        placements, placement = self._placements[index], _UvPlacement.of(use)
        if placement not in placements and len(placements) == 2:
            self.document.notes.append(f"material {index} places its maps in over two ways, so {name} is left out")
            return None
        if placement not in placements:
            placements.append(placement)
        strength = within(use.strength if name == "occlusion" else use.scale, -100, 100)
        return replace(texture, second=placement != placements[0], strength=strength)

    def _change(
        self, morph: int, bind: ColourBind | TextureBind, base: schema.TextureUse | None
    ) -> MaterialChange | None:
        if isinstance(bind, ColourBind):
            value = (*colour_of(bind.target_value), within(bind.target_value[3]))
            return MaterialChange(morph, COLOUR_BINDS[bind.type], value) if bind.type in COLOUR_BINDS else None
        # The mesh's coordinates already have the material's own transform in them.
        own = _UvPlacement.of(base) if base else _UvPlacement()
        scale = np.where(np.abs(own.scale) > 1e-9, np.divide(bind.scale, own.scale), 1)
        moved = np.where(bind.axes, [scale, bind.offset - scale * own.offset], [[1], [0]])
        wide, tall, across, down = np.clip(np.nan_to_num(moved), -1e6, 1e6).ravel().tolist()
        return MaterialChange(morph, "uvs", (wide, tall, across, down))


def _described(finish: schema.GltfMaterial) -> tuple[Material, schema.TextureUse | None, Uses]:
    """A material with no pictures yet, its colour texture, and its other maps."""
    pbr, extensions = finish.pbr_metallic_roughness, finish.extensions
    if (older := extensions.get("KHR_materials_pbrSpecularGlossiness")) is not None:
        diffuse = convert(older, schema.SpecularGlossiness, "material")
        roughness = 0.6 if diffuse.specular_glossiness_texture else max(1 - diffuse.glossiness_factor, 0.3)
        pbr = schema.Pbr(diffuse.diffuse_factor, diffuse.diffuse_texture, 0, roughness)
    bright = extensions.get(STRENGTH, extensions.get("VRMC_materials_hdr_emissiveMultiplier", {}))
    strength = convert(bright, _Strength, "emissive strength")
    material = Material(
        name=finish.name or "",
        colour=(*colour_of(pbr.base_color_factor), within(pbr.base_color_factor[3])),
        alpha=_ALPHAS[finish.alpha_mode],
        cutoff=within(finish.alpha_cutoff),
        emission=colour_of(finish.emissive_factor),
        emission_strength=within(within(strength.emissive_strength, 0, 100) * strength.emissive_multiplier, 0, 100),
        double_sided=finish.double_sided,
    )
    uses: Uses = {"emission": finish.emissive_texture, "normal": finish.normal_texture}
    if (toon := extensions.get(mtoon.EXTENSION)) is not None:
        settings = convert(toon, mtoon.ToonSettings, "MToon material")
        depth = settings.transparent_with_z_write
        material = replace(material, shading="toon", mtoon=settings.read(), queue=settings.queue, writes_depth=depth)
        uses |= {
            name: convert(toon[key], schema.TextureUse, "MToon texture")
            for name, key in mtoon.MAPS.items()
            if toon.get(key) is not None
        }
    elif "KHR_materials_unlit" in extensions:
        material, uses = replace(material, shading="unlit", emission=(0.0, 0.0, 0.0)), {}
    else:
        material = replace(material, gloss=(1 - within(pbr.roughness_factor)) ** 2, metal=within(pbr.metallic_factor))
        uses |= {"metal_roughness": pbr.metallic_roughness_texture, "occlusion": finish.occlusion_texture}
    return replace(material, **_noted(finish.extras)), pbr.base_color_texture, uses


def _noted(extras: Any) -> dict[str, Any]:
    """What glTF has no word for, which our exports and upgraded materials note in their extras."""
    extras = extras if isinstance(extras, dict) else {}
    noted: dict[str, Any] = {}
    if isinstance(warmth := extras.get("warmth"), float):
        noted["warmth"] = within(warmth)
    if isinstance(queue := extras.get("queue"), int):
        noted["queue"] = int(within(queue, 0, 5000))
    if isinstance(writes := extras.get("writesDepth"), bool):
        noted["writes_depth"] = writes
    return noted
