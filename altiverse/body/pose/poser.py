"""Turns gestures, mood poses, gaze and reaching into the place of every bone."""

import math

import numpy as np
from numpy.lib.stride_tricks import as_strided

from altiverse.body.pose.buffers import ModelRows, Placement
from altiverse.body.pose.finishing import finish_poses, skin_bones
from altiverse.body.pose.gesture_slots import GestureSlots
from altiverse.body.pose.layering import blend_layers
from altiverse.body.pose.spring_bones import SpringRunner
from altiverse.errors import AltiverseError, unknown
from altiverse.events import GestureEnded, GesturePlayed, Joined, Left, Point, Reached
from altiverse.models.model import Model
from altiverse.startup.loading import need_all_kernels
from altiverse.state.coordinates import direction_to_world
from altiverse.state.dispatcher import HandsChanged, ModelChanged
from altiverse.state.store import Store
from altiverse.state.tables import AT_POINT
from skeleton.core.humanoid import BONE, BONE_COUNT, LOWER_ARM, SIDES, UPPER_ARM, Doubles, Floats, Ints, rest_pose
from skeleton.core.maths import ZERO, Y, Z, about, rotate, unit
from skeleton.core.measurements import ARM, MEASUREMENTS, measure_arm, measure_rig, offsets
from skeleton.ik.two_bone_arm import AIM, POINT, TOUCH
from skeleton.twist_bones import skin_twists

_MANNERS = {"touch": TOUCH, "point": POINT, "aim": AIM}
_A_FRAME, _DRIFT = 0.06, 8.0  # the most seconds, and metres a second
_ALL = -1  # of a kernel's parts
_NOBODY = np.zeros(0, np.int32)


def _standing() -> Floats:
    """How an avatar waits for its first step."""
    pose = rest_pose()
    for side, sign in enumerate((-1, 1)):
        pose[:, UPPER_ARM[side]] = about(Z, sign * math.radians(78))
        pose[:, LOWER_ARM[side]] = about(Y, sign * math.radians(12))
    return pose


_STANDING = _standing()


