"""How chosen, induced and caught moods add up to the levels that an avatar feels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from altiverse.events import Target
from altiverse.library.machines import FAINT

DEFAULT_DECAY = 2.0


@dataclass
class Envelope:
    """A mood at `level` from `start` for `hold` seconds (None: for ever), and then halving every `decay`."""

    mood: str
    level: float
    start: float
    hold: float | None = None
    decay: float | None = None
    target: Target = None
    usual: bool = False  # nobody has insisted on it, so it gives way to the avatar's own reactions

    @property
    def release(self) -> float:
        return math.inf if self.hold is None else round(self.start + self.hold, 6)

    @property
    def half_life(self) -> float:
        return DEFAULT_DECAY if self.decay is None else self.decay

    @property
    def end(self) -> float:
        return round(self.release + self.half_life * math.log2(max(self.level / FAINT, 1)), 6)

    def at(self, now: float) -> float:
        if now >= self.end:
            return 0.0
        return self.level if now <= self.release else self.level * math.exp2((self.release - now) / self.half_life)


def combine(chosen: Iterable[Envelope], induced: Iterable[Envelope], now: float) -> dict[str, tuple[float, Target]]:
    """Each felt mood's level and target. The strongest induction pushes the chosen moods aside by its level."""
    felt: dict[str, tuple[float, Target]] = {}

    def offer(envelope: Envelope, level: float) -> None:
        if level > felt.get(envelope.mood, (0.0, None))[0]:
            felt[envelope.mood] = level, envelope.target

    for envelope in induced:
        offer(envelope, envelope.at(now))
    room = 1 - max((level for level, _ in felt.values()), default=0.0)
    for envelope in chosen:
        offer(envelope, envelope.at(now) * room)
    total = max(sum(level for level, _ in felt.values()), 1.0)
    return {mood: (level / total, target) for mood, (level, target) in felt.items()}
