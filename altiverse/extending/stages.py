"""A game's own stages of a pose, and the arrays that they are given."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.body.body import BodySystem
from altiverse.body.pose.pipeline import PoseStage
from altiverse.body.pose.rotations import MIRRORED, from_degrees, product
from altiverse.errors import AltiverseError, log, unknown
from altiverse.handles.guarded import Guarded
from altiverse.state.store import Store
from skeleton.core.humanoid import BONE, BONE_COUNT, BONES, SHIFT, Doubles, Floats, Ints

_FLIP = np.array([-1, 1, 1], np.float32)
_FARTHEST_SHIFT = 100.0  # hip heights


class PoseBatch(Guarded, fixed="time dt bones"):
    """Some avatars' poses, in arrays with a row for each. Change `rotations` and `hips`; do not keep the batch."""

    def __init__(
        self, store: Store, place: Callable[[Ints], None], avatars: dict[int, Avatar], time: float, dt: float
    ) -> None:
        self._store, self._place, self._avatars, self._rows = store, place, avatars, store.avatar_rows
        self.time, self.dt, self.bones = time, dt, BONES
        pose = store.posture.arrays.pose[self._rows]
        self.rotations: Floats = np.ascontiguousarray(pose[:, :, :BONE_COUNT].transpose(0, 2, 1) * MIRRORED)
        self.hips: Floats = pose[:, :3, SHIFT] * _FLIP
        self._before = self.rotations.copy(), self.hips.copy()

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def avatars(self) -> list[Avatar]:
        return list(map(self._avatars.__getitem__, self._rows.tolist()))

    def index(self, avatar: Avatar) -> int | None:
        """Its row in the arrays, or None if it is not in this batch."""
        row = getattr(avatar, "_row", -1)
        index = int(np.searchsorted(self._rows, row))
        return index if index < len(self) and self._avatars[int(self._rows[index])] is avatar else None

    def bone(self, name: str) -> int:
        """Its column in the arrays."""
        return BONE[checks.choice("bone", name, BONE)]

    @property
    def positions(self) -> Doubles:
        """(avatars, 55, 3) where the bones are in the world, with the changes made so far. Read-only."""
        self._apply()
        self._place(self._rows)
        places, rows = self._store.places.arrays, self._rows
        local = self._store.posture.arrays.positions[rows] * places.scale[rows, None, None]
        x, y, z = np.moveaxis(local, -1, 0)
        heading = np.radians(places.heading[rows, None])
        sine, cosine = np.sin(heading), np.cos(heading)
        found: Doubles = np.stack([z * sine - x * cosine, y, x * sine + z * cosine], -1) + places.position[rows, None]
        found.flags.writeable = False  # a change to it would move nothing
        return found

    def turn(self, bone: str, degrees: Any) -> None:
        """Turn a bone further about its parent's axes, by (x, y, z) as an Entity's rotation, or by one for each row."""
        column, angles = self.bone(bone), np.asarray(degrees, float)
        if angles.shape not in ((3,), (len(self), 3)):
            raise AltiverseError(f"degrees must have the shape (3,) or ({len(self)}, 3), not {angles.shape}")
        self.rotations[:, column] = product(from_degrees(angles), self.rotations[:, column])

    def _apply(self) -> bool:
        """Write what has changed into the pose, and say whether anything had."""
        rotations, hips = np.asarray(self.rotations, np.float32), np.asarray(self.hips, np.float32)
        if (rotations.shape, hips.shape) != (self._before[0].shape, self._before[1].shape):
            raise AltiverseError("`rotations` and `hips` must keep their shapes")
        # A quaternion's four comparisons are read as one number, which is far quicker than `any`.
        differs = np.ascontiguousarray(rotations != self._before[0]).view(np.uint32)[..., 0]
        (indices, bones), shifted = differs.nonzero(), (hips != self._before[1]).any()
        changed = rotations[indices, bones].astype(float)
        lengths = np.sqrt(np.einsum("ij,ij->i", changed, changed))[:, None]
        if not (np.isfinite(lengths).all() and lengths.all() and (np.abs(hips) <= _FARTHEST_SHIFT).all()):
            raise AltiverseError(f"a rotation must be finite and not zero, and `hips` within {_FARTHEST_SHIFT:g}")
        pose = self._store.posture.arrays.pose
        pose[self._rows[indices], :, bones] = changed / lengths * MIRRORED
        pose[self._rows, :3, SHIFT] = hips * _FLIP
        self._before = rotations.copy(), hips.copy()
        return bool(len(indices) or shifted)


class GameStages:
    def __init__(self, store: Store, body: BodySystem, avatars: dict[int, Avatar]) -> None:
        self._store, self._body, self._avatars = store, body, avatars
        self._failed: dict[str, bool] = {}  # by name, for each of the game's stages

    def add(self, name: str, function: Callable[[PoseBatch], object], before: str | None, after: str | None) -> None:
        name, function = checks.text("a stage's name", name), checks.handler("a pose stage", function)
        if before is not None and after is not None:
            raise AltiverseError("a pose stage goes `before` one stage or `after` one, not both")
        pipeline = self._body.pipeline
        beside = checks.text("a stage's name", next(s for s in (before, after, pipeline.names[-1]) if s is not None))
        pipeline.insert(PoseStage(name, functools.partial(self._run, name, function)), beside, after=before is None)
        self._failed[name] = False

    def remove(self, name: str) -> None:
        if (name := checks.text("a stage's name", name)) not in self._failed:
            raise unknown("pose stage of the game's called", name, self._failed)
        del self._failed[name]
        self._body.pipeline.remove(name)

    def _run(self, name: str, function: Callable[[PoseBatch], object], now: float, dt: float) -> None:
        store, place = self._store, self._body.poser.place
        if not len(store.avatar_rows) or name not in self._failed:
            return
        batch, names = PoseBatch(store, place, self._avatars, now, dt), self._body.pipeline.names
        try:
            with store.frozen("a pose stage"):
                function(batch)
            changed = batch._apply()
        except Exception:
            if self._failed.get(name) is False:  # once, and not in every frame
                self._failed[name] = True
                log.exception('the pose stage "%s" failed, so its changes are left out', name)
            return
        if changed:
            place(store.avatar_rows)
            if names.index(name) < names.index("gait"):
                store.warn_once(f'the pose stage "{name}" can only read: "gait" follows it, and makes each pose afresh')
