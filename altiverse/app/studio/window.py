"""The studio's window: the scene, the camera, and the mouse's way to the panels."""

import math
import time
from typing import Any

import numpy as np
from PIL import Image
from ursina import Entity, application, camera, color, window

from altiverse.app.lounge.game import open_app
from altiverse.app.studio import overlays, panels
from altiverse.app.studio.paint import PANEL, WELL, StudioControl, StudioSheet
from altiverse.app.studio.session import StudioSession
from altiverse.engine.capture.floor import BACKDROP, add_floor
from altiverse.engine.capture.framing import subject_of
from altiverse.engine.capture.key_light import KeyLight
from altiverse.engine.light.lighting import beside_camera
from altiverse.engine.stage import Stage
from altiverse.engine.ui.captions import Card, pixel_layer
from altiverse.engine.ui.lettering import on_plate, text_image

SIZE = (1280, 720)
_LEFT, _RIGHT, _GAP = 330.0, 300.0, 12.0  # points
_REPAINT = 0.05  # seconds; machines think only ten times a second
_FIELD_OF_VIEW = 22.0
_FOLLOW = 0.15  # the camera's half-life, in seconds


def open_studio(session: StudioSession) -> Any:
    """The Ursina app, ready to run."""
    app = open_app(SIZE)
    window.color = color.Color(*BACKDROP, 1)
    Studio(session)
    return app


