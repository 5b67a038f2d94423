"""A button that a game has added to the Mirror."""

from collections.abc import Callable
from dataclasses import dataclass, field

from altiverse import checks
from altiverse.engine.widgets.pen import Picture
from altiverse.handles.guarded import Check, Guarded

_SETTINGS: dict[str, Check] = {"label": checks.of_type(str), "tooltip": checks.of_type(str)}
_SETTINGS |= {"key": checks.optional(checks.text), "toggle": checks.flag, "on": checks.flag}
_SETTINGS |= dict.fromkeys(("on_click", "on_input"), checks.optional(checks.handler))
_ADVICE = {"text": "assign `label`", "enabled visible": "call `remove()`", "name icon": "call `add_button` again"}


@dataclass(eq=False)
class Button(Guarded, fixed="name icon", checked=_SETTINGS, advice=_ADVICE):
    """Made by `Mirror.add_button`. `label`, `tooltip` and `on` may be changed at any time."""

    name: str
    label: str
    on_click: Callable[[], object] | None
    icon: str | Picture | None
    tooltip: str
    key: str | None
    toggle: bool
    on_input: Callable[[str], object] | None
    _row: list["Button"] = field(repr=False)
    on: bool = False

    def click(self) -> None:
        if self.toggle:
            self.on = not self.on
        if self.on_click is not None:
            self.on_click()

    def remove(self) -> None:
        if self in self._row:
            self._row.remove(self)
