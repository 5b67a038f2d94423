"""A sun for scenes that have none of the game's."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import DirectionalLight, Vec3

from altiverse.engine.capture.offscreen import host
from altiverse.engine.light.lighting import Lighting, adopt_key, aim_key
from altiverse.engine.render.passes import SHADOW_CAMERAS


class KeyLight:
    """A shadow-casting key light of our own, for scenes apart from the game's. A `resolution` of 0 casts none."""

    def __init__(self, scene: Any, lighting: Lighting, resolution: int, detailed: bool = True) -> None:
        self._scene, self._samples = scene, lighting.shadow_samples
        light = DirectionalLight("key")
        light.camera_mask = SHADOW_CAMERAS
        if resolution:
            light.set_shadow_caster(True, resolution, resolution, -2000)
        self._resolution = resolution
        self.node = scene.attach_new_node(light)
        lighting.apply(scene)
        adopt_key(scene, self.node, detailed)

    @property
    def active(self) -> bool:
        """Whether its shadow map is being drawn."""
        return bool(self.node.node().active)

    @active.setter
    def active(self, active: bool) -> None:
        light = self.node.node()
        light.active = active and self._resolution > 0
        # Left on, the map's buffer would still be cleared in every frame.
        if (buffer := light.get_shadow_buffer(host().gsg)) is not None:
            buffer.active = light.active

    def aim(self, toward_light: ArrayLike, centre: ArrayLike, radius: float, softness: float = 0.0) -> None:
        """Shine on the ball at `centre`, from `toward_light`."""
        middle, direction = Vec3(*np.asarray(centre)), Vec3(*np.asarray(toward_light)).normalized()
        self.node.set_pos(middle + direction * (radius + 2))
        self.node.look_at(*middle)
        lens = self.node.node().get_lens()
        lens.set_film_size(2 * radius, 2 * radius)
        lens.set_near_far(0, 4 * radius + 4)
        aim_key(self._scene, direction, self.node, self._samples, softness)

    def remove(self) -> None:
        self.node.node().set_shadow_caster(False)
        self.node.remove_node()
