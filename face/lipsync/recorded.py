"""From a recording to timed visemes. A game reaches this through `face.lipsync.analysis`, in another process."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from face.lipsync.audio import RATE, silences
from face.lipsync.live import LiveRecogniser
from face.lipsync.prosody import FRAME, INAUDIBLE, decibels, track_of_loudness, with_loudness, with_stress
from face.lipsync.sphinx import PhoneAlignment, Sphinx
from face.lipsync.text import words_of
from face.lipsync.track import SHAPE, START, USUAL_LOUDNESS, Track, duration_of, make_track, splice
from face.lipsync.visemes import PP, SIL, viseme_of
from face.muscles import Doubles, Floats

# Seconds. The memory that an alignment needs grows with the square of its length.
_WHOLE, _SHORTEST_PART, _LONGEST_PART = 30, 6, 16
_REFINED = 15  # a longer recording goes without the second opinion, to be ready sooner
_DOUBTFUL = 36.0  # a misfit at which a transcript is checked against what can be recognised without it
_CLEARLY_BETTER = 0.6
_STILL = 21  # frames: no guessed word stands in the middle of so long a silence


def split(samples: Floats) -> list[int]:
    """Where parts begin and end: in the longest silence in reach, or else at the quietest moment."""
    edges = [0]
    while len(samples) - edges[-1] > (_WHOLE if len(edges) == 1 else _LONGEST_PART + 2) * RATE:
        start = edges[-1] + _SHORTEST_PART * RATE
        window = samples[start : edges[-1] + _LONGEST_PART * RATE]
        if pauses := silences(window):
            middle = sum(max(pauses, key=lambda span: span[1] - span[0])) / 2
        else:
            middle = (int(np.convolve(decibels(window, RATE), np.ones(10), "valid").argmin()) + 5) * FRAME
        edges.append(start + round(middle / FRAME) * round(FRAME * RATE))
    return [*edges, len(samples)]


def _hear(sphinx: Sphinx, samples: Floats, words: Sequence[str], refine: bool) -> tuple[PhoneAlignment | None, bool]:
    """The best alignment, and whether it is of the given words."""
    alignment, trusted = sphinx.align(samples, words), True
    if alignment is None or alignment.misfit > _DOUBTFUL:
        recognised = sphinx.recognise(samples)
        other = sphinx.align(samples, recognised)
        if alignment is None or (other is not None and other.misfit < _CLEARLY_BETTER * alignment.misfit):
            alignment, words, trusted = other, recognised, False
    if alignment is not None and refine:
        alignment = sphinx.refine(samples, words, alignment)
    return alignment, trusted


def _second_opinion(track: Track, samples: Floats) -> Track:
    """Guessed words miss closures, and are heard in noise too. Both are settled by listening to the sounds alone."""
    frames = LiveRecogniser(RATE, hindsight=True).hear(np.pad(samples, (0, RATE // 4)))
    heard = np.array([viseme for viseme, _ in frames])[: round(duration_of(track) / FRAME)]
    starts = np.arange(len(heard)) * FRAME
    shapes = track[np.maximum(np.searchsorted(track[:, START], starts + FRAME / 2) - 1, 0), SHAPE]
    shapes[heard == PP] = PP
    shapes[np.convolve(heard != SIL, np.ones(_STILL))[_STILL // 2 :][: len(heard)] == 0] = SIL
    changes = np.flatnonzero(np.diff(shapes, prepend=-1))
    return make_track([(starts[at], shapes[at], USUAL_LOUDNESS, 0) for at in changes], duration_of(track))


def _fill_gaps(track: Track, levels: Doubles) -> Track:
    """Laughter, song and other languages may pass for silence. Where that is loud and lively, the jaw follows it."""
    frames = np.rint(track[:, START] / FRAME).astype(np.intp)
    filled = track
    for cue, first, last in zip(track, frames, frames[1:], strict=False):
        if cue[SHAPE] == SIL and len(gap := levels[first:last]) >= 50:
            quiet, loud = np.percentile(gap, (10, 70))
            if loud > levels.max() - 14 and loud > quiet + 10:
                filled = splice(splice(filled, cue[START], track_of_loudness(gap, cue[START])), last * FRAME, track)
    return filled


def analyse(samples: Floats, text: str, warn: Callable[[str], None], sphinx: Sphinx | None = None) -> Iterator[Track]:
    """The tracks of one part after another. `samples` are mono, at RATE; the transcript may be empty."""
    sphinx = sphinx or Sphinx()
    transcript = [word.spelling for word in words_of(text, pictures=False)]
    edges = split(samples)
    matched = unmatched = 0
    for first, last in itertools.pairwise(edges):
        part = samples[first:last]
        levels, alignment, trusted = decibels(part, RATE), None, True
        if len(levels) >= 10 and levels.max() > INAUDIBLE:
            words = sphinx.follow(part, transcript) if transcript and len(edges) > 2 else transcript
            alignment, trusted = _hear(sphinx, part, words, len(samples) <= _REFINED * RATE)
            matched, unmatched = matched + len(part) * trusted, unmatched + len(part) * (not trusted)
        timed = zip(alignment.starts, alignment.phones, strict=True) if alignment else [(0.0, "SIL")]
        track = make_track([(start, viseme_of(phone), USUAL_LOUDNESS, 0) for start, phone in timed], len(part) / RATE)
        track = track if trusted else _second_opinion(track, part)
        yield _fill_gaps(with_stress(with_loudness(track, levels)), levels) + np.array([first / RATE, 0, 0, 0])
    if transcript and unmatched > 0.3 * (matched + unmatched):
        warn("the transcript does not match the recording, so the words were recognised from the sound instead")
