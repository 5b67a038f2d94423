"""Inputs and recordings are never written over, and caches stay within their sizes."""

import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile

from altiverse import Replay, World, archives
from face.lipsync import analysis
from tests.commands import altiverse


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spellings(name):
    path = Path(name)
    Path("folder").mkdir()
    Path(f"soft{path.suffix}").symlink_to(path)
    Path(f"hard{path.suffix}").hardlink_to(path)
    return [name, path.absolute(), f"folder/../{name}", f"soft{path.suffix}", f"hard{path.suffix}"]


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("v.wav", "lipsync v.wav -o"),
        ("v.txt", "lipsync v.wav --text-file v.txt -o"),
        ("k.glb", "export wave --model k.glb -o"),
        ("k.glb", "export k.glb -o"),
        ("k.glb", "export wave --clips other.glb --clips k.glb -o"),
        ("r.gif", "replay r.gif -o"),
        ("s.png", "perform s.png -o"),
        ("k.png", "preview wave --model k.png -o"),
        ("m.png", "simulate m.png --plot"),
        ("k.glb", "play --model k.glb --record"),
    ],
)
def test_a_named_input_is_refused_as_the_output(name, command):
    Path(name).write_bytes(b"precious")
    for spelling in spellings(name):
        result = altiverse(*command.split(), spelling)
        assert result.status == 1 and f"overwrite the input {name}" in result.err
    assert Path(name).read_bytes() == b"precious"


def test_a_file_that_an_input_refers_to_is_an_input():
    clip = Path("pack/gestures/hello.glb")
    clip.parent.mkdir(parents=True)
    for _ in "12":  # what is only an earlier output is replaced
        assert altiverse("export", "wave", "--content", "pack", "--seconds", 0.2, "-o", clip).status == 0
    before = clip.read_bytes()
    clip.with_name("greet.yaml").write_text("clip: hello.glb")
    result = altiverse("export", "greet", "--content", "pack", "-o", clip)
    assert "overwrite the input" in result.err and clip.read_bytes() == before

    size = struct.unpack_from("<I", before, 12)[0]
    document = json.loads(before[20 : 20 + size])
    document["buffers"][0]["uri"] = "wave.png"
    Path("model.gltf").write_text(json.dumps(document))
    Path("wave.png").write_bytes(buffer := before[28 + size :])
    result = altiverse("preview", "wave", "--model", "model.gltf", "--seconds", 0.1)  # whose picture has that name
    assert "overwrite the input" in result.err and Path("wave.png").read_bytes() == buffer


def test_every_earlier_recording_is_kept(caplog):
    Path("link.rec").symlink_to("party.rec")
    for seconds, name in enumerate(["party.rec", "party.rec", "link.rec"], 1):
        with World() as world:
            world.record(name)
            world.spawn("Ada")
            world.step(seconds)
    for seconds, name in enumerate(["party-1.rec", "party-2.rec", "party.rec"], 1):
        with Replay(name) as replay:
            assert replay.duration == pytest.approx(seconds, abs=0.1)
    assert "party-2.rec" in caplog.text and Path("link.rec").is_symlink()


def test_archives_that_have_gone_longest_unused_make_room(monkeypatch):
    monkeypatch.setattr(archives, "FOLDER_LIMIT", 30_000)
    for name in ("tmp_killed", "tmp_in_use"):
        Path("cache", name).mkdir(parents=True)
    os.utime("cache/tmp_killed", (0, 0))
    for number in range(10):
        archives.write_arrays(path := Path(f"cache/{number}.npz"), {"a": np.random.default_rng(number).random(1000)})
        os.utime(path, (number, number))
        archives.read_arrays(Path("cache/0.npz"))
    assert {path.name for path in Path("cache").iterdir()} == {"0.npz", "8.npz", "9.npz", "tmp_in_use"}


def test_the_lip_sync_cache_is_bounded(monkeypatch, tmp_path):
    monkeypatch.setattr(analysis, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(analysis, "_CACHE_LIMIT", 10_000)
    Path("lipsync").mkdir()
    Path("lipsync/old.wav").write_bytes(bytes(10_000))
    soundfile.write("v.wav", np.zeros(4000), 16000)
    assert altiverse("lipsync", "v.wav").status == 0
    assert [path.suffix for path in Path("lipsync").iterdir()] == [".json"]
