"""Every machine's states and continuous `do:`, laid out as arrays for bodies to perform."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.library.schema.actions import Do, as_weights
from altiverse.library.schema.channels import CUES, GAIT, GAZES, STYLE
from altiverse.library.schema.memory import Reading
from altiverse.library.schema.noticing import Noticing
from face.muscles import MUSCLES
from hfusm import Machine
from skeleton.core.humanoid import Floats

IDLE = "idle"
FAINT = 0.02  # a decaying mood is over at this level
# Effects are numbered: the muscles, the gait's dials, the cues, the style's dials, and then the poses.
FIRST_GAIT = len(MUSCLES)
FIRST_CUE = FIRST_GAIT + len(GAIT)
FIRST_STYLE = FIRST_CUE + len(CUES)
FIRST_POSE = FIRST_STYLE + len(STYLE)
# A vector holds the muscles, the dials' amounts and the dials' weights, each padded to a multiple of eight.
DIAL_SUMS = -(-FIRST_GAIT // 8) * 8
DIAL_WEIGHTS = DIAL_SUMS + -(-(FIRST_POSE - FIRST_GAIT) // 8) * 8
VECTOR_SIZE = 2 * DIAL_WEIGHTS - DIAL_SUMS
NO_PARENT = -1
ProgramKind = Literal["moods", "gestures", "temperaments"]
MACHINE_KINDS: dict[ProgramKind, str] = {"moods": "", "gestures": "!", "temperaments": "~"}  # and the ends of prefixes

# Half-lives for values that arrive in steps and have no `fade` of their own. A click must show at once.
_LEVEL_RISE, _LEVEL_FALL, _OUTPUT_FADE, _FLOW_FADE = 0.07, 0.2, 0.25, 0.1


@dataclass(frozen=True, eq=False)
class Program:
    """A mood, a compound gesture or a temperament: its machine, and what each of its states does."""

    name: str
    machine: Machine
    does: tuple[Do | None, ...]  # by state
    kind: ProgramKind
    readings: dict[str, Reading]  # the inputs that come from memory or from the nearest person
    notices: dict[str, Noticing]  # the events that other people set off
    subjects: dict[int, Reading]  # by state: the input that says whom it is about

    @property
    def is_mood(self) -> bool:
        return self.kind == "moods"

    @cached_property
    def prefix(self) -> str:
        """Begins the names of its states and outputs in events. A gesture may share a mood's name."""
        return self.name + MACHINE_KINDS[self.kind]


COLUMN = np.dtype(
    [
        ("program", "i4"),
        ("parent", "i4"),  # NO_PARENT for roots and outputs
        ("rise", "f4"),  # half-lives
        ("fall", "f4"),
        ("vector", "i4"),  # or -1
        ("first_effect", "i4"),
        ("end_effect", "i4"),
        ("gaze", "i2"),  # a GAZE_ constant, or -1 to have no say
        ("is_root", "?"),
        ("is_output", "?"),
    ]
)
# Its amount is constant + slope × the value of the column `output`.
EFFECT = np.dtype([("number", "i4"), ("constant", "f4"), ("slope", "f4"), ("output", "i4")])
Effects = list[tuple[int, float, float, int]]


class Columns(NamedTuple):
    """A program has a column for its root, one for each output, and then one for each other state."""

    table: NDArray[np.void]  # of COLUMN
    vectors: Floats  # (vectors, VECTOR_SIZE) the fixed amounts of muscles and dials
    effects: NDArray[np.void]  # of EFFECT: poses, and whatever follows an output


def _vector_of(effects: Effects) -> Floats:
    vector = np.zeros(VECTOR_SIZE, np.float32)
    for number, amount, _, _ in effects:
        if number < FIRST_GAIT:
            vector[number] += max(amount, 0.0)
        else:
            vector[DIAL_SUMS + number - FIRST_GAIT] += amount
            vector[DIAL_WEIGHTS + number - FIRST_GAIT] += 1
    return vector


