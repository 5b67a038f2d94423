"""Moods that items and other people put on an avatar: asked for, decided by its owner, and undone."""

import contextlib
import dataclasses
import itertools
import math
import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from altiverse.errors import AltiverseError
from altiverse.events import ConsentAsked, Induced, InductionAsked, InductionEnded, Target, quantise
from altiverse.handles.guarded import Guarded
from altiverse.items.item import Item
from altiverse.library.machines import IDLE
from altiverse.library.schema.items import Induce
from altiverse.library.schema.kinds import Rule, Space
from altiverse.mind.mood.consent import Consent
from altiverse.mind.mood.levels import Envelope
from altiverse.mind.mood.moods import Moods
from altiverse.mind.mood.people_set import label_of
from altiverse.mind.mood.senders import Sender, Senders, is_within, restrain
from altiverse.state.clock import Timer
from altiverse.state.store import Store

Status = Literal["pending", "active", "refused", "ended", "cancelled", "shaken_off"]
PATIENCE = 30.0  # seconds before an unanswered request counts as refused
MOST_EFFECTS = 64  # on one avatar, from its own game
MOST_FOREIGN = 32  # besides those, from all other games
MOST_OF_ONE = 4  # from one other player, and as many again from that player's items


class Effect(
    Guarded,
    fixed="status mood source sender forced superseded",
    advice={"status done": "call `accept`, `decline` or `cancel`", "level hold decay target": "call `induce` again"},
):
    """One induction. It is "pending" while a player or a remote owner has yet to answer."""

    def __init__(self, inductions: "Inductions", row: int, request: InductionAsked, source: Any) -> None:
        self.status: Status = "pending"
        self.mood = request.mood
        self.source = source  # the avatar or item that it comes from, a script's name for itself, or None
        self.sender: Any = None  # the other player that it comes through: an avatar, or a label if they have none
        self.forced = False  # the space does not let it be shaken off
        self.superseded = False  # its mood has handed over to another, which is felt in its place
        self._inductions, self._row, self._request = inductions, row, request
        self._envelope: Envelope | None = None
        self._timer: Timer | None = None
        self._sender: Sender | None = None
        self._from_player = False  # as opposed to an item that does what our packs say
        self._claimed = request.source  # what its asker calls the source, by which a repeat is known
        self._root = self  # the induction that led to it
        self._most = 1.0  # of one that another led to: the level that the machine asked for
        self._replacing = False
        self._agreed = False  # the player has said yes to it
        self._declined: set[str] = set()  # moods that it would have led to
        self._overruled: set[str] = set()  # variables that the game has set since
        self._order = 0

    @property
    def variables(self) -> dict[str, float]:
        """What it sets while it is active."""
        return dict(self._request.variables)

    @property
    def done(self) -> bool:
        return self.status not in ("pending", "active")

    @property
    def level(self) -> float:
        return self._envelope.at(self._inductions.now) if self._envelope and not (self.done or self.superseded) else 0.0

    @property
    def remaining(self) -> float:
        """Seconds until it has faded: infinite for one that is held until cancelled."""
        return max(self._envelope.end - self._inductions.now, 0.0) if self._envelope and not self.done else 0.0

    def cancel(self) -> None:
        """For whoever induced it: take it back."""
        self._inductions.end(self, "cancelled")

    def accept(self) -> None:
        """For the player who was asked."""
        self._inductions.accept(self)

    def decline(self) -> None:
        if self.status == "pending":
            self._inductions.end(self, "refused")

    def __repr__(self) -> str:
        return f"<Effect {self.mood!r}: {self.status}>"


@dataclass
class _Subject:
    consent: Consent
    effects: list[Effect] = field(default_factory=list)  # oldest first


