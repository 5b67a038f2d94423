"""`altiverse graph`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.terminal import echo


def graph(
    mood: Annotated[str, typer.Argument(help="A mood or compound gesture: its name or its file.")],
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
) -> None:
    """Print a machine as a Mermaid state diagram."""
    from altiverse.app.machines import find_machine
    from hfusm.mermaid import diagram

    echo(diagram(find_machine(mood, content or ()).program.machine), nl=False)
