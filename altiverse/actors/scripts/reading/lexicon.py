"""Every verb that a script may use: the registered ones, and the gestures, pairs and expressions in the packs."""

from typing import NamedTuple

from altiverse.actors.scripts.lines import Verb
from altiverse.actors.scripts.reading.english import FULL_STOPS, JOINERS, MOOD_WORDS, PARTICLES, POSSESSIVES, stems
from altiverse.actors.scripts.reading.qualifiers import MANNERS, QUALIFIERS
from altiverse.actors.scripts.reading.tokens import Cursor
from altiverse.actors.scripts.verbs import manners
from altiverse.actors.scripts.vocabulary import VERBS
from altiverse.library.library import Library

_FILLERS = {*POSSESSIVES, "a", "an", "the", "own"}  # "shakes her head", "takes a bow"
_LIGHT_VERBS = ("do", "make", "give", "perform", "take", "throw", "let out")


class LexiconEntry(NamedTuple):
    words: tuple[str, ...]
    verb: Verb
    name: str = ""


class Lexicon:
    def __init__(self, library: Library) -> None:
        self.moods = {word: mood for word, mood in MOOD_WORDS.items() if mood in library.moods}
        self.moods |= {mood.replace("_", " ").casefold(): mood for mood in library.moods}
        self.moods = dict(sorted(self.moods.items(), key=lambda pair: -len(pair[0].split())))
        gestures = {name.replace("_", " ").casefold(): name for name in (*library.listed("gestures"), *library.clips)}
        unworded = [name for name in library.listed("pairs") if name not in manners.PAIR_VERBS]
        pairs = {name.replace("_", " ").casefold(): name for name in unworded}
        synonyms = {form: name for form, name in manners.GESTURE_VERBS.items() if library.can_play(name)}
        faces = {form: name for form, name in manners.FACE_VERBS.items() if name in library.face_names}
        forms = {form: (manners.EXPRESSION, name) for form, name in faces.items()}
        # A pack's own name comes before an everyday word for something else.
        forms |= {form: (manners.GESTURE, name) for form, name in synonyms.items()}
        forms |= {form: (manners.pair_verb(name), name) for form, name in pairs.items()}
        forms |= {form: (manners.GESTURE, name) for form, name in gestures.items()}
        feelings = {form: (manners.MOOD, mood) for form, mood in manners.MOOD_VERBS.items() if mood in library.moods}
        self.nouns = {kind.rpartition("_")[2].casefold() for kind in library.items} - MANNERS - QUALIFIERS
        named = (*self.moods, *gestures, *synonyms, *pairs)
        self.defined = self.nouns | {form.partition(" ")[0] for form in named} - MANNERS
        self.forms = [*VERBS, *feelings, *forms]
        # "Gives a wave" needs its article, or "takes the drink" would be a gesture.
        light = {f"{verb} a {form}": value for form, value in forms.items() for verb in _LIGHT_VERBS if form != "drink"}
        self._entries: dict[str, list[LexiconEntry]] = {}
        for form, (verb, name) in (
            light | feelings | forms | {form: (verb, "") for form, verb in VERBS.items()}
        ).items():
            if words := tuple(form.split()):
                self._entries.setdefault(words[0], []).append(LexiconEntry(words, verb, name))

    def match(self, cursor: Cursor) -> tuple[LexiconEntry, str] | None:
        """Pass over the longest verb that comes next. Returns it, and its wording."""
        if cursor.peek().kind != "word":
            return None
        entries = [entry for stem in stems(cursor.peek().word) for entry in self._entries.get(stem, ())]
        for entry in sorted(entries, key=lambda entry: -len(entry.words)):
            _put_person_last(cursor, entry.words)
            if length := _length(cursor, entry.words):
                return entry, cursor.accept(length)
            if len(entry.words) == 2 and entry.verb.object != "none" and _comes_later(cursor, *entry.words):
                return entry, f"{cursor.accept()} {entry.words[1]}"
        return None


def _put_person_last(cursor: Cursor, words: tuple[str, ...]) -> None:
    """Make "blows him a kiss" into "blows a kiss him"."""
    person = cursor.peek(1)
    between = cursor.peek(2).word == "a" and (person.word in ("him", "her") or person.text.istitle())
    if between and len(words) > 1 and (length := _length(cursor, words, 2)):
        cursor.tokens.insert(cursor.at + length - 1, cursor.tokens.pop(cursor.at + 1))


def _length(cursor: Cursor, words: tuple[str, ...], at: int = 1) -> int:
    """How many tokens spell out the words, or 0. The second word is sought from `at`."""
    for word in words[1:]:
        if word == "a":
            if cursor.peek(at).word not in ("a", "an", "another"):
                return 0
        else:
            while cursor.peek(at).word in _FILLERS and cursor.peek(at).word != word:
                at += 1
            found = cursor.peek(at).word
            if word != found and found != f"{word}s" and f"{found}s" != word:
                return 0
        at += 1
    return at


def _comes_later(cursor: Cursor, verb: str, particle: str) -> bool:
    """As "up" does in "picks the cup up", and "on" does not in "puts the cup on the table"."""
    is_dressing = (verb, particle) in (("put", "on"), ("slip", "on"), ("try", "on"), ("take", "off"))
    if particle not in PARTICLES and not is_dressing:
        return False
    for ahead in range(2, 12):
        token = cursor.peek(ahead)
        if token.word == particle:
            after = cursor.peek(ahead + 1)
            ends = after.kind != "word" or after.opens_line or after.word in (*JOINERS, *FULL_STOPS)
            return ends or not is_dressing
        if token.kind != "word" or token.word in (*JOINERS, *FULL_STOPS) or (token.opens_line and token.text.istitle()):
            break
    return False
