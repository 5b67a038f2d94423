"""Sound files: soundfile decodes WAV, FLAC, MP3 and Ogg, and pydub resamples and calls ffmpeg for the rest."""

import contextlib
import io
import mmap
import shutil
import struct
import warnings
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from face.lipsync.track import LONGEST
from face.muscles import FaceError, Floats

RATE = 16_000  # what pocketsphinx hears
_BLOCK = 10  # seconds decoded at a time
# (offset, bytes) by which MP4 and M4A, Matroska and WebM, WMA, AMR, AAC, AC-3, WavPack, AVI and FLV begin.
_CONTAINERS = (
    *((4, b"ftyp"), (0, b"\x1aE\xdf\xa3"), (0, b"0&\xb2u"), (0, b"#!AMR"), (0, b"\xff\xf1"), (0, b"\xff\xf9")),
    *((0, b"\x0bw"), (0, b"wvpk"), (8, b"AVI "), (0, b"FLV")),
)
_MOST_CHUNKS = 64  # before a WAV file's samples
_TAGS = (b"LIST", b"id3 ", b"ID3 ")  # chunks that may follow a WAV file's samples


class _Recording(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after every read, which puts a click into MP3."""
        return False

    def go_to(self, seconds: float) -> None:
        frame = min(round(seconds * self.samplerate), self.frames)
        if not super().seekable():
            self.read(frame, "int16")
        elif frame > 0:
            self.seek(frame)


def _with_sizes(file: BinaryIO) -> mmap.mmap | None:
    """A streamed WAV file may say that it has 0 bytes of samples. Returns a private view of it with its true sizes."""
    if file.read(12)[:4] != b"RIFF":
        return None
    for _ in range(_MOST_CHUNKS):
        if len(header := file.read(8)) < 8:
            break
        name, size = struct.unpack("<4sI", header)
        if name == b"data":
            start = file.tell()
            if size or file.read(4) in _TAGS:
                break
            wav = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            for field in (4, start - 4):
                struct.pack_into("<I", wav, field, min(len(wav) - field - 4, 2**32 - 1))
            return wav
        file.seek(size + size % 2, io.SEEK_CUR)
    return None


@contextlib.contextmanager
def _open(path: Path) -> Iterator[_Recording]:
    """By its content, whatever its name."""
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        mended = _with_sizes(file)
        file.seek(0)
        yield stack.enter_context(_Recording(file if mended is None else stack.enter_context(mended)))


def _pydub() -> Any:
    """Imported without its complaints about ffmpeg and audioop."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import pydub.silence
    return pydub


def _check_length(path: Path, seconds: float) -> float:
    if seconds > LONGEST:
        raise FaceError(f"{path}: audio is limited to {LONGEST / 60:g} minutes, and this has {seconds / 60:.1f}")
    return seconds


def probe(path: Path) -> float | None:
    """A recording's length in seconds, from its header alone. None where only ffmpeg can tell."""
    try:
        if not path.is_file():
            raise FaceError(f"{path}: {'this is not a file' if path.exists() else 'there is no such audio file'}")
        with path.open("rb") as file:
            head = file.read(16)
        with contextlib.suppress(soundfile.SoundFileError), _open(path) as sound:
            if sound.samplerate < 1000:
                raise FaceError(f"{path}: {sound.samplerate} samples a second are too few for speech")
            return _check_length(path, sound.frames / sound.samplerate)
    except OSError as error:
        raise FaceError(f"{path}: cannot read the audio file: {error.strerror}") from None
    if not any(head.startswith(magic, offset) for offset, magic in _CONTAINERS):
        raise FaceError(f"{path}: {'this is not readable audio' if head else 'the audio file is empty'}")
    if not shutil.which("ffmpeg"):
        raise FaceError(f"{path}: this format needs ffmpeg, which is not installed; WAV, FLAC, MP3 and Ogg do not")
    return None


def format_of(path: Path) -> tuple[int, int]:
    """The rate and the channels of what `read_pcm` gives."""
    try:
        with _open(path) as sound:
            return sound.samplerate, 2 if sound.channels == 2 else 1
    except (soundfile.SoundFileError, OSError) as error:
        raise FaceError(f"{path}: the audio is damaged: {error}") from None


def convert(path: Path, wav: Path) -> None:
    """Have ffmpeg turn any recording into a WAV file."""
    try:
        sound = _pydub().AudioSegment.from_file(
            str(path), parameters=["-ac", "1", "-ar", "32000", "-t", str(LONGEST + 6)]
        )
    except Exception as error:  # pydub raises whatever its parsing of ffmpeg's output does
        raise FaceError(f"{path}: ffmpeg cannot read this as audio") from error
    _check_length(path, sound.duration_seconds)
    wav.write_bytes(sound.export(io.BytesIO(), format="wav").read())


def mono(samples: Floats) -> Floats:
    """Mix (samples, channels) down. Channels that cancel each other leave the first."""
    samples = np.nan_to_num(samples, posinf=0, neginf=0).clip(-8, 8)
    mixed: Floats = samples @ np.full(samples.shape[1], 1 / samples.shape[1], np.float32)
    return samples[:, 0] if mixed @ mixed < 0.05 * (samples[:, 0] @ samples[:, 0]) else mixed


def read_span(path: Path, start: float, end: float) -> tuple[Floats, int]:
    """Mono samples and their rate."""
    try:
        with _open(path) as sound:
            sound.go_to(start)
            samples = sound.read(round((end - start) * sound.samplerate), "float32", always_2d=True)
            return mono(samples), sound.samplerate
    except (soundfile.SoundFileError, OSError) as error:
        raise FaceError(f"{path}: the audio is damaged: {error}") from None


def read_pcm(path: Path, start: float, seconds: float) -> Generator[tuple[NDArray[np.int16], int], None, None]:
    """For playing: blocks of (samples, 1 or 2 channels) from `start` on, each with its rate."""
    try:
        with _open(path) as sound:
            sound.go_to(start)
            heard = np.full(sound.channels, 1e-9)
            while len(block := sound.read(round(seconds * sound.samplerate), "float32", always_2d=True)):
                block = np.nan_to_num(block).clip(-1, 1)
                if sound.channels > 2:
                    # Each channel counts by how loud it has been, since a voice is often in the centre alone.
                    heard += np.abs(block).sum(axis=0)
                    block = block @ (heard / heard.sum())[:, None]
                yield np.rint(block * 32767).astype(np.int16), sound.samplerate
    except (soundfile.SoundFileError, OSError) as error:
        raise FaceError(f"{path}: the audio is damaged: {error}") from None


def low_pass(rate: int) -> Floats:
    """Taps that keep what fits below half of RATE: linear resampling would fold the rest down."""
    half = 8 * -(-rate // RATE)
    taps = np.sinc(np.arange(-half, half + 1) * (0.94 * RATE / rate)) * np.hamming(2 * half + 1)
    return np.asarray(taps / taps.sum(), np.float32)


def _resample(samples: Floats, rate: int) -> Floats:
    if rate == RATE:
        return samples
    if rate > RATE:
        taps = low_pass(rate)
        samples = np.convolve(samples, taps)[len(taps) // 2 :][: len(samples)]
    scale = 2.0**27  # 32 bits, with room for floats that pass full scale
    sound = _pydub().AudioSegment(
        (samples * scale).astype("<i4").tobytes(), sample_width=4, frame_rate=rate, channels=1
    )
    resampled = np.frombuffer(sound.set_frame_rate(RATE).raw_data, "<i4")
    return np.resize(resampled / scale, round(len(samples) * RATE / rate)).astype(np.float32)


def read_speech(path: Path) -> Floats:
    """The whole recording, in mono at RATE."""
    blocks = [np.zeros(0, np.float32)]
    try:
        with _open(path) as sound:
            while len(block := sound.read(_BLOCK * sound.samplerate, "float32", always_2d=True)):
                _check_length(path, (len(blocks) - 1) * _BLOCK)
                blocks.append(_resample(mono(block), sound.samplerate))
    except (soundfile.SoundFileError, OSError) as error:
        raise FaceError(f"{path}: the audio is damaged: {error}") from None
    return np.concatenate(blocks)


def silences(samples: Floats) -> list[tuple[float, float]]:
    """The spans, in seconds, of 0.2 s or more that are far quieter than the rest of these samples at RATE."""
    pcm = (samples * (30_000 / max(float(np.abs(samples).max()), 1e-6))).astype("<i2")
    sound = _pydub().AudioSegment(pcm.tobytes(), sample_width=2, frame_rate=RATE, channels=1)
    found = _pydub().silence.detect_silence(sound, 200, max(sound.dBFS - 16, -90), seek_step=20)
    return [(start / 1000, end / 1000) for start, end in found]
