"""`altiverse play`, which is also what `altiverse` alone does."""

import random
import re
from pathlib import Path
from typing import Annotated

import typer

from altiverse.errors import AltiverseError

TOUR = Path("altiverse-tour.gif")


def play(
    model: Annotated[Path | None, typer.Option(help="A glTF or VRM humanoid to be.")] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    connect: Annotated[str | None, typer.Option(help="A relay's address, such as ws://127.0.0.1:7777/lounge.")] = None,
    token: Annotated[str | None, typer.Option(help="The relay's token.")] = None,
    name: Annotated[str | None, typer.Option(help="What others see over your head.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same moods.")] = 0,
    size: Annotated[str, typer.Option(metavar="WxH", help="The window's size.")] = "1280x720",
) -> None:
    """Open the lounge. With no display, draw a short tour of it to a file."""
    pixels = _pixels(size)
    from altiverse.app.lounge import furnish, invite
    from altiverse.app.lounge.plan import entrance
    from altiverse.app.progress import warm_up
    from altiverse.engine.offscreen import has_display
    from altiverse.world import World

    with World(seed, content, reload=bool(content)) as world:
        body = None if model is None else world.load_model(model)
        warm_up()
        guest = f"Guest {random.randrange(100, 1000)}" if connect else "You"
        me = world.spawn(name or guest, body, *entrance(shared=connect is not None))
        furnish(world)
        invite(world)
        if not has_display():
            from altiverse.app.lounge.tour import write_tour

            typer.echo("There is no display to open a window on, so here is a short tour of the lounge instead.")
            write_tour(world, me, TOUR)
            typer.echo(f"Wrote {TOUR}")
            return
        from altiverse.app.lounge.game import open_game

        if connect is not None:
            world.connect(connect, token)
        open_game(world, me, pixels).app.run(info=False)


def _pixels(size: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{3,4})[xX×]([0-9]{3,4})", size)
    if match is None:
        raise AltiverseError(f'--size takes a width and a height from 100 to 9999, such as 1280x720, not "{size}"')
    return int(match[1]), int(match[2])
