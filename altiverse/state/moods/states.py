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
from altiverse.state.moods.easing import EasedValues, ease, eased, renumber
from altiverse.state.moods.intent import Levels, add_up
from altiverse.state.store import Store
from skeleton.core.humanoid import Ints


class MoodStates:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._machines = store.library.machines
        self._slots = 24  # grows to the most that anyone has needed
        self._running = store.table(lambda rows: EasedValues.blank(rows, self._slots))
        self._felt: dict[int, dict[str, tuple[float, Target]]] = {}
        self._targets: dict[int, dict[str, Target]] = {}  # by row and prefix
        self.temperaments: dict[int, str] = {}
        self.easing = store.table(lambda rows: Levels.blank(rows, len(self._machines.programs)))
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
        values, levels = self._running.arrays, self.easing.arrays
        add_up(rows, values, levels, machines.columns, machines.mood_count, store.intent.arrays, float(now))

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

    def goals_by_column(self, row: int) -> dict[int, float]:
        """Any other column's goal is 0, or it is an output that has not been reported."""
        values = self._running.arrays
        slots = values.slots[row, : values.used[row]]
        return dict(zip(slots["column"].tolist(), slots["goal"].tolist(), strict=True))

    def shown(self, row: int, mood: str) -> float:
        """The level that a mood's body language is heading for."""
        return self.goals_by_column(row).get(self._machines.state_column[mood], 0.0)

    def tempo(self, row: int) -> float:
        """Where the style's tempo is heading, so that a gesture which comes on the heels of a mood is already in it."""
        shift = float(self._store.intent.arrays.style_shift[row, TEMPO])
        return self._goal_of(row, FIRST_STYLE + TEMPO, STYLE["tempo"], shift)

    def cue_goal(self, row: int, name: str) -> float:
        """Where a hidden cue is heading, before the personality's weight."""
        return self._goal_of(row, FIRST_CUE + list(CUES).index(name), CUES[name])

    def _goal_of(self, row: int, effect: int, dial: Dial, shift: float = 0.0) -> float:
        machines, asked = self._machines, self._machines.asked.get(effect, {})
        goals, total, weight = self.goals_by_column(row), 0.0, 0.0
        for column in filter(asked.__contains__, goals):
            (constant, slope, output), activation = asked[column], 1.0
            while column != NO_PARENT:
                activation, column = activation * goals.get(column, 0.0), machines.parents[column]
            share = goals.get(output, machines.output_default[output]) if slope else 0.0
            total, weight = total + activation * (constant + slope * share), weight + activation
        mean = total / weight if weight > 1 else total + (1 - weight) * dial.default
        return min(max(mean + shift, dial.low), dial.high)

    def activations(self, row: int) -> dict[str, float]:
        """Those of the moods' states that are above zero."""
        machines, values, found = self._machines, {NO_PARENT: 1.0}, {}
        for column, value in self._values(row).items():
            parent = machines.parents[column]
            values[column] = values.get(parent, 0.0) * value
            is_mood = machines.columns.table["program"][column] < machines.mood_count
            if is_mood and parent != NO_PARENT and values[column] > 0:
                found[machines.state_names[column]] = values[column]
        return found

    def goals(self, row: int) -> list[str]:
        """The states that have been entered and not left."""
        names, parents, goals = self._machines.state_names, self._machines.parents, self.goals_by_column(row)
        return [names[column] for column, goal in goals.items() if goal and parents[column] != NO_PARENT]

    def output(self, row: int, name: str) -> float:
        """How far along its range an output such as "shy/energy" is."""
        return self._values(row).get(self._machines.output_column[name], 0.0)

    def _values(self, row: int) -> dict[int, float]:
        values, now = self._running.arrays, self._store.clock.now
        slots = values.slots[row, : values.used[row]].tolist()
        return {column: eased(since, start, goal, fade, now) for since, start, goal, fade, column, _ in slots}

    def reload(self) -> None:
        """Carry on with the library's new definitions, keeping whatever has kept its name."""
        before, machines, now = self._machines, self._store.library.machines, self._store.clock.now
        self._machines = machines
        old, new = self.easing.restart(self._store.capacity), self.easing.arrays
        kept = [name for name in machines.index if name in before.index]
        columns, old_columns = ([index[name] for name in kept] for index in (machines.index, before.index))
        for field in ("level", "began", "target"):
            getattr(new, field)[:, columns] = getattr(old, field)[:, old_columns]
        new.has_aimed[:] = old.has_aimed
        renumbered = np.full(len(before.parents), -1, np.int32)
        for names, old_names in (
            (machines.state_column, before.state_column),
            (machines.output_column, before.output_column),
        ):
            for name in names.keys() & old_names.keys():
                renumbered[old_names[name]] = names[name]
        renumber(self._running.arrays, renumbered, machines.columns.table)
        for row, name in self.temperaments.items():
            self._show_temperament(row, name, 1.0, now)

    def _ease(self, row: int, column: int, goal: float, time: float) -> None:
        while ease(self._running.arrays, self._machines.columns.table, row, column, float(goal), float(time)):
            self._slots += self._slots // 4
            self._running.grow(self._store.capacity)

    def _aim(self, row: int, program: int, target: Target) -> None:
        self.easing.arrays.target[row, program] = self._store.aim(target)
        if target is not None:
            self.easing.arrays.has_aimed[row] = True

    def _set_level(self, row: int, prefix: str, level: float, target: Target, time: float, shown: bool) -> None:
        easing, program = self.easing.arrays, self._machines.index[prefix]
        if not easing.level[row, program]:
            easing.began[row, program] = time
        easing.level[row, program] = level
        self._aim(row, program, self.targets(row).get(prefix, target))
        if shown:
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
            self._aim(row, program, event.target)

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
            self._ease(row, column, event.share, event.time)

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
