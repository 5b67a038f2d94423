"""Pictures with no window: in the running game's graphics context, or else in one of our own."""

import atexit
import builtins
import os
import sys
import time
from functools import cache
from typing import Any

from panda3d.core import (
    ATS_none,
    Camera,
    FrameBufferProperties,
    GraphicsEngine,
    GraphicsOutput,
    GraphicsPipe,
    GraphicsPipeSelection,
    GraphicsWindow,
    NodePath,
    PerspectiveLens,
    Texture,
    WindowProperties,
    loadPrcFileData,
)
from PIL import Image

from altiverse.engine.render.shaders import check_compiled
from altiverse.errors import AltiverseError, unknown

OVERSAMPLING = 2  # pictures are drawn this many times too large and then shrunk, which smooths their edges
_TRIES = 100


class CannotDrawNow(AltiverseError):
    """It is worth trying again in a later frame."""


def has_display() -> bool:
    """Whether a window can be opened."""
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY")) and _pipe("pandagl") is not None


def display_scale(pipe: Any = None) -> float:
    """How far the user has had the system enlarge everything: 2 at 200%. By default, for the game's own window."""
    if pipe is None:
        window = getattr(getattr(builtins, "base", None), "win", None)
        pipe = window.pipe if isinstance(window, GraphicsWindow) else None
    return 1.0 if pipe is None else min(max(float(pipe.display_zoom), 1.0), 4.0)


def window_pixels(size: tuple[int, int]) -> tuple[int, int]:
    """The size that looks on this display as `size` does at 100%, so far as the display has room."""
    if (pipe := _pipe("pandagl")) is None:
        return size
    room = 0.9 * min(pipe.display_width / size[0], pipe.display_height / size[1])
    scale = max(min(display_scale(pipe), room), 1.0)
    return round(size[0] * scale), round(size[1] * scale)


@cache
def _pipe(module: str) -> Any | None:
    """Kept open: an X server with no other client restarts when one leaves, and meanwhile seems not to be there."""
    # A display that is not there is no error here, since another way to draw may be.
    loadPrcFileData("", "notify-level-x11display fatal\nnotify-level-egldisplay fatal")
    pipe = GraphicsPipeSelection.get_global_ptr().make_module_pipe(module)
    return pipe if pipe is not None and pipe.is_valid() else None


def _properties() -> Any:
    properties = FrameBufferProperties()
    properties.rgb_color, properties.depth_bits = True, 24
    properties.set_rgba_bits(8, 8, 8, 8)
    return properties


@cache
def _own_host() -> Any:
    engine = GraphicsEngine.get_global_ptr()
    # With a display, its own kind of context comes first: after one of EGL's, a window opened later stays black.
    for module in ("pandagl", "p3headlessgl") if has_display() else ("p3headlessgl",):
        if (pipe := _pipe(module)) is not None:
            size, flags = WindowProperties(size=(16, 16)), GraphicsPipe.BF_refuse_window
            if (host := engine.make_output(pipe, "host", 0, _properties(), size, flags)) is not None:
                host.active = False
                atexit.register(engine.remove_all_windows)  # any later, X11's lock has gone, and Panda aborts
                return host
    raise AltiverseError(
        "OpenGL is not available to draw with; on Debian or Ubuntu, install libegl1 and libgl1-mesa-dri"
    )


def host() -> Any:
    """The game's window if there is one, or else a hidden stand-in."""
    return getattr(getattr(builtins, "base", None), "win", None) or _own_host()


def is_software() -> bool:
    """Whether the processor is doing the drawing, so that every pixel and vertex counts.

    `ALTIVERSE_GRAPHICS` overrules it: "fast" is drawn as for a software renderer, and "fine" as for a graphics card.
    """
    if choice := os.environ.get("ALTIVERSE_GRAPHICS"):
        if choice not in ("fast", "fine"):
            raise unknown("setting of ALTIVERSE_GRAPHICS", choice, ("fast", "fine"))
        return choice == "fast"
    renderer = str(host().gsg.driver_renderer).lower()
    return any(name in renderer for name in ("llvmpipe", "softpipe", "swrast", "software", "basic render"))


