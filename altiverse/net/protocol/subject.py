"""One avatar or item as the network knows it. Its owner keeps one, and so does every relay."""

from collections import deque

from altiverse import events, game_events, mind_events
from altiverse.events import Event, Point
from altiverse.net.protocol.codec import decode, suits
from altiverse.net.protocol.ledger import EASED, PRESENCE, Trail
from altiverse.net.protocol.messages import Entry, Story
from altiverse.net.protocol.wire import ProtocolError

# Only the latest of these matters. The others are moments, which someone who missed them is told of afterwards.
FLUID = (
    events.Moved,
    events.Paced,
    events.LookedAt,
    events.Reached,
    events.StateChanged,
    events.OutputChanged,
    events.LookChanged,
    events.ModelShared,
    events.ItemAdded,
    events.ItemChanged,
    game_events.GameState,
    game_events.MusclesSet,
    game_events.BonesSet,
    game_events.Tracked,
    mind_events.Remembered,
    mind_events.Targeted,
)
_FORGOTTEN = (*FLUID, events.Joined, events.SpeechContinued)
_PLACING = (events.Moved, events.Joined, events.ItemAdded)
MOST_CHANNELS = 256
_MOST_MOMENTS, _MOST_LINES = 128, 64
# So that a story always fits in a client's message:
_STANDING_BYTES, _MOMENT_BYTES, _LINE_BYTES = 32 * 1024, 5 * 1024, 10 * 1024
_LARGEST_PAST = 96  # bytes of an event in the trail, likewise
_STILL = (0.0, 0.0, 0.0)


class _Latest:
    """The latest entries, up to a count and a size."""

    __slots__ = ("_most", "_room", "entries")

    def __init__(self, most: int, size: int) -> None:
        self.entries: deque[Entry] = deque()
        self._most, self._room = most, size

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self._room -= len(entry.data)
        while len(self.entries) > self._most or self._room < 0:
            self._room += len(self.entries.popleft().data)


class Subject:
    def __init__(self, id: str, life: int) -> None:
        self.id, self.life = id, life
        self.sequence = 0
        self.offset = 0
        self.is_avatar = False
        self.standing: dict[str, Entry] = {}
        self._moments = _Latest(_MOST_MOMENTS, _MOMENT_BYTES)
        self._lines = _Latest(_MOST_LINES, _LINE_BYTES)  # apart, so that no gesture or mood crowds out chat
        self._trail: Trail[Entry] = Trail()
        self._latest = 0  # the time of its last event
        self._standing_bytes = 0
        self._course: tuple[Point, Point, int] = _STILL, _STILL, 0

    @classmethod
    def from_story(cls, story: Story) -> "Subject":
        """Check every event of a story that is told in full."""
        subject, standing = cls(story.id, story.life), set(story.standing)
        told = [(entry, decode(entry.data)) for entry in story.entries]
        presences = [event for entry, event in told if event.channel == PRESENCE and entry.sequence in standing]
        if len(presences) != 1:
            raise ProtocolError("an avatar or item must have one Joined or ItemAdded event")
        subject.is_avatar = isinstance(presences[0], events.Joined)
        for entry, event in told:
            if not subject.sequence < entry.sequence <= story.sequence:
                raise ProtocolError(f"sequence number {entry.sequence} is replayed or out of order")
            if event is not presences[0] and not suits(event, subject.is_avatar):
                raise ProtocolError(f"a {type(event).__name__} event does not suit its subject")
            subject.add(entry, event, entry.sequence in standing)
            if entry.sequence not in standing and isinstance(event, EASED):
                subject._remember(entry, story.entries[-1].time)
        subject.sequence, subject.offset = story.sequence, story.offset
        if PRESENCE not in subject.standing:
            raise ProtocolError(f"an avatar or item has more than the limit of {MOST_CHANNELS} channels")
        return subject

    @property
    def moving(self) -> bool:
        return self._course[1] != _STILL

    @property
    def animated(self) -> bool:
        """Whether an error in its clock would show at once."""
        return self.moving or any(channel.startswith("gesture ") for channel in self.standing)

    def position(self, clock: int) -> Point:
        (x, y, z), (vx, vy, vz), then = self._course
        age = (clock - self.offset - then) / 1000
        return x + vx * age, y + vy * age, z + vz * age

    def add(self, entry: Entry, event: Event, stands: bool = True) -> bool:
        """Take in the next event. False, where it would open a channel too many."""
        self.sequence, self._latest = entry.sequence, entry.time
        if stands and (channel := event.channel) is not None:
            earlier = self.standing.get(channel)
            size = self._standing_bytes - (len(earlier.data) if earlier else 0)
            if event.closes:
                self.standing.pop(channel, None)
            else:
                size += len(entry.data)
                if size > _STANDING_BYTES or (earlier is None and len(self.standing) >= MOST_CHANNELS):
                    return False
                self.standing[channel] = entry
            self._standing_bytes = size
            if earlier and isinstance(event, EASED):
                for past in (earlier, entry) if event.closes else (earlier,):
                    self._remember(past, entry.time)
            if isinstance(event, _PLACING):
                self._course = event.position, getattr(event, "velocity", _STILL), entry.time
        if not isinstance(event, _FORGOTTEN):
            (self._lines if isinstance(event, events.Spoke) else self._moments).add(entry)
        return True

    def story(self, since: int = 0, moments: bool = True) -> Story:
        """For someone who has its events up to `since`. Its place is always told, as they may have halted it."""
        told = {entry.sequence: entry for entry in self.standing.values() if entry.sequence > since}
        if place := self.standing.get("place"):
            told[place.sequence] = place
        for entry in () if since else self._trail.at(self._latest / 1000):
            told[entry.sequence] = entry
        for latest in (self._moments, self._lines) if moments else ():
            for entry in reversed(latest.entries):
                if entry.sequence <= since:
                    break
                told[entry.sequence] = entry
        entries, standing = [told[key] for key in sorted(told)], [entry.sequence for entry in self.standing.values()]
        return Story(self.id, self.life, self.sequence, self.offset, entries, standing)

    def _remember(self, past: Entry, superseded_at: int) -> None:
        if len(past.data) <= _LARGEST_PAST:
            self._trail.add(superseded_at / 1000, past)
