"""An avatar's calls that set its bones and muscles directly."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from altiverse import checks
from altiverse.body.body import BodySystem
from altiverse.body.head.face_mixing import NOT_SET
from altiverse.body.pose.rotations import MIRRORED, from_degrees
from altiverse.body.pose.set_bones import SET_BONE, UNIT
from altiverse.errors import AltiverseError, unknown
from altiverse.events import LEVELS
from altiverse.game_events import BonesSet, MusclesSet
from altiverse.handles.guarded import Guarded
from altiverse.state.store import Store
from face.muscles import MUSCLE, MUSCLE_COUNT, MUSCLE_NAMES, muscle_indices
from skeleton.core.humanoid import BONE


class Posable(Guarded, ABC):
    removed: bool
    _store: Store
    _body: BodySystem
    _row: int
    _unsent: dict[int, bytes] | None = None  # by bone: all that is to be set, once this frame's calls are over

    @property
    @abstractmethod
    def row(self) -> int: ...

    @property
    @abstractmethod
    def _own_row(self) -> int: ...

    def bone_rotation(self, bone: str) -> tuple[float, float, float, float]:
        """A quaternion (x, y, z, w), relative to the bone's parent. In the T-pose every bone has (0, 0, 0, 1)."""
        index = BONE[checks.choice("bone", bone, BONE)]
        self._body.update_lod.watch(self.row)
        x, y, z, w = (self._store.posture.arrays.pose[self.row, :, index] * MIRRORED).tolist()
        return x, y, z, w

    def set_bone_rotation(self, bone: str, rotation: Any, weight: float = 1.0) -> None:
        """Hold a bone at a quaternion, or at three angles as an Entity's `rotation`. None lets it go."""
        row, index = self._own_row, BONE[checks.choice("bone", bone, BONE)]
        share, record = round(checks.number("weight", weight, 0, 1) * LEVELS), b""
        if rotation is not None:
            record = np.array((index, share, np.rint(_quaternion(rotation) * MIRRORED * UNIT)), SET_BONE).tobytes()
        if self._unsent is None:  # however many bones are set at one time, that is one event
            self._unsent = self._body.set_bones.records(row)
            self._store.clock.at(self._store.clock.now, self._send_bones)
        self._unsent[index] = record if share else b""

    def _send_bones(self) -> None:
        records, self._unsent = {bone: data for bone, data in sorted((self._unsent or {}).items()) if data}, None
        if self.removed or self._store.places.arrays.remote[self._row]:
            return
        if records != self._body.set_bones.records(self._row):
            self._store.events.issue(self._row, BonesSet(b"".join(records.values())))

    def set_muscles(self, weights: Any) -> None:
        """Hold muscles at weights from 0 to 1: some by name, or all 52 in the order of `muscles`. None lets them go."""
        row, data = self._own_row, _muscle_bytes({} if weights is None else weights)
        if data != self._body.head.muscles_set(row):
            self._store.events.issue(row, MusclesSet(data))


def _quaternion(rotation: Any) -> Any:
    if hasattr(rotation, "get_i"):  # Panda3D's Quat has w first
        rotation = rotation.get_i(), rotation.get_j(), rotation.get_k(), rotation.get_r()
    parts = _numbers("a rotation", rotation)
    if parts.shape == (3,):
        return from_degrees(parts)
    if parts.shape != (4,) or not 1e-9 < np.abs(parts).max() < 1e9:
        raise AltiverseError(f"a rotation must be three angles or a quaternion (x, y, z, w), not {rotation!r:.80}")
    return parts / np.linalg.norm(parts)


def _numbers(name: str, values: Any) -> Any:
    try:
        found = np.asarray(values)
    except (TypeError, ValueError):
        found = np.asarray("")
    if found.dtype.kind not in "biuf" or not np.isfinite(found).all():
        raise AltiverseError(f"{name} must be finite numbers, not {values!r:.80}")
    return found.astype(float)


def _muscle_bytes(weights: Any) -> bytes:
    """A tracker's weights stray a little past their range, so they are clipped and not refused."""
    named = isinstance(weights, Mapping)
    values = _numbers("the muscles' weights", list(weights.values()) if named else weights)
    if values.shape != (len(weights) if named else MUSCLE_COUNT,):
        raise AltiverseError(f"set_muscles takes a dict of weights by name, or {MUSCLE_COUNT} weights in a list")
    if len(values) and not -0.5 <= values.min() <= values.max() <= 1.5:
        raise AltiverseError(f"a muscle's weight must be from 0 to 1, not {max(values, key=abs):g}")
    levels: bytes = np.rint(np.clip(values, 0, 1) * LEVELS).astype(np.uint8).tobytes()
    if not named or not levels:
        return levels
    data = bytearray([NOT_SET]) * MUSCLE_COUNT
    for name, level in sorted(zip(weights, levels, strict=True), key=lambda each: each[0] in MUSCLE):  # pairs first
        if not (indices := muscle_indices(name)):
            raise unknown("muscle", name, MUSCLE_NAMES)
        for index in indices:
            data[index] = level
    return bytes(data)
