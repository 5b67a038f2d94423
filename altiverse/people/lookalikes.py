"""Which names could be taken for each other."""

import functools
import unicodedata


@functools.lru_cache(4096)
def skeleton_of(name: str) -> str:
    """The same for names that differ only in case, spaces, marks, or characters that Unicode lists as confusable."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if unicodedata.category(each)[0] not in "MCZ")
    return _prototypes(_prototypes(plain).casefold()).casefold().replace("i", "l")


def _prototypes(text: str) -> str:
    from confusable_homoglyphs.confusables import confusables_data as alike  # which takes a moment to load

    def prototype(character: str) -> str:
        """The table lists a prototype's many lookalikes, and each lookalike's one prototype."""
        others = [each["c"] for each in alike.get(character, ())]
        is_lookalike = len(others) == 1 and (len(alike.get(others[0], ())) > 1 or others[0] < character)
        return str(others[0]) if is_lookalike else character

    return "".join(map(prototype, text)).replace("m", "rn")
