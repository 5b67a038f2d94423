"""Checks and compiles what an item keeps and asks: its state, its conditions, and its sounds."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from altiverse.library.clip_files import ClipFile
from altiverse.library.schema.custom import is_free, sense_from
from altiverse.library.schema.items import ItemKind, ItemSound
from altiverse.library.schema.kinds import Space
from altiverse.library.schema.memory import MemoryKind, Reading, open_ended, reading_names, reading_of
from altiverse.library.schema.senses import SENSES, graded
from face.muscles import FaceError
from hfusm import Host, Variable
from hfusm.conditions import Condition
from hfusm.definition.parser import parse_condition
from hfusm.definition.reader import Node
from hfusm.definition.schema import MachineShape
from hfusm.definition.scope import MachineScope
from hfusm.problems import Problems, quoted

HOLDS = 0.5  # the truth from which a condition lets happen what has no degrees
FACTS = ("held", "worn", "open")  # about the item
_OF_A_MOOD = {"level", "time_in_mood", "has_target"}  # and so is all about a target


class Gate(NamedTuple):
    """A `when:`, and the inputs that it reads."""

    condition: Condition
    inputs: Mapping[str, Variable]
    readings: Mapping[str, Reading]

    def truth(self, read: Callable[[str], float]) -> float:
        return float(self.condition.truth(self.inputs, {name: read(name) for name in self.inputs}, {}))


class SoundFile(NamedTuple):
    path: Path
    seconds: float


@dataclass
class ItemLogic:
    state: dict[str, Variable] = field(default_factory=dict)
    gates: dict[str, Gate] = field(default_factory=dict)  # these two by what the file says
    sounds: dict[str, SoundFile] = field(default_factory=dict)

    def holds(self, when: str | None, values: Mapping[str, float]) -> bool:
        """For a condition on the state alone. What `values` lacks is as it starts."""
        gate = self.gates.get(when or "")
        return gate is None or gate.truth(lambda name: values.get(name, self.state[name].initial)) >= HOLDS


class AvatarInputs(NamedTuple):
    """What the packs let a condition ask of an avatar."""

    senses: Callable[[str], Variable | None]
    names: Collection[str]
    moods: Collection[str]
    memories: Mapping[str, MemoryKind]


def compile_item(
    kind: ItemKind, node: Node, avatar: AvatarInputs, find: Callable[[Node], ClipFile | None], problems: Problems
) -> ItemLogic:
    logic = ItemLogic()
    for name, start in kind.state.items():
        written = node.at("state", name)
        if is_free(name, written, (), problems) and (variable := _state(name, start, written, problems)):
            logic.state[name] = variable
    faulty = kind.state.keys() - logic.state.keys()

    def add_gate(text: str | None, written: Node, inputs: AvatarInputs | None) -> None:
        if text is not None and (gate := _gate(written, logic.state, faulty, inputs, problems)):
            logic.gates[text] = gate

    def add_sound(text: str | None, written: Node) -> None:
        if text is not None and (sound := _sound(written, find, problems)):
            logic.sounds[text] = sound

    for index, trigger in enumerate(kind.triggers):
        written = node.at("triggers", index)
        add_gate(trigger.when, written.at("when"), avatar)
        add_sound(trigger.sound, written.at("sound"))
        for name, value in trigger.set.items():
            if name in logic.state and not logic.state[name].range[0] <= value <= logic.state[name].range[1]:
                low, high = logic.state[name].range
                problems.error(written.at("set", name).mark, f"{quoted(name)} goes from {low:g} to {high:g}")
        if trigger.toggle and not isinstance(kind.state[trigger.toggle], bool):
            problems.error(written.at("toggle").mark, "only a state that starts as true or false can be toggled")
        if kind.wear is None and (trigger.wear or trigger.on == "worn"):
            mark = written.at("wear" if trigger.wear else "on").mark
            problems.error(mark, 'this item cannot be worn until it names a bone, such as "wear: head"')
    for index, part in enumerate(kind.parts):
        add_gate(part.when, node.at("parts", index, "when"), None)
    if isinstance(kind.sound, ItemSound):
        add_gate(kind.sound.when, node.at("sound", "when"), None)
        add_sound(kind.sound.file, node.at("sound", "file"))
    else:
        add_sound(kind.sound, node.at("sound"))
    if kind.wear is not None and not kind.portable:
        problems.error(node.at("wear").mark, "an item that is worn must be portable")
    return logic


def check_cast(space: Space, node: Node, items: Mapping[str, ItemKind], problems: Problems) -> None:
    """Whether a space's characters can have what it gives them."""
    names = set()
    for index, person in enumerate(space.characters):
        written, bones = node.at("characters", index), set()
        if person.name in names:
            problems.error(written.at("name").mark, f"there is already a character called {quoted(person.name)}")
        names.add(person.name)
        held = [items[kind] for kind in person.holding if kind in items]
        if sum(item.hands for item in held) > 2 or not all(item.portable for item in held):
            problems.error(written.at("holding").mark, "this takes more than two hands, or is not portable")
        for kind in filter(items.__contains__, person.wearing):
            if (wearing := items[kind].wearing) is None or wearing.bone in bones:
                fault = "shares its bone with another" if wearing else 'has no "wear"'
                problems.error(written.at("wearing").mark, f"the item {quoted(kind)} {fault}")
            bones.add(wearing and wearing.bone)


