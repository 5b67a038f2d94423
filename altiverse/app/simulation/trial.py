"""Runs one mood, compound gesture or temperament on one avatar, and records every tick."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from altiverse.app.machines import FoundMachine
from altiverse.errors import AltiverseError, log, unknown
from altiverse.events import GesturePlayed, Spoke
from altiverse.library.machines import Program
from altiverse.library.schema.noticing import plain_words
from hfusm import Explanation, UsageError
from hfusm.definition.reader import normalised
from skeleton.core.humanoid import Doubles

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.library.library import Library
    from hfusm import Run

TICK = 0.1
LONGEST = 36_000.0  # seconds
_MOST_SAMPLES = 20_000_000
_PARTNER_AT = (0.0, 0.0, 4.0)  # in earshot, but neither near nor crowding


class TimedInput(NamedTuple):
    """An input to set, an amount to add, an event to send, or a line to hear."""

    time: float
    name: str
    value: float | None = None
    kind: Literal["set", "add", "send", "hear"] = "set"


class TrialPlan(NamedTuple):
    seconds: float
    seed: int
    level: float
    personality: str | None
    cues: list[TimedInput]
    why: list[str]
    target: str | None = None


@dataclass
class StateHistory:
    """What became of a state that was asked about."""

    last: Explanation | None = None
    time: float = 0.0  # of `last`
    reasons: Counter[str] = field(default_factory=Counter)  # ticks


class Trace:
    """Each array has a row for each tick, and the machine's own columns."""

    def __init__(self, program: Program, plan: TrialPlan) -> None:
        machine, ticks = program.machine, max(1, round(plan.seconds / TICK))
        if ticks * (len(machine.states) + len(machine.rules) + len(machine.variables)) > _MOST_SAMPLES:
            raise AltiverseError(f"this run would take more than the limit of {_MOST_SAMPLES:,} samples: shorten it")
        self.program, self.plan = program, plan
        self.times: Doubles = np.arange(ticks, dtype=np.float64) * TICK
        self.running = np.zeros(ticks, np.bool_)
        self.active = np.zeros((ticks, len(machine.states)), np.bool_)
        self.activations = np.zeros((ticks, len(machine.states)))
        self.entries = np.zeros(len(machine.states), np.int64)
        self.values = np.zeros((ticks, len(machine.variables)))  # inputs, then outputs
        self.strengths = np.zeros((ticks, len(machine.rules)))
        self.gestures: list[tuple[float, str]] = []
        self.lines: list[tuple[float, str]] = []
        self.moods: dict[str, float] = {}  # at the end
        self.failure = ""  # why a compound gesture gave up
        self.inquiries = {_path(program, state): StateHistory() for state in plan.why}
        self._counted = np.zeros(len(machine.states), np.int64)
        self._run: Run | None = None
        self._weights = [max(part.weight for part in rule.conclusions) for rule in machine.rules]

    def record(self, tick: int, run: "Run | None") -> None:
        row = 0  # the avatar begins before any partner, so it is the run's first instance
        # The state that ends a machine is entered in a tick after which it no longer runs.
        if latest := run or self._run:
            self.entries += np.maximum(latest.entries[row] - self._counted, 0)
            self._counted[:] = latest.entries[row] if run else 0
        self._run = run
        if run is None:
            for inquiry in self.inquiries.values():
                inquiry.reasons["the machine is not running"] += 1
            return
        self.running[tick] = True
        self.active[tick], self.activations[tick] = run.active[row], run.activations[row]
        self.values[tick] = *run.inputs[row], *run.outputs[row]
        self.strengths[tick] = run.strengths[row] * self._weights
        for path, inquiry in self.inquiries.items():
            inquiry.last, inquiry.time = run.explain(path, row), tick * TICK
            inquiry.reasons[_gist(inquiry.last)] += 1


