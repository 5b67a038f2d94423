"""The mood agent: runs each felt mood's machine at its level, `idle` on the rest, and compound gestures."""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from altiverse import checks
from altiverse.body.cast import Cast
from altiverse.errors import AltiverseError, unknown
from altiverse.events import GestureEnded, GesturePlayed, MoodChanged, StateChanged
from altiverse.library.score import IDLE
from altiverse.mind.changes import UNCHANGED
from altiverse.mind.deeds import Deeds, Performance
from altiverse.mind.handovers import OWN, Cause
from altiverse.mind.runner import Runner
from altiverse.mind.senses import feed
from altiverse.mind.takes import Take
from hfusm import UsageError
from skeleton.humanoid import Doubles, Ints

if TYPE_CHECKING:
    from altiverse.mind.mind import Mind

_ROUNDS = 4  # of moods that set moods at one instant; the rest wait for the next


class _Fed(NamedTuple):
    values: Doubles  # (rows, inputs) NaN where nothing is fed


class Agent:
    def __init__(self, cast: Cast, mind: "Mind") -> None:
        self._cast, self._mind = cast, mind
        self._deeds = Deeds(cast, mind)
        self._runners: dict[str, Runner] = {}  # by prefix
        self._performances: dict[int, dict[str, Performance]] = {}  # by owned row, and prefix
        self._given: defaultdict[int, dict[str, float]] = defaultdict(dict)
        self._inputs = {name: column for column, name in enumerate(cast.library.inputs)}
        self._fed = cast.table(lambda rows: _Fed(np.full((rows, len(self._inputs)), np.nan)))
        self._chosen = np.zeros(0, np.int32)
        self._nudged: dict[int, None] = {}  # rows whose calls must show without waiting for a tick
        self._told: dict[Performance, tuple[Cause, ...]] = {}  # those that have an event to hear, and who sent it
        cast.on(MoodChanged, lambda row, _: self.nudge(row))
        cast.on(GesturePlayed, self._gesture_changed)
        cast.on(GestureEnded, self._gesture_changed)

    def adopt(self, row: int) -> None:
        self._performances[row] = {}
        for state in self._mind.body.states.goals(row):  # left by its last owner
            self._cast.issue(row, StateChanged(state, 0.0))
        self.nudge(row)

    def forget(self, row: int) -> None:
        for performance in self._performances.pop(row, {}).values():
            performance.runner.stop(row, quietly=True)
            self._deeds.stop(performance)  # or its next step would be taken by whoever gets the row
        self._given.pop(row, None)
        self._nudged.pop(row, None)

    def nudge(self, row: int) -> None:
        if row in self._performances:
            self._nudged[row] = None

    def respond(self) -> None:
        """Start and stop machines as moods and gestures have changed, and let them take their first steps."""
        for _ in range(_ROUNDS):
            if not self._nudged:
                return
            rows, self._nudged = list(self._nudged), {}
            self._mind.move()
            for row in rows:
                self._match(row)
            self.think(np.array(rows, np.int32), 0.0)

    def think(self, rows: Ints, dt: float) -> None:
        cast, mind = self._cast, self._mind
        if len(self._chosen) < len(rows):
            self._chosen = np.zeros(cast.capacity, np.int32)
        world = cast.places.arrays, mind.body.head.speaking, mind.noticed.arrays, mind.body.states.easing.arrays
        for runner in self._runners_for(rows):
            run, seats, fed = runner.run, runner.seats.arrays.instance, self._fed.arrays.values
            count = feed(
                rows, seats, runner.index, runner.wiring, *world, fed, cast.now, run.inputs, run.level, self._chosen
            )
            if count:
                self._tick(runner, self._chosen[:count], dt)

    def _runners_for(self, rows: Ints) -> list[Runner]:
        if len(rows) > 4:
            runners = [runner for runner in self._runners.values() if runner.count]
        else:
            prefixes = {prefix for row in rows.tolist() for prefix in self._performances.get(row, ())}
            runners = [self._runners[prefix] for prefix in prefixes]
        return sorted(runners, key=lambda runner: runner.index)

    def _tick(self, runner: Runner, instances: Ints, dt: float) -> None:
        script, changes = runner.script, runner.step(instances, dt)
        if self._told:
            changes = list(changes)
            self._note_prompts(runner, instances, changes)
        # A root that chooses draws again as it finishes, and that draw is not to be acted on.
        over = set() if script.is_mood else runner.finished(instances)
        for row, column, value, entered in changes:
            if (performance := self._performances[row].get(script.prefix)) is None:
                continue  # an earlier state's deed has ended the machine
            if value != UNCHANGED and not (row in over and value):
                self._cast.issue(row, runner.event(column, value))
            if column < runner.state_count and performance.is_current:
                if value == 0 or entered:
                    self._deeds.leave(performance, column)
                if entered and column in performance.left:
                    performance.prompts, performance.left = OWN, frozenset()
                do = script.does[column]
                if entered and do and do.acts_on_entry and (row not in over or self._deeds.is_instant(do)):
                    self._deeds.enter(performance, column, do)
        for row in sorted(over):
            if performance := self._performances[row].get(script.prefix):
                self._conclude(performance)

    def _note_prompts(self, runner: Runner, instances: Ints, changes: list[tuple[int, int, int, int]]) -> None:
        """Whoever sent an event that a machine acts on answers for what it goes on to do."""
        for performance in list(self._told):
            if performance.stopped:
                del self._told[performance]
            elif performance.runner is runner and performance.instance in instances:
                causes = self._told.pop(performance)
                own = [change for change in changes if change[0] == performance.row and change[1] < runner.state_count]
                if any(entered for *_, entered in own):
                    left = frozenset(column for _, column, value, entered in own if value == 0 and not entered)
                    performance.prompts, performance.left = causes, left

    def _conclude(self, performance: Performance) -> None:
        take = performance.take
        if take and (take.event.loop or take.event.hold) and performance.is_current:
            performance.runner.stop(performance.row)
            performance.runner.start(performance.row)
        elif take:
            self._mind.takes.end(performance.row, take)

    def _gesture_changed(self, row: int, event: GesturePlayed | GestureEnded) -> None:
        if event.gesture in self._cast.library.compounds:
            self.nudge(row)

    def _match(self, row: int) -> None:
        """Run exactly the machines that the avatar's moods and gestures call for."""
        if (running := self._performances.get(row)) is None:
            return
        cast, score = self._cast, self._cast.library.score
        wanted: dict[str, Take | None] = {}
        if cast.places.arrays.autonomous[row]:
            levels = self._mind.body.states.easing.arrays.level[row, : score.mood_count]
            wanted = {score.scripts[index].prefix: None for index in levels.nonzero()[0]}
        takes = self._mind.takes.under_way(row)
        wanted |= {f"{take.event.gesture}!": take for take in takes if take.event.gesture in cast.library.compounds}
        for prefix, performance in list(running.items()):
            if prefix not in wanted or wanted[prefix] is not performance.take:
                del running[prefix]
                performance.runner.stop(row)
                self._deeds.stop(performance)
        for prefix, take in wanted.items():
            if prefix not in running:
                if prefix not in self._runners:
                    self._runners[prefix] = Runner(cast, score.scripts[score.index[prefix]])
                runner = self._runners[prefix]
                runner.start(row)
                runner.weigh(row, self._mind.personalities[row].weights)
                running[prefix] = Performance(row, runner, take)

    def reload(self) -> None:
        library = self._cast.library
        self._inputs = {name: column for column, name in enumerate(library.inputs)}
        self._fed.restart(self._cast.capacity)
        for prefix, runner in self._runners.items():
            if prefix in library.score.index:
                runner.reload(library.score.scripts[library.score.index[prefix]])
        for row, running in self._performances.items():
            for performance in running.values():
                self._deeds.reload(performance)
            self.refresh(row)
            self._match(row)

    def feed(self, row: int, inputs: dict[str, float | None]) -> None:
        given = dict(self._given[row])
        for name, value in inputs.items():
            if name not in self._inputs:
                raise unknown("input", name, self._inputs)
            given.pop(name, None)
            if value is not None:
                given[name] = checks.number(name, value)
        if self._mind.inductions.overrule(row, inputs) or given != self._given[row]:
            self._given[row] = given
            self.refresh(row)

    def refresh(self, row: int) -> None:
        """Take in a change to the avatar's personality, fed inputs or variables."""
        personality, values = self._mind.personalities[row], self._fed.arrays.values[row]
        variables = {name: effect.variables[name] for name, effect in self._mind.inductions.setters(row).items()}
        values[:] = np.nan
        for name, value in (personality.traits | self._given.get(row, {}) | variables).items():
            if name in self._inputs:
                values[self._inputs[name]] = value
        for performance in self._performances[row].values():
            performance.runner.weigh(row, personality.weights)
        self.nudge(row)

    def send(self, row: int, event: str, but: Runner | None = None, causes: tuple[Cause, ...] = OWN) -> None:
        if row in self._nudged and but is None:
            self._match(row)  # a mood that was set a moment ago hears it too
        for performance in self._performances[row].values():
            if performance.runner is not but and event in performance.runner.script.machine.events:
                performance.runner.run.send(event, [performance.instance])
                if self._told.get(performance, OWN) == OWN:
                    self._told[performance] = causes
                self.nudge(row)

    def outputs(self, row: int) -> dict[str, float]:
        states, score, found = self._mind.body.states, self._cast.library.score, {}
        levels = states.easing.arrays.level[row, : score.mood_count]
        for index in sorted(levels.nonzero()[0], key=lambda index: (score.scripts[index].name != IDLE, levels[index])):
            script = score.scripts[index]
            performance = self._performances.get(row, {}).get(script.prefix)
            for column, (name, output) in enumerate(script.machine.outputs.items()):
                low, high = output.range
                if performance:
                    value = float(performance.runner.run.outputs[performance.instance, column])
                else:
                    value = low + (high - low) * states.output(row, f"{script.prefix}/{name}")
                found[name] = found[f"{script.name}/{name}"] = value
        return found

    def performance(self, row: int, mood: str) -> Performance | None:
        """The machine that is running for this mood, if one is."""
        return self._performances.get(row, {}).get(mood)

    def explain(self, row: int, path: str) -> str:
        library = self._cast.library
        mood, _, state = path.partition("/")
        if mood not in library.moods:
            raise unknown("mood or state", path, [*library.moods, *library.state_names])
        performance = self.performance(row, mood)
        try:
            library.moods[mood].state(state)
            if performance:
                return str(performance.runner.run.explain(state, performance.instance))
        except UsageError as error:
            raise AltiverseError(str(error)) from None
        reason = "is at level 0" if self._cast.places.arrays.autonomous[row] else "does not run, as autonomous is False"
        return f'{path}: activation 0, because the mood "{mood}" {reason}'
