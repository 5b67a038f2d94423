"""The stage that turns bones to the rotations which a game has set."""

from typing import NamedTuple

import numpy as np

from altiverse.body.pose.poser import Poser
from altiverse.body.pose.rotations import blended
from altiverse.events import LEVELS, Left
from altiverse.game_events import BonesSet
from altiverse.state.store import Store
from skeleton.core.humanoid import BONE_COUNT, Doubles, Ints

SET_BONE = np.dtype([("bone", "u1"), ("weight", "u1"), ("rotation", "<i2", 4)])  # a record of BonesSet, in body space
UNIT = 32767
_LONGEST_GLIDE = 0.1  # seconds


def glide_time(remote: bool, since_last: float) -> float:
    """An owner shows what is set at once. Others hear it 20 times a second, and glide from each to the next."""
    return max(min(since_last, _LONGEST_GLIDE), 0.0) * remote


class _Setting(NamedTuple):
    before: Doubles  # (55, 5) a rotation and a weight
    after: Doubles
    time: float
    span: float


class SetBones:
    def __init__(self, store: Store, poser: Poser) -> None:
        self._store, self._poser = store, poser
        self._data: dict[int, bytes] = {}
        self._settings: dict[int, _Setting] = {}
        self._stacked: tuple[Ints, list[Doubles]] | None = None
        store.events.on(BonesSet, self._set)
        store.events.on(Left, lambda row, _: self._forget(row))

    def records(self, row: int) -> dict[int, bytes]:
        """Those that stand, by bone."""
        return {int(each["bone"]): each.tobytes() for each in np.frombuffer(self._data.get(row, b""), SET_BONE)}

    def turn(self, now: float, dt: float) -> None:
        if not self._settings:
            return
        if self._stacked is None:
            columns = [np.array(column) for column in zip(*self._settings.values(), strict=True)]
            self._stacked = np.array(list(self._settings), np.int32), columns
        due = np.isin(self._stacked[0], self._store.avatar_rows)
        rows, (before, after, time, span) = self._stacked[0][due], (column[due] for column in self._stacked[1])
        along, pose = np.clip(1 + (now - time - span) / np.maximum(span, 1e-9), 0, 1), self._store.posture.arrays.pose
        index, bones = (before[..., 4] + after[..., 4]).nonzero()
        beneath = pose[rows[index], :, bones].astype(float)
        ends = [blended(beneath, end[index, bones, :4], end[index, bones, 4:]) for end in (before, after)]
        pose[rows[index], :, bones] = blended(ends[0], ends[1], along[index, None])
        self._poser.place(rows)
        for row in rows[(along == 1) & ~after[..., 4].any(1)].tolist():
            self._forget(row)

    def _set(self, row: int, event: BonesSet) -> None:
        records, after = np.frombuffer(event.data, SET_BONE), np.zeros((BONE_COUNT, 5))
        lengths = np.linalg.norm(records["rotation"].astype(float), axis=1, keepdims=True)
        if (records["bone"] >= BONE_COUNT).any() or not lengths.all():
            self._store.warn_once("skipping a bone or a rotation that cannot be")
            return
        after[records["bone"], :4] = records["rotation"] / lengths
        after[records["bone"], 4] = np.minimum(records["weight"] / LEVELS, 1)
        last = self._settings.get(row) or _Setting(after, np.zeros_like(after), -np.inf, 0)
        span = glide_time(bool(self._store.places.arrays.remote[row]), event.time - last.time)
        self._data[row], self._settings[row] = event.data, _Setting(last.after, after, event.time, span)
        self._stacked = None

    def _forget(self, row: int) -> None:
        if self._settings.pop(row, None):
            del self._data[row]
            self._stacked = None
