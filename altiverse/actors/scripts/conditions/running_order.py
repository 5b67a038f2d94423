"""Decides which line comes next: as written, unless a condition skips it, holds it back or calls for another."""

import dataclasses
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

from altiverse.actors.routine import TICK, Routine, Steps
from altiverse.actors.scripts.conditions.deeds import Deed, names_of
from altiverse.actors.scripts.conditions.facts import FactFinder
from altiverse.actors.scripts.lines import Branch, Cue, Fact, Line, ScriptCondition
from altiverse.library.schema.noticing import plain_words
from altiverse.playing import Playing

_LOOK_AHEAD = 3  # lines whose actors stay where they are
_INTERVAL = 10.0  # seconds: in a wait this long, everyone is free to wander
_MOST_OWED = 3  # answers that a "whenever" may fall behind by


class Cast(NamedTuple):
    """What a performance does when it is told to."""

    begin: Callable[[Line], Generator[float | Playing, None, list[Cue]]]
    break_off: Callable[[Cue], Steps]
    report: Callable[[Line | ScriptCondition, str], None]
    suspense: Callable[[], float]


@dataclasses.dataclass(eq=False)
class _Awaited:
    """A "when", "whenever" or "until" that has been reached."""

    condition: ScriptCondition
    lines: list[Line]  # what it sets off. For an "until", its actors' later lines, which are held back
    actors: frozenset[str]
    seen: int  # deeds before this do not count
    stale: set[Fact]  # changes that had already come about, and must be undone before they count
    cues: list[Cue] = dataclasses.field(default_factory=list)  # what an "until" ends
    was_true: bool = False
    times: int = 0
    owed: int = 0
    waited_for: bool = False
    answer: Routine | None = None

    @property
    def is_pending(self) -> bool:
        return self.condition.word != "whenever" and not self.times

    @property
    def is_busy(self) -> bool:
        return bool(self.owed or self.answer)


