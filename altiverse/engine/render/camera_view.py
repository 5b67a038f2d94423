"""What a camera sees, worked out for many points at once."""

from typing import Any

import numpy as np

from skeleton.core.humanoid import Doubles, Flags


class CameraView:
    """One camera's view at this moment, of a picture `height` pixels high."""

    def __init__(self, camera: Any, height: float) -> None:
        projection = camera.node().get_lens().get_projection_mat()
        self._to_clip = np.array(camera.get_top().get_mat(camera) * projection, np.float64)
        self.eye = np.array(camera.get_pos(camera.get_top()), np.float64)
        x, y, z, w = self._to_clip.T
        planes = np.array([w + x, w - x, w + y, w - y, w + z, w - z]).T
        self._planes = planes / np.maximum(np.linalg.norm(planes[:3], axis=0), 1e-12)
        self._focal = float(np.linalg.norm(y[:3])) * height / 2

    def sees(self, centres: Doubles, radii: Doubles) -> Flags:
        """Whether each ball may be in the picture."""
        return self.depths_inside(centres) > -radii

    def depths_inside(self, points: Doubles) -> Doubles:
        """How far each is from the nearest edge of the view, in metres: negative outside it."""
        depths: Doubles = (self._planes[:3].T @ points.T + self._planes[3:].T).min(axis=0)
        return depths

    def pixels(self, centres: Doubles, sizes: Doubles) -> Doubles:
        """How big things of these sizes are drawn."""
        depths = centres @ self._to_clip[:3, 3] + self._to_clip[3, 3]
        return np.asarray(sizes * self._focal / np.maximum(depths, 0.05))

    def project(self, points: Doubles) -> Doubles:
        """(n, 3): x and y from -1 to 1 across the picture, and a depth that is positive in front of the camera."""
        clip = points @ self._to_clip[:3] + self._to_clip[3]
        return np.column_stack([clip[:, :2] / np.maximum(np.abs(clip[:, 3:]), 1e-9), clip[:, 3]])

    def ray(self, x: float, y: float) -> tuple[Doubles, Doubles]:
        """The start and the unit direction of the ray through a point of the picture."""
        ends = np.array([[x, y, -1, 1], [x, y, 0, 1]]) @ np.linalg.inv(self._to_clip)
        near, far = ends[:, :3] / ends[:, 3:]
        return near, (far - near) / np.linalg.norm(far - near)
