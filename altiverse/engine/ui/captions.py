"""Speech bubbles and name tags. They are drawn over the scene a texel to a pixel, so they are sharp at any distance."""

from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.core import CardMaker, TransparencyAttrib
from PIL import Image

from altiverse.engine.render import gpu
from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.engine.render.camera_view import CameraView
from altiverse.engine.ui.lettering import on_plate, text_image
from skeleton.core.humanoid import HEAD

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.world import World

MOST = 12  # only the nearest have captions
NAME_PIXELS = 110.0  # an avatar drawn at least this tall shows its name
SPEECH_PIXELS = 40.0  # and its speech
LINGER = 1.5  # seconds that a bubble stays once the speech has ended
PLAYER_PLATE = (28, 98, 190, 235)  # a colour, since an NPC can be given any name


class Card:
    """A picture on the interface, placed in pixels from the middle of the window."""

    def __init__(self, parent: Any, image: Image.Image) -> None:
        maker = CardMaker("card")
        maker.set_frame(0, image.width, 0, image.height)
        self.size = image.size
        self.node = parent.attach_new_node(maker.generate())
        self.node.set_texture(gpu.picture(np.asarray(image)[::-1], mipmaps=False))
        self.node.set_transparency(TransparencyAttrib.M_alpha)

    def place(self, left: float, bottom: float, window: tuple[int, int]) -> None:
        """Put its corner on a pixel's corner, which in a window of odd size is half a pixel from a whole number."""
        self.node.set_pos(round(left) + window[0] % 2 / 2, round(bottom) + window[1] % 2 / 2, 0)


def pixel_layer(ui: Any, name: str) -> Any:
    """A node for Cards, behind the game's own interface. Scale it by one over the window's height."""
    layer = ui.attach_new_node(name)
    layer.set_shader_off(1)
    layer.set_two_sided(True)
    layer.set_depth_test(False)
    layer.set_depth_write(False)
    layer.set_bin("background", 0)
    return layer


class Captions:
    def __init__(self, world: "World", renderer: AvatarRenderer, ui: Any) -> None:
        self._world = world
        self.node = pixel_layer(ui, "captions")
        self._renderer = renderer
        self._cards: dict[str, tuple[tuple[str, str, int, bool], Card]] = {}
        self._said: dict[str, tuple[str, float]] = {}  # the last speech, and until when it shows
        self.span = (0.0, 1.0)  # the shares of the window's width that bubbles keep between

    def draw(
        self, sight: CameraView, window: tuple[int, int], speech: bool, names: bool, unnamed: set["Avatar"]
    ) -> None:
        world = self._world
        self.node.set_scale(1 / window[1])
        self._said = {id: said for id, said in self._said.items() if said[1] > world.time}
        shown = {}
        bubbles: list[tuple[float, float, Card]] = []
        for row, pixels in self._nearest(sight, speech, names):
            id = world.store.ids[row]
            avatar: Any = world.roster.handles[id]
            if avatar.speech:
                self._said[id] = (avatar.speech, world.time + LINGER)
            name = world.label(avatar) if names and pixels > NAME_PIXELS and avatar not in unnamed else ""
            words = self._said[id][0] if speech and id in self._said else ""
            x, y, depth = sight.project(self._over_head(row))[0]
            if (name or words) and depth > 0 and abs(x) < 1 and y > -1:
                shown[id] = self._card(id, (name, words, max(12, round(window[1] / 48)), bool(world.person(avatar))))
                card = shown[id][1]
                left, bottom = (x * window[0] - card.size[0]) / 2, y * window[1] / 2
                if words:
                    left, bottom = _room_for(card, left, bottom, bubbles, window, self.span)
                    bubbles.append((left, bottom, card))
                card.place(left, bottom, window)
                card.node.set_bin("background", -len(shown))
                card.node.set_alpha_scale(1 if words else min(1, (pixels / NAME_PIXELS - 1) * 5))
        for id in self._cards.keys() - shown.keys():
            self._cards[id][1].node.remove_node()
        self._cards = shown

    def _nearest(self, sight: CameraView, speech: bool, names: bool) -> list[tuple[int, float]]:
        """The rows that may need a caption, with how tall each is drawn. Speakers come first."""
        world, rows = self._world, self._renderer.drawn
        talking = np.zeros(len(rows), np.bool_)
        if speech:
            lingering = [world.store.rows.get(id, -1) for id in self._said]
            talking = world.body.head.speaking[rows] | (np.isin(rows, lingering) if lingering else False)
        if not names and not talking.any():
            return []
        pixels = sight.pixels(world.store.places.arrays.position[rows], self._renderer.heights(rows))
        wanted = np.flatnonzero(talking & (pixels > SPEECH_PIXELS) | names & (pixels > NAME_PIXELS))
        wanted = wanted[np.lexsort((-pixels[wanted], ~talking[wanted]))[:MOST]]
        return list(zip(rows[wanted].tolist(), pixels[wanted].tolist(), strict=True))

    def _over_head(self, row: int) -> Any:
        world = self._world
        rig = world.store.model_of(row).rig
        crown = (rig.bulk[HEAD, 1, 1] - rig.rest[HEAD, 1]) * world.store.places.arrays.scale[row]
        return np.array([world.body.poser.bone_position(row, HEAD)]) + np.array([0, crown + 0.08, 0])

    def _card(self, id: str, content: tuple[str, str, int, bool]) -> tuple[tuple[str, str, int, bool], Card]:
        if id in self._cards:
            if self._cards[id][0] == content:
                return self._cards[id]
            self._cards.pop(id)[1].node.remove_node()
        return content, Card(self.node, _caption(*content))


def _room_for(
    card: Card,
    left: float,
    bottom: float,
    bubbles: list[tuple[float, float, Card]],
    window: tuple[int, int],
    span: tuple[float, float],
) -> tuple[float, float]:
    """Where a bubble can be read: inside the window's free span, and above any nearer one that it would cover."""
    width, height = card.size
    left = min(max(left, window[0] * (span[0] - 0.5)), window[0] * (span[1] - 0.5) - width)
    for other_left, other_bottom, other in sorted(bubbles, key=lambda bubble: bubble[1]):
        if -width < left - other_left < other.size[0] and -height < bottom - other_bottom < other.size[1]:
            bottom = other_bottom + other.size[1]
    return left, min(bottom, window[1] / 2 - height)


def _caption(name: str, words: str, size: int, is_player: bool) -> Image.Image:
    layers = []
    if words:
        text = text_image(words, size, (40, 34, 40), width=size * 16, max_lines=6, align="centre")
        layers.append(on_plate(text, (255, 252, 245, 242), (size * 3 // 4, size // 3), size * 0.8, tail=size // 2))
    if name:
        text = text_image(name, size - 2, width=size * 12, max_lines=1)
        layers.append(on_plate(text, PLAYER_PLATE if is_player else (24, 20, 28, 150), (size // 2, 1), size * 0.6))
    image = Image.new("RGBA", (max(layer.width for layer in layers), sum(layer.height + 2 for layer in layers)))
    top = 0
    for layer in layers:
        image.paste(layer, ((image.width - layer.width) // 2, top))
        top += layer.height + 2
    return image
