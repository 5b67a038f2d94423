"""The latest event on each channel, which is all that it takes to show an avatar or item as it stands."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from altiverse import events, game_events, mind_events
from altiverse.events import Event, Point

PRESENCE, PLACE = "presence", "place"
EASED = (events.MoodChanged, events.StateChanged, events.OutputChanged, events.StanceChanged)
LONGEST_TRAIL = 64  # events
_FADED = 5.0  # seconds
Past = TypeVar("Past")


class Trail(Generic[Past]):
    """Eased goals that have lately been superseded. Whoever performs them first has the values that still ease."""

    __slots__ = ("_past",)

    def __init__(self) -> None:
        self._past: list[Any] = []  # times and goals by turns, since pairs would keep the garbage collector busy

    def add(self, superseded_at: float, past: Past) -> None:
        trail = self._past
        trail += superseded_at, past
        while trail[0] < superseded_at - _FADED or len(trail) > 2 * LONGEST_TRAIL:
            del trail[:2]

    def at(self, now: float) -> list[Past]:
        """Each channel's are in order, and none is left out after its first."""
        times = self._past[::2]
        first = next((index for index, time in enumerate(times) if time >= now - _FADED), len(times))
        return self._past[2 * first + 1 :: 2]


class Ledger:
    """A world keeps one at all times, since a connection or a recording may begin at any moment."""

    def __init__(self) -> None:
        self.rows: dict[int, dict[str, Event]] = {}  # each in the order in which its events happened
        self.watchers: list[Callable[[int, Event], None]] = []  # told of every event, before it is performed
        self._trails: defaultdict[int, Trail[Event]] = defaultdict(Trail)

    def note(self, row: int, event: Event) -> None:
        for watch in self.watchers:
            watch(row, event)
        if (channel := event.channel) is not None:
            if (channels := self.rows.get(row)) is None:
                channels = self.rows[row] = {}
            earlier, closes = channels.pop(channel, None), event.closes
            if not closes:
                channels[channel] = event
            if earlier is not None and type(event) in EASED:
                trail = self._trails[row]
                trail.add(event.time, earlier)
                if closes:
                    trail.add(event.time, event)
        elif type(event) is events.Left:
            self.rows.pop(row, None)
            self._trails.pop(row, None)

    def standing(self, row: int) -> list[Event]:
        """With its Joined or ItemAdded first."""
        return sorted(self.rows.get(row, {}).values(), key=lambda event: event.channel != PRESENCE)

    def snapshot(self, row: int, now: float) -> list[Event]:
        """What stands, led in by what it is still easing from."""
        standing = self.standing(row)
        return [*standing[:1], *(self._trails[row].at(now) if row in self._trails else ()), *standing[1:]]


def undoing(event: Event, where: Point) -> Event | None:
    """What returns the event's channel to how it was at first. `where` is where something held comes to rest."""
    match event:
        case events.MoodChanged():
            return events.MoodChanged(event.mood, 0.0)
        case events.StateChanged():
            return events.StateChanged(event.state, 0.0)
        case events.GesturePlayed():
            return events.GestureEnded(event.gesture, event.take, interrupted=True)
        case events.Expressed():
            return events.Expressed(event.expression, 0.0)
        case game_events.MusclesSet() | game_events.BonesSet():
            return type(event)(b"")
        case game_events.Tracked():
            return game_events.Tracked(event.part, b"")
        case mind_events.Remembered():
            return mind_events.Remembered(event.slot)
        case mind_events.TemperamentChanged():
            return mind_events.TemperamentChanged(None)
        case mind_events.Targeted():
            return mind_events.Targeted(event.machine)
        case events.Spoke():
            return events.SpeechEnded()
        case events.LookedAt():
            return events.LookedAt(None)
        case events.Reached():
            return events.Reached(event.hand, None)
        case events.StanceChanged():
            return events.StanceChanged("stand")
        case events.Paced():
            return events.Paced(0.0, 0.0)
        case events.Opened():
            return events.Opened(False)
        case events.ItemChanged():
            return events.ItemChanged(event.item, {})
        case events.Grabbed():
            return events.Released(event.item, event.hand, where)
        case events.Induced():
            return events.InductionEnded(event.mood, "ended", event.source, event.ticket)
        case events.Paired():
            return events.Paired(event.pair, event.target, "stopped", event.take, event.leads)
        case events.ModelShared():
            return events.ModelShared(b"")
        case events.LookChanged() if event.look:
            return events.LookChanged({})
        case events.CuesChanged() if event.weights:
            return events.CuesChanged({})
        case events.StyleChanged() if event.shifts:
            return events.StyleChanged({})
        case events.GaitChanged() if event.idle or event.walk or event.run:
            return events.GaitChanged()
    return None
