"""Shows a Form as one texture on one quad, a texel to a pixel, and paints again only what has changed."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import CardMaker, SamplerState, TransparencyAttrib
from PIL import Image
from ursina import Entity, application, destroy

from altiverse.engine.render import gpu
from altiverse.engine.widgets.layout import Control, Form, Painter, Rect, Scroller, holds, overlap
from altiverse.engine.widgets.pen import ControlState, Pen

_MOST_PATCHES = 12  # more changes than this are painted as one
_LARGEST_KEPT = 40_000  # pixels


class ControlLook(NamedTuple):
    """All that decides how a control looks, and where."""

    paint: Painter
    args: tuple[Hashable, ...]
    state: ControlState
    rect: Rect
    shown: Rect


def _paint(paint: Painter, args: tuple[Hashable, ...], state: ControlState, size: tuple[int, int], scale: float) -> Any:
    pen = Pen(size, scale, state)
    paint(pen, *args)
    return pen.image


_small, _large = lru_cache(maxsize=768)(_paint), lru_cache(maxsize=12)(_paint)


def window_size() -> tuple[int, int]:
    width, height = application.base.win.size
    return max(width, 1), max(height, 1)


def quad(parent: Any, order: int) -> Any:
    """A unit square that is drawn over the game's own interface, but under its cursor."""
    maker = CardMaker("widgets")
    maker.set_frame(0, 1, 0, 1)
    node = parent.attach_new_node(maker.generate())
    node.set_bin("fixed", order - 10)
    node.set_shader_off(1)
    node.set_two_sided(True)
    node.set_depth_test(False)
    node.set_depth_write(False)
    return node


def place(node: Any, rect: Rect, window: tuple[int, int]) -> None:
    """Lay a unit square under camera.ui on a rectangle of the window."""
    left, top, right, bottom = rect
    width, height = window
    node.set_pos((left - width / 2) / height, (height / 2 - bottom) / height, 0)
    node.set_scale((right - left) / height, (bottom - top) / height, 1)


class Sheet:
    def __init__(self, parent: Any, order: int) -> None:
        self.form = Form(1, {})
        self.corner = (0, 0)  # its top left in the window
        self._parent = parent
        self._node = quad(parent, order)
        self._node.set_transparency(TransparencyAttrib.M_alpha)
        self._node.hide()
        self._size = (0, 0)
        self._marks: list[ControlLook] = []
        self._texture: Any = None
        self._shields: list[Any] = []

    def lay(self, form: Form, size: tuple[int, int], corner: tuple[int, int], window: tuple[int, int]) -> None:
        if size != self._size or form.scale != self.form.scale:
            self._size, self._marks = size, []
            self._texture = gpu.picture(np.zeros((size[1], size[0], 4), np.uint8), mipmaps=False)
            self._texture.minfilter = self._texture.magfilter = SamplerState.FT_nearest
            self._node.set_texture(self._texture, 1)
        self.form, self.corner = form, corner
        place(self._node, self.in_window((0, 0, *size)), window)
        self._node.show() if form.controls else self._node.hide()
        self._shield(window)

    def clear(self) -> None:
        self.lay(Form(1, {}), (1, 1), (0, 0), (1, 1))

    def close(self) -> None:
        self.clear()
        while self._shields:
            self._shields[-1].eternal = False
            destroy(self._shields.pop())

    def _shield(self, window: tuple[int, int]) -> None:
        """Colliders, so that Ursina's mouse hovers over nothing behind the sheet."""
        while len(self._shields) < len(self.form.solid):
            self._shields.append(Entity(parent=self._parent, name="widgets", eternal=True, collider="box"))
        for index, shield in enumerate(self._shields):
            if shield.enabled != (index < len(self.form.solid)):
                shield.enabled = not shield.enabled
            if shield.enabled:
                place(shield, self.in_window(self.form.solid[index]), window)
                shield.set_pos(shield.get_x() + shield.get_sx() / 2, shield.get_y() + shield.get_sy() / 2, -20)

    def paint(self, state_of: Callable[[Control], ControlState] = lambda _: ControlState()) -> None:
        shown = ((control, control.shown) for control in self.form.controls)
        marks = [ControlLook(c.paint, c.args, state_of(c), c.rect, part) for c, part in shown if part]
        patches = {mark.shown for mark in set(marks).symmetric_difference(self._marks)}
        self._marks = marks
        if len(patches) > _MOST_PATCHES:
            lefts, tops, rights, bottoms = zip(*patches, strict=True)
            patches = {(min(lefts), min(tops), max(rights), max(bottoms))}
        for patch in patches:
            if inside := overlap(patch, (0, 0, *self._size)):
                self._repaint(inside)

    def _repaint(self, patch: Rect) -> None:
        left, top, right, bottom = patch
        image = Image.new("RGBA", (right - left, bottom - top))
        for mark in self._marks:
            if part := overlap(mark.shown, patch):
                x, y = mark.rect[:2]
                size = mark.rect[2] - x, mark.rect[3] - y
                kept = _small if size[0] * size[1] < _LARGEST_KEPT else _large
                picture = kept(mark.paint, mark.args, mark.state, size, self.form.scale)
                source = (part[0] - x, part[1] - y, part[2] - x, part[3] - y)
                image.alpha_composite(picture, (part[0] - left, part[1] - top), source)
        texels = np.frombuffer(memoryview(self._texture.modify_ram_image()), np.uint32).reshape(self._size[::-1])
        fresh = np.frombuffer(image.tobytes("raw", "BGRA"), np.uint32)
        texels[::-1][top:bottom, left:right] = fresh.reshape(image.size[::-1])

    def in_window(self, rect: Rect) -> Rect:
        x, y = self.corner
        return rect[0] + x, rect[1] + y, rect[2] + x, rect[3] + y

    def _local(self, point: tuple[float, float]) -> tuple[float, float]:
        return point[0] - self.corner[0], point[1] - self.corner[1]

    def covers(self, point: tuple[float, float]) -> bool:
        return any(holds(rect, self._local(point)) for rect in self.form.solid)

    def control_at(self, point: tuple[float, float]) -> Control | None:
        local = self._local(point)
        return next(
            (c for c in reversed(self.form.controls) if c.name and holds(c.rect, local) and holds(c.shown, local)), None
        )

    def scroller_at(self, point: tuple[float, float]) -> Scroller | None:
        """The one at that height, since its bar lies beside it."""
        return next((s for s in self.form.scrollers if s.rect[1] <= self._local(point)[1] < s.rect[3]), None)
