"""Reads sentences into lines: who, does what, to what, and how."""

import dataclasses
import os
from collections.abc import Set
from pathlib import Path

from altiverse import checks
from altiverse.actors.roles import ROLES
from altiverse.actors.scripts.lines import Aspect, Line, Phrase, Script, ScriptCondition, ScriptError
from altiverse.actors.scripts.reading import english
from altiverse.actors.scripts.reading.complements import ANEW
from altiverse.actors.scripts.reading.conditions import ConditionReader
from altiverse.actors.scripts.reading.conjunctions import CONJUNCTIONS, is_report
from altiverse.actors.scripts.reading.english import FULL_STOPS, JOINERS, OVERLAPS, PREPOSITIONS, stems
from altiverse.actors.scripts.reading.idioms import plainly
from altiverse.actors.scripts.reading.lexicon import Lexicon
from altiverse.actors.scripts.reading.lookahead import COPULAS, EVERYONE
from altiverse.actors.scripts.reading.people import People
from altiverse.actors.scripts.reading.phrases import Unreadable, is_capitalised
from altiverse.actors.scripts.reading.qualifiers import NO_NAMES, QUALIFYING_PAIRS, complaint, is_doubtful
from altiverse.actors.scripts.reading.scopes import Scopes
from altiverse.actors.scripts.reading.tokens import Cursor, Token, read_text, tokenise
from altiverse.actors.scripts.verbs import handling, manners, travel
from altiverse.actors.scripts.vocabulary import VERBS
from altiverse.errors import suggest
from altiverse.library.library import Library

_MOST_ERRORS = 10
_WHILE = ("while", "whilst", "as")
_CONDITIONAL = (*CONJUNCTIONS, "otherwise")
_BELIEFS = ("think", "fear", "worry", "agree")


def load_script(path: str | os.PathLike[str], library: Library | None = None) -> Script:
    """Read a file. `library`, such as a world's, gives the gestures and moods that it may name."""
    return read_script(read_text(Path(checks.path("a script", path))), os.fspath(path), library)


def read_script(text: str, name: str = "<script>", library: Library | None = None) -> Script:
    library = Library() if library is None else checks.instance("library", library, Library)
    return _Reader(checks.instance("a script", text, str), name, Lexicon(library)).read()


