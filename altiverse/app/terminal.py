"""What commands print. It quotes packs, scripts and recordings, which anyone may have written."""

import typer

from altiverse.errors import escaped


def echo(message: object = "", err: bool = False, nl: bool = True) -> None:
    typer.echo(escaped(message, "\n\t"), err=err, nl=nl)