class RunningOrder:
    def __init__(self, facts: FactFinder, cast: Cast) -> None:
        self._facts, self._log, self._cast, self._world = facts, facts.log, cast, facts.log.world
        self.upcoming: list[Line] = []
        self.unmet: list[str] = []
        self._watches: list[_Awaited] = []
        self._line_began = 0  # in the log
        self._is_closing = False

    def play(self, lines: list[Line]) -> Steps:
        if any(line.branches or line.until for line in lines):
            self._log.open()
        yield from self._play(lines, {}, is_main=True)
        self.upcoming = []
        yield from self._settle([], self._watches)
        scripted = {name for line in lines if not line.branches for name in line.actors}
        end = self._world.time + self._cast.suspense()
        while self._world.time < end and any(w.is_busy or _awaits_others(w, scripted) for w in self._watches):
            yield TICK
        self._is_closing = True
        while any(watch.is_busy for watch in self._watches):
            yield TICK
        for condition in dict.fromkeys(watch.condition for watch in self._watches if not watch.times):
            self.unmet.append(f'{condition.where}: "{condition.text:.100}" never came true')

    def advance(self) -> None:
        for watch in list(self._watches):
            if not self._is_closing:
                self._look(watch)
            elif watch.condition.word == "until":
                self._give_up(watch)
            if watch.owed and watch.answer is None:
                watch.owed -= 1
                watch.answer = Routine(self._world, watch.condition.word, self._answer(watch))
            if watch.answer is not None:
                watch.answer.advance()
                if watch.answer.failed:
                    self._cast.report(watch.condition, watch.answer.reason)
                watch.answer = None if watch.answer.done else watch.answer
            if watch.times and watch.condition.word != "whenever" and not watch.is_busy:
                self._watches.remove(watch)

    def stop(self) -> None:
        for watch in self._watches:
            if watch.answer is not None:
                watch.answer.stop()
        self._watches, self.upcoming = [], []

    def _play(self, lines: list[Line], verdicts: dict[ScriptCondition, bool | None], is_main: bool = False) -> Steps:
        """A verdict of None skips both of a condition's branches."""
        together: list[Cue] = []
        mine = self._watches if is_main else []
        for index, line in enumerate(lines):
            if is_main:
                idle = line.verb.uses == "nothing" and (line.seconds or 0) >= _INTERVAL
                self.upcoming = [] if idle else lines[index : index + _LOOK_AHEAD + 1]
            if any(verdicts.get(condition, wanted) != wanted for condition, wanted in line.branches):
                continue
            is_standing = any(b.condition.word != "if" and b.condition not in verdicts for b in line.branches[:1])
            if not is_standing and (line.until is None or any(_holds_back(watch, line) for watch in mine)):
                yield from self._settle(lines[index:] if mine else [], mine)
            if holder := next((w for w in mine if w.condition.word == "until" and _holds_back(w, line)), None):
                holder.lines.append(dataclasses.replace(line, branches=_undecided(line, verdicts)))
                continue
            if not (yield from self._is_due(lines, index, verdicts)):
                continue
            if line.delay:
                yield line.delay
            if line.until is not None:
                watch = yield from self._keep_up(line, line.until, lines[index + 1 :])
                mine += [watch] if watch and not is_main else []
                continue
            self._line_began = len(self._log.deeds) if is_main else self._line_began
            cues = yield from self._cast.begin(line)
            together += cues if line.aspect != "start" else []
            while not line.overlapped and any(cue is own for cue in self._log.under_way() for own in together):
                yield TICK
            together = together if line.overlapped else []
        if not is_main:
            yield from self._settle([], mine)

    def _is_due(
        self, lines: list[Line], index: int, verdicts: dict[ScriptCondition, bool | None]
    ) -> Generator[float, None, bool]:
        for condition, wanted in lines[index].branches:
            if condition not in verdicts:
                if condition.delay:
                    yield condition.delay
                governed = [line for line in lines[index:] if any(b.condition is condition for b in line.branches)]
                actors = frozenset(name for line in governed for name in line.actors)
                if condition.word == "if":
                    verdicts[condition] = self._decide(condition, actors)
                else:
                    answer = [dataclasses.replace(line, branches=_undecided(line, verdicts)) for line in governed]
                    self._watch(condition, answer, actors, lines[index + len(governed) :])
                    verdicts[condition] = None
            if verdicts[condition] != wanted:
                return False
        return True

    def _decide(self, condition: ScriptCondition, actors: frozenset[str]) -> bool | None:
        if missing := self._facts.missing(condition):
            self._cast.report(condition, f'{missing} was never found, so "{condition.text:.100}" cannot be decided')
            return None
        self._facts.mention(condition, actors)
        deeds = self._log.deeds
        return any(all(self._facts.holds(fact, deeds, actors) for fact in facts) for facts in condition.options)

    def _watch(
        self, condition: ScriptCondition, lines: list[Line], actors: frozenset[str], later: list[Line]
    ) -> _Awaited:
        """What the line before did counts, unless a later line does it again."""
        deeds, facts = self._log.deeds, condition.facts
        afresh = condition.word == "whenever" or any(_does(line, fact) for line in later for fact in facts)
        stale = {fact for fact in facts if fact.is_change and (afresh or not _was_done(fact, deeds))}
        watch = _Awaited(condition, lines, actors, len(deeds) if afresh else self._line_began, stale)
        self._watches.append(watch)
        self._look(watch)
        return watch

    def _keep_up(
        self, line: Line, until: ScriptCondition, later: list[Line]
    ) -> Generator[float | Playing, None, _Awaited | None]:
        if until.delay:
            yield until.delay
        watch = self._watch(until, [], frozenset(line.actors), later)
        if watch.times:
            return None
        watch.cues += yield from self._cast.begin(line)
        yield TICK
        return watch

    def _look(self, watch: _Awaited) -> None:
        if not watch.is_pending and watch.condition.word != "whenever":
            return
        watch.stale = {fact for fact in watch.stale if self._facts.holds(fact, (), watch.actors)}
        deeds = self._log.deeds[watch.seen :]
        if watch.is_pending:
            times = int(self._is_true(watch, deeds))
        else:
            is_true = self._is_true(watch, ())
            times = int(not watch.was_true) if is_true else sum(self._is_true(watch, [deed]) for deed in deeds)
            watch.was_true, watch.seen = is_true, len(self._log.deeds)
        watch.times, watch.owed = watch.times + times, min(watch.owed + times, _MOST_OWED)

    def _is_true(self, watch: _Awaited, deeds: Sequence[Deed]) -> bool:
        return any(
            all(fact not in watch.stale and self._facts.holds(fact, deeds, watch.actors) for fact in facts)
            for facts in watch.condition.options
        ) and not self._facts.missing(watch.condition)

    def _answer(self, watch: _Awaited) -> Steps:
        self._facts.mention(watch.condition, watch.actors)
        for cue in watch.cues:
            yield from self._cast.break_off(cue)
        yield from self._play(watch.lines, {watch.condition: True})

    def _settle(self, later: list[Line], watches: list[_Awaited]) -> Steps:
        """Wait for what is awaited, unless it needs one of the `later` lines; and then for what that sets off."""
        end = self._world.time + self._cast.suspense()
        for watch in [watch for watch in watches if watch.is_pending]:
            free = [line for line in later if watch.condition.word != "until" or not _holds_back(watch, line)]
            others = [fact for other in self._watches if other is not watch for fact in other.condition.facts]
            can_come = any(_may_cause(line, fact, others) for line in free for fact in watch.condition.facts)
            while watch.is_pending and self._world.time < end:
                is_moving = any(not cue.endless for cue in self._log.under_way())
                is_answering = any(other.is_busy for other in watches)
                if (can_come or watch.waited_for) and not (is_moving or is_answering):
                    break
                yield TICK
            if watch.is_pending and not can_come:
                watch.waited_for = True
                if watch.condition.word == "until":
                    self._give_up(watch)
        end = self._world.time + self._cast.suspense()  # two "whenever"s may answer each other for ever
        while any(w.is_busy and (w.condition.word != "whenever" or self._world.time < end) for w in watches):
            yield TICK

    def _give_up(self, watch: _Awaited) -> None:
        if watch.is_pending:
            self._cast.report(watch.condition, f'"{watch.condition.text:.100}" never came true, so the play goes on')
            watch.times = watch.owed = 1


