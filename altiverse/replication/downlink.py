"""Takes a relay's messages into a world: who comes and goes, who owns what, and what they do."""

import functools
import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from altiverse import events
from altiverse.checks import LONGEST
from altiverse.events import Event
from altiverse.items.item import Item
from altiverse.library.manifests import difference
from altiverse.net.client.uplink import Uplink
from altiverse.net.protocol import messages
from altiverse.net.protocol.codec import decode, with_ids
from altiverse.net.protocol.ledger import PLACE, PRESENCE
from altiverse.net.protocol.messages import (
    LOCAL,
    Asked,
    Attendees,
    Denied,
    Entry,
    Gone,
    Granted,
    Presence,
    Snapshot,
    Update,
)
from altiverse.net.protocol.wire import ProtocolError
from altiverse.replication.inducers import Inducers
from altiverse.replication.names import Names
from altiverse.replication.replica import Replica, Told, named_in, perform_safely

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.roster import Roster

DELAY = 0.15  # seconds by which remote bodies run behind
_LATEST_ENTRY = 0.3  # seconds into a live gesture at which it is entered, however late it comes
_BLIND_WALK = 1.5  # seconds that an avatar walks on when nothing more can be heard of it
_LONGEST_CUT = 20.0  # seconds for which everyone waits for us to come back
_STEP_CHECKS = 10  # a second
_AVATAR = "an avatar"  # as a kind of thing
_MOMENTS = (events.GesturePlayed, events.Spoke, events.Jumped, events.Struck)


