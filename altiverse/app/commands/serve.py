"""`altiverse serve`"""

import dataclasses
import logging
from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.options import Open, Origins
from altiverse.app.terminal import echo


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 7777,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    space: Annotated[
        list[str] | None,
        typer.Option(help="A space, by name or file; may be repeated. Those not listed get the first one's rules."),
    ] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    token: Annotated[
        str | None, typer.Option(envvar="ALTIVERSE_TOKEN", help="What clients must know. Beyond loopback, one is made.")
    ] = None,
    open: Open = False,
    allow_origin: Origins = None,
    cert: Annotated[Path | None, typer.Option(help="A PEM certificate, to serve wss://.")] = None,
    key: Annotated[Path | None, typer.Option(help="Its private key, unless that is in the same file.")] = None,
    nats: Annotated[str | None, typer.Option(metavar="URL", help="Share spaces with other relays.")] = None,
    advertise: Annotated[
        str | None, typer.Option(metavar="URL", help="Where other relays send their players if they fail.")
    ] = None,
    model: Annotated[list[Path] | None, typer.Option(help="A humanoid that JSON clients may ask to be.")] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keeps bans, invitations and persistent spaces across restarts.")
    ] = None,
    host_key: Annotated[
        list[str] | None, typer.Option(help="Who may kick, ban and invite; may be repeated. By default, you.")
    ] = None,
    share_packs: Annotated[bool, typer.Option("--share-packs", help="Send guests the --content packs.")] = False,
    max_clients: Annotated[int, typer.Option(min=1, help="Connections at once.")] = 2000,
    verbose: Annotated[bool, typer.Option(help="Log who comes and goes.")] = False,
) -> None:
    """Run a relay, through which players share spaces."""
    from altiverse.app.relays import host_keys, invitation, packs_to_share, settings_for
    from altiverse.net.client.socket import check_url
    from altiverse.net.relay.hosting import run_relay
    from altiverse.net.relay.server import Relay

    settings = dataclasses.replace(
        settings_for(space or (), content or (), model or ()),
        host=host,
        port=port,
        token=token,
        open=open,
        origins=allow_origin or (),
        certificate=cert,
        key=key,
        nats=nats,
        advertise=advertise and check_url(advertise),
        most_clients=max_clients,
        hosts=host_keys(host_key or ()),
        data=data,
        packs=packs_to_share(content or ()) if share_packs else (),
    )

    def started(relay: Relay) -> None:
        echo(f"Serving on {relay.url}")
        echo(f"Players join with: {invitation(relay, token)}")
        if open:
            echo("It is open: anyone who can reach it may join.")
        elif relay.settings.token and not token:
            echo("That token was made for this run. To keep one across restarts, give --token.")

    logging.getLogger("altiverse.relay").setLevel(logging.INFO if verbose else logging.WARNING)
    run_relay(settings, started)
