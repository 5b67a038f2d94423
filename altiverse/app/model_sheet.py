"""One picture of a model walking, waving and making faces, which shows at once what loading got right."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from altiverse.avatar import Avatar
from altiverse.engine.film import Film, save
from altiverse.engine.stills import sheet
from altiverse.world import World

_FACES = ("happy", "sad", "angry", "surprised", "eyes_closed")
_COLUMNS = 6


def write_model_sheet(path: Path, output: Path) -> None:
    with World(1) as world:
        avatar = world.spawn("Preview", world.load_model(path), autonomous=False)
        with Film(world, avatar, size=(240, 320), marks=False) as film:
            labels, images = zip(*_shots(film, avatar), strict=True)
    save([sheet(images, labels, _COLUMNS)], output)


def _shots(film: Film, avatar: Avatar) -> Iterator[tuple[str, Image.Image]]:
    film.advance(0.5)
    for label, view in (("standing", 0), ("from behind", 160)):
        yield label, film.frame(view)
    avatar.play("wave")
    film.advance(0.25)
    for view in (0, 0, -30, -70):
        film.advance(0.3)
        yield "waving", film.frame(view)
    film.advance(2.0)

    faces = []
    for name in _FACES:
        avatar.express(name, hold=0.7)
        film.advance(0.6)
        faces.append((name.replace("_", " "), film.frame(10, "face")))
        film.advance(1.2)
    avatar.express("jawOpen", 0.7, hold=0.7)
    film.advance(0.6)
    faces.append(("mouth open", film.frame(10, "face")))

    avatar.move((0, 0, 1.2))
    film.advance(1.5)
    for view in (90, 90, 90, 30, 30, 30):
        film.advance(0.17)
        yield "walking", film.frame(view)
    yield from faces
