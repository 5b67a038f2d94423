import os
import re
import subprocess
import sys

import pytest

from altiverse.library.packs import BUILT_IN
from tests.commands import altiverse
from tests.worlds import write_pack

TIPPING = """\
inputs:
  service: {range: [0, 10], terms: {poor: {trimf: [0, 0, 10]}, good: {trimf: [0, 10, 10]}}}
outputs:
  tip: {range: [0, 25], terms: {low: {trimf: [0, 0, 13]}, high: {trimf: [13, 25, 25]}}}
rules:
  - if service is poor then tip is low
  - IF service IS good THEN tip IS high
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reported(result):
    return [line.replace(os.sep, "/") for line in result.out.splitlines() if re.match(r"\S.*:\d+:\d+: ", line)]


def test_every_problem_comes_at_once_with_its_line_and_the_nearest_name(tmp_path):
    write_pack(
        tmp_path / "pack",
        moods__mine="states:\n  a: {when: distance is neer}\n  b: {do: {gesture: wav, gaze: dwon}}\n  c: {fdae: 1}\n",
        expressions__odd="muscles: {jawOpn: 1}",
    )
    result = altiverse("check", "pack")
    assert result.status == 1
    assert [(line.partition(": ")[0], line.rpartition("mean ")[2]) for line in reported(result)] == [
        ("pack/expressions/odd.yaml:1:11", '"jawOpen"?'),
        ("pack/moods/mine.yaml:2:25", '"near"?'),
        ("pack/moods/mine.yaml:3:21", '"wave"?'),
        ("pack/moods/mine.yaml:3:32", '"down"?'),
        ("pack/moods/mine.yaml:4:7", '"fade"?'),
    ]
    assert "\n      a: {when: distance is neer}\n" + " " * 28 + "^\n" in result.out
    assert result.out.endswith("Checked 2 files: 5 errors.\n")


def test_what_is_legal_but_dead_is_only_a_warning(tmp_path):
    gap = TIPPING.replace("[0, 0, 10]", "[0, 0, 3]").replace("[0, 10, 10]", "[6, 10, 10]")
    states = """states:
      never: {when: service > 11}
      talk: {do: {send: gho}}
      loop: {mode: flow, states: {a: {}, b: {}, lost: {}}, transitions: [{from: a, to: b, on: go}]}
    """
    write_pack(tmp_path, dead=gap + states)
    result = altiverse("check", "dead.yaml")
    assert result.status == 0
    assert all(": warning: " in line for line in reported(result))
    for expected in ("service is from 3 to 6", "can never hold", '"loop/lost" is unreachable', 'did you mean "go"'):
        assert expected in result.out
    assert altiverse("check", "dead.yaml", "--strict").status == 1


def test_a_lone_file_knows_its_neighbours_but_not_their_faults(tmp_path, monkeypatch):
    write_pack(
        tmp_path / "pack",
        moods__good="do: {face: beam, gesture: deep}",
        moods__bad="do: {face: nothing_like_it}",
        moods__heir="extends: bad",
        expressions__beam="muscles: {mouthSmile: 1}",
        gestures__more__deep="{mode: sequence, states: {a: {do: {face: beam}}}}",
    )
    assert altiverse("check", "pack/moods/good.yaml") == (0, "Checked 1 file: all is well.\n", "")
    assert altiverse("check", "pack/gestures/more/deep.yaml").status == 0
    assert altiverse("check", "pack/gestures").status == 0
    assert reported(altiverse("check", "pack/moods/heir.yaml"))[0].startswith("pack/moods/bad.yaml:1:12: ")
    monkeypatch.chdir("pack/moods")
    assert [altiverse("check", name).status for name in ("good.yaml", "bad.yaml", ".")] == [0, 1, 1]


def test_a_fault_that_it_causes_in_a_built_in_file_is_reported(tmp_path):
    write_pack(tmp_path, moods__shy="{extends: shy, outputs: {fluster: null}}")
    result = altiverse("check", "moods/shy.yaml")
    assert result.status == 1
    assert '"fluster"' in result.out


def test_replacing_a_built_in_mood_leaves_its_variants_whole(tmp_path):
    write_pack(tmp_path, moods__flirty="do: {face: smile}")
    assert altiverse("check", ".") == (0, "Checked 1 file: all is well.\n", "")


def test_a_folder_of_loose_files_and_packs(tmp_path):
    write_pack(tmp_path, tipping=TIPPING, beam="muscles: {mouthSmile: 1}", glad="do: {face: beam}", knight="height: 2")
    (tmp_path / "knight.glb").touch()
    write_pack(tmp_path / "inner", moods__calm="do: {face: beam}")
    assert altiverse("check", "tipping.yaml").status == 0
    assert altiverse("check", ".") == (0, "Checked 4 files: all is well.\n", "")


def test_a_file_is_checked_even_where_a_later_one_overrides_it(tmp_path):
    write_pack(tmp_path, a__moods__same="do: {gaze: nowhere}", b__moods__same="do: {gaze: down}")
    assert [line.partition(":")[0] for line in reported(altiverse("check", "a", "b"))] == ["a/moods/same.yaml"]


def test_a_file_that_its_pack_would_pass_over_or_mistake_for_another(tmp_path):
    write_pack(tmp_path, moods__a="")
    (tmp_path / "moods" / "a.yml").touch()
    (tmp_path / "moods" / "b.yaml.txt").write_text("fdae: 1")
    assert '"a" is also defined by' in altiverse("check", "moods/a.yaml").out
    stray = altiverse("check", "moods/b.yaml.txt").out
    assert "loads only files that end in .yaml" in stray
    assert 'did you mean "fade"?' in stray


def test_the_files_of_actors_are_checked_as_what_they_are(tmp_path):
    assert altiverse("check", BUILT_IN.parent / "examples", "--strict").status == 0
    write_pack(tmp_path, moods__a="", chat="{open: [Hi], otherwise: [Oh], rulse: []}", goals__g="skills: {}\ngaols: {}")
    result = altiverse("check", ".")
    assert 'chat.yaml:1:31: unknown key "rulse"; did you mean "rules"?' in result.out
    assert 'g.yaml:2:1: unknown key "gaols"; did you mean "goals"?\n    gaols: {}' in result.out


def test_content_is_built_on_and_not_itself_checked(tmp_path):
    write_pack(tmp_path, a__poses__p="head: {nod: 3}", a__moods__bad="fdae: 1", b__moods__m="do: {pose: p}")
    assert (altiverse("check", "b").status, altiverse("check", "b", "--content", "a").status) == (1, 0)


@pytest.mark.parametrize(
    ("files", "path", "status", "message"),
    [
        ({}, ".", 1, "there is nothing to check here"),
        ({"shy": ""}, "shyy.yaml", 1, 'there is no such file or folder; did you mean "shy.yaml"?'),
        ({"mood__a": ""}, ".", 0, 'does not load the folder "mood"; did you mean "moods"?'),
        ({"moods__a": "", "Gesture__b": ""}, ".", 0, 'does not load the folder "Gesture"; did you mean "gestures"?'),
        ({"moods__a": "", "b": "muscles: {}"}, ".", 0, "move it into expressions/"),
    ],
)
def test_what_would_be_passed_over_in_silence_is_said(tmp_path, files, path, status, message):
    write_pack(tmp_path, **files)
    result = altiverse("check", path)
    assert (result.status, message in result.out) == (status, True), result.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fade: 0,5", "0.5"),
        ("do: {face: {smile:0.5}}", "space"),
        ("hair: bob\nskin: #ff0000", "quote"),
        ("states:\n\ta: {}", "tab"),
        ("fade: 1\nfade: 2", "fade"),
        ("fade: .nan", "NaN"),
        ("a: " + "[" * 60 + "]" * 60, "limit"),
    ],
)
def test_what_is_ambiguous_names_its_cause(tmp_path, text, cause):
    write_pack(tmp_path, odd=text)
    result = altiverse("check", "odd.yaml")
    assert result.status == 1
    assert cause.lower() in reported(result)[0].lower()


def test_the_built_in_pack_passes_and_checking_needs_no_numba():
    code = "import sys; from tests.commands import altiverse; print(altiverse('check', sys.argv[1]), *sys.modules)"
    command = [sys.executable, "-c", code, BUILT_IN]
    output = subprocess.run(command, cwd=BUILT_IN.parent, capture_output=True, text=True, check=True).stdout
    assert re.search(r"Checked \d{3} files: all is well", output)
    assert {"numba", "ursina", "matplotlib"}.isdisjoint(output.split())


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"moods__a": "states: {b: {gesture: wave}}"}, 'it belongs under "do"'),
        ({"items__a": "triggers: [{on: use, induce: {mood: sad, set: {sped: 2}}}]"}, 'did you mean "speed"'),
        ({"items__a": "triggers: [{on: use, send: startld}]"}, 'did you mean "startled"'),
        ({"expressions__a": "jawOpen: 1"}, 'it belongs under "muscles"'),
        ({"moods__a": "do: {gesture: smile}"}, "there is an expression of that name"),
        ({"moods__a": "do: {say: Hello, world}"}, "text with a comma needs quotes"),
        ({"moods__a": "do: {pose: hips}"}, 'did you mean "hands_on_hips"'),
    ],
)
def test_a_beginners_slips_are_explained(tmp_path, files, advice):
    write_pack(tmp_path / "pack", **files)
    assert advice in altiverse("check", "pack").out
