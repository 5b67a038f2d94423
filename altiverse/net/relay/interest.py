"""What a relay tells each client, and how often: all about those who are near, and now and then about the rest."""

import functools
import itertools
import math
import random
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.events import Point
from altiverse.net.protocol.messages import (
    EVENT_BURST,
    EVENTS_A_SECOND,
    VOICE_BURST,
    VOICE_FRAMES_A_SECOND,
    Entry,
    Message,
    Snapshot,
    frame_of,
    pack,
    relay_clock,
)
from altiverse.net.protocol.subject import Subject
from altiverse.net.rate_limit import Bucket
from altiverse.net.relay.voices import VoiceOutlet

NEAR = 40.0  # metres from anything that the client owns
MOST_NEAR = 64  # avatars, and as many items; a client that owns several things has room for more
_DIGESTS = 8  # in each survey, about all the rest together, and at most one a second about each
_LINGER = 0.8  # those who are near count as nearer, so that nobody flickers at the edge
_MOST_ANCHORS = 128
_FRAME = 128 * 1024  # bytes for one client in one tick
_INTRODUCTIONS = 128  # and snapshots
_CHANCE = random.Random()  # a game that hosts may have seeded the shared one


@dataclass(eq=False)
class Resident:
    """An avatar or item in a space."""

    subject: Subject
    owner: str
    packs: str
    relay: str | None = None  # the other relay that its owner is connected to
    term: int = 0  # counts its owners
    since: int = 0  # when this owner came by it, or last came back
    expires: float = math.inf  # finite while its owner is missing
    retimed: bool = False  # its listeners have yet to hear of a new offset
    doubted: bool = False  # some of its events have been lost between relays
    bucket: Bucket = field(default_factory=lambda: Bucket(EVENTS_A_SECOND, EVENT_BURST))
    voice: Bucket = field(default_factory=lambda: Bucket(VOICE_FRAMES_A_SECOND, VOICE_BURST))
    listeners: set["Viewer"] = field(default_factory=set)
    news: list[Entry] = field(default_factory=list)
    _snapshots: dict[bool, tuple[object, bytes]] = field(default_factory=dict)

    def snapshot(self, since: int, moments: bool, live: bool) -> bytes:
        subject, live = self.subject, live and self.expires == math.inf
        key = subject, subject.sequence, subject.offset, since, moments, self.owner
        last = self._snapshots.get(live)
        if last is None or last[0] != key:  # when one joins, everyone is told the same
            snapshot = Snapshot(subject.story(since, moments), self.packs, live, self.owner)
            last = self._snapshots[live] = key, pack(snapshot)
        return last[1]


class Atlas(NamedTuple):
    """Where everything in a space was a moment ago."""

    residents: list[Resident]
    rows: dict[Resident, int]
    positions: NDArray[np.float64]
    is_avatar: NDArray[np.bool_]

    @classmethod
    def of(cls, residents: list[Resident], clock: int) -> "Atlas":
        positions = np.array([each.subject.position(clock) for each in residents], np.float64).reshape(-1, 3)
        is_avatar = np.array([each.subject.is_avatar for each in residents], np.bool_)
        return cls(residents, {each: index for index, each in enumerate(residents)}, positions, is_avatar)


