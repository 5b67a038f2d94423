"""What the window shows while the first start compiles. None of the game's scene is drawn, nor any of its code run."""

import threading
from typing import Any

from panda3d.core import Camera, CardMaker, GraphicsWindow, NodePath, OrthographicLens, Texture
from PIL import Image, ImageDraw
from ursina import application

from altiverse.engine.capture.offscreen import display_scale
from altiverse.engine.ui.lettering import text_image

BACKGROUND, BAR = (29, 26, 34), (255, 196, 102)
_TRACK, _INK, _FAINT = (62, 56, 72), (240, 235, 230), (160, 152, 170)
_SIZE = (320, 96)  # pixels
_ON_TOP = 1 << 20


def draw_progress(share: float, seconds: float) -> bool:
    """Draw one frame, and quit if the window has been closed. False if there is no window for this thread."""
    base = application.base
    window = getattr(base, "win", None)
    if not isinstance(window, GraphicsWindow) or threading.current_thread() is not threading.main_thread():
        return False
    others = [output for output in window.engine.windows if output.active and output != window]
    others += window.active_display_regions
    region = window.make_display_region()
    region.sort, region.clear_color = _ON_TOP, (*(part / 255 for part in BACKGROUND), 1)
    region.set_clear_color_active(True)
    scene = _scene(_panel(share, seconds, display_scale()), window.size)
    region.camera = scene.find("camera")
    for other in others:
        other.active = False
    try:
        window.engine.render_frame()
        window.engine.flip_frame()
    finally:
        window.remove_display_region(region)
        for other in others:
            other.active = True
    if window.is_closed() or not window.get_properties().open:
        base.userExit()
    return True


def _panel(share: float, seconds: float, scale: float) -> Image.Image:
    width, height = (round(pixels * scale) for pixels in _SIZE)
    panel = Image.new("RGB", (width, height), BACKGROUND)
    lines = (
        ("Getting ready for this computer", 18, _INK, 0),
        (f"This happens only once · {seconds:.0f} s", 13, _FAINT, 62),
    )
    for text, size, ink, down in lines:
        line = text_image(text, round(size * scale), ink)
        panel.paste(line, ((width - line.width) // 2, round(down * scale)), line)
    pen, top, thickness = ImageDraw.Draw(panel), 40 * scale, 8 * scale
    for right, ink in ((width - 1, _TRACK), (thickness + (width - 1 - thickness) * share, BAR)):
        pen.rounded_rectangle((0, top, right, top + thickness), thickness / 2, ink)
    return panel


def _scene(panel: Image.Image, window: Any) -> Any:
    """The panel in the middle of the window, a texel to a pixel."""
    texture = Texture("progress")
    texture.setup_2d_texture(*panel.size, Texture.T_unsigned_byte, Texture.F_rgb8)
    texture.set_ram_image(panel.tobytes("raw", "BGR", 0, -1))
    width, height = (max(pixels, 1) for pixels in window)
    left, bottom = (width - panel.width) // 2, (height - panel.height) // 2
    card, lens, scene = CardMaker("panel"), OrthographicLens(), NodePath("progress")
    card.set_frame(left, left + panel.width, bottom, bottom + panel.height)
    lens.set_film_size(width, height)
    lens.set_film_offset(width / 2, height / 2)
    lens.set_near_far(-1, 1)
    scene.attach_new_node(Camera("camera", lens))
    scene.attach_new_node(card.generate()).set_texture(texture)
    scene.set_depth_test(False)
    scene.set_two_sided(True)
    return scene
