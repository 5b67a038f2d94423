"""What a blow does to an avatar that we own: how far it staggers, which way it falls, and its getting up."""

import math
from collections.abc import Callable
from typing import Any

from altiverse.errors import AltiverseError
from altiverse.events import GesturePlayed, Left, Point, StanceChanged, Struck
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.behaviour.tasks import Tasks
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.navigation.mover import Mover
from altiverse.playing import Playing
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from skeleton.core.maths import smoothstep
from skeleton.gait.stances import FALL_SECONDS
from skeleton.gait.trajectory import EAST, HEADING, NORTH, STATURE, read, shortest

STAGGERS = 0.2  # the force above which it must take steps
_FELL = "the avatar fell"
_FLINCH = 0.5  # seconds
_LOW = 0.55  # of its stature: one who is this near the floor goes back down where it is
_LAID_OUT = 1.55  # leg lengths from a fallen body's position to the top of its head


class Blows:
    def __init__(
        self, store: Store, motion: Motion, mover: Mover, gestures: GestureControl, tasks: Tasks, inductions: Inductions
    ) -> None:
        self._store, self._motion, self._mover = store, motion, mover
        self._gestures, self._tasks, self._inductions = gestures, tasks, inductions
        self._sides: dict[int, str] = {}  # what each last fell on
        self._winded: dict[int, Playing] = {}
        self._up_at: dict[int, float] = {}
        store.events.on(StanceChanged, self._change_stance)
        store.events.on(Left, self._leave)

    def hit(self, row: int, event: Struck, source: Any) -> Playing:
        sender = self._inductions.senders.stranger(event.source)
        if source is not None and self._inductions.rule(row, "hit", source, sender, sender is not None) == "forbid":
            refused = Playing("hit")
            refused.end("failed", "it does not consent to be hit")
            return refused
        if event.force == 0:
            return self._until("hit", row, lambda: True)
        self._store.events.issue(row, event)
        if event.force >= 1:
            return self.fall(row, event.direction, "hit", 0.75)
        if row not in self._winded:
            self._gestures.play(row, GesturePlayed("wince", weight=round(min(0.4 + event.force, 1.0), 2), style=0))
        now, (x, _, z), seconds = self._store.clock.now, event.direction, _FLINCH
        afoot = self._motion.stance(row) in ("stand", "crouch") and now >= self._motion.settled_at(row) - 0.25
        if afoot and event.force > STAGGERS and math.hypot(x, z) > 0.2:
            strength = (event.force - STAGGERS) / (1 - STAGGERS)
            distance, seconds = self._leg(row) * (0.15 + 1.6 * strength), 0.55 + 0.65 * strength
            self._shove(row, x * distance, z * distance, 0.0, seconds)
        return self._until("hit", row, lambda: self._store.clock.now >= now + seconds - 1e-6, now + seconds)

    def fall(self, row: int, direction: Point, name: str = "fall", legs: float = 0.35) -> Playing:
        """`legs` is how far it is thrown. The body turns as it goes, so as to land on its back or its front."""
        motion, now, track = self._motion, self._store.clock.now, self._motion.track(row)
        if motion.stance(row) != "lie":
            self._tasks.interrupt(row, _FELL)
            for active in self._gestures.under_way(row):
                self._gestures.end(row, active, "stopped", _FELL)
            heading, (x, _, z) = read(track[HEADING], now)[0], direction
            bearing = math.degrees(math.atan2(x, z)) if math.hypot(x, z) > 0.01 else heading + 180
            side = "front" if abs(shortest(bearing - heading, 360.0)) < 75 else "back"
            low = read(track[STATURE], now)[0] < _LOW
            side = self._sides[row] = self._sides.get(row, "back") if low else side
            self._mover.stop(row, _FELL)
            if motion.stance(row) == "climb":
                self._mover.set_stance(row, "stand")
            if not low:
                x, z, length = math.sin(math.radians(bearing)), math.cos(math.radians(bearing)), self._leg(row)
                wanted = length * (legs + 0.25 * (side == "front") + _LAID_OUT)
                distance = self._mover.room(row, x, z, wanted) - length * _LAID_OUT  # by a wall, its feet shoot out
                turn = shortest(bearing + 180 * (side == "back") - heading, 360.0)
                self._shove(row, x * distance, z * distance, turn, FALL_SECONDS)
            self._store.events.issue(row, StanceChanged("lie", fallen=side))
            self._mover.wait(row, motion.settled_at(row) + 0.05)
            # While this is held, its moods begin no gestures of their own.
            if winded := self._gestures.play(row, GesturePlayed("wince", hold=True, style=0)):
                self._winded[row] = winded.playing
        self._mover.set_stance(row, "lie")  # one who was about to get up stays down
        return self._until(name, row, lambda: self._has_settled(row, "lie"))

    def get_up(self, row: int) -> Playing:
        self._mover.set_stance(row, "stand")
        return self._until("get_up", row, lambda: self._has_settled(row, "stand"))

    def is_getting_up(self, row: int) -> bool:
        return self._store.clock.now < self._up_at.get(row, 0.0)

    def _has_settled(self, row: int, stance: str) -> bool | None:
        if self._motion.stance(row) != stance and not (stance == "stand" and self._mover.is_to_rise(row)):
            return None
        return self._motion.stance(row) == stance and self._store.clock.now >= self._motion.settled_at(row) - 1e-6

    def _until(self, name: str, row: int, over: Callable[[], bool | None], due: float | None = None) -> Playing:
        """`over` gives None once it never will be. It is asked when `due`, or else whenever a stance is reached."""
        playing, id, clock = Playing(name), self._store.ids[row], self._store.clock

        def check() -> None:
            if self._store.ids.get(row) != id or (done := over()) is None:
                playing.end("stopped")
            elif done:
                playing.end()
            else:
                clock.at(max(due or self._motion.settled_at(row), clock.now + 0.01), check)

        check()
        return playing

    def _leg(self, row: int) -> float:
        places = self._store.places.arrays
        return float(self._motion.proportions().body["leg"][places.model[row]] * places.scale[row])

    def _shove(self, row: int, x: float, z: float, turn: float, seconds: float) -> None:
        """It sets off at once and slows evenly. What speed it had carries it on a little."""
        track, now = self._motion.track(row), self._store.clock.now
        (_, vx), (_, vz), (heading, _) = (read(track[axis], now) for axis in (EAST, NORTH, HEADING))
        braking = min(0.4, seconds)

        def path(age: float) -> Point:
            share, coasted = 1 - (1 - min(age / seconds, 1.0)) ** 2, 1 - (1 - min(age / braking, 1.0)) ** 2
            coasted *= braking / 2
            return x * share + vx * coasted, z * share + vz * coasted, heading + turn * smoothstep(0, braking, age)

        self._mover.shove(row, path, seconds)

    def _change_stance(self, row: int, event: StanceChanged) -> None:
        if winded := self._winded.pop(row, None):
            winded.stop()
            self._up_at[row] = self._motion.settled_at(row)

    def _leave(self, row: int, event: Left) -> None:
        self._sides.pop(row, None)
        self._winded.pop(row, None)
        self._up_at.pop(row, None)


def direction_of(vector: Point) -> Point:
    """Of length 1, and rounded as it will be sent."""
    if not (length := math.hypot(*vector)):
        raise AltiverseError("a direction must point somewhere, and (0, 0, 0) does not")
    x, y, z = (round(part / length, 3) for part in vector)
    return x, y, z
