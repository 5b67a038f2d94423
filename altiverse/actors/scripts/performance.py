"""Plays a script's lines in order, and leaves the actors to improvise in between."""

import dataclasses
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple

from altiverse import checks
from altiverse.actors.roles import ROLES, Company
from altiverse.actors.routine import TICK, Routine, Steps
from altiverse.actors.scenery import Thing, is_gone, name_of
from altiverse.actors.scripts.conditions.deeds import DeedLog
from altiverse.actors.scripts.conditions.facts import FactFinder
from altiverse.actors.scripts.conditions.running_order import Cast, RunningOrder
from altiverse.actors.scripts.lines import Cue, Line, Phrase, Script, ScriptCondition
from altiverse.actors.scripts.referents import ReferentFinder, Suits
from altiverse.actors.scripts.verbs import manners, travel
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, call_safely, log
from altiverse.items.item import Item
from altiverse.playing import Playing

_EXACTING = 3.0  # seconds for which only an exact fit will do
_LONGEST_ACTION = 90.0  # seconds, beyond any that the line asks for
_SEARCHES = 5  # for a referent that keeps changing
_CURTAIN = 2.0  # seconds for which what was started and never stopped outlasts the last line


class Beat(NamedTuple):
    """A scripted action, as it begins. Its text is a line of the trace."""

    seconds: float
    actor: str
    verb: str
    object: str
    cue: Cue

    def __str__(self) -> str:
        return "\t".join([f"{self.seconds:.2f}", *(" ".join(text.split()) for text in self[1:4])])


@dataclass(eq=False)
class _Action:
    cue: Cue
    routine: Routine
    deadline: float
    begun: bool = False  # its referents are found
    settled: bool = False  # its object is in hand, so that its description no longer matters
    searches: int = 0


