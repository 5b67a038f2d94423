"""Reads what follows a verb: its objects, its words, how long and how."""

import dataclasses

from altiverse.actors.scripts.lines import Line, Phrase
from altiverse.actors.scripts.reading import english
from altiverse.actors.scripts.reading.conjunctions import CONJUNCTIONS
from altiverse.actors.scripts.reading.english import FULL_STOPS, JOINERS, PREPOSITIONS, stems
from altiverse.actors.scripts.reading.lexicon import Lexicon
from altiverse.actors.scripts.reading.lookahead import Lookahead
from altiverse.actors.scripts.reading.people import People
from altiverse.actors.scripts.reading.phrases import PhraseReader, Unreadable, is_capitalised
from altiverse.actors.scripts.reading.qualifiers import MANNER_NOUNS, THINGS, complaint, is_plain
from altiverse.actors.scripts.reading.tokens import Cursor, Token
from altiverse.actors.scripts.verbs import handling, manners, travel

LONGEST_WAIT = 3600.0  # seconds
_MOST_TIMES = 20
ANEW = ("once more", "once again")
_ADVERBIALS = ("both", "all", "a little", "a bit", "any more", "out loud", "at once", "at last", *ANEW)
_POSTURES = (travel.sit, travel.stand, travel.take_stance, travel.jump)
# After these, "to" gives a purpose that is then carried out. After "refuses" or "is afraid" it does not.
_PREPARATIONS = (
    *(travel.go, travel.enter, travel.leave, travel.turn, travel.stop, *_POSTURES),
    *(handling.pick_up, handling.put_down, handling.open_or_close),
)


