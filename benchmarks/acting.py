"""How the body acts, beside what people do. With ALTIVERSE_TEST_DATA, captured idles are measured in the same way."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from world import FRAME, crowd

from altiverse import Avatar, World
from altiverse.body.pose.pipeline import Pipeline
from face.lipsync.text import track_of_text
from face.lipsync.track import START, STRESS
from skeleton.core.humanoid import SIDES

FPS = 30
SEEDS = 8
SPEECH = (
    "We came down from the hills before dawn, and the whole village was waiting by the mill. "
    "Somebody had lit a fire. I asked for bread, but the baker only laughed. Where else could we go?"
)


def people(world: World, count: int, autonomous: bool = True) -> list[Avatar]:
    """Too far apart to notice each other."""
    return [world.spawn(f"{index}", position=(20 * index, 0, 0), autonomous=autonomous) for index in range(count)]


def follow(world: World, avatars: list[Avatar], bone: str, seconds: float) -> np.ndarray:
    """(avatars, frames, 3) centimetres."""
    frames = []
    for _ in range(round(seconds * FPS)):
        world.step(1 / FPS)
        frames.append([avatar.bone_position(bone) for avatar in avatars])
    return np.swapaxes(frames, 0, 1) * 100


def travel(path: np.ndarray) -> float:
    """The distance between its two farthest points."""
    return float(np.linalg.norm(path[:, None] - path, axis=-1).max())


def hips_in_gestures(style: float | None = None) -> dict[str, float]:
    """With no hidden cues, so that all of it is the gesture's."""
    world = World(seed=1)
    names = [name for name in world.library.listed("gestures") if name in world.library.gestures]
    avatars = people(world, len(names), autonomous=False)
    world.step(0.5)
    for avatar, name in zip(avatars, names, strict=True):
        avatar.play(name, style=style)
    return dict(zip(names, map(travel, follow(world, avatars, "hips", 5)), strict=True))


def wave_in(mood: str) -> tuple[float, float]:
    """The hand's mean speed in cm/s and its mean height, while it is in the top third of its rise."""
    world = World(seed=1)
    avatars = people(world, SEEDS)
    for avatar in avatars:
        avatar.set_mood(mood)
    world.step(0.8)
    for avatar in avatars:
        avatar.play("wave")
    speeds, heights = [], []
    for path in follow(world, avatars, "rightHand", 2.7 / min(world.mind.states.tempo(avatars[0].row), 1.25)):
        up = path[1:, 1] > path[:, 1].max() - np.ptp(path[:, 1]) / 3
        speeds.append(np.linalg.norm(np.diff(path, axis=0), axis=1)[up].mean() * FPS)
        heights.append(path[1:, 1][up].mean())
    return float(np.mean(speeds)), float(np.mean(heights))


