"""Keeps a Stage's light and fog in step with the game's."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from panda3d.core import AmbientLight, DirectionalLight, LightAttrib, Spotlight, Vec3, Vec4

from altiverse.engine.light.fog import fog_inputs
from altiverse.engine.light.lighting import Lighting, adopt_key, aim_key, beside_camera
from altiverse.engine.render.shaders import LIGHTS
from altiverse.models.model import Colour
from skeleton.core.humanoid import Doubles

_DARK = (0.0, 0.0, 0.0)
_WHITE = (1.0, 1.0, 1.0)
_NO_CONE = (0.0, 0.0, 0.0, -2.0)  # no cosine is less

Source = tuple[tuple[float, ...], ...]  # four rows of `sources` in light.glsl


class GameLights:
    """The key is the game's DirectionalLight. With no light at all it stands beside the camera, to suit any view."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._sun: Any = None
        self._applied: object = None
        adopt_key(node, None)

    def follow(self, lighting: Lighting, overrules: bool, camera: Any) -> Doubles | None:
        """Returns the way that shadows fall, if there are any. A `lighting` that overrules heeds only the sun."""
        scene, lights = self._node.get_top(), self._find_lights()
        suns = (light for light in lights if isinstance(light.node(), DirectionalLight))
        sun = max(suns, key=lambda light: light.node().is_shadow_caster(), default=None)
        if (sun is None) != (self._sun is None) or (sun is not None and sun != self._sun):
            self._sun = sun
            adopt_key(self._node, sun)
        inputs: dict[str, Any] = fog_inputs(self._node)
        if overrules or not lights:
            lighting = replace(lighting, key=_dimmed(lighting.key, _WHITE if sun is None else _colour(sun)))
        else:
            lighting, more = _from_game(lighting, sun, [light for light in lights if light is not sun], camera)
            inputs = inputs | more
        if self._applied != (lighting, inputs):
            self._applied = (lighting, inputs)
            lighting.apply(self._node)
            self._node.set_shader_inputs(**inputs)
        if sun is None:
            aim_key(self._node, beside_camera(camera, scene), None, 0)
            return None
        shining = _shining(sun, sun.node().direction)
        aim_key(self._node, -shining, sun, lighting.shadow_samples)
        return np.array(shining) if sun.node().is_shadow_caster() else None

    def _find_lights(self) -> list[Any]:
        lights = self._node.get_parent().get_net_state().get_attrib(LightAttrib)
        # Ursina leaves a light switched on when its Entity is disabled or destroyed.
        return [
            light
            for light in (lights.on_lights if lights else ())
            if light.get_top() == self._node.get_top() and light.get_stashed_ancestor().is_empty()
        ]


def _from_game(lighting: Lighting, sun: Any, others: list[Any], camera: Any) -> tuple[Lighting, dict[str, Any]]:
    """What is left of `lighting` among the game's lights, and the inputs that stand for those."""
    sunlight = _DARK if sun is None else _colour(sun)
    ambients = [_colour(light) for light in others if isinstance(light.node(), AmbientLight)]
    eye = camera.get_pos(camera.get_top())
    sources = [_source(light) for light in others if not isinstance(light.node(), AmbientLight)]
    sources = sorted(sources, key=lambda source: _importance(source, eye), reverse=True)[:LIGHTS]
    rows = [Vec4(*row) for source in sources for row in source]
    inputs = {"source_count": float(len(sources)), "sources": rows + [Vec4(0)] * (4 * LIGHTS - len(rows))}
    if not ambients:  # then the sun also fills its own shadows, as it does in Ursina's lit_with_shadows_shader
        parts: dict[str, Any] = {
            part: _dimmed(getattr(lighting, part), sunlight) for part in ("key", "sky", "ground", "fill", "rim")
        }
        return replace(lighting, **parts), inputs
    red, green, blue = map(sum, zip(*ambients, strict=True))
    rim = _dimmed(lighting.rim, (min(red, 1) * 0.7, min(green, 1) * 0.7, min(blue, 1) * 0.7))
    unlit = replace(lighting, key=_DARK, sky=_DARK, ground=_DARK, fill=_DARK, rim=rim)
    return unlit, inputs | {"ambient_colour": (red, green, blue), "sun_colour": sunlight}


def _source(light: Any) -> Source:
    node = light.node()
    if isinstance(node, DirectionalLight):
        return (*-_shining(light, node.direction), 0), (*_colour(light), 0), (1, 0, 0, 0), _NO_CONE
    place, falloff = (*light.get_pos(light.get_top()), 1), (*node.attenuation, 0)
    if not isinstance(node, Spotlight):
        return place, (*_colour(light), 0), falloff, _NO_CONE
    lens = node.get_lens()
    cone = (*_shining(light, lens.get_view_vector()), math.cos(math.radians(lens.get_hfov() / 2)))
    return place, (*_colour(light), node.exponent), falloff, cone


def _importance(source: Source, eye: Any) -> float:
    """Of too many lights, the bright and near ones are kept."""
    place, colour = source[:2]
    return max(colour[:3]) / (1 + place[3] * math.dist(place[:3], eye))


def _shining(light: Any, direction: Any) -> Any:
    return Vec3(light.get_top().get_relative_vector(light, direction).normalized())


def _colour(light: Any) -> Colour:
    red, green, blue = light.node().color.xyz
    return red, green, blue


def _dimmed(light: Colour, colour: Colour) -> Colour:
    """A Lighting's amounts are linear, and the game's colours are as the screen shows them."""
    return light[0] * colour[0] ** 2, light[1] * colour[1] ** 2, light[2] * colour[2] ** 2
