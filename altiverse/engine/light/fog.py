"""Reads the game's fog, so that avatars and items are lost in it as soon as the Entities beside them."""

from importlib.util import find_spec
from typing import Any

from panda3d.core import Fog, FogAttrib
from ursina import scene

from altiverse.engine.light.lighting import NO_FOG

# Ursina 7 leaves fog to OpenGL. Ursina 8 has a formula of its own in its shaders, and knows no density.
_IN_SHADERS = find_spec("ursina.shaders.unlit_with_fog_shader") is not None
_USUAL_RANGE = (10, 100)


def fog_inputs(node: Any) -> dict[str, tuple[float, ...]]:
    """The inputs of fog.glsl, for what is drawn under `node`."""
    attribute = node.get_net_state().get_attrib(FogAttrib)
    if attribute is None or (fog := attribute.fog) is None:
        return NO_FOG
    red, green, blue, alpha = fog.color
    if _IN_SHADERS:
        start, end = scene.fog_density if isinstance(scene.fog_density, tuple) else _USUAL_RANGE
        return NO_FOG | {"fog_colour": (red, green, blue, alpha), "fog_ramp": (0, _gain(start, end), 1)}
    inputs = NO_FOG | {"fog_colour": (red, green, blue, 1)}
    if fog.mode == Fog.M_linear:
        start, end = fog.linear_onset_point.length(), fog.linear_opaque_point.length()
        return inputs | {"fog_ramp": (start, _gain(start, end), 0)}
    return inputs | {"fog_density": (fog.exp_density, 0) if fog.mode == Fog.M_exponential else (0, fog.exp_density)}


def _gain(start: float, end: float) -> float:
    return 1 / (end - start or 1e-3)