class Canvas:
    """A scene of its own, a camera in it, and the texture that it is drawn into while `active`."""

    def __init__(self, size: tuple[int, int], background: tuple[float, ...], scene: Any = None) -> None:
        self.size = size
        self.scene = NodePath("canvas") if scene is None else scene
        self.lens = PerspectiveLens()
        self.camera = self.scene.attach_new_node(Camera("canvas", self.lens))
        self.texture = Texture("canvas")
        self.texture.auto_texture_scale = ATS_none
        window = host()
        self._engine = window.engine
        self._buffer = self._engine.make_output(
            window.pipe,
            "canvas",
            -100,
            _properties(),
            WindowProperties(size=size),
            GraphicsPipe.BF_refuse_window,
            window.gsg,
            window,
        )
        if self._buffer is None:
            raise AltiverseError(f"the graphics driver cannot draw a picture of {size[0]} by {size[1]} pixels")
        self._buffer.add_render_texture(self.texture, GraphicsOutput.RTM_bind_or_copy)
        self._region = self._buffer.make_display_region()
        self._region.camera = self.camera
        self._buffer.set_clear_color_active(True)
        self._buffer.set_clear_depth_active(True)
        self.paint(background)
        self.active = False

    @property
    def active(self) -> bool:
        return bool(self._buffer.active)

    @active.setter
    def active(self, active: bool) -> None:
        self._buffer.active = active

    def paint(self, background: tuple[float, ...]) -> None:
        """Set the background: RGB, or RGBA."""
        self._buffer.clear_color = (*background, 1.0)[:4]

    def snap(self, reduce: int = 1, mode: str = "RGB") -> Image.Image:
        """Draw it now, and nothing else. A `reduce` of 2 halves the picture, which smooths its edges."""
        gsg, was_active = self._buffer.gsg, self.active
        others = [output for output in self._engine.windows if output.active and not self._feeds(output)]
        for output in others:
            output.active = False
        self.active = True
        try:
            # A shadow map is made while the scene is first drawn, and is filled in only the next time.
            for _ in range(3):
                outputs = len(self._engine.windows)
                self._render()
                self._engine.open_windows()
                if len(self._engine.windows) == outputs:
                    break
            check_compiled()
            self._engine.extract_texture_data(self.texture, gsg)
        finally:
            self.active = was_active
            for output in others:
                output.active = True
        image = Image.frombuffer("RGBA", self.size, self.texture.get_ram_image().get_data(), "raw", "BGRA", 0, -1)
        self.texture.clear_ram_image()
        if mode == "RGBA":
            # What is drawn over a clear background already has its colours multiplied by its alpha.
            return Image.frombytes("RGBa", self.size, image.tobytes()).reduce(reduce).convert("RGBA")
        return image.convert("RGB").reduce(reduce)

    def _render(self) -> None:
        """While a window is being moved or resized, Panda3D skips its canvases in silence. Wait that out."""
        # A queued texture is uploaded only in a frame that is drawn. A draw callback would tell too, but after one,
        # Panda3D loses a vertex attribute, and avatars or their shadows stand in the T-pose.
        uploads, witness = self._buffer.gsg.prepared_objects, Texture("witness")
        witness.setup_2d_texture(1, 1, Texture.T_unsigned_byte, Texture.F_rgba8)
        witness.prepare(uploads)
        try:
            for _ in range(_TRIES):
                self._engine.render_frame()
                if not uploads.is_texture_queued(witness):
                    return
                time.sleep(0.005)
        finally:
            witness.release_all()
        raise CannotDrawNow("no picture can be drawn while the window is minimised or being moved")

    def _feeds(self, output: Any) -> bool:
        """Whether `output` draws this canvas's scene off screen, as its shadow map does."""
        cameras = [region.camera for region in output.active_display_regions if not region.camera.is_empty()]
        return output.sort < 0 and any(camera.get_top() == self.scene.get_top() for camera in cameras)

    def remove(self) -> None:
        self._engine.remove_window(self._buffer)
        self.camera.remove_node()