class _Reader(ConditionReader):
    def __init__(self, text: str, name: str, lexicon: Lexicon) -> None:
        super().__init__(Cursor(plainly(tokenise(text, dialogue=True)), lexicon.defined), lexicon, People())
        self._file = name
        self._script = Script(cast=self._people.genders)
        self._delay = 0.0  # seconds that are to pass before the next line
        self._scopes = Scopes(self._script.lines)

    def read(self) -> Script:
        cursor = self._cursor
        errors: list[str] = []
        while cursor.peek().kind != "end" and len(errors) < _MOST_ERRORS:
            start, fault = cursor.at, None
            try:
                if not cursor.skip(*FULL_STOPS):
                    self._scopes.begin_sentence()
                    self._sentence()
                    self._scopes.end_sentence(cursor.tokens[start : cursor.at], self._delay)
            except Unreadable as error:
                fault = error
                self._scopes.give_up()
                cursor.at = max(cursor.at, start + 1)
                while not cursor.peek().opens_line and not cursor.skip(*FULL_STOPS):
                    cursor.take()
                while cursor.peek().text.islower() or cursor.peek().word in FULL_STOPS:
                    cursor.take()  # the rest of a sentence that runs on
            passed = self._passed_over(start)
            if fault := passed if passed and not (fault and passed.token.word in _CONDITIONAL) else fault:
                errors.append(f"{self._file}:{fault.token.line}: {fault}")
        if errors:
            raise ScriptError("\n".join(errors))
        if not self._script.lines:
            raise ScriptError(f'{self._file}:1: the script is empty; a sentence looks like "Betty waves."')
        return self._script

    def _passed_over(self, start: int) -> Unreadable | None:
        """The first word since `start` that was not understood, and is not known to be harmless."""
        cursor, moods = self._cursor, self._lexicon.moods
        for at, token in enumerate(cursor.tokens[start : cursor.at], start):
            asks = token.word == "?" and cursor.tokens[at - 1].kind != "quote"
            is_known = at in cursor.understood or token.word in self._lexicon.nouns
            if asks or (not is_known and is_doubtful(token, self._people.words, moods)):
                return Unreadable(token, complaint(token.text))
            if (pair := f"{token.word} {cursor.tokens[at + 1].word}") in QUALIFYING_PAIRS:
                return Unreadable(token, complaint(pair))
        return None

    def _sentence(self) -> None:
        cursor, lines = self._cursor, self._script.lines
        subjects: tuple[str, ...] = ()
        while True:
            links = {token.word: token for token in self._connectives()}
            while self._leading_condition(links.keys()):
                links |= {token.word: token for token in self._connectives() if token.word != "then"}
            during = next((links[word] for word in _WHILE if word in links), None)
            if "before" in links and (not subjects or links.keys() - {"before", ",", "just"}):
                raise Unreadable(links["before"], complaint(links["before"].text))  # its clause comes out of turn
            if "first" in links and lines:
                raise Unreadable(links["first"], complaint(links["first"].text))
            # "While he sits, she waves" joins its clause to the next one, and not to the last.
            leads = during is not None and (not subjects or bool(links.keys() & {"and", "but", "then"}))
            if lines and not leads and (during or links.keys() & {"meanwhile", "meantime", "same"}):
                lines[-1].overlapped = True
            timing = cursor.peek()
            waited = self._time_passes()
            if (subjects or waited) and (cursor.skip(*FULL_STOPS) or cursor.peek().kind == "end"):
                if subjects and waited and links.keys() <= {","}:  # "He waves, after 3 seconds."
                    raise Unreadable(timing, f'put "{timing.text} ..." before the action that it delays')
                if not waited and (loose := [token for token in links.values() if token.kind == "word"]):
                    raise Unreadable(loose[0], complaint(" ".join(token.text for token in loose)))  # "now and then"
                return
            if waited:
                continue
            count, earlier, start = len(lines), subjects, cursor.at
            subjects = subjects if self._door_moves() else self._clause(subjects)
            line = lines[count]
            line.delay, self._delay = self._delay, 0.0
            lines[-1].overlapped |= leads
            is_state = line.verb in (manners.MOOD, manners.ROLE) or (not line.actors and line.wording.startswith("is "))
            if during and is_state:
                raise Unreadable(during, complaint(during.text))  # "while he is sad" is a condition
            believes = line.object is None and any(stem in _BELIEFS for stem in stems(line.wording))
            if believes and earlier and subjects != earlier and links.keys() <= {",", "—", "–", "-"}:
                raise Unreadable(timing, complaint(line.wording))  # "She leaves, he thinks."
            self._scopes.add(count, joined=subjects == earlier and links.keys() in ({"and"}, {","}, set()))
            while self._trailing_condition(start):
                self._people.mention(subjects, [])
            if cursor.skip(*FULL_STOPS) or cursor.peek().kind == "end" or self._new_sentence():
                return
            if not self._at(*JOINERS, *OVERLAPS, "otherwise"):
                raise self._puzzled()

    def _leading_condition(self, links: Set[str]) -> bool:
        cursor, token = self._cursor, self._cursor.peek()
        if token.word not in _CONDITIONAL:
            return False
        if links & {*OVERLAPS, "before", "first"}:
            raise Unreadable(token, complaint(f"{cursor.tokens[cursor.at - 1].text} {token.text}"))  # "as if"
        if cursor.skip("otherwise"):
            self._scopes.otherwise(token)
            return True
        delay, self._delay = self._delay, 0.0
        self._scopes.lead(token, self._condition(delay, trailing=False), is_nested="then" in links)
        if cursor.peek().word in FULL_STOPS or cursor.peek().kind == "end":
            raise Unreadable(token, f'"{token.text}" needs a condition, a comma, and then what happens')
        has_ended = self._at(",", "then", "—", "–", "-", "the door") or cursor.tokens[cursor.at - 1].kind == "quote"
        if not (has_ended or self._begins_clause() or is_capitalised(cursor.peek())):
            raise self._unclear(cursor.peek())
        return True

    def _trailing_condition(self, start: int) -> bool:
        cursor = self._cursor
        comma = int(cursor.peek().word == ",")
        token = cursor.peek(comma)
        if token.word == "otherwise" and (
            cursor.peek(comma + 1).word in FULL_STOPS or cursor.peek(comma + 1).opens_line
        ):
            cursor.accept(comma + 1)
            self._scopes.trailing_otherwise(token)
            return False
        if token.word not in CONJUNCTIONS or self._new_sentence():
            return False
        if cursor.tokens[cursor.at - 1].word == "even":
            raise Unreadable(token, complaint(f"even {token.text}"))
        if is_report(cursor.tokens[start : cursor.at]):
            raise Unreadable(token, f'"{token.text}" may be part of what is said or seen here; put the condition first')
        cursor.at += comma
        condition = self._condition(self._scopes.take_delay() if token.word != "until" else 0.0, trailing=True)
        if comma and cursor.peek().word == "," and cursor.peek(1).word not in ("then", "and", "but", "otherwise"):
            raise Unreadable(token, f'I cannot tell which action "{token.text}" governs; begin a new sentence')
        self._scopes.trail(token, condition)
        return True

    def _condition(self, delay: float, trailing: bool) -> ScriptCondition:
        cursor, start, token = self._cursor, self._cursor.at, self._cursor.peek()
        word = cursor.accept().replace("unless", "if")
        options = self._facts(trailing)
        text = " ".join(f'"{t.text}"' if t.kind == "quote" else t.text for t in cursor.tokens[start : cursor.at])
        return ScriptCondition(f"{self._file}:{token.line}", word, text, options, delay)

    def _connectives(self) -> list[Token]:
        """Take "and then", "meanwhile", "suddenly" and their like."""
        cursor, start = self._cursor, self._cursor.at
        while True:
            if cursor.peek().word in ("as", "so") and cursor.peek(1).word in ("soon", "long", "often", "that"):
                raise Unreadable(cursor.peek(), complaint(cursor.accept(2)))
            if cursor.skip(*JOINERS, *english.OPENERS, *OVERLAPS, *ANEW):
                continue
            if not cursor.at_adverb() or self._is_a_name():
                return cursor.tokens[start : cursor.at]
            cursor.take()

    def _time_passes(self) -> bool:
        """Read "(after) 3 seconds", "a moment later", "five seconds pass" or "Pause"."""
        cursor, start = self._cursor, self._cursor.at
        span = Line("", (), VERBS["wait"], "")
        after = cursor.skip("after")
        told = is_capitalised(cursor.peek()) and cursor.skip(
            "wait", "pause", "a pause", "silence", "beat", "time passes"
        )
        measured = self._measure(span) and span.seconds is not None
        passed = measured and cursor.skip("later", "passes", "pass", "go by", "goes by")
        if passed or (measured and after) or (told and (measured or self._at(*FULL_STOPS) or cursor.peek().opens_line)):
            self._delay += 2.0 if span.seconds is None else span.seconds
            return True
        cursor.at = start
        if after:
            raise Unreadable(cursor.peek(), complaint(cursor.peek().text))
        return False

    def _door_moves(self) -> bool:
        """Read "the door opens": the one thing that a set does by itself."""
        cursor, start, first = self._cursor, self._cursor.at, self._cursor.peek()
        ahead = next((n for n in (1, 2) if first.word == "the" and cursor.peek(n).word in ("door", "gate")), None)
        if ahead is None:
            return False
        door = Phrase(f"the {cursor.peek(ahead).word}", noun=cursor.peek(ahead).word)
        cursor.at += ahead + 1
        self._phrases.latest = door
        line = Line(f"{self._file}:{first.line}", (), handling.SWING, "", object=door)
        self._adverbs(line)
        line.wording = cursor.skip(*handling.SWINGS)
        if not line.wording:
            raise Unreadable(first, f'{door.text} only "opens" or "closes" by itself')
        line.name = handling.SWINGS[line.wording]
        while self._adverbs(line) or (cursor.skip("behind") and self._phrases.read()):
            pass
        line.sentence, self._phrases.has_things = cursor.since(start), True
        self._script.lines.append(line)
        return True

    def _clause(self, earlier: tuple[str, ...]) -> tuple[str, ...]:
        cursor, phrases, first = self._cursor, self._phrases, self._cursor.peek()
        start = cursor.at
        said = cursor.take().text.rstrip(",") if first.kind == "quote" else None  # "Hello," says Betty.
        cursor.skip(",")
        inverted = self._lexicon.match(cursor) if said is not None and not is_capitalised(cursor.peek()) else None
        carries_on = earlier and said is None and not is_capitalised(cursor.peek()) and self._verb_follows()
        subjects = earlier if carries_on else self._subjects(earlier)
        phrases.subjects, phrases.mentioned = subjects, []
        line = Line(f"{self._file}:{first.line}", subjects, VERBS["say"], "says", name="say", text=said)
        if inverted:
            line.verb, line.wording = inverted[0].verb, inverted[1]
        elif cursor.skip(":"):  # Betty: Hello.
            line.text = self._rest_of_line()
        else:
            self._predicate(line)
        self._complements(line)
        if line.verb.object == "required" and line.object is None and line.aspect != "stop":
            raise Unreadable(first, f'"{line.wording}" needs something or someone after it')
        if line.name == "say" and line.text is None and line.aspect != "stop":
            raise Unreadable(first, f'"{line.wording}" needs the words, between two quotation marks')
        line.sentence = " ".join(token.text for token in cursor.tokens[start : cursor.at] if token.kind != "mark")
        for each in (line, *self._further_objects(line)):
            self._script.lines += _repeated(each)
        while line.verb is manners.MOOD and (word := cursor.skip(*(f"and {mood}" for mood in self._lexicon.moods))):
            state = word.removeprefix("and ")  # is happy and proud
            also = dataclasses.replace(line, name=self._lexicon.moods[state], state=state, manner=frozenset({"also"}))
            self._complements(also)
            self._script.lines.append(also)
        self._people.mention(subjects, phrases.mentioned)
        return subjects

    def _subjects(self, earlier: tuple[str, ...]) -> tuple[str, ...]:
        cursor, people, token = self._cursor, self._people, self._cursor.peek()
        cursor.skip("both")
        if word := cursor.skip("everyone else", "everybody else", "the others", *EVERYONE, "they"):
            apart = self._script.lines[-1].actors if self._script.lines and word.endswith(("else", "others")) else ()
            if not (group := people.they() if word == "they" else tuple(n for n in people.genders if n not in apart)):
                raise Unreadable(token, f'no one has been mentioned for "{token.text}" to mean')
            return group
        familiar = people.lookup(token.text) or english.gender_of(token.word)
        names, link = [self._subject(earlier)], ""
        while word := cursor.skip(", and", "and", "&", *([","] if is_capitalised(cursor.peek(1)) else [])):
            names, link = [*names, self._subject(())], word
        if link == "," and not familiar:  # a list of people ends with "and"
            raise Unreadable(token, complaint(token.text))
        return tuple(dict.fromkeys(names))

    def _subject(self, earlier: tuple[str, ...]) -> str:
        cursor, people, token = self._cursor, self._people, self._cursor.peek()
        if word := cursor.skip("he", "she"):
            if (name := people.pronoun("male" if word == "he" else "female")) is None:
                raise Unreadable(token, f'no one has been mentioned for "{token.text}" to mean')
            return name
        if cursor.skip("the", "a", "an", "his", "her"):
            titles = {*people.titles, *ROLES, *english.PERSONS}
            ahead = next((n for n in range(3) if cursor.peek(n).word in titles), None)
            if ahead is None:
                noun = f"{cursor.peek().text:.40}"
                advice = f'if it should be, first write "Sam is the {noun}."'
                raise Unreadable(token, f'a sentence begins with a person, and "{noun}" is not one; {advice}')
            cursor.at += ahead
            self._phrases.subjects = ()
            return self._phrases.titled(cursor.take().word, new=token.word in ("a", "an"))
        if name := self._phrases.name():
            if name.endswith("'s") and cursor.peek().word in people.titles:  # Betty's husband
                return people.titles[cursor.take().word]
            if name.endswith("'s"):
                raise Unreadable(
                    token, f'a sentence begins with a person, and "{name:.60} {cursor.peek().text:.40}" is not one'
                )
            if len(name) > 60:
                raise Unreadable(token, f'"{name:.60}..." is too long for a name')
            if not self._is_all_name(name):
                raise Unreadable(token, complaint(token.text))
            return people.named(name)
        if not earlier and token.kind == "word" and english.gender_of(token.word) and self._verb_follows(1):
            return people.named(cursor.take().text.capitalize())
        if earlier and token.kind == "word":
            raise self._unknown_verb()
        raise Unreadable(token, f'a sentence begins with a name, "he", "she" or "they", not with "{token.text:.40}"')

    def _is_all_name(self, name: str) -> bool:
        """Not so with "Perchance Tom": any word has a capital at the start of a sentence."""
        first, _, rest = name.casefold().partition(" ")
        if self._people.lookup(name) or english.gender_of(first) or first in (*english.EPITHETS, *english.PERSONS):
            return True
        return first not in NO_NAMES and (first in ROLES or not (self._people.lookup(rest) or english.gender_of(rest)))

    def _predicate(self, line: Line) -> None:
        cursor = self._cursor
        self._adverbs(line)
        start = cursor.at
        line.aspect = self._aspect()
        if self._state(line, start):
            return
        lead = cursor.since(start).casefold()
        self._adverbs(line)
        if (found := self._lexicon.match(cursor)) is None:
            raise self._unknown_verb()
        line.verb, line.name, line.wording = found[0].verb, found[0].name or found[0].words[0], f"{lead} {found[1]}"
        line.wording = line.wording.strip()
        line.state = line.name if line.verb is manners.MOOD else ""

    def _aspect(self) -> Aspect:
        cursor, forms = self._cursor, set(stems(self._cursor.peek().word))
        following = cursor.peek(1).word
        infinitive = following == "to" and not forms & english.STOPS
        gerund = following.endswith("ing") and following not in self._lexicon.moods
        if not (forms & (english.STARTS | english.STOPS) and (gerund or infinitive)) and not ("be" in forms and gerund):
            return ""
        cursor.at += 2 if infinitive else 1
        return "stop" if forms & english.STOPS else "start"

    def _state(self, line: Line, start: int) -> bool:
        """Read "is happy" or "being a friend", if that comes next."""
        cursor, before = self._cursor, self._cursor.at
        if not (copula := next((stem for stem in stems(cursor.peek().word) if stem in COPULAS), None)):
            return False
        cursor.take()
        negated = cursor.skip("no longer", "not")
        wording = cursor.since(start).casefold()
        degrees = set()
        while word := cursor.skip(*english.DEGREES, "now", "so", "still") or self._take_adverb():
            degrees.add(word)
        if mood := cursor.skip(*self._lexicon.moods):
            line.verb, line.name, line.state = manners.MOOD, self._lexicon.moods[mood], mood
        elif copula not in ("be", "become", "play") or not self._role(line, copula):
            if copula in ("be", "feel", "become", "seem") and not self._at("seated"):
                word, moods = cursor.peek().text, self._lexicon.moods
                raise Unreadable(cursor.peek(), f'"{word:.40}" is no mood or role that I know{suggest(word, moods)}')
            cursor.at = before
            return False
        line.wording, line.manner = wording, line.manner | degrees
        line.aspect = "stop" if negated else line.aspect
        return True

    def _role(self, line: Line, copula: str) -> bool:
        cursor, people, first = self._cursor, self._people, self._cursor.peek()
        article, of = cursor.skip("a", "an", "the"), None
        if not article and first.word in ("his", "her"):
            of = people.pronoun("male" if cursor.take().word == "his" else "female", line.actors)
        elif not article and is_capitalised(first) and (name := self._phrases.name()):
            of = people.named(name.removesuffix("'s").removesuffix("'"))
        words = []
        ends = (*PREPOSITIONS, *JOINERS, *_CONDITIONAL)
        while cursor.peek().kind == "word" and not (self._at(*ends) or self._new_sentence()):
            words.append(cursor.take().word)
        known = next((stem for word in reversed(words) for stem in stems(word) if stem in ROLES), None)
        if known is None and not (words and (article or of) and copula != "play"):
            cursor.at -= len(words)
            return False
        if known is not None and known not in stems(words[-1]) and english.gender_of(known) is None:
            raise Unreadable(first, complaint(words[-1]))
        line.verb, line.name, line.object = manners.ROLE, known or words[-1], Phrase(of, of) if of else None
        if known is None:
            advice = suggest(line.name, ROLES)
            self._script.warnings.append(
                f'{line.where}: no role is called "{line.name}", so it is only a title{advice}'
            )
        people.titles[line.name] = line.actors[0]
        if gender := english.gender_of(line.name):
            for actor in line.actors:
                people.declare(actor, gender)
        return True


def _repeated(line: Line) -> list[Line]:
    """A line for each time, unless its verb counts for itself."""
    if line.verb is manners.GESTURE or line.verb.perform is travel.jump:
        return [line]
    return [dataclasses.replace(line, times=1) for _ in range(line.times)]
