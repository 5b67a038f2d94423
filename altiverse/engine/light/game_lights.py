"""Keeps a Stage's light in step with the game's."""

from dataclasses import replace
from typing import Any

import numpy as np
from panda3d.core import DirectionalLight, LightAttrib

from altiverse.engine.light.lighting import Lighting, adopt_key, aim_key, beside_camera
from skeleton.core.humanoid import Doubles


class GameLights:
    """The key is the game's DirectionalLight. Without one it stands beside the camera, so any view is well lit."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._sun: Any = None
        self._applied: object = None
        adopt_key(node, None)

    def follow(self, lighting: Lighting, camera: Any) -> Doubles | None:
        """Returns the way that shadows fall, if there are any."""
        scene = self._node.get_top()
        sun = self._find_sun()
        if (sun is None) != (self._sun is None) or (sun is not None and sun != self._sun):
            self._sun = sun
            adopt_key(self._node, sun)
        red, green, blue = (1, 1, 1) if sun is None else sun.node().color.xyz
        if self._applied != (lighting, red, green, blue):
            self._applied = (lighting, red, green, blue)
            key = (lighting.key[0] * red**2, lighting.key[1] * green**2, lighting.key[2] * blue**2)
            replace(lighting, key=key).apply(self._node)
        if sun is None:
            aim_key(self._node, beside_camera(camera, scene), None, 0)
            return None
        shining = scene.get_relative_vector(sun, sun.node().direction).normalized()
        aim_key(self._node, -shining, sun, lighting.shadow_samples)
        return np.array(shining) if sun.node().is_shadow_caster() else None

    def _find_sun(self) -> Any:
        lights = self._node.get_parent().get_net_state().get_attrib(LightAttrib)
        # Ursina leaves a light switched on when its Entity is disabled or destroyed.
        suns = [
            light
            for light in (lights.on_lights if lights else ())
            if isinstance(light.node(), DirectionalLight)
            and light.get_top() == self._node.get_top()
            and light.get_stashed_ancestor().is_empty()
        ]
        return max(suns, key=lambda light: light.node().is_shadow_caster(), default=None)
