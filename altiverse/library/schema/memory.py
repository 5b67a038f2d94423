"""Variables that an avatar remembers, and the inputs by which a machine reads them and the nearest person."""

import contextlib
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from altiverse.library.schema.custom import is_free
from altiverse.library.schema.senses import SENSES, graded
from hfusm import Host, Variable, compile_machine
from hfusm.definition.conversion import convert
from hfusm.definition.reader import Node
from hfusm.definition.schema import MachineShape, VariableShape
from hfusm.definition.text import decode
from hfusm.problems import Problems, quoted
from hfusm.variables import range_fault

LARGEST_MEMORY = 1e6
USUAL_RANGE = (0.0, 10.0)
NEAREST = "nearest"
HANDS_FULL, SEATED = "hands.full", "body.seated"
WHOM = ("target", NEAREST, "anyone")
NEAREST_SENSES = ("distance", "speed", "speaking")  # each has the terms of the sense of that name
_EXCUSED = 100_000  # bytes of an unreadable file that are searched for names
_BESIDE = 1 << 30  # the pack of a file that is not loaded, but extended by one that is loaded alone
_AGREED = ("per", "half_life", "range", "default")


class MemoryShape(VariableShape):
    """A variable that outlasts a mood. `add` raises or lowers it, and any mood can read it."""

    per: Annotated[Literal["person"], Meta(description="keep a value for each person")] | None = None
    half_life: Annotated[float, Meta(ge=0.01, le=1e6, description="seconds; if absent it never fades")] | None = None


Variables = Annotated[dict[str, MemoryShape], Meta(description="Values that outlast a mood, add up and fade")]


class MoodShape(MachineShape):
    """A hierarchical fuzzy state machine."""

    variables: Variables = {}  # noqa: RUF012


class MemoryKind(NamedTuple):
    """A remembered variable. It fades to the `initial` of its `variable`."""

    variable: Variable
    per_person: bool
    half_life: float | None
    pack: int  # 0 is the built-in one


class Reading(NamedTuple):
    """Where an input that the mind works out comes from."""

    kind: Literal["memory", "distance", "speed", "speaking", "mood", "hands", "seated"]
    name: str = ""  # of the variable or the mood
    whom: str | None = None  # one of WHOM; "" for whoever the machine has in mind; None if it is about nobody


class Declarations:
    """The files of one pack must agree on a variable. Between packs, the later one's is how it is kept."""

    def __init__(
        self, nodes: Iterable[Node], packs: Mapping[str, int], taken: Collection[str], problems: Problems
    ) -> None:
        self._packs, self._problems = packs, problems
        self._nodes: dict[tuple[int, str], Node] = {}
        self.faulty: set[str] = set()
        for node in nodes:
            for name, written in _written(node).items():
                pack = packs.get(written.mark.file, _BESIDE)
                if convert(written, MemoryShape, problems) and (not pack or is_free(name, written, taken, problems)):
                    self._nodes[pack, name] = self._agreed(name, self._nodes.get((pack, name)), written)
                else:
                    self.faulty.add(name)
        built = {name: self._build(name, node, pack) for (pack, name), node in sorted(self._nodes.items())}
        self.faulty |= {name for name, declared in built.items() if declared is None}
        self.standing = {name: declared for name, declared in built.items() if declared}

    def excuse(self, unreadable: Path) -> None:
        """Any key of a file that could not be read may be a variable, which other files are not to blame for using."""
        with contextlib.suppress(OSError), unreadable.open("rb") as file:
            if "variables" in (text := decode(file.read(_EXCUSED), "replace")):
                self.faulty |= set(re.findall(r"\b(\w+):", text)) - self.standing.keys()

    def own(self, node: Node) -> dict[str, MemoryKind]:
        """What one file declares, with its own terms over those of its pack."""
        found = {}
        for name, written in _written(node).items():
            pack = self._packs.get(written.mark.file, _BESIDE)
            if name not in self.faulty and (
                declared := self._build(name, _over(self._nodes[pack, name], written), pack)
            ):
                found[name] = declared
        return found

    def _agreed(self, name: str, earlier: Node | None, node: Node) -> Node:
        for key in _AGREED if earlier else ():
            if earlier and (other := earlier.get(key)) and (mine := node.get(key)) and other.plain() != mine.plain():
                self._problems.error(mine.mark, f"{quoted(name)} has another {quoted(key)} at {other.mark}")
        return _over(earlier, node) if earlier else node

    def _build(self, name: str, node: Node, pack: int) -> MemoryKind | None:
        if (shape := convert(node, MemoryShape, self._problems)) is None:
            return None
        low, high = shape.range or USUAL_RANGE
        message = range_fault(low, high)
        if not message and max(-low, high) > LARGEST_MEMORY:
            message = f"a variable's range is limited to {LARGEST_MEMORY:,.0f} either way"
        if message:
            self._problems.error(node.at("range").mark, message)
            return None
        if shape.default is not None and not low <= shape.default <= high:
            self._problems.error(node.at("default").mark, f"the default lies outside the range, {low:g} to {high:g}")
            return None
        base = graded(name, (low, high)) if shape.range else open_ended(name)
        if shape.terms or shape.default is not None or shape.resolution or shape.description:
            inputs = Node(node.mark, {"inputs": Node(node.mark, {name: node.without("per", "half_life")})})
            if (machine := compile_machine(inputs, self._problems, Host(lambda _: base), name)) is None:
                return None
            base = machine.inputs[name]
        return MemoryKind(base, shape.per is not None, shape.half_life, pack)


