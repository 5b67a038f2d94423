"""For software renderers: leaves out what is least missed, when the window is too large for the processor."""

from panda3d.core import RenderState, ScissorAttrib
from ursina import application

from altiverse.engine.capture.key_light import KeyLight
from altiverse.engine.looking_glass import LookingGlass
from altiverse.engine.render.passes import SHADOW_CAMERAS
from altiverse.engine.stage import Stage
from altiverse_kernels.threads import usable_cores

_PIXELS_A_CORE = 200_000  # about what one core paints 20 times a second, with all else that a frame takes
_FEWEST_CORES = 2  # in windows smaller than these can fill, there is little to save
_DETAIL = 0.63  # of the Stage's
_SHADOW_FRAMES = 6  # the items' shadows are drawn once in this many


class AdaptiveQuality:
    """While `saving`, only items cast shadows, avatars turn coarse sooner, and the scene is drawn only within `span`.

    The glass and portraits then keep each picture for two frames. It goes by the window's size and not by the clock,
    so the look of the room never changes in mid-play.
    """

    def __init__(self, stage: Stage, key: KeyLight, glass: LookingGlass) -> None:
        self.affordable_pixels = _PIXELS_A_CORE * max(usable_cores(), _FEWEST_CORES)
        self.span = (0.0, 1.0)  # the shares of the window's width between which no panel covers it
        self._stage, self._key, self._glass = stage, key, glass
        self._frames = 0  # since it began to save

    @property
    def saving(self) -> bool:
        width, height = application.base.win.size
        return bool(width * height > self.affordable_pixels)

    def apply(self) -> None:
        """Call this in each frame, before the Stage draws."""
        saving, renderer = self.saving, self._stage.renderer
        renderer.detail = self._stage.detail * (_DETAIL if saving else 1)
        # An avatar would flicker in its own stale shadow. It keeps the patch of shade at its feet.
        renderer.node.hide(SHADOW_CAMERAS) if saving else renderer.node.show(SHADOW_CAMERAS)
        self._frames = self._frames + 1 if saving else 0
        self._key.active = self._frames < 3 or self._frames % _SHADOW_FRAMES == 0  # a new map is a frame late
        self._glass.stride = self._stage.portrait_stride = 2 if saving else 1
        left, right = (min(max(share, 0.0), 1.0) for share in self.span)
        cut = saving and 0 < right - left < 1
        state = RenderState.make(ScissorAttrib.make(left, right, 0, 1)) if cut else RenderState.make_empty()
        application.base.cam.node().initial_state = state
