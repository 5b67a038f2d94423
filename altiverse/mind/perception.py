"""What every avatar notices: who is near, who looks at whom, and what is being said."""

from altiverse.events import LookedAt, MoodChanged, SpeechEnded, Spoke
from altiverse.mind.behaviour.senses import CATCHING_LEVEL, Noticed, grid_for, mark_stares, notice
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store
from altiverse_kernels.grid import fill
from skeleton.core.humanoid import Ints


class Perception:
    def __init__(self, store: Store, states: MoodStates) -> None:
        self._store, self._states = store, states
        self.noticed = store.table(Noticed.blank)
        self.lines: dict[int, str] = {}  # what is being said
        self._grid = grid_for(0)
        store.watch_aims(lambda: self.noticed.arrays.gaze)
        store.events.on(LookedAt, self._looked_at)
        store.events.on(MoodChanged, lambda row, _: self._find_strongest(row))
        store.events.on(Spoke, lambda row, event: self.lines.update({row: event.text}))
        store.events.on(SpeechEnded, lambda row, _: self.hush(row))

    def sense(self, rows: Ints) -> None:
        store, places = self._store, self._store.places.arrays
        if len(self._grid.owner) < store.capacity:
            self._grid = grid_for(store.capacity)
        fill(self._grid, places.position, store.rows_in_company)
        noticed, now = self.noticed.arrays, float(store.clock.now)
        mark_stares(store.avatar_rows, noticed, now)
        notice(rows, places, store.voices.arrays.speaking, noticed, store.nearby.arrays, self._grid, now)

    def hush(self, row: int) -> None:
        self.lines.pop(row, None)

    def reload(self) -> None:
        self.noticed.arrays.exposure[:] = 0
        for row in self._store.avatar_rows.tolist():
            self._find_strongest(row)

    def _looked_at(self, row: int, event: LookedAt) -> None:
        self.noticed.arrays.gaze[row] = self._store.aim(event.target)

    def _find_strongest(self, row: int) -> None:
        felt, index = self._states.felt(row), self._store.library.machines.index
        program = self.noticed.arrays.strongest[row] = index.get(
            max(felt, key=lambda mood: felt[mood][0], default=""), -1
        )
        level = self._states.easing.arrays.level[row, program] if program >= 0 else 0.0
        self.noticed.arrays.contagion[row] = level if level >= CATCHING_LEVEL else 0.0
