"""Asks, once for each model, whether other players may be sent it."""

import contextlib
import re
from functools import partial
from pathlib import Path

from ursina import Entity, application, camera

from altiverse.avatar import Avatar
from altiverse.engine.input.controller import PlayerController
from altiverse.engine.widgets import painters, theme
from altiverse.engine.widgets.layout import Box, Column, Form, Scroller
from altiverse.engine.widgets.pen import ControlState
from altiverse.engine.widgets.sheet import Sheet, window_size
from altiverse.errors import AltiverseError, escaped, log
from altiverse.models.model import Credit
from altiverse.net.protocol.identity import config_folder
from altiverse.roster import DEFAULT_MODEL
from altiverse.world import World

_WIDTH, _TERMS = 400, 150  # points
_WHAT_IT_MEANS = "Its file is sent to everyone in any space that you join, and they can keep a copy."
_OTHERWISE = "If you keep it private, they see the default avatar."


def _answer_file(model: str) -> Path:
    return config_folder() / "shared models" / model


def remember(model: str, share: bool) -> None:
    """By the model's key, so that a file that has changed is asked about again."""
    try:
        _answer_file(model).parent.mkdir(parents=True, exist_ok=True)
        _answer_file(model).write_text("yes" if share else "no", "ascii")
    except OSError as error:
        log.warning("whether to share your model will be asked again, as the answer cannot be kept: %s", error)


def _remembered(model: str) -> bool | None:
    with contextlib.suppress(OSError):
        return {b"yes": True, b"no": False}.get(_answer_file(model).read_bytes().strip())
    return None


def _in_words(key: str) -> str:
    """A VRM's terms are named as `commercialUssageName`, with the specification's own spelling."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key.removesuffix("Name").replace("Ussage", "Usage")).capitalize()


def terms_of(credit: Credit) -> list[str]:
    by = f"by {', '.join(credit.authors)}" if credit.authors else ""
    terms = (f"{_in_words(name)}: {value}" for name, value in credit.terms)
    lines = [f"{credit.title} {by}".strip(), credit.copyright, *terms]
    return [escaped(" ".join(line.split())) for line in lines if line]


class ShareQuestion(Entity):
    """It waits until the game is in a space, with a model of the player's own."""

    def __init__(self, world: World, controller: PlayerController) -> None:
        super().__init__(eternal=True)
        self.asking = False
        self.span = (0.0, 1.0)  # shares of the window's width
        self._world, self._controller = world, controller
        self._sheet, self._scrollers = Sheet(camera.ui, 0), dict[str, Scroller]()  # under the Mirror's menus
        self._settled: tuple[Avatar, str] | None = None
        self._problem = ""
        self._shown: object = None

    def update(self) -> None:
        me = self._controller.avatar
        if not me.removed and self._settled != (me, me.model) and self._world.sharing.in_space:
            self._settled, self._problem = (me, me.model), ""
            answer = False if me.model == DEFAULT_MODEL else _remembered(me.model)
            self.asking = answer is None
            if answer:
                self._share()
        hovered = self._sheet.control_at(self._pointer()) if self.asking else None
        offsets = [scroller.offset for scroller in self._scrollers.values()]
        shown = self.asking and (
            self._settled,
            self._problem,
            window_size(),
            self.span,
            offsets,
            hovered and hovered.name,
        )
        if shown != self._shown:
            self._shown = shown
            self._lay_out() if self.asking else self._sheet.clear()
            self._sheet.paint(lambda control: ControlState(hovered=bool(hovered and control.name == hovered.name)))

    def input(self, key: str) -> None:
        if not self.asking:
            return
        control, scroller = self._sheet.control_at(self._pointer()), self._sheet.scroller_at(self._pointer())
        if key == "left mouse down" and control and control.press:
            control.press()
        elif key in ("scroll up", "scroll down") and scroller:
            scroller.go_to(scroller.offset + scroller.notch * (-1 if key == "scroll up" else 1))
        elif key in ("y", "n") and not self._controller.typing:
            self._answer(key == "y")

    def _answer(self, share: bool) -> None:
        self.asking, me = False, self._controller.avatar
        if self._settled == (me, me.model) and not self._problem:
            remember(me.model, share)
            if share:
                self._share()

    def _share(self) -> None:
        try:
            self._world.sharing.share(self._controller.avatar)
        except AltiverseError as error:
            self.asking, self._problem = True, str(error)

    def _pointer(self) -> tuple[float, float]:
        window = application.base.win
        place = window.get_pointer(0) if hasattr(window, "get_pointer") else None
        return (place.x, place.y) if place and place.in_window else (-1.0, -1.0)

    def _lay_out(self) -> None:
        window = window_size()
        form = Form(scale := theme.scale_for(window), self._scrollers)
        width = max(min(_WIDTH, window[0] * (self.span[1] - self.span[0]) / scale - 2 * theme.MARGIN), 240)
        column = Column(Box(theme.PAD, theme.PAD, width - 2 * theme.PAD, 0))
        answers = [("Share it", "Y", True), ("Keep it private", "N", False)]
        if self._problem:
            form.paragraph(column, "Your model cannot be shared", theme.ALERT, bold=True)
            form.paragraph(column, self._problem, most=8)
            answers = [("Close", "N", False)]
        else:
            form.paragraph(column, "Let other players see your model?", theme.TEXT, bold=True)
            form.paragraph(column, f"{_WHAT_IT_MEANS} {_OTHERWISE}")
            self._list_terms(form, column, self._world.store.model_of(self._controller.avatar.row).credit)
        column.y += theme.GAP
        for (text, key, share), box in column.grid(answers, 2):
            form.add(text, box, painters.button, text, False, None, key, press=partial(self._answer, share))
        form.ground(whole := Box(0, 0, width, column.y + theme.PAD - theme.GAP), painters.plate, theme.PANEL, 12)
        size = form.pixels(whole)[2:]
        self._sheet.lay(form, size, (max(round((window[0] * sum(self.span) - size[0]) / 2), 0), 48), window)

    def _list_terms(self, form: Form, column: Column, credit: Credit) -> None:
        if not (terms := terms_of(credit)):
            form.paragraph(column, "The file states no terms. Share it only if its licence lets you.")
            return
        if "redistribution" in credit.forbids:
            form.paragraph(
                column, "Its terms restrict passing it on. Share it only if you have the right.", theme.ALERT
            )
        form.heading(column, "Its own terms")
        height = min(_TERMS, (len(terms) + 1) * (painters.LINE + theme.GAP))
        with form.scroll("terms", column.row(height)) as inside:
            for line in terms:
                form.paragraph(inside, line, theme.TEXT, most=80)
