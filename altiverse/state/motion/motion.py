"""Where avatars are, their stances, and when their feet fall: on the owner's machine and on every other.

An owner's mind steers these tracks, and a replica's follow its events. Bodies only read them.
"""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.events import (
    Footstep,
    GestureEnded,
    GesturePlayed,
    Joined,
    Jumped,
    Left,
    Moved,
    Paced,
    Point,
    StanceChanged,
)
from altiverse.state.clock import Timer
from altiverse.state.dispatcher import ModelChanged
from altiverse.state.motion.course import Course, list_falls, place_all, time_all_steps
from altiverse.state.motion.phase_sync import Pacing
from altiverse.state.motion.platforms import Platforms
from altiverse.state.motion.root_motion import Path, path_of
from altiverse.state.store import Store
from skeleton.core.humanoid import SIDES, Doubles, Ints
from skeleton.gait.habits import habits_of
from skeleton.gait.proportions import Proportions
from skeleton.gait.stance_shape import FIELDS, KEYS, blend_keys
from skeleton.gait.stances import STANCES, Fitter
from skeleton.gait.step_timing import BEAT, JUMP_GRAVITY, NEVER, WIND_UP, phase_at
from skeleton.gait.trajectory import EAST, HEADING, NORTH, STATURE, UP, Records, join, launch, read, swivel

CATCH_UP = 0.22  # seconds in which a replica closes the gap to a newly reported course
FASTEST_JUMP = 30.0
_CROUCHING_STRIDE = 0.75
_NOBODY = np.zeros(0, np.int32)


class StanceChange(NamedTuple):
    name: str
    height: float  # of the seat
    keys: Doubles  # (KEYS, FIELDS) the shapes that the body passes through
    times: Doubles  # (KEYS, 2) as `blend_keys` takes them; the first pair's second is when the change ends
    fallen: str | None  # what it has fallen on


