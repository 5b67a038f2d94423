"""One remote avatar or item: performs its owner's events in order, each at its time."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from altiverse import events
from altiverse.events import Event
from altiverse.game_events import BonesSet, GameMoment, MusclesSet, Tracked
from altiverse.net.protocol.codec import suits
from altiverse.net.protocol.ledger import EASED, PLACE, PRESENCE, undoing
from altiverse.net.protocol.messages import Story
from altiverse.net.protocol.subject import MOST_CHANNELS
from altiverse.replication.lines import LateLines
from altiverse.roster import Roster
from altiverse.state.clock import Timer

_UNKNOWN = -1  # a sequence number that no owner gives
_LONGEST_HOLD = 10.0  # seconds
_AGE_ERROR = 0.02  # seconds by which an avatar's age may be out before it is corrected
_JITTER, _CORRECTION = 0.1, 0.4  # an error of under so many seconds is corrected by this share at a time
_NEW = 1.0  # seconds after we meet it in which any error is corrected whole, as our clock may be new too
_STEP_ERROR = 0.001  # seconds by which a walk or a loop may be out likewise
_PLACE_WAIT, _RUNNING = 0.5, 6.0  # seconds, and metres a second
_HANDLING = (events.Grabbed, events.Released, events.Used)
_OLDEST = 1e7  # seconds, as a recording can hold
_PERFORMANCES = (events.GesturePlayed, events.Spoke)
_SPEECH = (events.Spoke, events.SpeechContinued, events.SpeechEnded)
_OWNERS_OWN = (
    *_PERFORMANCES,
    events.Expressed,
    events.Reached,
    events.Paced,
    events.Induced,
    MusclesSet,
    BonesSet,
    Tracked,
)


class Told(NamedTuple):
    sequence: int
    owner_time: float
    event: Event  # with our own ids, and our world's time


class _Queued(NamedTuple):
    event: Event
    due: float
    deadline: float  # by the wall clock
    over: bool  # it was superseded before we met its avatar


def perform_safely(roster: Roster, row: int, event: Event, over: bool = False) -> None:
    """Whatever comes from outside, the world goes on."""
    try:
        (roster.store.events.recall if over else roster.store.events.perform)(row, event)
    except Exception as error:
        roster.store.warn_once(f"skipping a {type(event).__name__} event that cannot be performed: {error!r:.200}")


def named_in(event: Event) -> str | None:
    """The id of the event's target or item."""
    named = getattr(event, "target", None) or getattr(event, "item", None)
    return named if isinstance(named, str) else None


