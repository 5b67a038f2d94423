"""A button that a game has added to the Mirror."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ui_mirror.pen import Picture


@dataclass(eq=False)
class Button:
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
