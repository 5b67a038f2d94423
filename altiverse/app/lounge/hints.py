"""The keys along the bottom of the window, and what they would do here and now."""

from collections.abc import Sequence
from typing import Any

from PIL import Image
from ursina import Entity, application, camera

from altiverse.engine.input.controller import KEYS, PlayerController
from altiverse.engine.ui.captions import Card, pixel_layer
from altiverse.engine.ui.lettering import on_plate, plate, text_image

Pairs = Sequence[tuple[str, str]]
_MARGIN = 12


class KeyHints(Entity):
    """They keep to `span`, whose ends are shares of the window's width."""

    def __init__(self, controller: PlayerController, more_keys: Pairs = ()) -> None:
        super().__init__(eternal=True)
        self.span = (0.0, 1.0)
        self._controller, self._keys = controller, (*KEYS, *more_keys)
        self._layer = pixel_layer(camera.ui, "hints")
        self._layer.set_bin("background", 1)
        self._cards: dict[str, tuple[object, Card | None]] = {}

    def update(self) -> None:
        window = (max(application.base.win.size[0], 1), max(application.base.win.size[1], 1))
        size = max(11, round(window[1] / 60))
        self._layer.set_scale(1 / window[1])
        self._show("keys", self._keys, size, window, _MARGIN)
        offers = [(key.upper(), offer.label) for key, offer in self._controller.offers.items()]
        self._show("offers", offers, round(size * 1.35), window, max(window[1] / 6, 90))

    def _show(self, name: str, pairs: Pairs, size: int, window: tuple[int, int], above: float) -> None:
        before, card = self._cards.get(name, (None, None))
        if before == (pairs, window, self.span):
            return
        if card is not None:
            card.node.remove_node()
        free = window[0] * (self.span[1] - self.span[0])
        card = Card(self._layer, _strip(pairs, size, free - 2 * _MARGIN)) if pairs else None
        if card is not None:
            card.place((window[0] * (sum(self.span) - 1) - card.size[0]) / 2, above - window[1] / 2, window)
        self._cards[name] = ((pairs, window, self.span), card)


def _strip(pairs: Pairs, size: int, widest: float) -> Image.Image:
    """Key caps, each with its meaning, in as many rows as it takes."""
    pad, x, row = size // 2, 0, 0
    placed: list[tuple[Any, int, int]] = []
    for key, meaning in pairs:
        cap = on_plate(text_image(key, size - 1, (40, 32, 30), bold=True), (250, 240, 220), (pad, 1), size / 3)
        words = text_image(meaning, size, (255, 247, 232), width=max(widest - cap.width - 3 * pad, size), max_lines=1)
        if x and x + cap.width + words.width + 3 * pad > widest:
            x, row = 0, row + 1
        placed += [(cap, x, row), (words, x + cap.width + pad // 2 + 1, row)]
        x += cap.width + words.width + pad // 2 + size
    pitch = max(image.height for image, _, _ in placed) + pad
    width = max(left + image.width for image, left, _ in placed) + 3 * pad
    strip = plate((width, pitch * (row + 1) + pad), (24, 18, 22, 175), size * 0.7)
    for image, left, line in placed:
        strip.alpha_composite(image, (pad + left, (pad + pitch - image.height) // 2 + line * pitch))
    return strip
