"""What a transition's `on:` may notice other people doing."""

import functools
import re
import unicodedata
from typing import Annotated

from msgspec import Meta, Struct

OCCASIONS = ("heard", "gesture", "touched", "hit", "given")
Words = Annotated[str, Meta(max_length=200)]
AimedName = Annotated[str, Meta(extra={"names": "aimed gestures"})]
ItemName = Annotated[str, Meta(extra={"names": "items"})]
_NAMED = 3  # words in an event's name
# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese. Korean joins its particles.
_UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])")


class Noticing(Struct, forbid_unknown_fields=True):
    """Something that another person does. With several keys, any one of them will do."""

    heard: Annotated[
        bool | Words | Annotated[list[Words], Meta(min_length=1, max_length=1000)],
        Meta(description="words or phrases said within 6 m; true for any line"),
    ] = False
    gesture: Annotated[
        bool | AimedName | Annotated[list[AimedName], Meta(min_length=1)],
        Meta(description="gestures aimed at it; true for any"),
    ] = False
    touched: Annotated[bool, Meta(description="someone's hand is put on it")] = False
    hit: Annotated[bool, Meta(description="it takes a blow")] = False
    given: Annotated[
        bool | ItemName | Annotated[list[ItemName], Meta(min_length=1)],
        Meta(description="kinds of item handed to it; true for any"),
    ] = False
    meant: Annotated[
        bool, Meta(description="only words that are addressed to it, and gestures that no mood made unasked")
    ] = False

    def __post_init__(self) -> None:
        if "" in map(plain_words, self.listed("heard")):
            raise ValueError('"heard" needs words, and one of these has no letter, digit or symbol')
        if not self.occasions:
            raise ValueError(f"this notices nothing: give one of {', '.join(OCCASIONS)}")

    @property
    def occasions(self) -> list[str]:
        return [occasion for occasion in OCCASIONS if getattr(self, occasion) is not False]

    @property
    def name(self) -> str:
        """What tools call the event, such as "heard ghost"."""
        parts = []
        for occasion in self.occasions:
            words = self.listed(occasion)
            parts.append(f"{occasion} {', '.join(words[:_NAMED])}{'...' * (len(words) > _NAMED)}".strip())
        return " or ".join(parts)

    def listed(self, occasion: str) -> list[str]:
        wanted = getattr(self, occasion)
        return [] if isinstance(wanted, bool) else [wanted] if isinstance(wanted, str) else wanted

    def takes(self, occasion: str, what: str, meant: bool) -> bool:
        """`what` is a gesture, a kind of item, or a line as `plain_words` gives it."""
        if (wanted := getattr(self, occasion)) is False or (self.meant and not meant):
            return False
        if occasion == "heard":
            return wanted is True or any(_cached_words(phrase) in what for phrase in self.listed(occasion))
        return wanted is True or what in self.listed(occasion)


def plain_words(text: str) -> str:
    """In lower case, with no punctuation and a space round each word, so that `in` finds whole words."""
    folded = _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFKC", text).casefold())
    kept = ((character, unicodedata.category(character)) for character in folded if character != "\ufe0f")
    words = "".join(c if sort[0] in "LNM" else f" {c} " if sort == "So" else " " for c, sort in kept).split()
    return f" {' '.join(words)} " if words else ""


_cached_words = functools.lru_cache(maxsize=8192)(plain_words)
