"""Films a World with no window: frame strips and GIFs, from a camera that follows an avatar over a marked floor."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from PIL import Image

from altiverse.engine.capture.floor import BACKDROP, add_floor
from altiverse.engine.capture.framing import point_camera, subject_of, yaw_of
from altiverse.engine.capture.key_light import KeyLight
from altiverse.engine.capture.offscreen import OVERSAMPLING, Canvas
from altiverse.engine.light.lighting import Lighting, beside_camera
from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.engine.render.items import ItemRenderer
from altiverse.engine.stills import sheet
from altiverse.errors import AltiverseError
from altiverse.events import Point
from skeleton.core.humanoid import Doubles

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.world import World

View = str | float


class Film:
    """Views are reckoned from the way that `follow` faces when filming begins. With no `follow`, shows everyone."""

    def __init__(
        self,
        world: "World",
        follow: "Avatar | None" = None,
        view: View = "three_quarter",
        framing: str = "body",
        size: tuple[int, int] = (240, 320),
        *,
        pitch: float | None = None,
        zoom: float = 1.0,
        marks: bool = True,
    ) -> None:
        self.world, self.follow = world, follow
        self.view, self.framing, self.pitch, self.zoom = view, framing, pitch, zoom
        self._heading = follow.heading if follow else 0.0
        self._marks = marks
        self._canvas = Canvas((size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), BACKDROP)
        self.scene = scene = self._canvas.scene  # a lit node, for whatever else should be in the picture
        self.subject: tuple[Point, float] | None = None  # a middle and a span in metres, to overrule the framing
        self._key = KeyLight(scene, Lighting(shadow_samples=8), 768)
        self._renderer, self._item_renderer = AvatarRenderer(world, scene), ItemRenderer(world, scene)
        self._floor = add_floor(scene, marks)
        self._floor_for: object = None
        self._height = (-math.inf, 0.0)  # when the camera last looked, and at what height

    def frame(self, view: View | None = None, framing: str | None = None) -> Image.Image:
        """The world as it is now."""
        canvas, framing = self._canvas, framing or self.framing
        aspect = canvas.size[0] / canvas.size[1]
        centre, span = self._subject(framing, aspect)
        span /= self.zoom
        pitch = self.pitch if self.pitch is not None else 9.0 if framing == "body" else 3.0
        bearing = self._heading - yaw_of(self.view if view is None else view)
        point_camera(canvas.camera, centre, span, bearing, aspect, pitch)
        radius = span * 0.7 * max(aspect, 1)
        self._key.aim(beside_camera(canvas.camera, canvas.scene), centre, radius, 0.004 + span * 0.006)
        self._lay_floor(centre)
        self._renderer.draw(eye=np.array(canvas.camera.get_pos()))
        self._item_renderer.draw()
        return canvas.snap(OVERSAMPLING)

    def record(
        self, seconds: float, fps: float = 15, shoot: Callable[[], Image.Image] | None = None
    ) -> list[Image.Image]:
        """Step the world for `seconds`, taking a frame (or what `shoot` returns) `fps` times a second."""
        frames = []
        for _ in range(max(1, round(seconds * fps))):
            self.advance(1 / fps)
            frames.append((shoot or self.frame)())
        return frames

    def strip(self, seconds: float, count: int = 8, views: Sequence[View] = ()) -> Image.Image:
        """Step the world for `seconds`, and lay `count` moments side by side, with a row for each view."""
        moments, times = [], []
        for index in range(count):
            self.advance(seconds / count)
            moments.append([self.frame(view) for view in views or [self.view]])
            times.append(f"{(index + 1) * seconds / count:.2f} s")
        return sheet([image for row in zip(*moments, strict=True) for image in row], times, count)

    def advance(self, seconds: float) -> None:
        """Step the world as a game would, at about 60 frames a second."""
        steps = max(1, round(seconds * 60))
        for _ in range(steps):
            self.world.step(seconds / steps)

    def close(self) -> None:
        self._key.remove()
        self._canvas.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _subject(self, framing: str, aspect: float) -> tuple[Doubles, float]:
        if self.subject is not None:
            return np.array(self.subject[0], np.float64), self.subject[1]
        if self.follow is None:
            store = self.world.store
            positions = store.places.arrays.position[list(store.ids) or [0]]
            low, high = positions.min(0), positions.max(0)
            return (low + high) / 2 + (0, 0.95, 0), max(2.4, (float(np.linalg.norm(high - low)) + 1.8) / aspect)
        centre, span = subject_of(self.world, self.follow.row, framing)
        # The camera rises slowly, or else a jump or a nod would move the floor and not the avatar.
        then, height = self._height
        if framing == self.framing:
            centre[1] += np.clip((height - centre[1]) * 0.5 ** ((self.world.time - then) / 0.6), -span / 5, span / 5)
            self._height = (self.world.time, centre[1])
        return centre, span

    def _lay_floor(self, centre: Doubles) -> None:
        ground, around = self.world.store.ground, (round(centre[0] / 2) * 2.0, round(centre[2] / 2) * 2.0)
        if self._floor_for != (ground, around):
            self._floor.remove_node()
            self._floor, self._floor_for = add_floor(self._canvas.scene, self._marks, ground, around), (ground, around)


def save(frames: Sequence[Image.Image], path: str | Path, fps: float = 15, steady: bool = True) -> None:
    """Write one frame as a picture, or several as a looping GIF (or an animated PNG or WebP, by the file's name).

    A `steady` GIF has one palette, so that still things do not shimmer. Otherwise each frame has its own, and is truer.
    """
    if steady and len(frames) > 1 and Path(path).suffix.lower() == ".gif":
        palette = sheet(frames[:: max(1, len(frames) // 8)], columns=1).quantize(255)
        frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    try:
        if len(frames) == 1:
            frames[0].save(path)
        else:
            frames[0].save(path, save_all=True, append_images=frames[1:], duration=round(1000 / fps), loop=0)
    except (OSError, ValueError, KeyError) as error:
        raise AltiverseError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from None
