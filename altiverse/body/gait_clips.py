"""A game's own clips in place of the procedural gait."""

import numpy as np

from altiverse.body.cast import Cast, Table
from altiverse.body.strides import Course, Walk
from altiverse.body.treading import Treads, tread_all
from altiverse.events import GaitChanged, Left
from skeleton.build import Builds
from skeleton.clip import Clip
from skeleton.humanoid import rest_pose
from skeleton.retarget import fitted
from skeleton.rig import Rig
from skeleton.treading import SLOTS
from skeleton.treads import Tread, cycle_of, loop_of


class GaitClips:
    def __init__(self, cast: Cast, course: Table[Course]) -> None:
        self._cast = cast
        self._course = course
        self._treads = cast.table(Treads.blank)
        self._rows = np.zeros(0, np.int32)
        self._frames, self._contacts = rest_pose(0), np.zeros((0, 2), np.float32)
        self._banked: dict[tuple[Clip, Rig, bool], tuple[int, Tread]] = {}
        cast.on(GaitChanged, self._change)
        cast.on(Left, self._leave)

    def lay(self, walk: Walk, builds: Builds, now: float, dt: float) -> None:
        """Blend the clips over the procedural poses."""
        if len(self._rows):
            places, poses = self._cast.places.arrays, self._cast.posture.arrays.pose
            rows = np.intersect1d(self._rows, self._cast.avatar_rows, assume_unique=True)  # those posed in this turn
            bank = self._treads.arrays, self._frames, self._contacts
            tread_all(rows, *bank, self._course.arrays, walk, builds, places.model, places.scale, poses, now, dt)

    def _change(self, row: int, event: GaitChanged) -> None:
        treads, rhythm = self._treads.arrays, self._course.arrays.rhythms[row]
        for index, (role, name) in enumerate((("idle", event.idle), ("walk", event.walk), ("run", event.run))):
            slot, clip = treads.slots[row, index], self._cast.library.clips.get(name or "")
            stride = speed = 0.0
            if clip is not None:
                first, tread = self._bank(clip, self._cast.model_of(row).rig, role == "idle")
                if slot["first"] != first or not slot["count"]:
                    self._retire(row, index)
                slot["first"], slot["count"], slot["seconds"] = first, len(tread.frames), tread.seconds
                slot["stride"], treads.masks[row, index] = tread.stride, clip.mask
                stride, speed = tread.stride, tread.stride / tread.seconds
            elif name is not None:
                self._cast.warn_once(f'the clip "{name[:80]}" is not loaded here, so the usual {role} is shown')
            slot["goal"] = clip is not None
            if role != "idle":
                rhythm[role + "_stride"], rhythm[role + "_speed"] = stride, speed
        self._rows = np.union1d(self._rows, [row]).astype(np.int32)

    def _retire(self, row: int, index: int) -> None:
        """Leave a role's clip to fade out in the spare slot."""
        slots, masks, _ = self._treads.arrays
        spare = index + SLOTS // 2
        if slots["weight"][row, index] >= slots["weight"][row, spare]:
            fading = slots["weight"][row, spare]
            slots[row, spare], masks[row, spare] = slots[row, index], masks[row, index]
            slots["weight"][row, index], slots["goal"][row, spare] = fading, 0.0

    def _bank(self, clip: Clip, rig: Rig, whole: bool) -> tuple[int, Tread]:
        """Where a clip's frames begin in the bank: all of them, or one cycle."""
        key = clip, rig, whole
        if key not in self._banked:
            tread = loop_of(fitted(clip, rig)) if whole else cycle_of(fitted(clip, rig), rig)
            self._banked[key] = len(self._frames), tread
            self._frames = np.concatenate([self._frames, tread.frames])
            self._contacts = np.concatenate([self._contacts, tread.contacts])
        return self._banked[key]

    def _leave(self, row: int, event: Left) -> None:
        self._rows = self._rows[self._rows != row]
