"""`altiverse studio`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.options import SpaceName, TargetName
from altiverse.errors import AltiverseError


def studio(
    path: Annotated[Path, typer.Argument(help="The file of a mood, gesture, pose, expression or item, or a pack.")],
    content: Annotated[list[Path] | None, typer.Option(help="A pack that it builds on; may be repeated.")] = None,
    model: Annotated[Path | None, typer.Option(help="A glTF, VRM or FBX humanoid.")] = None,
    look: Annotated[str | None, typer.Option(help="A look from the packs, for the built-in avatar.")] = None,
    seed: Annotated[int, typer.Option(help="Moods differ from seed to seed.")] = 1,
    target: TargetName = None,
    space: SpaceName = None,
) -> None:
    """Watch an avatar perform a file, which is reloaded whenever it is saved."""
    from altiverse.app.studio.subjects import packs_to_watch

    packs = [*(content or ()), *packs_to_watch(path)]

    from altiverse.engine.capture.offscreen import has_display

    if not has_display():
        raise AltiverseError(
            "the studio needs a display; `altiverse simulate` and `altiverse preview` work without one"
        )

    from altiverse.app.lounge.game import early_window
    from altiverse.app.studio.session import StudioSession
    from altiverse.app.studio.window import SIZE, open_studio

    with early_window(SIZE), StudioSession(path, packs, seed, model, look, target, space) as session:
        open_studio(session).run(info=False)
