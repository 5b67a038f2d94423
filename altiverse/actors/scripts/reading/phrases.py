"""Reads what sentences refer to: names, pronouns, possessives and descriptions."""

from collections.abc import Callable

from altiverse.actors.roles import ROLES
from altiverse.actors.scripts.lines import Gender, Phrase
from altiverse.actors.scripts.reading import english
from altiverse.actors.scripts.reading.english import DETERMINERS, POSSESSIVES, PREPOSITIONS, SPATIAL
from altiverse.actors.scripts.reading.people import People
from altiverse.actors.scripts.reading.qualifiers import DESCRIBING, complaint, is_plain
from altiverse.actors.scripts.reading.tokens import Cursor, Token

_OBJECTS: dict[str, Gender] = {"him": "male", "her": "female"}
_SMALL_WORDS = {
    *(phrase.split()[0] for phrase in (*PREPOSITIONS, *english.JOINERS) if phrase != "next to"),
    *(DETERMINERS.keys() - {"one"}),
    *POSSESSIVES,
    *english.PARTICLES,
    *("he", "she", "they", "it", "him", "them", "there", "here", "which", "who", "everyone", "everybody"),
    *("while", "whilst", "until", "as", "meanwhile", "when", "if", "unless", "nobody", "because"),
    *("whenever", "otherwise", "or", "nor"),
}
_NAME_PARTS = ("de", "van", "von", "der", "da", "di", "la", "le", "del", "bin", "al")
_DEEPEST = 12  # descriptions within descriptions


class Unreadable(Exception):
    def __init__(self, token: Token, message: str) -> None:
        super().__init__(message)
        self.token = token


def is_capitalised(token: Token) -> bool:
    """Writing that has no capitals counts too."""
    return token.kind == "word" and not token.text[0].islower()


