"""No word that could change whether or when something happens is passed over. The sentences are model-written."""

import re
from pathlib import Path

import pytest

from altiverse.actors import ScriptError, read_script
from altiverse.library.library import Library
from tests.actors.test_script_reading import LIBRARY, gist
from tests.worlds import write_pack

# The word that the refusal must name is between asterisks.
REFUSED = {
    "conditions": """
        Tom waves. *Otherwise*, Tom bows. | Ann waves *as long* as Tom sits. | *While* Tom is sad, Ann waves.
        Ann waves *while* the door is open. | *Should* Tom wave, Ann bows. | *Had* Xu waved, Ann bows.
        *Suppose* Tom waves. | In *case* Tom waves, Ann bows. | Tom sits *or* stands. | *Either* Tom or Ann waves.
        Tom cries *because* Ann leaves. | Tom waves *so that* Ann bows. | Everyone *except* Tom waves.
        Tom waves *instead* of bowing. | Tom leaves *without* waving. | If Tom is sad*:* Ann waves. | Tom waves*?*
        Tom waves with *luck*. | Tom *asks* Ann to sit if she is tired. | *Perchance*, Tom bows. | *Mayhap* Tom bows.
        *Whoever* is sad waves. | Tom picks up the cup *only* on request.
    """,
    "negation": """
        Tom *avoids* sitting down. | Tom waves at Ann but *not* Carl. | Tom is an *ex* bartender.
        Tom *never* sits. | Tom *refuses* to sit down. | *Nobody* waves. | *No* one sits. | Tom picks up *no* cup.
        Tom opens *neither* door. | Tom *won't* sit. | Tom *cannot* sit. | Tom *hardly* smiles.
        Tom is *no* friend of Ann. | Tom *declines* to sit. | Tom *fails* to sit. | Tom waves *0 times*.
        Tom is *barely* happy. | Tom is too *tired to* dance. | Tom waves at *nobody*.
        Tom *doesn't* hesitate to sit. | The door *never* opens. | Tom is a *former* bartender.
    """,
    "modals": """
        Tom *might* sit. | Tom *may* sit. | Tom *will* sit. | Tom *can* dance. | Tom *would* rather sit.
        *Maybe* Tom sits. | *Perhaps*, Tom and Ann sit. | Tom *probably* sits. | *Conceivably*, Tom sits.
        Tom *has* to sit. | Tom is *going* to sit. | Tom is *about* to sit. | Tom *appears* to sit.
        *Will* Tom sit | Tom waves (*optional*).
    """,
    "attempts": """
        Tom *tries* to sit. | Tom *attempts* to sit. | Tom *nearly* falls. | Tom *almost* sits.
        Tom *pretends* to sit. | Tom *threatens* to leave. | Tom *hesitates* to sit.
        Tom *unsuccessfully* opens the door. | Tom *offers* to dance. | Tom opens the door in *vain*.
        Tom *decides* to sit. | Tom *agrees* to leave. | Tom *beckons* Ann to sit. | Tom *gets* Ann to sit.
        Tom *virtually* collapses.
    """,
    "hopes": """
        Tom *hopes* to sit. | Tom *wants* to sit. | *Hopefully* Tom sits. | Tom *likes* to dance.
        Tom is *afraid* to sit. | Tom waves at Ann in his *fantasies*. | Tom orders a drink in his *sleep*.
        Tom *mentally* waves. | Tom sits in *spirit*.
    """,
    "reports": """
        Tom tells Ann *that* Carl sits and Bob waves.
        *Allegedly*, Tom sits. | Tom *supposedly* sits. | Tom *says* that Ann waves and Carl sits.
        Tom *says* he sits and waves. | Ann leaves, Tom *thinks*. | Tom thinks Ann *waves*.
        *According* to Ann, Tom sits. | Tom *claims* to sit.
    """,
    "frequency": """
        Tom waves now *and then*. | Tom waves twice a *minute*. | Tom waves *at random*. | Tom waves *on cue*.
        Tom *often* waves. | Tom *usually* sits. | *Sometimes* Tom waves. | Tom waves *every* 3 seconds.
        Tom drinks *daily*. | Tom *used* to dance. | Tom waves *intermittently*. | Tom waves *50 times*.
        Tom *once* danced. | Tom waves on *Mondays*. | Tom waves *thrice*. | Tom orders a drink *oftentimes*.
        Tom takes a glass of wine *anon*.
    """,
    "time": """
        *Tomorrow* Tom waves. | Tom picks up the cup *tomorrow*. | Tom waves *in* 3 seconds.
        Tom waves *after* 3 seconds. | Tom waves, *after* 3 seconds. | Tom waves 3 seconds *later*.
        *Before* Tom sits, Ann waves. | Tom sits *after* Ann. | *After* Tom sits, Ann waves.
        Tom nods. Ann bows *first*. | Tom waves at Ann at *midnight*. | Tom sits in a *minute*.
        Tom waves at Ann *during* the song. | Tom waves at Ann at the *signal*. | *Previously*, Tom sat.
        Tom waves *at* 5. | Tom is the bartender *tonight*. | Tom is a bartender *henceforth*.
        Tom waves the next *day*. | Tom sits *in* a while. | Tom sits, but *before* he sits Ann waves.
        Tom goes to room *#*3 and sits.
    """,
}
SENTENCES = [
    each.strip().replace("\\n", "\n") for text in REFUSED.values() for each in re.split(r"[|\n]", text.strip())
]

