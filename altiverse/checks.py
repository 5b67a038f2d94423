"""Arguments are checked at the door, so that nothing wild reaches a kernel or the network."""

import math
import operator
import os
from typing import Any, NamedTuple

from altiverse.errors import AltiverseError
from altiverse.events import Point

EXTENT = 1e6  # metres from the origin
LONGEST = 1e6  # seconds


class XYZ(NamedTuple):
    """A point as it is handed back: a plain tuple, which also has Ursina's `.x`, `.y` and `.z`."""

    x: float
    y: float
    z: float


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    try:
        checked = math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, OverflowError):
        checked = math.nan
    if not math.isfinite(checked):
        raise AltiverseError(f"{name} must be a finite number, not {value!r:.80}")
    if not low <= checked <= high:
        raise AltiverseError(f"{name} must be from {low:g} to {high:g}, not {checked:g}")
    return checked


def whole_number(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise AltiverseError(f"{name} must be a whole number, not {value!r:.80}") from None


def path(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise AltiverseError(f"{name} must be a path, not {value!r:.80}")
    return os.fsdecode(value)


def seconds(name: str, value: Any) -> float | None:
    """A span of time, or None."""
    return None if value is None else number(name, value, 0, LONGEST)


def point(name: str, value: Any, extent: float = EXTENT) -> Point:
    try:
        x, y, z = [] if isinstance(value, str | bytes) else value
    except (TypeError, ValueError):
        raise AltiverseError(f"{name} must be three numbers (x, y, z), not {value!r:.80}") from None
    return (
        number(f"{name}'s x", x, -extent, extent),
        number(f"{name}'s y", y, -extent, extent),
        number(f"{name}'s z", z, -extent, extent),
    )


def text(name: str, value: Any, longest: int = 200) -> str:
    """Text that can be encoded: a lone surrogate becomes a question mark."""
    if not isinstance(value, str):
        raise AltiverseError(f"{name} must be text, not {value!r:.80}")
    if len(value) > longest:
        raise AltiverseError(f"{name} is limited to {longest:,} characters, and this has {len(value):,}")
    return value.encode(errors="replace").decode()


def to_millimetres(place: Point) -> Point:
    return round(place[0], 3), round(place[1], 3), round(place[2], 3)