def hips_standing(clip: Path | None = None) -> np.ndarray:
    """The 5th, 50th and 95th centiles of the hips' travel in 2 s."""
    world = World(seed=1)
    avatars = people(world, 1 if clip else SEEDS, autonomous=clip is None)
    if clip:
        avatars[0].play(world.load_clips(clip)[0])
    world.step(1)
    paths = follow(world, avatars, "hips", 28)
    spans = [travel(path[start : start + 2 * FPS]) for path in paths for start in range(0, 26 * FPS, FPS // 2)]
    return np.percentile(spans, (5, 50, 95))


def straightest_knee(mood: str | None = None, clip: Path | None = None) -> float:
    """Degrees of bend in the left knee, at its least while that foot is the lower one."""
    world = World(seed=1)
    (walker,) = people(world, 1, autonomous=clip is None)
    if clip:
        walker.play(world.load_clips(clip)[0])
    else:
        walker.set_mood(mood)
        walker.walk_to((0, 0, 100))
    world.step(2)
    frames = []
    for _ in range(4 * FPS):
        world.step(1 / FPS)
        frames.append(
            [walker.bone_position(bone) for bone in ("leftUpperLeg", "leftLowerLeg", "leftFoot", "rightFoot")]
        )
    hip, knee, ankle, other = np.swapaxes(frames, 0, 1)
    bend = np.arctan2(
        np.linalg.norm(np.cross(knee - hip, ankle - knee), axis=1), ((knee - hip) * (ankle - knee)).sum(1)
    )
    return float(np.degrees(bend[ankle[:, 1] < other[:, 1]].min()))


def keeping_time(mood: str, speak: Callable[[Avatar], object] | None, stresses: Sequence[float]) -> tuple[float, float]:
    """The quicker hand's mean speed in cm/s, in the 0.2 s that lead up to stresses and in the 0.2 s after they land."""
    world = World(seed=1)
    avatars = people(world, SEEDS)
    for avatar in avatars:
        avatar.set_mood(mood)
    world.step(0.8)
    for avatar in avatars if speak else ():
        speak(avatar)
    frames = []
    for _ in range(round((stresses[-1] + 0.5) * FPS)):
        world.step(1 / FPS)
        frames.append([[avatar.bone_position(f"{side}MiddleProximal") for side in SIDES] for avatar in avatars])
    speeds = np.linalg.norm(np.diff(frames, axis=0), axis=-1).max(axis=-1).mean(axis=-1) * FPS * 100
    since = (np.arange(len(speeds))[:, None] + 1.5) / FPS - stresses
    stroke, hold = (speeds[(abs(since - middle) < 0.1).any(axis=1)].mean() for middle in (-0.08, 0.2))
    return float(stroke), float(hold)


def hands_in_speech() -> None:
    track = track_of_text(SPEECH)
    stresses = track[track[:, STRESS] > 0, START]
    print("a hand's speed in cm/s, into a stress and after it (people keep time, so the first is much the greater)")
    for mood in ("idle", "happy", "sad", "angry", "shy"):
        speaking, silent = (keeping_time(mood, say, stresses) for say in (lambda avatar: avatar.say(SPEECH), None))
        print(f"  {mood}: {speaking[0]:.0f} and {speaking[1]:.0f}; in silence {silent[0]:.0f} and {silent[1]:.0f}")


def share_of_a_step(count: int = 500) -> float:
    """What the acting stage adds to `World.step`, with the stage and without it in turns."""
    world = crowd(count)
    whole = world.body.pipeline
    pipelines = whole, Pipeline(*(stage for stage in whole.stages if stage.name != "acting"))
    seconds = np.zeros((600, 2))
    for turn in seconds:
        for index, world.body.pipeline in enumerate(pipelines):
            began = time.thread_time()
            world.step(FRAME)
            turn[index] = time.thread_time() - began
    with_it, without = seconds.mean(axis=0)
    return float(with_it / without - 1)


def main() -> None:
    hips = hips_in_gestures()
    print("the hips' travel, in cm (people: 1.9 or more, and 3 to 10 in a wave)")
    print("  " + ", ".join(f"{name} {hips[name]:.1f}" for name in ("wave", "bow", "point", "shrug", "beckon")))
    still = [name for name, distance in hips.items() if distance < 1]
    print(f"  under 1 cm in {len(still)} of {len(hips)} gestures: {', '.join(still)}")
    (sad_speed, sad_height), (happy_speed, happy_height) = wave_in("sad"), wave_in("happy")
    print(f"a sad wave's hand has {sad_speed / happy_speed:.2f} of a happy one's speed (people: 0.31)")
    print(f"  and is {happy_height - sad_height:.0f} cm lower (people: 30)")
    print("the hips in 2 s of standing, in cm, as the 5th, 50th and 95th centiles (people: 0.4 to 3.9)")
    print(f"  ours: {hips_standing().round(1)}")
    if data := os.environ.get("ALTIVERSE_TEST_DATA"):
        for clip in sorted(Path(data, "motion", "idle").glob("*.bvh")):
            print(f"  {clip.name}: {hips_standing(clip).round(1)}")
    print("the knee at its straightest in a walk, in degrees (people: 2 to 8)")
    print("  " + ", ".join(f"{mood} {straightest_knee(mood):.1f}" for mood in ("idle", "sad", "angry", "tired")))
    if data:
        print(f"  pymo_walk.bvh: {straightest_knee(clip=Path(data, 'motion', 'pymo_walk.bvh')):.1f}")
    hands_in_speech()
    print(f"acting adds {share_of_a_step():.0%} to a step (target: at most 12%)")


if __name__ == "__main__":
    main()
