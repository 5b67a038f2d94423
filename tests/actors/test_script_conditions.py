"""Conditions in stage scripts: what is performed, and in what order. The sentences are model-written."""

import pytest

from altiverse import World
from altiverse.actors import Company, Landmark, Performance, ScriptError, read_script
from tests.actors.test_script_reading import LIBRARY
from tests.commands import altiverse
from tests.worlds import run, run_until

LANDMARKS = (Landmark("window", (0, 1, 6), (2, 1, 0.1), 180), Landmark("outside", (-5, 0, 0), (1, 0, 1)))


def begin(text, **options):
    world = World()
    for index, name in enumerate(("Tom", "Ann", "Bob")):
        world.spawn(name, position=(1.5 * index, 0, 0), autonomous=False)
    world.add_item("cup", (0, 0, 1))
    world.add_item("chair", (-1.5, 0, 1))
    world.add_item("door", (3, 0, 2))
    script = read_script(text, "play.txt", world.library)
    return world, Performance(Company(world, LANDMARKS), script, on_problem=lambda _: None, **options)


def trace(performance):
    return ", ".join(f"{beat.actor} {beat.cue.line.name}" for beat in performance.beats)


def play(text):
    world, performance = begin(text, suspense=8)
    run_until(world, lambda: performance.done, 120, 0.5)
    assert not performance.failed, performance.reason
    return performance


# fmt: off
PLAYS = {
    # If, unless and otherwise
    "Tom is sad. If Tom is sad, Ann nods. Otherwise, she bows.": "Tom sad, Ann nod",
    "If Tom is sad Ann nods; otherwise she bows. Bob nods unless Tom is upset.": "Ann bow, Bob nod",
    "Tom is angry. Ann nods if he is sad, else if he is furious, she bows. If not, she waves.": "Tom angry, Ann bow",
    "Tom is sad. If he is sad, Ann nods. If he is angry, she bows. Otherwise she waves.": "Tom sad, Ann nod",
    "Ann nods if Tom waves and bows otherwise. Tom nods, and Bob sits and bows if Ann is sad.": "Ann bow, Tom nod",
    "Unless Tom is sad or angry, then Ann nods, but if Tom isn't calm, she bows": "Ann nod",
    "Tom is sad\nIf the door is open, Ann bows\nAnn nods if Tom is sad and Bob is not very happy": "Tom sad, Ann nod",
    "Tom is angry at Bob. If he is angry at Ann, she bows. If he is angry with Bob, she nods.": "Tom angry, Ann nod",
    "If Tom doesn't have the cup, he picks it up. If anyone is holding a drink, Ann nods.": "Tom pick, Ann nod",
    "If Tom is at the window, he nods. He goes there. If he's by the window, he bows.": "Tom go, Tom bow",
    'Tom: A GHOST! Run!\nIf Tom says "ghost", Ann nods. If Ann hears "host", she bows.': "Tom say, Ann nod",
    "Tom waves at Bob. If Tom has waved at Ann, she bows. If nobody has bowed, she nods.": "Tom wave, Ann nod",
    "Tom does not bow unless Ann is sad. If Tom does not wave, Ann nods.": "Ann nod",
    "Bob nods. Tom, if he is neither sad nor angry, bows.": "Bob nod, Tom bow",
    "If Tom is within 2 metres of her, Ann nods else she bows.": "Ann nod",
    "Ann nods unless she has nothing in her hands, in which case she bows.": "Ann bow",
    "If there is a cup by the window, Ann nods. If the cup is near the chair, she bows.": "Ann bow",
    # When and whenever
    "When Tom is sad, Ann nods. Bob bows. Tom becomes sad. Bob waves.": "Bob bow, Tom sad, Ann nod, Bob wave",
    "Tom starts walking to the window. Ann nods as soon as he reaches it. Bob bows.": "Tom walk, Ann nod, Bob bow",
    "Tom waves. When he waves, Ann nods. Tom bows.": "Tom wave, Ann nod, Tom bow",
    "When Tom stands up, Ann nods. Tom sits on the chair. Tom gets up.": "Tom sit, Tom get, Ann nod",
    "Once Tom leaves the room, Ann nods. Bob bows. Exit Tom.": "Bob bow, Tom exit, Ann nod",
    "Tom nods. Ann bows whenever Tom nods. Tom nods. Bob nods. Tom nods.":
        "Tom nod, Tom nod, Ann bow, Bob nod, Tom nod, Ann bow",
    "Every time Tom nods, if Ann is sad, she bows; otherwise she waves. Tom nods. Ann is sad. Tom nods.":
        "Tom nod, Ann wave, Ann sad, Tom nod, Ann bow",
    'When Tom says "Hello," Ann nods. Tom says "Bye." Tom says "Well, hello there."': "Tom say, Tom say, Ann nod",
    "When the door opens, Tom nods. Ann bows. The door opens.": "Ann bow, door open, Tom nod",
    "Tom starts dancing. When he stops dancing, Ann nods. Bob bows. Tom stops dancing.":
        "Tom dance, Bob bow, Tom dance, Ann nod",
    "When Tom gives Ann the cup, Bob nods. Tom gives the cup to Ann.": "Tom give, Bob nod",
    "When Tom embraces Ann, Bob nods. Tom hugs her.": "Tom hug, Bob nod",
    # Until
    "Tom waits until Ann nods, then bows. Bob waves. Ann nods.": "Tom wait, Bob wave, Ann nod, Tom bow",
    "Until Ann is sad, Tom dances. Tom bows. Ann becomes sad. Bob nods.": "Tom dance, Ann sad, Tom bow, Bob nod",
    "Tom doesn't bow until Ann nods. Bob waves. Ann nods.": "Bob wave, Ann nod, Tom bow",
    "Tom is sad till Ann nods. Ann nods. If Tom is still sad, Bob bows.": "Tom sad, Ann nod",
    "Ann starts walking to the window. Tom waits until she stops, and nods.": "Ann walk, Tom wait, Tom nod",
    "Tom waits for Ann to nod. He bows. Ann nods.": "Tom wait, Ann nod, Tom bow",
}
# fmt: on
# The word that the refusal must name is between asterisks.
REFUSED = """
    Tom waves. *Otherwise*, Tom bows. | When Tom waves, Ann bows. *Otherwise* she nods. | If *it* rains, Tom bows.
    If Tom is *rich*, Ann bows. | If Tom *might* wave, Ann bows. | Ann waves *as if* Tom is sad. | *If* Tom waves.
    Ann waves *even* if Tom is sad. | Tom asks Ann *if* she is sad. | If Tom is in *trouble*, Ann bows.
    If Tom waves *twice*, Ann bows. | If Tom is sad, Ann *never* bows. | If Tom is sad *tomorrow*, Ann bows.
    If anyone waves, Ann bows to *them*. | *If* Tom is sad, a minute passes. | Tom tells Ann to sit *when* Bob waves.
    Tom dances for 3 seconds *until* Ann sits. | If Tom *tries* to sit, Ann bows. | Tom waits until *midnight*.
    If Tom is sad, Ann bows. Bob nods. *Otherwise* she waves. | When Tom waves for 3 *seconds*, Ann bows.
    If Tom is sad, Ann bows *or* waves. | Tom sits, *if* Ann nods, Bob waves. | If Tom goes to *sleep*, Ann bows.
"""


