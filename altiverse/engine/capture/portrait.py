"""A live picture of one avatar, as a texture."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.core import CullFaceAttrib, RenderState
from ursina import Texture

from altiverse.engine.capture.framing import frame_of, point_camera, subject_of
from altiverse.engine.capture.key_light import KeyLight
from altiverse.engine.capture.offscreen import OVERSAMPLING, Canvas, is_software
from altiverse.engine.light.lighting import Lighting, beside_camera
from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.engine.render.bone_frames import bone_frame
from altiverse.engine.render.items import ItemRenderer
from skeleton.core.humanoid import HEAD, Doubles

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.world import World

BACKGROUND = (0.17, 0.19, 0.25)
_HALF_LIFE = 0.16  # seconds in which the camera makes up half of its way
_LEEWAY = 18.0  # degrees that the head may turn from the camera, which goes round with the rest


class Portrait(Texture):
    """Made by `Stage.portrait`. `framing`, `mirrored`, `yaw`, `background` and `active` may be changed at any time."""

    def __init__(
        self,
        world: "World",
        avatar: "Avatar",
        size: tuple[int, int],
        framing: str,
        mirrored: bool,
        background: tuple[float, ...],
    ) -> None:
        self._cached_image = self.path = None  # Ursina reads these, but sets them only for files
        self.avatar, self._world = avatar, world
        self.framing = framing
        self.mirrored, self.background = mirrored, background
        self.yaw = 0.0  # degrees round toward the avatar's left
        self.closed = False
        self._size = size
        self._frames, self._unseen = 0, 0.0  # since it was made, and the seconds since it was drawn
        fine = 1.5 if is_software() else OVERSAMPLING
        self._canvas = Canvas((round(size[0] * fine), round(size[1] * fine)), background)
        self._key = KeyLight(self._canvas.scene, Lighting(shadow_samples=8), 0 if is_software() else 1024)
        self._renderer = AvatarRenderer(world, self._canvas.scene, opaque=True, key_only=is_software())
        self._item_renderer = ItemRenderer(world, self._canvas.scene, holder=avatar)
        self._sockets = self._canvas.scene.attach_new_node("sockets")
        self._shot: Doubles | None = (
            None  # the middle of the picture from the avatar's feet, its span, a turn and a tilt
        )
        super().__init__(self._canvas.texture, filtering="bilinear")
        self._active = self.active = True

    @property
    def framing(self) -> str:
        return self._framing

    @framing.setter
    def framing(self, framing: str) -> None:
        frame_of(self._world.store.models[0].rig, framing)  # refuses a misspelt one now, and not in mid-frame
        self._framing = framing

    @property
    def active(self) -> bool:
        """While this is off the picture stands still, and costs nothing."""
        return not self.closed and self._active

    @active.setter
    def active(self, active: bool) -> None:
        if not self.closed:
            self._active = self._canvas.active = self._key.active = active

    @property
    def width(self) -> int:
        return self._size[0]

    @property
    def height(self) -> int:
        return self._size[1]

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._sockets.node().remove_all_children()
            self._key.remove()
            self._canvas.remove()

    def draw(self, dt: float, sockets: Sequence[Any] = (), stride: int = 1) -> None:
        """For the Stage to call in each frame, while the avatar is in the world. `sockets` carry what it holds.

        A picture is kept for `stride` frames, except while the avatar speaks, when its lips need every one.
        """
        avatar, camera = self.avatar, self._canvas.camera
        self._frames, self._unseen = self._frames + 1, self._unseen + dt
        due = self._frames < 3 or self._frames % stride == 0 or bool(self._world.body.head.speaking[avatar.row])
        self._canvas.active = self._key.active = due
        if not due:
            return
        dt, self._unseen = self._unseen, 0.0
        turn = math.radians(avatar.heading)
        to_world = np.array([[math.cos(turn), 0, -math.sin(turn)], [0, 1, 0], [math.sin(turn), 0, math.cos(turn)]])
        centre, span = subject_of(self._world, avatar.row, self.framing)
        nose = to_world @ bone_frame(self._world, avatar.row, HEAD)[2, :3]
        head = np.degrees([math.atan2(nose[0], nose[2]), math.asin(np.clip(nose[1], -1, 1))])
        head -= _LEEWAY * np.tanh(head / _LEEWAY / 2)
        # Eased in the avatar's own space, so that walking and turning never leave the camera behind.
        goal = np.array([*(to_world @ (centre - avatar.position)), span, *(head * (self.framing == "face"))])
        shot = goal if self._shot is None else goal + (self._shot - goal) * 0.5 ** (dt / _HALF_LIFE)
        shot[:3] = goal[:3] + np.clip(shot[:3] - goal[:3], -0.15 * shot[3], 0.15 * shot[3])
        self._shot = shot

        centre = shot[:3] @ to_world + avatar.position
        bearing, pitch = avatar.heading + shot[4] - self.yaw, 3.0 + shot[5]
        point_camera(camera, centre, shot[3], bearing, self.width / self.height, pitch)
        camera.set_sx(-1 if self.mirrored else 1)
        camera.node().initial_state = (
            RenderState.make(CullFaceAttrib.make_reverse()) if self.mirrored else RenderState.make_empty()
        )
        self._key.aim(beside_camera(camera, self._canvas.scene), centre, shot[3] * 0.75, 0.004 + shot[3] * 0.006)
        self._canvas.paint(self.background)
        self._renderer.draw(np.array([avatar.row], np.int32))
        self._item_renderer.draw()
        if list(self._sockets.node().children) != (wanted := [socket.node() for socket in sockets if socket.enabled]):
            self._sockets.node().remove_all_children()
            for node in wanted:
                self._sockets.node().add_child(node)
