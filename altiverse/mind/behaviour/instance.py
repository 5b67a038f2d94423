"""A machine that is running for one avatar."""

from dataclasses import dataclass, field
from typing import TypeAlias

from altiverse.items.item import Item
from altiverse.mind.behaviour.gestures import ActiveGesture
from altiverse.mind.behaviour.runner import Runner
from altiverse.mind.mood.empathy import Catch
from altiverse.mind.mood.inductions import Effect
from altiverse.playing import Playing

STEP = "step"  # the name of a task's step, whose failure is the whole task's
Cause: TypeAlias = Effect | Catch | Item | None  # None: the avatar itself, or its game
OWN: tuple[Cause, ...] = (None,)


@dataclass(eq=False)
class MachineInstance:
    """One avatar's run of one mood or temperament, or with `active` of one compound gesture."""

    row: int
    runner: Runner
    active: ActiveGesture | None
    doing: dict[int, list[Playing]] = field(default_factory=dict)  # by state
    loops: dict[int, Playing] = field(default_factory=dict)  # gestures that last as long as their state
    stopped: bool = False
    prompts: tuple[Cause, ...] = OWN  # who sent the event that turned it aside, until it is back in a state of `left`
    left: frozenset[int] = frozenset()
    causes: dict[int, str] = field(default_factory=dict)  # by active state: who set it off, with the latest last
    told_at: float | None = None  # when it was last sent an event

    @property
    def index(self) -> int:
        """Its place in the runner's batch."""
        return self.runner.instance(self.row)

    @property
    def is_current(self) -> bool:
        return not self.stopped and not (self.active and self.active.playing.done)

    def amount(self, amount: float | str) -> float:
        """A number, or the present value of the output that it names."""
        if not isinstance(amount, str):
            return amount
        return float(self.runner.run.outputs[self.index, list(self.runner.program.machine.outputs).index(amount)])
