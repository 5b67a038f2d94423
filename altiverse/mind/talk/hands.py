"""A speaker's hands. A gesture prepares, strikes on its word and holds; beats ride on the hold; then the hands rest."""

import math
from dataclasses import dataclass, field

from altiverse.events import GesturePlayed, Left, Reached, Target, quantise
from altiverse.library.schema.actions import as_list
from altiverse.library.schema.speech_rules import STROKE, SpeechRule
from altiverse.mind.behaviour.gestures import ActiveGesture, GestureControl
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.talk.accents import Accent
from altiverse.mind.talk.manner import Manner, Turn
from altiverse.state.clock import Timer
from altiverse.state.dispatcher import HandsChanged
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from altiverse.state.tables import NO_AIM
from skeleton.core.humanoid import BONE, SIDES

_UNMARKED = 0.5  # seconds that a gesture with no such marker starts before its word
_FASTEST = 1.6  # a stroke is hurried no more than this, and is late instead
_LEAST_HOLD, _BRISK = 0.35, 1.3  # seconds, and the speed up to which the next stroke is hurried to allow them
_LATEST = 0.2  # seconds after its word, past which nothing more is begun for it
_BEAT_GAP, _STROKE_GAP = 0.3, 0.42  # the least seconds from one stroke to a beat, and to the next gesture's stroke
_SHOWN = 0.6  # seconds for which a gesture that means something is not replaced by one that only keeps time
_HOLD, _LIVE_HOLD, _BRIDGE = 0.75, 1.4, 0.4  # seconds; hands do not set out for rest if they are wanted that soon
_BOUT, _BREAK = 6.0, 1.7  # seconds of gesturing, and of rest after it
_RUNNING = 2.4  # metres a second
_ASIDE = 55.0  # degrees to a "there" that is nowhere in particular
_BOTH = frozenset(SIDES)


@dataclass(eq=False)
class _Hands:
    """Times are the world's. It outlasts a line, so that the hands go on into the next one."""

    turn: Turn | None = None
    marked: float = -math.inf  # seconds into the turn: the last accent that has been dealt with
    held: ActiveGesture | None = None
    sides: frozenset[str] = _BOTH
    beat: str | None = None
    beats_left: int = 0
    struck: float = -math.inf
    quiet_until: float = -math.inf  # for mere stresses
    raised: float = 0.0
    last: str = ""
    used: dict[str, float] = field(default_factory=dict)  # by rule
    due: float = math.inf
    next: Timer | None = None
    rest: Timer | None = None


