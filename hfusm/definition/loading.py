"""Machines from files and text, with `extends` found among the files beside them."""

import os
from pathlib import Path

from hfusm.definition.compiler import compile_machine
from hfusm.definition.reader import MAX_DEPTH, Node, merge, normalised, read_file, read_text
from hfusm.machine import Machine
from hfusm.problems import Problems, failure, quoted, suggest
from hfusm.statechart import Host

_SUFFIXES = (".yaml", ".yml")


def load(path: str | os.PathLike[str], host: Host | None = None) -> Machine:
    """Read and check a machine, or raise DefinitionError with everything that is wrong with it."""
    problems = Problems()
    return _compile(read_extended(Path(path), problems), problems, host, None)


def loads(text: str | bytes, name: str = "<text>", host: Host | None = None) -> Machine:
    """Like `load`, from YAML text."""
    node = read_text(text, name)
    if node.get("extends"):
        raise failure(node.at("extends").mark, '"extends" names a file beside this one, so use load, not loads')
    return _compile(node, Problems(), host, name)


def _compile(node: Node, problems: Problems, host: Host | None, name: str | None) -> Machine:
    machine = compile_machine(node, problems, host, name)
    problems.raise_errors()
    assert machine is not None
    return machine


def read_extended(path: Path, problems: Problems) -> Node:
    """The file at `path`, laid over each file that it extends."""
    paths, nodes = [path], [read_file(path)]
    while extends := nodes[-1].get("extends"):
        base = _sibling(path.parent, extends)
        if base in paths:
            chain = " -> ".join(link.stem for link in [*paths[paths.index(base) :], base])
            raise failure(extends.mark, f'"extends" goes round in a cycle: {chain}')
        if len(paths) >= MAX_DEPTH:
            raise failure(extends.mark, f'"extends" goes deeper than the limit of {MAX_DEPTH} levels')
        paths.append(base)
        nodes.append(read_file(base))
    merged = nodes.pop()
    for node in reversed(nodes):
        merged = merge(merged, node.without("extends"), problems)
    return merged


def _sibling(folder: Path, extends: Node) -> Path:
    if extends.text is None:
        raise failure(extends.mark, '"extends" takes the name of one other file')
    try:
        files = sorted(file for file in folder.iterdir() if file.suffix.lower() in _SUFFIXES)
    except OSError as error:
        raise failure(extends.mark, f"the folder cannot be listed: {error.strerror}") from None
    found = [file for file in files if extends.text in (normalised(file.stem), normalised(file.name))]
    if len(found) > 1:
        raise failure(extends.mark, f"{quoted(extends.text)} could be {found[0].name} or {found[1].name}")
    if not found:
        hint = suggest(extends.text, (file.stem for file in files))
        raise failure(extends.mark, f"there is no file {quoted(extends.text)} beside this one to extend{hint}")
    return found[0]
