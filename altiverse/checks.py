"""Arguments are checked at the door, so that nothing wild reaches a kernel or the network."""

import errno
import functools
import inspect
import math
import operator
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any, NamedTuple, TypeVar

from altiverse.errors import AltiverseError, unknown
from altiverse.events import Point

EXTENT = 1e6  # metres from the origin
LONGEST = 1e6  # seconds
_SUSPENDING = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR | inspect.CO_GENERATOR

Kind = TypeVar("Kind")
Function = TypeVar("Function", bound=Callable[..., Any])


class XYZ(NamedTuple):
    """A point as it is handed back: a plain tuple, which also has Ursina's `.x`, `.y` and `.z`."""

    x: float
    y: float
    z: float


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if type(value) is float and low < value < high:
        return value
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
    found = os.fsdecode(value)
    try:
        Path(found).stat()
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:
            raise AltiverseError(f"{name} has too long a path: {found!r:.80}") from None
    except ValueError:
        raise AltiverseError(f"{name} must be a path, not {value!r:.80}") from None
    return found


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


def flag(name: str, value: Any) -> bool:
    """Whatever has a truth, except text: "false" would be true."""
    try:
        if not isinstance(value, str | bytes):
            return bool(value)
    except ValueError:
        pass
    raise AltiverseError(f"{name} must be True or False, not {value!r:.80}")


def choice(name: str, value: Any, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        raise unknown(name, value, known)
    return value


def function(name: str, value: Function) -> Function:
    if not callable(value):
        raise AltiverseError(f"{name} must be callable, and {value!r:.80} is not")
    return value


def handler(name: str, value: Function) -> Function:
    """A function that does its work when it is called. Nothing of ours would await one, or iterate over it."""
    inner: Any = value
    inner = inner.func if type(inner) is functools.partial else inner
    inner = inner.__func__ if type(inner) is MethodType else inner
    if type(inner) is FunctionType and not inner.__code__.co_flags & _SUSPENDING and not value.__dict__:
        return value  # the usual cases, which `inspect` is slow to tell
    if inspect.iscoroutinefunction(value) or inspect.isasyncgenfunction(value) or inspect.isgeneratorfunction(value):
        raise AltiverseError(f"{name} must be a plain function: one with `async` or `yield` would never run")
    return function(name, value)


def instance(name: str, value: Any, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise AltiverseError(f"{name} must be of the type {kind.__name__}, not {value!r:.80}")
    return value


def several(name: str, value: Any, kind: type[Kind]) -> list[Kind]:
    """A list as it is, or a list of anything else that can be iterated over."""
    if not isinstance(value, Iterable) or isinstance(value, str | bytes):
        raise AltiverseError(f"{name} must be a list, not {value!r:.80}")
    found = value if isinstance(value, list) else list(value)
    for each in found:
        if not isinstance(each, kind):
            raise AltiverseError(f"each of {name} must be of the type {kind.__name__}, not {each!r:.80}")
    return found


def size(name: str, value: Any, most: int) -> tuple[int, int]:
    """A width and a height in pixels, or one number for both."""
    try:
        width, height = value if isinstance(value, Iterable) else (value, value)
    except (TypeError, ValueError):
        raise AltiverseError(f"{name} must be a width and a height, not {value!r:.80}") from None
    return round(number("width", width, 1, most)), round(number("height", height, 1, most))


def channels(name: str, value: Any, most: float) -> tuple[float, ...]:
    """A colour: red, green and blue, and maybe alpha."""
    found = tuple(number(name, channel, 0, most) for channel in several(name, value, object))
    if len(found) not in (3, 4):
        raise AltiverseError(f"{name} must be three or four numbers, not {value!r:.80}")
    return found


def span(name: str, value: Any) -> float:
    """A distance or a time, where infinity is no limit."""
    return value if isinstance(value, float) and value == math.inf else number(name, value, 0)


# These make checks for the attributes of a `Guarded`.


def between(low: float, high: float = math.inf) -> Callable[[str, Any], float]:
    return lambda name, value: number(name, value, low, high)


def optional(check: Callable[[str, Any], Kind]) -> Callable[[str, Any], Kind | None]:
    return lambda name, value: None if value is None else check(name, value)


def of_type(kind: type[Kind]) -> Callable[[str, Any], Kind]:
    return lambda name, value: instance(name, value, kind)


def list_of(kind: type[Kind]) -> Callable[[str, Any], list[Kind]]:
    return lambda name, value: several(name, value, kind)


def to_millimetres(place: Point) -> Point:
    return round(place[0], 3), round(place[1], 3), round(place[2], 3)