class Performance(
    Playing, fixed="company script beats problems unmet", checked={"patience": checks.span, "suspense": checks.span}
):
    """The script's people are the world's avatars of the same names.

    What cannot be found within `patience` seconds, or cannot be done, is added to `problems`, and the play goes on.
    A condition that the script cannot bring about is waited for during `suspense` seconds.
    """

    def __init__(
        self,
        company: Company,
        script: Script,
        on_beat: Callable[[Beat], object] | None = None,
        on_problem: Callable[[str], object] | None = None,
        patience: float = 10.0,
        suspense: float = 60.0,
    ) -> None:
        super().__init__("performance", self._strike)
        self.company = checks.instance("company", company, Company)
        self.script, self.patience = checks.instance("script", script, Script), patience
        self.suspense = suspense
        for name, handler in (("on_beat", on_beat), ("on_problem", on_problem)):
            checks.optional(checks.handler)(name, handler)
        self.beats: list[Beat] = []
        self.problems: list[str] = []
        self._on_beat, self._on_problem = on_beat, on_problem or (lambda problem: log.warning("%s", problem))
        self._world, self._finder = company.world, ReferentFinder(company)
        self._start = self._world.time
        self._actions: list[_Action] = []
        self._deeds = DeedLog(self._world, lambda: [action.cue for action in self._actions])
        self._order = RunningOrder(
            FactFinder(self._finder, self._deeds),
            Cast(self._perform, self._break_off, self._report, lambda: self.suspense),
        )
        self.unmet = self._order.unmet  # each "when" and "whenever" that never came true
        self._director = Routine(self._world, "script", self._direct())
        self._ticking = self._world.every(TICK, self._tick)

    def _tick(self) -> None:
        for action in list(self._actions):
            self._attend(action)
        self._order.advance()
        self._director.advance()
        self._call_actors()
        if self._director.done:
            self._strike()
            self.end(self._director.status, self._director.reason)

    def _strike(self) -> None:
        self._ticking.stop()
        for action in self._actions:
            action.routine.stop()
        self._actions = []
        self._order.stop()
        self._deeds.close()
        self._call_actors()

    def _direct(self) -> Steps:
        self._take_titles()
        yield from self._order.play(self.script.lines)
        while any(not action.cue.endless for action in self._actions):
            yield TICK
        if self._actions:
            yield _CURTAIN

    def _perform(self, line: Line) -> Generator[float | Playing, None, list[Cue]]:
        """Begin a line as soon as its actors can."""
        if not line.actors:
            yield from self._change_set(line)
            return []
        cast = yield from self._gather(line)
        while any(self._clashes(action, line) and not action.cue.endless for action in self._of(cast)):
            yield TICK
        return [self._begin(line, avatar).cue for avatar in cast if not avatar.removed and not avatar.remote]

    def _break_off(self, cue: Cue) -> Steps:
        """Its "until" has come: whoever sat gets up, and whoever was sad stops."""
        for action in [action for action in self._actions if action.cue is cue]:
            self._finish(action)
        if cue.line.verb.undo and not (cue.me.removed or cue.me.remote):
            try:
                yield from cue.line.verb.undo(cue)
            except AltiverseError as error:
                self._report(cue.line, str(error))

    def _change_set(self, line: Line) -> Steps:
        """A thing acts by itself. It is the one that whoever acted last would mean."""
        witnesses = [beat.cue.me for beat in self.beats[-1:] if not beat.cue.me.removed]
        if not (witnesses := witnesses or [avatar for avatar in self._world.avatars if not avatar.remote]):
            self._report(line, "there is no one on the set")
            return
        cue = Cue(line, self.company.cast(witnesses[0]))
        try:
            cue.object = yield from self._search(line.object, cue, line.verb.suits)
            self._announce(name_of(cue.item), "", cue)
            yield from line.verb.perform(cue)
        except AltiverseError as error:
            self._report(line, str(error))

    def _announce(self, actor: str, thing: str, cue: Cue) -> None:
        self.beats.append(Beat(self._world.time - self._start, actor, cue.line.wording, thing, cue))
        if self._on_beat is not None:
            call_safely(self._on_beat, self.beats[-1])

    def _take_titles(self) -> None:
        """Someone who is only ever "the bartender" is one."""
        for name in self.script.cast:
            if name.casefold() in ROLES and (avatar := self._finder.person(name)):
                self.company.cast(avatar, name.casefold())

    def _gather(self, line: Line) -> Generator[float, None, list[Avatar]]:
        end = self._world.time + self.patience
        while not all(found := [self._finder.person(name) for name in line.actors]) and self._world.time < end:
            yield TICK
        for name, avatar in zip(line.actors, found, strict=True):
            if avatar is None or avatar.remote:
                self._report(line, f"{name} {'belongs to another client' if avatar else 'was never found'}")
        return [avatar for avatar in found if avatar is not None]

    def _of(self, avatars: list[Avatar]) -> list[_Action]:
        return [action for action in self._actions if action.cue.me in avatars]

    @staticmethod
    def _clashes(action: _Action, line: Line) -> bool:
        earlier = action.cue.line.verb
        both_speak = earlier.speech and line.verb.speech
        return line.aspect != "stop" and (both_speak or earlier.uses == line.verb.uses == "body")

    def _begin(self, line: Line, avatar: Avatar) -> _Action:
        actor = self.company.cast(avatar)
        for earlier in self._of([avatar]):
            same = earlier.cue.line.verb.perform is line.verb.perform
            same &= line.verb is not manners.GESTURE or earlier.cue.line.name == line.name
            ended = line.verb.perform is travel.stop or (same and (line.aspect == "stop" or earlier.cue.endless))
            if ended or self._clashes(earlier, line):
                self._finish(earlier)
        if line.verb.uses != "nothing":
            actor.interrupt()
        if line.object is not None and line.object.text == "each other":
            partner = line.actors[(line.actors.index(avatar.name) + 1) % len(line.actors)]
            line = dataclasses.replace(line, object=Phrase(partner, partner))
        cue = Cue(line, actor, endless=line.until is not None)
        deadline = self._world.time + (line.seconds or 0) + _LONGEST_ACTION
        action = _Action(cue, Routine(self._world, line.wording, _nothing()), deadline)
        self._actions.append(action)
        self._restart(action)
        return action

    def _restart(self, action: _Action) -> None:
        action.routine.stop()
        action.begun, action.searches = False, action.searches + 1
        action.routine = Routine(self._world, action.cue.line.wording, self._act(action))
        self._attend(action)

    def _attend(self, action: _Action) -> None:
        cue, routine = action.cue, action.routine
        if cue.me.removed or cue.me.remote:
            routine.stop()
        elif action.begun and action.searches < _SEARCHES and self._has_changed(action):
            self._restart(action)
            return
        elif self._world.time > action.deadline and not cue.endless:
            routine.stop()
            self._report(cue.line, f'{cue.me.name} gave up on "{cue.line.wording}": it was taking too long')
        routine.advance()
        if routine.failed:
            self._report(cue.line, routine.reason)
        if routine.done:
            self._finish(action)

    def _finish(self, action: _Action) -> None:
        if action.begun and not action.routine.failed:
            self._deeds.ended(action.cue)
        action.routine.stop()
        self._actions.remove(action)

    def _has_changed(self, action: _Action) -> bool:
        """Whether its object has gone, or has ceased to fit while something else does."""
        cue, phrase, thing = action.cue, action.cue.line.object, action.cue.object
        action.settled |= isinstance(thing, Item) and thing.holder is cue.me
        if action.settled or thing is None or phrase is None or phrase.noun is None:
            return False
        if is_gone(thing):
            return True
        if self._finder.still_fits(phrase, thing, cue.me):
            return False
        return self._finder.find(phrase, cue.me, cue.line.verb.suits) not in (None, thing)

    def _act(self, action: _Action) -> Steps:
        cue, line = action.cue, action.cue.line
        cue.second = yield from self._search(line.second, cue, None)
        made = line.verb.makes and line.object is not None and line.object.noun and not line.object.owner
        cue.object = yield from self._search(None if made else line.object, cue, line.verb.suits)
        action.begun = True
        if action.searches == 1:
            self._announce(cue.me.name, _describe(cue), cue)
            self._deeds.began(cue)
        self._call_actors()
        if line.verb.meets and isinstance(met := cue.second or cue.object, Avatar) and met in self.company.actors:
            self.company.actors[met].interrupt()
        end = self._world.time + (line.seconds or 0)
        try:
            if perform := line.verb.undo if line.aspect == "stop" else line.verb.perform:
                yield from perform(cue)
                while line.until is not None and perform is travel.jump:
                    yield from perform(cue)
            if line.verb is not manners.MOOD and end - self._world.time > TICK:  # "sits for 5 seconds"
                yield end - self._world.time
            if line.verb.makes and cue.object is not None:
                self._finder.remember(cue.object)
        except AltiverseError as error:
            what = f"{cue.me.name} {line.wording} {_describe(cue)}".strip()
            raise AltiverseError(f'"{what:.100}" could not be done: {error}') from None

    def _search(self, phrase: Phrase | None, cue: Cue, suits: Suits) -> Generator[float, None, Thing | None]:
        if phrase is None:
            return None
        start, is_it = self._world.time, phrase.noun is None and phrase.person is None
        while True:
            waited = self._world.time - start
            if thing := self._finder.find(phrase, cue.me, suits, waited >= min(_EXACTING, self.patience)):
                self._finder.remember(thing)
                return thing
            if is_it or waited >= self.patience:
                self._finder.remember(None)
                raise AltiverseError(f'"{phrase.text:.100}" was never found, so {cue.me.name} goes on without it')
            yield TICK

    def _call_actors(self) -> None:
        """Tell each actor whether it is wanted now, soon, or not at all."""
        busy = [action.cue for action in self._actions if action.cue.line.verb.uses != "nothing"]
        held = {cue.me for cue in busy} | {cue.second or cue.object for cue in busy if cue.line.verb.meets}
        soon = {name.casefold() for line in self._order.upcoming for name in _people_in(line)}
        for avatar, actor in self.company.actors.items():
            actor.held, actor.on_call = avatar in held, avatar.name.casefold() in soon

    def _report(self, line: Line | ScriptCondition, problem: str) -> None:
        self.problems.append(f"{line.where}: {problem}")
        call_safely(self._on_problem, self.problems[-1])


def _nothing() -> Steps:
    yield from ()


def _people_in(line: Line) -> list[str]:
    return [*line.actors, *(phrase.person for phrase in (line.object, line.second) if phrase and phrase.person)]


def _describe(cue: Cue) -> str:
    """The object, for the trace: what was found, and not the words that found it."""
    line = cue.line
    first = name_of(cue.object) if cue.object is not None else (line.object and line.object.noun) or ""
    if line.text is not None:
        return line.text
    if line.verb in (manners.MOOD, manners.ROLE):
        state = line.state or line.name
        return f"{state} {line.relation or 'of'} {first}" if first else state
    if cue.second is not None:
        return f"{first} {line.second_relation} {name_of(cue.second)}" if first else name_of(cue.second)
    return first or ("" if line.seconds is None else f"{line.seconds:g} s")