class Poser:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.playbacks = GestureSlots(store)
        self._bodies = ModelRows(
            np.zeros(0, MEASUREMENTS), np.zeros((0, 2), ARM), np.zeros((0, BONE_COUNT, 4), np.float32)
        )
        self._springs: dict[Model, SpringRunner] = {}
        store.events.on(Joined, self._join)
        store.events.on(ModelChanged, self._change_model)
        store.events.on(Left, self._leave)
        store.events.on(GesturePlayed, self.playbacks.play)
        store.events.on(GestureEnded, self.playbacks.end)
        store.events.on(Reached, self._reach)
        store.events.on(HandsChanged, lambda row, change: self.grip(row, change.hand, change.holding))

    def blend(self, now: float, dt: float, parts: int = _ALL) -> None:
        """Lay mood poses and gestures over the gait's pose. It runs before the feet are planted."""
        store, bank_arrays = self._store, self.playbacks.bank_arrays
        moods = store.intent.arrays.poses, store.intent.arrays.pose_weights
        common = store.avatar_rows, self.placement(), self.measured(), self.playbacks.table.arrays
        blend_layers(*common, bank_arrays, store.posture.arrays, moods, float(now), float(dt), parts)

    def finish(self, now: float, dt: float, parts: int = _ALL) -> None:
        """Breathe, look and reach, and place every bone."""
        self._finish(self._store.avatar_rows, float(dt), parts)

    def place(self, rows: Ints) -> None:
        """Bring the bones' places up to date with the pose as it stands."""
        self._finish(rows, 0.0, 0)

    def grip(self, row: int, hand: str, closed: float) -> None:
        """Curl the fingers round something held. `hand` is left, right or both, and `closed` runs from 0 to 1."""
        sides = slice(None) if hand == "both" else SIDES.index(hand)
        self.playbacks.table.arrays.hands["closed"][row, sides] = min(max(float(closed), 0.0), 1.0)

    def nudges(self, row: int) -> Doubles:
        """(2, 3) how far each wrist is being moved to keep it out of the body, in body space."""
        return np.array(self.playbacks.table.arrays.hands["push"][row])

    def bone_position(self, row: int, bone: str | int) -> Point:
        places = self._store.places.arrays
        x, y, z = self._store.posture.arrays.positions[row, _bone_index(bone)].tolist()
        x, y, z = direction_to_world(float(places.heading[row]), (x, y, z))
        size, (east, up, north) = float(places.scale[row]), places.position[row].tolist()
        return east + x * size, up + y * size, north + z * size

    def bone_matrix(self, row: int, bone: str | int) -> Doubles:
        """4 × 4, for column vectors, with no scale. In the T-pose its axes are the avatar's right, up and forward."""
        x, y, z, w = self._store.posture.arrays.rotations[row, _bone_index(bone)].tolist()
        heading = float(self._store.places.arrays.heading[row])
        matrix = np.identity(4)
        for column, axis in enumerate(((-1.0, 0.0, 0.0), Y, Z)):
            matrix[:3, column] = direction_to_world(heading, rotate((x, y, z, w), axis))
        matrix[:3, 3] = self.bone_position(row, bone)
        return matrix

    def write_palettes(self, rows: Ints, model: Model, out: Floats) -> None:
        """Fill `out` (len(rows), joints, 3, 4) with the matrices that take the T-posed mesh to the world."""
        rows = np.ascontiguousarray(rows, np.int32)
        if out.shape != (len(rows), model.joint_count, 3, 4) or out.dtype != np.float32:
            raise AltiverseError(f"the palettes must be float32, of shape {(len(rows), model.joint_count, 3, 4)}")
        if not len(rows):
            return
        if out.strides[1:] != (48, 16, 4) or out.strides[0] <= 0 or out.strides[0] % 4:
            packed = np.empty(out.shape, np.float32)
            self.write_palettes(rows, model, packed)
            out[...] = packed
            return
        # As one flat run of memory, so that every kind of view is the same type to a kernel.
        stride = out.strides[0] // 4
        self._skin(rows, model, as_strided(out, ((len(rows) - 1) * stride + 12 * model.joint_count,), (4,)), stride)

    def _skin(self, rows: Ints, model: Model, out: Floats, stride: int) -> None:
        places, posture = self.placement(), self._store.posture.arrays
        rest = np.require(model.rig.rest, np.float32, ["C", "W"])
        skin_bones(
            np.arange(len(rows), dtype=np.int32), rows, places, posture.rotations, posture.positions, rest, out, stride
        )
        if model.twists:
            skin_twists(rows, posture.rotations, rest, model.twists, model.first_twist, out, stride)
        if springs := self._springs.get(model):
            springs.write(rows, places, posture.rotations, posture.positions, float(self._store.clock.now), out, stride)

    def _finish(self, rows: Ints, dt: float, parts: int = _ALL) -> None:
        store = self._store
        common = rows, self.placement(), self.measured(), self.playbacks.table.arrays
        finish_poses(*common, store.attention.arrays, store.posture.arrays, dt, parts)

    def placement(self) -> Placement:
        at = self._store.places.arrays
        return Placement(at.model, at.scale, at.position, at.velocity, at.heading, at.focus_height)

    def measured(self) -> ModelRows:
        known, models = self._bodies, self._store.models
        if len(known.physiques) < len(models):
            count = len(models)
            padded = np.pad(np.stack([offsets(model.rig) for model in models]), ((0, 0), (0, 0), (0, 1)))
            grown = ModelRows(np.zeros(count, MEASUREMENTS), np.zeros((count, 2), ARM), padded)
            grown.physiques[: len(known.physiques)], grown.arms[: len(known.arms)] = known.physiques, known.arms
            for index, model in list(enumerate(models))[len(known.physiques) :]:
                eyes_move = model.eye_range > 0 or bool(model.morph_names)
                grown.physiques[index] = measure_rig(model.rig, model.eye_range, eyes_move)
                grown.arms[index] = [measure_arm(model.rig, side) for side in range(2)]
            self._bodies = grown
        return self._bodies

    def _join(self, row: int, event: Joined) -> None:
        self._add_springs(row)
        self._store.posture.arrays.pose[row] = _STANDING
        self._finish(np.array([row], np.int32), 0.0)

    def _change_model(self, row: int, change: ModelChanged) -> None:
        if springs := self._springs.get(change.earlier):
            springs.remove(row)
        self._add_springs(row)
        self.playbacks.refit(row)
        self.place(np.array([row], np.int32))

    def _add_springs(self, row: int) -> None:
        model = self._store.model_of(row)
        if model.springs is not None and len(model.springs.parents):
            if model not in self._springs:
                need_all_kernels()
                self._springs[model] = SpringRunner(model, model.springs)
                self._skin(_NOBODY, model, np.zeros(0, np.float32), 0)  # compile now, not when it is first drawn
            self._springs[model].add(row)
        elif model.twists:
            self._skin(_NOBODY, model, np.zeros(0, np.float32), 0)

    def _leave(self, row: int, event: Left) -> None:
        self.playbacks.forget(row)
        if self._store.places.arrays.is_avatar[row] and (springs := self._springs.get(self._store.model_of(row))):
            springs.remove(row)

    def _reach(self, row: int, event: Reached) -> None:
        if event.hand not in SIDES or event.manner not in _MANNERS:
            self._store.warn_once(f'skipping a reach of the unknown kind "{event.hand[:40]} {event.manner[:40]}"')
            return
        hand = self.playbacks.table.arrays.hands[row, SIDES.index(event.hand)]
        aim, elapsed = self._store.aim(event.target), event.time - hand["asked_at"]
        # A point that is given afresh in every frame is one moving target, and is followed with no lag.
        drifted = aim[3] == hand["aim"][3] == AT_POINT and math.dist(aim[:3], hand["aim"][:3]) <= _DRIFT * elapsed
        hand["jumped"] |= not (drifted and elapsed < _A_FRAME)
        hand["aim"], hand["asked_at"], hand["late"] = aim, event.time, max(self._store.clock.now - event.time, 0.0)
        if event.target is not None:
            hand["manner"] = _MANNERS[event.manner]
            hand["palm"], hand["fingers"] = unit(event.palm or ZERO), unit(event.fingers or ZERO)


def _bone_index(bone: str | int) -> int:
    if type(bone) is int and 0 <= bone < BONE_COUNT:
        return bone
    if not isinstance(bone, str) or bone not in BONE:
        raise unknown("bone", bone, BONE)
    return BONE[bone]
