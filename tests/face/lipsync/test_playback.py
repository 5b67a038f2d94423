"""What a recording sounds like: through Panda3D and OpenAL, whose output goes to a file."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from scipy.signal import chirp, correlate

from face.lipsync.audio import probe, read_pcm, read_span

RATE = 48_000
GAME = """
import sys, time
from pathlib import Path
from types import SimpleNamespace
from panda3d.core import load_prc_file_data
load_prc_file_data("", "audio-library-name p3openal_audio")
from altiverse.engine.sound import Sound
from altiverse.mind.speech.voice import Utterance

clocks, recordings = [], {}
voice = SimpleNamespace(recordings=recordings, follow_clock=lambda row, clock: clocks.append(clock - world.time))
world = SimpleNamespace(time=float(sys.argv[1]), voice=voice)
world.body = SimpleNamespace(head=SimpleNamespace(speech=voice))
for row, path in enumerate(sys.argv[3:]):
    recordings[row] = utterance = Utterance("", print)
    utterance.sound, utterance.began = Path(path), 0.0
sound = Sound(world)
sound.update()
origin = time.monotonic() - world.time - 0.3  # the world runs ahead of the sound
while world.time < float(sys.argv[2]):
    time.sleep(0.02)
    world.time = time.monotonic() - origin
    sound.update()
sound.close()
sound._manager.shutdown()
print(max(map(abs, clocks), default=0))
"""


def sweep(lowest, seconds=1.0):
    times = np.arange(round(seconds * RATE)) / RATE
    return 0.08 * chirp(times, lowest, seconds, lowest + 300)


def streamed(samples):
    """With both of its sizes 0."""
    soundfile.write(file := io.BytesIO(), samples, RATE, format="WAV")
    data = file.getvalue()
    return data[:4] + bytes(4) + data[8:40] + bytes(4) + data[44:]


def listen(folder, start, end, *paths):
    """What came out of the left speaker, and how far the sound's clock strayed."""
    output = folder / "speakers.wav"
    settings = f"[general]\nfrequency={RATE}\nchannels=stereo\nsample-type=int16\n[wave]\nfile={output}\n"
    (folder / "alsoft.ini").write_text(settings)
    env = os.environ | {"ALSOFT_DRIVERS": "wave", "ALSOFT_CONF": str(folder / "alsoft.ini")}
    command = [sys.executable, "-c", GAME, str(start), str(end), *paths]
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0, result.stderr
    if not output.exists():
        pytest.skip("this Panda3D has no OpenAL that writes to a file")
    return np.concatenate([block[:, 0] for block, _ in read_pcm(output, 0, 10)]) / 32767, float(result.stdout)


def gain(heard, samples):
    """How much of the samples is in what was heard."""
    return correlate(heard, samples).max() / (samples @ samples)


def test_every_format_that_is_accepted_is_heard(tmp_path):
    formats = {
        "plain.wav": {},
        "opus.ogg": {"subtype": "OPUS"},
        "adpcm.wav": {"subtype": "IMA_ADPCM"},
        "gsm.wav": {"subtype": "GSM610"},
        "rf64.wav": {"format": "RF64"},
        "mp3.wav": {"format": "MP3"},
        "six.wav": {},
        "streamed.wav": {},
    }
    sweeps = {name: sweep(300 + 400 * index) for index, name in enumerate(formats)}
    for name, options in formats.items():
        samples = np.outer(sweeps[name], [0, 0, 1, 0, 0, 0]) if name == "six.wav" else sweeps[name]
        soundfile.write(tmp_path / name, samples, RATE, **options)
    (tmp_path / "streamed.wav").write_bytes(streamed(sweeps["streamed.wav"]))
    heard, _ = listen(tmp_path, 0, 1.9, *(tmp_path / name for name in formats))
    gains = {name: gain(heard, samples) for name, samples in sweeps.items()}
    assert gains["plain.wav"] > 0.4 > 10 * gain(heard, sweep(5000))
    assert gains == pytest.approx(dict.fromkeys(formats, gains["plain.wav"]), rel=0.25)


def test_a_recording_is_entered_part_way_and_plays_on_to_its_end(tmp_path):
    parts = [sweep(300 + 400 * second) for second in range(6)]
    soundfile.write(tmp_path / "a.flac", np.outer(np.concatenate(parts), [1, 0]), RATE)
    heard, strayed = listen(tmp_path, 2, 6.9, tmp_path / "a.flac")
    assert [round(gain(heard, part)) for part in parts] == [0, 0, 1, 1, 1, 1]
    assert 0.1 < strayed < 1.5  # counted from the start of the recording, and not from where it was entered


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_blocks_join_without_a_click(name, tmp_path):
    soundfile.write(path := tmp_path / name, sweep(300, 2), RATE)
    blocks = np.concatenate([block[:, 0] for block, _ in read_pcm(path, 0, 0.1)])
    assert np.abs(blocks / 32767 - soundfile.read(path)[0]).max() < 1e-4


def test_a_streamed_wav_has_the_length_of_what_follows_its_header(tmp_path):
    (path := tmp_path / "a.wav").write_bytes(data := streamed(samples := sweep(300)))
    assert probe(path) == 1
    assert np.abs(read_span(path, 0.5, 1)[0] - samples[RATE // 2 :]).max() < 1e-4
    assert path.read_bytes() == data
    path.write_bytes(data[:44] + b"LIST\4\0\0\0INFO")
    assert probe(path) == 0
