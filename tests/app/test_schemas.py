import json

import pytest
from jsonschema import Draft7Validator

from altiverse.library.packs import BUILT_IN, KINDS, find_files
from hfusm.definition.reader import read_file, read_text
from tests.commands import altiverse
from tests.worlds import write_pack


@pytest.fixture(scope="module")
def schemas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schemas")
    assert altiverse("schema", folder).status == 0
    return {kind: json.loads((folder / f"{kind}.schema.json").read_text("utf-8")) for kind in KINDS}


def test_they_are_valid_schemas_in_the_editors_dialect(schemas):
    for schema in schemas.values():
        Draft7Validator.check_schema(schema)
        assert r"\\Z" not in json.dumps(schema)


def test_every_built_in_file_passes(schemas):
    files = find_files([BUILT_IN])
    assert len(files) > 150
    for file in files:
        errors = Draft7Validator(schemas[file.kind]).iter_errors(read_file(file.path).plain())
        assert [error.message for error in errors] == [], file.path


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("moods", "{extends: shy, do: null, states: {fidget: {states: {hide: null}}}, outputs: {fluster: null}}"),
        ("moods", "{extends: shy, states: {a: {do: {gesture: {speed: 2}, face: {shy: null}, gait: {sway: null}}}}}"),
        ("moods", "{hidden: true, format: 1, do: {face: from_another_pack, gait: {energy: an_output}}}"),
        ("gestures", "{extends: wave, mirror: true, sustain: null}"),
        ("gestures", "{extends: greet, keywords: [ahoy], states: {wave: null}}"),
        ("expressions", "{extends: smile, muscles: {mouthSmile: null}}"),
    ],
)
def test_files_that_extend_and_delete_pass(schemas, kind, text):
    Draft7Validator(schemas[kind]).validate(read_text(text).plain())


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("moods", "stats: {}"),
        ("moods", "states: {a: {states: {b: {cooldwn: 1}}}}"),
        ("moods", "states: {a: {do: {gestrue: wave}}}"),
        ("moods", "do: {gaze: dwon}"),
        ("moods", "do: {gait: {enrgy: 1}}"),
        ("moods", "do: {face: {smile: -1}}"),
        ("moods", "inputs: {a: {terms: {b: {trimff: [0, 1, 2]}}}}"),
        ("moods", "transitions: [{from: a}]"),
        ("gestures", "keys: [{time: 1, head: {nodd: 3}}]"),
        ("gestures", "{keys: [{time: 1}], states: {}}"),
        ("expressions", "muscles: {jawOpn: 1}"),
        ("expressions", "muscles: {jawOpen: 2}"),
        ("poses", "hands: {at: hipp}"),
        ("layers", "bones: {nek: 1}"),
        ("items", "triggers: [{on: entre}]"),
        ("personalities", "trait: {}"),
        ("looks", "skin: red"),
        ("spaces", "induce: {fear: froce}"),
    ],
)
def test_the_schema_and_the_loader_both_refuse_a_typo(schemas, tmp_path, kind, text):
    assert not Draft7Validator(schemas[kind]).is_valid(read_text(text).plain())
    assert altiverse("check", write_pack(tmp_path, **{f"{kind}__typo": text})).status == 1


def test_a_pack_gets_its_own_names_among_the_completions(tmp_path):
    altiverse("schema", write_pack(tmp_path, poses__flamingo="head: {nod: 3}"))
    do = json.loads((tmp_path / "schemas" / "moods.schema.json").read_text("utf-8"))["definitions"]["Do"]["properties"]
    assert {"flamingo", "hunched"} <= do["pose"]["anyOf"][0]["properties"].keys()
    assert "blinks a minute" in do["cues"]["properties"]["blink_rate"]["description"]
