"""Every machine's states and continuous `do:`, laid out as arrays for bodies to perform."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from altiverse.library.schema.actions import Do, as_weights
from altiverse.library.schema.channels import CUES, GAIT, GAZES, STYLE
from altiverse.library.schema.memory import Reading
from altiverse.library.schema.noticing import Noticing
from face.muscles import MUSCLES
from hfusm import Machine
from skeleton.core.humanoid import Floats, Ints

IDLE = "idle"
FAINT = 0.02  # a decaying mood is over at this level
# Effects are numbered: the muscles, the gait's dials, the cues, the style's dials, and then the poses.
FIRST_GAIT = len(MUSCLES)
FIRST_CUE = FIRST_GAIT + len(GAIT)
FIRST_STYLE = FIRST_CUE + len(CUES)
FIRST_POSE = FIRST_STYLE + len(STYLE)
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

    @property
    def prefix(self) -> str:
        """Begins the names of its states and outputs in events. A gesture may share a mood's name."""
        return self.name + MACHINE_KINDS[self.kind]


class Columns(NamedTuple):
    """A program has a column for its root, one for each output, and then one for each other state."""

    first: Ints  # (programs + 1,) each program's root
    parent: Ints  # (columns,) NO_PARENT for roots and outputs
    rise: Floats  # (columns,) half-lives
    fall: Floats
    gaze: Ints  # (columns,) a GAZE_ constant, or -1 to have no say
    first_effect: Ints  # (columns + 1,)
    effect: Ints  # (effects,) its number
    constant: Floats  # (effects,) its amount is constant + slope × the value of the column `output`
    slope: Floats
    output: Ints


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
        first, first_effect = [], []
        rows: list[tuple[int, float, float, int]] = []
        effects: list[tuple[int, float, float, int]] = []
        for program in programs:
            first.append(len(rows))
            for parent, rise, fall, do in self._columns_of(program, len(rows)):
                gaze = list(GAZES).index(do.gaze) if do and do.gaze else -1
                rows.append((parent, rise, fall, gaze))
                first_effect.append(len(effects))
                effects += self._effects_of(program, do) if do else []
        table, amounts = np.array(rows).reshape(-1, 4), np.array(effects).reshape(-1, 4)
        self.width = len(rows)
        self.columns = Columns(
            first=np.array([*first, len(rows)], np.int32),
            parent=table[:, 0].astype(np.int32),
            rise=table[:, 1].astype(np.float32),
            fall=table[:, 2].astype(np.float32),
            gaze=table[:, 3].astype(np.int32),
            first_effect=np.array([*first_effect, len(effects)], np.int32),
            effect=amounts[:, 0].astype(np.int32),
            constant=amounts[:, 1].astype(np.float32),
            slope=amounts[:, 2].astype(np.float32),
            output=amounts[:, 3].astype(np.int32),
        )
        # By effect, what each state asks of it: the state's column, a constant, a slope and an output's column.
        self.asked: dict[int, list[tuple[int, float, float, int]]] = {}
        for column, (start, end) in enumerate(pairwise(self.columns.first_effect.tolist())):
            for effect, constant, slope, output in effects[start:end]:
                self.asked.setdefault(effect, []).append((column, constant, slope, output))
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

    def _effects_of(self, program: Program, do: Do) -> list[tuple[int, float, float, int]]:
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
