"""A game's own `face.py` would hide our package of that name, and fail far from the cause."""

import importlib.util
import sys
from pathlib import Path

from altiverse.errors import AltiverseError

_OURS = ("hfusm", "skeleton", "face", "content")


class ShadowedError(AltiverseError, ImportError):
    pass


def refuse_shadows() -> None:
    home = Path(__file__).resolve().parent.parent
    for name in _OURS:
        if name in sys.modules:
            origin = getattr(sys.modules[name], "__file__", None)
        else:
            origin = getattr(importlib.util.find_spec(name), "origin", None)
        if origin and Path(origin).resolve().parent != home / name:
            raise ShadowedError(f'{origin} hides the package "{name}" that Altiverse needs: give yours another name')
