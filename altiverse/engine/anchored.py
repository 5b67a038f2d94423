"""For Entities of ours that place what they draw by themselves."""

from typing import Any

import numpy as np

from altiverse.handles.guarded import Guarded

_PLACE = " ".join(
    f"{space}{name}"
    for space in ("", "world_")
    for name in (
        "position",
        "x",
        "y",
        "z",
        *(f"{kind}{axis}" for kind in ("rotation", "scale") for axis in ("", "_x", "_y", "_z")),
    )
)


class Anchored(Guarded, advice={_PLACE: "it places what it draws by itself"}):
    """Goes before Entity among the bases."""

    _built = False

    def __init__(self, **entity: Any) -> None:
        super().__init__(**entity)
        self._built = True

    def _accepted(self, name: str, value: Any) -> Any:
        # Ursina assigns these while it builds an Entity, and again, unchanged, when the window is resized.
        if name in _PLACE.split() and (not self._built or np.array_equal(value, getattr(self, name))):
            return value
        return super()._accepted(name, value)
