"""Materials and their maps, as glTF."""

import io

import numpy as np
from PIL import Image

from altiverse.models.gltf import mtoon
from altiverse.models.gltf.colours import to_linear, within
from altiverse.models.gltf.glb_writer import GlbWriter, Json
from altiverse.models.gltf.materials import COLOUR_BINDS, STRENGTH
from altiverse.models.gltf.textures import WRAPS
from altiverse.models.model import Material, MToon, TextureMap

_WRAP_CODES = {name: code for code, name in WRAPS.items()}
_BIND_TYPES = {part: name for name, part in COLOUR_BINDS.items()}
_STRENGTHS = {"normal": "scale", "shift": "scale", "occlusion": "strength"}
_CORE_MAPS = {"normal": "normalTexture", "occlusion": "occlusionTexture", "emission": "emissiveTexture"}


class MaterialWriter:
    def __init__(self, glb: GlbWriter) -> None:
        self.glb = glb
        self._materials: dict[Material, int] = {}
        self._images: dict[int, int] = {}

    def index(self, material: Material) -> int:
        if material not in self._materials:
            self._materials[material] = self.glb.add("materials", self._entry(material))
        return self._materials[material]

    def binds(self, materials: list[Material], morphs: dict[int, float]) -> Json:
        """What an expression made of these morphs does to these materials, in VRM 1.0's words."""
        binds: Json = {"materialColorBinds": [], "textureTransformBinds": []}
        for material in materials:
            for change in (change for change in material.changes if change.morph in morphs):
                value, binds["materialWeight"] = change.value, float(morphs[change.morph])
                bind: Json = {"material": self.index(material)}
                if change.part == "uvs":
                    binds["textureTransformBinds"].append(bind | {"scale": value[:2], "offset": value[2:]})
                else:
                    target = [*to_linear(value[:3]).tolist(), value[3]]
                    binds["materialColorBinds"].append(bind | {"type": _BIND_TYPES[change.part], "targetValue": target})
        return binds

    def _entry(self, material: Material) -> Json:
        pbr: Json = {
            "baseColorFactor": [*to_linear(material.colour[:3]).tolist(), within(material.colour[3])],
            "metallicFactor": within(material.metal),
            "roughnessFactor": 1 - within(material.gloss) ** 0.5,
        }
        entry: Json = {
            "name": material.name,
            "pbrMetallicRoughness": pbr,
            "emissiveFactor": to_linear(material.emission).tolist(),
            "alphaMode": material.alpha.upper(),
            "doubleSided": material.double_sided,
            "extras": {"warmth": float(material.warmth), "queue": material.queue, "writesDepth": material.writes_depth},
        }
        if material.alpha == "mask":
            entry["alphaCutoff"] = float(material.cutoff)
        if material.texture is not None:
            pbr["baseColorTexture"] = self._use("colour", TextureMap(material.texture, material.wrap, material.nearest))
        uses = {name: self._use(name, texture) for name, texture in material.maps.items()}
        entry |= {key: uses[name] for name, key in _CORE_MAPS.items() if name in uses}
        if "metal_roughness" in uses:
            pbr["metallicRoughnessTexture"] = uses["metal_roughness"]
        extensions: Json = {}
        if material.emission_strength != 1:
            extensions[STRENGTH] = {"emissiveStrength": material.emission_strength}
        if material.shading == "unlit":
            extensions["KHR_materials_unlit"] = {}
        elif material.shading == "toon":
            toon = material.mtoon or MToon(shade=tuple(np.multiply(material.shade, material.colour[:3]).tolist()))
            if material.mtoon is None and material.texture is not None:
                uses["shade"] = pbr["baseColorTexture"]
            maps = {key: uses[name] for name, key in mtoon.MAPS.items() if name in uses}
            extensions[mtoon.EXTENSION] = mtoon.toon_json(toon, material.queue, bool(material.writes_depth)) | maps
        for extension in extensions:
            self.glb.uses(extension)
        return entry | ({"extensions": extensions} if extensions else {})

    def _use(self, name: str, texture: TextureMap) -> Json:
        if id(texture.pixels) not in self._images:
            png = io.BytesIO()
            Image.fromarray(np.asarray(texture.pixels)).save(png, "PNG", compress_level=3)
            image = {"bufferView": self.glb.view(png.getvalue()), "mimeType": "image/png"}
            self._images[id(texture.pixels)] = self.glb.add("images", image)
        across, down = (_WRAP_CODES[wrap] for wrap in texture.wrap)
        sampler = {"wrapS": across, "wrapT": down, "magFilter": 9728 if texture.nearest else 9729}
        source = {"source": self._images[id(texture.pixels)], "sampler": self.glb.add("samplers", sampler)}
        use: Json = {"index": self.glb.add("textures", source), "texCoord": int(texture.second)}
        return use | ({_STRENGTHS[name]: texture.strength} if name in _STRENGTHS else {})
