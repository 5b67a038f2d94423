"""Loudness and stress: what a sound says about the jaw and the head, whatever its words."""

import numpy as np

from face.lipsync.track import LOUDNESS, SHAPE, START, STRESS, Track, make_track
from face.lipsync.visemes import AA, SIL
from face.muscles import Doubles, Floats

FRAME = 0.01  # seconds
INAUDIBLE = -88.0  # dB below full scale
STEADY_VOICE = -30.0  # a steady sound that is louder than this is a held note, and not the room
_RANGE, _HEADROOM = 36.0, 1.5  # dB: from a loudness of 0 to 1, and from the voice's usual level to 1
_JAW_FRAMES = 4  # how often a jaw driven by loudness alone gets a new goal


def decibels(samples: Floats, rate: int) -> Doubles:
    """The level of each whole 10 ms, in dB below full scale, without mains hum and rumble."""
    edges = (np.arange(int(len(samples) / rate / FRAME) + 1) * (rate * FRAME)).astype(np.intp)
    if len(edges) < 2:
        return np.zeros(0)
    half = max(round(rate * 0.002), 1)
    sums = np.cumsum(np.pad(samples[: edges[-1]], (half + 1, half), "reflect", reflect_type="odd"), dtype=np.float64)
    sound = samples[: edges[-1]] - (sums[2 * half + 1 :] - sums[: -2 * half - 1]) / (2 * half + 1)
    power = np.add.reduceat(sound * sound, edges[:-1]) / np.diff(edges)
    levels: Doubles = 10 * np.log10(np.maximum(power, 1e-12))
    return levels


def loudness_of(level: float, voice: float = -15.5) -> float:
    """From 0 to 1, for a speaker whose louder vowels are at `voice` dB."""
    return min(max(1 + (level - voice - _HEADROOM) / _RANGE, 0.0), 1.0)


def noise_and_voice(levels: Doubles) -> tuple[float, float]:
    """The level of the room, and that of the speaker's louder vowels."""
    if not len(levels):
        return INAUDIBLE, 0.0
    size = min(_JAW_FRAMES, len(levels))  # the level of a hum swings from one frame to the next
    noise = float(np.percentile(np.convolve(levels, np.ones(size) / size, "valid"), 3))
    if levels.max() > STEADY_VOICE:
        noise = min(noise, float(levels.max()) - 18)
    voiced = levels[levels > noise + 12]
    return noise, max(float(np.percentile(voiced, 95)) if len(voiced) else INAUDIBLE, noise + 18)


def with_loudness(track: Track, levels: Doubles, offset: float = 0.0) -> Track:
    """Each cue takes the loudness of its sound. `levels` start at `offset` seconds."""
    track, voice = track.copy(), noise_and_voice(levels)[1]
    frames = np.maximum(np.rint((track[:, START] - offset) / FRAME).astype(np.intp), 0)
    for cue, first, last in zip(track, frames, frames[1:], strict=False):
        if cue[SHAPE] != SIL and len(heard := levels[first : max(last, first + 1)]):
            cue[LOUDNESS] = loudness_of(float(heard.max()), voice)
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
    cues, (noise, voice) = [], noise_and_voice(levels)
    for index, level in enumerate(steps):
        below_peak = steps[max(index - 8, 0) : index + 9].max() - level
        audible = level > max(INAUDIBLE, noise + 8, voice - 30) and below_peak < 16
        loudness = loudness_of(level, voice) * (1 - below_peak / 16) if audible else 0.0
        cues.append((offset + index * _JAW_FRAMES * FRAME, AA if audible else SIL, loudness, 0.0))
    return with_stress(make_track(cues, offset + len(levels) * FRAME))
