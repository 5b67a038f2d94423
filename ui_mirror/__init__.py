"""The Mirror: a panel that shows a player their avatar's face, and lets them choose what it feels and does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ui_mirror.buttons import Button
    from ui_mirror.mirror import Mirror
    from ui_mirror.picking import Pick

__all__ = ["Button", "Mirror", "Pick"]

_MODULES = {"Button": "buttons", "Mirror": "mirror", "Pick": "picking"}


def __getattr__(name: str) -> Any:
    """Ursina is imported only when the panel is: a profile can be read without it."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
