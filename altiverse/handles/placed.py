"""What avatars and items share with Ursina's Entity, and what they do not."""

from typing import Any

from altiverse import checks
from altiverse.handles.guarded import Guarded

_NO_ENTITY = {
    "world_position world_x world_y world_z": "assign `position`, which is in the world's space",
    "rotation rotation_x rotation_z quaternion forward": "it stands upright; assign `heading`",
    "world_rotation world_rotation_x world_rotation_y world_rotation_z": "it stands upright; assign `heading`",
    "scale scale_x scale_y scale_z world_scale world_scale_x world_scale_y world_scale_z": "it is not an Entity",
    "origin origin_x origin_y origin_z parent world_parent": "it is not an Entity",
    "model color alpha texture shader billboard collider collision": "it is not an Entity",
    "visible enabled": "it is not an Entity; `world.remove` takes it away",
    "on_click update input": "it is not an Entity, so Ursina would never call this; see `world.every`, `stage.hovered`",
}


class _Coordinate(property):
    def __init__(self, axis: str) -> None:
        def move(thing: Any, value: float) -> None:
            thing.position = thing.position._replace(**{axis: checks.number(axis, value)})

        super().__init__(lambda thing: getattr(thing.position, axis), move)


class Positioned(Guarded, advice=_NO_ENTITY):
    """Has a `position` and a `heading`, whose parts also answer to Ursina's names."""

    heading: float
    x, y, z = map(_Coordinate, "xyz")

    @property
    def rotation_y(self) -> float:
        return self.heading

    @rotation_y.setter
    def rotation_y(self, heading: float) -> None:
        self.heading = heading
