"""Moods, states and outputs: events set their goals, and they ease. Minds and bodies both read them."""

import numpy as np

from altiverse.events import (
    LEVELS,
    GestureEnded,
    GesturePlayed,
    Joined,
    Left,
    MoodChanged,
    OutputChanged,
    StateChanged,
    StyleChanged,
    Target,
    quantise,
)
from altiverse.library.machines import FIRST_CUE, FIRST_STYLE, IDLE, NO_PARENT
from altiverse.library.schema.channels import CUES, STYLE, TEMPO, Dial
from altiverse.mind_events import Targeted, TemperamentChanged
from altiverse.state.dispatcher import HandsChanged
from altiverse.state.moods.intent import Easing, add_up, eased, scratch_for
from altiverse.state.store import Store
from skeleton.core.humanoid import Ints


class MoodStates:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._machines = store.library.machines
        self._scratch = scratch_for(self._machines.width)
        self._felt: dict[int, dict[str, tuple[float, Target]]] = {}
        self._targets: dict[int, dict[str, Target]] = {}  # by row and prefix
        self.temperaments: dict[int, str] = {}
        self.easing = store.table(lambda rows: Easing.blank(rows, self._machines.width, len(self._machines.programs)))
        store.watch_aims(lambda: self.easing.arrays.target)
        store.events.on(Joined, lambda row, event: self._fill_with_idle(row, event.time))
        store.events.on(Left, self._left)
        store.events.on(MoodChanged, self._mood_changed)
        store.events.on(StateChanged, self._state_changed)
        store.events.on(OutputChanged, self._output_changed)
        store.events.on(StyleChanged, self._style_changed)
        store.events.on(GesturePlayed, self._gesture_played)
        store.events.on(GestureEnded, self._gesture_ended)
        store.events.on(TemperamentChanged, self._temperament_changed)
        store.events.on(Targeted, self._targeted)
        store.events.on(HandsChanged, self._carry)

    def update(self, now: float, rows: Ints | None = None) -> None:
        store, machines = self._store, self._machines
        rows = store.avatar_rows if rows is None else rows
        add_up(rows, self.easing.arrays, machines.columns, machines.mood_count, store.intent.arrays, now, self._scratch)

    def _carry(self, row: int, change: HandsChanged) -> None:
        """Take up or drop the posture for an item in the left hand, the right, or both."""
        if (prefix := f"carry_{change.hand}!") in self._machines.index:
            self._set_level(row, prefix, float(change.holding), None, self._store.clock.now, True)

    def felt(self, row: int) -> dict[str, tuple[float, Target]]:
        """Each mood's level and target, as last reported."""
        return dict(self._felt.get(row, {}))

    def targets(self, row: int) -> dict[str, Target]:
        """Those that machines have taken by `Targeted`, by prefix."""
        return self._targets.get(row, {})

    def shown(self, row: int, mood: str) -> float:
        """The level that a mood's body language is heading for."""
        return float(self.easing.arrays.goal[row, self._machines.state_column[mood]])

    def tempo(self, row: int) -> float:
        """Where the style's tempo is heading, so that a gesture which comes on the heels of a mood is already in it."""
        shift = float(self._store.intent.arrays.style_shift[row, TEMPO])
        return self._goal_of(row, FIRST_STYLE + TEMPO, STYLE["tempo"], shift)

    def cue_goal(self, row: int, name: str) -> float:
        """Where a hidden cue is heading, before the personality's weight."""
        return self._goal_of(row, FIRST_CUE + list(CUES).index(name), CUES[name])

    def _goal_of(self, row: int, effect: int, dial: Dial, shift: float = 0.0) -> float:
        easing, machines = self.easing.arrays, self._machines
        goals, total, weight = easing.goal[row], 0.0, 0.0
        for column, constant, slope, output in machines.asked.get(effect, ()):
            activation = 1.0
            while column != NO_PARENT and (activation := activation * goals.item(column)):
                column = machines.columns.parent.item(column)
            if activation:
                reported = not slope or easing.since[row, output] or goals[output]
                share = goals.item(output) if reported else machines.output_default[output]
                total, weight = total + activation * (constant + slope * share), weight + activation
        mean = total / weight if weight > 1 else total + (1 - weight) * dial.default
        return min(max(mean + shift, dial.low), dial.high)

    def activations(self, row: int) -> dict[str, float]:
        """Those of the moods' states that are above zero."""
        easing, machines, found = self.easing.arrays, self._machines, {}
        for program in easing.showing[row, : machines.mood_count].nonzero()[0]:
            values = {NO_PARENT: 1.0}
            for column in range(machines.columns.first[program], machines.columns.first[program + 1]):
                parent = int(machines.columns.parent[column])
                values[column] = values[parent] * float(
                    eased(easing, machines.columns, row, column, self._store.clock.now)
                )
                if parent != NO_PARENT and values[column] > 0:
                    found[machines.state_names[column]] = values[column]
        return found

    def goals(self, row: int) -> list[str]:
        """The states that have been entered and not left."""
        names, parents = self._machines.state_names, self._machines.columns.parent
        return [names[column] for column in self.easing.arrays.goal[row].nonzero()[0] if parents[column] != NO_PARENT]

    def output(self, row: int, name: str) -> float:
        """How far along its range an output such as "shy/energy" is."""
        column = self._machines.output_column[name]
        return float(eased(self.easing.arrays, self._machines.columns, row, column, self._store.clock.now))

    def reload(self) -> None:
        """Carry on with the library's new definitions, keeping whatever has kept its name."""
        before, machines = self._machines, self._store.library.machines
        self._machines, self._scratch = machines, scratch_for(machines.width)
        old, new = self.easing.restart(self._store.capacity), self.easing.arrays
        for names, old_names, fields in (
            (machines.state_column, before.state_column, ("goal", "start", "since")),
            (machines.output_column, before.output_column, ("goal", "start", "since")),
            (machines.index, before.index, ("showing", "level", "began", "target")),
        ):
            kept = [name for name in names if name in old_names]
            for field in fields:
                getattr(new, field)[:, [names[n] for n in kept]] = getattr(old, field)[:, [old_names[n] for n in kept]]
        for row, name in self.temperaments.items():
            self._show_temperament(row, name, 1.0, self._store.clock.now)

    def _ease(self, row: int, column: int, goal: float, time: float) -> None:
        easing = self.easing.arrays
        easing.start[row, column] = eased(easing, self._machines.columns, row, column, time)
        easing.goal[row, column], easing.since[row, column] = min(max(goal, 0.0), 1.0), time

    def _set_level(self, row: int, prefix: str, level: float, target: Target, time: float, shown: bool) -> None:
        easing, program = self.easing.arrays, self._machines.index[prefix]
        if not easing.level[row, program]:
            easing.began[row, program] = time
        easing.level[row, program] = level
        easing.target[row, program] = self._store.aim(self.targets(row).get(prefix, target))
        if shown:
            easing.showing[row, program] = True
            self._ease(row, self._machines.state_column[prefix], level, time)

    def _mood_changed(self, row: int, event: MoodChanged) -> None:
        felt = self._felt.setdefault(row, {})
        felt.pop(event.mood, None)
        if event.mood in self._store.library.moods and event.mood != IDLE:
            if event.level > 0:
                felt[event.mood] = event.level, event.target
            autonomous = bool(self._store.places.arrays.autonomous[row])
            self._set_level(row, event.mood, event.level, event.target, event.time, autonomous)
        elif event.level > 0:
            self._store.warn_once(f'skipping the mood "{event.mood:.80}", which is in none of our packs')
        self._fill_with_idle(row, event.time)

    def _temperament_changed(self, row: int, event: TemperamentChanged) -> None:
        if (earlier := self.temperaments.pop(row, None)) is not None:
            self._show_temperament(row, earlier, 0.0, event.time)
        if event.temperament is not None:
            self.temperaments[row] = event.temperament
            self._show_temperament(row, event.temperament, 1.0, event.time)

    def _show_temperament(self, row: int, name: str, level: float, time: float) -> None:
        if f"{name}~" in self._machines.index:
            self._set_level(row, f"{name}~", level, None, time, True)

    def _targeted(self, row: int, event: Targeted) -> None:
        self.targets(row).pop(event.machine, None)
        if (program := self._machines.index.get(event.machine)) is not None:
            if event.target is not None:
                self._targets.setdefault(row, {})[event.machine] = event.target
            self.easing.arrays.target[row, program] = self._store.aim(event.target)

    def _fill_with_idle(self, row: int, time: float) -> None:
        if IDLE in self._machines.index and self._store.places.arrays.autonomous[row]:
            rest = 1 - sum(level for level, _ in self._felt.get(row, {}).values())
            self._set_level(row, IDLE, quantise(rest) if rest > 0.02 else 0.0, None, time, True)

    def _state_changed(self, row: int, event: StateChanged) -> None:
        column = self._machines.state_column.get(event.state)
        if column is not None and "/" in event.state:
            self._ease(row, column, event.goal, event.time)
        elif event.goal and event.state.partition("/")[0] in self._machines.index:
            self._store.warn_once(f'skipping the state "{event.state:.80}", which is in none of our packs')

    def _output_changed(self, row: int, event: OutputChanged) -> None:
        if (column := self._machines.output_column.get(event.output)) is not None:
            easing = self.easing.arrays
            first = not easing.since[row, column] and not easing.goal[row, column]
            self._ease(row, column, event.share, event.time)
            if first:
                easing.start[row, column] = easing.goal[row, column]

    def _style_changed(self, row: int, event: StyleChanged) -> None:
        self._store.intent.arrays.style_shift[row] = [event.shifts.get(name, 0.0) for name in STYLE]

    def _gesture_played(self, row: int, event: GesturePlayed) -> None:
        if self._store.places.arrays.remote[row]:  # its fades depend on the moods' poses, which no frame may have shown
            self.update(float(event.time), np.array([row], np.int32))
        if event.gesture in self._store.library.compounds:
            level = max(event.weight, 1 / LEVELS)  # a machine at level 0 enters nothing, and so would never end
            self._set_level(row, f"{event.gesture}!", level, event.target, event.time, True)

    def _gesture_ended(self, row: int, event: GestureEnded) -> None:
        if event.gesture in self._store.library.compounds:
            self._set_level(row, f"{event.gesture}!", 0.0, None, event.time, True)

    def _left(self, row: int, event: Left) -> None:
        for by_row in (self._felt, self._targets, self.temperaments):
            by_row.pop(row, None)
        if (id := self._store.ids.get(row)) is not None:
            for other in self._store.aiming_at(row):
                felt = self._felt.get(other, {})
                for mood, (level, target) in felt.items():
                    if target == id:
                        felt[mood] = level, None
