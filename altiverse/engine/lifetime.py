"""Entities that outlive `scene.clear()`, and how they end."""

import sys
from typing import Any

from ursina import Entity, camera, scene


def is_gone(entity: Any) -> bool:
    """Whether an Entity has been destroyed, or its parent has: Ursina 8 leaves the children adrift."""
    return bool(entity.is_empty() or entity.get_top() not in (scene.get_top(), camera.ui.get_top()))


def release(entity: Any) -> None:
    """Take an Entity out of the game, so that it can be freed. It stays readable, since the game may still hold it."""
    # New lists, since Ursina may be going through the old ones.
    scene.entities = [other for other in scene.entities if other is not entity]
    if hasattr(parent := entity.parent, "_children"):
        parent._children = [other for other in parent._children if other is not entity]
    if getattr(shader := getattr(entity, "_shader", None), "entity", None) is entity and shader is not None:
        shader.entity = None  # Ursina 8's shared shaders keep the last Entity that took them
    if not entity.is_empty():
        scene.collidables.discard(entity)
        entity.clear_python_tag("Entity")
        entity.detach_node()


class Persistent(Entity):
    """Survives `scene.clear()`, and ends with `destroy()` or `close()`. A subclass frees what it holds in `_close`."""

    _closed = False

    def __init__(self, **attributes: Any) -> None:
        super().__init__(eternal=True, **attributes)

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def eternal(self) -> bool:
        # Ursina has one flag for both, and `destroy` passes over an eternal Entity in silence. Only the asker differs.
        asker = sys._getframe(1)
        destroying = asker.f_code.co_name == "_destroy" and asker.f_globals["__name__"].startswith("ursina.")
        return getattr(self, "_eternal", False) and not destroying and not self.closed

    @eternal.setter
    def eternal(self, eternal: bool) -> None:
        self._eternal = eternal

    def close(self) -> None:
        """End it for good. Closing it again does nothing."""
        if not self.closed:
            self._closed = True
            self._close()
            release(self)

    def on_destroy(self) -> None:
        self.close()

    def _close(self) -> None:
        raise NotImplementedError
