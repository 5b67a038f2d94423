"""The picture behind an FBX texture: embedded, or somewhere in the model's folder."""

import io
import os
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from PIL import Image

from altiverse.errors import AltiverseError
from altiverse.models.fbx.objects import FbxFile, FbxObject
from altiverse.models.files import MAX_TEXTURE, Budget, read_bytes
from altiverse.models.gltf.glb_writer import GlbWriter

_GLTF_FORMATS = ("PNG", "JPEG", "WEBP")
_FORMATS = (*_GLTF_FORMATS, "BMP", "TIFF", "DDS", "PSD", "TGA")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".tif", ".tiff", ".dds", ".psd")
_MOST_ENTRIES = 20_000  # looked at in the model's folder, which may be all of somebody's downloads


class UnreadablePictureError(AltiverseError):
    """A model can do without it."""


class FbxPictures:
    def __init__(self, file: FbxFile, path: Path | None, glb: GlbWriter) -> None:
        """With no `path`, only embedded pictures are found."""
        self.glb, self._searches = glb, path is not None
        self.folder, self.stem = (path.parent.resolve(), path.stem.lower()) if path else (Path(), "")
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
        if (path := next(filter(None, map(self._located, names)), None)) is None:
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

    def _located(self, wanted: PurePosixPath) -> Path | None:
        """A path in an FBX is on its maker's disk, so files are matched by name, then by the folders they are in."""
        names = (wanted.name.lower(), *(wanted.stem.lower() + suffix for suffix in _SUFFIXES))
        found = next(filter(None, map(self._files.get, names)), [])

        def likeness(path: Path) -> tuple[int, bool]:
            ours = PurePosixPath(path.relative_to(self.folder).as_posix().lower())
            return len({*ours.parent.parts} & {*str(wanted.parent).lower().split("/")}), self.stem in str(ours)

        return max(found, key=likeness, default=None)

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        """The pictures in and below the model's folder, nearest first, by lower-case name."""
        files: dict[str, list[Path]] = {}
        folders, left = deque([self.folder] * self._searches), _MOST_ENTRIES
        while folders and left:
            with suppress(OSError, RuntimeError), os.scandir(folders.popleft()) as entries:
                for entry in sorted(islice(entries, left), key=lambda entry: entry.name):
                    left, path = left - 1, Path(entry.path)
                    if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                        folders.append(path)
                    elif path.suffix.lower() in _SUFFIXES and entry.is_file() and self._is_inside(entry):
                        files.setdefault(entry.name.lower(), []).append(path)
        return files

    def _is_inside(self, entry: os.DirEntry[str]) -> bool:
        return not entry.is_symlink() or Path(entry.path).resolve().is_relative_to(self.folder)


def _paths(holder: FbxObject) -> list[PurePosixPath]:
    names = (holder.record.child(key).text() for key in ("RelativeFilename", "FileName", "Filename"))
    return [path for name in names if (path := PurePosixPath(name[-1000:].replace("\\", "/"))).name]
