"""Reads the clause after "if", "when" or "until" into facts that can be looked for. Nothing in it is performed."""

import dataclasses
from abc import ABC, abstractmethod

from altiverse.actors.roles import ROLES
from altiverse.actors.scripts.conditions.deeds import deed_of
from altiverse.actors.scripts.lines import Aspect, Fact, Line, Phrase
from altiverse.actors.scripts.reading import english
from altiverse.actors.scripts.reading.complements import Complements
from altiverse.actors.scripts.reading.conjunctions import CONJUNCTIONS
from altiverse.actors.scripts.reading.english import FULL_STOPS, PREPOSITIONS, SPATIAL, stems
from altiverse.actors.scripts.reading.phrases import Unreadable, is_capitalised
from altiverse.actors.scripts.reading.qualifiers import THINGS
from altiverse.actors.scripts.reading.tokens import Token
from altiverse.actors.scripts.verbs import handling, manners, travel
from altiverse.errors import suggest
from altiverse.library.schema.noticing import plain_words

_MOST_FACTS = 16
_FILLERS = (
    "still",
    "already",
    "now",
    "also",
    "both",
    "all",
    "just",
    "finally",
    "again",
    "yet",
    "too",
    "any more",
    "anymore",
)
_ANYONE = ("someone", "somebody", "anyone", "anybody", "nobody", "no one", "no-one")
_ANYTHING = ("anything", "something", "nothing")
_LINKING = {"be", "feel", "become", "get", "grow", "look", "seem", "turn"}
_CONTRACTIONS = {"isn't": "is", "aren't": "are", "wasn't": "was", "hasn't": "has", "haven't": "have"}
_STRONG = {"very": 0.9, "extremely": 0.9, "terribly": 0.9, "deeply": 0.9, "madly": 0.9}
_PLAIN_STATES = {
    **dict.fromkeys(("here", "there", "present", "back", "in the room", "in the lounge"), Fact("inside")),
    **dict.fromkeys(("outside", "gone", "absent"), Fact("inside", negated=True)),
    **dict.fromkeys(("silent", "quiet"), Fact("speaking", negated=True)),
    **dict.fromkeys(("empty-handed", "empty handed"), Fact("holding", negated=True)),
    "alone": Fact("alone"),
    "in a good mood": Fact("mood", name="happy"),
}
_ARRIVALS = {"reach", "get", "arrive", "come", "approach"}
_HOLDS = {"hold": "holding", "carry": "holding", "wear": "wearing"}


