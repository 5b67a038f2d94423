"""FBX materials as glTF ones: Lambert and Phong, and the physical materials of Maya, 3ds Max and Blender."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from PIL import Image, ImageChops, ImageStat

from altiverse.models.fbx.objects import FbxFile, FbxObject
from altiverse.models.fbx.pictures import FbxPictures, UnreadablePictureError
from altiverse.models.gltf.glb_writer import GlbWriter, Json

# The properties to which tools connect each map, without prefixes such as "Maya|".
_SLOTS = {
    "colour": "DiffuseColor baseColor base_color_map TEX_color_map",
    "opacity": "TransparentColor TransparencyFactor opacity cutout_map opacity_map",
    "normal": "NormalMap TEX_normal_map norm_map normalCamera Bump bump_map",
    "emission": "EmissiveColor EmissiveFactor emissionColor emit_color_map TEX_emissive_map",
    "occlusion": "TEX_ao_map ao_map",
    "roughness": "specularRoughness roughness_map TEX_roughness_map",
    "metal": "metalness metalness_map TEX_metallic_map",
}
# Phong's, for which Blender has other uses.
_PHONG_SLOTS = {"specular": "SpecularColor SpecularFactor", "gloss": "ShininessExponent Shininess"}
_BLENDER_SLOTS = {"roughness": "ShininessExponent Shininess", "metal": "ReflectionFactor"}
_MAYBE_HEIGHTS = ("Bump", "bump_map", "normalCamera")
_SATIN, _SMOOTHEST = 0.6, 0.8  # where a Phong map is white: below them no highlight shows, and above it looks wet
_REPEAT, _CLAMP = 10497, 33071


@dataclass(eq=False)
class Converted:
    index: int = -1
    uv_sets: list[str] = field(default_factory=list)  # the names of those that its textures use, by texCoord
    textured: bool = False


class Shading:
    def __init__(self, file: FbxFile, pictures: FbxPictures, glb: GlbWriter) -> None:
        self.pictures, self.glb = pictures, glb
        self.problems: dict[str, None] = {}  # with pictures that were done without
        self._by_blender = "Blender" in file.header.child("Creator").text()
        self._converted: dict[FbxObject, Converted] = {}
        materials = file.all("Material")
        # Some exporters mark everything as wholly transparent.
        self._opacity_is_meant = any(_opacity(material) > 0 for material in materials)
        self._has_solid_parts = any("opacity" not in self._maps(material) for material in materials)

    def material(self, source: FbxObject) -> Converted:
        if source not in self._converted:
            self._converted[source] = converted = Converted()
            converted.index = self.glb.add("materials", self._entry(source, converted))
        return self._converted[source]

    def _maps(self, source: FbxObject) -> dict[str, tuple[str, FbxObject]]:
        """For each use, the property and its texture."""
        linked = {slot.rpartition("|")[2]: file for each, slot in source.inputs if (file := _file_texture(each))}
        maps = {}
        for use, slots in (_SLOTS | (_BLENDER_SLOTS if self._by_blender else _PHONG_SLOTS)).items():
            if slot := next((slot for slot in slots.split() if slot in linked), None):
                maps[use] = slot, linked[slot]
        return maps

    @contextmanager
    def _if_readable(self) -> Iterator[None]:
        try:
            yield
        except UnreadablePictureError as error:
            self.problems[str(error)] = None

    def _entry(self, source: FbxObject, converted: Converted) -> Json:
        slots = self._maps(source)
        maps = {use: texture for use, (_, texture) in slots.items()}
        opacity = _opacity(source) if self._opacity_is_meant and "opacity" not in maps else 1.0
        pbr: Json = {
            "baseColorFactor": [*_colour(source), opacity],
            "roughnessFactor": _roughness(source, self._by_blender),
            "metallicFactor": _metal(source, self._by_blender),
        }
        glow = np.clip(source.vector("EmissiveColor") * source.number("EmissiveFactor", 1), 0, 1).tolist()
        entry: Json = {"name": source.name, "pbrMetallicRoughness": pbr, "emissiveFactor": glow}
        entry["alphaMode"] = _mode(opacity)
        converted.textured = "colour" in maps
        if converted.textured:  # for where the picture is missing: white would wash out the shape
            pbr["baseColorFactor"][:3] = [min(value, 0.4) for value in _colour(source)]

        if "opacity" in maps:
            # Without its map, a card of lashes or hair would hide the face behind it.
            entry |= {"doubleSided": True} | ({"alphaMode": "BLEND"} if self._has_solid_parts else {})
            pbr["baseColorFactor"][3] = 0.2 if self._has_solid_parts else 1.0
            with self._if_readable():
                image, entry["alphaMode"] = self._with_opacity(maps.get("colour"), maps["opacity"])
                pbr["baseColorTexture"] = self._use(maps.get("colour", maps["opacity"]), image, converted)
                pbr["baseColorFactor"] = [1.0] * 4 if "colour" in maps else [*_colour(source), 1.0]
        if "colour" in maps and "baseColorTexture" not in pbr:
            with self._if_readable():
                pbr["baseColorTexture"] = self._use(maps["colour"], self.pictures.image(maps["colour"]), converted)
                pbr["baseColorFactor"], entry["alphaMode"] = [1.0, 1.0, 1.0, opacity], _mode(opacity)
        for use, key in (
            ("normal", "normalTexture"),
            ("emission", "emissiveTexture"),
            ("occlusion", "occlusionTexture"),
        ):
            with self._if_readable():
                if use in maps and not (slots[use][0] in _MAYBE_HEIGHTS and _is_grey(self.pictures.decoded(maps[use]))):
                    entry[key] = self._use(maps[use], self.pictures.image(maps[use]), converted)
        if "emission" in maps:  # the map stands in for the colour, so one that is missing must not leave a glow
            strength = float(np.clip(source.number("EmissiveFactor", 1), 0, 1)) * ("emissiveTexture" in entry)
            entry["emissiveFactor"] = [strength] * 3
        if packed := {use: texture for use, texture in maps.items() if use in ("roughness", "metal")}:
            with self._if_readable():
                pbr["metallicRoughnessTexture"] = self._use(
                    next(iter(packed.values())), self._packed(packed), converted
                )
                pbr |= {{"roughness": "roughnessFactor", "metal": "metallicFactor"}[use]: 1.0 for use in packed}
        elif phong := {use: texture for use, texture in maps.items() if use in _PHONG_SLOTS}:
            with self._if_readable():
                image = self._as_roughness(phong, _phong_roughness(source))
                pbr["metallicRoughnessTexture"] = self._use(next(iter(phong.values())), image, converted)
                pbr["roughnessFactor"] = 1.0
        return entry

    def _with_opacity(self, colour: FbxObject | None, opacity: FbxObject) -> tuple[int, str]:
        """The image that has both, and the alpha mode that suits it."""
        pictures = self.pictures
        picture = pictures.decoded(opacity)
        same = colour is not None and pictures.data(colour) == pictures.data(opacity)
        has_alpha = picture.mode == "RGBA" and picture.getchannel("A").getextrema() != (255, 255)
        if same and not has_alpha:
            return pictures.image(opacity), "OPAQUE"
        alpha = picture.getchannel("A") if has_alpha else picture.convert("L")
        counts = alpha.histogram()
        clear, partial, solid = sum(counts[:16]), sum(counts[16:224]), sum(counts[224:])
        mode = "OPAQUE" if not clear + partial else "MASK" if solid > 2 * partial else "BLEND"
        if same:
            return pictures.image(opacity), mode
        merged = pictures.decoded(colour).convert("RGB") if colour else Image.new("RGB", alpha.size, "white")
        merged = merged.resize((max(merged.width, alpha.width), max(merged.height, alpha.height)))
        merged.putalpha(alpha.resize(merged.size))
        return pictures.add(merged), mode

    def _packed(self, maps: dict[str, FbxObject]) -> int:
        """glTF keeps roughness in green and metal in blue."""
        greys = {use: self.pictures.decoded(texture).convert("L") for use, texture in maps.items()}
        white = Image.new("L", max(grey.size for grey in greys.values()), 255)
        bands = [greys.get(use, white).resize(white.size) for use in ("roughness", "metal")]
        return self.pictures.add(Image.merge("RGB", [white, *bands]))

    def _as_roughness(self, maps: dict[str, FbxObject], roughness: float) -> int:
        """A gloss map says how smooth a surface is, and it is matt where a specular map is black."""
        greys = {use: self.pictures.decoded(texture).convert("L") for use, texture in maps.items()}
        white = Image.new("L", max(grey.size for grey in greys.values()), 255)
        gloss, specular = (greys.get(use, white).resize(white.size) for use in ("gloss", "specular"))
        smoothest = _SMOOTHEST if "gloss" in maps else float(np.clip(1 - roughness, _SATIN, _SMOOTHEST))
        # A highlight's strength goes roughly as the square of smoothness.
        smooth = ImageChops.multiply(gloss, specular.point(lambda value: round((255 * value) ** 0.5)))
        rough = smooth.point(lambda value: round(255 - value * smoothest))
        return self.pictures.add(Image.merge("RGB", [white, rough, white]))

    def _use(self, texture: FbxObject, image: int, converted: Converted) -> Json:
        if (uv_set := texture.text("UVSet")) not in converted.uv_sets:
            converted.uv_sets.append(uv_set)
        wraps = {"wrapS": "WrapModeU", "wrapT": "WrapModeV"}
        sampler = {key: _CLAMP if texture.number(name) == 1 else _REPEAT for key, name in wraps.items()}
        entry = {"source": image, "sampler": self.glb.add("samplers", sampler)}
        use: Json = {"index": self.glb.add("textures", entry), "texCoord": converted.uv_sets.index(uv_set)}
        (u, v, _), (wide, high, _) = texture.vector("Translation").tolist(), texture.vector("Scaling", 1).tolist()
        if (u, v, wide, high) != (0, 0, 1, 1):
            use["extensions"] = {"KHR_texture_transform": {"offset": [u, 1 - high - v], "scale": [wide, high]}}
        return use


def _file_texture(texture: FbxObject) -> FbxObject | None:
    """Layered textures and shader nodes lead to the first texture behind them that names a file."""
    for _ in range(4):
        if texture.kind not in ("Texture", "LayeredTexture"):
            break
        if not (behind := texture.sources("Texture") or texture.sources("LayeredTexture")):
            named = texture.record.child("FileName").text() or texture.record.child("RelativeFilename").text()
            return texture if named or texture.sources("Video") else None
        texture = behind[0]
    return None


def _mode(opacity: float) -> str:
    return "BLEND" if opacity < 0.99 else "OPAQUE"


def _own(source: FbxObject, *names: str) -> str | None:
    return next((name for name in names if name in source.own), None)


def _colour(source: FbxObject) -> list[float]:
    physical = _own(
        source, "Maya|baseColor", "Maya|base_color", "3dsMax|Parameters|base_color", "3dsMax|main|basecolor"
    )
    colour = (
        source.vector(physical) if physical else source.vector("DiffuseColor", 0.8) * source.number("DiffuseFactor", 1)
    )
    return list(np.clip(colour, 0, 1).tolist())


def _opacity(source: FbxObject) -> float:
    clearness = source.number("TransparencyFactor") * float(source.vector("TransparentColor").mean())
    return float(np.clip(source.number("Opacity") if "Opacity" in source.own else 1 - clearness, 0, 1))


def _roughness(source: FbxObject, by_blender: bool) -> float:
    if physical := _own(source, "Maya|specularRoughness", "Maya|roughness", "3dsMax|Parameters|roughness"):
        return float(np.clip(source.number(physical), 0, 1))
    if by_blender:
        return max(1 - float(np.sqrt(_exponent(source))) / 10, 0)
    shines = source.vector("SpecularColor").max() * source.number("SpecularFactor", 1) > 0.02
    lambert = source.record.child("ShadingModel").text().lower() == "lambert"
    return _phong_roughness(source) if shines and not lambert else 1.0


def _exponent(source: FbxObject) -> float:
    return max(source.number("ShininessExponent", source.number("Shininess", 20)), 0)


def _phong_roughness(source: FbxObject) -> float:
    return float((2 / (_exponent(source) + 2)) ** 0.25)


def _metal(source: FbxObject, by_blender: bool) -> float:
    name = _own(
        source, "Maya|metalness", "Maya|metallic", "3dsMax|Parameters|metalness", *["ReflectionFactor"] * by_blender
    )
    return float(np.clip(source.number(name), 0, 1)) if name else 0.0


def _is_grey(picture: Image.Image) -> bool:
    """A bump slot holds heights as often as it holds normals, which are blue."""
    red, _, blue = picture.convert("RGB").split()
    return ImageStat.Stat(ImageChops.subtract(blue, red)).mean[0] < 40
