"""The minds of the avatars that we own. They think on a 10 Hz grid, and issue events."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from altiverse.body.body import Body
from altiverse.body.cast import Cast
from altiverse.bus import Bus
from altiverse.events import CuesChanged, GesturePlayed, LookedAt, MoodChanged, SpeechEnded, Spoke
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.library.channels import SPEED, STRIDE
from altiverse.library.senses import USUAL_TRAIT
from altiverse.mind.agent import Agent
from altiverse.mind.beats import TICK, Beats
from altiverse.mind.empathy import Empathy
from altiverse.mind.handovers import HandOvers
from altiverse.mind.inductions import Inductions
from altiverse.mind.levels import Envelope
from altiverse.mind.moods import Moods
from altiverse.mind.mover import Mover
from altiverse.mind.personality import Personality
from altiverse.mind.props import Props
from altiverse.mind.pursuits import Pursuits
from altiverse.mind.root_motion import RootMotion
from altiverse.mind.senses import Noticed, notice
from altiverse.mind.takes import Takes
from altiverse.mind.tasks import Tasks
from altiverse.mind.tracking import Tracker
from altiverse.mind.triggers import Triggers
from altiverse.mind.voice import Voice
from altiverse.playing import Playing
from skeleton.humanoid import Doubles, Ints


class _Pace(NamedTuple):
    haste: Doubles  # the variable `speed`


class Mind:
    def __init__(
        self, cast: Cast, body: Body, bus: Bus, handle_of: Callable[[str], Any], remove: Callable[[Any], None]
    ) -> None:
        self.cast, self.body, self.bus, self.handle_of = cast, body, bus, handle_of
        self.noticed = cast.table(Noticed.blank)
        self.personalities: dict[int, Personality] = {}  # of every avatar that we own
        self.variables: dict[int, dict[str, float]] = {}
        self.lines: dict[int, str] = {}  # what is being said
        self.moods = Moods(cast)
        self.inductions = Inductions(cast, self.moods, handle_of, self._set_variables)
        self.takes = Takes(cast)
        self.voice = Voice(cast)
        self.mover = Mover(cast, body.locomotion)
        self._root_motion = RootMotion(cast, self.mover)
        self.tracker = Tracker(cast, handle_of)
        self.props = Props(cast, body, self.mover, handle_of)
        self.triggers = Triggers(cast, self, remove)
        self.tasks = Tasks(cast, self)
        self.agent = Agent(cast, self)
        self.beats = Beats(cast)
        self.pursuits = Pursuits(cast, self.tracker, self.mover)
        self.empathy = Empathy(cast, body, self.moods, self.inductions, handle_of)
        self.handovers = HandOvers(cast, self)
        self._pace = cast.table(lambda rows: _Pace(np.ones(rows)))
        self._moved_at = -1.0
        self._heads = np.zeros(0, np.int32)
        self._cues: dict[int, dict[str, float]] = {}
        self._compounds = set(cast.library.compounds)  # a reload may make a plain gesture of one, or the reverse
        body.find_company = self._sense
        cast.watch_aims(lambda: self.noticed.arrays.gaze)
        cast.on(LookedAt, self._looked_at)
        cast.on(MoodChanged, lambda row, _: self._find_strongest(row))
        cast.on(Spoke, lambda row, event: self.lines.update({row: event.text}))
        cast.on(SpeechEnded, lambda row, _: self._hush(row))

    # Who is here

    def unseat(self, row: int, id: str) -> None:
        """An avatar or item has left: end the goals that had it as their target."""
        self._hush(row)
        self.pursuits.lose(row, id)
        for other in self.cast.aiming_at(row):
            if other in self.personalities and row in self.body.states.easing.arrays.target[other, :, 3]:
                self.moods.lose_target(other, id)
        self.tasks.lose(row, id)
        self.beats.reseat()

    def adopt(self, row: int) -> None:
        """Begin to think for an avatar."""
        self.personalities[row] = Personality(
            self.cast.library, lambda changed: self._personality_changed(row, changed)
        )
        self.empathy.set_trait(row, USUAL_TRAIT)
        self.moods.adopt(row, self.body.states.felt(row))
        for part in (self.inductions, self.takes, self.agent):
            part.adopt(row)

    def forget(self, row: int) -> None:
        self.personalities.pop(row, None)
        self.variables.pop(row, None)
        self._cues.pop(row, None)
        self.empathy.forget(row)
        self._pace.reset(row)
        self.tracker.drop(row)
        if self.cast.places.arrays.is_avatar[row]:
            # The agent stops what its machines had begun: after the first three, that issues no events.
            for part in (self.tasks, self.takes, self.voice, self.agent, self.inductions, self.moods, self.mover):
                part.forget(row)

    def reload(self) -> None:
        self.props.reload()
        self.triggers.reload()
        self.tasks.reload()
        self.noticed.arrays.exposure[:] = 0
        for row in self.cast.avatar_rows.tolist():
            self._find_strongest(row)
        for row in self.personalities:
            self.moods.report(row)
            for take in self.takes.under_way(row):
                gesture, library = take.event.gesture, self.cast.library
                if not library.can_play(gesture) or (gesture in library.compounds) != (gesture in self._compounds):
                    self.takes.end(row, take, "stopped")
        self._compounds = set(self.cast.library.compounds)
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
        if self._moved_at != self.cast.now:
            self._moved_at = self.cast.now
            self.mover.update(self.cast.now)
            self.props.carry()

    def think(self) -> None:
        """Do what is due now: timers, and then the tick of one phase."""
        self.cast.run_timers()
        if (phase := self.beats.take()) is None:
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
        self.body.states.update(self.cast.now, rows)
        dials = self.cast.intent.arrays.gait[rows].astype(np.float64)
        self.mover.set_pace(rows, dials[:, SPEED], dials[:, STRIDE], self._pace.arrays.haste[rows])

    def _sense(self, rows: Ints) -> None:
        cast = self.cast
        if len(self._heads) < cast.capacity:
            self._heads = np.zeros(1 << cast.capacity.bit_length(), np.int32)
        levels, tables = self.body.states.easing.arrays.level, (self.noticed.arrays, cast.company.arrays)
        notice(
            rows, cast.avatar_rows, cast.places.arrays, self.body.head.speaking, levels, *tables, self._heads, cast.now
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
        take = self.takes.play(row, event)
        assert take is not None, "only a mood's gesture can be refused"
        return take.playing

    # What events and changes leave behind

    def _looked_at(self, row: int, event: LookedAt) -> None:
        self.noticed.arrays.gaze[row] = self.cast.aim(event.target)

    def _hush(self, row: int) -> None:
        self.lines.pop(row, None)

    def _find_strongest(self, row: int) -> None:
        felt, index = self.body.states.felt(row), self.cast.library.score.index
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
            self.cast.issue(row, CuesChanged(cues))