def run(found: FoundMachine, plan: TrialPlan) -> Trace:
    from altiverse.app.task_sets import find_target, set_up
    from altiverse.world import World

    program = found.program
    is_gesture = program.kind == "gestures"
    trace = Trace(program, plan)
    with World(plan.seed, found.packs) as world:
        cues = [_checked(cue, program, world.library) for cue in plan.cues]
        avatar = world.spawn("Ada", personality=plan.personality, autonomous=not is_gesture)
        target, playing = find_target(world, avatar, plan.target), None
        if is_gesture:
            task = set_up(world, avatar, program.name, plan.level, target)
            playing = task.play() if task.middle else avatar.play(program.name, weight=plan.level)
        avatar.temperament = program.name if program.kind == "temperaments" else None
        partner = next((other for other in world.avatars if other is not avatar), None)
        is_social = program.notices or _minds_people(program, world.library)
        if not partner and (is_social or any(cue.kind in ("hear", "add") for cue in cues)):
            partner = world.spawn("Bob", position=_PARTNER_AT, heading=270, autonomous=False)
        if program.is_mood:
            avatar.set_mood(program.name, plan.level, target)

        def current() -> "Run | None":
            performance = world.mind.agent.instance(avatar.row, program.prefix)
            return performance.runner.run if performance else None

        def note(actions: list[tuple[float, str]], time: float, what: str) -> None:
            if current() is not None:  # or else it is the doing of the mood that took over
                actions.append((time, what))

        world.on(GesturePlayed, lambda e: note(trace.gestures, e.time, e.gesture) if e.avatar is avatar else None)
        world.on(Spoke, lambda event: note(trace.lines, event.time, event.text) if event.avatar is avatar else None)
        for tick in range(len(trace.times)):
            if tick:
                world.step(TICK)
            due = [cue for cue in cues if math.floor(cue.time / TICK + 1e-6) == tick]
            for cue in due:
                _give(avatar, partner, cue, world.library)
            if due or not tick:
                world.step(0)
            trace.record(tick, current())
        trace.gestures = [action for action in trace.gestures if not is_gesture or action[1] != program.name]
        trace.moods = avatar.moods
        trace.failure = playing.reason if playing else ""
    return trace


def _minds_people(program: Program, library: "Library") -> bool:
    added = [name for do in program.does if do for name in do.add]
    read = [reading.name for reading in program.readings.values() if reading.kind == "memory"]
    is_personal = any(library.memories[name].per_person for name in (*added, *read))
    return is_personal or any(do and (do.target or do.induce) for do in program.does)


def _give(avatar: "Avatar", partner: "Avatar | None", cue: TimedInput, library: "Library") -> None:
    if cue.kind == "hear" and partner:
        partner.say(cue.name)
    elif cue.kind == "add" and cue.value is not None:
        avatar.remember(cue.name, cue.value, partner if library.memories[cue.name].per_person else None)
    elif cue.value is None:
        avatar.send(cue.name)
    else:
        avatar.set(**{cue.name: cue.value})


def _checked(cue: TimedInput, program: Program, library: "Library") -> TimedInput:
    """Refused before the run, since a slip would otherwise look like a mood that does not respond."""
    name, machine = normalised(cue.name), program.machine
    if cue.kind == "hear":
        if not any(on.takes("heard", plain_words(cue.name), True) for on in program.notices.values()):
            log.warning('"%s" listens for no word of "%s"', program.name, cue.name)
        return cue
    if cue.kind == "add":
        if name not in library.memories:
            raise unknown("variable", name, library.memories)
    elif cue.value is None:
        if name not in machine.events:
            raise AltiverseError(f'"{program.name}" cannot be sent that: {unknown("event", name, machine.events)}')
    elif name in machine.outputs:
        raise AltiverseError(f'"{name}" is an output, which the rules compute: set the inputs that they read')
    elif name not in library.inputs:
        raise unknown("input", name, library.inputs)
    elif name == "level":
        log.warning("--set level changes only what conditions read; --level also scales the mood")
    elif name not in machine.inputs:
        log.warning('"%s" does not read "%s"; it reads %s', program.name, name, ", ".join(machine.inputs) or "nothing")
    elif not machine.inputs[name].range[0] <= cue.value <= machine.inputs[name].range[1]:
        log.warning('"%s" is clipped to its range, %g to %g', name, *machine.inputs[name].range)
    return cue._replace(name=name)


def _path(program: Program, state: str) -> str:
    """`state` may begin with the mood's name, which one of its states may also have."""
    failure = None
    within = "" if state == program.name else state.removeprefix(f"{program.name}/")
    for spelling in (within, state) if within else (state, within):
        try:
            return program.machine.state(spelling).path
        except UsageError as error:
            failure = failure or error
    raise AltiverseError(str(failure))


def _gist(explanation: Explanation) -> str:
    """The reason without the figures and names that change from tick to tick."""
    if explanation.active:
        return "it is active"
    reason = re.sub(r"^it is the turn of .*", "it is another state's turn", explanation.reason)
    reason = re.sub(r"^it holds .*", "it holds too little of the flow", reason)
    return re.sub(r"^(its condition|its goal) is .*", r"\1 is too weak", reason)
