"""The light on avatars and items: a key that may cast shadows, soft light from all around, and a few lamps."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import DepthWriteAttrib, RenderState, ShaderAttrib, Vec3, Vec4

from altiverse.engine.render import shaders
from altiverse.engine.render.passes import CASTER_TAG, RIGID_CASTER, RIGID_CUT_OUT_CASTER, caster_tag
from altiverse.events import Point
from altiverse.models.model import Colour

NO_FOG: dict[str, tuple[float, ...]] = {"fog_colour": (0, 0, 0, 0), "fog_ramp": (0, 0, 0), "fog_density": (0, 0)}


@dataclass(frozen=True)
class Lamp:
    position: Point
    colour: Colour
    reach: float = 3.0  # metres at which it has fallen to a fifth


@dataclass(frozen=True)
class Lighting:
    """Colours here are linear amounts of light: those that fall on a surface should add up to about 1."""

    key: Colour = (0.80, 0.76, 0.69)
    sky: Colour = (0.27, 0.30, 0.35)
    ground: Colour = (0.17, 0.15, 0.14)
    fill: Colour = (0.15, 0.145, 0.14)  # from the viewer, so that no face is lost in shadow
    rim: Colour = (0.75, 0.85, 1.0)
    lamps: tuple[Lamp, ...] = ()  # the first four light avatars
    shadow_samples: int = 6

    def apply(self, node: Any) -> None:
        """Light all that is under `node`, in clear air and with no other light. It also needs `aim_key`."""
        lamps = [*self.lamps, *[Lamp((0, 0, 0), (0, 0, 0))] * shaders.LAMPS][: shaders.LAMPS]
        node.set_shader_inputs(
            key_colour=self.key,
            sky_colour=self.sky,
            ground_colour=self.ground,
            fill_colour=self.fill,
            rim_colour=self.rim,
            lamp_places=[Vec4(*lamp.position, lamp.reach) for lamp in lamps],
            lamp_colours=[Vec4(*lamp.colour, 0) for lamp in lamps],
            ambient_colour=(0, 0, 0),
            sun_colour=(0, 0, 0),
            source_count=0.0,
            sources=[Vec4(0)] * (4 * shaders.LIGHTS),
            **NO_FOG,
        )


def adopt_key(node: Any, light: Any | None, detailed: bool = False) -> None:
    """Make a DirectionalLight's node the only light of `node`, and have its shadow map use the cheap shaders."""
    node.clear_light()
    node.set_light_off()
    node.set_shader_input("caster_detail", float(detailed))
    if light is None:
        return
    node.set_light(light)
    camera = light.node()
    if camera.tag_state_key in ("", CASTER_TAG):
        camera.tag_state_key = CASTER_TAG
        for tag, features in ((RIGID_CASTER, ()), (RIGID_CUT_OUT_CASTER, ("TEXTURED",))):
            rigid = shaders.program(("baked.vert",), ("caster.frag",), frozenset(features))
            camera.set_tag_state(tag, _casting(rigid))
        for cut_out, morphed in itertools.product((False, True), repeat=2):
            tag = caster_tag(cut_out, morphed)
            camera.set_tag_state(tag, _casting(shaders.caster(frozenset(tag.split()))))


def _casting(shader: Any) -> Any:
    return RenderState.make(ShaderAttrib.make(shader, 10), DepthWriteAttrib.make(DepthWriteAttrib.M_on))


def aim_key(node: Any, toward_light: ArrayLike, light: Any | None, samples: int, softness: float = 0.0) -> None:
    """Tell the shaders where the key is and how to read its shadow map. `softness` widens penumbras, in metres."""
    shadow_filter = (0.0, 0.0, 0.0)
    if light is not None and light.node().is_shadow_caster():
        span = max(max(light.node().get_lens().film_size), 1e-3)
        texel = span / max(light.node().shadow_buffer_size)
        blur = max(softness, 1.3 * texel)
        shadow_filter = (float(samples), blur / span, min(0.8 * blur + 0.5 * texel, 0.06))
    node.set_shader_inputs(key_direction=Vec3(*np.asarray(toward_light)).normalized(), shadow_filter=shadow_filter)


def beside_camera(camera: Any, scene: Any) -> Any:
    """The direction of a portrait's key light: above the camera, and to its left."""
    forward = scene.get_relative_vector(camera, Vec3(0, 0, 1))
    level = Vec3(forward.x, 0, forward.z)
    if not level.normalize():
        level = Vec3(0, 0, 1)
    return (level * -0.72 + Vec3(-level.z, 0, level.x) * 0.48 + Vec3(0, 0.56, 0)).normalized()
