"""Echo cancelling and voice detection on real speech in a simulated room: `python benchmarks/microphone.py [FOLDER]`.

The player is FOLDER's recordings, whose phone labels say when there is speech, with 2 s between them. The speakers play
another reader, who reaches the microphone after 80 ms, through a room that rings for 0.3 s.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve, lfilter, resample_poly

from altiverse.microphone.cleaning import VoiceCleaner
from altiverse.microphone.detection import decibels
from altiverse.microphone.speakers import FRAME, RATE

DATA = Path(os.environ.get("ALTIVERSE_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
SPEECH = -26  # decibels below full scale
CHANCE = np.random.default_rng(1)


def read(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, always_2d=True)
    return at_level(resample_poly(samples.mean(1), RATE, rate), SPEECH)


def at_level(samples: np.ndarray, level: float) -> np.ndarray:
    return samples * 10 ** ((level - decibels(samples)) / 20)


def player(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """The sound, and for each frame whether it is labelled as speech."""
    sounds, labels = [], []
    for path in sorted(folder.glob("*.phones.tsv")):
        sound = np.concatenate([np.zeros(2 * RATE), read(path.with_name(path.name.replace(".phones.tsv", ".wav")))])
        spoken = np.zeros(len(sound) // FRAME, bool)
        for start, end, phone in (line.split() for line in path.read_text("utf-8").splitlines()):
            spoken[200 + round(float(start) * 100) : 200 + round(float(end) * 100)] = phone not in ("pau", "sil", "sp")
        sounds.append(sound[: len(spoken) * FRAME])
        labels.append(spoken)
    return np.concatenate(sounds), np.concatenate(labels)


def noise(kind: str, count: int, level: float) -> np.ndarray:
    white = CHANCE.normal(size=count)
    if kind == "keys":  # five clicks a second, over a quiet room
        clicks = lfilter([1], [1, -np.exp(-1 / (0.004 * RATE))], CHANCE.random(count) < 5 / RATE)
        return at_level(white * clicks, level) + noise("fan", count, -60)
    return at_level(white if kind == "hiss" else lfilter([1], [1, -0.97], white), level)


def in_room(far: np.ndarray) -> np.ndarray:
    response = CHANCE.normal(size=int(0.3 * RATE)) * np.logspace(0, -3, int(0.3 * RATE)) * 0.02
    response[0] = 1
    return np.concatenate([np.zeros(int(0.08 * RATE)), fftconvolve(far, response)])[: len(far)]


def started_late(far: np.ndarray, most: float) -> np.ndarray:
    """A sound card begins each sound at its next period, so the delay is new each time."""
    sounding = np.flatnonzero(far)
    sentences = np.split(far, sounding[1:][np.diff(sounding) > RATE] - RATE)
    return np.concatenate([np.roll(sentence, int(CHANCE.random() * most * RATE)) for sentence in sentences])


def frames(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME * FRAME].astype(np.float32).reshape(-1, FRAME)


def sent(near: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Which frames an open microphone sends."""
    cleaner, passed = VoiceCleaner(), np.zeros(len(near) // FRAME, bool)
    for index, pair in enumerate(zip(frames(near), frames(far), strict=True)):
        passed[index + 1 - len(cleaner.hear(*pair, True)) : index + 1] = True
    return passed


def detect(name: str, near: np.ndarray, far: np.ndarray, spoken: np.ndarray) -> None:
    passed = sent(near, far)
    since = np.convolve(spoken, np.ones(100))[: len(spoken)]
    firsts = np.flatnonzero(spoken & (since == 1))
    idle = (since == 0) & ~np.roll(spoken, -20)
    cut = [10 * int(passed[first : first + 100].argmax()) for first in firsts]
    print(
        f"{name:<34} speech sent {passed[spoken].mean():6.1%}, pauses sent {passed[idle].mean():5.1%}, "
        f"cut from a sentence's start {np.mean(cut):.0f} ms (at most {max(cut)})"
    )


def main(folder: Path) -> None:
    voice, spoken = player(folder)
    count, silence = len(voice), np.zeros(len(voice))
    for kind, ratio in (("fan", 30), ("fan", 10), ("hiss", 10), ("fan", 0), ("keys", 15)):
        detect(f"{kind}, {ratio} dB under the voice", voice + noise(kind, count, SPEECH - ratio), silence, spoken)
    detect("a voice at -46 dB", voice / 10 + noise("fan", count, -70), silence, spoken)
    far = np.resize(read(next((DATA / "speech" / "rhubarb").glob("*.ogg"))), count)
    echo = at_level(in_room(far), SPEECH - 6) + noise("fan", count, -70)
    detect("talking over an echo 6 dB softer", voice + echo, far, spoken)
    cleaner, began = VoiceCleaner(), time.process_time()
    left = np.concatenate([cleaner.clean(*pair) for pair in zip(frames(echo), frames(far), strict=True)])
    cost = (time.process_time() - began) / (count / RATE)
    early, late = (decibels(echo[part]) - decibels(left[part]) for part in (slice(3 * RATE), slice(3 * RATE, None)))
    print(f"echo alone: down {early:.0f} dB in the first 3 s and {late:.0f} dB after, for {cost:.1%} of a core")
    print(f"  sent {sent(echo, far).mean():.1%} of the time, against {sent(echo, silence).mean():.1%} uncancelled")
    for most in (0.02, 0.08):
        echo = at_level(in_room(started_late(voice, most)), SPEECH - 6) + noise("fan", count, -70)
        print(f"  with each sentence up to {most * 1000:.0f} ms late, sent {sent(echo, voice).mean():.1%} of the time")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA / "speech" / "arctic")
