"""The floor of offscreen pictures: it takes shadows, fades into the backdrop, and may be marked in metres."""

from collections.abc import Callable
from typing import Any

import numpy as np
from panda3d.core import GeomNode

from altiverse.engine.render import gpu, shaders
from altiverse.engine.render.passes import SHADOW_CAMERAS

BACKDROP = (0.82, 0.87, 0.92)


def add_floor(
    scene: Any,
    marks: bool,
    ground: Callable[[float, float], float] | None = None,
    around: tuple[float, float] = (0.0, 0.0),
) -> Any:
    """Level and wide, or following `ground` for some metres `around` a point."""
    steps = np.linspace(-60, 60, 2) if ground is None else np.linspace(-4, 4, 161)
    x, z = np.meshgrid(steps + around[0], steps + around[1])
    y = np.zeros_like(x) if ground is None else np.vectorize(ground, otypes=[float])(x, z)
    corners = np.arange(x.size).reshape(x.shape)
    a, b, c, d = corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]
    normals = np.stack([np.gradient(-y, steps, axis=1), np.ones_like(y), np.gradient(-y, steps, axis=0)], -1)
    holder = GeomNode("floor")
    holder.add_geom(
        gpu.mesh(
            np.stack([a, b, c, a, c, d], -1),
            vertex=np.stack([x, y, z], -1).reshape(-1, 3),
            normal=(normals / np.linalg.norm(normals, axis=-1, keepdims=True)).reshape(-1, 3),
        )
    )
    floor = scene.attach_new_node(holder)
    floor.set_shader(shaders.program(("sun.glsl", "floor.vert"), ("sun.glsl", "shadow.glsl", "floor.frag")))
    floor.set_shader_inputs(backdrop=BACKDROP, marks=float(marks))
    floor.hide(SHADOW_CAMERAS)
    return floor
