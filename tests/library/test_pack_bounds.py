"""What a pack loads: where it begins, which files it may read, and whose a keyword is."""

import shutil

import pytest

from altiverse import AltiverseError, World
from altiverse.app.checking import check_paths
from altiverse.library.library import Library
from tests.worlds import run, write_pack


@pytest.fixture
def clip(data):
    return data / "motion" / "fair_wave_hello.bvh"


@pytest.mark.parametrize("inner", ["inn", "inn__inn 1.0"])
def test_a_pack_is_found_inside_the_folder_that_a_zip_left(tmp_path, inner):
    write_pack(tmp_path, **{f"{inner}__moods__wary": "do: {face: worried}", "resources__moods__._wary": "{"})
    assert "wary" in Library(tmp_path).moods
    assert check_paths([tmp_path]) == (1, [])


def test_what_is_not_loaded_is_said(tmp_path, caplog):
    write_pack(tmp_path, both__moods__a="", both__more__moods__b="", loose__inner__c="do: {gaze: up}")
    assert {"a", "b"} & Library(tmp_path / "both").moods.keys() == {"a"}
    assert [problem.mark.file for problem in check_paths([tmp_path / "both"]).problems] == [str(tmp_path / "both/more")]
    Library(tmp_path / "loose")
    assert "loose: nothing is loaded" in caplog.text


@pytest.mark.parametrize(
    "way", ["../../mine.bvh", "..\\..\\mine.bvh", "../mine.bvh", "../../gone.bvh", "whole", "link"]
)
def test_a_clip_outside_the_pack_is_left_out_with_its_gesture(tmp_path, clip, caplog, way):
    private, pack = shutil.copy(clip, tmp_path / "mine.bvh"), tmp_path / "pack"
    reference = {"whole": private, "link": "link.bvh"}.get(way, way)
    write_pack(
        pack,
        gestures__spy=f"clip: '{reference}'\nkeywords: [spy]",
        gestures__nod=f"clip: '{reference}'",
        gestures__heir="extends: spy",
        gestures__both="{mode: sequence, states: {a: {do: {gesture: {name: spy}}}, b: {do: {gesture: [heir, bow]}}}}",
        moods__nosy="states: {a: {do: {gesture: spy, answer: spy, face: smile}}}",
        items__lens="{use: spy, triggers: [{on: enter, gesture: spy}]}",
    )
    if way == "link":
        try:
            (pack / "link.bvh").symlink_to(private)
        except OSError:
            pytest.skip("this account may not make links")
    world = World(content=pack)
    assert (world.library.clips, world.library.gesture_for("spy")) == ({}, None)
    assert world.library.gestures["nod"].keys
    assert caplog.text.count("lies outside the pack") == 3
    ada = world.spawn("Ada")
    with pytest.raises(AltiverseError, match="no gesture"):
        ada.play("spy")
    ada.set_mood("nosy")
    world.add_item("lens")
    both = ada.play("both")
    run(world, 8)
    assert both.status == "finished" and ada.states["nosy/a"] > 0.9
    assert [(p.severity, "outside" in p.message) for p in check_paths([pack]).problems] == [("warning", True)] * 3


def test_a_clip_may_lie_anywhere_in_its_own_pack(tmp_path, clip):
    write_pack(tmp_path, a__gestures__hi="clip: ../clips/hi.bvh", b__gestures__ho="extends: hi")
    (tmp_path / "a" / "clips").mkdir()
    shutil.copy(clip, tmp_path / "a" / "clips" / "hi.bvh")
    assert {"hi", "ho"} <= Library([tmp_path / "a", tmp_path / "b"]).gestures.keys()
    assert "hi" in Library(tmp_path / "a" / "gestures" / "hi.yaml").gestures


def test_a_clips_file_may_have_a_hash_in_its_name(tmp_path, clip):
    write_pack(tmp_path, gestures__a='clip: "Take #2.bvh"', gestures__b='clip: "Take #2.bvh#Take #2"')
    shutil.copy(clip, tmp_path / "Take #2.bvh")
    assert {"a", "b"} <= Library(tmp_path).gestures.keys()
    write_pack(tmp_path, gestures__a="clip: Take #2.bvh")
    with pytest.raises(AltiverseError, match="needs quotes"):
        Library(tmp_path)


def test_a_keyword_goes_to_the_last_pack_that_writes_it(tmp_path):
    write_pack(
        tmp_path,
        a__gestures__limp_wave="extends: wave",
        a__gestures__short_greet="extends: greet",
        a__gestures__bow="{extends: bow, keywords: [hey]}",
        b__gestures__wave="{extends: wave, looseness: 0}",
    )
    library = Library([tmp_path / "a", tmp_path / "b"])
    assert [library.gesture_for(word) for word in ("hello", "welcome", "hey")] == ["wave", "greet", "bow"]
    write_pack(tmp_path, a__gestures__zany="{extends: nod, keywords: [Hey]}")
    (problem,) = check_paths([tmp_path / "a"]).problems
    assert problem.mark.file.endswith("bow.yaml") and '"zany"' in problem.message
