"""A humanoid as the rest of Altiverse sees it, whether loaded from a file or generated.

The mesh stands in the T-pose, in body space (see `skeleton.core.humanoid`). Joints 0 to 54 are the humanoid bones, and
any further ones are spring joints, then twist joints.
Colours are sRGB, from 0 to 1.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from skeleton.core.humanoid import BONE_COUNT, PARENT, Floats, Ints
from skeleton.core.rig import Rig
from skeleton.twist_bones import Twists

Colour = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Material:
    name: str = ""
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    texture: NDArray[np.uint8] | None = None  # (height, width, 4) RGBA, top row first
    wrap: tuple[str, str] = ("repeat", "repeat")  # repeat, clamp or mirror, along u and v
    nearest: bool = False  # pixel art: magnified without smoothing
    alpha: Literal["opaque", "mask", "blend"] = "opaque"
    cutoff: float = 0.5
    shading: Literal["lit", "unlit", "toon"] = "lit"
    shade: Colour = (0.7, 0.7, 0.75)  # what a toon material's dark side is multiplied by
    emission: Colour = (0.0, 0.0, 0.0)
    gloss: float = 0.1  # 0 is cloth, 1 a wet eye
    warmth: float = 0.0  # 1 for skin, whose shadows turn red
    double_sided: bool = False


@dataclass(frozen=True, eq=False)
class Morph:
    """How some of a primitive's vertices move at full weight."""

    vertices: Ints  # (moved,)
    offsets: Floats  # (moved, 3)
    normals: Floats | None = None  # (moved, 3) changes to the normals


@dataclass(frozen=True, eq=False)
class Primitive:
    positions: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3)
    triangles: Ints  # (triangles, 3) anticlockwise seen from outside, in body space
    joints: Ints  # (vertices, 4)
    weights: Floats  # (vertices, 4) summing to 1
    material: Material = field(default_factory=Material)
    uvs: Floats | None = None  # (vertices, 2) with v running down the picture, as in glTF
    colours: Floats | None = None  # (vertices, 4) multiplied with the material's
    tints: Ints | None = None  # (vertices,) which of an Appearance's tints multiplies each; -1 for none
    morphs: dict[int, Morph] = field(default_factory=dict)  # by index into Model.morph_names
    part: str | None = None  # drawn only for appearances that list it; None is always drawn


@dataclass(frozen=True)
class Preset:
    """One of a VRM's expressions, under its VRM 1.0 name where it is a standard one."""

    morphs: dict[int, float]
    binary: bool = False
    # What it does to other expressions while it shows: none, block or blend.
    override_blink: str = "none"
    override_look: str = "none"
    override_mouth: str = "none"


@dataclass(frozen=True, eq=False)
class Springs:
    """Hair and cloth: joint 55 + i is row i. Parents come before their children."""

    parents: Ints  # (joints,) a humanoid bone or an earlier spring joint
    heads: Floats  # (joints, 3) where each pivots
    tails: Floats  # (joints, 3)
    stiffness: Floats  # (joints,) as VRM defines these four
    drag: Floats  # (joints,)
    gravity: Floats  # (joints, 3)
    radii: Floats  # (joints,)
    collider_joints: Ints  # (colliders,)
    colliders: Floats  # (colliders, 7) a capsule's two ends, then its radius
    collides: NDArray[np.bool_]  # (joints, colliders)


@dataclass(frozen=True)
class Appearance:
    """What sets one avatar apart from others drawn with the same model."""

    parts: frozenset[str] = frozenset()
    tints: tuple[Colour, ...] = ()
    shapes: tuple[tuple[int, float], ...] = ()  # morphs that stay on: (index, weight)
    scale: float = 1.0


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    key: str  # the same wherever the same model is loaded: a hash of the file, or "default"
    rig: Rig
    primitives: tuple[Primitive, ...]
    morph_names: tuple[str, ...] = ()
    presets: dict[str, Preset] = field(default_factory=dict)
    springs: Springs | None = None
    eye_range: float = 0.0  # degrees that its eye bones may turn; 0 where morphs move the eyes, or nothing does
    appearance: Appearance = Appearance()  # used unless an avatar has its own
    twists: Twists | None = None

    @property
    def joint_count(self) -> int:
        return self.first_twist + (len(self.twists.bones) if self.twists else 0)

    @property
    def first_twist(self) -> int:
        return BONE_COUNT + (len(self.springs.parents) if self.springs else 0)

    @property
    def joint_parents(self) -> list[int]:
        """-1 for the hips."""
        further = (*(self.springs.parents if self.springs else ()), *(self.twists.bones if self.twists else ()))
        return [int(parent) for parent in (*PARENT, *further)]
