"""Which part of a line its bubble shows, and for how long."""

import itertools
import math
from functools import lru_cache

from altiverse.engine.ui.lettering import wrap
from altiverse.events import Spoke

LINGER = 1.5  # seconds that a bubble stays once the speech has ended
_LINES = 4  # on a page
_QUICKEST, _SLOWEST = 20.0, 6.0  # characters a second, within which the pages keep up with the speech


@lru_cache(maxsize=64)
def pages_of(text: str, size: int) -> tuple[str, ...]:
    """Of nearly equal length, so that no word is left by itself on the last."""
    lines = [line for line in wrap(text, size, size * 16, len(text) + 1) if line] or [""]
    count = math.ceil(len(lines) / _LINES)
    ends = [math.ceil(len(lines) * page / count) for page in range(count + 1)]
    return tuple("\n".join(lines[start:end]) for start, end in itertools.pairwise(ends))


class BubbleText:
    def __init__(self, line: Spoke) -> None:
        self.line, self.until = line, line.time
        self._seconds = min(max(line.duration, len(line.text) / _QUICKEST), len(line.text) / _SLOWEST)

    def keep(self, now: float, size: int) -> None:
        """Call this while the line is being said. One that is said to its end stays until its last page is read."""
        self.until = now + LINGER
        if now > self.line.time + self.line.duration - 0.5 and len(pages_of(self.line.text, size)) > 1:
            self.until = max(now, self.line.time + self._seconds) + LINGER

    def page(self, now: float, size: int) -> tuple[str, str]:
        """Its words, and which of how many it is if there are several."""
        pages = pages_of(self.line.text, size)
        if len(pages) == 1:
            return pages[0], ""
        read = (now - self.line.time) / self._seconds * sum(map(len, pages))
        index = sum(end <= read for end in itertools.accumulate(map(len, pages[:-1])))
        return pages[index], f"{index + 1}/{len(pages)}"
