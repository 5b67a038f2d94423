"""Timed cues in and out: our TSV and JSON, and Rhubarb Lip Sync's."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from face.lipsync.prosody import with_stress
from face.lipsync.track import LONGEST, USUAL_LOUDNESS, Track, duration_of, make_track, spans
from face.lipsync.visemes import PHONE_VISEMES, SIL, VISEME, VISEMES
from face.muscles import FaceError

Cues = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]

_RHUBARB = {"A": "PP", "B": "ih", "C": "E", "D": "aa", "E": "oh", "F": "ou", "G": "FF", "H": "nn", "X": "sil"}
_NAMES = {
    **PHONE_VISEMES,
    **{name.upper(): index for name, index in VISEME.items()},
    **{"PAU": SIL, "SP": SIL, "AX": VISEME["aa"], "I": VISEME["ih"], "O": VISEME["oh"], "U": VISEME["ou"]},
}
_LARGEST_FILE = 16 * 2**20
_LAST_CUE = 0.15  # seconds, where it has no end


def to_tsv(track: Track) -> str:
    return "".join(f"{start:.3f}\t{end:.3f}\t{viseme}\n" for start, end, viseme in spans(track))


def to_json(track: Track) -> str:
    cues = ",\n".join("  " + json.dumps({"start": s, "end": e, "viseme": v}) for s, e, v in spans(track))
    return f'{{"duration": {duration_of(track):.3f}, "cues": [\n{cues}\n]}}\n'


def _read_file(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise FaceError(f"cannot read the cues: {error.strerror}") from None
    if len(data) > _LARGEST_FILE:
        raise FaceError(f"a file of cues is limited to {_LARGEST_FILE >> 20} MB")
    try:
        text = data.decode(json.detect_encoding(data), "replace")  # only comments are not ASCII
        if text.lstrip().startswith(("{", "[")):
            return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FaceError(f"this is neither JSON nor TSV: {error}") from None
    lines = [line.split() for line in text.splitlines() if line.strip() and not line.startswith("#")]
    return lines[1:] if lines and lines[0][0].lower() in ("start", "time") else lines


def _read_cue(number: int, cue: Any) -> tuple[float, float | None, str]:
    try:
        if isinstance(cue, Mapping):
            cue = cue["start"], cue.get("end"), cue["viseme"] if "viseme" in cue else cue["value"]
        start, end, name = (cue[0], None, cue[1]) if len(cue) == 2 else cue
        start, end = float(start), None if end is None else float(end)
    except (KeyError, TypeError, ValueError, OverflowError):
        raise FaceError(f"cue {number} must be a start, an end and a viseme, not {cue!r:.60}") from None
    if not (0 <= start < math.inf and (end is None or start <= end < math.inf)):
        raise FaceError(f"cue {number} runs from {start:g} to {end}: times must be finite, in order and not negative")
    return start, end, str(name)


def _track(source: Any, sound_length: float | None) -> Track:
    from_rhubarb = isinstance(source, Mapping) and "mouthCues" in source
    entries = source.get("mouthCues", source.get("cues")) if isinstance(source, Mapping) else source
    if not isinstance(entries, Iterable) or isinstance(entries, str | bytes):
        raise FaceError('there is no list of cues: JSON needs "cues", or Rhubarb\'s "mouthCues"')
    timed = sorted((_read_cue(number, cue) for number, cue in enumerate(entries, 1)), key=lambda cue: cue[0])
    names = {name for _, _, name in timed}
    from_rhubarb |= names <= _RHUBARB.keys() and names != {"E"}  # both have an E
    cues: list[tuple[float, float, float, float]] = [(0.0, SIL, 0, 0)]
    finish = 0.0
    for index, (start, end, name) in enumerate(timed):
        shape = _NAMES.get((_RHUBARB.get(name, name) if from_rhubarb else name).upper().rstrip("012"))
        if shape is None:
            raise FaceError(f'there is no viseme "{name:.40}"; choose from {", ".join(VISEMES)}')
        following = timed[index + 1][0] if index + 1 < len(timed) else math.inf
        finish = start + (_LAST_CUE if shape != SIL else 0) if end is None else end
        cues.append((start, shape, USUAL_LOUDNESS, 0))
        if end is not None and end < following - 0.001:
            cues.append((end, SIL, 0, 0))
    if finish > (LONGEST if sound_length is None else 1.5 * sound_length + 1):
        limit = f"the limit is {LONGEST:g}" if sound_length is None else f"the audio lasts {sound_length:.1f}"
        raise FaceError(f"the cues run to {finish:g} seconds, but {limit}: is their unit wrong? It must be seconds")
    return with_stress(make_track(cues, finish if sound_length is None else sound_length))


def read_cues(source: Cues, sound_length: float | None = None) -> Track:
    """A track from a file, from parsed JSON, or from (start, end, viseme) triples. Phones may stand for visemes."""
    if not isinstance(source, str | os.PathLike):
        return _track(source, sound_length)
    try:
        return _track(_read_file(Path(source)), sound_length)
    except ValueError as error:
        raise FaceError(f"{source!s:.300}: {error}") from None
