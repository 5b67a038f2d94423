"""From any written word to ARPAbet phones: the CMU dictionary where it has the word, and rules where it has not."""

import functools
import importlib.util
import re
import unicodedata
from pathlib import Path

Phones = tuple[str, ...]
VOWELS = frozenset(("AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW"))
NO_MODEL = "pocketsphinx is not installed (it has no wheel for Python 3.14, nor for 3.12 on Linux arm64; 3.13 has one)"

_SPELLINGS = """
    tion=SH,AH,N sion=ZH,AH,N ough=OW eigh=EY igh=AY tch=CH sch=SH ch=CH sh=SH th=TH ph=F wh=W ck=K ng=NG qu=K,W gh=G
    zh=ZH kh=K ee=IY ea=IY ie=IY oo=UW ou=AW ow=OW oa=OW oi=OY oy=OY ai=EY ay=EY ei=EY ey=IY au=AO aw=AO ew=UW ue=UW
    er=ER ir=ER ur=ER ce=S,EH ci=S,IH cy=S,IY a=AE e=EH i=IH o=OW u=UH y=IY b=B c=K d=D f=F g=G h=HH j=JH k=K l=L m=M
    n=N p=P q=K r=R s=S t=T v=V w=W x=K,S z=Z
"""
_SOUNDS = {rule.split("=")[0]: rule.split("=")[1].split(",") for rule in _SPELLINGS.split()}
_SPELLING = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
_SMALL_NUMBERS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
"""
_NUMBERS = dict(zip((*range(20), *range(20, 100, 10)), _SMALL_NUMBERS.split(), strict=True))
_UNDECOMPOSED = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "þ": "th", "ð": "th"})
_SYLLABIC = ("HIRAGANA", "KATAKANA", "HANGUL", "ETHIOPIC", "DEVANAGARI", "BENGALI", "TAMIL", "TELUGU", "CHEROKEE")


def model_folder() -> Path:
    """pocketsphinx's English model, found without importing pocketsphinx."""
    spec = importlib.util.find_spec("pocketsphinx")
    return Path(spec.origin if spec and spec.origin else "pocketsphinx").parent / "model" / "en-us"


@functools.cache
def _dictionary() -> bytes:
    try:
        return b"\n" + (model_folder() / "cmudict-en-us.dict").read_bytes()
    except OSError:
        return b""


def look_up(word: str) -> Phones:
    """A lower-case word's first pronunciation, or nothing. Bisects the file: parsing it would stall a frame."""
    text, entry = _dictionary(), b"\n" + word.encode("ascii", "replace") + b" "
    low, high = 0, len(text)
    while high - low > 1024:
        middle = (low + high) // 2
        line = text.find(b"\n", middle)
        low, high = (middle, high) if text[line : line + len(entry)] < entry else (low, middle)
    # The margin covers the file's own ideas about where apostrophes and hyphens sort.
    found = text.find(entry, max(low - 4096, 0), high + 4096)
    return tuple(text[found + len(entry) : text.find(b"\n", found + 1)].decode().split()) if found >= 0 else ()


def _sound_out(word: str) -> Phones:
    word = re.sub(r"([a-z])\1{2,}", r"\1\1", word.replace("'", ""))
    word = re.sub(r"([^aeiou])\1", r"\1", word)
    word = re.sub(r"(?<=[aeiou][^aeiou])e(?=s?$)", "", word)  # silent, as in "made"
    phones: list[str] = []
    for phone in (phone for spelling in _SPELLING.findall(word) for phone in _SOUNDS[spelling]):
        if phone not in VOWELS and len(phones) >= 2 and not VOWELS.intersection(phones[-3:]):
            phones.append("AH")  # no mouth can say "zxcvbn" without one
        phones.append(phone)
    return tuple(phones) if VOWELS.intersection(phones) else (*phones, "AH")


@functools.lru_cache(maxsize=8192)
def pronounce(word: str) -> Phones:
    """Phones for a word of lower-case ASCII. There is always a vowel, unless the dictionary says otherwise."""
    return look_up(word) or _sound_out(word)


def _whole_number(number: int) -> list[str]:
    if number in _NUMBERS:
        return [_NUMBERS[number]]
    if number < 100:
        return [_NUMBERS[number - number % 10], _NUMBERS[number % 10]]
    unit, name = (10**6, "million") if number >= 10**6 else (1000, "thousand") if number >= 1000 else (100, "hundred")
    return [*_whole_number(number // unit), name, *(_whole_number(number % unit) if number % unit else [])]


def number_words(digits: str) -> list[str]:
    """How "42", "1,000" or "3.14" is read. Long numbers, and those with a leading zero, go digit by digit."""
    whole, _, fraction = digits.replace(",", "").partition(".")
    if len(whole) > 9 or whole.startswith("0"):
        words = [_NUMBERS[int(digit)] for digit in whole]
    elif len(digits) == 4 and 1100 <= int(whole) < 2000 and int(whole) % 100 >= 10:  # a year
        words = _whole_number(int(whole[:2])) + _whole_number(int(whole[2:]))
    else:
        words = _whole_number(int(whole))
    return [*words, "point", *(_NUMBERS[int(digit)] for digit in fraction)] if fraction else words


@functools.lru_cache(maxsize=4096)
def _romanise_letter(letter: str) -> str:
    """Unicode's names hold rough sounds: CYRILLIC SMALL LETTER PE, HIRAGANA LETTER MA, GREEK SMALL LETTER MU."""
    name = unicodedata.name(letter, "").split()
    sound = name[-1].lower() if name else ""
    if not sound.isalpha():  # an ideograph: some syllable, and always the same one
        return "mdlbsknjfpg"[ord(letter) % 11] + "aioua"[ord(letter) // 11 % 5]
    if name[0] in _SYLLABIC:
        return sound
    if name[0] == "CYRILLIC" and len(sound) == 2 and sound[0] in "ei":
        return sound[1]  # EM, EL, IE
    return sound[:2] if sound[:2] in ("ch", "sh", "zh", "th", "ph", "ya", "yu") else sound[0]


def romanise(word: str) -> str:
    """Letters of any script as lower-case ASCII that sounds roughly alike."""
    if word.isascii():
        return word.lower()
    # Accents come off, but Hangul stays whole: its syllables are named by their sound.
    plain = word.casefold().translate(_UNDECOMPOSED)
    letters = "".join(c if "가" <= c <= "힣" else unicodedata.normalize("NFKD", c) for c in plain)
    return "".join(c.lower() if c.isascii() else _romanise_letter(c) for c in letters if c.isalpha() or c == "'")
