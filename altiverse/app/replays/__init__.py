"""Recordings in a window, as films, and as glTF."""

from collections.abc import Sequence
from pathlib import Path

from altiverse.app.lounge import plan
from altiverse.errors import AltiverseError
from altiverse.net.recording import Recording
from altiverse.replay import Replay
from altiverse.startup.loading import load_kernels
from altiverse.world import World


def prepare(world: World, models: Sequence[Path], clips: Sequence[Path]) -> None:
    """A recording names models and clips, and does not hold them."""
    for path in models:
        world.load_model(path)
    for path in clips:
        world.load_clips(path)
    load_kernels()


def open_replay(path: Path, world: World, models: Sequence[Path], clips: Sequence[Path], start: float) -> Replay:
    Recording(path).close()  # so that a bad file is refused before any compiling
    prepare(world, models, clips)
    replay = Replay(path, world)
    if is_in_lounge(replay):
        world.ground = plan.ground
    if start > replay.duration:
        raise AltiverseError(f"{path} lasts {replay.duration:.1f} s, so it cannot start at {start:g} s")
    replay.seek(start)
    return replay


def is_in_lounge(replay: Replay) -> bool:
    return plan.is_lounge(replay.world)
