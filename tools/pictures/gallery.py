"""Draws the pictures in gallery.md and the README's animation. Run it from anywhere; it needs no window."""

from pathlib import Path

from PIL import Image

from altiverse import GesturePlayed, World
from altiverse.engine.film import Film
from altiverse.engine.stills import sheet

PICTURES = Path(__file__).resolve().parents[2] / "docs" / "pictures"
MOODS = ["happy", "sad", "angry", "fear", "surprised", "disgusted", "bored", "tired", "flirty", "confident", "shy"]
MOODS += ["curious"]


def save(image: Image.Image, name: str) -> None:
    image.convert("RGB").save(PICTURES / f"{name}.jpg", quality=85, optimize=True)


def moods() -> None:
    """Each mood's face, and five of its gestures."""
    images, labels = [], []
    for index, mood in enumerate(MOODS):
        world = World(seed=index)
        avatar = world.spawn("Ada", look=list(world.library.looks)[index % len(world.library.looks)])
        avatar.set_mood(mood, target=(0.5, 1.6, 5))
        played: list[GesturePlayed] = []
        world.on(GesturePlayed, played.append)
        with Film(world, avatar, 15, size=(130, 200), marks=False) as film:
            moments = []
            for _ in range(5):
                played.clear()
                while not played:
                    film.advance(0.1)
                film.advance(1)
                moments.append(film.frame())
            avatar.look_at((0.5, 1.6, 5))
            avatar.play("tilt_head", weight=0, hold=True)  # a call keeps the mood's hands away from its face
            film.advance(1.5)
            while avatar.muscles["eyeBlinkLeft"] > 0.6:
                film.advance(0.1)
            film.zoom = 0.68
            images += [film.frame(framing="face"), *moments]
        labels += [world.library.label("moods", mood), *[""] * 5]
    save(sheet(images, labels, 12), "gallery-moods")


def gestures() -> None:
    world = World()
    avatar = world.spawn("Ada", autonomous=False)
    names = [name for name in world.library.listed("gestures") if name in world.library.gestures]
    images = []
    with Film(world, avatar, 25, size=(130, 200), marks=False) as film:
        for name in names:
            timing, playing = world.library.baker.timing(name), avatar.play(name)
            film.advance(min(timing.markers.values(), default=0.45 * timing.duration))
            images.append(film.frame())
            playing.stop()
            film.advance(1.5)
    save(sheet(images, [world.library.label("gestures", name) for name in names], 12), "gallery-gestures")


def expressions() -> None:
    world = World()
    avatar = world.spawn("Ada", autonomous=False)
    names, images = list(world.library.listed("expressions")), []
    with Film(world, avatar, 0, "face", size=(130, 160), marks=False, zoom=0.95) as film:
        for name in names:
            showing = avatar.express(name)
            film.advance(0.6)
            images.append(film.frame())
            showing.stop()
    save(sheet(images, names, 11), "gallery-expressions")


def animation() -> None:
    world = World(seed=18)
    store = {"happy": "amara", "sad": "robin", "angry": "bruno", "fear": "mei", "flirty": "rosa"}
    avatars = [world.spawn(look, position=(1.9 - 0.95 * i, 0, 0), look=look) for i, look in enumerate(store.values())]
    with Film(world, None, 0, size=(760, 300), marks=False, pitch=4, zoom=1.1) as film:
        frames = film.record(0.4, fps=12.5)
        for mood, avatar in zip(store, avatars, strict=True):
            avatar.set_mood(mood, target=(0, 1.6, 4))
        frames += film.record(9.6, fps=12.5)
    frames[0].save(PICTURES / "moods.webp", save_all=True, append_images=frames[1:], duration=80, loop=0, quality=55)


if __name__ == "__main__":
    moods()
    gestures()
    expressions()
    animation()
