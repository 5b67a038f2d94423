"""How a body gets about, on its owner's machine and on every other: its track, its stance, its gait and its feet."""

import contextlib
import math

import numpy as np

from altiverse.body.locomotion.gait_clips import GaitClips
from altiverse.body.locomotion.ground_probe import Ground, probe
from altiverse.body.locomotion.kernels import Course, Walk, place_all, plant_all, stride_all, time_all_steps
from altiverse.body.locomotion.phase_sync import Pacing
from altiverse.body.locomotion.root_motion import Path, path_of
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
from altiverse.state.store import Store
from skeleton.core.humanoid import SIDES
from skeleton.gait.proportions import Proportions
from skeleton.gait.stance_shape import KEYS, blend_keys
from skeleton.gait.stances import STANCES, Fitter
from skeleton.gait.step_timing import BEAT, JUMP_GRAVITY, NEVER, WIND_UP, phase_at
from skeleton.gait.trajectory import EAST, HEADING, NORTH, STATURE, Records, join, read, swivel

CATCH_UP = 0.22  # seconds in which a replica closes the gap to a newly reported course
FASTEST_JUMP = 30.0
_CROUCHING_STRIDE = 0.75


class Locomotion:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.course = store.table(Course.blank)
        self._walk = store.table(Walk.blank)
        self._clips = GaitClips(store, self.course)
        self._pacing = Pacing(store, self.course)
        self._builds = Proportions.measure([])
        self._stances: dict[int, tuple[str, float, float]] = {}  # name, seat height, and when the body is in it
        self._falls = np.zeros((0, 3))
        self._beat: Timer | None = None
        self._placed_at = -1.0
        self._ground = store.ground  # as the feet last knew it
        self._riding: dict[
            int, tuple[GesturePlayed, Path | None]
        ] = {}  # the gesture whose root motion has a row's feet
        store.events.on(GesturePlayed, self._play)
        store.events.on(GestureEnded, self._end)
        store.events.on(Joined, self._join)
        store.events.on(Left, self._leave)
        store.events.on(Moved, self._move)
        store.events.on(Paced, lambda row, _: self._fall_in(row))
        store.events.on(Jumped, self._jump)
        store.events.on(StanceChanged, self._change_stance)

    def stance(self, row: int) -> str:
        return self._stances[row][0] if row in self._stances else "stand"

    def seat_height(self, row: int) -> float:
        return self._stances[row][1] if row in self._stances else 0.0

    def settled_at(self, row: int) -> float:
        """When the latest change of stance is, or was, complete."""
        return self._stances[row][2] if row in self._stances else 0.0

    def seat_depth(self, row: int, height: float) -> float:
        """How far behind its position an avatar's hips come down on a seat this high. Its feet stay where they are."""
        size = float(self._store.places.arrays.scale[row])
        return self._fitter(row).seat_depth(height / size) * size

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
        self._walk.arrays.states[row] = np.zeros((), self._walk.arrays.states.dtype)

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
        self._place(now, dt)

    def stride(self, now: float, dt: float) -> None:
        """Write the pose that the layers build upon."""
        store, places, posture = self._store, self._store.places.arrays, self._store.posture.arrays
        stride_all(
            store.avatar_rows,
            self.course.arrays,
            self._walk.arrays,
            self._measured(),
            places.model,
            places.scale,
            store.intent.arrays.gait,
            store.attention.arrays.weight_shift,
            posture.pose,
            posture.travel,
            store.ground is None,
            float(now),
            float(dt),
        )
        self._clips.lay(self._walk.arrays, self._builds, float(now), float(dt))
        if store.ground is not self._ground:
            feet, self._ground = self._walk.arrays.feet, store.ground
            feet["probe"][store.avatar_rows] = True
            feet["rough"] = feet["fenced"] = feet["grade_x"] = feet["grade_z"] = 0
        if store.ground is not None:
            self._probe(store.ground)

    def plant(self, now: float, dt: float) -> None:
        """Pin the feet of the pose that the layers have made."""
        places, posture = self._store.places.arrays, self._store.posture.arrays
        rows, walk, builds = self._store.avatar_rows, self._walk.arrays, self._measured()
        plant_all(
            rows, walk, builds, places.model, places.scale, posture.pose, posture.free_legs, posture.sway, float(dt)
        )

    def _measured(self) -> Proportions:
        if len(self._builds.body) < len(self._store.models):
            added = Proportions.measure([model.rig for model in self._store.models[len(self._builds.body) :]])
            self._builds = Proportions(
                *(np.concatenate(pair, dtype=pair[0].dtype) for pair in zip(self._builds, added, strict=True))
            )
        return self._builds

    def _fitter(self, row: int) -> Fitter:
        builds, model = self._measured(), self._store.places.arrays.model[row]
        return Fitter(builds.body[model], builds.limbs[model])

    def _place(self, now: float, dt: float) -> None:
        store, self._placed_at = self._store, now
        place_all(
            store.avatar_rows, self.course.arrays, store.places.arrays, self._measured().body, float(now), float(dt)
        )

    def _keep_time(self) -> None:
        store, places, self._beat = self._store, self._store.places.arrays, None
        if len(self._falls) < 2 * store.capacity:
            self._falls = np.zeros((2 * store.capacity, 3))
        course, dials, body = self.course.arrays, store.intent.arrays.gait, self._measured().body
        self._pacing.before_beat()
        count, awake = time_all_steps(
            store.avatar_rows, course, places, dials, body, float(store.clock.now), self._falls
        )
        self._pacing.after_beat()
        if awake:
            self.wake()
        for row, side, speed in self._falls[:count].tolist():
            if int(row) in store.ids and int(row) not in self._riding:  # a handler may have removed it
                if not places.remote[int(row)]:
                    self._pacing.report(int(row))
                store.events.issue(int(row), Footstep(SIDES[int(side)], round(speed, 2)))

    def _probe(self, ground: Ground) -> None:
        feet, places = self._walk.arrays.feet, self._store.places.arrays
        for row, side in np.argwhere(feet["probe"]).tolist():
            probe(ground, feet[row, side], self._builds.body[places.model[row]], float(places.scale[row]))

    def _join(self, row: int, event: Joined) -> None:
        places = self._store.places.arrays
        self.put(row, tuple(places.position[row].tolist()), float(places.heading[row]))

    def _leave(self, row: int, event: Left) -> None:
        self._stances.pop(row, None)
        self._riding.pop(row, None)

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
        if event.teleported or gap > 6.0 or not self._walk.arrays.states["placed"][row]:
            self.put(row, (line[0], line[1], line[2]), event.heading)
            span = 0.0
        for glide, base, rate in zip(track, line, event.velocity, strict=False):
            join(glide, now, base, rate, span)
        heading, (played, path) = event.heading, self._riding.get(row, (event, None))
        if path is not None and span:  # its pose counts on the turn, so that must not lag
            ahead = path(0.0, now + span - played.time)[2] - path(0.0, event.time - played.time)[2]
            heading += ahead if abs(ahead) < 150 else 0.0
        swivel(track[HEADING], now, heading, span)
        self._fall_in(row)
        self.wake()

    def _fall_in(self, row: int) -> None:
        if self._store.places.arrays.remote[row] and not self._walk.arrays.states["placed"][row]:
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
        walk, fitter, size = self._walk.arrays, self._fitter(row), float(self._store.places.arrays.scale[row])
        old, old_height, _ = self._stances.get(row, ("stand", 0.0, 0.0))
        present = walk.shapes[row].copy()
        if walk.times[row, 0, 1] > 0:
            blend_keys(walk.keys[row], walk.times[row], event.time, present)
        shapes, times = fitter.route(present, (old, old_height / size), (event.stance, event.height / size))
        rhythm, start = self.course.arrays.rhythms[row], event.time
        if event.stance not in ("stand", "crouch"):  # it lands and pulls up first
            speed = math.hypot(*(read(self.track(row)[axis], self._store.clock.now)[1] for axis in (EAST, NORTH)))
            start = max(start + min(speed / 10, 0.5), float(rhythm["touch_down"]))
        times += start
        end = float(times[-1, 1])
        self._stances[row] = event.stance, event.height, end
        walk.keys[row] = [present, *shapes, *[shapes[-1]] * (KEYS - 1 - len(shapes))]
        walk.times[row] = 0.0, max(end, 1e-3)
        walk.times[row, 1 : len(shapes) + 1] = times
        stature = self.track(row)[STATURE]
        join(stature, self._store.clock.now, fitter.stature(shapes[-1]), 0.0, max(end - self._store.clock.now, 0.0))
        rhythm["off_feet"] = start + 0.2 * (start > event.time) if event.stance in ("climb", "lie") else NEVER
        rhythm["stance_stride"] = _CROUCHING_STRIDE if event.stance == "crouch" else 1.0
