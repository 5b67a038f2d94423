"""What a mind keeps between moods: its memories, its temperament, and whom it attends to."""

from altiverse.events import Event, Target

MOST_MEMORIES = 128  # of one avatar, so that all fit in what a relay keeps of it


class Remembered(Event):
    """A variable has this value, from which it fades. `target` is the person that it is kept for, if any."""

    slot: int  # tells it from the avatar's other memories
    variable: str = ""  # none empties the slot
    value: float = 0.0
    target: Target = None

    @property
    def channel(self) -> str:
        return f"memory {self.slot}"

    @property
    def closes(self) -> bool:
        return not self.variable


class TemperamentChanged(Event):
    temperament: str | None

    @property
    def channel(self) -> str:
        return "temperament"

    @property
    def closes(self) -> bool:
        return self.temperament is None


class Targeted(Event):
    """A machine that no MoodChanged speaks for has taken a target: `idle`, a compound gesture or a temperament."""

    machine: str  # "idle", "greet!" or "everyday~"
    target: Target = None

    @property
    def channel(self) -> str:
        return f"target {self.machine}"

    @property
    def closes(self) -> bool:
        return self.target is None
