"""Moods that an avatar catches from those around it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from altiverse.library.machines import IDLE
from altiverse.mind.behaviour.changes import STEP
from altiverse.mind.behaviour.senses import Noticed
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.mood.moods import Moods
from altiverse.state.store import Store
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import kernel
from skeleton.core.humanoid import Doubles, Ints

_MOST_CAUGHT = 0.4  # the level of a mood caught with full empathy and full exposure
_NEAR, _FAR = 1.5, 4.0  # metres over which a mood spreads, as `notice` has them
_RESPITE = 30.0  # seconds for which nothing is caught after a caught mood is shaken off


class _Hearts(NamedTuple):
    empathy: Doubles  # 0 for those who catch no moods
    due: Doubles  # the level that its exposure calls for
    caught: Doubles  # the level last passed on
    immune_until: Doubles


@direct
@kernel
def _reckon(rows: Ints, exposure: Doubles, hearts: _Hearts) -> bool:
    """Returns whether any has a new level due."""
    is_news = False
    for row in rows:
        hearts.due[row] = exposure[row] * hearts.empathy[row] // (STEP / _MOST_CAUGHT) * STEP
        is_news |= hearts.due[row] != hearts.caught[row]
    return is_news


class Caught(NamedTuple):
    """A mood that has drifted over from `source`, an avatar nearby."""

    mood: str
    level: float
    source: Any


@dataclass(eq=False)
class Catch:
    mood: str
    level: float
    source: Any
    moods: dict[str, float]  # what it is felt as, each with its highest level


class Empathy:
    def __init__(self, store: Store, moods: Moods, inductions: Inductions, handle_of: Callable[[str], Any]) -> None:
        self._store, self._moods, self._inductions = store, moods, inductions
        self._handle_of = handle_of
        self._hearts = store.table(lambda rows: _Hearts(*(np.zeros(rows) for _ in _Hearts._fields)))
        self.catches: dict[int, Catch] = {}
        inductions.reviewed, inductions.shaken = self._review, self._shake_off

    def set_trait(self, row: int, empathy: float) -> None:
        self._hearts.arrays.empathy[row] = empathy * self._store.places.arrays.autonomous[row]

    def caught(self, row: int) -> list[Caught]:
        catch = self.catches.get(row)
        return (
            [Caught(mood, min(most, catch.level), catch.source) for mood, most in catch.moods.items()] if catch else []
        )

    def shed(self, row: int) -> None:
        """What it had caught has been put aside, so it can be caught again."""
        self._hearts.arrays.caught[row] = 0
        self.catches.pop(row, None)

    def forget(self, row: int) -> None:
        self._hearts.reset(row)
        self.catches.pop(row, None)

    def tick(self, rows: Ints, noticed: Noticed) -> None:
        hearts = self._hearts.arrays
        if not _reckon(rows, noticed.exposure, hearts):
            return
        for row in rows[hearts.due[rows] != hearts.caught[rows]].tolist():
            level = hearts.due.item(row)
            if self._store.clock.now >= hearts.immune_until[row]:
                hearts.caught[row] = level
                if not self._moods.chosen(row):  # it fills only an empty heart
                    self._expose(row, level, noticed)

    def lead(self, row: int, catch: Catch, moods: dict[str, float], replacing: bool) -> None:
        """A caught mood's machine hands over to others, which are caught as it was."""
        allowed = {m: level for m, level in moods.items() if m != IDLE and self._may_catch(row, m, catch.source)}
        if self.catches.get(row) is catch and (allowed or IDLE in moods):
            mixed = allowed if replacing else catch.moods | allowed
            catch.moods = {mood: level for mood, level in mixed.items() if level}
            self._show(row)

    def _expose(self, row: int, level: float, noticed: Noticed) -> None:
        had, program = self.catches.pop(row, None), int(noticed.catching[row])
        mood = self._store.library.machines.programs[program].name if level else ""
        had = had if had and had.mood == mood else None
        source = self._carrier(row, program, noticed) if level > (had.level if had else 0) else None
        if source is not None and self._may_catch(row, mood, source):
            catch = self.catches[row] = had or Catch(mood, level, source, {mood: 1.0})
            catch.level, catch.source = level, source
        elif had:  # it may fade, and never grow
            had.level, self.catches[row] = min(had.level, level), had
        self._show(row)

    def _carrier(self, row: int, program: int, noticed: Noticed) -> Any:
        """Whoever presses this mood on it hardest."""
        rows, position = self._store.avatar_rows, self._store.places.arrays.position
        rows = rows[(noticed.strongest[rows] == program) & (rows != row)]
        near = np.clip((_FAR - np.linalg.norm(position[rows] - position[row], axis=1)) / (_FAR - _NEAR), 0, 1)
        push = noticed.contagion[rows] * near * near * (3 - 2 * near)
        return self._handle_of(self._store.ids[int(rows[push.argmax()])]) if push.any() else None

    def _may_catch(self, row: int, mood: str, source: Any) -> bool:
        """Nobody is asked about a mood that drifts over from the people around them."""
        sender = self._inductions.senders.stranger(source.id)
        return self._inductions.rule(row, mood, source, sender, sender is not None) in ("allow", "force")

    def _review(self, row: int) -> None:
        self._hearts.arrays.caught[row] = -1  # so that the next tick judges afresh what was kept out
        catch = self.catches.get(row)
        if catch and not all(self._may_catch(row, mood, catch.source) for mood in (catch.mood, *catch.moods)):
            del self.catches[row]
            self._show(row)

    def _shake_off(self, row: int) -> None:
        if row in self.catches:
            self.shed(row)
            self._hearts.arrays.immune_until[row] = self._store.clock.now + _RESPITE
            self._show(row)

    def _show(self, row: int) -> None:
        self._moods.catch(row, {mood: level for mood, level, _ in self.caught(row)})
