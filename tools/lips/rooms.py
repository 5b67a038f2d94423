"""What other speakers, rooms and microphones would make of a recording."""

import numpy as np
from scipy.signal import fftconvolve, resample_poly

from face.lipsync.audio import RATE
from face.muscles import Doubles


def hurried(samples: Doubles, tempo: float) -> Doubles:
    """Faster at the same pitch: overlapping grains, each moved to where it best continues the last."""
    hop, reach = 192, 96
    padded, window = np.pad(samples, (reach, 6 * hop)), np.hanning(2 * hop + 1)[:-1]
    out, last = np.zeros(int(len(samples) / tempo) + 2 * hop), reach - hop
    for start in range(0, len(out) - 2 * hop, hop):
        place = int(start * tempo)
        likeness = np.correlate(padded[place : place + hop + 2 * reach], padded[last + hop : last + 2 * hop])
        last = place + int(likeness.argmax())
        out[start : start + 2 * hop] += window * padded[last : last + 2 * hop]
    return out[: -2 * hop]


def coloured(
    samples: Doubles, rng: np.random.Generator, spread: float, slope: float = 0.0, top: float = RATE
) -> Doubles:
    """Through a random smooth filter of about `spread` dB, which tilts by `slope` dB an octave and cuts at `top`."""
    hertz = np.fft.rfftfreq(256, 1 / RATE)
    octaves = np.log2(np.maximum(hertz, 60) / 1000)
    gains = np.interp(octaves, np.linspace(-4, 3, 9), rng.normal(0, spread, 9)) + slope * octaves - 70 * (hertz > top)
    return fftconvolve(samples, np.fft.fftshift(np.fft.irfft(10 ** (gains / 20))) * np.hanning(256), "same")


def unit(samples: Doubles) -> Doubles:
    return samples / (samples.std() + 1e-12)


def noise(size: int, rng: np.random.Generator) -> Doubles:
    """Hiss or rumble, sometimes over mains hum, at a level of 1."""
    sound = unit(coloured(rng.normal(size=size), rng, 3, rng.uniform(-7, 1)))
    if rng.random() < 0.35:
        phases = np.arange(RATE // 10) * 2 * np.pi * rng.choice([50, 60, 100, 120]) / RATE
        fall = rng.uniform(0.5, 2.5)
        hum = sum(
            rng.random() * k**-fall * np.sin(k * phases + rng.uniform(0, 7)) for k in range(1, rng.integers(2, 25))
        )
        sound = sound * 10 ** rng.uniform(-2.5, 0) + np.resize(unit(hum), size)
    return unit(sound)


def in_a_room(samples: Doubles, rng: np.random.Generator) -> Doubles:
    """With echoes, knocks, breaths and noise, through some microphone."""
    if rng.random() < 0.5:
        times = np.arange(RATE // 2) / RATE
        tail = rng.normal(size=len(times)) * 10 ** (-3 * times / rng.uniform(0.15, 0.6)) * (times > 0.003)
        response = tail / np.linalg.norm(tail) * 10 ** (-rng.uniform(3, 20) / 20)
        samples = samples + fftconvolve(samples, response)[: len(samples)]
    samples = unit(coloured(samples, rng, 3.5, rng.normal(0, 1)))
    for _ in range(rng.integers(0, 4)):
        size = int(RATE * 10 ** rng.uniform(-1.7, -0.3))
        envelope = np.hanning(size) * 0.4 if size > RATE // 6 else np.exp(-np.linspace(0, 6, size))
        start = rng.integers(len(samples) - size)
        samples[start : start + size] += (
            unit(coloured(rng.normal(size=size), rng, 6)) * envelope * 10 ** rng.uniform(-2, -0.3)
        )
    if rng.random() < 0.9:
        samples += noise(len(samples), rng) * 10 ** (-rng.uniform(10, 50) / 20)
    if rng.random() < 0.15:
        samples = coloured(samples, rng, 0, top=rng.uniform(3400, 6000))
    return samples * 10 ** rng.uniform(-3, -1)


def other_voice(samples: Doubles, rng: np.random.Generator) -> tuple[Doubles, float]:
    """With another size of throat and another pace. Also returns how many times faster it is."""
    size, pace = int(rng.integers(17, 24)), rng.uniform(0.9, 1.45)
    samples = resample_poly(samples, 20, size)
    if rng.random() < 0.3:
        return samples, size / 20
    return hurried(samples, pace * 20 / size), pace
