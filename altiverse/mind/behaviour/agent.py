"""The mood agent: runs each felt mood's machine at its level, `idle` on the rest, and compound gestures."""

import operator
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from altiverse import checks
from altiverse.errors import AltiverseError, unknown
from altiverse.events import GestureEnded, GesturePlayed, MoodChanged, StateChanged
from altiverse.library.machines import IDLE
from altiverse.mind.behaviour.changes import UNCHANGED
from altiverse.mind.behaviour.entry_actions import EntryActions
from altiverse.mind.behaviour.game_senses import GameSenses
from altiverse.mind.behaviour.gestures import ActiveGesture, GestureControl
from altiverse.mind.behaviour.instance import OWN, Cause, MachineInstance
from altiverse.mind.behaviour.runner import Runner
from altiverse.mind.behaviour.senses import feed
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.mood.characters import Characters
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.noticing.notices import Notices
from altiverse.mind.noticing.readings import Readings
from altiverse.mind.perception import Perception
from altiverse.mind_events import Targeted, TemperamentChanged
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store
from hfusm import UsageError
from skeleton.core.humanoid import Doubles, Flags, Ints

_ROUNDS = 4  # of moods that set moods at one instant; the rest wait for the next
_INDEX = operator.attrgetter("index")


class _Fed(NamedTuple):
    values: Doubles  # (rows, inputs) NaN where nothing is fed
    given: Flags  # (rows, inputs) those that overrule a sense of the game's

    @classmethod
    def blank(cls, rows: int, inputs: int) -> "_Fed":
        return cls(np.full((rows, inputs), np.nan), np.zeros((rows, inputs), np.bool_))


