"""`altiverse preview`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.options import SpaceName, TargetName
from altiverse.app.outputs import unless_input
from altiverse.app.terminal import echo


def preview(
    name: Annotated[
        str,
        typer.Argument(help="A mood, gesture, pair, expression, pose, item or space: NAME, `items/NAME`, or a file."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .png of several moments, or a moving .gif.")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A glTF, VRM or FBX humanoid.")] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    look: Annotated[str | None, typer.Option(help="A look from the packs, for the built-in avatar.")] = None,
    level: Annotated[float, typer.Option(min=0, max=1, help="How strongly it is shown.")] = 1.0,
    seconds: Annotated[float | None, typer.Option(min=0.1, max=120, help="How long to film.")] = None,
    walk: Annotated[bool, typer.Option(help="Show it while walking.")] = False,
    seed: Annotated[int, typer.Option(help="Moods differ from seed to seed.")] = 1,
    target: TargetName = None,
    space: SpaceName = None,
) -> None:
    """Draw a mood, gesture, expression, pose, item or space, with no window."""
    from altiverse.app.previews import PreviewRequest, write_preview

    request = PreviewRequest(name, model, tuple(content or ()), look, level, seconds, walk, seed, target, space)
    output = output or Path(f"{Path(name).stem}.png")
    with unless_input(output):
        echo(f"Wrote {write_preview(request, output)}")