class Downlink:
    def __init__(self, roster: "Roster", uplink: Uplink, names: Names, packs: str, own: Callable[[str], None]) -> None:
        self._roster, self._store, self._uplink, self._names, self._packs = roster, roster.store, uplink, names, packs
        self._own = own  # begins to send an avatar or item
        self._replicas: dict[str, Replica] = {}
        self._leaving: dict[str, Replica] = {}
        self._doubted: dict[str, float] = {}  # since a cut: when each is given up, unless the relay knows it
        self._awaited: dict[str, list[tuple[Replica, Event]]] = {}
        self._asked: dict[tuple[str, bool], None] = {}  # requests are repeated, and are decided once
        # The life and last sequence number of those who may come back.
        self._heard: dict[str, tuple[int | None, int]] = {}
        self._entered = math.inf  # our world's time when it first came into the space
        self._inducers, self._senders = Inducers(roster.mind.inductions, uplink), roster.mind.inductions.senders
        self._senders.shared = roster.claimed
        self._next_review = self._wall = 0.0
        self._step_check = 0
        self._directory, self._persist = roster.directory, False
        self._absent: dict[str, float] = {}  # clients, likewise since a cut
        self._kept: set[str] = set()
        self.compares_packs = True
        self.shift = 0.0  # from the relay's clock to our world's, for the messages in hand
        self.horizon = 0.0  # the end of the step that is beginning

    def cut(self, wall: float) -> None:
        self._doubted = dict.fromkeys(self._replicas, wall + _LONGEST_CUT)
        self._absent = dict.fromkeys(self._directory.people, wall + _LONGEST_CUT)
        for replica in self._replicas.values():
            replica.halt_at = min(replica.halt_at, wall + _BLIND_WALK)

    @property
    def wanted(self) -> set[str]:
        """The ids that we would take over if their owners left."""
        return self._roster.claimed | self._kept

    def offer_to_keep(self, id: str) -> None:
        """Another's item stays when its owner goes, if we know its kind."""
        item = self._roster.handles.get(id)
        if isinstance(item, Item) and item.remote and item.kind in self._store.library.items:
            self._kept.add(id)

    def reopen(self, wall: float, persist: bool) -> None:
        self._persist = persist
        self._absent = dict.fromkeys((key for key in self._directory.people if LOCAL not in key), wall + messages.GRACE)
        self._entered = min(self._entered, self._store.clock.now)
        self._doubted = dict.fromkeys(self._replicas, wall + messages.GRACE + 1)

    def take(
        self, message: Attendees | Snapshot | Update | Gone | Granted | Asked | Denied | Presence, wall: float
    ) -> None:
        self._wall = wall
        try:
            if isinstance(message, Update):
                self._update(message)
            elif isinstance(message, Snapshot):
                self._snapshot(message)
            elif isinstance(message, Attendees):
                self._members(message)
            elif isinstance(message, Gone):
                self._gone(self._names.inward(message.id), message.vacated)
            elif isinstance(message, Granted):
                self._granted(message)
            elif isinstance(message, Asked):
                self._ask(message)
            elif isinstance(message, Presence):
                self._inducers.take(message)
            elif request := self._uplink.answered(message.ticket, ended=True):
                ticket = message.ticket.removeprefix(self._names.prefix)
                refusal = events.InductionEnded(request.mood, "refused", ticket=ticket)
                self._perform_now(self._names.inward(message.id), refusal)
        except ProtocolError as error:
            self._store.warn_once(f"skipping a message from the relay: {error}")

    def review(self, wall: float) -> None:
        """Attend to whatever waits on the wall clock."""
        if wall < self._next_review:
            return
        self._next_review, self._wall = wall + 0.2, wall
        self._inducers.review(wall)
        for client in [client for client, deadline in self._absent.items() if deadline <= wall]:
            del self._absent[client]
            self._directory.drop(client)
        for id in [id for id, deadline in self._doubted.items() if deadline <= wall]:
            self._gone(id, vacated=True)
        for replica in (*self._replicas.values(), *self._leaving.values()):
            if replica.halt_at <= wall:
                replica.halt()
            replica.hurry(wall)
        self._leaving = {id: replica for id, replica in self._leaving.items() if not replica.handle.removed}

    def keep_step(self, relay_time: float, shift: float) -> None:
        """At the same moments in every game, so that all correct a drift alike."""
        if (
            check := int(relay_time * _STEP_CHECKS)
        ) != self._step_check and self.horizon > self._store.clock.now + 1e-6:
            self._step_check = check
            for replica in self._replicas.values():
                replica.keep_step(shift + DELAY)

    def make_room(self, id: str, kind: str | None) -> None:
        """The game adds an item of this kind, or an avatar, under an id that another client has on something else."""
        if id in self._replicas:
            self._drop(id)
            self._set_apart(id, kind or _AVATAR)
        else:
            self._drop(id)

    def close(self) -> None:
        """What this game added itself is its own again, and the rest goes."""
        self._inducers.close()
        self._directory.clear()
        for id in list(self._replicas):
            if id.startswith(LOCAL):
                self._take_over(id)
            else:
                self._gone(id, vacated=True)
        for replica in self._leaving.values():
            replica.hurry()

    def leave_items(self) -> None:
        """Those that we inherited belong to the space, and those that we added may be met there again."""
        roster = self._roster
        for item in [handle for handle in roster.handles.values() if isinstance(handle, Item) and not handle.remote]:
            if item.id.startswith(LOCAL):
                roster.former_ids[self._names.outward(item.id)] = item.id
            elif item.id in self._kept and item.id not in roster.claimed:
                roster.remove(item)
        roster.former_ids = {there: id for there, id in roster.former_ids.items() if id in roster.handles}

    def _members(self, members: Attendees) -> None:
        for member in members.here:
            self._absent.pop(member.client, None)
            if member.client + LOCAL != self._names.prefix and len(self._directory.people) < 2 * messages.MOST_IN_SPACE:
                self._directory.note(member, self._names.inward(member.avatar))
        for client in members.gone:
            self._directory.drop(client)

    def _told(self, entry: Entry, offset: int) -> Told:
        event = with_ids(decode(entry.data), self._names.inward)
        if isinstance(event, events.Induced | events.InductionEnded) and event.ticket.startswith(self._names.prefix):
            self._uplink.answered(event.ticket, ended=event.closes)
            event.ticket = event.ticket.removeprefix(self._names.prefix)
        at = (entry.time + offset) / 1000 + self.shift + DELAY
        event.time = round(min(max(at, self._store.clock.now - LONGEST), self.horizon + DELAY), 6)
        return Told(entry.sequence, entry.time / 1000, event)

    def _update(self, update: Update) -> None:
        replica = self._replicas.get(self._names.inward(update.id))
        if replica is None or replica.life != update.life:
            return
        for entry in update.entries:
            told = self._told(entry, update.offset)
            if isinstance(told.event, _MOMENTS):
                told.event.time = max(told.event.time, self._store.clock.now - _LATEST_ENTRY)
            replica.follow(told, self._wall)
        replica.keep_time(update.offset / 1000, self.shift)

    def _snapshot(self, snapshot: Snapshot) -> None:
        story = snapshot.story
        if not snapshot.owner and self._uplink.resume(story.id, story.life, self._store.clock.now):
            return
        self._recognise(story.id)
        id = self._names.inward(story.id)
        # While we were cut off. We may have removed it meanwhile, or seen it go with an heir who is now back.
        has_heir = id in self._heard and snapshot.owner + LOCAL not in (LOCAL, self._names.prefix)
        was_inherited = has_heir or isinstance(self._roster.handles.get(id), Item)
        if story.id.startswith(LOCAL) or (story.id.startswith(self._names.prefix) and not was_inherited):
            return
        if self.compares_packs and snapshot.owner and (which := difference(self._packs, snapshot.packs)) is not None:
            self._store.warn_once(
                f"another player's content packs differ from ours{which}: "
                "what we lack is skipped, and the rest may vary"
            )
        told = [self._told(entry, story.offset) for entry in story.entries]
        replica, heard = self._replicas.get(id), 0
        is_new = replica is None
        if replica is None or replica.life != story.life:
            standing = {each.event.channel: each.event for each in told if each.sequence in story.standing}
            presence = standing.get(PRESENCE)
            if not isinstance(presence, events.Joined | events.ItemAdded):
                raise ProtocolError("an avatar or item must have one Joined or ItemAdded event")
            if self._differs(id, presence) and self._roster.was_added_here(self._roster.handles[id]):
                self._keep_ours(id)
                return
            replica, (life, sequence) = self._meet(id, presence, standing.get(PLACE)), self._heard.pop(id, (None, 0))
            heard = sequence if life == story.life else 0
            for each in told:  # how it stands shows at once
                if not isinstance(each.event, _MOMENTS):
                    each.event.time = min(each.event.time, self._store.clock.now)
            told.sort(key=lambda each: max(each.event.time, self._store.clock.now))
        self._doubted.pop(id, None)
        self._senders.own(snapshot.owner, replica.handle)
        if not isinstance(replica.handle, Item):
            self._directory.meet(snapshot.owner, replica.handle)
        elif self._persist or id.startswith(LOCAL):
            self.offer_to_keep(id)
        replica.halt_at = math.inf if snapshot.live else self._wall + _BLIND_WALK
        replica.reconcile(story, told, self._wall, heard)
        replica.keep_time(story.offset / 1000, self.shift)
        if is_new:  # before its feet are first put down
            self._store.clock.at(self._store.clock.now, functools.partial(replica.keep_step, self.shift + DELAY))

    def _differs(self, id: str, presence: events.Joined | events.ItemAdded) -> bool:
        handle = self._roster.handles.get(id)
        return handle is not None and _kind_of(handle) != getattr(presence, "kind", _AVATAR)

    def _keep_ours(self, id: str) -> None:
        """Another client has our shared id on another kind of thing. Both stay."""
        self._take_over(id)
        self._set_apart(id, _kind_of(self._roster.handles[id]))
        self._own(id)
        self._restate(id)

    def _recognise(self, there: str) -> None:
        """An item that we added on an earlier visit has stayed. Ours becomes that one, or there would be two."""
        id = self._roster.former_ids.pop(there, "")
        if id and (anew := self._names.outward(id)).startswith(self._names.prefix) and anew in self._uplink.outboxes:
            self._uplink.remove(anew, self._store.clock.now, self._wall)
            self._names.alias(id, there)
            self._restate(id)

    def _restate(self, id: str) -> None:
        """Send again whatever names something that now has another id on the network."""
        for row, channels in self._roster.ledger.rows.items():
            for event in channels.values():
                if named_in(event) == id and not isinstance(event, events.GesturePlayed):
                    again = msgspec.structs.replace(with_ids(event, self._names.outward), time=self._store.clock.now)
                    self._uplink.put(self._names.outward(self._store.ids[row]), again, self._wall)

    def _set_apart(self, id: str, kind: str) -> None:
        self._store.warn_once(f'another client has the id "{id}" on another kind of thing, so the two are not shared')
        self._uplink.decline(self._names.outward(id))
        theirs = self._names.set_apart(id, kind)
        self._drop(self._names.outward(id))  # a third game's copy of ours, which we shall meet again as ours
        for replica in self._replicas.values():
            replica.rename(id, theirs)

    def _drop(self, id: str) -> None:
        if id in self._replicas:
            self._gone(id, vacated=False)
        if leaving := self._leaving.pop(id, None):
            leaving.hurry()

    def _meet(self, id: str, presence: events.Joined | events.ItemAdded, place: Event | None) -> Replica:
        """Someone new, or with a new owner. A copy that this game added keeps its handle."""
        roster = self._roster
        if id in self._leaving or self._differs(id, presence):
            self._drop(id)
        handle, replica = roster.handles.get(id), self._replicas.pop(id, None)
        self._uplink.disown(self._names.outward(id))
        if isinstance(presence, events.Joined) and isinstance(place, events.Moved):
            presence = msgspec.structs.replace(presence, position=place.position, heading=place.heading)
        presence = msgspec.structs.replace(presence, time=min(presence.time, self._store.clock.now))
        if handle is None:
            self._admit(id, presence)
        elif replica is None:
            self._surrender(id, presence)
        elif isinstance(presence, events.Joined):  # it decides who wins an item, so all must have the same
            self._store.places.arrays.seed[handle.row] = presence.seed
        replica = self._replicas[id] = replica or Replica(roster, id, self._awaited, self._entered)
        return replica

    def _admit(self, id: str, presence: events.Joined | events.ItemAdded) -> None:
        if len(self._replicas) >= messages.MOST_IN_SPACE:
            raise ProtocolError(f"a space is limited to {messages.MOST_IN_SPACE:,} avatars and items")
        if isinstance(presence, events.Joined):
            self._roster.admit_avatar(id, presence, remote=True)
        else:
            self._roster.admit_item(id, presence, remote=True)
        for replica, event in self._awaited.pop(id, ()):
            replica.repeat(event)

    def _surrender(self, id: str, presence: events.Joined | events.ItemAdded) -> None:
        handle, places = self._roster.handles[id], self._store.places.arrays
        self._roster.set_owned(handle.row, False)
        if isinstance(presence, events.Joined) and not isinstance(handle, Item):
            handle._update(name=presence.name)
            places.seed[handle.row], places.autonomous[handle.row] = presence.seed, presence.autonomous
            self._roster.ledger.note(handle.row, presence)
            self._roster.body.head.set_birth(handle.row, presence.time, afresh=True)
            self._perform_now(id, events.Moved(presence.position, heading=presence.heading, teleported=True))

    def _gone(self, id: str, vacated: bool) -> None:
        self._doubted.pop(id, None)
        self._kept.discard(id)
        if LOCAL in id:
            self._directory.drop(id)  # if it is a JSON client's
        if vacated and id in self._roster.claimed:
            self._take_over(id)
        elif replica := self._replicas.pop(id, None):
            replica.leave(DELAY, self._wall)
            self._leaving[id] = replica
            self.remember(id, replica.life, replica.sequence)

    def remember(self, id: str, life: int | None = None, sequence: int = 0) -> None:
        """It has gone from this world, and may yet come back."""
        self._heard[id] = life, sequence
        if len(self._heard) > messages.MOST_IN_SPACE:
            del self._heard[next(iter(self._heard))]

    def _granted(self, granted: Granted) -> None:
        id, outbox = self._names.inward(granted.id), self._uplink.outboxes.get(granted.id)
        if id in self._replicas and id in self.wanted:
            self._doubted.pop(id, None)
            self._take_over(id)
        elif outbox is None:  # it has been removed or declined here meanwhile
            self._gone(id, vacated=False)
            self._uplink.remove(granted.id, self._store.clock.now, time.monotonic())
        elif outbox.subject.life != granted.life:
            self._uplink.offer_again(granted.id)

    def _take_over(self, id: str) -> None:
        if replica := self._replicas.pop(id, None):
            self._senders.disown(id)
            if not isinstance(replica.handle, Item):
                self._directory.meet("", replica.handle)
            replica.hand_over()
            self._roster.set_owned(replica.handle.row, True)
            self._own(id)
            self._roster.mind.placement.adopt(replica.handle.row)

    def _ask(self, asked: Asked) -> None:
        request = with_ids(decode(asked.data), self._names.inward)
        if not isinstance(request, events.InductionAsked) or LOCAL not in request.ticket:
            raise ProtocolError("a request is not for an induction")
        if asked.id in self._uplink.outboxes and (key := (request.ticket, request.cancel)) not in self._asked:
            self._asked[key] = None
            if len(self._asked) > 8192:
                del self._asked[next(iter(self._asked))]
            if (row := self._store.rows.get(self._names.inward(asked.id))) is not None:
                try:
                    self._inducers.receive(row, request, asked.proxy)
                except Exception as error:  # whatever comes from outside, the world goes on
                    self._store.warn_once(f"skipping an induction that cannot be decided: {error!r:.200}")

    def _perform_now(self, id: str, event: Event) -> None:
        if (row := self._store.rows.get(id)) is not None and self._store.places.arrays.is_avatar[row]:
            event.time = self._store.clock.now
            perform_safely(self._roster, row, event)


def _kind_of(handle: "Avatar | Item") -> str:
    return handle.kind if isinstance(handle, Item) else _AVATAR