class SpeakingHands:
    def __init__(
        self, store: Store, motion: Motion, manner: Manner, gestures: GestureControl, placement: ItemPlacement
    ) -> None:
        self._store, self._motion, self._manner = store, motion, manner
        self._gestures, self._placement = gestures, placement
        self._hands: dict[int, _Hands] = {}
        self._reaching: set[tuple[int, str]] = set()
        self._arms: dict[tuple[str, str | None], frozenset[str]] = {}
        store.events.on(Reached, self._reached)
        store.events.on(HandsChanged, self._taken)
        store.events.on(Left, lambda row, _: self._reaching.difference_update((row, side) for side in SIDES))

    def begin(self, turn: Turn) -> None:
        """End the moods' gestures, but for those that came with the line, and plan the first stroke."""
        row, hands = turn.row, self._hands.setdefault(turn.row, _Hands())
        hands.turn, hands.marked = turn, -math.inf
        for active in self._gestures.under_way(row):
            is_older = active.event.time < turn.accents.began and not (active.spoken or active.parent)
            if active.event.spontaneous and is_older:
                self._gestures.end(row, active, "stopped", "the avatar began to speak")
        self.plan(row)

    def end(self, row: int) -> None:
        """What is held stays for its time."""
        if hands := self._hands.get(row):
            hands.turn, hands.due = None, math.inf
            if hands.next:
                hands.next.cancel()

    def forget(self, row: int) -> None:
        self.end(row)
        if (hands := self._hands.pop(row, None)) and hands.rest:
            hands.rest.cancel()

    def reload(self) -> None:
        self._arms.clear()
        for hands in self._hands.values():
            hands.beat = None

    def are_up(self, row: int) -> bool:
        return row in self._hands and self._hands[row].held is not None

    def is_reaching(self, row: int) -> bool:
        return any((row, side) in self._reaching for side in SIDES)

    def plan(self, row: int) -> None:
        """Set the timer for the next stroke, from what is known of the speech by now."""
        hands = self._hands.get(row)
        if hands is None or (turn := hands.turn) is None:
            return
        if hands.next:
            hands.next.cancel()
        hands.due, now, began = math.inf, self._store.clock.now, turn.accents.began
        start = max(hands.marked, now - began - _LATEST)
        found = turn.accents.best(start, 0.62, lambda accent: self._rule_for(hands, turn, accent))
        if found is None:
            return
        (accent, name), tempo = found, self._manner.tempo(row)
        rule, time = self._store.library.catalogue.speech_rules[name], began + accent.time
        gesture, earliest = self._gesture_for(hands, turn, accent, rule), max(now, hands.struck + 0.05)
        is_late = earliest + self._lead(gesture) / _FASTEST > time + 0.06
        beat = self._beat_for(hands, accent)
        if beat and (hands.beats_left > 0 or (is_late and (hands.beats_left > -3 or not turn.accents.is_live))):
            gesture, earliest, tempo = beat, now, max(tempo, 1.0)  # it belongs to one syllable, in any mood
        elif is_late and accent.kind == "stress" and next(turn.accents.after(accent.time), accent) is not accent:
            hands.marked = accent.time  # better to be on time for the next
            self.plan(row)
            return
        lead = self._lead(gesture)
        # A slow mood quickens its preparation rather than cut the last stroke's hold short.
        hands.due = max(time - lead / tempo, min(hands.struck + _LEAST_HOLD, time - lead / _BRISK), earliest)
        hands.next = self._store.clock.at(hands.due, lambda: self._strike(hands, turn, accent, name, gesture))

    def _beat_for(self, hands: _Hands, accent: Accent) -> str | None:
        return hands.beat if accent.kind == "stress" and hands.held and not hands.held.playing.done else None

    def _rule_for(self, hands: _Hands, turn: Turn, accent: Accent) -> str | None:
        rules, time = self._store.library.catalogue.speech_rules, turn.accents.began + accent.time
        if time < hands.struck + (_BEAT_GAP if self._beat_for(hands, accent) else _STROKE_GAP):
            return None
        if accent.kind == "stress" and time < hands.quiet_until:
            return None

        def is_ready(name: str) -> bool:
            return bool(rules[name].gesture) and time >= hands.used.get(name, -math.inf) + rules[name].cooldown

        return self._manner.rule(turn, accent.rules, accent.time, is_ready)

    def _gesture_for(self, hands: _Hands, turn: Turn, accent: Accent, rule: SpeechRule) -> str:
        names = as_list(rule.gesture)
        if accent.kind == "list":
            return names[min(accent.place, len(names) - 1)]
        names = [name for name in names if name != hands.last] or names
        return names[int(self._draw(turn, accent, "gesture") * len(names))]

    def _draw(self, turn: Turn, accent: Accent, purpose: str) -> float:
        return self._manner.draw(turn.row, purpose, accent.time, turn.key)

    def _lead(self, gesture: str) -> float:
        timing = self._store.library.baker.timing(gesture)
        return max(timing.markers.get(STROKE, min(_UNMARKED, 0.4 * timing.duration)), 0.01)

    def _strike(self, hands: _Hands, turn: Turn, accent: Accent, name: str, gesture: str) -> None:
        row, now, rule = turn.row, self._store.clock.now, self._store.library.catalogue.speech_rules[name]
        hands.marked, amount, tempo = accent.time, self._manner.cue(row, "gesturing"), self._manner.tempo(row)
        lead, left = self._lead(gesture), turn.accents.began + accent.time - now
        speed = round(min(lead / max(left, 0.01), max(_FASTEST, tempo)), 2)
        event = GesturePlayed(gesture, speed=max(speed, 0.1), spontaneous=True)
        free, played = self._free_sides(row) if amount else frozenset(), None
        if gesture == hands.beat:
            if self._beat_for(hands, accent) and hands.sides <= free:
                size = math.sqrt(self._manner.size(row) * amount)
                event.weight, event.additive = quantise(min((0.3 + 0.6 * accent.strength) * size, 1.0)), True
                event.layer = "arms" if hands.sides == _BOTH else f"{next(iter(hands.sides))}_arm"
                played = self._gestures.play(row, event, spoken=True)
                hands.beats_left -= 1
        elif accent.kind == "stress" and hands.held and now > hands.raised + _BOUT * amount:
            hands.quiet_until = now + left + _BREAK
        elif free and self._draw(turn, accent, "at all") < (amount if accent.kind == "stress" else 2 * amount):
            played = self._raise(hands, turn, accent, rule, event, free)
            hands.used[name] = now + left
        if played:
            hands.struck = now + lead / event.speed
            if not hands.beat:
                hands.quiet_until = hands.struck + _SHOWN
            hold = (_LIVE_HOLD if turn.accents.is_live else _HOLD) / math.sqrt(tempo)
            self._rest_at(row, hands, hands.struck + hold * (1.7 if accent.kind == "question" else 1.0))
        self.plan(row)

    def _raise(
        self, hands: _Hands, turn: Turn, accent: Accent, rule: SpeechRule, event: GesturePlayed, free: frozenset[str]
    ) -> ActiveGesture | None:
        row, library, before = turn.row, self._store.library, hands.held
        sides = self._sides_of(event.gesture, None)
        # Most people lead with one hand, and a hand that is up goes on.
        side = "left" if self._manner.draw(row, "handedness") < 0.12 else "right"
        if before and len(hands.sides) == 1 and (accent.kind != "stress" or self._draw(turn, accent, "keep") < 0.6):
            (side,) = hands.sides
        elif self._draw(turn, accent, "side") < 0.25:
            (side,) = _BOTH - {side}
        if rule.toward:
            event.target, side = (turn.addressee, side) if rule.toward == "listener" else self._there(turn, side)
        side = side if side in free else next(iter(free))
        event.mirror = side == "left" if len(sides) != 1 else side not in sides
        if len(sides) == 2 and free != _BOTH:
            event.layer = f"{side}_arm"
        definition = library.gestures[event.gesture]
        event.hold = bool(definition.sustain) and STROKE in definition.markers
        if (played := self._gestures.play(row, event, spoken=True)) is None:
            return None
        if before is None:
            hands.raised = self._store.clock.now
        elif before.event.hold:
            self._gestures.end(row, before)
        hands.held, hands.last, hands.beat = played, event.gesture, rule.beat if sides else None
        hands.sides = free if len(sides) == 2 else frozenset([side])
        hands.beats_left = 1 + int(3 * self._draw(turn, accent, "beats")) * (accent.kind == "stress")
        return played

    def _there(self, turn: Turn, side: str) -> tuple[Target, str]:
        """The place, and the hand that is nearer to it."""
        self._placement.catch_up()
        places, aim = self._store.places.arrays, self._store.aim(turn.there)
        (x, y, z), heading = places.position[turn.row].tolist(), math.radians(places.heading[turn.row])
        if turn.there is None or aim[3] == NO_AIM:
            turned = heading + math.radians(_ASIDE if side == "right" else -_ASIDE)
            return (round(x + 8 * math.sin(turned), 2), round(y + 1.4, 2), round(z + 8 * math.cos(turned), 2)), side
        point = places.position[int(aim[3])] if aim[3] >= 0 else aim
        return turn.there, "right" if math.sin(math.atan2(point[0] - x, point[2] - z) - heading) >= 0 else "left"

    def _rest_at(self, row: int, hands: _Hands, time: float) -> None:
        def rest() -> None:
            if self._store.clock.now < hands.due < time + _BRIDGE:
                self._rest_at(row, hands, hands.due + 0.01)
            else:
                self._lower(row, hands)
                self.plan(row)

        if hands.rest:
            hands.rest.cancel()
        hands.rest = self._store.clock.at(time, rest)

    def _lower(self, row: int, hands: _Hands) -> None:
        held, hands.held = hands.held, None
        if held and held.event.hold:
            self._gestures.end(row, held)

    def _free_sides(self, row: int) -> frozenset[str]:
        """A hand that carries or reaches is busy. Both are, while another gesture has either."""
        self._placement.catch_up()
        if self._motion.stance(row) in ("lie", "climb"):
            return frozenset()
        if math.hypot(*self._store.places.arrays.velocity[row, ::2].tolist()) > _RUNNING:
            return frozenset()
        for active in self._gestures.under_way(row):
            if not active.spoken and self._sides_of(active.event.gesture, active.event.layer):
                return frozenset()
        empty = (side for side in SIDES if self._placement.free_hand(row, None, side) == side)
        return frozenset(side for side in empty if (row, side) not in self._reaching)

    def _sides_of(self, gesture: str, layer: str | None) -> frozenset[str]:
        """The arms that a gesture moves, before any mirroring by its event."""
        if (gesture, layer) not in self._arms:
            library, sides = self._store.library, set(SIDES)
            if (definition := library.gestures.get(gesture)) is not None:
                if definition.clip is None and not any(key.pose for key in definition.keys):
                    parts = (*definition.keys, *definition.oscillate)
                    sides = {side for side in SIDES if any(part.hands or getattr(part, side) for part in parts)}
                if definition.mirror and len(sides) == 1:
                    sides = set(_BOTH - sides)
                layer_name = layer or definition.layer
            else:
                layer_name = layer or ""
            if mask := library.layers.get(layer_name):
                arms = {side for side in SIDES if mask.mask()[BONE[f"{side}LowerArm"]]}
                sides = arms if len(arms) < 2 and sides else sides
            self._arms[gesture, layer] = frozenset(sides)
        return self._arms[gesture, layer]

    def _reached(self, row: int, event: Reached) -> None:
        if event.target is None:
            self._reaching.discard((row, event.hand))
        elif (row, event.hand) not in self._reaching:
            self._reaching.add((row, event.hand))
            self._taken(row, HandsChanged(event.hand, True))

    def _taken(self, row: int, change: HandsChanged) -> None:
        hands = self._hands.get(row)
        if change.holding and hands and hands.held and change.hand in {"both", *hands.sides}:
            hands.due = math.inf
            self._rest_at(row, hands, self._store.clock.now)
