"""An icon for each mood, drawn from the avatar's own face. Only those in sight are made, and one at a time."""

from collections.abc import Iterable

from altiverse.avatar import Avatar
from altiverse.engine.stage import Stage
from altiverse.library.actions import as_weights
from altiverse.library.library import Library
from ui_mirror.pen import Picture

_ZOOM = 1.62


def face_of(library: Library, mood: str) -> dict[str, float]:
    """What the mood's root does with the face, or else its first state that has a face, made stronger to be read."""
    script = library.score.scripts[library.score.index[mood]]
    faces = (as_weights(do.face) for do in script.does if do and do.face)
    weights = {name: 1.0 if isinstance(weight, str) else weight for name, weight in next(faces, {}).items()}
    if mood in library.expressions:
        weights = {mood: 1.0}
    return {name: min(weight * 1.3, 1.0) for name, weight in weights.items()}


class Faces:
    def __init__(self, stage: Stage, me: Avatar) -> None:
        self._stage, self._me = stage, me
        self._icons: dict[str, tuple[object, Picture]] = {}

    def get(self, mood: str) -> Picture | None:
        """After a change of look, the old one stands in until the new one is made."""
        return self._icons[mood][1] if mood in self._icons else None

    def make_one(self, moods: Iterable[str], pixels: int) -> bool:
        """Make the first that is missing or out of date. False if there is none."""
        library = self._stage.world.library
        stamp = (self._me.look, library.revision, pixels)
        for mood in moods:
            if mood in library.moods and (mood not in self._icons or self._icons[mood][0] != stamp):
                image = self._stage.still(self._me, face_of(library, mood), (pixels, pixels), zoom=_ZOOM)
                self._icons[mood] = (stamp, Picture(image))
                return True
        return False
