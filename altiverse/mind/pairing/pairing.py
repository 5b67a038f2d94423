"""Gestures for two. Each owner moves only its own avatar, and they keep in step by `Paired` events:

    lead      asked          near          playing           finished, or stopped
    partner          agreed         ready           playing           finished, or stopped

It is the same whether the two are in one world or in two.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError, unknown
from altiverse.events import GesturePlayed, Invited, Paired, Point, Target
from altiverse.library.schema.pairs import Pair, part_name
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.behaviour.task_steps import GONE
from altiverse.mind.behaviour.tasks import Tasks
from altiverse.mind.mood.inductions import PATIENCE, Inductions
from altiverse.mind.navigation.mover import Mover
from altiverse.mind.pairing.formation import Footing, along_path, bearing, beside, lead_of, partner_of
from altiverse.mind.pairing.invitation import Answer, Invitation
from altiverse.playing import AVATAR_GONE, Playing, Status
from altiverse.state.physique import LEAD_IN, centimetre, physique_of, spacing
from altiverse.state.store import Store

_TICK, _AHEAD = 0.1, 0.3  # seconds: between looks, and in which a gap is closed
_MOST_INVITATIONS = 8
_LONGEST_APPROACH, _LONGEST_WAIT = 120.0, 8.0  # seconds that one waits for the other's walk, and for any other word
_ARRIVING = 1.2  # seconds for which a walk's end is held, while the partner comes alongside
_NEAREST, _SHUFFLE, _BEHIND, _PARTED, _STOREY = 0.65, 0.7, 0.8, 2.5, 0.6  # metres
_FASTEST, _STROLL = 6.0, 2.1  # metres a second, and the shorter one's arm's lengths a second


@dataclass(eq=False)
class _Part:
    """One avatar's side of a pair."""

    row: int
    name: str
    pair: Pair
    other: Any
    leads: bool
    take: int
    playing: Playing = field(init=False)
    to: Target = None  # where the lead is to take them
    status: str = ""  # its own last word
    deadline: float = math.inf
    spacing: tuple[float, float] = (0.0, 0.0)
    unit: float = 0.01
    origin: Footing = (0.0, 0.0, 0.0)  # the lead's, at the start
    start: float = math.inf
    errand: Playing | None = None  # what it has the mover do
    gesture: Playing | None = None


