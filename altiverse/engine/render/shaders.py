"""Assembles the programs in glsl/. They are written in GLSL 120, and turned into 150 for a context that has it.

macOS gives one or the other: 120 by default, and with `gl-version 3 2` nothing older than 150.
"""

import re
from functools import cache
from importlib.resources import files
from typing import Any

from panda3d.core import GraphicsEngine, Shader

from altiverse.errors import AltiverseError

LAMPS = 4
LIGHTS = 8  # of the game's, besides its sun and ambient light: as many as OpenGL gives an Entity
MORPH_ENTRIES_A_LINE = 2048  # so that no morph texture is wider than 4,096

_HEADER = f"#define LAMPS {LAMPS}\n#define LIGHTS {LIGHTS}\n#define MORPH_ENTRIES_A_LINE {MORPH_ENTRIES_A_LINE}.0\n"
_INSTANCING = "#extension GL_ARB_draw_instanced : require\n"
_LOOKUPS_150 = """#define texture2D texture
#define shadow2D(map, place) vec4(texture(map, place))
"""
_VERTEX_150 = {"attribute": "in", "varying": "out", "gl_InstanceIDARB": "gl_InstanceID"}
_FRAGMENT_150 = {"varying": "in", "gl_FragColor": "p3d_FragColor"}

_made: dict[str, Any] = {}  # by a description of each
_recipes: dict[Any, tuple[tuple[str, ...], tuple[str, ...], frozenset[str]]] = {}  # by shader


def _context() -> Any:
    """The graphics context that is open, or None."""
    contexts = (output.gsg for output in GraphicsEngine.get_global_ptr().windows)
    return next((gsg for gsg in contexts if gsg is not None and gsg.driver_shader_version_major > 0), None)


def glsl_version() -> int:
    gsg = _context()
    return 150 if gsg and (gsg.driver_shader_version_major, gsg.driver_shader_version_minor) >= (1, 50) else 120


@cache
def _read(name: str) -> str:
    return (files("altiverse.engine") / "glsl" / name).read_text("utf-8")


def source(names: tuple[str, ...], features: frozenset[str], version: int) -> str:
    """The named files joined, with each feature defined. The last is a .vert or a .frag."""
    body = "\n".join(map(_read, names))
    defines = _HEADER + "".join(f"#define {feature}\n" for feature in sorted(features))
    if version == 120:
        return f"#version 120\n{_INSTANCING if 'gl_InstanceIDARB' in body else ''}{defines}{body}"
    words, output = (_VERTEX_150, "") if names[-1].endswith(".vert") else (_FRAGMENT_150, "out vec4 p3d_FragColor;\n")
    body = re.sub(rf"\b({'|'.join(words)})\b", lambda word: words[word[0]], body)
    return f"#version 150 core\n{_LOOKUPS_150}{defines}{output}{body}"


def program(vertex: tuple[str, ...], fragment: tuple[str, ...], features: frozenset[str] = frozenset()) -> Any:
    version = glsl_version()
    name = f"{' + '.join((*vertex, *fragment))} ({', '.join([f'GLSL {version}', *sorted(features)])})"
    if name not in _made:
        _made[name] = Shader.make(Shader.SL_GLSL, *(source(names, features, version) for names in (vertex, fragment)))
        _recipes[_made[name]] = vertex, fragment, features
    return _made[name]


def key_only(shader: Any) -> Any:
    """A lit shader's cheaper twin, for a scene with no shadows, lamps, fog or lights of the game's."""
    vertex, fragment, features = _recipes[shader]
    return program(vertex, fragment, features | {"KEY_ONLY"})


def check_compiled() -> None:
    """Call after drawing. Panda3D only logs a shader that fails, and draws nothing with it."""
    for name, shader in _made.items():
        if shader.get_error_flag():
            gsg = _context()
            driver = f" ({gsg.driver_renderer}, OpenGL {gsg.driver_version})" if gsg else ""
            raise AltiverseError(
                f"the graphics driver{driver} could not compile the shader {name}. Its reason is logged above. "
                "Update the driver, and if that does not help, report this with the output of `altiverse doctor`"
            )


def shadow_shader() -> Any:
    """For an Entity that receives shadows: Ursina's `lit_with_shadows_shader`, or None where it would not compile."""
    from ursina.shaders import lit_with_shadows_shader

    return lit_with_shadows_shader if glsl_version() >= 150 else None


LIT_VERTEX = ("sun.glsl", "light.glsl", "fog.glsl", "surface.vert")
LIT_FRAGMENT = ("sun.glsl", "shadow.glsl", "light.glsl", "maps.glsl", "surface.frag")


def skinned(features: frozenset[str]) -> Any:
    return program((*LIT_VERTEX, "skinned.vert"), LIT_FRAGMENT, features)


def caster(features: frozenset[str]) -> Any:
    """Draws avatars into a shadow map."""
    return program(("skinned.vert",), ("caster.frag",), features | {"CASTER"})


def rigid(features: frozenset[str]) -> Any:
    return program((*LIT_VERTEX, "rigid.vert"), LIT_FRAGMENT, features)


def baked(textured: bool, shadowed: bool = False, soft: bool = True) -> Any:
    features = frozenset(["TEXTURED"] * textured + ["SHADOWED"] * shadowed + ["ONE_SAMPLE"] * (not soft))
    shadows = ("sun.glsl", "shadow.glsl") if shadowed else ()
    return program((*shadows[:1], "baked.vert"), (*shadows, "baked.frag"), features)
