"""Each owned avatar's moods over time, reported as few events."""

from dataclasses import dataclass, field, replace

from altiverse.events import MoodChanged, Target, quantise
from altiverse.library.schema.actions import as_weights
from altiverse.mind.behaviour.changes import INTERVAL, STEP
from altiverse.mind.mood.levels import Envelope, combine
from altiverse.state.clock import Timer
from altiverse.state.store import Store

_PUSH = 2.0  # a temperament's mood at half strength leaves nothing of the usual one


@dataclass
class _Feelings:
    chosen: dict[str, Envelope] = field(default_factory=dict)
    induced: list[Envelope] = field(default_factory=list)
    caught: list[Envelope] = field(default_factory=list)
    tempered: list[Envelope] = field(default_factory=list)  # its temperament's
    reported: dict[str, tuple[float, Target]] = field(default_factory=dict)
    timer: Timer | None = None

    @property
    def envelopes(self) -> list[Envelope]:
        return [*self.chosen.values(), *self.induced, *self.caught, *self.tempered]


class Moods:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._feelings: dict[int, _Feelings] = {}

    def adopt(self, row: int, felt: dict[str, tuple[float, Target]], temperament: str | None) -> None:
        """Take charge of an avatar who now feels `felt`. What its temperament may have done is left to that."""
        chosen = {
            mood: Envelope(mood, level, self._store.clock.now, target=target, usual=temperament is not None)
            for mood, (level, target) in felt.items()
        }
        program = self._store.library.catalogue.temperaments.get(temperament or "")
        named = [mood for do in program.does if do and do.mood for mood in as_weights(do.mood)] if program else []
        tempered = [chosen.pop(mood) for mood in named if mood in chosen]
        self._feelings[row] = _Feelings(chosen, tempered=tempered, reported=dict(felt))

    def forget(self, row: int) -> None:
        if (feelings := self._feelings.pop(row, None)) and feelings.timer:
            feelings.timer.cancel()

    def levels(self, row: int) -> dict[str, float]:
        return {mood: level for mood, (level, _) in self._felt(self._feelings[row]).items()}

    def chosen(self, row: int) -> dict[str, Envelope]:
        return self._feelings[row].chosen

    def choose(self, row: int, envelope: Envelope | None, mix: bool) -> None:
        feelings = self._feelings[row]
        if not mix:
            feelings.chosen.clear()
        if envelope is not None:
            feelings.chosen[envelope.mood] = envelope
        feelings.caught = []
        self.report(row)

    def set_induced(self, row: int, envelopes: list[Envelope]) -> None:
        self._feelings[row].induced = envelopes
        self.report(row)

    def catch(self, row: int, levels: dict[str, float]) -> None:
        """Moods picked up from others, which are felt while none is chosen."""
        feelings = self._feelings[row]
        if levels or feelings.caught:
            feelings.caught = [Envelope(mood, level, self._store.clock.now) for mood, level in levels.items()]
            self.report(row)

    def is_free(self, row: int) -> bool:
        """Whether no mood has been chosen for it, but as its usual one."""
        return all(envelope.usual for envelope in self._feelings[row].chosen.values())

    def temper(self, row: int, envelopes: list[Envelope]) -> None:
        """Its temperament's moods, which are felt while it is free."""
        feelings = self._feelings[row]
        if envelopes or feelings.tempered:
            feelings.tempered = envelopes
            self.report(row)

    def turn(self, row: int, mood: str, target: Target) -> None:
        """Give a mood another target, however it came to be felt."""
        for envelope in self._feelings[row].envelopes:
            if envelope.mood == mood:
                envelope.target = target
        self.report(row)

    def retarget(self, row: int, mood: str, target: Target) -> None:
        feelings = self._feelings.get(row)
        if feelings and mood in feelings.chosen:
            feelings.chosen[mood].target = target
            self.report(row)

    def lose_target(self, row: int, id: str) -> None:
        for envelope in self._feelings[row].envelopes:
            if envelope.target == id:
                envelope.target = None
        self.report(row)

    def report(self, row: int, drifting: bool = False) -> None:
        """Issue what has changed, and look again when something next will."""
        feelings, now = self._feelings[row], self._store.clock.now
        known = self._store.library.moods
        feelings.chosen = {mood: e for mood, e in feelings.chosen.items() if now < e.end and e.level and mood in known}
        envelopes = [envelope for envelope in (*feelings.chosen.values(), *feelings.induced) if now < envelope.end]
        least = STEP if drifting and any(envelope.release <= now for envelope in envelopes) else 1e-9
        felt = self._felt(feelings)
        for mood in feelings.reported | felt:
            exact, target = felt.get(mood, (0.0, None))
            level = quantise(exact)
            before, target_before = feelings.reported.get(mood, (0.0, None))
            if abs(level - before) >= least or (before and (not level or target != target_before)):
                feelings.reported[mood] = level, target
                self._store.events.issue(row, MoodChanged(mood, level, target))
        feelings.reported = {mood: entry for mood, entry in feelings.reported.items() if entry[0]}
        if feelings.timer:
            feelings.timer.cancel()
        if due := [min(max(e.release, now) + INTERVAL, e.end) for e in envelopes if e.hold is not None]:
            feelings.timer = self._store.clock.at(min(due), lambda: self.report(row, drifting=True))

    def _felt(self, feelings: _Feelings) -> dict[str, tuple[float, Target]]:
        chosen = list(feelings.chosen.values()) or feelings.caught
        if feelings.tempered and all(envelope.usual for envelope in feelings.chosen.values()):
            tempered = feelings.tempered
            rivals = {e.mood: max((t.level for t in tempered if t.mood != e.mood), default=0.0) for e in chosen}
            chosen = [*tempered, *(replace(e, level=e.level * max(1 - _PUSH * rivals[e.mood], 0.0)) for e in chosen)]
        felt = combine(chosen, feelings.induced, self._store.clock.now)
        return {mood: entry for mood, entry in felt.items() if mood in self._store.library.moods}
