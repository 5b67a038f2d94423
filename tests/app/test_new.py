import json

import jsonschema

from altiverse import Marker, World
from altiverse.library.packs import KINDS
from hfusm.definition.reader import read_file
from tests.commands import altiverse
from tests.worlds import heard, run, run_until


def test_a_new_pack_has_each_kind_and_passes_check_and_its_own_schemas(tmp_path):
    pack = tmp_path / "deep" / "my pack"
    assert altiverse("new", pack).status == 0
    assert altiverse("check", pack, "--strict").status == 0
    files = list(pack.glob("*/*.yaml"))
    assert {file.parent.name for file in files} == {*KINDS, "tests"}
    for file in files:
        first, second = file.read_text("utf-8").splitlines()[:2]
        schema = file.parent / first.removeprefix("# yaml-language-server: $schema=")
        jsonschema.Draft7Validator(json.loads(schema.read_text("utf-8"))).validate(read_file(file).plain())
        assert second.startswith("# ")


def test_its_examples_do_what_their_comments_say(tmp_path):
    altiverse("new", tmp_path)
    world = World(content=[tmp_path], space="wishing_well")
    ada = world.spawn("Ada", personality="dreamer", look="sunny")
    markers = heard(world, Marker)
    world.add_item("lucky_charm", position=(1, 0, 0))
    run_until(world, lambda: "hopeful" in ada.moods)
    ada.send("good_news")
    run(world, 1)
    assert ada.states["hopeful/news/rejoice"] > 0.5
    assert ada.outputs["spirit"] > 0.7
    ada.play("make_a_wish", layer="head_and_right_arm")
    run_until(world, lambda: markers, seconds=2)


def test_nothing_is_overwritten(tmp_path):
    altiverse("new", tmp_path)
    (tmp_path / "poses" / "expectant.yaml").rename(tmp_path / "poses" / "expectant.yml")
    mine = [tmp_path / "moods" / "hopeful.yaml", tmp_path / "schemas" / "moods.schema.json"]
    for path in mine:
        path.write_text("mine")
    result = altiverse("new", tmp_path)
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert not (tmp_path / "poses" / "expectant.yaml").exists()
    assert "wrote" not in result.out


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path / "file", tmp_path / "file" / "pack"):
        result = altiverse("new", path)
        assert (result.status, str(path) in result.err) == (1, True)