class Inductions:
    def __init__(
        self,
        store: Store,
        moods: Moods,
        handle_of: Callable[[str], Any],
        set_variables: Callable[[int, dict[str, float]], None],
    ) -> None:
        self._store, self._moods, self._handle_of, self._set_variables = store, moods, handle_of, set_variables
        self._space = Space()
        self._subjects: dict[int, _Subject] = {}
        self._abroad: dict[str, Effect] = {}  # by ticket: what we have asked of remote avatars
        self._tickets = itertools.count(1)
        self._asking = True
        self.senders = Senders(store, handle_of)
        self.consent_changed: Callable[[int], None] = lambda row: None
        self.reviewed: Callable[[int], None] = lambda row: None  # for caught moods, which the same rules govern
        self.shaken: Callable[[int], None] = lambda row: None
        store.events.on(Induced, self._answered)
        store.events.on(InductionEnded, self._answered)

    @property
    def now(self) -> float:
        return self._store.clock.now

    def adopt(self, row: int) -> None:
        def changed() -> None:
            self._review(row)
            self.consent_changed(row)

        self._subjects[row] = _Subject(Consent(self._store, changed, self._is_someone, self.senders.key_of))

    def forget(self, row: int) -> None:
        subject = self._subjects.pop(row, None)
        for effect in subject.effects if subject else [e for e in self._abroad.values() if e._row == row]:
            self._settle(effect, "ended")

    def consent(self, row: int) -> Consent:
        return self._subjects[row].consent

    def effects(self, row: int) -> list[Effect]:
        return list(self._subjects[row].effects) if row in self._subjects else []

    def rule(
        self, row: int, mood: str, source: Any = None, sender: Sender | None = None, from_player: bool = False
    ) -> Rule:
        return self.consent(row).decide(mood, self._labels(source, sender), self._space.rule(mood), from_player)

    def heeds(self, row: int, item: Item) -> bool:
        """Whether an item may have the avatar gesture, or tell its moods of an event."""
        return not self.consent(row).shuts_out(self._labels(item, self.senders.stranger(item.id)))

    def blocks(self, row: int, person: Any) -> bool:
        return bool(person) and self.consent(row).blocks(self._labels(person, self.senders.stranger(person.id)))

    def setters(self, row: int) -> dict[str, Effect]:
        """The effect that feeds each of the moods' inputs: the newest, unless the game has set the input since."""
        return {name: e for e in self._active(row) for name in e.variables.keys() - e._overruled - {"speed"}}

    def overrule(self, row: int, inputs: Mapping[str, float | None]) -> bool:
        """The game has set these inputs, or with None let go of them. Returns whether an effect had any."""
        changed = False
        for effect in self._subjects[row].effects:
            for name in inputs.keys() & effect._request.variables.keys() if effect.status == "active" else ():
                changed |= (name in effect._overruled) == (inputs[name] is None)
                (effect._overruled.discard if inputs[name] is None else effect._overruled.add)(name)
        return changed

    def enter(self, space: Space) -> None:
        """Come under another space's rules. What the last one forced ends."""
        self._space = space
        for row in self._subjects:
            for effect in self.effects(row):
                if effect.forced:
                    self.end(effect, "ended")
            self._review(row)

    def induce(self, row: int, request: InductionAsked) -> Effect:
        """What our own game asks. Where it gives bodies to JSON clients, it asks on behalf of one of those."""
        source = request.source and (self._handle_of(request.source) or request.source)
        effect, is_ours = Effect(self, row, request, source), not getattr(source, "remote", True)
        effect._sender = self.senders.owner(request.source) if is_ours else None
        if row in self._subjects:
            request.ticket = str(next(self._tickets))
            effect._from_player = effect._sender is not None and not isinstance(source, Item)
            return self._decide(effect)
        request.ticket = (f"{effect._sender.key.lstrip('#')}." if effect._sender else "") + secrets.token_hex(6)
        self._abroad[request.ticket] = effect
        # The owner's own refusal comes first, unless the request was lost on the way.
        effect._timer = self._store.clock.at(self.now + PATIENCE + 5, lambda: self._settle(effect, "refused"))
        self._store.events.issue(row, request)
        return effect

    @contextlib.contextmanager
    def without_asking(self) -> Iterator[None]:
        """For what the player said yes to before the game was saved."""
        self._asking = False
        try:
            yield
        finally:
            self._asking = True

    def receive(self, row: int, request: InductionAsked, sender: Sender) -> None:
        """What another game asks. It may name only its own avatars and items as the source."""
        if row not in self._subjects:
            return
        if request.cancel:
            for effect in self.effects(row):
                if effect._request.ticket == request.ticket:
                    effect.cancel()
            return
        is_theirs = self.senders.owner(request.source) is sender
        source = self._handle_of(request.source or "") if is_theirs else self.senders.face(sender)
        effect = Effect(self, row, request, source)
        effect._sender, effect._from_player = sender, not self.senders.vouch(row, request, source)
        request.source = getattr(source, "id", source)
        if effect._from_player and self._space.rule(request.mood) != "force":
            restrain(request)
        self._decide(effect)

    def prompted(self, row: int, source: Any, mood: str, level: float, target: Target) -> None:
        """A mood that an item or a person brings about by a gesture or an event. It lasts as `induce` usually does."""
        usual = Induce(mood)
        self.work_out(row, InductionAsked(mood, quantise(level), usual.hold, usual.decay, source.id, target), source)

    def work_out(self, row: int, request: InductionAsked, source: Any) -> Effect:
        """What our own packs say that anyone's item or avatar does to an avatar of ours."""
        request.ticket = str(next(self._tickets))
        effect = Effect(self, row, request, source)
        effect._sender = self.senders.stranger(source.id)
        effect._from_player = effect._sender is not None and not isinstance(source, Item)
        return self._decide(effect)

    def lead(self, cause: Effect, moods: Mapping[str, float], replacing: bool, target: Target) -> None:
        """An induced mood's machine hands over to others. Each is judged afresh, and ends with the first."""
        root, row = cause._root, cause._row
        for mood, level in moods.items():
            if cause.status != "active":
                return
            kin = next((effect for effect in self._family(root) if effect.mood == mood), None)
            if mood == IDLE:
                if replacing:
                    self.end(root, "ended")
            elif kin:
                kin._update(superseded=not level, _replacing=replacing)
                if kin.status == "active":
                    self._take_place(kin)
                    self._apply(row)
                    self._end_if_unfelt(root, "ended")
            elif level and mood not in root._declined:
                ticket = str(next(self._tickets))
                request = msgspec.structs.replace(root._request, mood=mood, target=target, variables={}, ticket=ticket)
                effect = Effect(self, row, request, root.source)
                effect._root, effect._replacing, effect._most = root, replacing, cause._most if replacing else level
                effect._sender, effect._from_player, effect._claimed = root._sender, root._from_player, root._claimed
                self._decide(effect)

    @property
    def senders_in_effect(self) -> set[str]:
        """The keys of those who have something active or pending on our avatars."""
        return {e._sender.key for subject in self._subjects.values() for e in subject.effects if e._sender}

    def dismiss(self, key: str) -> None:
        """A sender has left, and what it induced goes with it."""
        for effect in [*self._abroad.values(), *(e for subject in self._subjects.values() for e in subject.effects)]:
            if effect._sender and effect._sender.key == key:
                self.end(effect, "ended")

    def shake_off(self, row: int) -> None:
        for effect in self.effects(row):
            if not effect.forced:
                self.end(effect, "shaken_off" if effect.status == "active" else "refused")
        self.shaken(row)

    def accept(self, effect: Effect) -> None:
        if effect.status == "pending":
            if effect._row not in self._subjects:
                raise AltiverseError("only the player who was asked can accept a mood; its sender can `cancel` it")
            effect._agreed = True
            self._begin(effect)

    def end(self, effect: Effect, status: Status) -> None:
        if effect.done:
            return
        row, request = effect._row, effect._request
        self._settle(effect, status)
        if row not in self._subjects:
            self._store.events.issue(row, InductionAsked(effect.mood, 0.0, ticket=request.ticket, cancel=True))
            return
        if effect in self._subjects[row].effects:
            self._subjects[row].effects.remove(effect)
            for led in self._family(effect):
                self.end(led, status if led.status == "active" else "refused")
            self._apply(row)
        self._store.events.issue(row, InductionEnded(effect.mood, status, request.source, request.ticket))
        if effect._root is not effect:
            effect._root._declined.add(effect.mood)
            self._end_if_unfelt(effect._root, status)

    def _is_someone(self, name: str) -> bool:
        return any(self._handle_of(id).name == name for id in self._store.rows)

    def _labels(self, source: Any, sender: Sender | None, claimed: str | None = None) -> Iterator[str]:
        yield from (label_of(each) for each in (source, claimed) if each is not None)
        yield from self.senders.names(sender) if sender else ()

    def _rule_for(self, effect: Effect) -> Rule:
        claimed = effect._claimed if effect._sender else None
        labels, mood = self._labels(effect.source, effect._sender, claimed), effect.mood
        return self.consent(effect._row).decide(mood, labels, self._space.rule(mood), effect._from_player)

    def _family(self, root: Effect) -> list[Effect]:
        return [effect for effect in self._subjects[root._row].effects if effect._root is root]

    def _active(self, row: int) -> list[Effect]:
        """The newest last."""
        return sorted((e for e in self.effects(row) if e.status == "active"), key=lambda effect: effect._order)

    def _decide(self, effect: Effect) -> Effect:
        row, request, root = effect._row, effect._request, effect._root
        effects, rule = self._subjects[row].effects, self._rule_for(effect)
        effect._update(sender=effect._sender and self.senders.face(effect._sender))
        alike = [e for e in effects if root is effect and e._root is e and _kind(e) == _kind(effect)]
        # Unnamed sources cannot be told apart, so theirs all stand, and combine by max.
        same = next((e for e in alike if effect._claimed and _may_renew(e, request, rule)), None)
        is_known = request.mood in self._store.library.moods and request.mood != IDLE
        if rule == "forbid" or not is_known or not (same or self._make_room(effect, alike)):
            self.end(effect, "refused")
            return effect
        if same:
            if not same._request.ticket.isdigit():  # a remote asker holds a handle for each ticket
                self._store.events.issue(row, InductionEnded(same.mood, "ended", request.source, same._request.ticket))
            elif request.ticket.isdigit():
                request.ticket = same._request.ticket
            effect, same._request = same, request
        else:
            effects.append(effect)
        effect._update(forced=rule == "force" if effect._root is effect else root.forced and rule != "ask")
        if rule != "ask" or effect.status == "active" or not self._asking:
            self._begin(effect)
        elif not same:
            self._wait(effect, self.now + PATIENCE, "refused")
            self._store.events.issue(row, ConsentAsked(request.mood, request.source))
        return effect

    def _make_room(self, effect: Effect, alike: list[Effect]) -> bool:
        """Other games have slots of their own, so that they cannot crowd out ours, nor one of them the rest."""
        effects, sender = self._subjects[effect._row].effects, effect._sender
        pool = [e for e in effects if (e._sender is None) == (sender is None)]
        theirs = [e for e in pool if (e._sender, e._from_player, e._root) == (sender, effect._from_player, e)]
        has_too_many = sender is not None and effect._root is effect and len(theirs) >= MOST_OF_ONE
        if not has_too_many and len(pool) < (MOST_FOREIGN if sender else MOST_EFFECTS):
            return True
        # A game that induces in every frame must not be refused, nor the fifth item along a wall.
        spares = [e for e in (theirs if has_too_many and not effect._from_player else alike) if e.status == "active"]
        if spares:
            self.end(min(spares, key=lambda e: e.remaining), "ended")
        return bool(spares)

    def _begin(self, effect: Effect) -> None:
        if effect._root is effect:
            asked = effect._request
            effect._envelope = Envelope(asked.mood, asked.level, self.now, asked.hold, asked.decay, asked.target)
            self._start(effect)
            for led in self._family(effect):  # a repeat renews what it has led to
                if led is not effect and led.status == "active":
                    led._request.target = asked.target
                    self._start(led)
        else:
            self._start(effect)
            self._take_place(effect)
        self._apply(effect._row)

    def _start(self, effect: Effect) -> None:
        asked, first = effect._request, effect._root._envelope
        assert first is not None
        level = min(first.level, effect._most)
        envelope = effect._envelope = dataclasses.replace(first, mood=effect.mood, level=level, target=asked.target)
        effect._update(status="active", _order=next(self._tickets))
        self._wait(effect, envelope.end, "ended")
        hold = asked.hold
        if effect._root is not effect and math.isfinite(envelope.release):
            hold = round(max(envelope.release - self.now, 0.0), 3)
        self._store.events.issue(effect._row, Induced(asked.mood, level, hold, asked.decay, asked.source, asked.ticket))

    def _take_place(self, effect: Effect) -> None:
        for kin in self._family(effect._root) if effect._replacing else ():
            kin._update(superseded=kin is not effect and kin.status == "active")

    def _end_if_unfelt(self, root: Effect, status: Status) -> None:
        if not any(e.status == "active" and not e.superseded for e in self._family(root)):
            self.end(root, status)

    def _wait(self, effect: Effect, until: float, status: Status) -> None:
        if effect._timer:
            effect._timer.cancel()
        effect._timer = self._store.clock.at(until, lambda: self.end(effect, status))

    def _settle(self, effect: Effect, status: Status) -> None:
        effect._update(status=status)
        self._abroad.pop(effect._request.ticket, None)
        if effect._timer:
            effect._timer.cancel()

    def _apply(self, row: int) -> None:
        """Everything is worked out afresh from the effects that stand, so overlapping ones leave nothing behind."""
        active = self._active(row)
        self._moods.set_induced(row, [e._envelope for e in active if e._envelope and not e.superseded])
        self._set_variables(row, {name: value for e in active for name, value in e._request.variables.items()})

    def _review(self, row: int) -> None:
        if row in self._subjects:
            self.reviewed(row)
        for effect in self.effects(row):
            if self._rule_for(effect) == "forbid":
                self.end(effect, "shaken_off" if effect.status == "active" else "refused")

    def _answered(self, row: int, event: Induced | InductionEnded) -> None:
        effect = self._abroad.get(event.ticket)
        if effect is None or effect._row != row:
            return
        if isinstance(event, InductionEnded):
            known: dict[str, Status] = {"refused": "refused", "cancelled": "cancelled", "shaken_off": "shaken_off"}
            self._settle(effect, known.get(event.status, "ended"))
            return
        effect._update(status="active")
        effect._envelope = Envelope(event.mood, event.level, event.time, event.hold, event.decay)
        if effect._timer:
            effect._timer.cancel()


def _kind(effect: Effect) -> tuple[object, ...]:
    return effect.mood, effect._claimed, effect._sender, effect._from_player


def _may_renew(effect: Effect, request: InductionAsked, rule: Rule) -> bool:
    """What a player has said yes to, or is reading, cannot be swapped by another player for more."""
    if rule == "ask" and effect.status == "active" and not effect._agreed:
        return False  # it began under a laxer rule, and runs out while the player is asked
    earlier = effect._request
    is_no_more = is_within(request, earlier) and request.variables == earlier.variables
    return is_no_more or rule != "ask" or not effect._from_player
