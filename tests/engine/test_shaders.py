"""The shaders in each kind of context. Mesa forgives what Apple does not, so Khronos's own compiler reads them too."""

import itertools
import re
import shutil
import subprocess
from importlib.resources import files

import numpy as np
import pytest

from altiverse.engine.render import shaders
from altiverse.engine.render.materials import features_of
from altiverse.engine.widgets.theme import scale_for
from altiverse.models.model import Material, MToon, TextureMap
from tests.windows import Display, Game


def variants(*choices):
    return [frozenset(" ".join(chosen).split()) for chosen in itertools.product(*choices)]


def maybe(*features):
    return [("", feature) for feature in features]


def surfaces():
    """The features of every kind of material, drawn in every way."""
    either, white = (False, True), TextureMap(np.ones((1, 1, 4), np.uint8))
    names = ("normal", "emission", "occlusion")
    for alpha, shading, sided, metal, toon, changes, *maps in itertools.product(
        ("opaque", "mask", "blend"),
        ("lit", "unlit", "toon"),
        either,
        (0, 1),
        (None, MToon()),
        ((), (0,)),
        *[either] * 3,
    ):
        chosen = dict.fromkeys(itertools.compress(names, maps), white)
        material = Material(
            alpha=alpha, shading=shading, double_sided=sided, metal=metal, mtoon=toon, changes=changes, maps=chosen
        )
        for textured, small in itertools.product(either, either):
            yield (features := features_of(material, textured, small))
            if "MTOON" in features:
                yield features_of(material, textured, outline=True)


SURFACES = set(surfaces())
SURFACES |= {each | {"KEY_ONLY"} for each in SURFACES if each <= {"DRY", "TEXTURED", "MAPS", "MTOON", "TWO_SIDED"}}
PROGRAMS = [
    (
        (*shaders.LIT_VERTEX, "skinned.vert"),
        shaders.LIT_FRAGMENT,
        [*SURFACES, *(each | {"MORPHED"} for each in SURFACES)],
    ),
    ((*shaders.LIT_VERTEX, "rigid.vert"), shaders.LIT_FRAGMENT, SURFACES),
    (("skinned.vert",), ("caster.frag",), variants(["CASTER"], *maybe("TEXTURED", "MORPHED"))),
    (("baked.vert",), ("caster.frag",), variants(*maybe("TEXTURED"))),
    (("baked.vert",), ("baked.frag",), variants(*maybe("TEXTURED"))),
    (
        ("sun.glsl", "baked.vert"),
        ("sun.glsl", "shadow.glsl", "baked.frag"),
        variants(["SHADOWED"], *maybe("TEXTURED", "ONE_SAMPLE")),
    ),
    (("sun.glsl", "floor.vert"), ("sun.glsl", "shadow.glsl", "floor.frag"), variants()),
    (("fog.glsl", "contact.vert"), ("contact.frag",), variants()),
]
FOLDER = files("altiverse.engine") / "glsl"


def switches(names):
    lines = (re.findall(r"^#(?:el)?if.*", (FOLDER / name).read_text("utf-8"), re.M) for name in names)
    return set(re.findall(r"[A-Z_]{2,}", " ".join(itertools.chain(*lines))))


def test_the_list_of_variants_leaves_out_no_file_and_no_switch():
    names = {name for vertex, fragment, _ in PROGRAMS for name in (*vertex, *fragment)}
    assert names == {file.name for file in FOLDER.iterdir()}
    # light.glsl works FINISHED out from the others.
    assert switches(names) - {"FINISHED"} == set().union(*(features for *_, every in PROGRAMS for features in every))


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang (Debian's glslang-tools)")
@pytest.mark.parametrize("version", [120, 150])
def test_glslang_accepts_every_variant(tmp_path, version):
    stages = set()
    for *both, every in PROGRAMS:
        for names in both:
            heeded = switches(names)
            stages |= {(names, features & heeded) for features in every}
    written = []
    for number, (names, features) in enumerate(stages):
        written.append(f"{number}_{'_'.join(sorted(features))}_{names[-1]}")
        text = shaders.source(names, features, version)
        if "#extension GL_ARB_draw_instanced" in text:  # glslang 12 knows the extension, but not its one variable
            text = text.replace("gl_InstanceIDARB", "int(0)")
        (tmp_path / written[-1]).write_text(text, "utf-8")
    result = subprocess.run(["glslangValidator", *written], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, re.findall(r".*\nERROR.*", result.stdout)[:6]


@pytest.mark.parametrize(
    ("version", "settings", "env"),
    [
        (120, "", {"MESA_GL_VERSION_OVERRIDE": "2.1", "MESA_GLSL_VERSION_OVERRIDE": "120"}),
        (150, "gl-version 3 2", {}),
    ],
)
def test_each_of_a_macs_contexts_draws_and_a_failure_is_an_error(tmp_path, version, settings, env):
    (script := tmp_path / "game.py").write_text(CONTEXT.format(settings=settings), "utf-8")
    with Game([script], env=env) as game:
        assert game.ask("shaders.glsl_version()") == version
        assert game.ask("shadow_shader() is not None") == (version == 150)
        assert game.ask("where(portrait(), (255, 0, 0))[0]") > 30
        assert "An error occurred while" not in game.output, game.output
        with pytest.raises(AssertionError, match=r"AltiverseError.*could not compile the shader contact.vert"):
            game.ask("draw_with_a_broken_shader()")


CONTEXT = """
from panda3d.core import loadPrcFileData
loadPrcFileData("", "load-display p3headlessgl\\naudio-library-name null\\n{settings}")
from ursina import Entity, Ursina, camera
from altiverse import World
from altiverse.engine import Film, Stage, shadow_shader
from altiverse.engine.render import shaders
from tests.engine.dummy import ball, model, where

app = Ursina(window_type="offscreen", size=(64, 64))
camera.ui.hide()  # Ursina 8 draws its own widgets with GLSL 130
stage = Stage(World())
ada = stage.world.spawn("Ada", model(ball("head", 0.2, (1, 0, 0, 1)), ball("hips", 0.2, material={{}})))

def portrait():
    with Film(stage.world, ada, size=(60, 80)) as film:
        return film.frame()

def draw_with_a_broken_shader():
    Entity(model="cube").set_shader(shaders.program(("contact.vert",), ("contact.frag",)))  # it needs fog.glsl
    app.step()
    app.step()

app.run()
"""


def test_the_interface_is_twice_the_size_on_a_display_at_200_percent():
    assert scale_for((2560, 1440), 2) == 2 * scale_for((1280, 720))


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_our_window_follows_the_displays_scale_so_far_as_there_is_room(tmp_path):
    (script := tmp_path / "game.py").write_text(
        "from panda3d.core import loadPrcFileData\n"
        "from altiverse.app.lounge.game import open_app\n"
        "from altiverse.engine.capture.offscreen import display_scale\n"
        "loadPrcFileData('', 'display-zoom 2')\n"
        "open_app((400, 200)).run()\n"
    )
    with Display((800, 900)) as display, Game([script], display) as game:
        assert game.ask("list(base.win.size), display_scale()") == [[720, 360], 2]
