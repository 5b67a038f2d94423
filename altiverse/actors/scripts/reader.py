"""Reads sentences into lines: who, does what, to what, and how."""

import dataclasses
import os
from pathlib import Path

from altiverse.actors.roles import ROLES
from altiverse.actors.scripts import english, handling, manners
from altiverse.actors.scripts.english import FULL_STOPS, JOINERS, OVERLAPS, PREPOSITIONS, is_adverb, stems
from altiverse.actors.scripts.idioms import plainly
from altiverse.actors.scripts.lexicon import Lexicon
from altiverse.actors.scripts.lines import Aspect, Line, Phrase, Script, ScriptError
from altiverse.actors.scripts.lookahead import COPULAS, EVERYONE, Lookahead
from altiverse.actors.scripts.people import People
from altiverse.actors.scripts.phrases import PhraseReader, Unreadable, is_capitalised
from altiverse.actors.scripts.tokens import Cursor, read_text, tokenise
from altiverse.actors.scripts.vocabulary import VERBS
from altiverse.errors import suggest
from altiverse.library.library import Library

LONGEST_WAIT = 3600.0  # seconds
_MOST_ERRORS = 10


def load_script(path: str | os.PathLike[str], library: Library | None = None) -> Script:
    """Read a file. `library`, such as a world's, gives the gestures and moods that it may name."""
    return read_script(read_text(Path(path)), os.fspath(path), library)


def read_script(text: str, name: str = "<script>", library: Library | None = None) -> Script:
    return _Reader(text, name, Lexicon(library or Library())).read()


