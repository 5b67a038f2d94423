"""Checks the YAML that actors load by path, and packs do not: networks of goals, and rules for chat."""

import importlib
import re
from pathlib import Path

from altiverse.errors import AltiverseError
from hfusm.definition.reader import read_file
from hfusm.definition.text import decode
from hfusm.problems import DefinitionError, Mark, Problem

# By telltale key. They are imported only when such a file turns up, since they bring a whole World with them.
_NETWORK, _CHAT = ("goals.network", "load_network"), ("talking.rules", "load_chat_rules")
_LOADERS = {"skills": _NETWORK, "receptors": _NETWORK, "otherwise": _CHAT, "open": _CHAT}


def is_actor_file(path: Path) -> bool:
    return _loader(path) is not None


def actor_problems(path: Path) -> list[Problem]:
    loader = _loader(path)
    assert loader is not None
    try:
        getattr(importlib.import_module(f"altiverse.actors.{loader[0]}"), loader[1])(path)
    except DefinitionError as error:
        return error.problems
    except AltiverseError as error:
        return [_problem(path, line) for line in str(error).splitlines()]
    return []


def _loader(path: Path) -> tuple[str, str] | None:
    try:
        keys = read_file(path).mapping
    except DefinitionError:
        return None
    return next((_LOADERS[key] for key in keys if key in _LOADERS and "states" not in keys), None)


def _problem(path: Path, text: str) -> Problem:
    if (match := re.fullmatch(rf"{re.escape(str(path))}:(\d+):(\d+): (.*)", text)) is None:
        return Problem(Mark(str(path)), text)
    line, lines = int(match[1]), decode(path.read_bytes(), "replace").splitlines()
    return Problem(Mark(str(path), line, int(match[2]), "".join(lines[line - 1 : line])), match[3])
