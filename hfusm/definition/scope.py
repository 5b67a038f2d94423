"""A machine's names: its declared variables, the host's senses, and the paths of its states."""

from collections import defaultdict
from collections.abc import Collection

from hfusm.definition.conversion import comma_hint
from hfusm.definition.parser import match
from hfusm.definition.reader import Node
from hfusm.definition.schema import MachineShape, TermShape, VariableShape
from hfusm.membership import FUNCTIONS, fault
from hfusm.problems import Problems, quoted, suggest
from hfusm.statechart import Host
from hfusm.variables import RESOLUTION, Term, Variable, range_fault

MAX_SAMPLES = 20_000_000


class MachineScope:
    def __init__(self, node: Node, shape: MachineShape, host: Host, problems: Problems) -> None:
        self.host, self.problems, self.resolution = host, problems, shape.resolution
        self.inputs: dict[str, Variable] = {}
        self.outputs: dict[str, Variable] = {}
        self.faulty: set[str] = set()
        self._endings: defaultdict[str, list[str]] = defaultdict(list)
        self._paths: set[str] = set()
        for name, declared in shape.inputs.items():
            self._declare(self.inputs, name, node.at("inputs", name), declared, host.senses(name))
        for name, declared in shape.outputs.items():
            if name in shape.inputs:
                problems.error(node.at("outputs", name).key_mark, f"{quoted(name)} is both an input and an output")
            self._declare(self.outputs, name, node.at("outputs", name), declared, None)
        samples = sum(v.resolution * (len(v.terms) + 1) for v in (self.inputs | self.outputs).values())
        self.is_too_fine = samples > MAX_SAMPLES
        if self.is_too_fine:
            problems.error(node.mark, f"the terms take more than the limit of {MAX_SAMPLES:,} points; lower resolution")

    def variable(self, name: str) -> Variable | None:
        """A sense becomes one of the machine's inputs when it is first named."""
        if found := self.inputs.get(name) or self.outputs.get(name):
            return found
        if name in self.faulty:
            return None
        if sense := self.host.senses(name):
            return self.inputs.setdefault(sense.name, sense)
        if self.find_states(name):
            return None
        other = match(name, self.variable_names()) or name.lower()
        return self.variable(other) if other != name else None

    def variable_names(self) -> Collection[str]:
        return {*self.inputs, *self.outputs, *self.host.sense_names}

    def add_state(self, path: str) -> None:
        self._paths.add(path)
        parts = path.split("/")
        for start in range(len(parts)):
            self._endings["/".join(parts[start:])].append(path)

    def find_states(self, name: str) -> list[str]:
        return [name] if name in self._paths else self._endings.get(name, [])

    def state_names(self) -> Collection[str]:
        return self._endings.keys()

    def _declare(
        self, into: dict[str, Variable], name: str, node: Node, shape: VariableShape | None, sense: Variable | None
    ) -> None:
        shape = shape or VariableShape()
        terms = dict(sense.terms) if sense else {}
        for term, function in shape.terms.items():
            if checked := self._term(node.at("terms", term), function):
                terms[term] = checked
            else:
                self.faulty.add(f"{name} is {term}")
        limits = shape.range or (sense.range if sense else None)
        if limits is None:
            if node.get("range") is None:
                hint = suggest(name, self.host.sense_names) if into is self.inputs else ""
                hint = hint if hint.endswith("?") else ""
                self.problems.error(node.key_mark, f'{quoted(name)} needs a range, such as "range: [0, 1]"{hint}')
        elif message := range_fault(*limits):
            self.problems.error(node.at("range").mark, message)
        else:
            default = sense.default if sense and shape.default is None else shape.default
            if default is None and into is self.outputs:
                default = limits[0] / 2 + limits[1] / 2
            resolution = shape.resolution or self.resolution or (sense.resolution if sense else RESOLUTION)
            description = shape.description or (sense.description if sense else "")
            into[name] = Variable(name, limits, terms, default, resolution, description, node.key_mark)
            return
        self.faulty.add(name)

    def _term(self, node: Node, shape: TermShape | None) -> Term | None:
        written = [key for key in node.mapping if node.get(key)]
        if shape is None and node.value is not None:
            return None
        # `extends` merges by key, so a term redefined with another function holds both: the newer one counts.
        written = [key for key in written if node.at(key).mark.file == node.mark.file] or written
        if len(written) != 1:
            self.problems.error(node.mark, "a term is one membership function, such as {trimf: [0, 5, 10]}")
            return None
        function = written[0]
        nested = getattr(shape, function) if function in FUNCTIONS else None
        if nested is None:
            return None
        values = [value for item in nested for value in (item if isinstance(item, list) else [item])]
        if None in values:
            return None
        if message := fault(function, values):
            too_many = len(values) > len(FUNCTIONS[function].parameters) > 0
            self.problems.error(node.at(function).mark, message + (comma_hint(node.at(function)) if too_many else ""))
            return None
        return function, tuple(values)
