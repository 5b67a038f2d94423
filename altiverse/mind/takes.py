"""Starts and ends an owned avatar's gestures and expressions, and decides which gives way to which."""

from dataclasses import dataclass, field

import msgspec

from altiverse.body.cast import Cast, Timer
from altiverse.events import Expressed, GestureEnded, GesturePlayed
from altiverse.playing import Playing, Status

MOST_TAKES = 16  # at once on one avatar; the oldest gives way
_FLASH = 0.2  # seconds: an expression held for no time at all is still seen
_NUMBERS = 128  # takes are numbered round and round, to stay one byte on the wire


@dataclass(eq=False)
class Take:
    event: GesturePlayed
    playing: Playing
    layer: str | None  # None for a compound, or an additive one: those replace nothing but themselves
    parent: "Take | None"  # the compound that plays it
    timer: Timer | None = None


@dataclass
class _Performer:
    takes: list[Take] = field(default_factory=list)
    expressions: dict[str, Playing] = field(default_factory=dict)
    count: int = 0


class Takes:
    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._performers: dict[int, _Performer] = {}

    def adopt(self, row: int) -> None:
        self._performers[row] = _Performer()

    def forget(self, row: int) -> None:
        if performer := self._performers.pop(row, None):
            for take in performer.takes:
                if take.timer:
                    take.timer.cancel()
                take.playing.end("stopped")
            for playing in list(performer.expressions.values()):
                playing.end("stopped")

    def under_way(self, row: int) -> list[Take]:
        return list(self._performers[row].takes) if row in self._performers else []

    def play(self, row: int, event: GesturePlayed, parent: Take | None = None) -> Take | None:
        """Calls override moods: a mood's gesture is refused while a called one plays, and ended by a new one."""
        performer, library = self._performers[row], self._cast.library
        if event.spontaneous and any(not take.event.spontaneous for take in performer.takes):
            return None
        timing = None if event.gesture in library.compounds else library.repertoire.timing(event.gesture)
        if definition := library.gestures.get(event.gesture):
            event.root_motion |= definition.root_motion
        layer = None
        if timing and not (event.additive or timing.additive):
            layer = event.layer or timing.layer or "full_body"
        for other in self.under_way(row):
            same = other.layer == layer if layer else other.event.gesture == event.gesture
            if same or (other.event.spontaneous and not event.spontaneous):
                self.end(row, other, "stopped")
        if len(performer.takes) >= MOST_TAKES:
            self.end(row, performer.takes[0], "stopped")
        event.take = self._number(performer)
        take = Take(event, Playing(event.gesture, lambda: self.end(row, take, "stopped")), layer, parent)
        take.playing._hold = lambda: self._hold(row, take)
        performer.takes.append(take)
        if timing and not (event.loop or event.hold):
            take.timer = self._cast.at(self._cast.now + timing.duration / event.speed, lambda: self.end(row, take))
        self._cast.issue(row, event)
        return take

    def _hold(self, row: int, take: Take) -> bool:
        event, library = take.event, self._cast.library
        if event.loop or event.hold:
            return True
        if not library.can_play(event.gesture):  # the packs have changed
            return False
        age = max(round(self._cast.now - event.time, 3), 0.001)
        if event.gesture not in library.compounds:
            timing = library.repertoire.timing(event.gesture)
            if age * event.speed > min(timing.sustain[1], timing.duration - timing.fade_out):
                return False
        if take.timer:
            take.timer.cancel()
        take.event, take.timer = msgspec.structs.replace(event, hold=True, age=age), None
        self._cast.issue(row, take.event)
        return True

    def end(self, row: int, take: Take, status: Status = "finished", reason: str = "") -> None:
        performer = self._performers.get(row)
        if performer is None or take not in performer.takes:
            return
        performer.takes.remove(take)
        if take.timer:
            take.timer.cancel()
        for child in self.under_way(row):
            if child.parent is take and (status != "finished" or child.timer is None):
                self.end(row, child, "stopped")
        self._cast.issue(row, GestureEnded(take.event.gesture, take.event.take, interrupted=status != "finished"))
        take.playing.end(status, reason)

    def express(self, row: int, expression: str, weight: float, hold: float | None) -> Playing:
        shown = self._performers[row].expressions
        if earlier := shown.pop(expression, None):
            earlier.end("stopped")

        def relax(status: Status = "stopped") -> None:
            if not playing.done:
                del shown[expression]
                self._cast.issue(row, Expressed(expression, 0.0))
                playing.end(status)

        playing = Playing(expression, relax)
        self._cast.issue(row, Expressed(expression, weight))
        if weight == 0:
            playing.end()
            return playing
        shown[expression] = playing
        if hold is not None:
            timer = self._cast.at(self._cast.now + max(hold, _FLASH), lambda: relax("finished"))
            playing.then(lambda _: timer.cancel())
        return playing

    @staticmethod
    def _number(performer: _Performer) -> int:
        in_use = {take.event.take for take in performer.takes}
        while (number := performer.count % _NUMBERS) in in_use:
            performer.count += 1
        performer.count += 1
        return number
