"""How each kind of value in an event is written, and what is accepted when it is read.

Writing brings a value into range and reading refuses one that is out of it, so that whatever we write can be read.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from altiverse.checks import EXTENT
from altiverse.events import LEVELS
from altiverse.net.protocol.wire import ProtocolError, Reader, Writer

LONGEST_ID = 96  # characters: a game's 64, and a client's prefix
_MOST_KEYS = 64


class Field(NamedTuple):
    write: Callable[[Writer, Any], None]
    read: Callable[[Reader], Any]


def within(value: float, low: float, high: float) -> float:
    if not low <= value <= high:  # NaN too
        raise ProtocolError(f"{value:g} is not a number from {low:g} to {high:g}")
    return value


def clamp(value: float, low: float, high: float) -> float:
    return min(value, high) if value >= low else low


def whole(high: int) -> Field:
    return Field(lambda out, value: out.whole(value % (high + 1)), lambda data: within(data.whole(), 0, high))


def steps(per_unit: int, low: float, high: float) -> Field:
    """A number that is a multiple of 1 / `per_unit`."""
    return Field(
        lambda out, value: out.signed(round(clamp(value, low, high) * per_unit)),
        lambda data: within(data.signed() / per_unit, low, high),
    )


def real(low: float, high: float) -> Field:
    return Field(lambda out, value: out.real(clamp(value, low, high)), lambda data: within(data.real(), low, high))


def triple(part: Field) -> Field:
    def write(out: Writer, point: Any) -> None:
        for value in point:
            part.write(out, value)

    return Field(write, lambda data: (part.read(data), part.read(data), part.read(data)))


def name(longest: int) -> Field:
    def read(data: Reader) -> str:
        if len(text := data.name()) > longest:
            raise ProtocolError(f"some text is longer than the limit of {longest:,} characters")
        return text

    return Field(lambda out, text: out.name(text[:longest]), read)


def choice(*words: str) -> Field:
    return Field(
        lambda out, word: out.whole(words.index(word)), lambda data: words[int(within(data.whole(), 0, len(words) - 1))]
    )


def blob(longest: int, unit: int = 1) -> Field:
    def read(data: Reader) -> bytes:
        if len(found := data.blob()) > longest:
            raise ProtocolError(f"some data is longer than the limit of {longest:,} bytes")
        if len(found) % unit:
            raise ProtocolError(f"some data is not in records of {unit} bytes")
        return found

    return Field(lambda out, value: out.blob(value[:longest]), read)


def either(*options: tuple[type | tuple[type, ...], Field]) -> Field:
    """The first option of which the value is an instance."""

    def write(out: Writer, value: Any) -> None:
        index = next(index for index, (kind, _) in enumerate(options) if isinstance(value, kind))
        out.whole(index)
        options[index][1].write(out, value)

    return Field(write, lambda data: options[int(within(data.whole(), 0, len(options) - 1))][1].read(data))


def mapping(values: Field) -> Field:
    keys = name(64)

    def write(out: Writer, entries: dict[str, Any]) -> None:
        kept = list(entries.items())[:_MOST_KEYS]
        out.whole(len(kept))
        for key, value in kept:
            keys.write(out, key)
            values.write(out, value)

    def read(data: Reader) -> dict[str, Any]:
        return {keys.read(data): values.read(data) for _ in range(int(within(data.whole(), 0, _MOST_KEYS)))}

    return Field(write, read)


def optional(field: Field) -> Field:
    return either((type(None), NOTHING), (object, field))


NOTHING = Field(lambda out, value: None, lambda data: None)
FLAG = Field(lambda out, value: out.whole(bool(value)), lambda data: bool(within(data.whole(), 0, 1)))
SHARE = Field(
    lambda out, value: out.byte(round(clamp(value, 0, 1) * LEVELS)), lambda data: within(data.byte() / LEVELS, 0, 1)
)
POINT = triple(steps(1000, -EXTENT, EXTENT))
HEADING = Field(
    lambda out, value: out.whole(round(value % 360 * 100) % 36000), lambda data: within(data.whole() / 100, 0, 360)
)
ID = name(LONGEST_ID)
TARGET = either((type(None), NOTHING), (str, ID), (object, POINT))
