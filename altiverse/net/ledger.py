"""The latest event on each channel, which is all that it takes to show an avatar or item as it stands."""

from collections.abc import Callable

from altiverse import events
from altiverse.events import Event, Point

PRESENCE, PLACE = "presence", "place"


class Ledger:
    """A world keeps one at all times, since a connection or a recording may begin at any moment."""

    def __init__(self) -> None:
        self.rows: dict[int, dict[str, Event]] = {}  # each in the order in which its events happened
        self.watchers: list[Callable[[int, Event], None]] = []  # told of every event, before it is performed

    def note(self, row: int, event: Event) -> None:
        for watch in self.watchers:
            watch(row, event)
        if (channel := event.channel) is not None:
            channels = self.rows.setdefault(row, {})
            channels.pop(channel, None)
            if not event.closes:
                channels[channel] = event
        elif isinstance(event, events.Left):
            self.rows.pop(row, None)

    def standing(self, row: int) -> list[Event]:
        """With its Joined or ItemAdded first."""
        return sorted(self.rows.get(row, {}).values(), key=lambda event: event.channel != PRESENCE)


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
        case events.Spoke():
            return events.SpeechEnded()
        case events.LookedAt():
            return events.LookedAt(None)
        case events.Reached():
            return events.Reached(event.hand, None)
        case events.StanceChanged():
            return events.StanceChanged("stand")
        case events.Opened():
            return events.Opened(False)
        case events.Grabbed():
            return events.Released(event.item, event.hand, where)
        case events.Induced():
            return events.InductionEnded(event.mood, "ended", event.source, event.ticket)
        case events.LookChanged() if event.look:
            return events.LookChanged({})
        case events.CuesChanged() if event.weights:
            return events.CuesChanged({})
        case events.GaitChanged() if event.idle or event.walk or event.run:
            return events.GaitChanged()
    return None
