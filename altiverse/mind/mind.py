"""The minds of the avatars that we own. They think on a 10 Hz grid, and issue events."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from altiverse.body.body import BodySystem
from altiverse.events import CuesChanged, GesturePlayed, LookedAt, MoodChanged, SpeechEnded, Spoke
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.library.schema.channels import SPEED, STRIDE
from altiverse.library.schema.senses import USUAL_TRAIT
from altiverse.mind.behaviour.agent import Agent
from altiverse.mind.behaviour.following import Following
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.behaviour.senses import Noticed, grid_for, notice
from altiverse.mind.behaviour.targets import TargetTracker
from altiverse.mind.behaviour.tasks import Tasks
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.items.triggers import Triggers
from altiverse.mind.mood.empathy import Empathy
from altiverse.mind.mood.handovers import HandOvers
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.mood.levels import Envelope
from altiverse.mind.mood.moods import Moods
from altiverse.mind.mood.personality import Personality
from altiverse.mind.navigation.mover import Mover
from altiverse.mind.navigation.root_motion import RootMotion
from altiverse.mind.schedule import TICK, Schedule
from altiverse.mind.speech.voice import Voice
from altiverse.playing import Playing
from altiverse.state.bus import Bus
from altiverse.state.store import Store
from altiverse_kernels.grid import fill
from skeleton.core.humanoid import Doubles, Ints


class _Pace(NamedTuple):
    haste: Doubles  # the variable `speed`


class Mind:
    def __init__(
        self, store: Store, body: BodySystem, bus: Bus, handle_of: Callable[[str], Any], remove: Callable[[Any], None]
    ) -> None:
        self.store, self.body, self.bus, self.handle_of = store, body, bus, handle_of
        self.noticed = store.table(Noticed.blank)
        self.personalities: dict[int, Personality] = {}  # of every avatar that we own
        self.variables: dict[int, dict[str, float]] = {}
        self.lines: dict[int, str] = {}  # what is being said
        self.moods = Moods(store)
        self.inductions = Inductions(store, self.moods, handle_of, self._set_variables)
        self.gestures = GestureControl(store)
        self.voice = Voice(store)
        self.mover = Mover(store, body.locomotion)
        self._root_motion = RootMotion(store, self.mover)
        self.tracker = TargetTracker(store, handle_of)
        self.placement = ItemPlacement(store, body, self.mover, handle_of)
        self.triggers = Triggers(store, self, remove)
        self.tasks = Tasks(store, self)
        self.agent = Agent(store, self)
        self.schedule = Schedule(store)
        self.following = Following(store, self.tracker, self.mover)
        self.empathy = Empathy(store, body, self.moods, self.inductions, handle_of)
        self.handovers = HandOvers(store, self)
        self._pace = store.table(lambda rows: _Pace(np.ones(rows)))
        self._moved_at = -1.0
        self._grid = grid_for(0)
        self._cues: dict[int, dict[str, float]] = {}
        self._compounds = set(store.library.compounds)  # a reload may make a plain gesture of one, or the reverse
        body.find_company = self._sense
        store.watch_aims(lambda: self.noticed.arrays.gaze)
        store.events.on(LookedAt, self._looked_at)
        store.events.on(MoodChanged, lambda row, _: self._find_strongest(row))
        store.events.on(Spoke, lambda row, event: self.lines.update({row: event.text}))
        store.events.on(SpeechEnded, lambda row, _: self._hush(row))

    # Who is here

    def unseat(self, row: int, id: str) -> None:
        """An avatar or item has left: end the goals that had it as their target."""
        self._hush(row)
        self.following.lose(row, id)
        for other in self.store.aiming_at(row):
            if other in self.personalities and row in self.body.states.easing.arrays.target[other, :, 3]:
                self.moods.lose_target(other, id)
        self.tasks.lose(row, id)
        self.schedule.reseat()

    def adopt(self, row: int) -> None:
        """Begin to think for an avatar."""
        self.personalities[row] = Personality(
            self.store.library, lambda changed: self._personality_changed(row, changed)
        )
        self.empathy.set_trait(row, USUAL_TRAIT)
        self.moods.adopt(row, self.body.states.felt(row))
        for part in (self.inductions, self.gestures, self.agent):
            part.adopt(row)

    def forget(self, row: int) -> None:
        self.personalities.pop(row, None)
        self.variables.pop(row, None)
        self._cues.pop(row, None)
        self.empathy.forget(row)
        self._pace.reset(row)
        self.tracker.drop(row)
        if self.store.places.arrays.is_avatar[row]:
            # The agent stops what its machines had begun: after the first three, that issues no events.
            for part in (self.tasks, self.gestures, self.voice, self.agent, self.inductions, self.moods, self.mover):
                part.forget(row)

    def reload(self) -> None:
        self.placement.reload()
        self.triggers.reload()
        self.tasks.reload()
        self.noticed.arrays.exposure[:] = 0
        for row in self.store.avatar_rows.tolist():
            self._find_strongest(row)
        for row in self.personalities:
            self.moods.report(row)
            for active in self.gestures.under_way(row):
                gesture, library = active.event.gesture, self.store.library
                if not library.can_play(gesture) or (gesture in library.compounds) != (gesture in self._compounds):
                    self.gestures.end(row, active, "stopped")
        self._compounds = set(self.store.library.compounds)
        self.agent.reload()

    def close(self) -> None:
        self.voice.close()

    # The stages of a step

    def poll(self) -> None:
        """Take in what has happened outside since the last step."""
        self._moved_at = -1.0
        self.tracker.poll()
        self.voice.poll()

    def respond(self) -> None:
        self.agent.respond()

    def move(self) -> None:
        """Bring places up to the present."""
        if self._moved_at != self.store.clock.now:
            self._moved_at = self.store.clock.now
            self.mover.update(self.store.clock.now)
            self.placement.carry()

    def think(self) -> None:
        """Do what is due now: timers, and then the tick of one phase."""
        self.store.clock.run_timers()
        if (phase := self.schedule.take()) is None:
            return
        rows, owned = phase
        self.respond()
        self.move()
        self._set_pace(owned)
        self.mover.tick(owned)
        self._sense(rows)
        self.empathy.tick(owned, self.noticed.arrays)
        self.triggers.tick(rows, self.noticed.arrays.gaze)
        self.respond()
        self.agent.think(owned, TICK)

    def _set_pace(self, rows: Ints) -> None:
        """From the gait's dials as they are at this very time, whatever the frame rate."""
        self.body.states.update(self.store.clock.now, rows)
        dials = self.store.intent.arrays.gait[rows].astype(np.float64)
        self.mover.set_pace(rows, dials[:, SPEED], dials[:, STRIDE], self._pace.arrays.haste[rows])

    def _sense(self, rows: Ints) -> None:
        store = self.store
        if len(self._grid.owner) < store.capacity:
            self._grid = grid_for(store.capacity)
        fill(self._grid, store.places.arrays.position, store.avatar_rows)
        levels, tables = self.body.states.easing.arrays.level, (self.noticed.arrays, store.nearby.arrays)
        notice(
            rows,
            store.avatar_rows,
            store.places.arrays,
            self.body.head.speaking,
            levels,
            *tables,
            self._grid,
            store.clock.now,
        )

    # Calls

    def choose_mood(self, row: int, envelope: Envelope | None, mix: bool, entity: Any = None) -> None:
        if not mix:
            self.tracker.drop(row, "mood ")
        self.empathy.shed(row)
        self.moods.choose(row, envelope, mix)
        if envelope is not None:
            mood = envelope.mood
            self.tracker.follow(row, f"mood {mood}", entity, 0.3, lambda point: self.moods.retarget(row, mood, point))

    def play(self, row: int, event: GesturePlayed) -> Playing:
        active = self.gestures.play(row, event)
        assert active is not None, "only a mood's gesture can be refused"
        return active.playing

    # What events and changes leave behind

    def _looked_at(self, row: int, event: LookedAt) -> None:
        self.noticed.arrays.gaze[row] = self.store.aim(event.target)

    def _hush(self, row: int) -> None:
        self.lines.pop(row, None)

    def _find_strongest(self, row: int) -> None:
        felt, index = self.body.states.felt(row), self.store.library.machines.index
        self.noticed.arrays.strongest[row] = index.get(max(felt, key=lambda mood: felt[mood][0], default=""), -1)

    def _set_variables(self, row: int, variables: dict[str, float]) -> None:
        if variables or self.variables.get(row):
            self.variables[row] = variables
            self._pace.arrays.haste[row] = min(max(variables.get("speed", 1.0), 0.0), 10.0)
            self.agent.refresh(row)

    def _personality_changed(self, row: int, personality: Personality) -> None:
        if self.personalities.get(row) is not personality:
            return
        self.empathy.set_trait(row, personality.traits["empathy"])
        self.agent.refresh(row)
        cues = {k.removeprefix(CUE_PREFIX): v for k, v in personality.weights.items() if k.startswith(CUE_PREFIX)}
        if cues != self._cues.get(row, {}):
            self._cues[row] = cues
            self.store.events.issue(row, CuesChanged(cues))
