"""How a body gets about: the gait, the stance and the feet that go with its course."""

import numpy as np

from altiverse.body.locomotion.gait_clips import GaitClips
from altiverse.body.locomotion.ground_probe import Ground, probe, probe_all
from altiverse.body.locomotion.inclines import Inclines
from altiverse.body.locomotion.kernels import Walk, plant_all, stride_all
from altiverse.body.locomotion.riding import carry_feet
from altiverse.events import (
    Left,
    StanceChanged,
)
from altiverse.state.motion.motion import Motion
from altiverse.state.motion.platforms import Rides
from altiverse.state.store import Store
from skeleton.core.easing import Records
from skeleton.core.humanoid import Doubles
from skeleton.gait.stance_shape import LIMP


class Locomotion:
    def __init__(self, store: Store, motion: Motion) -> None:
        self._store, self._motion = store, motion
        self._walk = store.table(Walk.blank)
        self._clips = GaitClips(store, motion.course)
        self._inclines = Inclines(store)
        self._any_limp = False
        self._ground = store.ground, store.on_level  # as the feet last knew them
        motion.platforms.on_carried.append(self._carry_feet)
        store.events.on(Left, lambda row, _: self._inclines.forget(row))
        store.events.on(StanceChanged, self._change_stance)

    def stride(self, now: float, dt: float) -> None:
        """Write the pose that the layers build upon."""
        store, places, posture = self._store, self._store.places.arrays, self._store.posture.arrays
        rows, builds, ground, on_level = store.avatar_rows, self._motion.proportions(), store.ground, store.on_level
        if len(fresh := self._motion.take_unposed(rows)):
            self._walk.arrays.states[fresh] = np.zeros((), self._walk.arrays.states.dtype)
        stride_all(
            rows,
            self._motion.course.arrays,
            self._walk.arrays,
            builds,
            places.model,
            places.scale,
            store.intent.arrays.gait,
            store.attention.arrays.weight_shift,
            posture.pose,
            posture.travel,
            ground is None and not on_level,
            float(now),
            float(dt),
        )
        if self._any_limp:
            self._go_limp(now)
        self._clips.lay(self._walk.arrays, builds, float(now), float(dt))
        if (ground, on_level) != self._ground:
            feet, self._ground = self._walk.arrays.feet, (ground, on_level)
            feet["probe"][rows] = True
            feet["rough"] = feet["fenced"] = feet["grade_x"] = feet["grade_z"] = 0
        if ground is not None:
            self._probe(Ground(ground, store.level.geometry, 0.0, 0.0, 0.0))
        elif on_level:
            self._probe_level()

    @property
    def gait_states(self) -> Records:
        """By row."""
        return self._walk.arrays.states

    def plant(self, now: float, dt: float) -> None:
        """Pin the feet of the pose that the layers have made."""
        places, posture = self._store.places.arrays, self._store.posture.arrays
        rows, walk, builds = self._store.avatar_rows, self._walk.arrays, self._motion.proportions()
        plant_all(
            rows,
            walk,
            builds,
            places.model,
            places.scale,
            posture.pose,
            posture.free_legs,
            posture.sway,
            posture.balance,
            float(dt),
        )
        self._inclines.tilt(builds.body, walk.shapes, self._store.clock.now)

    def warm_up(self) -> None:
        """Compile now what only a level needs."""
        self._probe_level()
        self._carry_feet(self._motion.platforms.rides.arrays, np.zeros((0, 4, 4)))
        self._inclines.lay(self._motion.proportions().body, self._walk.arrays.shapes)

    def _go_limp(self, now: float) -> None:
        """A mood's stoop or a turn of the gaze would put a fallen body through the floor."""
        store, limp = self._store, self._walk.arrays.shapes[:, LIMP]
        if len(rows := store.avatar_rows[limp[store.avatar_rows] > 1e-6]):
            share = np.maximum(1 - limp[rows], 0)
            store.intent.arrays.pose_weights[rows] *= share[:, None]
            store.attention.arrays.gaze_weight[rows] *= share
        else:
            self._any_limp = bool(limp.max() > 1e-6 or self._walk.arrays.times[:, 0, 1].max() > now)

    def _carry_feet(self, rides: Rides, changes: Doubles) -> None:
        carry_feet(self._walk.arrays.feet, rides.carrier, changes)

    def _probe_level(self) -> None:
        store, places, walk = self._store, self._store.places.arrays, self._walk.arrays
        body = self._motion.proportions().body
        probe_all(store.avatar_rows, store.level.geometry, walk.states, walk.feet, body, places.model, places.scale)

    def _probe(self, ground: Ground) -> None:
        feet, places = self._walk.arrays.feet, self._store.places.arrays
        for row, side in np.argwhere(feet["probe"]).tolist():
            probe(ground, feet[row, side], self._motion.proportions().body[places.model[row]], float(places.scale[row]))

    def _change_stance(self, row: int, event: StanceChanged) -> None:
        if change := self._motion.stances.get(row):
            self._walk.arrays.keys[row], self._walk.arrays.times[row] = change.keys, change.times
            self._any_limp |= bool(change.keys[:, LIMP].any())
            self._inclines.change_stance(row, change, self._motion.settled_at(row))