class Pairing:
    def __init__(
        self,
        store: Store,
        mover: Mover,
        gestures: GestureControl,
        tasks: Tasks,
        inductions: Inductions,
        handle_of: Callable[[str], Any],
        is_ours: Callable[[int], bool],
    ) -> None:
        self._store, self._mover, self._gestures, self._tasks = store, mover, gestures, tasks
        self._inductions, self._handle_of, self._is_ours = inductions, handle_of, is_ours
        self._parts: dict[int, _Part] = {}
        self._invitations: dict[int, list[Invitation]] = {}
        self._takes: dict[int, int] = {}
        store.events.on(Paired, self._overhear)

    def begin(self, row: int, name: str, other: Any, to: Target = None) -> Playing:
        store = self._store
        if checks.text("a pair's name", name) not in store.library.pairs:
            raise unknown("gesture for two", name, store.library.pairs)
        pair, other = store.library.pairs[name], self._handle_of(self._tasks.person(row, other))
        if to is not None and not pair.follow:
            raise AltiverseError(f'"{name}" is done on the spot, so it takes no "to"')
        if to is None:  # to ask what one has been asked is to say yes
            for invitation in self.invitations(row):
                if (invitation.pair, invitation.source) == (name, other):
                    invitation.accept()
            if (part := self._parts.get(row)) and (part.name, part.other, part.leads) == (name, other, False):
                return part.playing
        self._takes[row] = take = (self._takes.get(row, 0) + 1) % 128
        part = self._enter(_Part(row, name, pair, other, True, take, to))
        self._say(part, "asked", PATIENCE + _LONGEST_WAIT)
        return part.playing

    def under_way(self, row: int) -> tuple[Playing, Any] | None:
        """The pair that it has asked for or is in, and the other avatar."""
        part = self._parts.get(row)
        return (part.playing, part.other) if part else None

    def invitations(self, row: int) -> list[Invitation]:
        return list(self._invitations.get(row, ()))

    def forget(self, row: int) -> None:
        self._takes.pop(row, None)
        for invitation in self.invitations(row):
            self._settle(row, invitation, "cancelled")
        if part := self._parts.get(row):
            self._end(part, "stopped", AVATAR_GONE)

    def lose(self, id: str) -> None:
        """An avatar has left."""
        for part in [part for part in self._parts.values() if part.other.id == id]:
            self._end(part, "failed", GONE)
        for row in list(self._invitations):
            for invitation in [each for each in self._invitations[row] if each.source.id == id]:
                self._settle(row, invitation, "cancelled")

    # Asking

    def _overhear(self, row: int, event: Paired) -> None:
        """Acted on once the event has been performed, so that no answer overtakes it."""
        self._store.clock.at(self._store.clock.now, lambda id=self._store.ids[row]: self._hear(id, event))  # type: ignore[misc]

    def _hear(self, id: str, event: Paired) -> None:
        speaker, row = self._handle_of(id), self._store.rows.get(event.target, -1)
        for asked in list(self._invitations) if event.channel else ():
            for invitation in [each for each in self._invitations[asked] if each.source is speaker]:
                if (asked, invitation._take, invitation.pair, "asked") == (row, event.take, event.pair, event.status):
                    return
                self._settle(asked, invitation, "cancelled")
        if speaker is None or not self._is_ours(row) or event.target == id:
            return
        part = self._parts.get(row)
        if part and (part.other, part.name, part.take, part.leads) == (
            speaker,
            event.pair,
            event.take,
            not event.leads,
        ):
            self._advance(part, event)
        elif event.status == "asked" and event.leads:
            if part and part.other is speaker and not part.leads:
                self._end(part, "stopped", f"{speaker.name} asked for something else")
            self._consider(row, Invitation(event.pair, speaker, event.take, lambda *reply: self._reply(row, *reply)))

    def _rule(self, row: int, other: Any) -> str:
        senders = self._inductions.senders
        sender = senders.owner(other.id) if other.remote else None
        labels = [other.name, *(senders.names(sender) if sender else ())]
        return self._inductions.consent(row).decide_touch(labels, other.remote)

    def _consider(self, row: int, invitation: Invitation) -> None:
        store, rule = self._store, self._rule(row, invitation.source)
        if rule == "forbid" or invitation.pair not in store.library.pairs:
            self._reply(row, invitation, False)
        elif rule == "ask" and len(self.invitations(row)) < _MOST_INVITATIONS:
            self._invitations.setdefault(row, []).append(invitation)
            self._review(row, invitation, store.clock.now + PATIENCE)
            store.events.issue(row, Invited(invitation.pair, invitation.source.id))
        elif rule == "ask" or self._is_busy(row, invitation.source):
            store.events.issue(row, Paired(invitation.pair, invitation.source.id, "busy", invitation._take))
        else:
            self._reply(row, invitation, True)

    def _is_busy(self, row: int, asker: Any) -> bool:
        """Of two who ask each other at once, one gives way."""
        if part := self._parts.get(row):
            return not (part.status == "asked" and part.other is asker and asker.id < self._store.ids[row])
        return bool(self._tasks.under_way(row))

    def _review(self, row: int, invitation: Invitation, until: float) -> None:
        now = self._store.clock.now
        if not invitation.done and (now >= until or self._rule(row, invitation.source) == "forbid"):
            invitation.decline()
        elif not invitation.done:
            self._store.clock.at(now + _TICK, lambda: self._review(row, invitation, until))

    def _reply(self, row: int, invitation: Invitation, yes: bool) -> None:
        name, asker = invitation.pair, invitation.source
        pair = self._store.library.pairs.get(name) if yes and self._rule(row, asker) != "forbid" else None
        self._settle(row, invitation, "accepted" if pair else "refused")
        if pair is None:
            self._store.events.issue(row, Paired(name, asker.id, "declined", invitation._take))
        else:
            self._say(self._enter(_Part(row, name, pair, asker, False, invitation._take)), "agreed", _LONGEST_APPROACH)

    def _settle(self, row: int, invitation: Invitation, status: Answer) -> None:
        invitation._update(status=status)
        self._invitations[row] = [each for each in self.invitations(row) if each is not invitation]
        if not self._invitations[row]:
            del self._invitations[row]

    # Coming together

    def _enter(self, part: _Part) -> _Part:
        if earlier := self._parts.get(part.row):
            self._end(earlier, "stopped", f'"{part.name}" took its place')
        self._tasks.interrupt(part.row, f'"{part.name}" took its place')
        part.playing = Playing(part.name, lambda: self._end(part, "stopped"))
        self._parts[part.row] = part
        self._store.clock.at(self._store.clock.now + _TICK, lambda: self._tick(part))
        return part

    def _say(self, part: _Part, status: str, patience: float, footing: Footing = (0.0, 0.0, 0.0)) -> None:
        part.status, part.deadline = status, self._store.clock.now + patience
        place, heading = checks.to_millimetres((footing[0], 0.0, footing[1])), round(footing[2] % 360, 1) % 360
        self._store.events.issue(
            part.row, Paired(part.name, part.other.id, status, part.take, part.leads, place, heading)
        )

    def _advance(self, part: _Part, event: Paired) -> None:
        name, footing = part.other.name, (event.position[0], event.position[2], event.heading)
        match part.status, event.status:
            case "asked", "agreed":
                self._approach(part)
            case "agreed", "near":
                self._tasks.interrupt(part.row, f'"{part.name}" took its place')
                self._mover.set_stance(part.row, "stand")
                part.status, part.deadline = "turning", self._store.clock.now + _LONGEST_WAIT
                self._do(part, lambda: self._mover.turn_to(part.row, event.heading), lambda: self._wait_for_lead(part))
            case "near", "ready":
                self._step_in(part, lead_of(part.pair, footing, part.spacing))
            case "ready", "playing":
                self._measure(part)
                self._perform(part, footing, event.time)
            case _, "declined" | "busy":
                self._end(part, "failed", f"{name} {'is busy' if event.status == 'busy' else 'declined'}")
            case "playing", "finished":
                if part.pair.follow:
                    self._end(part, "finished")
            case _, "stopped" | "finished":
                self._end(part, "stopped", f"{name} broke off")

    def _measure(self, part: _Part) -> None:
        both = physique_of(self._store, part.row), physique_of(self._store, part.other.row)
        part.spacing, part.unit = spacing(part.pair, *(both if part.leads else both[::-1])), centimetre(*both)

    def _approach(self, part: _Part) -> None:
        self._measure(part)
        part.status, part.deadline = "walking", self._store.clock.now + _LONGEST_APPROACH
        self._mover.set_stance(part.row, "stand")
        within = max(math.hypot(*part.spacing) + 0.12, _NEAREST if part.pair.facing == "each other" else 1.2)
        self._do(part, lambda: self._mover.walk_to(part.row, part.other.id, within=within), lambda: self._arrive(part))

    def _arrive(self, part: _Part) -> None:
        me, other, heights = self._footing(part.row), self._footing(part.other.row), self._store.places.arrays.position
        apart = math.dist(me[:2], other[:2]) > math.hypot(*part.spacing) + _PARTED / 2
        if apart or abs(heights[part.row, 1] - heights[part.other.row, 1]) > _STOREY:
            self._end(part, "failed", f"{part.other.name} is out of reach")
            return
        heading = other[2]
        if part.pair.facing == "each other":
            heading = bearing(other, me) - math.degrees(math.atan2(*part.spacing))
        elif (goal := self._point(part.to)) is not None:
            heading = bearing(other, (goal[0], goal[2], 0.0))
        self._stand(part)
        self._say(part, "near", _LONGEST_WAIT, (0.0, 0.0, heading))

    def _wait_for_lead(self, part: _Part) -> None:
        self._stand(part)
        self._say(part, "ready", 2 * _LONGEST_WAIT, self._footing(part.row))

    def _step_in(self, part: _Part, spot: Footing, walked: bool = False) -> None:
        mover, row = self._mover, part.row
        part.status, part.deadline = "stepping", self._store.clock.now + _LONGEST_WAIT
        point = spot[0], float(self._store.places.arrays.position[row, 1]), spot[1]
        if math.dist(self._footing(row)[:2], spot[:2]) <= _SHUFFLE:
            self._do(part, lambda: mover.step_to(row, point, spot[2]), lambda: self._take_up(part))
            self._perform(part, spot, self._store.clock.now)
        elif walked:
            self._end(part, "failed", f"there is no room beside {part.other.name}")
        else:
            self._do(part, lambda: mover.walk_to(row, point, within=0.2), lambda: self._step_in(part, spot, True))

    def _perform(self, part: _Part, origin: Footing, word: float) -> None:
        def play() -> None:
            if self._parts.get(part.row) is part:
                event = GesturePlayed(part_name(part.name, part.leads), hold=part.pair.follow, style=0.0)
                if not self._store.library.can_play(event.gesture):
                    self._end(part, "stopped", "its definition has changed")
                    return
                active = self._gestures.play(part.row, event)
                assert active is not None, "only a mood's gesture can be refused"
                part.gesture = active.playing.then(lambda over: self._end(part, over.status, over.reason))

        if self._parts.get(part.row) is part:
            part.origin, part.start = origin, word + LEAD_IN
            self._say(part, "playing", math.inf, origin)
            self._store.clock.at(part.start, play)

    def _take_up(self, part: _Part) -> None:
        """The lead is in its place."""
        if not part.pair.follow:
            self._stand(part)
        elif part.to is not None:
            speed = min(_STROLL * 53 * part.unit, 1.2)
            self._do(part, lambda: self._mover.walk_to(part.row, part.to, speed), lambda: self._linger(part))

    def _linger(self, part: _Part) -> None:
        self._store.clock.at(self._store.clock.now + _ARRIVING, lambda: self._end(part, "finished"))

    def _stand(self, part: _Part) -> None:
        self._do(part, lambda: self._mover.keep(part.row), lambda: None)

    def _do(self, part: _Part, begin: Callable[[], Playing], then: Callable[[], None]) -> None:
        """Any other order to move ends the pair, so a player can always walk away."""

        def over(errand: Playing) -> None:
            if part.errand is errand and self._parts.get(part.row) is part:
                part.errand = None
                then() if errand.status == "finished" else self._end(part, errand.status, errand.reason)

        part.errand = None
        part.errand = begin()
        part.errand.then(over)

    # Together

    def _tick(self, part: _Part) -> None:
        if self._parts.get(part.row) is not part:
            return
        now, pair = self._store.clock.now, part.pair
        self._store.clock.at(now + _TICK, lambda: self._tick(part))
        if self._rule(part.row, part.other) == "forbid" and (part.other.remote or not part.leads):
            self._end(part, "stopped", "consent was withdrawn")
        elif now > part.deadline:
            self._end(part, "failed", f"{part.other.name} did not {'answer' if part.leads else 'come'}")
        elif now >= part.start:
            gap = math.dist(self._footing(part.row)[:2], self._footing(part.other.row)[:2])
            if gap > math.hypot(*part.spacing) + _PARTED:
                self._end(part, "stopped", "they were parted")
            elif part.errand and part.errand.name == "keep" and (pair.path or pair.follow):
                self._steer(part)

    def _steer(self, part: _Part) -> None:
        me, (vx, vz) = self._footing(part.row), (0.0, 0.0)
        if part.pair.follow:
            lead = self._footing(part.other.row)
            vx, _, vz = self._store.places.arrays.velocity[part.other.row].tolist()
            goal = partner_of(part.pair, lead, part.spacing)
            if math.dist(goal[:2], me[:2]) > _BEHIND and math.hypot(vx, vz) > 0.2:  # a doorway, say: go in file
                goal = beside(lead, 0.0, -0.5) if abs(math.remainder(bearing(me, lead) - lead[2], 360)) < 70 else goal
        else:
            seconds = self._store.clock.now - part.start + _AHEAD
            goal = along_path(part.pair, part.origin, part.spacing, part.unit, seconds)[not part.leads]
        gap = math.dist(goal[:2], me[:2])
        if gap > 0.04 or vx or vz:
            vx, vz = vx + (goal[0] - me[0]) / _AHEAD, vz + (goal[1] - me[1]) / _AHEAD
        share = min(_FASTEST / max(math.hypot(vx, vz), 1e-9), 1.0)
        self._mover.steer(part.row, (round(vx * share, 2), 0.0, round(vz * share, 2)), round(goal[2] % 360, 1))

    def _end(self, part: _Part, status: Status, reason: str = "") -> None:
        if self._parts.get(part.row) is not part:
            return
        del self._parts[part.row]
        word = "finished" if status == "finished" else "stopped"
        self._store.events.issue(part.row, Paired(part.name, part.other.id, word, part.take, part.leads))
        for playing in filter(None, (part.errand, part.gesture)):
            playing.stop()
        part.playing.end(status, reason)

    def _footing(self, row: int) -> Footing:
        self._mover.update(self._store.clock.now)
        places = self._store.places.arrays
        return float(places.position[row, 0]), float(places.position[row, 2]), float(places.heading[row])

    def _point(self, target: Target) -> Point | None:
        if not isinstance(target, str):
            return target  # type: ignore[no-any-return]
        thing = self._handle_of(target)
        return thing and thing.position  # type: ignore[no-any-return]
