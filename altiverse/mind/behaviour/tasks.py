"""Tasks are compound gestures, written in YAML, whose steps are aimed by an item's handles."""

from collections.abc import Callable
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.events import GesturePlayed, Point, StateChanged, Target, Used
from altiverse.items.item import Item
from altiverse.library.schema.actions import Do, ReachCall
from altiverse.mind.behaviour.gestures import ActiveGesture, GestureControl
from altiverse.mind.behaviour.instance import MachineInstance
from altiverse.mind.behaviour.targets import TargetTracker
from altiverse.mind.behaviour.task_steps import FAR, GONE, Job, Steps, ended
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.items.seats import Seat
from altiverse.mind.mood.characters import Characters
from altiverse.mind.perception import Perception
from altiverse.playing import Playing, chain
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store

_WITHDRAWING, _STAYING = 0.35, 1.0  # seconds
_STANDING = 0.3  # metres a second


class Tasks:
    def __init__(
        self,
        store: Store,
        steps: Steps,
        states: MoodStates,
        characters: Characters,
        perception: Perception,
        gestures: GestureControl,
        placement: ItemPlacement,
        tracker: TargetTracker,
    ) -> None:
        self._store, self._steps, self._states, self._characters, self._perception = (
            store,
            steps,
            states,
            characters,
            perception,
        )
        self._gestures, self._placement, self._tracker = gestures, placement, tracker
        self._jobs: dict[int, dict[ActiveGesture | MachineInstance, Job]] = {}  # by row; a mood has no take
        self._handlers: dict[str, set[int]] = {}  # by an item's id: who has had a job of giving it or putting it down
        self.is_controlled: Callable[[int], bool] = lambda row: False  # by a game's own controller
        self._answers: dict[str, tuple[int, str]] = {}
        self.reload()
        store.events.on(StateChanged, self._answer)

    def reload(self) -> None:
        self._answers = {
            f"{program.prefix}/{state.path}": (index, do.answer)
            for index, program in enumerate(self._store.library.machines.programs)
            for state, do in zip(program.machine.states, program.does, strict=True)
            if do and do.answer
        }

    # What an Avatar calls

    def pick_up(self, row: int, item: Item, hand: str | None, instant: bool = False) -> Playing:
        if not self._checked(item).definition.portable:
            raise AltiverseError(f'the item "{item.kind}" cannot be picked up: its `portable` is false')
        if item in self._placement.worn_by(row):
            return self.take_off(row, item, hand, instant)
        if item.holder is not None:
            return ended("" if item.holder.row == row else f"{item.holder.name} has it")
        hand = "both" if item.definition.hands == 2 else hand
        if instant:
            self._placement.take(row, item, hand or self._placement.free_hand(row, item) or "right")
            return ended()
        return self._start(row, "pick_up", Job(item.id, hand))

    def wear(self, row: int, item: Item, instant: bool = False, using: bool = False) -> Playing:
        """Picks the item up first, if need be."""
        if (wearing := self._checked(item).definition.wearing) is None:
            raise AltiverseError(f'the item "{item.kind}" cannot be worn: it has no `wear`')
        if item.holder is not None and (item.worn or item.holder.row != row):
            return ended("" if item.holder.row == row else f"{item.holder.name} has it")

        def put_on() -> None:
            if not item.worn:  # as one of its triggers may have seen to
                self._placement.take(row, item, wearing.bone)
            if using:
                self._store.events.issue(row, Used(item.id))

        if instant:
            put_on()
            return ended()
        return chain("wear", lambda: self.pick_up(row, item, None), lambda: self._dress(row, item, put_on))

    def take_off(self, row: int, item: Item, hand: str | None = None, instant: bool = False) -> Playing:
        if self._checked(item) not in self._placement.worn_by(row):
            raise AltiverseError(f'the avatar is not wearing the item "{item.kind}"')

        def take() -> None:
            grip = "both" if item.definition.hands == 2 else hand or self._placement.free_hand(row, item) or "right"
            self._placement.take(row, item, grip)

        if instant:
            take()
            return ended()
        return self._dress(row, item, take)

    def _dress(self, row: int, item: Item, change: Callable[[], None]) -> Playing:
        def take_effect() -> str:
            if item.holder is None or item.holder.row != row:
                return GONE
            change()
            return ""

        wearing = item.definition.wearing
        on_head = wearing is not None and wearing.bone in ("head", "jaw", "leftEye", "rightEye")
        gesture = "put_on_head" if on_head else "put_on"
        if gesture not in self._store.library.gestures:  # a pack has a compound of that name
            return ended(take_effect())
        return self._at_marker(row, item, gesture, take_effect)

    def put_down(self, row: int, item: Item, at: Point | None) -> Playing:
        if self._checked(item) in self._placement.worn_by(row):

            def lower() -> Playing:
                return self.put_down(row, item, at) if item in self._placement.held_by(row) else ended(GONE)

            return chain("put_down", lambda: self.take_off(row, item), lower)
        self._held(row, item)
        at = self._placement.floor_ahead(row) if at is None else at
        return self._start(row, "put_down", Job(checks.to_millimetres(at), item=item))

    def give(self, row: int, item: Item, receiver: Any) -> Playing:
        """Picks the item up first, if need be."""
        job = Job(self.person(row, receiver), item=self._checked(item))
        return chain("give", lambda: self.pick_up(row, item, None), lambda: self._start(row, "give", job))

    def use(self, row: int, item: Item) -> Playing:
        kind = self._checked(item).definition
        if kind.use in self._store.library.gestures:
            return chain("use", lambda: self._fetch(row, item), lambda: self._use_with(row, item, str(kind.use)))
        is_plain = not kind.use and not any(trigger.on == "use" for trigger in kind.triggers)
        if kind.wear and not kind.use and item not in self._placement.worn_by(row):
            return self.wear(row, item, using=True)
        if kind.wear and is_plain:
            return self.take_off(row, item)
        if kind.handles.all_seats and is_plain:
            return self.sit(row, item)
        return self._start(row, kind.use or ("open_door" if kind.swing else "use"), Job(item.id))

    def sit(self, row: int, item: Item | None, height: float = 0.0, instant: bool = False) -> Playing:
        if instant:
            seated = self._steps.sit_at_once(row, None if item is None else self._checked(item), height)
            if not seated.failed:
                self.interrupt(row, "the avatar sat down")
            return seated
        if item is None:
            return self._steps.take_stance(row, Job(None), "sit", height)
        return self._start(row, "sit", Job(self._checked(item).id))

    def under_way(self, row: int) -> list[Playing]:
        """The tasks that were called for, and have yet to do what they set out to."""
        jobs = self._jobs.get(row, {}).items()
        called = (key for key, job in jobs if isinstance(key, ActiveGesture) and not job.done)
        return [active.playing for active in called if not (active.event.spontaneous or active.playing.done)]

    def interrupt(self, row: int, reason: str) -> None:
        for task in self.under_way(row):
            task.interrupt(reason)

    def lose_seat(self, row: int, seat: Seat, reason: str) -> None:
        for key, job in list(self._jobs.get(row, {}).items()):
            if isinstance(key, ActiveGesture) and job.target == seat.item.id:
                self._gestures.end(row, key, "failed", reason)
        self._steps.give_up(row, seat)

    # What running machines call

    def perform(self, instance: MachineInstance, do: Do, target: Target) -> list[Playing]:
        row, steps = instance.row, self._steps
        jobs, active = self._jobs.setdefault(row, {}), instance.active
        if active and active not in jobs and self._store.library.catalogue.lets_go(active.event.gesture):
            jobs[active] = Job(target, item=next(iter(self._placement.held_by(row)), None))
        job = jobs.setdefault(active or instance, Job(target))
        if instance.active is None or instance.runner.program.prefix in self._states.targets(row):
            job.target = target
        doing = []
        if do.grab:
            doing.append(steps.grab(row, job))
        if do.release:
            doing.append(steps.release(row, job))
        if do.use:
            doing.append(steps.use(row, job))
        if do.stance:
            doing.append(steps.take_stance(row, job, do.stance))
        if do.walk_to and (not active or active.event.spontaneous) and self.is_controlled(row):
            doing.append(steps.wait(_STAYING))  # a mood does not walk off with the game's Entity
        elif do.walk_to:
            doing.append(steps.walk_to(row, job, do.walk_to))
        if do.reach == "none":
            steps.withdraw(row, job)
            doing.append(steps.wait(_WITHDRAWING))
        elif do.reach:
            doing.append(steps.reach(row, job, do.reach if isinstance(do.reach, ReachCall) else ReachCall(do.reach)))
        return doing

    def stop(self, instance: MachineInstance) -> None:
        if job := self._jobs.get(instance.row, {}).pop(instance.active or instance, None):
            self._steps.withdraw(instance.row, job)

    def forget(self, row: int) -> None:
        self._jobs.pop(row, None)

    def lose(self, gone: int, id: str) -> None:
        """Something has left the world. A task that has still to deal with it fails."""
        for row in sorted({*self._store.aiming_at(gone), *self._handlers.pop(id, ())}):
            for key, job in list(self._jobs.get(row, {}).items()):
                if isinstance(key, ActiveGesture) and id in (job.target, job.item and job.item.id) and not job.done:
                    self._gestures.end(row, key, "failed", GONE)

    def _start(self, row: int, task: str, job: Job) -> Playing:
        if row not in self._characters.personalities or (
            isinstance(job.target, str) and job.target not in self._store.rows
        ):
            return ended(GONE)
        jobs = self._jobs.setdefault(row, {})
        for key, earlier in list(jobs.items()):
            if isinstance(key, ActiveGesture):
                self._steps.withdraw(row, earlier)
                del jobs[key]
                key.playing.interrupt(f'the task "{task}" took its place')
        active = self._gestures.play(row, GesturePlayed(task, target=job.target))
        assert active is not None, "only a mood's gesture can be refused"
        jobs[active] = job
        if job.item:
            self._handlers.setdefault(job.item.id, set()).add(row)
        # At once, and not when its machine stops, which would undo a reach that was called for in between.
        return active.playing.then(
            lambda _: self._steps.withdraw(row, job) if active in self._jobs.get(row, ()) else None
        )

    def _fetch(self, row: int, item: Item) -> Playing:
        """Have it in hand, or else stand at it."""
        if item in self._placement.worn_by(row):
            return ended()
        if item.definition.portable:
            return self.pick_up(row, item, None)
        return self._steps.walk_to(row, Job(item.id), "use")

    def _use_with(self, row: int, item: Item, gesture: str) -> Playing:
        def use() -> str:
            return FAR if self._steps.use(row, Job(item.id)).reason == FAR else ""

        return self._at_marker(row, item, gesture, use)

    def _at_marker(self, row: int, item: Item, gesture: str, act: Callable[[], str]) -> Playing:
        """Act at the gesture's first marker, or else half-way through. `act` returns why it failed, if it did."""
        timing = self._store.library.baker.timing(gesture)
        active = self._gestures.play(row, GesturePlayed(gesture, mirror=item.hand == "left"))
        assert active is not None, "only a mood's gesture can be refused"
        moment = min(timing.markers.values(), default=timing.duration / 2)

        def take_effect() -> None:
            if not active.playing.done and (failure := act()):
                self._gestures.end(row, active, "failed", failure)

        self._store.clock.at(self._store.clock.now + moment, take_effect)
        return active.playing

    def _answer(self, row: int, event: StateChanged) -> None:
        """A state's `answer` is played by its target's owner, which is why it is heard here, from the event."""
        if not event.goal or (answer := self._answers.get(event.state)) is None:
            return
        store = self._store
        other = int(self._states.easing.arrays.target[row, answer[0], 3])
        if other not in self._characters.personalities or not store.places.arrays.autonomous[other]:
            return
        busy = any(not active.event.spontaneous for active in self._gestures.under_way(other))
        if not busy and self._perception.noticed.arrays.general[other, 0] < _STANDING:
            self._gestures.play(other, GesturePlayed(answer[1], target=store.ids[row]))

    def _checked(self, item: Any) -> Item:
        if not isinstance(item, Item) or self._placement.items.get(self._store.rows.get(item.id, -1)) is not item:
            raise AltiverseError(f"{item!r:.80} is not an item in this world")
        return item

    def _held(self, row: int, item: Any) -> None:
        if self._checked(item) not in self._placement.held_by(row):
            raise AltiverseError(f'the avatar is not holding the item "{item.kind}"')

    def person(self, row: int, other: Any) -> str:
        id = self._tracker.resolve(other)
        if not isinstance(id, str) or isinstance(other, Item) or self._store.rows[id] == row:
            raise AltiverseError(f"{other!r:.80} is not another avatar")
        return id
