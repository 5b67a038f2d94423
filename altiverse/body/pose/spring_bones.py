"""The spring bones of every avatar that wears one model. They are cosmetic, so they move only when drawn."""

import math

import numpy as np

from altiverse.body.pose.buffers import Placement
from altiverse.models.model import Model, Springs
from altiverse_kernels.jit import kernel
from skeleton.core.easing import Records
from skeleton.core.humanoid import BONE_COUNT, Doubles, Floats, Ints
from skeleton.core.maths import Y, about
from skeleton.spring_bones import WORLD, Chains, at_rest, skin_chains, swing_chains


@kernel
def _swing_all(
    rows: Ints,
    slots: Ints,
    places: Placement,
    bones: tuple[Floats, Floats, Floats],
    chains: Chains,
    joints: Records,
    times: Doubles,
    now: float,
    out: Floats,
    stride: int,
) -> None:
    for index in range(len(rows)):
        row, at = rows[index], places.position
        slot, size = slots[row], places.scale[row] + 0.0
        root = about(Y, -math.radians(places.heading[row])), (-at[row, 0] / size, at[row, 1] / size, at[row, 2] / size)
        swing_chains(chains, joints[slot], (bones[0][row], bones[1][row], bones[2]), root, times[slot], now)
        times[slot] = now
        skin_chains(joints[slot], size, out, index * stride)


class SpringRunner:
    def __init__(self, model: Model, springs: Springs) -> None:
        def floats(array: np.ndarray) -> Floats:
            return np.array(array, np.float32, order="C")

        count, (rows, kinds, sources) = len(springs.parents), springs.constraints.T
        links, rules = np.zeros((count, 3), np.int32), np.zeros((count, 8), np.float32)
        links[rows], rules[rows] = (
            np.column_stack([kinds, sources, np.take(model.joint_parents, sources)]),
            springs.rules,
        )
        owners = np.concatenate([springs.parents, springs.collider_joints, springs.centres, links[rows, 1:].ravel()])
        self._rest = floats(np.vstack([model.rig.rest, np.zeros(3)]))
        self._chains = Chains(
            parents=np.array(springs.parents, np.int32),
            heads=floats(springs.heads),
            tails=floats(springs.tails),
            forces=floats(np.stack([springs.stiffness, np.clip(springs.drag, 0, 1), springs.radii], axis=1)),
            gravity=floats(springs.gravity),
            anchors=np.unique(owners[(owners < BONE_COUNT) & (owners != WORLD)]).astype(np.int32),
            collider_joints=np.array(springs.collider_joints, np.int32),
            colliders=floats(springs.colliders).reshape(-1, 7),
            collides=np.array(springs.collides, np.bool_, order="C"),
            placed=np.zeros((len(springs.collider_joints), 2, 3)),
            collider_kinds=np.resize(springs.collider_kinds, len(springs.collider_joints)).astype(np.int32),
            centres=np.array(springs.centres if len(springs.centres) else [WORLD] * count, np.int32),
            links=links,
            rules=rules,
        )
        self._joints = at_rest(0, model.first_twist - WORLD)
        self._times = np.zeros(0)  # when each was last drawn
        self._slots = np.zeros(0, np.int32)  # by row
        self._free: list[int] = []

    def add(self, row: int) -> None:
        if not self._free:
            used, more = len(self._times), max(len(self._times), 1)
            self._free = list(range(used, used + more))
            joints = at_rest(used + more, self._joints.shape[1])
            joints[:used] = self._joints
            self._joints, self._times = joints, np.pad(self._times, (0, more))
        self._slots = np.pad(self._slots, (0, max(row + 1 - len(self._slots), 0)))
        self._slots[row] = self._free.pop()
        self.reset(row)

    def remove(self, row: int) -> None:
        self._free.append(int(self._slots[row]))

    def reset(self, row: int) -> None:
        self._joints[self._slots[row]], self._times[self._slots[row]] = at_rest(1), -math.inf

    def write(
        self,
        rows: Ints,
        places: Placement,
        rotations: Floats,
        positions: Floats,
        now: float,
        out: Floats,
        stride: int,
    ) -> None:
        bones = rotations, positions, self._rest
        _swing_all(rows, self._slots, places, bones, self._chains, self._joints, self._times, now, out, stride)