class Agent:
    def __init__(
        self,
        store: Store,
        entry_actions: EntryActions,
        states: MoodStates,
        characters: Characters,
        perception: Perception,
        inductions: Inductions,
        gestures: GestureControl,
        placement: ItemPlacement,
        notices: Notices,
        readings: Readings,
    ) -> None:
        self._store, self._entry_actions, self._states, self._characters, self._perception = (
            store,
            entry_actions,
            states,
            characters,
            perception,
        )
        self._inductions, self._gestures, self._placement = inductions, gestures, placement
        entry_actions.send, entry_actions.nudge, characters.changed = self.send, self.nudge, self.refresh
        self._notices, self._readings = notices, readings
        notices.listening, notices.nudge = self._listening, self.nudge
        self._runners: dict[str, Runner] = {}  # by prefix
        self._instances: dict[int, dict[str, MachineInstance]] = {}  # by owned row, and prefix
        self._given: defaultdict[int, dict[str, float]] = defaultdict(dict)
        self._inputs = {name: column for column, name in enumerate(store.library.inputs)}
        self._fed = store.table(lambda rows: _Fed.blank(rows, len(self._inputs)))
        self._game_senses = GameSenses(store)
        self._chosen = np.zeros(0, np.int32)
        self._nudged: dict[int, None] = {}  # rows whose calls must show without waiting for a tick
        self._told: dict[MachineInstance, tuple[Cause, ...]] = {}  # those that have an event to hear, and who sent it
        store.events.on(MoodChanged, lambda row, _: self.nudge(row))
        store.events.on(TemperamentChanged, lambda row, _: self.nudge(row))
        store.events.on(GesturePlayed, self._gesture_changed)
        store.events.on(GestureEnded, self._gesture_changed)

    def adopt(self, row: int) -> None:
        self._instances[row] = {}
        for state in self._states.goals(row):  # left by its last owner
            self._store.events.issue(row, StateChanged(state, 0.0))
        for prefix in list(self._states.targets(row)):
            self._store.events.issue(row, Targeted(prefix))
        self.nudge(row)

    def forget(self, row: int) -> None:
        for instance in self._instances.pop(row, {}).values():
            instance.runner.stop(row, quietly=True)
            self._entry_actions.stop(instance)  # or its next step would be taken by whoever gets the row
            self._readings.drop(instance)
        self._notices.waiting.pop(row, None)
        self._given.pop(row, None)
        self._nudged.pop(row, None)

    def nudge(self, row: int) -> None:
        if row in self._instances:
            self._nudged[row] = None

    @property
    def is_idle(self) -> bool:
        return not self._nudged

    def respond(self) -> None:
        """Start and stop machines as moods and gestures have changed, and let them take their first steps."""
        for _ in range(_ROUNDS):
            if not self._nudged:
                return
            rows, self._nudged = list(self._nudged), {}
            self._placement.catch_up()
            for row in rows:
                self._match(row)
                if row in self._notices.waiting:
                    self._pass_on(row)
            self.think(np.array(rows, np.int32), 0.0)

    def _pass_on(self, row: int) -> None:
        waiting = self._notices.waiting[row]
        self._readings.tell(self._instances[row].values(), waiting.popleft())
        if waiting:
            self.nudge(row)
        else:
            del self._notices.waiting[row]

    def _listening(self, occasion: str) -> Ints:
        """Those who run a machine that notices it, and those whose machines are about to change."""
        seats = [runner.seats.arrays.instance for runner in self._runners.values() if occasion in runner.noticed]
        return np.concatenate([list(self._nudged), *(np.flatnonzero(each >= 0) for each in seats)]).astype(np.int32)

    def think(self, rows: Ints, dt: float) -> None:
        store = self._store
        if len(self._chosen) < len(rows):
            self._chosen = np.zeros(store.capacity, np.int32)
        world = (
            store.places.arrays,
            store.voices.arrays.speaking,
            self._readings.seating.arrays.seated,
            self._perception.noticed.arrays,
            self._states.easing.arrays,
        )
        runners = self._runners_for(rows)
        for name, readers, values in self._game_senses.read(rows, runners) if self._game_senses.functions else ():
            free = ~self._fed.arrays.given[readers, self._inputs[name]]
            self._fed.arrays.values[readers[free], self._inputs[name]] = values[free]
        for runner in runners:
            run, seats, fed = runner.run, runner.seats.arrays.instance, self._fed.arrays.values
            count = feed(
                rows,
                seats,
                runner.index,
                runner.wiring,
                *world,
                fed,
                store.clock.now,
                run.inputs,
                run.level,
                self._chosen,
            )
            if count and runner.readings:
                self._readings.feed(runner, rows, fed)
            if count:
                self._tick(runner, self._chosen[:count], dt)

    def _runners_for(self, rows: Ints) -> list[Runner]:
        runners = [runner for runner in self._runners.values() if runner.count]
        if len(rows) <= 4 < len(runners):
            prefixes = {prefix for row in rows.tolist() for prefix in self._instances.get(row, ())}
            runners = [self._runners[prefix] for prefix in prefixes]
        return sorted(runners, key=_INDEX)

    def _tick(self, runner: Runner, instances: Ints, dt: float) -> None:
        program, changes = runner.program, runner.step(instances, dt)
        if not (changes or program.notices or self._told or program.kind == "gestures"):
            return
        if program.notices:
            changes = list(changes)
            self._readings.note(runner, changes, self._instances)
        if self._told:
            changes = list(changes)
            self._note_prompts(runner, instances, changes)
        # A root that chooses draws again as it finishes, and that draw is not to be acted on.
        over = runner.finished(instances) if program.kind == "gestures" else set()
        stirred: dict[MachineInstance, None] = {}
        running, prefix, issue = self._instances, program.prefix, self._store.events.issue
        for row, column, value, entered in changes:
            if (instance := running[row].get(prefix)) is None:
                continue  # an earlier state's action has ended the machine
            if program.kind == "temperaments" and column < runner.state_count:
                stirred[instance] = None
            if value != UNCHANGED and not (row in over and value):
                issue(row, runner.event(column, value))
            if column < runner.state_count and (value == 0 or entered) and instance.is_current:
                if instance.loops:
                    self._entry_actions.leave(instance, column)
                if entered and column in instance.left:
                    instance.prompts, instance.left = OWN, frozenset()
                do = runner.on_entry[column] if entered else None
                if do and (row not in over or self._entry_actions.is_instant(do)):
                    self._entry_actions.enter(instance, column, do)
        for instance in stirred:
            self._entry_actions.reactions.temper(instance)
        for row in sorted(over):
            if instance := self._instances[row].get(program.prefix):
                self._conclude(instance)

    def _note_prompts(self, runner: Runner, instances: Ints, changes: list[tuple[int, int, int, int]]) -> None:
        """Whoever sent an event that a machine acts on answers for what it goes on to do."""
        for instance in list(self._told):
            if instance.stopped:
                del self._told[instance]
            elif instance.runner is runner and instance.index in instances:
                causes = self._told.pop(instance)
                own = [change for change in changes if change[0] == instance.row and change[1] < runner.state_count]
                if any(entered for *_, entered in own):
                    left = frozenset(column for _, column, value, entered in own if value == 0 and not entered)
                    instance.prompts, instance.left = causes, left

    def _conclude(self, instance: MachineInstance) -> None:
        active = instance.active
        if active and (active.event.loop or active.event.hold) and instance.is_current:
            instance.runner.stop(instance.row)
            instance.runner.start(instance.row)
        elif active:
            self._gestures.end(instance.row, active)

    def _gesture_changed(self, row: int, event: GesturePlayed | GestureEnded) -> None:
        if event.gesture in self._store.library.compounds:
            self.nudge(row)

    def _match(self, row: int) -> None:
        """Run exactly the machines that the avatar's moods and gestures call for."""
        if (running := self._instances.get(row)) is None:
            return
        store, machines = self._store, self._store.library.machines
        wanted: dict[str, ActiveGesture | None] = {}
        if store.places.arrays.autonomous[row]:
            levels = self._states.easing.arrays.level[row, : machines.mood_count]
            wanted = {machines.programs[index].prefix: None for index in levels.nonzero()[0]}
            if (name := self._states.temperaments.get(row)) in store.library.temperaments:
                wanted[f"{name}~"] = None
        gestures = self._gestures.under_way(row)
        wanted |= {
            f"{active.event.gesture}!": active for active in gestures if active.event.gesture in store.library.compounds
        }
        for prefix, instance in list(running.items()):
            if prefix not in wanted or wanted[prefix] is not instance.active:
                del running[prefix]
                instance.runner.stop(row)
                self._entry_actions.stop(instance)
                self._entry_actions.reactions.stop(instance)
                self._readings.drop(instance)
        for prefix, active in wanted.items():
            if prefix not in running:
                if prefix not in self._runners:
                    self._runners[prefix] = Runner(store, machines.programs[machines.index[prefix]])
                runner = self._runners[prefix]
                runner.start(row)
                runner.weigh(row, self._characters.personalities[row].weights)
                running[prefix] = MachineInstance(row, runner, active)

    def reload(self) -> None:
        library = self._store.library
        self._inputs = {name: column for column, name in enumerate(library.inputs)}
        self._fed.restart(self._store.capacity)
        for prefix, runner in self._runners.items():
            if prefix in library.machines.index:
                runner.reload(library.machines.programs[library.machines.index[prefix]])
        for row, running in self._instances.items():
            for instance in running.values():
                self._entry_actions.reload(instance)
                self._readings.drop(instance)
            self.refresh(row)
            self._match(row)
            if tempered := running.get(f"{self._states.temperaments.get(row)}~"):
                self._entry_actions.reactions.temper(tempered)

    def given(self, row: int) -> dict[str, float]:
        """What has been fed."""
        return dict(self._given.get(row, {}))

    def fed(self, row: int, name: str) -> float | None:
        """An input as its personality, its effects or the game has it. Only an avatar's owner knows."""
        if row not in self._instances or (column := self._inputs.get(name)) is None:
            return None
        value = float(self._fed.arrays.values[row, column])
        if name in self._game_senses.functions and not self._fed.arrays.given[row, column]:
            value = self._game_senses.read_one(row, name)
        return None if np.isnan(value) else value

    def feed(self, row: int, inputs: dict[str, float | None]) -> None:
        given = dict(self._given[row])
        for name, value in inputs.items():
            if name not in self._inputs:
                raise unknown("input", name, self._inputs)
            given.pop(name, None)
            if value is not None:
                given[name] = checks.number(name, value)
        if self._inductions.overrule(row, inputs) or given != self._given[row]:
            self._given[row] = given
            self.refresh(row)

    def supply(self, sense: str, function: Callable[[Ints], object] | None) -> None:
        """Have a sense of the game's read by a function of some rows."""
        if function is not None:
            self._game_senses.functions[sense] = function
        elif self._game_senses.functions.pop(sense, None):
            for row in self._instances:
                self.refresh(row)

    def refresh(self, row: int) -> None:
        """Take in a change to the avatar's personality, fed inputs or variables."""
        personality, values = self._characters.personalities[row], self._fed.arrays.values[row]
        variables = {name: effect.variables[name] for name, effect in self._inductions.setters(row).items()}
        values[:] = np.nan
        for name, value in (personality.traits | self._given.get(row, {}) | variables).items():
            if name in self._inputs:
                values[self._inputs[name]] = value
        self._fed.arrays.given[row] = ~np.isnan(values)
        for instance in self._instances[row].values():
            instance.runner.weigh(row, personality.weights)
        self.nudge(row)

    def send(self, row: int, event: str, but: Runner | None = None, causes: tuple[Cause, ...] = OWN) -> None:
        if row in self._nudged and but is None:
            self._match(row)  # a mood that was set a moment ago hears it too
        for instance in self._instances[row].values():
            if instance.runner is not but and event in instance.runner.program.machine.events:
                instance.runner.run.send(event, [instance.index])
                instance.told_at = self._store.clock.now
                if self._told.get(instance, OWN) == OWN:
                    self._told[instance] = causes
                self.nudge(row)

    def outputs(self, row: int) -> dict[str, float]:
        states, machines, found = self._states, self._store.library.machines, {}
        levels = states.easing.arrays.level[row, : machines.mood_count]
        for index in sorted(
            levels.nonzero()[0], key=lambda index: (machines.programs[index].name != IDLE, levels[index])
        ):
            program = machines.programs[index]
            instance = self._instances.get(row, {}).get(program.prefix)
            for column, (name, output) in enumerate(program.machine.outputs.items()):
                low, high = output.range
                if instance:
                    value = float(instance.runner.run.outputs[instance.index, column])
                else:
                    value = low + (high - low) * states.output(row, f"{program.prefix}/{name}")
                found[name] = found[f"{program.name}/{name}"] = value
        return found

    def instance(self, row: int, mood: str) -> MachineInstance | None:
        """The machine that is running for this mood, if one is."""
        return self._instances.get(row, {}).get(mood)

    def explain(self, row: int, path: str) -> str:
        library = self._store.library
        mood, _, state = path.partition("/")
        if (program := library.catalogue.moods.get(mood) or library.catalogue.temperaments.get(mood)) is None:
            raise unknown("mood or state", path, [*library.moods, *library.temperaments, *library.state_names])
        instance = self.instance(row, program.prefix)
        try:
            program.machine.state(state)
            if instance:
                return str(instance.runner.run.explain(state, instance.index))
        except UsageError as error:
            raise AltiverseError(str(error)) from None
        if not program.is_mood:
            return f'{path}: activation 0, because its temperament is not "{mood}"'
        reason = (
            "is at level 0" if self._store.places.arrays.autonomous[row] else "does not run, as autonomous is False"
        )
        return f'{path}: activation 0, because the mood "{mood}" {reason}'
