"""Starts and ends an owned avatar's gestures and expressions, and decides which gives way to which."""

from dataclasses import dataclass, field

import msgspec

from altiverse.events import Expressed, GestureEnded, GesturePlayed
from altiverse.library.bake.baker import Timing
from altiverse.playing import AVATAR_GONE, Playing, Status
from altiverse.state.clock import Timer
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store

MOST_GESTURES = 16  # at once on one avatar; the oldest gives way
_FLASH = 0.2  # seconds: an expression held for no time at all is still seen
_VARIANT_FROM = 0.4  # a weaker mood only restyles the gesture itself
_NUMBERS = 128  # gestures are numbered round and round, to stay one byte on the wire


@dataclass(eq=False)
class ActiveGesture:
    event: GesturePlayed
    playing: Playing
    layer: str | None  # None for a compound, or an additive one: those replace nothing but themselves
    parent: "ActiveGesture | None"  # the compound that plays it
    timer: Timer | None = None
    spoken: bool = False  # talk has played it


@dataclass
class _Performer:
    gestures: list[ActiveGesture] = field(default_factory=list)
    expressions: dict[str, Playing] = field(default_factory=dict)
    count: int = 0


class GestureControl:
    def __init__(self, store: Store, states: MoodStates) -> None:
        self._store, self._states = store, states
        self._performers: dict[int, _Performer] = {}

    def adopt(self, row: int) -> None:
        self._performers[row] = _Performer()

    def forget(self, row: int) -> None:
        if performer := self._performers.pop(row, None):
            for active in performer.gestures:
                if active.timer:
                    active.timer.cancel()
                active.playing.end("stopped", AVATAR_GONE)
            for playing in list(performer.expressions.values()):
                playing.end("stopped", AVATAR_GONE)

    def under_way(self, row: int) -> list[ActiveGesture]:
        return list(self._performers[row].gestures) if row in self._performers else []

    def interrupt(self, row: int, reason: str) -> None:
        """End all of an avatar's gestures and expressions."""
        performer = self._performers[row]
        for playing in [*(active.playing for active in performer.gestures), *performer.expressions.values()]:
            playing.interrupt(reason)

    def play(
        self, row: int, event: GesturePlayed, parent: ActiveGesture | None = None, *, spoken: bool = False
    ) -> ActiveGesture | None:
        """Calls override moods: a mood's gesture is refused while a called one plays, and ended by a new one.

        A `spoken` one keeps its speed, to land on its word, and may join called ones on other layers.
        """
        performer, library = self._performers[row], self._store.library
        called = [active for active in performer.gestures if not active.event.spontaneous]
        if event.spontaneous and called and not spoken:
            return None
        speed = event.speed
        if definition := library.gestures.get(event.gesture):
            event.root_motion |= definition.root_motion
        timing = None if event.gesture in library.compounds else self._restyle(row, event)
        layer = None
        if timing and not (event.additive or timing.additive):
            layer = event.layer or timing.layer or "full_body"
        rivals = [
            other
            for other in performer.gestures
            if (other.layer == layer if layer else other.event.gesture == event.gesture)
        ]
        if spoken:
            event.speed = speed
            if any(other in called for other in rivals) or len(performer.gestures) >= MOST_GESTURES:
                return None
        for other in self.under_way(row):
            if other in rivals or (other.event.spontaneous and not event.spontaneous):
                self.end(row, other, "stopped", f'"{event.gesture}" took its place')
        if len(performer.gestures) >= MOST_GESTURES:
            self.end(row, performer.gestures[0], "stopped", f"at most {MOST_GESTURES} gestures play at once")
        event.take = self._number(performer)
        active = ActiveGesture(event, Playing(event.gesture, lambda: self.end(row, active, "stopped")), layer, parent)
        active.spoken = spoken
        active.playing._hold = lambda: self._hold(row, active)
        performer.gestures.append(active)
        if timing and not (event.loop or event.hold):
            active.timer = self._store.clock.at(
                self._store.clock.now + timing.duration / event.speed, lambda: self.end(row, active)
            )
        self._store.events.issue(row, event)
        return active

    def _restyle(self, row: int, event: GesturePlayed) -> Timing:
        """Choose the variant and the tempo, on which events depend. Bodies do the rest of the style."""
        library = self._store.library
        definition = library.gestures.get(event.gesture)
        if definition and definition.variants and event.style != 0 and not event.root_motion:
            level, mood = max((self._states.shown(row, mood), mood) for mood in definition.variants)
            if level >= _VARIANT_FROM and definition.variants[mood] != event.gesture:
                event.variant = definition.variants[mood]
                definition = library.gestures[event.variant]
        timing = library.baker.timing(event.variant or event.gesture)
        usual = definition is not None and definition.clip is None and not timing.is_blow
        if share := float(usual) if event.style is None else event.style:
            event.speed = min(max(round(event.speed * self._states.tempo(row) ** share, 2), 0.01), 100)
        return timing

    def _hold(self, row: int, active: ActiveGesture) -> bool:
        event, library = active.event, self._store.library
        if event.loop or event.hold:
            return True
        if not library.can_play(event.gesture):  # the packs have changed
            return False
        age = max(round(self._store.clock.now - event.time, 3), 0.001)
        if event.gesture not in library.compounds:
            timing = library.baker.timing(event.variant if event.variant in library.gestures else event.gesture)
            if age * event.speed > min(timing.sustain[1], timing.duration - timing.fade_out):
                return False
        if active.timer:
            active.timer.cancel()
        active.event, active.timer = msgspec.structs.replace(event, hold=True, age=age), None
        self._store.events.issue(row, active.event)
        return True

    def end(self, row: int, active: ActiveGesture, status: Status = "finished", reason: str = "") -> None:
        performer = self._performers.get(row)
        if performer is None or active not in performer.gestures:
            return
        performer.gestures.remove(active)
        if active.timer:
            active.timer.cancel()
        for child in self.under_way(row):
            if child.parent is active and (status != "finished" or child.timer is None):
                self.end(row, child, "stopped", f'"{active.event.gesture}", which played it, is over')
        self._store.events.issue(
            row, GestureEnded(active.event.gesture, active.event.take, interrupted=status != "finished")
        )
        active.playing.end(status, reason)

    def express(self, row: int, expression: str, weight: float, hold: float | None) -> Playing:
        shown = self._performers[row].expressions
        if earlier := shown.pop(expression, None):
            earlier.end("stopped", "the expression was called for again")

        def relax(status: Status = "stopped") -> None:
            if not playing.done:
                del shown[expression]
                self._store.events.issue(row, Expressed(expression, 0.0))
                playing.end(status)

        playing = Playing(expression, relax)
        self._store.events.issue(row, Expressed(expression, weight))
        if weight == 0:
            playing.end()
            return playing
        shown[expression] = playing
        if hold is not None:
            timer = self._store.clock.at(self._store.clock.now + max(hold, _FLASH), lambda: relax("finished"))
            playing.then(lambda _: timer.cancel())
        return playing

    @staticmethod
    def _number(performer: _Performer) -> int:
        in_use = {active.event.take for active in performer.gestures}
        while (number := performer.count % _NUMBERS) in in_use:
            performer.count += 1
        performer.count += 1
        return number
