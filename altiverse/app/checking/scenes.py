"""Checks the files that are read against a whole library: stage scripts, and scenarios."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from altiverse.app.scenarios.loading import load_scenarios
from altiverse.errors import AltiverseError
from altiverse.library.packs import BUILT_IN, KINDS, inner_packs, is_definition
from altiverse.library.zips import is_zip, unzipped
from hfusm.definition.text import decode
from hfusm.problems import Mark, Problem, Problems

_SCRIPT_FOLDERS = ("scripts", "scenes")
_TESTS = "tests"
_TEXTS = "*.[Tt][Xx][Tt]"
_NO_SCRIPTS = re.compile("readme|licen[cs]e|credits|notice|requirements", re.IGNORECASE)


def packs_in(path: Path) -> list[Path]:
    """A folder, and the packs that it wraps if it is none itself."""
    folder = unzipped(path)
    is_whole = _is_pack(folder) or folder.absolute().name.lower() == _TESTS
    return [folder] if is_whole else [folder, *inner_packs(folder)]


def script_and_packs(script: Path, packs: Sequence[Path]) -> tuple[Path, list[Path]]:
    """Where a script really lies, as it may be in a zip, and the packs with its own among them."""
    if archive := next(filter(is_zip, script.parents), None):
        folder, inner = unzipped(archive), script.relative_to(archive)
        found = next((pack / inner for pack in packs_in(folder) if (pack / inner).is_file()), None)
        if found is None:
            raise AltiverseError(f'{archive} has no file "{inner.as_posix()}"')
        script = found
    if not script.is_file() or not _is_pack(home := _home(script.parent)):
        return script, list(packs)
    given = [each.resolve() for pack in packs if unzipped(pack).is_dir() for each in packs_in(pack)]
    return script, list(packs) if home.resolve() in given else without_built_in([*packs, archive or home])


def without_built_in(packs: Iterable[Path]) -> list[Path]:
    return [pack for pack in dict.fromkeys(packs) if pack.resolve() != BUILT_IN.resolve()]


def scene_files(path: Path) -> dict[Path, Path]:
    """The scripts and scenarios that `path` stands for, each with its pack."""
    try:
        if path.is_file() and not is_zip(path):
            home, folder = _home(path.parent), path.absolute().parent.name.lower()
            is_script = path.suffix.lower() == ".txt" and not is_definition(path.stem) and folder not in KINDS
            return {path: home} if is_script or (is_definition(path.name) and folder == _TESTS) else {}
        return {file: _home(folder) for folder in packs_in(path) for file in _within(folder)}
    except (OSError, AltiverseError):
        return {}  # the search for definitions says why


def scene_problems(files: dict[Path, Path], packs: Sequence[Path]) -> list[Problem]:
    problems = Problems()
    for file, home in files.items():
        loaded = without_built_in([*packs, *[home] * _is_pack(home)])
        if is_definition(file.name):
            load_scenarios(file, home, loaded, problems)
        else:
            problems.extend(_script_problems(file, loaded))
    return problems.all


def _script_problems(file: Path, packs: Sequence[Path]) -> list[Problem]:
    # Only now, since they bring a whole World with them.
    from altiverse.actors.scripts.reading.reader import load_script
    from altiverse.library.library import ContentError, Library

    try:
        return [
            _problem(file, text)._replace(severity="warning") for text in load_script(file, Library(packs)).warnings
        ]
    except ContentError as error:
        return error.problems
    except AltiverseError as error:
        return [_problem(file, text) for text in str(error).splitlines()]


def _within(folder: Path) -> list[Path]:
    """A pack may have other texts, so a script lies in scripts/ or scenes/, or says what it is in its name."""
    found = [file for file in folder.glob(_TEXTS) if re.search("scene|script", file.stem, re.IGNORECASE)]
    for child in (folder, *sorted(folder.iterdir())):
        name = child.absolute().name.lower()
        if name in _SCRIPT_FOLDERS:
            found += sorted(file for file in child.rglob(_TEXTS) if not _NO_SCRIPTS.match(file.name))
        elif name == _TESTS:
            found += sorted(file for file in child.rglob("*") if is_definition(file.name) and _is_scenario(file))
    return [file for file in found if file.is_file() and not file.name.startswith((".", "~"))]


def _is_scenario(file: Path) -> bool:
    """A game's own tests/ may hold other YAML, such as whole packs."""
    return not any(folder.name.lower() in KINDS for folder in file.parents[:2])


def _is_pack(folder: Path) -> bool:
    return any(child.name.lower() in KINDS for child in folder.iterdir())


def _home(folder: Path) -> Path:
    """The pack, given it or its folder of scripts or tests."""
    is_inner = folder.absolute().name.lower() in (*_SCRIPT_FOLDERS, _TESTS)
    if not is_inner or _is_pack(folder):
        return folder
    return folder.parent if folder.name else folder.absolute().parent


def _problem(file: Path, text: str) -> Problem:
    if (match := re.fullmatch(rf"{re.escape(str(file))}:(\d+): (.*)", text)) is None:
        return Problem(Mark(str(file)), text.removeprefix(f"{file}: "))
    number, message = int(match[1]), match[2]
    source = "".join(decode(file.read_bytes(), "replace").splitlines()[number - 1 : number])
    word = re.search('"(.+?)"', message)
    return Problem(Mark(str(file), number, max(source.find(word[1]), 0) + 1 if word else 1, source), message)
