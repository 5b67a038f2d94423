"""Finds a font for each character: Ursina's own where it will do, and else one of the system's."""

import os
import sys
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from PIL import ImageFont

# Broad fonts, by the start of their file names in lower case, with the best first.
_BROAD = (
    *("notosanscjk-regular", "notosanscjk", "msyh", "yugothr", "msgothic", "malgun", "pingfang", "hiragino sans"),
    *("applesdgothicneo", "wqy", "droidsansfallback", "dejavusans.", "segoeui.", "seguisym", "nirmala", "leelawui"),
    *("arial unicode", "arialuni", "notosans-regular", "notosanssymbols", "freesans.", "unifont"),
)
_EMOJI = ("notocoloremoji", "seguiemj", "apple color emoji", "twemoji", "notoemoji")
_BITMAP_SIZES = (109, 160, 96, 64)  # emoji fonts made of pictures load only at the sizes that they hold
_UNASSIGNED = "\U0010fffd"


@cache
def own_font() -> str:
    ursina = find_spec("ursina")
    assert ursina is not None and ursina.origin is not None
    return str(Path(ursina.origin).parent / "fonts" / "OpenSans-Regular.ttf")


@cache
def _installed() -> dict[str, str]:
    """The system's font files, by their names in lower case."""
    if sys.platform == "win32":
        folders = [Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts"]
    elif sys.platform == "darwin":
        folders = [Path("/System/Library/Fonts"), Path("/Library/Fonts"), Path.home() / "Library/Fonts"]
    else:
        folders = [Path("/usr/share/fonts"), Path("/usr/local/share/fonts"), Path.home() / ".local/share/fonts"]
    files = (path for folder in folders for path in folder.rglob("*") if path.suffix in (".ttf", ".ttc", ".otf"))
    return {path.name.lower(): str(path) for path in sorted(files)}


@lru_cache(maxsize=256)
def _named(start: str) -> str | None:
    return next((path for name, path in _installed().items() if name.startswith(start)), None)


@lru_cache(maxsize=128)
def load(path: str, size: int) -> ImageFont.FreeTypeFont | None:
    """The font at this size if it can be had, or else at another, which the caller scales. None if it is damaged."""
    for attempt in (size, *_BITMAP_SIZES):
        try:
            return ImageFont.truetype(path, attempt)
        except OSError:
            continue
    return None


def _has(path: str, character: str) -> bool:
    font = load(path, 16)
    if font is None:
        return False
    shape, missing = (font.getmask(text, "L") for text in (character, _UNASSIGNED))
    return shape.size != (0, 0) and (shape.size != missing.size or bytes(shape) != bytes(missing))


@lru_cache(maxsize=8192)
def font_for(character: str) -> str:
    """The file of a font that has this character. Where none does, our own, which draws a box."""
    if character.isascii() or character.isspace() or _has(own_font(), character):
        return own_font()
    name = unicodedata.name(character, "")
    if not name:
        return own_font()
    script = f"notosans{name.split()[0].lower()}-regular"
    starts = (*_EMOJI, *_BROAD) if unicodedata.category(character) == "So" else (script, *_BROAD, *_EMOJI)
    return next((path for start in starts if (path := _named(start)) and _has(path, character)), own_font())
