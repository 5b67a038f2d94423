"""Text for names and chat. Ursina's own Text parses tags, raises on `<`, and knows one font; this does neither."""

from typing import Any

from PIL import Image
from ursina import Entity, Texture, camera, window

from altiverse import checks
from altiverse.engine.ui.lettering import Align, Ink, on_plate, plate, printable, text_image, text_width, wrap
from altiverse.handles.guarded import Guarded

__all__ = ["PlainText", "on_plate", "plate", "printable", "text_image", "text_width", "texture_of", "wrap"]


def texture_of(image: Image.Image) -> Any:
    """A smoothly filtered ursina.Texture."""
    return Texture(image.convert("RGBA"), filtering="bilinear")


class PlainText(Guarded, Entity, advice={"size ink align bold max_lines": "it is given to `PlainText()`"}):
    """A quad that shows `text`, a texel to a pixel, under a parent whose unit is `pixel` (by default, camera.ui's).

    `size` and `width` are in pixels. Place it with `position` and `origin`, and tint it with `color`.
    """

    def __init__(
        self,
        text: str = "",
        size: int = 16,
        width: float | None = None,
        max_lines: int | None = None,
        align: Align = "left",
        bold: bool = False,
        ink: Ink = (255, 255, 255),
        pixel: float | None = None,
        **entity: Any,
    ) -> None:
        text_image("", size, ink, width, max_lines, align, bold)  # refuses a bad style before there is an Entity
        super().__init__(**{"parent": camera.ui, "model": "quad", "origin": (-0.5, 0.5), **entity})
        self._style = (size, ink, width, max_lines, align, bold)
        self._pixel = None if pixel is None else checks.number("pixel", pixel, 0)
        self._text: str | None = None
        self.pixel_size = (0, 0)
        self.text = text

    @property
    def text(self) -> str:
        return self._text or ""

    @text.setter
    def text(self, text: str) -> None:
        text = str(text)
        if text == self._text:
            return
        self._text = text
        image = text_image(text, *self._style)
        pixel = self._pixel or 1 / max(window.size[1], 1)
        self.pixel_size = image.size
        self.texture = texture_of(image)
        self.scale = (image.width * pixel, image.height * pixel, 1)
