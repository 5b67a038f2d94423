"""One space on one relay: who owns what, what each may say, and what stands."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from altiverse.events import Event, Induced, InductionAsked, Left
from altiverse.net.protocol import messages
from altiverse.net.protocol.codec import decode, encode, suits
from altiverse.net.protocol.messages import (
    GRACE,
    LOCAL,
    Asked,
    Denied,
    Entry,
    Gone,
    Granted,
    Introduce,
    Member,
    Message,
    Presence,
    Receipt,
    Roll,
    Rules,
    Story,
    Update,
    Whisper,
    pack,
    relay_clock,
    unpack,
)
from altiverse.net.protocol.subject import MOST_CHANNELS, Subject
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.relay.attendance import Attendance
from altiverse.net.relay.interest import Atlas, Resident, Viewer
from altiverse.net.relay.records import Records

_STORY = msgspec.msgpack.Decoder(Story)
_MOST_DEPARTED = 512
_CROWD = 100  # clients, past which each is surveyed half as often
_SLACK = 0.012  # seconds of a tick for what is not live, so that a crowd arriving delays nobody's news
_HEIR_WAIT = 1.0  # seconds that other relays have to find an heir


class Dropped(Exception):
    """One message is refused, and the client may carry on. `rule` is one word, for the metrics."""

    def __init__(self, rule: str, reason: str) -> None:
        super().__init__(reason)
        self.rule = rule


class Flood(Exception):
    pass


class Claim(Message, tag=32):
    """Between relays: one of our clients owns this."""

    story: Story
    owner: messages.Label
    packs: messages.PackSummary
    term: messages.Count
    since: messages.Milliseconds
    missing: bool


class Room:
    def __init__(self, name: str, rules: Rules | None, records: Records | None = None) -> None:
        """With `records`, its items stay when nobody owns them."""
        self.name, self.rules = name, rules
        self.attendance = Attendance(self._tell_all, lambda packed: self.publish(packed) if self.publish else None)
        self.viewers: dict[str, Viewer] = {}
        self.residents: dict[str, Resident] = {}
        self.publish: Callable[[bytes], None] | None = None  # to the other relays
        self._busy: dict[Resident, None] = {}  # those with news
        self._missing: set[Resident] = set()
        self._departed: dict[str, Gone] = {}  # for clients who were cut off at the time
        self._heirs: dict[str, str] = {}  # by id: who was last granted it, and may bring it back after a long cut
        self._turns: deque[Viewer] = deque()
        self._used = time.monotonic()
        self._atlas: tuple[float, Atlas] | None = None
        self._records, self._shelf = records, f"space {name}"
        self._unsaved: set[Resident] = set()
        for packed in records.shelf(self._shelf).values() if records is not None else ():
            with contextlib.suppress(ProtocolError):
                self.settle(Subject.from_story(unpack(_STORY, packed)), "", "", relay="")

    def deserted(self, now: float) -> bool:
        if self.viewers or any(resident.relay is None for resident in self.residents.values()):
            self._used = now
        return now - self._used > GRACE

    # What clients do

    def enter(self, viewer: Viewer, member: Member) -> None:
        if earlier := self.viewers.get(viewer.name):
            self.leave(earlier, for_good=False)
        records = viewer.name in self.attendance and self.attendance[viewer.name].records_voices  # before a cut
        self.attendance.note(replace(member, records_voices=records))
        self.viewers[viewer.name] = viewer
        viewer.backlog += self.attendance.listing()
        viewer.next_survey = time.monotonic() + 0.2
        for gone in self._departed.values() if viewer.returning else ():
            viewer.tell(gone)
        for resident in self.residents.values():
            viewer.meet(resident)

    def leave(self, viewer: Viewer, for_good: bool) -> None:
        if self.viewers.get(viewer.name) is not viewer:
            return
        del self.viewers[viewer.name]
        viewer.leave()
        viewer.offered.clear()
        if for_good:
            self.attendance.drop(viewer.name)
        else:
            self.attendance.miss(viewer.name, time.monotonic())
        if for_good and viewer.has_induced:
            self.report(gone := Presence([viewer.name], here=False))
            if self.publish:
                self.publish(pack(gone))
        for resident in self._owned_by(viewer):
            if resident.relay is None and for_good:
                self.vacate(resident)
            elif resident.relay is None:
                self.miss(resident, GRACE)
                self.announce(resident)

    def offer(self, viewer: Viewer, story: Story) -> None:
        id, resident = story.id, self.residents.get(story.id)
        # The last owner of a kept item may come back, and knows more of it than was stored.
        is_owner = resident is not None and (
            resident.owner == viewer.name if resident.owner else resident.subject.life == story.life
        )
        is_heir = is_owner or (self._heirs.get(id) == viewer.name if resident is None else id in viewer.wants)
        if LOCAL in id and not id.startswith(viewer.name + LOCAL) and not is_heir:
            raise Dropped("ownership", f"it offered {id!r}, which is another client's")
        if resident and not is_owner:
            viewer.meet(resident, afresh=True)
            self.want(viewer, id)
            return
        if resident not in viewer.offered and len(viewer.offered) >= messages.MOST_OWNED:
            raise Dropped("full", f"a client is limited to {messages.MOST_OWNED:,} avatars and items")
        if resident is None and len(self.residents) >= messages.MOST_IN_SPACE:
            raise Dropped("full", f"a space is limited to {messages.MOST_IN_SPACE:,} avatars and items")
        subject = Subject.from_story(story)
        if resident and resident.subject.life == story.life and story.sequence < resident.subject.sequence:
            raise Dropped("replay", f"sequence number {story.sequence} of {id!r} is replayed")
        if resident in viewer.offered:  # or else offers would be a way round the limit
            self._charge(resident, len(story.entries))
        resident = self.settle(subject, viewer.name, viewer.packs, relay=None)
        resident.since = relay_clock()
        viewer.offered.add(resident)
        if LOCAL not in id:
            self.want(viewer, id)
            viewer.tell(Granted(id, story.life))
        self.announce(resident)

    def want(self, viewer: Viewer, id: str) -> None:
        """Of what another client made up the id for, only an item can be passed on."""
        resident = self.residents.get(id)
        is_item = resident is not None and not resident.subject.is_avatar
        if (LOCAL not in id or is_item) and len(viewer.wants) < messages.MOST_IN_SPACE:
            viewer.wants.add(id)
            if resident and not resident.owner and resident.expires == math.inf:
                self._grant(resident, viewer)

    def introduce(self, viewer: Viewer, player: Introduce) -> None:
        self.attendance.note(replace(self.attendance[viewer.name], avatar=player.avatar, name=player.name))

    def note_recording(self, viewer: Viewer, recording: bool) -> bool:
        """Returns whether that is news."""
        if is_news := (member := self.attendance[viewer.name]).records_voices != recording:
            self.attendance.note(replace(member, records_voices=recording))
        return is_news

    def decline(self, viewer: Viewer, id: str) -> None:
        viewer.wants.discard(id)
        if (resident := self.residents.get(id)) and resident.owner != viewer.name:
            viewer.meet(resident, afresh=True)

    def ready(self, viewer: Viewer) -> None:
        """Of what it owns and has not offered, it removed some while it was cut off, and missed the grant of others."""
        for resident in self._owned_by(viewer):
            if resident not in viewer.offered and resident.subject.id in viewer.wants:
                self._grant(resident, viewer)
            elif resident not in viewer.offered:
                self.remove(resident, vacated=False, publish=True)

    def call_roll(self, viewer: Viewer, roll: Roll) -> None:
        viewer.tell(Presence([name for name in roll.clients if name in self.viewers], here=True))
        if self.publish and (elsewhere := [name for name in roll.clients if name not in self.viewers]):
            self.publish(pack(Roll(elsewhere, viewer.name)))

    def may_speak(self, viewer: Viewer, id: str) -> bool:
        return (resident := self.residents.get(id)) in viewer.offered and resident.subject.is_avatar

    def pass_on(self, viewer: Viewer, message: Whisper | Receipt) -> None:
        """To one client. Nothing is kept: a whisper that is lost is sent again."""
        if isinstance(message, Whisper) and not self.may_speak(viewer, message.source):
            raise Dropped("ownership", "the relay does not have this avatar as yours")
        if isinstance(message, Whisper) and message.to not in self.attendance:
            raise Dropped("absent", "they have left")
        message = replace(message, sender=viewer.name)
        if not self.hand_to(message) and self.publish:
            self.publish(pack(message))

    def hand_to(self, message: Whisper | Receipt) -> bool:
        if (hearer := self.viewers.get(message.to)) and not hearer.behind:
            hearer.tell(message)
        return hearer is not None

    def set_clock(self, viewer: Viewer, offset: int) -> None:
        for resident in viewer.offered:
            self.retime(resident, offset)

    def speak(self, viewer: Viewer, id: str, at: int, event: Event, data: bytes) -> None:
        resident = self.residents.get(id)
        if isinstance(event, InductionAsked):
            self._ask(viewer, id, event)
        elif isinstance(event, Left) and resident and resident.owner == viewer.name:
            viewer.wants.discard(id)
            self.remove(resident, vacated=False, publish=True)
        elif resident is None or resident not in viewer.offered:
            if id not in viewer.wants:  # one who shares it may not have heard yet that it is another's
                raise Dropped("ownership", f"it spoke for {id!r}, which it does not own")
        else:
            self._charge(resident, 1)
            resident.subject.sequence += 1
            if not suits(event, resident.subject.is_avatar):
                raise Dropped("malformed", f"a {type(event).__name__} event does not suit {id!r}")
            if isinstance(event, Induced) and self._forbids(event.mood):
                raise Dropped("rules", f"the space forbids inducing {event.mood!r:.80}")
            if not self.append(resident, Entry(resident.subject.sequence, at, data), event):
                raise Dropped("channels", f"{id!r} has more than the limit of {MOST_CHANNELS} channels")

    # What other relays do too

    def settle(self, subject: Subject, owner: str, packs: str, relay: str | None) -> Resident:
        """Add a resident, or replace what is known of one."""
        resident = self.residents.get(subject.id)
        if resident is None:
            resident = self.residents[subject.id] = Resident(subject, owner, packs)
            self._departed.pop(subject.id, None)
        self._spread(resident)
        self._disown(resident)
        for viewer in self.viewers.values():
            viewer.meet(resident, moments=True)  # its owner may have been cut off for longer than we waited
        resident.subject, resident.owner, resident.packs, resident.relay = subject, owner, packs, relay
        resident.expires, resident.doubted = math.inf, False
        self._missing.discard(resident)
        self._note_change(resident)
        return resident

    def await_owners(self, patience: float) -> None:
        """The stored items may have owners on other relays, or who are reconnecting."""
        for resident in self.residents.values():
            self.miss(resident, patience)

    def append(self, resident: Resident, entry: Entry, event: Event) -> bool:
        if accepted := resident.subject.add(entry, event):
            resident.news.append(entry)
            self._busy[resident] = None
            self._note_change(resident)
        return accepted

    def carry_voice(self, resident: Resident, packed: bytes) -> None:
        voice = resident, packed
        for viewer in resident.listeners:
            if not viewer.is_proxy:
                viewer.voices.waiting.append(voice)
        if self.publish and resident.relay is None:
            self.publish(packed)

    def retime(self, resident: Resident, offset: int) -> None:
        """Listeners need it at once where it shows, or else they would be out of step with those who come later."""
        if offset != resident.subject.offset:
            resident.subject.offset, resident.retimed = offset, resident.subject.animated
            if resident.retimed or self.publish:
                self._busy[resident] = None

    def deliver(self, asked: Asked) -> None:
        resident = self.residents.get(asked.id)
        if resident and resident.relay is None and (owner := self.viewers.get(resident.owner)):
            request = decode(asked.data)
            sender = request.ticket.partition(LOCAL)[0] if isinstance(request, InductionAsked) else ""
            for stranger in owner.unknown_of(sender):  # or it could not tell who is asking
                self._spread(stranger)
                owner.catch_up(stranger, live=False, moments=True)
            owner.tell(asked)

    def answer_roll(self, roll: Roll) -> None:
        if self.publish and (here := [name for name in roll.clients if name in self.viewers]):
            self.publish(pack(Presence(here, here=True, asker=roll.asker)))

    def report(self, presence: Presence) -> None:
        if not presence.asker:
            self._tell_all(pack(presence))
        elif asker := self.viewers.get(presence.asker):
            asker.tell(presence)

    def announce(self, resident: Resident) -> None:
        if self.publish:
            self._spread(resident)
            story, missing = resident.subject.story(), resident.expires < math.inf
            self.publish(pack(Claim(story, resident.owner, resident.packs, resident.term, resident.since, missing)))

    def miss(self, resident: Resident, patience: float) -> None:
        """Its owner is cut off. Those who watch are told not to expect more of it, so that it does not walk on."""
        if resident.expires == math.inf:
            self._spread(resident)
            for viewer in list(resident.listeners):
                viewer.meet(resident)
        resident.expires = min(resident.expires, time.monotonic() + patience)
        self._missing.add(resident)

    def vacate(self, resident: Resident, patient: bool = True) -> None:
        """Its owner has gone. Hand it to the client that has been here longest, of those that added it too."""
        id = resident.subject.id
        if heir := next((viewer for viewer in self.viewers.values() if id in viewer.wants), None):
            self._grant(resident, heir)
        elif self.publish and patient and (LOCAL not in id or not resident.subject.is_avatar):
            if resident.relay is None:
                self._spread(resident)
                self.publish(pack(Gone(id, resident.subject.life, vacated=True)))
            resident.owner, resident.relay = "", ""
            resident.expires = math.inf
            self.miss(resident, _HEIR_WAIT)
        elif self._keeps(resident):
            self._spread(resident)
            self._disown(resident)
            resident.owner, resident.relay, resident.expires = "", "", math.inf
            self._missing.discard(resident)
        else:
            self.remove(resident, vacated=True, publish=resident.relay is None)

    def remove(self, resident: Resident, vacated: bool, publish: bool) -> None:
        self._spread(resident)
        self._disown(resident)
        id = resident.subject.id
        gone = self._departed[id] = Gone(id, resident.subject.life, vacated)
        if len(self._departed) > _MOST_DEPARTED:
            del self._departed[next(iter(self._departed))]
        del self.residents[id]
        self._unsaved.discard(resident)
        if self._records is not None and not vacated:
            self._records.put(self._shelf, id, b"")
        self._missing.discard(resident)
        packed = pack(gone)
        for viewer in self.viewers.values():
            viewer.forget(resident)
            if viewer.name != resident.owner:
                viewer.backlog.append(packed)
            if not vacated:
                viewer.wants.discard(id)
        if publish and self.publish:
            self.publish(packed)

    def tick(self, now: float) -> None:
        """Fill the viewers' backlogs."""
        for resident in list(self._busy):
            self._spread(resident)
        while self._unsaved and self._records is not None:
            subject = self._unsaved.pop().subject
            self._records.put(self._shelf, subject.id, pack(subject.story(moments=False)))
        self.attendance.tick(now)
        for resident in [resident for resident in self._missing if resident.expires <= now]:
            self.vacate(resident, patient=bool(resident.owner))
        clock, interval = relay_clock(), 0.5 if len(self.viewers) <= _CROWD else 1.0
        deadline = time.monotonic() + _SLACK
        if not self._turns:
            self._turns = deque(self.viewers.values())
        while self._turns and time.monotonic() < deadline:
            viewer = self._turns.popleft()
            if self.viewers.get(viewer.name) is not viewer:
                continue
            viewer.introduce(clock)
            if now >= viewer.next_survey:
                if self._atlas is None or now - self._atlas[0] > interval / 4:
                    self._atlas = now, Atlas.of(list(self.residents.values()), clock)
                viewer.survey(self._atlas[1], now, interval)

    def _tell_all(self, packed: bytes) -> None:
        for viewer in self.viewers.values():
            viewer.backlog.append(packed)

    def _keeps(self, resident: Resident) -> bool:
        return self._records is not None and not resident.subject.is_avatar

    def _note_change(self, resident: Resident) -> None:
        if resident.relay is None and self._keeps(resident):
            self._unsaved.add(resident)

    def _spread(self, resident: Resident) -> None:
        if resident not in self._busy:
            return
        del self._busy[resident]
        subject, news, resident.news = resident.subject, resident.news, []
        retimed, resident.retimed = resident.retimed, False
        for start in range(0, len(news) or 1, 32):  # in pieces, none of which can outgrow a frame
            packed = pack(Update(subject.id, subject.life, subject.offset, news[start : start + 32]))
            for viewer in resident.listeners if news or retimed else ():
                viewer.backlog.append(packed)
            if self.publish and resident.relay is None:
                self.publish(packed)

    def _ask(self, viewer: Viewer, id: str, request: InductionAsked) -> None:
        resident, source = self.residents.get(id), self.residents.get(request.source or "")
        if not request.ticket.startswith(viewer.name + LOCAL):
            raise Dropped("ownership", "it used another client's ticket for an induction")
        if source and source.subject.is_avatar and source.owner != viewer.name:
            viewer.tell(Denied(id, request.ticket))
            raise Dropped("ownership", f"it induced in the name of {request.source!r}, which it does not own")
        if self._forbids(request.mood) and not request.cancel:
            viewer.tell(Denied(id, request.ticket))
            raise Dropped("rules", f"the space forbids inducing {request.mood!r:.80}")
        if resident and resident.subject.is_avatar:
            asked, viewer.has_induced = Asked(id, encode(request), viewer.is_proxy), True
            self.deliver(asked)
            if self.publish and resident.relay is not None:
                self.publish(pack(asked))

    def _forbids(self, mood: str) -> bool:
        rules = self.rules or {}
        return (rules.get(mood) or rules.get("default")) == "forbid"

    def _grant(self, resident: Resident, heir: Viewer) -> None:
        self._spread(resident)
        self._disown(resident)
        heir.forget(resident)
        heir.catch_up(resident, live=False)
        heir.forget(resident)
        heir.tell(Granted(resident.subject.id, resident.subject.life))
        self._heirs[resident.subject.id] = heir.name
        if len(self._heirs) > messages.MOST_IN_SPACE:
            del self._heirs[next(iter(self._heirs))]
        resident.owner, resident.relay, resident.expires = heir.name, None, math.inf
        resident.term, resident.since = resident.term + 1, relay_clock()
        self._missing.discard(resident)
        self.announce(resident)

    def _disown(self, resident: Resident) -> None:
        if owner := self.viewers.get(resident.owner):
            owner.offered.discard(resident)

    def _owned_by(self, viewer: Viewer) -> list[Resident]:
        return [resident for resident in self.residents.values() if resident.owner == viewer.name]

    @staticmethod
    def _charge(resident: Resident, events: int) -> None:
        if resident.bucket.spend(events, time.monotonic()):
            raise Flood(f"a flood: the limit is {messages.EVENTS_A_SECOND} events a second for each avatar or item")
