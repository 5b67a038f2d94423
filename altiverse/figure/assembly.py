"""Puts the figure's parts together as one model."""

from dataclasses import replace
from typing import get_args

import numpy as np

from altiverse.figure.bones import rest_positions, strongest_four
from altiverse.figure.clothes.outfits import OUTFITS
from altiverse.figure.head import eyes, skull
from altiverse.figure.head.creases import creased
from altiverse.figure.head.ears import ear
from altiverse.figure.head.extras import beard, glasses
from altiverse.figure.head.hair import HAIRSTYLES
from altiverse.figure.head.mouth import teeth_and_tongue
from altiverse.figure.look import Beard, Glasses, Tint
from altiverse.figure.mesh import Array, Mesh, join, unit, vertex_normals
from altiverse.figure.shapes import over_hood, shaped_body, shaped_head, under_hair
from altiverse.figure.skin import skin
from altiverse.figure.storage import MATERIALS, MORPH_NAMES
from altiverse.models.model import Morph, Primitive
from skeleton.core.humanoid import BONE_COUNT
from skeleton.core.rig import Rig

_STILL = 3e-4  # metres: a vertex that a morph moves less is left out of it, since drawing pays for each


def _head_part(mesh: Mesh) -> Mesh:
    """From head space to body space, with the shape morphs."""
    morphs = {name: offsets * skull.UNIT for name, offsets in shaped_head(mesh).morphs.items()}
    return replace(mesh, positions=skull.ORIGIN + mesh.positions * skull.UNIT, morphs=morphs)


def _morphs(mesh: Mesh) -> dict[int, Morph]:
    def normals(offsets: Array | float) -> Array:
        return vertex_normals(mesh.positions + offsets, mesh.triangles, mesh.welds)

    morphs, rest = {}, normals(0.0)
    for index, name in enumerate(MORPH_NAMES):
        if name not in mesh.morphs:
            continue
        offsets = mesh.morphs[name]
        turned = normals(offsets) - rest
        if name == "mouthClose":  # is only ever seen on top of an open jaw
            turned = normals(offsets + mesh.morphs["jawOpen"]) - normals(mesh.morphs["jawOpen"])
        still = 1e-6 if name.startswith("eyeBlink") else _STILL  # lids must meet right into the corners
        moved = np.flatnonzero((np.linalg.norm(offsets, axis=1) > still) | (np.linalg.norm(turned, axis=1) > 0.1))
        if len(moved):
            morphs[index] = Morph(moved.astype(np.int32), *np.array([offsets[moved], turned[moved]], np.float32))
    return morphs


def _primitive(mesh: Mesh, material: str, part: str | None = None) -> Primitive:
    weights = strongest_four(mesh.weights)
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    return Primitive(
        positions=mesh.positions.astype(np.float32),
        normals=unit(mesh.normals).astype(np.float32),
        triangles=mesh.triangles.astype(np.int32),
        joints=joints.astype(np.int32),
        weights=np.take_along_axis(weights, joints, axis=1).astype(np.float32),
        material=MATERIALS[material],
        colours=np.c_[mesh.colours, np.ones(len(joints))].astype(np.float32),
        tints=mesh.tints.astype(np.int32),
        morphs=_morphs(mesh),
        part=part,
    )


def assemble() -> tuple[Rig, tuple[Primitive, ...]]:
    """The first primitive is the head, and its first vertices are those of `skin`."""
    face = skin()
    head = _head_part(join([creased(face), join([eyes.lashes(), eyes.brow(), ear()]).paired()]))
    primitives = [
        _primitive(head, "skin"),
        _primitive(_head_part(join([eyes.eyeball().paired(), teeth_and_tongue()])), "eyes and teeth"),
        _primitive(_head_part(eyes.glints()), "glint"),
    ]
    for name, style in HAIRSTYLES.items():
        hair = _head_part(style())
        primitives.append(_primitive(over_hood(hair) if name in ("long", "ponytail") else hair, "hair", f"hair/{name}"))
    for name in get_args(Beard)[1:]:
        primitives.append(_primitive(_head_part(beard(face, name)), "cloth", f"beard/{name}"))
    for name in get_args(Glasses)[1:]:
        primitives.append(_primitive(_head_part(glasses(name)), "hair", f"glasses/{name}"))
    outfits = {name: shaped_body(sew()) for name, sew in OUTFITS.items()}
    outfits["hoodie"] = under_hair(outfits["hoodie"])
    for name, outfit in outfits.items():
        bare = outfit.tints[outfit.triangles[:, 0]] == Tint.SKIN
        primitives.append(_primitive(outfit.only(~bare), "cloth", f"outfit/{name}"))
        primitives.append(_primitive(outfit.only(bare), "skin", f"outfit/{name}"))

    clothed = join([replace(head, morphs={}), replace(outfits["sweater"], morphs={})])
    owners = clothed.weights.argmax(axis=1).astype(np.int32)
    rest, points = rest_positions().astype(np.float32), clothed.positions.astype(np.float32)
    return Rig.measure(rest, np.ones(BONE_COUNT, np.bool_), points, owners), tuple(primitives)
