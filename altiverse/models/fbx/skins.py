"""FBX skin deformers as glTF skins."""

import numpy as np

from altiverse.models.fbx.objects import FbxFile, FbxObject, matrix_in
from altiverse.models.fbx.transforms import Hierarchy, affine
from altiverse.models.files import MAX_JOINTS, Budget
from altiverse.models.gltf.glb_writer import GlbWriter
from altiverse.models.gltf.meshes import Indices
from altiverse.models.gltf.scene import too_many_joints
from skeleton.core.humanoid import Doubles

_MOST_INFLUENCES = 8


class Skins:
    def __init__(self, file: FbxFile, hierarchy: Hierarchy, glb: GlbWriter, budget: Budget) -> None:
        self.hierarchy, self.glb, self.budget = hierarchy, glb, budget
        self._world = hierarchy.world({})
        self._bound: dict[int, Doubles] = {}  # where each bone stood when the meshes were bound, in the file's axes
        for pose in file.all("Pose"):
            for entry in pose.record.all("PoseNode") if pose.subkind == "BindPose" else ():
                model = file.find(entry.child("Node").integer())
                if model in hierarchy.index and hierarchy.nodes[hierarchy.index[model]].is_bone:
                    self._bind(hierarchy.index[model], matrix_in(entry.child("Matrix")))
        for deformer in file.all("Deformer"):
            if deformer.subkind == "Cluster" and (models := deformer.sources("Model")):
                self._bind(hierarchy.index[models[0]], matrix_in(deformer.record.child("TransformLink")))
        self._tops: list[int] = []  # the highest bone of each node's skeleton
        for number, node in enumerate(hierarchy.nodes):
            joined = node.parent >= 0 and (node.parent in self._bound or hierarchy.nodes[node.parent].is_bone)
            self._tops.append(self._tops[node.parent] if joined else number)

    def _bind(self, node: int, matrix: Doubles | None) -> None:
        if matrix is not None and abs(np.linalg.det(matrix)) > 1e-24:
            self._bound[node] = matrix @ affine(np.eye(3), self.hierarchy.nodes[node].pivot)

    def skin(self, geometry: FbxObject, owner: int, points: Doubles) -> tuple[int, Indices, Doubles] | None:
        """The glTF skin of a mesh whose `points` are in its glTF node's space, with each point's slots and weights."""
        nodes, ties = self.hierarchy.nodes, []
        binds: dict[int, Doubles] = {}
        for deformer in geometry.sources("Deformer", "Skin")[:1]:
            for cluster in deformer.sources("Deformer", "Cluster"):
                rows, weights = cluster.record.child("Indexes").integers(), cluster.record.child("Weights").floats()
                self.budget.spend(2048 + 32 * len(rows))
                if (models := cluster.sources("Model")) and len(rows) == len(weights):
                    bone = self.hierarchy.index[models[0]]
                    # In a file, Transform leads from the mesh's space to the bone's, whatever the SDK's manual says.
                    if (matrix := matrix_in(cluster.record.child("Transform"))) is None:
                        binds[bone] = np.linalg.pinv(self._world[bone]) @ self._world[owner]
                    else:
                        binds[bone] = nodes[bone].from_own_space @ matrix @ affine(np.eye(3), nodes[owner].pivot)
                    good = (rows >= 0) & (rows < len(points)) & (weights[:, 0] > 0) & (weights[:, 0] < 1e12)
                    ties.append((rows[good], np.full(good.sum(), bone), weights[good, 0]))
        if not any(len(rows) for rows, _, _ in ties):
            return None
        # A mesh lists only the bones that move it, but the bind pose is of the whole skeleton.
        if (known := next((bone for bone in binds if bone in self._bound), None)) is not None:
            tops, mesh = {self._tops[bone] for bone in binds}, self._bound[known] @ binds[known]
            others = [bone for bone in self._bound if bone not in binds and self._tops[bone] in tops]
            if len(binds) + len(others) <= MAX_JOINTS:
                binds |= {bone: np.linalg.solve(self._bound[bone], mesh).astype(np.float64) for bone in others}
        rows, bones, weights = map(np.concatenate, zip(*ties, strict=True))
        return self._add(binds), *_influences(points, rows, np.searchsorted(sorted(binds), bones), weights)

    def add_bare_skeleton(self) -> None:
        """For a file of motion alone. Its nodes are often saved in mid-action, so the skin offers a rest pose."""
        nodes = self.hierarchy.nodes
        bones = [number for number, node in enumerate(nodes) if node.is_bone]
        rest = dict(enumerate(self._world))
        if 2 * len(self._bound) > len(bones):
            rest = {bone: self.hierarchy.to_gltf @ matrix for bone, matrix in self._bound.items()}
        elif 4 * sum(not np.allclose(nodes[bone].before, np.eye(3)) for bone in bones) > len(bones):
            rest = dict(enumerate(self.hierarchy.zero_pose()))
        if binds := {bone: np.linalg.pinv(rest[bone]).astype(np.float64) for bone in bones if bone in rest}:
            self._add(binds)

    def _add(self, binds: dict[int, Doubles]) -> int:
        if len(binds) > MAX_JOINTS:
            raise too_many_joints(len(binds))
        self.budget.spend(256 * len(binds) + len(self._bound))
        matrices = self.glb.accessor(np.array([binds[joint].T for joint in sorted(binds)]))
        return self.glb.add("skins", {"joints": sorted(binds), "inverseBindMatrices": matrices})


def _nearest(points: Doubles, among: Doubles) -> Indices:
    """Not SciPy's KDTree, which would add 100 MB to every shipped game. A huge search is thinned, to stay quick."""
    stride = 1 + len(points) * len(among) // 200_000_000
    among = among[::stride]
    halves, blocks = (among * among).sum(axis=1) / 2, np.array_split(points, 1 + len(points) * len(among) // 2_000_000)
    nearest: Indices = np.concatenate([(halves - block @ among.T).argmin(axis=1) for block in blocks])
    return nearest * stride


def _influences(points: Doubles, rows: Indices, slots: Indices, weights: Doubles) -> tuple[Indices, Doubles]:
    order = np.lexsort((-weights, rows))
    rows, slots, weights = rows[order], slots[order], weights[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept, shape = ranks < _MOST_INFLUENCES, (len(points), 4 if ranks.max() < 4 else _MOST_INFLUENCES)
    all_slots, all_weights = np.zeros(shape, np.int64), np.zeros(shape)
    all_slots[rows[kept], ranks[kept]], all_weights[rows[kept], ranks[kept]] = slots[kept], weights[kept]
    if (loose := all_weights[:, 0] == 0).any():  # missed by the painter: they would stay behind
        tied = np.flatnonzero(~loose)
        nearest = tied[_nearest(points[loose], points[tied])]
        all_slots[loose], all_weights[loose] = all_slots[nearest], all_weights[nearest]
    return all_slots, all_weights / all_weights.sum(axis=1, keepdims=True)
