"""Speech bubbles and name tags. They are drawn over the scene a texel to a pixel, so they are sharp at any distance."""

from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.core import CardMaker, TransparencyAttrib
from PIL import Image

from altiverse.engine.render import gpu
from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.engine.render.camera_view import CameraView
from altiverse.engine.ui.bubble_text import BubbleText
from altiverse.engine.ui.caption_places import Area, Outline, place_bubble, place_tag, with_seen
from altiverse.engine.ui.lettering import on_plate, text_image
from altiverse.engine.widgets import theme
from altiverse.engine.widgets.glyphs import glyph_mask
from altiverse.events import Spoke
from skeleton.core.humanoid import HEAD

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.world import World

MOST = 12  # only the nearest have captions
NAME_PIXELS = 110.0  # an avatar drawn at least this tall shows its name
SPEECH_PIXELS = 40.0  # and its speech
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
        self._cards: dict[tuple[object, ...], Card] = {}  # by whose each is, and all that it shows
        self._unused: dict[tuple[object, ...], Card] = {}
        self._said: dict[str, BubbleText] = {}
        self._tagged: dict[str, int] = {}  # which of its places each tag has
        self.span = (0.0, 1.0)  # the shares of the window's width that captions keep between

    def draw(
        self,
        sight: CameraView,
        window: tuple[int, int],
        speech: bool,
        names: bool,
        unnamed: set["Avatar"],
        speakers: Container["Avatar"],
    ) -> None:
        world, size = self._world, max(12, round(window[1] / 48))
        self.node.set_scale(1 / window[1])
        rows, muted = world.store.rows, world.store.muted
        self._said = {
            id: said for id, said in self._said.items() if said.until > world.time and rows.get(id) not in muted
        }
        self._cards, self._unused = {}, self._cards
        bounds = Area(window[0] * (self.span[0] - 0.5), -window[1] / 2, window[0] * (self.span[1] - 0.5), window[1] / 2)
        people = self._in_view(sight, window, self._nearest(sight, speech, names), size)
        outlines = with_seen([outline for _, _, outline in people], bounds)
        tags, before, self._tagged = {}, self._tagged, {}
        taken: list[Area] = []
        for index, (avatar, pixels, _) in enumerate(people):
            if names and pixels > NAME_PIXELS and avatar not in unnamed:
                card = self._card(
                    avatar, _tag, world.label(avatar), size, bool(world.person(avatar)), avatar in speakers
                )
                if found := place_tag(outlines, index, card.size, taken, bounds, before.get(avatar.id)):
                    self._tagged[avatar.id], tags[index] = found
                    alpha, (x, y, head, _) = min(1, (pixels / NAME_PIXELS - 1) * 5), outlines[index]
                    self._show(card, found[1], window, taken, alpha)
                    if found[1].bottom > y + 1:  # a stem, behind all the tags
                        stem = self._card(avatar, _stem)
                        stem.place(x - 1, y - head / 6, window)
                        stem.node.set_sy(found[1].bottom - y + head / 6 + 1)
                        stem.node.set_bin("background", -4 * MOST)
                        stem.node.set_alpha_scale(alpha)
                        stem.node.show()
        for index, (avatar, _, _) in enumerate(people):
            if speech and (said := self._said.get(avatar.id)):
                page, (x, y, head, seen) = said.page(world.time, size), outlines[index]
                card = self._card(avatar, _bubble, *page, "", size)
                wanted = Area.at(x, max(tags[index].top + 1, y) if index in tags else y, card.size)
                area = place_bubble(wanted, taken, bounds)
                is_astray = abs(area.left - wanted.left) > head / 3 or area.bottom > wanted.bottom + 3
                if is_astray or not seen:  # its tail would point at someone else
                    card = self._card(avatar, _bubble, *page, world.label(avatar), size)
                    area = place_bubble(Area.at(x, wanted.bottom, card.size), taken, bounds)
                self._show(card, area, window, taken)
        for card in self._unused.values():
            card.node.remove_node()

    def _in_view(
        self, sight: CameraView, window: tuple[int, int], rows: list[tuple[int, float]], size: int
    ) -> list[tuple["Avatar", float, Outline]]:
        """The nearest first."""
        world, found = self._world, []
        for row, pixels in rows:
            avatar, line = world.roster.by_row[row], world.roster.ledger.rows[row].get("speech")
            if isinstance(line, Spoke) and avatar.speech:
                if avatar.id not in self._said or self._said[avatar.id].line is not line:
                    self._said[avatar.id] = BubbleText(line)
                self._said[avatar.id].keep(world.time, size)
            point, head = self._over_head(row)
            x, y, depth = sight.project(point)[0].tolist()
            if depth > 0 and abs(x) < 1 and y > -1:
                outline = Outline(x * window[0] / 2, y * window[1] / 2, float(sight.pixels(point, np.array(head))[0]))
                found.append((depth, (avatar, pixels, outline)))
        return [each for _, each in sorted(found, key=lambda pair: pair[0])]

    def _nearest(self, sight: CameraView, speech: bool, names: bool) -> list[tuple[int, float]]:
        """The rows that may need a caption, with how tall each is drawn. Speakers come first."""
        world, rows = self._world, self._renderer.drawn
        talking = np.zeros(len(rows), np.bool_)
        if speech:
            lingering = [world.store.rows.get(id, -1) for id in self._said]
            talking = world.body.head.speaking[rows] | (np.isin(rows, lingering) if lingering else False)
        if not names and not talking.any():
            return []
        pixels = sight.pixels(world.store.places.arrays.position.take(rows, axis=0), self._renderer.heights(rows))
        wanted = np.flatnonzero(talking & (pixels > SPEECH_PIXELS) | names & (pixels > NAME_PIXELS))
        wanted = wanted[np.lexsort((-pixels[wanted], ~talking[wanted]))[:MOST]]
        return list(zip(rows[wanted].tolist(), pixels[wanted].tolist(), strict=True))

    def _over_head(self, row: int) -> tuple[Any, float]:
        """A point, and the metres from there down to the chin."""
        world = self._world
        rig = world.store.model_of(row).rig
        crown = (rig.bulk[HEAD, 1, 1] - rig.rest[HEAD, 1]) * world.store.places.arrays.scale[row]
        point = np.array([world.body.poser.bone_position(row, HEAD)]) + np.array([0, crown + 0.08, 0])
        return point, crown * 1.15 + 0.08

    def _card(self, avatar: "Avatar", paint: Callable[..., Image.Image], *content: object) -> Card:
        """Hidden until it is shown."""
        key = avatar.id, paint, *content
        card = self._cards[key] = self._unused.pop(key) if key in self._unused else Card(self.node, paint(*content))
        card.node.hide()
        return card

    def _show(self, card: Card, area: Area, window: tuple[int, int], taken: list[Area], alpha: float = 1) -> None:
        taken.append(area)
        card.place(area.left, area.bottom, window)
        card.node.set_bin("background", -len(taken))
        card.node.set_alpha_scale(alpha)
        card.node.show()