class PhraseReader:
    """`ends` says whether the cursor stands where another sentence begins."""

    def __init__(self, cursor: Cursor, people: People, ends: Callable[[], bool] = lambda: False) -> None:
        self.cursor, self.people, self._ends = cursor, people, ends
        self.subjects: tuple[str, ...] = ()
        self.mentioned: list[str] = []
        self.has_things = False  # whether "it" can mean anything yet
        self.latest: Phrase | None = None  # the last thing described

    def name(self) -> str | None:
        """Pass over a run of capitalised words, and return it as written, with any 's."""
        cursor = self.cursor
        words: list[str] = []
        while self._continues_name(words):
            words.append(cursor.take().text)
        return " ".join(words) or None

    def read(self, leave: tuple[str, ...] = (), depth: int = 0) -> Phrase | None:
        """The phrase that comes next. The prepositions in `leave` belong to the verb."""
        cursor, start = self.cursor, self.cursor.at
        if self._ends() or depth > _DEEPEST:
            return None
        if phrase := self._pronoun(depth > 0 or cursor.tokens[start - 1].word == "behind"):
            return phrase
        owner, determiner = None, DETERMINERS.get(cursor.skip(*DETERMINERS), "")
        if not determiner and cursor.peek().word in POSSESSIVES:
            owner = self._possessor(cursor.take())
        elif not determiner and (name := self.name()):
            bare = name.removesuffix("'s").removesuffix("'S").removesuffix("'")
            owner = self._person(bare).person
            if bare == name:
                return Phrase(name, owner)
        words = self._noun_words()
        for at, word in enumerate(words, cursor.at - len(words)):
            if (determiner or owner) and word in DESCRIBING and (at < cursor.at - 1 or word == "can"):
                cursor.understood.add(at)
        if owners := [index for index, word in enumerate(words[:-1]) if word.endswith("'s")]:
            owner, words = self.titled(words[owners[0]].removesuffix("'s")), words[owners[0] + 1 :]
        if not words:
            cursor.at = start
            return None
        if owner and words[-1] in ("hand", "face", "eyes", "side", "shoulder", "cheek", "arm", "joke"):
            return self._person(owner)
        if not owner and words[-1] in self.people.titles:
            return self._person(self.people.titles[words[-1]])
        if words[-1] in ROLES and not owner and determiner == "the":
            return self._person(self.titled(words[-1]))
        places = self._places(leave, depth)
        self.has_things = True
        self.latest = Phrase(
            cursor.since(start), None, words[-1], tuple(words[:-1]), determiner or "the", owner, places
        )
        return self.latest

    def titled(self, title: str, new: bool = False) -> str:
        """Whoever plays the role. If no one does, or "a man" is `new`, someone is cast under that name."""
        role, people = ROLES.get(title), self.people
        players = [name for played, name in people.titles.items() if role and ROLES.get(played) == role]
        if title in people.titles or (players and english.gender_of(title) is None):
            return people.titles.get(title) or players[-1]
        anyone = title in ("man", "woman") and not new
        if anyone and (name := people.pronoun(english.gender_of(title) or "male", self.subjects)):
            return name
        people.titles[title] = people.named(title.capitalize())
        return people.titles[title]

    def _continues_name(self, words: list[str]) -> bool:
        token = self.cursor.peek()
        if (
            token.kind != "word"
            or token.word in _SMALL_WORDS - {"so", "an"}
            or (not words and token.word in _SMALL_WORDS)
        ):
            return False
        if not words:
            return is_capitalised(token) or self._is_a_name(token.text.removesuffix("'s"))
        so_far = " ".join(words)
        longer = any(name.startswith(f"{so_far} {token.text}".removesuffix("'s")) for name in self.people.genders)
        if token.opens_line or so_far.endswith(("'s", "'")) or so_far in self.people.genders:
            return longer
        return is_capitalised(token) or (token.text in _NAME_PARTS and is_capitalised(self.cursor.peek(1)))

    def _is_a_name(self, word: str) -> bool:
        return any(word == name.casefold() for name in self.people.genders)

    def _person(self, name: str) -> Phrase:
        name = self.people.named(name)
        self.mentioned.append(name)
        return Phrase(name, name)

    def _pronoun(self, of_place: bool) -> Phrase | None:
        """In a place, as in "the chair nearest to her", it may mean the subject."""
        cursor, token = self.cursor, self.cursor.peek()
        if cursor.skip("each other", "one another", "them", "everyone", "everybody", "the others"):
            others = [name for name in (*self.people.they(), *self.people.genders) if name not in self.subjects]
            if len(self.subjects) > 1 and token.word in ("each", "one"):
                return Phrase("each other", self.subjects[0])
            if not others and token.word != "them" and self.subjects:
                return Phrase(token.text, self.subjects[0])  # an empty room
            if not others and not self.has_things:
                raise Unreadable(token, f'there is no one for "{token.text}" to mean')
            return self._person(others[0]) if others else Phrase(token.text)
        if cursor.skip("himself", "herself", "themselves"):
            return Phrase(token.text, self.subjects[0] if self.subjects else None)
        if token.word in ("it", "there") or (token.word in ("that", "this") and not self._noun_follows()):
            if not self.has_things:
                raise Unreadable(token, f'nothing has been mentioned for "{token.text}" to mean')
            return Phrase(cursor.take().text)
        if token.word == "him" or (token.word == "her" and not self._noun_follows()):
            gender = _OBJECTS[cursor.take().word]
            fitting = [name for name, known in self.people.genders.items() if known in (gender, None)]
            alone = of_place and set(fitting) <= set(self.subjects)
            if (name := self.people.pronoun(gender, () if alone else self.subjects)) is None:
                raise Unreadable(token, f'no one has been mentioned for "{token.text}" to mean')
            return self._person(name)
        return None

    def _possessor(self, token: Token) -> str | None:
        gender, subject = POSSESSIVES[token.word], next(iter(self.subjects), None)
        self.cursor.skip("own")
        if gender is None or subject is None:
            return subject
        if self.people.genders.get(subject) in (gender, None):
            self.people.declare(subject, gender)
            return subject
        return self.people.pronoun(gender, self.subjects) or subject

    def _noun_follows(self) -> bool:
        start = self.cursor.at
        self.cursor.take()
        found = not is_capitalised(self.cursor.peek()) and self._noun_words()
        self.cursor.at = start
        return bool(found)

    def _noun_words(self) -> list[str]:
        cursor = self.cursor
        words: list[str] = []
        while (token := cursor.peek()).kind == "word" and not self._ends():
            after = cursor.peek(1)
            # Before its noun, a word such as "nearest" or "left" describes it.
            describes = not words and after.kind == "word" and after.word not in _SMALL_WORDS
            describes &= token.word in ("nearest", "left", "right", "back", "round", "first")
            ends = token.word in _SMALL_WORDS or cursor.at_adverb() or self._at_preposition()
            if (ends and not describes) or (words and token.word in ("standing", "lying", "hanging", "sitting")):
                break
            words.append(cursor.take().word)
        return words

    def _at_preposition(self) -> bool:
        start = self.cursor.at
        found, self.cursor.at = self.cursor.skip(*PREPOSITIONS), start
        return bool(found)

    def _places(self, leave: tuple[str, ...], depth: int) -> tuple[tuple[str, Phrase], ...]:
        """Each describes the noun just before it: the cup on the table by the window."""
        cursor, start = self.cursor, self.cursor.at
        if cursor.skip("of") and self._of_what():
            start = cursor.at
        cursor.at = start
        relative = cursor.skip("that is", "which is", "that's", "standing", "lying", "hanging", "sitting")
        relation = PREPOSITIONS.get(cursor.skip(*PREPOSITIONS), "")
        if relation == "between" and (one := self.read(leave, depth + 1)) and cursor.skip("and"):
            return tuple(("nearest", anchor) for anchor in (one, self.read(leave, depth + 1)) if anchor)
        if relation in SPATIAL and (relative or relation not in leave) and (anchor := self.read(leave, depth + 1)):
            return ((relation, anchor),)
        cursor.at = start
        return ()

    def _of_what(self) -> bool:
        """Pass over "wine" in "a glass of wine", and "the room" in "the corner of the room"."""
        self.cursor.skip("the")
        words = [] if is_capitalised(self.cursor.peek()) else self._noun_words()
        if words and not is_plain(words):
            raise Unreadable(self.cursor.tokens[self.cursor.at - 1], complaint(words[-1]))
        return bool(words)
