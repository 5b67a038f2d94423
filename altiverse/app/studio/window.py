"""The studio's window: the scene, the camera, and the mouse's way to the panels."""

import math
import time
from typing import Any

import numpy as np
from ursina import Entity, application, camera, color, window

from altiverse.app.lounge.game import open_app
from altiverse.app.studio import overlays, panels
from altiverse.app.studio.session import StudioSession
from altiverse.engine.capture.floor import BACKDROP, add_floor
from altiverse.engine.capture.framing import subject_of
from altiverse.engine.capture.key_light import KeyLight
from altiverse.engine.light.lighting import beside_camera
from altiverse.engine.stage import Stage
from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Control, Form, Rect, Scroller
from altiverse.engine.widgets.pen import ControlState
from altiverse.engine.widgets.sheet import Sheet, window_size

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
        self.sheets = {name: Sheet(camera.ui, 1) for name in ("subject", "why", "drivers", "transport", "problems")}
        self.controls: dict[str, tuple[Control, Rect]] = {}  # by name, each with its place in the window
        self._stage = Stage(session.world, detail=4.0)
        self._stage.after_step.append(self._aim)
        self._key = KeyLight(self._stage, self._stage.lighting, 1024)
        self._floor = add_floor(self._stage.lit, marks=True)
        self._scrollers: dict[str, Scroller] = {}
        self._dragged = ""  # a control's name
        self._orbiting: float | None = None  # where the mouse last was
        self._painted = self._reloaded = -math.inf
        self._reloads, self._subject = 0, ""
        self._shot: Any = None  # the camera's offset from the avatar's feet, and the height that it spans

    @property
    def _points(self) -> float:
        """Pixels in a point."""
        width, height = window_size()
        return max(min(width / SIZE[0], height / SIZE[1]), 0.5)

    @property
    def _pointer(self) -> tuple[float, float]:
        pointer = application.base.win.get_pointer(0)
        return pointer.x, pointer.y

    def update(self) -> None:
        session, view, now = self.session, self.view, time.monotonic()
        session.update()
        application.paused, application.time_scale = view.paused, view.speed
        if self._dragged:
            self._drag()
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
        sheet = self._sheet_under_pointer
        if key == "left mouse down":
            self._paint()  # the files may have been reloaded since the controls were laid out
            control = sheet and sheet.control_at(self._pointer)
            self._dragged = control.name if control and control.drag else ""
            self._orbiting = None if sheet else self._pointer[0]
            self._drag()
            if control and control.press:
                control.press()
        elif key == "left mouse up":
            self._drag()
            self._dragged, self._orbiting = "", None
        elif key in ("scroll up", "scroll down"):
            turn = 1 if key == "scroll down" else -1
            if sheet and sheet.form.scrollers:
                scroller = sheet.form.scrollers[0]
                scroller.go_to(scroller.offset + turn * scroller.notch)
            else:
                self.view.zoom = min(max(self.view.zoom * 0.9**turn, 0.4), 3.0)
        elif key == "space":
            self.view.toggle_pause()
        elif key == "r":
            self.session.restart()
        self._painted = -math.inf

    @property
    def _sheet_under_pointer(self) -> Sheet | None:
        return next((sheet for sheet in self.sheets.values() if sheet.covers(self._pointer)), None)

    def _drag(self) -> None:
        if self._dragged in self.controls:
            (control, (left, top, right, bottom)), (x, y) = self.controls[self._dragged], self._pointer
            if control.drag:
                control.drag((x - left) / (right - left), (y - top) / (bottom - top))

    def _lay_out(self) -> None:
        session, view, scale = self.session, self.view, self._points
        width, height = (pixels / scale for pixels in window_size())
        forms = {name: Form(scale, self._scrollers) for name in self.sheets}
        why = overlays.lay_why(forms["why"], _LEFT, height / 2, session, view)
        free = Box(_LEFT, 0, max(width - _LEFT - _RIGHT, 100), height).inset(_GAP, _GAP)
        bar = overlays.TRANSPORT
        boxes = {
            "subject": Box(0, 0, _LEFT, height - why),
            "why": Box(0, height - why, _LEFT, why),
            "drivers": Box(width - _RIGHT, 0, _RIGHT, height),
            "transport": bar._replace(x=free.x + (free.w - bar.w) / 2, y=free.bottom - bar.h),
            "problems": free._replace(h=overlays.lay_problems(forms["problems"], free.w, session)),
        }
        overlays.lay_transport(forms["transport"], session, view, time.monotonic() - self._reloaded < 1.5)
        for name, lay in (("subject", panels.lay_subject), ("drivers", panels.lay_drivers)):
            forms[name].ground(whole := boxes[name]._replace(x=0), painters.plate, theme.PANEL, 0)
            with forms[name].scroll(name, whole.inset(16, _GAP)) as column:
                lay(forms[name], column, session, view)
        for name, sheet in self.sheets.items():
            left, top, right, bottom = forms[name].pixels(boxes[name])
            sheet.lay(forms[name], (right - left, bottom - top), (left, top), window_size())
        self.controls = {
            c.name: (c, s.in_window(c.rect)) for s in self.sheets.values() for c in s.form.controls if c.name
        }

    def _paint(self) -> None:
        self._lay_out()
        under = self._sheet_under_pointer
        hovered = under.control_at(self._pointer) if under and not self._dragged else None
        for sheet in self.sheets.values():
            sheet.paint(lambda control: ControlState(control is hovered, "" != control.name == self._dragged))

    def _aim(self, _: float) -> None:
        """The camera keeps up with a walk exactly, and eases to everything else, paused or not."""
        session, view, (width, height) = self.session, self.view, window_size()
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
