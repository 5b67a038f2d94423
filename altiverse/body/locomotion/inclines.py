"""Lays a body that lies or sits on the floor along the slope beneath it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from altiverse.level.queries import column
from altiverse.state.motion.motion import StanceChange
from altiverse.state.store import Store
from altiverse_kernels.jit import kernel
from skeleton.core.humanoid import HIPS, Doubles, Floats, Ints
from skeleton.core.maths import between, get_quat, multiply, rotate, set_quat, smoothstep, unit
from skeleton.gait.gait_pose import get_hips, set_hips
from skeleton.gait.stance_shape import DROP
from skeleton.gait.trajectory import Records

# Leg lengths to the left and ahead of its position: under the hips, heels, back, head and arms.
_LYING = np.array([(0, -0.45), (0, 0.5), (0, 0), (0, -0.95), (0, -1.35), (0.3, -0.6), (-0.3, -0.6)])
_SITTING = np.array([(0, -0.45), (0, -0.2), (0.25, -0.8), (-0.25, -0.8)])
_STEEPEST = 1.25  # a surface that would need a steeper body is a wall or a drop, and is not lain on
_GIVE = 0.02  # metres that a bump may press into the body
_REFIT = 0.1  # seconds


class _Planes(NamedTuple):
    planes: Doubles  # (rows, 3) in body space: the rise to the left, the rise ahead, and the height at the position
    fitted: Doubles  # (rows, 5) for which position, heading and revision of the level


class Inclines:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._table = store.table(lambda rows: _Planes(np.zeros((rows, 3)), np.zeros((rows, 5))))
        self._low: dict[int, tuple[Doubles, float]] = {}  # where each rests on the floor, and until when
        self._ground: Callable[[float, float], float] | None = None
        self._refit_at = 0.0

    def change_stance(self, row: int, change: StanceChange, settled_at: float) -> None:
        if change.name == "lie" or (change.name == "sit" and change.height == 0):
            spots = _SITTING if change.name == "sit" else -_LYING if change.fallen == "front" else _LYING
            self._low[row] = spots, math.inf
            self._table.arrays.fitted[row], self._refit_at = math.nan, 0.0
        elif row in self._low:
            self._low[row] = self._low[row][0], settled_at

    def forget(self, row: int) -> None:
        self._low.pop(row, None)

    def tilt(self, body: Records, shapes: Doubles, now: float) -> None:
        if self._low and (self._store.ground is not None or len(self._store.level)):
            if now >= self._refit_at:
                self._refit(body, now)
            self.lay(body, shapes)

    def lay(self, body: Records, shapes: Doubles) -> None:
        store, planes = self._store, self._table.arrays.planes
        tilt_all(store.avatar_rows, planes, shapes, body, store.places.arrays.model, store.posture.arrays.pose)

    def _refit(self, body: Records, now: float) -> None:
        store, places, table, self._refit_at = self._store, self._store.places.arrays, self._table.arrays, now + _REFIT
        for row in [row for row, (_, until) in self._low.items() if until < now]:
            del self._low[row]
            table.planes[row] = 0.0
        rows = np.array(list(self._low), np.int32)
        state = np.column_stack([places.position[rows], places.heading[rows], np.full(len(rows), store.level.revision)])
        stale = ~(np.abs(state - table.fitted[rows]).max(axis=1) < 0.003) | (store.ground is not self._ground)
        table.fitted[rows[stale]], self._ground = state[stale], store.ground
        for row in rows[stale].tolist():
            table.planes[row] = self._fit(row, self._low[row][0] * float(body["leg"][places.model[row]]))

    def _fit(self, row: int, spots: Doubles) -> Doubles:
        """The plane through the floor under `spots`, raised to rest on whatever stands proud of it."""
        store, places = self._store, self._store.places.arrays
        (x, y, z), size, turn = (
            places.position[row].tolist(),
            float(places.scale[row]),
            math.radians(places.heading[row]),
        )
        sine, cosine, points = math.sin(turn) * size, math.cos(turn) * size, [(0.0, 0.0, 0.0)]
        for left, ahead in spots.tolist():
            at_x, at_z = x + ahead * sine - left * cosine, z + ahead * cosine + left * sine
            most = _STEEPEST * math.hypot(left, ahead) * size + 0.1
            floor = store.ground(at_x, at_z) if store.ground else column(store.level.geometry, at_x, y + most, at_z)[0]
            if abs(floor - y) <= most:
                points.append((left, ahead, (floor - y) / size))
        spots, heights = np.array(points)[:, :2], np.array(points)[:, 2]
        middle = spots.mean(axis=0)
        slopes = np.linalg.lstsq(spots - middle, heights - heights.mean(), rcond=0.05)[0]
        proud = heights - spots @ slopes
        return np.append(slopes, max(proud.mean(), proud.max() - _GIVE / size))


@kernel
def tilt_all(rows: Ints, planes: Doubles, shapes: Doubles, body: Records, models: Ints, poses: Floats) -> None:
    """Turn each body about its position onto its plane, as its hips come down."""
    for row in rows:
        if planes[row, 0] != 0.0 or planes[row, 1] != 0.0 or planes[row, 2] != 0.0:
            build, pose = body[models[row]], poses[row]
            share = smoothstep(0.55 * build.leg, 0.25 * build.leg, build.stand_height - shapes[row, DROP])
            turn = between((0.0, 1.0, 0.0), unit((-planes[row, 0] * share, 1.0, -planes[row, 1] * share)))
            x, y, z = rotate(turn, get_hips(pose, build))
            set_hips(pose, build, (x, y + planes[row, 2] * share, z))
            set_quat(pose, HIPS, multiply(turn, get_quat(pose, HIPS)))