def _state(name: str, start: object, node: Node, problems: Problems) -> Variable | None:
    """A plain number is a supply, which starts full. With 0 it is a count."""
    if isinstance(start, bool | float):
        full = 1.0 if isinstance(start, bool) else start
        base = graded(name, (0, full)) if full else open_ended(name)
        return Variable(name, base.range, base.terms, float(start), base.resolution)
    variable = sense_from(name, node, problems)
    if variable and not variable.range[0] <= (variable.default or variable.initial) <= variable.range[1]:
        problems.error(node.at("default").mark, "the default lies outside the range")
        return None
    return variable


def _gate(
    node: Node, state: Mapping[str, Variable], faulty: set[str], avatar: AvatarInputs | None, problems: Problems
) -> Gate | None:
    """The item's own names come first."""
    readings = {}

    def sense(name: str) -> Variable | None:
        if name in state or avatar is None:
            return state.get(name)
        if _is_of_an_avatar(name) and (standard := avatar.senses(name)):
            return standard
        if found := reading_of(name, avatar.moods, avatar.memories):
            readings[name] = found[0]
            return found[1]
        return graded(name, (0, 1)) if name in FACTS else None

    names = [*state]
    if avatar:
        names += [*FACTS, *filter(_is_of_an_avatar, avatar.names), *reading_names(avatar.moods, avatar.memories)]
    scope = MachineScope(node, MachineShape(), Host(sense, names), problems)
    scope.faulty |= faulty
    condition = parse_condition(node, scope, problems)
    return None if condition is None else Gate(condition, scope.inputs, readings)


def _is_of_an_avatar(sense: str) -> bool:
    return not (sense in _OF_A_MOOD or (sense in SENSES and "." in sense) or sense.startswith("target.mood."))


def _sound(node: Node, find: Callable[[Node], ClipFile | None], problems: Problems) -> SoundFile | None:
    from face.lipsync.audio import probe  # loads libsndfile, which packs with no sounds can do without

    if (found := find(node)) is None:
        problems.error(node.mark, f"{quoted(node.text)} lies outside the pack; copy the sound into it")
        return None
    try:
        if seconds := probe(found.path):
            return SoundFile(found.path, seconds)
        problems.error(node.mark, f"{found.path.name} must be a WAV, FLAC, MP3 or Ogg file with some sound in it")
    except FaceError as error:
        problems.error(node.mark, str(error))
    return None
