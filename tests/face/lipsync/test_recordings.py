"""Recordings: their analysis, the process that runs it, and the mouth that does not wait for it."""

import itertools
import json
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from panda3d.core import AudioSound
from scipy.signal import resample_poly

from altiverse import World
from altiverse.app.commands.lipsync import Format, lipsync
from altiverse.engine.sound.mixer import Ears, Sound
from altiverse.errors import AltiverseError
from face.lipsync.audio import RATE, read_speech
from face.lipsync.cue_files import read_cues
from face.lipsync.track import SHAPE, START, duration_of, spans, unpack

pytest.importorskip("pocketsphinx")
from face.lipsync.recorded import analyse, split
from face.lipsync.sphinx import Sphinx


@pytest.fixture(scope="module")
def sphinx():
    return Sphinx()


@pytest.fixture
def take(data):
    path = data / "speech" / "arctic" / "slt_a0002.wav"
    text, labels = path.with_suffix(".txt").read_text(), read_cues(path.with_suffix(".phones.tsv"))
    return SimpleNamespace(path=path, text=text, labels=labels, samples=read_speech(path))


def agreement(track, labels):
    times = np.arange(0.005, duration_of(labels), 0.01)
    got, wanted = (each[np.searchsorted(each[:, START], times) - 1, SHAPE] for each in (track, labels))
    return (got == wanted)[wanted > 0].mean()


def heard(sphinx, samples, text):
    warnings = []
    return np.concatenate(list(analyse(samples, text, warnings.append, sphinx))), warnings


def finish_analyses(faces):
    while faces.voice._analyses:
        time.sleep(0.02)
        faces.step(0)


def test_a_transcript_is_aligned_though_a_word_is_unknown(sphinx, take):
    for text, least in ((take.text, 0.84), (take.text.replace("particular", "Partickyuler™"), 0.75)):
        track, warnings = heard(sphinx, take.samples, text)
        assert agreement(track, take.labels) > least and not warnings


@pytest.mark.parametrize("text", ["", "Lord, but I am glad to see you again, Phil.", "no"])
def test_a_wrong_transcript_is_noticed_and_costs_no_more_than_none(sphinx, take, text):
    track, warnings = heard(sphinx, take.samples, text)
    assert agreement(track, take.labels) > 0.7
    assert len(warnings) == bool(text)


@pytest.mark.parametrize(
    ("rate", "channels", "name", "subtype"),
    [
        (8000, (1,), "a.wav", "PCM_16"),
        (44_100, (1, 0.5), "a.wav", "FLOAT"),
        (48_000, (0.02, -0.02), "a.flac", "PCM_24"),
        (22_050, (1,), "a.ogg", "VORBIS"),
        (24_000, (1,), "a.mp3", "MPEG_LAYER_III"),
        (16_000, (1,), "a.wav", "PCM_U8"),
    ],
)
def test_rates_depths_and_channels(sphinx, take, tmp_path, rate, channels, name, subtype):
    soundfile.write(tmp_path / name, np.outer(resample_poly(take.samples, rate, RATE), channels), rate, subtype)
    track, warnings = heard(sphinx, read_speech(tmp_path / name), take.text)
    assert agreement(track, take.labels) > 0.72 and not warnings


def test_a_synthetic_voice_is_aligned_to_a_transcript_with_digits_and_capitals(sphinx, program, tmp_path):
    text = "Maybe BOB bought 25 pumpkins."
    subprocess.run([program("espeak-ng"), "-w", tmp_path / "robot.wav", text.lower()], check=True)
    track, warnings = heard(sphinx, read_speech(tmp_path / "robot.wav"), text)
    lips = [name for _, _, name in spans(track) if name in ("PP", "FF")]
    assert [name for name, _ in itertools.groupby(lips)] == ["PP", "FF", "PP"] and not warnings


def test_a_games_unguarded_script_is_not_run_again_by_the_analysis(take, tmp_path):
    (tmp_path / "game.py").write_text(
        "import pathlib, sys\n"
        "from face.lipsync import analysis\n"
        "with open('starts', 'a') as file: file.write('x')\n"
        "analysis.cache_folder = pathlib.Path.cwd\n"
        "job = analysis.Analysis(pathlib.Path(sys.argv[1]), sys.argv[2], convert=False)\n"
        "assert job.finished.wait(120) and not job.failure, job.failure\n"
    )
    subprocess.run([sys.executable, "game.py", take.path, take.text], cwd=tmp_path, check=True)
    assert (tmp_path / "starts").read_text() == "x"


@pytest.mark.parametrize("length", [0, 50, 2 * RATE])
def test_silence_is_silent(sphinx, length):
    track, _ = heard(sphinx, np.zeros(length, np.float32), "hello")
    assert not track[:, SHAPE].any() and duration_of(track) == length / RATE


def test_a_long_recording_is_split_at_pauses_and_follows_its_transcript(sphinx, data):
    paths = sorted((data / "speech" / "arctic").glob("slt*.wav"))[:12]
    parts = [read_speech(path) for path in paths]
    offsets = np.cumsum([0, *map(len, parts)]) / RATE
    labels = np.concatenate(
        [
            read_cues(p.with_suffix(".phones.tsv"))[:-1] + np.array([at, 0, 0, 0])
            for p, at in zip(paths, offsets, strict=False)
        ]
    )
    samples = np.concatenate(parts)
    assert len(split(samples)) > 2
    track, warnings = heard(sphinx, samples, " ".join(path.with_suffix(".txt").read_text() for path in paths))
    assert agreement(track, labels) > 0.82 and not warnings


