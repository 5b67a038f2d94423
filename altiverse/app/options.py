"""Options that several commands take."""

import re
from typing import Annotated

import typer

from altiverse.errors import AltiverseError

Open = Annotated[bool, typer.Option("--open", help="Let anyone who can reach the relay join, with no token.")]
Origins = Annotated[
    list[str] | None, typer.Option(metavar="SITE", help="A site whose web pages may join the relay; may be repeated.")
]
SpaceName = Annotated[
    str | None, typer.Option("--space", help="A space from the packs, with its rules, items and characters.")
]
TargetName = Annotated[
    str | None,
    typer.Option(
        "--target", help="What it is aimed at: `partner`, their distance, a character, a kind of item, or x,y,z."
    ),
]


def pixels(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{3,4})[xX×]([0-9]{3,4})", size)
    if match is None:
        raise AltiverseError(f'--size takes a width and a height from 100 to 9999, such as 1280x720, not "{size}"')
    return int(match[1]), int(match[2])
