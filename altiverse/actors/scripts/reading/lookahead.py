"""What a reader can tell from the words ahead: where a clause begins, and what to say when it is stuck."""

import difflib

from altiverse.actors.roles import ROLES
from altiverse.actors.scripts.reading import english
from altiverse.actors.scripts.reading.conjunctions import CONJUNCTIONS
from altiverse.actors.scripts.reading.english import FULL_STOPS, JOINERS, PREPOSITIONS, is_adverb, stems
from altiverse.actors.scripts.reading.lexicon import Lexicon
from altiverse.actors.scripts.reading.people import People
from altiverse.actors.scripts.reading.phrases import Unreadable, is_capitalised
from altiverse.actors.scripts.reading.tokens import Cursor

COPULAS = {"be", "feel", "become", "get", "grow", "look", "seem", "turn", "act", "play", "fall"}
EVERYONE = ("everyone", "everybody", "they all", "all")


class Lookahead:
    """Only `_take_adverb` moves the cursor."""

    def __init__(self, cursor: Cursor, lexicon: Lexicon, people: People) -> None:
        self._cursor, self._lexicon, self._people = cursor, lexicon, people

    def _take_adverb(self) -> str:
        token = self._cursor.peek()
        return self._cursor.take().word if self._cursor.at_adverb() and not is_capitalised(token) else ""

    def _at(self, *phrases: str) -> bool:
        start = self._cursor.at
        found, self._cursor.at = self._cursor.skip(*phrases), start
        return bool(found)

    def _verb_follows(self, ahead: int = 0) -> bool:
        cursor, start = self._cursor, self._cursor.at
        cursor.at += ahead
        while cursor.skip("both", "all") or self._take_adverb():
            pass
        auxiliary = set(stems(cursor.peek().word)) & {*COPULAS, *english.STARTS, *english.STOPS}
        found, cursor.at = auxiliary or self._lexicon.match(cursor), start
        return bool(found)

    def _purpose_follows(self) -> bool:
        return self._verb_follows() and self._cursor.peek().word not in ("stage", "place")

    def _quote_follows(self) -> bool:
        ahead = [self._cursor.peek(n) for n in (1, 2)]
        quoted = any(token.kind == "quote" or token.word == ":" for token in ahead) or ahead[0].word == "to"
        return quoted and is_adverb(word := self._cursor.peek().word) and word not in ("hello", "goodbye", "please")

    def _is_a_name(self) -> bool:
        """Whether a word that ends like an adverb is someone: "Kelly waves"."""
        after = self._cursor.peek(1)
        follows = after.word in ("and", ":") or (not is_capitalised(after) and self._verb_follows(1))
        return is_capitalised(self._cursor.peek()) and bool(follows or self._people.lookup(self._cursor.peek().text))

    def _begins_clause(self) -> bool:
        cursor = self._cursor
        if cursor.peek().word in ("he", "she", "they"):
            return True
        titled = cursor.peek().word == "the" and cursor.peek(1).word in (*ROLES, *self._people.titles)
        ahead = 2 if titled or cursor.peek().word in EVERYONE else 0
        while not titled and (is_capitalised(cursor.peek(ahead)) or (ahead and cursor.peek(ahead).word == "and")):
            ahead += 1
            if cursor.peek(ahead).opens_line:
                break
        return ahead > 0 and (self._verb_follows(ahead) or cursor.peek(ahead).word == ":")

    def _new_sentence(self) -> bool:
        """Whether one begins here although no full stop came before: after a quotation, or on a new line."""
        cursor, token = self._cursor, self._cursor.peek()
        last = cursor.tokens[max(cursor.at - 1, 0)]
        if token.opens_line and last.kind == "quote" and cursor.tokens[cursor.at - 2].word == ":":
            return True
        if not (token.opens_line or last.kind == "quote") or not (is_capitalised(token) or token.kind == "quote"):
            return False
        if token.word in (*CONJUNCTIONS, "otherwise"):
            return last.word not in JOINERS
        dangling = (
            last.word in (*PREPOSITIONS, *english.DETERMINERS, *JOINERS, ":") and last.word not in english.PARTICLES
        )
        if token.kind == "quote":
            return last.kind == "quote" or last.word in FULL_STOPS
        lone = cursor.peek(1).word in (*FULL_STOPS, *PREPOSITIONS, *english.DETERMINERS, "") or "'" in token.text[-2:]
        return not dangling and (self._begins_clause() or not lone)

    def _unknown_verb(self) -> Unreadable:
        token = self._cursor.peek()
        if token.kind != "word":
            return Unreadable(self._cursor.tokens[self._cursor.at - 1], "this sentence has no verb")
        forms, word = self._lexicon.forms, token.word[:40]
        if near := [match for stem in stems(word) for match in difflib.get_close_matches(stem, forms, 1, 0.75)]:
            advice = f'; did you mean "{near[0]}"?'
        else:
            advice = f"; the nearest are {', '.join(difflib.get_close_matches(word, set(forms), 4, 0))}"
        return Unreadable(token, f'I do not know the verb "{token.text:.40}"{advice}')

    def _puzzled(self) -> Unreadable:
        token = self._cursor.peek()
        if token.kind == "mark" and token.text in "\"“„«‘'":
            return Unreadable(token, "this quotation is never closed")
        return Unreadable(token, f'I cannot read this sentence from "{token.text:.40}" on')
