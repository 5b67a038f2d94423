"""The picture behind an FBX texture: embedded, or in a file near the model."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from PIL import Image

from altiverse.errors import AltiverseError
from altiverse.models.fbx.objects import FbxFile, FbxObject
from altiverse.models.files import MAX_TEXTURE, Budget, read_bytes
from altiverse.models.gltf.glb_writer import GlbWriter
from altiverse.models.picture_search import PictureSearch

_GLTF_FORMATS = ("PNG", "JPEG", "WEBP")
_FORMATS = (*_GLTF_FORMATS, "BMP", "TIFF", "DDS", "PSD", "TGA")


class UnreadablePictureError(AltiverseError):
    """A model can do without it."""


class FbxPictures:
    def __init__(self, file: FbxFile, search: PictureSearch | None, glb: GlbWriter) -> None:
        """With no `search`, only embedded pictures are found."""
        self.glb, self._search = glb, search
        self.fetched: dict[Path, bytes] = {}
        # Neither is kept: files as they are read, and pictures as they are converted.
        self._reading, self._decoding = Budget(), Budget()
        # Where textures share a picture, only one of them holds it.
        self._held = {video: data for video in file.all("Video") if (data := video.record.child("Content").blob())}
        self._embedded = {name: data for video, data in self._held.items() for name in _paths(video)}
        self._images: dict[bytes, int] = {}

    def data(self, texture: FbxObject) -> bytes:
        videos = texture.sources("Video")
        names = [name for holder in (texture, *videos) for name in _paths(holder)]
        if data := next(filter(None, [*map(self._held.get, videos), *map(self._embedded.get, names)]), None):
            return data
        if not self._search or (path := next(filter(None, map(self._search.find, names)), None)) is None:
            name = names[0].name if names else texture.name
            raise UnreadablePictureError(f"{name[:200]!r} is neither embedded nor in the model's folder; put it there")
        if path not in self.fetched:
            self.fetched[path] = read_bytes(path)
            self._reading.spend(len(self.fetched[path]) // 2)
        return self.fetched[path]

    def decoded(self, texture: FbxObject) -> Image.Image:
        with self._opened(texture) as picture:
            self._decoding.spend(picture.width * picture.height * 2)
            if picture.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
                return picture.point(lambda value: value / 257).convert("L")
            return picture.convert("RGBA" if picture.has_transparency_data else "RGB")

    def image(self, texture: FbxObject) -> int:
        """The glTF image that shows a texture as it is."""
        data = self.data(texture)
        if data not in self._images:
            with self._opened(texture) as picture:
                usable = picture.format in _GLTF_FORMATS
            self._images[data] = self._add(data) if usable else self.add(self.decoded(texture))
        return self._images[data]

    def add(self, picture: Image.Image) -> int:
        png = io.BytesIO()
        picture.save(png, "PNG", compress_level=0)
        return self._add(png.getvalue())

    def _add(self, data: bytes) -> int:
        return self.glb.add("images", {"bufferView": self.glb.view(data)})

    @contextmanager
    def _opened(self, texture: FbxObject) -> Iterator[Image.Image]:
        data, name = self.data(texture), next((path.name for path in _paths(texture)), texture.name)[:200]
        too_large = f"its texture {name!r} is larger than the limit of {MAX_TEXTURE:,} pixels a side; shrink it"
        try:
            with warnings.catch_warnings(action="ignore"):
                picture = Image.open(io.BytesIO(data), formats=_FORMATS)
                if max(picture.size) > MAX_TEXTURE:
                    raise AltiverseError(too_large)
                yield picture
        except Image.DecompressionBombError:
            raise AltiverseError(too_large) from None
        except AltiverseError:
            raise
        except (OSError, ValueError, SyntaxError, EOFError, NotImplementedError):
            raise UnreadablePictureError(f"{name!r} is damaged, or not one of {', '.join(_FORMATS)}") from None


def _paths(holder: FbxObject) -> list[PurePosixPath]:
    names = (holder.record.child(key).text() for key in ("RelativeFilename", "FileName", "Filename"))
    return [path for name in names if (path := PurePosixPath(name[-1000:].replace("\\", "/"))).name]
