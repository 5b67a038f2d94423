"""A game's own clips in place of the procedural gait."""

from functools import cached_property

import numpy as np

from altiverse.body.locomotion.gait_clip_kernel import GaitClipRows, overlay_all
from altiverse.body.locomotion.kernels import Walk
from altiverse.events import GaitChanged, Left
from altiverse.startup.loading import need_all_kernels
from altiverse.state.motion.course import Course
from altiverse.state.store import Store, Table
from skeleton.core.clip import Clip
from skeleton.core.humanoid import rest_pose
from skeleton.core.rig import Rig
from skeleton.gait.clip_cycle import ClipCycle, cycle_of, loop_of
from skeleton.gait.clip_overlay import SLOTS
from skeleton.gait.proportions import Proportions
from skeleton.retarget import fitted


class GaitClips:
    def __init__(self, store: Store, course: Table[Course]) -> None:
        self._store = store
        self._course = course
        self._rows = np.zeros(0, np.int32)
        self._frames, self._contacts = rest_pose(0), np.zeros((0, 2), np.float32)
        self._banked: dict[tuple[Clip, Rig, bool], tuple[int, ClipCycle]] = {}
        store.events.on(GaitChanged, self._change)
        store.events.on(Left, self._leave)

    @cached_property
    def _cycles(self) -> Table[GaitClipRows]:
        """It is large, and most worlds never need it."""
        return self._store.table(GaitClipRows.blank)

    def lay(self, walk: Walk, builds: Proportions, now: float, dt: float) -> None:
        """Blend the clips over the procedural poses."""
        if len(self._rows):
            places, poses = self._store.places.arrays, self._store.posture.arrays.pose
            rows = np.intersect1d(self._rows, self._store.avatar_rows, assume_unique=True)  # those posed in this turn
            bank = self._cycles.arrays, self._frames, self._contacts
            overlay_all(rows, *bank, self._course.arrays, walk, builds, places.model, places.scale, poses, now, dt)

    def _change(self, row: int, event: GaitChanged) -> None:
        need_all_kernels()
        cycles, rhythm = self._cycles.arrays, self._course.arrays.rhythms[row]
        for index, (role, name) in enumerate((("idle", event.idle), ("walk", event.walk), ("run", event.run))):
            slot, clip = cycles.slots[row, index], self._store.library.clips.get(name or "")
            stride = speed = 0.0
            if clip is not None:
                first, cycle = self._bank(clip, self._store.model_of(row).rig, role == "idle")
                if slot["first"] != first or not slot["count"]:
                    self._retire(row, index)
                slot["first"], slot["count"], slot["seconds"] = first, len(cycle.frames), cycle.seconds
                slot["stride"], cycles.masks[row, index] = cycle.stride, clip.mask
                stride, speed = cycle.stride, cycle.stride / cycle.seconds
            elif name is not None:
                self._store.warn_once(f'the clip "{name[:80]}" is not loaded here, so the usual {role} is shown')
            slot["goal"] = clip is not None
            if role != "idle":
                rhythm[role + "_stride"], rhythm[role + "_speed"] = stride, speed
        self._rows = np.union1d(self._rows, [row]).astype(np.int32)

    def _retire(self, row: int, index: int) -> None:
        """Leave a role's clip to fade out in the spare slot."""
        slots, masks, _ = self._cycles.arrays
        spare = index + SLOTS // 2
        if slots["weight"][row, index] >= slots["weight"][row, spare]:
            fading = slots["weight"][row, spare]
            slots[row, spare], masks[row, spare] = slots[row, index], masks[row, index]
            slots["weight"][row, index], slots["goal"][row, spare] = fading, 0.0

    def _bank(self, clip: Clip, rig: Rig, whole: bool) -> tuple[int, ClipCycle]:
        """Where a clip's frames begin in the bank: all of them, or one cycle."""
        key = clip, rig, whole
        if key not in self._banked:
            cycle = loop_of(fitted(clip, rig)) if whole else cycle_of(fitted(clip, rig), rig)
            self._banked[key] = len(self._frames), cycle
            self._frames = np.concatenate([self._frames, cycle.frames])
            self._contacts = np.concatenate([self._contacts, cycle.contacts])
        return self._banked[key]

    def _leave(self, row: int, event: Left) -> None:
        self._rows = self._rows[self._rows != row]
