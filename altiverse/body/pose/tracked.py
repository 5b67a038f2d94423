"""Lays a player's tracked face and bones over what the moods do, and fades them in and out."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from altiverse.body.head.face_mixing import NOT_SET
from altiverse.body.head.system import HeadSystem
from altiverse.body.pose.poser import Poser
from altiverse.body.pose.rotations import blended
from altiverse.body.pose.set_bones import glide_time
from altiverse.events import LEVELS, Left
from altiverse.game_events import Tracked
from altiverse.state.store import Store, Table
from face.muscles import MUSCLE_COUNT
from skeleton.core.humanoid import BONE_COUNT, FOOT, HEAD, HIPS, NECK, SHIFT, TOES, UPPER_LEG, Doubles, Flags, Ints

HEAD_BONES = np.isin(np.arange(BONE_COUNT), (NECK, HEAD))
LEG_BONES = np.isin(np.arange(BONE_COUNT), (HIPS, *range(UPPER_LEG[0], TOES[1] + 1)))
UPPER_BONES = ~(HEAD_BONES | LEG_BONES)
PARTS = {"face": HEAD_BONES, "body": ~HEAD_BONES}
_FADE_IN, _FADE_OUT = 0.15, 0.45  # seconds
_MASK, _FACE, _UNSET = 7, MUSCLE_COUNT * 6 // 8, 63  # bytes, bytes, and a muscle's code
_SHIFTS = np.array([0, 10, 20])


def packed(muscles: Doubles, rotations: Doubles) -> bytes:
    """A bit for each bone, 30 for each rotation, and then 6 for each muscle if there are any. NaN is not tracked."""
    has, known = ~np.isnan(rotations[:, 3]), ~np.isnan(muscles)
    if not has.any() and not known.any():
        return b""
    turns = rotations[has] * np.copysign(1, rotations[has, 3:])
    steps = np.rint(turns[:, :3] / (1 + turns[:, 3:]) * 511).astype(np.int64) + 511  # stereographic
    data = np.packbits(has).tobytes() + (steps << _SHIFTS).sum(1).astype("<u4").tobytes()
    codes = np.where(known, np.rint(muscles * (_UNSET - 1)), _UNSET).astype(np.uint8)
    return bytes(data + np.packbits(np.unpackbits(codes[:, None], axis=1)[:, 2:]).tobytes() * bool(known.any()))


def unpacked(data: bytes) -> tuple[Doubles, Doubles] | None:
    """None if it is of the wrong length. Any bytes of the right one make a pose."""
    muscles, rotations = np.full(MUSCLE_COUNT, np.nan), np.full((BONE_COUNT, 4), np.nan)
    raw = np.frombuffer(data or bytes(_MASK), np.uint8)
    bones = np.unpackbits(raw[:_MASK])[:BONE_COUNT].nonzero()[0]
    end = _MASK + 4 * len(bones)
    if len(raw) not in (end, end + _FACE):
        return None
    points = ((np.frombuffer(raw[_MASK:end].tobytes(), "<u4")[:, None] >> _SHIFTS & 1023) - 511) / 511
    square = (points**2).sum(1, keepdims=True)
    rotations[bones] = np.hstack([2 * points, 1 - square]) / (1 + square)
    if len(raw) > end:
        codes = np.unpackbits(raw[end:]).reshape(-1, 6) @ (1 << np.arange(6)[::-1])
        muscles = np.where(codes == _UNSET, np.nan, codes / (_UNSET - 1))
    return muscles, rotations


class TrackedRows(NamedTuple):
    """The last of the 56 columns is the face's. What is no longer tracked keeps its value while it fades."""

    muscles: Doubles  # (rows, 2, 52) before the latest news, and since
    rotations: Doubles  # (rows, 2, 55, 4)
    glide: Doubles  # (rows, 56, 2) when the news came, and the seconds that it takes
    on: Flags  # (rows, 56)
    weights: Doubles  # (rows, 56)

    @classmethod
    def blank(cls, rows: int) -> "TrackedRows":
        columns = rows, BONE_COUNT + 1
        rotations = np.tile(np.array([0, 0, 0, 1.0]), (rows, 2, BONE_COUNT, 1))
        muscles = np.full((rows, 2, MUSCLE_COUNT), np.nan)
        return cls(muscles, rotations, np.zeros((*columns, 2)), np.zeros(columns, bool), np.zeros(columns))


