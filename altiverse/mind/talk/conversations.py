"""Who is talking with whom: listeners turn and answer, and the turn to speak is passed on by gaze.

It runs on speech events and timers alone. Each world acts for its own avatars, whoever owns the speaker.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from altiverse.events import GesturePlayed, SpeechContinued, SpeechEnded, Spoke, Target, quantise
from altiverse.library.schema.actions import as_list
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.perception import Perception
from altiverse.mind.speech.voice import Voice
from altiverse.mind.talk.accents import Accent, Accents, ending_of
from altiverse.mind.talk.hands import SpeakingHands
from altiverse.mind.talk.manner import Manner, Turn
from altiverse.mind.talk.standing import Standing
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store
from altiverse.state.tables import AT_POINT, NO_AIM
from face.lipsync.text import Word, words_of

_HEED, _TAKE_TURN, _PASS_TURN = "heed", "take_turn", "pass_turn"  # compound gestures that only move the gaze
_WITHIN, _SAME_FLOOR = 3.5, 1.2  # metres
_MOST = 6  # others who take part
_IN_FRONT = 75.0  # degrees
_TOGETHER = 25.0  # seconds for which one who has spoken belongs to the company
_AVERTED = 0.3  # an `eye_contact` under this is left to its mood
_ANSWER_GAP, _UPTAKE = 1.8, 0.3  # seconds between answers, and from a word to its answer
_PASSING, _LONG_TURN = 0.9, 2.5  # seconds before its end at which a turn is passed on, and of a turn begun looking away


class Conversations:
    def __init__(
        self,
        store: Store,
        states: MoodStates,
        manner: Manner,
        perception: Perception,
        gestures: GestureControl,
        voice: Voice,
        hands: SpeakingHands,
        standing: Standing,
        handle_of: Callable[[str], object],
    ) -> None:
        self._handle_of = handle_of
        self.posed_lines: Mapping[int, float] = {}  # whoever wrote such a line has said what the hands do in it
        self._store, self._states, self._manner, self._perception = store, states, manner, perception
        self._gestures, self._voice, self._hands, self._standing = gestures, voice, hands, standing
        self._turns: dict[int, Turn] = {}
        self._spoke: dict[int, float] = {}  # when each last began or ended a line
        self._heeding: dict[int, Turn] = {}  # by listener
        self._rings: dict[int, frozenset[int]] = {}  # by member: the company that it last made a ring with
        standing.is_occupied = lambda row: hands.is_reaching(row) or self._gaze(row) is not None
        store.events.on(Spoke, self._spoken)
        store.events.on(SpeechContinued, self._continued)
        store.events.on(SpeechEnded, lambda row, _: self._finish(row))

    def is_talking(self, row: int) -> bool:
        """Whether it speaks with its hands, or is listening closely."""
        if row in self._turns:
            return self._manner.cue(row, "gesturing") > 0
        is_listening = row in self._heeding and self._store.voices.arrays.speaking[self._heeding[row].row]
        return self._hands.are_up(row) or bool(is_listening and self._manner.cue(row, "eye_contact") >= _AVERTED)

    def forget(self, row: int) -> None:
        """It has left, or has another owner now."""
        self._drop(row)
        self._hands.forget(row)
        self._heeding.pop(row, None)

    def lose(self, row: int) -> None:
        """It has left."""
        self.forget(row)
        self._standing.forget(row)
        self._spoke.pop(row, None)
        self._rings.pop(row, None)

    def reload(self) -> None:
        """What is being said was read by the old rules, so the rest of it goes unmarked."""
        for row in list(self._turns):
            self._drop(row)
        self._hands.reload()

    def _spoken(self, row: int, event: Spoke) -> None:
        self._drop(row)
        utterance = None if self._store.places.arrays.remote[row] else self._voice.utterance(row)
        accents = Accents(self._store.library.catalogue.rule_book, event, utterance, self._voice.live(row))
        turn = self._turns[row] = Turn(row, accents, round(event.time, 3))
        self._spoke[row] = event.time
        # Not at once: the event has yet to reach everyone, and a call may be about to follow it.
        self._later(turn, 0.0, lambda: self._begin(turn, event.duration))

    def _continued(self, row: int, event: SpeechContinued) -> None:
        turn = self._turns.get(row)
        if turn is None or (self._store.places.arrays.remote[row] and not turn.listeners):
            return
        if 0 <= event.start < math.inf and turn.accents.hear(event.start, event.visemes):
            self._hands.plan(row)
            self._plan_answer(turn)

    def _begin(self, turn: Turn, duration: float) -> None:
        row, now, standing = turn.row, self._store.clock.now, self._standing
        near = self._near(row)
        company = [other for other in near if self._has_spoken(other) and standing.is_still(other)][:_MOST]
        addressee, is_named = self._address(turn, near, company)
        if self._is_ours(row) and self._manner.cue(row, "gesturing") > 0 and self.posed_lines.get(row) != now:
            self._hands.begin(turn)
        self._heeding.pop(row, None)
        for other in near[:_MOST]:
            is_meant = other == addressee or other in company or self._is_before(row, other)
            if is_meant and self._is_ours(other) and other not in self._turns:
                turn.listeners.append(other)
                self._heeding[other] = turn
                delay = 0.15 + 0.35 * self._manner.draw(other, "notice", turn.key)
                self._later(turn, delay, functools.partial(self._heed, turn, other))
        self._plan_answer(turn)
        self._arrange(row, company, near, addressee if is_named or addressee in company else None)
        if addressee is not None and duration:
            left = turn.accents.began + duration - now
            if left > _LONG_TURN:
                self._look(row, _TAKE_TURN, turn.addressee)
            self._later(turn, max(left - _PASSING, 0.0), lambda: self._look(row, _PASS_TURN, turn.addressee))

    def _near(self, row: int) -> list[int]:
        """The nearest first. Rows differ from world to world, so a tie goes by the seed."""
        self._standing.catch_up()
        places, rows = self._store.places.arrays, self._store.avatar_rows
        lines = places.position[rows] - places.position[row]
        distances = np.hypot(lines[:, 0], lines[:, 2]).round(3)
        within = np.flatnonzero((distances < _WITHIN) & (abs(lines[:, 1]) < _SAME_FLOOR) & (rows != row))
        return [int(other) for other in rows[within[np.lexsort((places.seed[rows[within]], distances[within]))]]]

    def _address(self, turn: Turn, near: list[int], company: list[int]) -> tuple[int | None, bool]:
        """Whom it names, looks at or has a mood about; else who has waited longest to speak; else who is before it."""
        row, ids, felt = turn.row, self._store.ids, self._states.felt(turn.row)
        about = [self._gaze(row), *(target for _, target in sorted(felt.values(), key=lambda mood: -mood[0]))]
        words = turn.accents.words
        # A name that stands apart, as in "Bob, come here" and "Is that so, Bob?".
        apart = {word.spelling for at, word in enumerate(words) if _stands_apart(words, at)}
        named = [other for other in near[:_MOST] if apart and self._first_name(other) in apart]
        meant = [other for target in about for other in near if ids[other] == target]
        waiting = sorted(company, key=self._spoke.__getitem__)
        before = [other for other in near[:_MOST] if self._is_before(row, other)]
        addressee = next(iter([*named, *meant, *waiting, *before, *near[:1]]), None)
        turn.addressee = None if addressee is None else ids[addressee]
        turn.there = next((target for target in about if target not in (None, turn.addressee)), None)
        return addressee, bool(named)

    def _first_name(self, row: int) -> str | None:
        name = getattr(self._handle_of(self._store.ids[row]), "name", "")
        return next((word.spelling for word in words_of(name, pictures=False)), None)

    def _arrange(self, row: int, company: list[int], near: list[int], partner: int | None) -> None:
        """Two face each other. More make a ring, once for each company."""
        members = frozenset([row, *company])
        if len(members) < 3:
            self._rings.pop(row, None)
            if partner is not None:
                self._standing.face(row, partner)
        elif self._rings.get(row) != members and self._standing.is_still(row):
            self._rings |= dict.fromkeys(members, members)
            self._standing.gather([row, *company], [other for other in near if other not in members])

    def _heed(self, turn: Turn, row: int) -> None:
        if self._heeding.get(row) is turn and self._manner.cue(row, "eye_contact") > 0:
            self._look(row, _HEED, self._store.ids[turn.row])
            # In a ring the head is enough.
            is_ringed = turn.row in self._rings.get(row, ())
            if not is_ringed or self._standing.off_front(row, self._standing.spot(turn.row)) > _IN_FRONT:
                self._standing.face(row, turn.row)

    def _look(self, row: int, gesture: str, target: Target) -> None:
        if not (self._is_ours(row) and self._store.library.can_play(gesture) and target in self._store.rows):
            return
        for active in self._gestures.under_way(row):
            if active.spoken and active.event.gesture in (_HEED, _TAKE_TURN, _PASS_TURN):
                self._gestures.end(row, active)
        if self._manner.cue(row, "eye_contact") >= _AVERTED and not self._is_called(row):
            self._gestures.play(row, GesturePlayed(gesture, target=target, spontaneous=True), spoken=True)

    def _plan_answer(self, turn: Turn) -> None:
        if not turn.listeners:
            return
        if turn.answering:
            turn.answering.cancel()
        now, began = self._store.clock.now, turn.accents.began
        start = max(turn.answered + _ANSWER_GAP, now - began - _UPTAKE)
        if found := turn.accents.best(start, _ANSWER_GAP, lambda accent: self._answer_to(turn, accent)):
            accent, name = found
            turn.answering = self._store.clock.at(began + accent.time, lambda: self._answer(turn, accent.time, name))

    def _answer_to(self, turn: Turn, accent: Accent) -> str | None:
        rules = self._store.library.catalogue.speech_rules
        return self._manner.rule(turn, accent.rules, accent.time, lambda name: rules[name].answer)

    def _answer(self, turn: Turn, time: float, rule: str) -> None:
        """Each listener takes its own time, and may do so after the speech is over."""
        turn.answered, clock = time, self._store.clock
        names = as_list(self._store.library.catalogue.speech_rules[rule].answer)
        for row in turn.listeners:
            if self._heeding.get(row) is turn:
                draw = functools.partial(self._manner.draw, row, turn.key, time)
                react = functools.partial(self._react, self._store.ids[row], names[int(draw("which") * len(names))])
                if self._store.ids[row] == turn.addressee or draw("at all") < 0.7:
                    clock.at(clock.now + _UPTAKE * (0.7 + draw("when")), react)
        self._plan_answer(turn)

    def _react(self, id: str, gesture: str) -> None:
        row = self._store.rows.get(id)
        if row is None or not self._is_ours(row) or row in self._turns or not self._store.library.can_play(gesture):
            return
        if (amount := self._manner.cue(row, "nodding")) > 0 and not self._is_called(row):
            mirror = self._manner.draw(row, "side", self._store.clock.now) < 0.5
            weight, speed = quantise(min(0.4 + 0.5 * amount, 1.0)), round(self._manner.tempo(row), 2)
            event = GesturePlayed(gesture, speed=speed, weight=weight, mirror=mirror, spontaneous=True)
            self._gestures.play(row, event, spoken=True)

    def _finish(self, row: int) -> None:
        """Listeners answer an end that no word has marked, and look to whoever has been given the turn."""
        if (turn := self._turns.get(row)) is None:
            return
        clock, accents = self._store.clock, turn.accents
        self._spoke[row], time = clock.now, round(clock.now - accents.began, 3)
        if not accents.has_timed_words and time > turn.answered + _ANSWER_GAP:
            ending = (accents.words and ending_of(accents.words, len(accents.words) - 1)) or "statement"
            if name := self._answer_to(turn, Accent(time, ending, self._store.library.catalogue.rule_book.on[ending])):
                self._answer(turn, time, name)
        ids = self._store.ids
        onlookers = [ids[other] for other in turn.listeners if self._heeding.get(other) is turn]
        if turn.addressee and row in self._rings:
            clock.at(clock.now + _UPTAKE, lambda: self._expect(onlookers, turn.addressee))
        self._drop(row)

    def _expect(self, onlookers: list[str], next_one: Target) -> None:
        for row in (self._store.rows.get(id) for id in onlookers if id != next_one):
            if row is not None and row not in self._turns and row not in self._heeding:
                self._look(row, _HEED, next_one)

    def _drop(self, row: int) -> None:
        if turn := self._turns.pop(row, None):
            for timer in filter(None, (*turn.timers, turn.answering)):
                timer.cancel()
            for listener in turn.listeners:
                if self._heeding.get(listener) is turn:
                    del self._heeding[listener]
            self._hands.end(row)

    def _later(self, turn: Turn, seconds: float, action: Callable[[], None]) -> None:
        turn.timers.append(self._store.clock.at(self._store.clock.now + seconds, action))

    def _is_ours(self, row: int) -> bool:
        places = self._store.places.arrays
        return bool(places.autonomous[row] and not places.remote[row])

    def _is_called(self, row: int) -> bool:
        return any(not active.event.spontaneous for active in self._gestures.under_way(row))

    def _is_before(self, row: int, other: int) -> bool:
        return self._standing.off_front(row, self._standing.spot(other)) < _IN_FRONT

    def _has_spoken(self, row: int) -> bool:
        return row in self._turns or self._spoke.get(row, -math.inf) > self._store.clock.now - _TOGETHER

    def _gaze(self, row: int) -> Target:
        """What it has been told to look at."""
        x, y, z, code = self._perception.noticed.arrays.gaze[row].tolist()
        return None if code == NO_AIM else (x, y, z) if code == AT_POINT else self._store.ids.get(int(code))


def _stands_apart(words: Sequence[Word], at: int) -> bool:
    return (at == 0 or bool(words[at - 1].mark)) and (at == len(words) - 1 or bool(words[at].mark))
