"""The gestures that avatars are playing, as slots that the blending kernel reads."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from altiverse.body.cast import Cast, Table
from altiverse.body.layering import Stock
from altiverse.body.performers import BEARING, Performers
from altiverse.body.signals import MUSCLE_COUNT, NO_AIM
from altiverse.errors import AltiverseError
from altiverse.events import GestureEnded, GesturePlayed
from altiverse.library.baking import OPPOSITE_MUSCLE
from altiverse.library.layers import Layer
from altiverse.library.repertoire import Timing
from skeleton.bank import Bank, added_lanes, lap, reflected, relative
from skeleton.clip import Clip
from skeleton.grips import finger_mask, shape_poses
from skeleton.humanoid import LANES, LOWER_ARM, OPPOSITE, rest_pose
from skeleton.physique import outer_arm
from skeleton.playback import TAKE
from skeleton.reaching import REACH
from skeleton.rig import Rig
from skeleton.turning import unturned

_SHORTEST_FADE = 0.12  # seconds, however fast a gesture is played
_SHORTEST_RELEASE = 0.4
_HANDOVER = 0.5  # seconds in which a gesture takes over arms that are busy, and so may be far from where it starts
_CATCH_UP, _HARDEST = 0.15, 0.5  # seconds in which a loop makes up an error, and the most that its speed changes
_MOST_FADING = 12  # interrupted takes of one avatar; past this the oldest vanish


@dataclass(eq=False)
class _Part:
    """A gesture made ready for one rig and one way of playing it."""

    clip: Clip
    timing: Timing
    priority: int
    record: np.ndarray  # the fields of a TAKE that every playing shares


@dataclass(eq=False)
class _Take:
    event: GesturePlayed
    part: _Part
    record: np.ndarray
    stopped: bool = False

    def is_over(self, now: float) -> bool:
        start, end, stop, _, _, release = self.record.item()[:6]
        return bool(min(end, stop + release) <= now or stop <= start)


class Takes:
    """Keeps one bank of every clip that this world has used, and each avatar's takes in the order they are laid."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._slots = 4
        self._stock: Stock
        self._bank_changed = True
        self._takes: defaultdict[int, list[_Take]] = defaultdict(list)
        self._starts: dict[tuple[int, int], float] = {}  # by row and take: when loops that are out of step began
        self.table: Table[Performers] = cast.table(self._blank)
        cast.watch_aims(lambda: self.table.arrays.takes["aim"])
        cast.watch_aims(lambda: self.table.arrays.hands["aim"])
        self._restock()

    def _blank(self, rows: int) -> Performers:
        blank = Performers(np.zeros(rows, BEARING), np.zeros((rows, 2), REACH), np.zeros((rows, self._slots), TAKE))
        blank.hands["aim"][..., 3] = blank.takes["aim"][..., 3] = NO_AIM
        return blank

    @property
    def stock(self) -> Stock:
        """Up to date with the library's definitions and the cast's models."""
        if self._revision != self._cast.library.revision:
            self._restock()
        while len(self._stock.shapes) < len(self._cast.models):
            self._stock_model(self._cast.models[len(self._stock.shapes)].rig)
        if self._bank_changed:
            frames, masks, muscles = self._bank.arrays
            self._stock, self._bank_changed = self._stock._replace(frames=frames, masks=masks, muscles=muscles), False
        return self._stock

    def play(self, row: int, event: GesturePlayed) -> None:
        if self._revision != self._cast.library.revision:
            self._restock()
        if take := self._make(row, event):
            self._starts.pop((row, event.take), None)
            self._recall(row)
            if event.age and self._carry_on(row, take):
                return
            others = [other for other in self._takes[row] if other.stopped or other.event.take != event.take]
            self._hand_over(row, others, take)
            self._publish(row, [*others, take])

    def end(self, row: int, event: GestureEnded) -> None:
        for take in self._takes[row]:
            if take.event.take == event.take and not take.stopped:
                take.stopped, take.record["stop"] = True, event.time
                self._recall(row)
                self._publish(row, self._takes[row])
                return

    def retime(self, row: int, take: int, start: float) -> None:
        """Have a take that repeats come into step with one that began at `start`."""
        self._starts[row, take] = start

    def catch_up(self, dt: float) -> None:
        for (row, number), start in list(self._starts.items()):
            takes, error = self._takes.get(row, []), 0.0
            for slot, take in enumerate(takes):
                if take.event.take == number and not take.stopped:
                    record, speed = take.record, take.event.speed
                    error = start - float(record["start"])
                    if (self._cast.now - max(start, start - error)) * speed > record["lap_end"]:
                        error = math.remainder(error, float(record["lap_seconds"]) / speed)
                    record["start"] += math.copysign(min(abs(error) / max(_CATCH_UP, dt), _HARDEST) * dt, error)
                    self.table.arrays.takes["start"][row, slot] = record["start"]
            if abs(error) < 5e-4:
                del self._starts[row, number]

    def forget(self, row: int) -> None:
        self._takes.pop(row, None)

    def _carry_on(self, row: int, held: _Take) -> bool:
        """Put a held take in the place of the single playing that it grew from, if that is here."""
        takes, event = self._takes[row], held.event
        for index, take in enumerate(takes):
            if take.event.take != event.take or take.part is not held.part or take.stopped:
                continue
            start, end, fade_out = (float(take.record[field]) for field in ("start", "end", "fade_out"))
            if self._cast.now > start + held.record["lap_end"] / event.speed or self._cast.now > end - 0.8 * fade_out:
                # Heard too late to go on from where it is, so it begins again.
                take.stopped, take.record["stop"], held.record["start"] = True, self._cast.now, self._cast.now
                return False
            for field in ("start", "fade_in", "aim"):
                held.record[field] = take.record[field]
            self._publish(row, [*takes[:index], held, *takes[index + 1 :]])
            return True
        return False

    def _hand_over(self, row: int, others: list[_Take], take: _Take) -> None:
        """A gesture's own fades suit arms that hang. Slow them where another gesture or a mood has the arms."""
        event, record, arms = take.event, take.record, take.record["arms"]
        if not arms.any():
            return
        intent, stock = self._cast.intent.arrays, self.stock
        poses = [pose for pose in intent.poses[row].tolist() if 0 <= pose < stock.stills.shape[1]]
        masks = stock.masks[stock.stills[self._cast.places.arrays.model[row], poses, 1]]
        by_moods = intent.pose_weights[row, : len(poses)] @ masks[:, LOWER_ARM] @ arms > 0.3
        rivals = [other for other in others if not other.is_over(event.time) and other.record["arms"] @ arms > 0.3]
        # Never so slowly that it is still faint at a marked moment, such as a punch's hit.
        markers = (time / event.speed for time in take.part.timing.markers.values())
        fade = min(_HANDOVER, 0.3 * float(record["end"] - event.time), *markers)
        if by_moods or rivals:
            record["fade_in"] = max(float(record["fade_in"]), fade)
        if by_moods or not all(other.stopped for other in rivals):
            record["fade_out"] = max(float(record["fade_out"]), fade)
        for other in rivals:
            if other.record["stop"] == event.time:  # replaced: it lingers beneath its heir
                other.record["release"] = max(other.record["release"], 1.5 * record["fade_in"])

    def _recall(self, row: int) -> None:
        """The cast clears the aims of those who leave, in the table."""
        for slot, take in enumerate(self._takes[row]):
            if isinstance(take.event.target, str):
                take.record["aim"] = self.table.arrays.takes["aim"][row, slot]

    def _publish(self, row: int, takes: list[_Take]) -> None:
        takes = [take for take in takes if not take.is_over(self._cast.now)]
        surplus = [take for take in takes if take.stopped][:-_MOST_FADING]
        takes = self._takes[row] = [take for take in takes if take not in surplus]
        takes.sort(key=lambda take: (not take.event.spontaneous, take.part.priority))
        if len(takes) > self._slots:
            self._slots = len(takes) + 2
            self.table.grow(self._cast.capacity)
        performers = self.table.arrays
        for slot, take in enumerate(takes):
            performers.takes[row, slot] = take.record
        performers.bearings["takes"][row] = len(takes)

    def _make(self, row: int, event: GesturePlayed) -> _Take | None:
        part = self._part(event, self._cast.model_of(row).rig)
        if part is None or not (0 < event.speed < math.inf and event.weight >= 0):
            return None
        timing, repeats = part.timing, event.loop or event.hold
        if repeats and part.record["lap"][1] == 0:
            part.record["lap"], self._bank_changed = self._bank.add(lap(part.clip, *timing.sustain)), True
        seconds = math.inf if repeats else timing.duration / event.speed
        fade_in, fade_out = (max(fade / event.speed, _SHORTEST_FADE) for fade in (timing.fade_in, timing.fade_out))
        squeeze = min(max(seconds, 1e-3) / (fade_in + fade_out), 1.0)
        record = part.record.copy()
        record["start"], record["end"] = event.time - event.age, event.time - event.age + seconds
        record["fade_in"], record["fade_out"] = fade_in * squeeze, fade_out * squeeze
        record["weight"], record["speed"] = min(event.weight, 1.0), event.speed
        record["lap_end"], record["aim"] = timing.sustain[1] if repeats else math.inf, self._cast.aim(event.target)
        return _Take(event, part, record)

    def _part(self, event: GesturePlayed, rig: Rig) -> _Part | None:
        library, name = self._cast.library, event.gesture
        if name in library.compounds:
            return None
        called_layer = event.layer if event.layer in library.layers else None
        if event.layer and not called_layer:
            self._cast.warn_once(f'ignoring the unknown layer "{event.layer[:200]}"')
        key = name, rig.fingerprint, called_layer, event.mirror, event.additive, event.root_motion
        if key in self._parts:
            return self._parts[key]
        try:
            timing, clip = library.repertoire.timing(name), library.repertoire.gesture(name, rig)
        except AltiverseError as error:
            self._cast.warn_once(f"skipping a gesture: {error}")
            return None
        layer = library.layers.get(called_layer or timing.layer) or Layer()
        clip = unturned(clip) if event.root_motion else clip  # the heading makes its turn
        clip = reflected(clip, OPPOSITE_MUSCLE) if event.mirror else clip
        clip = relative(clip) if event.additive or timing.additive or layer.additive else clip
        # The layer that a gesture names for itself is mirrored with it; one that the call names is taken as it is.
        mask = clip.mask * (layer.mask()[OPPOSITE] if event.mirror and not called_layer else layer.mask())
        added, record = added_lanes(clip), np.zeros((), TAKE)
        record["stop"], record["release"] = math.inf, max(timing.fade_out, _SHORTEST_RELEASE)
        record["reel"], record["fps"] = self._bank.add(clip), clip.fps
        record["lap_seconds"] = max(timing.sustain[1] - timing.sustain[0], 1e-3)
        record["mask"], record["added"] = self._bank.add_mask(mask), self._bank.add_mask(added)
        record["keyed"], record["lifts_feet"] = clip.keyed, clip.lifts_feet or not clip.keyed
        record["aiming"], self._bank_changed = clip.aim, True
        record["arms"] = (mask * (1 - added))[list(LOWER_ARM)]
        self._parts[key] = _Part(clip, timing, layer.priority, record)
        return self._parts[key]

    def _restock(self) -> None:
        """Start a new bank, and move what is playing onto the new definitions."""
        self._revision = self._cast.library.revision
        self._bank = Bank(MUSCLE_COUNT)
        self._parts: dict[tuple[str, str, str | None, bool, bool, bool], _Part] = {}
        self._stock = Stock(
            *self._bank.arrays,
            stills=np.zeros((0, len(self._cast.library.pose_names), 4), np.int32),
            shapes=np.zeros(0, np.int32),
            fingers=np.array([self._bank.add_mask(finger_mask(side)) for side in range(2)], np.int32),
            means=rest_pose(2),
            sums=np.zeros((2, LANES), np.float32),
            weights=np.zeros(LANES, np.float32),
        )
        self._bank_changed = True
        for row, takes in self._takes.items():
            self._recall(row)
            renewed = []
            for old in takes:
                if take := self._make(row, old.event):
                    take.stopped = old.stopped
                    for field in ("start", "stop", "aim", "fade_in", "release"):
                        take.record[field] = old.record[field]
                    renewed.append(take)
            self._publish(row, renewed)

    def _stock_model(self, rig: Rig) -> None:
        library, bank = self._cast.library, self._bank
        stills = np.zeros((1, len(library.pose_names), 4), np.int32)
        for index, name in enumerate(library.pose_names):
            clip = library.repertoire.pose(name, rig)
            added = added_lanes(replace(clip, keyed=True))
            placed = clip.mask * (1 - added)
            outer = outer_arm(rig, clip.frames[0]) if placed[list(LOWER_ARM)].any() else -1
            stills[0, index] = bank.add(clip).first, bank.add_mask(placed), bank.add_mask(clip.mask * added), outer
        shapes = bank.add(Clip("hand shapes", shape_poses(rig), np.ones(LANES, np.float32))).first
        self._stock = self._stock._replace(
            stills=np.concatenate([self._stock.stills, stills]), shapes=np.append(self._stock.shapes, np.int32(shapes))
        )
        self._bank_changed = True
