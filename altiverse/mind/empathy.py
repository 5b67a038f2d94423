"""Moods that an avatar catches from those around it."""

from typing import NamedTuple

import numpy as np

from altiverse.body.cast import Cast
from altiverse.mind.changes import STEP
from altiverse.mind.inductions import Inductions
from altiverse.mind.moods import Moods
from altiverse.mind.senses import Noticed
from skeleton.humanoid import Doubles, Ints

_MOST_CAUGHT = 0.4  # the level of a mood caught with full empathy and full exposure


class _Hearts(NamedTuple):
    empathy: Doubles  # 0 for those who catch no moods
    caught: Doubles  # the level last passed on


class Empathy:
    def __init__(self, cast: Cast, moods: Moods, inductions: Inductions) -> None:
        self._cast, self._moods, self._inductions = cast, moods, inductions
        self._hearts = cast.table(lambda rows: _Hearts(np.zeros(rows), np.zeros(rows)))

    def set_trait(self, row: int, empathy: float) -> None:
        self._hearts.arrays.empathy[row] = empathy * self._cast.places.arrays.autonomous[row]

    def shed(self, row: int) -> None:
        """What it had caught has been put aside, so it can be caught again."""
        self._hearts.arrays.caught[row] = 0

    def forget(self, row: int) -> None:
        self._hearts.reset(row)

    def tick(self, rows: Ints, noticed: Noticed) -> None:
        hearts = self._hearts.arrays
        levels = noticed.exposure[rows] * hearts.empathy[rows] // (STEP / _MOST_CAUGHT) * STEP
        for index in (levels != hearts.caught[rows]).nonzero()[0].tolist():
            row, level = int(rows[index]), float(levels[index])
            hearts.caught[row] = level
            mood = self._cast.library.score.scripts[noticed.catching[row]].name if level else ""
            self._moods.catch(row, mood, level if self._inductions.may_catch(row, mood) else 0.0)
