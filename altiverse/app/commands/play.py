"""`altiverse play`, which is also what `altiverse` alone does."""

import contextlib
import dataclasses
import gc
import random
from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.options import Open, Origins, SpaceName, pixels
from altiverse.app.outputs import unless_input
from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError

TOUR = Path("altiverse-tour.gif")


def play(
    model: Annotated[Path | None, typer.Option(help="A glTF, VRM or FBX humanoid to be.")] = None,
    share: Annotated[
        bool | None, typer.Option("--share/--no-share", help="Whether others are sent your model. Else it asks, once.")
    ] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    space: SpaceName = None,
    connect: Annotated[str | None, typer.Option(help="A relay's address, such as ws://127.0.0.1:7777/lounge.")] = None,
    token: Annotated[str | None, typer.Option(help="The relay's token.")] = None,
    host: Annotated[bool, typer.Option("--host", help="Run a relay in the game, for others to connect to.")] = False,
    listen: Annotated[str, typer.Option(help="With --host: 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --host: 0 picks a free one.")] = 7777,
    open: Open = False,
    allow_origin: Origins = None,
    share_packs: Annotated[bool, typer.Option("--share-packs", help="With --host: send guests your packs.")] = False,
    record: Annotated[Path | None, typer.Option(help="A file to record to, for `altiverse replay`.")] = None,
    record_voices: Annotated[bool, typer.Option("--record-voices", help="With --record: voices too.")] = False,
    name: Annotated[str | None, typer.Option(help="What others see over your head, for this run.")] = None,
    track: Annotated[str | None, typer.Option(help="Follow your face: vmc, ifacialmocap or livelink.")] = None,
    track_port: Annotated[int | None, typer.Option(min=0, max=65535, help="With --track: another port.")] = None,
    track_listen: Annotated[str | None, typer.Option(help="With --track: 0.0.0.0 lets a phone in.")] = None,
    phone: Annotated[str | None, typer.Option(help="With --track ifacialmocap: the address it shows.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same moods.")] = 0,
    size: Annotated[str, typer.Option(metavar="WxH", help="The window's size.")] = "1280x720",
) -> None:
    """Open the lounge. With no display, draw a short tour of it to a file."""
    shape = pixels(size)
    if host and connect is not None:
        raise AltiverseError("--host runs a relay and --connect joins another's: choose one")
    if space is not None and connect is not None:
        raise AltiverseError(f"the relay's address names the space: end it with /{space}, and leave out --space")
    if (open or allow_origin) and not host:
        raise AltiverseError("--open and --allow-origin are for a relay of your own: add --host")
    if record_voices and record is None:
        raise AltiverseError("--record-voices is for a recording: add --record FILE")
    if share_packs and not host:
        raise AltiverseError("--share-packs is for a relay of your own: add --host")
    given = {"name": name, "model": model, "server": connect or host or space}
    if track is None and (track_port, track_listen, phone) != (None, None, None):
        raise AltiverseError("--track-port, --track-listen and --phone are for a tracker: add --track")
    gc.disable()  # nearly all that loading makes is kept, so collecting would only delay the first frame
    from altiverse.app.lounge import furnish, invite
    from altiverse.app.lounge.plan import entrance
    from altiverse.app.task_sets import space_for
    from altiverse.engine.capture.offscreen import has_display
    from altiverse.world import World

    with contextlib.ExitStack() as closing:
        closing.callback(gc.enable)
        if has_display():
            from altiverse.app.lounge.game import early_window

            closing.enter_context(early_window(shape))
        else:
            closing.enter_context(unless_input(TOUR))
        relays = closing.enter_context(contextlib.ExitStack())  # outlives the world, which takes its leave of it
        world = closing.enter_context(World(seed, content, reload=bool(content)))
        space = None if connect else space_for(world, space)
        if host and has_display():
            from altiverse.app.relays import host_keys, invitation, own_address, packs_to_share, settings_for
            from altiverse.net.relay.hosting import HostedRelay

            settings = dataclasses.replace(
                settings_for([space] if space else (), content or ()),
                host=listen,
                port=port,
                token=token,
                open=open,
                origins=allow_origin or (),
                packs=packs_to_share(content or ()) if share_packs else (),
                hosts=host_keys(),
            )
            hosted = relays.enter_context(HostedRelay(settings))
            echo(f"Hosting. Others join with: {invitation(hosted.relay, token)}")
            connect, token = own_address(hosted.relay), hosted.token
        body = None if model is None else world.load_model(model)
        guest = f"Guest {random.randrange(100, 1000)}" if connect else "You"
        me = world.spawn(name or guest, body, *entrance(shared=connect is not None))
        if share:
            world.sharing.share(me)
        if track is not None:
            tracker = me.track(track, track_port, track_listen or "127.0.0.1", phone)
            echo(f"Listening for {track} on {tracker.host}, port {tracker.port}")
        furnish(world)
        invite(world)
        if space is not None:
            world.space = space
        if record is not None:
            world.record(record, record_voices)
        if not has_display():
            from altiverse.app.lounge.tour import write_tour

            echo("There is no display to open a window on, so here is a short tour of the lounge instead.")
            write_tour(world, me, TOUR)
            echo(f"Wrote {TOUR}")
            return
        from altiverse.app.lounge.game import open_game
        from altiverse.app.lounge.share_question import remember

        if connect is not None:
            world.connect(connect, token)
        game = open_game(world, me, shape, [part for part, choice in given.items() if not choice])
        if share is not None and me.model != "default":  # which may be the profile's
            remember(me.model, share)
        gc.freeze()  # nor need play ever stop to look through it
        gc.enable()
        game.app.run(info=False)
