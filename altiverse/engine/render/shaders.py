"""Assembles the programs in glsl/. They keep to GLSL 120, which is what macOS gives Ursina."""

from functools import cache
from importlib.resources import files
from typing import Any

from panda3d.core import Shader

LAMPS = 4
LIGHTS = 8  # of the game's, besides its sun and ambient light: as many as OpenGL gives an Entity
MORPH_ENTRIES_A_LINE = 2048  # so that no morph texture is wider than 4,096

_HEADER = f"#define LAMPS {LAMPS}\n#define LIGHTS {LIGHTS}\n#define MORPH_ENTRIES_A_LINE {MORPH_ENTRIES_A_LINE}.0\n"
_INSTANCING = "#extension GL_ARB_draw_instanced : require\n"


@cache
def program(vertex: tuple[str, ...], fragment: tuple[str, ...], features: frozenset[str] = frozenset()) -> Any:
    """The named files joined, with each feature defined."""
    defines = _HEADER + "".join(f"#define {feature}\n" for feature in sorted(features))

    def source(names: tuple[str, ...]) -> str:
        body = "\n".join((files("altiverse.engine") / "glsl" / name).read_text("utf-8") for name in names)
        return f"#version 120\n{_INSTANCING if 'gl_InstanceIDARB' in body else ''}{defines}{body}"

    return Shader.make(Shader.SL_GLSL, source(vertex), source(fragment))


_LIT_VERTEX = ("sun.glsl", "light.glsl", "fog.glsl", "surface.vert")
_LIT = ("sun.glsl", "shadow.glsl", "light.glsl", "surface.frag")


def skinned(features: frozenset[str]) -> Any:
    return program((*_LIT_VERTEX, "skinned.vert"), _LIT, features)


def caster(features: frozenset[str]) -> Any:
    """Draws avatars into a shadow map."""
    return program(("skinned.vert",), ("caster.frag",), features | {"CASTER"})


def rigid(features: frozenset[str]) -> Any:
    return program((*_LIT_VERTEX, "rigid.vert"), _LIT, features)


def baked(textured: bool, shadowed: bool = False, soft: bool = True) -> Any:
    features = frozenset(["TEXTURED"] * textured + ["SHADOWED"] * shadowed + ["ONE_SAMPLE"] * (not soft))
    shadows = ("sun.glsl", "shadow.glsl") if shadowed else ()
    return program((*shadows[:1], "baked.vert"), (*shadows, "baked.frag"), features)
