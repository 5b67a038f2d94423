"""Who is shown as speaking."""

import math
import time
from collections.abc import Callable

from altiverse.avatar import Avatar

_GLANCE = 0.08  # seconds between looks, since measuring a level is not free
_LINGER = 0.6  # for which a speaker counts after their last sound, so that no mark flickers between words


class Speakers:
    def __init__(self, heard: Callable[[], dict[Avatar, float]]) -> None:
        self._heard, self._looked = heard, -math.inf
        self._levels: dict[Avatar, float] = {}
        self._last: dict[Avatar, float] = {}

    def levels(self) -> dict[Avatar, float]:
        """In the order that they began."""
        if (now := time.monotonic()) > self._looked + _GLANCE:
            self._looked, self._levels = now, self._heard()
            lasts = self._last | dict.fromkeys(self._levels, now)
            self._last = {avatar: last for avatar, last in lasts.items() if now - last < _LINGER}
        return {avatar: self._levels.get(avatar, 0.0) for avatar in self._last if not avatar.removed}
