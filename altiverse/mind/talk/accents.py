"""The moments of one utterance that speech rules may mark: its stresses, its telling words and its sentences' ends."""

import bisect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from altiverse.events import LONGEST_CHAT, Spoke
from altiverse.library.speech_rules import RuleBook
from altiverse.mind.speech.live import LiveSpeech
from altiverse.mind.speech.voice import Utterance
from face.lipsync.text import Word, times_of_words, track_of_text, words_of
from face.lipsync.track import START, STRESS, Track, unpack
from face.lipsync.word_times import WordTimes
from face.muscles import FaceError

_ENDINGS = dict.fromkeys("?؟", "question") | {"!": "exclamation"} | dict.fromkeys((".", "。", "।"), "statement")
_LONGEST_ITEM, _MOST_ITEMS = 3, 8  # words in an item of a list, and items
_PAGE, _WORDS_AHEAD = 2 * LONGEST_CHAT, 150  # characters, and words
_AHEAD, _KEPT = 3.0, 3.0  # seconds of a recording whose words are placed before they are said, and kept after


class Accent(NamedTuple):
    time: float  # seconds into the speech
    kind: str  # "words", or a rule's occasion
    rules: Sequence[str]
    strength: float = 1.0
    place: int = 0  # in a list, from 0


def ending_of(words: Sequence[Word], at: int) -> str | None:
    return _ENDINGS.get(words[at].mark, "statement" if at == len(words) - 1 else None)


def _items(words: Sequence[Word], joint: int) -> list[int]:
    """The last word of each item, if the word at `joint` is the "and" of "apples, pears and plums"."""
    if words[joint].spelling not in ("and", "or") or joint == 0:
        return []
    ends, at = list[int](), joint - 1
    while at >= 0 and len(ends) < _MOST_ITEMS and words[at].mark in ((",",) if ends else (",", "")):
        ends.append(at)
        at = next((back for back in range(at - 1, max(at - 1 - _LONGEST_ITEM, -1), -1) if words[back].mark), -1)
    # A first word before a comma is mostly "Well," or a name.
    if len(ends) == 2 and (ends[-1] == 0 or words[ends[-1] - 1].mark):
        return []
    tail = range(joint + 1, min(joint + 1 + _LONGEST_ITEM, len(words)))
    last = next((on for on in tail if words[on].mark or on == len(words) - 1), None)
    return [*reversed(ends), last] if last and len(ends) >= 2 else []


class Accents:
    """Only a recording's owner knows when its words fall. Others have its stresses."""

    def __init__(
        self, book: RuleBook, event: Spoke, utterance: Utterance | None, stream: LiveSpeech | None = None
    ) -> None:
        self._book, self._utterance, self._began = book, utterance, event.time
        self._stream, self._streamed = stream if event.text else None, 0  # and how many of its words have their times
        self.is_live = bool(event.visemes) and not event.duration
        self._accents: list[Accent] = []
        text = utterance.text if utterance else self._stream.text if self._stream else event.text[:LONGEST_CHAT]
        self.words: list[Word] = []
        self.has_timed_words = not event.visemes
        self._places: dict[int, int] = {}  # of the words that end a list's items
        self._unread, self._times = text, WordTimes(self.words)
        self._read_on(pictures=not event.visemes)
        if event.visemes:
            self.hear(0.0, event.visemes)
            if self.is_live and not self._accents:  # the hands come up with the voice, to be ready for its first stress
                self._accents.append(Accent(0.0, "stress", book.on["stress"], 0.5))
        else:
            self._add_stresses(track_of_text(text), 0.0)
            self._add_words(list(enumerate(times_of_words(text))))

    @property
    def began(self) -> float:
        """World time. It follows the sound's clock."""
        speech = self._utterance or self._stream
        return self._began if speech is None or speech.began is None else speech.began

    def hear(self, start: float, visemes: bytes) -> bool:
        """Take in visemes that replace those from `start` on. Returns whether that changes anything."""
        before = self._accents
        self._accents = [a for a in before if a.time > start - _KEPT and (a.kind != "stress" or a.time < start - 5e-4)]
        try:
            self._add_stresses(unpack(visemes), start)
        except FaceError:
            return False  # the body warns of it
        if self._utterance and (known := self._utterance.known) is not None:
            self._add_words(self._times.advance(known, start + _AHEAD))
            self._read_on()
        for time in self._stream.timed_words() if self._stream else ():
            if self._streamed < len(self.words):
                self._add_words([(self._streamed, time)])
                self._streamed += 1
                self._read_on()
        return self._accents != before

    def after(self, time: float) -> Iterator[Accent]:
        first = bisect.bisect_right(self._accents, time, key=lambda accent: accent.time)
        return (self._accents[at] for at in range(first, len(self._accents)))

    def best(self, time: float, span: float, choose: Callable[[Accent], str | None]) -> tuple[Accent, str] | None:
        """The next accent that has a rule, unless one with a higher priority follows within `span` seconds."""
        found, rules, until = None, self._book.rules, math.inf
        for accent in self.after(time):
            if accent.time > until:
                break
            if (name := choose(accent)) and (found is None or rules[name].priority > rules[found[1]].priority):
                found, until = (accent, name), min(until, accent.time + span)
        return found

    def _read_on(self, *, pictures: bool = False) -> None:
        """A long transcript is read a page at a time."""
        if self._unread and len(self.words) < max(self._times.passed, self._streamed) + _WORDS_AHEAD:
            end = self._unread.find(" ", _PAGE) + 1 or len(self._unread)
            first, page, self._unread = len(self.words), self._unread[:end], self._unread[end:]
            self.words += words_of(page, pictures=pictures)
            for at in range(first, len(self.words)):
                self._places |= {word: place for place, word in enumerate(_items(self.words, at))}

    def _add_stresses(self, track: Track, start: float) -> None:
        for cue in track[(track[:, STRESS] > 0) & (track[:, START] >= start - 5e-4)].tolist():
            self._add(Accent(cue[START], "stress", self._book.on["stress"], cue[STRESS]))

    def _add_words(self, timed: list[tuple[int, float]]) -> None:
        for at, time in timed:
            self.has_timed_words = True
            self._add(Accent(time, "words", self._book.called_for(self.words, at)))
            if at in self._places:
                self._add(Accent(time, "list", self._book.on["list"], place=self._places[at]))
            if ending := ending_of(self.words, at):
                self._add(Accent(time, ending, self._book.on[ending]))

    def _add(self, accent: Accent) -> None:
        if accent.rules:
            bisect.insort(self._accents, accent, key=lambda other: other.time)
