"""Fits the live lip sync networks to what gather.py has made: `python -m tools.lips.fit FOLDER`.

It takes about four minutes of one core, and replaces the weights in face/lipsync/listening.
"""

import sys
from importlib import resources
from pathlib import Path

import numpy as np

from face.lipsync.audio import RATE, read_speech
from face.lipsync.cue_files import read_cues
from face.lipsync.listening.acoustics import acoustics
from face.lipsync.listening.network import DILATIONS, LAGS, SIGNAL_INPUTS, Inputs, stack_past
from face.lipsync.listening.spectra import BANDS, HOP, Analyser
from face.lipsync.track import SHAPE, START
from face.lipsync.visemes import PP, SIL, VISEME_COUNT
from face.muscles import Floats
from tools.lips.rooms import in_a_room, other_voice

FRAMES = 800  # of each made-up stream
STREAMS, STEPS = 630, 2000
WIDTH, BATCH, CROP = 96, 20, 128
SHARES = {"en": 3, "fr": 1.4, "it": 1.75, "nsh": 2.5}  # of the streams; other voices have 1.3


def stream(recordings: list[Path], rng: np.random.Generator) -> tuple[Floats, np.ndarray]:
    """The inputs and visemes of some sentences of one voice, with pauses, in one room."""
    sounds, visemes = [], []
    while sum(map(len, visemes)) < FRAMES + 10:
        path = recordings[rng.integers(len(recordings))]
        samples, pace = other_voice(read_speech(path), rng)
        labels, count = read_cues(path.with_suffix(".phones.tsv")), len(samples) // HOP
        shapes = labels[np.searchsorted(labels[:, START], (np.arange(count) + 0.5) * HOP / RATE * pace) - 1, SHAPE]
        first, pause = (rng.integers(count // 2), 0) if rng.random() < 0.3 else (0, int(rng.exponential(50)))
        sounds += [np.zeros(pause * HOP), samples[first * HOP : count * HOP] * 10 ** rng.normal(0, 0.15)]
        visemes += [np.full(pause, SIL), shapes[first:]]
    sound, wanted = in_a_room(np.concatenate(sounds), rng), np.concatenate(visemes)[:FRAMES].astype(np.int8)
    if rng.random() < 0.2:  # a microphone that is switched on
        silent = rng.integers(int(np.argmax(wanted != SIL)) + 1)
        sound[: silent * HOP] = 0
    analyser, inputs = Analyser(RATE), Inputs(acoustics())
    parts = [inputs.of(analyser.analyse(part)) for part in np.array_split(sound[: (FRAMES + 5) * HOP], 20)]
    return np.concatenate(parts)[:FRAMES].astype(np.float16), wanted


def streams(folder: Path, count: int, seed: int = 0) -> tuple[Floats, np.ndarray]:
    rng, voices = np.random.default_rng(seed), sorted(folder.iterdir())
    shares = np.array([SHARES.get(voice.name, 1.3) for voice in voices])
    recordings = [sorted(voice.glob("*.wav")) for voice in voices]
    made = [stream(recordings[at], rng) for at in rng.choice(len(voices), count, p=shares / shares.sum())]
    return np.stack([inputs for inputs, _ in made]), np.stack([wanted for _, wanted in made])


def gradients(weights: list[Floats], inputs: Floats, wanted: np.ndarray) -> tuple[float, list[Floats]]:
    """Of the cross-entropy, for inputs (BATCH, CROP, ...) and visemes (BATCH * CROP, lags). A closure counts double."""
    heard = [inputs.reshape(BATCH * CROP, -1)]
    hidden = np.maximum(heard[0] @ weights[0] + weights[1], 0)
    firing = [hidden > 0]
    for layer, dilation in enumerate(DILATIONS, 1):
        padded = np.pad(hidden.reshape(BATCH, CROP, WIDTH), ((0, 0), (2 * dilation, 0), (0, 0)))
        heard.append(stack_past(padded, dilation).reshape(BATCH * CROP, -1))
        added = np.maximum(heard[-1] @ weights[2 * layer] + weights[2 * layer + 1], 0)
        firing.append(added > 0)
        hidden += added
    error = np.exp((hidden @ weights[-2] + weights[-1]).clip(-60, 60)).reshape(-1, VISEME_COUNT)
    error /= (error @ np.ones(VISEME_COUNT, np.float32))[:, None]
    right = np.arange(len(error)), wanted.ravel()
    loss = float(-np.log(error[right] + 1e-9).mean())
    error[right] -= 1
    error *= ((1 + (wanted == PP)) / len(error)).astype(np.float32).reshape(-1, 1)
    error = error.reshape(BATCH * CROP, -1)
    slopes, back = [hidden.T @ error, error.sum(0)], error @ weights[-2].T
    for layer in range(len(DILATIONS), -1, -1):
        error = back * firing[layer]
        slopes[:0] = heard[layer].T @ error, error.sum(0)
        if layer:
            spread = (error @ weights[2 * layer].T).reshape(BATCH, CROP, 3, WIDTH)
            for tap, delay in enumerate((2 * DILATIONS[layer - 1], DILATIONS[layer - 1], 0)):
                back.reshape(BATCH, CROP, WIDTH)[:, : CROP - delay] += spread[:, delay:, tap]
    return loss, slopes


def fit(inputs: Floats, visemes: np.ndarray, steps: int) -> list[Floats]:
    """By AdamW, with inputs hidden at random so that it leans on no one of them."""
    rng, size = np.random.default_rng(0), inputs.shape[-1]
    weights = []
    for rows, columns in [(size, WIDTH), *[(3 * WIDTH, WIDTH)] * len(DILATIONS), (WIDTH, len(LAGS) * VISEME_COUNT)]:
        weights += [rng.normal(0, 0.6 / rows**0.5, (rows, columns)).astype(np.float32), np.zeros(columns, np.float32)]
    means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    losses = []
    for step in range(1, steps + 1):
        rows = rng.integers(len(inputs), size=(BATCH, 1))
        frames = rng.integers(-CROP // 2, FRAMES - CROP, (BATCH, 1)).clip(0) + np.arange(CROP)
        batch = inputs[rows, frames].astype(np.float32)
        kept = (rng.random((BATCH, 1, size)) > 0.1).astype(np.float32)
        if size > SIGNAL_INPUTS:
            kept[rng.random(BATCH) < 0.3, :, :BANDS] = 0
        wanted = visemes[rows[..., None], (frames[..., None] - LAGS).clip(0)].reshape(-1, len(LAGS))
        loss, slopes = gradients(weights, batch * kept, wanted)
        rate = 3e-3 * min(step / 100, 1.02 - step / steps)
        for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / step) * (slope * slope - square)
            weight -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.1 * weight)
        losses.append(loss)
        if step % 250 == 0:
            print(f"step {step}: loss {np.mean(losses[-250:]):.3f}", flush=True)
    return weights


def save(name: str, weights: list[Floats]) -> None:
    path = Path(str(resources.files("face.lipsync.listening") / f"{name}.npz"))
    np.savez_compressed(path, *(weight.astype(np.float16) for weight in weights))


if __name__ == "__main__":
    inputs, visemes = streams(Path(sys.argv[1]), STREAMS)
    save("phones", fit(inputs, visemes, STEPS))
    save("signal", fit(inputs[..., :SIGNAL_INPUTS], visemes, STEPS))
