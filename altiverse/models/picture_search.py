"""Finding a texture whose path is one on its maker's disk."""

import os
import re
from collections import deque
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".tif", ".tiff", ".dds", ".psd")
_MOST_ENTRIES = 20_000  # looked at in the model's folder, which may be all of somebody's downloads
_TEXTURE_FOLDER = re.compile(r"textur|^(tex|maps|materials|sourceimages)$", re.IGNORECASE)
_ByName = dict[str, list[Path]]


class PictureSearch:
    """In and below a model's folder and then, with `siblings`, in folders beside it that are named for textures."""

    def __init__(self, model: Path, siblings: bool, suffixes: tuple[str, ...] = SUFFIXES) -> None:
        self._folder, self._stem = model.parent.resolve(), model.stem.lower()
        self._siblings, self._suffixes = siblings, suffixes

    def find(self, wanted: PurePosixPath) -> Path | None:
        """Files are matched by name in any case, then by the folders that they are in."""
        names = (wanted.name.lower(), *(wanted.stem.lower() + suffix for suffix in self._suffixes))
        root, found = self._folder, next(filter(None, map(self._below.get, names)), [])
        if not found and self._siblings:
            root, found = root.parent, next(filter(None, map(self._beside.get, names)), [])

        def likeness(path: Path) -> tuple[int, bool]:
            ours = PurePosixPath(path.relative_to(root).as_posix().lower())
            return len({*ours.parent.parts} & {*str(wanted.parent).lower().split("/")}), self._stem in str(ours)

        return max(found, key=likeness, default=None)

    @cached_property
    def _below(self) -> _ByName:
        return self._pictures([self._folder])

    @cached_property
    def _beside(self) -> _ByName:
        entries = _entries(self._folder.parent, _MOST_ENTRIES)
        return self._pictures([Path(each) for each in entries if _TEXTURE_FOLDER.search(each.name) and _is_own(each)])

    def _pictures(self, roots: list[Path]) -> _ByName:
        """Nearest first, by lower-case name. No link leads out of `roots`."""
        files: _ByName = {}
        folders, left = deque(roots), _MOST_ENTRIES
        while folders and left:
            for entry in _entries(folders.popleft(), left):
                left, path = left - 1, Path(entry)
                with suppress(OSError, RuntimeError):
                    if _is_own(entry):
                        folders.append(path)
                    elif path.suffix.lower() in self._suffixes and entry.is_file():
                        real = path.resolve() if entry.is_symlink() else path
                        if any(real.is_relative_to(root) for root in roots):
                            files.setdefault(entry.name.lower(), []).append(path)
        return files


def _entries(folder: Path, most: int) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(islice(entries, most), key=lambda entry: entry.name)
    return []


def _is_own(entry: os.DirEntry[str]) -> bool:
    """A folder that is neither hidden nor a link."""
    return entry.is_dir(follow_symlinks=False) and not entry.name.startswith(".")