class MachineSet:
    def __init__(self, programs: list[Program], pose_names: list[str], muscles: Callable[[str], Floats]) -> None:
        """`programs` holds the moods first."""
        self.programs = programs
        self.mood_count = sum(program.is_mood for program in programs)
        self.index = {program.prefix: index for index, program in enumerate(programs)}
        self.noticed = {occasion for each in programs for on in each.notices.values() for occasion in on.occasions}
        self.state_column: dict[str, int] = {}  # "happy/beam"; a root is under its program's prefix
        self.output_column: dict[str, int] = {}  # "happy/energy"
        self.output_default: dict[int, float] = {}  # by column: how far along its range it starts
        self._poses, self._muscles = {name: index for index, name in enumerate(pose_names)}, muscles
        # By effect and column, what a state asks of it: a constant, a slope and an output's column.
        self.asked: dict[int, dict[int, tuple[float, float, int]]] = {}
        rows: list[tuple[float, ...]] = []
        vectors: list[Floats] = []
        effects: Effects = []
        for index, program in enumerate(programs):
            root = len(rows)
            for parent, rise, fall, do in self._columns_of(program, root):
                own, first = self._effects_of(program, do) if do else [], len(effects)
                fixed: list[tuple[int, float, float, int]] = []
                for effect in own:
                    (effects if effect[2] or effect[0] >= FIRST_POSE else fixed).append(effect)
                    self.asked.setdefault(effect[0], {})[len(rows)] = effect[1:]
                vectors += [_vector_of(fixed)] if fixed else []
                does = len(vectors) - 1 if fixed else -1, first, len(effects)
                gaze = list(GAZES).index(do.gaze) if do and do.gaze else -1
                kind = len(rows) == root, len(rows) in self.output_default
                rows.append((index, parent, rise, fall, *does, gaze, *kind))
        self.columns = Columns(
            np.array(rows, COLUMN), np.array(vectors, np.float32).reshape(-1, VECTOR_SIZE), np.array(effects, EFFECT)
        )
        self.parents: list[int] = self.columns.table["parent"].tolist()
        self.state_names = {column: name for name, column in self.state_column.items()}

    def _columns_of(self, program: Program, root: int) -> list[tuple[int, float, float, Do | None]]:
        machine = program.machine
        self.state_column[program.prefix] = root
        columns = [(NO_PARENT, _LEVEL_RISE, _LEVEL_FALL, program.does[0])]
        for output, variable in machine.outputs.items():
            low, high = variable.range
            self.output_default[root + len(columns)] = (variable.initial - low) / (high - low)
            self.output_column[f"{program.prefix}/{output}"] = root + len(columns)
            columns.append((NO_PARENT, _OUTPUT_FADE, _OUTPUT_FADE, None))
        for state, do in zip(machine.states[1:], program.does[1:], strict=True):
            self.state_column[f"{program.prefix}/{state.path}"] = root + len(columns)
            fade = _FLOW_FADE if machine.states[state.parent].mode == "flow" else state.fade
            columns.append((root + (state.parent and state.parent + len(machine.outputs)), fade, fade, do))
        return columns

    def _effects_of(self, program: Program, do: Do) -> Effects:
        effects = []
        for effect, factor, amount in self._amounts(do):
            if isinstance(amount, str):
                low, high = program.machine.outputs[amount].range
                column = self.output_column[f"{program.prefix}/{amount}"]
                effects.append((effect, factor * low, factor * (high - low), column))
            else:
                effects.append((effect, factor * amount, 0.0, 0))
        return effects

    def _amounts(self, do: Do) -> Iterator[tuple[int, float, float | str]]:
        for name, amount in as_weights(do.face).items():
            vector = self._muscles(name)
            yield from ((int(muscle), float(vector[muscle]), amount) for muscle in np.flatnonzero(vector))
        yield from ((FIRST_GAIT + list(GAIT).index(name), 1.0, amount) for name, amount in do.gait.items())
        yield from ((FIRST_CUE + list(CUES).index(name), 1.0, amount) for name, amount in do.cues.items())
        yield from ((FIRST_STYLE + list(STYLE).index(name), 1.0, amount) for name, amount in do.style.items())
        yield from ((FIRST_POSE + self._poses[name], 1.0, amount) for name, amount in as_weights(do.pose).items())