class Viewer:
    """One client of a space."""

    def __init__(self, name: str, packs: str, returning: bool) -> None:
        self.name, self.packs = name, packs
        self.offered: set[Resident] = set()  # what it owns, and may speak for
        self.wants: set[str] = set()
        self.backlog: deque[bytes] = deque()
        self.voices = VoiceOutlet(self._distance_of)
        self.behind = False  # its backlog was not emptied in the last tick
        self.next_survey = 0.0
        self.returning = returning
        self.is_proxy = False  # it gives bodies to the relay's JSON clients
        self.has_induced = returning  # it may have, on an earlier connection
        self._near: set[Resident] = set()
        self._known: dict[Resident, tuple[int, int]] = {}  # the life and sequence number last told, unless near
        self._unmet: dict[Resident, bool] = {}  # and whether it is to be told their moments
        self._rounds: deque[Resident] = deque()
        self._next_round = 0.0

    @property
    def waiting(self) -> bool:
        return bool(self.backlog or self._unmet)

    def tell(self, message: Message) -> None:
        self.backlog.append(pack(message))

    def meet(self, resident: Resident, afresh: bool = False, moments: bool = False) -> None:
        """Have it told how a resident stands. Call this before the resident's subject is replaced."""
        self._stop_listening(resident)
        if afresh:
            self._known.pop(resident, None)
        self._unmet[resident] = moments or self._unmet.get(resident, False)

    def forget(self, resident: Resident) -> None:
        self._stop_listening(resident)
        self._known.pop(resident, None)
        self._unmet.pop(resident, None)

    def leave(self) -> None:
        for resident in self._near:
            resident.listeners.discard(self)

    def catch_up(self, resident: Resident, live: bool, moments: bool = False) -> None:
        """The resident's news must have gone out already."""
        subject, known = resident.subject, self._known.get(resident)
        since = known[1] if known and known[0] == subject.life and known[1] <= subject.sequence else 0
        self.backlog.append(resident.snapshot(since, moments or self.returning or since > 0, live))
        self._known[resident] = subject.life, subject.sequence
        if live:
            self._near.add(resident)
            resident.listeners.add(self)

    def unknown_of(self, owner: str) -> list[Resident]:
        """What a client owns that this one has yet to be told of, or to be told is that client's."""
        owned = (each for each in self._unmet if each.owner == owner != self.name)
        return [each for each in owned if self._known.get(each, (None,))[0] != each.subject.life]

    def introduce(self, clock: int) -> None:
        if not self._unmet or self.behind:
            return
        anchors, room = [each.subject.position(clock) for each in self._anchors()], self._room + 16
        for resident in list(itertools.islice(self._unmet, _INTRODUCTIONS)):
            moments = self._unmet.pop(resident)
            if resident.owner != self.name:
                live = len(self._near) < room and _is_near(resident.subject.position(clock), anchors)
                self.catch_up(resident, live, moments)

    def survey(self, atlas: Atlas, now: float, interval: float) -> None:
        """Choose again who is near, and tell of a few who are not."""
        self.next_survey = now + interval * _CHANCE.uniform(0.9, 1.1)
        near = self._nearest(atlas)
        for resident in self._near - near:
            if resident in atlas.rows:
                self._stop_listening(resident)
                self.catch_up(resident, live=False)  # or else it would be seen to walk on
        for resident in near - self._near:
            if self._is_met(resident):
                self.catch_up(resident, live=True)
        if not self._rounds and now >= self._next_round:
            self._rounds, self._next_round = deque(atlas.residents), now + 0.9
        budget = _DIGESTS
        while self._rounds and budget >= 1:
            resident = self._rounds.popleft()
            if resident not in self._near and self._is_met(resident) and self._has_changed(resident):
                self.catch_up(resident, live=False)
                budget -= 1

    def next_frame(self, now: float) -> bytes:
        """Voices go only with the last of the events."""
        fits = not self.behind and sum(map(len, self.backlog)) <= _FRAME
        voices = self.voices.release(now, has_room=fits) if self.voices.waiting else []
        if fits:
            whole = frame_of([*self.backlog, *voices]) if self.backlog or voices else b""
            self.backlog.clear()
            return whole
        packed, size = [], 0
        while self.backlog and size < _FRAME:
            packed.append(self.backlog.popleft())
            size += len(packed[-1])
        return frame_of(packed)

    @property
    def _room(self) -> int:
        return MOST_NEAR + 4 * min(max(len(self.offered) - 1, 0), _MOST_ANCHORS)

    def _anchors(self) -> list[Resident]:
        anchors = list(self.offered)
        return anchors if len(anchors) <= _MOST_ANCHORS else _CHANCE.sample(anchors, _MOST_ANCHORS)

    def _distance_of(self, resident: Resident) -> float:
        clock = relay_clock()
        places = [each.subject.position(clock) for each in self._anchors()] or [(0.0, 0.0, 0.0)]
        return min(map(functools.partial(math.dist, resident.subject.position(clock)), places))

    def _nearest(self, atlas: Atlas) -> set[Resident]:
        """A client that owns nothing watches from the origin, and sees any distance."""
        anchors = [atlas.rows[each] for each in self._anchors() if each in atlas.rows]
        places = atlas.positions[anchors] if anchors else np.zeros((1, 3))
        offsets = atlas.positions[:, None] - places
        distances = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets).min(1))
        distances[[atlas.rows[each] for each in self._near if each in atlas.rows]] *= _LINGER
        distances[[atlas.rows[each] for each in self.offered if each in atlas.rows]] = math.inf
        within = np.flatnonzero(distances < (NEAR if anchors else math.inf))
        within = within[distances[within].argsort(kind="stable")]
        avatars = atlas.is_avatar[within]
        chosen = within[avatars][: self._room].tolist() + within[~avatars][: self._room].tolist()
        return {atlas.residents[index] for index in chosen}

    def _is_met(self, resident: Resident) -> bool:
        return resident in self._known and resident not in self._unmet and resident.owner != self.name

    def _has_changed(self, resident: Resident) -> bool:
        subject = resident.subject
        walking = subject.moving and resident.expires == math.inf
        return walking or self._known[resident] != (subject.life, subject.sequence)

    def _stop_listening(self, resident: Resident) -> None:
        if resident in self._near:
            self._near.remove(resident)
            resident.listeners.remove(self)
            told = resident.news[0].sequence - 1 if resident.news else resident.subject.sequence
            self._known[resident] = resident.subject.life, told


def _is_near(place: Point, anchors: list[Point]) -> bool:
    return not anchors or any(math.dist(place, anchor) < NEAR for anchor in anchors)
