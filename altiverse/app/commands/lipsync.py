"""`altiverse lipsync`: timed visemes from a recording."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from altiverse.errors import AltiverseError

if TYPE_CHECKING:
    from face.lipsync.track import Track

_LONG = 20.0  # seconds of sound that earn a progress bar
_LARGEST_TRANSCRIPT = 400_000  # bytes


class Format(StrEnum):
    tsv = "tsv"
    json = "json"


def lipsync(
    audio: Annotated[Path, typer.Argument(help="WAV, FLAC, MP3 or Ogg; other formats where ffmpeg is installed.")],
    text_file: Annotated[Path | None, typer.Option(help="The transcript: it is faster and more accurate.")] = None,
    text: Annotated[str | None, typer.Option(help="The transcript itself.")] = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="TSV is start, end and viseme.")] = Format.tsv,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Instead of standard output.")] = None,
) -> None:
    """Time the visemes of a recording, in seconds."""
    from face.lipsync.cue_files import to_json, to_tsv
    from face.muscles import FaceError

    if text is not None and text_file is not None:
        raise AltiverseError("give the transcript with --text or with --text-file, not both")
    try:
        track = _analyse(audio, _read_transcript(text_file) if text_file else text or "")
    except FaceError as error:
        raise AltiverseError(str(error)) from None
    cues = to_json(track) if format == Format.json else to_tsv(track)
    if output is None:
        sys.stdout.write(cues)
        return
    try:
        output.write_text(cues, "utf-8")
    except OSError as error:
        raise AltiverseError(f"{output}: cannot write the cues: {error.strerror}") from None


def _read_transcript(path: Path) -> str:
    from hfusm.definition.text import decode

    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_TRANSCRIPT + 1)
    except OSError as error:
        raise AltiverseError(f"{path}: cannot read the transcript: {error.strerror}") from None
    if len(data) > _LARGEST_TRANSCRIPT:
        raise AltiverseError(f"{path}: a transcript is limited to {_LARGEST_TRANSCRIPT:,} bytes")
    return decode(data, "replace")


def _analyse(audio: Path, text: str) -> "Track":
    from rich.console import Console
    from rich.progress import Progress

    from face.lipsync.analysis import Analysis
    from face.lipsync.audio import RATE, probe, read_speech
    from face.lipsync.prosody import decibels, track_of_loudness

    length = probe(audio)
    analysis = Analysis(audio, text, convert=length is None)
    try:
        with Progress(console=Console(stderr=True), disable=length is not None and length < _LONG) as progress:
            task = progress.add_task("Listening", total=length)
            while not analysis.finished.wait(0.2):
                progress.update(task, completed=analysis.known_until)
            progress.update(task, total=1, completed=1)
    finally:
        analysis.cancel()
    for warning in analysis.warnings:
        print(f"warning: {audio}: {warning}", file=sys.stderr)
    if analysis.failure is None:
        return analysis.track
    if analysis.playable is None:
        raise AltiverseError(analysis.failure)
    levels = decibels(read_speech(analysis.playable), RATE)
    print(f"warning: {analysis.failure}; these cues follow the sound's loudness instead", file=sys.stderr)
    return track_of_loudness(levels)
