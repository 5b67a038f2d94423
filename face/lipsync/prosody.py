"""Loudness and stress: what a sound says about the jaw and the head, whatever its words."""

import numpy as np

from face.lipsync.track import LOUDNESS, SHAPE, START, STRESS, Track, make_track
from face.lipsync.visemes import AA, SIL
from face.muscles import Doubles, Floats

FRAME = 0.01  # seconds
SILENT = -58.0  # dB below full scale
_FULL_VOICE = -14.0
_JAW_FRAMES = 4  # how often a jaw driven by loudness alone gets a new goal


def decibels(samples: Floats, rate: int) -> Doubles:
    """The level of each whole 10 ms, in dB below full scale."""
    edges = (np.arange(int(len(samples) / rate / FRAME) + 1) * (rate * FRAME)).astype(np.intp)
    if len(edges) < 2:
        return np.zeros(0)
    samples, sizes = samples[: edges[-1]], np.diff(edges)
    mean = np.add.reduceat(samples, edges[:-1]) / sizes  # an offset makes no sound
    power = np.add.reduceat(samples * samples, edges[:-1]) / sizes - mean * mean
    levels: Doubles = 10 * np.log10(np.maximum(power, 1e-10))
    return levels


def loudness_of(level: float) -> float:
    return min(max((level + 50) / (_FULL_VOICE + 50), 0.0), 1.0)


def with_loudness(track: Track, levels: Doubles, offset: float = 0.0) -> Track:
    """Each cue takes the loudness of its sound. `levels` start at `offset` seconds."""
    track = track.copy()
    frames = np.maximum(np.rint((track[:, START] - offset) / FRAME).astype(np.intp), 0)
    for cue, first, last in zip(track, frames, frames[1:], strict=False):
        if cue[SHAPE] != SIL and len(heard := levels[first : max(last, first + 1)]):
            cue[LOUDNESS] = loudness_of(float(heard.max()))
    return track


def with_stress(track: Track) -> Track:
    """A vowel is stressed where it is longer and louder than the others within 0.4 s, and most so within 1.2 s."""
    track = track.copy()
    vowels = np.flatnonzero(track[:-1, SHAPE] >= AA)
    times = track[vowels, START]
    weight = np.sqrt(np.minimum(track[vowels + 1, START] - times, 0.25)) * track[vowels, LOUDNESS]
    track[:, STRESS] = 0
    for reach, stress in ((0.4, 0.55), (1.2, 0.9)):
        bounds = zip(np.searchsorted(times, times - reach), np.searchsorted(times, times + reach), strict=True)
        peaks = [at for at, (low, high) in enumerate(bounds) if low + weight[low:high].argmax() == at]
        track[vowels[peaks], STRESS] = stress
    return track


def track_of_loudness(levels: Doubles, offset: float = 0.0) -> Track:
    """A jaw that opens with the sound: for when nothing better is known."""
    count = len(levels) // _JAW_FRAMES
    steps = levels[: count * _JAW_FRAMES].reshape(count, _JAW_FRAMES).mean(1)
    cues = []
    for index, level in enumerate(steps):
        below_peak = steps[max(index - 8, 0) : index + 9].max() - level
        audible = level > max(SILENT, steps.max() - 30) and below_peak < 16
        loudness = loudness_of(level) * (1 - below_peak / 16) if audible else 0.0
        cues.append((offset + index * _JAW_FRAMES * FRAME, AA if audible else SIL, loudness, 0.0))
    return with_stress(make_track(cues, offset + len(levels) * FRAME))
