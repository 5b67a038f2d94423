"""The places on one person that another's hand can be laid on, measured on the mesh as it is worn."""

import math
from collections.abc import Iterator

import numpy as np

from altiverse.body.contact.kernels import SPOTS
from altiverse.models.model import Model
from altiverse.models.surface import WornMesh
from altiverse.state.physique import TRUNK
from skeleton.core.humanoid import BONE, CHEST, HAND, HEAD, HIPS, LEFT_EYE, UPPER_ARM, UPPER_CHEST, Doubles
from skeleton.core.maths import Vec, mix, unit

# A ray from inside, on the left: shoulders' half widths across, trunks above the hips, and its direction.
_RAYS: dict[str, tuple[float, float, Vec]] = {
    "shoulder": (0.8, 0.95, (0.25, 1.0, 0.15)),
    "shoulder blade": (0.2, 0.78, (0.3, 0.1, -1.0)),
    "lower back": (0.15, 0.35, (0.35, 0.0, -1.0)),
    "waist": (0.2, 0.25, (1.0, 0.0, -0.15)),
    "chest": (0.0, 0.9, (0.0, 0.2, 1.0)),
}
_NEAR_SIDE = (1.0, 0.0, 0.5)


def spots_on(
    model: Model, surface: WornMesh, place: str, lowest: float, highest: float
) -> Iterator[tuple[int, Doubles, Vec]]:
    """Each spot's bone, its offset from that, and the way out, from `place` round to the near side of the body.

    The last is at a height between `lowest` and `highest`, which the other's hand can reach.
    """
    rest, bulk = model.rig.rest.astype(float), model.rig.bulk
    (across, shoulder, depth), hips = rest[UPPER_ARM[0]], rest[HIPS, 1]
    sign, name = -1 if place.startswith("right") else 1, place.removeprefix("left ").removeprefix("right ")
    if name == "crown":
        start, way, bones = (0.0, rest[LEFT_EYE, 1], rest[HEAD, 2]), (0.0, 1.0, 0.25), (HEAD,)
        end, near = start, (0.0, 0.3, 1.0)
    else:
        x, y, way = _RAYS[name]
        start = x * across, hips + y * (shoulder - hips), depth
        height = min(max(min(max(start[1], lowest), highest), hips - 0.1 * (shoulder - hips)), shoulder - 0.3 * across)
        end, near = (0.1 * across, height, depth), _NEAR_SIDE if x else (0.0, 0.0, 1.0)
        bones = (*TRUNK, UPPER_ARM[sign < 0]) if name == "shoulder" else TRUNK  # type: ignore[assignment]
    for share in np.linspace(0, 1, SPOTS).tolist():
        (x, y, z), (dx, dy, dz) = mix(start, end, share), unit(mix(unit(way), unit(near), share))
        origin, out = (sign * x, y, z), (sign * dx, dy, dz)
        size = np.ptp(bulk[HEAD if name == "crown" else CHEST], axis=0)
        most = float(size.max()) if name == "crown" else max(1.5 * across, float(size[2]))
        hit = surface.exit(origin, out, bones if dy > 0.7 or name == "crown" else TRUNK, most)
        point, bone = hit or (np.add(origin, np.multiply(out, 0.3 * most)), HEAD if name == "crown" else CHEST)
        bone = UPPER_CHEST if bone in UPPER_ARM else bone  # arms move for contacts of their own
        yield bone, point - rest[bone], out


def palm_skin(model: Model, surface: WornMesh, side: int) -> Vec:
    """The middle of a palm, from the wrist."""
    rest = model.rig.rest.astype(float)
    wrist, knuckle = rest[HAND[side]], rest[BONE[("left", "right")[side] + "MiddleProximal"]]
    x, y, z = (wrist + 0.7 * (knuckle - wrist)).tolist()
    hit = surface.exit((x, y, z), (0.0, -1.0, 0.0), (HAND[side],), math.dist(wrist, knuckle))
    x, y, z = ((hit[0] if hit else (x, y - 0.2 * math.dist(wrist, knuckle), z)) - wrist).tolist()
    return x, y, z
