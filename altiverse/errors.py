"""What goes wrong, in words that a user can act on."""

import difflib
import logging
import re
import traceback
from collections.abc import Callable, Iterable

# Terminal codes, line ends, the marks that reorder text, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(text: object, keep: str = "") -> str:
    """Anyone's text, fit for a terminal: what would not print as itself is spelt out, unless it is in `keep`."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], str(text))


def _escape_record(record: logging.LogRecord) -> bool:
    """A record is one line. A traceback or a list of a pack's problems goes on behind a margin."""
    listing = isinstance(record.args, tuple) and any(hasattr(argument, "problems") for argument in record.args)
    message = record.getMessage()
    record.msg, record.args = _behind_margin(message) if listing else escaped(message), ()
    if record.exc_info and record.exc_info[1]:
        record.exc_text = _behind_margin("\n" + "".join(traceback.format_exception(record.exc_info[1])).rstrip())[1:]
    return True


def _behind_margin(text: str) -> str:
    return escaped(text, "\n\t").replace("\n", "\n| ")


def logger(name: str) -> logging.Logger:
    """Every logger of ours comes from here, since what we log quotes other players' names."""
    found = logging.getLogger(name)
    found.addFilter(_escape_record)
    return found


log = logger("altiverse")


class AltiverseError(Exception):
    """Every error that input can cause. The message names the cause."""

    def __str__(self) -> str:
        return escaped(super().__str__(), "\n\t")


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
    return AltiverseError(escaped(f'there is no {kind} "{str(name)[:200]}"{suggest(name, known)}'))


def call_safely(handler: Callable[..., object], *arguments: object) -> None:
    """A game's handler that raises is reported, and the world goes on."""
    try:
        handler(*arguments)
    except Exception:
        log.exception("the handler %s failed", getattr(handler, "__qualname__", handler))
