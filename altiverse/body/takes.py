"""The gestures that avatars are playing, as slots that the blending kernel reads."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from altiverse.body.cast import Cast, Table
from altiverse.body.posing import BEARING, Performers, Stock
from altiverse.body.signals import MUSCLE_COUNT, NO_AIM
from altiverse.errors import AltiverseError
from altiverse.events import GestureEnded, GesturePlayed
from altiverse.library.layers import DEFAULT_LAYER, Layer
from face.muscles import MUSCLES
from skeleton.bank import Bank, Reel, added_lanes, lap, reflected, relative
from skeleton.clip import Clip
from skeleton.grips import finger_mask, shape_poses
from skeleton.humanoid import LANES, OPPOSITE, rest_pose
from skeleton.playback import TAKE
from skeleton.reaching import REACH
from skeleton.rig import Rig

_SHORTEST_FADE = 0.12  # seconds, however fast a gesture is played
_SHORTEST_RELEASE = 0.35
_MOST_FADING = 12  # interrupted takes of one avatar; past this the oldest vanish


def _opposite_muscle(name: str) -> int:
    swapped = name.replace("Left", "Right") if name.endswith("Left") else name.replace("Right", "Left")
    return MUSCLES.index(swapped)


_OPPOSITE_MUSCLES = np.array([_opposite_muscle(name) for name in MUSCLES], np.int32)


@dataclass
class _Take:
    event: GesturePlayed
    rank: tuple[bool, int]  # called gestures lie above spontaneous ones, and then by their layers' priority
    record: np.ndarray

    def is_over(self, now: float) -> bool:
        record = self.record
        return bool(min(record["end"], record["stop"] + record["release"]) <= now or record["stop"] <= record["start"])


class Takes:
    """Keeps one bank of every clip that this world has used, and each avatar's takes in the order they are laid."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._slots = 4
        self._takes: defaultdict[int, list[_Take]] = defaultdict(list)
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
        take = self._make(row, event)
        self._recall(row)
        takes = [
            other for other in self._takes[row] if other.event.take != event.take or other.record["stop"] < math.inf
        ]
        self._publish(row, takes if take is None else [*takes, take])

    def end(self, row: int, event: GestureEnded) -> None:
        self._recall(row)
        for take in self._takes[row]:
            if take.event.take == event.take and take.record["stop"] == math.inf:
                take.record["stop"] = event.time
        self._publish(row, self._takes[row])

    def forget(self, row: int) -> None:
        self._takes.pop(row, None)

    def _recall(self, row: int) -> None:
        """The cast clears the aims of those who leave, in the table."""
        for take, aim in zip(self._takes[row], self.table.arrays.takes["aim"][row], strict=False):
            take.record["aim"] = aim

    def _publish(self, row: int, takes: list[_Take]) -> None:
        takes = [take for take in takes if not take.is_over(self._cast.now)]
        surplus = {id(take) for take in [take for take in takes if take.record["stop"] < math.inf][:-_MOST_FADING]}
        takes = self._takes[row] = sorted((take for take in takes if id(take) not in surplus), key=lambda t: t.rank)
        if len(takes) > self._slots:
            self._slots = len(takes) + 2
            self.table.grow(self._cast.capacity)
        performers = self.table.arrays
        for slot, take in enumerate(takes):
            performers.takes[row, slot] = take.record
        performers.bearings["takes"][row] = len(takes)

    def _make(self, row: int, event: GesturePlayed) -> _Take | None:
        library, rig = self._cast.library, self._cast.model_of(row).rig
        if event.gesture in library.compounds:
            return None
        if event.gesture not in library.gestures and event.gesture not in library.clips:
            self._cast.warn_once(f'skipping the unknown gesture "{event.gesture[:200]}"')
            return None
        if not (0 < event.speed < math.inf and event.weight >= 0):
            return None
        try:
            timing = library.repertoire.timing(event.gesture)
            clip = library.repertoire.gesture(event.gesture, rig)
        except AltiverseError as error:
            self._cast.warn_once(f'skipping the gesture "{event.gesture[:200]}": {error}')
            return None
        layer = self._layer(event.layer or timing.layer or DEFAULT_LAYER)
        additive = event.additive or timing.additive or layer.additive
        key = (event.gesture, rig.fingerprint, event.mirror, additive)
        if key not in self._clips:
            clip = reflected(clip, _OPPOSITE_MUSCLES) if event.mirror else clip
            clip = relative(clip) if additive else clip
            self._clips[key] = clip, self._bank.add(clip)
        clip, reel = self._clips[key]

        record = np.zeros((), TAKE)
        seconds = timing.duration / event.speed
        record["start"], record["end"], record["stop"] = event.time, event.time + seconds, math.inf
        record["weight"], record["speed"], record["fps"] = min(event.weight, 1.0), event.speed, clip.fps
        record["reel"], record["lap_end"] = reel, math.inf
        fades = np.maximum(np.array([timing.fade_in, timing.fade_out]) / event.speed, _SHORTEST_FADE)
        record["release"] = max(timing.fade_out, _SHORTEST_RELEASE)
        if event.loop or event.hold:
            start, end = timing.sustain
            if key not in self._laps:
                self._laps[key] = self._bank.add(lap(clip, start, end))
            record["end"], record["lap"] = math.inf, self._laps[key]
            record["lap_end"], record["lap_seconds"] = end, max(end - start, 1e-3)
        else:
            fades *= min(max(seconds, 1e-3) / fades.sum(), 1.0)
        record["fade_in"], record["fade_out"] = fades
        # The layer that a gesture names for itself is mirrored with it; one that the call names is taken as it is.
        mask = layer.mask()[OPPOSITE] if event.mirror and not event.layer else layer.mask()
        record["mask"], record["added"] = self._bank.add_mask(clip.mask * mask), self._bank.add_mask(added_lanes(clip))
        record["keyed"], record["lifts_feet"] = clip.keyed, clip.lifts_feet or not clip.keyed
        record["aim"], record["aiming"] = self._cast.aim(event.target), clip.aim
        self._bank_changed = True
        return _Take(event, (not event.spontaneous, layer.priority), record)

    def _layer(self, name: str) -> Layer:
        layer: Layer | None = self._cast.library.layers.get(name)
        if layer is None and name != DEFAULT_LAYER:
            self._cast.warn_once(f'playing on the whole body instead of the unknown layer "{name[:200]}"')
        return layer or Layer()

    def _restock(self) -> None:
        """Start a new bank, and move what is playing onto the new definitions."""
        self._revision = self._cast.library.revision
        self._bank = Bank(MUSCLE_COUNT)
        self._clips: dict[tuple[str, str, bool, bool], tuple[Clip, Reel]] = {}
        self._laps: dict[tuple[str, str, bool, bool], Reel] = {}
        self._stock = Stock(
            *self._bank.arrays,
            stills=np.zeros((0, len(self._cast.library.pose_names), 3), np.int32),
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
                    take.record["stop"], take.record["aim"] = old.record["stop"], old.record["aim"]
                    renewed.append(take)
            self._publish(row, renewed)

    def _stock_model(self, rig: Rig) -> None:
        library, bank = self._cast.library, self._bank
        stills = np.zeros((1, len(library.pose_names), 3), np.int32)
        for index, name in enumerate(library.pose_names):
            clip = library.repertoire.pose(name, rig)
            added = added_lanes(replace(clip, keyed=True))
            stills[0, index] = bank.add(clip).first, *map(bank.add_mask, (clip.mask * (1 - added), clip.mask * added))
        shapes = bank.add(Clip("hand shapes", shape_poses(rig), np.ones(LANES, np.float32))).first
        self._stock = self._stock._replace(
            stills=np.concatenate([self._stock.stills, stills]), shapes=np.append(self._stock.shapes, np.int32(shapes))
        )
        self._bank_changed = True
