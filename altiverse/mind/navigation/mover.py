"""The owner's side of getting about: it takes orders, lets each replace the last, and reports motion to replicas."""

import math
from collections.abc import Callable

import numpy as np

from altiverse.errors import AltiverseError, unknown
from altiverse.events import Arrived, Joined, Jumped, Left, Moved, Point, StanceChanged
from altiverse.mind.navigation.anchors import Anchors
from altiverse.mind.navigation.errands import STILL as _STILL, Errand, Errands, Goal
from altiverse.mind.navigation.jump_detection import JumpDetector
from altiverse.mind.navigation.obstacles import Obstacles
from altiverse.mind.navigation.pathfinding import Pathfinder
from altiverse.mind.navigation.walking import (
    ARRIVED,
    DRIVEN,
    IDLE,
    LOST,
    REPORT,
    WEDGED,
    Plans,
    steer_all,
)
from altiverse.playing import AVATAR_GONE, Playing, Status
from altiverse.state.clock import Timer
from altiverse.state.motion.motion import Motion
from altiverse.state.motion.root_motion import Path
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Ints
from skeleton.gait.stances import MOBILE, STANCES
from skeleton.gait.step_timing import JUMP_GRAVITY, WIND_UP
from skeleton.gait.trajectory import HEADING, Record, accelerate, read

POLITE_DISTANCE = 1.0  # at which a walk to an avatar ends
ARMS_LENGTH = 0.6  # and a walk to an item
JUMP_HEIGHT = 0.55
_REPLACED = "another order to move took its place"
_LEASH_SNAPS = 3.0  # metres in one frame: a bound Entity that goes further has been teleported
_TAKE_UP = 0.5  # metres within which a controller takes its avatar back without a teleport


