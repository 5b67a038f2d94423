"""A player's lists of people: the blocked, the muted, the hidden, and friends."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from altiverse.errors import AltiverseError
from altiverse.mind.mood.senders import PublicKey

KeyOf = Callable[[Any], PublicKey | None]
_KEYED = re.compile(r"(.*)#([0-9a-f]{64})", re.DOTALL)


def label_of(source: Any) -> str:
    """An avatar's name or an item's kind, which outlast ids."""
    label = source if isinstance(source, str) else getattr(source, "name", None)
    if not isinstance(label, str):
        raise AltiverseError(f"a source must be an avatar, an item or a name, not {source!r:.80}")
    return label


def split_entry(entry: str) -> tuple[str, str]:
    """The name and the key of an entry. The key is empty if it goes by name."""
    found = _KEYED.fullmatch(entry)
    return (found[1], found[2]) if found else (entry, "")


class PeopleSet:
    """Another player is entered as "name#key" and known by the key alone. Anything else goes by its name."""

    def __init__(self, key_of: KeyOf, changed: Callable[[], None]) -> None:
        self._key_of, self._changed = key_of, changed
        self._entries: dict[str, str] = {}  # by key, or else by name

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._entries.values()))

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, source: Any) -> bool:
        return self.matches(filter(None, self._split(source)))

    def add(self, source: Any) -> None:
        """An avatar, an item, a name, or one of the entries that iterating gives."""
        name, key = self._split(source)
        self._entries[key or name.strip()] = f"{name}#{key}" if key else name
        self._changed()

    def discard(self, source: Any, namesakes: bool = True) -> None:
        """A bare name takes out everyone who was entered under it."""
        name, key = self._split(source)
        alike = [at for at, had in self._entries.items() if namesakes and not key and split_entry(had)[0] == name]
        for at in (key, name.strip(), *alike):
            self._entries.pop(at, None)
        self._changed()

    def matches(self, labels: Iterable[str]) -> bool:
        return bool(self._entries) and any(label.strip() in self._entries for label in labels)

    def _split(self, source: Any) -> tuple[str, str]:
        name = label_of(source)
        if key := self._key_of(source):
            return name, str(key)
        return split_entry(name) if isinstance(source, str) else (name, "")
