"""What a state does once, as it is entered."""

import functools
from collections.abc import Callable

from altiverse.events import GesturePlayed, quantise
from altiverse.game_events import acted
from altiverse.library.machines import IDLE
from altiverse.library.schema.actions import Do, GestureCall, as_list
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.behaviour.instance import STEP, Cause, MachineInstance
from altiverse.mind.behaviour.runner import Runner, chance
from altiverse.mind.behaviour.tasks import Tasks
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.mood.handovers import HandOvers
from altiverse.mind.noticing.reactions import Reactions
from altiverse.mind.perception import Perception
from altiverse.mind.speech.voice import Voice
from altiverse.playing import Playing
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store
from hfusm import Run

_HANDS_FULL = "head"  # the layer of a mood's gestures while something is carried: nobody claps with a cup
_PAUSE = 1.0  # how long a state waits in place of something that it may not do just now
_FAINTEST = 0.1  # a weaker mood makes no gestures, nor does one under half as strong as another


class EntryActions:
    def __init__(
        self,
        store: Store,
        states: MoodStates,
        perception: Perception,
        gestures: GestureControl,
        voice: Voice,
        placement: ItemPlacement,
        tasks: Tasks,
        handovers: HandOvers,
        reactions: Reactions,
    ) -> None:
        self._store, self._states, self._perception, self._gestures, self._voice = (
            store,
            states,
            perception,
            gestures,
            voice,
        )
        self._placement, self._tasks, self._handovers = placement, tasks, handovers
        self.reactions = reactions
        self.posed_lines: dict[int, float] = {}  # by row: when a machine that poses the body last began a line
        # The agent's, which it sets:
        self.send: Callable[[int, str, Runner, tuple[Cause, ...]], None]
        self.nudge: Callable[[int], None]
        self.is_engaged: Callable[[int], bool] = lambda row: False

    @staticmethod
    def is_instant(do: Do) -> bool:
        return not (do.gesture or do.say or do.walk_to or do.reach or do.stance)

    def enter(self, instance: MachineInstance, state: int, do: Do) -> None:
        row = instance.row
        dice = chance(
            int(self._store.places.arrays.seed[row]), instance.runner.program.prefix, state, self._store.clock.now
        )
        doing = []
        if do.add or do.target or do.induce:
            self.reactions.enter(instance, state, do)
        for event in as_list(do.send):
            self.send(row, event, instance.runner, self._handovers.causes(instance))  # it has told itself
        if do.mood:
            person = self.reactions.prompter(instance, state)
            self._handovers.hand_over(instance, do.mood, self.reactions.target(instance), person)
        for action, options in do.custom.items():
            self._store.events.issue(row, acted(action, options, self.reactions.target(instance)))
        if do.gesture:
            doing.append(self._gesture(instance, state, do, dice) or self._pause())
        if lines := as_list(do.say):
            busy = row in self._perception.lines and instance.active is None
            if not busy and any(each and each.pose for each in instance.runner.program.does):
                self.posed_lines[row] = self._store.clock.now
            doing.append(self._pause() if busy else self._voice.say(row, lines[(dice >> 32) % len(lines)]))
        if do.has_steps:
            doing += self._tasks.perform(instance, do, self.reactions.target(instance))
        self._await(instance, state, doing)

    def leave(self, instance: MachineInstance, state: int) -> None:
        """A gesture that has begun is allowed to finish, unless it loops."""
        if loop := instance.loops.pop(state, None):
            loop.stop()

    def stop(self, instance: MachineInstance) -> None:
        instance.stopped = True
        if not (instance.active and instance.active.playing.status == "finished"):
            for doing in instance.doing.values():
                for playing in doing:
                    playing.stop()
        self._tasks.stop(instance)

    def reload(self, instance: MachineInstance) -> None:
        """States have new numbers, so none can be left waiting under an old one."""
        run = instance.runner.run
        for state in list(instance.loops):
            self.leave(instance, state)
        doing = [playing for group in instance.doing.values() for playing in group if not playing.done]
        instance.doing = {}
        for state in run.active[instance.index].nonzero()[0].tolist():
            self._await(instance, state, doing)

    def _await(self, instance: MachineInstance, state: int, doing: list[Playing]) -> None:
        run = instance.runner.run
        instance.doing[state] = doing
        entry = int(run.entries[instance.index, state])
        check = functools.partial(self._check, instance, run, state, entry, doing)
        for playing in doing:
            playing.then(check)
        if not doing:
            check(None)

    def _check(
        self, instance: MachineInstance, run: Run, state: int, entry: int, doing: list[Playing], ended: Playing | None
    ) -> None:
        """Let a state end once all that it began has."""
        if not instance.is_current or instance.runner.run is not run:
            return
        if ended and instance.active and ended.status in ("failed", "stopped") and ended.name == STEP:
            self._gestures.end(instance.row, instance.active, ended.status, ended.reason)
        elif all(playing.done for playing in doing):
            run.finish(instance.index, state, entry)
            if instance.doing.get(state) is doing:
                del instance.doing[state]
            if instance.active:
                self.nudge(instance.row)  # the next part follows without a gap

    def _pause(self) -> Playing:
        pause = Playing("pause")
        self._store.clock.at(self._store.clock.now + _PAUSE, pause.end)
        return pause

    def _gesture(self, instance: MachineInstance, state: int, do: Do, dice: int) -> Playing | None:
        row, whole = instance.row, instance.active and instance.active.event
        names = do.gesture_names
        call = do.gesture if isinstance(do.gesture, GestureCall) else GestureCall(names[dice % len(names)])
        if not whole and not self._may_gesture(instance):
            return None
        # In talk, in a pair or getting up, only what comes with a line or answers an event is to the point.
        if not whole and not do.say and instance.told_at != self._store.clock.now and self.is_engaged(row):
            return None
        mirror = bool(dice >> 16 & 1) if call.mirror == "random" else bool(call.mirror)
        # No two of a mood's gestures are quite the same length.
        pace = whole.speed if whole else 0.92 + 0.16 * (dice >> 20 & 255) / 255
        spontaneous = whole.spontaneous if whole else True
        layer = call.layer or (whole.layer if whole else None)
        style = whole.style if whole and whole.style is not None else call.style
        event = GesturePlayed(
            call.name,
            speed=round(min(max(instance.amount(call.speed) * pace, 0.05), 100), 2),
            weight=quantise(min(max(instance.amount(call.weight), 0), 1) * (whole.weight if whole else 1)),
            loop=call.loop,
            target=self.reactions.target(instance),
            layer=_HANDS_FULL if spontaneous and self._placement.held_by(row) else layer,
            additive=bool(whole and whole.additive),
            mirror=mirror != bool(whole and whole.mirror),
            spontaneous=spontaneous,
            style=None if style is None else quantise(style),
        )
        active = self._gestures.play(row, event, instance.active)
        if call.name in self._store.library.compounds:
            self._handovers.attribute(active, self._handovers.causes(instance))
        if active and call.loop:
            instance.loops[state] = active.playing
        return active.playing if active else None

    def _may_gesture(self, instance: MachineInstance) -> bool:
        if instance.runner.program.kind == "temperaments":
            return self.reactions.is_free(instance.row)
        levels = {mood: level for mood, (level, _) in self._states.felt(instance.row).items()}
        name = instance.runner.program.name
        level = 1 - sum(levels.values()) if name == IDLE else levels.get(name, 0.0)
        return level >= max(_FAINTEST, max(levels.values(), default=0.0) / 2)
