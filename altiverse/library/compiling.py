"""Compiles one mood, compound gesture or temperament, with the words that its packs give it."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from altiverse.game_events import LARGEST_GAME_EVENT, acted
from altiverse.library.machines import IDLE, Program, ProgramKind
from altiverse.library.schema.actions import AWAITED, Do
from altiverse.library.schema.memory import Declarations, MoodShape, Reading, open_ended, reading_names, reading_of
from altiverse.library.schema.noticing import Noticing
from hfusm import Host, Machine, Variable
from hfusm.definition.compiler import draft_machine
from hfusm.definition.conversion import convert, salvage
from hfusm.definition.reader import Node
from hfusm.problems import Problems, quoted


class PackWords(NamedTuple):
    names: Mapping[str, Collection[str]]  # of each kind of definition
    senses: Callable[[str], Variable | None]  # the standard ones, traits, and the game's own
    sense_names: Collection[str]
    do_shape: type[Do]
    declarations: Declarations


def compile_program(
    name: str, node: Node, kind: ProgramKind, pack: int, words: PackWords, problems: Problems
) -> Program | None:
    """With as much as is sound, if it has errors."""
    reader = _ProgramReader(node, pack, words)
    known = [*words.sense_names, *reading_names(words.names["moods"], reader.memories)]
    keys = words.do_shape.__struct_fields__
    host = Host(reader.sense, known, AWAITED, reader.read_do, keys, reader.read_event, MoodShape)
    if (machine := draft_machine(node, problems, host, name)) is None:
        return None
    does = tuple(reader.does.get(id(state.do)) for state in machine.states)
    readings = {input: reading for input, reading in reader.readings.items() if input in machine.inputs}
    return Program(name, machine, does, kind, readings, reader.notices, _subjects(machine, readings))


class _ProgramReader:
    def __init__(self, node: Node, pack: int, words: PackWords) -> None:
        self._pack, self._words = pack, words
        self._own = words.declarations.own(node)
        self.memories = words.declarations.standing | self._own
        self.does: dict[int, Do | None] = {}
        self.readings: dict[str, Reading] = {}
        self.notices: dict[str, Noticing] = {}
        inputs, outputs = (listed.mapping if (listed := node.get(key)) else {} for key in ("inputs", "outputs"))
        self._inputs = {name.casefold() for name, input in inputs.items() if input.get("range")}
        self._states = {name.casefold() for name in outputs}
        parents = [node]
        for parent in parents:
            children = listed.mapping if (listed := parent.get("states")) else {}
            self._states.update(name.casefold() for name in children)
            parents += children.values()

    def sense(self, name: str) -> Variable | None:
        words = self._words
        if name not in self._own and (sense := words.senses(name)):
            return sense
        if (found := reading_of(name, words.names["moods"], self.memories)) is None:
            is_faulty = name.rpartition(".")[2] in words.declarations.faulty
            return open_ended(name) if is_faulty else None  # its declaration has been reported
        if self._gives_way(name, found[0]):
            return None
        self.readings[name] = found[0]
        return found[1]

    def _gives_way(self, name: str, reading: Reading) -> bool:
        """A file's own names win over what is built in, and its states over what another pack declares."""
        if reading.kind == "memory" and reading.name in self._own:
            return False
        pack = self.memories[reading.name].pack if reading.kind == "memory" else 0
        is_input, is_state = name.casefold() in self._inputs, name.casefold() in self._states
        return pack != self._pack and (is_state or (is_input and not pack))

    def read_do(self, node: Node, outputs: Mapping[str, Variable], problems: Problems) -> None:
        before, names = problems.error_count, {**self._words.names, "outputs": outputs}
        do = self.does[id(node)] = salvage(node, self._words.do_shape, problems, names)
        if do is None or problems.error_count != before:
            return
        for action, options in do.custom.items():
            if len(acted(action, options).data) > LARGEST_GAME_EVENT:
                problems.error(node.at(action).mark, f"an action is limited to {LARGEST_GAME_EVENT} bytes")
        if do.induction and do.induction.mood == IDLE:
            problems.error(
                node.at("induce").mark, f"{quoted(IDLE)} is what the other moods leave, and cannot be induced"
            )

    def read_event(self, node: Node, problems: Problems) -> str | None:
        if (noticing := convert(node, Noticing, problems, self._words.names)) is None:
            return None
        name, count = noticing.name, 1
        while self.notices.setdefault(name, noticing) != noticing:
            name = f"{noticing.name} ({(count := count + 1)})"
        return name


def _subjects(machine: Machine, readings: Mapping[str, Reading]) -> dict[int, Reading]:
    """For each state, the first input about a person in its condition, or in those of the transitions to it."""
    conditions = [(state.index, state.when) for state in machine.states]
    conditions += [(move.target, move.when) for state in machine.states for move in state.transitions]
    found: dict[int, Reading] = {}
    for state, condition in conditions if readings else ():
        for name in condition.variables if condition else ():
            if name in readings and readings[name].whom is not None:
                found.setdefault(state, readings[name])
    return found
