"""`altiverse export`"""

import math
from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError


def export(
    what: Annotated[str, typer.Argument(help="A recording, a file of motion, or a mood, gesture or expression.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .glb to write.")],
    model: Annotated[
        list[Path] | None, typer.Option(help="The humanoid that performs, or one that someone in the recording used.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(min=0.01, help="By default all, or 10 s of a mood.")] = None,
    start: Annotated[float, typer.Option(min=0, help="Seconds into the recording.")] = 0.0,
    fps: Annotated[float, typer.Option(min=1, max=1000, help="Keys a second.")] = 30,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    clips: Annotated[list[Path] | None, typer.Option(help="A file of motion whose clips are played.")] = None,
    look: Annotated[str | None, typer.Option(help="A look from the packs, for the built-in avatar.")] = None,
    level: Annotated[float, typer.Option(min=0, max=1, help="How strongly it is shown.")] = 1.0,
    seed: Annotated[int, typer.Option(help="Moods differ from seed to seed.")] = 1,
    have_rights: Annotated[
        bool, typer.Option("--have-rights", help="You may copy and change the models, whatever their terms say.")
    ] = False,
) -> None:
    """Bake a performance to glTF, with its avatars, for other engines and offline rendering."""
    if output.suffix.lower() != ".glb":
        raise AltiverseError(f"{output}: an export's name must end in .glb")
    if not output.absolute().parent.is_dir():
        raise AltiverseError(f"cannot write {output}: there is no folder {output.parent}")
    from altiverse.app.replays import baking, open_replay, prepare
    from altiverse.library.clip_files import MOTION_FILES
    from altiverse.library.packs import SUFFIXES, packs_for
    from altiverse.world import World
    from hfusm.definition.reader import normalised

    path = Path(what)
    is_definition, is_motion = path.suffix.lower() in SUFFIXES, path.suffix.lower() in MOTION_FILES
    with World(seed, [*(content or ()), *(packs_for(path) if is_definition else ())]) as world:
        is_named = what in world.library.moods or world.library.can_play(what)
        if not (is_definition or is_motion or is_named) and (path.suffix or path.is_file()):
            replay = open_replay(path, world, model or (), clips or (), start)
            end = start + (seconds or math.inf)

            def advance(dt: float) -> bool:
                replay.step(dt)
                return not replay.finished and replay.time < end - 1e-5

            baking.bake(world, output, fps, advance, path.stem, have_rights)
        else:
            name = world.load_clips(path)[0] if is_motion else normalised(path.stem) if is_definition else what
            prepare(world, model or (), clips or ())
            avatar = world.spawn(
                "Avatar", model[0] if model else None, look=look, autonomous=name in world.library.moods
            )
            baking.bake(world, output, fps, baking.act(world, avatar, name, level, seconds), name, have_rights)
    echo(f"Wrote {output}")
