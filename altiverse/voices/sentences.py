"""A line in the parts that are synthesised one by one, and when the words of each are said."""

import re

import numpy as np

from face.lipsync.text import times_of_words, words_of
from face.lipsync.track import SHAPE, START, Track
from face.lipsync.visemes import AA, SIL
from face.lipsync.word_times import WordTimes

_CLOSING = "\"'”’»)]"
_END = re.compile(rf"""[.!?…؟।]+[{re.escape(_CLOSING)}]*\s+|[。！？]+[」』”]*\s*|\n\s*""")
_ABBREVIATION = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Sgt|Capt|Lt|Mt|Jr|Sr|Sra|Mme|Hr|Fr|Nr|vs|[^\W\d_I]))\.\s+$")
_NUMBERED = re.compile(r"\b(?:No|Vol|Fig|Ch|pp)\.\s+$")
_LONGEST = 200  # characters


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def sentences_of(text: str) -> list[str]:
    """Each has words, if the text has any. A long one is broken at a comma, or else at a space."""
    ends = [0]
    for found in _END.finditer(text):
        before, after = text[ends[-1] : found.end()], text[found.end() :]
        is_numbered = _NUMBERED.search(before) and after[:1].isdigit()
        goes_on = found[0].startswith(".") and (after[:1].islower() or _ABBREVIATION.search(before) or is_numbered)
        goes_on = goes_on or (after[:1].islower() and found[0].rstrip().endswith(tuple(_CLOSING)))  # "Why?" she asked
        if has_words(before) and has_words(after) and not goes_on:
            ends.append(found.end())
    parts = []
    for start, end in zip(ends, [*ends[1:], len(text)], strict=True):
        sentence = text[start:end].strip()
        while len(sentence) > _LONGEST and has_words(sentence[_LONGEST:]):
            comma = max(sentence.rfind(mark, 40, _LONGEST) for mark in (", ", "; ", ": ", "，", "、"))
            cut = comma + 1 or sentence.rfind(" ", 40, _LONGEST) + 1 or _LONGEST
            part, sentence = sentence[:cut].strip(), sentence[cut:].strip()
            parts += [part] * has_words(part)
        parts.append(sentence)
    return parts


def estimated_times(sentence: str) -> list[float]:
    """Of each word's accented vowel, at the pace of mouthed text. Pictures are not spoken, and so are not counted."""
    spoken = "".join(character for character in sentence if character.isascii() or not _is_picture(character))
    times, count = times_of_words(spoken), len(words_of(sentence, pictures=False))
    return [*times, *times[-1:] * count][:count]


def _is_picture(character: str) -> bool:
    return len(words_of(character)) != len(words_of(character, pictures=False))


def word_times(sentence: str, track: Track) -> list[float]:
    """English words are found by their visemes. The rest are spread between those, each on to the nearest vowel."""
    estimates, voiced = np.array(estimated_times(sentence)), track[track[:, SHAPE] != SIL]
    vowels = track[track[:, SHAPE] >= AA, START]
    if not len(estimates) or not len(vowels):
        return [0.0] * len(estimates)
    found = WordTimes(words_of(sentence, pictures=False)).advance(track, np.inf)
    known = [estimates[0] - 0.1, *(estimates[at] for at, _ in found), estimates[-1] + 0.2]
    times = np.interp(estimates, known, [voiced[0, START], *(time for _, time in found), voiced[-1, START]])
    return [float(time) for time in vowels[np.abs(vowels - times[:, None]).argmin(1)]]
