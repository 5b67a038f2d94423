"""The assembled figure as a file of plain arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from altiverse.archives import read_arrays, write_arrays
from altiverse.figure.look import SHAPES
from altiverse.models.model import Material, Morph, Primitive
from face.muscles import MUSCLES
from skeleton.core.rig import Rig

MORPH_NAMES = SHAPES + MUSCLES
MATERIALS = {
    material.name: material
    for material in (
        Material("skin", gloss=0.3, warmth=1.0),
        Material("eyes and teeth", gloss=0.5),
        Material("glint", shading="unlit"),
        Material("hair", gloss=0.35, warmth=0.6, double_sided=True),
        Material("cloth", gloss=0.04),
    )
}
_ARRAYS = ("positions", "normals", "triangles", "joints", "weights", "colours", "tints")


def save(path: Path, rig: Rig, primitives: tuple[Primitive, ...]) -> None:
    arrays: dict[str, Any] = {"rest": rig.rest, "present": rig.present, "bulk": rig.bulk}
    arrays["labels"] = np.array([(primitive.material.name, primitive.part or "") for primitive in primitives])
    for index, primitive in enumerate(primitives):
        morphs = primitive.morphs.values()
        arrays |= {f"{index}.{name}": getattr(primitive, name) for name in _ARRAYS}
        arrays[f"{index}.morphs"] = np.array([(key, len(morph.vertices)) for key, morph in primitive.morphs.items()])
        for name in ("vertices", "offsets", "normals"):
            arrays[f"{index}.morph_{name}"] = np.concatenate([getattr(morph, name) for morph in morphs])
    write_arrays(path, arrays)


def load(path: Path) -> tuple[Rig, tuple[Primitive, ...]]:
    """Raises if the file is missing or damaged."""
    arrays = read_arrays(path)
    primitives = []
    for index, (material, part) in enumerate(arrays["labels"].tolist()):
        keys, sizes = arrays[f"{index}.morphs"].T
        fields = ("vertices", "offsets", "normals")
        pieces = [np.split(arrays[f"{index}.morph_{name}"], np.cumsum(sizes)[:-1]) for name in fields]
        morphs = {int(key): Morph(*piece) for key, *piece in zip(keys, *pieces, strict=True)}
        mesh = {name: arrays[f"{index}.{name}"] for name in _ARRAYS}
        primitives.append(Primitive(**mesh, material=MATERIALS[material], morphs=morphs, part=part or None))
    return Rig(arrays["rest"], arrays["present"], arrays["bulk"]), tuple(primitives)
