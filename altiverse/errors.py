"""What goes wrong, in words that a user can act on."""

import difflib
import logging
import re
from collections.abc import Callable, Iterable

log = logging.getLogger("altiverse")


class AltiverseError(Exception):
    """Every error that input can cause. The message names the cause."""


def suggest(name: object, known: Iterable[str]) -> str:
    """The tail of a message about a misspelt name: the nearest match, or else the choices."""
    choices = sorted(known)
    by_lower_case = {choice.lower(): choice for choice in choices}
    wanted = str(name)[:200].lower()
    within = sorted((choice for choice in by_lower_case if wanted in re.split("[_/]", choice)), key=len)
    if nearest := difflib.get_close_matches(wanted, by_lower_case, n=1, cutoff=0.8 if within else 0.6) or within:
        return f'; did you mean "{by_lower_case[nearest[0]]}"?'
    if not choices:
        return ""
    return f"; choose from {', '.join(choices[:16])}{', ...' if len(choices) > 16 else ''}"


def unknown(kind: str, name: object, known: Iterable[str]) -> AltiverseError:
    return AltiverseError(f'there is no {kind} "{str(name)[:200]}"{suggest(name, known)}')


def call_safely(handler: Callable[..., object], *arguments: object) -> None:
    """A game's handler that raises is reported, and the world goes on."""
    try:
        handler(*arguments)
    except Exception:
        log.exception("the handler %s failed", getattr(handler, "__qualname__", handler))
