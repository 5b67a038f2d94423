"""Draws a replay to a GIF or a video, with no window."""

import contextlib
import itertools
import math
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from altiverse.app.lounge.tour import screenshot
from altiverse.app.replays.watching import Orbit, open_stage
from altiverse.engine.stills import sheet
from altiverse.errors import AltiverseError
from altiverse.replay import Replay

VIDEOS = (".mp4", ".webm", ".mkv", ".mov")
_MOST_GIF_PIXELS = 300_000_000  # all its frames are in memory at once


def check_output(output: Path) -> None:
    if output.suffix.lower() not in (".gif", ".png", *VIDEOS):
        raise AltiverseError(f"{output}: a film's name must end in one of .gif, .png, {', '.join(VIDEOS)}")
    if not output.absolute().parent.is_dir():
        raise AltiverseError(f"cannot write {output}: there is no folder {output.parent}")
    if output.suffix.lower() in VIDEOS and shutil.which("ffmpeg") is None:
        raise AltiverseError(f"{output}: a video needs ffmpeg, which is not on the PATH; a .gif does not")


def write_film(
    replay: Replay, output: Path, fps: float, seconds: float | None, size: tuple[int, int], follow: str | None
) -> None:
    """From where the replay is, at its speed, for `seconds` of the recording. A .png is that one moment."""
    left = replay.duration - replay.time if replay.speed > 0 else replay.time
    count = max(round(min(left, seconds or math.inf) / abs(replay.speed) * fps), 1)
    kind = output.suffix.lower()
    if kind == ".gif" and count * size[0] * size[1] > _MOST_GIF_PIXELS:
        raise AltiverseError(f"{count:,} frames are too many for a GIF: use --seconds, a lower --fps, or an .mp4")
    frames = _frames(replay, size, 1 if kind == ".png" else count, fps, follow)
    try:
        if kind == ".png":
            next(frames).save(output)
        elif kind == ".gif":
            _write_gif(list(frames), output, fps)
        else:
            _write_video(frames, output, fps, size)
    except OSError as error:
        raise AltiverseError(f"cannot write {output}: {error.strerror or error}") from None


def _frames(replay: Replay, size: tuple[int, int], count: int, fps: float, follow: str | None) -> Iterator[Image.Image]:
    oversampling = 2 if size[1] <= 540 else 1
    app = open_stage(replay, (size[0] * oversampling, size[1] * oversampling), onscreen=False)
    steps = min(math.ceil(replay.speed * 30 / fps), 30) if replay.speed > 0 else 1
    orbit, found = Orbit(replay, follow), follow is None
    orbit.aim(0.0)
    app.step()  # the shadow map is a frame late at first
    for _ in range(count):
        found = found or any(follow in (avatar.name, avatar.id) for avatar in replay.world.avatars)
        orbit.aim(1 / fps)
        app.step()
        yield screenshot().reduce(oversampling)
        for _ in range(steps):
            replay.step(1 / fps / steps)
    if not found:
        replay.world.store.warn_once(f'nobody called "{follow}" was there, so everyone is shown')


def _write_gif(frames: list[Image.Image], output: Path, fps: float) -> None:
    """A GIF counts in hundredths of a second, and viewers slow down any frame shorter than two of them."""
    ticks = [round(index * 100 / fps) for index in range(len(frames) + 1)]
    kept = [0]
    for index in range(1, len(frames)):
        if ticks[index] - ticks[kept[-1]] >= 2 and ticks[-1] - ticks[index] >= 2:
            kept.append(index)
    durations = [max(ticks[end] - ticks[start], 2) * 10 for start, end in itertools.pairwise([*kept, len(frames)])]
    palette = sheet(frames[:: max(1, len(frames) // 8)], columns=1).quantize(255)
    first, *rest = (frames[index].convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for index in kept)
    first.save(output, save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0)


def _write_video(frames: Iterator[Image.Image], output: Path, fps: float, size: tuple[int, int]) -> None:
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{size[0]}x{size[1]}", "-r", str(fps), "-i", "-"]
    even = ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p"]  # which is all that most players take
    command = ["ffmpeg", "-y", "-loglevel", "error", *source, *even, f"file:{output}"]
    if output.is_file():
        output.open("ab").close()  # so that an input is refused here: what ffmpeg opens is not seen
    with tempfile.TemporaryFile() as errors:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors)
        assert ffmpeg.stdin is not None
        try:
            with contextlib.suppress(BrokenPipeError), ffmpeg.stdin:
                for frame in frames:
                    ffmpeg.stdin.write(frame.convert("RGB").tobytes())
        finally:
            ffmpeg.wait()
        if ffmpeg.returncode:
            errors.seek(0)
            reason = errors.readline().decode(errors="replace").strip()
            raise AltiverseError(f"ffmpeg could not write {output}: {reason}")
