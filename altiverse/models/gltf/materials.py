"""glTF and MToon materials, reduced to what the stage draws."""

import io
import warnings
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from altiverse.errors import AltiverseError, log
from altiverse.models.files import MAX_TEXTURE
from altiverse.models.gltf import schema
from altiverse.models.gltf.document import Document, MissingFileError, convert, pick
from altiverse.models.gltf.meshes import Piece
from altiverse.models.model import Colour, Material
from skeleton.core.humanoid import Doubles, Floats

WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_ALPHAS: dict[str, Literal["opaque", "mask", "blend"]] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_KEPT_SIZE = 4096  # larger textures are halved: one of 8,192 pixels would take a model's whole allowance


class _Toon(schema.GltfProperty):
    shade_color_factor: schema.Three = (0, 0, 0)


class _OldToon(schema.GltfProperty):
    shader: str = ""
    vector_properties: dict[str, list[float]] = {}  # noqa: RUF012


class _OldToons(schema.GltfProperty):
    material_properties: list[_OldToon] = []  # noqa: RUF012


def to_srgb(linear: ArrayLike) -> Doubles:
    value = np.clip(np.asarray(linear, np.float64), 0, 1)
    return np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)


def to_linear(srgb: ArrayLike) -> Doubles:
    value = np.clip(np.asarray(srgb, np.float64), 0, 1)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def _colour(values: Doubles) -> Colour:
    return float(values[0]), float(values[1]), float(values[2])


class Materials:
    """Decodes only the materials and pictures that are drawn, once each."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._old_toons = convert(document.root.extensions.get("VRM", {}), _OldToons, "VRM data").material_properties
        self._materials = {schema.ABSENT: Material(colour=(0.8, 0.8, 0.8, 1.0))}
        self._pictures: dict[int, NDArray[np.uint8] | None] = {}

    def material(self, index: int) -> Material:
        if index not in self._materials:
            self._materials[index] = self._read(index)
        return self._materials[index]

    def uvs(self, piece: Piece) -> Floats | None:
        """The coordinates that the colour texture uses, with its transform applied."""
        if self.material(piece.source.material).texture is None:
            return None
        use = _base(self.document.root.materials[piece.source.material])[1]
        moved = convert(use.extensions.get("KHR_texture_transform", {}), schema.TextureTransform, "texture transform")
        number = use.tex_coord if moved.tex_coord is None else moved.tex_coord
        uvs = piece.attribute(self.document, piece.source.attributes.get(f"TEXCOORD_{number}"), 2)
        if uvs is None:
            return np.zeros((len(piece.used), 2), np.float32)
        cosine, sine = np.cos(moved.rotation), np.sin(moved.rotation)
        placed = (uvs * moved.scale) @ np.array([[cosine, -sine], [sine, cosine]]) + moved.offset
        return np.asarray(np.clip(np.nan_to_num(placed), -1e6, 1e6), np.float32)

    def _read(self, index: int) -> Material:
        root = self.document.root
        finish = pick(root.materials, index, "material")
        factor, use = _base(finish)
        colour, emission = to_srgb(factor[:3]), to_srgb(finish.emissive_factor)
        if finish.emissive_texture and emission.any():
            emission = np.zeros(3)  # the factor alone would light up the whole surface
        material = Material(
            name=finish.name or "",
            colour=(*_colour(colour), float(np.clip(factor[3], 0, 1))),
            alpha=_ALPHAS[finish.alpha_mode],
            cutoff=float(np.clip(finish.alpha_cutoff, 0, 1)),
            shading="unlit" if "KHR_materials_unlit" in finish.extensions else "lit",
            emission=_colour(emission),
            gloss=float(1 - np.clip(finish.pbr_metallic_roughness.roughness_factor, 0, 1)) ** 2,
            warmth=_warmth(finish),
            double_sided=finish.double_sided,
        )
        if (shade := self._shade(index)) is not None:
            ratio = np.clip(shade / np.maximum(colour, 0.01), 0.4, 1)
            material = replace(material, shading="toon", shade=_colour(ratio))
        if use.index == schema.ABSENT:
            return material
        texture = pick(root.textures, use.index, "texture")
        sampler = schema.Sampler() if texture.sampler < 0 else pick(root.samplers, texture.sampler, "sampler")
        webp = convert(texture.extensions.get("EXT_texture_webp", {}), schema.Texture, "WebP texture")
        return replace(
            material,
            texture=self._picture(texture.source if webp.source < 0 else webp.source),
            wrap=(WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")),
            nearest=sampler.mag_filter == 9728,
        )

    def _shade(self, index: int) -> Doubles | None:
        """The colour of a toon material's dark side."""
        if (toon := self.document.root.materials[index].extensions.get("VRMC_materials_mtoon")) is not None:
            return to_srgb(convert(toon, _Toon, "MToon material").shade_color_factor)
        if index < len(self._old_toons) and "MToon" in self._old_toons[index].shader:
            shade = self._old_toons[index].vector_properties.get("_ShadeColor", [])
            return np.array(shade[:3] if len(shade) >= 3 else Material.shade)
        return None

    def _picture(self, index: int) -> NDArray[np.uint8] | None:
        if index not in self._pictures:
            try:
                self._pictures[index] = self._decode(index)
            except MissingFileError as error:
                self._pictures[index] = None
                self.document.notes.append(f"drawn without a texture: {error}")
                log.warning("%s: drawn without a texture: %s", self.document.path, error)
        return self._pictures[index]

    def _decode(self, index: int) -> NDArray[np.uint8]:
        if index == schema.ABSENT:
            raise MissingFileError("its picture is in a format such as KTX2; export it with PNG, JPEG or WebP")
        image = pick(self.document.root.images, index, "image")
        data: Any = self.document.fetch(image.uri) if image.uri else self.document.view(image.buffer_view)
        too_large = f"its image {index} is larger than the limit of {MAX_TEXTURE:,} pixels a side; shrink it"
        try:
            with warnings.catch_warnings(action="ignore"):
                picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
                if max(picture.size) > MAX_TEXTURE:
                    raise AltiverseError(too_large)
                step = 2 if max(picture.size) > _KEPT_SIZE else 1
                self.document.budget.spend(picture.width * picture.height * 4 // step**2)
                return np.array(picture.convert("RGBA").reduce(step))
        except Image.DecompressionBombError:
            raise AltiverseError(too_large) from None
        except (OSError, ValueError, SyntaxError, EOFError):
            raise AltiverseError(f"its image {index} is damaged, or not PNG, JPEG or WebP; export it again") from None


def _warmth(finish: schema.GltfMaterial) -> float:
    """glTF has no word for skin, so our exports note it."""
    warmth = finish.extras.get("warmth") if isinstance(finish.extras, dict) else None
    return min(max(warmth, 0.0), 1.0) if isinstance(warmth, float) else 0.0


def _base(finish: schema.GltfMaterial) -> tuple[schema.Four, schema.TextureUse]:
    if (older := finish.extensions.get("KHR_materials_pbrSpecularGlossiness")) is not None:
        diffuse = convert(older, schema.SpecularGlossiness, "material")
        return diffuse.diffuse_factor, diffuse.diffuse_texture or schema.TextureUse()
    pbr = finish.pbr_metallic_roughness
    return pbr.base_color_factor, pbr.base_color_texture or schema.TextureUse()
