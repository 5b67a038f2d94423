"""Finds everything that is wrong, or legal but dead, in some files and packs."""

import difflib
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from altiverse.app.checking.actor_files import actor_problems, is_actor_file
from altiverse.app.checking.dead_keys import dead_keys, program_in
from altiverse.app.checking.scenes import scene_files, scene_problems
from altiverse.app.checking.text_slips import text_slips
from altiverse.errors import AltiverseError, suggest
from altiverse.library.catalogue import Catalogue
from altiverse.library.clip_files import MOTION_FILES
from altiverse.library.manifests import is_manifest, read_manifest
from altiverse.library.packs import (
    BUILT_IN,
    DEEPEST,
    KINDS,
    File,
    find_files,
    inner_packs,
    is_definition,
    kind_of,
    packs_for,
)
from altiverse.library.zips import as_zipped, is_zip, unzipped
from hfusm.analysis import find_warnings
from hfusm.definition.reader import read_file
from hfusm.problems import DefinitionError, Mark, Problem, Problems, quoted


class Findings(NamedTuple):
    files: int
    problems: list[Problem]


def check_paths(paths: Sequence[Path], content: Sequence[Path] = ()) -> Findings:
    """The paths are loaded together, on top of `content`, so each may name what another defines."""
    problems = Problems()
    scenes = {path: scene_files(path) for path in paths}
    alone = [path for path, files in scenes.items() if files and not (is_zip(path) or _has_definitions(path, files))]
    targets = [target for path in paths if path not in alone for target in _targets(path, problems)]
    found = {file: pack for files in scenes.values() for file, pack in files.items()}
    targets = [target for target in targets if target not in found]
    count = _check_definitions(targets, content, problems)
    if found and problems.error_count:
        problems.warn(Mark(str(next(iter(found)))), "scripts and scenarios are read once the errors are mended")
    elif found:
        problems.extend(scene_problems(found, [*content, *(pack for target in targets for pack in packs_for(target))]))
    return Findings(count + len(found), problems.all)


def _has_definitions(path: Path, scenes: Collection[Path]) -> bool:
    return any(is_definition(file.name) and file not in scenes for file in path.rglob("*"))


def _check_definitions(targets: list[Path], content: Sequence[Path], problems: Problems) -> int:
    """Returns the number of files."""
    actors = [file for file in targets if file.is_file() and packs_for(file) == [file] and is_actor_file(file)]
    for file in actors:
        problems.extend([*actor_problems(file), *text_slips(file, all_text=True)])
        targets.remove(file)
    packs = list(dict.fromkeys([*content, *(pack for target in targets for pack in packs_for(target))]))
    strays = [target for target in targets if target.is_file() and not is_definition(target.name)]
    for stray in strays:
        problems.warn(Mark(str(stray)), "a pack loads only files that end in .yaml or .yml, and are not hidden")
    files = tuple(dict.fromkeys(find_files([BUILT_IN, *packs, *strays])))
    asked = [file for file in files if file.pack != BUILT_IN or BUILT_IN in packs]
    asked = pending = [file for file in asked if lies_in(file.path, targets)]
    if len(asked) == 1 and (unreadable := _reading_problems(asked[0].path)):
        problems.extend(unreadable)
        return 1 + len(actors)  # so that a file past a limit is refused at once
    while pending:
        catalogue = Catalogue(files)
        problems.extend(catalogue.left_out[file] for file in pending if file in catalogue.left_out)
        pending = [file for file in pending if file not in catalogue.left_out]
        standing = [file for file in pending if catalogue.sources[file.kind][file.name].file == file]
        problems.extend(own_problems(catalogue, files, standing))
        # What they override has not been looked at yet, and in one pack it is a second file of the same name.
        pending = [file for file in pending if file not in standing]
        last = {catalogue.sources[file.kind][file.name].file for file in pending}
        problems.extend(p for p in catalogue.problems.errors if any(p.message.endswith(str(f.path)) for f in pending))
        files = tuple(file for file in files if file not in last)
    return len(asked) + len(actors)


def own_problems(catalogue: Catalogue, files: Sequence[File], own: Sequence[File]) -> list[Problem]:
    """Those in `own` and in what they extend, and the errors that they cause in other files."""
    places = {str(base.path) for file in own for base in _lineage(catalogue, file)}
    found = [problem for problem in catalogue.problems.all if problem.mark.file in places]
    if elsewhere := [problem for problem in catalogue.problems.errors if problem.mark.file not in places]:
        anyway = set(Catalogue(tuple(file for file in files if file not in own)).problems.errors)
        found += [problem for problem in elsewhere if problem not in anyway]
    return found + dead_parts(catalogue, own)


