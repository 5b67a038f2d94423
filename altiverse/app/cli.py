"""The `altiverse` command."""

import importlib
import logging
import pkgutil
import sys

import typer

from altiverse.app import commands
from altiverse.app.outputs import protecting_inputs
from altiverse.errors import AltiverseError


def build(only: str | None = None) -> typer.Typer:
    """Each module of `commands` holds the function of its own name."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="Avatars that feel alive. With no command, opens the lounge.")(lambda: None)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [only] if only in names else names:
        command = getattr(importlib.import_module(f"{commands.__name__}.{name}"), str(name))
        app.command(name)(protecting_inputs(command))
    return app


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments.insert(0, "play")
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a name must not turn a report into a crash.
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(levelname)s: %(message)s")
    try:
        build(arguments[0])(arguments, prog_name="altiverse")
    except AltiverseError as error:
        sys.exit(str(error))
