"""Numbers and text as few bytes. The format is flat, so that no message can nest."""

import itertools
import struct

from altiverse.errors import AltiverseError

MOST_NAMES = 4096  # that a connection remembers
_LONGEST_KEPT_NAME = 64  # characters
_RECENT = 48  # names in which a new one's beginning is looked for
_DOUBLE = struct.Struct("<d")


class ProtocolError(AltiverseError):
    """A message that no well-behaved peer would send."""


class Writer:
    """With `names`, a name is spelt out once, borrowing its beginning from another, and is then a number."""

    def __init__(self, names: dict[str, int] | None = None) -> None:
        self.data = bytearray()
        self._names = names

    def whole(self, number: int) -> None:
        while number > 0x7F:
            self.data.append(number & 0x7F | 0x80)
            number >>= 7
        self.data.append(number)

    def signed(self, number: int) -> None:
        self.whole(number * 2 if number >= 0 else -number * 2 - 1)

    def byte(self, number: int) -> None:
        self.data.append(number)

    def real(self, number: float) -> None:
        self.data += _DOUBLE.pack(number)

    def blob(self, data: bytes) -> None:
        self.whole(len(data))
        self.data += data

    def name(self, name: str) -> None:
        names = self._names
        if names is not None and name in names:
            self.whole(names[name] * 2 + 1)
            return
        shared, number = 0, 0
        if names:
            recent = itertools.islice(reversed(names.items()), _RECENT)
            shared, number = max((_shared(name, other), number) for other, number in recent)
        shared = shared if shared > 2 else 0
        spelt = name[shared:].encode(errors="replace")
        self.whole(len(spelt) * 4 + 2 * bool(shared))
        if shared:
            self.whole(number)
            self.whole(shared)
        self.data += spelt
        if names is not None and len(names) < MOST_NAMES and len(name) <= _LONGEST_KEPT_NAME:
            names[name] = len(names)


def _shared(name: str, other: str) -> int:
    return sum(1 for _ in itertools.takewhile(bool, map(str.__eq__, name, other)))


class Reader:
    def __init__(self, data: bytes, names: list[str] | None = None, start: int = 0) -> None:
        self._data, self._names, self._at = data, names, start

    @property
    def finished(self) -> bool:
        return self._at >= len(self._data)

    def whole(self) -> int:
        data, at, number, shift = self._data, self._at, 0, 0
        while at < len(data) and shift < 70:
            byte = data[at]
            at += 1
            if byte < 0x80:
                self._at = at
                return number | byte << shift
            number |= (byte & 0x7F) << shift
            shift += 7
        raise ProtocolError("a number is cut short or too long")

    def byte(self) -> int:
        return self.take(1)[0]

    def signed(self) -> int:
        number = self.whole()
        return ~(number >> 1) if number & 1 else number >> 1

    def real(self) -> float:
        number: float = _DOUBLE.unpack(self.take(_DOUBLE.size))[0]
        return number

    def blob(self) -> bytes:
        return self.take(self.whole())

    def name(self) -> str:
        code, names = self.whole(), self._names
        if code & 1:
            return self._known(code >> 1)
        beginning = self._known(self.whole())[: self.whole()] if code & 2 else ""
        try:
            name = beginning + self.take(code >> 2).decode()
        except UnicodeDecodeError:
            raise ProtocolError("some text is not UTF-8") from None
        if names is not None and len(names) < MOST_NAMES and len(name) <= _LONGEST_KEPT_NAME:
            names.append(name)
        return name

    def _known(self, number: int) -> str:
        if self._names is None or number >= len(self._names):
            raise ProtocolError("a name is used before it is spelt out")
        return self._names[number]

    def take(self, count: int) -> bytes:
        if self._at + count > len(self._data):
            raise ProtocolError("a message is cut short")
        self._at += count
        return self._data[self._at - count : self._at]
