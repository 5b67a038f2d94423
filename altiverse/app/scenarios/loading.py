"""Finds and reads scenarios, and checks every name in them before anything is run."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from altiverse.app.scenarios.schema import FOLDER, LONGEST, Expectation, ScenarioFile, ScenarioStep
from altiverse.errors import AltiverseError
from altiverse.library.catalogue import Catalogue, load_catalogue
from altiverse.library.packs import BUILT_IN, find_files, is_definition
from altiverse.library.schema.memory import reading_names
from altiverse.library.schema.noticing import plain_words
from altiverse.library.schema.senses import sense_names
from hfusm import UsageError
from hfusm.definition.conversion import convert
from hfusm.definition.reader import Node, read_file
from hfusm.problems import DefinitionError, Problems, quoted

if TYPE_CHECKING:
    from altiverse.actors.scripts.lines import Script

_TAKE_ITEMS = ("pick_up", "drop", "give", "use", "wear", "take_off", "sit")
_TAKE_PEOPLE = ("touch", "shake_hands", "hit")
_OF_ITEMS = {"values", "distance", "open", "gone"}


class WrittenStep(NamedTuple):
    step: ScenarioStep
    node: Node
    script: "Script | None"


class Scenario(NamedTuple):
    name: str
    setting: ScenarioFile
    node: Node  # of the whole file
    steps: list[WrittenStep]


def scenario_files(path: Path) -> list[Path]:
    """Those of a pack or of its tests/ folder, or the file itself if it is one."""
    if path.is_file():
        return [path] if is_definition(path.name) and pack_of(path) else []
    folders = [path] if path.absolute().name.lower() == FOLDER else sorted(path.iterdir()) if path.is_dir() else []
    files = (file for folder in folders if folder.absolute().name.lower() == FOLDER for file in folder.rglob("*"))
    return sorted(file for file in files if file.is_file() and is_definition(file.name))


def pack_of(file: Path) -> Path | None:
    """The folder that holds the tests/ folder in which a file lies."""
    for up, folder in enumerate(file.absolute().parents[:2]):
        if folder.name.lower() == FOLDER:
            return file.parents[up + 1] if len(file.parents) > up + 1 else folder.parent
    return None


def load_scenarios(path: Path, pack: Path, packs: Sequence[Path], problems: Problems) -> list[Scenario]:
    """None are returned if the file, or one of the `packs` that it is played with, has an error."""
    catalogue = load_catalogue(find_files([BUILT_IN, *packs]))
    if catalogue.problems.error_count:
        problems.extend(catalogue.problems.errors)
        return []
    try:
        node = read_file(path)
    except DefinitionError as error:
        problems.extend(error.problems)
        return []
    names: dict[str, Collection[str]] = {
        **{
            kind: getattr(catalogue, kind)
            for kind in ("moods", "items", "spaces", "pairs", "personalities", "temperaments")
        },
        "gestures": [*catalogue.sources["gestures"], *catalogue.clips],
        "variables": catalogue.memories,
    }
    before = problems.error_count
    if (setting := convert(node, ScenarioFile, problems, names)) is None:
        return []
    checker = _NameChecker(setting, node, pack, packs, catalogue, problems)
    shared = list(checker.steps(setting.steps, node.at("steps")))
    scenarios = []
    for name, steps in (setting.scenarios or {"": []}).items():
        written = [*shared, *checker.steps(steps, node.at("scenarios", name))]
        mark = node.at("scenarios", name).key_mark
        if not any(step.expect or step.never or step.script for step, _, _ in written):
            problems.error(mark, 'this scenario could never fail: give a step an "expect" or a "never"')
        if sum((s.at or s.wait or 0) + (s.during or s.within or 0) for s, _, _ in written if not s.at) > LONGEST:
            problems.error(mark, f"this scenario is longer than the limit of {LONGEST:g} seconds")
        scenarios.append(Scenario(name or path.stem, setting, node, written))
    return scenarios if problems.error_count == before else []


class _NameChecker:
    def __init__(
        self,
        setting: ScenarioFile,
        node: Node,
        pack: Path,
        packs: Sequence[Path],
        catalogue: Catalogue,
        problems: Problems,
    ) -> None:
        self._pack, self._packs, self._catalogue, self._problems = pack, packs, catalogue, problems
        machines = [program.machine for program in catalogue.machines.programs]
        self._events = {event for machine in machines for event in machine.events}
        self._inputs = {*sense_names(catalogue.moods, catalogue.traits), *catalogue.custom_senses}
        self._inputs.update(reading_names((), catalogue.memories), *(machine.inputs for machine in machines))
        space = catalogue.spaces.get(setting.space or "")
        placed = space.characters if space else []
        self._people = [*setting.people, *(person.name for person in placed)]
        self._kinds = {name: item.kind or name for name, item in setting.items.items()}
        for name, kind in self._kinds.items():
            self._known(node.at("items", name), "item", kind, catalogue.items, is_key=True)
            if name in self._people:
                problems.error(node.at("items", name).key_mark, f"{quoted(name)} is also a person's name")
        kinds = [kind for person in setting.people.values() for kind in (*person.holding, *person.wearing)]
        kinds += [kind for person in placed for kind in (*person.holding, *person.wearing)]
        kinds += [item if isinstance(item, str) else item.kind for item in (space.items if space else ())]
        self._kinds = {kind: kind for kind in (*kinds, *self._kinds.values())} | self._kinds
        for name, person in setting.people.items():
            self._thing(node.at("people", name, "target"), person.target)
            if name in self._people[len(setting.people) :]:
                problems.error(node.at("people", name).key_mark, f"the space places {quoted(name)} already")
        if not self._people:
            problems.error(node.mark, 'nobody is there: add "people: {Ada: }"')

    def steps(self, steps: list[ScenarioStep], nodes: Node) -> Iterator[WrittenStep]:
        for index, step in enumerate(steps):
            node = nodes.at(index)
            for key in ("who", "target", "look_at", "walk_to"):
                self._thing(node.at(key), getattr(step, key))
            for key in _TAKE_ITEMS:
                self._known(node.at(key), "item here called", getattr(step, key), self._kinds)
            for key in _TAKE_PEOPLE:
                self._known(node.at(key), "person", getattr(step, key), self._people)
            self._known(node.at("send"), "event", step.send, self._events)
            self._state(node.at("explain"), step.explain)
            kind = (
                self._catalogue.items.get(self._kinds.get(step.who or "", "")) if step.who not in self._people else None
            )
            for name in step.set or ():
                known = kind.state if kind else self._inputs
                self._known(node.at("set", name), "state" if kind else "input", name, known, is_key=True)
            if kind and step.action not in (None, "set", "leave", "teleport"):
                self._problems.error(node.at("who").mark, f"an item cannot {quoted(step.action)}")
            if wanted := step.expect or step.never:
                self._expectation(
                    wanted, node.at("expect" if step.expect else "never"), list(kind.state) if kind else None
                )
            yield WrittenStep(step, node, None if step.script is None else self._script(step.script, node.at("script")))

    def _expectation(self, wanted: Expectation, node: Node, item_state: list[str] | None) -> None:
        catalogue = self._catalogue
        for key in set(wanted.keys) - _OF_ITEMS if item_state is not None else {"open"}.intersection(wanted.keys):
            sort = "a person" if item_state is None else "an item"
            self._problems.error(node.at(key).key_mark, f"{quoted(key)} cannot be asked of {sort}")
        for name in (wanted.target, *(wanted.distance or ())):
            self._thing(node.at("target" if name == wanted.target else "distance"), name)
        self._known(node.at("about"), "person", wanted.about, self._people)
        for key in ("holding", "wearing"):
            self._known(node.at(key), "item here called", getattr(wanted, key), self._kinds)
        if wanted.said and not plain_words(wanted.said):
            self._problems.error(node.at("said").mark, "there are no words here to listen for")
        for path in [wanted.state] if isinstance(wanted.state, str) else wanted.state or ():
            self._state(node.at("state"), path)
        programs = (*catalogue.moods.values(), *catalogue.temperaments.values())
        outputs = [path for each in programs for name in each.machine.outputs for path in (name, f"{each.name}/{name}")]
        known: Collection[str] = item_state or ()
        if item_state is None:  # an input has a value of its own only while an induction sets it
            induced = {
                name for item in catalogue.items.values() for t in item.triggers if t.induce for name in t.induce.set
            }
            known = {*catalogue.memories, *induced, *outputs}
        for name in wanted.values or ():
            kept = [each for each, memory in catalogue.memories.items() if memory.per_person]
            what = "variable for each person called" if wanted.about else "value"
            self._known(node.at("values", name), what, name, kept if wanted.about else known, is_key=True)

    def _state(self, node: Node, path: str | None) -> None:
        catalogue = self._catalogue
        programs = {**catalogue.temperaments, **catalogue.moods}
        name, _, state = (path or "").partition("/")
        if path is not None and self._known(node, "mood or temperament", name, programs):
            try:
                programs[name].machine.state(state)
            except UsageError as error:
                self._problems.error(node.mark, str(error))

    def _script(self, text: str, node: Node) -> "Script | None":
        # Only now, since they bring a whole World with them.
        from altiverse.actors.scripts.reading.reader import load_script, read_script
        from altiverse.library.library import Library

        try:
            if "\n" in text or not text.lower().endswith(".txt"):
                first = node.mark.line - 1 + node.mark.source[node.mark.column - 1 :].startswith(("|", ">"))
                script = read_script("\n" * first + text, node.mark.file, Library(self._packs))
            elif (self._pack / text).resolve().is_relative_to(self._pack.resolve()):
                script = load_script(self._pack / text, Library(self._packs))
            else:
                raise AltiverseError(f"{quoted(text)} lies outside the pack")
        except AltiverseError as error:
            for line in str(error).splitlines():
                self._problems.error(node.mark, line.removeprefix(f"{node.mark.file}:").lstrip("0123456789: "))
            return None
        folded = [name.casefold() for name in self._people]
        for name in (name for name in script.cast if name.casefold() not in folded):
            self._known(node, "person", name, self._people)
        return script

    def _thing(self, node: Node, name: object) -> None:
        if isinstance(name, str):
            self._known(node, "person or item", name, [*self._people, *self._kinds])

    def _known(self, node: Node, what: str, name: str | None, known: Collection[str], is_key: bool = False) -> bool:
        if name is not None and name not in known:
            self._problems.unknown(
                node.key_mark if is_key else node.mark, f"there is no {what} {quoted(name)}", name, known
            )
        return name in known
