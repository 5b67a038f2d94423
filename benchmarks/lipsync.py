"""Lip sync's accuracy and speed on recordings with phone labels: `python benchmarks/lipsync.py [FOLDER] [-r ROW]`.

Each NAME.wav has its words in NAME.txt, and its phones in NAME.phones.tsv. docs/speech.md explains the columns.
"""

import argparse
import functools
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from unittest import mock

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # CPU time would count idle threads' spinning

import numpy as np

from altiverse import Avatar, World
from face.lipsync import live
from face.lipsync.audio import RATE, read_speech
from face.lipsync.cue_files import read_cues
from face.lipsync.prosody import FRAME
from face.lipsync.recorded import analyse
from face.lipsync.sphinx import Sphinx
from face.lipsync.track import SHAPE, START, Track, duration_of, make_track, spans
from face.lipsync.visemes import AA, DD, KK, NN, PP, SIL, VISEME
from face.muscles import Floats

DATA = Path(os.environ.get("ALTIVERSE_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
STEP = 0.02  # seconds: a chunk of sound, and a step of the world
CHUNK = round(STEP * RATE)
COLUMNS = ("agreement", "p b m", "vowels", "t d k g n l", "others", "jaw", "in pauses", "CPU")
Performance = tuple[Track, np.ndarray, float]  # the visemes; each step's time in the sound, gap and lips; CPU seconds


@functools.cache
def speaker() -> tuple[World, Avatar]:
    world = World(seed=1)
    return world, world.spawn("ada", autonomous=False)


def mouth(avatar: Avatar) -> tuple[float, float]:
    """How far the jaw parts the lips, and how far they draw apart by themselves."""
    muscles = avatar.muscles
    return muscles["jawOpen"] - muscles["mouthClose"], muscles["mouthUpperUpLeft"] + muscles["mouthLowerDownLeft"]


def recorded(samples: Floats, text: str, sphinx: Sphinx) -> Performance:
    began = time.process_time()
    track = np.concatenate(list(analyse(samples, text, print, sphinx)))
    cpu, (world, ada), steps = time.process_time() - began, speaker(), []
    world.step(1)
    ada.say("", cues=spans(track))
    for step in range(1, len(samples) // CHUNK):
        world.step(STEP)
        steps.append((step * STEP, *mouth(ada)))
    return track, np.array(steps), cpu


def streamed(samples: Floats) -> Performance:
    chunks = np.split(np.pad(samples, (0, 6 * CHUNK), "reflect"), range(CHUNK, len(samples) + 5 * CHUNK, CHUNK))
    (world, ada), hear, frames, cpu, steps = speaker(), live.LiveRecogniser.hear, [], [], []

    def watched(listener: live.LiveRecogniser, chunk: Floats) -> list[tuple[int, float]]:
        began = time.process_time()
        frames.extend(heard := hear(listener, chunk))
        cpu.append(time.process_time() - began)
        return heard

    stream = ada.stream(RATE)
    world.step(1)
    with mock.patch.object(live.LiveRecogniser, "hear", watched):
        for step, chunk in enumerate(chunks, 1):
            stream.feed(chunk)
            world.step(STEP)
            steps.append((step * STEP - live.DELAY, *mouth(ada)))
    track = make_track([(at * FRAME, *frame, 0) for at, frame in enumerate(frames)], len(frames) * FRAME)
    return track, np.array(steps), sum(cpu)


def shapes_at(track: Track, times: np.ndarray) -> np.ndarray:
    return track[np.maximum(np.searchsorted(track[:, START], times, "right") - 1, 0), SHAPE]


def measure(name: str, recordings: list[Path], perform: Callable[[Floats, str], Performance]) -> None:
    scored, out_of = Counter[str](), Counter[str]()

    def count(column: str, score: float, weight: float = 1) -> None:
        scored[column] += score
        out_of[column] += weight

    for path in recordings:
        samples, labels = read_speech(path), read_cues(path.with_suffix(".phones.tsv"))
        track, steps, cpu = perform(samples, path.with_suffix(".txt").read_text("utf-8"))
        count("CPU", cpu, len(samples) / RATE)
        middles = np.arange(FRAME / 2, duration_of(labels), FRAME)
        wanted = shapes_at(labels, middles)
        count("agreement", (wanted == shapes_at(track, middles))[wanted != SIL].sum(), (wanted != SIL).sum())
        times, gap, lips = steps.T
        shut = (gap < 0.02) & (lips < 0.05)
        for start, end, viseme in spans(labels):
            shape = VISEME[viseme]
            during, middle = (start <= times) & (times <= end), np.abs(times - (start + end) / 2).argmin()
            if shape == PP:
                count("p b m", shut[during].any())
            elif shape >= AA:
                count("vowels", shut[middle])
                count("jaw", gap[middle])
            elif shape != SIL:
                count("t d k g n l" if shape in (DD, KK, NN) else "others", shut[middle])
            else:
                still = gap[(start + 0.15 < times) & (times < end - 0.15)]
                count("in pauses", (still > 0.05).sum(), len(still))
    shares = {column: scored[column] / max(out_of[column], 1e-9) for column in COLUMNS}
    cells = {column: f"{share:.3f}" if column in ("jaw", "CPU") else f"{share:.1%}" for column, share in shares.items()}
    cells["p b m"] = f"{scored['p b m']} of {out_of['p b m']}"
    print(f"{name:22}", *(f"{cell:>12}" for cell in cells.values()), sep="", flush=True)


def quiet(samples: Floats) -> Floats:
    """40 dB down, in 16 bits."""
    return np.rint(samples * 327.68) / 32768


def noisy(samples: Floats) -> Floats:
    """With hiss and mains hum, each 20 dB below the speech."""
    hum = sum(np.sin(np.arange(len(samples)) * 2 * np.pi * 50 * k / RATE) / k**2 for k in range(1, 6))
    noise = np.random.default_rng(0).normal(size=len(samples)) + hum / np.std(hum)
    return (samples + 0.1 * samples.std() * noise).astype(np.float32)


def unaided(samples: Floats) -> Performance:
    with mock.patch.object(live, "acoustics", lambda: None):
        return streamed(samples)


def main() -> None:
    sphinx = Sphinx()
    rows: dict[str, Callable[[Floats, str], Performance]] = {
        "transcript": lambda samples, text: recorded(samples, text, sphinx),
        "no-transcript": lambda samples, _: recorded(samples, "", sphinx),
        "live": lambda samples, _: streamed(samples),
        "live-quiet": lambda samples, _: streamed(quiet(samples)),
        "live-noisy": lambda samples, _: streamed(noisy(samples)),
        "live-no-pocketsphinx": lambda samples, _: unaided(samples),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DATA / "speech" / "arctic")
    parser.add_argument("-r", "--row", action="append", choices=rows, help="measure only this")
    options = parser.parse_args()
    recordings = [path for path in sorted(options.folder.glob("*.wav")) if path.with_suffix(".phones.tsv").is_file()]
    if not recordings:
        sys.exit(f"there are no labelled recordings in {options.folder}")
    print(f"{len(recordings):4} recordings{'':7}", *(f"{column:>12}" for column in COLUMNS), sep="")
    for name in options.row or rows:
        measure(name, recordings, rows[name])


if __name__ == "__main__":
    main()