class ConditionReader(Complements, ABC):
    @abstractmethod
    def _subject(self, earlier: tuple[str, ...]) -> str: ...

    @abstractmethod
    def _aspect(self) -> Aspect: ...

    def _facts(self, trailing: bool) -> tuple[tuple[Fact, ...], ...]:
        """Alternatives, each of facts that must hold together."""
        cursor, first = self._cursor, self._cursor.peek()
        if not trailing:
            self._meet_the_subject()
        options = [[self._fact(None)]]
        while self._goes_on(trailing):
            if cursor.accept() in ("or", "nor"):
                options.append([self._fact(options[-1][-1], "or")])
                if options[-1][0].negated and options[-1][0].is_elliptical:  # "is not sad or angry" is neither
                    options[-2:] = [options[-2] + options[-1]]
            else:
                options[-1].append(self._fact(options[-1][-1]))
            if sum(map(len, options)) > _MOST_FACTS:
                raise Unreadable(first, f"a condition may have at most {_MOST_FACTS} parts")
        return tuple(map(tuple, options))

    def _goes_on(self, trailing: bool) -> bool:
        """Not so in "smiles if she waves and frowns if she leaves"."""
        cursor = self._cursor
        if cursor.peek().word not in ("and", "or", "nor", "but") or cursor.peek(1).word in ("then", *CONJUNCTIONS):
            return False
        for ahead in range(1, 40 if trailing else 0):
            if (word := cursor.peek(ahead).word) in (*CONJUNCTIONS, "otherwise"):
                return False
            if word in (*FULL_STOPS, ",", ";") or cursor.peek(ahead).opens_line:
                break
        return True

    def _meet_the_subject(self) -> None:
        """In "When he is sad, Tom sits", the pronoun comes before its name."""
        words = [self._cursor.peek(ahead).word for ahead in range(20)]
        comma = words.index(",") if "," in words else 0
        if {"he", "she", "him", "her", "his"} & {*words[:comma]} and english.gender_of(
            self._cursor.peek(comma + 1).word
        ):
            name = self._cursor.peek(comma + 1)
            if is_capitalised(name) and self._verb_follows(comma + 2):
                self._people.named(name.text)

    def _fact(self, earlier: Fact | None, link: str = "and") -> Fact:
        cursor = self._cursor
        if earlier and not is_capitalised(cursor.peek()) and (fact := self._elliptical(earlier, link)):
            return dataclasses.replace(fact, is_elliptical=True)
        if earlier and not is_capitalised(cursor.peek()) and self._predicate_follows():
            who = earlier
        elif there := cursor.skip("there is no", "there is", "there's", "there are"):
            return self._there_is(negated=there.endswith("no"))
        elif self._thing_follows():
            return self._about_a_thing()
        else:
            who = self._who()
        self._phrases.subjects, self._phrases.mentioned = who.people, []
        fact = self._what()
        self._fillers()
        self._people.mention(who.people, self._phrases.mentioned)
        return dataclasses.replace(fact, people=who.people, how_many=who.how_many)

    def _elliptical(self, earlier: Fact, link: str) -> Fact | None:
        """The second half of "is sad or angry", "holds the cup or the skull", "says "yes" or "maybe""."""
        cursor = self._cursor
        if earlier.kind == "did" and earlier.words and cursor.peek().kind == "quote":
            return dataclasses.replace(earlier, words=self._words())
        if earlier.object and earlier.object.noun and self._at(*english.DETERMINERS) and not self._clause_follows():
            return dataclasses.replace(earlier, object=self._thing())
        start, negated = cursor.at, bool(cursor.skip("not"))
        if (fact := self._quality()) and earlier.kind != "did":
            negated = (negated or (earlier.negated and link == "or")) != fact.negated
            return dataclasses.replace(fact, people=earlier.people, how_many=earlier.how_many, negated=negated)
        cursor.at = start
        return None

    def _clause_follows(self) -> bool:
        verbs = (self._cursor.peek(n).word for n in (2, 3))
        return self._begins_clause() or any(word in ("is", "isn't", *handling.SWINGS) for word in verbs)

    def _predicate_follows(self) -> bool:
        word = self._cursor.peek().word
        is_known = not {*_HOLDS, *_ARRIVALS, "hear", "mention"}.isdisjoint(stems(word))
        return is_known or word in (*_CONTRACTIONS, "doesn't", "don't", "does") or self._verb_follows()

    def _who(self) -> Fact:
        cursor, token = self._cursor, self._cursor.peek()
        if word := cursor.skip(*_ANYONE):
            others = bool(cursor.skip("else"))
            return Fact("did", how_many="none" if word[0] == "n" else "another" if others else "any")
        if cursor.skip("everyone", "everybody"):
            return Fact("did", how_many="the rest" if cursor.skip("else") else "all")
        if cursor.skip("they"):
            if not (group := self._people.they()):
                raise Unreadable(token, f'no one has been mentioned for "{token.text}" to mean')
            return Fact("did", people=group)
        neither = cursor.skip("neither", "either", "both") == "neither"
        names, links = [self._subject(())], set[str]()
        while link := cursor.skip("and", "nor" if neither else "or"):
            names, links = [*names, self._subject(())], links | {link}
        if len(links) > 1:
            raise Unreadable(token, 'join these people with "and" or with "or", and not with both')
        return Fact("did", people=tuple(names), how_many="none" if neither else "any" if "or" in links else "all")

    def _thing_follows(self) -> bool:
        cursor = self._cursor
        is_described = cursor.peek().word in ("the", "a", "an", "his", "her") and not self._begins_clause()
        titles = (*english.PERSONS, *self._people.titles, *ROLES)
        is_described |= cursor.peek().word.endswith("'s")
        return cursor.peek().word == "it" or (is_described and cursor.peek(1).word not in titles)

    def _there_is(self, negated: bool) -> Fact:
        """As in "there is a cup on the table"."""
        if negated:
            self._cursor.at -= 1
            self._cursor.tokens[self._cursor.at] = self._cursor.peek()._replace(text="a")
        token, thing = self._cursor.peek(), self._thing()
        if len(thing.places) != 1:
            raise self._unclear(token)
        (relation, place), thing = thing.places[0], dataclasses.replace(thing, places=())
        return Fact("place", thing=thing, relation=relation, object=place, negated=negated)

    def _about_a_thing(self) -> Fact:
        """That a door is open, or that a thing is somewhere."""
        cursor, first = self._cursor, self._cursor.peek()
        verbs = ("is", "isn't", *(form.split()[0] for form in handling.SWINGS))
        length = next((n for n in range(1, 5) if cursor.peek(n).word in verbs), 0)
        words = [cursor.take().word for _ in range(length)]
        if not words or (words != ["it"] and len(words) < 2) or (words == ["it"] and not self._phrases.has_things):
            raise self._unclear(first)
        owner = self._people.named(first.text[:-2]) if first.word.endswith("'s") else None
        thing = Phrase(" ".join(words), None, words[-1] if words[1:] else None, tuple(words[1:-1]), owner=owner)
        thing = self._phrases.latest = thing if thing.noun else self._phrases.latest or thing
        self._phrases.has_things = True
        if not self._at("is") and (form := cursor.skip(*sorted(handling.SWINGS, key=len, reverse=True))):
            return Fact("open", thing=thing, name=handling.SWINGS[form], is_change=True)
        negated = cursor.skip("isn't", "is not", "is no longer", "is") not in ("is", "")
        self._fillers()
        if word := cursor.skip("opened", "open", "closed", "shut"):
            return Fact("open", thing=thing, name="open" if word[0] == "o" else "close", negated=negated)
        if (place := self._whereabouts()) is None:
            raise self._unclear(cursor.peek())
        return dataclasses.replace(place, thing=thing, negated=negated != place.negated)

    def _what(self) -> Fact:
        cursor = self._cursor
        self._fillers()
        negated = bool(cursor.skip("does not", "doesn't", "do not", "don't", "did not", "didn't", "no longer"))
        if cursor.peek(1).word == "see":
            negated |= cursor.skip("can't", "cannot", "can") in ("can't", "cannot")
        if cursor.peek().word in _CONTRACTIONS:
            cursor.tokens[cursor.at], negated = cursor.peek()._replace(text=_CONTRACTIONS[cursor.peek().word]), True
        aspect, start = "" if "be" in stems(cursor.peek().word) else self._aspect(), cursor.at
        forms, fact = set(stems(cursor.peek().word)), None
        if forms & {*_LINKING, "have"}:
            cursor.accept()
            self._fillers()
            denied = bool(cursor.skip("not", "no longer", "neither"))
            self._fillers()
            fact = self._having() if "have" in forms else self._quality()
            if fact is None and "be" in forms:
                fact = self._being()
            if fact is None:
                cursor.at = start
            else:
                negated ^= denied
        fact = fact or self._deed()
        if aspect and fact.kind == "did" and fact.name == "go" and fact.object is None:
            fact = Fact("walking", is_change=True, deed="go")
        if aspect and fact.kind == "did":
            return dataclasses.replace(fact, aspect=aspect, negated=negated != fact.negated)
        return dataclasses.replace(fact, negated=negated ^ fact.negated ^ (aspect == "stop"))

    def _quality(self) -> Fact | None:
        """What may follow "is" or "gets": a mood or a place."""
        cursor, start = self._cursor, self._cursor.at
        degree = cursor.skip(*english.DEGREES)
        if mood := cursor.skip(*self._lexicon.moods):
            about = self._thing() if cursor.skip("at", "with", "of", "about", "by") else None
            return Fact("mood", name=self._lexicon.moods[mood], level=_STRONG.get(degree, 0.0), object=about)
        cursor.at = start
        if cursor.tokens[start - 1].word.startswith(("look", "turn")) or self._at("back to"):  # "looks at", "turns on"
            return None
        return _PLAIN_STATES.get(cursor.skip(*_PLAIN_STATES)) or self._whereabouts()

    def _whereabouts(self) -> Fact | None:
        cursor, start = self._cursor, self._cursor.at
        span = Line("", (), manners.MOOD, "")
        if cursor.skip("within") and self._measure(span) and span.metres is not None and cursor.skip("of"):
            return Fact("within", level=span.metres, object=self._thing())
        cursor.at = start
        if cursor.skip("far away from", "far from", "away from"):
            return Fact("place", relation="by", object=self._thing(), negated=True)
        relation = PREPOSITIONS.get(cursor.skip(*PREPOSITIONS), "")
        if relation in (SPATIAL | {"with"}) - {"from", "nearest", "farthest"} and cursor.peek().kind == "word":
            return Fact("place", relation="by" if relation == "with" else relation, object=self._thing())
        cursor.at = start
        return None

    def _being(self) -> Fact:
        """After "is": "seated", "holding the cup", "dancing"."""
        cursor, token = self._cursor, self._cursor.peek()
        if cursor.skip("seated"):
            return self._posture("sit")
        if cursor.skip("done", "finished") and cursor.peek().word.endswith("ing"):
            return dataclasses.replace(fact := self._deed(), aspect="stop", negated=fact.kind != "did")
        if not token.word.endswith("ing"):
            hint = suggest(token.word, self._lexicon.moods)
            raise Unreadable(token, f'"{token.text:.40}" is no mood or place that I can look for{hint}')
        fact = self._deed()
        if fact.kind == "did" and fact.name in ("say", "go") and not (fact.words or fact.object):
            return Fact("speaking" if fact.name == "say" else "walking")
        return dataclasses.replace(fact, kind="doing" if fact.kind == "did" else fact.kind, is_change=False)

    def _having(self) -> Fact:
        cursor = self._cursor
        cursor.skip("got")
        if self._at(*_ANYTHING, "no", "it", *english.DETERMINERS, *english.POSSESSIVES) or cursor.peek().text.istitle():
            return self._held("having")
        if aspect := self._aspect():
            fact = self._deed()
            negated = fact.negated != (aspect == "stop" and fact.kind != "did")
            return dataclasses.replace(fact, aspect=aspect, negated=negated, is_past=True, is_change=False)
        return dataclasses.replace(self._deed(), is_past=True, is_change=False)

    def _held(self, kind: str) -> Fact:
        cursor = self._cursor
        end = next(n for n in range(1, 9) if n == 8 or cursor.peek(n).word == "in" or self._ends(n))
        if cursor.peek(end).word == "in" and cursor.peek(end + 2).word in ("hand", "hands"):
            at = cursor.at + end
            cursor.tokens[at : at + 3], kind = [cursor.peek(end)._replace(text="now")] * 3, "holding"
        if word := cursor.skip(*_ANYTHING):
            return Fact(kind, negated=word == "nothing")
        if negated := cursor.peek().word == "no":
            cursor.tokens[cursor.at] = cursor.peek()._replace(text="a")
        if (thing := self._thing()).person:
            raise self._unclear(cursor.tokens[cursor.at - 1])
        return Fact(kind, object=thing, negated=negated)

    def _deed(self) -> Fact:
        cursor, token = self._cursor, self._cursor.peek()
        forms = set(stems(token.word))
        if held := forms & _HOLDS.keys():
            cursor.accept()
            return self._held(_HOLDS[held.pop()])
        if forms & {"hear", "mention"}:
            cursor.accept()
            if "hear" in forms and not (cursor.peek().kind == "quote" or self._at("the word", "the words")):
                raise self._unclear(token)
            return Fact("heard" if "hear" in forms else "did", name="say", words=self._words())
        if forms & _ARRIVALS and (cursor.peek(1).word in ("to", "at") or forms & {"reach", "approach"}):
            cursor.accept()
            cursor.skip("to", "at")
            return Fact("place", relation="at", object=self._thing())
        if "come" in forms and cursor.peek(1).word in ("near", "close"):
            cursor.accept()
            return self._whereabouts() or self._deed()
        if (found := self._lexicon.match(cursor)) is None:
            raise self._unknown_verb()
        line = Line("", (), found[0].verb, found[1], name=found[0].name or found[0].words[0])
        return self._as_state(line) or self._as_deed(line)

    def _as_state(self, line: Line) -> Fact | None:
        """What leaves a trace in the world is looked for there, whoever brought it about."""
        cursor, perform, name = self._cursor, line.verb.perform, deed_of(line)
        way = cursor.skip("out", "outside", "in", "inside", "back") if perform is travel.go and self._ends(1) else ""
        if line.verb is manners.MOOD:
            return Fact("mood", name=line.name, object=self._object())
        if perform is manners.recover:
            return Fact("mood", name="happy" if line.name == "cheer" else "idle", is_change=True, deed=name)
        if perform in (travel.sit, travel.take_stance) or (perform is travel.stand and line.name != "lean"):
            stance = "sit" if perform is travel.sit else travel.STANCES.get(line.name, "stand")
            fact = self._posture("" if line.name in ("stay", "remain") else stance)
            return dataclasses.replace(fact, is_change=fact.object is None, deed=name)
        if perform in (travel.enter, travel.leave) or way:
            if way or cursor.skip("the room", "the lounge") or self._ends():
                leaves = perform is travel.leave or way.startswith("out")
                return Fact("inside", negated=leaves, is_change=True, deed="leave" if leaves else "enter")
            return Fact("place", relation="at", object=self._object(), negated=perform is travel.leave, is_change=True)
        if perform is travel.go and (cursor.skip("up to", "over to", "back to", "to") or self._at(*SPATIAL)):
            place = self._whereabouts() or Fact("place", relation="at", object=self._thing())
            return dataclasses.replace(place, is_change=True, deed="go")
        if perform is handling.pick_up:
            fact = dataclasses.replace(self._held("holding"), is_change=True, deed=name)
            cursor.skip("up")
            return fact
        if perform is travel.stop:
            return Fact("walking", negated=True, is_change=True, deed=name)
        if perform is manners.notice:
            return Fact("sees", object=self._thing())
        return None

    def _posture(self, stance: str) -> Fact:
        self._cursor.skip("down", "up")
        place = self._whereabouts()
        if place is None and not stance:
            raise self._unclear(self._cursor.peek())
        return dataclasses.replace(place, name=stance) if place else Fact("stance", name=stance)

    def _as_deed(self, line: Line) -> Fact:
        cursor, words, negated = self._cursor, "", False
        if line.verb.speech:
            if word := cursor.skip(*_ANYTHING, "a word"):
                negated = word == "nothing"
            elif cursor.peek().kind == "quote" or (line.name == "say" and not self._ends() and not self._at("to")):
                words = self._words()
        first = None if cursor.tokens[cursor.at - 1].text.endswith(",") else self._object()
        if line.verb.speech and not words and cursor.peek().kind == "quote" and first:
            words = self._words()
        second = self._object() if first and "to" in line.verb.second else None
        if second and first and first.person and second.noun:  # gives Ann the cup
            first, second = second, first
        cursor.skip("down", "up", "back", "away")
        name = "say" if words else deed_of(line)
        return Fact("did", name=name, deed=name, words=words, object=first, second=second, negated=negated)

    def _words(self) -> str:
        cursor, first = self._cursor, self._cursor.peek()
        cursor.skip("the words", "the word", "the name", "the")
        if cursor.peek().kind == "quote":
            text = cursor.take().text
        elif self._at("that", "he", "she", "they", "it", "so", "his", "her", "a") or cursor.peek().kind != "word":
            raise Unreadable(first, "put the words to listen for between two quotation marks")
        else:
            text = cursor.accept()
            while cursor.peek().text.islower() and not (self._ends() or self._at("to", *_FILLERS)):
                text += f" {cursor.accept()}"
        if not (words := plain_words(text)):
            raise Unreadable(first, "there are no words here to listen for")
        return words

    def _ends(self, ahead: int = 0) -> bool:
        token = self._cursor.peek(ahead)
        ends = token.word in (*CONJUNCTIONS, "and", "or", "nor", "but", "then", "otherwise", *_FILLERS)
        return ends or token.kind != "word" or (not ahead and (self._new_sentence() or self._begins_clause()))

    def _object(self) -> Phrase | None:
        if self._ends() or (self._at("down", "up", "back", "away") and self._ends(1)):
            return None
        self._cursor.skip("back at", "at", "to", "with", "on", "from", "of")
        return self._thing()

    def _thing(self) -> Phrase:
        token, start = self._cursor.peek(), self._cursor.at
        bare = token.word not in ("it", "there", *english.DETERMINERS, *english.POSSESSIVES) and not is_capitalised(
            token
        )
        if token.word in ("them", "everyone", "everybody", "each") or (phrase := self._phrases.read(("from",))) is None:
            raise self._unclear(token)
        bare |= phrase.determiner == "a" and self._cursor.tokens[start - 1].word in ("in", "on", "at")  # in a hurry
        if phrase.noun and bare and phrase.noun not in {*THINGS, *self._lexicon.nouns, "stage"}:
            raise self._unclear(token)
        return phrase if phrase.noun or phrase.person else self._phrases.latest or phrase

    def _fillers(self) -> None:
        while self._cursor.skip(*_FILLERS):
            pass

    def _unclear(self, at: Token) -> Unreadable:
        known = "a mood, a place, what is held, or what someone does or says"
        return Unreadable(at, f'I cannot tell when this is true, from "{at.text:.40}" on; a condition is about {known}')
