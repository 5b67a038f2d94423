"""Timed visemes. A track is an array (cues, 4) in order; each cue lasts until the next, and the last is `sil`."""

from collections.abc import Iterable

import numpy as np

from face.lipsync.visemes import SIL, VISEME_COUNT, VISEMES
from face.muscles import Doubles, FaceError

Track = Doubles
START, SHAPE, LOUDNESS, STRESS = range(4)  # seconds, an index into VISEMES, and two values from 0 to 1
USUAL_LOUDNESS = 0.8
LONGEST = 30 * 60.0  # seconds of sound

_PACKED = np.dtype([("milliseconds", "<u4"), ("shape", "u1"), ("loudness", "u1"), ("stress", "u1")])
_STEPS = np.array([1000.0, 1.0, 255.0, 255.0])


def make_track(cues: Iterable[tuple[float, float, float, float]], end: float) -> Track:
    """A track of the cues that start before `end`, where it falls silent."""
    return np.array([*(cue for cue in cues if cue[START] < end), (end, SIL, 0, 0)], np.float64)


def duration_of(track: Track) -> float:
    return float(track[-1, START])


def cue_at(track: Track, time: float) -> int:
    """The index of the cue under way; 0 before the first."""
    return max(int(np.searchsorted(track[:, START], time, "right")) - 1, 0)


def excerpt(track: Track, start: float, end: float) -> Track:
    """The cues heard from `start` to `end`, the first with its own start."""
    cues = track[cue_at(track, start) : int(np.searchsorted(track[:, START], end))]
    return np.concatenate([cues, [(end, SIL, 0, 0)]]) if end < duration_of(track) else track[cue_at(track, start) :]


def splice(track: Track, start: float, cues: Track) -> Track:
    """`track` until `start`, and `cues` from there on."""
    before = track[track[:, START] < start - 5e-4]
    if not len(cues):
        return np.concatenate([before, [(start, SIL, 0, 0)]])
    after = cues[cue_at(cues, start) :].copy()
    if after[0, START] < start - 5e-4:  # it is under way already
        if len(before) and before[-1, SHAPE] == after[0, SHAPE]:
            return np.concatenate([before, after[1:]])
        after[0, START], after[0, STRESS] = start, 0
    return np.concatenate([before, after])


def pack(track: Track) -> bytes:
    """Seven bytes a cue, to the millisecond."""
    return np.rec.fromarrays(list(np.rint(track * _STEPS).T), dtype=_PACKED).tobytes()


def unpack(data: bytes) -> Track:
    if len(data) % _PACKED.itemsize:
        raise FaceError("the timed visemes are cut short")
    packed = np.frombuffer(data, _PACKED)
    track: Track = np.column_stack([packed[name] for name in _PACKED.names or ()]) / _STEPS
    if (track[:, SHAPE] >= VISEME_COUNT).any() or (np.diff(track[:, START]) < 0).any():
        raise FaceError("the timed visemes are damaged")
    if len(track) and track[-1, SHAPE] != SIL:
        return np.concatenate([track, [(track[-1, START] + 0.1, SIL, 0, 0)]])
    return track


def spans(track: Track) -> list[tuple[float, float, str]]:
    """(start, end, viseme), with runs of one viseme joined."""
    joined: list[tuple[float, float, str]] = []
    times = track[:, START].round(3).tolist()
    for start, end, shape in zip(times, times[1:], track[:, SHAPE], strict=False):
        name = VISEMES[int(shape)]
        if joined and joined[-1][2] == name:
            start = joined.pop()[0]
        if end > start:
            joined.append((start, end, name))
    return joined