def test_the_jaw_moves_before_the_analysis_comes_and_the_lips_meet_after(heads, take, monkeypatch, tmp_path):
    faces = heads()
    speech = faces.voice.say(0, take.text, take.path)
    assert faces.record(0.6, faces.gap).max() > 0.2
    finish_analyses(faces)
    closures = [(start + end) / 2 for start, end, name in spans(take.labels) if name == "PP" and start > 0.8]
    assert len(closures) >= 3
    for middle in closures:
        faces.step(middle - 0.03 - faces.time)
        assert faces.record(0.06, lambda: faces.muscle("mouthClose"), rate=100).max() == pytest.approx(0.06)
    faces.step(5)
    assert speech.status == "finished"
    assert faces.events[-1].time == pytest.approx(len(take.samples) / RATE, abs=0.001)

    monkeypatch.setattr(subprocess, "Popen", None)  # the same sound under another name comes from the cache
    (tmp_path / "copy.wav").write_bytes(take.path.read_bytes())
    faces.voice.say(0, take.text, tmp_path / "copy.wav")
    assert len(set(unpack(faces.events[-1].visemes)[:, SHAPE])) > 5


def test_a_crash_costs_one_warning_and_leaves_a_jaw_that_follows_loudness(heads, take, tmp_path, monkeypatch, caplog):
    (tmp_path / "pocketsphinx.py").write_text("import os\nos._exit(139)\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    widest = []
    for gain in (1, 0.1):
        soundfile.write(path := tmp_path / f"{gain}.wav", np.concatenate([take.samples * gain, np.zeros(RATE)]), RATE)
        faces = heads()
        speech = faces.voice.say(0, take.text, path)
        finish_analyses(faces)
        jaw = faces.record(len(take.samples) / RATE + 0.9, faces.gap)
        assert not speech.done and not jaw[-30:].any() and jaw[120:180].std() > 0.03
        widest.append(jaw.max())
    assert ["loudness" in record.message for record in caplog.records] == [True, True]
    assert widest[0] == pytest.approx(widest[1], rel=0.1)


def test_bad_audio_is_refused_at_once_and_empty_audio_is_over(heads, tmp_path):
    faces = heads()
    (tmp_path / "notes.wav").write_text("this is no sound")
    soundfile.write(tmp_path / "long.flac", np.zeros(1801 * 1000), 1000)
    for name, message in (
        ("none.wav", "no such"),
        ("notes.wav", "not readable"),
        ("", "not a file"),
        ("long.flac", "30"),
    ):
        with pytest.raises(AltiverseError, match=message):
            faces.voice.say(0, "", tmp_path / name)
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), RATE)
    assert faces.voice.say(0, "hello", tmp_path / "empty.wav").status == "finished"


def test_ffmpeg_decodes_other_formats(heads, take, tmp_path, program):
    subprocess.run([program("ffmpeg"), "-loglevel", "error", "-i", take.path, tmp_path / "a.m4a"], check=True)
    (tmp_path / "cut.m4a").write_bytes((tmp_path / "a.m4a").read_bytes()[:200])
    faces = heads(2)
    whole, cut = (faces.voice.say(row, take.text, tmp_path / name) for row, name in enumerate(["a.m4a", "cut.m4a"]))
    finish_analyses(faces)
    assert faces.record(2, faces.gap).max() > 0.3 and not whole.done
    assert cut.failed and "ffmpeg" in cut.reason


def test_the_mouth_follows_the_sounds_clock(take):
    class Card:
        """Stands in for a sound card that runs at half speed."""

        def __getattr__(self, name):
            return lambda *_: calls.append(name) or self

        def status(self):
            return AudioSound.PLAYING

        def get_time(self):
            return world.time / 2

    world, calls, jaw = World(), [], []
    ada, sound = world.spawn("Ada", autonomous=False), Sound(world, Card())
    speech = ada.say("", take.path, cues=[(0, 1, "PP"), (1, 1.5, "aa")])
    for _ in range(7 * 30):
        world.step(1 / 30)
        sound.update(Ears())
        jaw.append(ada.muscles["jawOpen"] - ada.muscles["mouthClose"])
    assert np.flatnonzero(np.array(jaw) > 0.1)[[0, -1]] / 30 == pytest.approx([2, 3], abs=0.2)
    assert not speech.done and calls.count("play") == 1
    speech.stop()
    sound.update(Ears())
    assert calls[-2:] == ["stop", "update"]


def test_the_command_writes_tsv_and_json(take, capsys, tmp_path):
    lipsync(take.path, text_file=take.path.with_suffix(".txt"))
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert agreement(read_cues(rows), take.labels) > 0.84
    assert all(row[1] == following[0] for row, following in itertools.pairwise(rows))
    lipsync(take.path, text=take.text, format=Format.json, output=tmp_path / "cues.json")
    assert [cue["viseme"] for cue in json.loads((tmp_path / "cues.json").read_text())["cues"]] == [r[2] for r in rows]
    with pytest.raises(AltiverseError, match="transcript"):
        lipsync(take.path, text_file=tmp_path / "none.txt")
