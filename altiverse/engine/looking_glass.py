"""A looking glass that really reflects."""

import math
from typing import Any

import numpy as np
from panda3d.core import GeomNode, Point3
from ursina import application

from altiverse.engine.capture.offscreen import Canvas, is_software
from altiverse.engine.render import gpu, shaders
from altiverse.engine.render.avatars import AvatarRenderer, Sighting
from altiverse.engine.render.camera_view import CameraView
from altiverse.engine.render.passes import REFLECTIONS, SHADOW_CAMERAS
from altiverse.engine.stage import Stage
from altiverse.events import Point


class LookingGlass:
    """An upright pane whose front faces `heading`. It costs nothing while it is out of sight.

    A second camera stands where the viewer's reflection would, and looks back into the room through the pane.
    """

    def __init__(self, stage: Stage, centre: Point, size: tuple[float, float], heading: float) -> None:
        self.stride = 1  # its picture is drawn once in this many frames
        self._size, self._frames = size, 0  # since it came into sight
        self._sighting: Sighting | None = None
        self.node = stage.attach_new_node("looking glass")
        self.node.set_pos_hpr(centre, (-heading, 0, 0))
        tall = 512 if is_software() else 1024
        self._canvas = Canvas((round(tall * size[0] / size[1]), tall), (0, 0, 0), scene=self.node)
        self._canvas.camera.node().camera_mask = REFLECTIONS
        self._canvas.texture.minfilter = self._canvas.texture.magfilter = self._canvas.texture.FT_linear

        corners = np.array([(0, 0), (1, 1), (1, 0), (0, 0), (0, 1), (1, 1)], np.float64)
        holder = GeomNode("pane")
        holder.add_geom(
            gpu.mesh(np.arange(6), vertex=np.pad((corners - 0.5) * size, ((0, 0), (0, 1))), texcoord=corners)
        )
        pane = self.node.attach_new_node(holder)
        pane.set_texture(self._canvas.texture)
        pane.set_shader(shaders.baked(textured=True))
        pane.hide(REFLECTIONS | SHADOW_CAMERAS)

        # The glass draws its own few avatars, and so neither view pays for those that only the other sees.
        self._renderer = AvatarRenderer(stage.world, stage.lit, stage.detail * 1.5)
        self._renderer.node.hide(~REFLECTIONS)
        stage.renderer.node.hide(REFLECTIONS)
        stage.other_views.append(self)
        stage.on_close.append(self._canvas.remove)

    def look(self, sight: CameraView) -> Sighting | None:
        eye = application.base.cam.get_pos(self.node)
        (width, height), centre = self._size, np.array([self.node.get_pos(self.node.get_top())], np.float64)
        seen = eye.z > 0.03 and bool(sight.sees(centre, np.array([math.hypot(width, height) / 2]))[0])
        self._canvas.active = seen and self._frames % self.stride == 0
        self._frames = self._frames + 1 if seen else 0
        if not self._canvas.active:
            return self._sighting if seen else None
        self._canvas.camera.set_pos(Point3(eye.x, eye.y, -eye.z))
        lens: Any = self._canvas.lens
        lens.set_film_size(width, height)
        lens.set_focal_length(eye.z)
        lens.set_film_offset(-eye.x, -eye.y)
        lens.set_near_far(eye.z, eye.z + 60)  # what lies behind the pane is cut away
        self._sighting = self._renderer.look([CameraView(self._canvas.camera, self._canvas.size[1])])
        return self._sighting

    def draw(self) -> None:
        if self._canvas.active:
            camera = self._canvas.camera
            self._renderer.draw(self._sighting, np.array(camera.get_pos(camera.get_top())))
