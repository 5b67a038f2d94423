"""The minds of the avatars that we own. They think on a 10 Hz grid, and issue events."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from altiverse.body.body import Body
from altiverse.body.cast import Cast
from altiverse.bus import Bus
from altiverse.events import (
    CuesChanged,
    GesturePlayed,
    LookedAt,
    MoodChanged,
    Point,
    Reached,
    SpeechEnded,
    Spoke,
    Target,
)
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.library.channels import SPEED, STRIDE
from altiverse.library.senses import USUAL_TRAIT
from altiverse.mind.agent import Agent
from altiverse.mind.changes import STEP
from altiverse.mind.inductions import Inductions
from altiverse.mind.levels import Envelope
from altiverse.mind.moods import Moods
from altiverse.mind.mover import Mover
from altiverse.mind.personality import Personality
from altiverse.mind.props import Props
from altiverse.mind.senses import Noticed, notice
from altiverse.mind.takes import Takes
from altiverse.mind.tasks import Tasks
from altiverse.mind.tracking import Tracker
from altiverse.mind.triggers import Triggers
from altiverse.mind.voice import Voice
from altiverse.playing import Playing
from skeleton.humanoid import Doubles, Ints

TICK = 0.1
PHASES = 6  # a sixth of the avatars think on each beat, so at 60 frames a second every frame does the same work
_BEAT = TICK / PHASES
_MOST_CAUGHT = 0.4  # the level of a mood caught with full empathy and full exposure


class _Seats(NamedTuple):
    phase: Ints
    empathy: Doubles  # 0 for those who catch no moods
    caught: Doubles  # the level last passed on
    haste: Doubles  # the variable `speed`

    @classmethod
    def blank(cls, rows: int) -> "_Seats":
        return cls(np.full(rows, -1, np.int32), np.zeros(rows), np.zeros(rows), np.ones(rows))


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
        self.tracker = Tracker(cast, handle_of)
        self.props = Props(cast, body, self.mover, handle_of)
        self.triggers = Triggers(cast, self, remove)
        self.tasks = Tasks(cast, self)
        self.agent = Agent(cast, self)
        self._seats = cast.table(_Seats.blank)
        self._seated = 0
        self._phases: list[tuple[Ints, Ints]] | None = None  # each one's rows, and those that we own
        self._beat = 0  # the next that has not run
        self._moved_at = -1.0
        self._heads = np.zeros(0, np.int32)
        self._aiming: dict[tuple[int, str], str] = {}  # by row and hand or "gaze": the id that is looked at or reached
        self._cues: dict[int, dict[str, float]] = {}
        cast.watch_aims(lambda: self.noticed.arrays.gaze)
        cast.on(LookedAt, self._looked_at)
        cast.on(Reached, lambda row, event: self._note_aim(row, event.hand, event.target))
        cast.on(MoodChanged, lambda row, _: self._find_strongest(row))
        cast.on(Spoke, lambda row, event: self.lines.update({row: event.text}))
        cast.on(SpeechEnded, lambda row, _: self._hush(row))

    # Who is here

    def seat(self, row: int) -> None:
        """Give an avatar, ours or not, its place on the grid."""
        self._seats.arrays.phase[row] = self._seated % PHASES
        self._seated += 1
        self.reseat()

    def reseat(self) -> None:
        self._phases = None

    def unseat(self, row: int, id: str) -> None:
        """An avatar or item has left: end the goals that had it as their target."""
        self._hush(row)
        self._aiming = {key: target for key, target in self._aiming.items() if key[0] != row}
        for (other, goal), target in list(self._aiming.items()):
            if target == id and other in self.personalities:
                self.cast.issue(other, LookedAt(None) if goal == "gaze" else Reached(goal, None))
        for other in np.unique((self.body.states.easing.arrays.target[..., 3] == row).nonzero()[0]).tolist():
            if other in self.personalities:
                self.moods.lose_target(other, id)
        self.tasks.lose(id)
        self.reseat()

    def adopt(self, row: int) -> None:
        """Begin to think for an avatar."""
        self.personalities[row] = Personality(
            self.cast.library, lambda changed: self._personality_changed(row, changed)
        )
        self._seats.arrays.empathy[row] = USUAL_TRAIT * self.cast.places.arrays.autonomous[row]
        self.moods.adopt(row, self.body.states.felt(row))
        for part in (self.inductions, self.takes, self.agent):
            part.adopt(row)

    def forget(self, row: int) -> None:
        self.personalities.pop(row, None)
        self.variables.pop(row, None)
        self._cues.pop(row, None)
        self._seats.arrays.empathy[row] = self._seats.arrays.caught[row] = 0
        self._seats.arrays.haste[row] = 1
        self.tracker.drop(row)
        if self.cast.places.arrays.is_avatar[row]:
            for part in (self.agent, self.tasks, self.takes, self.inductions, self.moods, self.voice, self.mover):
                part.forget(row)

    def reload(self) -> None:
        self.props.reload()
        self.tasks.reload()
        self.noticed.arrays.exposure[:] = 0
        for row in self.cast.avatar_rows.tolist():
            self._find_strongest(row)
        for row in self.personalities:
            self.moods.report(row)
            for take in self.takes.under_way(row):
                if not self.cast.library.can_play(take.event.gesture):
                    self.takes.end(row, take, "stopped")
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

    @property
    def next_tick(self) -> float:
        if self._phases is None:
            phase, remote = self._seats.arrays.phase, self.cast.places.arrays.remote
            everyone = [np.flatnonzero(phase == index).astype(np.int32) for index in range(PHASES)]
            self._phases = [(rows, rows[~remote[rows]]) for rows in everyone]
            self._beat = max(self._beat, math.ceil(self.cast.now / _BEAT - 1e-3))
        for beat in range(self._beat, self._beat + PHASES):
            if len(self._phases[beat % PHASES][0]):
                return round(beat * _BEAT, 6)
        return math.inf

    def think(self) -> None:
        """Do what is due now: timers, and then the tick of one phase."""
        self.cast.run_timers()
        if (tick := self.next_tick) > self.cast.now or self._phases is None:
            return
        self.respond()
        beat = round(tick / _BEAT)
        self._beat = beat + 1
        rows, owned = self._phases[beat % PHASES]
        self.move()
        self._set_pace(owned)
        self.mover.tick(owned)
        self._sense(rows)
        self._catch_moods(owned)
        self.triggers.tick(rows, self.noticed.arrays.gaze)
        self.respond()
        self.agent.think(owned, TICK)

    def _set_pace(self, rows: Ints) -> None:
        """From the gait's dials as they are at this very time, whatever the frame rate."""
        self.body.states.update(self.cast.now, rows)
        dials = self.cast.intent.arrays.gait[rows].astype(np.float64)
        self.mover.set_pace(rows, dials[:, SPEED], dials[:, STRIDE], self._seats.arrays.haste[rows])

    def _sense(self, rows: Ints) -> None:
        cast = self.cast
        if len(self._heads) != 2 * cast.capacity:
            self._heads = np.zeros(2 * cast.capacity, np.int32)
        levels, tables = self.body.states.easing.arrays.level, (self.noticed.arrays, cast.company.arrays)
        notice(
            rows, cast.avatar_rows, cast.places.arrays, self.body.head.speaking, levels, *tables, self._heads, cast.now
        )

    def _catch_moods(self, rows: Ints) -> None:
        seats, noticed = self._seats.arrays, self.noticed.arrays
        levels = noticed.exposure[rows] * seats.empathy[rows] // (STEP / _MOST_CAUGHT) * STEP
        for index in (levels != seats.caught[rows]).nonzero()[0].tolist():
            row, level = int(rows[index]), float(levels[index])
            seats.caught[row] = level
            mood = self.cast.library.score.scripts[noticed.catching[row]].name if level else ""
            self.moods.catch(row, mood, level if self.inductions.rule(row, mood) in ("allow", "force") else 0.0)

    # Calls that may have a game's entity as their target

    def choose_mood(self, row: int, envelope: Envelope | None, mix: bool, entity: Any = None) -> None:
        if not mix:
            self.tracker.drop(row, "mood ")
        self._seats.arrays.caught[row] = 0
        self.moods.choose(row, envelope, mix)
        if envelope is not None:
            mood = envelope.mood
            self.tracker.follow(row, f"mood {mood}", entity, 0.3, lambda point: self.moods.retarget(row, mood, point))

    def play(self, row: int, event: GesturePlayed) -> Playing:
        take = self.takes.play(row, event)
        assert take is not None, "only a mood's gesture can be refused"
        return take.playing

    def look_at(self, row: int, target: Any) -> None:
        self._aim(row, "gaze", target, 0.03, LookedAt)

    def reach(
        self, row: int, hand: str, target: Any, manner: str, palm: Point | None = None, fingers: Point | None = None
    ) -> None:
        self._aim(row, hand, target, 0.003, lambda point: Reached(hand, point, manner, palm, fingers))

    def _aim(self, row: int, goal: str, target: Any, tolerance: float, event: Callable[[Target], Any]) -> None:
        self.cast.issue(row, event(self.tracker.resolve(target)))
        self.tracker.follow(row, goal, target, tolerance, lambda point: self.cast.issue(row, event(point)))

    def walk_to(self, row: int, target: Any, *manner: float | None) -> Playing:
        """A walk to an entity is a series of legs, each to where it was last seen. `manner` goes to the mover."""
        legs = [self.mover.walk_to(row, self.tracker.require(target), *manner)]
        walk = Playing("walk", lambda: legs[0].stop())

        def arrived(leg: Playing) -> None:
            if leg is legs[0]:
                walk.end(leg.status, leg.reason)

        def moved(point: Point | None) -> None:
            if walk.done:
                self.tracker.drop(row, "walk")
            elif point is None:
                walk.end("failed", "the target has gone")
                legs[0].stop()
            else:
                legs[0] = Playing("walk")  # so that the old leg's end is not taken for the walk's
                legs[0] = self.mover.walk_to(row, point, *manner).then(arrived)

        legs[0].then(arrived)
        self.tracker.follow(row, "walk", target, 0.2, moved)
        return walk

    # What events and changes leave behind

    def _looked_at(self, row: int, event: LookedAt) -> None:
        self.noticed.arrays.gaze[row] = self.cast.aim(event.target)
        self._note_aim(row, "gaze", event.target)

    def _note_aim(self, row: int, goal: str, target: Target) -> None:
        self._aiming.pop((row, goal), None)
        if isinstance(target, str):
            self._aiming[row, goal] = target

    def _hush(self, row: int) -> None:
        self.lines.pop(row, None)

    def _find_strongest(self, row: int) -> None:
        felt, index = self.body.states.felt(row), self.cast.library.score.index
        self.noticed.arrays.strongest[row] = index.get(max(felt, key=lambda mood: felt[mood][0], default=""), -1)

    def _set_variables(self, row: int, variables: dict[str, float]) -> None:
        if variables != self.variables.get(row, {}):
            self.variables[row] = variables
            self._seats.arrays.haste[row] = min(max(variables.get("speed", 1.0), 0.0), 10.0)
            self.agent.refresh(row)

    def _personality_changed(self, row: int, personality: Personality) -> None:
        if self.personalities.get(row) is not personality:
            return
        self._seats.arrays.empathy[row] = personality.traits["empathy"] * self.cast.places.arrays.autonomous[row]
        self.agent.refresh(row)
        cues = {k.removeprefix(CUE_PREFIX): v for k, v in personality.weights.items() if k.startswith(CUE_PREFIX)}
        if cues != self._cues.get(row, {}):
            self._cues[row] = cues
            self.cast.issue(row, CuesChanged(cues))
