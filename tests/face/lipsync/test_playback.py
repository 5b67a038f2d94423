"""How a recording is read for playing. tests/engine/test_sound.py listens to the result."""

import numpy as np
import pytest
import soundfile

from face.lipsync.audio import probe, read_pcm, read_span
from tests.engine.listening_game import RATE, streamed, sweep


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
