"""What sentences are taken to mean."""

import codecs
import contextlib

import pytest
from hypothesis import given, strategies as st

from altiverse.actors import ScriptError, load_script, read_script
from altiverse.library.library import Library
from tests.worlds import write_pack

LIBRARY = Library()


def told(phrase):
    if phrase.person or not phrase.noun:
        return phrase.person or "it"
    places = "".join(f"[{relation} {told(anchor)}]" for relation, anchor in phrase.places)
    return (f"{phrase.owner}'s " if phrase.owner else "") + " ".join([*phrase.adjectives, phrase.noun]) + places


def gist(script):
    """Each line as: who, start or stop, what, and its objects."""
    lines = []
    for line in script.lines:
        objects = [told(phrase) for phrase in (line.object, line.second) if phrase]
        parts = ["+".join(line.actors), line.aspect, line.name, *objects, line.text and repr(line.text), line.seconds]
        lines.append(" ".join(str(part) for part in parts if part))
    return " | ".join(lines)


# fmt: off
READINGS = {
    "Betty goes to the chair by the window. She sits on it.": "Betty go chair[by window] | Betty sit it",
    "Arnold starts walking to the door. He stops walking.": "Arnold start walk door | Arnold stop walk",
    "Arnold starts being a friend of Betty.": "Arnold start friend Betty",
    "George is Betty's husband. The husband waves.": "George husband Betty | George wave",
    "Betty goes to the chair\nby the window. Arnold gives\nBetty the cup.":
        "Betty go chair[by window] | Arnold give cup Betty",
    "Betty waves\nArnold nods # a comment\nShe sits": "Betty wave | Arnold nod | Betty sit",
    "Émile says “Hi, Zoë. Sit down.” to Zoë. She says, 'it's fine'":
        "Émile say Zoë 'Hi, Zoë. Sit down.' | Zoë say \"it's fine\"",
    '"Why?" asks Ann. "Because," Tom says to her.': "Ann say 'Why?' | Tom say Ann 'Because'",
    "Ann picks the cup up and puts it on the table next to the sofa, then gives it to Tom.":
        "Ann pick cup | Ann put it table[beside sofa] | Ann give it Tom",
    "Ann gives the cup on the bar to Tom. He gives her the skull. He takes her cup.":
        "Ann give cup[on bar] Tom | Tom give skull Ann | Tom take Ann's cup",
    "Ann and Tom sit on the sofa. They laugh.": "Ann+Tom sit sofa | Ann+Tom laugh",
    "Xu is a female. Quill is a male. She waves at him.": "Xu female | Quill male | Xu wave Quill",
    "Tom shakes his head, blows Ann a kiss and gives her a thumbs up.":
        "Tom shake_head | Tom blow_kiss Ann | Tom thumbs_up Ann",
    "Ann feels afraid. She becomes angry at Tom. She is no longer angry.":
        "Ann fear | Ann angry Tom | Ann stop angry",
    "Ann waits 2 seconds. Ann waits for half a minute. Ann dances for 1,5 s.":
        "Ann wait 2.0 | Ann wait 30.0 | Ann dance 1.5",
    "Suddenly, Kelly runs. Mr. Smith bows to Mary Jane. Mary nods.":
        "Kelly run | Mr. Smith bow Mary Jane | Mary Jane nod",
    "Ann waves at Tom and Carl, and Tom goes to the bar to order a drink.":
        "Ann wave Tom | Ann wave Carl | Tom go bar | Tom order drink",
    "Ann is tired and angry with Tom.": "Ann tired | Ann angry Tom",
    "The bartender gives Ann a glass of wine.": "Bartender give glass Ann",
    "SCENE 1: A bar\nEnter Will. Will manages to open the door.\nWILL (angrily): I will go home.\nExeunt.\nTHE END":
        "Will enter | Will open door | Will say 'I will go home.' | Will exit",
    "Smiling, Ann leads Tom to the bar. A guard enters. Everyone else bursts out laughing.":
        "Ann smile | Ann+Tom walk bar | Guard enter | Ann+Tom laugh",
    "Ann asks Tom to dance. He doesn't answer. She sighs with relief, and tells him a joke.":
        "Ann tell Tom 'Please dance.' | Tom pause | Ann sigh | Ann tell Tom",
    "Tom waves. Ann takes the chair nearest to her. She starts flirting with him, and turns the jukebox on.":
        "Tom wave | Ann take chair[nearest Ann] | Ann start flirty Tom | Ann turn jukebox",
}
# fmt: on


