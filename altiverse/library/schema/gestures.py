"""The YAML kind `gestures`, other than compound ones: timed key poses, or a clip from a file."""

from itertools import pairwise
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from altiverse.library.schema.layers import DEFAULT_LAYER
from altiverse.library.schema.poses import Body, PoseStruct, placed_hands
from skeleton.authoring.curves import Ease, Wave

LONGEST = 120.0  # seconds of key poses: longer motion belongs in a clip
RETURN_TIME = 0.6  # from the last key back to rest, unless `duration` says otherwise

Seconds = Annotated[float, Meta(ge=0, le=LONGEST)]
ClipTime = Annotated[float, Meta(ge=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
ItemName = Annotated[str, Meta(extra={"names": "items"})]
Face = dict[Annotated[str, Meta(extra={"names": "expressions"})], Share]


class Key(Body, frozen=True, kw_only=True):
    """A moment of a gesture. It keeps whatever it does not mention from the key before."""

    time: Seconds
    pose: Annotated[str, Meta(extra={"names": "poses"}, description="A pose to take, before the rest.")] | None = None
    reset: Annotated[bool, Meta(description="Starts from rest instead of from the key before.")] = False
    face: Annotated[Face | None, Meta(description="Expressions or muscles; replaces the face before.")] = None
    ease: Annotated[Ease, Meta(description="How the body arrives at this key.")] = "smooth"
    windup: Annotated[Share, Meta(description="First moves the opposite way, by this share of the move.")] = 0.0


class Oscillation(Body, frozen=True, kw_only=True):
    """A rhythm on top of the keys. Its angles and distances are amplitudes."""

    start: Seconds = msgspec.field(name="from")
    end: Seconds = msgspec.field(name="to")
    rate: Annotated[float, Meta(gt=0, le=12, description="Cycles a second.")]
    wave: Annotated[
        Wave,
        Meta(description="`sine` and `noise` swing both ways; `pulse` and `bounce` go one way and come back."),
    ] = "sine"
    phase: Annotated[float, Meta(ge=-1, le=1, description="Cycles by which it is ahead.")] = 0.0
    decay: Annotated[Share, Meta(description="The share of its amplitude that it has lost by the end.")] = 0.0
    face: Face | None = None

    def __post_init__(self) -> None:
        if self.end < self.start + 0.05:
            raise ValueError(f'"to" ({self.end:g}) must be at least 0.05 s later than "from" ({self.start:g})')

    @property
    def middle(self) -> float:
        """It is worked out around the last key at or before this time."""
        return (self.start + self.end) / 2


class HandProp(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An item that is shown in a hand for as long as a gesture plays."""

    item: ItemName
    hand: Literal["left", "right", "both"] = "right"


class Gesture(PoseStruct, frozen=True):
    """Something that the body does once, or for as long as it is held."""

    keys: Annotated[tuple[Key, ...], Meta(max_length=256)] = ()
    oscillate: Annotated[tuple[Oscillation, ...], Meta(max_length=32)] = ()
    clip: Annotated[str | None, Meta(description="`file#animation`, instead of keys.")] = None
    start: Annotated[ClipTime | None, Meta(description="Seconds into the clip at which to begin.")] = None
    end: Annotated[ClipTime | None, Meta(description="Seconds into the clip at which to stop.")] = None
    duration: Annotated[Seconds | None, Meta(description="When the body is back at rest.")] = None
    sustain: Annotated[
        tuple[Seconds, Seconds] | None, Meta(description="The span that repeats while it is held or looped.")
    ] = None
    markers: Annotated[dict[str, float], Meta(description="Named moments, in seconds.")] = msgspec.field(
        default_factory=dict
    )
    layer: Annotated[str, Meta(extra={"names": "layers"})] = DEFAULT_LAYER
    additive: Annotated[bool, Meta(description="Adds its motion to what lies beneath, limbs included.")] = False
    root_motion: Annotated[bool, Meta(description="A clip's travel moves the avatar.")] = False
    fade_in: Seconds = 0.2
    fade_out: Seconds = 0.35
    mirror: Annotated[bool, Meta(description="Exchanges left and right; useful with `extends`.")] = False
    aim: Annotated[Literal["left", "right"] | None, Meta(description="The arm that turns toward a target.")] = None
    looseness: Annotated[
        float, Meta(ge=0, le=2, description="Scales overlap and overshoot. 0 hits every key exactly on time.")
    ] = 1.0
    step: Annotated[
        Literal["auto", "forward", "back", "none"], Meta(description="The step that keeps its balance.")
    ] = "auto"
    variants: Annotated[
        dict[Annotated[str, Meta(extra={"names": "moods"})], Annotated[str, Meta(extra={"names": "gestures"})]],
        Meta(description="By mood, the gesture to perform in its place."),
    ] = msgspec.field(default_factory=dict)
    prop: Annotated[ItemName | HandProp | None, Meta(description="An item to show in the hand meanwhile.")] = None
    keywords: Annotated[tuple[str, ...], Meta(description="Words in chat that trigger it.")] = ()

    def __post_init__(self) -> None:
        if (self.clip is None) != bool(self.keys or self.oscillate):
            raise ValueError('a gesture has one of "keys" (with or without "oscillate"), "clip" or "states"')
        if self.sustain and self.sustain[1] - self.sustain[0] < 0.1:
            raise ValueError('"sustain" must end at least 0.1 s after it starts')
        for name, time in self.markers.items():
            if not time >= 0:
                raise ValueError(f'marker "{name}" is at {time:g} s, before the gesture starts')
        if self.end is not None and self.end <= (self.start or 0):
            raise ValueError(f'"end" ({self.end:g}) must be later than "start" ({self.start or 0:g})')
        if self.clip is None:
            if self.start is not None or self.end is not None:
                raise ValueError('"start" and "end" trim a "clip"; key poses have their own times')
            if self.root_motion:
                raise ValueError('only a "clip" travels, so key poses take no "root_motion"')
            self._check_times()
            self._check_hands()
        elif self.duration is not None:
            raise ValueError('a clip has its own length, so it takes no "duration"')

    @property
    def length(self) -> float:
        """Seconds, for a gesture of keys."""
        if self.duration is not None:
            return self.duration
        return max([key.time + RETURN_TIME for key in self.keys] + [rhythm.end for rhythm in self.oscillate])

    def _check_hands(self) -> None:
        placed = {-1.0: (False, False)}
        for key in self.keys:
            # What a named pose does with the hands is not known here, so it has the benefit of the doubt.
            before = (True, True) if key.pose else placed[-1.0 if key.reset else max(placed)]
            try:
                placed[key.time] = placed_hands(key, before)
            except ValueError as error:
                raise ValueError(f"in the key at {key.time:g} s, {error}") from None
        for rhythm in self.oscillate:
            placed_hands(rhythm, placed[max(time for time in placed if time <= rhythm.middle)])

    def _check_times(self) -> None:
        for before, after in pairwise(self.keys):
            if after.time < before.time + 0.01:
                raise ValueError(f"the key at {after.time:g} s must be later than the one before, at {before.time:g} s")
        if self.length < 0.1:
            raise ValueError("a gesture lasts at least 0.1 s")
        moments = {f'marker "{name}"': time for name, time in self.markers.items()}
        moments["the last key"] = self.keys[-1].time if self.keys else 0.0
        moments['the end of "sustain"'] = self.sustain[1] if self.sustain else 0.0
        moments["the end of an oscillation"] = max((rhythm.end for rhythm in self.oscillate), default=0.0)
        for what, time in moments.items():
            if time > self.length + 1e-6:
                raise ValueError(f"{what} is at {time:g} s, but the gesture lasts {self.length:g} s")
