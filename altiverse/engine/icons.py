"""Still portraits of an avatar making faces that it is not making, such as a panel's icons for moods."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PIL import Image

from altiverse import checks
from altiverse.body.body import Body
from altiverse.body.cast import Cast
from altiverse.engine.framing import subject_of
from altiverse.engine.stills import booth_for
from altiverse.engine.troupe import Troupe
from altiverse.errors import AltiverseError, unknown
from altiverse.events import Expressed, Joined

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.world import World

Face = str | Mapping[str, float] | None
_SETTLING = 1.5  # seconds after which a face has all but arrived


class Double:
    """A mindless copy of an avatar, alone in a cast of its own, so that its face is made just as a living one is."""

    def __init__(self, world: "World", avatar: "Avatar") -> None:
        self.model = world.cast.model_of(avatar.row)
        self.cast = Cast(world.library, 0)
        self.cast.warn_once = world.cast.warn_once  # type: ignore[method-assign]
        self.body = Body(self.cast)
        self.row = self.cast.add("double", self.model)
        self.cast.perform(self.row, Joined("double", autonomous=False))
        self._shown: Mapping[str, float] = {}

    def make(self, face: Face) -> None:
        if not isinstance(face, str | Mapping | None):
            raise AltiverseError(f"a face is an expression's name, or weights by name, not {face!r:.80}")
        weights = {face: 1.0} if isinstance(face, str) else dict(face or {})
        for name, weight in weights.items():
            if name not in self.cast.library.face_names:
                raise unknown("expression", name, self.cast.library.face_names)
            checks.number(name, weight, 0, 1)
        for name, weight in (dict.fromkeys(self._shown, 0.0) | weights).items():
            self.cast.issue(self.row, Expressed(name, weight))
        self._shown = weights
        self.cast.now += _SETTLING
        self.body.update(self.cast.now, _SETTLING)


class Icons:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._double: Double | None = None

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
        if self._double is None or self._double.model is not self._world.cast.model_of(avatar.row):
            self._double = Double(self._world, avatar)
        double, booth = self._double, booth_for(size)
        double.cast.dress(double.row, self._world.cast.appearances[avatar.row])
        double.make(face)
        centre, span = subject_of(double, double.row, framing)
        troupe = Troupe(double, booth.canvas.scene)
        try:
            troupe.draw()
            return booth.shoot(centre, span / checks.number("zoom", zoom, 0.1, 10), 0.0, 2.0, background)
        finally:
            troupe.remove()