class Motion:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.course = store.table(Course.blank)
        self._pacing = Pacing(store, self.course)
        self.platforms = Platforms(store, self.course, self._carried)
        self._builds = Proportions.measure([])
        self.stances: dict[int, StanceChange] = {}  # the latest of each row
        self._unposed: set[int] = set()
        self._beats, self._falls = np.zeros(0, np.int32), np.zeros((0, 5))
        self._beat: Timer | None = None
        self._placed_at = -1.0
        self._riding: dict[int, tuple[GesturePlayed, Path | None]] = {}  # the gesture whose root motion carries a row
        store.events.on(GesturePlayed, self._play)
        store.events.on(GestureEnded, self._end)
        store.events.on(Joined, self._join)
        store.events.on(ModelChanged, lambda row, _: self._unposed.add(row))
        store.events.on(Left, self._leave)
        store.events.on(Moved, self._move)
        store.events.on(Paced, lambda row, _: self._fall_in(row))
        store.events.on(Jumped, self._jump)
        store.events.on(StanceChanged, self._change_stance)

    def stance(self, row: int) -> str:
        return self.stances[row].name if row in self.stances else "stand"

    def seat_height(self, row: int) -> float:
        return self.stances[row].height if row in self.stances else 0.0

    def fallen(self, row: int) -> str | None:
        return self.stances[row].fallen if row in self.stances else None

    def settled_at(self, row: int) -> float:
        """When the latest change of stance is, or was, complete."""
        return float(self.stances[row].times[0, 1]) if row in self.stances else 0.0

    def seat_depth(self, row: int, height: float) -> float:
        """How far behind its position an avatar's hips come down on a seat this high. Its feet stay where they are."""
        size = float(self._store.places.arrays.scale[row])
        return self._fitter(row).seat_depth(height / size) * size

    def standing_place(self, row: int) -> Point:
        """Its position without the arc of a jump, in millimetres."""
        x, y, z = (round(float(read(glide, self._store.clock.now)[0]), 3) for glide in self.track(row)[:3])
        return x, y, z

    def track(self, row: int) -> Records:
        """A row's glides, whose fields read as attributes in Python too. Whoever changes them calls `wake`."""
        return self.course.arrays.tracks[row].view(np.recarray)  # type: ignore[no-any-return]

    def put(self, row: int, point: Point, heading: float) -> None:
        """Stand the body at a place at once, with its feet under it."""
        places, course = self._store.places.arrays, self.course.arrays
        for glide, value in enumerate((*point, heading)):
            course.tracks[row, glide] = (self._store.clock.now, 0.0, value, 0.0, 0.0, 0.0)
        places.position[row], places.velocity[row], places.heading[row] = point, 0.0, heading
        rhythm = course.rhythms[row]
        rhythm["rest_x"], rhythm["rest_z"], rhythm["rest_yaw"] = -point[0], point[2], -math.radians(heading)
        rhythm["stepping"] = rhythm["flying"] = False
        rhythm["phase"] = rhythm["last_phase"] = 0.0
        rhythm["take_off"] = rhythm["touch_down"] = self._store.clock.now - 10.0
        self._unposed.add(row)

    def set_birth(self, row: int, time: float) -> None:
        self.course.arrays.rhythms["born"][row] = time

    def land_in(self, row: int, seconds: float) -> None:
        """Stretch or shorten what is left of a carried jump, from the pose that it has reached."""
        rhythm, now = self.course.arrays.rhythms.view(np.recarray)[row], self._store.clock.now
        if rhythm.carried and rhythm.take_off < now < rhythm.touch_down:
            done = min((now - rhythm.take_off) / (rhythm.touch_down - rhythm.take_off), 0.9)
            rhythm.take_off, rhythm.touch_down = now - seconds * done / (1 - done), now + seconds
            if rhythm.flying:
                rhythm.phase, rhythm.time = phase_at(rhythm, now), now
                rhythm.rate = (rhythm.next_fall - rhythm.phase) / seconds

    def wake(self) -> None:
        """Keep the beat, on which footfalls are decided, until all stand still again."""
        if self._beat is None:
            self._beat = self._store.clock.at(
                (math.floor(self._store.clock.now / BEAT + 1e-3) + 1) * BEAT, self._keep_time
            )

    def place(self, now: float) -> None:
        """Bring `Places` up to a time within a step."""
        if now != self._placed_at:
            self._place(now, 0.0)

    def move(self, now: float, dt: float) -> None:
        """Bring `Places` up to the end of a step."""
        self.platforms.end_step(dt)
        self._place(now, dt)

    def take_unposed(self, rows: Ints) -> Ints:
        """Those of these rows that have been put somewhere since they were last posed, and are now to be."""
        if not self._unposed:
            return _NOBODY
        found = rows[np.isin(rows, list(self._unposed))]
        self._unposed.difference_update(found.tolist())
        return found

    def proportions(self) -> Proportions:
        if len(self._builds.body) < len(self._store.models):
            added = Proportions.measure([model.rig for model in self._store.models[len(self._builds.body) :]])
            self._builds = Proportions(
                *(np.concatenate(pair, dtype=pair[0].dtype) for pair in zip(self._builds, added, strict=True))
            )
        return self._builds

    def _fitter(self, row: int) -> Fitter:
        builds, model = self.proportions(), self._store.places.arrays.model[row]
        return Fitter(builds.body[model], builds.limbs[model])

    def _place(self, now: float, dt: float) -> None:
        store, self._placed_at = self._store, now
        place_all(
            store.avatar_rows, self.course.arrays, store.places.arrays, self.proportions().body, float(now), float(dt)
        )

    def _carried(self) -> None:
        self._place(self._store.clock.now, 0.0)
        self.wake()

    def _keep_time(self) -> None:
        store, places, self._beat = self._store, self._store.places.arrays, None
        if len(self._falls) < 2 * store.capacity:
            self._beats, self._falls = np.zeros(store.capacity, np.int32), np.zeros((2 * store.capacity, 5))
        course, dials, body = self.course.arrays, store.intent.arrays.gait, self.proportions().body
        rows, now = store.avatar_rows, float(store.clock.now)
        self._pacing.before_beat()
        time_all_steps(rows, course, places, dials, body, now, self._beats)
        count, awake = list_falls(rows, course, self._beats, now, self._falls)
        self._pacing.after_beat()
        if awake:
            self.wake()
        for number, side, speed, phase, rate in self._falls[:count].tolist() if count else ():
            if (row := int(number)) in store.ids and row not in self._riding:  # a handler may have removed it
                if not places.remote.item(row):
                    self._pacing.report(row, phase, rate)
                store.events.issue(row, Footstep(SIDES[int(side)], round(speed, 2)))

    def _join(self, row: int, event: Joined) -> None:
        places = self._store.places.arrays
        self.put(row, tuple(places.position[row].tolist()), float(places.heading[row]))
        self.course.arrays.rhythms["habits"][row] = habits_of(event.seed)
        self.set_birth(row, event.time)

    def _leave(self, row: int, event: Left) -> None:
        self.stances.pop(row, None)
        self._riding.pop(row, None)
        self._unposed.discard(row)

    def _play(self, row: int, event: GesturePlayed) -> None:
        if event.root_motion:
            path = None
            if self._store.places.arrays.remote[row] and 0 < event.speed < math.inf:
                with contextlib.suppress(AltiverseError):  # the poser warns of a gesture that is not known here
                    path = path_of(self._store, row, event)
            self._riding[row] = event, path

    def _end(self, row: int, event: GestureEnded) -> None:
        if row in self._riding and self._riding[row][0].take == event.take:
            del self._riding[row]

    def _move(self, row: int, event: Moved) -> None:
        if not self._store.places.arrays.remote[row]:
            return  # the owner's track is the truth that the event was taken from
        now, track = self._store.clock.now, self.track(row)
        line = [at + rate * (now - event.time) for at, rate in zip(event.position, event.velocity, strict=True)]
        gap = math.dist(line, [read(glide, now)[0] for glide in track[:3]])
        span = CATCH_UP + 0.35 * max(gap - 0.3, 0.0)
        if event.teleported or gap > 6.0 or row in self._unposed:
            self.put(row, (line[0], line[1], line[2]), event.heading)
            span = 0.0
        ride = self.platforms.rides.arrays.velocity[row].tolist()  # our own platform goes on carrying it
        for glide, base, rate, carried in zip(track, line, event.velocity, ride, strict=False):
            join(glide, now, base, rate - carried, span)
        self._foresee_landing(row, event, line[1])
        heading, (played, path) = event.heading, self._riding.get(row, (event, None))
        if path is not None and span:  # its pose counts on the turn, so that must not lag
            ahead = path(0.0, now + span - played.time)[2] - path(0.0, event.time - played.time)[2]
            heading += ahead if abs(ahead) < 150 else 0.0
        swivel(track[HEADING], now, heading, span)
        self._fall_in(row)
        self.wake()

    def _foresee_landing(self, row: int, event: Moved, height: float) -> None:
        """The news that a fall has ended would come when the replica was already under the floor."""
        rhythm, speed, now = self.course.arrays.rhythms[row], -event.velocity[1], self._store.clock.now
        falling = speed > 1 and rhythm["carried"] and event.time < rhythm["touch_down"] and self._store.on_level
        floor = self._store.level.floor_beneath(event.position) if falling else None
        if floor is not None and (seconds := (height - floor) / speed) < 0.3:
            up = self.track(row)[UP]
            above, rate = read(up, now)
            launch(up, now, above, rate, floor, 0.0, max(min(seconds, 2 * (above - floor) / max(-rate, 1.0)), 0.03))

    def _fall_in(self, row: int) -> None:
        if row in self._unposed and self._store.places.arrays.remote[row]:
            rates = self.course.arrays.tracks["rate"][row]
            if rates[EAST] or rates[NORTH]:
                self._pacing.fall_in(row)

    def _jump(self, row: int, event: Jumped) -> None:
        rhythm = self.course.arrays.rhythms[row]
        rhythm["carried"], rhythm["take_off"] = event.carried, event.time + (0.0 if event.carried else WIND_UP)
        rhythm["touch_down"] = rhythm["take_off"] + 2 * min(max(event.speed, 0.5), FASTEST_JUMP) / JUMP_GRAVITY
        self.wake()

    def _change_stance(self, row: int, event: StanceChanged) -> None:
        if event.stance not in STANCES:
            self._store.warn_once(f'the stance "{event.stance[:40]}" is not known here')
            return
        fitter, size = self._fitter(row), float(self._store.places.arrays.scale[row])
        old, old_height, present = self.stance(row), self.seat_height(row), np.zeros(len(FIELDS))
        if last := self.stances.get(row):
            blend_keys(last.keys, last.times, event.time, present)
        rhythm, start = self.course.arrays.rhythms[row], event.time
        if fallen := event.fallen if event.stance == "lie" else None:
            shapes, times = fitter.fall(present, fallen)
        else:
            leaving = self.fallen(row) or old, old_height / size
            shapes, times = fitter.route(present, leaving, (event.stance, event.height / size))
        if not fallen and event.stance not in ("stand", "crouch"):  # it lands and pulls up first
            speed = math.hypot(*(read(self.track(row)[axis], self._store.clock.now)[1] for axis in (EAST, NORTH)))
            start = max(start + min(speed / 10, 0.5), float(rhythm["touch_down"]))
        if event.instant:
            present, shapes, times, start = shapes[-1], shapes[-1:], np.array([[-0.002, -0.001]]), event.time
        times += start
        end = float(times[-1, 1])
        keys = np.array([present, *shapes, *[shapes[-1]] * (KEYS - 1 - len(shapes))], np.float64)
        spans = np.tile((0.0, max(end, 1e-3)), (KEYS, 1))
        spans[1 : len(shapes) + 1] = times
        self.stances[row] = StanceChange(event.stance, event.height, keys, spans, fallen)
        stature = self.track(row)[STATURE]
        join(stature, self._store.clock.now, fitter.stature(shapes[-1]), 0.0, max(end - self._store.clock.now, 0.0))
        rhythm["off_feet"] = (
            start + 0.2 * bool(start > event.time or fallen) if event.stance in ("climb", "lie") else NEVER
        )
        rhythm["stance_stride"] = _CROUCHING_STRIDE if event.stance == "crouch" else 1.0
