"""A checked definition. It never changes, and any number of runs share it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from hfusm.conditions import Condition, Rule
from hfusm.definition.reader import Node, normalised
from hfusm.definition.schema import MachineShape, Mode
from hfusm.problems import Mark, Problems, UsageError, quoted, suggest
from hfusm.variables import Variable


@dataclass(frozen=True)
class Host:
    """What a program that embeds machines adds to the language."""

    senses: Callable[[str], Variable | None] = lambda name: None  # inputs that a file need not declare
    sense_names: Collection[str] = ()  # offered for a misspelt name
    awaited: Collection[str] = ()  # `do:` keys whose end, reported by `Run.finish`, ends a state
    check_do: Callable[[Node, Mapping[str, Variable], Problems], object] | None = None
    do_keys: Collection[str] = ()  # so that one written beside `do:` is told where it belongs
    read_event: Callable[[Node, Problems], str | None] | None = None  # names the event that a mapping under `on:` means
    shape: type[MachineShape] = MachineShape  # a subclass adds keys to the top level


@dataclass(frozen=True, eq=False)
class Transition:
    source: int
    target: int
    when: Condition | None
    on: str | None
    after: float
    half_life: float  # 0 for one that moves at once
    mark: Mark


@dataclass(eq=False)
class State:
    """`parent`, `children` and `initial` are indices into `Statechart.states`; the root's parent is -1."""

    index: int
    path: str
    parent: int
    mark: Mark
    mode: Mode = "blend"
    fade: float = 0.0  # as it applies: 0 for the root and under a flow
    do: Node | None = None
    children: list[int] = field(default_factory=list)
    when: Condition | None = None
    until: Condition | None = None
    weight: float = 1.0
    duration: tuple[float, float] | None = None
    cooldown: float = 0.0
    loop: bool = False
    initial: int = -1
    transitions: list[Transition] = field(default_factory=list)
    awaits: bool = False
    sends: tuple[str, ...] = ()
    faulty: bool = False  # in a draft: one of its own keys, other than `do`, has an error
    label: str = ""
    description: str = ""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True, eq=False, repr=False)
class Statechart:
    """`states` is flat, each parent before its children, with the root first. A run's columns are in these orders."""

    name: str
    inputs: dict[str, Variable]
    outputs: dict[str, Variable]
    rules: list[Rule]
    states: list[State]
    events: tuple[str, ...]  # those that a transition listens for
    label: str = ""
    description: str = ""
    hidden: bool = False

    def __repr__(self) -> str:
        return f"<Machine {self.name}: {len(self.states) - 1} states, {len(self.rules)} rules>"

    @cached_property
    def paths(self) -> dict[str, int]:
        return {state.path: state.index for state in self.states}

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return self.inputs | self.outputs

    def state(self, path: str) -> State:
        """The state at `path`, or the only one whose path ends that way."""
        path = normalised(str(path))
        if path in self.paths:
            return self.states[self.paths[path]]
        found = [state for state in self.states if state.path.endswith(f"/{path}")]
        if len(found) > 1:
            raise UsageError(f"{quoted(path)} could be {' or '.join(quoted(state.path) for state in found[:4])}")
        if not found:
            known = {name for state in self.states[1:] for name in (state.name, state.path)}
            raise UsageError(f"{quoted(self.name)} has no state {quoted(path)}{suggest(path, known)}")
        return found[0]
