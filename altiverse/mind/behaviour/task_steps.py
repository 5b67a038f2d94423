"""The steps that tasks are made of: walk to a spot on the target, reach for it, grab, release, use."""

import math
from dataclasses import dataclass
from functools import partial

from altiverse import checks
from altiverse.events import Point, Reached, Released, Target, Used
from altiverse.items.item import Item
from altiverse.library.schema.actions import ReachCall
from altiverse.mind.behaviour.instance import STEP
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.items.seats import Seat, Seats
from altiverse.mind.navigation.mover import Mover
from altiverse.playing import Playing, chain
from altiverse.state.moods.states import MoodStates
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from skeleton.core.humanoid import HAND, UPPER_ARM

GONE, FAR = "the target has gone", "it is out of reach"
_TRIES = 8  # at a target that keeps moving
_HASTIEST = 1.1  # the trunk, which may have to lean, is no quicker in any mood
_RETREAT, _LOWEST = 3.0, 2.0  # metres; the second is below the feet
_BEFORE_SEAT = 0.3  # metres in front of a sitter's feet
_CLAIM_LASTS = 0.2  # seconds
_ACROSS, _THIGH, _CHEST, _BELLY = 5.0, 0.6, 1.2, 0.27  # metres, in reaching over a counter
# In arm's lengths:
_STANDOFF, _PERSONAL_SPACE, _LEANING, _FURTHEST, _PALM = 0.8, 1.6, 1.5, 2.2, 0.14


@dataclass
class Job:
    """What a task is about."""

    target: Target
    hand: str | None = None  # settled when it first reaches
    item: Item | None = None  # the one in hand, to give or put down
    seat: Seat | None = None  # the one that it has chosen
    tries: int = _TRIES  # at seats that others take first
    reaching: bool = False
    done: bool = False  # what it set out to do has happened, so it no longer needs its target


