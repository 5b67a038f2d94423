"""An icon for each mood, drawn from the avatar's own face. Only those in sight are made, and one at a time."""

from collections.abc import Iterable

from altiverse.avatar import Avatar
from altiverse.engine.stage import Stage
from altiverse.engine.widgets.pen import Picture
from altiverse.library.library import Library
from altiverse.library.schema.actions import as_weights

_ZOOM = 1.4
_CROWN = 0.25  # this much more is drawn above the icon and cut off, to put the features in its middle
_MOST_KEPT = 256
_drawn: dict[object, Picture] = {}  # by what they show, so that a reload or a look worn before costs nothing


def face_of(library: Library, mood: str) -> dict[str, float]:
    """The expression `MOOD_icon` or `MOOD`, or else the first face that the mood makes, made stronger to be read."""
    for name in (f"{mood}_icon", mood):
        if name in library.expressions:
            return {name: 1.0}
    script = library.machines.programs[library.machines.index[mood]]
    faces = (as_weights(do.face) for do in script.does if do and do.face)
    weights = {name: 1.0 if isinstance(weight, str) else weight for name, weight in next(faces, {}).items()}
    return {name: min(weight * 1.3, 1.0) for name, weight in weights.items()}


class MoodIcons:
    def __init__(self, stage: Stage, me: Avatar) -> None:
        self._stage, self._me = stage, me
        self._icons: dict[str, tuple[object, Picture]] = {}

    def get(self, mood: str) -> Picture | None:
        """After a change of look, the old one stands in until the new one is made."""
        return self._icons[mood][1] if mood in self._icons else None

    def make_one(self, moods: Iterable[str], pixels: int) -> bool:
        """Bring these up to date, but stop after one that had to be drawn. False if none has changed."""
        world, changed = self._stage.world, False
        library, look = world.library, self._me.look
        stamp = (self._me.model, look, library.revision, pixels)
        for mood in moods:
            if mood not in library.moods or (mood in self._icons and self._icons[mood][0] == stamp):
                continue
            face = face_of(library, mood)
            muscles = tuple((library.muscles(name).tobytes(), weight) for name, weight in face.items())
            key = (self._me.model, look, muscles, pixels)
            known, changed = _drawn.pop(key, None), True
            _drawn[key] = known or self._draw(face, pixels)
            self._icons[mood] = (stamp, _drawn[key])
            if known is None:
                break
        while len(_drawn) > _MOST_KEPT:
            del _drawn[next(iter(_drawn))]
        return changed

    def _draw(self, face: dict[str, float], pixels: int) -> Picture:
        crown = round(pixels * _CROWN)
        image = self._stage.still(self._me, face, (pixels, pixels + crown), zoom=_ZOOM)
        return Picture(image.crop((0, crown, pixels, pixels + crown)))