class Replica:
    def __init__(
        self, roster: Roster, id: str, awaited: dict[str, list[tuple["Replica", Event]]], since: float
    ) -> None:
        self.id, self.handle = id, roster.handles[id]
        self.life = self.sequence = _UNKNOWN
        self.halt_at = math.inf  # by the wall clock: when it stops walking, unless more is heard
        self._roster, self._store, self._row = roster, roster.store, self.handle.row
        self._awaited = awaited  # events that name something which has yet to arrive, by its id
        self._is_avatar = bool(self._store.places.arrays.is_avatar[self._row])
        # How things will stand once the queue has been performed.
        self._standing = {key: Told(_UNKNOWN, 0.0, event) for key, event in roster.ledger.rows[self._row].items()}
        self._queue: deque[_Queued] = deque()
        self._endings: dict[str, tuple[Event, Timer]] = {}
        self._last_due = -math.inf
        self._lines = LateLines(self._store, self._row, since)
        self._met = self._store.clock.now
        self._offset = 0.0  # from its owner's time to the relay's clock
        self._timed: dict[str, float] = {}  # by channel, for walks and loops: the time that the body takes each to have

    def follow(self, told: Told, wall: float) -> None:
        """The next event of a live stream."""
        if told.sequence > self.sequence:
            self.sequence = told.sequence
            self._take(told, wall)

    def reconcile(self, story: Story, told: list[Told], wall: float, heard: int = 0) -> None:
        """Perform what we have missed, and undo what no longer stands.

        Up to the sequence number `heard`, we followed this life before it was given up.
        """
        same_life, standing = story.life == self.life, set(story.standing)
        if same_life and story.sequence < self.sequence:
            return  # from a relay that is behind the one we came from
        if not same_life:
            self._standing = {key: had._replace(sequence=_UNKNOWN) for key, had in self._standing.items()}
            eased = EASED if self.life == _UNKNOWN else ()
            told = [
                each
                for each in told
                if each.sequence in standing or isinstance(each.event, eased) or self._is_owed(each, heard)
            ]
        for each in told:
            had = self._standing.get(channel := each.event.channel or "")
            repeated = isinstance(each.event, events.Spoke) and each.sequence <= heard
            if each.sequence > self.sequence if same_life else self._is_owed(each, heard):
                self._take(each, wall)
            elif not same_life and (repeated or each.sequence not in standing):
                self._take(each, wall, over=True)
            elif each.sequence in standing and (had is None or had.sequence != each.sequence):
                if isinstance(each.event, events.Joined) or (had and _alike(had.event, each.event)):
                    self._standing[channel] = each
                else:
                    self._take(each, wall)
        for had in [had for had in self._standing.values() if had.sequence not in standing]:
            self._undo(had.event, wall)
        self.life, self.sequence = story.life, story.sequence

    def keep_time(self, offset: float, shift: float) -> None:
        """The two turn the owner's time into ours. Hidden cues await no event, so they need not run behind."""
        joined, now, self._offset = self._standing.get(PRESENCE), self._store.clock.now, offset
        if self._is_avatar and joined and joined.sequence != _UNKNOWN and not self.handle.removed:
            born = round(min(max(joined.owner_time + offset + shift, now - _OLDEST), now), 6)
            if abs(born - self._roster.ledger.rows[self._row][PRESENCE].time) > _AGE_ERROR:
                self._roster.set_birth(self._row, born)

    def keep_step(self, shift: float) -> None:
        """Bring its walk and its loops to where the clocks now put them, as anyone who joined would see them."""
        if not self._timed or self.handle.removed:
            return
        now, waiting = self._store.clock.now, {queued.event.channel for queued in self._queue}
        for channel, taken in list(self._timed.items()):
            told = self._standing.get(channel)
            if told is None or told.sequence == _UNKNOWN or not _runs_on(told.event):
                del self._timed[channel]
                continue
            time = round(max(told.owner_time + self._offset + shift, now - _OLDEST), 6)
            if channel in waiting or abs(time - taken) <= _STEP_ERROR:
                continue
            if now > self._met + _NEW and abs(time - taken) < _JITTER:
                time = round(taken + _CORRECTION * (time - taken), 6)
            self._timed[channel] = time
            if isinstance(told.event, events.GesturePlayed):
                self._roster.body.poser.playbacks.retime(self._row, told.event.take, time - told.event.age)
            else:
                perform_safely(self._roster, self._row, _extrapolated(told.event, now - time, now), over=True)

    def halt(self) -> None:
        """Stop where it is, rather than walk on for ever along its last course."""
        self.halt_at = math.inf
        place = self._standing.get(PLACE)
        if place and isinstance(place.event, events.Moved) and any(place.event.velocity):
            moved, now = place.event, self._store.clock.now
            since = now - (moved.time if self._queue else self._timed.get(PLACE, moved.time))
            x, y, z = (at + rate * since for at, rate in zip(moved.position, moved.velocity, strict=True))
            self._take(Told(_UNKNOWN, 0.0, events.Moved((x, y, z), heading=moved.heading, time=now)), 0.0)

    def leave(self, delay: float, wall: float) -> None:
        self._enqueue(events.Left(time=self._store.clock.now + delay), wall)

    def hurry(self, wall: float = math.inf) -> None:
        """Perform whatever has waited past its deadline, as it does in a world that is paused."""
        while self._queue and self._queue[0].deadline <= wall:
            queued = self._queue.popleft()
            self._perform(queued.event, queued.over)

    def hand_over(self) -> None:
        """We are to own it. End whatever only its last owner's mind could have ended."""
        self.halt()
        self.hurry()
        self._end_now()
        self._lines.stop()
        for had in list(self._standing.values()):
            if isinstance(had.event, _OWNERS_OWN):
                self._undo(had.event, 0.0)
            if isinstance(had.event, events.Induced):
                self._enqueue(events.MoodChanged(had.event.mood, 0.0, time=self._store.clock.now), 0.0)
        self.hurry()
        self._standing.clear()

    def repeat(self, event: Event) -> None:
        """What the event names has arrived."""
        if not self.handle.removed and self._roster.ledger.rows[self._row].get(event.channel or "") is event:
            perform_safely(self._roster, self._row, event)

    def rename(self, old: str, new: str) -> None:
        """The item that it means by one id goes by another here."""
        performed = self._roster.ledger.standing(self._row)
        for event in (*(told.event for told in self._standing.values()), *(queued.event for queued in self._queue)):
            if isinstance(event, _HANDLING) and event.item == old:
                event.item = new
        for event in performed:
            if isinstance(event, events.Grabbed) and event.item in (old, new):
                self._perform(msgspec.structs.replace(event, item=new))

    def _is_owed(self, told: Told, heard: int) -> bool:
        """Whether a moment still matters, however long ago we missed it."""
        if isinstance(told.event, events.Spoke | GameMoment):
            return told.sequence > heard and (heard > 0 or told.event.time >= self._lines.since)
        return isinstance(told.event, _HANDLING) and told.sequence > heard > 0

    def _take(self, told: Told, wall: float, over: bool = False) -> None:
        event = told.event
        if not suits(event, self._is_avatar):
            return
        if (channel := event.channel) is not None:
            had = self._standing.get(channel)
            if had is None and (len(self._standing) > MOST_CHANNELS or _needs_beginning(event)):
                return
            anew = had and not event.closes and not _carries_on(had.event, event)
            if had and anew and isinstance(had.event, events.GesturePlayed | events.Grabbed):
                self._undo(had.event, wall)  # its end was lost
            if had and had.sequence != _UNKNOWN:
                event.time = max(event.time, had.event.time)
            if event.closes:
                self._standing.pop(channel, None)
            else:
                self._standing[channel] = told
            if had and (end := _natural_end(had, told)) > event.time + 0.02:
                self._enqueue(msgspec.structs.replace(event, time=end), wall, event.time)
                return
        self._enqueue(event, wall, over=over)

    def _undo(self, event: Event, wall: float) -> None:
        where = self._roster.mind.placement.resting_place(self._row, event)
        if (undone := undoing(event, where)) is not None:
            del self._standing[event.channel or ""]
            undone.time = max(self._store.clock.now, self._last_due)
            self._enqueue(undone, wall)

    def _enqueue(self, event: Event, wall: float, due: float | None = None, over: bool = False) -> None:
        self._last_due = round(max(event.time if due is None else due, self._last_due, self._store.clock.now), 6)
        self._queue.append(_Queued(event, self._last_due, wall + 1.0, over))
        self._store.clock.at(self._last_due, self._run)

    def _run(self) -> None:
        while self._queue and self._queue[0].due <= self._store.clock.now:
            event, _, _, over = self._queue.popleft()
            if event.time > self._store.clock.now + 0.01 and event.channel:
                # Its owner's world runs faster than ours. Let the gesture or the speech play out.
                timer = self._store.clock.at(
                    min(event.time, self._store.clock.now + _LONGEST_HOLD), self._ending(event.channel)
                )
                self._endings[event.channel] = event, timer
            else:
                self._perform(event, over)

    def _ending(self, channel: str) -> Callable[[], None]:
        return lambda: self._perform(self._endings.pop(channel)[0])

    def _end_now(self, like: type[Event] = Event) -> None:
        for channel, (event, timer) in list(self._endings.items()):
            if isinstance(event, like):
                timer.cancel()
                self._ending(channel)()

    def _perform(self, event: Event, over: bool = False) -> None:
        if self.handle.removed:
            return
        if isinstance(event, events.Left):
            self._lines.stop()
            self._roster.remove(self.handle)
            return
        if self._row in self._store.muted and isinstance(event, _SPEECH):
            self._lines.stop()
            return
        if self._endings and isinstance(event, _PERFORMANCES):
            self._end_now(events.SpeechEnded if isinstance(event, events.Spoke) else events.GestureEnded)
        event.time = min(event.time, self._store.clock.now)
        if not over and self._lines.takes(event):
            return
        if event.channel and _runs_on(event):
            self._timed[event.channel] = event.time
        if isinstance(event, events.Used) and not self._roster.mind.placement.is_near(self._row, event.item):
            self._store.clock.at(self._store.clock.now + _PLACE_WAIT, lambda: self._use_late(event))
            return
        if (named := named_in(event)) and named not in self._store.rows and event.channel and not event.closes:
            if not isinstance(event, events.GesturePlayed) and len(self._awaited) < 1024:
                self._awaited[named] = [*self._awaited.get(named, [])[-63:], (self, event)]
            over |= isinstance(event, events.Grabbed)  # handlers hear of it when the item is here
        perform_safely(self._roster, self._row, event, over)

    def _use_late(self, event: events.Used) -> None:
        """Its place may have been on the way. After a cut, it may have run on since."""
        gone = _RUNNING * (self._store.clock.now - event.time)
        if not self.handle.removed and self._roster.mind.placement.is_near(self._row, event.item, gone):
            perform_safely(self._roster, self._row, event)


