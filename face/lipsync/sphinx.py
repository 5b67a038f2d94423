"""pocketsphinx, asked only in the ways that it survives. It holds the GIL: never import this in a game's process."""

import contextlib
import difflib
import itertools
import math
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pocketsphinx import Decoder

from face.lipsync.audio import RATE
from face.lipsync.pronounce import look_up, model_folder, pronounce
from face.lipsync.visemes import SIL, viseme_of
from face.muscles import Floats

# Without dither it hears words in digital silence, and without wide beams it gives up on synthetic voices.
_QUIET = {"loglevel": "FATAL", "dither": True, "seed": 1}
_ALIGNING = {**_QUIET, "lm": None, "dict": None, "bestpath": False, "beam": 1e-100, "wbeam": 1e-80, "pbeam": 1e-100}
_RECOGNISING = {**_QUIET, "lm": "en-us.lm.bin", "dict": "cmudict-en-us.dict"}
# With so few words to choose from, every third frame will do.
_FOLLOWING = {**_QUIET, "lm": None, "dict": None, "fwdflat": False, "ds": 3}
_HALF_A_FRAME = RATE // 200
_BACK_OFF = 0.1  # the chance that a reader leaves the transcript's order after a word


class PhoneAlignment(NamedTuple):
    phones: list[str]
    starts: list[float]  # seconds
    misfit: float  # the acoustic cost a frame of speech: about 10 to 30 for the right words, and over 60 for others


def _decoder(**settings: object) -> Any:
    """On Windows it cannot open a path that is not ASCII, so every file is named from inside its folder."""
    with contextlib.chdir(model_folder()):
        return Decoder(hmm="en-us", **settings)


def _pronunciations(word: str) -> Iterable[tuple[str, str]]:
    yield word, " ".join(pronounce(word))
    for variant in (f"{word}({number})" for number in range(2, 6)):
        if not (phones := look_up(variant)):
            return
        yield variant, " ".join(phones)


def _teach(decoder: Any, words: Iterable[str]) -> None:
    for word in dict.fromkeys(words):
        if decoder.lookup_word(word) is None:
            for name, phones in _pronunciations(word):
                decoder.add_word(name, phones, False)


def _decode(decoder: Any, samples: Floats) -> None:
    gain = 20_000 / max(float(np.abs(samples).max()), 1e-4)
    decoder.start_utt()
    decoder.process_raw((samples * gain).astype("<i2").tobytes(), full_utt=True)
    decoder.end_utt()


def _words_heard(decoder: Any, samples: Floats) -> list[str]:
    _decode(decoder, samples)
    return list(hypothesis.hypstr.split()) if (hypothesis := decoder.hyp()) else []


def _align(decoder: Any, samples: Floats, words: Sequence[str]) -> PhoneAlignment | None:
    try:
        _teach(decoder, words)
        decoder.set_align_text(" ".join(words))
        if not _words_heard(decoder, samples):
            return None
        decoder.set_alignment()
        _decode(decoder, samples)  # from here on, hyp() would crash
        phones = [(p.name, p.start, p.duration, p.score) for word in decoder.get_alignment() for p in word]
    except RuntimeError:
        return None
    spoken = sum(frames for name, _, frames, _ in phones if viseme_of(name) != SIL)
    misfit = -sum(phone[3] for phone in phones) / max(spoken, 1)
    return PhoneAlignment([phone[0] for phone in phones], [phone[1] / 100 for phone in phones], misfit)


def _bigrams(words: Sequence[str]) -> str:
    """A language model, as ARPA text, that expects any stretch of these words."""
    singles, pairs = Counter(words), Counter(itertools.pairwise(words))
    back_off = math.log10(_BACK_OFF)
    lines = ["\\data\\", f"ngram 1={len(singles) + 2}", f"ngram 2={len(pairs)}", "", "\\1-grams:"]
    lines += ["-0.3 </s> 0", "-99 <s> 0"]
    lines += [f"{math.log10(count / len(words)):.4f} {word} {back_off}" for word, count in singles.items()]
    lines += ["", "\\2-grams:"]
    lines += [f"{math.log10((1 - _BACK_OFF) * count / singles[a]):.4f} {a} {b}" for (a, b), count in pairs.items()]
    return "\n".join([*lines, "", "\\end\\", ""])


class Sphinx:
    """Each decoder is loaded when it is first needed. Samples are mono, at RATE, and at most half a minute."""

    def __init__(self) -> None:
        self._expected: Sequence[str] = ()
        self._follower: Any = None

    @cached_property
    def _aligner(self) -> Any:
        return _decoder(**_ALIGNING)

    @cached_property
    def _second_aligner(self) -> Any:
        return _decoder(**_ALIGNING, warp_params="1.08")  # hears a longer vocal tract

    @cached_property
    def _recogniser(self) -> Any:
        return _decoder(**_RECOGNISING)

    def recognise(self, samples: Floats) -> list[str]:
        return _words_heard(self._recogniser, samples)

    def follow(self, samples: Floats, transcript: Sequence[str]) -> list[str]:
        """The words of a long transcript that are spoken in this part of its recording."""
        if transcript is not self._expected:
            self._follower = _decoder(**_FOLLOWING)
            _teach(self._follower, sorted(set(transcript)))
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                Path("transcript.lm").write_text(_bigrams([*transcript, *transcript[:1]]))
                self._follower.add_lm_file("transcript", "transcript.lm")
            self._follower.activate_search("transcript")
            self._expected = transcript
        return _words_heard(self._follower, samples)

    def align(self, samples: Floats, words: Sequence[str]) -> PhoneAlignment | None:
        """None where the words cannot be fitted to the sound at all."""
        too_many = len(words) > 12 * len(samples) / RATE
        return _align(self._aligner, samples, words) if words and not too_many else None

    def refine(self, samples: Floats, words: Sequence[str], first: PhoneAlignment) -> PhoneAlignment:
        """Average each boundary with a second opinion, taken half a frame later and with another vocal tract."""
        second = _align(self._second_aligner, samples[_HALF_A_FRAME:], words)
        if second is None:
            return first
        starts = np.array(first.starts)
        for a, b, size in difflib.SequenceMatcher(None, first.phones, second.phones, False).get_matching_blocks():
            starts[a : a + size] = (starts[a : a + size] + second.starts[b : b + size] + _HALF_A_FRAME / RATE) / 2
        starts[0] = 0
        return first._replace(starts=np.maximum.accumulate(starts).tolist())