def open_ended(name: str) -> Variable:
    """It counts up to 10, with the terms that it would have from 0 to 1. What is true at 1 stays true."""
    high = USUAL_RANGE[1]
    terms = {
        term: (function, [*corners[:2], high, high] if corners[-1] == 1 == corners[-2] else corners)
        for term, (function, corners) in graded(name, (0, 1)).terms.items()
    }
    return Variable(name, USUAL_RANGE, terms, resolution=1001)


def reading_of(
    name: str, moods: Collection[str], memories: Mapping[str, MemoryKind]
) -> tuple[Reading, Variable] | None:
    """How an input of this name would be read, and its range and terms."""
    whom, _, what = name.partition(".")
    if declared := memories.get(name):
        return Reading("memory", name, "" if declared.per_person else None), declared.variable
    if name == HANDS_FULL:
        return Reading("hands"), graded(name, (0, 1))
    if name == SEATED:
        return Reading("seated"), graded(name, (0, 1))
    if whom == NEAREST and what in NEAREST_SENSES:
        return Reading(what, "", NEAREST), _renamed(SENSES[what][1], name)  # type: ignore[arg-type]
    if whom == NEAREST and what.startswith("mood.") and (mood := what.removeprefix("mood.")) in moods:
        return Reading("mood", mood, NEAREST), graded(name, (0, 1))
    if whom in WHOM and (declared := memories.get(what)) and declared.per_person:
        return Reading("memory", what, whom), _renamed(declared.variable, name)
    return None


def reading_names(moods: Collection[str], memories: Mapping[str, MemoryKind]) -> list[str]:
    personal = [f"{whom}.{name}" for name, declared in memories.items() if declared.per_person for whom in WHOM]
    nearest = [*NEAREST_SENSES, *(f"mood.{mood}" for mood in moods)]
    return [HANDS_FULL, SEATED, *memories, *personal, *(f"{NEAREST}.{sense}" for sense in nearest)]


def _renamed(variable: Variable, name: str) -> Variable:
    return Variable(name, variable.range, variable.terms, variable.default, variable.resolution)


def _written(node: Node) -> dict[str, Node]:
    return listed.mapping if (listed := node.get("variables")) else {}


def _over(base: Node, node: Node) -> Node:
    terms = [each.mapping for each in (base.get("terms"), node.get("terms")) if each]
    merged = base.mapping | {key: value for key, value in node.mapping.items() if value.value is not None}
    if len(terms) == 2:
        merged["terms"] = Node(node.at("terms").mark, terms[0] | terms[1])
    return Node(node.mark, merged, "", node.key_mark)
