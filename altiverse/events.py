"""Minds issue these events and bodies perform them. They are all that crosses a network or enters a recording.

Points are in Ursina's space. Values are quantised before they are issued, so that an owner and its replicas perform
the very same thing.
"""

import functools
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import msgspec

Point = tuple[float, float, float]

# Avatars and items travel as their ids. Handlers given to `World.on` receive the Avatar or Item itself.
if TYPE_CHECKING:
    Thing: TypeAlias = Any
    Target: TypeAlias = Any
else:
    Thing = str | None
    Target = Point | str | None

LEVELS = 200  # values from 0 to 1 are multiples of 1 / LEVELS
LONGEST_CHAT = 1000  # characters


def quantise(value: float) -> float:
    return round(value * LEVELS) / LEVELS


class Event(msgspec.Struct, kw_only=True):
    """Something that happened to `avatar` at world time `time`. In an item's own events `avatar` is None."""

    avatar: Any = None
    time: float = 0.0

    replicated: ClassVar[bool] = True  # False where every body works it out for itself

    @property
    def channel(self) -> str | None:
        """Later events on a subject's channel supersede earlier ones. None: a moment that leaves nothing behind."""
        return None

    @property
    def closes(self) -> bool:
        """Whether this returns its channel to how it was at first, so that a snapshot can leave the channel out."""
        return False


class Joined(Event):
    name: str
    seed: int = 0
    model: str = "default"  # a Model's key
    autonomous: bool = True
    position: Point = (0.0, 0.0, 0.0)
    heading: float = 0.0

    @property
    def channel(self) -> str:
        return "presence"


class Left(Event):
    """The avatar or item is gone, with all of its channels."""


class LookChanged(Event):
    look: dict[str, float | str]  # the fields of a Look

    @property
    def channel(self) -> str:
        return "look"


class ModelShared(Event):
    """The avatar's model can be fetched from the relay."""

    digest: bytes  # the file's SHA-256; empty once it is no longer shared
    size: int = 0

    @property
    def channel(self) -> str:
        return "model"

    @property
    def closes(self) -> bool:
        return not self.digest


class CuesChanged(Event):
    """The avatar's personality scales its hidden cues."""

    weights: dict[str, float]

    @property
    def channel(self) -> str:
        return "cues"


class StyleChanged(Event):
    """The avatar's personality shifts its style dials."""

    shifts: dict[str, float]

    @property
    def channel(self) -> str:
        return "style"


class MoodChanged(Event):
    mood: str
    level: float
    target: Target = None

    @property
    def channel(self) -> str:
        return f"mood {self.mood}"

    @property
    def closes(self) -> bool:
        return self.level == 0


@functools.lru_cache(4096)  # every avatar's ledger holds a dozen of these as keys
def _state_channel(state: str) -> str:
    return f"state {state}"


class StateChanged(Event):
    """A state has entered, exited (its goal is 0), or has a new goal for its degree to ease to."""

    state: str  # "happy/beam", or "greet!/wave" inside a compound gesture
    goal: float

    @property
    def channel(self) -> str:
        return _state_channel(self.state)

    @property
    def closes(self) -> bool:
        return self.goal == 0


class OutputChanged(Event):
    output: str  # "shy/energy"
    share: float  # how far along its range the output is, from 0 to 1

    @property
    def channel(self) -> str:
        return f"output {self.output}"


class GesturePlayed(Event):
    gesture: str
    take: int = 0  # tells this playing from the avatar's others
    speed: float = 1.0  # with the style's tempo in it
    weight: float = 1.0
    loop: bool = False
    hold: bool = False  # stay at its height until it is stopped
    target: Target = None
    layer: str | None = None
    additive: bool = False
    mirror: bool = False
    spontaneous: bool = False  # a mood's doing, which calls override
    root_motion: bool = False  # the clip's travel moves the avatar, which its owner reports by Moved
    age: float = 0.0  # above 0 where a gesture that has played for these seconds is now held, and does not start again
    style: float | None = None  # how far it is restyled and the whole body joins in. None: as suits its kind
    variant: str | None = None  # the gesture that is performed in its place, because of the mood

    @property
    def channel(self) -> str:
        return f"gesture {self.take}"


class GestureEnded(Event):
    gesture: str
    take: int = 0
    interrupted: bool = False  # stopped or replaced before its end

    @property
    def channel(self) -> str:
        return f"gesture {self.take}"

    @property
    def closes(self) -> bool:
        return True


class Marker(Event):
    """A gesture has passed one of its named moments, such as a sword's hit."""

    name: str
    gesture: str

    replicated = False


class Expressed(Event):
    """An expression, or one muscle, is called for until the next such event with a weight of 0."""

    expression: str
    weight: float = 1.0

    @property
    def channel(self) -> str:
        return f"expression {self.expression}"

    @property
    def closes(self) -> bool:
        return self.weight == 0


class Spoke(Event):
    text: str
    duration: float = 0.0
    visemes: bytes = b""  # timed visemes, packed; empty where they follow from the text alone

    @property
    def channel(self) -> str:
        return "speech"


class Whispered(Event):
    """Only the speaker's game and the hearer's get this. `target` is None for a hearer who has no avatar."""

    text: str
    target: Thing = None

    replicated = False


class SpeechContinued(Event):
    """More timed visemes for the speech under way: a recording's analysis has arrived, or live sound has."""

    start: float  # seconds into the speech from which these replace what was known
    visemes: bytes


class SpeechEnded(Event):
    @property
    def channel(self) -> str:
        return "speech"

    @property
    def closes(self) -> bool:
        return True


class LookedAt(Event):
    target: Target

    @property
    def channel(self) -> str:
        return "gaze"

    @property
    def closes(self) -> bool:
        return self.target is None


