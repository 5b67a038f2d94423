"""Reads whatever a voice function returns."""

import asyncio
import contextlib
import inspect
import itertools
import numbers
import os
import tempfile
from collections.abc import AsyncIterable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.state.sounds import check_scale
from face.lipsync.cue_files import read_cues
from face.lipsync.prosody import decibels, with_loudness, with_stress
from face.lipsync.track import Track
from face.muscles import FaceError, Floats

LONGEST = 300.0  # seconds of sound for one sentence
_MOST_BYTES = 128 * 2**20
_BYTES = bytes | bytearray | memoryview
_MAGIC = (b"RIFF", b"OggS", b"fLaC", b"ID3", b"FORM", b"\xff\xfb", b"\xff\xf3", b"\xff\xe3")  # the last three are MP3
_KINDS = "(samples, rate), the bytes or the path of a sound file, or an iterator of those"


class SpeechSound(NamedTuple):
    samples: Floats  # mono
    rate: int
    visemes: Track | None = None


def sounds_of(result: Any, rate: Any = None) -> Iterator[SpeechSound]:
    """Chunk by chunk, as they come. `rate` is for samples that come without one."""
    if inspect.isawaitable(result) or isinstance(result, AsyncIterable):
        with asyncio.Runner() as runner:
            if inspect.isawaitable(result):
                result = runner.run(_awaited(result))
            yield from sounds_of(_each(runner, result) if isinstance(result, AsyncIterable) else result, rate)
    elif isinstance(result, SpeechSound):
        yield result
    elif isinstance(result, str | os.PathLike):
        yield from _read_file(Path(result))
    elif hasattr(result, "read"):
        yield from sounds_of(result.read(), rate)
    elif hasattr(result, "audio_float_array"):  # what Piper's own `synthesize` yields
        yield _samples(result.audio_float_array, result.sample_rate)
    elif parts := _with_rate(result):
        yield from _with_cues(sounds_of(parts[0], parts[1]), parts[2])
    elif isinstance(result, _BYTES):
        yield from _read_chunks([result], rate)
    elif hasattr(result, "__array__") or (isinstance(result, list | tuple) and result and _is_number(result[0])):
        yield _samples(result, rate)
    elif isinstance(result, Iterable) and not isinstance(result, dict):
        yield from _read_chunks(result, rate)
    else:
        raise AltiverseError(f"it returned {result!r:.60}, and not {_KINDS}")


async def _awaited(awaitable: Any) -> Any:
    return await awaitable


def _each(runner: asyncio.Runner, chunks: AsyncIterable[Any]) -> Iterator[Any]:
    iterator, end = aiter(chunks), object()
    while (chunk := runner.run(_awaited(anext(iterator, end)))) is not end:
        yield chunk


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real)


def _with_rate(result: Any) -> tuple[Any, Any, Any] | None:
    """The sound, its rate and its cues, if this is a pair or a triple of them. The rate may come first."""
    if isinstance(result, dict):
        sound = next((result[key] for key in ("audio", "samples") if key in result), None)
        rate = next((result[key] for key in ("rate", "sample_rate", "sampling_rate") if key in result), None)
        return None if sound is None else (sound, rate, result.get("cues"))
    if isinstance(result, tuple | list) and len(result) in (2, 3) and _is_number(result[0]) != _is_number(result[1]):
        sound, rate = (result[1], result[0]) if _is_number(result[0]) else result[:2]
        return sound, rate, result[2] if len(result) == 3 else None
    return None


def _with_cues(sounds: Iterator[SpeechSound], cues: Any) -> Iterator[SpeechSound]:
    if cues is None:
        yield from sounds
    elif whole := list(sounds):
        samples, rate = np.concatenate([sound.samples for sound in whole]), whole[0].rate
        try:
            track = with_loudness(read_cues(cues, len(samples) / rate), decibels(samples, rate))
        except FaceError as error:
            raise AltiverseError(str(error)) from None
        yield SpeechSound(samples, rate, with_stress(track))


def _read_chunks(chunks: Iterable[Any], rate: Any) -> Iterator[SpeechSound]:
    """Bytes are 16-bit samples if their rate is known, and otherwise the parts of a file."""
    iterator = (chunk for chunk in chunks if not isinstance(chunk, _BYTES) or len(chunk))
    for first in iterator:
        if not isinstance(first, _BYTES):
            yield from sounds_of(first, rate)
            continue
        data = bytearray()
        is_file = rate is None or bytes(first[:4]).startswith(_MAGIC)
        for chunk in itertools.chain([first], iterator):
            if not isinstance(chunk, _BYTES):
                raise AltiverseError(f"it returned {chunk!r:.60} among chunks of bytes")
            if is_file and bytes(chunk[:4]) in (b"RIFF", b"fLaC") and data:  # a file for each chunk
                yield from _read_bytes(data)
                data.clear()
            data += bytes(chunk)
            if len(data) > _MOST_BYTES:
                raise AltiverseError(f"it returned over {_MOST_BYTES >> 20} MB for one sentence")
            if not is_file:
                whole = len(data) // 2 * 2
                yield _samples(np.frombuffer(bytes(data[:whole]), "<i2"), rate)
                del data[:whole]
        if is_file:
            yield from _read_bytes(data)


def _read_bytes(data: bytearray) -> Iterator[SpeechSound]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "sound")).write_bytes(data)
        try:
            sounds = list(_read_file(path))
        except AltiverseError as error:
            problem = str(error).replace(f"{path}: ", "")
            raise AltiverseError(f"it returned bytes, but {problem}; raw samples need a rate: (bytes, rate)") from None
    yield from sounds


def _read_file(path: Path) -> Iterator[SpeechSound]:
    """All at once, since the function may write the next sentence to the same file."""
    from face.lipsync.audio import convert, probe, read_span  # loads libsndfile

    try:
        with contextlib.ExitStack() as stack:
            if (length := probe(path)) is None:
                wav = Path(stack.enter_context(tempfile.TemporaryDirectory()), "sound.wav")
                convert(path, wav)
                path, length = wav, probe(wav) or 0.0
            sound = _samples(*read_span(path, 0.0, min(length, LONGEST + 1)))
    except (FaceError, ValueError) as error:
        raise AltiverseError(str(error)) from None
    yield sound


def _samples(data: Any, rate: Any) -> SpeechSound:
    if rate is None:
        raise AltiverseError("it returned samples without their rate: return (samples, rate)")
    if not _is_number(rate) or not 4000 <= rate <= 384_000:
        raise AltiverseError(f"its rate must be from 4000 to 384000 samples a second, not {rate!r:.60}")
    samples = np.atleast_1d(np.asarray(data).squeeze())
    if samples.dtype.kind not in "fiu" or samples.ndim > 2:
        raise AltiverseError(f"its samples must be numbers, in one or two dimensions, not {data!r:.60}")
    if samples.dtype.kind != "f":
        limits = np.iinfo(np.int16 if samples.dtype.itemsize == 8 else samples.dtype)  # Python's integers have no width
        half = (int(limits.max) - int(limits.min) + 1) / 2
        samples = (samples.astype(np.float32) - (limits.min + half)) / half
    check_scale(samples)
    if samples.ndim == 2 and samples.size:
        samples = samples.mean(int(samples.shape[0] >= samples.shape[1]))  # the shorter side is the channels
    return SpeechSound(np.nan_to_num(samples.ravel()).clip(-1, 1).astype(np.float32), round(rate))
