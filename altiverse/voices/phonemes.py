"""From a synthesiser's timed phonemes, in the International Phonetic Alphabet, to timed visemes."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from face.lipsync.pronounce import romanise
from face.lipsync.prosody import decibels, with_loudness, with_stress
from face.lipsync.track import SHAPE, START, STRESS, Track, make_track
from face.lipsync.visemes import AA, CH, DD, EH, FF, IH, KK, NN, OH, OU, PP, RR, SIL, SS, TH
from face.muscles import Floats

_LETTERS = {
    PP: "pbmɓʙʘβ",
    FF: "fvɱʋⱱɸ",
    TH: "θð",
    DD: "tdʈɖɗɾɽǀǃǁǂ",
    KK: "kgɡqɢɠʛŋɴxɣχʁʀħʕʜʢʡʔhɦcɟʄçʝɰ",
    CH: "ʃʒʂʐɕʑɧʧʤʨʥ",
    SS: "szʦʣ",
    NN: "nlɲɳɫɬɮɭʎʟɺ",
    RR: "rɹɻɚɝ",
    AA: "aɑæɐʌəɶ",
    EH: "eɛɜɘɤε",
    IH: "iɪjɨɯᵻ",
    OH: "oɔɒøœɵɞ",
    OU: "uʊwʉyʏʍɥᵿ",
}
_VISEMES = {letter: viseme for viseme, letters in _LETTERS.items() for letter in letters}
_PAUSES = frozenset("^$.,;:!?…—。，、；：！？")
_STRESSED, _BETWEEN = "ˈ", frozenset("_ˈˌ ")
_PINYIN = {"zh": "ʂ", "ch": "ʂ", "sh": "ʂ", "ng": "ŋ", "j": "ɕ", "q": "ɕ", "x": "ɕ", "c": "s", "y": "j", "v": "y"}
# The model gives time to the padding, spaces and stress marks before a phoneme, and is already saying it in this share
# of that. Its times follow the sound by a few milliseconds more.
_EARLY, _LONGEST_LEAD, _LATENESS = 0.75, 0.12, 0.02
_SOFTER = 5.0  # dB. The sound is brought up to a level at which every vowel would open the jaw fully.


def _letters(symbol: str, pinyin: bool) -> str:
    if pinyin:
        symbol = re.sub("|".join(_PINYIN), lambda found: _PINYIN[found[0]], symbol.replace("Ø", ""))
    # Some voices read plain letters, of any script.
    plain = (romanise(c) if c not in _VISEMES and unicodedata.category(c) in ("Ll", "Lu", "Lo") else c for c in symbol)
    return "".join(letter for letter in "".join(plain) if letter in _VISEMES)


def track_of_phonemes(timed: Sequence[tuple[str, float]], samples: Floats, rate: int, *, pinyin: bool = False) -> Track:
    """`timed` has each symbol and its seconds. Marks of stress, length and tone take time, but have no shape."""
    cues: list[tuple[float, float, float, float]] = [(0.0, SIL, 0, 0)]
    time, lead, stressed = -_LATENESS, 0.0, False
    for symbol, seconds in timed:
        letters = _letters(symbol, pinyin)
        start = max(time - min(lead * _EARLY, _LONGEST_LEAD), cues[-1][START])
        for index, letter in enumerate(letters):
            viseme, length = _VISEMES[letter], max(time + seconds - start, 0.0) / len(letters)
            cues.append((start + index * length, viseme, 0, stressed and viseme >= AA))
            stressed = stressed and viseme < AA
        if symbol in _PAUSES:
            cues.append((max(time + _LATENESS, cues[-1][START]), SIL, 0, 0))
        stressed |= symbol == _STRESSED
        lead = lead + seconds if symbol in _BETWEEN else 0.0
        time += seconds
    track = with_loudness(make_track(cues, len(samples) / rate), decibels(samples, rate) - _SOFTER)
    return _with_beats(track[np.diff(track[:, START], append=np.inf) > 0])


def _with_beats(track: Track) -> Track:
    """Nearly every word has a marked vowel. Only the longest and loudest of them move the head and the hands."""
    marked = track[:, STRESS] > 0
    if not marked.any():
        return with_stress(track)
    vowels = track.copy()
    vowels[~marked, SHAPE] = SIL
    glides = np.flatnonzero(marked[:-1] & ~marked[1:] & (track[1:, SHAPE] >= AA)) + 1
    kept = np.setdiff1d(np.arange(len(track)), glides)  # a diphthong is as long as both its halves
    track[kept, STRESS] = with_stress(vowels[kept])[:, STRESS]
    return track