def _undecided(line: Line, verdicts: dict[ScriptCondition, bool | None]) -> tuple[Branch, ...]:
    return tuple(branch for branch in line.branches if branch.condition not in verdicts)


def _holds_back(watch: _Awaited, line: Line) -> bool:
    return watch.is_pending and not watch.actors.isdisjoint(line.actors)


def _awaits_others(watch: _Awaited, scripted: set[str]) -> bool:
    """Whether it is worth keeping the play open for: it is about someone who has no lines, such as a player."""
    if watch.condition.word != "whenever":
        return watch.is_pending and not watch.waited_for
    return not watch.times or any(not scripted.issuperset(fact.people) for fact in watch.condition.facts)


def _was_done(fact: Fact, deeds: list[Deed]) -> bool:
    return not fact.deed or any(fact.deed in deed.names and deed.who.name in fact.people for deed in deeds)


def _does(line: Line, fact: Fact) -> bool:
    if fact.people and fact.kind != "heard" and set(fact.people).isdisjoint(line.actors):
        return False
    if fact.words:
        return fact.words in plain_words(line.text or "")
    if fact.kind == "open":
        return line.name == fact.name or (fact.name == "close" and "close" in names_of(line))
    return fact.deed in names_of(line)


def _may_cause(line: Line, fact: Fact, awaited: list[Fact]) -> bool:
    """To speak changes nothing about the speaker, unless it sets off something else that is `awaited`."""
    if fact.kind in ("did", "doing", "heard") and fact.aspect != "stop":
        return _does(line, fact)
    is_idle_talk = line.text is not None and fact.kind not in ("did", "doing", "heard")
    actors = () if is_idle_talk and not any(_does(line, other) for other in awaited) else line.actors
    named = {*actors, *(phrase.person for phrase in (line.object, line.second) if phrase)}
    return not fact.people or not named.isdisjoint([*fact.people, *([fact.object.person or ""] if fact.object else [])])
