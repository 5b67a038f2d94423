"""Still portraits of an avatar making faces that it is not making, such as a panel's icons for moods."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PIL import Image

from altiverse import checks
from altiverse.body.body import BodySystem
from altiverse.engine.capture.framing import subject_of
from altiverse.engine.render.avatars import AvatarRenderer
from altiverse.engine.stills import still_scene
from altiverse.errors import AltiverseError, unknown
from altiverse.events import Expressed, Joined
from altiverse.state.moods.states import MoodStates
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.world import World

Face = str | Mapping[str, float] | None
_SETTLING = 1.5  # seconds after which a face has all but arrived


class FaceCopy:
    """A mindless copy of an avatar, alone in a store of its own, so that its face is made just as a living one is."""

    def __init__(self, world: "World", avatar: "Avatar") -> None:
        self.model = world.store.model_of(avatar.row)
        self.store = Store(world.library, 0)
        self.store.warn_once = world.store.warn_once  # type: ignore[method-assign]
        self.body = BodySystem(self.store, MoodStates(self.store), Motion(self.store))
        self.row = self.store.add("double", self.model)
        self.store.events.perform(self.row, Joined("double", autonomous=False))
        self._shown: Mapping[str, float] = {}

    def make(self, face: Face) -> None:
        if not isinstance(face, str | Mapping | None):
            raise AltiverseError(f"a face is an expression's name, or weights by name, not {face!r:.80}")
        weights = {face: 1.0} if isinstance(face, str) else dict(face or {})
        for name, weight in weights.items():
            if name not in self.store.library.face_names:
                raise unknown("expression", name, self.store.library.face_names)
            checks.number(name, weight, 0, 1)
        for name, weight in (dict.fromkeys(self._shown, 0.0) | weights).items():
            self.store.events.issue(self.row, Expressed(name, weight))
        self._shown = weights
        self.store.clock.now += _SETTLING
        self.body.update(self.store.clock.now, _SETTLING)


class Icons:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._copy: FaceCopy | None = None

    def draw(
        self,
        avatar: "Avatar",
        face: Face,
        size: tuple[int, int],
        framing: str,
        background: tuple[float, ...],
        zoom: float,
    ) -> Image.Image:
        background = checks.channels("background", background, 1)
        if self._copy is None or self._copy.model is not self._world.store.model_of(avatar.row):
            self._copy = FaceCopy(self._world, avatar)
        copy, still = self._copy, still_scene(size)
        copy.store.dress(copy.row, self._world.store.appearances[avatar.row])
        copy.make(face)
        centre, span = subject_of(copy, copy.row, framing)
        renderer = AvatarRenderer(copy, still.canvas.scene)
        try:
            renderer.draw()
            return still.shoot(centre, span / checks.number("zoom", zoom, 0.1, 10), 0.0, 2.0, background)
        finally:
            renderer.remove()