@pytest.mark.parametrize("text", PLAYS)
def test_what_is_performed(text):
    performance = play(text)
    assert (trace(performance), performance.problems, performance.unmet) == (PLAYS[text], [], [])


@pytest.mark.parametrize("marked", [each.strip() for line in REFUSED.strip().splitlines() for each in line.split("|")])
def test_what_is_not_understood_is_refused_by_name(marked):
    with pytest.raises(ScriptError) as refusal:
        read_script(marked.replace("*", ""), "play.txt", LIBRARY)
    assert marked.split("*")[1] in str(refusal.value)


def test_a_player_sets_off_conditions_and_the_play_waits_for_them():
    world, performance = begin('Whenever Bob waves, Ann nods. When Bob says "ghost", Tom bows. Tom sits.')
    bob = world.find("Bob")
    for act, expected in (
        (lambda: bob.say("Evening."), ""),
        (lambda: bob.play("wave"), "Ann nod"),
        (lambda: bob.say("A ghost!"), "Ann nod, Tom bow, Tom sit"),
        (lambda: bob.play("wave"), "Ann nod, Tom bow, Tom sit, Ann nod"),
    ):
        act()
        run(world, 6, 1)
        assert trace(performance) == expected
    run_until(world, lambda: performance.done, 90, 0.2)


def test_until_ends_the_action_and_undoes_it():
    world, performance = begin("Tom sits on the chair until Bob is sad. Ann dances until Bob is sad.")
    run(world, 8, 1)
    assert world.find("Tom").stance == "sit"
    assert [beat.actor for beat in performance.beats] == ["Tom", "Ann"]
    world.find("Bob").set_mood("sad")
    run_until(world, lambda: performance.done, 5, 1)
    assert (world.find("Tom").stance, performance.problems) == ("stand", [])


def test_what_never_comes_or_cannot_be_decided_is_said_and_not_performed():
    performance = play("When Tom is sad, Ann nods.\nBob waits until Ann bows.\nUnless Tom has a headache, Ann waves.")
    assert trace(performance) == "Bob wait"
    assert [text.split(": ")[0] for text in performance.problems + performance.unmet] == [
        f"play.txt:{line}" for line in (2, 3, 1)
    ]


def test_orders_that_answer_each_other_come_to_an_end():
    assert 3 < len(play("Whenever Tom nods, Ann nods. Whenever Ann nods, Tom nods. Tom nods.").beats) < 40


def test_check_reads_scripts_with_their_pack(tmp_path):
    for name, text in {
        "moods/grumpy.yaml": "extends: angry",
        "scripts/good.txt": "If Tom is grumpy, Ann nods.",
        "README.txt": "Not a script.",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert "2 files: all is well" in altiverse("check", tmp_path).out
    assert altiverse("check", tmp_path / "scripts" / "good.txt", "--strict").status == 0
    (tmp_path / "scripts" / "bad.txt").write_text("Tom nods.\nIf Tom is grumpi, Ann nods.")
    result = altiverse("check", tmp_path)
    assert (result.status, "bad.txt:2" in result.out, 'did you mean "grumpy"' in result.out) == (1, True, True)
