"""The gestures that avatars are playing, as slots that the blending kernel reads."""

import math
import struct
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from altiverse.body.acting import tracks
from altiverse.body.contact.landing import gesture_landings, pose_landings
from altiverse.body.pose.buffers import BEARING, PoseBuffers
from altiverse.body.pose.layering import BankArrays
from altiverse.errors import AltiverseError
from altiverse.events import GestureEnded, GesturePlayed
from altiverse.library.bake.baker import Timing
from altiverse.library.bake.keyframes import OPPOSITE_MUSCLE
from altiverse.library.schema.layers import Layer
from altiverse.library.schema.speech_rules import STROKE
from altiverse.state.store import Store, Table
from altiverse.state.tables import MUSCLE_COUNT, NO_AIM
from skeleton.blend.blending import facing_middle
from skeleton.blend.clip_bank import ClipBank, FrameRange, added_lanes, lap, reflected, relative
from skeleton.blend.playback import PLAYBACK
from skeleton.blend.root_rotation import unturned
from skeleton.core.clip import Clip
from skeleton.core.humanoid import HAND, LANES, LOWER_ARM, OPPOSITE, SHOULDER, SPINE, UPPER_LEG, Floats
from skeleton.core.measurements import outer_arm
from skeleton.core.rig import Rig
from skeleton.ik.grips import shape_poses
from skeleton.ik.two_bone_arm import REACH

_SHORTEST_FADE = 0.12  # seconds, however fast a gesture is played
_SHORTEST_RELEASE = 0.4
_HANDOVER = 0.5  # seconds in which a gesture takes over arms that are busy, and so may be far from where it starts
_CATCH_UP, _HARDEST = 0.15, 0.5  # seconds in which a loop makes up an error, and the most that its speed changes
_LONGEST_CATCH_UP = 2.0  # seconds
_PREPARED = 0.72  # of the time to a stroke: the hand must be up by then, to come down on its word
_RUBATO = 0.05  # of a clip's seconds
_MOST_FADING = 12  # interrupted takes of one avatar; past this the oldest vanish
_TIMES = struct.Struct("8d")  # a PLAYBACK's first fields, from `start` to `speed`


@dataclass(eq=False)
class _Prepared:
    """A gesture made ready for one rig and one way of playing it."""

    clip: Clip
    timing: Timing
    priority: int
    mask: Floats
    record: np.ndarray  # the fields of a PLAYBACK that every playing shares
    arms: list[float]  # as in the record


@dataclass(eq=False)
class _Playback:
    event: GesturePlayed
    part: _Prepared
    data: bytearray  # numpy is slow to copy records, so they are copied as bytes
    record: np.ndarray  # a view of that
    stopped: bool = False

    def is_over(self, now: float) -> bool:
        start, end, stop, _, _, release, _, _ = _TIMES.unpack_from(self.data)
        return bool(min(end, stop + release) <= now or stop <= start)


