"""`altiverse check`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.terminal import echo


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="YAML files, scripts, packs, or folders.")],
    content: Annotated[list[Path] | None, typer.Option(help="A pack that they build on; may be repeated.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
) -> None:
    """Report every mistake in files or packs, and warn of what is legal but dead."""
    from altiverse.app.checking import check_paths, describe

    files, problems = check_paths(paths, content or ())
    for problem in problems:
        echo(describe(problem))
    errors = sum(problem.severity == "error" for problem in problems)
    counts = [_count(errors, "error"), _count(len(problems) - errors, "warning")]
    if files:
        echo(f"Checked {_count(files, 'file')}: {', '.join(filter(None, counts)) or 'all is well'}.")
    if errors or (strict and problems):
        raise typer.Exit(1)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}" if number else ""
