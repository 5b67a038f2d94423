"""The personality and the variables of each avatar that we own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from altiverse.events import CuesChanged, StyleChanged
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.mind.mood.personality import Personality
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles


class _Pace(NamedTuple):
    haste: Doubles  # the variable `speed`


class Characters:
    def __init__(self, store: Store) -> None:
        self.personalities: dict[int, Personality] = {}  # by row
        self.variables: dict[int, dict[str, float]] = {}
        self.pace = store.table(lambda rows: _Pace(np.ones(rows)))
        self.changed: Callable[[int], None] = lambda row: None  # its personality or its variables have
        self.empathy_changed: Callable[[int, float], None] = lambda row, trait: None
        self._store = store
        self._cues: dict[int, dict[str, float]] = {}
        self._shifts: dict[int, dict[str, float]] = {}

    def adopt(self, row: int) -> None:
        self.personalities[row] = Personality(self._store.library, lambda changed: self._take_in(row, changed))

    def forget(self, row: int) -> None:
        for by_row in (self.personalities, self.variables, self._cues, self._shifts):
            by_row.pop(row, None)
        self.pace.reset(row)

    def set_variables(self, row: int, variables: dict[str, float]) -> None:
        if variables or self.variables.get(row):
            self.variables[row] = variables
            self.pace.arrays.haste[row] = min(max(variables.get("speed", 1.0), 0.0), 10.0)
            self.changed(row)

    def _take_in(self, row: int, personality: Personality) -> None:
        if self.personalities.get(row) is not personality:
            return
        self.empathy_changed(row, personality.traits["empathy"])
        self.changed(row)
        cues = {k.removeprefix(CUE_PREFIX): v for k, v in personality.weights.items() if k.startswith(CUE_PREFIX)}
        if cues != self._cues.get(row, {}):
            self._cues[row] = cues
            self._store.events.issue(row, CuesChanged(cues))
        if (shifts := personality.style) != self._shifts.get(row, {}):
            self._shifts[row] = shifts
            self._store.events.issue(row, StyleChanged(shifts))