class TrackedPose:
    def __init__(self, store: Store, poser: Poser, head: HeadSystem) -> None:
        self._store, self._poser, self._head = store, poser, head
        self._live: set[int] = set()
        store.events.on(Tracked, self._hear)
        store.events.on(Left, lambda row, _: self._live.discard(row))

    @cached_property
    def _table(self) -> Table[TrackedRows]:
        """It is large, and most worlds never need it."""
        return self._store.table(TrackedRows.blank)

    def show(self, row: int, part: str, muscles: Doubles, rotations: Doubles, time: float) -> None:
        """An owner calls this in every frame, and so sees more than it sends."""
        state, remote = self._table.arrays, bool(self._store.places.arrays.remote[row])
        mine = np.append(PARTS[part], part == "face")
        has = mine & np.append(~np.isnan(rotations[:, 3]), not np.isnan(muscles).all())
        along, fresh = self._along(row, time)[:, None], state.weights[row, :, None] == 0
        bones, (before, after) = has[:-1], state.rotations[row]
        before[bones] = np.where(fresh[:-1], rotations, blended(before, after, along[:-1]))[bones]
        after[bones] = rotations[bones]
        if has[-1]:
            before, after = state.muscles[row]
            shown = before + (after - before) * along[-1]
            before[:], after[:] = np.where(fresh[-1] | np.isnan(shown), muscles, shown), muscles
        if has.any():
            state.glide[row, has] = time, glide_time(remote, time - state.glide[row, has, 0].max())
            self._live.add(row)
        state.on[row, mine] = has[mine]

    def turn_upper_body(self, now: float, dt: float) -> None:
        """Before feet are planted, hands reach and arms are kept out of the body."""
        if self._live:
            state, rows = self._table.arrays, self._rows()
            weights = np.clip(state.weights[rows] + np.where(state.on[rows], dt / _FADE_IN, -dt / _FADE_OUT), 0, 1)
            state.weights[rows] = weights
            self._live.difference_update(rows[~weights.any(1) & ~state.on[rows].any(1)].tolist())
            self._turn(rows, UPPER_BONES, now)

    def express(self, now: float, dt: float) -> None:
        """The face's stage. The head and the legs are turned here, since gaze and planting would undo that."""
        if not self._live or not len(rows := self._rows()):
            self._head.express(now, dt)
            return
        state, faces, posture = self._table.arrays, self._head.faces, self._store.posture.arrays
        floor = posture.positions[rows][:, FOOT, 1].min(1)
        self._turn(rows, ~UPPER_BONES, now)
        self._poser.place(rows)
        if state.weights[rows, :-1][:, LEG_BONES].any():  # the lower foot stays on the ground
            hip_height = posture.positions[rows, HIPS, 1] / np.maximum(1 + posture.pose[rows, 1, SHIFT], 0.05)
            lifted = posture.positions[rows][:, FOOT, 1].min(1) - floor
            posture.pose[rows, 1, SHIFT] -= lifted / np.maximum(hip_height, 0.05)
            self._poser.place(rows)

        # For this frame, it is a glide from what the game has set to the tracked face, stopped at the fade's weight.
        rows = rows[state.weights[rows, -1] > 0]
        levels, glide = faces.set_levels[rows], faces.set_glide[rows]
        before, after = state.muscles[rows, 0], state.muscles[rows, 1]
        muscles, held = before + (after - before) * self._along(rows, now)[:, -1:], levels[:, 1]
        faces.set_levels[rows, 0] = held
        faces.set_levels[rows, 1] = np.where((held != NOT_SET) | np.isnan(muscles), held, np.rint(muscles * LEVELS))
        faces.set_glide[rows] = now - _eased(state.weights[rows, -1:]) + (0, 1)
        self._head.express(now, dt)
        faces.set_levels[rows], faces.set_glide[rows] = levels, glide

    def _rows(self) -> Ints:
        return np.intersect1d(list(self._live), self._store.avatar_rows).astype(np.int32)

    def _along(self, rows: Ints | int, now: float) -> Doubles:
        time, span = np.moveaxis(self._table.arrays.glide[rows], -1, 0)
        return np.clip(1 + (now - time - span) / np.maximum(span, 1e-9), 0, 1)  # type: ignore[no-any-return]

    def _turn(self, rows: Ints, chosen: Flags, now: float) -> None:
        state, pose = self._table.arrays, self._store.posture.arrays.pose
        index, bones = (state.weights[rows, :-1] * chosen).nonzero()
        if len(index):
            each, along = rows[index], self._along(rows, now)[index, bones, None]
            goal = blended(state.rotations[each, 0, bones], state.rotations[each, 1, bones], along)
            weights = _eased(state.weights[each, bones, None])
            pose[each, :, bones] = blended(pose[each, :, bones].astype(float), goal, weights)

    def _hear(self, row: int, event: Tracked) -> None:
        if (found := unpacked(event.data)) is None:
            self._store.warn_once("skipping tracking that cannot be read")
        elif event.closes or self._store.places.arrays.remote[row]:
            self.show(row, event.part, *found, event.time)


def _eased(weights: Doubles) -> Doubles:
    return weights * weights * (3 - 2 * weights)
