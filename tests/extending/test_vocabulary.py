"""A game's own senses and actions, and the manual's page."""

import ast
import json
import re

import pytest
from jsonschema import Draft7Validator

from altiverse import Acted, AltiverseError, Replay, World
from tests.commands import altiverse
from tests.test_docs import PAGES, ROOT, blocks, examples, write
from tests.worlds import heard, run, write_pack

PAGE = ROOT / "docs" / "extending.md"


@pytest.fixture
def pack(tmp_path):
    for place, text in examples(PAGE):
        write(tmp_path / "my_pack", place, text)
    return tmp_path / "my_pack"


def test_the_samples_in_the_manual_run(pack, monkeypatch):
    monkeypatch.chdir(pack.parent)
    names = {"__name__": __name__}
    for block in blocks(PAGE, "python"):
        exec(block, names)
    assert names["puffs"] and names["node"].get_tight_bounds()


def test_examples_import_only_what_the_manual_shows():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", manual, re.DOTALL))
    imported = [
        (node.module, alias.name) if isinstance(node, ast.ImportFrom) else (alias.name, alias.name)
        for file in (ROOT / "examples").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    ours = [pair for pair in imported if (ROOT / pair[0].partition(".")[0] / "__init__.py").exists()]
    assert len(ours) > 30
    assert [pair for pair in ours if not all(re.search(rf"\b{re.escape(word)}\b", code) for word in pair)] == []


def test_check_and_the_schemas_know_them_with_no_code(pack, tmp_path):
    mod = write_pack(tmp_path / "mod", moods__numb="states: {a: {when: cold is high, do: {puff: true}}}")
    assert altiverse("check", mod, "--content", pack, "--strict").status == 0
    write_pack(mod, moods__numb="states: {a: {when: colt is high, do: {puf: true}}, b: {do: {puff: {size: 9}}}}")
    said = altiverse("check", mod, "--content", pack).out
    assert all(part in said for part in ('did you mean "cold"', 'did you mean "puff"', "3 errors"))
    assert altiverse("schema", pack).status == 0
    schema = json.loads((pack / "schemas" / "moods.schema.json").read_text("utf-8"))
    calls = ({"colour": "blue"}, True, {"colour": "red"}, {"size": 3})
    assert [Draft7Validator(schema).is_valid({"do": {"puff": call}}) for call in calls] == [True, True, False, False]
    assert "cold" in schema["properties"]["inputs"]["properties"]


def test_bad_declarations_are_named(tmp_path):
    faults = {
        "custom_senses__speed": ("range: [0, 1]", "is taken"),
        "custom_senses__heat": ("range: [5, 1]", "from low to high"),
        "custom_actions__say": ("options: {}", "is taken"),
        "custom_actions__big bang": ("options: {}", "letters, digits"),
        "custom_actions__bang": ("options: {size: {range: [0, 1], default: 2}}", "not among the values"),
    }
    with pytest.raises(AltiverseError) as raised:
        World(content=write_pack(tmp_path, **{file: text for file, (text, _) in faults.items()}))
    for file, (_, message) in faults.items():
        assert re.search(rf"{file.partition('__')[2]}\.yaml.*{message}", str(raised.value))


def test_a_sense_is_read_for_those_who_use_it_unless_overruled(pack, caplog):
    world, asked = World(content=pack), set()
    ada, bob, _ = (world.spawn(name) for name in ("Ada", "Bob", "Cy"))
    world.add_sense("cold", lambda avatars: asked.update(avatars) or 25)
    ada.set_mood("chilly"), bob.set_mood("chilly"), bob.set(cold=0)
    run(world, 2)
    assert (asked, "chilly/freeze" in ada.states, "chilly/freeze" in bob.states) == ({ada, bob}, True, False)
    world.add_sense("cold", lambda avatars: world.remove(ada))
    run(world, 4)
    assert ada.states.get("chilly/freeze", 0) < 0.01
    assert caplog.text.count('the sense "cold" failed') == 1
    with pytest.raises(AltiverseError, match=r"custom_senses/heat\.yaml"):
        world.add_sense("heat", len)


def test_an_action_comes_at_the_same_time_at_any_frame_rate_and_in_a_replay(pack, tmp_path):
    def story(acts):
        return [(act.time, act.avatar.name, act.options, act.target.name) for act in acts]

    stories = []
    for fps in (7, 60):
        with World(seed=1, content=pack) as world:
            world.record(tmp_path / f"{fps}.rec")
            world.add_sense("cold", lambda _, world=world: 12 * world.time)
            world.add_action("puff", (acts := []).append)
            world.spawn("Ada").set_mood("chilly", target=world.spawn("Bob"))
            run(world, 2, fps)
            stories.append(story(acts))
    for content in (pack, None):
        acts = heard(world := World(content=content), Acted)
        with Replay(tmp_path / "7.rec", world) as replay:
            replay.step(2)
            stories.append(story(acts))
    assert stories[0] == stories[1] == stories[2] and len(stories[0]) == 1 and stories[3] == []


async def _awaited(*_):
    pass


def _yielding(*_):
    yield


@pytest.mark.parametrize("code", [_awaited, _yielding])
def test_code_that_would_never_run_is_refused(pack, code):
    world = World(content=[pack])
    for call, *arguments in (
        (world.on, Acted),
        (world.every, 1),
        (world.add_action, "puff"),
        (world.add_sense, "cold"),
        (world.add_pose_stage, "sway"),
        (world.add_item("cup").on, "use"),
        (world.spawn("Ada").play("wave").then,),
    ):
        with pytest.raises(AltiverseError, match="would never run"):
            call(*arguments, code)


@pytest.mark.parametrize("result", [[25, 25, 25], {"Ada": 25}, "cold"])
def test_a_sense_is_told_what_to_return(pack, caplog, result):
    world = World(content=[pack])
    world.add_sense("cold", lambda avatars: result)
    world.spawn("Ada").set_mood("chilly")
    world.step(0.5)
    assert f"one for each avatar (1), not {result!r}" in caplog.text


def test_a_stage_that_changes_positions_is_told_that_it_cannot(caplog):
    world = World()
    world.spawn("Ada")
    world.add_pose_stage("lift", lambda batch: batch.positions.fill(1))
    world.step(0.1)
    assert "read-only" in caplog.text
