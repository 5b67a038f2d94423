"""What an open microphone passes on, of real speech, noise and echo."""

import threading

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from altiverse.microphone.cleaning import VoiceCleaner
from altiverse.microphone.speakers import FRAME, RATE, SpeakerMix


@pytest.fixture(scope="module")
def speech(data):
    """Two seconds of quiet, and then a sentence whose first sound is labelled 0.19 s into it."""
    samples, rate = soundfile.read(data / "speech" / "arctic" / "slt_a0002.wav")
    return np.concatenate([np.zeros(2 * RATE), resample_poly(samples, RATE, rate), np.zeros(RATE)])


def hiss(count, size):
    return np.random.default_rng(0).normal(0, size, count)


def sent(near, far=None, detect_voice=True):
    """The sound that is passed on, in its place, with NaN for the rest."""
    cleaner, out = VoiceCleaner(), np.full(len(near), np.nan)
    far = np.zeros(len(near)) if far is None else far
    for end in range(FRAME, len(near), FRAME):
        if frames := cleaner.hear(*(each[end - FRAME : end].astype(np.float32) for each in (near, far)), detect_voice):
            out[end - FRAME * len(frames) : end] = np.concatenate(frames)
    return out


def share(out, start, end):
    return np.isfinite(out[round(start * RATE) : round(end * RATE)]).mean()


@pytest.mark.parametrize("gain", [1, 0.1])
def test_a_sentence_is_sent_from_its_first_sound_and_the_hiss_around_it_is_not(speech, gain):
    out, seconds = sent(gain * (speech + hiss(len(speech), 0.003))), len(speech) / RATE
    assert share(out, 2.19, seconds - 1.3) == 1
    assert share(out, 0, 1.9) == share(out, seconds - 0.3, seconds) == 0


def test_typing_is_not_sent():
    ring = np.exp(-np.arange(RATE // 5) / (0.004 * RATE))
    assert share(sent(hiss(3 * RATE, 0.1) * np.tile(ring, 15) + hiss(3 * RATE, 0.001)[::-1]), 0, 3) == 0


def test_the_speakers_are_not_sent_back(speech):
    far = np.tile(speech[2 * RATE : -RATE], 2)
    echo = 0.5 * np.roll(far, 4000) + 0.2 * np.roll(far, 5100) + hiss(len(far), 0.0003)
    late = slice(len(far) // 2, -FRAME)
    assert np.isfinite(sent(echo)[late]).mean() > 0.8, "it would be, if the canceller were not told what is played"
    assert not np.isfinite(sent(echo, far)[late]).any()
    assert sent(echo, far, detect_voice=False)[late].std() < echo[late].std() / 30


def test_an_echo_whose_delay_has_just_changed_is_not_sent(speech):
    sentence = speech[int(1.5 * RATE) : -RATE]
    echo = np.concatenate([0.5 * np.roll(sentence, delay) for delay in (4000, 7000)])
    assert not np.isfinite(sent(echo + hiss(len(echo), 0.0003), np.tile(sentence, 2))[len(sentence) :]).any()


def test_what_the_speakers_play_is_found_by_its_time_even_if_a_slow_frame_tells_it_late():
    mix, ramp = SpeakerMix(), np.linspace(0, 1, 2 * FRAME, dtype=np.float32)
    mix.add(ramp[:FRAME], 100.0)
    threading.Timer(0.01, mix.add, (ramp[FRAME:], 100.012)).start()
    assert np.array_equal(mix.frame(100 * RATE + 100), ramp[100 : 100 + FRAME])
    mix.add(ramp, 104.5)
    assert not mix.frame(104 * RATE).any()
    assert np.array_equal(mix.frame(round(104.5 * RATE)), ramp[:FRAME])
    assert mix.frame(105 * RATE) is None, "the game hangs, and the card plays on"
    mix.mark_step(), mix.mark_step()
    assert not mix.frame(105 * RATE).any()
