"""Moods that items and other people put on an avatar: asked for, decided by its owner, and undone."""

import itertools
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from altiverse.body.cast import Cast, Timer
from altiverse.events import ConsentAsked, Induced, InductionAsked, InductionEnded
from altiverse.library.kinds import Rule, Space
from altiverse.mind.consent import Consent, label_of
from altiverse.mind.levels import Envelope
from altiverse.mind.moods import Moods

Status = Literal["pending", "active", "refused", "ended", "cancelled", "shaken_off"]
PATIENCE = 30.0  # seconds before an unanswered request counts as refused
MOST_EFFECTS = 64  # on one avatar


class Effect:
    """One induction. It is "pending" while a player or a remote owner has yet to answer."""

    def __init__(self, inductions: "Inductions", row: int, request: InductionAsked, source: Any) -> None:
        self.status: Status = "pending"
        self.mood = request.mood
        self.source = source  # the avatar or item that it comes from, a script's name for itself, or None
        self.forced = False  # the space does not let it be shaken off
        self._inductions, self._row, self._request = inductions, row, request
        self._envelope: Envelope | None = None
        self._timer: Timer | None = None

    @property
    def done(self) -> bool:
        return self.status not in ("pending", "active")

    @property
    def level(self) -> float:
        return self._envelope.at(self._inductions.now) if self._envelope and not self.done else 0.0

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
        cast: Cast,
        moods: Moods,
        handle_of: Callable[[str], Any],
        set_variables: Callable[[int, dict[str, float]], None],
    ) -> None:
        self._cast, self._moods, self._handle_of, self._set_variables = cast, moods, handle_of, set_variables
        self._space = Space()
        self._subjects: dict[int, _Subject] = {}
        self._abroad: dict[str, Effect] = {}  # by ticket: what we have asked of remote avatars
        self._tickets = itertools.count(1)
        cast.on(InductionAsked, self._asked)
        cast.on(Induced, self._answered)
        cast.on(InductionEnded, self._answered)

    @property
    def now(self) -> float:
        return self._cast.now

    def adopt(self, row: int) -> None:
        self._subjects[row] = _Subject(Consent(lambda: self._review(row)))

    def forget(self, row: int) -> None:
        subject = self._subjects.pop(row, None)
        for effect in subject.effects if subject else [e for e in self._abroad.values() if e._row == row]:
            self._settle(effect, "ended")

    def consent(self, row: int) -> Consent:
        return self._subjects[row].consent

    def effects(self, row: int) -> list[Effect]:
        return list(self._subjects[row].effects) if row in self._subjects else []

    def rule(self, row: int, mood: str, source: Any = None) -> Rule:
        label = None if source is None else label_of(source)
        return self._subjects[row].consent.decide(mood, label, self._space.rule(mood))

    def may_catch(self, row: int, mood: str) -> bool:
        """Nobody is asked about a mood that drifts over from the people around them."""
        return self.rule(row, mood) in ("allow", "force")

    def enter(self, space: Space) -> None:
        """Come under another space's rules. What the last one forced ends."""
        self._space = space
        for row in self._subjects:
            for effect in self.effects(row):
                if effect.forced:
                    self.end(effect, "ended")
            self._review(row)

    def induce(self, row: int, request: InductionAsked) -> Effect:
        if row in self._subjects:
            request.ticket = str(next(self._tickets))
            return self._decide(row, request)
        request.ticket = secrets.token_hex(6)
        effect = self._abroad[request.ticket] = self._effect(row, request)
        # The owner's own refusal comes first, unless the request was lost on the way.
        effect._timer = self._cast.at(self.now + PATIENCE + 5, lambda: self._settle(effect, "refused"))
        self._cast.issue(row, request)
        return effect

    def shake_off(self, row: int) -> None:
        for effect in self.effects(row):
            if not effect.forced:
                self.end(effect, "shaken_off" if effect.status == "active" else "refused")

    def accept(self, effect: Effect) -> None:
        if effect.status == "pending" and effect._row in self._subjects:
            self._begin(effect)

    def end(self, effect: Effect, status: Status) -> None:
        if effect.done:
            return
        row, request = effect._row, effect._request
        self._settle(effect, status)
        if row not in self._subjects:
            self._cast.issue(row, InductionAsked(effect.mood, 0.0, ticket=request.ticket, cancel=True))
            return
        if effect in self._subjects[row].effects:
            self._subjects[row].effects.remove(effect)
            self._apply(row)
        self._cast.issue(row, InductionEnded(effect.mood, status, request.source, request.ticket))

    def _effect(self, row: int, request: InductionAsked) -> Effect:
        return Effect(self, row, request, request.source and (self._handle_of(request.source) or request.source))

    def _decide(self, row: int, request: InductionAsked) -> Effect:
        effects = self._subjects[row].effects
        effect = self._effect(row, request)
        rule = self.rule(row, request.mood, effect.source)
        alike = [e for e in effects if (e.mood, e._request.source) == (request.mood, request.source)]
        # Unnamed sources cannot be told apart, so theirs all stand, and combine by max.
        same = alike if request.source else []
        is_full = len(effects) >= MOST_EFFECTS and not same
        spare = min((e for e in alike if is_full and e.status == "active"), key=lambda e: e.remaining, default=None)
        if rule == "forbid" or request.mood not in self._cast.library.moods or (is_full and spare is None):
            self.end(effect, "refused")
            return effect
        if spare:  # a game that induces in every frame must not be refused
            self.end(spare, "ended")
        if same:
            effect = same[0]
            effects.remove(effect)
            if not effect._request.ticket.isdigit():  # a remote asker holds a handle for each ticket
                self._cast.issue(row, InductionEnded(effect.mood, "ended", request.source, effect._request.ticket))
            else:
                request.ticket = effect._request.ticket if request.ticket.isdigit() else request.ticket
            effect._request = request
        effects.append(effect)
        effect.forced = rule == "force"
        if rule != "ask" or effect.status == "active":
            self._begin(effect)
        elif not same:
            self._wait(effect, self.now + PATIENCE, "refused")
            self._cast.issue(row, ConsentAsked(request.mood, request.source))
        return effect

    def _begin(self, effect: Effect) -> None:
        asked = effect._request
        effect.status = "active"
        effect._envelope = Envelope(asked.mood, asked.level, self.now, asked.hold, asked.decay, asked.target)
        self._wait(effect, effect._envelope.end, "ended")
        self._cast.issue(
            effect._row, Induced(asked.mood, asked.level, asked.hold, asked.decay, asked.source, asked.ticket)
        )
        self._apply(effect._row)

    def _wait(self, effect: Effect, until: float, status: Status) -> None:
        if effect._timer:
            effect._timer.cancel()
        effect._timer = self._cast.at(until, lambda: self.end(effect, status))

    def _settle(self, effect: Effect, status: Status) -> None:
        effect.status = status
        self._abroad.pop(effect._request.ticket, None)
        if effect._timer:
            effect._timer.cancel()

    def _apply(self, row: int) -> None:
        """Everything is worked out afresh from the effects that stand, so overlapping ones leave nothing behind."""
        active = [effect for effect in self._subjects[row].effects if effect.status == "active"]
        self._moods.set_induced(row, [effect._envelope for effect in active if effect._envelope])
        self._set_variables(row, {name: value for e in active for name, value in e._request.variables.items()})

    def _review(self, row: int) -> None:
        if row in self._subjects and (caught := self._moods.caught(row)) and not self.may_catch(row, caught.mood):
            self._moods.catch(row, caught.mood, 0.0)
        for effect in self.effects(row):
            if self.rule(row, effect.mood, effect.source) == "forbid":
                self.end(effect, "shaken_off" if effect.status == "active" else "refused")

    def _asked(self, row: int, request: InductionAsked) -> None:
        if row not in self._subjects:
            return
        if not request.cancel:
            self._decide(row, request)
        for effect in self.effects(row) if request.cancel else ():
            if effect._request.ticket == request.ticket:
                effect.cancel()

    def _answered(self, row: int, event: Induced | InductionEnded) -> None:
        effect = self._abroad.get(event.ticket)
        if effect is None or effect._row != row:
            return
        if isinstance(event, InductionEnded):
            known: dict[str, Status] = {"refused": "refused", "cancelled": "cancelled", "shaken_off": "shaken_off"}
            self._settle(effect, known.get(event.status, "ended"))
            return
        effect.status = "active"
        effect._envelope = Envelope(event.mood, event.level, event.time, event.hold, event.decay)
        if effect._timer:
            effect._timer.cancel()
