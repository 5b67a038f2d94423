"""`altiverse perform`."""

import importlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.options import SpaceName
from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError, suggest

_STEP = 0.5  # seconds. Actors decide on the world's own clock, so the trace is the same at any step.
_SUSPENSE = 20.0  # seconds. There is no player here to wait for.


def perform(
    script: Annotated[Path, typer.Argument(help="A stage script, in restricted English.")],
    trace: Annotated[bool, typer.Option("--trace", help="Open no window; print each action as it begins.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Draw a storyboard (.png) or a film (.gif) with no window.")
    ] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    space: SpaceName = None,
    plugin: Annotated[
        list[str] | None, typer.Option(help="A module that adds verbs or roles; may be repeated.")
    ] = None,
    voice: Annotated[
        list[str] | None, typer.Option(help="NAME=VOICE gives an actor a Piper voice; may be repeated.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same performance.")] = 0,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
) -> None:
    """Play a stage script in the lounge, casting the names that it finds. Exits with 1 if a line fails."""
    from altiverse.actors.roles import Company
    from altiverse.actors.scripts.performance import Performance
    from altiverse.actors.scripts.reading.reader import read_script
    from altiverse.actors.scripts.reading.tokens import read_text
    from altiverse.app.checking.scenes import script_and_packs
    from altiverse.app.lounge.casting import cast_script
    from altiverse.app.lounge.landmarks import LANDMARKS
    from altiverse.app.lounge.plan import furnish
    from altiverse.app.task_sets import space_for
    from altiverse.library.library import Library
    from altiverse.world import World

    if output is not None and output.suffix.lower() not in (".png", ".jpg", ".gif"):
        raise AltiverseError(f'--output takes a .png, a .jpg or a .gif, not "{output}"')
    for module in plugin or []:
        _import(module)
    file, content = script_and_packs(script, content or [])
    play = read_script(read_text(file), str(script), Library(content))
    for warning in play.warnings:
        _tell(warning)
    if not trace and output is None and not _has_display():
        _tell("There is no display to open a window on, so here is the trace. To draw the play, add -o FILE.png.")
        trace = True
    if voice and (trace or output is not None):
        _tell("With no window there is no sound, so --voice is not used.")
        voice = None
    with World(seed, content) as world:
        furnish(world)
        if (space := space_for(world, space)) is not None:
            world.space = space
        cast_script(world, play)
        for name, _, which in (each.partition("=") for each in voice or []):
            cast = {avatar.name: avatar for avatar in world.avatars}
            if not which or name not in cast:
                raise AltiverseError(f"--voice takes NAME=VOICE, with a name from the script{suggest(name, cast)}")
            cast[name].voice = which
        performance = Performance(Company(world, LANDMARKS), play, echo if trace else None, _tell, suspense=_SUSPENSE)
        if output is not None:
            from altiverse.app.lounge.theatre import draw

            draw(performance, output)
            _tell(f"Wrote {output}")
        elif not trace:
            from altiverse.app.lounge.theatre import watch

            watch(performance)
        while trace and not performance.done:
            world.step(_STEP)
    if performance.failed:
        raise AltiverseError(f"{script}: the performance broke off: {performance.reason}")
    for condition in performance.unmet:
        _tell(condition)
    if performance.problems or (strict and (play.warnings or performance.unmet)):
        raise typer.Exit(1)


def _tell(message: str) -> None:
    echo(message, err=True)


def _has_display() -> bool:
    from altiverse.engine.capture.offscreen import has_display

    return has_display()


def _import(module: str) -> None:
    """By name, as `python -m` would find it, or by the path of its file."""
    path = Path(module)
    sys.path.insert(0, str(path.parent.resolve()))
    try:
        importlib.import_module(path.name.removesuffix(".py"))
    except Exception as error:
        raise AltiverseError(f'the plugin "{module}" cannot be imported: {type(error).__name__}: {error}') from None
