"""`altiverse replay`"""

from pathlib import Path
from typing import Annotated

import typer

from altiverse.app.options import pixels
from altiverse.app.terminal import echo
from altiverse.errors import AltiverseError


def replay(
    recording: Annotated[Path, typer.Argument(help="From `altiverse play --record` or `World.record`.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Draw it to a .gif, .mp4 or .png, with no window.")
    ] = None,
    fps: Annotated[float, typer.Option(min=0.01, max=1000, help="Frames a second of the film.")] = 20,
    speed: Annotated[float, typer.Option(help="1 is as it happened; below 0 runs backward.")] = 1.0,
    start: Annotated[float, typer.Option(min=0, help="Seconds into the recording.")] = 0.0,
    seconds: Annotated[float | None, typer.Option(min=0.01, help="How much of it to film.")] = None,
    follow: Annotated[str | None, typer.Option(help="The name of an avatar to keep the camera on.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="1280x720, or 640x360 for a film.")] = None,
    content: Annotated[list[Path] | None, typer.Option(help="A content pack; may be repeated.")] = None,
    model: Annotated[list[Path] | None, typer.Option(help="A model that someone in it used.")] = None,
    clips: Annotated[list[Path] | None, typer.Option(help="A file of motion that someone in it played.")] = None,
) -> None:
    """Play a recording in a window, or draw it to a film."""
    shape = pixels(size or ("640x360" if output else "1280x720"))
    if not 0 < abs(speed) < 1e6:
        raise AltiverseError(f"--speed must be a number other than 0, not {speed:g}")
    from altiverse.app.replays import filming, open_replay
    from altiverse.engine.capture.offscreen import has_display
    from altiverse.world import World

    if output is not None:
        filming.check_output(output)
    with World(content=content) as world:
        playing = open_replay(recording, world, model or (), clips or (), start)
        playing.speed = speed
        if speed < 0 and not start:
            playing.seek(playing.duration)
        if output is None and has_display():
            from altiverse.app.replays.viewer import open_viewer

            open_viewer(playing, shape, follow).run(info=False)
        elif output is None:
            count = len(world.avatars)
            echo(f"{recording} lasts {playing.duration:.1f} s, and has {count} avatar{'s' * (count != 1)} at first.")
            echo("There is no display to play it on. To draw it to a file, add -o FILM.gif")
        else:
            filming.write_film(playing, output, fps, seconds, shape, follow)
            echo(f"Wrote {output}")