class GestureSlots:
    """Keeps one bank of every clip that this world has used, and each avatar's gestures in the order they are laid."""

    tracks: Floats  # what `acting` has measured of each frame in the bank

    def __init__(self, store: Store) -> None:
        self._store = store
        self._slots = 4
        self._load_gestures: BankArrays
        self.landings: Floats
        self._bank_changed = True
        self._playbacks: defaultdict[int, list[_Playback]] = defaultdict(list)
        self._starts: dict[tuple[int, int], float] = {}  # by row and take: when loops that are out of step began
        self.table: Table[PoseBuffers] = store.table(self._blank)
        store.watch_aims(lambda: self.table.arrays.playbacks["aim"])
        store.watch_aims(lambda: self.table.arrays.hands["aim"])
        self._restock()

    def _blank(self, rows: int) -> PoseBuffers:
        blank = PoseBuffers(
            np.zeros(rows, BEARING), np.zeros((rows, 2), REACH), np.zeros((rows, self._slots), PLAYBACK)
        )
        blank.hands["aim"][..., 3] = blank.playbacks["aim"][..., 3] = NO_AIM
        return blank

    @property
    def bank_arrays(self) -> BankArrays:
        """Up to date with the library's definitions and the store's models."""
        if self._revision != self._store.library.revision:
            self._restock()
        while len(self._load_gestures.shapes) < len(self._store.models):
            self._load_model_gestures(self._store.models[len(self._load_gestures.shapes)].rig)
        if self._bank_changed:
            frames, masks, muscles = self._bank.arrays
            self._load_gestures, self._bank_changed = (
                self._load_gestures._replace(frames=frames, masks=masks, muscles=muscles),
                False,
            )
        return self._load_gestures

    def play(self, row: int, event: GesturePlayed) -> None:
        if self._revision != self._store.library.revision:
            self._restock()
        if playback := self._make(row, event):
            self._starts.pop((row, event.take), None)
            self._recall(row)
            if event.age and self._carry_on(row, playback):
                return
            others = [other for other in self._playbacks[row] if other.stopped or other.event.take != event.take]
            self._hand_over(row, others, playback)
            self._publish(row, [*others, playback])

    def end(self, row: int, event: GestureEnded) -> None:
        for playback in self._playbacks[row]:
            if playback.event.take == event.take and not playback.stopped:
                playback.stopped, playback.record["stop"] = True, event.time
                self._recall(row)
                self._publish(row, self._playbacks[row])
                return

    def retime(self, row: int, playback: int, start: float) -> None:
        """Have a gesture that repeats come into step with one that began at `start`."""
        self._starts[row, playback] = start

    def catch_up(self, dt: float) -> None:
        for (row, number), start in list(self._starts.items()):
            playbacks, error = self._playbacks.get(row, []), 0.0
            for slot, playback in enumerate(playbacks):
                if playback.event.take == number and not playback.stopped:
                    record, speed = playback.record, playback.event.speed
                    error = start - float(record["start"])
                    # No two laps of a restyled gesture are alike, so it makes up whole ones too, if they are few.
                    alike = not (record["style"] or record["rubato"]) or abs(error) > _LONGEST_CATCH_UP
                    if alike and (self._store.clock.now - max(start, start - error)) * speed > record["lap_end"]:
                        error = math.remainder(error, float(record["lap_seconds"]) / speed)
                    record["start"] += math.copysign(min(abs(error) / max(_CATCH_UP, dt), _HARDEST) * dt, error)
                    self.table.arrays.playbacks["start"][row, slot] = record["start"]
            if abs(error) < 5e-4:
                del self._starts[row, number]

    def forget(self, row: int) -> None:
        self._playbacks.pop(row, None)

    def _carry_on(self, row: int, held: _Playback) -> bool:
        """Put a held take in the place of the single playing that it grew from, if that is here."""
        playbacks, event = self._playbacks[row], held.event
        for index, playback in enumerate(playbacks):
            if playback.event.take != event.take or playback.part is not held.part or playback.stopped:
                continue
            start, end, fade_out = (float(playback.record[field]) for field in ("start", "end", "fade_out"))
            if (
                self._store.clock.now > start + held.record["lap_end"] / event.speed
                or self._store.clock.now > end - 0.8 * fade_out
            ):
                # Heard too late to go on from where it is, so it begins again.
                playback.stopped, playback.record["stop"], held.record["start"] = (
                    True,
                    self._store.clock.now,
                    self._store.clock.now,
                )
                return False
            for field in ("start", "fade_in", "aim"):
                held.record[field] = playback.record[field]
            self._publish(row, [*playbacks[:index], held, *playbacks[index + 1 :]])
            return True
        return False

    def _hand_over(self, row: int, others: list[_Playback], playback: _Playback) -> None:
        """A gesture's own fades suit arms that hang. Slow them where another gesture or a mood has the arms."""
        event, record, (left, right) = playback.event, playback.record, playback.part.arms
        if not (left or right):
            return
        intent, bank_arrays = self._store.intent.arrays, self.bank_arrays
        model, held = self._store.places.arrays.model.item(row), 0.0
        for pose, weight in zip(intent.poses[row].tolist(), intent.pose_weights[row].tolist(), strict=True):
            if 0 <= pose < bank_arrays.stills.shape[1]:
                mask = bank_arrays.masks[bank_arrays.stills.item(model, pose, 1)]
                held += weight * (left * mask.item(LOWER_ARM[0]) + right * mask.item(LOWER_ARM[1]))
        by_moods = held > 0.3
        sharing = [other for other in others if left * other.part.arms[0] + right * other.part.arms[1] > 0.3]
        rivals = [other for other in sharing if not other.is_over(event.time)]
        if not (by_moods or rivals):
            return
        # Never so slowly that it is still faint at a marked moment, such as a punch's hit.
        marked = playback.part.timing.markers.items()
        markers = (time / event.speed * (_PREPARED if name == STROKE else 1.0) for name, time in marked)
        fade = min(_HANDOVER, 0.3 * (float(record["end"]) - event.time), *markers)
        record["fade_in"] = max(float(record["fade_in"]), fade)
        if by_moods or not all(other.stopped for other in rivals):
            record["fade_out"] = max(float(record["fade_out"]), fade)
        for other in rivals:
            if other.record["stop"] == event.time:  # replaced: it lingers beneath its heir
                other.record["release"] = max(other.record["release"], 1.5 * record["fade_in"])

    def _recall(self, row: int) -> None:
        """The store clears the aims of those who leave, in the table."""
        for slot, playback in enumerate(self._playbacks[row]):
            if isinstance(playback.event.target, str):
                playback.record["aim"] = self.table.arrays.playbacks["aim"][row, slot]

    def _publish(self, row: int, playbacks: list[_Playback]) -> None:
        playbacks = [playback for playback in playbacks if not playback.is_over(self._store.clock.now)]
        surplus = [playback for playback in playbacks if playback.stopped][:-_MOST_FADING]
        playbacks = self._playbacks[row] = [playback for playback in playbacks if playback not in surplus]
        playbacks.sort(key=lambda playback: (not playback.event.spontaneous, playback.part.priority))
        if len(playbacks) > self._slots:
            self._slots = len(playbacks) + 2
            self.table.grow(self._store.capacity)
        buffers = self.table.arrays
        if data := b"".join([playback.data for playback in playbacks]):
            buffers.playbacks[row].view(np.uint8).data[: len(data)] = data
        buffers.bearings["takes"][row] = len(playbacks)

    def _make(self, row: int, event: GesturePlayed) -> _Playback | None:
        part = self._part(event, rig := self._store.model_of(row).rig)
        if part is None or not (0 < event.speed < math.inf and event.weight >= 0):
            return None
        timing, repeats = part.timing, part.timing.repeats(event)
        if repeats and part.record["lap"][1] == 0:
            part.record["lap"] = self._add(lap(part.clip, *timing.sustain), rig, part.mask)
        seconds = math.inf if event.loop or event.hold else timing.duration / event.speed
        fade_in, fade_out = (max(fade / event.speed, _SHORTEST_FADE) for fade in (timing.fade_in, timing.fade_out))
        squeeze = min(max(seconds, 1e-3) / (fade_in + fade_out), 1.0)
        data, start = bytearray(part.record.tobytes()), event.time - event.age
        record, release = np.ndarray((), PLAYBACK, data), max(timing.fade_out, _SHORTEST_RELEASE)
        fades = fade_in * squeeze, fade_out * squeeze, release
        _TIMES.pack_into(data, 0, start, start + seconds, math.inf, *fades, min(event.weight, 1.0), event.speed)
        record["lap_end"], record["aim"] = timing.sustain[1] if repeats else math.inf, self._store.aim(event.target)
        self._act(row, event, part, record)
        return _Playback(event, part, data, record)

    def _act(self, row: int, event: GesturePlayed, part: _Prepared, record: np.ndarray) -> None:
        """Say how far the style and the rest of the body bear on one playing."""
        share = float(part.clip.keyed) if event.style is None else event.style
        style = 0.0 if event.style is None and part.timing.is_blow else share
        record["style"], record["support"] = style * record["style"].item(), share * record["support"].item()
        record["rubato"] = 0.0 if part.timing.markers or event.root_motion else _RUBATO * share
        record["draws"] = tracks.draws(self._store.places.arrays.seed.item(row), event.take, event.gesture)
        if event.loop or event.hold:
            record["step"][4] = 1e9

    def _add(self, clip: Clip, rig: Rig, mask: Floats) -> FrameRange:
        """Put a clip in the bank, with its tracks under the same numbers."""
        frames, self._bank_changed = self._bank.add(clip), True
        if missing := len(self._bank.arrays[0]) - len(self.tracks):
            self.tracks = np.concatenate([self.tracks, np.zeros((missing, tracks.COLUMNS), np.float32)])
            self.landings = np.concatenate([self.landings, np.zeros((missing, 2), np.float32)])
        self.tracks[frames.first :][: frames.frames] = tracks.measure(clip, rig, mask)
        return frames

    def _part(self, event: GesturePlayed, rig: Rig) -> _Prepared | None:
        library = self._store.library
        name = event.variant if event.variant in library.gestures else event.gesture
        if name in library.compounds:
            return None
        called_layer = event.layer if event.layer in library.layers else None
        if event.layer and not called_layer:
            self._store.warn_once(f'ignoring the unknown layer "{event.layer[:200]}"')
        key = name, rig.fingerprint, called_layer, event.mirror, event.additive, event.root_motion
        if key in self._parts:
            return self._parts[key]
        try:
            timing, clip = library.baker.timing(name), library.baker.gesture(name, rig)
        except AltiverseError as error:
            self._store.warn_once(f"skipping a gesture: {error}")
            return None
        layer = library.layers.get(called_layer or timing.layer) or Layer()
        clip = unturned(clip) if event.root_motion else clip  # the heading makes its turn
        clip = reflected(clip, OPPOSITE_MUSCLE) if event.mirror else clip
        clip = relative(clip) if event.additive or timing.additive or layer.additive else clip
        # The layer that a gesture names for itself is mirrored with it; one that the call names is taken as it is.
        mask = clip.mask * (layer.mask()[OPPOSITE] if event.mirror and not called_layer else layer.mask())
        added, record = added_lanes(clip), np.zeros((), PLAYBACK)
        record["frames"], record["fps"] = self._add(clip, rig, mask), clip.fps
        record["lap_seconds"] = max(timing.sustain[1] - timing.sustain[0], 1e-3)
        record["mask"], record["added"] = self._bank.add_mask(mask), self._bank.add_mask(added)
        record["keyed"], record["lifts_feet"] = clip.keyed, clip.lifts_feet or not clip.keyed
        record["aiming"] = clip.aim
        record["arms"] = (mask * (1 - added))[list(LOWER_ARM)]
        record["trunk"], record["legs"] = mask[SPINE] * (1 - added[SPINE]), mask[list(UPPER_LEG)].any()
        definition, measured = library.gestures.get(name), self.tracks[record["frames"][0] :][: len(clip.frames)]
        record["free"] = tracks.free_hands(definition, library.poses, event.mirror)
        if definition and definition.keys:
            landings = gesture_landings(definition, library.poses, len(clip.frames), event.mirror)
            self.landings[record["frames"][0] :][: len(landings)] = landings
        record["joined"] = record["arms"].all() and tracks.hands_join(measured, rig)
        if not record["legs"]:
            record["step"] = tracks.plan_step(measured, clip.fps, definition.step if definition else "none")
        # Nothing moves outside a layer that the call names.
        arms = [mask[SHOULDER[side] : HAND[side] + 1] for side in range(2) if record["arms"][side]]
        record["style"], record["support"] = not called_layer or all(map(np.all, arms)), not called_layer
        self._parts[key] = _Prepared(clip, timing, layer.priority, mask, record, record["arms"].tolist())
        return self._parts[key]

    def _restock(self) -> None:
        """Start a new bank, and move what is playing onto the new definitions."""
        self._revision = self._store.library.revision
        self._bank = ClipBank(MUSCLE_COUNT)
        self.tracks = np.zeros((0, tracks.COLUMNS), np.float32)
        self.landings = np.zeros((0, 2), np.float32)  # likewise by frame
        self.pose_landings = pose_landings(self._store.library.poses)
        self._parts: dict[tuple[str, str, str | None, bool, bool, bool], _Prepared] = {}
        self._load_gestures = BankArrays(
            *self._bank.arrays,
            stills=np.zeros((0, len(self._store.library.pose_names), 4), np.int32),
            shapes=np.zeros(0, np.int32),
        )
        self._bank_changed = True
        for row in self._playbacks:
            self.refit(row)

    def refit(self, row: int) -> None:
        """Carry on with what is playing, by the definitions and the rig as they are now."""
        if row not in self._playbacks:
            return
        self._recall(row)
        renewed = []
        for old in self._playbacks[row]:
            if playback := self._make(row, old.event):
                playback.stopped = old.stopped
                for field in ("start", "stop", "aim", "fade_in", "release"):
                    playback.record[field] = old.record[field]
                renewed.append(playback)
        self._publish(row, renewed)

    def _load_model_gestures(self, rig: Rig) -> None:
        library, bank = self._store.library, self._bank
        stills = np.zeros((1, len(library.pose_names), 4), np.int32)
        for index, name in enumerate(library.pose_names):
            clip = library.baker.pose(name, rig)
            added = added_lanes(replace(clip, keyed=True))
            placed = clip.mask * (1 - added)
            outer = outer_arm(rig, clip.frames[0]) if placed[list(LOWER_ARM)].any() else -1
            frame = bank.add(replace(clip, frames=facing_middle(clip.frames))).first
            stills[0, index] = frame, bank.add_mask(placed), bank.add_mask(clip.mask * added), outer
        shapes = bank.add(Clip("hand shapes", shape_poses(rig), np.ones(LANES, np.float32))).first
        self._load_gestures = self._load_gestures._replace(
            stills=np.concatenate([self._load_gestures.stills, stills]),
            shapes=np.append(self._load_gestures.shapes, np.int32(shapes)),
        )
        self._bank_changed = True