def _alike(one: Event, other: Event) -> bool:
    """Whether performing the other as well would change nothing."""
    if isinstance(other, (*_PERFORMANCES, events.Moved, events.Paced)):
        return False
    return one == msgspec.structs.replace(other, time=one.time)


def _runs_on(event: Event) -> bool:
    """Whether an error in its time would go on showing."""
    if isinstance(event, events.GesturePlayed):
        return (event.loop or event.hold) and not event.root_motion  # its path is reckoned from when it began
    if isinstance(event, events.Moved):
        return any(event.velocity)
    return isinstance(event, events.Paced) and not event.closes


def _extrapolated(event: Event, seconds: float, now: float) -> Event:
    """A course or a pace as it is after these seconds, which may be below 0."""
    if isinstance(event, events.Paced):
        return events.Paced((event.phase + event.rate * seconds) % 1.0, event.rate, time=now)
    assert isinstance(event, events.Moved)
    x, y, z = (at + rate * seconds for at, rate in zip(event.position, event.velocity, strict=True))
    return events.Moved((x, y, z), event.velocity, event.heading, time=now)


def _carries_on(had: Event, event: Event) -> bool:
    """Whether a gesture that is under way is now held."""
    played = events.GesturePlayed
    return isinstance(had, played) and isinstance(event, played) and event.age > 0 and event.gesture == had.gesture


def _needs_beginning(event: Event) -> bool:
    return isinstance(event, events.GestureEnded | events.SpeechEnded)


def _natural_end(began: Told, ended: Told) -> float:
    """When a gesture or a speech that ran its course will have lasted as long here as it did for its owner."""
    span = ended.owner_time - began.owner_time
    if isinstance(ended.event, events.GestureEnded):
        whole = not ended.event.interrupted
    else:
        spoken = began.event.duration if isinstance(began.event, events.Spoke) else 0.0
        whole = isinstance(ended.event, events.SpeechEnded) and 0 < spoken <= span + 0.05
    return began.event.time + span if whole and began.sequence != _UNKNOWN else -math.inf
