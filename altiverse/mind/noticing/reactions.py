"""What a state does about the person who caused it: `add`, `target` and `induce`; and a temperament's moods."""

import math
from collections.abc import Callable
from typing import Any

from altiverse.events import InductionAsked, Target, quantise
from altiverse.library.machines import IDLE
from altiverse.library.schema.actions import Do, as_weights
from altiverse.mind.behaviour.instance import MachineInstance
from altiverse.mind.behaviour.targets import TargetTracker
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.mood.levels import Envelope
from altiverse.mind.mood.moods import Moods
from altiverse.mind.noticing.memory import Memory
from altiverse.mind.noticing.readings import Readings
from altiverse.mind_events import Targeted
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store


class Reactions:
    def __init__(
        self,
        store: Store,
        states: MoodStates,
        memory: Memory,
        readings: Readings,
        moods: Moods,
        inductions: Inductions,
        tracker: TargetTracker,
        handle_of: Callable[[str], Any],
    ) -> None:
        self._store, self._states, self._memory, self._readings = store, states, memory, readings
        self._moods, self._inductions, self._tracker, self._handle_of = moods, inductions, tracker, handle_of

    def enter(self, instance: MachineInstance, state: int, do: Do) -> None:
        row, readings = instance.row, self._readings
        cause = readings.cause(instance, state)

        def person(whom: str) -> str | None:
            if whom == "cause":
                return self._present(cause)
            return (
                readings.nearest(row) if whom == "nearest" else readings.target(instance) if whom == "target" else None
            )

        for name, amount in do.add.items():
            self._memory.add(row, name, instance.amount(amount), cause)
        if do.target:
            self._retarget(instance, person(do.target))
        if (call := do.induction) and (other := person(call.to)) and other != self._store.ids[row]:
            level, me = quantise(min(max(instance.amount(call.level), 0.0), 1.0)), self._store.ids[row]
            asked = InductionAsked(call.mood, level, call.hold, call.decay, me, me, dict(call.set))
            self._inductions.induce(self._store.rows[other], asked)

    def prompter(self, instance: MachineInstance, state: int) -> Any:
        """The avatar whose doing, or presence, has led to the state, if one has."""
        return self._handle_of(self._readings.prompter(instance, state) or "")

    def target(self, instance: MachineInstance) -> Target:
        if (taken := self._states.targets(instance.row).get(instance.runner.program.prefix)) is not None:
            return self._present(taken)
        if instance.active:
            return instance.active.event.target
        felt = self._states.felt(instance.row) if instance.runner.program.is_mood else {}
        return felt.get(instance.runner.program.name, (0, None))[1]

    def is_free(self, row: int) -> bool:
        return self._moods.is_free(row)

    def stop(self, instance: MachineInstance) -> None:
        """For a machine that stops while its avatar stays ours."""
        if (program := instance.runner.program).prefix in self._states.targets(instance.row):
            self._store.events.issue(instance.row, Targeted(program.prefix))
        if program.kind == "temperaments":
            self._moods.temper(instance.row, [])

    def temper(self, instance: MachineInstance) -> None:
        """A temperament's moods are as strong as the states that name them, and about whom those are."""
        row, program, envelopes = instance.row, instance.runner.program, []
        goals, columns = self._states.goals_by_column(row), self._store.library.machines.state_column
        for state, do in zip(program.machine.states, program.does, strict=True):
            if do and do.mood and instance.runner.run.active[instance.index, state.index]:
                names = state.path.split("/") if state.path else []
                paths = ("/".join([program.prefix, *names[: depth + 1]]) for depth in range(len(names)))
                strength = math.prod(goals.get(columns[path], 0.0) for path in paths)
                person = self._present(self._readings.prompter(instance, state.index)) or self.target(instance)
                for mood, level in as_weights(do.mood).items():
                    if mood != IDLE and (felt := strength * float(level)):
                        envelopes.append(Envelope(mood, felt, self._store.clock.now, target=person))
        self._moods.temper(row, envelopes)

    def _retarget(self, instance: MachineInstance, person: str | None) -> None:
        row, program = instance.row, instance.runner.program
        if program.is_mood and program.name != IDLE:
            self._tracker.follow(row, f"mood {program.name}", None, 0.0, lambda _: None)
            self._moods.turn(row, program.name, person)
        elif self._states.targets(row).get(program.prefix) != person:
            self._store.events.issue(row, Targeted(program.prefix, person))

    def _present(self, person: str | None) -> str | None:
        return person if person in self._store.rows else None
