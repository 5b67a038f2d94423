"""Finds the mood or compound gesture that a command was given, by name or by file."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from altiverse.app.checking import describe, own_problems
from altiverse.errors import AltiverseError, log, unknown
from altiverse.library.catalogue import Catalogue, load_catalogue
from altiverse.library.machines import Program
from altiverse.library.packs import BUILT_IN, SUFFIXES, find_files, kind_of, packs_for
from altiverse.library.schema.senses import SENSES
from hfusm import Machine, Variable
from hfusm.definition.reader import normalised
from hfusm.problems import Problem

_KINDS = ("moods", "gestures", "temperaments")


class FoundMachine(NamedTuple):
    program: Program
    packs: list[Path]  # what a World needs to run it


def find_machine(wanted: str, content: Sequence[Path]) -> FoundMachine:
    path, packs = Path(wanted), list(content)
    if path.suffix.lower() in SUFFIXES or (path.suffix and path.is_file()):
        return _from_file(path, packs)
    catalogue = _sound(packs)
    prefix, _, name = normalised(wanted).rpartition("/")
    for kind in [prefix] if prefix in _KINDS else () if prefix else _KINDS:
        if name in catalogue.sources[kind]:
            return FoundMachine(_program(catalogue, kind, name), packs)
    if not prefix and (other := next((kind for kind in catalogue.sources if name in catalogue.sources[kind]), None)):
        _program(catalogue, other, name)
    if path.is_dir():
        raise AltiverseError(f"{path} is a folder: name one mood's file, or a mood and --content {path}")
    raise unknown("mood", wanted, [*catalogue.moods, *catalogue.compounds, *catalogue.temperaments])


def terms_in_use(machine: Machine, variable: Variable) -> list[str]:
    """All the terms of a declared variable. A standard sense has many, so only those that the machine names."""
    conditions = [rule.condition for rule in machine.rules]
    for state in machine.states:
        conditions += filter(None, [state.when, state.until, *(move.when for move in state.transitions)])
    named = {leaf.term for condition in conditions for leaf in condition.leaves() if leaf.name == variable.name}
    if variable.mark is None:
        return [term for term in variable.terms if term in named]
    sense = SENSES[variable.name][1].terms if variable.name in SENSES else {}
    if not sense and {"yes", "true", "medium"} <= variable.terms.keys():  # ready-made, with a few of its own
        sense = {term: shape for term, shape in variable.terms.items() if term in SENSES["level"][1].terms}
    return [term for term, shape in variable.terms.items() if term in named or shape != sense.get(term)]


def _from_file(path: Path, content: list[Path]) -> FoundMachine:
    if not path.is_file():
        raise AltiverseError(f"{path}: there is no such file")
    kind, name, packs = kind_of(path), normalised(path.stem), content + packs_for(path)
    files = find_files([BUILT_IN, *packs])
    catalogue = load_catalogue(files)
    if name not in catalogue.sources[kind]:  # a name that packs pass over, such as a hidden file's
        packs = [*content, path]
    elif catalogue.problems.error_count:
        # A mistake in a neighbour that it does not use is no reason to stop.
        _refuse(own_problems(catalogue, files, [catalogue.sources[kind][name].file]))
        if load_catalogue(find_files([BUILT_IN, *content, path])).problems.error_count == 0:
            log.warning("%s has errors, so %s is loaded alone", catalogue.problems.errors[0].mark.file, path)
            packs = [*content, path]
    return FoundMachine(_program(_sound(packs), kind, name), packs)


def _sound(packs: list[Path]) -> Catalogue:
    catalogue = load_catalogue(find_files([BUILT_IN, *packs]))
    _refuse(catalogue.problems.errors)
    return catalogue


def _refuse(problems: list[Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise AltiverseError("\n".join(map(describe, errors[:100])))


def _program(catalogue: Catalogue, kind: str, name: str) -> Program:
    program = catalogue.programs.get(kind, {}).get(name)
    if program is None:
        have = "only a mood or a compound gesture has, or a temperament"
        raise AltiverseError(f'"{name}" is one of the {kind} and has no states; {have}. Try `preview` or `test`')
    return program
