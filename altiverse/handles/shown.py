"""The part of an Avatar that says how this game shows it."""

from abc import ABC, abstractmethod
from typing import Any

from PIL import ImageColor

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.handles.placed import Positioned
from altiverse.state.display import Display

_WHITE = (1.0, 1.0, 1.0)


class Shown(Positioned, ABC):
    """These change only our own picture, and so may be set on a remote avatar too."""

    _visible, _alpha, _shut_out = True, 1.0, False
    _tint: tuple[float, ...] = _WHITE

    @property
    @abstractmethod
    def row(self) -> int: ...

    @property
    @abstractmethod
    def _display(self) -> Display: ...

    @property
    def visible(self) -> bool:
        """While this is off it is not drawn, nor is its shadow, its name or what it holds. It lives on."""
        return self._visible and not self._shut_out

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._show(checks.flag("visible", visible), self._alpha, self._tint)

    @property
    def alpha(self) -> float:
        """From 0, unseen, to 1, solid."""
        return self._alpha

    @alpha.setter
    def alpha(self, alpha: float) -> None:
        # A fade that overshoots its end by a frame is no error.
        self._show(self._visible, min(max(checks.number("alpha", alpha), 0.0), 1.0), self._tint)

    @property
    def tint(self) -> tuple[float, ...]:
        """Multiplies its colours. Assign an Ursina colour, three or four numbers from 0 to 1, "#rrggbb", or None."""
        return self._tint

    @tint.setter
    def tint(self, tint: Any) -> None:
        self._show(self._visible, self._alpha, _WHITE if tint is None else _colour(tint))

    @property
    def first_person(self) -> bool:
        """Hides its head from the game's camera, and not from portraits, looking glasses or shadows."""
        return bool(self._display.first_person[self.row])

    @first_person.setter
    def first_person(self, first_person: bool) -> None:
        self._display.first_person[self.row] = checks.flag("first_person", first_person)

    def _shut(self, out: bool) -> None:
        self._shut_out = out
        self._show(self._visible, self._alpha, self._tint)

    def _show(self, visible: bool, alpha: float, tint: tuple[float, ...]) -> None:
        self._display.colour[self.row] = (*tint[:3], (visible and not self._shut_out) * alpha * (*tint, 1.0)[3])
        self._visible, self._alpha, self._tint = visible, alpha, tint


def _colour(value: Any) -> tuple[float, ...]:
    try:
        channels = [level / 255 for level in ImageColor.getrgb(value)] if isinstance(value, str) else list(value)
    except (TypeError, ValueError):
        channels = []
    if len(channels) not in (3, 4):
        raise AltiverseError(f'a tint must be a colour, such as color.red, (1, 0, 0) or "#ff0000", not {value!r:.80}')
    return tuple(checks.number("each part of a tint", channel, 0, 1) for channel in channels)
