"""Live lips as they are drawn, on voices that the networks were not fitted to."""

import numpy as np
import pytest

from face.lipsync import live
from face.lipsync.audio import RATE, read_speech
from face.lipsync.cue_files import read_cues
from face.lipsync.prosody import decibels, track_of_loudness
from face.lipsync.track import LOUDNESS, SHAPE, START, spans
from face.lipsync.visemes import AA, VISEME

CHUNK = RATE // 50
RNG = np.random.default_rng(0)
TIMES = np.arange(3 * RATE) / RATE
ROOMS = {
    "hiss": RNG.normal(0, 0.01, len(TIMES)),
    "hum": sum(0.02 / k**2 * np.sin(2 * np.pi * 60 * k * TIMES) for k in range(1, 8)),
}


@pytest.fixture(params=["installed", "missing"])
def pocketsphinx(request, monkeypatch):
    if request.param == "missing":
        monkeypatch.setattr(live, "acoustics", lambda: None)
    return live.acoustics() is not None


@pytest.fixture
def sentence(data):
    return read_speech(data / "speech" / "arctic" / "slt_a0002.wav")


def perform(faces, samples):
    """Every 20 ms: the time in the sound, the jaw's gap, and whether the lips are shut."""
    stream, steps = faces.voice.stream(0, RATE), []
    for start in range(0, len(samples), CHUNK):
        stream.feed(samples[start : start + CHUNK])
        faces.step(0.02)
        steps.append((faces.time - live.DELAY, faces.gap(), faces.muscle("mouthLowerDownLeft")))
    times, gaps, lips = np.transpose(steps)
    return times, gaps, (gaps < 0.02) & (lips < 0.03)


def test_lips_shut_on_spontaneous_p_b_and_m_and_not_in_its_vowels(heads, data, pocketsphinx):
    path = data / "speech" / "polyglot" / "acoustic_corpus.wav"
    times, _, shut = perform(heads(), read_speech(path))
    sounds = spans(read_cues(path.with_suffix(".phones.tsv")))
    closures = [shut[(start <= times) & (times <= end)].any() for start, end, name in sounds if name == "PP"]
    vowels = [shut[np.abs(times - (start + end) / 2).argmin()] for start, end, name in sounds if VISEME[name] >= AA]
    assert sum(closures) >= (10 if pocketsphinx else 7) and np.mean(vowels) < 0.07


def test_a_quiet_voice_opens_the_jaw_as_far_as_a_loud_one(heads, sentence, pocketsphinx):
    loud, quiet = (perform(heads(), np.int16(np.rint(sentence * scale)))[1] for scale in (32768, 327))
    assert loud.max() > 0.3 and quiet.mean() == pytest.approx(loud.mean(), rel=0.15)


@pytest.mark.parametrize("room", ROOMS)
def test_the_room_does_not_hold_the_jaw_open(heads, sentence, pocketsphinx, room):
    samples = np.resize(ROOMS[room], 6 * RATE)
    samples[RATE : RATE + len(sentence)] += sentence
    faces = heads()
    times, gaps, _ = perform(faces, samples)
    assert gaps.max() > 0.3 and gaps[(times < 1) | (times > 1.2 + len(sentence) / RATE)].max() < 0.03
    assert not faces.head.speaking[0]


def test_a_held_note_keeps_the_mouth_open(heads, pocketsphinx):
    note = sum(0.1 / k * np.sin(2 * np.pi * 220 * k * TIMES) for k in range(1, 12))
    times, gaps, _ = perform(heads(), np.concatenate([np.zeros(RATE // 5), note]))
    assert gaps[times > 0.5].min() > 0.1


def test_every_loud_burst_opens_the_mouth_though_it_is_like_no_voice():
    buzz = sum(0.2 / k * np.sin(2 * np.pi * 130 * k * np.arange(RATE * 0.3) / RATE) for k in range(1, 20))
    frames = live.LiveRecogniser(RATE).hear(np.tile(np.pad(buzz, len(buzz)), 4).astype(np.float32))
    for burst in range(4):
        assert all(loudness > 0 for _, loudness in frames[90 * burst + 32 : 90 * burst + 58])


def test_chunks_of_any_size_are_heard_alike(sentence):
    whole, listener = live.LiveRecogniser(RATE).hear(sentence), live.LiveRecogniser(RATE)
    pieces = np.split(sentence, np.sort(RNG.integers(len(sentence), size=200)))
    assert np.allclose([frame for piece in pieces for frame in listener.hear(piece)], whole, atol=1e-3)


@pytest.mark.parametrize("room", ROOMS)
def test_a_recordings_jaw_follows_the_voice_and_not_its_level_or_the_room(sentence, room):
    samples = np.resize(ROOMS[room], 6 * RATE)
    assert not track_of_loudness(decibels(samples, RATE))[:, SHAPE].any()
    samples[RATE : RATE + len(sentence)] += sentence
    loud, quiet = (track_of_loudness(decibels(samples * gain, RATE)) for gain in (1, 0.01))
    assert loud[:, LOUDNESS].max() > 0.9 and quiet[:, LOUDNESS].mean() == pytest.approx(loud[:, LOUDNESS].mean(), 0.1)
    assert not loud[(loud[:, START] < 1) | (loud[:, START] > 1 + len(sentence) / RATE), SHAPE].any()
