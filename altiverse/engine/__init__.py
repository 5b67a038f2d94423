"""Altiverse in Ursina. The offscreen modules, `stills` and `film`, need no window and never import Ursina."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from altiverse.engine.capture.portrait import Portrait
    from altiverse.engine.film import Film
    from altiverse.engine.input.controller import PlayerController
    from altiverse.engine.light.lighting import Lamp, Lighting
    from altiverse.engine.render.items import solid
    from altiverse.engine.render.shaders import shadow_shader
    from altiverse.engine.render.shapes import ShapeMesh, shape_mesh
    from altiverse.engine.stage import Stage
    from altiverse.engine.text import PlainText
    from altiverse.library.schema.items import ItemPart

__all__ = [
    "Film",
    "ItemPart",
    "Lamp",
    "Lighting",
    "PlainText",
    "PlayerController",
    "Portrait",
    "ShapeMesh",
    "Stage",
    "shadow_shader",
    "shape_mesh",
    "solid",
]

_MODULES = {
    **dict.fromkeys(("ItemPart", "ShapeMesh", "shape_mesh"), "render.shapes"),
    "solid": "render.items",
    "Lamp": "light.lighting",
    "Lighting": "light.lighting",
    "PlainText": "text",
    "PlayerController": "input.controller",
    "Portrait": "capture.portrait",
    "shadow_shader": "render.shaders",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, name.lower())}"), name)
