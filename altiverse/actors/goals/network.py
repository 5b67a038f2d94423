"""Reads a network of sensors, goals and skills, and checks what it means."""

import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from altiverse import checks
from altiverse.actors.goals.schema import AnyOf, Definition
from altiverse.errors import AltiverseError
from hfusm.definition.conversion import convert
from hfusm.definition.reader import Node, read_file, read_text
from hfusm.problems import DefinitionError, Problems, quoted

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
}
_TEST = re.compile(r"(not +)?([^\s<>=]+)(?: *(<=|>=|==|<|>) *([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)))?")


class Check(NamedTuple):
    """One question to a receptor or a fact. With no `comparison`: is it anything but 0 or nothing?"""

    source: str
    negated: bool = False
    comparison: str | None = None
    number: float = 0.0

    def passes(self, value: Any) -> bool:
        if self.comparison is None:
            return bool(value) != self.negated
        return (isinstance(value, float) and _COMPARISONS[self.comparison](value, self.number)) != self.negated


class Sensor(NamedTuple):
    checks: tuple[Check, ...]
    join: Callable[[Iterable[bool]], bool]  # all or any

    def holds(self, values: Mapping[str, Any]) -> bool:
        return self.join(check.passes(values.get(check.source)) for check in self.checks)


class Network:
    """A checked definition. Any number of actors can share one."""

    def __init__(self, node: Node) -> None:
        problems = Problems()
        names = {kind: node.mapping[kind].mapping if kind in node.mapping else {} for kind in ("sensors", "receptors")}
        definition = convert(node, Definition, problems, names)
        refuse(problems)
        assert definition is not None
        self.node, self.definition = node, definition
        self.skills, self.goals, self.parameters = definition.skills, definition.goals, definition.parameters
        self.sensors = {name: self._sensor(name, problems) for name in definition.sensors}
        self._check_names(problems)
        refuse(problems)

    @classmethod
    def from_text(cls, text: str, name: str = "<text>") -> "Network":
        return cls._read(lambda: read_text(checks.text("a network's text", text, 1 << 21), name))

    @classmethod
    def _read(cls, read: Callable[[], Node]) -> "Network":
        try:
            return cls(read())
        except DefinitionError as error:
            raise AltiverseError(str(error)) from None

    def conflict(self, first: str, second: str) -> bool:
        """Whether two skills cannot run side by side: they use one thing, or one undoes or repeats the other."""
        a, b = self.skills[first], self.skills[second]
        return bool(
            a.resources & b.resources
            or set(a.deletes) & {*b.needs, *b.adds}
            or set(b.deletes) & {*a.needs, *a.adds}
            or set(a.adds) & set(b.adds)
        )

    def _sensor(self, name: str, problems: Problems) -> Sensor:
        written, node = self.definition.sensors[name], self.node.at("sensors", name)
        sources = [*self.definition.receptors, *self.definition.facts]
        texts = written.any if isinstance(written, AnyOf) else [written] if isinstance(written, str) else written
        if not texts:
            problems.error(node.mark, "a sensor needs something to check")
        found = []
        for index, text in enumerate(texts):
            mark = node.at("any").at(index).mark
            if not (match := _TEST.fullmatch(text.strip())):
                problems.error(mark, f'expected "name", "not name" or "name < 1.5", found {quoted(text)}')
                continue
            if match[2] not in sources:
                problems.unknown(mark, f"there is no receptor or fact {quoted(match[2])}", match[2], sources)
            found.append(Check(match[2], bool(match[1]), match[3], float(match[4] or 0)))
        return Sensor(tuple(found), any if isinstance(written, AnyOf) else all)

    def _check_names(self, problems: Problems) -> None:
        facts, at = self.definition.facts, self.node.at
        for name in facts.keys() & self.definition.receptors.keys():
            problems.error(at("facts", name).key_mark, f"{quoted(name)} is both a fact and a receptor")
        for goal in self.goals:
            mark = at("goals", goal).key_mark
            if goal not in self.sensors:
                problems.unknown(mark, f"there is no sensor {quoted(goal)}", goal, self.sensors)
            elif not any(goal in skill.adds for skill in self.skills.values()):
                problems.error(mark, f"no skill adds {quoted(goal)}, so this goal could never be worked for")
        for name, skill in self.skills.items():
            for index, step in enumerate(skill.do):
                for fact in (step.remember or {}).keys() - facts.keys():
                    mark = at("skills", name, "do", index, "remember", fact).key_mark
                    problems.unknown(mark, f"there is no fact {quoted(fact)}", fact, facts)


def load_network(path: str | os.PathLike[str]) -> Network:
    """Every mistake in the file is reported at once, as `file:line:column: message`."""
    return Network._read(lambda: read_file(checks.path("a network's file", path)))


def refuse(problems: Problems) -> None:
    if problems.error_count:
        raise AltiverseError(str(DefinitionError(problems.errors)))