class Studio(Entity):
    def __init__(self, session: StudioSession) -> None:
        super().__init__(eternal=True, ignore_paused=True)
        self.session, self.view = session, panels.ViewState()
        self.controls: dict[str, StudioControl] = {}
        self.pictures: dict[str, tuple[tuple[int, int], Image.Image]] = {}  # what is on screen, with its top left
        self._stage = Stage(session.world, detail=4.0)
        self._stage.after_step.append(self._aim)
        self._key = KeyLight(self._stage, self._stage.lighting, 1024)
        self._floor = add_floor(self._stage.lit, marks=True)
        self._layer = pixel_layer(camera.ui, "studio")
        self._layer.set_bin("background", 1)
        self._cards: dict[str, Card] = {}
        self._dragged: StudioControl | None = None
        self._orbiting: float | None = None  # where the mouse last was
        self._painted = self._reloaded = -math.inf
        self._reloads, self._subject = 0, ""
        self._shot: Any = None  # the camera's offset from the avatar's feet, and the height that it spans

    @property
    def _size(self) -> tuple[int, int]:
        width, height = application.base.win.size
        return max(width, 1), max(height, 1)

    @property
    def _points(self) -> float:
        """Pixels in a point."""
        return max(min(self._size[0] / SIZE[0], self._size[1] / SIZE[1]), 0.5)

    @property
    def _pointer(self) -> tuple[float, float]:
        pointer = application.base.win.get_pointer(0)
        return pointer.x, pointer.y

    def update(self) -> None:
        session, view, now = self.session, self.view, time.monotonic()
        session.update()
        application.paused, application.time_scale = view.paused, view.speed
        if self._dragged:
            self._dragged.press(self._pointer[0])
        elif self._orbiting is not None:
            view.bearing += (self._pointer[0] - self._orbiting) * 0.4 / self._points
            self._orbiting = self._pointer[0]
        if self._reloads != session.reloads:
            self._reloads, self._reloaded = session.reloads, now
        if session.subject and self._subject != (name := f"{session.subject.kind}/{session.subject.name}"):
            self._subject, view.selected = name, None
            view.framing = "face" if session.subject.kind == "expressions" else "body"
        if now - self._painted >= _REPAINT:
            self._painted = now
            self._paint()

    def input(self, key: str) -> None:
        x, y = self._pointer
        under = next((name for name, picture in self.pictures.items() if _covers(*picture, x, y)), None)
        if key == "left mouse down":
            self._paint()  # the files may have been reloaded since the controls were laid out
            if control := self._control_at(x, y):
                control.press(x)
                self._dragged = control if control.slides else None
            elif under is None:
                self._orbiting = x
        elif key == "left mouse up":
            if self._dragged:
                self._dragged.press(x)
            self._dragged = self._orbiting = None
        elif key in ("scroll up", "scroll down"):
            turn = 1 if key == "scroll down" else -1
            if under in ("subject", "drivers"):
                self.view.scroll[under] = max(self.view.scroll.get(under, 0.0) + 60 * turn, 0.0)
            else:
                self.view.zoom = min(max(self.view.zoom * 0.9**turn, 0.4), 3.0)
        elif key == "space":
            self.view.toggle_pause()
        elif key == "r":
            self.session.restart()
        self._painted = -math.inf

    def _control_at(self, x: float, y: float) -> StudioControl | None:
        return next((control for control in self.controls.values() if control.holds(x, y)), None)

    def _paint(self) -> None:
        session, view, (width, height), scale = self.session, self.view, self._size, self._points
        left, right, gap = (round(points * scale) for points in (_LEFT, _RIGHT, _GAP))
        hovered = self._dragged or self._control_at(*self._pointer)
        sheets: list[StudioSheet] = []

        def sheet(x: int, y: int, across: int, down: int, panel: str = "", fill: Any = PANEL) -> StudioSheet:
            name, scroll = hovered.name if hovered else "", view.scroll.get(panel, 0.0)
            sheets.append(StudioSheet((x, y), (across, down), scale, name, scroll, fill))
            return sheets[-1]

        reason = overlays.paint_why(StudioSheet((0, 0), (left, height // 2), scale, fill=WELL), session, view)
        above = height - (reason.height if reason else 0)
        self._show("why", (0, above), reason)
        panels.paint_subject(sheet(0, 0, left, above, "subject"), session, view)
        panels.paint_drivers(sheet(width - right, 0, right, height, "drivers"), session)
        for name, panel in zip(("subject", "drivers"), sheets, strict=True):
            view.scroll[name] = min(view.scroll.get(name, 0.0), panel.finish())
            self._show(name, panel.corner, panel.image)

        free, middle = width - left - right - 2 * gap, (left + width - right) // 2
        across, down = (round(points * scale) for points in overlays.BAR_SIZE)
        bar = sheet(middle - across // 2, height - down - gap, across, down)
        self._show("transport", bar.corner, overlays.paint_transport(bar, session, view))
        banner = sheet(left + gap, gap, free, height // 2, fill=overlays.ALARM if session.errors else PANEL)
        self._show("problems", banner.corner, overlays.paint_problems(banner, session))
        line = overlays.status(session, view, time.monotonic() - self._reloaded < 1.5)
        words = on_plate(text_image(line, round(12 * scale), WELL, across, 1), (255, 255, 255, 150), (gap, 2), gap)
        self._show("status", (bar.corner[0], bar.corner[1] - words.height - gap // 2), words)
        self.controls = {control.name: control for painted in sheets for control in painted.controls}
        self._layer.set_scale(1 / height)

    def _show(self, name: str, corner: tuple[int, int], image: Image.Image | None) -> None:
        before = self.pictures.pop(name, (None, None))[1]
        if before is not None and before != image:
            self._cards.pop(name).node.remove_node()
        if image is None:
            return
        if name not in self._cards:
            self._cards[name] = Card(self._layer, image.convert("RGBA"))
        width, height = self._size
        self._cards[name].place(
            corner[0] - width / 2 - width % 2 / 2, height // 2 - corner[1] - image.height, self._size
        )
        self.pictures[name] = corner, image

    def _aim(self, _: float) -> None:
        """The camera keeps up with a walk exactly, and eases to everything else, paused or not."""
        session, view, (width, height) = self.session, self.view, self._size
        feet = np.array(session.avatar.position)
        centre, span = subject_of(session.world, session.avatar.row, view.framing)
        if view.framing == "body" and session.partner and math.dist(session.partner.position, feet) < 3:
            centre, span = centre + (session.partner.position - feet) / 2, span * 1.25
        span *= 1.14 / view.zoom
        wanted = np.append(centre - feet - (0, 0.04 * span, 0), span)
        clock: Any = time  # Ursina keeps its frame time on this module
        kept = 0.0 if self._shot is None else 0.5 ** (clock.dt_unscaled / _FOLLOW)
        self._shot = wanted + kept * (self._shot - wanted) if kept else wanted
        centre, span = feet + self._shot[:3], float(self._shot[3])

        distance, pitch = span / 2 / math.tan(math.radians(_FIELD_OF_VIEW / 2)), 7.0
        turn, tilt = math.radians(view.bearing), math.radians(pitch)
        away = np.array([math.sin(turn) * math.cos(tilt), math.sin(tilt), math.cos(turn) * math.cos(tilt)])
        camera.position, camera.rotation = tuple(centre + away * distance), (pitch, view.bearing + 180, 0)
        lens = camera.perspective_lens
        lens.set_film_size(width / height, 1)
        lens.set_focal_length(distance / span)
        lens.set_film_offset((_RIGHT - _LEFT) * self._points / 2 / height, 0)
        lens.set_near_far(distance / 5, distance + 60)
        self._key.aim(beside_camera(camera, self._stage), centre, max(span, 1.0) * 0.75)
        self._floor.set_pos(round(feet[0]), 0, round(feet[2]))


def _covers(corner: tuple[int, int], image: Image.Image, x: float, y: float) -> bool:
    return 0 <= x - corner[0] < image.width and 0 <= y - corner[1] < image.height
