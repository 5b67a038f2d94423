"""The example pack that has no Python, and the tools as a designer uses them on it."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

from altiverse import World
from altiverse.actors import read_script
from altiverse.engine.film import Film
from altiverse.library.library import Library
from altiverse.library.packs import BUILT_IN
from tests.commands import altiverse
from tests.test_docs import blocks, examples
from tests.worlds import write_pack

TAVERN = BUILT_IN.parent / "examples" / "tavern"


def test_its_own_tests_pass():
    result = altiverse("test", TAVERN, "--seeds", "1")
    assert result.status == 0, result.out
    assert "7 passed" in result.out


def test_the_tutorial_shows_its_files_as_they_are():
    page = BUILT_IN.parent / "docs" / "tutorial.md"
    shown = {place: text for place, text in examples(page) if "impatient" not in place}
    shown["scripts/last_orders.txt"] = blocks(page, "text")[-1]
    assert len(shown) == 10
    assert shown == {place: (TAVERN / place).read_text("utf-8") for place in shown}


@pytest.mark.parametrize(
    ("opening", "order"),
    [
        ("Mara is sad for 3 seconds.", ["Osric\tnods", "Mara\tsays"]),
        ('Mara is sad. When Mara says "well", Mara calms down.', ["Mara\tsays", "Osric\tnods"]),
    ],
)
def test_a_reply_keeps_its_turn_unless_the_wait_needs_it(tmp_path, opening, order):
    (script := tmp_path / "scene.txt").write_text(
        f"{opening}\nOsric waits until Mara is not sad.\nOsric nods.\nMara: Well."
    )
    result = altiverse("perform", script, "--trace")
    assert result.status == 0, result.err
    assert sorted(order, key=result.out.index) == order


def test_a_script_brings_its_pack_along_even_from_a_zip(tmp_path):
    pack = shutil.copytree(TAVERN, tmp_path / "tavern", ignore=shutil.ignore_patterns("tests"))
    (pack / "scripts" / "short.txt").write_text("Mara is paranoid. She drinks her ale.")
    shutil.make_archive(tmp_path / "inn", "zip", tmp_path, "tavern")
    for home in (pack, tmp_path / "inn.zip"):
        result = altiverse("perform", home / "scripts" / "short.txt", "--trace")
        assert result.status == 0
        assert "Mara\tdrinks\tale" in result.out
    assert 'has no file "long.txt"' in altiverse("perform", tmp_path / "inn.zip" / "long.txt").err


def test_a_packs_own_name_comes_before_a_synonym(tmp_path):
    def verb(packs):
        return read_script("Mara toasts Osric.", library=Library(packs)).lines[0]

    assert verb([]).name == "cheer"
    assert verb([TAVERN]).verb.perform.keywords == {"pair": "toast"}
    assert verb([write_pack(tmp_path, gestures__toast="extends: wave")]).name == "toast"


def test_an_unreadable_if_does_not_blame_its_otherwise(tmp_path):
    (script := tmp_path / "scene.txt").write_text("If Mara is wibbly, she waves. Otherwise, she nods.")
    told = altiverse("check", script).out
    assert '"wibbly"' in told
    assert "1 error" in told


@pytest.mark.parametrize(
    "claim", ["state: proud/mind/high", "state: proud/high", "state: stiff/up", "values: {proud/airs: {above: 0.6}}"]
)
def test_a_scenario_sees_a_temperament_and_any_ending_of_a_path(tmp_path, claim):
    proud = """
        outputs: {airs: {range: [0, 1], terms: {many: {smf: [0.5, 1]}}}}
        rules: [if always then airs is many]
        states: {mind: {states: {high: }}}
    """
    scenarios = f"""
        seeds: 1
        people: {{Ada: {{temperament: proud, mood: stiff}}}}
        scenarios:
          it is: [{{expect: {{{claim}}}}}]
          it never is: [{{never: {{{claim}}}}}]
    """
    stiff = "states: {chin: {states: {up: }}}"
    told = altiverse(
        "test", write_pack(tmp_path, temperaments__proud=proud, moods__stiff=stiff, tests__a=scenarios)
    ).out
    assert "ok      it is" in told
    assert "FAILED  it never is" in told


def test_what_cannot_take_effect_is_reported(tmp_path):
    pack = write_pack(
        tmp_path,
        items__hat="wear: head\ntriggers: [{on: touch, when: worn, wear: true}]",
        items__lamp="state: {lit: false}\nparts: [{shape: box, when: litt}]",
        pairs__nods="lead: {keywords: [yes], keys: [{time: 1, head: {nod: 9}}]}",
    )
    told = altiverse("check", pack).out
    assert "never taken from whoever has it" in told
    assert 'did you mean "lit"' in told
    assert 'takes no "keywords"' in told
    assert '"toast" is one of the pairs' in altiverse("simulate", "toast", "--content", TAVERN).err


def test_files_as_people_save_them(tmp_path):
    pack = write_pack(tmp_path, items__candle="triggers: [{on: use, add: {dread: -1}}]", temperaments__jumpy="")
    (pack / "temperaments" / "jumpy.yaml").write_text("variables:\n\tdread: {half_life: 9}")
    told = altiverse("check", pack).out
    assert "tabs" in told
    assert "candle" not in told
    (pack / "temperaments" / "jumpy.yaml").write_text("variables: {dread: {half_life: 9}}")
    (pack / "Pack.YAML").write_text("name: Inn\nversion: 2")
    (pack / "scene.TXT").write_text("Mara wibbles.")
    assert Library([pack]).versions == {"Inn": "2"}
    assert '"wibbles"' in altiverse("check", pack).out


def test_a_flame_shows_only_while_its_candle_is_lit():
    with World(content=[TAVERN]) as world, Film(world, size=(48, 48), marks=False) as film:
        candle, other = world.add_item("candle"), world.add_item("candle", (9, 0, 0))
        film.subject = (0, 1.21, 0), 0.15
        pictures = []
        for lit in (False, True, False):
            candle.set(lit=lit)
            other.set(lit=not lit)
            pictures.append(np.asarray(film.frame(0), int))
    out, burning, out_again = pictures
    assert (np.abs(burning - out).max(axis=2) > 30).sum() > 50
    assert (out == out_again).all()


def test_a_program_that_drew_a_picture_ends_cleanly(program):
    script = "from altiverse.engine.capture.offscreen import host; host().engine.render_frame()"
    assert subprocess.run([program("xvfb-run"), "-a", sys.executable, "-c", script]).returncode == 0
