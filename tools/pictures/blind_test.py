"""Draws the twelve moods from behind and walking, shuffled and unlabelled, for someone else to name.

    python tools/pictures/blind_test.py SEED FOLDER ANSWERS [--level 1]

Each numbered row is one avatar, left alone with one mood and filmed at fixed times. Each mood is in each test once.
"""

import argparse
import random
from collections.abc import Callable
from pathlib import Path

from gallery import MOODS
from PIL import Image

from altiverse import Avatar, World
from altiverse.engine.film import Film
from altiverse.engine.stills import sheet

SIZE = (180, 260)
COLUMNS, ROWS = 8, 4


def behind(film: Film, avatar: Avatar) -> list[Image.Image]:
    """Twenty seconds of standing."""
    return film.record(20, COLUMNS / 20, lambda: film.frame(170))


def walking(film: Film, avatar: Avatar) -> list[Image.Image]:
    """A step from the side, and then ten seconds from behind."""
    avatar.walk_to((0, 0, 200))
    film.advance(3)
    half = COLUMNS // 2
    return film.record(half / 5, 5, lambda: film.frame(100)) + film.record(10, half / 10, lambda: film.frame(165))


def row(mood: str, level: float, seed: int, shoot: Callable[[Film, Avatar], list[Image.Image]]) -> list[Image.Image]:
    with World(seed=seed) as world:
        avatar = world.spawn("Ada", look="ada")
        avatar.set_mood(mood, level)
        with Film(world, avatar, size=SIZE, marks=False, zoom=1.08) as film:
            return shoot(film, avatar)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path, help="where the sheets go")
    parser.add_argument("answers", type=Path, help="a text file, to be kept from whoever names the rows")
    parser.add_argument("--level", type=float, default=1.0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    chance, answers = random.Random(options.seed), [f"seed {options.seed}, level {options.level:g}"]
    for shoot in (behind, walking):
        order = list(enumerate(chance.sample(MOODS, len(MOODS)), 1))
        answers += [f"{shoot.__name__} {number}: {mood}" for number, mood in order]
        for first in range(0, len(order), ROWS):
            images, labels = [], []
            for number, mood in order[first : first + ROWS]:
                images += row(mood, options.level, chance.getrandbits(31), shoot)
                labels += [str(number), *[""] * (COLUMNS - 1)]
            sheet(images, labels, COLUMNS).save(options.folder / f"{shoot.__name__}-{first // ROWS + 1}.png")
    options.answers.write_text("\n".join(answers) + "\n", encoding="utf-8")
    print("Name each row as one of:", ", ".join(sorted(MOODS)))


if __name__ == "__main__":
    main()