class Reached(Event):
    hand: str  # left or right
    target: Target
    manner: str = "touch"  # touch, point or aim
    palm: Point | None = None  # the direction that the palm faces
    fingers: Point | None = None  # the direction of the fingers

    @property
    def channel(self) -> str:
        return f"reach {self.hand}"

    @property
    def closes(self) -> bool:
        return self.target is None


class Moved(Event):
    position: Point
    velocity: Point = (0.0, 0.0, 0.0)
    heading: float = 0.0
    teleported: bool = False

    @property
    def channel(self) -> str:
        return "place"


class Paced(Event):
    """Where a walker is in its gait cycle of two steps. The left foot lands at 0."""

    phase: float
    rate: float  # cycles a second; 0 once it comes to a stand

    @property
    def channel(self) -> str:
        return "pace"

    @property
    def closes(self) -> bool:
        return self.rate == 0


class Jumped(Event):
    speed: float  # upward, at take-off
    carried: bool = False  # a game's Entity has jumped: it is in the air already, and Moved gives its height


class Struck(Event):
    """The body gives under a blow. Its owner reports a stagger by Moved, and a fall by StanceChanged."""

    direction: Point  # the way that the blow travels, of length 1
    force: float = 0.5
    bone: str = "chest"
    source: Thing = None


class StanceChanged(Event):
    stance: str
    height: float = 0.0  # of the seat, when sitting
    instant: bool = False  # it is there at once
    fallen: str | None = None  # "back" or "front": it does not lie down, but falls on that

    @property
    def channel(self) -> str:
        return "stance"

    @property
    def closes(self) -> bool:
        return self.stance == "stand"


class GaitChanged(Event):
    """The names of clips to use in place of the procedural gait."""

    idle: str | None = None
    walk: str | None = None
    run: str | None = None

    @property
    def channel(self) -> str:
        return "gait"


class Footstep(Event):
    foot: str  # left or right
    speed: float

    replicated = False


class Arrived(Event):
    target: Target = None

    replicated = False


class ItemAdded(Event):
    kind: str
    position: Point = (0.0, 0.0, 0.0)
    heading: float = 0.0

    @property
    def channel(self) -> str:
        return "presence"


class Opened(Event):
    """A door has been opened or shut."""

    open: bool

    @property
    def channel(self) -> str:
        return "open"

    @property
    def closes(self) -> bool:
        return not self.open


class ItemChanged(Event):
    """An item's own state has changed."""

    item: Thing
    state: dict[str, float]  # whatever is not as it began

    @property
    def channel(self) -> str:
        return "item state"

    @property
    def closes(self) -> bool:
        return not self.state


class Sounded(Event):
    item: Thing
    sound: str  # as its trigger names it


class Grabbed(Event):
    item: Thing
    hand: str  # left, right or both, or the bone that it is worn on

    @property
    def channel(self) -> str:
        return f"hold {self.hand}"


class Released(Event):
    item: Thing
    hand: str
    position: Point  # where the item comes to rest
    heading: float = 0.0
    receiver: Thing = None  # the avatar to whom it is given

    @property
    def channel(self) -> str:
        return f"hold {self.hand}"

    @property
    def closes(self) -> bool:
        return True


class Used(Event):
    item: Thing


class Triggered(Event):
    """An avatar has set off an item's trigger. Only the item's owner hears of it."""

    item: Thing
    on: str  # as in its file, such as enter or use
    other: Thing = None  # who gave the item to the avatar, or had it at a touch

    replicated = False


class SpaceEntered(Event):
    """The world has come under a space's rules. `forced` lists moods that cannot be shaken off there."""

    space: str | None
    forced: tuple[str, ...] = ()

    replicated = False


class VoicesRecorded(Event):
    """Another game has begun to record the voices that it hears, or has stopped. `avatar` is its player, if known."""

    name: str
    recording: bool

    replicated = False


class InductionAsked(Event):
    """A request to the avatar's owner, who decides it. Anyone may send one."""

    mood: str
    level: float
    hold: float | None = None
    decay: float | None = None
    source: Thing = None
    target: Target = None
    variables: dict[str, float] = msgspec.field(default_factory=dict)
    ticket: str = ""  # the asker's name for it, which the answers repeat
    cancel: bool = False


class ConsentAsked(Event):
    """An induction waits for the player's answer: see `Avatar.effects`."""

    mood: str
    source: Thing = None

    replicated = False


class Paired(Event):
    """One avatar's word to the other, in a gesture for two."""

    pair: str
    target: Thing
    status: str  # asked, declined, busy, agreed, near, ready, playing, finished or stopped
    take: int = 0  # tells it from the lead's others
    leads: bool = False
    position: Point = (0.0, 0.0, 0.0)  # on the floor: where the partner is ready, or where the lead plays
    heading: float = 0.0

    @property
    def channel(self) -> str | None:
        return None if self.status in ("declined", "busy") else "pair"

    @property
    def closes(self) -> bool:
        return self.status in ("finished", "stopped")


class Invited(Event):
    """Another player's gesture for two waits for an answer: see `Avatar.invitations`."""

    pair: str
    source: Thing = None

    replicated = False


class Induced(Event):
    """An induction has taken hold, or has been refreshed."""

    mood: str
    level: float
    hold: float | None = None
    decay: float | None = None
    source: Thing = None
    ticket: str = ""

    @property
    def channel(self) -> str:
        return f"induction {self.ticket}"


class InductionEnded(Event):
    mood: str
    status: str  # ended, cancelled, shaken_off or refused
    source: Thing = None
    ticket: str = ""

    @property
    def channel(self) -> str:
        return f"induction {self.ticket}"

    @property
    def closes(self) -> bool:
        return True
