"""A Model's meshes, morphs and materials on the graphics card, shared by all who wear it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from panda3d.core import GeomNode, NodePath, OmniBoundingVolume, TransparencyAttrib

from altiverse.engine.render import gpu, shaders
from altiverse.engine.render.materials import Textures, apply_material, features_of, split_off_solid, uv_columns
from altiverse.engine.render.passes import CASTER_TAG, SHADOW_CAMERAS, caster_tag
from altiverse.engine.render.simplify import simplified
from altiverse.models.model import Model, Primitive, Seen
from skeleton.core.humanoid import HEAD, NECK, Flags, Floats

LEVELS = 3
# At each coarse level, the gaps between vertices as shares of the height: on the body, the head and the moving face.
_CELLS = {1: (0.019, 0.011, 0.0035), 2: (0.04, 0.022, 0.012)}
# At each level, the offset in metres and the change of normal below which a morph leaves a vertex alone.
_UNSEEN = ((2e-5, 5e-3), (3e-4, 0.04), (1e-3, 0.12))


@dataclass(frozen=True)
class Meshes:
    parts: tuple[str | None, ...]  # one roster for each; None is worn by all
    pieces: tuple[tuple[int, Seen, Any], ...]  # in the order of drawing: a roster, who sees it, and a node to copy
    tint_count: int


_uploaded: WeakKeyDictionary[Model, dict[int, Meshes]] = WeakKeyDictionary()
_textures: WeakKeyDictionary[Model, Textures] = WeakKeyDictionary()


def meshes_of(model: Model, level: int = 0) -> Meshes:
    """Level 0 is the model itself. Level 1 has a coarse body, and level 2 is coarse all over, with a still face."""
    levels = _uploaded.setdefault(model, {})
    if level not in levels:
        levels[level] = _upload(model, level)
    return levels[level]


def _upload(model: Model, level: int) -> Meshes:
    facial = _facial_morphs(model)
    primitives = [
        _at_level(model, primitive, level, facial) for primitive in model.primitives if len(primitive.triangles)
    ]
    primitives = [primitive for primitive in primitives if len(primitive.triangles)]
    parts = tuple(dict.fromkeys([None, *(primitive.part for primitive in primitives)]))
    pieces = []
    for primitive in sorted(primitives, key=lambda each: each.material.queue if each.material.alpha == "blend" else 0):
        bare, roster = _node(primitive, facial, level), parts.index(primitive.part)
        bare.set_shader_input("roster", float(roster))
        nodes = _dressed(bare, primitive, level > 0, _textures.setdefault(model, {}))
        pieces += [(roster, primitive.seen, node) for node in nodes]
    tints = [int(primitive.tints.max()) + 1 for primitive in primitives if primitive.tints is not None]
    return Meshes(parts, tuple(pieces), max(tints, default=0))


def _at_level(model: Model, primitive: Primitive, level: int, facial: Flags) -> Primitive:
    if level == 0:
        return primitive
    body, head, face = np.multiply(_CELLS[level], model.rig.bulk[HEAD, 1, 1], dtype=np.float64)
    cells = np.where(primitive.positions[:, 1] > model.rig.rest[NECK, 1], head, body)
    for index, morph in primitive.morphs.items():
        if facial[index]:
            cells[morph.vertices[np.abs(morph.offsets).max(axis=1, initial=0) > 2e-3]] = face
    if level == LEVELS - 1:
        primitive = replace(primitive, morphs={i: morph for i, morph in primitive.morphs.items() if not facial[i]})
    return simplified(primitive, cells)


def _facial_morphs(model: Model) -> Flags:
    """Which morphs move nothing below the neck: those can be left out of shadows, and at a distance."""
    facial = np.ones(len(model.morph_names), np.bool_)
    throat = model.rig.rest[NECK, 1] - 0.05 * model.rig.hip_height
    for primitive in model.primitives:
        for index, morph in primitive.morphs.items():
            moved = morph.vertices[np.abs(morph.offsets).max(axis=1, initial=0) > 1e-3]
            facial[index] &= not (primitive.positions[moved, 1] < throat).any()
    return facial


def _node(primitive: Primitive, facial: Flags, level: int) -> Any:
    count = len(primitive.positions)
    strongest = np.argsort(-primitive.weights, axis=1, kind="stable")
    spans, morphs = _morph_table(primitive, facial, *_UNSEEN[level])
    # What is blended keeps the order that its author gave it.
    geom = (gpu.mesh if primitive.material.alpha == "blend" else gpu.in_patches)(
        primitive.triangles,
        vertex=primitive.positions,
        normal=primitive.normals,
        color=np.ones((count, 4)) if primitive.colours is None else primitive.colours,
        **uv_columns(primitive),
        joints=np.take_along_axis(primitive.joints, strongest, 1),
        weights=np.take_along_axis(primitive.weights, strongest, 1),
        extras=np.column_stack([np.full(count, -1) if primitive.tints is None else primitive.tints, spans]),
    )
    holder = GeomNode(primitive.material.name)
    holder.add_geom(geom)
    # Panda3D cannot see where the shader puts the vertices, so culling is ours.
    holder.set_bounds(OmniBoundingVolume())
    holder.set_final(True)
    node = NodePath(holder)
    if morphs is not None:
        node.set_shader_inputs(morphs=morphs, morphs_texel=(1 / morphs.x_size, 1 / morphs.y_size))
    return node


def _morph_table(primitive: Primitive, facial: Flags, offset: float, turn: float) -> tuple[Floats, Any]:
    """List for each vertex only the morphs that move it by `offset` or `turn` it, the body's before the face's.

    Returns each vertex's first entry, count of body morphs and count of all, and the texture of entries.
    """
    count = len(primitive.positions)
    blocks = [np.zeros((0, 9), np.float32)]
    for index, morph in primitive.morphs.items():
        block = np.zeros((len(morph.vertices), 9), np.float32)
        block[:, :3], block[:, 3], block[:, 8] = morph.offsets, index, morph.vertices
        block[:, 4:7] = 0 if morph.normals is None else morph.normals
        blocks.append(block[(np.abs(block[:, :3]).max(1) > offset) | (np.abs(block[:, 4:7]).max(1) > turn)])
    entries = np.concatenate(blocks)
    if not len(entries):
        return np.zeros((count, 3), np.float32), None
    in_face = facial[entries[:, 3].astype(int)]
    body_counts = np.bincount(entries[~in_face, 8].astype(int), minlength=count)
    entries = entries[np.lexsort((in_face, entries[:, 8]))]
    owners = entries[:, 8].astype(int)
    counts = np.bincount(owners, minlength=count)
    # A vertex's entries must not straddle two lines of the texture, so lines end early by the longest list.
    line = shaders.MORPH_ENTRIES_A_LINE
    counts = np.minimum(counts, line // 2)
    usable = line - int(counts.max())
    packed = np.cumsum(counts) - counts
    starts = packed // usable * line + packed % usable
    rank = np.arange(len(entries)) - np.searchsorted(owners, owners)
    texture = gpu.table(int(starts.max()) // line + 1, line * 2)
    kept = rank < counts[owners]
    gpu.cells(texture).reshape(-1, 8)[(starts[owners] + rank)[kept]] = entries[kept, :8]
    return np.column_stack([starts, np.minimum(body_counts, counts), counts]).astype(np.float32), texture


def _dressed(bare: Any, primitive: Primitive, small: bool, textures: Textures) -> Iterator[Any]:
    """A node for each time that a primitive is drawn: its surface, and perhaps its outline and its opaque parts."""
    material, morphed = primitive.material, bare.get_shader_input("morphs").get_value_type() != 0
    textured = material.texture is not None and primitive.uvs is not None
    outlined = not small and material.shading == "toon" and material.mtoon and material.mtoon.outline_width > 0
    for outline in (False, True) if outlined else (False,):
        node = NodePath(bare.node().make_copy())
        features = features_of(material, textured, small, outline) | frozenset(["MORPHED"] * morphed)
        apply_material(node, material, shaders.skinned, features, textures)
        node.set_tag(CASTER_TAG, caster_tag(cut_out=textured and "MASK" in features, morphed=morphed))
        if outline or (material.alpha == "blend" and material.colour[3] < 0.5):
            node.hide(SHADOW_CAMERAS)
        if (solid := split_off_solid(node, material, shaders.skinned, features)) is not None:
            solid.hide(SHADOW_CAMERAS)
            solid.set_transparency(TransparencyAttrib.M_none)
            yield solid
        if "BLEND" not in features:
            node.set_transparency(TransparencyAttrib.M_none)
        yield node