class Complements(Lookahead):
    def __init__(self, cursor: Cursor, lexicon: Lexicon, people: People) -> None:
        super().__init__(cursor, lexicon, people)
        self._phrases = PhraseReader(cursor, people, self._new_sentence)

    def _complements(self, line: Line) -> None:
        cursor, verb = self._cursor, line.verb
        while not self._new_sentence():
            if verb.speech and line.text is None and self._speech(line):
                continue
            if self._measure(line) or self._adverbs(line):
                continue
            start = cursor.at
            if cursor.skip("to") and not is_capitalised(cursor.peek()) and self._purpose_follows():
                if not _prepares(line):
                    raise Unreadable(cursor.tokens[start], complaint(f"{line.wording} {line.state}".strip() + " to"))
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
            bare = not self._at(*english.DETERMINERS, *english.POSSESSIVES)
            phrase = self._phrases.read(verb.second if line.object is None else ())
            chases = phrase and phrase.person and verb.perform is travel.go and line.object is None
            if (relation == "after" and not chases) or (relation and phrase is None and self._at_number()):
                self._measure(line)  # "in 3 seconds"
                raise Unreadable(cursor.tokens[start], complaint(cursor.since(start)))
            if phrase is not None:
                if relation == "between" and cursor.skip("and"):
                    line.second, line.second_relation = self._phrases.read(), "and"
                self._place(line, relation, phrase, cursor.tokens[start], bare and not phrase.owner)
                continue
            cursor.at = start
            if cursor.peek().word not in (*english.PARTICLES, "in", "on", "outside", "here", "behind"):
                return
            line.manner |= {cursor.take().word}

    def _at_number(self) -> bool:
        return self._cursor.peek().kind == "number" or self._at("a while")

    def _place(self, line: Line, relation: str, phrase: Phrase, first: Token, bare: bool) -> None:
        """An object is looked for on the set, and missed if it is no thing. Any other phrase must be harmless."""
        verb, noun = line.verb, phrase.noun
        intransitive = verb in (manners.GESTURE, manners.EXPRESSION) or verb.perform in _POSTURES
        if noun in english.INTANGIBLES:
            harmless = relation != "in" or noun in ("air", "crowd", "distance")
        elif noun and bare and relation in ("in", "with"):
            harmless = noun in MANNER_NOUNS or noun in THINGS
        elif noun and bare and not relation and intransitive and noun not in THINGS:
            harmless = False
        elif verb.speech and (relation == "about" or noun == "song"):
            return  # what they talk about need not be on the set
        elif noun and bare and noun.endswith("ing") and not set(stems(noun)).isdisjoint(self._lexicon.forms):
            raise Unreadable(first, complaint(f"{line.wording} {relation} {noun}".replace("  ", " ")))  # avoids sitting
        elif not self._attach(line, relation, phrase, first):
            harmless = noun in THINGS if noun else relation not in ("on", "at", "in") or not phrase.person
        elif verb.makes and phrase is line.object:
            harmless = is_plain([*phrase.adjectives, noun or ""])
        else:
            return
        if not harmless:
            raise Unreadable(first, complaint(f"{first.text} {phrase.text}" if relation else phrase.text))
        while phrase.places:
            how, phrase = phrase.places[-1]
            if phrase.noun and phrase.noun not in THINGS:
                raise Unreadable(first, complaint(f"{how} {phrase.text}"))

    def _attach(self, line: Line, relation: str, phrase: Phrase, first: Token) -> bool:
        """Whether the line has room for the phrase."""
        verb = line.verb
        if verb.object == "none":
            raise Unreadable(first, f'"{line.wording}" takes nothing such as "{phrase.text:.40}"')
        if relation in verb.second and line.second is None:
            line.second, line.second_relation = phrase, relation
        elif line.object is None:
            line.object, line.relation = phrase, relation
        elif not relation and "to" in verb.second and line.second is None:  # gives Betty the cup
            line.object, line.second, line.second_relation = phrase, line.object, "to"
        elif relation == "to" and line.relation in ("from", "through", "away from"):
            line.object, line.relation = phrase, relation
        elif not relation:
            raise Unreadable(first, f'I cannot place "{phrase.text:.40}" after "{line.wording}"')
        else:
            return False
        return True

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
        elif (
            line.name == "say"
            and cursor.peek().text.islower()
            and not self._at("to", "and", *CONJUNCTIONS)
            and not self._quote_follows()
        ):
            start = cursor.at
            if self._at("that", "he", "she", "they"):
                raise Unreadable(cursor.peek(), f'"{line.wording}" needs the words, between two quotation marks')
            cursor.accept()  # says no
            while cursor.peek().kind == "word" and not (
                self._at("to", "and", "otherwise", *CONJUNCTIONS) or self._new_sentence()
            ):
                cursor.take()
            line.text = cursor.since(start)[:1].upper() + cursor.since(start)[1:]
        return line.text is not None

    def _measure(self, line: Line) -> bool:
        """Read "for 3 seconds", "three times" or "two steps"."""
        cursor, start = self._cursor, self._cursor.at
        if not cursor.skip("for") and cursor.peek().word == "a" and (line.times > 1 or "once" in line.manner):
            return False  # "twice a minute" is no length of time
        cursor.skip("about", "another")
        number = english.NUMBERS.get(cursor.skip(*english.NUMBERS))
        if number is None and cursor.peek().kind == "number":
            number = float(cursor.take().text.replace(",", "."))
        cursor.skip("more", "little", "long")
        unit = next((english.UNITS[stem] for stem in stems(cursor.peek().word) if stem in english.UNITS), None)
        length = next((english.LENGTHS[stem] for stem in stems(cursor.peek().word) if stem in english.LENGTHS), None)
        if number is not None and cursor.skip("times"):
            if not 1 <= number <= _MOST_TIMES:
                raise Unreadable(cursor.tokens[start], f'"{cursor.since(start):.40}" must be from 1 to {_MOST_TIMES}')
            line.times = round(number)
        elif number is not None and length is not None:
            line.metres = min(number * length, 1000.0)
            cursor.take()
        elif number is not None and (unit is not None or cursor.tokens[cursor.at - 1].kind == "number"):
            line.seconds = number * (unit or 1.0)
            cursor.accept(unit is not None)
            if line.seconds > LONGEST_WAIT:
                raise Unreadable(cursor.tokens[start], "nothing in a script may last longer than an hour")
        else:
            cursor.at = start
        return cursor.at > start

    def _adverbs(self, line: Line) -> bool:
        start = self._cursor.at
        while word := self._cursor.skip(*_ADVERBIALS) or self._take_once() or self._take_adverb():
            line.manner |= {word}
            line.times = 2 if word == "twice" else line.times
        return self._cursor.at > start

    def _take_once(self) -> str:
        """As in "bows once", but not "once bowed" or "once she has left"."""
        after = self._cursor.peek(1)
        ends = after.opens_line or after.word in (*FULL_STOPS, *JOINERS, *PREPOSITIONS, *CONJUNCTIONS)
        return self._cursor.skip("once") if ends else ""

    def _rest_of_line(self) -> str:
        cursor, text = self._cursor, ""
        while cursor.peek().kind != "end" and not (text and cursor.peek().opens_line):
            token = cursor.take()
            text += token.text if token.kind == "mark" or not text else f" {token.text}"
        return text


def _prepares(line: Line) -> bool:
    has_someone_do_it = line.object is not None and line.object.person is not None and not line.relation
    only_foretells = line.object is None and (line.name in ("appear", "get") or line.wording.endswith("going"))
    return line.verb.perform in _PREPARATIONS and not (has_someone_do_it or only_foretells)
