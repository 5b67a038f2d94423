"""The left ear in head space."""

import numpy as np
from scipy.spatial.transform import Rotation

from altiverse.figure.look import Tint
from altiverse.figure.mesh import Mesh, blend, circle, ramp, xyz

# From the root behind the ear, over the rim and the inner ridge, into the bowl: size, height, shade.
_RINGS = np.array(
    [
        (0.6, -13, 0.6),
        (0.94, -3.5, 0.15),
        (1.0, 0.5, 0.1),
        (0.88, 3.2, 0.0),
        (0.72, 0.2, 0.6),
        (0.54, 1.6, 0.12),
        (0.36, -2.2, 0.7),
        (0.01, -3.5, 1.0),
    ]
)


def ear() -> Mesh:
    back, up = circle(14)
    size, height, shade = _RINGS.T[..., None]
    lobe = ramp(-0.5, -0.95, up)  # is plump, without the furrow inside the rim
    furrow = np.c_[[0, 0, 0, 0, 1, 0.3, 0, 0]] * lobe
    towards_bowl = 1 - size
    flat = xyz(
        size * back * (14.5 + 3.2 * up) - 3 * towards_bowl,
        size * up * 24 - 3.5 * towards_bowl,
        height + 3 * furrow - 3 * ramp(-0.3, -1, back) * size,
    )
    turned = Rotation.from_euler("zy", (-12, 60), degrees=True).apply(flat.reshape(-1, 3)).reshape(flat.shape)
    colours = blend((1, 0.93, 0.91), (0.72, 0.5, 0.47), shade * (1 - furrow))
    return Mesh.sheet(turned + xyz(89, -17, -6), colours, Tint.SKIN)
