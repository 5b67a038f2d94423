"""Speech from text alone: words, their timing, and which of them are stressed."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from face.lipsync.pronounce import VOWELS, number_words, pronounce, romanise
from face.lipsync.track import SHAPE, USUAL_LOUDNESS, Track, make_track
from face.lipsync.visemes import AA, KK, SIL, viseme_of

_TOKEN = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)|([^\W\d_]{1,24}(?:'[^\W\d_]+)?)|(\S)")
_SYMBOLS = {"&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at", "$": "dollars", "€": "euros"}
_PAUSES = dict.fromkeys(",;:—–、،", 0.2) | dict.fromkeys(".!?。؟।", 0.36)
_WEAK_WORDS = """
    a an the and or but if of to in on at by for from with as is am are was were be been do does did has have had i you
    he she it we they me him her us them my your his its our their that this will would can could shall should so than
    i'm it's i'll you're we're
"""
_WEAK = frozenset(_WEAK_WORDS.split())
_LONG_VOWELS = frozenset(("AA", "AE", "AO", "AW", "AY", "EY", "OW", "OY"))
_LEAD_IN, _LEAD_OUT = 0.06, 0.1
_SILENCE = 0.5  # seconds that "..." takes
_BEAT_GAP = 0.45  # seconds: the head does not keep time with every word


class Word(NamedTuple):
    spelling: str  # lower-case ASCII
    shouted: bool = False
    mark: str = ""  # the punctuation after it


def words_of(text: str, *, pictures: bool = True) -> list[Word]:
    """The words as they would be said. With `pictures`, an emoji is a syllable."""
    words: list[Word] = []
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    for digits, letters, other in _TOKEN.findall("".join(c for c in text if unicodedata.category(c) != "Mn")):
        if digits:
            words += map(Word, number_words(digits))
        elif letters:
            words.append(Word(romanise(letters) or "a", len(letters) > 1 and letters.isupper()))
        elif other in _SYMBOLS:
            words.append(Word(_SYMBOLS[other]))
        elif other in _PAUSES and words:
            words[-1] = words[-1]._replace(mark=other)
        elif pictures and unicodedata.category(other) in ("So", "Cn"):
            words.append(Word(("ha", "wow", "oh", "hey")[(ord(other) + len(words)) % 4]))
    return words


def _stress(word: Word, ends_phrase: bool, since_beat: float) -> float:
    if word.shouted or word.mark in ("!", "?"):
        return 1.0
    if word.spelling in _WEAK or since_beat < _BEAT_GAP:
        return 0.0
    return 0.85 if ends_phrase else 0.55


def accented_phone(phones: Sequence[str]) -> int:
    """The dictionary marks no stress. The first vowel that is not reduced is right for most English words."""
    vowels = [at for at, phone in enumerate(phones) if phone in VOWELS] or [-1]
    return next((at for at in vowels if phones[at] not in ("AH", "IH", "ER")), vowels[0])


def track_of_text(text: str) -> Track:
    """About 170 words a minute. Marks alone are a silence. The result is shared: do not change it."""
    return _read_aloud(text)[0]


def times_of_words(text: str) -> tuple[float, ...]:
    """For each of `words_of`, when its accented vowel begins in `track_of_text`."""
    return _read_aloud(text)[1]


@functools.lru_cache(maxsize=64)
def _read_aloud(text: str) -> tuple[Track, tuple[float, ...]]:
    words, times = words_of(text), []
    cues: list[tuple[float, float, float, float]] = [(0.0, SIL, 0, 0)]
    time, last_beat = _LEAD_IN if words else _SILENCE, -2.0
    for index, word in enumerate(words):
        phones = pronounce(word.spelling)
        ends_phrase = bool(word.mark) or index == len(words) - 1
        weak = word.spelling in _WEAK and not ends_phrase
        vowels = [at for at, phone in enumerate(phones) if phone in VOWELS] or [-1]
        accented = accented_phone(phones)
        times.append(round(time, 3))
        for at, phone in enumerate(phones):
            if all(cue[SHAPE] == viseme_of(phone) for cue in cues[-2:]):  # "a a a" must not hold one shape
                cues.append((round(time, 3), KK if phone in VOWELS else AA, USUAL_LOUDNESS, 0))
                time += 0.06
            length, loudness, stress = 0.068, USUAL_LOUDNESS, 0.0
            if phone in VOWELS:
                length, loudness = (0.11, 0.7) if phone in _LONG_VOWELS else (0.075, 0.45)
            if at == accented:
                times[-1] = round(time, 3)
            if at == accented and not weak:
                stress = _stress(word, ends_phrase, time - last_beat)
                length, loudness = length * 1.3, 1.0 if word.shouted else USUAL_LOUDNESS + 0.1 * stress
                last_beat = time if stress else last_beat
            cues.append((round(time, 3), viseme_of(phone), loudness, stress))
            time += length * (1.3 if ends_phrase and at >= vowels[-1] else 0.88 if weak else 1.0)
        if ends_phrase:
            cues.append((round(time, 3), SIL, 0, 0))
            time += _PAUSES[word.mark] if index < len(words) - 1 else _LEAD_OUT
    return make_track(cues, round(time, 3)), tuple(times)
