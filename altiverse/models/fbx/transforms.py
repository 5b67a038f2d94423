"""FBX's pivots, rotation orders, scale inheritance, axes and units, as one plain matrix for each node."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from altiverse.models.fbx.objects import FbxFile, FbxObject
from altiverse.models.fbx.records import damaged
from skeleton.core.humanoid import Doubles

# By RotationOrder: the axes, in the order in which they are turned about.
_ORDERS = {0: (0, 1, 2), 1: (0, 2, 1), 2: (1, 2, 0), 3: (1, 0, 2), 4: (2, 0, 1), 5: (2, 1, 0)}
# InheritType. The third, 1, is the plain product of matrices.
_SCALE_AFTER_ROTATION, _NO_PARENT_SCALE = 0, 2


@dataclass(frozen=True, eq=False)
class Channels:
    """What can be keyed on a node. Each is (3,), or (frames, 3)."""

    translation: Doubles
    rotation: Doubles  # degrees
    scaling: Doubles
    layered: Doubles | None = None  # (frames, 3, 3) the further rotation of additive layers


def euler(degrees: Doubles, order: tuple[int, ...] = _ORDERS[0]) -> Doubles:
    turns = np.eye(3)
    for axis in order:
        if (angle := np.radians(degrees[..., axis])).any():
            a, b = (axis + 1) % 3, (axis + 2) % 3
            turn = np.zeros((*angle.shape, 3, 3))
            turn[..., axis, axis] = 1
            turn[..., a, a] = turn[..., b, b] = np.cos(angle)
            turn[..., b, a], turn[..., a, b] = np.sin(angle), -np.sin(angle)
            turns = turn @ turns
    return turns


def affine(linear: Doubles, translation: Doubles) -> Doubles:
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], translation.shape[:-1]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, translation, 1
    return matrices


def _nonzero(scale: Doubles) -> Doubles:
    return np.where(np.abs(scale) < 1e-12, 1.0, scale)


class FbxNode:
    """Its glTF node stands at its rotation pivot, since that is where a joint is."""

    def __init__(self, model: FbxObject, parent: int) -> None:
        self.model, self.parent = model, parent
        vector = model.vector
        self.saved = Channels(vector("Lcl Translation"), vector("Lcl Rotation"), vector("Lcl Scaling", 1))
        self.inherit = model.number("InheritType")
        self.order, self.before, self.after = _ORDERS[0], np.eye(3), np.eye(3)
        if model.number("RotationActive") and not model.number("RotationSpaceForLimitOnly"):
            self.order = _ORDERS.get(int(model.number("RotationOrder")), self.order)
            self.before, self.after = euler(vector("PreRotation")), euler(vector("PostRotation")).T
        self._offset = vector("RotationOffset") + vector("RotationPivot")
        self._scaling_pivot = vector("ScalingPivot")
        self._between_pivots = vector("ScalingOffset") + self._scaling_pivot - vector("RotationPivot")
        self.pivot = self._scaling_pivot - self._between_pivots / _nonzero(self.saved.scaling)

    @property
    def is_bone(self) -> bool:
        return self.model.subkind in ("LimbNode", "Limb", "Root")

    @property
    def from_own_space(self) -> Doubles:
        """From the space that the file gives the node to that of its glTF node."""
        return affine(np.eye(3), -self.pivot)

    @property
    def geometric(self) -> Doubles:
        """What moves its mesh, and not its children."""
        vector = self.model.vector
        linear = euler(vector("GeometricRotation")) * vector("GeometricScaling", 1)
        return affine(linear, vector("GeometricTranslation"))

    def turn_and_place(self, channels: Channels) -> tuple[Doubles, Doubles]:
        turn = euler(channels.rotation, self.order)
        turn = self.before @ (turn if channels.layered is None else turn @ channels.layered) @ self.after
        arm = self._between_pivots + channels.scaling * (self.pivot - self._scaling_pivot)
        return turn, channels.translation + self._offset + (turn @ arm[..., None])[..., 0]


class Hierarchy:
    """The file's models, parents first, in metres with y up."""

    def __init__(self, file: FbxFile) -> None:
        models = file.all("Model")
        tops = [each for each in models if not any(to.kind == "Model" and not slot for to, slot in each.outputs)]
        self.nodes = [FbxNode(model, -1) for model in tops]
        self.index = {model: number for number, model in enumerate(tops)}
        for number, node in enumerate(self.nodes):
            for child, slot in node.model.inputs:
                if child.kind == "Model" and not slot and child not in self.index:
                    self.index[child] = len(self.nodes)
                    self.nodes.append(FbxNode(child, number))
        if len(self.nodes) < len(models):
            raise damaged("its nodes form a loop")
        self.to_gltf = _axes_and_unit(file.settings)

    def local(self, keyed: Mapping[int, Channels]) -> Iterator[Doubles]:
        """Each node's matrix within its parent: (4, 4), or (frames, 4, 4) where `keyed` channels move it."""
        scales: list[Doubles] = []  # of each node and all above it
        for number, node in enumerate(self.nodes):
            channels = keyed.get(number, node.saved)
            turn, place = node.turn_and_place(channels)
            if node.parent < 0:
                scales.append(channels.scaling)
                yield self.to_gltf @ affine(turn * channels.scaling[..., None, :], place)
                continue
            parent, above = self.nodes[node.parent], _nonzero(scales[node.parent])
            if node.inherit == _NO_PARENT_SCALE:
                undone = _nonzero(keyed.get(node.parent, parent.saved).scaling)
                turn, above = turn / undone[..., None], above / undone
            if node.inherit == _SCALE_AFTER_ROTATION:
                turn = turn / above[..., None] * above[..., None, :]
            scales.append(above * channels.scaling)
            yield affine(turn * channels.scaling[..., None, :], place - parent.pivot)

    def world(self, keyed: Mapping[int, Channels]) -> list[Doubles]:
        world: list[Doubles] = []
        for node, local in zip(self.nodes, self.local(keyed), strict=True):
            world.append(local if node.parent < 0 else world[node.parent] @ local)
        return world

    def zero_pose(self) -> list[Doubles]:
        """With no bone turned: the rest pose of rigs that keep their joints' directions in pre-rotations."""
        bones = {number: node.saved for number, node in enumerate(self.nodes) if node.is_bone}
        return self.world({number: replace(saved, rotation=np.zeros(3)) for number, saved in bones.items()})


def _axes_and_unit(settings: FbxObject) -> Doubles:
    names = ("CoordAxis", "UpAxis", "FrontAxis")
    axes = [int(settings.number(name, usual)) for usual, name in enumerate(names)]
    signs = np.array([-1.0 if settings.number(name + "Sign", 1) < 0 else 1.0 for name in names])
    turn = np.eye(3)[axes] * signs[:, None] if sorted(axes) == [0, 1, 2] else np.eye(3)
    centimetres = settings.number("UnitScaleFactor", 1)
    return affine(turn * (centimetres if centimetres > 0 else 1) / 100, np.zeros(3))