class Steps:
    def __init__(
        self, store: Store, motion: Motion, mover: Mover, placement: ItemPlacement, states: MoodStates, seats: Seats
    ) -> None:
        self._store, self._motion, self._mover = store, motion, mover
        self._placement, self._states, self._seats = placement, states, seats

    def walk_to(self, row: int, job: Job, spot: str) -> Playing:
        mover, item = self._mover, self._item(job)
        place = self._spot(row, job, "target" if spot in ("away", "between") else spot)
        if place is None:
            return ended(GONE)
        if item and item.holder and item.holder.row == row:
            return ended()
        here, arm = self._position(row), self._arm(row)
        if spot == "away":
            x, z = _direction(place, here)
            return chain(STEP, lambda: mover.walk_to(row, (here[0] + x * _RETREAT, here[1], here[2] + z * _RETREAT)))
        if spot == "seat" and item:
            return self._go_to_seat(row, job, item)
        if spot == "use" and item and item.definition.handles.use and not item.definition.portable:
            # A door is worked from whichever side we are on, and a machine from its front.
            sides = [
                self._ahead(item, place, gap * _STANDOFF * arm) for gap in (1, -1)[: 2 if item.definition.swing else 1]
            ]
            stand = min(sides, key=lambda side: math.dist(side, here))
            return chain(STEP, lambda: mover.walk_to(row, stand, within=0.1), lambda: mover.turn_to(row, place))
        person = isinstance(job.target, str) and item is None
        within = arm * (_PERSONAL_SPACE if person else _STANDOFF * (1 - 0.45 * self._overhead(row, place)))
        # What stands on a table or a counter is leant for, from the near side if that will do.
        edge = self._across(here, place, arm) if person else mover.edge_near(row, place, within, _LEANING * arm)
        if edge is not None:
            return chain(STEP, lambda: mover.walk_to(row, edge, within=0.03), lambda: mover.turn_to(row, job.target))
        return chain(
            STEP, lambda: mover.walk_to(row, job.target, within=within), lambda: mover.turn_to(row, job.target)
        )

    def _across(self, here: Point, there: Point, arm: float) -> Point | None:
        """The place at a counter or a fence from which someone on its other side can be reached, if there is one."""
        level, (x, y, z), (east, north) = self._store.level, here, _direction(here, there)
        gap = math.dist(here[::2], there[::2])
        if not 0 < gap < _ACROSS or not (low := level.cast((x, y + _THIGH, z), (east, 0.0, north), gap)):
            return None
        ahead = max(low.distance - _BELLY, 0.0)
        within_reach = gap - ahead < 2 * _LEANING * arm and -1 < there[1] - y < 2
        clear = level.is_clear((x, y + _CHEST, z), (there[0], y + _CHEST, there[2]))
        return (x + east * ahead, y, z + north * ahead) if within_reach and clear else None

    def reach(self, row: int, job: Job, call: ReachCall, tries: int = _TRIES) -> Playing:
        """If the target has moved by the time the hand is there, go after it."""
        place, item = self._spot(row, job, call.at), self._item(job)
        if place is None:
            return ended(GONE)
        if item and item.holder and item.holder.row == row:
            return ended()
        here, arm = self._position(row), self._arm(row)

        def go_after() -> Playing:
            gifts = (held for held in self._placement.held_by(row) if held.giver and held.giver.id == job.target)
            if job.item is None and any(gifts):
                return ended()  # it has been handed over, and the taker may already be on their way
            if not tries:
                return ended(FAR)
            self.withdraw(row, job)
            return chain(STEP, lambda: self.walk_to(row, job, call.at), lambda: self.reach(row, job, call, tries - 1))

        def check() -> Playing:
            now = self._spot(row, job, call.at)
            return ended(GONE) if now is None else go_after() if math.dist(now, place) > 0.05 else ended()

        if place[1] - here[1] > self._highest(row):
            return ended(FAR)
        if math.dist(place[::2], here[::2]) > _FURTHEST * arm:
            return go_after()
        self._put_hand(row, job, (place[0], place[1] + call.up / 100, place[2]))
        haste = min(math.sqrt(self._states.tempo(row)), _HASTIEST)  # as the arm's own
        seconds = (1.2 if place[1] - here[1] < arm else 0.7) / haste if call.seconds is None else call.seconds
        return chain(STEP, lambda: self.wait(seconds), check)

    def withdraw(self, row: int, job: Job) -> None:
        if job.reaching:
            job.reaching = False
            for hand in _hands(job.hand):
                self._store.events.issue(row, Reached(hand, None))

    def grab(self, row: int, job: Job) -> Playing:
        item = self._item(job)
        if item is None or not item.definition.portable:
            return ended("it cannot be carried" if item else GONE)
        if item.holder is not None:
            return ended("" if item.holder.row == row else f"{item.holder.name} has it")
        if not self._touches(row, job, item, "grip"):
            return ended(FAR)
        self._placement.take(row, item, job.hand or self._choose_hand(row, job, item.position))
        job.done = True
        return ended()

    def release(self, row: int, job: Job) -> Playing:
        """Hand the item to the target if that is a person, or else set it down there."""
        held = self._placement.held_by(row)
        item = job.item or (held[0] if held else None)
        if item is None or item not in held:
            return ended("it is not holding that")
        person = job.target if isinstance(job.target, str) and self._item(job) is None else None
        place = self._position(row) if job.target is None else self._spot(row, job, "between" if person else "base")
        if place is None:
            return ended(GONE)
        here = self._position(row)
        if not self._reaches(row, place if person else (place[0], max(place[1], here[1]), place[2])):  # it may fall
            return ended(FAR)
        place = place if person else self._placement.fallen(place)
        heading = round(float(self._store.places.arrays.heading[row] + 180) % 360, 1)
        self._store.events.issue(
            row, Released(item.id, item.hand or "right", checks.to_millimetres(place), heading, person)
        )
        job.done = True
        return ended()

    def use(self, row: int, job: Job) -> Playing:
        if (item := self._item(job)) is None:
            return ended(GONE)
        if not self._touches(row, job, item, "use"):
            return ended(FAR)
        self._store.events.issue(row, Used(item.id))
        job.done = True
        return ended()

    def take_stance(self, row: int, job: Job, stance: str, height: float = 0.0) -> Playing:
        if (item := self._item(job)) and stance == "sit" and self._touches(row, job, item, "seat"):
            if isinstance(seat := self._seats.choose(row, item, job.seat), str):
                return ended(seat)
            if job.seat and seat != job.seat and job.tries:  # another client's avatar was quicker
                job.tries -= 1
                again = partial(self.take_stance, row, job, stance)
                return chain(STEP, lambda: self._go_to_seat(row, job, item), again)
            height = self._height(row, seat)
        self._mover.set_stance(row, stance, height)
        return self.wait(self._motion.settled_at(row) - self._store.clock.now)

    def sit_at_once(self, row: int, item: Item | None, height: float) -> Playing:
        if item is not None:
            if isinstance(seat := self._seats.choose(row, item), str):
                return ended(seat)
            self._mover.stop(row, "the avatar sat down")
            self._mover.teleport(row, self._seats.feet(row, seat), item.heading)
            self._placement.expire()
            height = self._height(row, seat)
        self._mover.set_stance(row, "sit", height, instant=True)
        return ended()

    def give_up(self, row: int, seat: Seat) -> None:
        self._mover.step_to(row, self._seats.feet(row, seat, 2 * _BEFORE_SEAT), seat.item.heading)

    def _go_to_seat(self, row: int, job: Job, item: Item, arrived: bool = False) -> Playing:
        """Walk to a free seat, and look again once there."""
        seats, mover = self._seats, self._mover
        if item.removed:
            return ended(GONE)
        if isinstance(seat := seats.choose(row, item, job.seat if arrived else None), str):
            return ended(seat)
        arrived, job.seat = arrived and seat == job.seat, seat
        if seat == seats.seat_of(row):
            return ended()
        if arrived:
            shuffle = mover.step_to(row, seats.feet(row, seat), item.heading)
            withdraw = seats.claim(row, seat, firm=True)
            # The claim outlasts the shuffle by a moment, since the stance is the task's next step.
            shuffle.then(lambda _: self.wait(_CLAIM_LASTS * (shuffle.status == "finished")).then(withdraw))
            return chain(STEP, lambda: shuffle)
        walk = mover.walk_to(row, seats.feet(row, seat, _BEFORE_SEAT), within=0.35)
        walk.then(seats.claim(row, seat, firm=False))
        approach = Playing(STEP, walk.stop)

        def judge(_: Playing) -> None:
            """If the way is blocked by whoever took the seat, the seat is what matters."""
            taken = walk.failed and not item.removed and seats.choose(row, item, seat) != seat
            approach.end(*(("finished", "") if taken else (walk.status, walk.reason)))

        walk.then(judge)
        return chain(STEP, lambda: approach, lambda: self._go_to_seat(row, job, item, arrived=True))

    def _height(self, row: int, seat: Seat) -> float:
        return min(max(self._seats.middle(seat)[1] - self._position(row)[1], 0.0), 10.0)

    def wait(self, seconds: float) -> Playing:
        pause = Playing(STEP)
        self._store.clock.at(self._store.clock.now + seconds, pause.end)
        return pause

    def _reaches(self, row: int, place: Point, radius: float = 0.0, height: float = 0.0) -> bool:
        """Whether a hand could touch an upright cylinder that stands at `place`."""
        here = self._position(row)
        near = math.dist(place[::2], here[::2]) - radius <= _FURTHEST * self._arm(row)
        return near and -_LOWEST - height <= place[1] - here[1] <= self._highest(row) + _PALM

    def _touches(self, row: int, job: Job, item: Item, spot: str) -> bool:
        """By its handle, or anywhere else."""
        width, height, depth = item.definition.size
        handle, base = self._spot(row, job, spot), self._position(item.row)
        if (item.holder and item.holder.row == row) or (handle and self._reaches(row, handle)):
            return True
        return self._reaches(row, base, math.hypot(width, depth) / 2, height)

    def _put_hand(self, row: int, job: Job, place: Point) -> None:
        """The wrist stops a palm short of the place. Low down the fingers point at the floor, and overhead up."""
        here, arm = self._position(row), self._arm(row)
        job.hand, job.reaching = job.hand or self._choose_hand(row, job, place), True
        x, z = _direction(here, place)
        dip = min(max((here[1] + 1.7 * arm - place[1]) / (1.5 * arm), 0.0), 1.0)
        dip -= self._overhead(row, place)
        level = math.sqrt(1 - (0.9 * dip) ** 2)
        fingers = x * level, -0.9 * dip, z * level
        item = job.item or self._item(job)
        half_width = item.definition.size[0] / 2 if item and job.hand == "both" else 0.02
        for hand in _hands(job.hand):
            side = 1 if hand == "right" else -1
            palm = -z * side, 0.0, x * side
            a, b, c = (p - f * _PALM * arm - n * half_width for p, f, n in zip(place, fingers, palm, strict=True))
            wrist, palm, along = map(checks.to_millimetres, ((a, b, c), palm, fingers))
            self._store.events.issue(row, Reached(hand, wrist, "touch", palm, along))

    def _choose_hand(self, row: int, job: Job, place: Point) -> str:
        """The nearer free hand, which is the right unless the place is clearly to the left."""
        if job.item and job.item.hand:
            return job.item.hand
        here, heading = self._position(row), math.radians(self._store.places.arrays.heading[row])
        rightward = (place[0] - here[0]) * math.cos(heading) - (place[2] - here[2]) * math.sin(heading)
        return self._placement.free_hand(row, self._item(job), "left" if rightward < -0.15 else "right") or "right"

    def _spot(self, row: int, job: Job, spot: str) -> Point | None:
        if not isinstance(job.target, str):
            lift = _grip(job.item)[1] if job.item and spot != "base" else 0.0
            return job.target and (job.target[0], job.target[1] + lift, job.target[2])
        if (other := self._store.rows.get(job.target)) is None:
            return None
        if item := self._item(job):
            handles, size = item.definition.handles, item.definition.size
            seat = job.seat.offset if job.seat else next(iter(handles.all_seats), (0.0, size[1], 0.0))
            offsets = {"use": handles.use, "seat": seat, "base": (0.0, size[1], 0.0)}
            self._placement.catch_up()
            x, y, z = offsets.get(spot) or _grip(item)
            faces = (z, -z) if spot == "use" and item.definition.swing else (z,)  # a door has a handle on each
            places = (self._placement.point_on(item, (x, y, face)) for face in faces)
            return min(places, key=lambda place: math.dist(place, self._position(row)))
        there, eyes = self._position(other), self._store.places.arrays.focus_height
        if spot != "between":
            return there[0], there[1] + 0.8 * float(eyes[other]), there[2]
        x, y, z = ((a + b) / 2 for a, b in zip(self._position(row), there, strict=True))
        return x, y + 0.34 * float(eyes[row] + eyes[other]), z

    def _item(self, job: Job) -> Item | None:
        row = self._store.rows.get(job.target, -1) if isinstance(job.target, str) else -1
        return self._placement.items.get(row)

    def _position(self, row: int) -> Point:
        self._placement.catch_up()
        x, y, z = self._store.places.arrays.position[row].tolist()
        return x, y, z

    def _arm(self, row: int) -> float:
        rest = self._store.model_of(row).rig.rest
        return max(math.dist(rest[UPPER_ARM[0]], rest[HAND[0]]) * float(self._store.places.arrays.scale[row]), 0.35)

    def _highest(self, row: int) -> float:
        shoulder = self._store.model_of(row).rig.rest[UPPER_ARM[0], 1] * self._store.places.arrays.scale[row]
        return float(shoulder) + 1.35 * self._arm(row)

    def _overhead(self, row: int, place: Point) -> float:
        """0 up to the top of the head, and 1 near the highest that it can reach."""
        spare = (self._position(row)[1] + self._highest(row) - place[1]) / self._arm(row)
        return min(max((0.75 - spare) / 0.55, 0.0), 1.0)

    @staticmethod
    def _ahead(item: Item, place: Point, gap: float) -> Point:
        heading = math.radians(item.heading)
        return place[0] + gap * math.sin(heading), item.position[1], place[2] + gap * math.cos(heading)


def _grip(item: Item) -> Point:
    return item.definition.handles.grip or (0.0, item.definition.size[1] / 2, 0.0)


def _hands(hand: str | None) -> tuple[str, ...]:
    return ("left", "right") if hand == "both" else (hand or "right",)


def _direction(start: Point, end: Point) -> tuple[float, float]:
    angle = math.atan2(end[0] - start[0], end[2] - start[2])
    return math.sin(angle), math.cos(angle)


def ended(failure: str = "") -> Playing:
    step = Playing(STEP)
    step.end("failed" if failure else "finished", failure)
    return step