class _Reader(Lookahead):
    def __init__(self, text: str, name: str, lexicon: Lexicon) -> None:
        super().__init__(Cursor(plainly(tokenise(text))), lexicon, People())
        self._file = name
        self._phrases = PhraseReader(self._cursor, self._people, self._new_sentence)
        self._script = Script(cast=self._people.genders)
        self._delay = 0.0  # seconds that are to pass before the next line

    def read(self) -> Script:
        cursor = self._cursor
        errors: list[str] = []
        while cursor.peek().kind != "end" and len(errors) < _MOST_ERRORS:
            start = cursor.at
            try:
                if not cursor.skip(*FULL_STOPS):
                    self._sentence()
            except Unreadable as error:
                errors.append(f"{self._file}:{error.token.line}: {error}")
                cursor.at = max(cursor.at, start + 1)
                while not cursor.peek().opens_line and not cursor.skip(*FULL_STOPS):
                    cursor.take()
                while cursor.peek().text.islower() or cursor.peek().word in FULL_STOPS:
                    cursor.take()  # the rest of a sentence that runs on
        if errors:
            raise ScriptError("\n".join([*errors, f"The verbs I know: {self._lexicon.known}"]))
        if not self._script.lines:
            raise ScriptError(f'{self._file}:1: the script is empty; a sentence looks like "Betty waves."')
        return self._script

    def _sentence(self) -> None:
        cursor, lines = self._cursor, self._script.lines
        subjects: tuple[str, ...] = ()
        opens_with_overlap = cursor.peek().word in ("while", "whilst", "as") and cursor.peek(1).word != "soon"
        while True:
            if self._connectives() and lines and (subjects or not opens_with_overlap):
                lines[-1].overlapped = True
            waited = self._time_passes()
            if (subjects or waited) and (cursor.skip(*FULL_STOPS) or cursor.peek().kind == "end"):
                return
            if waited:
                continue
            count, first = len(lines), not subjects
            subjects = subjects if self._door_moves() else self._clause(subjects)
            lines[count].delay, self._delay = self._delay, 0.0
            if first and opens_with_overlap:
                lines[-1].overlapped = True
            if cursor.skip(*FULL_STOPS) or cursor.peek().kind == "end" or self._new_sentence():
                return
            if not self._at(*JOINERS, *OVERLAPS, "when"):
                raise self._puzzled()

    def _connectives(self) -> bool:
        """Pass over "and then", "suddenly" and their like. Returns whether they say "at the same time"."""
        cursor, overlaps = self._cursor, False
        while True:
            if cursor.skip(*JOINERS, *english.OPENERS):
                continue
            if cursor.skip(*OVERLAPS):
                overlaps = True
            elif is_adverb(cursor.peek().word) and not self._is_a_name():
                cursor.take()
            else:
                return overlaps

    def _time_passes(self) -> bool:
        """Read "(after) 3 seconds", "a moment later", "five seconds pass" or "Pause"."""
        cursor, start = self._cursor, self._cursor.at
        span = Line("", (), VERBS["wait"], "")
        after = start > 0 and cursor.tokens[start - 1].word == "after"
        told = is_capitalised(cursor.peek()) and cursor.skip(
            "wait", "pause", "a pause", "silence", "beat", "time passes"
        )
        measured = self._measure(span) and span.seconds is not None
        passed = measured and cursor.skip("later", "passes", "pass", "go by", "goes by")
        if passed or (measured and after) or (told and (measured or self._at(*FULL_STOPS) or cursor.peek().opens_line)):
            self._delay += 2.0 if span.seconds is None else span.seconds
            return True
        cursor.at = start
        return False

    def _door_moves(self) -> bool:
        """Read "the door opens": the one thing that a set does by itself."""
        cursor, start, first = self._cursor, self._cursor.at, self._cursor.peek()
        ahead = next((n for n in (1, 2) if first.word == "the" and cursor.peek(n).word in ("door", "gate")), None)
        if ahead is None:
            return False
        door = Phrase(f"the {cursor.peek(ahead).word}", noun=cursor.peek(ahead).word)
        cursor.at += ahead + 1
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
        self._script.lines += [line, *self._further_objects(line)]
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
        names = [self._subject(earlier)]
        while cursor.skip(", and", "and", "&") or (is_capitalised(cursor.peek(1)) and cursor.skip(",")):
            names.append(self._subject(()))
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
            return people.named(name)
        if token.word in ("if", "unless"):
            raise Unreadable(token, f'a script has no "{token.word}": every line is performed')
        if not earlier and token.kind == "word" and english.gender_of(token.word) and self._verb_follows(1):
            return people.named(cursor.take().text.capitalize())
        if earlier and token.kind == "word":
            raise self._unknown_verb()
        raise Unreadable(token, f'a sentence begins with a name, "he", "she" or "they", not with "{token.text:.40}"')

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
        while cursor.peek().kind == "word" and not (self._at(*PREPOSITIONS, *JOINERS) or self._new_sentence()):
            words.append(cursor.take().word)
        known = next((stem for word in reversed(words) for stem in stems(word) if stem in ROLES), None)
        if known is None and not (words and (article or of) and copula != "play"):
            cursor.at -= len(words)
            return False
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

    def _complements(self, line: Line) -> None:
        cursor, verb = self._cursor, line.verb
        while not self._new_sentence():
            if verb.speech and line.text is None and self._speech(line):
                continue
            if self._measure(line) or self._adverbs(line):
                continue
            start = cursor.at
            if cursor.skip("to") and not is_capitalised(cursor.peek()) and self._purpose_follows():
                cursor.tokens[start] = cursor.tokens[start]._replace(text="and")  # goes to the bar to order a drink
                cursor.at = start
                return
            cursor.at = start
            if way := cursor.skip(
                *(f"to {whose} {way}" for whose in ("the", "his", "her") for way in ("left", "right"))
            ):
                if cursor.peek().kind != "word" or self._at(*JOINERS) or cursor.peek().opens_line:
                    line.manner |= {way.split()[-1]}
                    continue
                cursor.at = start
            relation = PREPOSITIONS.get(cursor.skip(*PREPOSITIONS), "")
            bare = relation in ("in", "with") and not self._at(*english.DETERMINERS, *english.POSSESSIVES)
            if (phrase := self._phrases.read(verb.second if line.object is None else ())) is not None:
                if relation == "between" and cursor.skip("and"):
                    line.second, line.second_relation = self._phrases.read(), "and"
                if not (phrase.noun in english.INTANGIBLES or (bare and phrase.noun and not phrase.owner)):
                    self._attach(line, relation, phrase, start)  # but not "a joke", or "with relief"
                continue
            cursor.at = start
            if cursor.peek().word not in (*english.PARTICLES, "in", "on", "outside", "here", "behind"):
                return
            line.manner |= {cursor.take().word}

    def _attach(self, line: Line, relation: str, phrase: Phrase, start: int) -> None:
        verb = line.verb
        if verb.object == "none":
            raise Unreadable(self._cursor.tokens[start], f'"{line.wording}" takes nothing such as "{phrase.text:.40}"')
        if relation in verb.second and line.second is None:
            line.second, line.second_relation = phrase, relation
        elif verb.speech and (relation == "about" or phrase.noun == "song"):
            return  # what they talk about need not be on the set
        elif line.object is None:
            line.object, line.relation = phrase, relation
        elif not relation and "to" in verb.second and line.second is None:  # gives Betty the cup
            line.object, line.second, line.second_relation = phrase, line.object, "to"
        elif relation == "to" and line.relation in ("from", "through", "away from"):
            line.object, line.relation = phrase, relation
        elif not relation:
            raise Unreadable(self._cursor.tokens[start], f'I cannot place "{phrase.text:.40}" in this sentence')

    def _further_objects(self, line: Line) -> list[Line]:
        """One more line for each: "waves at Betty and Carl"."""
        cursor, lines = self._cursor, []
        while line.object is not None and line.text is None:
            start = cursor.at
            listed = cursor.skip(", and", "and", ",") and not (self._begins_clause() or self._at(*JOINERS))
            named = is_capitalised(cursor.peek()) or self._at(*english.DETERMINERS, "his", "her", "him")
            if not (listed and named and (phrase := self._phrases.read())):
                cursor.at = start
                break
            lines.append(dataclasses.replace(line, **{"second" if line.second else "object": phrase}))  # type: ignore[arg-type]
        return lines

    def _speech(self, line: Line) -> bool:
        cursor = self._cursor
        if cursor.peek(1).kind == "quote":
            cursor.skip(",", ":")
        if cursor.peek().kind == "quote":
            line.text = cursor.take().text.rstrip(",")
        elif cursor.skip(":"):
            line.text = self._rest_of_line()
        elif line.name == "say" and cursor.peek().text.islower() and not self._at("to") and not self._quote_follows():
            start = cursor.at
            while cursor.peek().kind == "word" and not (self._at("to", "and") or self._new_sentence()):
                cursor.take()
            line.text = cursor.since(start)[:1].upper() + cursor.since(start)[1:]
        return line.text is not None

    def _measure(self, line: Line) -> bool:
        """Read "for 3 seconds", "three times" or "two steps"."""
        cursor, start = self._cursor, self._cursor.at
        cursor.skip("for")
        cursor.skip("about", "another")
        number = english.NUMBERS.get(cursor.skip(*english.NUMBERS))
        if number is None and cursor.peek().kind == "number":
            number = float(cursor.take().text.replace(",", "."))
        cursor.skip("more", "little", "long")
        unit = next((english.UNITS[stem] for stem in stems(cursor.peek().word) if stem in english.UNITS), None)
        length = next((english.LENGTHS[stem] for stem in stems(cursor.peek().word) if stem in english.LENGTHS), None)
        if number is not None and cursor.skip("times"):
            line.times = round(min(number, 20))
        elif number is not None and length is not None:
            line.metres = min(number * length, 1000.0)
            cursor.take()
        elif number is not None and (unit is not None or cursor.tokens[cursor.at - 1].kind == "number"):
            line.seconds = number * (unit or 1.0)
            if line.seconds > LONGEST_WAIT:
                raise Unreadable(cursor.tokens[start], "nothing in a script may last longer than an hour")
            cursor.at += unit is not None
        else:
            cursor.at = start
        return cursor.at > start

    def _adverbs(self, line: Line) -> bool:
        start = self._cursor.at
        while word := self._cursor.skip("both", "all", "a little", "a bit", "any more") or self._take_adverb():
            line.manner |= {word}
            line.times = 2 if word == "twice" else line.times
        return self._cursor.at > start

    def _rest_of_line(self) -> str:
        cursor, text = self._cursor, ""
        while cursor.peek().kind != "end" and not (text and cursor.peek().opens_line):
            token = cursor.take()
            text += token.text if token.kind == "mark" or not text else f" {token.text}"
        return text
