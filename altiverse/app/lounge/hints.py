"""The keys along the bottom of the window, and what they would do here and now."""

from collections.abc import Sequence

from ursina import Entity, camera

from altiverse.engine.input.controller import KEYS, PlayerController
from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Form
from altiverse.engine.widgets.pen import Pen
from altiverse.engine.widgets.sheet import Sheet, window_size

Pairs = Sequence[tuple[str, str]]
_MARGIN = 12  # pixels
_PAD, _CAP = 6, 18  # points


class KeyHints(Entity):
    """They keep to `span`, whose ends are shares of the window's width."""

    def __init__(self, controller: PlayerController, more_keys: Pairs = ()) -> None:
        super().__init__(eternal=True)
        self.span = (0.0, 1.0)
        self._controller, self._keys = controller, (*KEYS, *more_keys)
        self._sheets = Sheet(camera.ui, -1), Sheet(camera.ui, -1)
        self._shown: object = None

    def update(self) -> None:
        offers = [(key.upper(), offer.label) for key, offer in self._controller.offers.items()]
        if self._shown != (shown := (offers, window := window_size(), self.span)):
            self._shown, scale = shown, max(11, round(window[1] / 60)) / theme.BODY
            self._show(self._sheets[0], self._keys, scale, _MARGIN)
            self._show(self._sheets[1], offers, scale * 1.35, max(window[1] // 6, 90))

    def _show(self, sheet: Sheet, pairs: Pairs, scale: float, above: int) -> None:
        """Key caps, each with its meaning, in as many rows as it takes."""
        form, window = Form(scale, {}), window_size()
        widest = max((window[0] * (self.span[1] - self.span[0]) - 2 * _MARGIN) / scale - _PAD, 100)
        box, width = Box(_PAD, _PAD, 0, _CAP), 0.0
        for key, meaning in pairs:
            across = min(form.measure(key, theme.SMALL) + form.measure(meaning) + 4.5 * _PAD, widest - _PAD)
            fits = box.right + across <= widest
            box = Box(box.right, box.y, across, _CAP) if fits else Box(_PAD, box.bottom + _PAD, across, _CAP)
            form.draw(box, _paint_hint, key, meaning)
            width = max(width, box.right)
        if pairs:
            form.ground(Box(0, 0, width, box.bottom + _PAD), painters.plate, (24, 18, 22, 175))
            form.solid.clear()  # clicks go through to the room
        size = form.pixels(Box(0, 0, width, box.bottom + _PAD))[2:]
        sheet.lay(form, size, (round((window[0] * sum(self.span) - size[0]) / 2), window[1] - above - size[1]), window)
        sheet.paint()


def _paint_hint(pen: Pen, key: str, meaning: str) -> None:
    cap = pen.measure(key, theme.SMALL) + 2 * _PAD
    pen.fill((250, 240, 220, 255), (0, 0, cap, pen.h), 4)
    pen.text(key, cap / 2, pen.h / 2, theme.ON_ACCENT, theme.SMALL, 0.5, bold=True)
    pen.text(meaning, cap + _PAD, pen.h / 2, width=pen.w - cap - _PAD)
