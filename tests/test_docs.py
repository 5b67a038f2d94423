"""Every YAML example in the README and the docs loads, and every relative link leads somewhere.

An example begins with its place as a comment, such as `# moods/shy.yaml`, and one block may hold several. The examples
of a page make one pack, in which a later one replaces an earlier one of the same name. Without the comment, an example
is a bare machine or an actor's file.
Fragments and deliberate mistakes go in `text` blocks.
"""

import re
import shlex
from pathlib import Path
from textwrap import dedent
from urllib.parse import unquote

import numpy as np
import pytest

import hfusm
from altiverse.app.checking import check_paths, describe
from altiverse.app.checking.actor_files import is_actor_file
from altiverse.library.packs import KINDS
from altiverse.library.schema.actions import Do
from altiverse.library.schema.channels import CUES, GAIT, GAZES, STYLE
from altiverse.library.schema.kinds import Header
from altiverse.library.schema.senses import SENSES, TRAITS
from altiverse.models.sidecar import Overrides
from hfusm.analysis import find_warnings
from hfusm.definition.conversion import convert
from hfusm.definition.reader import read_text
from tests.commands import altiverse
from tests.models.props import write_flag
from tests.models.puppets import Puppet

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PLACE = re.compile(r"^# ([\w./-]+\.ya?ml)\b.*\n", re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    return [dedent(text) for _, language, text in FENCE.findall(page.read_text("utf-8")) if language in languages]


def examples(page):
    """Each one's place, or None, and its text."""
    for block in blocks(page, "yaml", "yml"):
        bare, *placed = PLACE.split(block)
        yield from [(None, bare)] if bare.strip() else []
        yield from zip(placed[::2], placed[1::2], strict=True)


def write(pack, place, text):
    """With a stand-in for any clip or item's model that it names."""
    path = pack / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    for file, animation in re.findall(r"^clip: (\w+\.glb)#(\w+)", text, re.MULTILINE):
        puppet = Puppet()
        puppet.animate([{}, {}], np.array([0.0, 1.5]), animation)
        puppet.save(path.parent / file)
    for file in re.findall(r"^model: (\w+\.glb)", text, re.MULTILINE) if place.startswith("items/") else ():
        write_flag(path.parent / file)


def assert_clean(pack):
    assert "\n".join(map(describe, check_paths([pack]).problems)) == ""


@each_page
def test_every_yaml_example_loads_without_a_warning(page, tmp_path):
    pack = tmp_path / "pack"
    for place, text in examples(page):
        (tmp_path / "example.yaml").write_text(text, "utf-8")
        if is_actor_file(tmp_path / "example.yaml"):
            assert_clean(tmp_path / "example.yaml")
        elif place is None:
            assert find_warnings(hfusm.loads(text)) == []
        elif place.partition("/")[0] in (*KINDS, "tests"):
            if (pack / place).exists():
                assert_clean(pack)
            write(pack, place, text)
        else:
            assert re.search(r"\.(glb|gltf|vrm)\.yaml$", place), f"{place} is of no kind that is known here"
            problems = hfusm.Problems()
            assert convert(read_text(text), Overrides, problems), problems.all
    if pack.exists():
        assert_clean(pack)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).strip().replace(" ", "-") for heading in headings}


@each_page
def test_every_relative_link_and_picture_resolves(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)", prose) + re.findall(r'(?:src|href)="([^"]+)"', prose):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if ":" not in file and not (target.exists() and (not anchor or anchor in anchors(target))):
            broken.append(link)
    assert broken == []


def test_the_reference_has_every_sense_term_key_and_dial():
    page = (ROOT / "docs" / "content.md").read_text("utf-8")
    for name in (*SENSES, *TRAITS, *Do.__struct_fields__, *Header.__struct_fields__, *GAZES):
        assert f"`{name}`" in page
    for _, sense in SENSES.values():
        for term, (_, corners) in sense.terms.items():
            assert f"`{term}` [{', '.join(f'{corner:g}' for corner in corners)}]" in page
    for name, dial in (*GAIT.items(), *CUES.items(), *STYLE.items()):
        assert f"| `{name}` | {dial.default:g} | {dial.low:g} to {dial.high:g} |" in page


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path, monkeypatch, capsys):
    page, pack = ROOT / "docs" / "tutorial.md", tmp_path / "my_pack"
    monkeypatch.chdir(tmp_path)
    mistake, why, _ = blocks(page, "text")
    place, text = next(examples(page))
    write(pack, place, f"# {place}\n{text}".replace("bored", "borred"))
    assert mistake in altiverse("check", "my_pack").out.replace("\\", "/")
    for place, text in examples(page):
        write(pack, place, text)
        write(tmp_path / "tavern", place, text)
    results = [altiverse(*shlex.split(line)[1:]) for line in blocks(page, "sh") if " simulate " in line]
    assert [result.status for result in results] == [0, 0, 0]
    assert re.search(r"glower +[45]\d%", results[2].out)
    assert "Do you know what time it is?" in results[0].out
    assert why in results[1].out
    exec(*blocks(page, "python"), {})
    assert "waiting/fume: activation 0." in capsys.readouterr().out