@pytest.mark.parametrize("text", READINGS)
def test_a_sentence_means_what_it_says(text):
    assert gist(read_script(text, library=LIBRARY)) == READINGS[text]


def test_every_gesture_in_a_pack_is_a_verb(tmp_path):
    library = Library(write_pack(tmp_path, gestures__tip_hat="extends: salute"))
    assert gist(read_script("Tom tips his hat to Ann.", library=library)) == "Tom tip_hat Ann"
    for gesture in set(LIBRARY.listed("gestures")) - {"drink"}:
        text = f"Tom does a {gesture.replace('_', ' ')}."
        assert gist(read_script(text, library=LIBRARY)) == f"Tom {gesture}"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Ann waves.\n\nTom wlaks to the door.", 'play.txt:3: I do not know the verb "wlaks"; did you mean "walk"?'),
        ("Ann waves\nTom flurbs", 'play.txt:2: I do not know the verb "flurbs"; the nearest are '),
        ("She sits.", 'play.txt:1: no one has been mentioned for "She"'),
        ("Ann sits on it.", 'play.txt:1: nothing has been mentioned for "it"'),
        ("# one\nAnn is hapy.", 'play.txt:2: "hapy" is no mood or role that I know; did you mean "happy"?'),
        ('Ann says "never closed', "play.txt:1: "),
        ("Ann picks up.", "needs something or someone"),
        ("Ann waits 99999 seconds.", "longer than an hour"),
        ("The phone rings.", "begins with a person"),
        ("Suppose Tom is sad.", 'cannot act on "Suppose"'),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line_and_briefly(text, complaint):
    with pytest.raises(ScriptError) as refusal:
        read_script(text, "play.txt", LIBRARY)
    assert complaint in str(refusal.value)
    assert len(str(refusal.value)) < 200


def test_an_unknown_role_is_a_title_and_a_warning():
    script = read_script("Tom is a bartneder. The bartneder nods.", "play.txt", LIBRARY)
    assert script.lines[1].actors == ("Tom",)
    assert 'did you mean "bartender"' in script.warnings[0]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("ë", "e\u0308").replace(" ", "\xa0").encode(),
    ],
)
def test_files_are_read_as_people_save_them(save, tmp_path):
    (path := tmp_path / "play.txt").write_bytes(save("Zoë says “Olé.”\nTom takes Zoë’s cup.\n"))
    script = load_script(path, LIBRARY)
    assert gist(script) == "Zoë say 'Olé.' | Tom take Zoë's cup"
    assert script.lines[1].where == f"{path}:2"


@pytest.mark.parametrize("data", [b"", b"# nothing\n", b"\x89PNG\r\n\x1a\n\0\0", codecs.BOM_UTF16_LE + b"A"])
def test_what_is_no_script_is_refused(data, tmp_path):
    (path := tmp_path / "play.txt").write_bytes(data)
    with pytest.raises(ScriptError, match=r"play\.txt:1: "):
        load_script(path, LIBRARY)


WORDS = (
    "Ann Tom Ann's he her it they the a cup by to on and , . : \" \n gives says is starts being up friend each other 2"
)


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=14))
def test_any_jumble_is_read_or_refused(words):
    with contextlib.suppress(ScriptError):
        assert read_script("Ann " + " ".join(words), library=LIBRARY).lines
