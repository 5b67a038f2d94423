"""What reaches the speakers: through Ursina, Panda3D and OpenAL, whose output goes to a file."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import correlate

from tests.engine import listening_game
from tests.engine.listening_game import FORMATS, PITCHES, PULSE, RATE, sweep


class Speakers:
    def __init__(self, folder):
        self.folder, self.scenes = folder, json.loads((folder / "scenes.json").read_text())
        data = (folder / "speakers.wav").read_bytes()
        data = data[data.index(b"data") + 8 :]
        self.samples = np.frombuffer(data[: len(data) // 4 * 4], "<i2").reshape(-1, 2) / 32768

    def frames(self, *scenes):
        return np.concatenate([self.scenes[scene]["frames"] for scene in scenes])

    def during(self, scene, after=0.25):
        """Without its start, while a change may yet be on its way to the card."""
        times = self.frames(scene)[:, 0]
        return self.samples[round((times[0] + after) * RATE) : round(times[-1] * RATE)]

    def strength(self, scene, pitch):
        """Of one tone, in the left ear and the right."""
        return strength(self.during(scene), pitch)

    def edges(self, *scenes):
        """When pulses of sound began and ended, and when the mouth opened and shut."""
        times, jaw = self.frames(*scenes).T
        power = (self.samples[round(times[0] * RATE) : round(times[-1] * RATE)] ** 2).sum(1)
        level = np.sqrt(power[: len(power) // 480 * 480].reshape(-1, 480).mean(1))
        sound = times[0] + 0.01 * np.flatnonzero(np.diff(level > level.max() / 3))
        above = jaw - jaw.max() / 2
        at = np.flatnonzero(np.diff(above > 0))
        mouth = times[at] + (times[at + 1] - times[at]) * above[at] / (above[at] - above[at + 1])
        return steady(sound), steady(mouth)


def steady(edges):
    """Without the flickers of a machine that stalls."""
    kept = []
    for edge in edges:
        kept = kept[:-1] if kept and edge - kept[-1] < 0.08 else [*kept, edge]
    return np.array(kept)


def strength(samples, pitch):
    """The median over short windows, so that a gap on a busy machine changes nothing."""
    windows = samples[: len(samples) // 1920 * 1920].reshape(-1, 1920, samples.shape[1])
    wave = np.exp(2j * np.pi * pitch * np.arange(1920) / RATE) * np.hanning(1920)
    return np.median(np.abs(np.einsum("wsc,s->wc", windows, wave)), 0) / 480


@pytest.fixture(scope="module")
def speakers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    settings = f"[general]\nfrequency={RATE}\nchannels=stereo\nsample-type=int16\n[wave]\nfile={folder}/speakers.wav\n"
    (folder / "alsoft.ini").write_text(settings)
    env = os.environ | {"OMP_NUM_THREADS": "1", "ALSOFT_DRIVERS": "wave", "ALSOFT_CONF": str(folder / "alsoft.ini")}
    command = [sys.executable, listening_game.__file__]
    result = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, check=False)
    if not (folder / "speakers.wav").exists():
        pytest.skip("this Panda3D has no OpenAL that writes to a file")
    assert result.returncode == 0, result.stderr
    return Speakers(folder)


def test_every_format_that_is_accepted_is_heard(speakers):
    def gain(samples):
        return correlate(speakers.during("formats", -0.1)[:, 0], samples).max() / (samples @ samples)

    gains = {name: gain(sweep(300 + 400 * index)) for index, name in enumerate(FORMATS)}
    assert gains["plain.wav"] > 0.4 > 10 * gain(sweep(5000))
    assert gains == pytest.approx(dict.fromkeys(FORMATS, gains["plain.wav"]), rel=0.25)


def test_a_voice_comes_from_its_speakers_side_and_fades_with_distance(speakers):
    left, right, near, far, beyond, played, silent = (speakers.strength("places", each) for each in PITCHES.values())
    assert left[0] > 3 * left[1] and right[1] > 3 * right[0] and near[0] == pytest.approx(near[1], rel=0.1)
    assert near[0] > 0.04 and far == pytest.approx(near / 4, rel=0.15) and played == pytest.approx(near, rel=0.15)
    assert max(*beyond, *silent) < near[0] / 100
    assert speakers.scenes["places"]["heard"] == ["far", "left", "near", "played", "right"]
    turned = speakers.strength("turned", PITCHES["left"])
    assert turned[1] > 3 * turned[0]


def test_distance_may_count_from_an_avatar(speakers):
    near, beyond = (speakers.strength("listening from afar", PITCHES[name])[0] for name in ("near", "beyond"))
    assert beyond > 0.04 > 100 * near


def test_the_games_volume_and_the_stages_both_count(speakers):
    for name in ("near", "played"):
        full, softer = (speakers.strength(scene, PITCHES[name]) for scene in ("places", "softer"))
        assert softer == pytest.approx(full / 4, rel=0.15)
    assert np.abs(speakers.during("turned off")[: -RATE // 10]).max() < 1e-3  # the next scene may show at its end


def test_a_tap_is_given_what_is_played(speakers):
    tapped = np.load(speakers.folder / "tapped.npy")[:, None]
    found = [strength(tapped, PITCHES[name])[0] for name in ("near", "played", "far", "beyond", "silent")]
    assert found == pytest.approx([0.1, 0.1, 0.025, 0, 0], abs=0.006)


@pytest.mark.parametrize("kind", ["recording", "stream"])
def test_sound_and_lips_pause_and_slow_down_together(speakers, kind):
    assert np.abs(speakers.during(f"{kind} paused")).max() < 1e-3
    slowed = speakers.during(f"{kind} slowed")[:, 0]
    assert np.abs(np.fft.rfft(slowed)).argmax() * RATE / len(slowed) == pytest.approx(400, rel=0.03)
    sound, mouth = speakers.edges(*(f"{kind} {part}" for part in ("at first", "paused", "slowed", "at last")))
    assert len(sound) == len(mouth) == 6, (sound, mouth)
    assert sound[3] - sound[2] == pytest.approx(2 * PULSE, abs=0.1)
    # A mouth opens a little before its sound and shuts after it, so compare their middles.
    assert np.abs((sound - mouth).reshape(3, 2).mean(1)).max() < 0.06


@pytest.mark.parametrize("scene", ["remote recording", "replayed recording"])
def test_anothers_recording_is_heard_from_their_side_with_their_lips(speakers, scene):
    left, right = speakers.during(scene).std(0)
    assert right > 3 * left and right > 0.05
    sound, mouth = speakers.edges(scene)
    assert len(sound) == len(mouth) == 4, (sound, mouth)
    assert np.abs((sound - mouth).reshape(2, 2).mean(1)).max() < 0.06


def test_anothers_stream_and_microphone_are_heard_unless_they_are_muted_or_blocked(speakers):
    assert speakers.strength("remote stream", 1200)[1] > 0.05 and speakers.strength("microphone", 700)[1] > 0.05
    assert speakers.scenes["microphone"]["heard"] == ["Bob"]
    for scene in ("muted", "blocked"):
        assert np.abs(speakers.during(scene)).max() < 1e-3 and not speakers.scenes[scene]["heard"]


def test_a_replay_has_the_recorders_own_voice_and_those_that_it_heard(speakers):
    assert (
        speakers.strength("replayed streams", 500)[0] > 0.03 and speakers.strength("replayed streams", 1200)[1] > 0.05
    )
