"""Puts the panel, the portrait, the cards and the tooltip in the window."""

from typing import Any

from ursina import application, camera

from altiverse.engine.capture.offscreen import display_scale
from altiverse.engine.capture.portrait import Portrait
from altiverse.engine.widgets import theme
from altiverse.engine.widgets.layout import Control, Form, Rect, Scroller
from altiverse.engine.widgets.sheet import Sheet, place, quad, window_size
from ui_mirror.model.panel_state import PanelState
from ui_mirror.pages.cards import lay_cards, lay_tooltip
from ui_mirror.pages.chat import lay_log
from ui_mirror.pages.menu import lay_popup
from ui_mirror.pages.panel import lay_panel

_HINTS = 70  # points along the bottom of the window


class PanelView:
    def __init__(self, parent: Any) -> None:
        self.panel, self.cards, self.popup, self._tooltip = (Sheet(parent, order) for order in (1, 2, 3, 4))
        self.log = Sheet(parent, 1)
        self.sheets = self.panel, self.log, self.cards, self.popup  # those with controls, from the back
        self.window, self.scale = (0, 0), 1.0
        self.rect: Rect = (0, 0, 0, 0)  # the panel's
        self.portrait: Portrait | None = None
        self.stale = True  # whether the forms must be made again before they are used
        self.moods_shown: list[str] = []
        self._glass = quad(parent, 0)
        self._glass.hide()
        self._scrollers: dict[str, Scroller] = {}
        self._tip: tuple[str, Rect] | None = None

    def lay_out(self, model: PanelState) -> None:
        if self.window != window_size():
            self._resize()
        if not self.stale:
            return
        self.stale = False
        (width, height), margin = self.window, round(theme.MARGIN * self.scale)
        on_left, on_top = model.dock.endswith("left"), model.dock.startswith("top")

        form = Form(self.scale, self._scrollers)
        size, glass = lay_panel(form, model, (height - 2 * margin) / self.scale)
        left, top = margin if on_left else width - margin - size[0], margin if on_top else height - margin - size[1]
        self.rect = (left, top, left + size[0], top + size[1])
        self.panel.lay(form, size, (left, top), self.window)
        self._frame_portrait(model, self.panel.in_window(glass))
        self.moods_shown = [c.name.partition(":")[2] for c in form.controls if c.name.startswith("mood:") and c.shown]

        form = Form(self.scale, self._scrollers)
        size = lay_cards(form, model)
        left, top = self._beside(size, top)
        if (
            model.requests
        ):  # its card is the one at the window's edge, where no other can push it from under the pointer
            top = margin if on_top else height - margin - size[1]
        self.cards.lay(form, size, (left, top), self.window)

        form = Form(self.scale, self._scrollers)
        size = lay_popup(form, model, (height - 2 * margin) / self.scale)
        self.popup.lay(form, size, self._popup_corner(model, size, margin), self.window)
        self._lay_log(model, margin)

    def _lay_log(self, model: PanelState, margin: int) -> None:
        """Beside the chat line, unless a request may need that corner, and above a game's hints."""
        (width, height), on_left = self.window, model.dock.endswith("left")
        is_beside = model.dock.startswith("top")
        start, end = (self.rect[2], width) if on_left else (0, self.rect[0])
        start, end = (0, width) if model.profile.collapsed and is_beside else (start, end)
        form, bottom = Form(self.scale, {"log": model.log.scroller}), height - round(_HINTS * self.scale)
        size = lay_log(form, model, max((end - start - 2 * margin) / self.scale, 200), bottom * 0.6 / self.scale)
        left = start + margin if on_left == is_beside else end - margin - size[0]
        self.log.lay(form, size, (max(min(left, width - size[0]), 0), bottom - size[1]), self.window)

    def _popup_corner(self, model: PanelState, size: tuple[int, int], margin: int) -> tuple[int, int]:
        """Beside the click, or else beside the People page or in the middle. It keeps off the panel if it can."""
        (width, height), on_left = self.window, model.dock.endswith("left")
        start, end = (self.rect[2], width) if on_left else (0, self.rect[0])
        if model.popup is model.menu:  # its top stays put, so that a message does not move its buttons
            left, top = (start + end - size[0]) / 2, height / 2 - 230 * self.scale
        elif pixel := getattr(model.popup, "pixel", None):
            left, top = pixel[0] + 4 * margin, pixel[1] - size[1] / 3
            left = left if left + size[0] + margin <= end else pixel[0] - 4 * margin - size[0]
        else:
            left, top = start if on_left else end, (self.rect[1] + self.rect[3] - size[1]) / 2
        left = min(max(left, start + margin), end - margin - size[0])
        return round(max(min(left, width - size[0]), 0)), round(max(min(top, height - margin - size[1]), margin))

    def _resize(self) -> None:
        self.window, self.stale, self._tip = window_size(), True, None
        self.scale = theme.scale_for(self.window, display_scale())
        if application.window_type != "onscreen":  # Ursina shapes this lens only when a real window tells it to
            camera.ui_lens.set_film_size(camera.ui.scale_y * self.window[0] / self.window[1], camera.ui.scale_y)

    def _beside(self, size: tuple[int, int], top: int) -> tuple[int, int]:
        """A corner for something on the panel's inner side, kept within the window."""
        (width, height), gap = self.window, round(8 * self.scale)
        left = self.rect[2] + gap if self.rect[0] + self.rect[2] <= width else self.rect[0] - gap - size[0]
        return max(min(left, width - size[0]), 0), max(min(top, height - size[1] - gap), 0)

    def _frame_portrait(self, model: PanelState, rect: Rect) -> None:
        size = (rect[2] - rect[0], rect[3] - rect[1])
        if self.portrait is None or self.portrait.closed or (self.portrait.width, self.portrait.height) != size:
            self.close_portrait()
            self.portrait = model.stage.portrait(model.me, size, _framing(model), True, theme.BACKDROP)
            self._glass.set_texture(self.portrait._texture, 1)
            self._glass.show()
        self.portrait.framing = _framing(model)
        place(self._glass, rect, self.window)

    def close_portrait(self) -> None:
        if self.portrait is not None:
            self.portrait.close()
        self.portrait, self.stale = None, True
        self._glass.clear_texture()
        self._glass.hide()

    def close(self) -> None:
        self.close_portrait()
        for sheet in (*self.sheets, self._tooltip):
            sheet.close()

    def show_tooltip(self, control: Control | None) -> None:
        tip = (control.tip, self.rect_of(control)) if control and control.tip else None
        if tip == self._tip:
            return
        self._tip = tip
        if control is None or tip is None:
            self._tooltip.clear()
            return
        form = Form(self.scale, {})
        size, (left, top, _, bottom) = lay_tooltip(form, control.tip), tip[1]
        if self._sheet_of(control) is self.panel:
            corner = self._beside(size, (top + bottom - size[1]) // 2)
        else:
            corner = max(min(left, self.window[0] - size[0]), 0), min(bottom + 6, self.window[1] - size[1])
        self._tooltip.lay(form, size, corner, self.window)
        self._tooltip.paint()

    @property
    def controls(self) -> list[Control]:
        return [control for sheet in self.sheets for control in sheet.form.controls if control.name]

    def find(self, name: str | None) -> Control | None:
        return next((control for control in self.controls if control.name == name), None) if name else None

    def _sheet_of(self, control: Control) -> Sheet:
        above = (sheet for sheet in self.sheets[1:] if any(other is control for other in sheet.form.controls))
        return next(above, self.panel)

    def rect_of(self, control: Control) -> Rect:
        """In the window."""
        return self._sheet_of(control).in_window(control.rect)

    def sheet_at(self, point: tuple[float, float] | None) -> Sheet | None:
        return next((sheet for sheet in self.sheets[::-1] if point and sheet.covers(point)), None)

    def control_at(self, point: tuple[float, float] | None) -> Control | None:
        sheet = self.sheet_at(point)
        return sheet.control_at(point) if sheet and point else None

    def reveal(self, control: Control) -> None:
        if control.scroller:
            control.scroller.show(control.rect)
            self.stale = True


def _framing(model: PanelState) -> str:
    """The mirror steps back to show a gesture of the arms."""
    if model.profile.collapsed:
        return "face"
    return "body" if model.profile.whole_body else "upper" if model.gestures.beyond_the_head else "face"
