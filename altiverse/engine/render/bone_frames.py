"""Where bones and palms are in the world, as Panda3D's matrices have it: rows of x, y and z axes, then the origin."""

from typing import TYPE_CHECKING, Protocol

import numpy as np

from skeleton.core.humanoid import BONE, HAND, SIDES, Doubles

if TYPE_CHECKING:
    from altiverse.body.body import BodySystem
    from altiverse.state.store import Store


class Drawable(Protocol):
    """All of a World that it takes to draw its avatars."""

    store: "Store"
    body: "BodySystem"


def bone_frame(world: Drawable, row: int, bone: int) -> Doubles:
    """In the T-pose and facing +z, every bone's axes are the world's. The avatar's scale is left out."""
    return world.body.poser.bone_matrix(row, bone).T


def palm_frame(world: Drawable, row: int, side: int) -> Doubles:
    """The inside of a fist, with y along the thumb and z along the fingers: upright when the hand holds a cup."""
    rest, scale = world.store.model_of(row).rig.rest, world.store.places.arrays.scale[row]
    length = float(np.linalg.norm(rest[BONE[f"{SIDES[side]}MiddleProximal"]] - rest[HAND[side]])) * scale
    out = 1.0 if side else -1.0
    fist = np.array([[0, out, 0, 0], [0, 0, 1, 0], [out, 0, 0, 0], [out * length * 0.85, -length * 0.42, 0, 1]])
    return np.asarray(fist @ bone_frame(world, row, HAND[side]))
