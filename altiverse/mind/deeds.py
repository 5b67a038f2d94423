"""What a state does once, as it is entered."""

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from altiverse.body.cast import Cast
from altiverse.events import GesturePlayed, Target, quantise
from altiverse.library.actions import Do, GestureCall, as_list
from altiverse.library.score import IDLE
from altiverse.mind.handovers import OWN, Cause
from altiverse.mind.runner import Runner, chance
from altiverse.mind.takes import Take
from altiverse.playing import Playing
from hfusm import Run

if TYPE_CHECKING:
    from altiverse.mind.mind import Mind

STEP = "step"  # the name of a task's step, whose failure is the whole task's
_HANDS_FULL = "head"  # the layer of a mood's gestures while something is carried: nobody claps with a cup
_PAUSE = 1.0  # how long a state waits in place of something that it may not do just now
_FAINTEST = 0.1  # a weaker mood makes no gestures, nor does one under half as strong as another


@dataclass(eq=False)
class Performance:
    """One avatar's run of one mood, or with `take` of one compound gesture."""

    row: int
    runner: Runner
    take: Take | None
    doing: dict[int, list[Playing]] = field(default_factory=dict)  # by state
    loops: dict[int, Playing] = field(default_factory=dict)  # gestures that last as long as their state
    stopped: bool = False
    prompts: tuple[Cause, ...] = OWN  # who sent the event that turned it aside, until it is back in a state of `left`
    left: frozenset[int] = frozenset()

    @property
    def instance(self) -> int:
        return self.runner.instance(self.row)

    @property
    def is_current(self) -> bool:
        return not self.stopped and not (self.take and self.take.playing.done)


class Deeds:
    def __init__(self, cast: Cast, mind: "Mind") -> None:
        self._cast, self._mind = cast, mind

    @staticmethod
    def is_instant(do: Do) -> bool:
        return not (do.gesture or do.say or do.walk_to or do.reach or do.stance)

    def enter(self, performance: Performance, state: int, do: Do) -> None:
        row, mind = performance.row, self._mind
        dice = chance(int(self._cast.places.arrays.seed[row]), performance.runner.script.prefix, state, self._cast.now)
        doing = []
        for event in as_list(do.send):
            mind.agent.send(row, event, performance.runner, mind.handovers.causes(performance))  # it has told itself
        if do.mood:
            mind.handovers.hand_over(performance, do.mood, self._target(performance))
        if do.gesture:
            doing.append(self._gesture(performance, state, do, dice) or self._pause())
        if lines := as_list(do.say):
            busy = row in mind.lines and performance.take is None
            doing.append(self._pause() if busy else mind.voice.say(row, lines[(dice >> 32) % len(lines)]))
        if do.has_steps:
            doing += mind.tasks.perform(performance, do, self._target(performance))
        self._await(performance, state, doing)

    def leave(self, performance: Performance, state: int) -> None:
        """A gesture that has begun is allowed to finish, unless it loops."""
        if loop := performance.loops.pop(state, None):
            loop.stop()

    def stop(self, performance: Performance) -> None:
        performance.stopped = True
        if not (performance.take and performance.take.playing.status == "finished"):
            for doing in performance.doing.values():
                for playing in doing:
                    playing.stop()
        self._mind.tasks.stop(performance)

    def reload(self, performance: Performance) -> None:
        """States have new numbers, so none can be left waiting under an old one."""
        run = performance.runner.run
        for state in list(performance.loops):
            self.leave(performance, state)
        doing = [playing for group in performance.doing.values() for playing in group if not playing.done]
        performance.doing = {}
        for state in run.active[performance.instance].nonzero()[0].tolist():
            self._await(performance, state, doing)

    def _await(self, performance: Performance, state: int, doing: list[Playing]) -> None:
        run = performance.runner.run
        performance.doing[state] = doing
        entry = int(run.entries[performance.instance, state])
        check = functools.partial(self._check, performance, run, state, entry, doing)
        for playing in doing:
            playing.then(check)
        if not doing:
            check(None)

    def _check(
        self, performance: Performance, run: Run, state: int, entry: int, doing: list[Playing], ended: Playing | None
    ) -> None:
        """Let a state end once all that it began has."""
        if not performance.is_current or performance.runner.run is not run:
            return
        if ended and performance.take and ended.status in ("failed", "stopped") and ended.name == STEP:
            self._mind.takes.end(performance.row, performance.take, ended.status, ended.reason)
        elif all(playing.done for playing in doing):
            run.finish(performance.instance, state, entry)
            if performance.doing.get(state) is doing:
                del performance.doing[state]
            if performance.take:
                self._mind.agent.nudge(performance.row)  # the next part follows without a gap

    def _pause(self) -> Playing:
        pause = Playing("pause")
        self._cast.at(self._cast.now + _PAUSE, pause.end)
        return pause

    def _target(self, performance: Performance) -> Target:
        if performance.take:
            return performance.take.event.target
        return self._mind.body.states.felt(performance.row).get(performance.runner.script.name, (0, None))[1]

    def _gesture(self, performance: Performance, state: int, do: Do, dice: int) -> Playing | None:
        row, whole = performance.row, performance.take and performance.take.event
        names = do.gesture_names
        call = do.gesture if isinstance(do.gesture, GestureCall) else GestureCall(names[dice % len(names)])
        if not whole and not self._may_gesture(performance):
            return None
        mirror = bool(dice >> 16 & 1) if call.mirror == "random" else bool(call.mirror)
        # No two of a mood's gestures are quite the same length.
        pace = whole.speed if whole else 0.92 + 0.16 * (dice >> 20 & 255) / 255
        spontaneous = whole.spontaneous if whole else True
        layer = call.layer or (whole.layer if whole else None)
        event = GesturePlayed(
            call.name,
            speed=round(min(max(self._amount(performance, call.speed) * pace, 0.05), 100), 2),
            weight=quantise(min(max(self._amount(performance, call.weight), 0), 1) * (whole.weight if whole else 1)),
            loop=call.loop,
            target=self._target(performance),
            layer=_HANDS_FULL if spontaneous and self._mind.props.held_by(row) else layer,
            additive=bool(whole and whole.additive),
            mirror=mirror != bool(whole and whole.mirror),
            spontaneous=spontaneous,
        )
        take = self._mind.takes.play(row, event, performance.take)
        if call.name in self._cast.library.compounds:
            self._mind.handovers.attribute(take, self._mind.handovers.causes(performance))
        if take and call.loop:
            performance.loops[state] = take.playing
        return take.playing if take else None

    def _may_gesture(self, performance: Performance) -> bool:
        levels = {mood: level for mood, (level, _) in self._mind.body.states.felt(performance.row).items()}
        name = performance.runner.script.name
        level = 1 - sum(levels.values()) if name == IDLE else levels.get(name, 0.0)
        return level >= max(_FAINTEST, max(levels.values(), default=0.0) / 2)

    @staticmethod
    def _amount(performance: Performance, amount: float | str) -> float:
        if not isinstance(amount, str):
            return amount
        runner = performance.runner
        return float(runner.run.outputs[performance.instance, list(runner.script.machine.outputs).index(amount)])