def dead_parts(catalogue: Catalogue, files: Iterable[File]) -> list[Problem]:
    problems = Problems()
    for file in files:
        problems.extend([*text_slips(file.path), *dead_keys(catalogue, file)])
        if program := program_in(catalogue, file):
            problems.extend(find_warnings(program.machine))
    return problems.all


def describe(problem: Problem) -> str:
    return "\n".join(filter(None, [str(as_zipped(problem)), problem.excerpt()]))


def is_pack(folder: Path) -> bool:
    return folder.is_dir() and any(child.name.lower() in KINDS and child.is_dir() for child in _listing(folder))


def lies_in(file: Path, places: Iterable[Path]) -> bool:
    """Whether `file` is one of `places`, or inside one."""
    return not {_whole(file), *_whole(file).parents}.isdisjoint(map(_whole, places))


def _reading_problems(file: Path) -> list[Problem]:
    try:
        read_file(file)
    except DefinitionError as error:
        return error.problems
    return []


def _lineage(catalogue: Catalogue, file: File) -> list[File]:
    line = [file]
    while True:
        sources = catalogue.sources[file.kind]
        base = sources.get(sources[line[-1].name].header.extends or "")
        if base is None or base.file in line:
            return line
        line.append(base.file)


def _targets(path: Path, problems: Problems) -> list[Path]:
    """The files, kinds' folders and packs that `path` stands for."""
    if not path.exists():
        neighbours = [child.name for child in _listing(path.parent)] if path.parent.is_dir() else []
        hint = suggest(path.name, neighbours)
        problems.error(Mark(str(path)), f"there is no such file or folder{hint if hint.endswith('?') else ''}")
        return []
    if is_zip(path):
        try:
            return _targets(unzipped(path), problems)
        except AltiverseError as error:
            problems.error(Mark(str(path)), str(error).removeprefix(f"{path}: "))
            return []
    if is_manifest(path):
        return _targets(path.parent, problems)
    if not path.is_dir():
        _doubt_folder(path.parent, path, problems)
        return [path]
    found = [path] if packs_for(path) != [path] else list(_search(path, problems, DEEPEST))
    if not any(target.is_file() or any(map(is_definition, map(_name, target.rglob("*")))) for target in found):
        folders = ", ".join(f"{kind}/" for kind in KINDS)
        problems.error(Mark(str(path)), f"there is nothing to check here: a pack keeps .yaml files in {folders}")
    return found


def _search(folder: Path, problems: Problems, depth: int) -> Iterator[Path]:
    children = _listing(folder)
    loose = [child for child in children if is_definition(child.name) and not _is_sidecar(child, children)]
    subfolders = [child for child in children if child.is_dir() and not child.name.startswith(".")]
    if is_pack(folder):
        yield folder
        read_manifest(folder, problems)
        for file in loose:
            if is_actor_file(file):
                yield file
            elif _looks_like_content(file):
                problems.warn(Mark(str(file)), f"a pack does not load this file here: move it into {kind_of(file)}/")
        loaded = {file.pack for file in find_files([folder])}
        for inner in inner_packs(folder):
            if inner not in loaded and inner.relative_to(folder).parts[0].lower() not in KINDS:
                problems.warn(Mark(str(inner)), "a pack does not load another that lies inside it: move its folders up")
        for subfolder in (other for other in subfolders if other.name.lower() not in KINDS):
            if files := [child for child in _listing(subfolder) if is_definition(child.name)]:
                _doubt_folder(subfolder, files[0], problems)
                yield from filter(is_actor_file, files)
        return
    if loose:
        _doubt_folder(folder, loose[0], problems)
    yield from loose
    for subfolder in subfolders if depth else ():
        yield from _search(subfolder, problems, depth - 1)


def _doubt_folder(folder: Path, file: Path, problems: Problems) -> None:
    name = _whole(folder).name
    if name.lower() not in KINDS and (near := difflib.get_close_matches(name.lower(), KINDS, 1, 0.8)):
        problems.warn(Mark(str(file)), f'a pack does not load the folder {quoted(name)}; did you mean "{near[0]}"?')


def _is_sidecar(file: Path, neighbours: Sequence[Path]) -> bool:
    """`knight.yaml` beside `knight.glb` describes the model, unless it is a gesture that plays it."""
    models = (other for other in neighbours if other.suffix.lower() in MOTION_FILES)
    return any(file.stem in (model.stem, model.name) for model in models) and kind_of(file) != "gestures"


def _looks_like_content(file: Path) -> bool:
    try:
        return kind_of(file) != "moods" or bool({"states", "do", "rules", "extends"} & read_file(file).mapping.keys())
    except DefinitionError:
        return False


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise AltiverseError(f"{folder}: the folder cannot be listed: {error.strerror}") from None


def _name(path: Path) -> str:
    return path.name


def _whole(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
