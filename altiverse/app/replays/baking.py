"""Samples the bodies of a world, frame by frame, for glTF."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, unknown
from altiverse.models.export import Performer, write_performers
from altiverse.models.model import Appearance, Model
from altiverse.playing import Playing
from altiverse.world import World

_MOST_SAMPLES = 400_000  # frames times avatars: about 500 MB
_MORPH_SLOTS = 128
_OFFSTAGE = (0.0, -1000.0, 0.0)  # glTF cannot hide a skinned mesh for part of an animation
_MOOD_SECONDS, _FACE_SECONDS, _LONGEST_GESTURE = 10.0, 2.0, 600.0


@dataclass
class _Reel:
    name: str
    model: Model
    appearance: Appearance
    samples: dict[int, tuple[Any, ...]] = field(default_factory=dict)  # by frame: pose, position, heading, morphs

    def performer(self, count: int) -> Performer:
        pose, _, heading, morphs = next(iter(self.samples.values()))
        frames = [self.samples.get(index) or (pose, _OFFSTAGE, heading, morphs) for index in range(count)]
        poses, positions, headings, weights = (np.array(column) for column in zip(*frames, strict=True))
        return Performer(self.model, self.appearance, poses, positions, headings, weights, self.name)


def bake(world: World, output: Path, fps: float, advance: Callable[[float], bool], name: str) -> None:
    """`advance` steps the world, and returns whether there is more to come."""
    reels: dict[str, _Reel] = {}
    count, more, substeps = 0, True, max(round(30 / fps), 1)
    while True:
        for avatar in world.avatars:
            cast, row = world.cast, avatar.row
            reel = reels.setdefault(avatar.id, _Reel(avatar.name, cast.model_of(row), cast.appearances[row]))
            reel.appearance = cast.appearances[row]
            reel.samples[count] = _sample(world, avatar, reel.model)
        count += 1
        if count * max(len(reels), 1) > _MOST_SAMPLES:
            limit = f"{_MOST_SAMPLES:,} frames, counting each avatar's"
            raise AltiverseError(f"an export is limited to {limit}: use --seconds or a lower --fps")
        if not more:
            break
        for _ in range(substeps):
            more = advance(1 / fps / substeps)
    write_performers(output, [reel.performer(count) for reel in reels.values()], fps, name)


def act(world: World, avatar: Avatar, name: str, level: float, seconds: float | None) -> Callable[[float], bool]:
    """Begin a mood, gesture or expression, and return the `advance` that plays it."""
    library, playing = world.library, Playing(name)
    for _ in range(30):  # so that it stands at ease
        world.step(1 / 30)
    if name in library.moods:
        avatar.set_mood(name, level)
        seconds = seconds or _MOOD_SECONDS
    elif library.can_play(name):
        playing = avatar.play(name, weight=level)
    elif name in library.face_names:
        avatar.express(name, level)
        seconds = seconds or _FACE_SECONDS
    else:
        known = [*library.moods, *library.gestures, *library.compounds, *library.clips, *library.expressions]
        raise unknown("recording, mood, gesture or expression", name, known)
    end = world.time + (seconds or _LONGEST_GESTURE)

    def advance(dt: float) -> bool:
        world.step(dt)
        return world.time < end - 1e-5 and not (playing.done and seconds is None)

    return advance


def _sample(world: World, avatar: Avatar, model: Model) -> tuple[Any, ...]:
    pairs, morphs = np.zeros((1, _MORPH_SLOTS, 2), np.float32), np.zeros(len(model.morph_names), np.float32)
    world.body.head.write_morphs(np.array([avatar.row], np.int32), model, pairs)
    used = pairs[0, pairs[0, :, 1] != 0]
    morphs[used[:, 0].astype(int)] = used[:, 1]
    return world.cast.posture.arrays.pose[avatar.row].copy(), avatar.position, avatar.heading, morphs
