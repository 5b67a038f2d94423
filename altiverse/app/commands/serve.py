"""`altiverse serve`"""

import dataclasses
import logging
from pathlib import Path
from typing import Annotated

import typer


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 7777,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    space: Annotated[
        list[str] | None,
        typer.Option(help="A space, by name or file; may be repeated. Those not listed get the first one's rules."),
    ] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    token: Annotated[str | None, typer.Option(envvar="ALTIVERSE_TOKEN", help="What clients must know.")] = None,
    cert: Annotated[Path | None, typer.Option(help="A PEM certificate, to serve wss://.")] = None,
    key: Annotated[Path | None, typer.Option(help="Its private key, unless that is in the same file.")] = None,
    nats: Annotated[str | None, typer.Option(metavar="URL", help="Share spaces with other relays.")] = None,
    advertise: Annotated[
        str | None, typer.Option(metavar="URL", help="Where other relays send their players if they fail.")
    ] = None,
    model: Annotated[list[Path] | None, typer.Option(help="A humanoid that JSON clients may ask to be.")] = None,
    max_clients: Annotated[int, typer.Option(min=1, help="Connections at once.")] = 2000,
    verbose: Annotated[bool, typer.Option(help="Log who comes and goes.")] = False,
) -> None:
    """Run a relay, through which players share spaces."""
    from altiverse.app.relays import settings_for
    from altiverse.net.client import check_url
    from altiverse.net.hosting import run_relay

    settings = dataclasses.replace(
        settings_for(space or (), content or (), model or ()),
        host=host,
        port=port,
        token=token,
        certificate=cert,
        key=key,
        nats=nats,
        advertise=advertise and check_url(advertise),
        most_clients=max_clients,
    )

    def started(url: str) -> None:
        typer.echo(f"Serving on {url}")
        typer.echo(f"Players join with: altiverse play --connect {url}/{settings.default_space}")
        if not token and host not in ("127.0.0.1", "localhost", "::1"):
            typer.echo("There is no --token, so anyone who can reach this machine may join.")

    logging.getLogger("altiverse.relay").setLevel(logging.INFO if verbose else logging.WARNING)
    run_relay(settings, started)
