"""Clips by name, and the cache that saves baking them."""

import shutil

import numpy as np
import pytest

from altiverse.errors import AltiverseError
from altiverse.library.bake import cache, keyframes
from altiverse.library.library import Library
from skeleton.core.humanoid import mirrored
from skeleton.core.rig import standard_rig

RIG = standard_rig()


@pytest.fixture
def pack(tmp_path):
    for name, text in {
        "poses/tip.yaml": "head: {tilt: 10}",
        "expressions/glum.yaml": "muscles: {mouthFrown: 0.5}",
        "gestures/tipping.yaml": "{keys: [{time: 0.5, pose: tip}], sustain: [0.5, 0.81], markers: {top: 0.5}}",
        "gestures/moping.yaml": "keys: [{time: 0.5, face: {glum: 1}}]",
    }.items():
        (tmp_path / "pack" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "pack" / name).write_text(text)
    return tmp_path / "pack"


@pytest.fixture
def bakes(monkeypatch, tmp_path):
    """The gestures that get baked, with the cache in a folder of its own."""
    baked, real = [], keyframes.bake_gesture
    monkeypatch.setenv("ALTIVERSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(keyframes, "bake_gesture", lambda gesture, *rest: baked.append(gesture) or real(gesture, *rest))
    return baked


def small(pack):
    """A library cut down to a few gestures, so that baking it all is quick."""
    library = Library(pack)
    library.gestures = {name: library.gestures[name] for name in ("tipping", "moping", "wave", "kick_left")}
    return library


def test_timing_falls_on_frames(pack):
    timing = Library(pack).baker.timing("tipping")
    assert (timing.duration, *timing.sustain) == pytest.approx((1.1, 0.5, 0.8))
    assert (timing.markers, timing.layer) == ({"top": 0.5}, "full_body")


def test_clips_tell_the_body_what_they_need_of_it():
    baker = Library().baker
    clips = {name: baker.gesture(name, RIG) for name in ("wave", "facepalm", "kick_left", "punch_left")}
    assert [name for name, clip in clips.items() if clip.touches_head] == ["facepalm"]
    assert [name for name, clip in clips.items() if clip.lifts_feet] == ["kick_left"]
    assert [clip.aim for clip in clips.values()] == [-1, -1, -1, 0]


def test_a_second_start_reads_what_the_first_baked(pack, bakes):
    first, second = small(pack).baker, small(pack).baker
    first.prepare(RIG)
    second.prepare(RIG)
    assert len(bakes) == 4
    for name in ("wave", "kick_left"):
        baked, read = first.gesture(name, RIG), second.gesture(name, RIG)
        for field in ("frames", "muscles", "mask", "added", "lifts_feet", "touches_head"):
            assert np.array_equal(getattr(baked, field), getattr(read, field))


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:5000], lambda data: data[:3000] + data[3000:6000][::-1] + data[6000:]],
)
def test_a_damaged_cache_is_baked_again_to_the_same_frames(pack, bakes, damage):
    first, second = small(pack).baker, small(pack).baker
    first.prepare(RIG)
    path = cache.path_for(RIG)
    path.write_bytes(damage(path.read_bytes()))
    second.prepare(RIG)
    assert len(bakes) == 8
    assert np.array_equal(first.gesture("wave", RIG).frames, second.gesture("wave", RIG).frames)
    assert cache.load(RIG) and list(path.parent.iterdir()) == [path]


def test_nowhere_to_write_is_no_error(pack, bakes, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    small(pack).baker.prepare(RIG)
    assert len(bakes) == 4


@pytest.mark.parametrize(
    ("file", "text", "changed"),
    [("poses/tip.yaml", "head: {tilt: -10}", "tipping"), ("expressions/glum.yaml", "muscles: {jawOpen: 1}", "moping")],
)
def test_a_reload_bakes_only_what_draws_on_the_change(pack, bakes, file, text, changed):
    library = Library(pack)
    before = {name: library.baker.gesture(name, RIG) for name in ("tipping", "moping", "wave")}
    (pack / file).write_text(text)
    library.reload()
    assert [name for name, clip in before.items() if library.baker.gesture(name, RIG) is not clip] == [changed]
    assert len(bakes) == 4


def test_a_clip_plays_by_its_own_name_or_as_a_gesture_which_may_mirror_it(pack, data):
    shutil.copy(data / "motion" / "fair_wave_hello.bvh", pack / "gestures" / "hello.bvh")
    (pack / "gestures" / "hello.yaml").write_text("{clip: hello.bvh, layer: arms, mirror: true, markers: {top: 0.45}}")
    library = Library(pack)
    (loaded,) = library.load_clips(data / "motion" / "fair_wave_hello.bvh")
    plain, timing = library.baker.gesture(loaded, RIG), library.baker.timing("hello")
    assert np.allclose(library.baker.gesture("hello", RIG).frames, mirrored(plain.frames), atol=1e-5)
    assert (timing.duration, timing.layer, timing.markers) == (plain.duration, "arms", {"top": 0.45})
    assert library.baker.timing(loaded).sustain == (0, plain.duration)


def test_a_misspelt_name_gets_the_nearest():
    baker = Library().baker
    with pytest.raises(AltiverseError, match='did you mean "wave"'):
        baker.timing("wav")
    with pytest.raises(AltiverseError, match='did you mean "cower"'):
        baker.pose("cowr", RIG)
