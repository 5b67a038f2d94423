"""A humanoid as the rest of Altiverse sees it, whether loaded from a file or generated.

The mesh stands in the T-pose, in body space (see `skeleton.core.humanoid`). Joints 0 to 54 are the humanoid bones, and
any further ones are spring joints, then twist joints.
Colours are sRGB, from 0 to 1.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from skeleton.core.humanoid import BONE_COUNT, PARENT, Doubles, Floats, Ints
from skeleton.core.rig import Rig

if TYPE_CHECKING:
    from skeleton.twist_bones import Twists  # which loads numba

Colour = tuple[float, float, float]
Seen = Literal["auto", "both", "firstPersonOnly", "thirdPersonOnly"]
Changed = Literal["colour", "emission", "shade", "matcap", "rim", "outline", "uvs"]
BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class TextureMap:
    pixels: NDArray[np.uint8]  # (height, width, 4) RGBA, top row first
    wrap: tuple[str, str] = ("repeat", "repeat")
    nearest: bool = False
    second: bool = False  # read at the primitive's `second_uvs`
    strength: float = 1.0  # of a normal, occlusion or shift map


def mean_colour(pixels: NDArray[np.uint8] | None) -> Doubles:
    """Roughly, from 0 to 1. No texture is white."""
    if pixels is None:
        return np.ones(3)
    return np.asarray(pixels[:: 1 + len(pixels) // 64, :: 1 + pixels.shape[1] // 64, :3].mean(axis=(0, 1)) / 255)


@dataclass(frozen=True, eq=False)
class MToon:
    """As VRMC_materials_mtoon defines these."""

    shade: Colour = BLACK
    shift: float = 0.0
    toony: float = 0.9
    matcap: Colour = WHITE
    rim: Colour = BLACK
    rim_power: float = 5.0
    rim_lift: float = 0.0
    rim_lighting: float = 1.0
    outline: Colour = BLACK
    outline_width: float = 0.0  # metres, or a share of the screen's height
    outline_on_screen: bool = False
    outline_lighting: float = 1.0
    scroll: tuple[float, float, float] = (0.0, 0.0, 0.0)  # a second: along u, along v, and radians


@dataclass(frozen=True)
class MaterialChange:
    """Where a morph at full weight takes part of a material. For "uvs", `value` is a scale and then an offset."""

    morph: int
    part: Changed
    value: tuple[float, float, float, float]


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
    shade: Colour = (0.7, 0.7, 0.75)  # multiplies a toon material's dark side, unless it is drawn by its `mtoon`
    emission: Colour = (0.0, 0.0, 0.0)
    gloss: float = 0.1  # 0 is cloth, 1 a wet eye
    warmth: float = 0.0  # 1 for skin, whose shadows turn red
    double_sided: bool = False
    metal: float = 0.0
    emission_strength: float = 1.0  # multiplies the light that it gives
    # By use: normal, metal_roughness, occlusion and emission; MToon's shade, shift, matcap, rim, outline and scroll.
    maps: dict[str, TextureMap] = field(default_factory=dict)
    mtoon: MToon | None = None
    queue: int = 3000  # blended materials are drawn from the lowest to the highest
    writes_depth: bool | None = None  # when blended. None is only where it is opaque
    changes: tuple[MaterialChange, ...] = ()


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
    second_uvs: Floats | None = None
    seen: Seen = "auto"  # VRM's first-person flag. With "auto", the head is hidden from its own eyes


@dataclass(frozen=True)
class Preset:
    """One of a VRM's expressions, under its VRM 1.0 name where it is a standard one."""

    morphs: dict[int, float]
    binary: bool = False
    # What it does to other expressions while it shows: none, block or blend.
    override_blink: str = "none"
    override_look: str = "none"
    override_mouth: str = "none"
    sensitivity: float = 1.0  # multiplies what drives it


@dataclass(frozen=True, eq=False)
class Springs:
    """Hair, cloth and constrained joints: joint 55 + i is row i. Parents come before their children."""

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
    # The rest may be empty. Their numbers are those of `skeleton.spring_bones` and `skeleton.constraints`.
    collider_kinds: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # (colliders,)
    centres: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # (joints,) whose motion each does not feel
    constraints: Ints = field(default_factory=lambda: np.zeros((0, 3), np.int32))  # a row, its kind, its source joint
    rules: Floats = field(default_factory=lambda: np.zeros((0, 8), np.float32))  # theirs, as `Chains` has them


@dataclass(frozen=True)
class Appearance:
    """What sets one avatar apart from others drawn with the same model."""

    parts: frozenset[str] = frozenset()
    tints: tuple[Colour, ...] = ()
    shapes: tuple[tuple[int, float], ...] = ()  # morphs that stay on: (index, weight)
    scale: float = 1.0


@dataclass(frozen=True)
class Credit:
    """Who made a model, and on what terms, as its file says."""

    title: str = ""
    authors: tuple[str, ...] = ()
    copyright: str = ""
    terms: tuple[tuple[str, str], ...] = ()  # each under the file's own name for it
    forbids: tuple[str, ...] = ()  # of "modification" and "redistribution"

    @property
    def line(self) -> str:
        by = f"by {', '.join(self.authors)}" if self.authors else ""
        licences = [value for name, value in self.terms if "licen" in name.lower()]
        return "; ".join(filter(None, [f"{self.title} {by}".strip(), self.copyright, *licences]))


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
    twists: "Twists | None" = None
    # Inward, outward, down and up: the degrees of gaze at which an eye bone stops, and the degrees that it has turned.
    eye_maps: tuple[tuple[float, float], ...] = ()  # by default, `eye_range` for all
    credit: Credit = Credit()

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
