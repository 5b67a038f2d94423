"""`altiverse doctor`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.terminal import echo


def doctor(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Keep the picture that it draws, as a .png.")
    ] = None,
) -> None:
    """Check this machine, and say what to do about each problem. Exits with 1 if Altiverse cannot run here."""
    from altiverse.app.diagnosis import examine

    problems = 0
    for topic, finding in examine(output):
        mark = "PROBLEM" if finding.fatal else "note" if finding.advice else "ok"
        echo(f"{mark:<8}{topic:<10}{finding.text}")
        if finding.advice:
            echo(f"{'':<18}{finding.advice}")
        problems += finding.fatal
    echo(f"\n{problems} problem{'s' * (problems != 1)} to mend." if problems else "\nAltiverse runs here.")
    if problems:
        raise typer.Exit(1)