# fmt: off
UNDERSTOOD = {
    "Tom: Room #3 is haunted. # a comment": "Tom say 'Room #3 is haunted.'",
    "Tom: If it's 3:30 (or so), see http://a.b/#c - maybe?\nPause.\nhe nods":
        "Tom say \"If it's 3:30 (or so), see http://a.b/#c - maybe?\" | Tom nod",
    "#1 a comment\nTOM:\n  Never # 1!\nAnn says: \"No.\" to Tom": "TOM say 'Never # 1!' | Ann say TOM 'No.'",
    "Tom says no. Tom refuses. Tom does nothing. Tom is not sad.":
        "Tom say 'No' | Tom shake_head | Tom do | Tom stop sad",
    "Ann asks Tom to sit and wave. She asks him to sit and waves.":
        "Ann tell Tom 'Please sit and wave.' | Ann tell Tom 'Please sit.' | Ann wave",
    "Tom doesn't sit and wave. Tom says that Ann waves.": "Tom pause | Tom talk",
    "First, Will gloomily bows once. Then May waves at Dawn, before she sits.": "Will bow | May wave Dawn | May sit",
    "Tom takes the last can. He sits on the battered old night stand.":
        "Tom take last can | Tom sit battered old night stand",
    "Old Tom nods to Sally. Xu Li, Sally and Kelly wave.": "Old Tom nod Sally | Xu Li+Sally+Kelly wave",
    "Tom waves at Ann from the door with great joy. He orders a cold beer.": "Tom wave Ann | Tom order cold beer",
    "Tom knocks on the door twice, and stops to look at Ann.":
        "Tom knock door | Tom knock door | Tom stop | Tom look Ann",
}
# fmt: on


@pytest.mark.parametrize("marked", SENTENCES)
def test_the_sentence_is_refused_and_the_word_is_named(marked):
    with pytest.raises(ScriptError) as refusal:
        read_script(marked.replace("*", ""), "play.txt", LIBRARY)
    assert any(marked.split("*")[1] in quoted for quoted in str(refusal.value).split('"')[1::2])


@pytest.mark.parametrize("text", UNDERSTOOD)
def test_what_is_understood_or_harmless_is_read(text):
    assert gist(read_script(text, library=LIBRARY)) == UNDERSTOOD[text]


def test_times_and_overlaps_fall_on_the_right_lines():
    text = "Ann nods. A moment later, Tom bows, and while Ann sits, he waves. After 3 seconds, she waves as he nods."
    lines = read_script(text, library=LIBRARY).lines
    assert [line.delay for line in lines] == [0, 1.5, 0, 0, 3, 0]
    assert [line.overlapped for line in lines] == [False, False, True, False, True, False]


def test_a_pack_may_give_such_a_word_a_meaning(tmp_path):
    library = Library(write_pack(tmp_path, gestures__say_no="extends: salute", moods__hope="extends: happy"))
    assert gist(read_script("Tom says no. Tom feels hope.", library=library)) == "Tom say_no | Tom hope"
    with pytest.raises(ScriptError, match='"no"'):
        read_script("Tom takes no cup.", library=library)


# How the manual's fragments in each row are made into sentences.
FRAMES = {"who": "{} waves.", "what": "Ann and Joe look at {}.", "which": "Ann takes {}.", "how": "Ann walks {}."}


def test_every_example_in_the_manuals_table_is_read():
    manual = (Path(__file__).parents[2] / "docs" / "scripts.md").read_text("utf-8")
    table = manual.partition("| | examples |\n")[2].partition("\n\n")[0]
    examples = [
        (row.split("|")[1].strip(), example)
        for row in table.splitlines()
        for example in re.findall("`(.+?)`", row)
        if example not in ("while", "meanwhile")
    ]
    assert len(examples) > 40
    for row, example in examples:
        frame = FRAMES.get(row, "{}" if example.endswith(".") else "Ann {}.")
        text = f"Betty gives Arnold the cup.\n{frame.format(example)}\nBetty nods."
        assert len(read_script(text, library=LIBRARY).lines) >= 2, text


def test_a_packs_words_may_end_like_adverbs(tmp_path):
    files = {
        "moods__chilly": "extends: sad",
        "gestures__rally": "extends: salute",
        "items__butterfly": "hands: 1",
    }
    library = Library(write_pack(tmp_path, gestures__nearly_fall="extends: salute", **files))
    script = read_script("Tom feels really chilly. Tom and Ann rally. Tom stops being chilly.", library=library)
    assert [line.name for line in script.lines] == ["chilly", "rally", "chilly"]
    assert "butterfly" in gist(read_script("Tom gently picks up the butterfly.", library=library))
    for text in ("Tom nearly sits.", "Tom takes the cup nearly.", "Tom is probably chilly."):
        with pytest.raises(ScriptError, match=r"nearly|probably"):
            read_script(text, library=library)
