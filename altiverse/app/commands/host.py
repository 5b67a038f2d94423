"""`altiverse host`"""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError, unknown

_PERSON, _NAME = "a key, its first six digits or more, or a name", "a name for the invitation"
_ACTIONS = {"key": "", "people": "", "kick": _PERSON, "ban": _PERSON, "unban": _PERSON, "bans": ""}
_ACTIONS |= {"invite": _NAME, "revoke": _NAME, "invitations": ""}


def host(
    action: Annotated[str, typer.Argument(help=", ".join(_ACTIONS) + ".")],
    subject: Annotated[str, typer.Argument(help="Whom to kick, ban or unban, or the name of an invitation.")] = "",
    relay: Annotated[str, typer.Option(metavar="URL", help="Any one of your relays.")] = "ws://127.0.0.1:7777",
    identity: Annotated[Path | None, typer.Option(help="A key file in place of your usual one.")] = None,
) -> None:
    """See who is on your relay, and kick, ban or invite people."""
    from altiverse.net.client.orders import give_order
    from altiverse.net.protocol import messages
    from altiverse.net.protocol.identity import FILE_NAME, Identity, config_folder

    if action not in _ACTIONS:
        raise unknown("action", action, _ACTIONS)
    if bool(subject) != bool(_ACTIONS[action]) or len(subject) > 100:
        raise AltiverseError(f"`host {action}` takes {_ACTIONS[action] or 'nothing more'}")
    me = Identity(identity or config_folder() / FILE_NAME)
    if action == "key":
        echo(me.key)
        return
    lines = give_order(relay, me, messages.Order(messages.VERSION, cast(Any, action), subject))
    if action == "invite":
        lines = [f"For one person: altiverse play --connect {relay} --token {lines[0]}"]
    for line in lines or ["None."]:
        echo(" ".join(line.splitlines()))
