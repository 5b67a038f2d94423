"""How a body gets about: the gait, the stance and the feet that go with its course."""

import numpy as np

from altiverse.body.locomotion.gait_clips import GaitClips
from altiverse.body.locomotion.ground_probe import Ground, probe
from altiverse.body.locomotion.kernels import Walk, plant_all, stride_all
from altiverse.events import (
    StanceChanged,
)
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store


class Locomotion:
    def __init__(self, store: Store, motion: Motion) -> None:
        self._store, self._motion = store, motion
        self._walk = store.table(Walk.blank)
        self._clips = GaitClips(store, motion.course)
        self._ground = store.ground  # as the feet last knew it
        store.events.on(StanceChanged, self._change_stance)

    def stride(self, now: float, dt: float) -> None:
        """Write the pose that the layers build upon."""
        store, places, posture = self._store, self._store.places.arrays, self._store.posture.arrays
        if len(fresh := self._motion.take_unposed(store.avatar_rows)):
            self._walk.arrays.states[fresh] = np.zeros((), self._walk.arrays.states.dtype)
        stride_all(
            store.avatar_rows,
            self._motion.course.arrays,
            self._walk.arrays,
            self._motion.proportions(),
            places.model,
            places.scale,
            store.intent.arrays.gait,
            store.attention.arrays.weight_shift,
            posture.pose,
            posture.travel,
            store.ground is None,
            float(now),
            float(dt),
        )
        self._clips.lay(self._walk.arrays, self._motion.proportions(), float(now), float(dt))
        if store.ground is not self._ground:
            feet, self._ground = self._walk.arrays.feet, store.ground
            feet["probe"][store.avatar_rows] = True
            feet["rough"] = feet["fenced"] = feet["grade_x"] = feet["grade_z"] = 0
        if store.ground is not None:
            self._probe(store.ground)

    def plant(self, now: float, dt: float) -> None:
        """Pin the feet of the pose that the layers have made."""
        places, posture = self._store.places.arrays, self._store.posture.arrays
        rows, walk, builds = self._store.avatar_rows, self._walk.arrays, self._motion.proportions()
        plant_all(
            rows, walk, builds, places.model, places.scale, posture.pose, posture.free_legs, posture.sway, float(dt)
        )

    def _probe(self, ground: Ground) -> None:
        feet, places = self._walk.arrays.feet, self._store.places.arrays
        for row, side in np.argwhere(feet["probe"]).tolist():
            probe(ground, feet[row, side], self._motion.proportions().body[places.model[row]], float(places.scale[row]))

    def _change_stance(self, row: int, event: StanceChanged) -> None:
        if change := self._motion.stances.get(row):
            self._walk.arrays.keys[row], self._walk.arrays.times[row] = change.keys, change.times
