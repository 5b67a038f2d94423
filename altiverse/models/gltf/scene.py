"""A glTF's nodes as one checked tree, with its skins."""

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.files import MAX_JOINTS
from altiverse.models.gltf.document import Document, pick
from skeleton.core.humanoid import Doubles
from skeleton.retarget.matrices import nearest_rotation, to_matrices, to_quaternions

_MAX_NODES = 32 * MAX_JOINTS


def compose(translations: Doubles, rotations: Doubles, scales: Doubles) -> Doubles:
    """Matrices (..., 4, 4) from translations, quaternions and scales."""
    matrices = np.zeros((*np.broadcast_shapes(translations.shape[:-1], rotations.shape[:-1], scales.shape[:-1]), 4, 4))
    matrices[..., :3, :3] = to_matrices(rotations) * scales[..., None, :]
    matrices[..., :3, 3] = translations
    matrices[..., 3, 3] = 1
    return matrices


class Scene:
    """Everything is indexed by the file's own node numbers."""

    def __init__(self, document: Document) -> None:
        self.document, self.nodes = document, document.root.nodes
        if len(self.nodes) > _MAX_NODES:
            raise AltiverseError(f"it has {len(self.nodes):,} nodes; the limit is {_MAX_NODES:,}")
        self.names = [node.name or f"node {index}" for index, node in enumerate(self.nodes)]
        self.parents = self._parents()
        self.order = self.below([node for node, parent in enumerate(self.parents) if parent < 0])
        if len(self.order) < len(self.nodes):
            raise AltiverseError("its nodes form a loop; export it again")
        scenes = document.root.scenes
        roots = pick(scenes, document.root.scene, "scene").nodes if scenes else []
        for root in roots:
            pick(self.nodes, root, "node")
        self.shown = self.below(roots) if roots else self.order
        self.joints = {joint for skin in document.root.skins for joint in skin.joints}
        for joint in self.joints:
            pick(self.nodes, joint, "node")
        most = max((len(skin.joints) for skin in document.root.skins), default=0)
        if most > MAX_JOINTS:
            raise too_many_joints(most)
        self.local = self._local()
        self.world = self.placed({})

    def below(self, tops: list[int]) -> list[int]:
        """These nodes and all under them, parents first."""
        found = list(dict.fromkeys(tops))
        seen = set(found)
        for node in found:
            fresh = [child for child in self.nodes[node].children if child not in seen]
            seen.update(fresh)
            found.extend(fresh)
        return found

    def placed(self, fixed: dict[int, Doubles]) -> Doubles:
        """World matrices (nodes, 4, 4), with some nodes put in `fixed` places."""
        world = self.local.copy()
        for node in self.order:
            if node in fixed:
                world[node] = fixed[node]
            elif self.parents[node] >= 0:
                world[node] = world[self.parents[node]] @ world[node]
        if not (np.abs(world) < 1e12).all():
            raise AltiverseError("its nodes have absurdly large transforms; export it again")
        return world

    def parts(self, node: int) -> dict[str, Doubles]:
        """A node's own translation, rotation and scale."""
        source = self.nodes[node]
        if source.matrix is None:
            return {name: np.array(getattr(source, name), float) for name in ("translation", "rotation", "scale")}
        linear = self.local[node, :3, :3]
        rotation = nearest_rotation(linear)
        scale = np.diagonal(rotation.T @ linear)
        return {"translation": self.local[node, :3, 3], "rotation": to_quaternions(rotation), "scale": scale}

    def is_skinned(self, node: int) -> bool:
        return 0 <= self.nodes[node].skin < len(self.document.root.skins)

    def inverse_binds(self, index: int) -> Doubles:
        skin = pick(self.document.root.skins, index, "skin")
        if skin.inverse_bind_matrices < 0:
            return np.tile(np.eye(4), (len(skin.joints), 1, 1))
        matrices = self.document.finite(skin.inverse_bind_matrices, "bind matrices", 16)
        if len(matrices) < len(skin.joints):
            raise AltiverseError(f"its skin {index} has fewer bind matrices than joints; export it again")
        binds = matrices[: len(skin.joints)].reshape(-1, 4, 4).transpose(0, 2, 1).astype(np.float64)
        binds[:, 3] = (0, 0, 0, 1)
        return binds

    def _parents(self) -> list[int]:
        parents = [-1] * len(self.nodes)
        for index, node in enumerate(self.nodes):
            for child in node.children:
                if pick(parents, child, "node") >= 0:
                    raise AltiverseError(f"its node {child} has two parents; export it again")
                parents[child] = index
        return parents

    def _local(self) -> Doubles:
        local = compose(
            np.array([node.translation for node in self.nodes], float).reshape(-1, 3),
            np.array([node.rotation for node in self.nodes], float).reshape(-1, 4),
            np.array([node.scale for node in self.nodes], float).reshape(-1, 3),
        )
        for index, node in enumerate(self.nodes):
            if node.matrix is not None:
                local[index, :3] = np.reshape(node.matrix, (4, 4)).T[:3]
        return local


def too_many_joints(count: int) -> AltiverseError:
    return AltiverseError(f"it has {count:,} joints; the limit is {MAX_JOINTS:,}, so export only the deforming bones")