def _tag(name: str, size: int, is_player: bool, is_heard: bool) -> Image.Image:
    text = text_image(name, size - 2, width=size * 12, max_lines=1)
    if is_heard:
        words, text = text, Image.new("RGBA", (text.width + size + 2, text.height), (255, 255, 255, 0))
        text.paste(theme.CAUGHT, (0, (text.height - size) // 2), glyph_mask("sound", size))
        text.paste(words, (size + 2, 0))
    return on_plate(text, PLAYER_PLATE if is_player else (24, 20, 28, 150), (size // 2, 1), size * 0.6)


def _stem() -> Image.Image:
    return Image.new("RGBA", (2, 1), (245, 245, 250, 190))


def _bubble(words: str, page: str, name: str, size: int) -> Image.Image:
    """With a name it has no tail."""
    layers = [text_image(words, size, (40, 34, 40), align="centre")]
    if name:
        layers.insert(0, text_image(name, size - 3, (96, 88, 104), width=size * 12, max_lines=1, bold=True))
    if page:
        layers.append(text_image(page, size - 4, (130, 122, 134)))
    text = Image.new("RGBA", (max(layer.width for layer in layers), sum(layer.height for layer in layers)))
    top = 0
    for layer in layers:
        text.paste(layer, ((text.width - layer.width) // 2, top))
        top += layer.height
    return on_plate(text, (255, 252, 245, 242), (size * 3 // 4, size // 3), size * 0.8, tail=0 if name else size // 2)
