"""Opens the lounge in a window, and lets one player walk about in it."""

import contextlib
import io
import sys
from collections.abc import Collection, Iterator
from importlib.metadata import entry_points
from typing import Any, NamedTuple

from panda3d.core import AntialiasAttrib, loadPrcFileData
from ursina import Ursina, application, camera, color, scene, window

from altiverse.app.lounge.adaptive_quality import AdaptiveQuality
from altiverse.app.lounge.drawing import CameraRoom, draw_lounge
from altiverse.app.lounge.hints import KeyHints
from altiverse.app.lounge.share_question import ShareQuestion
from altiverse.avatar import Avatar
from altiverse.engine.capture.offscreen import is_software, window_pixels
from altiverse.engine.input.controller import PlayerController
from altiverse.engine.sound import has_sound_card
from altiverse.engine.stage import Stage
from altiverse.engine.ui.loading_screen import draw_progress
from altiverse.errors import AltiverseError, log
from altiverse.startup import loading
from altiverse.world import World

_MIRROR_KEYS = (("1-9", "gestures"), ("Enter", "chat"), ("B", "talk"), ("Tab", "Mirror"), ("Esc", "menu"))
_FIELD_OF_VIEW = 50  # degrees, from top to bottom
_BEHIND_PANELS = color.Color(0.05, 0.04, 0.05, 1)


class Game(NamedTuple):
    app: Any
    stage: Stage
    me: Avatar
    controller: PlayerController
    plugins: dict[str, Any]


def open_app(size: tuple[int, int], onscreen: bool = True) -> Any:
    """Ursina without its developer's tools and its chatter."""
    if application.base is not None:
        return application.base
    settings = [
        "notify-level-util error",
        "notify-level-pnmimage error",
        "notify-level-device fatal",
        "print-pipe-types 0",
    ]
    if not onscreen and sys.platform == "linux":  # elsewhere there is no such module, and pandagl needs no window
        settings += ["load-display p3headlessgl", "notify-level-egldisplay fatal"]
    elif onscreen and not is_software():
        settings += ["framebuffer-multisample 1", "multisamples 4"]
    if not onscreen or not has_sound_card():
        settings.append("audio-library-name null")
    loadPrcFileData("", "\n".join(settings))
    application.print_info = False
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            app = Ursina(
                title="Altiverse",
                icon="",
                size=window_pixels(size) if onscreen else size,
                borderless=False,
                fullscreen=False,
                window_type="onscreen" if onscreen else "offscreen",
            )
    except Exception as error:  # Panda3D raises the base class
        raise AltiverseError(f"OpenGL is not available to draw with: {error}") from None
    window.editor_ui.enabled = application.hot_reloader.enabled = False
    camera.overlay.visible = False  # though clear, it covers the window, which a software renderer pays for
    window.update_aspect_ratio()
    scene.set_antialias(AntialiasAttrib.M_multisample)
    return app


@contextlib.contextmanager
def early_window(size: tuple[int, int]) -> Iterator[None]:
    """If there is compiling to wait for, open the window ahead of `open_app`, to show it."""

    def draw(share: float, seconds: float) -> bool:
        open_app(size)
        return draw_progress(share, seconds)

    loading.screens.append(draw)
    try:
        yield
    finally:
        loading.screens.remove(draw)


def open_game(world: World, me: Avatar, size: tuple[int, int], restore: Collection[str] = ()) -> Game:
    """All that `altiverse play` shows, in a furnished world. `game.app.run()` then plays it.

    `restore` names what the command line has left to the player's profile: any of name, model and server.
    """
    app = open_app(size)
    stage = Stage(world, name_tags=True)
    stage.unnamed.add(me)
    key, glass = draw_lounge(stage)
    adaptive_quality = AdaptiveQuality(stage, key, glass) if is_software() else None
    window.color = _BEHIND_PANELS
    controller = PlayerController(stage, me, room=CameraRoom(world.find("lounge/door"), stage))
    plugins = _start_plugins(stage, me)
    if hasattr(plugins.get("mirror"), "add_menu"):
        plugins["mirror"].add_menu(restore)
    hints = KeyHints(controller, _MIRROR_KEYS if "mirror" in plugins else ())
    question = ShareQuestion(world, controller)

    def make_room(_: float) -> None:
        """A plugin with a `free_span` covers the rest of the window."""
        spans = [(0.0, 1.0), *(plugin.free_span for plugin in plugins.values() if hasattr(plugin, "free_span"))]
        hints.span = (max(left for left, _ in spans), min(right for _, right in spans))
        stage.captions.span = question.span = hints.span
        aim_lens(left=hints.span[0], right=hints.span[1])
        if adaptive_quality is not None:
            adaptive_quality.span = hints.span
            adaptive_quality.apply()

    stage.after_step.append(make_room)
    return Game(app, stage, me, controller, plugins)


def aim_lens(right: float = 1.0, left: float = 0.0) -> None:
    """Centre the view between these shares of the window's width, whatever its shape."""
    width, height = application.base.win.size
    lens, aspect = camera.perspective_lens, max(width, 1) / max(height, 1)
    lens.set_film_size(aspect, 1)
    lens.set_min_fov(_FIELD_OF_VIEW)
    lens.set_film_offset(aspect * (1 - left - right) / 2, 0)
    lens.set_near_far(0.08, 100)


def _start_plugins(stage: Stage, me: Avatar) -> dict[str, Any]:
    """One that is broken or missing is reported, and the lounge opens without it."""
    plugins = {}
    for point in entry_points(group="altiverse.plugins"):
        try:
            plugins[point.name] = point.load()(stage, me)
        except Exception as error:
            log.error('the plugin "%s" did not start: %s: %s', point.name, type(error).__name__, error)
    return plugins
