"""Packs as zips, their names and versions, and trimmed clips."""

import stat
import zipfile

import numpy as np
import pytest

from altiverse import AltiverseError, Replay, World
from altiverse.library import zips
from altiverse.library.library import Library
from altiverse.library.manifests import difference
from skeleton.blend.root_rotation import trimmed
from skeleton.core.clip import Clip
from skeleton.core.humanoid import HIPS, rest_pose
from tests.commands import altiverse
from tests.models.motion.test_motion import bvh_text, marching
from tests.worlds import write_pack

MOOD = "do: {face: smile}"


def zipped(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("top", ["", "tavern/", "./", "My tavern\\"])
def test_a_zip_loads_as_its_folder_does(tmp_path, top):
    files = {"moods/tipsy.yaml": MOOD, "pack.yaml": "name: Tavern\nversion: 1.10", "__init__.py": "raise SystemExit"}
    folder = Library(write_pack(tmp_path / "folder", moods__tipsy=MOOD, pack=files["pack.yaml"]))
    files = {top + name: text for name, text in files.items()} | {"__MACOSX/moods/junk.yaml": "\0"}
    library = Library(zipped(tmp_path / "tavern.ZIP", files))
    assert "tipsy" in library.moods and library.versions == {"Tavern": "1.10"}
    assert library.summary == folder.summary


def test_a_mistake_in_a_zip_is_placed_in_the_zip(tmp_path):
    pack = zipped(tmp_path / "tavern.zip", {"moods/tipsy.yaml": "do: {face: smlie}", "pack.yaml": "nmae: Tavern"})
    place = f"{pack / 'moods' / 'tipsy.yaml'}:1:12"
    with pytest.raises(AltiverseError) as refusal:
        World(content=pack)
    result = altiverse("check", pack)
    assert str(refusal.value).startswith(place) and place in result.out and result.status == 1
    assert 'warning: unknown key "nmae"' in result.out


def test_a_pack_yaml_that_is_no_manifest_does_not_stop_a_pack(tmp_path):
    assert Library(write_pack(tmp_path, moods__tipsy=MOOD, pack="[not: {a")).versions == {}


def link():
    entry = zipfile.ZipInfo("moods/link.yaml")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize("name", ["../out.yaml", "moods/../../out.yaml", "..\\out.yaml", "C:/out.yaml", link()])
def test_a_zip_keeps_its_paths_inside(tmp_path, name):
    with pytest.raises(AltiverseError, match="outside the pack"):
        Library(zipped(tmp_path / "bad.zip", {"moods/tipsy.yaml": MOOD, name: MOOD}))


def test_a_zip_is_bounded(tmp_path, monkeypatch):
    with pytest.raises(AltiverseError, match="limit of 5,000 files"):
        Library(zipped(tmp_path / "many.zip", {f"moods/m{n}.yaml": "" for n in range(5001)}))
    with pytest.raises(AltiverseError, match="zip it again"):
        Library(zipped(tmp_path / "odd.zip", {"moods/a.yaml": MOOD}, zipfile.ZIP_BZIP2))
    monkeypatch.setattr(zips, "LARGEST_PACK", 1_000_000)
    with pytest.raises(AltiverseError, match="limit of 1 MB"):
        Library(zipped(tmp_path / "large.zip", {"a.bin": bytes(600_000), "b.bin": bytes(600_000)}))


def test_a_damaged_zip_is_refused_plainly(tmp_path):
    whole = zipped(tmp_path / "whole.zip", {"moods/tipsy.yaml": MOOD * 9}).read_bytes()
    for at in range(len(whole)):
        (path := tmp_path / f"{at}.zip").write_bytes(whole[:at] + bytes([whole[at] ^ 0xA5]) + whole[at + 1 :])
        try:
            files = list(zips.unzipped(path).rglob("*.yaml"))
        except AltiverseError as error:
            assert str(error).startswith(f"{path}: cannot load this zip")
        else:
            assert [file.read_text() for file in files] in ([MOOD * 9], [])


def test_a_warning_names_the_pack_that_is_missing(tmp_path, caplog):
    pack = write_pack(tmp_path / "1", items__ale="size: [1, 1, 1]", pack="{name: Tavern, version: 1.2}")
    newer = write_pack(tmp_path / "2", items__ale="size: [2, 2, 2]", pack="{name: Tavern, version: 2}")
    with World(content=pack) as world, world.record(tmp_path / "a.rec"):
        world.add_item("ale")
        world.step(0.1)
        world.save(tmp_path / "a.json")
    Replay(tmp_path / "a.rec").close()
    assert 'the pack "Tavern" 1.2 is missing' in caplog.text
    with pytest.raises(AltiverseError, match=r'the pack "Tavern" 1\.2 is missing'):
        World().restore(tmp_path / "a.json")
    assert difference(Library(newer).summary, world.library.summary) == ' (the pack "Tavern" is 2 here, not 1.2)'


def test_a_clip_is_trimmed(tmp_path):
    gestures = {"gestures__all": "clip: march.bvh", "gestures__part": "{extends: all, start: 0.2, end: 0.7}"}
    (write_pack(tmp_path, **gestures) / "march.bvh").write_text(bvh_text(marching()))
    library = Library(tmp_path)
    whole, part = (library.clips[library.gestures[name].clip] for name in ("all", "part"))
    assert library.baker.timing("part").duration == pytest.approx(0.5, abs=0.02)
    assert np.array_equal(part.frames, whole.frames[round(0.2 * whole.fps) : round(0.7 * whole.fps) + 1])
    with pytest.raises(AltiverseError, match='"start" is at 9 s, but the clip lasts'):
        Library(write_pack(tmp_path, gestures__part="{extends: all, start: 9}"))


def test_a_trimmed_clip_sets_off_straight_ahead():
    """It turns a quarter to its left in its first second, and walks along +x in its second."""
    frames, travel = rest_pose(61), np.zeros((61, 3), np.float32)
    half = np.minimum(np.arange(61) / 30, 1) * np.pi / 4
    frames[:, 1, HIPS], frames[:, 3, HIPS], travel[30:, 0] = np.sin(half), np.cos(half), np.arange(31) / 10
    part = trimmed(Clip("turn", frames, np.ones(frames.shape[2], np.float32), travel=travel), 40, 60)
    assert part.frames[:, 3, HIPS] == pytest.approx(1, abs=1e-4)
    assert part.travel[[0, -1]].ravel() == pytest.approx([0, 0, 0, 0, 0, 2], abs=1e-3)
