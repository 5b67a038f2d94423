"""A glTF that is no humanoid, such as a sword: its meshes as they stand in the file."""

from dataclasses import replace

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.gltf.document import Document
from altiverse.models.gltf.meshes import apply, read_pieces
from altiverse.models.gltf.scene import Scene
from altiverse.models.gltf.vrm import Declared
from altiverse.models.model import Primitive
from altiverse.models.normalise.reposing import Flesh
from altiverse.models.normalise.surfaces import Surfaces, merged


def build_static(document: Document) -> tuple[Primitive, ...]:
    """In the file's own axes and unit, with its lowest point at a height of 0. Nothing in it moves."""
    scene = Scene(document)
    placed = []
    for piece in read_pieces(scene):
        matrices, joints = piece.matrices(scene.world), np.zeros((len(piece.used), 4), np.int64)
        placed.append(
            Flesh(piece, apply(matrices, piece.positions), matrices[:, :, :3], joints, np.zeros(joints.shape))
        )
    if not placed:
        raise AltiverseError("it has no mesh")
    if not all((np.abs(flesh.positions) < 1e9).all() for flesh in placed):
        raise AltiverseError("its mesh is absurdly large; export it again")
    base = np.array([0, min(flesh.positions[:, 1].min() for flesh in placed), 0])
    surfaces = Surfaces(document, Declared())
    return merged(replace(surfaces.primitive(flesh, base, 1.0), morphs={}) for flesh in placed)
