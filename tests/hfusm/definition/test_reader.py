"""Files as people save them, the limits, and shapes."""

import unicodedata
from typing import Annotated, Literal

import msgspec
import pytest

from hfusm.definition.conversion import convert
from hfusm.definition.reader import merge, read_file, read_text
from hfusm.problems import DefinitionError, Problems

CLEAN = "# café\nstates:\n  gêné: {weight: 0.001}\n  on: [yes, no]\n"
MEANING = {"states": {"gêné": {"weight": 0.001}, "on": ["yes", "no"]}}


@pytest.mark.parametrize(
    "data",
    [
        *(
            CLEAN.encode(name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("  ", "\xa0\xa0").encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
        CLEAN.replace("0.001", "1e-3").encode(),
        f"%YAML 1.2\n---\n{CLEAN}...\n".encode(),
        f"{CLEAN}---\n\x1a".encode(),
    ],
)
def test_however_it_is_saved_it_means_the_same(data, tmp_path):
    (tmp_path / "a.yml").write_bytes(data)
    node = read_file(tmp_path / "a.yml")
    assert node.plain() == MEANING
    assert node.at("states", "gêné", "weight").mark.column == 18


def test_scalars_follow_yaml_1_2_and_keys_are_always_text():
    node = read_text("{010: [010, 1:30, 0x1f, 1_000, ~, True, '1', !!str 2, -.5], true: 喜び, null: 1.}")
    assert node.plain() == {"010": [10, "1:30", 31, "1_000", None, True, "1", "2", -0.5], "true": "喜び", "null": 1.0}
    assert node.at("010", 0).text == "010"
    assert read_text("# nothing\n").plain() == read_text(b"").plain() == {}


def test_merge_keys_yield_to_written_ones_and_to_earlier_sources():
    node = read_text("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}")
    assert node.at("c").plain() == {"x": 3, "y": 1, "z": 2}


def test_merging_is_by_key_and_null_deletes():
    problems = Problems()
    base = read_text("{a: {b: 1, c: [1, 2], d: 1}, kept: 1}")
    merged = merge(base, read_text("{a: {b: null, c: [3], new: }, kepd: null}"), problems)
    assert merged.plain() == {"a": {"c": [3], "d": 1, "new": None}, "kept": 1}
    assert 'did you mean "kept"' in problems.warnings[0].message
    assert base.plain()["a"]["b"] == 1


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))
REFUSED = [
    ("a: {b: 0,5}", '1:10: "0,5" has a decimal comma'),
    ("a: {b:0.5}", '1:5: "b:0.5" needs a space'),
    ("a: 1\nb:2\nc: 3", '2:1: "b:2" needs a space'),
    ("color: #ff0000", "1:8: an unquoted #"),
    ("a: {color: #f00}", "1:12: an unquoted #"),
    ("a:\n\tb: 1", "2:1: YAML does not allow tabs"),
    ("a:\n  b: 1\n  \tc: 1", "3:3: YAML does not allow tabs"),
    ("a: 1\nb: 2\n'a': 3", '3:1: duplicate key "a": it is already on line 1'),
    ("a: .NaN", "1:4: .*NaN"),
    ("a: 1e999", "1:4: .*finite"),
    ("a: " + "9" * 5000, "1:4: .*finite"),
    ("a:\n    b: 1\n  c: 2", "3:3: .*indentation"),
    ("say: Look: a bird", "1:10: .*quote"),
    ("a: &x [*x]", "1:8: no anchor"),
    ("a: !!python/name:os.getcwd x", "1:4: the tag"),
    ("a: 1\n---\nb: 2", "3:1: .*one YAML document"),
    ("a: \x07", r"1:4: .*U\+0007"),
    (b"a: \x81\x98", "1:1: .*not text"),
    ("#" * (2**20 + 1), "1 MB"),
    ("[" * 500_000, "48 levels"),
    (TOWER, "48 levels"),
    (BOMB, "100,000 nodes"),
    ("[" + "1," * 100_000 + "]", "100,000 nodes"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_what_is_ambiguous_or_too_big_is_refused_with_its_cause(text, message):
    with pytest.raises(DefinitionError, match=message):
        read_text(text)


def test_a_missing_file_or_a_folder_is_a_definition_error(tmp_path):
    with pytest.raises(DefinitionError, match="no such file"):
        read_file(tmp_path / "absent.yaml")
    with pytest.raises(DefinitionError, match="folder"):
        read_file(tmp_path)


class Key(msgspec.Struct):
    at: Annotated[float, msgspec.Meta(ge=0)] = msgspec.field(name="time")
    pose: "Annotated[str, msgspec.Meta(extra={'names': 'poses'})] | Key | None" = None
    hand: Literal["left", "right"] = "left"
    colour: Annotated[str, msgspec.Meta(pattern="^#")] = "#fff"
    angles: dict[Literal["head", "neck"], tuple[int, int]] = {}

    def __post_init__(self):
        if self.at == 13:
            raise ValueError("unlucky")


def test_a_sound_node_becomes_a_struct():
    node = read_text("[{time: 1, pose: 010, hand: }, {time: 2, pose: {time: 0}, angles: {head: [1, 2.0]}}]")
    keys = convert(node, list[Key], Problems(), {"poses": ["010"]})
    assert keys == [Key(1.0, "010"), Key(2.0, Key(0.0), angles={"head": (1, 2)})]


def test_every_problem_of_shape_is_reported_with_its_place():
    text = """\
- {time: -1, pose: hunch, hand: rigth}
- {tiem: 1, colour: red}
- {time: 13}
- time: 0,5
  angles: {haed: [1, 2.5], neck: [0,5, 1]}
"""
    problems = Problems()
    assert convert(read_text(text, "k"), list[Key], problems, {"poses": ["hunched"]}) is None
    assert [str(problem) for problem in problems.errors] == [
        "k:1:10: -1 is out of range: it must be at least 0",
        'k:1:20: there is no pose "hunch"; did you mean "hunched"?',
        'k:1:33: "rigth" is not allowed here; did you mean "right"?',
        'k:2:3: the key "time" is missing',
        'k:2:4: unknown key "tiem"; did you mean "time"?',
        'k:2:21: "red" does not have the form ^#',
        "k:3:3: unlucky",
        'k:4:9: "0,5" has a decimal comma; write numbers with a point, as 0.5',
        'k:5:12: "haed" is not allowed here; did you mean "head"?',
        "k:5:22: expected a whole number, found 2.5",
        "k:5:34: expected 2 entries, found 3; a decimal comma splits a number in two, so write 0.5, not 0,5",
    ]
    assert problems.errors[6].excerpt() == "    - {time: 13}\n      ^"
