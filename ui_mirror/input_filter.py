"""Sees keys and clicks before the game does.

Ursina hands input to the main script, then to entities in the order that they were made, and then to the hovered
collider, and no entity can stop all three. So the gate stands in for the app's own `input` and `text_input`.
"""

import re
import string
from functools import cache
from typing import Any, Protocol

from ursina import application

_RAW = frozenset(string.ascii_lowercase + string.digits)  # Ursina takes these by their place on the keyboard
_MODIFIERS = re.compile(r"^((shift|control|alt|meta)-)+(?=.)")
_SUFFIX = re.compile(r"^(.+?)(?<!^page)(?<!^scroll)(?<!dpad)(?: (up|hold))?$")


class InputListener(Protocol):
    def key_down(self, key: str, repeated: bool) -> bool:
        """Keys have Ursina's names. True keeps this one from the game, its repeats and its release too."""

    def key_up(self, key: str) -> None: ...
    def shortcut(self, letter: str) -> None: ...
    def typed(self, character: str) -> bool: ...
    def composing(self, text: str) -> None: ...


class InputFilter:
    def __init__(self, app: Any) -> None:
        self.listeners: list[InputListener] = []
        self._app, self._input, self._text_input = app, app.input, app.text_input
        self._down: dict[str, bool] = {}  # by key: whether it was kept from the game
        app.input, app.text_input = self.input, self.text_input
        app.accept("buttonDown", self.input)
        app.accept("keystroke", self.text_input)
        for thrower in app.buttonThrowers or ():
            thrower.node().candidate_event = thrower.node().candidate_event or "candidate"
            app.accept(thrower.node().candidate_event, self._composing)
        for key in _RAW:
            app.accept(f"raw-{key}", self.input, [key, True])

    @property
    def shift(self) -> bool:
        return "shift" in self._down

    @property
    def control(self) -> bool:
        return "control" in self._down or "meta" in self._down

    def input(self, key: str, is_raw: bool = False) -> None:
        if not self._keeps(str(getattr(key, "value", key)), is_raw):
            self._input(key, is_raw)

    def text_input(self, character: str) -> None:
        if not any(listener.typed(character) for listener in self.listeners):
            self._text_input(character)

    def _composing(self, text: str, *_: object) -> None:
        for listener in self.listeners:
            listener.composing(text)

    def _keeps(self, event: str, is_raw: bool) -> bool:
        if (match := _SUFFIX.match(_MODIFIERS.sub("", event))) is None:
            return False
        key, phase = self._app._input_name_changes.get(match[1], match[1]), match[2]
        if key.endswith(" mouse"):
            key += " down"
        if phase == "up":
            for listener in self.listeners:
                listener.key_up(key)
            return self._down.pop(key, False)
        if key in _RAW and not is_raw and phase is None:
            if event.startswith(("control-", "meta-")):  # these go by the letter, wherever the layout puts it
                for listener in self.listeners:
                    listener.shortcut(key)
            return False
        kept = any(listener.key_down(key, phase == "hold") for listener in list(self.listeners))
        if phase is None and not key.startswith("scroll"):
            self._down[key] = kept
        return kept or self._down.get(key, False)


@cache
def input_filter() -> InputFilter:
    """There is one app, and so one gate. With no listeners it lets everything through."""
    return InputFilter(application.base)


def pointer() -> tuple[float, float] | None:
    """The mouse in the window's pixels, from the top left."""
    window = application.base.win
    if not hasattr(window, "get_pointer") or not (place := window.get_pointer(0)).in_window:
        return None
    return place.x, place.y