class Mover:
    def __init__(self, store: Store, motion: Motion) -> None:
        self.obstacles = Obstacles()
        self._store = store
        self._motion = motion
        self._plans = store.table(Plans.blank)
        self._ways = Pathfinder(store, motion, self.obstacles)
        self._running = Errands(store, motion, self._plans, self._ways, self._steer_one, self._end)
        self._heights = self._running.heights
        self._anchors = Anchors(store, motion, self._plans, self.obstacles, self._displaced)
        self._errands: dict[int, Errand] = {}
        self._bound_for: dict[str, set[int]] = {}  # by the id of a target: who is on an errand to it
        self._driven: dict[int, tuple[Point, float | None]] = {}  # the latest call to `move`
        self._jumps: dict[int, Timer] = {}
        self._rises: dict[int, Timer] = {}  # a change of stance that waits for a fall to end
        self._bound: dict[int, JumpDetector] = {}
        self._news = np.empty((1, 9), np.int64)
        store.events.on(Joined, self._join)
        store.events.on(Left, self._leave)

    def move(self, row: int, velocity: Point, face: float | None = None) -> None:
        """Ease to a velocity and keep it, facing the way it goes unless `face` gives a heading to hold."""
        if (errand := self._errands.get(row)) and errand.then_move:
            errand.then_move = velocity, face
            return
        if self._driven.get(row, (_STILL, None) if row not in self._errands else None) == (velocity, face):
            return
        self._interrupt(row)
        self._driven[row] = velocity, face
        if velocity[0] or velocity[2]:
            self._get_up(row, ("stand", "crouch", "climb"))
        self._drive(row, velocity, face)

    def wanted_velocity(self, row: int) -> Point | None:
        errand = self._errands.get(row)
        order = errand.then_move if errand else self._driven.get(row)
        return order[0] if order else None

    def stop(self, row: int, reason: str = _REPLACED) -> None:
        """Come to a stand, ending any walk or turn."""
        self._interrupt(row, reason)
        self._drive(row, _STILL, None)

    def walk_to(
        self,
        row: int,
        target: Goal,
        speed: float | None = None,
        within: float | None = None,
        heading: float | None = None,
    ) -> Playing:
        """Walk round whatever is in the way until `within` metres of the target, then face `heading` if given."""
        if speed is not None and not speed > 0:
            raise AltiverseError(f"the speed of a walk must be above 0, not {speed}")
        self._store.level.refresh(True)
        errand = self._begin(row, "walk_to", target)
        if errand.playing.done:
            return errand.playing
        other = self._store.rows[target] if isinstance(target, str) else -1
        if within is None:
            within = (
                0.0 if other < 0 else POLITE_DISTANCE if self._store.places.arrays.is_avatar[other] else ARMS_LENGTH
            )
        plan = self._plan(row)
        plan["speed"], plan["target"], plan["within"] = speed or 0.0, other, within
        plan["holds_facing"], plan["facing"] = heading is not None, heading or 0.0
        self._get_up(row, ("stand", "crouch"))
        self._running.find_way(row, errand)
        return errand.playing

    def turn_to(self, row: int, target: Goal) -> Playing:
        """Stop, and turn on the spot to face a target or a heading."""
        errand = self._begin(row, "turn_to", target)
        if errand.playing.done:
            return errand.playing
        self._once_standing(row, errand, lambda: self._running.turn(row, errand))
        return errand.playing

    def step_to(self, row: int, point: Point, heading: float) -> Playing:
        """Shuffle a short way in any direction, whatever is there, to end exactly on a place and a heading."""
        errand = self._begin(row, "step_to", point)
        self._once_standing(row, errand, lambda: self._running.shuffle(row, errand, heading))
        return errand.playing

    def keep(self, row: int) -> Playing:
        """Stand, and go as `steer` says, until any other order."""
        errand = self._begin(row, "keep", _STILL)
        self._drive(row, _STILL, None)
        return errand.playing

    def steer(self, row: int, velocity: Point, face: float) -> None:
        self._drive(row, velocity, face)

    def ride(self, row: int, path: Path, seconds: float) -> Playing:
        """Be carried along a path, as far as obstacles allow. `move` waits for its end; other orders end it."""
        if row in self._bound:
            return Playing("ride")  # the Entity decides where it is
        earlier = self._errands.get(row)
        then_move = (earlier and earlier.then_move) or self._driven.get(row, (_STILL, None))
        errand = self._begin(row, "ride", _STILL)
        self._anchors.steady(row)
        self._get_up(row, MOBILE)
        errand.then_move, self._plan(row)["mode"] = then_move, IDLE
        facing, began = self._motion.track(row)[HEADING].copy(), self._store.clock.now
        already = path(0.0, 0.0)[2]  # it may be taken up part of the way through

        def course(age: float) -> Point:  # a turn that is under way goes on beneath it
            x, z, turned = path(float(facing.line) - already, age)
            return x, z, read(facing, began + age)[0] + turned - already

        self._anchors.ride(row, errand, course, 0.0, seconds)
        return errand.playing

    def shove(self, row: int, path: Callable[[float], Point], seconds: float) -> None:
        """Be forced along a path of x, z and heading, as far as obstacles allow. A walk or a `move` goes on after."""
        if row in self._bound or ((errand := self._errands.get(row)) and errand.playing.name != "walk_to"):
            self._interrupt(row, "the avatar was hit")
        self._anchors.shove(row, path, seconds)

    def wait(self, row: int, until: float) -> None:
        """Follow no order before then."""
        self._plan(row)["not_before"] = until

    def room(self, row: int, x: float, z: float, metres: float) -> float:
        """How many of these metres it could go in a direction."""
        self._store.level.refresh(True)
        return float(self._anchors.restrain(row, np.array([[x, z]]) * metres, 1.0)[0] @ (x, z))

    def is_to_rise(self, row: int) -> bool:
        return row in self._rises

    def edge_near(self, row: int, goal: Point, least: float, most: float) -> Point | None:
        """A place from `least` to `most` metres from `goal`, if something keeps a walker from coming nearer."""
        self._store.level.refresh(True)
        return self._ways.edge_near(row, self._heights.underfoot(row), goal, least, most)

    def has_way(self, row: int, goal: Point) -> bool:
        return self._ways.has_way(row, self._setting_out(row), goal)

    def place_to_stand(self, row: int, point: Point, room: float) -> Point | None:
        return self._ways.place_to_stand(row, self._setting_out(row), point, room)

    def _setting_out(self, row: int) -> Point:
        self._store.level.refresh(True)
        self._motion.place(self._store.clock.now)
        x, y, z = self._store.places.arrays.position[row].tolist()
        return self._heights.grounded((x, y, z))

    def floor_height(self, row: int) -> float:
        """Under a climber."""
        return self._heights.floor(row)

    def has_orders(self, row: int) -> bool:
        shoved = self._anchors.is_shoved(row)
        return shoved or row in self._errands or any(self._driven.get(row, (_STILL, None))[0])

    def jump(self, row: int, height: float | None = None, velocity: Point | None = None) -> None:
        """Jump, carrying on as it was going, or at `velocity` until it lands. In the air it does nothing."""
        store = self._store
        if store.clock.now < self._motion.course.arrays.rhythms["touch_down"][row]:
            return
        if self._motion.stance(row) not in MOBILE or store.clock.now < self._plan(row)["not_before"]:
            self._get_up(row, MOBILE)
            return
        self.set_stance(row, "stand")
        height = min(JUMP_HEIGHT if height is None else height, self._heights.headroom(row), 30)
        speed = round(math.sqrt(2 * JUMP_GRAVITY * max(height, 0.02)), 2)
        if velocity is not None:
            self._interrupt(row)
            self._drive(row, velocity, float(self._motion.track(row)[HEADING].line))
            self._jumps[row] = store.clock.at(
                store.clock.now + WIND_UP + 2 * speed / JUMP_GRAVITY - 0.08, lambda: self.stop(row)
            )
        store.events.issue(row, Jumped(speed))

    def teleport(self, row: int, point: Point, heading: float | None = None) -> None:
        """Be somewhere else at once. A walk ends; a velocity given to `move` is kept."""
        errand = self._errands.get(row)
        driven = self._driven.get(row) or (errand and errand.then_move)
        self._interrupt(row, "the avatar was teleported")
        if self._motion.stance(row) != "climb":
            point = self._heights.grounded(point)
        self._anchors.put(row, point, heading)
        if driven:
            self.move(row, *driven)

    def displace(self, row: int, point: Point, heading: float) -> None:
        """Be somewhere else at once, and walk on from there."""
        self._motion.course.arrays.leashes["bound"][row] = False
        self._anchors.put(row, point, heading)
        if (errand := self._errands.get(row)) and errand.playing.name == "walk_to":
            self._running.find_way(row, errand)

    def follow(self, row: int, point: Point, heading: float, reason: str = _REPLACED, smoothly: bool = False) -> None:
        """Be at this place at the end of the next step, with the gait that getting there implies."""
        leash = self._motion.course.arrays.leashes[row]
        if not leash["bound"] or math.dist(point, leash["place"][:3]) > _LEASH_SNAPS:
            self._interrupt(row, reason)
            self._anchors.steady(row)
            start = self._motion.standing_place(row)
            if smoothly and math.dist(start, point) < _TAKE_UP:
                self._heights.reset(row)
            else:
                self._anchors.put(row, start := point, heading)
            leash = self._motion.course.arrays.leashes[row]  # a handler may have grown the table
            leash["bound"], leash["last"], leash["place"] = True, (*start, heading), (*point, heading)
            self._bound[row] = JumpDetector(self._store.clock.now, point[1])
            self._motion.wake()
        height, leash["place"] = float(leash["place"][1]), (*point, heading)
        if row in self._bound:
            self._show_jump(row, self._bound[row], height)

    def set_stance(self, row: int, stance: str, height: float = 0.0, instant: bool = False) -> None:
        """`height` is that of the seat above the floor; 0 sits on the floor."""
        if stance not in STANCES:
            raise unknown("stance", stance, STANCES)
        if not 0 <= height <= 10:
            raise AltiverseError(f"the height of a seat must be from 0 to 10 metres, not {height}")
        old, height = self._motion.stance(row), round(height, 3) if stance == "sit" else 0.0
        if rise := self._rises.pop(row, None):
            rise.cancel()
        if (old, self._motion.seat_height(row)) == (stance, height) and not (instant and row in self._motion.stances):
            return
        down = self._motion.settled_at(row)
        if self._motion.fallen(row) and not instant and self._store.clock.now < down - 1e-5:
            self._rises[row] = self._store.clock.at(down, lambda: self.set_stance(row, stance, height))
            return
        if stance not in ("stand", "crouch") and not self._motion.course.arrays.leashes["bound"][row]:
            self._anchors.steady(row)
            self.stop(row, f'the avatar took the stance "{stance}"')
        self._plan(row)["climbing"] = stance == "climb"
        if stance == "climb":
            self._heights.take_hold(row)
        elif old == "climb":
            self._driven.pop(row, None)
            self._heights.let_go(row)
        self._store.events.issue(row, StanceChanged(stance, height, instant))
        if old not in MOBILE or instant:
            self._plan(row)["not_before"] = self._motion.settled_at(row) - 0.25

    def set_pace(self, rows: Ints, speed: Doubles, stride: Doubles, haste: Doubles) -> None:
        """Factors for each row: on a walk that was given no speed, on the length of a step, and on every speed."""
        plans = self._plans.arrays.plans
        plans["speed_factor"][rows], plans["haste"][rows] = speed, haste
        self._motion.course.arrays.rhythms["stride"][rows] = stride

    def forget(self, row: int) -> None:
        """The avatar has left, or has another owner now."""
        self._anchors.steady(row)
        self.stop(row, AVATAR_GONE)
        self._heights.forget(row)
        if rise := self._rises.pop(row, None):
            rise.cancel()

    def tick(self, rows: Ints) -> None:
        self._heights.follow_ground(rows)
        for row in self._heights.stop_at_floor(rows):
            self._driven.pop(row, None)
        self._steer(rows, ticking=True)

    def update(self, now: float) -> None:
        self._motion.place(now)

    def warm_up(self) -> None:
        """Compile now what the first walk would otherwise wait for."""
        self._steer(np.zeros(0, np.int32), ticking=False)
        self._ways.warm_up()
        self._heights.fall(np.zeros(0, np.int32))
        self._anchors.restrain(0, np.zeros((0, 2)), 1.0)

    def _plan(self, row: int) -> Record:
        return self._plans.arrays.plans[row]

    def _steer(self, rows: Ints, ticking: bool) -> None:
        if len(self._news) < len(rows):
            self._news = np.empty((len(rows), 9), np.int64)
        store, news = self._store, self._news
        plans, tracks = self._plans.arrays.plans, self._motion.course.arrays.tracks
        rows, places, around = np.ascontiguousarray(rows, np.int32), store.places.arrays, self._anchors.surroundings()
        going = self._errands or self._driven or self._jumps if ticking else any(map(self._is_going, rows.tolist()))
        grid = self._ways.crowd() if going else self._ways.grid  # nobody else looks at it
        rides = self._motion.platforms.rides.arrays.velocity
        count = steer_all(rows, grid, plans, tracks, places, around, rides, float(store.clock.now), ticking, news)
        if count or self._errands or self._driven or not ticking:
            self._motion.wake()
        for row, found, x, y, z, vx, vy, vz, heading in news[:count].tolist() if count else ():
            if found & REPORT and row in store.ids:
                store.events.issue(
                    row, Moved((x / 1000, y / 1000, z / 1000), (vx / 100, vy / 100, vz / 100), heading / 10)
                )
            if errand := self._errands.get(row):
                if found & ARRIVED:
                    self._running.arrive(row, errand)
                elif found & WEDGED:
                    self._running.count_setback(row, errand)
                elif found & LOST:
                    self._running.find_way(row, errand)

    def _steer_one(self, row: int) -> None:
        self._steer(np.array([row], np.int32), ticking=False)

    def _displaced(self, row: int) -> None:
        self._ways.forget_crowd()
        self._heights.reset(row)

    def _is_going(self, row: int) -> bool:
        plan = self._plan(row)
        return bool(row in self._errands or plan["want_x"] or plan["want_z"])

    def _drive(self, row: int, velocity: Point, face: float | None) -> None:
        plan = self._plan(row)
        plan["mode"], plan["holds_facing"], plan["facing"] = DRIVEN, face is not None, face or 0.0
        plan["want_x"], plan["want_y"], plan["want_z"] = velocity
        self._steer_one(row)

    def _get_up(self, row: int, unless: tuple[str, ...]) -> None:
        if self._motion.stance(row) not in unless:
            self.set_stance(row, "stand")

    def _interrupt(self, row: int, reason: str = _REPLACED) -> None:
        """End whatever was moving it. What follows a stopped walk may start another, which ends too."""
        for _ in range(8):
            if row in self._errands:
                self._errands[row].then_move = None
                self._end(row, "stopped", reason)
        if leap := self._jumps.pop(row, None):
            leap.cancel()
        self._driven.pop(row, None)
        self._bound.pop(row, None)
        self._plan(row)["mode"] = IDLE
        self._motion.course.arrays.leashes["bound"][row] = False

    def _begin(self, row: int, name: str, target: Goal) -> Errand:
        self._interrupt(row)
        self._motion.place(self._store.clock.now)
        errand = self._errands[row] = Errand(Playing(name, lambda: self._end(row, "stopped")), target)
        if target is None or (isinstance(target, str) and target not in self._store.rows):
            self._end(row, "failed", "the target is not here")
        elif isinstance(target, str):
            self._bound_for.setdefault(target, set()).add(row)
        return errand

    def _end(self, row: int, status: Status, reason: str = "") -> None:
        errand = self._errands.pop(row)
        self._ways.abandon(row)
        if isinstance(errand.target, str):
            self._bound_for.get(errand.target, set()).discard(row)
        if errand.timer is not None:
            errand.timer.cancel()
        if errand.then_move:
            self._driven[row] = errand.then_move
        if (facing := self._motion.track(row)[HEADING]).rate:  # a ride's turn coasts to a halt, as its clip does
            accelerate(facing, self._store.clock.now, *read(facing, self._store.clock.now), 0.0, 0.24)
        self._drive(row, *(errand.then_move or (_STILL, None)))
        if status == "finished" and errand.playing.name == "walk_to":
            self._store.events.issue(row, Arrived(errand.target))
        errand.playing.end(status, reason)

    def _once_standing(self, row: int, errand: Errand, start: Callable[[], None]) -> None:
        self._get_up(row, MOBILE)
        self._drive(row, _STILL, None)
        if (ready := float(self._plan(row)["not_before"])) > self._store.clock.now + 1e-5:
            errand.timer = self._store.clock.at(ready, lambda: self._once_standing(row, errand, start))
        else:
            start()

    def _show_jump(self, row: int, jumps: JumpDetector, height: float) -> None:
        """`height` is where the Entity was in the step that has just ended, whose length is known."""
        was_airborne = jumps.airborne
        jumps.see(self._store.clock.now, height)
        if jumps.airborne and not was_airborne and self._motion.stance(row) in MOBILE:
            speed = max(jumps.seconds_left, 0.3) * JUMP_GRAVITY / 2
            self._store.events.issue(row, Jumped(round(speed, 2), carried=True))
        elif was_airborne:
            self._motion.land_in(row, max(jumps.seconds_left, 0.12) if jumps.airborne else 0.03)

    def _join(self, row: int, event: Joined) -> None:
        places, plan = self._store.places.arrays, self._plan(row)
        plan["sent_position"], plan["sent_heading"] = places.position[row], places.heading[row]
        if not places.remote[row] and (point := self._heights.grounded(event.position)) != event.position:
            self._motion.put(row, point, event.heading)

    def _leave(self, row: int, event: Left) -> None:
        gone = self._store.ids.get(row, "")
        for walker in sorted(self._bound_for.pop(gone, ())):
            if (errand := self._errands.get(walker)) and errand.target == gone:
                self._end(walker, "failed", "the target has gone")
        self.forget(row)
