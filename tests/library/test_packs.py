import os
import shutil
import time

import pytest

from altiverse import AltiverseError, GesturePlayed, Marker, World
from altiverse.library.library import Library
from tests.worlds import heard, run, write_pack


def problems(folder, **files):
    with pytest.raises(AltiverseError) as caught:
        Library([write_pack(folder, **files)])
    return str(caught.value).replace(f"{folder}{os.sep}", "").replace(os.sep, "/").splitlines()


def test_the_built_in_pack_has_no_warnings():
    assert Library().catalogue.problems.all == []


def test_later_packs_override_earlier_ones_and_can_extend_them(tmp_path):
    first = write_pack(tmp_path / "a", expressions__smile="muscles: {mouthSmile: 0.2, jawOpen: 0.1}")
    second = write_pack(
        tmp_path / "b",
        expressions__smile="{extends: smile, muscles: {jawOpen: null, cheekPuff: 1}}",
        moods__giddy="{extends: happy, label: Giddy!, states: {beam: null}}",
    )
    library = Library([first, second])
    assert library.expressions["smile"].muscles == {"mouthSmile": 0.2, "cheekPuff": 1}
    assert "beam" in library.moods["happy"].paths.keys() - library.moods["giddy"].paths.keys()
    assert library.label("moods", "giddy") == "Giddy!"


def test_every_problem_is_reported_at_once_with_its_place(tmp_path):
    assert problems(
        tmp_path,
        items__orb="triggers:\n  - on: enter\n    induce: {mood: feer}\n",
        moods__odd="states:\n  a:\n    when: distance is neer\n    do: {gesture: wve}\n",
    ) == [
        'items/orb.yaml:3:20: there is no mood "feer"; did you mean "fear"?',
        'moods/odd.yaml:3:23: "distance" has no term "neer"; did you mean "near"?',
        'moods/odd.yaml:4:19: there is no gesture "wve"; did you mean "wave"?',
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"moods__a": "extends: b", "moods__b": "extends: a"}, "cycle"),
        ({"moods__a": "extends: hapy"}, 'did you mean "happy"'),
        ({"moods__a": "format: 2"}, "upgrade Altiverse"),
        ({"moods__a": "do: {gait: {energy: vim}}"}, 'there is no output "vim"'),
        ({"moods__a": "do: {gaze: dwn}"}, 'did you mean "down"'),
        ({"gestures__a": "do: {gesture: b}", "gestures__b": "do: {gesture: a}"}, "play each other in a cycle"),
        ({"gestures__a": "do: {gesture: a}"}, "a -> a"),
        ({"gestures__a": "clip: gone.glb#Walk"}, "gone.glb"),
        ({"expressions__a": "muscles: {mouthSmle: 1}"}, 'did you mean "mouthSmile"'),
        ({"spaces__a": "induce: {fear: maybe}"}, "allow"),
        ({"spaces__a": "induce: {feer: ask}"}, 'did you mean "fear"'),
    ],
)
def test_mistakes_are_named(tmp_path, files, message):
    assert message in "\n".join(problems(tmp_path, **files))


def test_files_as_people_save_them(tmp_path):
    moods = tmp_path / "Moods"
    moods.mkdir()
    (moods / "gêné.YML").write_bytes("label: Gêné\r\nstates:\r\n  no: {}\r\n".encode("utf-16"))
    (moods / "._gêné.yaml").write_bytes(b"\0\5\26\7")
    (moods / "notes.txt").write_text("not: [yaml")
    world = World(content=tmp_path)
    ada = world.spawn("Ada")
    ada.set_mood("gêné")
    run(world, 2)
    assert ada.states["gêné/no"] == 1


def test_one_name_in_two_files_is_ambiguous(tmp_path):
    write_pack(tmp_path, moods__a="")
    (tmp_path / "moods" / "a.yml").touch()
    assert "also defined" in problems(tmp_path)[0]


def test_a_clip_gesture_finds_its_file_in_the_pack(tmp_path, data):
    write_pack(tmp_path, gestures__hello="{clip: hello.bvh, layer: upper_body, markers: {peak: 0.45}}")
    shutil.copy(data / "motion" / "fair_wave_hello.bvh", tmp_path / "hello.bvh")
    world = World(content=[tmp_path])
    markers = heard(world, Marker)
    world.spawn("Ada").play("hello")
    run(world, 1)
    assert [(marker.name, marker.time) for marker in markers] == [("peak", 0.45)]


def test_a_loaded_clip_never_hides_a_gesture(tmp_path, data):
    shutil.copy(data / "motion" / "cmu_jumping_jacks.bvh", tmp_path / "wave.bvh")
    world = World()
    assert world.load_clips(tmp_path / "wave.bvh") == world.load_clips(tmp_path / "wave.bvh") == ["wave#wave"]


def step_after_save(world):
    time.sleep(0.3)
    world.step(0.01)


def test_a_saved_change_is_taken_up_and_a_broken_one_is_not(tmp_path, caplog):
    flow = """
    mode: flow
    initial: a
    transitions: [{from: a, to: b, on: go}]
    states: {%s a: {}, b: {do: {gesture: nod, face: {%s: 1}}}}
    """
    world = World(content=[write_pack(tmp_path, moods__mine=flow % ("", "cheekPuff"))], reload=True)
    played, ada = heard(world, GesturePlayed), world.spawn("Ada")
    ada.set_mood("mine")
    ada.send("go")
    run(world, 1)
    write_pack(tmp_path, moods__mine=flow % ("new: {},", "tongueOut"), moods__another="states: {x: {}}")
    step_after_save(world)
    assert (ada.states["mine/b"], ada.muscles["cheekPuff"]) == (1, 0)
    write_pack(tmp_path, moods__mine="states: [")
    step_after_save(world)
    run(world, 1)
    assert "mine.yaml:" in str(world.library.error)
    assert len(caplog.records) == 1
    assert (ada.muscles["tongueOut"], len(played)) == (pytest.approx(1), 1)
    (tmp_path / "moods" / "mine.yaml").unlink()
    step_after_save(world)
    run(world, 1)
    assert (world.library.error, ada.moods, ada.muscles["tongueOut"]) == (None, {}, 0)


def test_a_folder_of_loose_files_is_not_passed_over_in_silence(tmp_path, caplog):
    World(content=write_pack(tmp_path, moods__wistful="{}") / "moods")
    assert "moods/, gestures/" in caplog.text
