"""A glTF's pictures, each decoded once."""

import io
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from altiverse.errors import AltiverseError, log
from altiverse.models.files import MAX_TEXTURE
from altiverse.models.gltf import schema
from altiverse.models.gltf.document import Document, MissingFileError, convert, pick
from altiverse.models.model import TextureMap

WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_COLOUR_SIDE = 4096  # larger textures are halved: one of 8,192 pixels would take a model's whole allowance
_MAP_SIDE = 2048
# The other maps have allowances of their own, so that a model is never refused for having them.
_MAP_PIXELS_KEPT, _MAP_PIXELS_READ = 2**25, 2**28


class Pictures:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._decoded: dict[tuple[int, bool], NDArray[np.uint8] | None] = {}
        self._read = 0
        self._share = _MAP_PIXELS_KEPT // max(len(document.root.images), 1)

    def texture(self, use: schema.TextureUse | None, is_colour: bool = False) -> TextureMap | None:
        if use is None or use.index == schema.ABSENT:
            return None
        root = self.document.root
        texture = pick(root.textures, use.index, "texture")
        sampler = schema.Sampler() if texture.sampler < 0 else pick(root.samplers, texture.sampler, "sampler")
        webp = convert(texture.extensions.get("EXT_texture_webp", {}), schema.Texture, "WebP texture")
        pixels = self._picture(texture.source if webp.source < 0 else webp.source, is_colour)
        wrap = WRAPS.get(sampler.wrap_s, "repeat"), WRAPS.get(sampler.wrap_t, "repeat")
        return None if pixels is None else TextureMap(pixels, wrap, sampler.mag_filter == 9728)

    def _picture(self, index: int, is_colour: bool) -> NDArray[np.uint8] | None:
        key = index, is_colour or (index, True) in self._decoded
        if key not in self._decoded:
            try:
                self._decoded[key] = self._decode(*key)
            except AltiverseError as error:
                if is_colour and not isinstance(error, MissingFileError):
                    raise
                self._decoded[key] = None
                self.document.notes.append(f"drawn without a texture: {error}")
                log.warning("%s: drawn without a texture: %s", self.document.path, error)
        return self._decoded[key]

    def _decode(self, index: int, is_colour: bool) -> NDArray[np.uint8]:
        if index == schema.ABSENT:
            raise MissingFileError("its picture is in a format such as KTX2; export it with PNG, JPEG or WebP")
        image = pick(self.document.root.images, index, "image")
        data: Any = self.document.fetch_picture(image.uri) if image.uri else self.document.view(image.buffer_view)
        too_large = f"its image {index} is larger than the limit of {MAX_TEXTURE:,} pixels a side; shrink it"
        try:
            with warnings.catch_warnings(action="ignore"):
                picture = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
                if max(picture.size) > MAX_TEXTURE:
                    raise AltiverseError(too_large)
                return _rgba(picture, self._step(index, picture, is_colour))
        except Image.DecompressionBombError:
            raise AltiverseError(too_large) from None
        except (OSError, ValueError, SyntaxError, EOFError):
            raise AltiverseError(f"its image {index} is damaged, or not PNG, JPEG or WebP; export it again") from None

    def _step(self, index: int, picture: Image.Image, is_colour: bool) -> int:
        """How many times smaller it is kept."""
        count, step = picture.width * picture.height, 1
        if is_colour:
            step = 2 if max(picture.size) > _COLOUR_SIDE else 1
            self.document.budget.spend(count * 4 // step**2)
            return step
        self._read += count
        if self._read > _MAP_PIXELS_READ:
            raise AltiverseError(f"its maps have too many pixels to read image {index}; shrink them")
        while max(picture.size) > _MAP_SIDE * step or count > max(self._share, 1) * step**2:
            step *= 2
        return step


def _rgba(picture: Image.Image, step: int) -> NDArray[np.uint8]:
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip and not scale
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    # Band by band, or else Pillow would lose the colour wherever alpha is 0.
    return np.dstack([np.asarray(band.reduce(step)) for band in picture.convert("RGBA").split()])
